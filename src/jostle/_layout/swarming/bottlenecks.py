"""The few circles of a swarm that decide how large all can be in their lane."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from jostle._layout.problem import Problem
from jostle._layout.progress import Tick
from jostle._layout.stages import Stage
from jostle._layout.swarming.swarm import left_out
from jostle._layout.swarming.ways import STRIP, First, ways_for
from jostle._types import Mask

FEWEST = 400  # circles in a sample
_SAMPLE = 12  # the fullest levels hold one circle in so many
_DUST = 0.03  # radii; smaller circles are placed last and mostly find room, so a first sample does without them
_RUN_UP = 16  # radii on each side of a full level, which decide how its circles lie
_BESIDE = 2  # of its own radii; a larger circle so near a full level has a say in it


def fullest_levels(problem: Problem, axis: int, scale: float, radius: float) -> Mask:
    """Pins, giants, and all but dust near the levels that are fullest for circles of `radius`."""
    homes, pins = problem.homes, problem.pins
    if len(homes.r) <= 2 * FEWEST or radius * scale == 0:
        return np.ones(len(homes.r), np.bool_)
    free = homes.part(problem.free)
    rungs, rung = np.unique(np.floor(free.xy[:, 1 - axis] / (radius * scale + free.gap / 2)), return_inverse=True)
    is_giant = free.r > _RUN_UP / 2 * radius
    below = np.append(0.0, np.bincount(rung, np.square(free.r * scale + free.gap / 2) * ~is_giant).cumsum())
    fullness = below[rungs.searchsorted(rungs + STRIP)] - below[:-1]
    fullness = sliding_window_view(np.pad(fullness, _RUN_UP), 2 * _RUN_UP + 1).max(axis=1)[rung]
    least = np.sort(fullness)[-min(max(len(rung) // _SAMPLE, FEWEST), len(rung))]
    return np.append(np.ones(pins, np.bool_), (fullness >= least) & (free.r >= _DUST * radius) | is_giant)


def overfull_levels(problem: Problem, axis: int, first: First, tick: Tick) -> Mask:
    """The circles near the first levels at which some find no room, as they may beside a giant."""
    homes, level = problem.homes, problem.homes.xy[:, 1 - axis]
    misfits = homes.take(left_out(homes, axis, next(ways_for(problem, axis, False, False, first)), tick))
    full = np.r_[-np.inf, np.sort(misfits.xy[:, 1 - axis]), np.inf]
    above = full.searchsorted(level)
    distance = np.minimum(full[above] - level, level - full[above - 1])
    return distance <= _RUN_UP * misfits.typical_radius() + _BESIDE * homes.r


def sample_of(problem: Problem, chosen: Mask) -> Problem:
    """Only the chosen circles, unless they are most, or none of them is free."""
    pins, rows = problem.pins, np.flatnonzero(chosen)
    if not pins < len(rows) <= len(chosen) / 2:
        return problem
    stages = [Stage(pins, len(rows), len(rows))]
    return replace(problem.take(rows), stages=stages)
