"""Move a circle off a heap of smaller ones, where that costs less than moving them."""

import math

import numpy as np

from jostle._containers.walls import Walls, confine
from jostle._geometry import nearest_image
from jostle._jit import int64, kernel, subroutine
from jostle._layout.crowd import Crowd, is_inside
from jostle._layout.holes import Search, depth_in, next_radius, on_spiral
from jostle._neighbours.board import Board, neighbours, put_down
from jostle._neighbours.grid import X, Y
from jostle._types import Floats, Ints, Mask

_HEAP = 4  # circles; with fewer, pair pushes share the move well enough
_WEIGHED = 8  # blockers of one place that even the smallest circle weighs
_SEARCH, _STEP = Search(12, 24, 1.15, True), 0.7  # the step in radii
_CHAIN = 8.0  # a circle that has had to travel is in a full crowd, where a shove passes on to many more
_BATCH = 20_000  # circles between chances to hear Ctrl-C


def dodge(crowd: Crowd, board: Board, start: Floats, rows: Ints, smallest: float, calm: Mask) -> None:
    """Put each of `rows` down where moving it from its `start`, and shoving aside what is on the board, costs least.

    Circles up to the `smallest` radius are put down where they are.
    """
    r = crowd.r[rows]
    area = np.square(r / max(r.max(), 1e-300))
    # Each may weigh a few times its share of all the circles, which bounds the work in a stack.
    most = (_WEIGHED + area * (4 * len(crowd.r) / max(area.sum(), 1))).astype(np.int32) * (r > smallest)
    near = np.empty(most.max(), np.int32)
    for first in range(0, len(rows), _BATCH):
        batch = slice(first, first + _BATCH)
        _dodge(board, crowd.without_walls(), crowd.walls, start, rows[batch], most[batch], near, calm)


@subroutine
def _shoving_cost(board: Board, give: Floats, start: Floats, i: int, x: float, y: float, near: Ints) -> float:
    """What it costs to shove the `near` circles out from under circle i at (x, y)."""
    disks, total = board.disks, 0.0
    for k in range(len(near)):
        j, depth = near[k], depth_in(board, i, x, y, near[k])
        dx, dy = nearest_image(start[j, 0] - disks[j, X], start[j, 1] - disks[j, Y], board.period)
        total += depth * (2 * depth + _CHAIN * math.sqrt(dx * dx + dy * dy)) / (give[j] + give[i] / 16)
    return total


@kernel
def _dodge(
    board: Board, crowd: Crowd, walls: Walls | None, start: Floats, rows: Ints, most: Ints, near: Ints, calm: Mask
) -> None:
    xy, r, give, gap, period, _ = crowd
    for k in range(len(rows)):
        i, least, radius = int64(rows[k]), math.inf, 0.0
        centre_x, centre_y = xy[i, 0], xy[i, 1]
        for probe in range(_SEARCH.probes if most[k] else 0):
            x, y = on_spiral(centre_x, centre_y, radius, probe + i)
            if walls is not None:
                x, y = confine(walls, x, y, r[i])
            dx, dy = nearest_image(x - start[i, 0], y - start[i, 1], period)
            cost = (dx * dx + dy * dy) / give[i]
            if cost < least and is_inside(walls, x, y, r[i]):
                found = neighbours(board, x, y, r[i], near[: most[k]])
                if probe == 0 and found < _HEAP:
                    break
                shoving = _shoving_cost(board, give, start, i, x, y, near[:found])
                if cost + shoving < least:
                    least, xy[i, 0], xy[i, 1] = cost + shoving, x, y
                    calm[i] &= probe == 0
                if shoving <= cost:  # little more can be gained
                    break
            radius = next_radius(_SEARCH, probe, radius, _STEP * (r[i] + gap / 2))
        put_down(board, i, xy[i, 0], xy[i, 1])
