"""One step of a world, stage by stage.

1. Load the circles into slots, and sweep a disc round each one's path (`bodies`, `sweeps`).
2. If any has left its berth, search for neighbours again (`lookout`, `candidates`).
3. Bounce the pairs that have restitution (`bouncing`).
4. Solve all other contacts together (`choosing`, then `resolving`: `batching`, `allowances`, `solver`).
5. Place the circles, and hold them on their side of walls and pins (`guard`).

If a collision sends a circle far beyond its sweep, the step is tried again with a wider one.
"""

from typing import Any

import numpy as np

from jostle._containers.walls import Walls
from jostle._live.bodies import load_bodies, store_bodies
from jostle._live.bouncing import bounce
from jostle._live.choosing import choose
from jostle._live.energy import WILD, energy_allowed, limit_energy
from jostle._live.guard import guard, place
from jostle._live.lookout import Lookout
from jostle._live.resolving import Job, solve
from jostle._live.state import Circles, Placing, Rules, Scene
from jostle._live.sweeps import overshoot, sift, sweep
from jostle._live.workspace import Workspace
from jostle._neighbours.pairs import TooManyPairs
from jostle._types import Floats, Ints

FASTEST = 1e12  # radii a step; beyond this, float64 cannot tell which side of a wall a path ends on

_NO_EXTRA = np.empty(0)
_NO_PLACING = Placing(np.empty((0, 4), np.float32), np.empty(0, np.uint64), 1.0, 0.0)

# What a step leaves behind for `Contacts`, and nothing writes to afterwards: Pairs.slots, Pairs.order, an impulse for
# each pair, and each slot's x, y and r at the end.
Outcome = tuple[Ints, Ints, Floats, Floats]


class InvalidCircles(Exception):
    """Some array holds a value that it must not."""


class Stepper:
    """Steps circles, and remembers what speeds up the next step: who is near whom, and the forces between them."""

    def __init__(self, walls: Walls) -> None:
        self.walls, self._work = walls, Workspace()
        self.forget()

    def forget(self, effort: float = 0.0) -> None:
        """The next step will be of other circles altogether."""
        self.lookout, self._contacts, self._effort = Lookout(self.walls), 0, effort

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_work": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _work=Workspace())

    def step(self, circles: Circles, rules: Rules, extra: Floats | None = None) -> Outcome:
        """Move the circles on, in place. Raises InvalidCircles before changing anything.

        Circles that get this one step only come with `extra`: how far each may be pushed.
        """
        count, work, lookout = len(circles.r), self._work, self.lookout
        if lookout.renumbered:
            lookout.start_afresh(count, once=extra is not None)
        work.fit_circles(count)
        for retries in range(lookout.care.tries - 1, -1, -1):
            scene, unit, longest = self._look_ahead(circles, rules, extra)
            placing, candidates = self._collide(scene, unit), lookout.candidates
            foreseen = candidates.berths.disks if scene.bouncy else work.sweeps
            if not retries or longest > lookout.sight or not overshoot(scene, foreseen, lookout.care.overshoot):
                break
            travel = np.hypot(work.bodies["vx"], work.bodies["vy"])[candidates.slot_of] * rules.dt
            extra = travel if extra is None else np.maximum(extra, travel)
        lookout.look_farther(longest)
        ends = np.empty((count, 3))
        suspects = place(scene, placing, candidates.berths, ends, work.suspects)
        if suspects and lookout.pins is not None:
            guard(scene, lookout.pins, work.suspects, suspects, ends)
        allowed = energy_allowed(circles, rules) if longest > WILD else None
        store_bodies(ends, work.bodies, candidates.slot_of, rules, circles.xy, circles.velocity)
        if allowed is not None:
            limit_energy(circles, allowed)
        return scene.pairs.slots, scene.pairs.order, scene.impulses, ends

    def _look_ahead(self, circles: Circles, rules: Rules, extra: Floats | None) -> tuple[Scene, float, float]:
        """Load the bodies and find their candidates. Also returns a unit of length, and the longest path in radii."""
        lookout, work, listed = self.lookout, self._work, self.lookout.candidates
        valid, features = load_bodies(circles, rules, listed.slot_of, work.bodies)
        extra = _NO_EXTRA if extra is None else extra[listed.pairs.order]
        while True:
            stale, straying, smallest, widest, longest = sweep(
                work.bodies, rules, lookout.sight, extra, listed.berths, work.sweeps, lookout.care.stray
            )
            if not valid or longest > FASTEST:
                raise InvalidCircles
            if lookout.holds(stale, straying):
                break
            try:
                lookout.search(circles, rules, work, self._contacts)
                break
            except TooManyPairs:
                if not len(extra):
                    lookout.economise(longest)
                extra = _NO_EXTRA
        pairs = lookout.candidates.pairs
        scene = Scene(circles, work.bodies, pairs, self.walls, rules, np.empty(len(pairs.slots)), *features)
        return scene, max(smallest, widest / FASTEST), longest

    def _collide(self, scene: Scene, unit: float) -> Placing:
        """Change the velocities."""
        work, candidates, deal = self._work, self.lookout.candidates, self._work.deal(len(scene.impulses))
        close = sift(scene, work.sweeps, candidates.circle_pairs, deal.chosen)
        if scene.bouncy:
            bounce(scene, work.queue, self.lookout.adjacency, deal.chosen, close)
        self._contacts, batches = choose(scene, close, deal, candidates.zone_of, candidates.zones)
        if not batches:
            return _NO_PLACING
        job = Job(deal, work.batches(batches), work.team.counters, work.plan, work.strains)
        placing, self._effort = solve(scene, job, work.team, self._contacts, unit, candidates.zones, self._effort)
        return placing
