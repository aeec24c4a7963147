"""When an attempt does not fit: squeeze the circles in, or find the largest scale at which they do fit."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from jostle._layout.arranging import arrange
from jostle._layout.attempting import Options, attempt_layout
from jostle._layout.bisecting import largest_fit
from jostle._layout.covering import SOME_AWKWARD, VERY_FEW, coarse_cover, loose_cover, pushed_cover, scale_for
from jostle._layout.crowd import Crowd
from jostle._layout.finishing import finish
from jostle._layout.giants import fill_round, giant_rows, jam_giants
from jostle._layout.mending import is_a_heap
from jostle._layout.obstruction import area_limit, proof
from jostle._layout.problem import Attempt, Problem
from jostle._layout.squeezing.hopping import Freedom, Jam, squeeze, squeeze_briefly, squeeze_exactly
from jostle._layout.trouble import assess
from jostle._types import Floats

_SQUEEZED = {False: 3_000, True: 20_000}  # the most circles to squeeze, by whether the effort is the best
_SQUEEZE_WORK = {False: 8_000, True: 100_000}  # circle-steps for each circle
_SOME = 80  # circles; for more, pushes match a brief squeeze in plain cases
_FULL, _HOPELESS = 0.8, 0.95  # over that cover, whole radii are not tried if the giants alone jam under this scale
_HOPEFUL = 0.98  # if they jam under this one, whole radii get only one try
_LIMITING = 0.99  # giants that jam under this share of the scale sought decide it
_BOLD = {False: 0.08, True: 0.04}  # of cover beyond that of pushes, at which whole radii get one try, by whether pinned
_RASH = 0.1  # likewise for none
_STEP = 1 / 0.95  # the first by which the search steps down
_NEARLY, _EXACTLY = 1 - 1e-5, 1 - 1e-10  # scales at which a jam may be an exact fit: as first found, and refined
_RUINOUS = 10.0  # times the cost of a squeeze that left the heavyweights alone
_POLISHED = 300  # circles; at the default effort, more are not drawn towards home afterwards


def _may_squeeze(problem: Problem, options: Options) -> bool:
    return len(problem.order) <= _SQUEEZED[options.best] and bool(problem.homes.r.any())


def _work(problem: Problem, options: Options) -> int:
    return _SQUEEZE_WORK[options.best] * min(len(problem.order) + 10, 1000 if options.best else 200)


def squeezed(problem: Problem, attempt: Attempt, options: Options) -> Attempt:
    """A last try at a tight fit."""
    options.meter.aim(0.9, 60)
    giants = jam_giants(problem, 1.0)
    if giants and giants.scale >= 1 and (filled := fill_round(giants, problem, options.meter.tick)).valid:
        return filled
    if not _may_squeeze(problem, options):
        return attempt
    jam = squeeze(problem, attempt.xy, 1 + 1e-9, _work(problem, options), Freedom.REARRANGE, options.meter.tick)
    for crowd in _exact_fits(problem, jam) if jam.scale > _NEARLY else ():
        if finish(problem, crowd):
            return Attempt(crowd.xy, True)
    return Attempt(jam.xy, False)


def _exact_fits(problem: Problem, jam: Jam) -> Iterator[Crowd]:
    """A fit with nothing to spare works in round numbers, or else by the tolerance of the walls."""
    crowd, free = problem.homes.at(jam.xy), problem.free
    if jam.scale < 1:
        step = 2.0 ** math.floor(math.log2(crowd.r.max() / 256))
        crowd.xy[free] = np.round(crowd.xy[free] / step) * step
    crowd.keep_inside()
    yield crowd
    if jam.scale < 1 and crowd.walls is not None and not problem.pins:
        xy, scale = squeeze_exactly(problem, jam)
        if scale > _EXACTLY:
            middle = xy.mean(axis=0)
            yield crowd.at(middle + (xy - middle) * ((1 + 1e-12) / scale))


def largest_scale(problem: Problem) -> float:
    """No larger scale of the radii can fit, by area or by the largest circle."""
    xmin, ymin, xmax, ymax = problem.container.bounds if problem.container else (0, 0, math.inf, math.inf)
    widest = min(xmax - xmin, ymax - ymin) / 2 / max(problem.homes.r[problem.free].max(), 1e-300)
    return min(1.0, area_limit(problem), widest)


def shrunk(problem: Problem, options: Options, may_fit: bool) -> tuple[Problem, Attempt]:
    """The radii as they are if they fit, or else as large as the giants allow, or else as a search finds."""
    ceiling, is_full = largest_scale(problem), may_fit and problem.cover > _FULL and not problem.pins
    pushed = pushed_cover(problem, options.best)
    goal = min(ceiling, 1.0 if is_full else scale_for(problem, pushed))
    jammed = cache(lambda: None if options.best else jam_giants(problem, goal))
    retry = options.best or problem.homes.in_polygon or problem.cover < pushed + _BOLD[problem.pins > 0]
    if is_full and (giants := jammed()):
        may_fit, retry = giants.scale > _HOPELESS, retry and giants.scale > _HOPEFUL
    may_fit = may_fit and (options.best or not _is_overfull(problem, pushed))
    if may_fit and (attempt := attempt_layout(problem, options, retry=retry)).valid:
        return problem, attempt
    options.meter.aim(0.9, 60)
    if (giants := jammed()) and (giants.scale < _LIMITING * goal or goal == 1):
        fitted = problem.scaled(min(giants.scale, goal))
        if (attempt := fill_round(giants, fitted, options.meter.tick)).valid:
            return fitted, attempt
        ceiling = min(ceiling, giants.scale) if problem.pins else ceiling
    return _searched(problem, options, ceiling, pushed, tried_whole=may_fit)


def _is_overfull(problem: Problem, pushed: float) -> bool:
    """Whether the circles could fit only in some special arrangement, of which the input gives no hint."""
    homes = problem.homes
    if problem.cover < pushed + _RASH or problem.guess is not None or homes.in_polygon or len(giant_rows(homes)):
        return False
    return coarse_cover(problem) > pushed + _RASH and is_a_heap(problem, assess(problem, homes))


def _pushing_will_do(problem: Problem, options: Options) -> bool:
    homes, count = problem.homes, len(problem.order)
    if options.best or count > SOME_AWKWARD:
        return not options.best
    is_plain = problem.seeks_home and problem.by_area and homes.give.all() and not homes.in_polygon
    if not is_plain or problem.container is None or not problem.cover or len(giant_rows(homes)):
        return False
    xmin, ymin, xmax, ymax = problem.container.bounds
    aspect = (xmax - xmin) / (ymax - ymin)
    return count * 4 / (2 + aspect + 1 / aspect) > _SOME  # as many as would lose as much to the walls of a square


def _searched(
    problem: Problem, options: Options, ceiling: float, pushed: float, tried_whole: bool
) -> tuple[Problem, Attempt]:
    """Step down to a scale that fits, close in on the largest by bisection, then squeeze out the rest."""
    squeezes = _may_squeeze(problem, options)
    pushing_will_do = not squeezes or _pushing_will_do(problem, options)
    easy = scale_for(problem, pushed if pushing_will_do else min(pushed, loose_cover(problem)))
    problem = replace(problem, fills=easy < ceiling)
    high, attempt = min(ceiling, easy), Attempt(problem.homes.xy, False)

    def fits(scale: float) -> bool:
        nonlocal attempt
        scaled = problem.scaled(scale)
        if attempt.valid:
            tried = arrange(scaled, attempt.xy, options.meter.tick)
            attempt = tried if tried.valid else attempt
            return tried.valid
        if not proof(scaled, None):
            attempt = attempt_layout(scaled, options, retry=options.best)
        return attempt.valid

    first = high / _STEP if tried_whole and high == 1 else high * (1 - 1e-9)
    if not (found := largest_fit(fits, first, _STEP, high, 1.1 if squeezes else 1.02, high=high)):
        return problem, attempt
    if squeezes and found < (high if pushing_will_do else ceiling) * (1 - 1e-8):
        if grown := _grown(problem.scaled(found), attempt, options):
            return grown
        high = min(ceiling, scale_for(problem, pushed))
        found = largest_fit(fits, high * (1 - 1e-9), _STEP, high, 1.02, low=found, high=high)
    return problem.scaled(found), attempt


def _grown(problem: Problem, attempt: Attempt, options: Options) -> tuple[Problem, Attempt] | None:
    """Inflate a valid layout until it jams, or until the radii are the caller's.

    None if that shoves heavyweights about for a slight gain: a squeeze knows no masses, as pushes do.
    """
    count, goal = len(problem.order), (1 + 1e-9) / problem.scale
    if in_full := options.best or count < VERY_FEW:
        freedom = Freedom.SHAKE if problem.seeks_home else Freedom.ORDER if options.best else Freedom.REARRANGE
        jam = squeeze(problem, attempt.xy, goal, _work(problem, options), freedom, options.meter.tick)
    else:
        jam = squeeze_briefly(problem, attempt.xy, goal)
    for spare in (1e-12, 1e-7) if jam.scale > 1 else ():
        grown = problem.scaled(min(problem.scale * jam.scale * (1 - spare), 1.0))
        polish = problem.seeks_home and (options.best or count <= _POLISHED)
        if finish(grown, crowd := grown.homes.at(jam.xy), polish=int(polish)):
            return (grown, Attempt(crowd.xy, True)) if in_full or not _shoves(problem, attempt.xy, crowd.xy) else None
    return problem, attempt


def _shoves(problem: Problem, before: Floats, after: Floats) -> bool:
    """Whether moving the heavyweights costs far more than all else does."""
    rows, spared = problem.heavyweights, after.copy()
    spared[rows] = before[rows]
    return problem.cost(after) > _RUINOUS * problem.cost(spared)
