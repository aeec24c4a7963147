"""Amend the list of candidates for a few circles that have left their berths, come or gone, and spare a whole search.

New pairs join the seam, so the zones stay as they are.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from jostle._containers.walls import Walls
from jostle._geometry import wrap
from jostle._jit import int64, uint32, uint64
from jostle._live.candidates import Candidates, Moorings, unsorted, wall_pairs
from jostle._live.carrying import Former, carry_forces
from jostle._live.direct import direct_kernel
from jostle._live.state import NOWHERE, Pairs, Rules
from jostle._live.sweeps import PINNED, ROAMING, Berths, Room, widen
from jostle._live.workspace import Workspace
from jostle._live.zoning import Zoning, one_zone, zones_for
from jostle._neighbours.grid import Grid, R, X, Y, build_grid
from jostle._neighbours.nearby import gather
from jostle._types import Ints, Mask

_GONE = -1  # in place of a slot
# For each circle of the world; beyond any of these, a whole search is the better way.
_MOST_ASTRAY, _MOST_ROAMING = 0.03, 0.1  # new berths: now, and since the last search
_MOST_WORK, _MOST_PAIRS = 2.0, 0.5  # cells and answers of searches; new pairs
_SPARE = 256  # pairs with a force, beyond as many as there are new ones: those that teleports have parted


class _Moves(NamedTuple):
    slots: Ints
    berths: Berths  # a new one for each
    mask: Mask  # of those slots


def moored(found: Candidates, grid: Grid) -> Candidates:
    """The outcome of a search, with what it takes to amend it."""
    slots = np.arange(len(grid.order), dtype=np.int32)
    return found._replace(moorings=Moorings(grid._replace(order=slots), slots[:0]))


@cache
def load_kernels() -> None:
    """So that a game does not freeze when its list is first amended."""
    listed = moored(unsorted(1), build_grid(np.zeros((1, 2)), np.ones(1)))
    moves = _Moves(np.empty(0, np.intp), unsorted(0).berths, np.zeros(1, np.bool_))
    if renumbered := followed(Former(listed, None), 1):
        _moved(renumbered, listed, moves, np.empty((0, 2), np.uint32))


def followed(former: Former, count: int) -> Candidates | None:
    """As `unsorted`, but the circles that are left keep their order, berths and zones. None if that is of no use."""
    old = former.listed
    if old.moorings is None or zones_for(count) != zones_for(len(old.slot_of)):
        return None
    pairs, zoning, berths, slot_of, _ = unsorted(count)
    slot_of, zone_of = slot_of.copy(), np.zeros(count + 1, np.uint8)
    slot_now = np.full(len(old.slot_of) + 1, _GONE, np.int32)  # the last is what _GONE itself becomes
    _follow(former.rows_by_slot(), old.berths, old.zoning.zone_of, pairs.order, slot_of, berths, zone_of, slot_now)
    grid = old.moorings.grid._replace(order=slot_now.take(old.moorings.grid.order))
    return Candidates(pairs, zoning._replace(zone_of=zone_of), berths, slot_of, Moorings(grid, slot_now))


@direct_kernel
def _follow(
    rows: Ints, old: Berths, old_zones: Ints, order: Ints, slot_of: Ints, new: Berths, zones: Ints, slot_now: Ints
) -> None:
    slot = uint64(0)
    for was in range(uint64(len(rows))):
        if rows[was] != NOWHERE:
            order[slot], slot_of[rows[was]], slot_now[was] = rows[was], slot, slot
            new.flags[slot], zones[slot] = old.flags[was], old_zones[was]
            for column in range(3):
                new.disks[slot, column] = old.disks[was, column]
            slot += uint64(1)


def amended(
    listed: Candidates, former: Candidates, walls: Walls, rules: Rules, work: Workspace, room: Room
) -> Candidates | None:
    """With new berths for those astray, unless that is too much work. `listed` is `former`, or `followed` from it."""
    count = len(work.astray)
    if listed.moorings is None or np.count_nonzero(work.astray) > _MOST_ASTRAY * count:
        return None
    if np.count_nonzero(listed.berths.flags & ROAMING) > _MOST_ROAMING * count:
        return None
    slots = np.flatnonzero(work.astray)
    bodies, xy, r = work.loaded.bodies.take(slots), np.empty((len(slots), 2)), np.empty(len(slots))
    widen(bodies, rules, work.loaded.sweeps.take(slots, axis=0), room, xy, r)
    berths = Berths(np.column_stack([wrap(xy, rules.period), r]), (bodies["weight"] == 0) * np.uint8(PINNED))
    at_walls = wall_pairs(walls, berths, 0, len(slots))
    at_walls[:, 0], at_walls[:, 1] = slots[at_walls[:, 0]], at_walls[:, 1] + (count - len(slots))
    return _moved(listed, former, _Moves(slots, berths, work.astray), at_walls)


def _moved(listed: Candidates, former: Candidates, moves: _Moves, at_walls: Ints) -> Candidates | None:
    assert listed.moorings is not None
    grid, slot_now = listed.moorings
    berths = Berths(listed.berths.disks.copy(), listed.berths.flags.copy())
    berths.disks[moves.slots], berths.flags[moves.slots] = moves.berths.disks, moves.berths.flags | ROAMING
    if (found := _pairs_of(moves, berths, grid)) is None:
        return None
    pairs, zoning = _spliced(former, slot_now, moves.mask, found, at_walls, listed)
    return Candidates(pairs, zoning, berths, listed.slot_of, Moorings(grid, np.empty(0, np.int32)))


def _pairs_of(moves: _Moves, berths: Berths, searched: Grid) -> Ints | None:
    """The pairs of berths that meet, and of which one or both are new."""
    count, roamers = len(moves.mask), np.flatnonzero(is_roaming := (berths.flags & ROAMING) != 0).astype(np.int32)
    disks = berths.disks.take(roamers, axis=0)
    roaming = build_grid(disks[:, :R].copy(), disks[:, R].copy(), 0.0, searched.period)
    pairs, near = np.empty((int(_MOST_PAIRS * count), 2), np.uint32), np.empty(count, np.int32)
    found = _meet(searched, moves, is_roaming, False, near, pairs, 0)
    if found >= 0:
        found = _meet(roaming._replace(order=roamers[roaming.order]), moves, moves.mask, True, near, pairs, found)
    return pairs[:found] if found >= 0 else None


@direct_kernel
def _meet(grid: Grid, moves: _Moves, passed: Mask, or_higher: bool, near: Ints, pairs: Ints, found: int) -> int:
    """Write more pairs, with the slots of a grid that are not `passed`. Returns how many in all, or -1 to give up."""
    work, disks = _MOST_WORK * len(passed), moves.berths.disks
    for k in range(len(moves.slots)):
        for level in grid.levels:
            work -= min(math.pi * (disks[k, R] * level.cells_per_unit) ** 2, level.size)
        answers = gather(grid, disks[k, X], disks[k, Y], disks[k, R], near) if work > 0 else 0
        work -= answers
        if work <= 0 or found + answers > len(pairs):
            return -1
        for answer in range(answers):
            slot, other = moves.slots[k], grid.order[near[answer]]
            pairs[found, 0], pairs[found, 1] = slot, other
            found += other != _GONE and (not passed[other] or (or_higher and other > slot))
    return found


def _spliced(
    former: Candidates, slot_now: Ints, moving: Mask, found: Ints, at_walls: Ints, listed: Candidates
) -> tuple[Pairs, Zoning]:
    """The former pairs whose berths stay, with those `found` at the end of the seam and those `at_walls` last."""
    old, (starts, circle_pairs, _) = former.pairs, former.zoning
    order, zone_of = listed.pairs.order, listed.zoning.zone_of
    room = len(old.slots) + len(found) + len(at_walls)
    new = Pairs(np.empty((room, 2), np.uint32), np.empty((room, 2)), order)
    borders = np.array([*starts[:-1].tolist(), circle_pairs, len(old.slots)])
    loads = Pairs(np.empty((most := len(found) + len(at_walls) + _SPARE, 2), np.uint32), np.empty((most, 2)), order)
    loaded = _keep(old, slot_now, moving, len(found), borders, new, loads)
    *firsts, circle_pairs, kept = borders.tolist()
    fresh = Pairs(slots := np.concatenate([found, at_walls]), np.zeros((len(slots), 2)), order)
    if loaded:
        loads = Pairs(loads.slots[:loaded], loads.force[:loaded], order)
        carry_forces(loads, one_zone(loaded), np.arange(len(order), dtype=np.uint32), fresh)
    end = kept + len(at_walls)
    for column, more in (new.slots, fresh.slots), (new.force, fresh.force):
        column[circle_pairs - len(found) : circle_pairs], column[kept:end] = more[: len(found)], more[len(found) :]
    return Pairs(new.slots[:end], new.force[:end], order), Zoning(np.array([*firsts, end]), circle_pairs, zone_of)


@direct_kernel
def _keep(old: Pairs, slot_now: Ints, moving: Mask, hole: int, borders: Ints, new: Pairs, loads: Pairs) -> int:
    """Copy the pairs whose berths stay, leave a `hole` before those with walls, and move the `borders` to match.

    Pairs of `moving` slots that bear a force go to `loads`, while there is room. Returns how many.
    """
    old_count, count, loaded, start, at = uint32(len(old.order)), len(moving), 0, 0, uint64(0)
    for part in range(1, len(borders)):
        with_walls = part == len(borders) - 1
        for pair in range(uint64(start), uint64(borders[part])):
            a, b = int64(old.slots[pair, 0]), int64(old.slots[pair, 1])
            if len(slot_now):
                a, b = slot_now[uint64(a)], b - old_count + count if with_walls else slot_now[uint64(b)]
                if min(a, b) == _GONE:
                    continue
            if not moving[uint64(a)] | moving[uint64(a if with_walls else b)]:
                new.slots[at, 0], new.slots[at, 1] = a, b
                new.force[at, 0], new.force[at, 1] = old.force[pair, 0], old.force[pair, 1]
                at += uint64(1)
            elif old.force[pair, 0] != 0 and loaded < len(loads.slots):
                loads.slots[loaded, 0], loads.slots[loaded, 1] = a, b
                loads.force[loaded, 0], loads.force[loaded, 1] = old.force[pair, 0], old.force[pair, 1]
                loaded += 1
        at += uint64(hole * (part == len(borders) - 2))
        start, borders[part] = borders[part], at
    return loaded
