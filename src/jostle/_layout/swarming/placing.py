"""Put circles down one by one, each at the free place on its line that is nearest to its target."""

import math
from typing import NamedTuple

import numpy as np

from jostle._containers.walls import Walls, nearest_wall
from jostle._geometry import EPSILON, nearest_image
from jostle._jit import inline, kernel, subroutine
from jostle._layout.crowd import is_inside
from jostle._neighbours.board import NOBODY, Board, neighbours, put_down
from jostle._neighbours.grid import R, X, Y
from jostle._types import Floats, Ints, Point


class Trail(NamedTuple):
    """What earlier searches in the same band of levels found, so that a long row is not walked again."""

    band: Ints  # per circle and direction: the band in which `skip` was noted
    skip: Floats  # how far past that circle the line is full
    passed: Ints  # scratch: the circles that this search has passed,
    passed_at: Floats  # and where
    near: Ints  # scratch


@inline
def point(axis: int, along: float, level: float) -> Point:
    return (along, level) if axis == 0 else (level, along)


@subroutine
def span_of(board: Board, axis: int, j: int, along: float, level: float, r: float) -> Point:
    """How far ahead circle j is on a line, and how far from there a circle of radius r must stay."""
    x, y = point(axis, along, level)
    dx, dy = nearest_image(board.disks[j, X] - x, board.disks[j, Y] - y, board.period)
    ahead, aside = point(axis, dx, dy)
    reach = r + board.disks[j, R] + board.gap
    reach += 1e-11 * min(reach, 50 * r + 1e-4 * reach) + 4 * EPSILON * (abs(along) + board.period[axis])
    return ahead, math.sqrt(max((reach - aside) * (reach + aside), 0.0))


@subroutine
def _first_free(
    board: Board,
    walls: Walls | None,
    axis: int,
    start: float,
    level: float,
    r: float,
    side: int,
    band: int,
    trail: Trail,
) -> tuple[float, int]:
    """The first free place from `start` on, downwards (side 0) or upwards, and the circle it touches; inf if none."""
    sign, along, touched, passed = 2 * side - 1, start, NOBODY, 0
    end = sign * start + board.period[axis] if board.period[axis] else math.inf
    if walls is not None:
        end = sign * walls.bounds[axis + 2 * side]
    while sign * along <= end:
        x, y = point(axis, along, level)
        step = 0.0
        for k in range(neighbours(board, x, y, r, trail.near)):
            j = trail.near[k]
            ahead, half = span_of(board, axis, j, along, level, r)
            if trail.band[j, side] == band:
                half = max(half, trail.skip[j, side])
            if passed < len(trail.passed):
                trail.passed[passed], trail.passed_at[passed], passed = j, sign * along + sign * ahead, passed + 1
            if max(sign * ahead + half, 2 * EPSILON * abs(along)) > step:
                step, touched = max(sign * ahead + half, 2 * EPSILON * abs(along)), j
        if walls is not None and step == 0 and not is_inside(walls, x, y, r):
            # No place nearer than the wall's depth can be inside; the least step bounds the walk along a wall.
            least = 1e-3 * r + 1e-5 * (walls.bounds[axis + 2] - walls.bounds[axis])
            step, touched = max(r - nearest_wall(walls, x, y).clearance, least), NOBODY
        if step == 0:
            break
        along += sign * step
    for k in range(passed):
        trail.band[trail.passed[k], side] = band
        trail.skip[trail.passed[k], side] = sign * along - trail.passed_at[k]
    return along if sign * along <= end and abs(along) < math.inf else math.inf, touched


@kernel
def place(
    board: Board, walls: Walls | None, axis: int, rows: Ints, bands: Ints, xy: Floats, touches: Ints, trail: Trail
) -> int:
    """Put these circles down near their places in `xy`, noting whom each touches. Returns how many had no room."""
    failed = 0
    for k in range(len(rows)):
        i = rows[k]
        target, level, r = xy[i, axis], xy[i, 1 - axis], board.disks[i, R]
        best, touches[i] = math.inf, NOBODY
        for turn in range(2):
            along, touched = _first_free(board, walls, axis, target, level, r, (k + turn) & 1, bands[k], trail)
            if abs(along - target) < abs(best - target):
                best, touches[i] = along, touched
            if best == target:
                break
        if best == math.inf:
            failed += 1
        else:
            xy[i, axis] = best
            put_down(board, i, xy[i, 0], xy[i, 1])
    return failed


def new_trail(count: int) -> Trail:
    band, passed = np.full((count, 2), -1, np.int32), np.empty(256, np.int32)
    return Trail(band, np.empty((count, 2)), passed, np.empty(len(passed)), np.empty(4, np.int32))
