"""One attempt at a layout with no overlap, in two dimensions."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from jostle._geometry import wrap
from jostle._layout.ballast import with_ballast
from jostle._layout.crowd import Crowd, give_of
from jostle._layout.enlarging import enlargement
from jostle._layout.finishing import finish
from jostle._layout.layering import lay_in_layers
from jostle._layout.mending import is_nearly_right, mend
from jostle._layout.problem import Attempt, Problem
from jostle._layout.progress import Tick
from jostle._layout.relaxing import BUDGET, Relaxing, relax
from jostle._layout.settling import BRIEFLY, TIGHT, settle
from jostle._layout.shedding import bring_inside
from jostle._layout.spacing import CELL, TIGHTEST_FILL
from jostle._layout.spreading.spread import spread
from jostle._layout.spreading.survey import Spacing
from jostle._layout.stages import FEW
from jostle._layout.trouble import assess, jitter, part_lone_pairs
from jostle._types import Floats, Mask

_SLIGHT = 0.05  # diameters; circles that overlap no more than this lie well as they are
_DEEP = 3  # overlaps for each circle, at which even a few are worth spreading
_COASTAL = 0.5  # likewise in a polygon, where some part may be overfull
_HEMMED = 0.2  # the share of pinned circles at which half of _DEEP will do
_STACKED = 5  # overlaps for each circle, at which they are a stack
_SAMPLED = 2  # likewise, where they may be only a sample
_SMALL, _FEWEST_SMALL = 0.3, 10  # typical radii, and how many such circles make a stack worth scattering
_LOOSE_COVER = 0.72  # a random start this loose needs no spreading, which might leave a trace of its cells
_CRUSHED, _FULL = 0.6, 0.8  # a try ends beyond both: overlaps for each circle, before and after; a container's cover
_FAR, _FAR_IN_A_JAM = 10.0, 0.5  # typical radii of `Problem.movement`
_POLISHED = 24  # circles; among so few, each one's place shows
_OVERSHOOT = 6.0  # times the cost to beat; spreading moves bystanders too, which go home only at the end
_SCATTERED = 1000  # circles for each overlap, at which these count as isolated


class _Start(NamedTuple):
    """What is kept of `Trouble`, which is too large to keep whole."""

    pairs: int
    levels: np.ndarray
    calm: Mask | None  # None if spreading is not worth while
    depth: Floats | None  # None if masses are areas


class _TooDear(Exception):
    """The circles have already moved too far."""


def arrange(problem: Problem, start: Floats | None, tick: Tick) -> Attempt:
    """A layout near `start`, or else near the homes. On the open plane it is always valid."""
    return _arrange(problem, start, _inside(problem, start), tick)


def arrange_for_less(problem: Problem, start: Floats | None, cost: float, tick: Tick) -> Attempt | None:
    """As `arrange`, if that is valid for under this cost. Cost rises as a crowd parts, so a miss shows early."""
    crowd = _inside(problem, start)
    # A start that was drawn in looks nearly right, but is too dense throughout, which pushes would take long to cure.
    work = partial(_arrange, problem, start, crowd, may_mend=start is None)
    attempt = _unless_dearer(work, problem, crowd, cost, tick)
    return attempt if attempt and attempt.valid and problem.cost(attempt.xy) < cost else None


def _unless_dearer(
    work: Callable[[Tick], Attempt], problem: Problem, crowd: Crowd, cost: float, tick: Tick
) -> Attempt | None:
    """Give up work that moves `crowd` once it has come to this cost."""

    def watch() -> None:
        tick()
        if problem.cost(crowd.xy) >= cost:
            raise _TooDear

    try:
        return work(watch)
    except _TooDear:
        return None


def _arrange(problem: Problem, start: Floats | None, crowd: Crowd, tick: Tick, may_mend: bool = True) -> Attempt:
    trouble, mended = assess(problem, crowd), None
    if not trouble.overlaps:
        return _finished(problem, crowd, trouble.levels)
    part_lone_pairs(crowd, trouble)
    larger, spreads = enlargement(problem, crowd, trouble), _is_worth_spreading(problem, trouble.overlaps)
    jitter(crowd.xy, crowd.r, crowd.give, crowd.gap, trouble.depth)
    crowd.keep_inside()
    if may_mend and problem.seeks_home and (spreads or len(problem.stages) > 1) and is_nearly_right(problem, trouble):
        mended = mend(problem, crowd, trouble, tick)
    calm, depth = trouble.depth < _SLIGHT if spreads else None, None if problem.by_area else trouble.depth
    first = _Start(trouble.overlaps, trouble.levels, calm, depth)
    del trouble
    afresh = partial(_spread_and_relaxed, problem, start, crowd, first)
    attempts = [Attempt(mended.xy, True) if mended else afresh(tick)]
    if mended and not mended.is_final:
        other = _unless_dearer(afresh, problem, crowd, _OVERSHOOT * problem.cost(mended.xy), tick)
        attempts += [other] if other else []
    if larger and larger.least_cost < min(problem.cost(attempt.xy) for attempt in attempts):
        attempts.append(_finished(problem, larger.tidied(), first.levels))
    return problem.cheapest(attempts)


def _spread_and_relaxed(problem: Problem, start: Floats | None, crowd: Crowd, first: _Start, tick: Tick) -> Attempt:
    calm, count = first.calm, len(crowd.r)
    if problem.fills and calm is not None and first.pairs > _SAMPLED * count and not crowd.in_polygon:
        # A stack against a wall stands in order of size, and would be spread so. Mixed sizes pack closer.
        alike = np.maximum(crowd.r, np.quantile(crowd.r, 0.97))
        alike[problem.heavyweights] = crowd.r[problem.heavyweights]
        crowd._replace(r=alike).keep_inside()
    if calm is not None and start is None:
        if _spread_beforehand(problem, crowd, calm, first.pairs, tick):
            first = first._replace(calm=None)
        elif _is_past_weighing(problem, crowd, _FAR):
            return _settled_by_area(problem, crowd, first, calm, tick)
    return _settled(problem, start, crowd, first, tick)


def _settled(problem: Problem, start: Floats | None, crowd: Crowd, first: _Start, tick: Tick) -> Attempt:
    """If the crowd jams, it is settled once more, with more room."""
    (pairs, levels, calm, depth), count = first, len(crowd.r)
    isolated = pairs * _SCATTERED <= count
    weighed = crowd if depth is None or count <= _POLISHED else with_ballast(crowd, problem.homes.xy, depth)
    spared = calm is not None and not isolated and calm[problem.free].mean() > 0.5
    left = settle(problem, weighed, calm, tick, budget=BRIEFLY if isolated else BUDGET)
    if left and spared:  # most seemed to lie well and were not spread, so the usual room has yet to be tried
        left = settle(problem, weighed, np.zeros(count, np.bool_), tick)
    if left:
        if min(left, pairs / count) > _CRUSHED and problem.cover > _FULL:
            return Attempt(wrap(crowd.xy, crowd.period), False)
        # A packing that is already tight passes a push on without end. Its odd ones out do better to jump.
        if isolated and finish(problem, jumped := _inside(problem, start), levels):
            return Attempt(jumped.xy, True)
        if _is_past_weighing(problem, crowd, _FAR_IN_A_JAM):
            return _settled_by_area(problem, crowd, first, np.zeros(count, np.bool_), tick)
        weighed = crowd if depth is None else with_ballast(crowd, problem.homes.xy, depth, jammed=True)
        settle(problem, weighed, np.zeros(count, np.bool_), tick, jammed=True)
    return _finished(problem, crowd, levels)


def _is_past_weighing(problem: Problem, crowd: Crowd, far: float) -> bool:
    """Whether the mass has come so `far` that it hardly matters any more which of two neighbours gives way.

    Only a full container is sure to have no quiet corner, where that would still show.
    """
    if problem.by_area or problem.cover <= TIGHT or len(crowd.r) <= FEW:
        return False
    return problem.movement(crowd.xy) > far * crowd.part(problem.free).typical_radius()


def _settled_by_area(problem: Problem, crowd: Crowd, first: _Start, calm: Mask, tick: Tick) -> Attempt:
    """Go on as if masses were areas, since large, light circles get trapped between small, heavy ones."""
    rows, plain = problem.restaged(give_of(crowd.r + crowd.gap / 2, None, crowd.give == 0), by_area=True)
    moving = plain.homes._replace(xy=crowd.xy[rows])
    attempt = _settled(plain, moving.xy, moving, first._replace(calm=calm[rows], depth=None), tick)
    crowd.xy[rows] = attempt.xy
    return Attempt(crowd.xy, attempt.valid)


def _finished(problem: Problem, crowd: Crowd, levels: np.ndarray) -> Attempt:
    polish = 3 * (len(crowd.r) <= _POLISHED and problem.seeks_home)
    return Attempt(crowd.xy, finish(problem, crowd, levels, polish))


def sketch(problem: Problem) -> Floats:
    """A quick, even layout of circles that cannot fit."""
    crowd = _inside(problem, None)
    typical, cover = crowd.typical_radius(), problem.cover
    if typical > 0:
        free = crowd.part(problem.free)
        jitter(crowd.xy, crowd.r, crowd.give, crowd.gap, np.ones(len(crowd.r)))
        spacing = Spacing(CELL * typical / max(cover, 1) ** 0.5, max(cover * 1.05, 0.85), 0.0)
        spread(free, crowd.part(slice(0)), spacing, np.zeros(len(free.r), np.bool_), lambda: None)
        if cover < 2:
            relax(crowd, Relaxing(typical, budget=1), lambda: None)
    crowd.keep_inside()
    return wrap(crowd.xy, crowd.period)


def _spread_beforehand(problem: Problem, crowd: Crowd, calm: Mask, pairs: int, tick: Tick) -> bool:
    """Spread what the stages would spread badly. Says whether they need not spread again."""
    if not problem.by_area and lay_in_layers(crowd, problem.heavyweights, calm, tick):
        return len(problem.stages) == 1
    count = len(crowd.r)
    return count <= FEW and len(problem.stages) == 1 and pairs > _STACKED * count and _unstack(problem, crowd)


def _unstack(problem: Problem, crowd: Crowd) -> bool:
    """Scatter the small circles of a stack that one of the usual cells would hold. Large ones part best by pushes."""
    pinned, free = crowd.part(slice(problem.pins)), crowd.part(problem.free)
    radius, typical = free.r + free.gap / 2, free.typical_radius()
    breadth, small = math.sqrt(np.square(radius).sum()), radius < _SMALL * typical
    if breadth > CELL * typical or small.sum() < _FEWEST_SMALL:
        return False
    scattered, spacing = free.at(free.xy), Spacing(0.6 * breadth, max(problem.cover, TIGHTEST_FILL), 0.0)
    spread(scattered, pinned, spacing, np.zeros(len(radius), np.bool_), lambda: None)
    free.xy[small] = scattered.xy[small]
    return True


def _inside(problem: Problem, start: Floats | None) -> Crowd:
    crowd = problem.homes.at(problem.homes.xy if start is None else start)
    bring_inside(crowd)
    return crowd


def _is_worth_spreading(problem: Problem, pairs: int) -> bool:
    count = len(problem.order)
    if not problem.seeks_home and problem.cover < _LOOSE_COVER:
        return len(problem.stages) > 1
    r, pins = problem.homes.r, problem.pins
    hemmed = pins > _HEMMED * count and r.max() < 2 * r.min()  # no circle fits the gaps between pins, so pushes jam
    enough = _COASTAL if problem.homes.in_polygon else _DEEP / (1 + hemmed)
    return count > FEW or (count > _POLISHED and pairs > enough * count)
