"""Keeping the list of candidates when circles come and go."""

import numpy as np

from jostle._jit import int64, uint32, uint64
from jostle._live.candidates import GONE, Candidates
from jostle._live.direct import direct_kernel
from jostle._live.state import Pairs
from jostle._live.sweeps import PINNED, Berths
from jostle._live.zoning import Zoning, zones_for
from jostle._neighbours.grid import Grid, R, X, Y
from jostle._types import Ints

type _Seats = tuple[Ints, Berths, Ints]  # for each slot: its row, its berth and its zone


def renumbered(old: Candidates, old_ids: Ints, ids: Ints) -> tuple[Candidates, Ints | None]:
    """The circles that are left keep their order, berths, zones and forces. New ones come last, with no berth.

    Also returns the new row of each old one, unless a pin is gone.
    """
    (pairs, zoning, old_berths, _, grid, kinds), count = old, len(ids)
    row_now, slot_now = np.empty(len(old_ids), np.int32), np.empty(len(old_ids) + 1, np.int32)
    order, slot_of, zone_of = np.empty(count, np.uint32), np.empty(count, np.uint32), np.zeros(count + 1, np.uint8)
    berths, starts = Berths(np.empty((count, 3)), np.zeros(count, np.uint8)), zoning.starts.copy()
    seats = (pairs.order, old_berths, zoning.zone_of), (order, berths, zone_of)
    pins_stay = _follow_circles(old_ids, ids, *seats, slot_of, row_now, slot_now)
    new = Pairs(np.empty_like(pairs.slots), np.empty_like(pairs.force), order)
    circle_pairs, end = _follow_pairs(pairs, zoning.circle_pairs, slot_now, starts, new)
    grid = Grid(slot_now.take(grid.order), *grid[1:]) if grid and len(starts) - 2 == zones_for(count) else None
    new, zoning = Pairs(new.slots[:end], new.force[:end], order), Zoning(starts, circle_pairs, zone_of)
    return Candidates(new, zoning, berths, slot_of, grid, kinds), row_now if pins_stay else None


@direct_kernel
def _follow_circles(
    old_ids: Ints, ids: Ints, old: _Seats, new: _Seats, slot_of: Ints, row_now: Ints, slot_now: Ints
) -> bool:
    """Returns whether all pins stay."""
    (old_order, old_berths, old_zones), (order, berths, zones), left, pins_stay = old, new, uint64(0), True
    for was in range(uint64(len(old_ids))):
        if left < len(ids) and ids[left] == old_ids[was]:
            row_now[was], left = left, left + uint64(1)
        else:
            row_now[was] = GONE
    slot, slot_now[GONE] = uint64(0), GONE
    for was in range(uint64(len(old_ids))):
        row = row_now[old_order[was]]
        if row == GONE:
            slot_now[was], pins_stay = GONE, pins_stay and old_berths.flags[was] < PINNED
            continue
        order[slot], slot_of[uint32(row)], slot_now[was] = row, slot, slot
        berths.flags[slot], zones[slot] = old_berths.flags[was], old_zones[was]
        for column in range(3):
            berths.disks[slot, column] = old_berths.disks[was, column]
        slot += uint64(1)
    for slot in range(left, uint64(len(ids))):
        order[slot] = slot_of[slot] = slot
        berths.disks[slot, X], berths.disks[slot, Y], berths.disks[slot, R] = 0.0, 0.0, -np.inf
    return pins_stay


@direct_kernel
def _follow_pairs(old: Pairs, circle_pairs: int, slot_now: Ints, starts: Ints, new: Pairs) -> tuple[int, int]:
    """Moves `starts` to match. Returns where the pairs of two circles end, and where all do."""
    start, at, at_walls, shift = 0, uint64(0), 0, len(new.order) - len(old.order)
    for part in range(1, len(starts)):
        for pair in range(uint64(start), uint64(starts[part])):
            a, b = slot_now[old.slots[pair, 0]], old.slots[pair, 1]
            other = slot_now[b] if pair < circle_pairs else b + shift
            new.slots[at, 0], new.slots[at, 1] = a, other
            new.force[at, 0], new.force[at, 1] = old.force[pair, 0], old.force[pair, 1]
            at += uint64(min(a, other) >= 0)
            at_walls += (pair >= circle_pairs) & (a >= 0)
        start, starts[part] = starts[part], at
    return int64(at) - at_walls, int64(at)
