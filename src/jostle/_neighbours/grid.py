"""Circles sorted into cells, with one grid, or level, for each class of radius."""

import math
from typing import Any, NamedTuple

import numpy as np

from jostle._geometry import OPEN, wrapped
from jostle._jit import kernel, shared, uint32, uint64
from jostle._memory import keep_for_reuse
from jostle._neighbours.cells import LEVEL, level_of, slot_of
from jostle._neighbours.levels import plan_levels
from jostle._threads import run_ranges
from jostle._types import Floats, Ints, Point

X, Y, R = 0, 1, 2  # columns of Grid.disks
PADDING = 4  # spare rows after Grid.disks, so that a scan may read a few circles at a time

_ONE_CALL = 40_000  # circles; more gain from threads
_TINY, _WORKING_BYTES = 500, 300  # circles, and about what a search and its caller need for each of more


class Grid(NamedTuple):
    order: Ints  # the input row of each sorted circle
    disks: Floats  # x, y and r of each sorted circle, then PADDING spare rows
    levels: Any  # LEVEL records, smallest radii first; each holds one range of the sorted circles
    starts: Ints  # the first sorted circle in each slot of the levels' tables
    gap: float
    period: Point


@kernel
def _find_slots(xy: Floats, r: Floats, levels: Any, period: Point, slots: Ints) -> None:
    for i in range(len(r)):
        slots[i] = slot_of(level_of(levels, r[i]), wrapped(xy[i, 0], period[0]), wrapped(xy[i, 1], period[1]))


@kernel
def _sort_by_slot(slots: Ints, starts: Ints, order: Ints) -> None:
    """A stable counting sort."""
    for slot in range(len(starts)):
        starts[slot] = 0
    for i in range(len(slots)):
        starts[uint32(slots[i])] += 1
    total = 0
    for slot in range(len(starts)):
        total += starts[slot]
        starts[slot] = total
    for i in range(len(slots) - 1, -1, -1):
        slot = uint32(slots[uint64(i)])
        starts[slot] -= 1
        order[uint32(starts[slot])] = i


@kernel
def _copy_disks(xy: Floats, r: Floats, period: Point, order: Ints, start: int, stop: int, disks: Floats) -> None:
    for k in range(uint64(start), uint64(stop)):
        row = uint32(order[k])
        disks[k, X], disks[k, Y], disks[k, R] = wrapped(xy[row, 0], period[0]), wrapped(xy[row, 1], period[1]), r[row]
    for k in range(stop, stop + PADDING * (stop == len(order))):
        disks[k, X], disks[k, Y], disks[k, R] = math.inf, math.inf, 0.0


@shared
def blank_grid(xy: Floats, r: Floats, gap: float, period: Point) -> tuple[Grid, Ints]:
    """A grid with only its levels filled in, and room for each circle's slot."""
    (levels, size), n = plan_levels(xy, r, gap, period), len(r)
    grid = Grid(np.empty(n, np.int32), np.empty((n + PADDING, 3)), levels, np.empty(size + 1, np.int32), gap, period)
    return grid, np.empty(n, np.int32)


@kernel
def fill_grid(xy: Floats, r: Floats, grid: Grid, slots: Ints) -> None:
    _find_slots(xy, r, grid.levels, grid.period, slots)
    _sort_by_slot(slots, grid.starts, grid.order)
    _copy_disks(xy, r, grid.period, grid.order, 0, len(r), grid.disks)


def build_grid(xy: Floats, r: Floats, gap: float = 0.0, period: Point = OPEN) -> Grid:
    """Sort finite circles into cells. With a period, the grid holds their wrapped centres."""
    if len(r) > _TINY:
        keep_for_reuse(_WORKING_BYTES * len(r))
    grid, slots = blank_grid(xy, r, gap, period)
    if len(r) < _ONE_CALL:
        fill_grid(xy, r, grid, slots)
    else:
        run_ranges(lambda a, b: _find_slots(xy[a:b], r[a:b], grid.levels, period, slots[a:b]), len(r))
        _sort_by_slot(slots, grid.starts, grid.order)
        run_ranges(lambda a, b: _copy_disks(xy, r, period, grid.order, a, b, grid.disks), len(r))
    return grid


@kernel
def _place(order: Ints, levels: Any, starts: Ints, rows: Ints, first: int, table: int) -> None:
    """Number a grid's circles by these rows, and have its circles and its table follow so many others."""
    for k in range(len(order)):
        order[k] = rows[uint32(order[k])]
    for level in levels:
        level.first, level.table = level.first + first, level.table + table
    for slot in range(len(starts)):
        starts[slot] += first


def joined(grids: list[Grid], rows: list[Ints]) -> Grid:
    """One grid with the levels of all, for searches only. `rows` has the input rows of each. It spoils the grids."""
    first = table = 0
    for grid, own in zip(grids, rows, strict=True):
        _place(grid.order, grid.levels, grid.starts, own, first, table)
        first, table = first + len(grid.order), table + len(grid.starts) - 1
    return Grid(
        np.concatenate([grid.order for grid in grids]),
        np.concatenate([*(grid.disks[:-PADDING] for grid in grids), grid.disks[-PADDING:]]),
        np.concatenate([grid.levels.view(np.uint8) for grid in grids]).view(LEVEL),  # records take ten times as long
        np.concatenate([*(grid.starts[:-1] for grid in grids), grid.starts[-1:]]),
        grid.gap,
        grid.period,
    )
