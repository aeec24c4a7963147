"""Pinned circles that lie wholly inside other pinned ones. They block nothing more, and stacks of them are slow."""

import numpy as np

from jostle._layout.crowd import Crowd
from jostle._neighbours.grid import build_grid
from jostle._neighbours.pairs import as_rows, find_pairs
from jostle._types import Ints

_FEW = 100  # pinned circles; so few cost little however they lie


def buried_pins(crowd: Crowd, may_shrink: bool) -> Ints:
    """The rows of most of them. Once radii shrink, only a circle with the same centre is sure to stay inside."""
    rows = np.flatnonzero(crowd.give == 0)
    if len(rows) <= _FEW:
        return rows[:0]
    (xy, r, *_), buried = crowd.take(rows), np.zeros(len(rows), np.bool_)
    grid = build_grid(xy, r)
    for pairs in find_pairs(grid, depth=0.05):
        as_rows(pairs, grid.order)
        inner, outer = np.where(r[pairs[:, 0]] < r[pairs[:, 1]], pairs.T, pairs.T[::-1])
        apart = np.hypot(*(xy[inner] - xy[outer]).T)
        rounding = 4 * np.spacing(r[outer] + crowd.gap + np.abs(xy[outer]).max(axis=1) + sum(crowd.period))
        buried[inner[(apart == 0) | (apart + rounding < (r[outer] - r[inner]) * (not may_shrink))]] = True
    return rows[buried]
