"""Mend a layout that is nearly right, such as an earlier result after an edit or rounding, by pushes alone.

Spreading would take it for a random heap, which needs more room than circles that already nest in each other's gaps.
"""

import math
from typing import NamedTuple

import numpy as np

from jostle._layout.ballast import with_ballast
from jostle._layout.crowd import Crowd
from jostle._layout.finishing import finish
from jostle._layout.problem import Problem
from jostle._layout.progress import Tick
from jostle._layout.relaxing import MARGIN, Relaxing, relax
from jostle._layout.trouble import SHALLOW, Trouble
from jostle._types import Floats, Mask

_PAIRS = 1.5  # overlaps for each circle, at most
_DEPTH, _DEPTH_BY_AREA = 0.4, 0.2  # the most that `Trouble.depth` averages; random crowds have more
_HEAPED = 0.4  # likewise by area, for a dense packing that was blurred by half a radius
_SWEEPS, _PATIENCE = 300, 60
_PAST, _LEAST_MARGIN = 0.3, 3e-4  # of the usual depth; and in radii, as much as single precision needs
_LEFT = 0.05  # overlaps for each circle; no more are moved to holes
_AFTER_PUSHES, _AFTER_JUMPS = 100, 10  # times the `_overlap_cost`, within which spreading is not tried as well
_NEGLIGIBLE = 0.05  # of the cost of the start


class Mended(NamedTuple):
    xy: Floats
    is_final: bool


def is_nearly_right(problem: Problem, trouble: Trouble) -> bool:
    if not 0 < trouble.overlaps <= _PAIRS * len(problem.order) or trouble.depth[problem.free].mean() > _DEPTH:
        return False
    return _mean_by_area(problem, trouble.depth) <= _DEPTH_BY_AREA


def is_a_heap(problem: Problem, trouble: Trouble) -> bool:
    """Whether the overlaps are so deep that no trace of a packing is left."""
    return _mean_by_area(problem, trouble.depth) > _HEAPED


def _mean_by_area(problem: Problem, values: Floats | Mask) -> float:
    """Over the free circles. It is infinite if they are all points."""
    radius = problem.homes.r[problem.free] + problem.homes.gap / 2
    if not radius.any():
        return math.inf
    return float(np.average(values[problem.free], weights=np.square(radius / radius.max())))


def _overlap_cost(problem: Problem, trouble: Trouble) -> float:
    """The cost of moving each circle by the depth of its own worst overlap."""
    free, depth = problem.homes.part(problem.free), trouble.depth[problem.free]
    return float((np.square(depth * (2 * free.r + free.gap)) / free.give).sum())


def _margin(problem: Problem, trouble: Trouble) -> float:
    """A push that goes far past a slight overlap makes new ones, and swells the whole layout."""
    usual = _mean_by_area(problem, trouble.depth) / max(_mean_by_area(problem, trouble.depth > 0), 1e-300)
    return min(max(_PAST * usual, _LEAST_MARGIN), MARGIN)


def mend(problem: Problem, crowd: Crowd, trouble: Trouble, tick: Tick) -> Mended | None:
    """A valid layout, unless pushes fall far short of one. `tick` sees the crowd move, but it ends as it began."""
    start, typical = crowd.xy.copy(), crowd.part(problem.free).typical_radius()
    weighed = crowd if problem.by_area else with_ballast(crowd, problem.homes.xy, trouble.depth, jammed=True)
    how = Relaxing(typical, _SWEEPS, _margin(problem, trouble), patience=_PATIENCE)
    left = relax(weighed, how, tick, anchored=True)
    pushed, crowd.xy[:] = crowd.at(crowd.xy), start
    if left > _LEFT or not finish(problem, pushed, trouble.levels):
        return None
    times = _AFTER_JUMPS if left else _AFTER_PUSHES
    if not problem.by_area:  # a push may move the wrong circle, unless it is slight
        times = int(trouble.nearest > SHALLOW)
    allowed = times * _overlap_cost(problem, trouble) + _NEGLIGIBLE * problem.cost(start)
    return Mended(pushed.xy, pushed.cost_to(start) <= allowed)
