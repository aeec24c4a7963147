"""Send circles back home wherever the way is free. A layout with no overlap keeps that property."""

import numpy as np

from jostle._containers.walls import Walls
from jostle._jit import kernel
from jostle._layout.crowd import Crowd, is_inside
from jostle._neighbours.grid import R
from jostle._neighbours.nearby import NOBODY, Board, first_blocker, lift, put_down
from jostle._threads import run_ranges
from jostle._types import Floats, Ints

_NEVER = -2  # in place of the circle that blocks a home


@kernel
def _find_blockers(
    board: Board, walls: Walls | None, xy: Floats, home: Floats, start: int, stop: int, near: Ints, blocker: Ints
) -> None:
    for i in range(start, stop):
        x, y, r = home[i, 0], home[i, 1], board.grid.disks[i, R]
        blocker[i] = _NEVER
        if (xy[i, 0] != x or xy[i, 1] != y) and is_inside(walls, x, y, r):
            blocker[i] = first_blocker(board, i, x, y, near)


@kernel
def _return_home(board: Board, xy: Floats, home: Floats, blocker: Ints, waiting: Ints, near: Ints) -> None:
    """Each circle waits in the list of whoever blocks its home, and looks again when that one leaves."""
    first, following, ready = waiting[0], waiting[1], -1
    for i in range(len(xy)):
        first[i] = -1
    for i in range(len(xy) - 1, -1, -1):
        if blocker[i] == NOBODY:
            following[i], ready = ready, i
        elif blocker[i] != _NEVER:
            following[i], first[blocker[i]] = first[blocker[i]], i
    while ready >= 0:
        i, ready = ready, np.int64(following[ready])
        other = first_blocker(board, i, home[i, 0], home[i, 1], near)
        if other != NOBODY:
            following[i], first[other] = first[other], i
            continue
        lift(board, i)
        put_down(board, i, home[i, 0], home[i, 1])
        xy[i, 0], xy[i, 1] = home[i, 0], home[i, 1]
        while first[i] >= 0:
            j = np.int64(first[i])
            first[i], following[j], ready = following[j], ready, j


def send_home(crowd: Crowd, board: Board, home: Floats) -> None:
    """Put each circle whose home is free at home, until there is none left to."""
    count = len(home)
    blocker = np.empty(count, np.int32)
    run_ranges(lambda a, b: _find_blockers(board, crowd.walls, crowd.xy, home, a, b, np.empty(2, np.int32), blocker), count)
    _return_home(board, crowd.xy, home, blocker, np.empty((2, count), np.int32), np.empty(2, np.int32))
