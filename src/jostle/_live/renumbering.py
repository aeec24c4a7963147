"""Keeping the list of candidates when circles come and go."""

import numpy as np

from jostle._jit import int64, uint32, uint64
from jostle._live.candidates import Candidates
from jostle._live.direct import direct_kernel
from jostle._live.state import Pairs
from jostle._live.sweeps import PINNED, Berths
from jostle._live.zoning import Zoning
from jostle._neighbours.grid import PADDING
from jostle._types import Ints


def renumbered(old: Candidates, old_ids: Ints, ids: Ints) -> tuple[Candidates, Ints | None]:
    """The circles that are left keep their order, berths, zones and forces. New ones come last, with no berth.

    Also returns the new row of each old one, unless a pin is gone.
    """
    count, pairs = len(ids), len(old.pairs.slots)
    row_now, slot_now = np.empty(len(old_ids), np.int32), np.empty(len(old_ids), np.int32)
    order, slot_of, zone_of = np.empty(count, np.uint32), np.empty(count, np.uint32), np.empty(count + 1, np.uint8)
    berths = Berths(np.empty((count + PADDING, 3)), np.empty(count, np.uint8))
    new, starts = Pairs(np.empty((pairs, 2), np.uint32), np.empty((pairs, 2)), order), old.zoning.starts.copy()
    pins_stay = _follow_circles(old, old_ids, ids, row_now, slot_now, order, slot_of, berths, zone_of)
    circle_pairs, end = _follow_pairs(old.pairs, old.zoning.circle_pairs, slot_now, starts, new)
    new, zoning = Pairs(new.slots[:end], new.force[:end], order), Zoning(starts, circle_pairs, zone_of)
    return Candidates(new, zoning, berths, slot_of, old.is_complete), row_now if pins_stay else None


@direct_kernel
def _follow_circles(
    old: Candidates,
    old_ids: Ints,
    ids: Ints,
    row_now: Ints,
    slot_now: Ints,
    order: Ints,
    slot_of: Ints,
    berths: Berths,
    zone_of: Ints,
) -> bool:
    """-1 stands for the row and the slot of a circle that is gone. Returns whether all pins stay."""
    left, pins_stay = uint64(0), True
    for was in range(uint64(len(old_ids))):
        if left < len(ids) and ids[left] == old_ids[was]:
            row_now[was], left = left, left + uint64(1)
        else:
            row_now[was] = -1
    slot = uint64(0)
    for was in range(uint64(len(old_ids))):
        row = row_now[old.pairs.order[was]]
        if row < 0:
            slot_now[was], pins_stay = -1, pins_stay and old.berths.flags[was] < PINNED
            continue
        order[slot], slot_of[uint32(row)], slot_now[was] = row, slot, slot
        berths.flags[slot], zone_of[slot] = old.berths.flags[was], old.zoning.zone_of[was]
        for column in range(3):
            berths.disks[slot, column] = old.berths.disks[was, column]
        slot += uint64(1)
    for slot in range(left, uint64(len(ids))):
        order[slot], slot_of[slot], berths.flags[slot], zone_of[slot] = slot, slot, 0, 0
    zone_of[len(ids)] = 0
    for slot in range(left, uint64(len(berths.disks))):
        berths.disks[slot, 0], berths.disks[slot, 1], berths.disks[slot, 2] = 0.0, 0.0, -np.inf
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
