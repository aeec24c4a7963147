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
from jostle._live.batching import apply_pushes, choose, fill
from jostle._live.bodies import Survey, load_bodies, store_bodies
from jostle._live.bouncing import bounce
from jostle._live.candidates import NOWHERE, Adjacency, adjacency_of, carry_forces, list_candidates, unsorted
from jostle._live.guard import Obstacles, flag_near_pins, guard, obstacles_of, place
from jostle._live.solver import solve
from jostle._live.state import APART, Circles, Pairs, Rules, Scene
from jostle._live.sweeps import Extent, overshoot, sift, sweep, widen
from jostle._live.workspace import Workspace
from jostle._neighbours.grid import build_grid
from jostle._neighbours.pairs import NO_LIMIT, TooManyPairs, find_pairs
from jostle._types import Floats, Ints

P = dict(K=14, room=1.2, dense=0.25, a=0.0)

FASTEST = 1e12  # radii a step; beyond this, float64 cannot tell which side of a wall a path ends on

_SHORTEST_SIGHT = 2.0  # radii of its path that a circle always looks along
_PAIRS_PER_CIRCLE = 8  # with more than this, fast circles look less far ahead
_SPARE_PAIRS = 20_000  # so few take no time to speak of, so a small world is never short-sighted
_SMALL = 2000  # circles: a world this small can afford more care

_NO_EXTRA = np.empty(0)
_NO_MOTION = np.empty((0, 4), np.float32)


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
        self.walls = walls
        self._work = Workspace()
        self._candidates = unsorted(0)
        self.searches = self.retries = 0
        self.forget()

    def forget(self) -> None:
        """The next step will be of other circles altogether."""
        self._former: tuple[Pairs, Ints | None] | None = None  # after add or remove: the last list, and its rows now
        self._adjacency: Adjacency | None = None
        self._pins: Obstacles | None = None
        self._sight = math.inf
        self._contacts = 0
        self._renumbered = True

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_work": Workspace(), "_adjacency": None}

    def renumber(self, row_now: Ints | None) -> None:
        """Circles were added, or removed. `row_now` has the new row of each old one, NOWHERE if it is gone."""
        pairs, rows = self._former or (self._candidates.pairs, None)
        if row_now is not None:
            rows = row_now if rows is None else np.where(rows == NOWHERE, rows, row_now.take(rows, mode="clip"))
        self._former, self._renumbered = (pairs, rows), True

    def step(self, circles: Circles, rules: Rules, extra: Floats | None = None) -> Outcome:
        """Move the circles on, in place. Raises InvalidCircles before changing anything.

        A caller that knows how far each circle may be pushed gives that as `extra`, which saves trying again.
        """
        count, work = len(circles.r), self._work
        if self._renumbered:
            self._candidates = unsorted(count)
        work.fit_circles(count)
        for retries in range(min(1 + _SMALL // count, 6) if extra is None else 0, -1, -1):
            survey, extent = self._look_ahead(circles, rules, extra)
            candidates = self._candidates
            impulses = np.empty(len(candidates.pairs.slots))
            scene = Scene(circles, work.bodies, candidates.pairs, self.walls, rules, impulses, *survey[:1:-1])
            unit = max(extent.smallest, 1e-12 * max(extent.widest, extent.longest * extent.smallest))
            motion = self._collide(scene, survey.bouncy, unit)
            foreseen = candidates.berths.disks if survey.bouncy else work.sweeps
            if not retries or extent.longest > self._sight:
                break
            room = np.empty(count)
            if not overshoot(
                work.bodies, rules, foreseen, 0.25 if count < _SMALL else 2.0, candidates.pairs.order, room
            ):
                break
            extra = room if extra is None else np.maximum(extra, room)
            self.retries += 1
        self._sight = self._sight * 1.1 if extent.longest > self._sight else math.inf
        ends = np.empty((count, 3))
        suspects = place(scene, motion, unit, candidates.berths, ends, work.suspects)
        if suspects and self._pins is not None:
            guard(scene, self._pins, work.suspects, suspects, ends)
        store_bodies(ends, work.bodies, candidates.slot_of, rules, circles.xy, circles.velocity)
        return Outcome(candidates.pairs.slots, candidates.pairs.order, impulses, ends)

    def _load(self, circles: Circles, rules: Rules, extra: Floats | None) -> tuple[Survey, Extent]:
        candidates, work = self._candidates, self._work
        survey = Survey(*load_bodies(circles, rules, candidates.slot_of, work.bodies))
        if not survey.valid:
            raise InvalidCircles
        extra = _NO_EXTRA if extra is None else extra[candidates.pairs.order]
        extent = Extent(*sweep(work.bodies, rules, self._sight, extra, candidates.berths, work.sweeps))
        if extent.longest > FASTEST:
            raise InvalidCircles
        return survey, extent

    def _look_ahead(self, circles: Circles, rules: Rules, extra: Floats | None) -> tuple[Survey, Extent]:
        survey, extent = self._load(circles, rules, extra)
        if not extent.stale and not self._renumbered:
            return survey, extent
        while not self._search(circles, rules, extent, extra is not None):
            self._sight = max(min(self._sight, extent.longest, 4096) / 2, _SHORTEST_SIGHT)
            extra = None
            survey, extent = self._load(circles, rules, extra)
        return self._load(circles, rules, extra)

    def _search(self, circles: Circles, rules: Rules, extent: Extent, widened: bool) -> bool:
        """List the candidates anew. Returns False if they are too many, and looking less far ahead would help."""
        count, work, before = len(circles.r), self._work, self._candidates
        xy, r = np.empty((count, 2)), np.empty(count)
        roomiest = P["dense"] if self._contacts > count else P["room"] * (1 + 200 / (count + 100))
        area = widen(work.bodies, rules, work.sweeps, roomiest, xy, r)
        grid, budget = build_grid(xy, r, 0.0, rules.period), _PAIRS_PER_CIRCLE * count + _SPARE_PAIRS
        can_look_less = widened or min(self._sight, extent.longest) > _SHORTEST_SIGHT
        expected = 1.25 * before.circle_pairs / count + 0.5 if before.circle_pairs else 4.0
        try:
            depth = 2 + 1.5 * area + _SMALL / count
            shares = find_pairs(grid, depth=depth, expected=expected, limit=budget if can_look_less else NO_LIMIT)
        except TooManyPairs:
            return False
        found = list_candidates(grid, shares, self.walls, work.bodies, before)
        if self._contacts:
            pairs, rows = self._former or (before.pairs, None)
            carry_forces(pairs, found, rows)
        self._pins = None
        if self.walls.kind == POLYGON or circles.pinned.any():
            self._pins = obstacles_of(circles, np.flatnonzero(circles.pinned), rules.gap, rules.period, self.walls)
            flag_near_pins(self._pins.grid, found.berths, self._pins.near[:1])
        self._candidates, self._former, self._adjacency, self._renumbered = found, None, None, False
        self.searches += 1
        return True

    def _collide(self, scene: Scene, bouncy: bool, unit: float) -> Floats:
        """Change the velocities. Returns the solver's `motion`, or no rows if it had nothing to do."""
        work, deal = self._work, self._work.deal(len(scene.impulses))
        scene.impulses.fill(APART)
        close = sift(scene.pairs.slots, work.sweeps, scene.rules, self._candidates.circle_pairs, deal.chosen)
        if bouncy:
            self._adjacency = self._adjacency or adjacency_of(scene.pairs)
            bounce(scene, work.queue, self._adjacency, deal.chosen, close)
        self._contacts, count = choose(scene, close, bouncy, deal)
        if not count:
            return _NO_MOTION
        batches = work.batches(count, scene.rough)
        closing, deepest, load = fill(scene, deal, self._contacts, unit, batches)
        passes = min(P["K"] + 3000 // (count + 4), 400)
        self.load = load
        solve(batches, count, passes, 1e-7 * closing if closing > 0 or load > 0 else 1e-5 * min(deepest, 1.0))
        apply_pushes(scene, batches, count, unit)
        return batches.motion
