"""Targets for a swarm that is loose or nearly right: neighbours push each other along their lines.

Placed one by one from their homes, circles in a full row would have to jump to its end.
"""

import numpy as np

from jostle._geometry import EPSILON, OPEN
from jostle._jit import kernel
from jostle._layout.crowd import Crowd
from jostle._layout.swarming.ways import lane_of
from jostle._neighbours.grid import build_grid
from jostle._neighbours.pairs import as_rows, find_pairs
from jostle._types import Floats, Ints

_SKIN = 0.25  # radii
_DEPTH = 4.0  # circles; deeper stacks are sampled
_ROUNDS, _SWEEPS = 4, 16


def nudged(homes: Crowd, axis: int) -> Floats:
    """Places along the axis that mostly overlap nothing. Only a box's walls count, and no periodic seam."""
    (low, high), is_free, xy = lane_of(homes, axis), homes.give > 0, homes.xy.copy()
    least, most = (np.where(is_free, wall, xy[:, axis]) for wall in (low + homes.r, high - homes.r))
    skin = _SKIN * (homes.r + homes.gap / 2)
    for _ in range(_ROUNDS):
        along, start = xy[:, axis].copy(), xy[:, axis].copy()
        pairs = _in_order(_near_pairs(xy, homes.r + skin, homes.gap), along)
        apart = _distances(homes, pairs, axis, along)
        is_bound = (apart > 0) & is_free[pairs].any(axis=1)
        pairs, apart = pairs[is_bound], apart[is_bound]
        _push(pairs, apart, homes.give, along)
        if (along[pairs[:, 0]] > along[pairs[:, 1]]).any():
            pairs = _in_order(pairs, along)
            apart = _distances(homes, pairs, axis, along)
        # Sweeps share a push by mass, but never quite end. This does: a mean, least or most of two answers is one too.
        up, down = np.array([along, least]), np.array([along, most])
        _pass_on(pairs, apart, up, down)
        xy[is_free, axis] = ((up[0] + down[0]) / 2).clip(up[1], down[1])[is_free]
        if (np.abs(xy[:, axis] - start) <= skin).all():  # no other pair can have met
            break
    return xy[:, axis]


def _near_pairs(xy: Floats, r: Floats, gap: float) -> Ints:
    grid = build_grid(xy, r, gap, OPEN)
    pairs = np.concatenate(find_pairs(grid, depth=_DEPTH))
    as_rows(pairs, grid.order)
    return pairs


def _in_order(pairs: Ints, along: Floats) -> Ints:
    """Each pair with its lower end first, sorted by that end."""
    rank = along.argsort(kind="stable").argsort()
    pairs = np.where((rank[pairs[:, 0]] < rank[pairs[:, 1]])[:, None], pairs, pairs[:, ::-1])
    return pairs[(rank[pairs[:, 0]] * len(rank) + rank[pairs[:, 1]]).argsort()]


def _distances(homes: Crowd, pairs: Ints, axis: int, along: Floats) -> Floats:
    """How far apart each pair must be along the axis; 0 if their lines are clear of each other."""
    (first, second), level = pairs.T, homes.xy[:, 1 - axis]
    reach, aside = homes.r[first] + homes.r[second] + homes.gap, np.abs(level[first] - level[second])
    clear = reach * (1 + 1e-12)
    apart = np.sqrt(np.maximum((clear - aside) * (clear + aside), 0.0)) + 4 * EPSILON * np.abs(along[first])
    return apart * (reach > aside)


@kernel
def _push(pairs: Ints, apart: Floats, give: Floats, along: Floats) -> None:
    for sweep in range(_SWEEPS):
        strength = min(0.3 + 0.1 * sweep, 1.0)  # a full push at first would overshoot, and none is taken back
        for k in range(len(pairs)):
            i, j = pairs[k, 0], pairs[k, 1]
            if along[j] < along[i]:  # others have pushed one past the other
                i, j = j, i
            depth = strength * (apart[k] - (along[j] - along[i]))
            if depth > 0:
                share = give[i] / (give[i] + give[j])
                along[i], along[j] = along[i] - depth * share, along[j] + depth * (1 - share)


@kernel
def _pass_on(pairs: Ints, apart: Floats, up: Floats, down: Floats) -> None:
    """Part every pair in each row of `up` by moving circles only upwards, and of `down` only downwards."""
    for row in range(len(up)):
        for k in range(len(pairs)):
            up[row, pairs[k, 1]] = max(up[row, pairs[k, 1]], up[row, pairs[k, 0]] + apart[k])
        for k in range(len(pairs) - 1, -1, -1):
            down[row, pairs[k, 0]] = min(down[row, pairs[k, 0]], down[row, pairs[k, 1]] - apart[k])
