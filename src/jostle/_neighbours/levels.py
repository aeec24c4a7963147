"""Choose the classes of radius, and the size and shape of each one's table."""

import math
from typing import Any

import numpy as np

from jostle._jit import allocating_kernel, float64, inline, kernel, shared, subroutine
from jostle._neighbours.cells import LEVEL, Level, cell_of
from jostle._types import Floats, Point

_CELL = 2 * (1 + 1 / 61)  # in radii; a little off, so that round lattice spacings do not all share slots
_CELLS_PER_CIRCLE = 4  # the most that a table holds before it wraps
_MOST_BINS = 1023  # one for each exponent of a share
_FEW = 16  # so few circles are searched quickly in one level, whatever their radii


@inline
def _size_bin(half_reach: float, per_largest: float) -> int:
    """0 for the largest circles, and one more each time the area halves."""
    share = half_reach * per_largest
    return max(1022 - (float64(share * share).view(np.int64) >> 52), 0)


@subroutine
def _group_bins(bins: Floats, levels: Any, gap: float) -> int:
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


@shared
def plan_levels(xy: Floats, r: Floats, gap: float, period: Point) -> tuple[Any, int]:
    """The levels for these circles, and the total size of their tables."""
    most = min(2 * len(r) // _FEW + 1, _MOST_BINS)  # any two neighbouring levels hold over _FEW circles
    levels = np.empty(most, LEVEL)
    used, size = _plan_levels(xy, r, gap, period, levels)
    return levels[:used], size


@allocating_kernel
def _plan_levels(xy: Floats, r: Floats, gap: float, period: Point, levels: Any) -> tuple[int, int]:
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
    levels = levels[: _group_bins(bins, levels, gap)]

    first = table = 0
    for k in range(len(levels)):
        level = levels[k]
        radius = level.largest + gap / 2
        if radius == 0:  # points have no size of their own to go by
            radius = levels[min(k + 1, len(levels) - 1)].smallest
        _lay_out_table(level, _CELL * max(radius, 1e-300), bounds)
        level.first, level.table, level.tiers, level.used = first, table, 0, 0
        level.kind, level.meets, level.unsampled = 0, 1, 0
        first, table = first + level.count, table + level.size
    return len(levels), table


@kernel
def unbounded(levels: Any, fixed_axis: int) -> int:
    """Lay the tables out afresh, for circles that go anywhere unless an axis is fixed. Returns their total size."""
    table = 0
    for k in range(len(levels)):
        level = levels[k]
        cell = 1 / level.cells_per_unit
        xmin, xmax = (level.left * cell, level.right * cell) if fixed_axis == 0 else (-1e300, 1e300)
        ymin, ymax = (level.bottom * cell, level.top * cell) if fixed_axis == 1 else (-1e300, 1e300)
        _lay_out_table(level, cell, (xmin, ymin, xmax, ymax))
        level.table, table = table, table + level.size
    return table
