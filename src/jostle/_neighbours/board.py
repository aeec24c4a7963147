"""A board: cells that are linked lists, so that circles can be lifted and put down one at a time."""

from typing import Any, NamedTuple

import numpy as np

from jostle._geometry import EPSILON, closer_than, wrapped
from jostle._jit import inline, int64, kernel, subroutine, uint32, uint64
from jostle._neighbours.cells import Level, cell_of, level_of, slot_at, slot_of, window
from jostle._neighbours.grid import R, X, Y
from jostle._neighbours.levels import plan_levels, unbounded
from jostle._neighbours.nearby import Probe, images, is_hit, probe_of
from jostle._neighbours.pyramid import Cursor, next_cell, note_cell, plan_tiers
from jostle._threads import run_ranges
from jostle._types import Floats, Ints, Mask, Point

NOBODY = -1
_WIDE = 2.5  # cells; a search that reaches farther uses the pyramid, if the level has one
_EXACT = 2.0**50  # cells from the origin, within which the pyramid's arithmetic is exact


class Board(NamedTuple):
    disks: Floats  # x, y and r, by the circles' own row numbers
    levels: Any
    heads: Ints  # the first circle in each slot of the levels' tables
    chain: Ints  # the next circle in the same slot
    back: Ints  # the one before it, or else ~slot; so a circle leaves a stack in one step
    nodes: Ints  # the levels' pyramids
    gap: float
    period: Point


def make_board(
    xy: Floats,
    r: Floats,
    gap: float,
    period: Point,
    *,
    levels: np.ndarray | None = None,
    rows: Ints | None = None,
    fixed_axis: int | None = None,
    widest: float = 0.0,
) -> Board:
    """A board with these circles, or some `rows` of them, put down.

    `levels` may come from any grid of radii at least as large. A board is quicker for knowing a `fixed_axis`, on which
    no circle moves, and the `widest` search that is not for one of its own circles.
    """
    levels = plan_levels(xy, r, gap, period)[0] if levels is None else levels.copy()
    heads = np.empty(unbounded(levels, -1 if fixed_axis is None else fixed_axis), np.int32)
    heads.fill(NOBODY)
    nodes = np.zeros(plan_tiers(levels, gap, widest), np.uint16)
    chain, back = np.empty((2, len(r)), np.int32)
    board = Board(np.empty((len(r), 3)), levels, heads, chain, back, nodes, gap, period)
    if rows is None:
        rows = np.arange(len(r))
    else:
        board.disks[:, R] = r
    run_ranges(lambda start, stop: _locate_all(board, xy, r, rows, start, stop), len(rows))
    _link_all(board, rows)
    return board


@inline
def _locate(board: Board, i: int, x: float, y: float) -> None:
    """The part of putting a circle down that threads can share. It leaves the circle's slot in `chain`."""
    board.disks[i, X], board.disks[i, Y] = x, y = wrapped(x, board.period[0]), wrapped(y, board.period[1])
    level = level_of(board.levels, board.disks[i, R])
    board.chain[i] = slot_of(level, x, y)
    if not level.used:
        level.used = 1


@inline
def _link(board: Board, i: int) -> None:
    slot = uint32(board.chain[i])
    second = board.heads[slot]
    board.back[uint64(i if second == NOBODY else second)] = i
    board.chain[i], board.back[i], board.heads[slot] = second, ~int64(slot), i
    if len(board.nodes):
        level, disk = level_of(board.levels, board.disks[i, R]), board.disks[i]
        note_cell(board.nodes, level, cell_of(disk[X], level.cells_per_unit), cell_of(disk[Y], level.cells_per_unit))


@kernel
def _locate_all(board: Board, xy: Floats, r: Floats, rows: Ints, start: int, stop: int) -> None:
    for k in range(uint64(start), uint64(stop)):
        i = uint64(rows[k])
        board.disks[i, R] = r[i]
        _locate(board, i, xy[i, 0], xy[i, 1])


@kernel
def _link_all(board: Board, rows: Ints) -> None:
    for k in range(len(rows)):
        _link(board, uint64(rows[k]))


@inline
def put_down(board: Board, i: int, x: float, y: float) -> None:
    _locate(board, i, x, y)
    _link(board, i)


@subroutine
def lift(board: Board, i: int) -> None:
    """Take a circle off the board. Its row of `disks` still says where it was."""
    before, after = board.back[i], board.chain[i]
    if before < 0:
        board.heads[~before] = after
    else:
        board.chain[before] = after
    if after != NOBODY:
        board.back[after] = before


@inline
def _search_window(board: Board, level: Level, probe: Probe, out: Ints, found: int) -> int:
    x, y, reach = probe.centre[0] + probe.shift[0], probe.centre[1] + probe.shift[1], probe.reach
    cells = window(level, x - reach, y - reach, x + reach, y + reach)
    for row in range(cells.rows):
        start = cells.slot + row * level.stride
        for slot in range(start, start + cells.columns):
            j = board.heads[uint64(level.table + (slot & level.mask))]
            while j != NOBODY:
                out[uint64(found)] = j
                found += is_hit(board.disks, probe, uint64(j))
                if found == len(out):
                    return found
                j = board.chain[uint64(j)]
    return found


@subroutine
def _search_pyramid(board: Board, level: Level, probe: Probe, out: Ints, found: int) -> int:
    disks, per_unit = board.disks, level.cells_per_unit
    x, y = (probe.centre[0] + probe.shift[0]) * per_unit, (probe.centre[1] + probe.shift[1]) * per_unit
    reach = probe.reach * per_unit
    reach += 8 * EPSILON * (reach + abs(x) + abs(y))
    top = 1
    while top < level.tiers and reach > 1 << 2 * top:
        top += 1
    for row in range(cell_of(y - reach, 1.0) >> 2 * top, (cell_of(y + reach, 1.0) >> 2 * top) + 1):
        for column in range(cell_of(x - reach, 1.0) >> 2 * top, (cell_of(x + reach, 1.0) >> 2 * top) + 1):
            at = Cursor(top, column, row, 0)
            while True:
                at = next_cell(board.nodes, level, top, at, x, y, reach)
                if at.tier > top:
                    break
                j = board.heads[slot_at(level, at.column, at.row)]
                while j != NOBODY:
                    if cell_of(disks[j, X], per_unit) == at.column and cell_of(disks[j, Y], per_unit) == at.row:
                        out[found] = j
                        found += is_hit(disks, probe, uint64(j))
                        if found == len(out):
                            return found
                    j = board.chain[j]
    return found


@inline
def _may_block(board: Board, level: Level, radius: float) -> bool:
    """Points do not block each other, so a stack of them would be searched to its end."""
    return level.used != 0 and radius + level.largest + board.gap > 0


@subroutine
def _search(board: Board, x: float, y: float, radius: float, out: Ints, stop_if_buried: bool) -> int:
    found, x, y = 0, wrapped(x, board.period[0]), wrapped(y, board.period[1])
    for k in range(len(board.levels) - 1, -1, -1):
        level, before = board.levels[k], found
        first, last = images(board.period, x, y, radius + level.largest + board.gap)
        for image in range(first, last if _may_block(board, level, radius) else first):
            probe = probe_of(level, board.period, image, x, y, radius, board.gap)
            cells, far = probe.reach * level.cells_per_unit, (abs(x) + abs(y)) * level.cells_per_unit
            if _WIDE < cells < 4 << 2 * level.tiers and level.tiers and far + cells < _EXACT:
                found = _search_pyramid(board, level, probe, out, found)
            elif probe.reach:
                found = _search_window(board, level, probe, out, found)
            if found == len(out):
                return found
        if stop_if_buried and found > before:
            disk = board.disks[uint32(out[before])]
            if closer_than(disk[X] - x, disk[Y] - y, max(disk[R] - radius, 0.0)):
                break
    return found


@inline
def all_neighbours(board: Board, x: float, y: float, radius: float, out: Ints) -> int:
    """Write the circles that one of this radius at (x, y) would overlap, as `gather` does."""
    return _search(board, x, y, radius, out, False)


@inline
def neighbours(board: Board, x: float, y: float, radius: float, out: Ints) -> int:
    """As `all_neighbours`, but if it lies wholly inside one of them, smaller ones may be left out."""
    return _search(board, x, y, radius, out, True)


@subroutine
def first_blocker(board: Board, i: int, x: float, y: float, near: Ints) -> int:
    """Some other circle that circle i would overlap at (x, y), or NOBODY. `near` is scratch for two."""
    radius = board.disks[i, R]
    for k in range(len(board.levels) - 1, -1, -1):  # most often there is one in the very same cell
        level = board.levels[k]
        j = int64(board.heads[uint64(slot_of(level, x, y))]) if _may_block(board, level, radius) else NOBODY
        while j != NOBODY:
            disk = board.disks[uint64(j)]
            if closer_than(disk[X] - x, disk[Y] - y, radius + disk[R] + board.gap) and j != i:
                return j
            j = int64(board.chain[uint64(j)])
    found = neighbours(board, x, y, radius, near[:2])
    if found and near[0] != i:
        return near[0]
    return near[1] if found > 1 else NOBODY


def blocked(board: Board, asked: Mask) -> Mask:
    """Which of the `asked` circles overlap another."""
    marks = asked.copy()
    run_ranges(lambda start, stop: _keep_blocked(board, start, stop, np.empty(2, np.int32), marks), len(marks))
    return marks


@kernel
def _keep_blocked(board: Board, start: int, stop: int, near: Ints, marks: Mask) -> None:
    for i in range(start, stop):
        marks[i] = marks[i] and first_blocker(board, i, board.disks[i, X], board.disks[i, Y], near) != NOBODY
