"""Less movement, for more time: press a layout towards home, let neighbours trade places, and ease off."""

import math

import numpy as np

from jostle._geometry import nearest_image
from jostle._jit import kernel
from jostle._layout.arranging import finish
from jostle._layout.crowd import Crowd
from jostle._layout.patches import Neighbourhood
from jostle._layout.problem import Problem
from jostle._layout.progress import Tick
from jostle._layout.relaxing import relax
from jostle._neighbours.grid import build_grid
from jostle._neighbours.pairs import find_pairs
from jostle._types import Floats, Ints, Point
from jostle._layout.tune import T


def tighten(problem: Problem, xy: Floats, tick: Tick) -> Floats:
    """A valid layout that costs no more than the valid layout `xy`."""
    cost, count = problem.cost(xy), len(xy)
    for cycle in range(T.cycles if cost > 0 else 0):
        crowd = problem.homes.at(xy)
        _press(problem, crowd, T.force * T.fade**cycle, tick)
        relax(crowd, crowd.typical_radius(), None, T.budget, tick)
        if finish(problem, crowd) and (new := problem.cost(crowd.xy)) < cost:
            xy, cost = crowd.xy, new
        if T.log: print('cycle', cycle, math.sqrt(problem.cost(crowd.xy) / cost), cost)
    return xy


def _press(problem: Problem, crowd: Crowd, force: float, tick: Tick) -> None:
    typical, home = crowd.typical_radius(), problem.homes.xy
    free = crowd.give > 0
    distance = math.sqrt(problem.cost(crowd.xy) / (1 / crowd.give[free]).sum()) / typical
    layers = min(math.sqrt(np.square(crowd.r / typical).sum()) / 2, 1 + 6 * distance)
    pull = min(force / (distance * layers), T.maxpull)
    reach = crowd.r + T.pskin * np.minimum(crowd.r + crowd.gap / 2, typical)
    for step in range(T.steps):
        share = step / (T.steps - 1)
        if step % T.swapevery == 0 and share < 0.7:
            trade_places(crowd, home, 1 + T.alike * (1 - share))
        paces = np.empty((T.length, 3), np.float32)
        paces[:] = T.pomega, T.pbeta, pull * T.last**share
        paces[0, 1] = 0
        near = Neighbourhood(crowd, reach, typical, home)
        near.sweep(paces, T.margin, True)
        tick()


def trade_places(crowd: Crowd, home: Floats, alike: float) -> None:
    """Swap near circles whose radii differ by a factor of `alike` at most, wherever that brings them nearer home."""
    grid = build_grid(crowd.xy, (crowd.r + crowd.gap / 2) * T.swapreach, 0.0, crowd.period)
    for pairs in find_pairs(grid, depth=16.0, expected=12):
        _trade(crowd.xy, home, crowd.r, crowd.give, crowd.period, grid.order, pairs, alike)


@kernel
def _trade(xy: Floats, home: Floats, r: Floats, give: Floats, period: Point, order: Ints, pairs: Ints, alike: float) -> None:
    for k in range(len(pairs)):
        i, j = np.uint32(order[np.uint32(pairs[k, 0])]), np.uint32(order[np.uint32(pairs[k, 1])])
        if r[i] > alike * r[j] or r[j] > alike * r[i] or give[i] == 0 or give[j] == 0:
            continue
        dx, dy = nearest_image(xy[j, 0] - xy[i, 0], xy[j, 1] - xy[i, 1], period)
        ix, iy = nearest_image(home[i, 0] - xy[i, 0], home[i, 1] - xy[i, 1], period)
        jx, jy = nearest_image(home[j, 0] - xy[j, 0], home[j, 1] - xy[j, 1], period)
        # Each is weighed by its mass per area, since it is area that changes places.
        gain_i, gain_j = 2 * (ix * dx + iy * dy) - dx * dx - dy * dy, -2 * (jx * dx + jy * dy) - dx * dx - dy * dy
        area_ratio = (r[i] / r[j]) ** 2 if r[j] > 0 else 1.0
        if gain_i + gain_j * (give[i] / give[j] * area_ratio) > 0:
            xy[i, 0], xy[i, 1], xy[j, 0], xy[j, 1] = xy[j, 0], xy[j, 1], xy[i, 0], xy[i, 1]
