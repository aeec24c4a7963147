"""Targets for a swarm that is loose or nearly right: neighbours keep their order and push each other along their lines.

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
    for _ in range(_ROUNDS):
        pairs, along = _pairs_in_order(homes, xy, axis), xy[:, axis].copy()
        apart = _distances(homes, pairs, axis, along)
        is_bound = (apart > 0) & is_free[pairs].any(axis=1)
        pairs, apart = pairs[is_bound], apart[is_bound]
        if not _push(pairs, apart, homes.give, along):
            break
        # Sweeps share a push by mass, but never quite end. This does: a mean, least or most of two answers is one too.
        up, down = np.array([along, least]), np.array([along, most])
        _pass_on(pairs, apart, up, down)
        xy[is_free, axis] = ((up[0] + down[0]) / 2).clip(up[1], down[1])[is_free]
    return xy[:, axis]


def _pairs_in_order(homes: Crowd, xy: Floats, axis: int) -> Ints:
    """Near pairs, each with its lower end first, sorted by that end."""
    grid = build_grid(xy, homes.r + _SKIN * (homes.r + homes.gap / 2), homes.gap, OPEN)
    pairs = np.concatenate(find_pairs(grid, depth=_DEPTH))
    as_rows(pairs, grid.order)
    rank = xy[:, axis].argsort(kind="stable").argsort()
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
def _push(pairs: Ints, apart: Floats, give: Floats, along: Floats) -> bool:
    """Says whether any pair was too near."""
    pushed = False
    for _ in range(_SWEEPS):
        for k in range(len(pairs)):
            i, j = pairs[k, 0], pairs[k, 1]
            depth = apart[k] - (along[j] - along[i])
            if depth > 0:
                share, pushed = give[i] / (give[i] + give[j]), pushed or depth > 1e-13 * apart[k]
                along[i], along[j] = along[i] - depth * share, along[j] + depth * (1 - share)
    return pushed


@kernel
def _pass_on(pairs: Ints, apart: Floats, up: Floats, down: Floats) -> None:
    """Part every pair in each row of `up` by moving circles only upwards, and of `down` only downwards."""
    for row in range(len(up)):
        for k in range(len(pairs)):
            up[row, pairs[k, 1]] = max(up[row, pairs[k, 1]], up[row, pairs[k, 0]] + apart[k])
        for k in range(len(pairs) - 1, -1, -1):
            down[row, pairs[k, 0]] = min(down[row, pairs[k, 0]], down[row, pairs[k, 1]] - apart[k])
