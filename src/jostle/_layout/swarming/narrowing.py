"""The largest scale of the radii at which a swarm fits its lane."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from jostle._layout.attempting import Options, attempt_layout
from jostle._layout.fitting import largest_scale
from jostle._layout.obstruction import proof
from jostle._layout.problem import Attempt, Problem
from jostle._layout.stages import Stage
from jostle._layout.swarming.swarm import has_room, swarm
from jostle._layout.swarming.ways import STRIP, lane_of

_FILL = 0.74  # the cover of a swarm's fullest strip, about, in a very wide lane
_RAGGED = 0.7  # over the root of a lane's width in radii: the share of that scale lost to the swarm's ragged edges
_HOPELESS = 0.77  # with a scale under this even for a wide lane, the radii as given are not tried first
_TOLERANCE = {False: 1.011, True: 1.0005}  # by whether the effort is the best
_STEP = 1.02  # the least by which a search first steps out
_SAMPLE, _FEWEST = 12, 400  # the search is made on the fullest levels: one circle in so many, and at least so many
_RUN_UP = 16  # radii on each side of a full level, which decide how its circles lie


def narrowed(problem: Problem, options: Options) -> tuple[Problem, Attempt]:
    axis = options.axis
    assert axis is not None
    assert problem.container is not None
    lane = problem.container.bounds[axis + 2] - problem.container.bounds[axis]
    ceiling = min(largest_scale(problem), _scale_of_ties(problem, axis, lane), _scale_of_ends(problem, axis))
    scale, across = _likely_scale(problem, axis, lane, ceiling)
    if min(scale, ceiling) > _HOPELESS and not proof(problem, axis):
        attempt = attempt_layout(problem, options)
        if attempt.valid:
            return problem, attempt
    lost = _RAGGED / math.sqrt(max(across, 4.0))
    scale = min(scale * (1 - lost), ceiling)
    part = problem if options.best or across == math.inf else _fullest_levels(problem, axis, scale)
    scale, step = _search(part, options, scale, ceiling, max(1 + lost / 4, _STEP)), _TOLERANCE[options.best]
    while scale > 1e-6 * ceiling:  # other levels may be a little fuller than the sample's
        fitting = _at(problem, scale)
        if (attempt := swarm(fitting, axis, options.best, options.meter.tick, hasty=True)).valid:
            return fitting, attempt
        scale, step = scale / step, min(step**1.4, 4.0)
    return problem, Attempt(problem.homes.xy, False)


def _at(problem: Problem, scale: float) -> Problem:
    return problem.scaled(scale if scale == 1 else scale * (1 - 1e-9))


def _fullest_levels(problem: Problem, axis: int, scale: float) -> Problem:
    """The pinned circles and those in or near the fullest levels, unless that is most of them."""
    homes, pins = problem.homes, problem.stages[0].start
    if len(homes.r) <= 2 * _FEWEST:
        return problem
    free = homes.part(slice(pins, None))
    free = free._replace(r=free.r * scale)
    rungs, rung = np.unique(np.floor(free.xy[:, 1 - axis] / free.typical_radius()), return_inverse=True)
    below = np.append(0.0, np.bincount(rung, np.square(free.r + free.gap / 2)).cumsum())
    fullness = below[rungs.searchsorted(rungs + STRIP)] - below[:-1]
    fullness = sliding_window_view(np.pad(fullness, _RUN_UP), 2 * _RUN_UP + 1).max(axis=1)[rung]
    least = np.sort(fullness)[-min(max(len(rung) // _SAMPLE, _FEWEST), len(rung))]
    rows = np.append(np.arange(pins), pins + np.flatnonzero(fullness >= least))
    if len(rows) > len(homes.r) / 2:
        return problem
    stages = [Stage(pins, len(rows), len(rows))]
    return replace(problem, homes=homes.take(rows), order=problem.order[rows], stages=stages, guess=None)


def _search(problem: Problem, options: Options, scale: float, ceiling: float, step: float) -> float:
    """The largest scale found to have room, or 0. Circles may fit better when filled in from the other end."""
    axis, tolerance, tick = options.axis, _TOLERANCE[options.best], options.meter.tick
    assert axis is not None

    def room(*directions: float) -> Callable[[float], bool]:
        return lambda scale: has_room(_at(problem, scale), axis, options.best, directions, tick)

    if options.best:
        return _largest(room(1, -1), 0.0, scale, step, ceiling, tolerance)
    found = _largest(room(1), 0.0, scale, step, ceiling, tolerance)
    if 0 < found < ceiling:
        return _largest(room(-1), found, min(found * tolerance, ceiling), _STEP, ceiling, tolerance)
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


def _likely_scale(problem: Problem, axis: int, lane: float, ceiling: float) -> tuple[float, float]:
    """The scale at which the fullest strip is as full as a swarm gets, and the lane's width in radii at that scale."""
    free = problem.homes.part(slice(problem.stages[0].start, None))
    typical, scale = free._replace(gap=0.0).typical_radius(), ceiling
    if typical * scale == 0 or lane == math.inf:
        return scale, math.inf
    for _ in range(2):
        height = STRIP * typical * scale
        strip = np.unique(np.floor(free.xy[:, 1 - axis] / height), return_inverse=True)[1]
        areas = math.pi * np.bincount(strip, np.square(free.r * scale + free.gap / 2))
        scale = min(scale * math.sqrt(_FILL * height * lane / areas.max()), 2.0)
    return scale, lane / (typical * scale)
