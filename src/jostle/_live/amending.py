"""Amend the list of candidates for the circles that have left their berths or have none, and spare a whole search."""

import numpy as np

from jostle._containers.walls import Walls
from jostle._geometry import wrapped
from jostle._jit import inline, int64, uint64
from jostle._live.candidates import Candidates, wall_pairs
from jostle._live.direct import direct_kernel
from jostle._live.roaming import berths_overlap, new_pairs
from jostle._live.state import Pairs, Rules
from jostle._live.sweeps import KIND, PINNED, ROAMING, Berths, Room, berth_radius
from jostle._live.workspace import Loaded
from jostle._live.zoning import Zoning
from jostle._neighbours.grid import R, X, Y
from jostle._types import Floats, Ints, Mask, Point

# For each circle of the world; beyond either, a whole search is the better way.
_MOST_ASTRAY = 0.05  # new berths
_MOST_IN_THE_SEAM = 0.15  # and for each pair. New pairs join the seam, which one thread works through.
_LEAST_SIZE = 2200  # circles that a smaller world counts as, since so much of its search is spent in Python


def amended(
    listed: Candidates, loaded: Loaded, astray: Mask, walls: Walls, rules: Rules, room: Room, limit: int
) -> Candidates | None:
    """With new berths for those astray, unless that is too much work or makes over `limit` pairs."""
    (old, (starts, circle_pairs, zone_of), (disks, flags), slot_of, grid, kinds), count = listed, len(astray)
    moving, size, in_the_seam = astray.nonzero()[0], max(count, _LEAST_SIZE), circle_pairs - starts.item(-2)
    if grid is None or len(moving) > _MOST_ASTRAY * size or in_the_seam > _MOST_IN_THE_SEAM * (count + circle_pairs):
        return None
    if not len(moving):
        return listed
    berths = Berths(disks.copy(), flags.copy())
    _give_berths(loaded, rules, room, moving, berths)
    found = new_pairs(grid, kinds, disks, berths, moving, astray, size)
    if found is None or circle_pairs + len(found) > limit:
        return None
    at_walls, starts = wall_pairs(walls, loaded.bodies, berths, moving), starts.copy()
    most = len(old.slots) + len(found) + len(at_walls)
    new = Pairs(np.empty((most, 2), np.uint32), np.empty((most, 2)), old.order)
    circle_pairs = _splice(old, circle_pairs, berths.disks, rules.period, astray, found, at_walls, starts, new)
    end = starts.item(-1)
    pairs = Pairs(new.slots[:end], new.force[:end], old.order)
    return Candidates(pairs, Zoning(starts, circle_pairs, zone_of), berths, slot_of, grid, kinds)


@direct_kernel
def _give_berths(loaded: Loaded, rules: Rules, room: Room, slots: Ints, berths: Berths) -> None:
    (bodies, sweeps), (disks, flags) = loaded, berths
    for slot in slots:
        disks[slot, X] = wrapped(sweeps[slot, X], rules.period[0])
        disks[slot, Y] = wrapped(sweeps[slot, Y], rules.period[1])
        disks[slot, R] = berth_radius(bodies[slot], sweeps[slot, R], rules, room)
        flags[slot] = flags[slot] & KIND | ROAMING | PINNED * (bodies[slot].weight == 0)


@inline
def _put(pairs: Pairs, at: int, slots: Ints, row: int, force: Point) -> None:
    pairs.slots[at, 0], pairs.slots[at, 1] = slots[row, 0], slots[row, 1]
    pairs.force[at, 0], pairs.force[at, 1] = force


@direct_kernel
def _splice(
    old: Pairs,
    circle_pairs: int,
    disks: Floats,
    period: Point,
    astray: Mask,
    found: Ints,
    at_walls: Ints,
    starts: Ints,
    new: Pairs,
) -> int:
    """Copy the pairs that still hold, add the new ones, and move `starts` to match. Returns the new `circle_pairs`."""
    slots, force, start, at = old.slots, old.force, 0, uint64(0)
    for part in range(1, len(starts)):
        stop = min(starts[part], circle_pairs)
        for pair in range(uint64(start), uint64(stop)):
            a, b = slots[pair, 0], slots[pair, 1]
            _put(new, at, slots, pair, (force[pair, 0], force[pair, 1]))
            at += uint64(not (astray[a] | astray[b]) or berths_overlap(disks, period, a, b))
        start, starts[part] = stop, at
    for k in range(len(found)):
        _put(new, at, found, k, (0.0, 0.0))
        at += uint64(1)
    circle_pairs, pair = int64(at), circle_pairs
    if len(starts) == 3:  # a lone zone needs no seam
        starts[1] = circle_pairs
    for k in range(len(at_walls) + 1):  # both lists of walls are in the order of slots
        slot = at_walls[k, 0] if k < len(at_walls) else len(astray)
        while pair < len(slots) and slots[pair, 0] < slot:
            _put(new, at, slots, pair, (force[pair, 0], force[pair, 1]))
            at, pair = at + uint64(not astray[slots[pair, 0]]), pair + 1
        if k < len(at_walls):
            same, borne = pair, (0.0, 0.0)
            while same < len(slots) and slots[same, 0] == slot:
                borne = (force[same, 0], force[same, 1]) if slots[same, 1] == at_walls[k, 1] else borne
                same += 1
            _put(new, at, at_walls, k, borne)
            at += uint64(1)
    starts[len(starts) - 1] = at
    return circle_pairs
