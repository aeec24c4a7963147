"""An attempt at a layout with the radii as they are, from the start that suits the problem."""

import math
from dataclasses import dataclass

import numpy as np

from jostle._layout.arranging import arrange, arrange_for_less
from jostle._layout.finishing import plainly_valid
from jostle._layout.problem import Attempt, Problem
from jostle._layout.progress import Meter
from jostle._layout.trading import ALIKE, trade_places
from jostle._types import Floats
lazy from jostle._layout.sampling import matched, random_places
lazy from jostle._layout.swarming.swarm import swarm

_STEADY = 0.85  # a layout from a guess is drawn in only while that cuts its cost to this share
_POOR = 0.6  # likewise, for a guess that is no guide
_WORTH_A_SWAP = 0.3  # of the cost of the two circles


@dataclass(frozen=True)
class Options:
    axis: int | None
    shrink: bool
    best: bool
    meter: Meter


def read_effort(effort: str) -> bool:
    if effort not in ("fast", "best"):
        raise ValueError(f'effort must be "fast" or "best", but is {effort!r}')
    return effort == "best"


def attempt_layout(problem: Problem, options: Options, *, retry: bool = True) -> Attempt:
    """With `retry`, a failure in a container is followed by a try from an even start."""
    tick = options.meter.tick
    if not problem.stages or (problem.guess is not None and plainly_valid(problem.homes)):
        return Attempt(problem.homes.xy, True)
    if options.axis is not None:
        return swarm(problem, options.axis, options.best, tick)
    attempt = arrange(problem, None, tick) if problem.guess is None else _from_guess(problem, options)
    if not attempt.valid and retry and problem.seeks_home and math.isfinite(problem.area):
        dealt = arrange(problem, _dealt(problem), tick)
        return dealt if dealt.valid else attempt
    return attempt


def _from_guess(problem: Problem, options: Options) -> Attempt:
    """Keep the guess's arrangement, but draw it in towards home if it has room to spare, as after a zoom."""
    assert problem.guess is not None
    is_no_help = np.array_equal(problem.guess, problem.homes.xy)
    attempt = arrange(problem, None if is_no_help else problem.guess, options.meter.tick)
    is_poor = False
    for kept in (0.7, 0.5, 0.3, 0.1, 0.0) if attempt.valid else ():
        if is_poor and kept:  # it was made for other masses, and only a fresh start lets heavy circles past light ones
            continue
        if not (cost := problem.cost(attempt.xy)):
            break
        start = problem.between(_untangled(problem, attempt.xy), kept) if kept else None
        if not (drawn := arrange_for_less(problem, start, _STEADY * cost, options.meter.tick)):
            break
        attempt, is_poor = drawn, not problem.by_area and problem.cost(drawn.xy) < _POOR * cost
    return attempt


def _untangled(problem: Problem, xy: Floats) -> Floats:
    """Neighbours whose homes have crossed would stay as they are, however they were drawn in."""
    crowd = problem.homes.at(xy)
    trade_places(crowd, problem.homes.xy, ALIKE, _WORTH_A_SWAP)
    return crowd.xy


def _dealt(problem: Problem) -> Floats:
    """An even start, for a container whose parts the flow from the homes does not reach."""
    assert problem.container is not None
    xy, free = problem.homes.xy.copy(), problem.free
    clearance = float(np.median(problem.homes.r[free]))
    xy[free] = matched(xy[free], random_places(problem.container, len(xy[free]), np.random.default_rng(0), clearance))
    return xy
