"""Which of a level's cells have held a circle, so that a wide search can skip the empty ones.

A node covers 4 x 4 nodes of the tier below, and has a bit for each; tier 0 is the cells. Nodes share slots in one
table, and bits are never cleared, so a bit says only that there may be something below it.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from jostle._jit import float64, inline, int64, kernel, uint64
from jostle._neighbours.cells import Level
from jostle._types import Ints

_WORTHWHILE = 16  # cells that wide searches would cover, for each circle on the board
_MOST_TIERS = 24


class Cursor(NamedTuple):
    """A place in a walk of one node's descendants."""

    tier: int
    column: int
    row: int
    child: int  # the next to try


@kernel
def plan_tiers(levels: Any, gap: float, widest: float) -> int:
    """Choose each level's number of tiers, for searches by the circles or up to `widest`. Returns the table's size."""
    nodes, count = 0, 0
    for k in range(len(levels)):
        count += levels[k].count
    for k in range(len(levels)):
        level, covered = levels[k], math.inf if widest else 0.0
        for larger in range(k + 1, len(levels)):
            across = (levels[larger].smallest + levels[larger].largest + gap) * level.cells_per_unit
            covered += levels[larger].count * min(across * across, level.size)
        level.tiers, across = 0, max(levels[len(levels) - 1].largest + gap, widest) * level.cells_per_unit
        while covered > _WORTHWHILE * count and across > 1 and level.tiers < _MOST_TIERS:
            level.tiers, across = level.tiers + 1, across / 4
        nodes += level.tiers * level.count
    size = 8 if nodes else 0
    while size < 2 * nodes:
        size *= 2
    return size


@inline
def _slot(nodes: Ints, level: Level, tier: int, column: int, row: int) -> int:
    mixed = uint64(row * 0x2545F4914F6CDD1D + (column >> 3) + (level.table << 32) + (tier << 27))
    mixed = (mixed ^ mixed >> uint64(29)) * uint64(0x9E3779B97F4A7C15)
    return uint64(int64(mixed >> uint64(24)) + (column & 7) & len(nodes) - 1)


@inline
def note_cell(nodes: Ints, level: Level, column: int, row: int) -> None:
    for tier in range(1, level.tiers + 1):
        child, column, row = (column & 3) + 4 * (row & 3), column >> 2, row >> 2
        nodes[_slot(nodes, level, tier, column, row)] |= 1 << child


@inline
def next_cell(nodes: Ints, level: Level, top: int, at: Cursor, x: float, y: float, reach: float) -> Cursor:
    """Walk on to the next noted cell within `reach` of (x, y), all in cells. After the last, the tier passes `top`."""
    tier, column, row, child = at
    while tier <= top:
        waiting = int64(nodes[_slot(nodes, level, tier, column, row)]) >> child << child if tier else 0
        while waiting:
            child = (float64(waiting & -waiting).view(np.int64) >> 52) - 1023
            width = float64(1 << 2 * tier - 2)
            dx = max(abs((4 * column + (child & 3) + 0.5) * width - x) - width / 2, 0.0)
            dy = max(abs((4 * row + (child >> 2) + 0.5) * width - y) - width / 2, 0.0)
            if dx * dx + dy * dy <= reach * reach:
                break
            waiting &= waiting - 1
        if waiting:
            tier, column, row, child = tier - 1, 4 * column + (child & 3), 4 * row + (child >> 2), 0
            if tier == 0:
                break
        else:
            tier, column, row, child = tier + 1, column >> 2, row >> 2, (column & 3) + 4 * (row & 3) + 1
    return Cursor(tier, column, row, child)
