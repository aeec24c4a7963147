"""Where a few large circles decide how much fits, they are jammed alone, and the rest then fill in round them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from jostle._containers.shapes import Box
from jostle._geometry import wrap
from jostle._layout.arranging import arrange
from jostle._layout.bisecting import largest_fit
from jostle._layout.crowd import Crowd
from jostle._layout.finishing import finish, plainly_valid
from jostle._layout.holes import through_container
from jostle._layout.obstruction import proof
from jostle._layout.problem import Attempt, Problem
from jostle._layout.progress import Tick
from jostle._layout.ranking import evict_by_rank
from jostle._layout.scouting import house
from jostle._layout.shedding import bring_inside
from jostle._layout.squeezing.hopping import squeeze_briefly
from jostle._layout.stages import FEW
from jostle._layout.trouble import jitter
from jostle._types import Floats, Ints

_LARGE = 0.3  # typical radii; smaller circles fit the gaps between giants
_MOST = 30  # giants, among at least as many circles
_OUTSIZED = 3.0  # mean radii; among pins, such a circle may have few holes to choose from
_TOLERANCE, _SMALLEST = 1.02, 1e-3  # of the scale that is found for those
_SPARSE = 0.2  # their cover; beyond it they are in each other's way, and pushes find a larger scale
_STEPS = 300  # at each pressure
_DOUBLE = 2 + 1e-8  # giants start at half their size, so that they can pass each other
_WORTH_A_TRIP = 1.02  # the gain in scale for which a giant crosses its box
_FOR_A_GAP = through_container(200)


class Giants(NamedTuple):
    rows: Ints
    xy: Floats
    scale: float  # of the caller's radii; at least the goal, unless they jam under it


def giant_rows(crowd: Crowd) -> Ints:
    """The circles that stand out by size, if only a few do."""
    rows = np.flatnonzero(crowd.r > _LARGE * crowd.typical_radius())
    return rows if len(rows) <= min(_MOST, len(crowd.r) / 2) else rows[:0]


def jam_giants(problem: Problem, goal: float) -> Giants | None:
    """None if no few circles stand out, or if a guess or a polygon's parts have a say in where they go."""
    homes = problem.homes
    if problem.guess is not None or len(problem.order) < _MOST or problem.cover * goal == 0:
        return None
    if problem.pins:
        return _among_pins(problem, goal) if len(problem.order) > FEW else None
    if homes.in_polygon or not len(rows := giant_rows(homes)):
        return None
    alone = problem.take(rows)
    if plainly_valid(alone.scaled(goal).homes):
        return Giants(rows, alone.homes.xy, goal)
    alone = alone.scaled(goal / 2)
    start = alone.homes.at(alone.homes.xy)
    start.keep_inside()
    jitter(start.xy, start.r, start.give, start.gap, np.ones(len(rows)))
    jam = squeeze_briefly(alone, start.xy, _DOUBLE, _STEPS)
    if jam.scale < _DOUBLE and len(rows) > 1 and isinstance(problem.container, Box):
        jammed = start.at(jam.xy)._replace(r=start.r * max(jam.scale, 1.0))
        other = squeeze_briefly(alone, _cornered(jammed, problem.container), _DOUBLE, _STEPS)
        jam = other if other.scale > _WORTH_A_TRIP * jam.scale else jam
    return Giants(rows, jam.xy, jam.scale * alone.scale * (1 - 1e-9)) if jam.scale > 0 else None


def _among_pins(problem: Problem, goal: float) -> Giants | None:
    """Giants cannot slide past pins, so they look for holes, at a scale that is bisected."""
    pins, r = problem.pins, problem.homes.r[problem.free]
    large = np.flatnonzero(r > _OUTSIZED * r.mean())
    if not len(rows := pins + large[(-r[large]).argsort(kind="stable")[:_MOST]]):
        return None
    alone = problem.take(np.r_[:pins, rows])
    xy = alone.homes.xy

    def fits(scale: float) -> bool:
        nonlocal xy
        scaled = alone.scaled(scale)
        bring_inside(crowd := scaled.homes.at(xy))
        if found := proof(scaled, None) is None and evict_by_rank(crowd):
            xy = crowd.xy
        return found

    scale = largest_fit(fits, goal, 2.0, goal, _TOLERANCE, least=_SMALLEST)
    return Giants(rows, xy[pins:], scale) if scale and (scale == goal or alone.scaled(scale).cover < _SPARSE) else None


def _cornered(crowd: Crowd, box: Box) -> Floats:
    """The two largest in opposite corners, to which they cannot slide, and the others out from behind them."""
    (low, high), (xy, r, *_) = np.reshape(box.bounds, (2, 2)), crowd
    first, second = largest = (-r).argsort(kind="stable")[:2]
    is_high = 2 * xy[first] > low + high
    xy[first] = np.where(is_high, high - r[first], low + r[first])
    xy[second] = np.where(is_high, low + r[second], high - r[second])
    _house_the_rest(crowd, largest)
    return xy


def _house_the_rest(crowd: Crowd, placed: Ints) -> int:
    """Move the other circles to holes, from the largest down. Returns how many found none."""
    board, rest = crowd.board(rows=placed), np.delete(np.arange(len(crowd.r)), placed)
    return house(crowd, board, board, rest[(-crowd.r[rest]).argsort(kind="stable")], _FOR_A_GAP)[0]


def fill_round(giants: Giants, problem: Problem, tick: Tick) -> Attempt:
    """Put the rest into the gaps: a few one by one, from the largest down, and many as if the giants were pinned."""
    crowd, give = problem.homes.at(problem.homes.xy), problem.homes.give.copy()
    crowd.xy[giants.rows], give[giants.rows] = wrap(giants.xy, crowd.period), 0
    if len(give) <= FEW:
        return Attempt(crowd.xy, not _house_the_rest(crowd, giants.rows) and finish(problem, crowd))
    rows, pinned = replace(problem, homes=crowd).restaged(give, problem.by_area)
    attempt = arrange(pinned, None, tick)
    crowd.xy[rows] = attempt.xy
    return Attempt(crowd.xy, attempt.valid and finish(problem, crowd))  # giants were not tested as pins
