"""The circles that lie near one place: in a grid, or on a board, where circles can be lifted and put down."""

from typing import NamedTuple

import numpy as np

from jostle._geometry import EPSILON, closer_than, wrapped
from jostle._jit import inline, int64, kernel, subroutine, uint64
from jostle._neighbours.cells import Level, fold, level_of, row_span, slot_of, window
from jostle._neighbours.grid import Grid, R, X, Y
from jostle._neighbours.levels import unbounded
from jostle._types import Ints, Point

NOBODY = -1


class Board(NamedTuple):
    """A grid whose cells are linked lists. Its circles keep their row numbers, and `starts` holds each list's head."""

    grid: Grid
    chain: Ints  # the next circle in the same slot


def empty_board(levels: np.ndarray, count: int, gap: float, period: Point, sideways: bool) -> Board:
    """A board for `count` circles that fit a grid's levels. Each needs its radius set before it is put down."""
    levels, chain = levels.copy(), np.empty(count, np.int32)
    heads = np.empty(unbounded(levels, sideways), np.int32)
    heads.fill(NOBODY)
    return Board(Grid(chain, np.empty((count, 3)), levels, heads, gap, period), chain)


@subroutine
def _slot_of_circle(grid: Grid, i: int) -> int:
    return slot_of(level_of(grid.levels, grid.disks[i, R]), grid.disks[i, X], grid.disks[i, Y])


@subroutine
def put_down(board: Board, i: int, x: float, y: float) -> None:
    grid = board.grid
    grid.disks[i, X], grid.disks[i, Y] = wrapped(x, grid.period[0]), wrapped(y, grid.period[1])
    slot = _slot_of_circle(grid, i)
    board.chain[i], grid.starts[slot] = grid.starts[slot], i


@subroutine
def lift(board: Board, i: int) -> None:
    """Take a circle off the board. Its row of `disks` still says where it was."""
    links, at = board.grid.starts, _slot_of_circle(board.grid, i)
    while links[at] != i:
        links, at = board.chain, int64(links[at])
    links[at] = board.chain[i]


@inline
def _next_circle(grid: Grid, chain: Ints, level: Level, slot: int, last: int, j: int) -> tuple[int, int]:
    """Walk on along a row of a board's cells, to the next circle or to NOBODY."""
    j = NOBODY if j == NOBODY else chain[uint64(j)]
    while j == NOBODY and slot < last:
        j = grid.starts[uint64(level.table + (slot & level.mask))]
        slot += 1
    return slot, j


@subroutine
def _gather(grid: Grid, chain: Ints | None, x: float, y: float, radius: float, gap: float, out: Ints) -> int:
    found, disks, (width, height) = 0, grid.disks, grid.period
    x, y = wrapped(x, width), wrapped(y, height)
    for k in range(len(grid.levels) - 1, -1, -1):
        level = grid.levels[k]
        reach = (radius + level.largest + gap) * (1 + 4 * EPSILON) + 4 * EPSILON * (width + height)
        for image in range(0 if width > 0 else 4, 9 if width > 0 else 5):
            shift_x, shift_y = (image % 3 - 1) * width, (image // 3 - 1) * height
            image_x, image_y = x + shift_x, y + shift_y
            if reach == 0 or (image != 4 and max(-image_x, image_x - width, -image_y, image_y - height) > reach):
                continue
            cells = window(level, image_x - reach, image_y - reach, image_x + reach, image_y + reach)
            for row in range(cells.rows):
                if chain is None:
                    at, stop = row_span(grid.starts, level, cells, row)
                else:
                    at = cells.slot + row * level.stride
                    stop = at + cells.columns
                j = NOBODY
                while True:
                    if chain is None:
                        at, j = at + 1, fold(level, at) if at < stop else NOBODY
                    else:
                        at, j = _next_circle(grid, chain, level, at, stop, j)
                    if j == NOBODY:
                        break
                    out[uint64(found)] = other = uint64(j)
                    dx, dy = disks[other, X] - x - shift_x, disks[other, Y] - y - shift_y
                    found += closer_than(dx, dy, radius + disks[other, R] + gap)
                    if found == len(out):
                        return found
    return found


@kernel
def gather(grid: Grid, x: float, y: float, radius: float, out: Ints) -> int:
    """Write the sorted circles whose edge is nearer than `radius` to (x, y), large ones first, until `out` is full.

    Returns how many were written. The grid's gap plays no part. Across a periodic seam, a circle is listed once for
    each of its images that is near.
    """
    return _gather(grid, None, x, y, radius, 0.0, out)


@inline
def blockers(board: Board, x: float, y: float, radius: float, out: Ints) -> int:
    """As `gather`, the circles on a board that one of this radius at (x, y) would overlap, gap included."""
    return _gather(board.grid, board.chain, x, y, radius, board.grid.gap, out)


@subroutine
def first_blocker(board: Board, i: int, x: float, y: float, near: Ints) -> int:
    """Some other circle that circle i would overlap at (x, y), or NOBODY. `near` is scratch for two."""
    grid, radius = board.grid, board.grid.disks[i, R]
    for k in range(len(grid.levels) - 1, -1, -1):  # most often there is one in the very same cell
        j = int64(grid.starts[uint64(slot_of(grid.levels[k], x, y))])
        while j != NOBODY:
            disk = grid.disks[uint64(j)]
            if closer_than(disk[X] - x, disk[Y] - y, radius + disk[R] + grid.gap) and j != i:
                return j
            j = int64(board.chain[uint64(j)])
    found = blockers(board, x, y, radius, near[:2])
    if found and near[0] != i:
        return near[0]
    return near[1] if found > 1 else NOBODY
