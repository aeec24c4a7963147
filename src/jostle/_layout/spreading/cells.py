"""Square cells at many levels, each twice as wide as the last, made only where a crowd needs them."""

import math
from typing import NamedTuple

import numpy as np

from jostle._jit import inline, int64, kernel, subroutine, uint64
from jostle._neighbours.cells import cell_of
from jostle._types import Floats, Ints, Mask, Point

AREA, CALM, SPACE, ROOM = range(4)  # columns of Cells.values, in units of a finest cell's area, as is the pressure
LEFT, RIGHT, DOWN, UP, PARENT, CHILDREN, STATE = range(7)  # columns of Cells.links; CHILDREN has a bit for each
NEW, CLOSED, MEASURED, ACTIVE, LINKED = range(5)  # a cell's STATE
RIGHT_GATE, UP_GATE, WALLED = range(3)  # columns of Cells.gates
NOWHERE = 0  # the cell that stands for every cell not made; its pressure stays 0
BITS = 29  # of each coordinate in a key; cells farther apart than that may be taken for one, which only costs movement
MOST_LEVELS = 24


class Frame(NamedTuple):
    """How cells lie on the plane."""

    origin: Point
    size: Point  # of a finest cell
    columns: int  # finest cells before they repeat
    rows: int
    levels: int


class Cells(NamedTuple):
    frame: Frame
    keys: Ints  # level, row and column
    values: Floats
    pressure: Floats
    gates: Floats  # the open share of two faces, where a polygon crosses the cell; the share of it that is walled off
    links: Ints
    table: Ints  # open addressing, from key to cell
    used: Ints  # one number: the cells made so far; it equals len(keys) once they have run out


def make_frame(middle: Point, size: float, period: Point) -> Frame:
    if period[0] == 0:
        offset = size * 2**BITS / 3  # a third of the way across, `middle` is clear of the cell edges at every level
        return Frame((middle[0] - offset, middle[1] - offset), (size, size), 1 << BITS, 1 << BITS, MOST_LEVELS)
    halvings = min(max(int(min(period) / size / 6).bit_length() - 1, 0), MOST_LEVELS)
    columns, rows = (min(max(round(side / size / 2**halvings), 1) << halvings, 1 << BITS) for side in period)
    return Frame((0.0, 0.0), (period[0] / columns, period[1] / rows), columns, rows, halvings + 1)


def make_cells(frame: Frame, capacity: int) -> Cells:
    table = np.zeros(2 << capacity.bit_length(), np.int32)
    keys, links = np.empty(capacity, np.int64), np.zeros((capacity, 7), np.int32)
    values, pressure, gates = np.zeros((capacity, 4)), np.zeros(capacity), np.zeros((capacity, 3))
    return Cells(frame, keys, values, pressure, gates, links, table, np.ones(1, np.int64))


@inline
def address(key: int) -> tuple[int, int, int]:
    """Level, column and row."""
    return key >> 2 * BITS, key & (1 << BITS) - 1, key >> BITS & (1 << BITS) - 1


@inline
def _repeated(index: int, count: int) -> int:
    return index if 0 <= index < count else index % count


@subroutine
def cell_at(cells: Cells, level: int, column: int, row: int) -> int:
    """The cell with this address, made if need be; NOWHERE once they have run out."""
    column, row = _repeated(column, cells.frame.columns >> level), _repeated(row, cells.frame.rows >> level)
    key = level << 2 * BITS | row << BITS | column
    tile = key & ~(3 << BITS | 3)  # 4 x 4 cells share a cache line of the table
    slot = int64(uint64(tile ^ tile >> 31) * uint64(0x9E3779B97F4A7C15) >> uint64(33)) ^ (row & 3) << 2 ^ column & 3
    while True:
        slot &= len(cells.table) - 1
        cell = int64(cells.table[uint64(slot)])
        if cell == NOWHERE:
            break
        if cells.keys[uint64(cell)] == key:
            return cell
        slot += 17
    cell = cells.used[0]
    if cell == len(cells.keys):
        return NOWHERE
    cells.table[slot], cells.keys[cell], cells.used[0] = cell, key, cell + 1
    return cell


@inline
def frame_position(frame: Frame, x: float, y: float) -> Point:
    """A point in finest cells from the origin."""
    return (x - frame.origin[0]) * (1 / frame.size[0]), (y - frame.origin[1]) * (1 / frame.size[1])


@inline
def plane_position(frame: Frame, across: float, up: float) -> Point:
    return frame.origin[0] + across * frame.size[0], frame.origin[1] + up * frame.size[1]


@inline
def place_in_cell(frame: Frame, level: int, x: float, y: float) -> Point:
    """Where a point lies in its cell, from 0 to 1 on each axis."""
    across, up = frame_position(frame, x, y)
    across, up = across / (1 << level), up / (1 << level)
    return across - np.floor(across), up - np.floor(up)


@kernel
def deposit(cells: Cells, xy: Floats, radius: Floats, calm: Mask, holder: Ints) -> None:
    """Add each circle's area to the finest cell that holds its centre, and note that cell."""
    frame = cells.frame
    for i in range(len(radius)):
        column = cell_of(xy[i, 0] - frame.origin[0], 1 / frame.size[0])
        row = cell_of(xy[i, 1] - frame.origin[1], 1 / frame.size[1])
        holder[i] = cell = cell_at(cells, 0, column, row)
        area = math.pi / (frame.size[0] * frame.size[1]) * radius[i] * radius[i]
        cells.values[uint64(cell), AREA] += area
        cells.values[uint64(cell), CALM] += area * calm[i]
