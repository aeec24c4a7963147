"""The largest scale of the radii at which a swarm fits its lane."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from jostle._layout.attempting import Options, attempt_layout
from jostle._layout.fitting import largest_scale
from jostle._layout.obstruction import proof
from jostle._layout.problem import Attempt, Problem
from jostle._layout.stages import Stage
from jostle._layout.swarming.swarm import has_room, swarm
from jostle._layout.swarming.ways import STRIP, lane_of

_FILL = 0.8  # the cover of a swarm's fullest strip, about
_HOPELESS = 0.8  # with a likely scale under this, the radii as given are not tried first
_TOLERANCE = {False: 1.011, True: 1.0005}  # by whether the effort is the best
_SAMPLED = 4_000  # circles; among more, the search starts with those round the fullest strip
_SAMPLE = 8  # strips on each side of it


def narrowed(problem: Problem, options: Options) -> tuple[Problem, Attempt]:
    axis = options.axis
    assert axis is not None
    assert problem.container is not None
    lane = problem.container.bounds[axis + 2] - problem.container.bounds[axis]
    ceiling = min(largest_scale(problem), _scale_of_ties(problem, axis, lane), _scale_of_ends(problem, axis))
    scale, level, height = _likely_scale(problem, axis, lane, ceiling)
    if scale > _HOPELESS and not proof(problem, axis) and (attempt := attempt_layout(problem, options)).valid:
        return problem, attempt
    part = problem
    if not options.best and len(problem.order) > _SAMPLED and height:
        part = _levels_near(problem, axis, level, _SAMPLE * height)
    while scale := _search(part, options, scale, ceiling, both_ways=part is problem):
        for _ in range(1 if part is problem else 3):  # other levels may be a little fuller
            fitting = _at(problem, scale)
            if (attempt := swarm(fitting, axis, options.best, options.meter.tick, hasty=True)).valid:
                return fitting, attempt
            scale /= _TOLERANCE[options.best]
        part, ceiling = problem, scale
    return problem, Attempt(problem.homes.xy, False)


def _at(problem: Problem, scale: float) -> Problem:
    return problem.scaled(scale if scale == 1 else scale * (1 - 1e-9))


def _levels_near(problem: Problem, axis: int, level: float, reach: float) -> Problem:
    """The pinned circles and those within `reach` of a level, unless that is most of them."""
    homes, pins = problem.homes, problem.stages[0].start
    rows = np.flatnonzero((np.abs(homes.xy[:, 1 - axis] - level) <= reach) | (homes.give == 0))
    if not pins < len(rows) < len(homes.r) / 2:
        return problem
    stages = [Stage(pins, len(rows), len(rows))]
    return replace(problem, homes=homes.part(rows), order=problem.order[rows], stages=stages, guess=None)


def _search(problem: Problem, options: Options, scale: float, ceiling: float, both_ways: bool) -> float:
    """The largest scale found to have room, or 0. Circles may fit better when filled in from the other end."""
    axis, tolerance, tick = options.axis, _TOLERANCE[options.best], options.meter.tick
    assert axis is not None

    def room(*directions: float) -> Callable[[float], bool]:
        return lambda scale: has_room(_at(problem, scale), axis, options.best, directions, tick)

    if options.best:
        return _largest(room(1, -1), 0.0, scale, ceiling, tolerance)
    found = _largest(room(1), 0.0, scale, ceiling, tolerance)
    if 0 < found < ceiling and both_ways:
        return _largest(room(-1), found, min(found * tolerance, ceiling), ceiling, tolerance)
    return found


def _largest(fits: Callable[[float], bool], low: float, scale: float, ceiling: float, tolerance: float) -> float:
    """Step out from a likely `scale` until the largest that fits is bracketed, then bisect. `low` fits, or is 0."""
    high, step, floor = math.inf, 1.04, 1e-6 * ceiling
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


def _likely_scale(problem: Problem, axis: int, lane: float, scale: float) -> tuple[float, float, float]:
    """The scale, at most `scale`, at which the fullest strip is as full as a swarm gets; its level; and its height."""
    free = problem.homes.part(slice(problem.stages[0].start, None))
    typical, ceiling = free._replace(gap=0.0).typical_radius(), scale
    if typical * scale == 0 or lane == math.inf:
        return scale, 0.0, 0.0
    for _ in range(2):
        height = STRIP * typical * scale
        strips, strip = np.unique(np.floor(free.xy[:, 1 - axis] / height), return_inverse=True)
        areas = math.pi * np.bincount(strip, np.square(free.r * scale + free.gap / 2))
        scale = min(scale * math.sqrt(_FILL * height * lane / areas.max()), 1.0)
    return min(scale, ceiling), (strips[areas.argmax()] + 0.5) * height, height
