"""The largest scale of the radii at which a swarm fits its lane."""

import math

import numpy as np

from jostle._layout.attempting import Options, attempt_layout
from jostle._layout.fitting import largest_scale
from jostle._layout.obstruction import proof
from jostle._layout.problem import Attempt, Problem
from jostle._layout.swarming.swarm import has_room
from jostle._layout.swarming.ways import STRIP

_FILL = 0.8  # the cover of a swarm's fullest strip, about
_HOPELESS = 0.8  # with a likely scale under this, the radii as given are not tried first
_TOLERANCE = {False: 1.011, True: 1.0005}  # by whether the effort is the best


def narrowed(problem: Problem, options: Options) -> tuple[Problem, Attempt]:
    """From a likely scale, step out until the largest is bracketed, then bisect."""
    axis, tick = options.axis, options.meter.tick
    assert axis is not None
    assert problem.container is not None
    lane = problem.container.bounds[axis + 2] - problem.container.bounds[axis]
    ceiling = min(largest_scale(problem), _scale_of_ties(problem, axis, lane))
    scale = min(_likely_scale(problem, axis, lane, ceiling), ceiling)
    if scale > _HOPELESS and not proof(problem, axis) and (attempt := attempt_layout(problem, options)).valid:
        return problem, attempt
    low, high, step = 0.0, math.inf, 1.04
    while scale > 1e-6 * ceiling:
        smaller = problem.scaled(scale if scale == 1 else scale * (1 - 1e-9))
        if not proof(smaller, axis) and has_room(smaller, axis, options.best, tick):
            low, fitting = scale, smaller
        else:
            high = scale
        if low == ceiling or high <= low * _TOLERANCE[options.best]:
            if (attempt := attempt_layout(fitting, options)).valid:
                return fitting, attempt
            low, high = 0.0, low  # rounding spoiled it
        scale = min(low * step, ceiling) if high == math.inf else (low + high) / 2 if low else high / step
        step = min(step * step, 4.0)
    return problem, Attempt(problem.homes.xy, False)


def _scale_of_ties(problem: Problem, axis: int, lane: float) -> float:
    """Circles on the very same level lie in one row, which no larger scale fits into the lane."""
    free = problem.homes.part(slice(problem.stages[0].start, None))
    _, level, count = np.unique(free.xy[:, 1 - axis], return_inverse=True, return_counts=True)
    room = np.maximum(lane - (count - 1) * free.gap, 0.0)
    with np.errstate(over="ignore"):
        return float((room / np.maximum(np.bincount(level, 2 * free.r), 1e-300)).min())


def _likely_scale(problem: Problem, axis: int, lane: float, scale: float) -> float:
    """The scale at which the fullest strip of levels is as full as a swarm gets."""
    free = problem.homes.part(slice(problem.stages[0].start, None))
    typical = free._replace(gap=0.0).typical_radius()
    if typical * scale == 0 or lane == math.inf:
        return scale
    for _ in range(2):
        height = STRIP * typical * scale
        _, strip = np.unique(np.floor(free.xy[:, 1 - axis] / height), return_inverse=True)
        fullest = math.pi * np.bincount(strip, np.square(free.r * scale + free.gap / 2)).max()
        scale *= min(math.sqrt(_FILL * height * lane / fullest), 1 / scale)
    return scale
