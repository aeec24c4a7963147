"""The largest scale of the radii at which a swarm fits its lane."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from jostle._layout.attempting import Options, attempt_layout
from jostle._layout.crowd import Crowd
from jostle._layout.fitting import largest_scale
from jostle._layout.obstruction import proof
from jostle._layout.problem import Attempt, Problem
from jostle._layout.stages import Stage
from jostle._layout.swarming.swarm import has_room, swarm
from jostle._layout.swarming.ways import STRIP, lane_of, ways_for

_FILL = 0.74  # the cover of a swarm's fullest strip, about, in a very wide lane
_RAGGED = 0.7  # over the root of a lane's width in radii: the share of that scale lost to the swarm's ragged edges
_HOPELESS = 0.77  # with a scale under this even for a wide lane, the radii as given are not tried first
_TOLERANCE = {False: 1.011, True: 1.0005}  # by whether the effort is the best
_AGAIN = {False: 1.011, True: 1.05}  # where a further search starts, since one miss may be chance
_STEP = 1.02  # the least by which a search first steps out
_SAMPLE, _FEWEST = 12, 400  # the search is made on the fullest levels: one circle in so many, and at least so many
_RETREATS = 1.011, 1.015, 1.02, 1.025, 1.011  # from a sample's scale, after which all levels are searched
_DUST = 0.03  # radii; smaller circles are placed last and find room, so a sample does without them
_RUN_UP = 16  # radii on each side of a full level, which decide how its circles lie


class _Estimate(NamedTuple):
    scale: float
    wide: float  # the scale if the swarm had no ragged edges
    radius: float  # typical of the circles that decide it, unscaled; 0 if none do


def narrowed(problem: Problem, options: Options) -> tuple[Problem, Attempt]:
    axis = options.axis
    assert axis is not None
    assert problem.container is not None
    lane = problem.container.bounds[axis + 2] - problem.container.bounds[axis]
    ceiling = min(largest_scale(problem), _scale_of_ties(problem, axis, lane), _scale_of_ends(problem, axis))
    likely = _likeliest(problem, axis, lane, ceiling)
    if min(likely.wide, ceiling) > _HOPELESS and not proof(problem, axis):
        attempt = attempt_layout(problem, options)
        if attempt.valid:
            return problem, attempt
    scale = min(likely.scale, ceiling)
    whole = replace(problem, guess=None)  # the ways from a guess are looser, and would only slow the search
    part = whole if options.best else _fullest_levels(whole, axis, scale, likely.radius)
    step = max(1 + (1 - likely.scale / likely.wide) / 4, _STEP) if likely.wide else _STEP
    while scale := _search(part, options, scale, ceiling, step):
        for retreat in _RETREATS if part is not whole else (_TOLERANCE[options.best],):
            fitting = _at(problem, scale)
            if (attempt := swarm(fitting, axis, options.best, options.meter.tick, hasty=True)).valid:
                return fitting, attempt
            scale /= retreat
        part, ceiling = whole, scale
    return problem, Attempt(problem.homes.xy, False)


def _at(problem: Problem, scale: float) -> Problem:
    return problem.scaled(scale if scale == 1 else scale * (1 - 1e-9))


def _fullest_levels(problem: Problem, axis: int, scale: float, radius: float) -> Problem:
    """Pins, giants, and all but dust near the levels that are fullest for circles of `radius`, unless that is most."""
    homes, pins = problem.homes, problem.stages[0].start
    if len(homes.r) <= 2 * _FEWEST or radius * scale == 0:
        return problem
    free = homes.part(slice(pins, None))
    rungs, rung = np.unique(np.floor(free.xy[:, 1 - axis] / (radius * scale + free.gap / 2)), return_inverse=True)
    is_giant = free.r > _RUN_UP / 2 * radius
    below = np.append(0.0, np.bincount(rung, np.square(free.r * scale + free.gap / 2) * ~is_giant).cumsum())
    fullness = below[rungs.searchsorted(rungs + STRIP)] - below[:-1]
    fullness = sliding_window_view(np.pad(fullness, _RUN_UP), 2 * _RUN_UP + 1).max(axis=1)[rung]
    least = np.sort(fullness)[-min(max(len(rung) // _SAMPLE, _FEWEST), len(rung))]
    decides = (fullness >= least) & (free.r >= _DUST * radius)
    rows = np.append(np.arange(pins), pins + np.flatnonzero(decides | is_giant))
    if len(rows) > len(homes.r) / 2:
        return problem
    stages = [Stage(pins, len(rows), len(rows))]
    return replace(problem, homes=homes.take(rows), order=problem.order[rows], stages=stages)


def _search(problem: Problem, options: Options, scale: float, ceiling: float, step: float) -> float:
    """The largest scale found to have room, or 0. The default effort tries the ways of placing one by one."""
    axis, tolerance, found = options.axis, _TOLERANCE[options.best], 0.0
    assert axis is not None
    tied = np.ptp(problem.homes.xy[:, axis]) == 0

    def fits(ways: slice, scale: float) -> bool:
        scaled = _at(problem, scale)
        chosen = [way for way in ways_for(scaled, axis, options.best, tied) if options.best or not way.last_resort]
        return any(has_room(scaled.homes, axis, way, options.meter.tick) for way in chosen[ways])

    count = sum(not way.last_resort for way in ways_for(problem, axis, False, tied))
    for ways in [slice(None)] * 2 if options.best else [slice(way, way + 1) for way in range(count)]:
        if found < ceiling:
            found = _largest(partial(fits, ways), found, scale, step, ceiling, tolerance)
            scale, step = (min(found * _AGAIN[options.best], ceiling), _STEP) if found else (scale, step)
    return found


def _largest(
    fits: Callable[[float], bool], low: float, scale: float, step: float, ceiling: float, tolerance: float
) -> float:
    """Step out from a likely `scale` until the largest that fits is bracketed, then bisect. `low` fits, or is 0."""
    high, floor = math.inf, 1e-6 * ceiling
    while scale > floor:
        low, high = (scale, high) if fits(scale) else (low, scale)
        if low == ceiling or high <= low * tolerance:
            return low
        scale = min(low * step, ceiling) if high == math.inf else (low + high) / 2 if low else high / step
        step = min(step * step, 4.0)
    return 0.0


def _scale_of_ends(problem: Problem, axis: int) -> float:
    """At a larger scale some circle would cross a wall that it cannot move away from."""
    free = problem.homes.part(slice(problem.stages[0].start, None))
    (low, high), level = lane_of(free, 1 - axis), free.xy[:, 1 - axis]
    with np.errstate(over="ignore"):
        return max(float((np.minimum(level - low, high - level) / np.maximum(free.r, 1e-300)).min()), 0.0)


def _scale_of_ties(problem: Problem, axis: int, lane: float) -> float:
    """Circles on the very same level lie in one row, which no larger scale fits into the lane."""
    free = problem.homes.part(slice(problem.stages[0].start, None))
    _, level, count = np.unique(free.xy[:, 1 - axis], return_inverse=True, return_counts=True)
    room = np.maximum(lane - (count - 1) * free.gap, 0.0)
    with np.errstate(over="ignore"):
        return float((room / np.maximum(np.bincount(level, 2 * free.r), 1e-300)).min())


def _likeliest(problem: Problem, axis: int, lane: float, ceiling: float) -> _Estimate:
    """The least of the estimates for all circles and for ever smaller ones, which crowd into thinner strips."""
    free, estimates = problem.homes.part(slice(problem.stages[0].start, None)), []
    fewest = min(max(len(free.r) / 4, _FEWEST), len(free.r))
    while len(free.r) >= fewest and (radius := free._replace(gap=0.0).typical_radius()) * ceiling and lane < math.inf:
        estimates.append(_estimate(free, radius, axis, lane, ceiling))
        free = free.take(np.flatnonzero(free.r < radius / 2))
    return min(estimates, default=_Estimate(ceiling, ceiling, 0.0))


def _estimate(free: Crowd, radius: float, axis: int, lane: float, scale: float) -> _Estimate:
    """From the fullest strip of levels."""
    for _ in range(2):
        height = STRIP * radius * scale
        strip = np.unique(np.floor(free.xy[:, 1 - axis] / height), return_inverse=True)[1]
        areas = math.pi * np.bincount(strip, np.square(free.r * scale + free.gap / 2))
        scale = min(scale * math.sqrt(_FILL * height * lane / areas.max()), 2.0)
    return _Estimate(scale * (1 - _RAGGED * math.sqrt(min(radius * scale / lane, 1 / 4))), scale, radius)
