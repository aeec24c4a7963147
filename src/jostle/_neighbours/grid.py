"""Circles sorted into cells, with one grid, or level, for each class of radius.

A level keeps its cells in a table, row after row. If the bounding box has too many cells for that, the table wraps
round: far-apart cells then share a slot, which costs a few wasted distance tests and no memory.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from jostle._geometry import OPEN, wrapped
from jostle._jit import allocating_kernel, float64, inline, kernel, subroutine, uint32, uint64
from jostle._types import Floats, Ints, Point

X, Y, R = 0, 1, 2  # columns of Grid.disks
PADDING = 4  # spare rows after Grid.disks, so that a scan may read a few circles at a time

Level = Any  # one record of LEVEL
LEVEL = np.dtype(
    [(name, np.float64) for name in ("smallest", "largest", "cells_per_unit")]
    + [(name, np.int64) for name in ("first", "count", "table", "size", "mask", "stride")]
    + [(name, np.int64) for name in ("left", "right", "bottom", "top")],
    align=True,
)

_CELL = 2 * (1 + 1 / 61)  # in radii; a little off, so that round lattice spacings do not all share slots
_CELLS_PER_CIRCLE = 4  # the most that a table holds before it wraps
_FEW = 16  # so few circles are searched quickly in one level, whatever their radii
_EXACT = 2.0**52  # every whole number up to here is a float


class Grid(NamedTuple):
    order: Ints  # the input row of each sorted circle
    disks: Floats  # x, y and r of each sorted circle, then PADDING spare rows
    levels: Any  # LEVEL records, smallest radii first; each holds one range of the sorted circles
    starts: Ints  # the first sorted circle in each slot of the levels' tables
    gap: float
    period: Point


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
def slot_of(level: Level, x: float, y: float) -> int:
    """The place in `Grid.starts` of the cell that holds a point, or of the nearest cell if it lies outside."""
    column = min(max(cell_of(x, level.cells_per_unit), level.left), level.right)
    row = min(max(cell_of(y, level.cells_per_unit), level.bottom), level.top)
    return level.table + _slot(level, column, row)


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
def _size_bin(half_reach: float, per_largest: float) -> int:
    """0 for the largest circles, and one more each time the area halves."""
    share = half_reach * per_largest
    return max(1022 - (float64(share * share).view(np.int64) >> 52), 0)


@subroutine
def _group_bins(bins: Floats, level_of_bin: Ints, levels: Any, gap: float) -> int:
    """Merge size bins (count, smallest, largest, sum of squares) into levels, while cells stay tight."""
    used, squares = 0, 0.0
    for b in range(len(bins) - 1, -1, -1):
        count, largest = int(bins[b, 0]), bins[b, 2]
        if count == 0:
            continue
        level = levels[max(used - 1, 0)]
        reach, merged = largest + gap / 2, level.count + count
        tight = reach <= 4 * (level.smallest + gap / 2) and reach * reach * merged <= 4 * (squares + bins[b, 3])
        if used == 0 or not (tight or merged <= _FEW):
            level = levels[used]
            level.count, level.smallest = 0, bins[b, 1]
            used, squares = used + 1, 0.0
        level.count += count
        level.largest = largest
        squares += bins[b, 3]
        level_of_bin[b] = used - 1
    return used


@subroutine
def _lay_out_table(level: Level, cell: float, bounds: tuple[float, float, float, float]) -> None:
    level.cells_per_unit = 1 / cell
    level.left, level.right = cell_of(bounds[0], 1 / cell), cell_of(bounds[2], 1 / cell)
    level.bottom, level.top = cell_of(bounds[1], 1 / cell), cell_of(bounds[3], 1 / cell)
    columns, rows = level.right - level.left + 1, level.top - level.bottom + 1
    size = 256
    while size < 2 * level.count:
        size *= 2
    if 1.0 * columns * rows <= max(size, _CELLS_PER_CIRCLE * level.count):
        level.stride, level.size, level.mask = columns, columns * rows, 2**31 - 1
    else:
        stride = max(int(1.7 * math.sqrt(size)), size // (rows + 1))  # a few long rows each get a stretch of their own
        level.stride, level.size, level.mask = min(columns, stride) | 1, size, size - 1


@subroutine
def _extent(xy: Floats, r: Floats, period: Point) -> tuple[tuple[float, float, float, float], float, float]:
    """The bounding box of the centres, and the smallest and largest radius."""
    xmin = ymin = smallest = math.inf
    xmax = ymax = largest = -math.inf
    for i in range(len(r)):
        xmin, xmax = min(xmin, xy[i, 0]), max(xmax, xy[i, 0])
        ymin, ymax = min(ymin, xy[i, 1]), max(ymax, xy[i, 1])
        smallest, largest = min(smallest, r[i]), max(largest, r[i])
    if period[0] > 0:
        return (0.0, 0.0, period[0], period[1]), smallest, largest
    return (xmin, ymin, xmax, ymax), smallest, largest


@allocating_kernel
def sort_circles(xy: Floats, r: Floats, gap: float, period: Point) -> tuple[Ints, Floats, Any, Ints]:
    """The arrays of a Grid. The sort is stable."""
    n = len(r)
    bounds, smallest, largest = _extent(xy, r, period)
    per_largest = 1 / max(largest + gap / 2, 1e-300)
    bins = np.empty((_size_bin(smallest + gap / 2, per_largest) + 1 if n else 0, 4))
    for b in range(len(bins)):
        bins[b, 0], bins[b, 1], bins[b, 2], bins[b, 3] = 0.0, math.inf, 0.0, 0.0
    if len(bins) == 1:
        bins[0, 0], bins[0, 1], bins[0, 2] = n, smallest, largest
    for i in range(n if len(bins) > 1 else 0):
        b = _size_bin(r[i] + gap / 2, per_largest)
        bins[b, 0] += 1
        bins[b, 1], bins[b, 2] = min(bins[b, 1], r[i]), max(bins[b, 2], r[i])
        bins[b, 3] += (r[i] + gap / 2) * (r[i] + gap / 2)
    level_of_bin, levels = np.empty(len(bins), np.int32), np.empty(len(bins), LEVEL)
    levels = levels[: _group_bins(bins, level_of_bin, levels, gap)]

    first = table = 0
    for k in range(len(levels)):
        level = levels[k]
        radius = level.largest + gap / 2
        if radius == 0:  # points have no size of their own to go by
            radius = levels[min(k + 1, len(levels) - 1)].smallest
        _lay_out_table(level, _CELL * max(radius, 1e-300), bounds)
        level.first, level.table = first, table
        first, table = first + level.count, table + level.size

    slots, starts = np.empty(n, np.int32), np.empty(table + 1, np.int32)
    for slot in range(len(starts)):
        starts[slot] = 0
    for i in range(n):
        level = levels[level_of_bin[_size_bin(r[i] + gap / 2, per_largest)] if len(levels) > 1 else 0]
        slots[i] = slot_of(level, wrapped(xy[i, 0], period[0]), wrapped(xy[i, 1], period[1]))
    for i in range(n):
        starts[uint32(slots[i])] += 1
    total = 0
    for slot in range(len(starts)):
        total += starts[slot]
        starts[slot] = total
    order, disks = np.empty(n, np.int32), np.empty((n + PADDING, 3))
    for i in range(n - 1, -1, -1):
        slot = uint32(slots[uint64(i)])
        starts[slot] -= 1
        order[uint32(starts[slot])] = i
    for k in range(n):
        row = uint32(order[k])
        disks[k, X], disks[k, Y], disks[k, R] = wrapped(xy[row, 0], period[0]), wrapped(xy[row, 1], period[1]), r[row]
    for k in range(n, n + PADDING):
        disks[k, X], disks[k, Y], disks[k, R] = math.inf, math.inf, 0.0
    return order, disks, levels, starts


@kernel
def unbounded(levels: Any, sideways: bool) -> int:
    """Lay the tables out afresh, for circles that may go anywhere or only sideways. Returns their total size."""
    table = 0
    for k in range(len(levels)):
        level = levels[k]
        cell = 1 / level.cells_per_unit
        low, high = (level.bottom * cell, level.top * cell) if sideways else (-1e300, 1e300)
        _lay_out_table(level, cell, (-1e300, low, 1e300, high))
        level.table, table = table, table + level.size
    return table


def build_grid(xy: Floats, r: Floats, gap: float = 0.0, period: Point = OPEN) -> Grid:
    """Sort finite circles into cells. With a period, the grid holds their wrapped centres."""
    return Grid(*sort_circles(xy, r, gap, period), gap, period)
