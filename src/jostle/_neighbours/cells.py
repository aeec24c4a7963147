"""One level's cells, kept in a table, row after row.

If the bounding box has too many cells for that, the table wraps round: far-apart cells then share a slot, which costs a
few wasted distance tests and no memory.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from jostle._jit import float64, inline, uint64
from jostle._types import Ints

type Level = Any  # one record of LEVEL
LEVEL = np.dtype(
    [(name, np.float64) for name in ("smallest", "largest", "cells_per_unit")]
    + [(name, np.int64) for name in ("first", "count", "table", "size", "mask", "stride")]
    + [(name, np.int64) for name in ("left", "right", "bottom", "top")]
    + [(name, np.int64) for name in ("kind", "meets", "unsampled")]  # for a world's `kinds`
    + [(name, np.int64) for name in ("tiers", "used")],  # for boards
    align=True,
)

_EXACT = 2.0**52  # every whole number up to here is a float


class Window(NamedTuple):
    """A rectangle of cells in one level."""

    slot: int  # of its lower left cell
    columns: int
    rows: int


@inline
def cell_of(coordinate: float, cells_per_unit: float) -> int:
    """A whole number that never falls as the coordinate rises. No origin is subtracted, so outliers cost nothing."""
    cells = coordinate * cells_per_unit
    if abs(cells) < _EXACT:
        return math.floor(cells)
    beyond = float64(abs(cells)).view(np.int64) - float64(_EXACT).view(np.int64) + 2**52  # count floats instead
    return beyond if cells > 0 else -beyond


@inline
def _slot(level: Level, column: int, row: int) -> int:
    return (((row - level.bottom) & level.mask) * level.stride + ((column - level.left) & level.mask)) & level.mask


@inline
def slot_at(level: Level, column: int, row: int) -> int:
    """The place in the levels' tables of a cell, or of the nearest cell if it lies outside."""
    return level.table + _slot(level, min(max(column, level.left), level.right), min(max(row, level.bottom), level.top))


@inline
def slot_of(level: Level, x: float, y: float) -> int:
    return slot_at(level, cell_of(x, level.cells_per_unit), cell_of(y, level.cells_per_unit))


@inline
def window(level: Level, xmin: float, ymin: float, xmax: float, ymax: float) -> Window:
    """The cells that cover a rectangle, each slot once."""
    left = min(max(cell_of(xmin, level.cells_per_unit), level.left), level.right)
    right = min(max(cell_of(xmax, level.cells_per_unit), level.left), level.right)
    bottom = min(max(cell_of(ymin, level.cells_per_unit), level.bottom), level.top)
    top = min(max(cell_of(ymax, level.cells_per_unit), level.bottom), level.top)
    if right - left >= level.stride or (top - bottom + 1.0) * level.stride > level.size:
        return Window(0, level.size, 1)
    return Window(_slot(level, left, bottom), right - left + 1, top - bottom + 1)


@inline
def row_span(starts: Ints, level: Level, cells: Window, row: int) -> tuple[int, int]:
    """The sorted circles in one row of a window. Where the table wraps, the range runs past the level: see `fold`."""
    slot = (cells.slot + row * level.stride) & level.mask
    end = slot + cells.columns
    start = starts[uint64(level.table + slot)]
    if end > level.size:
        return start, starts[uint64(level.table + end - level.size)] + level.count
    return start, starts[uint64(level.table + end)]


@inline
def fold(level: Level, index: int) -> int:
    """The sorted circle that an index from `row_span` stands for."""
    return index - level.count if index >= level.first + level.count else index


@inline
def level_of(levels: Any, r: float) -> Level:
    k = 0
    while k < len(levels) - 1 and levels[k].largest < r:
        k += 1
    return levels[k]
