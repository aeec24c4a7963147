"""How much of a square lies inside a disk or a polygon. For a polygon it is exact, unless that takes too many edges.

By Green's theorem that is the integral of x dy round the part inside: along the walls that cross the square, and up the
stretches of its right side that lie inside. Each wall that crosses that side starts or ends such a stretch. Whether the
top corner is inside adds 0 or 1, and need not be asked, since a share lies between those.
"""

import math
from typing import NamedTuple

import numpy as np

from jostle._containers.tree import edges_near
from jostle._containers.walls import DISK, Walls, clearance_range, is_clear, nearest_wall
from jostle._jit import inline, subroutine
from jostle._types import Ints, Point

_SAMPLES = 3  # on each axis, where it is not exact
_EDGES = 32  # for each finest cell's width of a square's side, at most
_SLIVER = 1e-9  # so near to none of a square or to all of it, rounding could give either


class Square(NamedTuple):
    x: float  # of its centre
    y: float
    side: float
    level: int  # it is 2**level finest cells wide


class Part(NamedTuple):
    """The shares of a square, and of two of its sides, that are inside. A side's is 0 unless it has been found."""

    area: float
    right: float
    top: float


@inline
def _span_within(start: float, stop: float) -> tuple[float, float]:
    """When, on the way from `start` to `stop`, a number is from 0 up to 1. The way lasts from time 0 to 1."""
    if start == stop:
        return 0.0, 1.0 if 0 <= start < 1 else 0.0
    at_0, at_1 = start / (start - stop), (start - 1) / (start - stop)
    return max(min(at_0, at_1), 0.0), min(max(at_0, at_1), 1.0)


@inline
def _crossing(start: Point, stop: Point) -> float:
    """How far up the right side an edge crosses it; negative if it goes out."""
    if (start[0] < 1) == (stop[0] < 1):
        return 0.0
    height = start[1] + (stop[1] - start[1]) * (1 - start[0]) / (stop[0] - start[0])
    return math.copysign(min(max(height, 0.0), 1.0), start[0] - stop[0])


@subroutine
def _share(total: float, walls: Walls, x: float, y: float, side: float) -> float:
    """A share from a sum that is out by a whole number. The place (x, y) decides between none and all."""
    share = total - np.floor(total)
    if _SLIVER < share < 1 - _SLIVER:
        return share
    return 1.0 if is_clear(walls, x, y, _SLIVER * side) else 0.0


@subroutine
def _sampled(walls: Walls, square: Square, rim: float) -> float:
    inside, step = 0.0, square.side / _SAMPLES
    for sample in range(_SAMPLES * _SAMPLES):
        x = square.x + (sample % _SAMPLES - (_SAMPLES - 1) / 2) * step
        y = square.y + (sample // _SAMPLES - (_SAMPLES - 1) / 2) * step
        low, high = clearance_range(walls, x, y)
        if low > rim + step / 2:
            inside += 1.0
        elif high > rim - step / 2:
            inside += min(max(0.5 + (nearest_wall(walls, x, y).clearance - rim) / step, 0.0), 1.0)
    return inside / (_SAMPLES * _SAMPLES)


@subroutine
def part_inside(walls: Walls, square: Square, rim: float, with_sides: bool, near: Ints) -> Part:
    """A `rim` along the walls is left out of the area. `near` is scratch, long enough for every edge."""
    x, y, side, level = square
    reach = 0.71 * side
    if walls.kind == DISK:
        clearance = nearest_wall(walls, x, y).clearance
        return Part(1.0 if clearance > reach else 0.0 if clearance < -reach else _sampled(walls, square, rim), 0.0, 0.0)
    low, high = clearance_range(walls, x, y)
    if low > reach or high < -reach:
        return Part(1.0 if low > reach else 0.0, 0.0, 0.0)
    found = edges_near(walls.tree, x, y, reach, near[: _EDGES << level])
    if found == _EDGES << level:
        return Part(_sampled(walls, square, rim), 0.0, 0.0)
    edges, area, wall, right, top = walls.edges, 0.0, 0.0, 0.0, 0.0
    for k in range(found):
        from_x, from_y = (edges[near[k], 0] - x) / side + 0.5, (edges[near[k], 1] - y) / side + 0.5
        to_x, to_y = (edges[near[k], 2] - x) / side + 0.5, (edges[near[k], 3] - y) / side + 0.5
        dx, dy, across, up = to_x - from_x, to_y - from_y, _span_within(from_x, to_x), _span_within(from_y, to_y)
        enters, leaves = max(across[0], up[0]), min(across[1], up[1])
        if enters < leaves:
            area += (from_x + dx * (enters + leaves) / 2) * dy * (leaves - enters)
            wall += math.sqrt(dx * dx + dy * dy) * (leaves - enters)
        right += _crossing((from_x, from_y), (to_x, to_y))
        top -= _crossing((from_y, from_x), (to_y, to_x))
    area = max(_share(area + right, walls, x, y, side) - wall * rim / side, 0.0)
    if not (with_sides and wall):
        return Part(area, 0.0, 0.0)
    return Part(area, _share(right, walls, x + side / 2, y, side), _share(top, walls, x, y + side / 2, side))
