"""Slide circles off the pins that they overlap, exactly, and heedless of free circles.

Pushes aim past contact, so they toss a circle about in a pocket of pins that only just holds it.
"""

import math

import numpy as np

from jostle._containers.walls import Walls, confine
from jostle._geometry import EPSILON, nearest_image, wrapped
from jostle._jit import int64, kernel
from jostle._layout.crowd import Crowd, is_inside
from jostle._neighbours.board import Board, neighbours
from jostle._neighbours.grid import R, X, Y
from jostle._types import Floats, Ints

_STEPS, _BLOCKERS = 300, 32
_MOST = 200  # circles; smaller ones find holes nearby
_OVERSHOOT = 1.3  # of each step after the first, without which steps between two pins would only tend to a free place


def unpin(crowd: Crowd, pins: int, rows: Ints) -> None:
    """Move the largest of `rows` clear of the first `pins` rows, where such steps will do that."""
    board = crowd.part(slice(pins)).board(widest=float(crowd.r[rows].max(initial=0.0)))
    largest = rows[(-crowd.r[rows]).argsort(kind="stable")[:_MOST]]
    _unpin(board, crowd.walls, crowd.xy, crowd.r, largest, np.empty(_BLOCKERS, np.int32))


@kernel
def _unpin(board: Board, walls: Walls | None, xy: Floats, r: Floats, rows: Ints, near: Ints) -> None:
    for k in range(len(rows)):
        i = int64(rows[k])
        x, y = xy[i, 0], xy[i, 1]
        for step in range(_STEPS):
            found = neighbours(board, x, y, r[i], near)
            if found == 0:
                if is_inside(walls, x, y, r[i]):
                    xy[i, 0], xy[i, 1] = wrapped(x, board.period[0]), wrapped(y, board.period[1])
                break
            for blocker in range(found):
                pin = board.disks[near[blocker]]
                dx, dy = nearest_image(x - pin[X], y - pin[Y], board.period)
                distance, reach = math.sqrt(dx * dx + dy * dy), r[i] + pin[R] + board.gap
                if 0 < distance <= reach:
                    push = (reach - distance) * (_OVERSHOOT if step else 1.0) + 4 * EPSILON * (reach + abs(x) + abs(y))
                    x, y = x + dx * (push / distance), y + dy * (push / distance)
            if walls is not None:
                x, y = confine(walls, x, y, r[i])
