"""Targets for a swarm that is loose or nearly right: neighbours push each other along their lines.

Placed one by one from their homes, circles in a full row would have to jump to its end.
"""

import math

import numpy as np

from jostle._geometry import EPSILON, OPEN
from jostle._jit import inline, kernel
from jostle._layout.crowd import Crowd
from jostle._layout.stages import canonical_order
from jostle._layout.swarming.ways import lane_of
from jostle._neighbours.grid import build_grid
from jostle._neighbours.pairs import as_rows, find_pairs, pair_key
from jostle._types import Floats, Ints, Point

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
        pairs, apart = _bound(homes, _near_pairs(xy, homes.r + skin, homes.gap), axis, along)
        _push(pairs, apart, homes.give, along)
        if (along[pairs[:, 0]] > along[pairs[:, 1]]).any():
            pairs, apart = _bound(homes, pairs, axis, along)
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


def _bound(homes: Crowd, pairs: Ints, axis: int, along: Floats) -> tuple[Ints, Floats]:
    """The pairs whose lines cross and which can move, and how far apart each must be along the axis.

    Each has its lower end first, and they are sorted by that end.
    """
    order, rank, keys = canonical_order(along), np.empty(len(along), np.int32), np.empty(len(pairs), np.int64)
    rank[order], homes = np.arange(len(along)), homes.without_walls()
    keys = keys[: _write_keys(homes, pairs, 1 - axis, rank, keys)]
    keys.sort()
    pairs, apart = np.empty((len(keys), 2), np.int32), np.empty(len(keys))
    _read_keys(homes, keys, 1 - axis, order, along, pairs, apart)
    return pairs, apart


@inline
def _reach_and_offset(homes: Crowd, i: int, j: int, across: int) -> Point:
    return homes.r[i] + homes.r[j] + homes.gap, abs(homes.xy[i, across] - homes.xy[j, across])


@kernel
def _write_keys(homes: Crowd, pairs: Ints, across: int, rank: Ints, keys: Ints) -> int:
    count = 0
    for k in range(len(pairs)):
        i, j = pairs[k, 0], pairs[k, 1]
        reach, aside = _reach_and_offset(homes, i, j, across)
        keys[count] = pair_key(rank[i], rank[j])
        count += (reach > aside) & (homes.give[i] + homes.give[j] > 0)
    return count


@kernel
def _read_keys(homes: Crowd, keys: Ints, across: int, order: Ints, along: Floats, pairs: Ints, apart: Floats) -> None:
    for k in range(len(keys)):
        pairs[k, 0], pairs[k, 1] = i, j = order[keys[k] >> 32], order[keys[k] & 0xFFFFFFFF]
        reach, aside = _reach_and_offset(homes, i, j, across)
        clear = reach * (1 + 1e-12)
        apart[k] = math.sqrt((clear - aside) * (clear + aside)) + 4 * EPSILON * abs(along[i])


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
