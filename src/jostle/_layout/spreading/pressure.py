"""The pressure under which a crowd spreads no farther than it has to.

Area flows from cell to cell by the difference in pressure, so a cell ends with `area + laplacian(pressure)`. That must
not pass its room; the pressure is never negative; and it is 0 wherever room is left. This is an obstacle problem, and
its flow is the smallest that makes everything fit. Walls let nothing through, unless they are porous. Obstacles have
no room but do let the flow through, since circles may jump over them; for vast ones, see `solids`.

Gauss-Seidel sweeps carry news by one cell each, so the problem is solved on the coarsest cells first, and each answer
is the start for cells half as wide.
"""

import math
from typing import NamedTuple

import numpy as np

from jostle._containers.walls import Walls
from jostle._jit import inline, int64, kernel, subroutine, uint32, uint64
from jostle._layout.spreading.cells import (
    ACTIVE,
    AREA,
    CALM,
    CHILDREN,
    CLOSED,
    DOWN,
    LEFT,
    LINKED,
    MEASURED,
    NEW,
    NOWHERE,
    PARENT,
    ROOM,
    SPACE,
    STATE,
    WALLED,
    Cells,
    address,
    cell_at,
)
from jostle._layout.spreading.room import Demand, Obstacles, measure, measure_deposited
from jostle._types import Ints

AT_EASE = -1  # in place of a level: no cell is overfull

_SWEEPS = 24  # at each level; twice as many where cells are few, half where there are very many
_FAINT = 0.1  # of a typical excess; so faint a pressure is not followed deeper into an obstacle
_OVERSHOOT = 1.6  # of each Gauss-Seidel step
_SETTLED = 8.0  # over `most_cells`, a stuck share worth a few circles, which more sweeps need not remove
_STALLED = 0.02  # a stuck share that changes by less of itself is there to stay


class Solution(NamedTuple):
    level: int  # the finest solved
    trip: float  # about how many of its cells the crowded area has to travel
    stuck: float  # the share of that area which finds no way out


@inline
def pressure_beside(cells: Cells, cell: int, side: int) -> float:
    return cells.pressure[uint32(cells.links[uint64(cell), side])]


@inline
def opening(cells: Cells, cell: int, side: int) -> float:
    """How much of a face walls leave open. Without it, a corridor would conduct too well on coarse cells."""
    other = uint32(cells.links[uint64(cell), side])
    gate = cells.gates[uint32(cell) if side & 1 else other, side >> 1]
    # The gate is exact. But where it is shut, as between near islands, circles can still jump.
    return max(gate, 1 - max(cells.gates[uint64(cell), WALLED], cells.gates[other, WALLED]))


@inline
def outflow(cells: Cells, cell: int, side: int) -> float:
    return (cells.pressure[uint64(cell)] - pressure_beside(cells, cell, side)) * opening(cells, cell, side)


@inline
def _presses(cells: Cells, cell: int, faint: float) -> bool:
    values = cells.values
    return cells.pressure[cell] > (0.0 if values[cell, AREA] + values[cell, ROOM] > 0 else faint)


@inline
def _activate(cells: Cells, cell: int, active: Ints, count: int) -> int:
    if cells.links[cell, STATE] != MEASURED or cell == NOWHERE:
        return count
    cells.links[cell, STATE], active[count] = ACTIVE, cell
    return count + 1


@inline
def _balance(cells: Cells, cell: int, walls: Walls | None) -> None:
    around, faces = cells.values[cell, AREA] - cells.values[cell, ROOM], 0.0
    for side in range(4):
        share = 1.0 if walls is None else opening(cells, cell, side)
        around, faces = around + share * pressure_beside(cells, cell, side), faces + share
    cells.pressure[cell] = max(cells.pressure[cell] + _OVERSHOOT * (around / faces - cells.pressure[cell]), 0.0)


@subroutine
def _trip_and_stuck(cells: Cells, active: Ints, count: int) -> tuple[float, float]:
    flow, stuck, area = 0.0, 0.0, 1e-300
    for k in range(count):
        cell = int64(active[k])
        if cells.pressure[cell] > 0:
            area += cells.values[cell, AREA]
            left = cells.values[cell, AREA] - cells.values[cell, ROOM]
            for side in range(4):
                out = outflow(cells, cell, side)
                flow, left = flow + abs(out) / 2, left - out
            stuck += left
    return flow / area, stuck / area


@subroutine
def _inherit(cells: Cells, parent: int, quarter: int) -> int:
    """Make one quarter of a cell, with the pressure interpolated."""
    level, column, row = address(cells.keys[parent])
    child = cell_at(cells, level - 1, 2 * column + (quarter & 1), 2 * row + (quarter >> 1))
    beside = pressure_beside(cells, parent, LEFT + (quarter & 1)) + pressure_beside(
        cells, parent, DOWN + (quarter >> 1)
    )
    if child != NOWHERE:
        cells.pressure[child] = cells.pressure[parent] / 2 + beside / 4
    return child


@subroutine
def _coarsen(cells: Cells, demand: Demand, walls: Walls | None, obstacles: Obstacles, ends: Ints) -> int:
    """Add up ever coarser levels, noting where each one's cells end. Returns the last that has an overfull cell."""
    values, links = cells.values, cells.links
    level, ends[0], ends[1] = 0, NOWHERE + 1, cells.used[0]
    while True:
        overfull = False
        for cell in range(int64(ends[level]), int64(ends[level + 1])):
            if level:
                measure(cells, cell, demand, walls, obstacles)
            overfull |= values[cell, AREA] > values[cell, ROOM]
        if not overfull or level + 1 == cells.frame.levels:
            return level if overfull else level - 1
        for cell in range(ends[level], ends[level + 1]):
            _, column, row = address(cells.keys[cell])
            links[cell, PARENT] = parent = cell_at(cells, level + 1, column >> 1, row >> 1)
            links[parent, CHILDREN] |= 1 << (column & 1) + 2 * (row & 1)
            for total in (AREA, CALM, SPACE):
                values[parent, total] += values[cell, total]
        level += 1
        ends[level + 1] = cells.used[0]


@subroutine
def _link(
    cells: Cells, cell: int, demand: Demand, walls: Walls | None, obstacles: Obstacles, active: Ints, count: int
) -> int:
    """Join a cell that has come under pressure to the four around it, which become active."""
    links, (level, column, row) = cells.links, address(cells.keys[cell])
    links[cell, STATE] = LINKED
    for side in range(4):
        step = 2 * (side & 1) - 1
        other = int64(links[cell, side])
        if other == NOWHERE:
            other = cell_at(cells, level, column + step * (side < DOWN), row + step * (side >= DOWN))
        if links[other, STATE] == NEW:
            measure(cells, other, demand, walls, obstacles)
        if links[other, STATE] == CLOSED:
            links[cell, side] = cell  # its own pressure on both sides, so no flow
        else:
            links[cell, side], links[other, side ^ 1] = other, cell
            count = _activate(cells, other, active, count)
    return count


@subroutine
def _sweep(
    cells: Cells, demand: Demand, walls: Walls | None, obstacles: Obstacles, active: Ints, count: int, faint: float
) -> tuple[int, float, float]:
    """Solve one level. Returns how many cells are then active, the trip and the share stuck."""
    sweeps = 2 * _SWEEPS if count < 400 else _SWEEPS if count < 20_000 else _SWEEPS // 2
    patience, before = demand.patience, math.inf
    while True:
        for sweep in range(sweeps + 1):
            for k in range(count):
                cell = int64(uint32(active[k]))
                if sweep:
                    _balance(cells, cell, walls)
                if cells.links[cell, STATE] == ACTIVE and _presses(cells, cell, faint):
                    count = _link(cells, cell, demand, walls, obstacles, active, count)
        trip, stuck = _trip_and_stuck(cells, active, count)
        patience -= count * sweeps
        is_done = abs(stuck) * demand.most_cells < _SETTLED or abs(stuck - before) < _STALLED * abs(stuck)
        if is_done or patience < count * sweeps:
            return count, trip, stuck
        before = stuck


@subroutine
def _ground(cells: Cells, active: Ints, count: int) -> None:
    """In a container that seemed overfull the pressure rose everywhere, and finer cells would take long to lose it."""
    least = math.inf
    for k in range(count):
        least = min(least, cells.pressure[active[k]])
    for k in range(count if least else 0):
        cells.pressure[active[k]] -= least


@kernel
def _solve(
    cells: Cells, demand: Demand, walls: Walls | None, obstacles: Obstacles, scratch: Ints
) -> tuple[int, float, float]:
    values, links, ends = cells.values, cells.links, scratch[2]
    level, count, trip = _coarsen(cells, demand, walls, obstacles, ends), 0, 0.0
    faint = stuck = 0.0
    while level != AT_EASE and cells.used[0] < len(cells.keys):
        active, coarser, made = scratch[level & 1], scratch[1 - (level & 1)], cells.used[0]
        for k in range(4 * count):
            if _presses(cells, int64(coarser[k >> 2]), faint):
                child = _inherit(cells, coarser[k >> 2], k & 3)
                if links[child, STATE] == NEW:
                    measure(cells, child, demand, walls, obstacles)
        count, excess, overfull = 0, 0.0, 0
        for span in ((int64(ends[level]), int64(ends[level + 1])), (made, cells.used[0])):  # in the order of memory
            for cell in range(span[0], span[1]):
                over = values[cell, AREA] - values[cell, ROOM]
                if over > 0 or cells.pressure[cell] > 0:
                    count = _activate(cells, cell, active, count)
                    excess, overfull = excess + max(over, 0.0), overfull + (over > 0)
        faint = _FAINT * excess / max(overfull, 1)
        count, trip, stuck = _sweep(cells, demand, walls, obstacles, active, count, faint)
        if level == 0 or 2 * trip > demand.longest_trip or 4 * count > demand.most_cells:
            break
        _ground(cells, active, count)
        level -= 1
    return level, trip, stuck


def solve(cells: Cells, demand: Demand, walls: Walls | None, obstacles: Obstacles) -> Solution:
    """Solve for the area deposited."""
    measure_deposited(cells, demand, walls, obstacles)
    return Solution(*_solve(cells, demand, walls, obstacles, np.empty((3, len(cells.keys)), np.int32)))
