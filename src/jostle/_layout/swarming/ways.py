"""The ways to start a swarm: where each circle aims, and in which order the levels are filled."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Literal, NamedTuple

import numpy as np

from jostle._jit import kernel
from jostle._layout.crowd import Crowd
from jostle._layout.problem import Problem
from jostle._layout.swarming.centring import line_up
from jostle._layout.swarming.placing import Fronts, Queue
from jostle._types import Floats, Ints, Point

_BANDS = 1 / 24, 1 / 6  # radii, for few circles and for many; within a band of levels, a gap is tried only once
MANY = 20_000
STRIP = 4.0  # radii; circles whose levels are this close are lined up together
_FRONT = 16.0  # radii; the depth of the ragged edge of a swarm
_SIZES, _MASSES, _MOST_DENSITIES = 32, 128, 8  # kinds of circle; each kind searches a row anew
_FILLS = (0.75, 0.7, 0.8, 0.65, 0.85)  # the cover that lined-up targets aim at; the default effort tries the first
# How many times over a way's cost counts, as it keeps less of a guess: the gaps close, the rows are dealt again in
# their order, or nothing is kept.
_DRAWN_IN, _DEALT_AGAIN, _AFRESH = 1.1, 1.4, 2.2

type First = Literal["heaviest", "densest", "largest"]  # in a lane, heavy specks may leave a large circle no room


class Way(NamedTuple):
    band: float  # one of _BANDS
    targets: Callable[[], Floats]
    direction: float  # in which to work through the levels
    last_resort: bool = False  # worth trying only for a tight fit
    handicap: float = 1.0
    outwards: Floats | None = None  # offsets from the middle, to work through in place of the levels
    first: First = "heaviest"


def lane_of(crowd: Crowd, axis: int) -> Point:
    return (-math.inf, math.inf) if crowd.walls is None else (crowd.walls.bounds[axis], crowd.walls.bounds[axis + 2])


def ways_for(problem: Problem, axis: int, thorough: bool, tied: bool, first: First) -> Iterator[Way]:
    homes, guess = problem.homes, problem.guess
    many = len(problem.given_r) > MANY  # a sample is placed as the whole would be
    way = partial(Way, _BANDS[many], first=first)
    if guess is not None:
        # From the middle outwards, each circle is pushed on by those inside it, and so keeps its neighbours.
        last = guess[:, axis]
        outwards, lined = last - np.median(last), cache(partial(_lined_up, homes, axis, last, _FILLS[0]))
        yield way(lambda: last, 1.0, outwards=outwards)
        yield way(lined, 1.0, handicap=_DRAWN_IN, outwards=outwards)
        yield way(lined, 1.0, handicap=_DEALT_AGAIN)
        way = partial(way, handicap=_AFRESH)
    # A swarm of distinct values is tightest when each simply takes the nearest place; rows of ties do better lined up.
    smooth = tied and not thorough and _distinct(homes.xy[:, 1 - axis]) > len(homes.r) / 4
    for direction in (1.0, -1.0):
        if direction > 0 or thorough or (tied and not many):
            yield way(lambda: homes.xy[:, axis], direction)
        for fill in _FILLS if thorough else _FILLS[: direction > 0]:
            yield way(partial(_lined_up, homes, axis, homes.xy[:, axis], fill), direction, smooth)
    is_last = first == "largest" or not may_shut_out(problem)
    if is_last and problem.container is not None and math.isfinite(wall := problem.container.bounds[axis]):
        yield way(lambda: np.full(len(homes.r), wall), 1.0, True)


def may_shut_out(problem: Problem) -> bool:
    """Whether the largest first might fit where the heaviest first do not."""
    return problem.container is not None and not problem.by_area and bool(np.ptp(problem.homes.give[problem.free]))


def likely_cost(problem: Problem, axis: int) -> float:
    """About the least that a swarm will cost, at a fraction of the work of placing it."""
    xy = problem.homes.xy.copy()
    xy[:, axis] = _lined_up(problem.homes, axis, xy[:, axis], _FILLS[0])
    return problem.cost(xy)


def _distinct(values: Floats) -> int:
    values = np.sort(values)
    return 1 + int(np.count_nonzero(values[1:] != values[:-1]))


def _strips(level: Floats, typical: float) -> Floats:
    return np.floor((level - np.median(level)) / (STRIP * typical) + 0.5)


def new_fronts(crowd: Crowd, axis: int) -> Fronts:
    typical = crowd.typical_radius() or 1.0
    found, strips = np.unique(_strips(crowd.xy[:, 1 - axis], typical), return_inverse=True)
    return Fronts(strips, np.full((len(found), 2), -np.inf), _FRONT * typical)


def _lined_up(homes: Crowd, axis: int, keys: Floats, fill: float) -> Floats:
    """Targets near the homes, in the order of `keys` within each strip of levels, with room for each circle's area."""
    radius, level, typical = homes.r + homes.gap / 2, homes.xy[:, 1 - axis], homes.typical_radius()
    if typical == 0:
        return homes.xy[:, axis]
    strips = _strips(level, typical)
    scrambled = np.arange(len(level)) * 0.6180339887498949 % 1  # so that equal homes do not line up by level
    order = np.lexsort((scrambled, keys, strips))
    strips, level, radius, along = strips[order], level[order], radius[order], homes.xy[order, axis]
    is_first = np.append(True, strips[1:] != strips[:-1])
    firsts, strip_of = np.flatnonzero(is_first), is_first.cumsum() - 1
    span = (np.maximum.reduceat(level, firsts) - np.minimum.reduceat(level, firsts))[strip_of]
    height = np.minimum(span + 2 * typical, STRIP * typical)
    widths = np.where(span == 0, 2 * radius, np.minimum(math.pi * radius**2 / (fill * height), 2 * radius))
    widths = widths * (1 + 1e-11) + 4 * np.spacing(
        np.abs(along) + widths * np.diff(firsts, append=len(along))[strip_of]
    )
    low, high = lane_of(homes, axis)
    bounds = low - homes.gap / 2, high + homes.gap / 2
    line_up(strip_of, widths, 1 / np.maximum(homes.give[order], 1e-30), bounds, along, np.empty((len(along), 4)))
    targets = np.empty(len(along))
    targets[order] = along
    return targets


def queue(crowd: Crowd, rows: Ints, axis: int, way: Way) -> Queue:
    """Unless the way goes outwards, kind after kind, and within each, level after level."""
    if way.outwards is not None:
        rows = rows[np.abs(way.outwards[rows]).argsort(kind="stable")]
        return rows, np.arange(len(rows)), way.outwards[rows] > 0
    level = way.direction * crowd.xy[rows, 1 - axis]
    kinds, bands = np.empty(len(rows), np.int16), np.empty(len(rows))
    _classify(crowd.without_walls(), rows, level, way.band, kinds, bands)
    if way.first == "densest":
        kinds[:] = _SIZES * _density_ranks(crowd, rows) + kinds % _SIZES
    elif way.first == "largest":
        kinds[:] = _MASSES * (kinds % _SIZES) + kinds // _SIZES
    order = level.argsort(kind="stable")
    order = order[kinds[order].argsort(kind="stable")]
    numbers = np.empty(len(rows), np.int64)
    _number_bands(order, kinds, bands, numbers)
    return rows[order], numbers, np.arange(len(rows)) % 2 == 1


def _density_ranks(crowd: Crowd, rows: Ints) -> Ints:
    """0 for the most mass for the room taken, which lies between a circle's width and its area."""
    radius = crowd.r[rows] + crowd.gap / 2
    thinness = np.log2(crowd.give[rows]) + 1.5 * np.log2(np.maximum(radius, 1e-9 * radius.max() or 1.0))
    return ((thinness - thinness.min()) / max(np.ptp(thinness) / _MOST_DENSITIES, 1.0)).astype(np.int16)


@kernel
def _classify(crowd: Crowd, rows: Ints, level: Floats, height: float, kinds: Ints, bands: Floats) -> None:
    """Kinds go by mass, in steps of 16, and then by radius, in steps of 2. A band is `height` radii of its kind."""
    largest, least_give = 0.0, math.inf
    for k in range(len(rows)):
        largest, least_give = max(largest, crowd.r[rows[k]] + crowd.gap / 2), min(least_give, crowd.give[rows[k]])
    largest = largest or 1.0
    for k in range(len(rows)):
        size = int(math.log2(largest / max(crowd.r[rows[k]] + crowd.gap / 2, largest * 1e-9)))
        kinds[k] = _SIZES * int(math.log2(crowd.give[rows[k]] / least_give) / 4) + size
        bands[k] = np.floor((level[k] - level[0]) / (height * largest) * (1 << size))


@kernel
def _number_bands(order: Ints, kinds: Ints, bands: Floats, numbers: Ints) -> None:
    number = 0
    for k in range(len(order)):
        now, before = order[k], order[max(k - 1, 0)]
        number += bands[now] != bands[before] or kinds[now] != kinds[before]
        numbers[k] = number
