"""From a problem to a layout or an error: which attempts to make, and in what order."""

import math
from dataclasses import dataclass

import numpy as np

from jostle._layout.arranging import arrange, sketch
from jostle._layout.finishing import finish, plainly_valid
from jostle._layout.obstruction import area_limit, failure, proof
from jostle._layout.problem import Attempt, Problem
from jostle._layout.progress import Meter
from jostle._results import Layout
from jostle._types import Floats

_SQUEEZED = {False: 3_000, True: 20_000}  # the most circles to squeeze, by whether the effort is the best
_SQUEEZE_WORK = {False: 8_000, True: 100_000}  # circle-steps for each circle
_EASY_COVER = 0.8  # where the search for a scale starts
_TIGHT_COVER = 0.86  # beyond this, only squeezing gets anywhere
_STEADY = 0.85  # a layout from a guess is drawn in only while that cuts its cost to this share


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


def solve(problem: Problem, options: Options) -> Layout:
    """Steps that few calls need are imported late, which keeps the start of a process quick."""
    options.meter.aim(0.2 if options.best else 0.97, 12 * max(len(problem.stages), 1))
    reason = proof(problem, options.axis)
    if reason is not None:
        attempt = Attempt(problem.homes.xy if options.shrink or options.axis is not None else sketch(problem), False)
    else:
        attempt = _attempt(problem, options)
    if not attempt.valid:
        options.meter.aim(0.9, 60)
        if options.shrink:
            problem, attempt = _shrunk(problem, options)
        elif reason is None:
            attempt = _squeezed(problem, attempt, options)
    if not attempt.valid:
        raise failure(problem, attempt.xy, reason, options.best, options.shrink)
    xy = attempt.xy
    if options.best and options.axis is None and problem.seeks_home:
        from jostle._layout.tightening import tighten

        options.meter.aim(0.99, 200)
        xy = tighten(problem, xy, options.meter.tick)
    options.meter.finish()
    return problem.layout(xy)


def _attempt(problem: Problem, options: Options) -> Attempt:
    tick = options.meter.tick
    if not problem.stages or (problem.guess is not None and plainly_valid(problem.homes)):
        return Attempt(problem.homes.xy, True)
    if options.axis is not None:
        from jostle._layout.swarming.swarm import swarm

        return swarm(problem, options.axis, options.best, tick)
    attempt = arrange(problem, problem.homes.xy, tick) if problem.guess is None else _from_guess(problem, options)
    if not attempt.valid and problem.seeks_home and math.isfinite(problem.area):
        dealt = arrange(problem, _dealt(problem), tick)
        return dealt if dealt.valid else attempt
    return attempt


def _from_guess(problem: Problem, options: Options) -> Attempt:
    """Keep the guess's arrangement, but draw it in towards home if it has room to spare, as after a zoom."""
    assert problem.guess is not None
    attempt = arrange(problem, problem.guess, options.meter.tick)
    for kept in (0.7, 0.5, 0.3, 0.1, 0.0) if attempt.valid else ():
        cost = problem.cost(attempt.xy)
        drawn = arrange(problem, problem.between(attempt.xy, kept), options.meter.tick) if cost else attempt
        if not drawn.valid or problem.cost(drawn.xy) >= _STEADY * cost:
            break
        attempt = drawn
    return attempt


def _dealt(problem: Problem) -> Floats:
    """An even start, for a container whose parts the flow from the homes does not reach."""
    from jostle._layout.sampling import matched, random_places

    assert problem.container is not None
    xy, free = problem.homes.xy.copy(), slice(problem.stages[0].start, None)
    clearance = float(np.median(problem.homes.r[free]))
    xy[free] = matched(xy[free], random_places(problem.container, len(xy[free]), np.random.default_rng(0), clearance))
    return xy


def _may_squeeze(problem: Problem, options: Options) -> bool:
    return options.axis is None and len(problem.order) <= _SQUEEZED[options.best] and problem.homes.r.max() > 0


def _work(problem: Problem, options: Options) -> int:
    return _SQUEEZE_WORK[options.best] * min(len(problem.order) + 10, 1000 if options.best else 200)


def _squeezed(problem: Problem, attempt: Attempt, options: Options) -> Attempt:
    """A last try at a tight fit."""
    if not _may_squeeze(problem, options):
        return attempt
    from jostle._layout.squeezing.hopping import Freedom, squeeze

    jam = squeeze(problem, attempt.xy, 1 + 1e-9, _work(problem, options), Freedom.REARRANGE, options.meter.tick)
    crowd = problem.homes.at(jam.xy)
    if 1 - 1e-5 < jam.scale < 1:  # an exact fit works only in round numbers
        step, free = 2.0 ** math.floor(math.log2(crowd.r.max() / 256)), crowd.give > 0
        crowd.xy[free] = np.round(crowd.xy[free] / step) * step
    crowd.keep_inside()
    return Attempt(crowd.xy, True) if jam.scale > 1 - 1e-5 and finish(problem, crowd) else Attempt(jam.xy, False)


def _shrunk(problem: Problem, options: Options) -> tuple[Problem, Attempt]:
    """Step down to a scale that fits, close in on the largest by bisection, then squeeze out the rest."""
    xmin, ymin, xmax, ymax = problem.container.bounds if problem.container else (0, 0, math.inf, math.inf)
    widest = min(xmax - xmin, ymax - ymin) / 2 / max(problem.homes.r[problem.stages[0].start :].max(), 1e-300)
    ceiling = high = min(1.0, area_limit(problem), widest)
    low, step = min(high * (1 - 1e-9), math.sqrt(_EASY_COVER / max(problem.cover, 1e-300))), 0.95

    def attempt_at(scale: float) -> Attempt:
        smaller = problem.scaled(scale)
        return Attempt(problem.homes.xy, False) if proof(smaller, options.axis) else _attempt(smaller, options)

    while not (attempt := attempt_at(low)).valid:
        if low < 1e-6 * ceiling or ceiling == 0:
            return problem, attempt
        high, low, step = low, low * step, max(step * step, 0.25)
    squeezes = _may_squeeze(problem, options)
    if options.axis is None and problem.cover > 0:
        high = min(high, math.sqrt(_TIGHT_COVER / problem.cover))
    while high > low * (1.0005 if options.axis is not None else 1.1 if squeezes else 1.02):
        middle = (low + high) / 2
        grown = problem.scaled(middle)
        tried = attempt_at(middle) if options.axis is not None else arrange(grown, attempt.xy, options.meter.tick)
        if tried.valid:
            low, attempt = middle, tried
        else:
            high = middle
    if squeezes and low < ceiling * (1 - 1e-8):
        from jostle._layout.squeezing.hopping import Freedom, squeeze

        work = _work(problem, options) if options.best or len(problem.order) < 30 else 0
        freedom = Freedom.SHAKE if problem.seeks_home else Freedom.ORDER if options.best else Freedom.REARRANGE
        jam = squeeze(problem.scaled(low), attempt.xy, (1 + 1e-9) / low, work, freedom, options.meter.tick)
        for spare in (1e-12, 1e-7) if jam.scale > 1 else ():
            grown = problem.scaled(min(low * jam.scale * (1 - spare), 1.0))
            if finish(grown, crowd := grown.homes.at(jam.xy), polish=int(problem.seeks_home)):
                return grown, Attempt(crowd.xy, True)
    return problem.scaled(low), attempt
