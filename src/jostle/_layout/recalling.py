"""Call back the few heavy circles that pins or walls drove far away.

Each had needed a hole that was clear of everything. One with only lighter circles in it will do, as those make way.
"""

import math

import numpy as np

from jostle._layout.crowd import Crowd
from jostle._layout.finishing import finish
from jostle._layout.holes import Search, offenders
from jostle._layout.problem import Problem
from jostle._layout.progress import Tick
from jostle._layout.relaxing import Relaxing, relax
from jostle._layout.scouting import house
from jostle._types import Floats, Ints

_DEAR = 0.05  # of the whole cost, for one circle
_FAR = 2.0  # of its own radii
_WORTHWHILE = 0.3  # of the whole cost
_IN_THE_WAY = 300  # circles, for a gain of half the cost
_SEARCH = Search(100, 200, 1.03, False, stride=0.3)
_SWEEPS = 200


def recall(problem: Problem, xy: Floats, tick: Tick) -> Floats:
    """A valid layout that costs no more than the valid layout `xy`."""
    if not problem.may_exile:
        return xy
    homes, cost = problem.homes, problem.cost(xy)
    rows = _exiles(problem, xy, cost)
    exiles = homes.take(rows)
    if exiles.cost_to(xy[rows]) <= _WORTHWHILE * cost:
        return xy
    crowd = homes.at(xy)
    _seat_near_home(crowd, rows, exiles.xy)
    is_nearer = exiles.distances_to(crowd.xy[rows]) < exiles.distances_to(xy[rows])
    crowd.xy[rows[~is_nearer]] = xy[rows[~is_nearer]]
    if not _is_worth_pushing(crowd, cost, problem.cost(crowd.xy)):
        return xy
    held = crowd._replace(give=crowd.give.copy())
    held.give[rows[is_nearer]] = 0  # or they might be pressed against the pins, and driven out again
    relax(held, Relaxing(homes.part(problem.free).typical_radius(), _SWEEPS), tick, anchored=True)
    return crowd.xy if finish(problem, crowd) and problem.cost(crowd.xy) < cost else xy


def _exiles(problem: Problem, xy: Floats, cost: float) -> Ints:
    """Their rows, the heaviest first."""
    homes = problem.homes
    distances = homes.distances_to(xy)
    is_dear = distances > math.sqrt(_DEAR * cost) * np.sqrt(homes.give)
    rows = np.flatnonzero(is_dear & (distances > _FAR * (homes.r + homes.gap / 2)))
    return rows[homes.give[rows].argsort(kind="stable")]


def _is_worth_pushing(crowd: Crowd, before: float, after: float) -> bool:
    """The more circles must make way, the longer that takes, and the more it has to gain."""
    gain = before - after
    return gain > _WORTHWHILE * before and len(offenders(crowd, crowd.board())) * after < _IN_THE_WAY * gain


def _seat_near_home(crowd: Crowd, rows: Ints, home: Floats) -> None:
    stays = crowd.give <= crowd.give[rows[-1]]
    stays[rows], crowd.xy[rows] = False, home
    board = crowd.board(rows=np.flatnonzero(stays))
    house(crowd, board, board, rows, _SEARCH)
