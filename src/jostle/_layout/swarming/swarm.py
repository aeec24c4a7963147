"""One attempt at a layout along an axis: the cheapest of a few ways to place the circles."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from jostle._geometry import OPEN, wrap_in_place
from jostle._jit import kernel
from jostle._layout.crowd import Crowd
from jostle._layout.holes import board_of, offenders
from jostle._layout.homing import send_home
from jostle._layout.problem import Attempt, Problem
from jostle._layout.progress import Tick
from jostle._layout.swarming.centring import join, line_up, shift_groups
from jostle._layout.swarming.placing import new_trail, place
from jostle._layout.trouble import assess
from jostle._neighbours.nearby import NOBODY, Board, lift
from jostle._types import Floats, Ints, Point

_BANDS = 1 / 24, 1 / 6  # radii, for few circles and for many; within a band of levels, a gap is tried only once
_MANY = 20_000
_STRIP = 4.0  # radii; circles whose levels are this close are lined up together
_FILLS = (0.75, 0.7, 0.8, 0.65, 0.85)  # the cover that lined-up targets aim at; the default effort tries the first
_BATCH = 50_000  # circles between chances to hear Ctrl-C


def swarm(problem: Problem, axis: int, thorough: bool, tick: Tick) -> Attempt:
    homes = problem.homes
    levels = assess(problem, homes).levels
    tied = np.ptp(homes.xy[:, axis]) == 0
    best, least = None, (True, math.inf)
    for targets, direction, last_resort in _ways(problem, axis, thorough, tied):
        if last_resort and best is not None and best.valid:
            continue
        crowd = homes.at(homes.xy)
        crowd.xy[:, axis] = np.where(
            homes.give > 0, np.clip(targets(), *_limits(homes, axis, homes.r)), homes.xy[:, axis]
        )
        attempt = Attempt(crowd.xy, _place_all(problem, crowd, axis, direction, levels, tick))
        cost = problem.cost(crowd.xy) * (1 if problem.guess is None or best is None else 1.25)  # a guess keeps steady
        if tied and not thorough:  # a swarm is judged by its width too, unless the least movement is asked for
            cost *= np.ptp(crowd.xy[:, axis])
        if (not attempt.valid, cost) < least or best is None:
            best, least = attempt, (not attempt.valid, cost)
        if least == (False, 0):
            break
    assert best is not None
    return best


def _ways(
    problem: Problem, axis: int, thorough: bool, tied: bool
) -> Iterator[tuple[Callable[[], Floats], float, bool]]:
    """Targets; the direction in which to work through the levels; and whether this is only for a tight fit."""
    homes = problem.homes
    guess = problem.guess
    if guess is not None:
        yield lambda: guess[:, axis], 1.0, False
    # A swarm of distinct values is tightest when each simply takes the nearest place; rows of ties do better lined up.
    smooth = tied and not thorough and len(np.unique(homes.xy[:, 1 - axis])) > len(homes.r) / 4
    for direction in (1.0, -1.0):
        if direction > 0 or thorough or (tied and len(homes.r) <= _MANY):
            yield lambda: homes.xy[:, axis], direction, False
        for fill in _FILLS if thorough else _FILLS[: direction > 0]:
            yield partial(_lined_up, homes, axis, fill), direction, smooth
    if problem.container is not None and math.isfinite(wall := problem.container.bounds[axis]):
        yield lambda: np.full(len(homes.r), wall), 1.0, True


def _limits(crowd: Crowd, axis: int, r: Floats) -> tuple[Floats, Floats]:
    low, high = (-math.inf, math.inf) if crowd.walls is None else crowd.walls.bounds[axis::2]
    first, last = low + r, high - r  # rounding may leave either an ulp outside
    with np.errstate(invalid="ignore"):
        return (
            np.where((first - r < low) | (first - low < r), np.nextafter(first, math.inf), first),
            np.where((last + r > high) | (high - last < r), np.nextafter(last, -math.inf), last),
        )


def _lined_up(homes: Crowd, axis: int, fill: float) -> Floats:
    """Targets that keep the order of homes within each strip of levels, and leave each circle room for its area."""
    radius, level, typical = homes.r + homes.gap / 2, homes.xy[:, 1 - axis], homes.typical_radius()
    if typical == 0:
        return homes.xy[:, axis]
    strips = np.floor((level - np.median(level)) / (_STRIP * typical) + 0.5)
    scrambled = np.arange(len(level)) * 0.6180339887498949 % 1  # so that equal homes do not line up by level
    order = np.lexsort((scrambled, homes.xy[:, axis], strips))
    strips, level, radius, along = strips[order], level[order], radius[order], homes.xy[order, axis]
    is_first = np.append(True, strips[1:] != strips[:-1])
    firsts, strip_of = np.flatnonzero(is_first), is_first.cumsum() - 1
    span = (np.maximum.reduceat(level, firsts) - np.minimum.reduceat(level, firsts))[strip_of]
    height = np.minimum(span + 2 * typical, _STRIP * typical)
    widths = np.where(span == 0, 2 * radius, np.minimum(math.pi * radius**2 / (fill * height), 2 * radius))
    widths = widths * (1 + 1e-11) + 4 * np.spacing(
        np.abs(along) + widths * np.diff(firsts, append=len(along))[strip_of]
    )
    low, high = _limits(homes, axis, np.array(-homes.gap / 2))
    bounds: Point = float(low), float(high)
    line_up(strip_of, widths, 1 / np.maximum(homes.give[order], 1e-30), bounds, along, np.empty((len(along), 4)))
    targets = np.empty(len(along))
    targets[order] = along
    return targets


def _queue(crowd: Crowd, rows: Ints, axis: int, direction: float) -> tuple[Ints, Ints]:
    """The order in which to place these circles, heavy and large first and then level by level, and their bands."""
    radius, level = crowd.r[rows] + crowd.gap / 2, direction * crowd.xy[rows, 1 - axis]
    largest = radius.max(initial=0.0) or 1.0
    size = np.floor(np.log2(largest / np.maximum(radius, largest * 1e-9)))
    weight = np.floor(np.log2(crowd.give[rows] / crowd.give[rows].min(initial=math.inf)) / 4)
    order = np.lexsort((level, size, weight))
    band = np.floor((level - level[:1]) / (_BANDS[len(rows) > _MANY] * largest) * 2**size)
    changes = [np.diff(key[order], prepend=math.nan) != 0 for key in (band, size, weight)]
    return rows[order], np.cumsum(changes[0] | changes[1] | changes[2])


def _place_all(problem: Problem, crowd: Crowd, axis: int, direction: float, levels: np.ndarray, tick: Tick) -> bool:
    count, free = len(crowd.r), np.flatnonzero(crowd.give)
    board = board_of(crowd, levels, np.flatnonzero(crowd.give == 0), sideways=axis == 0)
    touches, groups = np.full(count, NOBODY, np.int32), np.arange(count)
    if _put_down(crowd, board, free, axis, direction, touches, tick):
        return False
    for _ in range(3):
        join(touches, crowd.give, groups)
        rows, homes = free[groups[free].argsort(kind="stable")], (problem.homes.xy, crowd.give)
        shift_groups(board, crowd.walls, axis, rows, groups, homes, crowd.xy, touches, np.empty(1, np.int32))
        tick()
    while True:
        if crowd.period != OPEN:
            wrap_in_place(crowd.xy, crowd.period)
        send_home(crowd, board, problem.homes.xy)
        left = offenders(crowd, board)  # a shift's rounding may close a gap of a few ulps
        if len(left) == 0:
            return True
        _lift_all(board, left)
        if _put_down(crowd, board, left, axis, direction, touches, tick):
            return False


def _put_down(crowd: Crowd, board: Board, rows: Ints, axis: int, direction: float, touches: Ints, tick: Tick) -> bool:
    """Says whether any circle found no room."""
    (rows, bands), trail = _queue(crowd, rows, axis, direction), new_trail(len(crowd.r))
    failed = 0
    for start in range(0, len(rows), _BATCH):
        batch = slice(start, start + _BATCH)
        failed += place(board, crowd.walls, axis, rows[batch], bands[batch], crowd.xy, touches, trail)
        tick()
    return failed > 0


@kernel
def _lift_all(board: Board, rows: Ints) -> None:
    for k in range(len(rows)):
        lift(board, rows[k])
