"""Keeping the list of candidates true from step to step, at a bounded cost for each circle."""

import math
from typing import NamedTuple

import numpy as np

from jostle._containers.walls import POLYGON, Walls
from jostle._live.adjacency import Adjacency, adjacency_of
from jostle._live.amending import amended, followed, load_kernels, moored
from jostle._live.candidates import Candidates, list_candidates, unsorted
from jostle._live.carrying import Former, carry_forces, slots_by_row
from jostle._live.guard import Obstacles, flag_near_pins, obstacles_of
from jostle._live.state import NOWHERE, Circles, Rules, writable
from jostle._live.sweeps import Room, widen
from jostle._live.workspace import Loaded, Workspace
from jostle._live.zoning import zones_for
from jostle._neighbours.grid import Grid, build_grid
from jostle._neighbours.pairs import find_pairs, is_exhaustive, scan
from jostle._threads import run_ranges
from jostle._types import Ints


class Care(NamedTuple):
    """How a world of some size trades searches and second tries against late collisions."""

    tries: int
    stray: float  # radii that a circle may be out of its berth at the start of a step
    overshoot: float  # radii that it may end beyond what was foreseen
    steps: float  # of travel, that a berth has room for
    roomiest: float  # radii: the most room in a berth, unless the world is crowded
    stack: float  # how many circles deep a stack is searched in full
    amends: bool = False  # whether a search takes so long that it pays to amend its list


_CARE_WHEN_TINY = Care(tries=6, stray=0.5, overshoot=1.0, steps=16.0, roomiest=3.0, stack=16.0)
_CARE_WHEN_SMALL = Care(tries=3, stray=0.5, overshoot=1.0, steps=6.0, roomiest=2.0, stack=4.0)
_CARE_WHEN_LARGE = Care(tries=2, stray=1.0, overshoot=2.0, steps=6.0, roomiest=1.4, stack=2.0, amends=True)
_CARE_FOR_ONE_STEP = Care(tries=1, stray=0.0, overshoot=0.0, steps=0.0, roomiest=0.0, stack=4.0)
_TINY, _SMALL = 200, 2000  # circles
_ROOM_IN_A_CROWD = 0.25  # radii: more would list the neighbours' neighbours
_STRAYING_SHARE = 0.05  # berths are stale once this share of the circles is out of them, however slightly
_GRACE = 4  # steps for which a few circles may be out of their berths, and may meet others late

# A search that finds too many pairs is tried again with less: first fast circles look less far ahead, then berths
# lose their spare room, then ever less of each stack is sampled, and at last the list is cut short.
_PAIRS_PER_CIRCLE = 10
_SPARE_PAIRS = 20_000  # so few take little time, so a small world never has to economise
_SHORTEST_SIGHT = 2.0  # radii of its path that a circle always looks along
_RECOVERY = 1.1  # how much farther it tries to look in each step
_THRIFTY_DEPTHS = 2.0, 0.5, 0.01  # circles


class Lookout:
    def __init__(self, walls: Walls) -> None:
        self.walls, self.candidates, self.care = walls, unsorted(0), _CARE_WHEN_TINY
        self.pins: Obstacles | None = None  # None if there is nothing to guard
        self.sight = math.inf  # radii of its path that a circle looks along
        self.renumbered = True
        self._former: Former | None = None  # after add or remove
        self._adjacency: Adjacency | None = None
        self._strayed = self._thrift = 0

    def copy(self) -> Lookout:
        """Only the forces are ever written to, so the other arrays are shared."""
        twin, pairs = Lookout.__new__(Lookout), self.candidates.pairs
        candidates = self.candidates._replace(pairs=pairs._replace(force=pairs.force.copy()))
        state = {**vars(self), "candidates": candidates, "_adjacency": None}
        vars(twin).update({name: writable(value) for name, value in state.items()})
        return twin

    @property
    def adjacency(self) -> Adjacency:
        self._adjacency = self._adjacency or adjacency_of(self.candidates.pairs, self.candidates.zoning)
        return self._adjacency

    def _last_list(self) -> Former:
        return self._former or Former(self.candidates, None)

    def after_renumbering(self, row_now: Ints | None) -> Former:
        """What to pass to `renumber` when circles come or go. `row_now` has the new row of each old one, or NOWHERE."""
        listed, rows = self._last_list()
        if row_now is not None:
            rows = row_now if rows is None else np.where(rows == NOWHERE, rows, row_now.take(rows, mode="clip"))
        return Former(listed, rows)

    def renumber(self, former: Former) -> None:
        self._former, self.renumbered = former, True

    def move_walls(self, walls: Walls) -> None:
        listed, rows = self._last_list()
        self.renumber(Former(listed._replace(moorings=None), rows))
        self.walls = walls

    def start_afresh(self, count: int, once: bool) -> None:
        """Give renumbered circles slots to be loaded into."""
        by_size = _CARE_WHEN_TINY if count < _TINY else _CARE_WHEN_SMALL if count < _SMALL else _CARE_WHEN_LARGE
        former, self.care = self._last_list(), _CARE_FOR_ONE_STEP if once else by_size
        self.candidates = followed(former, count) or unsorted(count)

    def holds(self, lost: bool, straying: int) -> bool:
        """Whether the candidates will do for another step."""
        self._strayed = self._strayed + 1 if straying else 0
        many = straying > _STRAYING_SHARE * len(self.candidates.slot_of)
        return not (lost or many or self.renumbered or self._strayed > _GRACE)

    def look_farther(self, longest: float) -> None:
        self.sight = self.sight * _RECOVERY if longest > self.sight else math.inf

    def economise(self, longest: float) -> None:
        """After TooManyPairs."""
        if min(self.sight, longest) > _SHORTEST_SIGHT:
            self.sight = max(min(self.sight, longest, _SPARE_PAIRS) / 2, _SHORTEST_SIGHT)
        else:
            self._thrift += 1

    def update(self, circles: Circles, rules: Rules, work: Workspace, travel: float, contacts: int) -> None:
        """Amend the candidates, or list them anew. `contacts` counts the last step's."""
        is_crowded = 2 * contacts > len(circles.r)
        roomiest = 0.0 if self._thrift else _ROOM_IN_A_CROWD if is_crowded else self.care.roomiest
        room, pins = Room(self.care.steps, travel / len(circles.r), roomiest), None
        found = amended(self.candidates, self._last_list().listed, self.walls, rules, work, room)
        new, found = (work.astray, found) if found else (None, self._searched(rules, work, room, contacts))
        if self.walls.kind == POLYGON or np.count_nonzero(circles.pinned):
            pins = obstacles_of(circles, np.flatnonzero(circles.pinned), rules.gap, rules.period, self.walls)
            flag_near_pins(pins, found.berths, new)
        self.candidates, self.pins, self._former, self._adjacency, self.renumbered = found, pins, None, None, False
        self._strayed = 0

    def _searched(self, rules: Rules, work: Workspace, room: Room, contacts: int) -> Candidates:
        """The bodies move to their new slots."""
        grid, shares, may_amend = self._find(rules, work.loaded, room)
        found, former = list_candidates(grid, shares, self.walls, work, self.candidates.pairs.order), self._last_list()
        old_slots: Ints = grid.order.view(np.uint32)
        if may_amend:
            found = moored(found, grid)
            load_kernels()
        del grid  # for the sake of memory
        if not contacts or not len(former.listed.pairs.slots):
            found.pairs.force.fill(0.0)
        else:
            if self.renumbered:
                old_slots = slots_by_row(former, len(old_slots)).take(found.pairs.order)
            carry_forces(former.listed.pairs, former.listed.zoning, old_slots, found.pairs)
        return found

    def _find(self, rules: Rules, loaded: Loaded, room: Room) -> tuple[Grid, list[Ints], bool]:
        """Also says whether the list may be amended. The pairs that a sample missed would then never be found."""
        care, thrift, count = self.care, min(self._thrift, len(_THRIFTY_DEPTHS) + 1), len(loaded.sweeps)
        xy, r = np.empty((count, 2)), np.empty(count)

        def berth(start: int, stop: int) -> float:
            bodies, sweeps = loaded.bodies[start:stop], loaded.sweeps[start:stop]
            return widen(bodies, rules, sweeps, room, xy[start:stop], r[start:stop])

        area = sum(run_ranges(berth, count)) / count
        grid, limit = build_grid(xy, r, 0.0, rules.period), _PAIRS_PER_CIRCLE * count + _SPARE_PAIRS
        depth = _THRIFTY_DEPTHS[thrift - 2] if thrift >= 2 else care.stack + 1.5 * area
        if thrift > len(_THRIFTY_DEPTHS):
            pairs = np.empty((limit // 2 + 1, 2), np.int32)
            shares: list[Ints] = [pairs[: min(scan(grid, depth, 0, 1, limit // 2, pairs), limit // 2)]]
        else:
            expected = max(1.25 * len(self._last_list().listed.pairs.slots) / count + 1, 4.0)
            shares = find_pairs(grid, depth=depth, expected=expected, limit=limit, fewest_shares=zones_for(count))
        self._thrift = max(thrift - (sum(map(len, shares)) < limit // 2), 0)
        return grid, shares, care.amends and not thrift and is_exhaustive(grid, depth)
