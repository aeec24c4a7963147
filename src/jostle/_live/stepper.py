"""One step of a world, stage by stage.

1. Load the circles into slots, and sweep a disc round each one's path (`bodies`, `sweeps`).
2. If any has left its berth, search for neighbours again (`candidates`).
3. Bounce the pairs that have restitution (`bouncing`).
4. Solve all other contacts together (`batching`, `solver`).
5. Place the circles, and hold them on their side of walls and pins (`guard`).

If a collision sends a circle far beyond its sweep, the step is tried again with a wider one.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from jostle._containers.walls import POLYGON, Walls
from jostle._live.bodies import Survey, load_bodies, store_bodies
from jostle._live.bouncing import bounce
from jostle._live.candidates import NOWHERE, Adjacency, adjacency_of, carry_forces, list_candidates, unsorted
from jostle._live.choosing import choose
from jostle._live.guard import Obstacles, flag_near_pins, guard, obstacles_of, place
from jostle._live.resolving import Job, solve
from jostle._live.state import Circles, Pairs, Placing, Rules, Scene
from jostle._live.sweeps import Extent, overshoot, sift, sweep, widen
from jostle._live.workspace import Workspace
from jostle._neighbours.grid import Grid, build_grid
from jostle._neighbours.pairs import NO_LIMIT, TooManyPairs, find_pairs
from jostle._types import Floats, Ints

FASTEST = 1e12  # radii a step; beyond this, float64 cannot tell which side of a wall a path ends on

_SHORTEST_SIGHT = 2.0  # radii of its path that a circle always looks along
_PAIRS_PER_CIRCLE = 8  # with more than this, fast circles look less far ahead
_SPARE_PAIRS = 20_000  # so few take no time to speak of, so a small world is never short-sighted
_RECOVERY = 1.1  # how much farther they try to look in each step

_GRACE = 2  # steps for which a few circles may be out of their berths, and may meet others late

_NO_EXTRA = np.empty(0)
_NO_PLACING = Placing(np.empty((0, 4), np.float32), np.empty(0, np.uint64), 1.0, 0.0)


class Care(NamedTuple):
    """How a world of some size trades searches and second tries against late collisions."""

    tries: int
    stray: float  # radii that a circle may be out of its berth at the start of a step
    overshoot: float  # radii that it may end beyond what was foreseen
    steps: float  # of travel, that a berth has room for
    roomiest: float  # radii: the most room in a berth, unless the world is crowded
    stack: float  # how many circles deep a stack is searched in full


_CARE_WHEN_TINY = Care(tries=6, stray=0.25, overshoot=0.75, steps=16.0, roomiest=5.0, stack=16.0)
_CARE_WHEN_SMALL = Care(tries=3, stray=0.5, overshoot=1.0, steps=6.0, roomiest=2.0, stack=4.0)
_CARE_WHEN_LARGE = Care(tries=2, stray=1.0, overshoot=2.0, steps=4.0, roomiest=1.2, stack=2.0)
_CARE_FOR_ONE_STEP = Care(tries=1, stray=0.0, overshoot=0.0, steps=0.0, roomiest=0.0, stack=4.0)
_TINY, _SMALL = 200, 2000  # circles
_ROOM_IN_A_CROWD = 0.25  # radii: more would list the neighbours' neighbours


def _care_for(count: int) -> Care:
    return _CARE_WHEN_TINY if count < _TINY else _CARE_WHEN_SMALL if count < _SMALL else _CARE_WHEN_LARGE


class InvalidCircles(Exception):
    """Some array holds a value that it must not."""


class Outcome(NamedTuple):
    """What a step leaves behind for `Contacts`. Nothing writes to these arrays afterwards."""

    slots: Ints
    order: Ints
    impulses: Floats
    ends: Floats


class Stepper:
    """Steps circles, and remembers what speeds up the next step: who is near whom, and the forces between them."""

    def __init__(self, walls: Walls) -> None:
        self.walls, self._work, self._candidates = walls, Workspace(), unsorted(0)
        self._care = _CARE_WHEN_TINY
        self.forget()

    def forget(self, effort: float = 0.0) -> None:
        """The next step will be of other circles altogether."""
        self._renumbered = True
        self._former: tuple[Pairs, Ints | None] | None = None  # after add or remove: the last list, and its rows now
        self._adjacency: Adjacency | None = None
        self._pins: Obstacles | None = None
        self._sight = math.inf  # radii of its path that a circle looks along
        self._contacts, self._strayed, self._effort = 0, 0, effort

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_work": None, "_adjacency": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _work=Workspace())

    def renumber(self, row_now: Ints | None) -> None:
        """Circles were added, or removed. `row_now` has the new row of each old one, NOWHERE if it is gone."""
        pairs, rows = self._former or (self._candidates.pairs, None)
        if row_now is not None:
            rows = row_now if rows is None else np.where(rows == NOWHERE, rows, row_now.take(rows, mode="clip"))
        self._former, self._renumbered = (pairs, rows), True

    def step(self, circles: Circles, rules: Rules, extra: Floats | None = None) -> Outcome:
        """Move the circles on, in place. Raises InvalidCircles before changing anything.

        Circles that get this one step only come with `extra`: how far each may be pushed.
        """
        count, work = len(circles.r), self._work
        if self._renumbered:
            self._candidates = unsorted(count)
            self._care = _care_for(count) if extra is None else _CARE_FOR_ONE_STEP
        work.fit_circles(count)
        for retries in reversed(range(self._care.tries)):
            survey, extent = self._look_ahead(circles, rules, extra)
            pairs, berths = self._candidates.pairs, self._candidates.berths
            scene = Scene(circles, work.bodies, pairs, self.walls, rules, np.empty(len(pairs.slots)), *survey[1:])
            placing = self._collide(scene, max(extent.smallest, extent.widest / FASTEST))
            foreseen, room = berths.disks if scene.bouncy else work.sweeps, np.empty(count)
            if (
                not retries
                or extent.longest > self._sight
                or not overshoot(scene, foreseen, self._care.overshoot, room)
            ):
                break
            extra = room if extra is None else np.maximum(extra, room)
        self._sight = self._sight * _RECOVERY if extent.longest > self._sight else math.inf
        ends = np.empty((count, 3))
        suspects = place(scene, placing, berths, ends, work.suspects)
        if suspects and self._pins is not None:
            guard(scene, self._pins, work.suspects, suspects, ends)
        store_bodies(ends, work.bodies, self._candidates.slot_of, rules, circles.xy, circles.velocity)
        return Outcome(pairs.slots, pairs.order, scene.impulses, ends)

    def _look_ahead(self, circles: Circles, rules: Rules, extra: Floats | None) -> tuple[Survey, Extent]:
        """Load the bodies and their sweeps, and see to it that the candidates suit them."""
        candidates, work = self._candidates, self._work
        survey = Survey(*load_bodies(circles, rules, candidates.slot_of, work.bodies))
        extra = _NO_EXTRA if extra is None else extra[candidates.pairs.order]
        while True:
            extent = Extent(
                *sweep(work.bodies, rules, self._sight, extra, candidates.berths, work.sweeps, self._care.stray)
            )
            if not survey.valid or extent.longest > FASTEST:
                raise InvalidCircles
            self._strayed = (self._strayed + 1) * extent.straying
            if not (extent.stale or self._renumbered or self._strayed > _GRACE):
                return survey, extent
            try:
                grid, shares = self._search(rules, len(extra) > 0 or min(self._sight, extent.longest) > _SHORTEST_SIGHT)
            except TooManyPairs:
                self._sight = max(min(self._sight, extent.longest, _SPARE_PAIRS) / 2, _SHORTEST_SIGHT)
                extra = _NO_EXTRA
            else:
                self._adopt(grid, shares, circles, rules, survey.pins)
                return survey, extent

    def _search(self, rules: Rules, limited: bool) -> tuple[Grid, list[Ints]]:
        """Find the berths that overlap. If `limited`, raises TooManyPairs when they are too many."""
        work, care, count = self._work, self._care, len(self._work.sweeps)
        xy, r = np.empty((count, 2)), np.empty(count)
        roomiest = _ROOM_IN_A_CROWD if self._contacts > count else care.roomiest
        area = widen(work.bodies, rules, work.sweeps, care.steps, roomiest, xy, r)
        grid, limit = build_grid(xy, r, 0.0, rules.period), _PAIRS_PER_CIRCLE * count + _SPARE_PAIRS
        expected = 1.25 * len((self._former or self._candidates)[0].slots) / count + 1
        return grid, find_pairs(
            grid, depth=care.stack + 1.5 * area, expected=expected, limit=limit if limited else NO_LIMIT
        )

    def _adopt(self, grid: Grid, shares: list[Ints], circles: Circles, rules: Rules, any_pinned: bool) -> None:
        found, pins = list_candidates(grid, shares, self.walls, self._work.bodies, self._candidates), None
        if self._contacts:
            pairs, rows = self._former or (self._candidates.pairs, None)
            carry_forces(pairs, found, rows)
        if any_pinned or self.walls.kind == POLYGON:
            pins = obstacles_of(circles, np.flatnonzero(circles.pinned), rules.gap, rules.period, self.walls)
            flag_near_pins(pins.grid, found.berths, pins.near[:1])
        self._work.reorder(grid.order)
        self._strayed = 0
        self._candidates, self._pins, self._former, self._adjacency, self._renumbered = found, pins, None, None, False

    def _collide(self, scene: Scene, unit: float) -> Placing:
        """Change the velocities."""
        work, candidates, deal = self._work, self._candidates, self._work.deal(len(scene.impulses))
        close = sift(scene, work.sweeps, candidates.circle_pairs, deal.chosen)
        if scene.bouncy:
            self._adjacency = self._adjacency or adjacency_of(scene.pairs)
            bounce(scene, work.queue, self._adjacency, deal.chosen, close)
        self._contacts, batches = choose(scene, close, deal, candidates.zone_of, candidates.zones)
        if not batches:
            return _NO_PLACING
        job = Job(deal, work.batches(batches), work.counters, work.plan, work.strains)
        placing, self._effort = solve(scene, job, self._contacts, unit, candidates.zones, self._effort)
        return placing
