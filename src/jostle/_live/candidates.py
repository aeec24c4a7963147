"""The list of pairs that may collide. One search serves for as many steps as the circles stay in their berths."""

from typing import NamedTuple

import numpy as np

from jostle._containers.walls import BOX, DISK, Walls, edges_near, is_clear, nearest_edge
from jostle._jit import inline
from jostle._live.direct import direct_kernel
from jostle._live.state import Bodies, Index, Pairs
from jostle._live.sweeps import NEAR_WALL, PINNED, Berths
from jostle._live.teamwork import MOST_PARTS
from jostle._neighbours.grid import Grid, R, X, Y
from jostle._types import Floats, Ints

NOWHERE = 2**32 - 1  # in place of a slot, a row or a pair
_SMALLEST_SPLIT = 2000  # circles; with fewer, waking a second thread takes as long as it saves
_MOST_EDGES = 32  # for one circle; it feels a finer outline through a sample, and the guard sees to the rest


class Candidates(NamedTuple):
    pairs: Pairs
    circle_pairs: int  # the first so many pairs are of two circles
    berths: Berths
    slot_of: Ints  # the slot of each row
    zone_of: Ints  # for each slot and the walls: a band of the world that one thread can solve
    zones: int


class Adjacency(NamedTuple):
    """The pairs of slot s are listed[starts[s] : starts[s + 1]]."""

    starts: Ints
    listed: Ints


def unsorted(count: int) -> Candidates:
    """Slots in the order of rows, with berths that hold nothing."""
    rows = np.arange(count, dtype=np.uint32)
    berths = Berths(np.zeros((count, 3)), np.full(count, PINNED, np.uint8))
    return Candidates(
        Pairs(np.empty((0, 2), np.uint32), np.empty((0, 2)), rows), 0, berths, rows, np.zeros(1, np.uint8), 1
    )


def list_candidates(grid: Grid, shares: list[Ints], walls: Walls, bodies: Bodies, before: Candidates) -> Candidates:
    """The outcome of a search among berths that were given in the slots of `before`, as `bodies` is."""
    count = len(grid.order)
    berths = Berths(grid.disks, np.empty(count, np.uint8))
    order, slot_of = np.empty(count, np.uint32), np.empty(count, np.uint32)
    _renumber(grid.order, before.pairs.order, bodies, order, slot_of, berths.flags)
    near, room = np.empty(len(walls.edges) + 1, np.int32), len(before.pairs.slots) - before.circle_pairs + 64
    while (found := _list_walls(walls, berths, near, at_walls := np.empty((2 * room, 2), np.int32))) > len(at_walls):
        room = found
    slots = np.concatenate([*shares, at_walls[:found]]).view(np.uint32)
    pairs = Pairs(slots, np.zeros((len(slots), 2)), order)
    return Candidates(pairs, len(slots) - found, berths, slot_of, *_zones(grid))


def zones_for(count: int) -> int:
    zones = 1
    while zones < MOST_PARTS and count >= _SMALLEST_SPLIT * zones**4:
        zones *= 2
    return zones


def _zones(grid: Grid) -> tuple[Ints, int]:
    """Each level of the grid is sorted by height, so equal shares of the levels are bands."""
    zone_of, zones = np.zeros(len(grid.order) + 1, np.uint8), zones_for(len(grid.order))
    for level in grid.levels if zones > 1 else ():
        for zone in range(1, zones):
            zone_of[level["first"] + level["count"] * zone // zones : level["first"] + level["count"]] = zone
    return zone_of, zones


@direct_kernel
def _renumber(sorted_slots: Ints, old_order: Ints, bodies: Bodies, order: Ints, slot_of: Ints, flags: Ints) -> None:
    for slot in range(len(order)):
        old = np.uint32(sorted_slots[slot])
        order[slot], slot_of[old_order[old]] = old_order[old], slot
        flags[slot] = PINNED * (bodies[old].weight == 0)


@inline
def _walls_near(walls: Walls, x: float, y: float, reach: float, near: Ints) -> int:
    """Write the walls of a disk or a polygon that a berth touches."""
    if is_clear(walls, x, y, reach):
        return 0
    if walls.kind == DISK:
        near[0] = 0
        return 1
    found = edges_near(walls, x, y, reach, near)
    if found <= _MOST_EDGES:
        return found
    for k in range(_MOST_EDGES):
        near[k] = near[k * found // _MOST_EDGES]
    near[_MOST_EDGES] = nearest_edge(walls, x, y)
    return _MOST_EDGES + 1


@inline
def _append(out: Ints, found: int, a: int, b: int) -> int:
    if found < len(out):
        out[found, 0], out[found, 1] = a, b
    return found + 1


@direct_kernel
def _list_walls(walls: Walls, berths: Berths, near: Ints, out: Ints) -> int:
    """Count the pairs of a circle and a wall, and write those that `out` has room for."""
    count, found = len(berths.flags), 0
    xmin, ymin, xmax, ymax = walls.bounds
    for slot in range(count):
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
            touched = _walls_near(walls, x, y, reach, near)
            if touched == 0 and is_clear(walls, x, y, reach):
                continue
            for k in range(touched):
                found = _append(out, found, slot, count + near[k])
        berths.flags[slot] |= NEAR_WALL
    return found


def carry_forces(old: Pairs, new: Candidates, row_now: Ints | None) -> None:
    """Give each new pair the force that it bore in the old list. `row_now` maps the old rows, if they have changed."""
    rows = old.order if row_now is None else row_now[old.order]
    heads, following = np.empty(len(new.slot_of), np.uint32), np.empty(len(new.pairs.slots), np.uint32)
    _carry(old.slots, old.force, rows, new.slot_of, new.pairs, heads, following)


@direct_kernel
def _carry(slots: Ints, force: Floats, rows: Ints, slot_of: Ints, new: Pairs, heads: Ints, following: Ints) -> None:
    for slot in range(len(heads)):
        heads[slot] = NOWHERE
    for pair in range(len(following)):  # chain the new pairs by their lower slot
        lower = min(new.slots[pair, 0], new.slots[pair, 1])
        following[pair], heads[lower] = heads[lower], pair
    for old in range(len(slots)):
        first, second = slots[old, 0], slots[old, 1]
        at_wall = second >= len(rows)
        if force[old, 0] == 0 or rows[first] == NOWHERE or (not at_wall and rows[second] == NOWHERE):
            continue
        a = slot_of[rows[first]]
        b = np.uint32(second - len(rows) + len(slot_of)) if at_wall else slot_of[rows[second]]
        link = heads[min(a, b)]
        while link != NOWHERE and max(new.slots[link, 0], new.slots[link, 1]) != max(a, b):
            link = following[link]
        if link != NOWHERE:  # swapping the ends turns both the normal and the tangent, so neither force changes sign
            new.force[link, 0], new.force[link, 1] = force[old, 0], force[old, 1]


def adjacency_of(pairs: Pairs) -> Adjacency:
    adjacency = Adjacency(np.zeros(len(pairs.order) + 2, np.uint32), np.empty(2 * len(pairs.slots), np.uint32))
    _list_by_slot(pairs.slots, *adjacency)
    return adjacency


@direct_kernel
def _list_by_slot(slots: Ints, starts: Ints, listed: Ints) -> None:
    walls: Index = np.uint32(len(starts) - 2)
    for pair in range(len(slots)):
        starts[slots[pair, 0]] += 1
        starts[min(slots[pair, 1], walls)] += 1
    for slot in range(1, len(starts)):
        starts[slot] += starts[slot - 1]
    for pair in range(len(slots)):
        for end in range(2):
            slot = min(slots[pair, end], walls)
            starts[slot] -= 1
            listed[starts[slot]] = pair
