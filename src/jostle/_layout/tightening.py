"""Less movement, for more time: press a layout towards home, let neighbours trade places, and ease off."""

import math
from typing import NamedTuple

import numpy as np

from jostle._geometry import wrap
from jostle._layout.bodies import ways_to
from jostle._layout.crowd import Crowd
from jostle._layout.finishing import finish
from jostle._layout.neighbourhood import Neighbourhood
from jostle._layout.problem import Problem
from jostle._layout.progress import Tick
from jostle._layout.recalling import recall
from jostle._layout.relaxing import Relaxing, relax
from jostle._layout.sweeps import MOMENTUM
from jostle._layout.trading import ALIKE, trade_places
from jostle._layout.trouble import assess, part_lone_pairs
from jostle._types import Floats


class Pressing(NamedTuple):
    force: float  # at first, in typical radii per sweep, borne by the middle of the crowd
    last: float  # the share of the force that is left at the end
    momentum: float
    sweeps: int  # in each round
    rounds: float  # for each typical radius of movement


_RESHAPE = Pressing(0.05, 0.1, 0.98, 60, 2.0)  # long, light rounds change the outline of a deep crowd
_COMPACT = Pressing(0.3, 0.005, 0.9, 24, 8.0)
_AMONG_PINS = 0.3  # of the force; pins would hold a crowd that was pressed harder, and it could not ease off
_DEEP = 2.0  # typical radii of movement
_FEWEST_ROUNDS, _MOST_ROUNDS, _MOST_WORK = 10, 200, 3_000_000  # the last in circles times rounds
_STRONGEST_PULL = 0.15  # of the way home, in one sweep
_LEAST_SIZE = 0.15  # typical radii; a pull that suited finer dust would leave the large circles where they are
_FEW_PAIRS, _SQUASHED = 2.5, 1.4  # near pairs for each circle; so many times the first round's show too hard a press
_RELIEF = 0.7  # the pull then falls to this share
_CRUSHED = 100  # pairs for each circle: dust has collapsed into heaps, and more pressing is slow and gains little
_WORTH_A_SHUFFLE = 0.93  # of the cost; for a smaller gain, a layout from a guess stays steady
_MARGIN = 0.001  # radii
_SKIN = 0.4  # radii


def tighten(problem: Problem, xy: Floats, tick: Tick) -> Floats:
    """A valid layout that costs no more than the valid layout `xy`."""
    homes, cost = problem.homes, problem.cost(xy)
    if not cost or not (typical := (concerned := _concerned(homes, xy)).typical_radius()):
        return xy
    distance = math.sqrt(cost / concerned.mass()) / typical
    parted = homes.at(homes.xy)
    part_lone_pairs(parted, assess(problem, parted))
    exact = (wrap(parted.xy, parted.period) == xy).all(axis=1, keepdims=True)
    anchors = np.where(exact, xy, homes.xy)  # a lone pair is at its best already
    start, enough = xy, cost * (1 if problem.guess is None else _WORTH_A_SHUFFLE)
    for pressing in (_RESHAPE, _COMPACT) if distance > _DEEP else (_COMPACT,):
        crowd, force = homes.at(xy), pressing.force * (_AMONG_PINS if problem.pins else 1.0)
        _press(crowd, anchors, typical, distance, pressing._replace(force=force), tick)
        relax(crowd, Relaxing(typical, margin=_MARGIN), tick)
        if finish(problem, crowd, polish=1) and (new := problem.cost(eased := recall(problem, crowd.xy, tick))) < cost:
            xy, cost = eased, new
    return xy if cost < enough else start


def _concerned(homes: Crowd, xy: Floats) -> Crowd:
    """The free circles, but for those at home that are larger or heavier than any which moved."""
    moved = (homes.xy != xy).any(axis=1) & (homes.give > 0)
    return homes.take(np.flatnonzero((homes.r <= homes.r[moved].max()) & (homes.give >= homes.give[moved].min())))


def _press(crowd: Crowd, anchors: Floats, typical: float, distance: float, pressing: Pressing, tick: Tick) -> None:
    """Pull every circle home, less and less. The pulls of all its layers add up in a crowd, so a deep one gets less."""
    layers = min(math.sqrt(np.square((crowd.r + crowd.gap / 2) / typical).sum()) / 2, 1 + 6 * distance)
    pull = min(pressing.force / max(distance * layers, 1e-9), _STRONGEST_PULL)
    rounds = _FEWEST_ROUNDS + int(min(pressing.rounds * distance, _MOST_ROUNDS, _MOST_WORK / len(crowd.r)))
    strongest, usual_pairs = pull * _median_size(crowd, typical), 0.0
    for done in range(rounds):
        share = done / (rounds - 1)
        if done % 2 == 0 and share < 0.7:
            trade_places(crowd, anchors, 1 + (ALIKE - 1) * (1 - share))
        near = Neighbourhood(crowd, _SKIN, typical, ways_to(anchors, crowd, typical))
        pairs = near.pair_count / len(crowd.r)
        if pairs > _CRUSHED:
            return
        strongest, usual_pairs = min(strongest, pull * pressing.last**share), usual_pairs or max(pairs, _FEW_PAIRS)
        strongest *= _RELIEF if pairs > _SQUASHED * usual_pairs else 1.0
        paces = np.empty((pressing.sweeps, 3), np.float32)
        paces[:] = 0.9, pressing.momentum, strongest
        paces[0, MOMENTUM] = 0
        near.sweep(paces, _MARGIN, everywhere=True)
        del near  # before its successor is built, for the sake of memory
        tick()


def _median_size(crowd: Crowd, typical: float) -> float:
    """In typical radii. A pull that suits the typical circle would press much smaller ones into each other."""
    sizes = crowd.r + crowd.gap / 2
    return max(float(np.median(sizes[sizes > 0])) / typical, _LEAST_SIZE)
