"""Put circles down one by one, each at the free place on its line that is nearest to its target."""

import math
from typing import NamedTuple

import numpy as np

from jostle._containers.walls import Walls, nearest_wall
from jostle._geometry import EPSILON, closer_than, nearest_image
from jostle._jit import inline, int64, kernel, subroutine, uint64
from jostle._layout.crowd import is_inside
from jostle._neighbours.board import NOBODY, Board, neighbours, put_down
from jostle._neighbours.grid import R, X, Y
from jostle._types import Floats, Ints, Mask, Point

# For each circle and side: the band of levels in which `skip` was noted, which is how far past the circle the line is
# full; and the circle that the last walk, in any band, met next.
_NOTE = np.dtype([("skip", np.float64), ("band", np.int32), ("next", np.int32)])

NO_ROOM = -2  # in place of the circle that one touches

type Queue = tuple[Ints, Ints, Mask]  # rows in turn, the band of each, and whether it looks upwards first


class Trail(NamedTuple):
    """What earlier walks found, so that a long row is not searched again."""

    notes: np.ndarray
    passed: Ints  # scratch: the circles that this walk has passed,
    passed_at: Floats  # and where
    near: Ints  # scratch
    patience: float  # the circles that a walk may pass


class Fronts(NamedTuple):
    """How far a swarm that grows outwards has got in each strip of levels."""

    strips: Ints  # of each circle
    reached: Floats  # for each strip and side, with the sign of that side
    depth: float  # behind a front, in which there may still be holes


@inline
def point(axis: int, along: float, level: float) -> Point:
    return (along, level) if axis == 0 else (level, along)


@inline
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
    board: Board, walls: Walls | None, axis: int, xy: Floats, i: int, side: int, most: float, band: int, trail: Trail
) -> tuple[float, int]:
    """Circle i's first free place within `most`, downwards (side 0) or upwards, and what it touches; inf if none."""
    along, level, r, sign = xy[i, axis], xy[i, 1 - axis], board.disks[i, R], 2 * side - 1
    end, touched, passed = sign * along + min(most, board.period[axis] or math.inf), NOBODY, 0
    if walls is not None:
        end = min(end, sign * walls.bounds[axis + 2 * side])
    while sign * along <= end:
        (x, y), last, step, found = point(axis, along, level), touched, 0.0, 0
        if last != NOBODY and trail.notes[uint64(last), side].next != NOBODY:
            trail.near[0] = j = trail.notes[uint64(last), side].next
            dx, dy, reach = board.disks[j, X] - x, board.disks[j, Y] - y, r + board.disks[j, R] + board.gap
            found = closer_than(dx, dy, reach)
        for k in range(found or neighbours(board, x, y, r, trail.near)):
            j = trail.near[k]
            (ahead, half), note = span_of(board, axis, j, along, level, r), trail.notes[uint64(j), side]
            if note.band == band:
                half = max(half, note.skip)
            if passed < len(trail.passed):
                trail.passed[passed], trail.passed_at[passed], passed = j, sign * along + sign * ahead, passed + 1
            if max(sign * ahead + half, 2 * EPSILON * abs(along)) > step:
                step, touched = max(sign * ahead + half, 2 * EPSILON * abs(along)), j
        if step and last != NOBODY:
            trail.notes[uint64(last), side].next = touched
        if walls is not None and step == 0 and not is_inside(walls, x, y, r):
            # No place nearer than the wall's depth can be inside; the least step bounds the walk along a wall.
            least = 1e-3 * r + 1e-5 * (walls.bounds[axis + 2] - walls.bounds[axis])
            step, touched = max(r - nearest_wall(walls, x, y).clearance, least), NOBODY
        if step == 0:
            break
        if passed >= trail.patience:
            return math.inf, NOBODY
        along += sign * step
    for k in range(passed):
        note = trail.notes[uint64(trail.passed[k]), side]
        note.band, note.skip = band, sign * along - trail.passed_at[k]
    return along if sign * along <= end and abs(along) < math.inf else math.inf, touched


@kernel
def place(board: Board, walls: Walls | None, axis: int, queue: Queue, xy: Floats, touches: Ints, trail: Trail) -> None:
    """Put these circles down near their places in `xy`, noting whom each touches, or NO_ROOM."""
    rows, bands, upwards = queue
    for k in range(len(rows)):
        i = int64(rows[k])
        target, best, touches[i] = xy[i, axis], math.inf, NO_ROOM
        for turn in range(2):
            side, most = (upwards[k] + turn) & 1, abs(best - target)
            along, touched = _first_free(board, walls, axis, xy, i, side, most, bands[k], trail)
            if abs(along - target) < abs(best - target):
                best, touches[i] = along, touched
            if best == target:
                break
        if best < math.inf:
            xy[i, axis] = best
            put_down(board, i, xy[i, 0], xy[i, 1])


@kernel
def place_outwards(
    board: Board, walls: Walls | None, axis: int, queue: Queue, xy: Floats, touches: Ints, trail: Trail, fronts: Fronts
) -> None:
    """As `place`. A circle whose target is far behind its strip's front starts nearer, as the way there is full."""
    rows, bands, upwards = queue
    for k in range(len(rows)):
        i, side, turn = int64(rows[k]), int64(upwards[k]), slice(k, k + 1)
        sign, strip = 2 * side - 1, fronts.strips[i]
        front = max(fronts.reached[strip, side], sign * xy[i, axis])
        xy[i, axis] = sign * max(sign * xy[i, axis], front - fronts.depth)
        place(board, walls, axis, (rows[turn], bands[turn], upwards[turn]), xy, touches, trail)
        # One long jump must not take the whole front with it.
        fronts.reached[strip, side] = front + min(max(sign * xy[i, axis] - front, 0), 2 * board.disks[i, R] + board.gap)


def new_trail(count: int, patience: float) -> Trail:
    notes = np.full((count, 4), -1, np.int64).view(_NOTE)  # no band, and NOBODY next
    return Trail(notes, np.empty(count, np.int32), np.empty(count), np.empty(4, np.int32), patience)
