"""Send circles back home wherever the way is free. A layout with no overlap keeps that property."""

import math

import numpy as np

from jostle._containers.walls import BOX, Walls, confine
from jostle._geometry import nearest_image
from jostle._jit import inline, int64, kernel
from jostle._layout.crowd import Crowd, is_inside
from jostle._layout.holes import slide_into_hole
from jostle._neighbours.board import NOBODY, Board, first_blocker, lift, put_down
from jostle._neighbours.grid import R
from jostle._threads import run_ranges
from jostle._types import Floats, Ints

_BATCH = 100_000  # circles between chances to hear Ctrl-C
_NEVER = -2  # in place of the circle that blocks a home


@inline
def _is_inside_exactly(walls: Walls | None, x: float, y: float, r: float) -> bool:
    """A box needs no tolerance, so a home that crosses its wall by a hair is not free."""
    if walls is not None and walls.kind == BOX and confine(walls, x, y, r) != (x, y):
        return False
    return is_inside(walls, x, y, r)


@kernel
def _find_blockers(
    board: Board, walls: Walls | None, xy: Floats, home: Floats, start: int, stop: int, near: Ints, blocker: Ints
) -> None:
    for i in range(start, stop):
        x, y, r = home[i, 0], home[i, 1], board.disks[i, R]
        blocker[i] = _NEVER
        if (xy[i, 0] != x or xy[i, 1] != y) and _is_inside_exactly(walls, x, y, r):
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
        i, ready = ready, int64(following[ready])
        other = first_blocker(board, i, home[i, 0], home[i, 1], near)
        if other != NOBODY:
            following[i], first[other] = first[other], i
            continue
        lift(board, i)
        put_down(board, i, home[i, 0], home[i, 1])
        xy[i, 0], xy[i, 1] = home[i, 0], home[i, 1]
        while first[i] >= 0:
            j = int64(first[i])
            first[i], following[j], ready = following[j], ready, j


def send_home(crowd: Crowd, board: Board, home: Floats) -> None:
    """Put each circle whose home is free at home, until there is none left to."""
    count = len(home)
    blocker = np.empty(count, np.int32)
    run_ranges(
        lambda a, b: _find_blockers(board, crowd.walls, crowd.xy, home, a, b, np.empty(2, np.int32), blocker), count
    )
    _return_home(board, crowd.xy, home, blocker, np.empty((2, count), np.int32), np.empty(2, np.int32))


@kernel
def _draw_in(
    board: Board, give: Floats, walls: Walls | None, home: Floats, start: int, stop: int, near: Ints, xy: Floats
) -> None:
    for i in range(start, stop):
        dx, dy = nearest_image(home[i, 0] - xy[i, 0], home[i, 1] - xy[i, 1], board.period)
        distance = math.sqrt(dx * dx + dy * dy)
        if distance == 0:
            continue
        lift(board, i)
        radius = board.disks[i, R] + board.gap / 2
        for step in (distance, distance / 2, min(distance, radius) / 4, min(distance, radius) / 32):
            x, y = xy[i, 0] + dx * (step / distance), xy[i, 1] + dy * (step / distance)
            x, y, burden = slide_into_hole(board, give, walls, i, x, y, near, 0.0)
            left_x, left_y = nearest_image(home[i, 0] - x, home[i, 1] - y, board.period)
            if burden == 0 and math.sqrt(left_x * left_x + left_y * left_y) < distance - 1e-6 * radius:
                xy[i, 0], xy[i, 1] = x, y
                break
        put_down(board, i, xy[i, 0], xy[i, 1])


def draw_in(crowd: Crowd, board: Board, home: Floats) -> None:
    """Move each circle in turn to a free place nearer its home, by a jump or by sliding round its neighbours."""
    near, count = np.empty(4, np.int32), len(home)
    for start in range(0, count, _BATCH):
        _draw_in(board, crowd.give, crowd.walls, home, start, min(start + _BATCH, count), near, crowd.xy)
