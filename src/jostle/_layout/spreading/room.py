"""How much of a cell is left for a crowd by walls and by circles that stay put."""

import math
from typing import NamedTuple

import numpy as np

from jostle._containers.clipping import Part, Square, part_inside
from jostle._containers.walls import BOX, Walls
from jostle._geometry import nearest_image
from jostle._jit import inline, kernel, subroutine
from jostle._layout.spreading.cells import (
    AREA,
    CALM,
    CHILDREN,
    CLOSED,
    MEASURED,
    NOWHERE,
    RIGHT_GATE,
    ROOM,
    SPACE,
    STATE,
    UP_GATE,
    WALLED,
    Cells,
    Frame,
    address,
    plane_position,
)
from jostle._layout.spreading.solids import is_buried
from jostle._neighbours.board import Board, neighbours
from jostle._neighbours.grid import R, X, Y
from jostle._threads import run_ranges
from jostle._types import Floats, Ints, Point

MOST_OBSTACLES = 100  # in one cell, to add up
_ALL_FOUR = 0b1111
_POLLED, _POLL_STEP = 34, 21  # Fibonacci numbers, which spread a lattice evenly


class Demand(NamedTuple):
    fill: float  # the share of open space that the crowd is to cover
    longest_trip: float  # cells; a crowd that has farther to go on average is solved on coarser ones
    most_cells: int  # likewise one whose pressure covers more cells
    porous: bool = False  # whether the flow may cross a polygon's walls, though not its bounds
    rim: float = 0.0  # the width of the strip along those walls that does not count as open
    patience: int = 0  # cell updates that a level may take, if the usual sweeps leave it unsettled


class Obstacles(NamedTuple):
    board: Board
    near: Ints  # scratch, for MOST_OBSTACLES or for every edge of the walls
    waste: float  # the width of the rim round each that a crowd cannot use, at most
    shares: Floats  # of that width, for each
    solids: Floats  # those that let no flow through


@inline
def _share_in_bounds(walls: Walls, x: float, y: float, size: Point) -> float:
    xmin, ymin, xmax, ymax = walls.bounds
    across = min(xmax - x, size[0] / 2) + min(x - xmin, size[0] / 2)
    up = min(ymax - y, size[1] / 2) + min(y - ymin, size[1] / 2)
    return max(across, 0.0) * max(up, 0.0) / (size[0] * size[1])


@subroutine
def _share_covered(obstacles: Obstacles, x: float, y: float, size: Point) -> float:
    """Roughly the share of a cell, centred on (x, y), that obstacles cover. Each one's shares add up to its area."""
    board, (width, height), near = obstacles.board, size, obstacles.near[:MOST_OBSTACLES]
    found = neighbours(board, x, y, 0.71 * width + obstacles.waste - board.gap / 2, near)
    covered, left_by_large, rims = 0.0, 1.0, 0.0
    for k in range(found):
        j = near[k]
        dx, dy = nearest_image(board.disks[j, X] - x, board.disks[j, Y] - y, board.period)
        radius = board.disks[j, R] + board.gap / 2
        rim = min(obstacles.waste * obstacles.shares[j], radius)
        rims, radius = rims + rim, radius + rim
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
            hits += neighbours(board, x + dx * width, y + dy * height, rims / found - board.gap / 2, near[:1])
        return max(hits / _POLLED, share)
    return share


@subroutine
def _part_inside(walls: Walls, x: float, y: float, size: Point, level: int, demand: Demand, near: Ints) -> Part:
    if walls.kind == BOX:
        return Part(_share_in_bounds(walls, x, y, size), 0.0, 0.0)
    return part_inside(walls, Square(x, y, size[0], level), demand.rim, not demand.porous, near)


@inline
def _centre_and_size(frame: Frame, level: int, column: int, row: int) -> tuple[float, float, Point]:
    x, y = plane_position(frame, (column + 0.5) * (1 << level), (row + 0.5) * (1 << level))
    return x, y, (frame.size[0] * (1 << level), frame.size[1] * (1 << level))


@subroutine
def _add_space_of_gaps(cells: Cells, cell: int, demand: Demand, walls: Walls, obstacles: Obstacles) -> None:
    """Its children have added up their space. This adds that of the quarters that have no cell."""
    level, column, row = address(cells.keys[cell])
    for quarter in range(4):
        if not cells.links[cell, CHILDREN] >> quarter & 1:
            x, y, size = _centre_and_size(cells.frame, level - 1, 2 * column + quarter % 2, 2 * row + quarter // 2)
            share = _part_inside(walls, x, y, size, level - 1, demand, obstacles.near).area
            if share:
                cells.values[cell, SPACE] += max(share - _share_covered(obstacles, x, y, size), 0.0) * 4 ** (level - 1)


@subroutine
def measure(cells: Cells, cell: int, demand: Demand, walls: Walls | None, obstacles: Obstacles) -> None:
    level, column, row = address(cells.keys[cell])
    x, y, size = _centre_and_size(cells.frame, level, column, row)
    share = passable = 1.0
    if walls is not None:
        part = _part_inside(walls, x, y, size, level, demand, obstacles.near)
        share, cells.gates[cell, RIGHT_GATE], cells.gates[cell, UP_GATE] = part
        passable = _share_in_bounds(walls, x, y, size) if demand.porous else share
        cells.gates[cell, WALLED] = min(1 - passable, 1 - 0.05 / (1 << level))
    if is_buried(obstacles.solids, x, y, 0.71 * size[0], obstacles.board.period):
        passable = 0.0
    cells.links[cell, STATE] = MEASURED if passable > 0 or cells.values[cell, AREA] > 0 else CLOSED
    children = cells.links[cell, CHILDREN]
    if walls is not None and children and len(obstacles.board.disks):  # polls of all of it would mostly miss a channel
        _add_space_of_gaps(cells, cell, demand, walls, obstacles)
    elif children != _ALL_FOUR:  # or else they have added theirs up
        cells.values[cell, SPACE] = max(share - _share_covered(obstacles, x, y, size), 0.0) * (1 << 2 * level)
    space = cells.values[cell, SPACE]
    # Circles that lie well already have shown that there is room for them, however densely they lie.
    cells.values[cell, ROOM] = max(demand.fill * space, min(cells.values[cell, CALM] * (1 + 1e-9), 1.5 * space))


@kernel
def _measure_all(
    cells: Cells, start: int, stop: int, demand: Demand, walls: Walls | None, obstacles: Obstacles
) -> None:
    for cell in range(max(start, NOWHERE + 1), stop):
        measure(cells, cell, demand, walls, obstacles)


def measure_deposited(cells: Cells, demand: Demand, walls: Walls | None, obstacles: Obstacles) -> None:
    def work(start: int, stop: int) -> None:
        _measure_all(cells, start, stop, demand, walls, obstacles._replace(near=np.empty_like(obstacles.near)))

    run_ranges(work, int(cells.used[0]))
