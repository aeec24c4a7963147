"""Keeping the list of candidates true from step to step, at a bounded cost for each circle."""

import math
from typing import NamedTuple

import numpy as np

from jostle._containers.walls import POLYGON, Walls
from jostle._live.adjacency import Adjacency, adjacency_of
from jostle._live.amending import amended
from jostle._live.candidates import Candidates, list_candidates, no_candidates
from jostle._live.carrying import carry_forces
from jostle._live.kinds import ONE_KIND, Kinds, grid_of_kinds, kinds_among, kinds_by_slot, still_fit
from jostle._live.obstacles import Obstacles, flag_near_pins, obstacles_of, still_hold, with_rows
from jostle._live.rehearsal import rehearse
from jostle._live.renumbering import renumbered
from jostle._live.state import Circles, Layers, Rules, writable
from jostle._live.sweeps import PINNED, Room, widen
from jostle._live.workspace import Loaded, Workspace
from jostle._live.zoning import zones_for
from jostle._neighbours.grid import Grid, build_grid
from jostle._neighbours.pairs import find_pairs, first_pairs, is_exhaustive
from jostle._threads import run_ranges
from jostle._types import Ints, Mask


class Care(NamedTuple):
    """How a world of some size trades searches and second tries against late collisions."""

    tries: int
    stray: float  # radii that a circle may be out of its berth at the start of a step
    overshoot: float  # radii that it may end beyond what was foreseen
    steps: float  # of travel, that a berth has room for
    roomiest: float  # radii: the most room in a berth, unless the world is crowded
    stack: float  # how many circles deep a stack is searched in full


_CARE_WHEN_TINY = Care(tries=6, stray=0.5, overshoot=1.0, steps=16.0, roomiest=3.0, stack=16.0)
_CARE_WHEN_SMALL = Care(tries=3, stray=0.5, overshoot=1.0, steps=6.0, roomiest=1.4, stack=4.0)
_CARE_WHEN_LARGE = Care(tries=2, stray=1.0, overshoot=2.0, steps=6.0, roomiest=1.4, stack=2.0)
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

_NO_CANDIDATES, _NO_IDS = no_candidates(), np.empty(0, np.int64)


def _most_pairs(count: int) -> int:
    return _PAIRS_PER_CIRCLE * count + _SPARE_PAIRS


def _are_many(straying: int, count: int) -> bool:
    return straying > _STRAYING_SHARE * count


class Lookout:
    def __init__(self, walls: Walls) -> None:
        self.walls, self.candidates, self.care = walls, _NO_CANDIDATES, _CARE_WHEN_TINY
        self.ids: Ints = _NO_IDS  # of the rows that the candidates name
        self.pins: Obstacles | None = None  # None if there is nothing to guard, or it is not known yet
        self.sight = math.inf  # radii of its path that a circle looks along
        self._is_stale = False  # whether the next step must update, even if no circle is astray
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

    def move_walls(self, walls: Walls) -> None:
        self.walls = walls
        self._demand_a_search()

    def watch_layers(self, circles: Circles) -> None:
        pairs, _, berths, _, _, kinds = self.candidates
        if len(kinds) > 1 and not still_fit(kinds, Layers(circles.layer, circles.mask), pairs.order, berths):
            self._demand_a_search()

    def _demand_a_search(self) -> None:
        self.candidates, self.pins, self._is_stale = self.candidates._replace(grid=None), None, True

    def follow(self, ids: Ints, once: bool) -> None:
        """Catch up with the circles that have come or gone."""
        count = len(ids)
        if count == len(self.ids) and ids.item(-1) == self.ids.item(-1):  # ids rise, and are never used twice
            self.ids = ids
            return
        by_size = _CARE_WHEN_TINY if count < _TINY else _CARE_WHEN_SMALL if count < _SMALL else _CARE_WHEN_LARGE
        (listed, row_now), pins = renumbered(self.candidates, self.ids, ids), self.pins
        pins = None if pins is None or row_now is None else with_rows(pins, row_now)
        self.care = _CARE_FOR_ONE_STEP if once else by_size
        self.candidates, self.ids, self.pins, self._is_stale = listed, ids, pins, True

    def holds(self, lost: bool, straying: int) -> bool:
        """Whether the candidates will do for another step."""
        self._strayed = self._strayed + 1 if straying else 0
        return not (lost or _are_many(straying, len(self.ids)) or self._is_stale or self._strayed > _GRACE)

    def include_the_rest(self, astray: Mask, straying: int) -> None:
        """Once many have strayed, the rest would follow a few at a time, with an update in every step."""
        if _are_many(straying, len(astray)) and not self._is_stale:
            astray |= self.candidates.berths.flags < PINNED

    def look_farther(self, longest: float) -> None:
        self.sight = self.sight * _RECOVERY if longest > self.sight else math.inf

    def economise(self, longest: float) -> None:
        """After TooManyPairs."""
        if min(self.sight, longest) > _SHORTEST_SIGHT:
            self.sight = max(min(self.sight, longest, _SPARE_PAIRS) / 2, _SHORTEST_SIGHT)
        else:
            self._thrift += 1

    def update(
        self, circles: Circles, layered: bool, rules: Rules, work: Workspace, travel: float, contacts: int
    ) -> None:
        """Amend the candidates, or list them anew. `contacts` counts the last step's."""
        count, listed, pins = len(circles.r), self.candidates, self.pins
        roomiest = 0.0 if self._thrift else _ROOM_IN_A_CROWD if 2 * contacts > count else self.care.roomiest
        room, found, limit = Room(self.care.steps, travel / count, roomiest), None, _most_pairs(count)
        pinned = int(np.count_nonzero(circles.pinned))
        is_guarded = pinned or self.walls.kind == POLYGON
        if not is_guarded or not still_hold(pins, pinned, listed.berths, work.loaded.bodies, work.astray):
            pins = None
        if not self._thrift:
            found = amended(listed, work.loaded, work.astray, self.walls, rules, room, limit)
        if found is None:
            found = self._searched(circles, layered, rules, work, room, contacts)
            rehearse()
        if is_guarded:
            pins = pins or obstacles_of(circles, circles.pinned.nonzero()[0], rules.gap, rules.period, self.walls)
            flag_near_pins(pins, found)
        self.candidates, self.pins, self._adjacency, self._is_stale, self._strayed = found, pins, None, False, 0

    def _searched(
        self, circles: Circles, layered: bool, rules: Rules, work: Workspace, room: Room, contacts: int
    ) -> Candidates:
        """The bodies move to their new slots."""
        old, layers = self.candidates, Layers(circles.layer, circles.mask)
        kinds = kinds_among(layers) if layered else ONE_KIND
        kind_of = kinds_by_slot(kinds, layers, old.pairs.order)
        grid, shares, is_complete = self._find(rules, work.loaded, room, kinds, kind_of)
        found = list_candidates(grid, shares, is_complete, self.walls, work, old.pairs.order)
        if kind_of is not None:
            found.berths.flags[:] |= kind_of.take(grid.order)
            found = found._replace(kinds=kinds)
        old_slots: Ints = grid.order.view(np.uint32)
        del grid  # for the sake of memory
        if contacts and len(old.pairs.slots):
            carry_forces(old.pairs, old.zoning, old_slots, found.pairs)
        else:
            found.pairs.force.fill(0.0)
        return found

    def _find(
        self, rules: Rules, loaded: Loaded, room: Room, kinds: Kinds, kind_of: Ints | None
    ) -> tuple[Grid, list[Ints], bool]:
        """Also says whether the pairs are complete, or only a sample."""
        care, thrift, count = self.care, min(self._thrift, len(_THRIFTY_DEPTHS) + 1), len(loaded.sweeps)
        xy, r = np.empty((count, 2)), np.empty(count)

        def berth(start: int, stop: int) -> float:
            bodies, sweeps = loaded.bodies[start:stop], loaded.sweeps[start:stop]
            return widen(bodies, rules, sweeps, room, xy[start:stop], r[start:stop])

        area = sum(run_ranges(berth, count)) / count
        if kind_of is None:
            grid = build_grid(xy, r, 0.0, rules.period)
        else:
            grid = grid_of_kinds(xy, r, rules.period, kinds, kind_of, in_full=thrift < 2)
        limit = _most_pairs(count)
        depth = _THRIFTY_DEPTHS[thrift - 2] if thrift >= 2 else care.stack + 1.5 * area
        if thrift > len(_THRIFTY_DEPTHS):
            shares = first_pairs(grid, depth, limit // 2)
        else:
            expected = max(1.25 * len(self.candidates.pairs.slots) / count + 1, 4.0)
            shares = find_pairs(grid, depth=depth, expected=expected, limit=limit, fewest_shares=zones_for(count))
        self._thrift = max(thrift - (sum(map(len, shares)) < limit // 2), 0)
        return grid, shares, not thrift and is_exhaustive(grid, depth)
