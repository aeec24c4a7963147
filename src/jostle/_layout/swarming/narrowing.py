"""The largest scale of the radii at which a swarm fits its lane."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from jostle._layout.attempting import Options, attempt_layout
from jostle._layout.bisecting import largest_fit
from jostle._layout.crowd import Crowd
from jostle._layout.fitting import largest_scale
from jostle._layout.obstruction import proof
from jostle._layout.problem import Attempt, Problem
from jostle._layout.swarming.bottlenecks import FEWEST, fullest_levels, overfull_levels, sample_of
from jostle._layout.swarming.swarm import left_out, swarm_with
from jostle._layout.swarming.ways import STRIP, First, Way, lane_of, may_shut_out, ways_for

_FILL = 0.74  # the cover of a swarm's fullest strip, about, in a very wide lane
_RAGGED = 0.7  # over the root of a lane's width in radii: the share of that scale lost to the swarm's ragged edges
_HOPELESS = 0.77  # with a scale under this even for a wide lane, the radii as given are not tried first
_TOLERANCE = {False: 1.011, True: 1.0005}  # by whether the effort is the best
_AGAIN = {False: 1.011, True: 1.05}  # where a further search starts, since one miss may be chance
_STEP = 1.02  # the least by which a search first steps out
_WORTH_IT = {False: 1.1, True: 1.03}  # the gain in scale that justifies a manner which moves circles farther
_RETREATS = 1.011, 1.015, 1.02, 1.025  # from the scale of each sample that misleads; then all levels are searched


class _Estimate(NamedTuple):
    scale: float
    wide: float  # the scale if the swarm had no ragged edges
    radius: float  # typical of the circles that decide it, unscaled; 0 if none do


class _Manner(NamedTuple):
    """Which of the ways of placing are searched."""

    first: First
    last_resort: bool = False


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
    chosen, retreats = fullest_levels(whole, axis, scale, likely.radius), [] if options.best else [*_RETREATS]
    step = max(1 + (1 - likely.scale / likely.wide) / 4, _STEP) if likely.wide else _STEP
    while True:
        part = sample_of(whole, chosen) if retreats else whole
        scale, (first, last_resort) = _search(part, options, scale, ceiling, step)
        if not scale:
            return problem, Attempt(problem.homes.xy, False)
        fitting = _at(problem, scale)
        attempt = swarm_with(first, fitting, axis, options.best, options.meter.tick, hasty=not last_resort)
        if attempt.valid:
            return fitting, attempt
        if part is not whole:
            chosen |= overfull_levels(_at(whole, scale), axis, first, options.meter.tick)
        ceiling = scale = scale / (_TOLERANCE[options.best] if part is whole else retreats.pop(0))


def _at(problem: Problem, scale: float) -> Problem:
    return problem.scaled(scale if scale == 1 else scale * (1 - 1e-9))


def _search(problem: Problem, options: Options, scale: float, ceiling: float, step: float) -> tuple[float, _Manner]:
    """The largest scale found to have room, or 0, and in which manner."""
    manners = [_Manner("heaviest")]
    if may_shut_out(problem):
        manners.append(_Manner("largest"))
    if not options.best:
        manners.append(manners[-1]._replace(last_resort=True))
    found, chosen = 0.0, manners[0]
    for manner in manners:
        if (worth_it := found * _WORTH_IT[options.best]) >= ceiling:
            break
        larger = _search_with(problem, options, ceiling, step, manner, worth_it, worth_it or scale)
        if larger > worth_it:
            found, chosen = larger, manner
    return found, chosen


def _search_with(
    problem: Problem, options: Options, ceiling: float, step: float, manner: _Manner, found: float, scale: float
) -> float:
    """Improve on `found`, starting at `scale`. The default effort tries the ways of placing one by one."""
    axis, tolerance = options.axis, _TOLERANCE[options.best]
    assert axis is not None
    tied = np.ptp(problem.homes.xy[:, axis]) == 0

    def ways(problem: Problem) -> list[Way]:
        every = ways_for(problem, axis, options.best, tied, manner.first)
        return [way for way in every if options.best or way.last_resort == manner.last_resort]

    def fits(chosen: slice, scale: float) -> bool:
        scaled = _at(problem, scale)
        return any(len(left_out(scaled.homes, axis, way, options.meter.tick)) == 0 for way in ways(scaled)[chosen])

    for chosen in [slice(None)] * 2 if options.best else [slice(k, k + 1) for k in range(len(ways(problem)))]:
        if found < ceiling:
            found = largest_fit(partial(fits, chosen), scale, step, ceiling, tolerance, low=found)
            scale, step = (min(found * _AGAIN[options.best], ceiling), _STEP) if found else (scale, step)
    return found


def _scale_of_ends(problem: Problem, axis: int) -> float:
    """At a larger scale some circle would cross a wall that it cannot move away from."""
    free = problem.homes.part(problem.free)
    (low, high), level = lane_of(free, 1 - axis), free.xy[:, 1 - axis]
    with np.errstate(over="ignore"):
        return max(float((np.minimum(level - low, high - level) / np.maximum(free.r, 1e-300)).min()), 0.0)


def _scale_of_ties(problem: Problem, axis: int, lane: float) -> float:
    """Circles on the very same level lie in one row, which no larger scale fits into the lane."""
    free = problem.homes.part(problem.free)
    _, level, count = np.unique(free.xy[:, 1 - axis], return_inverse=True, return_counts=True)
    room = np.maximum(lane - (count - 1) * free.gap, 0.0)
    with np.errstate(over="ignore"):
        return float((room / np.maximum(np.bincount(level, 2 * free.r), 1e-300)).min())


def _likeliest(problem: Problem, axis: int, lane: float, ceiling: float) -> _Estimate:
    """The least of the estimates for all circles and for ever smaller ones, which crowd into thinner strips."""
    free, estimates = problem.homes.part(problem.free), []
    fewest = min(max(len(free.r) / 4, FEWEST), len(free.r))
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
