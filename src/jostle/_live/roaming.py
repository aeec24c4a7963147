"""The new neighbours of new berths. A berth is *roaming* if it was given since the last search, or else *settled*."""

import math
from typing import Any

import numpy as np

from jostle._geometry import closer_than, nearest_image
from jostle._jit import inline, int64, uint64
from jostle._live.candidates import GONE
from jostle._live.direct import direct_kernel
from jostle._live.kinds import Kinds, kinds_met
from jostle._live.sweeps import KIND, ROAMING, Berths
from jostle._neighbours.grid import PADDING, Grid, R, X, Y
from jostle._neighbours.nearby import gather
from jostle._types import Floats, Ints, Mask, Point
from jostle._vectors import bits, load_triples, magnitude, smaller, splat

# For each circle of the world; beyond any of these, a whole search is the better way.
_MOST_TESTS = 40  # of a new berth with a roaming one
_MOST_WORK = 4.0  # cells and answers of searches
_MOST_NEW_PAIRS = 0.5

type _Roamers = tuple[Ints, Floats]  # their slots, and their berths with PADDING


def new_pairs(grid: Grid, kinds: Kinds, old: Floats, new: Berths, moving: Ints, astray: Mask, size: int) -> Ints | None:
    """The pairs whose new berths overlap and whose `old` ones did not. None if too much work for this `size`."""
    roaming = np.count_nonzero(new.flags & ROAMING)
    if roaming * len(moving) > _MOST_TESTS * size:
        return None
    roamers = np.empty(roaming, np.int32), np.empty((roaming + PADDING, 3))
    near, out = np.empty(len(grid.order) + roaming + 1, np.int32), np.empty((int(_MOST_NEW_PAIRS * size), 2), np.uint32)
    found = _meet(grid, kinds, old, new, moving, astray, roamers, near, _MOST_WORK * size, out)
    return out[:found] if found >= 0 else None


@inline
def berths_overlap(disks: Floats, period: Point, a: int, b: int) -> bool:
    """Exactly as a whole search decides it."""
    dx, dy = nearest_image(disks[b, X] - disks[a, X], disks[b, Y] - disks[a, Y], period)
    return closer_than(dx, dy, disks[a, R] + disks[b, R])


@inline
def _list_roamers(berths: Berths, roamers: _Roamers) -> None:
    (slots, disks), count = roamers, 0
    for slot in range(len(berths.flags)):
        if berths.flags[slot] & ROAMING:
            slots[count], disks[count, X], disks[count, Y] = slot, berths.disks[slot, X], berths.disks[slot, Y]
            disks[count, R], count = berths.disks[slot, R], count + 1
    disks[count:] = math.nan


@inline
def _is_near(offset: Any, reach: Any, period: float) -> Any:
    distance = magnitude(offset)
    return smaller(distance, splat(period or math.inf) - distance) < reach


@inline
def _roamers_near(roamers: _Roamers, period: Point, x: float, y: float, r: float, near: Ints, found: int) -> int:
    """Append the slots of the roaming berths whose squares overlap this one's. They are too few to be worth a grid."""
    slots, disks = roamers
    for first in range(0, len(slots), PADDING):
        other_x, other_y, other_r = load_triples(disks, first)
        reach = other_r + splat(r)
        hits = bits(_is_near(other_x - splat(x), reach, period[0]) & _is_near(other_y - splat(y), reach, period[1]))
        if hits:
            for lane in range(PADDING):
                near[uint64(found)] = slots[uint64(min(first + lane, len(slots) - 1))]
                found += hits >> lane & 1
    return found


@inline
def _settlers_near(grid: Grid, meets: int, berths: Berths, slot: int, near: Ints) -> tuple[int, float]:
    """Write the slots of the settled berths of the kinds that this one `meets`. Returns how many, and the work."""
    (disks, flags), found, work = berths, 0, 0.0
    for k, level in enumerate(grid.levels):
        if meets >> level.kind & 1:
            part = Grid(grid.order, grid.disks, grid.levels[k : k + 1], grid.starts, grid.gap, grid.period)
            answers = near[found : found + gather(part, disks[slot, X], disks[slot, Y], disks[slot, R], near[found:])]
            work += len(answers) + min(math.pi * (disks[slot, R] * level.cells_per_unit) ** 2, level.size)
            for answer in answers:
                other = near[found] = grid.order[answer]
                found += (other != GONE) & (flags[other] & ROAMING == 0)
    return found, work


@direct_kernel
def _meet(
    grid: Grid,
    kinds: Kinds,
    old: Floats,
    new: Berths,
    moving: Ints,
    astray: Mask,
    roamers: _Roamers,
    near: Ints,
    work: float,
    out: Ints,
) -> int:
    """Returns how many pairs it wrote, or -1 to give up."""
    disks, period, found, last = new.disks, grid.period, uint64(0), uint64(len(out) - 1)
    _list_roamers(new, roamers)
    for k in range(len(moving)):
        slot = uint64(moving[k])
        meets = kinds_met(kinds, new.flags[slot] & KIND)
        settlers, cost = _settlers_near(grid, meets, new, slot, near) if len(roamers[0]) < len(astray) else (0, 0.0)
        answers = _roamers_near(roamers, period, disks[slot, X], disks[slot, Y], disks[slot, R], near, settlers)
        for answer in range(answers):
            other = uint64(near[answer])
            if meets >> (new.flags[other] & KIND) & 1:
                is_new = berths_overlap(disks, period, slot, other) > berths_overlap(old, period, slot, other)
                out[found, 0], out[found, 1] = slot, other
                found = min(found + uint64(is_new & ((other > slot) | (not astray[other]))), last)
        work -= cost + (answers - settlers) / PADDING
        if work < 0 or found == last:
            return -1
    return int64(found)
