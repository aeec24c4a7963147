"""How much of a cell is left for a crowd by walls and by circles that stay put."""

import math
from typing import NamedTuple

from jostle._containers.walls import BOX, Walls, clearance_range, is_clear, nearest_wall
from jostle._geometry import nearest_image
from jostle._jit import inline, subroutine
from jostle._neighbours.board import Board, neighbours
from jostle._neighbours.grid import R, X, Y
from jostle._types import Ints, Point

_SAMPLES = 3  # on each axis of a cell that a wall crosses
MOST_OBSTACLES = 100  # in one cell, to add up
_POLLED, _POLL_STEP = 34, 21  # Fibonacci numbers, which spread a lattice evenly


class Obstacles(NamedTuple):
    board: Board
    near: Ints  # scratch, of MOST_OBSTACLES
    waste: float  # the width of the rim round each that a crowd cannot use


@inline
def share_in_bounds(walls: Walls, x: float, y: float, size: Point) -> float:
    xmin, ymin, xmax, ymax = walls.bounds
    across = min(xmax - x, size[0] / 2) + min(x - xmin, size[0] / 2)
    up = min(ymax - y, size[1] / 2) + min(y - ymin, size[1] / 2)
    return max(across, 0.0) * max(up, 0.0) / (size[0] * size[1])


@subroutine
def _share_of_sample(walls: Walls, x: float, y: float, half: float, rim: float) -> float:
    """Of a square that reaches `half` from (x, y). A thin part of a polygon may end again within it."""
    wall = nearest_wall(walls, x, y)
    share = min(max(0.5 + (wall.clearance - rim) / (2 * half), 0.0), 1.0)
    if 0 < share < 1:
        beyond = nearest_wall(walls, x + half * wall.normal_x, y + half * wall.normal_y).clearance
        share = max(share + min(beyond, 0.0) / (2 * half), 0.0)
    return share


@subroutine
def share_inside(walls: Walls, x: float, y: float, size: Point, rim: float) -> float:
    """The share of a cell, centred on (x, y), that lies inside the walls. A polygon's `rim` is left out."""
    if walls.kind == BOX:
        return share_in_bounds(walls, x, y, size)
    half_diagonal = math.hypot(size[0], size[1]) / 2
    if is_clear(walls, x, y, rim + half_diagonal):
        return 1.0
    if not is_clear(walls, x, y, rim - half_diagonal):
        return 0.0
    inside = 0.0
    for sample in range(_SAMPLES * _SAMPLES):
        dx, dy = (sample % _SAMPLES + 0.5) / _SAMPLES - 0.5, (sample // _SAMPLES + 0.5) / _SAMPLES - 0.5
        at_x, at_y, half = x + dx * size[0], y + dy * size[1], size[0] / _SAMPLES / 2
        low, high = clearance_range(walls, at_x, at_y)
        if low > rim + half:
            inside += 1.0
        elif high >= rim - half:
            inside += _share_of_sample(walls, at_x, at_y, half, rim)
    return inside / (_SAMPLES * _SAMPLES)


@subroutine
def share_covered(obstacles: Obstacles, x: float, y: float, size: Point) -> float:
    """Roughly the share of a cell, centred on (x, y), that obstacles cover. Each one's shares add up to its area."""
    board, (width, height), near = obstacles.board, size, obstacles.near
    found = neighbours(board, x, y, 0.71 * width + obstacles.waste - board.gap / 2, near)
    covered, left_by_large = 0.0, 1.0
    for k in range(found):
        j = near[k]
        dx, dy = nearest_image(board.disks[j, X] - x, board.disks[j, Y] - y, board.period)
        radius = board.disks[j, R] + board.gap / 2
        radius += min(obstacles.waste, radius)
        if radius > width:
            left_by_large *= min(max(0.5 + (math.sqrt(dx * dx + dy * dy) - radius) / width, 0.0), 1.0)
        else:  # as a square of the same area
            side = math.sqrt(math.pi) * radius
            across = max(min((side + width) / 2 - abs(dx), min(side, width)), 0.0)
            up = max(min((side + height) / 2 - abs(dy), min(side, height)), 0.0)
            covered += across * up / (width * height)
    share = min(1 - left_by_large + covered, 1.0)
    if found == len(near) and share < 1:  # too many to add up, so poll places on a lattice instead
        hits = 0
        for k in range(_POLLED):
            dx, dy = (k + 0.5) / _POLLED - 0.5, (k * _POLL_STEP % _POLLED + 0.5) / _POLLED - 0.5
            hits += neighbours(board, x + dx * width, y + dy * height, obstacles.waste - board.gap / 2, near[:1])
        return max(hits / _POLLED, share)
    return share
