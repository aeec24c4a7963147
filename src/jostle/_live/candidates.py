"""The list of pairs that may collide. One search serves for as many steps as the circles stay in their berths."""

from typing import NamedTuple

import numpy as np

from jostle._containers.tree import edges_near, nearest_edge
from jostle._containers.walls import BOX, DISK, Walls, is_clear
from jostle._jit import inline, subroutine, uint32, uint64
from jostle._live.direct import direct_kernel
from jostle._live.kinds import ONE_KIND, Kinds
from jostle._live.state import Bodies, Pairs
from jostle._live.sweeps import NEAR_WALL, PINNED, Berths
from jostle._live.workspace import Loaded, Workspace, new_loaded
from jostle._live.zoning import Zoning, zoned
from jostle._neighbours.grid import Grid, R, X, Y
from jostle._threads import run_ranges
from jostle._types import Floats, Ints

GONE = -1  # in place of the slot or the row of a circle that was removed

# A circle feels a finer outline through a sample of its edges, and the guard sees to the rest.
_EDGES, _MOST_EDGES = 32, 256  # for one circle: where they are far shorter than its radius, and anywhere
_SPARE_EDGES = 200_000  # for the whole world, beyond _EDGES a circle
_FINE = 0.35  # radii; a longer edge is dropped only for want of room


class Candidates(NamedTuple):
    pairs: Pairs
    zoning: Zoning
    berths: Berths
    slot_of: Ints  # the slot of each row
    grid: Grid | None  # if the list may be amended: of the last whole search, with today's slots or GONE as its order
    kinds: Kinds = ONE_KIND  # pairs of those that do not meet are left out


def no_candidates() -> Candidates:
    """For a world with no circles."""
    rows, berths = np.empty(0, np.uint32), Berths(np.empty((0, 3)), np.empty(0, np.uint8))
    zoning = Zoning(np.zeros(3, np.int64), 0, np.zeros(1, np.uint8))
    return Candidates(Pairs(np.empty((0, 2), np.uint32), np.empty((0, 2)), rows), zoning, berths, rows, None)


def list_candidates(
    grid: Grid, shares: list[Ints], is_complete: bool, walls: Walls, work: Workspace, old_order: Ints
) -> Candidates:
    """The outcome of a search among berths that were given in the old slots. The bodies move to the new ones.

    The forces are left for the caller to fill in. A list that is only a sample must not be amended, as the pairs that
    it missed would never be found.
    """
    count = len(grid.order)
    berths = Berths(grid.disks, np.empty(count, np.uint8))
    order, slot_of = np.empty(count, np.uint32), np.empty(count, np.uint32)
    new = new_loaded(count)

    def renumber(start: int, stop: int) -> Ints:
        _renumber(grid.order, old_order, work.loaded, new, order, slot_of, berths.flags, start, stop)
        return wall_pairs(walls, new.bodies, berths, np.arange(start, stop))

    at_walls, work.loaded = run_ranges(renumber, count), new
    slots, zoning = zoned(grid, shares, at_walls)
    shares.clear()  # before the forces take their room
    kept = Grid(np.arange(count, dtype=np.int32), *grid[1:]) if is_complete else None
    return Candidates(Pairs(slots, np.empty((len(slots), 2)), order), zoning, berths, slot_of, kept)


@direct_kernel
def _renumber(
    old_slots: Ints,
    old_order: Ints,
    old: Loaded,
    new: Loaded,
    order: Ints,
    slot_of: Ints,
    flags: Ints,
    start: int,
    stop: int,
) -> None:
    for slot in range(uint64(start), uint64(stop)):
        was = uint32(old_slots[slot])
        order[slot], slot_of[old_order[was]] = old_order[was], slot
        new.bodies[slot], flags[slot] = old.bodies[was], PINNED * (old.bodies[was].weight == 0)
        for column in range(3):
            new.sweeps[slot, column] = old.sweeps[was, column]


def wall_pairs(walls: Walls, bodies: Bodies, berths: Berths, slots: Ints) -> Ints:
    """The pairs of these slots with the walls that their berths touch. Those berths are flagged."""
    near, room = np.empty(len(walls.edges) + 1, np.int32), len(slots) // 4 + 256
    while (found := _list_walls(walls, bodies, berths, slots, near, out := np.empty((room, 2), np.uint32))) > room:
        room = found
    return out[:found]


@inline
def _walls_near(walls: Walls, x: float, y: float, reach: float, r: float, most: int, near: Ints) -> int:
    """Write the walls of a disk or a polygon that the berth of a circle touches."""
    if is_clear(walls, x, y, reach):
        return 0
    if walls.kind == DISK:
        near[0] = 0
        return 1
    found = edges_near(walls.tree, x, y, reach, near)
    kept = _thin_out(walls.edges, near[:found], 1 / (_FINE * r), most) if found > _EDGES else found
    if kept == found:
        return found
    near[kept] = nearest_edge(walls.tree, x, y)
    return kept + 1


@inline
def _extent(edges: Floats, edge: int, per_fine: float) -> float:
    """Its length, roughly, as a share of a fine edge's and at most 1."""
    return min(max(abs(edges[edge, 2] - edges[edge, 0]), abs(edges[edge, 3] - edges[edge, 1])) * per_fine, 1.0)


@subroutine
def _thin_out(edges: Floats, near: Ints, per_fine: float, most: int) -> int:
    """Move a sample to the front, spread evenly by length. Returns its size."""
    total = 0.0
    for edge in near:
        total += _extent(edges, edge, per_fine)
    rate, due, kept = min(max(total, _EDGES), most) / total, 0.0, 0
    for edge in near:
        due += min(rate * _extent(edges, edge, per_fine), 1.0)
        near[kept] = edge
        kept += due >= kept + 0.5
    return kept


@inline
def _append(out: Ints, found: int, a: int, b: int) -> int:
    if found < len(out):
        out[found, 0], out[found, 1] = a, b
    return found + 1


@direct_kernel
def _list_walls(walls: Walls, bodies: Bodies, berths: Berths, slots: Ints, near: Ints, out: Ints) -> int:
    """Count the pairs of a circle and a wall, and write those that `out` has room for."""
    count, found = len(berths.flags), 0
    most = min(_EDGES + _SPARE_EDGES // max(count, 1), _MOST_EDGES)
    xmin, ymin, xmax, ymax = walls.bounds
    for slot in slots:
        x, y, reach = berths.disks[slot, X], berths.disks[slot, Y], berths.disks[slot, R]
        if berths.flags[slot] & PINNED:
            continue
        if walls.kind == BOX:
            clearances = x - xmin, y - ymin, xmax - x, ymax - y
            if min(clearances) >= reach:
                continue
            for side in range(4):
                if clearances[side] < reach:
                    found = _append(out, found, slot, count + side)
        else:
            touched = _walls_near(walls, x, y, reach, bodies[slot].r, most, near)
            if touched == 0 and is_clear(walls, x, y, reach):
                continue
            for k in range(touched):
                found = _append(out, found, slot, count + near[k])
        berths.flags[slot] |= NEAR_WALL
    return found
