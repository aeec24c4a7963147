"""One step of a world, stage by stage.

1. Load the circles into slots, and sweep a disc round each one's path (`renumbering`, `bodies`, `sweeps`).
2. If any has left its berth, search for neighbours again (`lookout`, `candidates`, `kinds`, `amending`, `roaming`).
3. Bounce the pairs that have restitution (`bouncing`).
4. Solve all other contacts together (`resolving`: `choosing`, `batching`, `allowances`, `solver`).
5. Place the circles (`placing`), and hold them on their side of walls and pins (`guard`).

The step is tried again if a collision sends a circle far beyond its sweep, with a wider one, or if the solver added
energy, with fewer shortcuts (`trust`).
"""

from typing import NamedTuple

import numpy as np

from jostle._containers.walls import Walls
from jostle._live.bodies import load_bodies, store_bodies
from jostle._live.bouncing import bounce
from jostle._live.guard import guard
from jostle._live.lookout import Lookout
from jostle._live.obstacles import NO_BLOWS
from jostle._live.placing import Outlook
from jostle._live.resolving import DONE, Job, resolve
from jostle._live.state import Circles, Layers, Rules, Scene
from jostle._live.sweeps import sweep
from jostle._live.trust import COLD, PLAIN, WARM, next_start
from jostle._live.workspace import Workspace
from jostle._neighbours.pairs import TooManyPairs
from jostle._types import Floats, Ints

FASTEST = 1e12  # radii a step; beyond this, float64 cannot tell which side of a wall a path ends on

_NO_EXTRA, _NO_LAYERS = np.empty(0), Layers(*np.empty((2, 0), np.uint32))
_WORTH_A_THREAD = 4000  # contacts
_WARY = 100  # steps
_PAIRS_TO_A_CONTACT, _PAIRS_TO_A_BOUNCE = 25, 4  # sifting or foreseeing so many is the work of one contact


class Outcome(NamedTuple):
    """What a step leaves behind for `Contacts`. Nothing writes to it afterwards."""

    slots: Ints  # as in Pairs
    order: Ints
    impulses: Floats  # for each pair
    ends: Floats  # each slot's x, y and r
    blows: Floats  # that only the guard saw, as in Obstacles
    layers: Layers  # empty if all collide


class InvalidCircles(Exception):
    """Some array holds a value that it must not."""


class Stepper:
    """Steps circles, and remembers what speeds up the next step: who is near whom, and the forces between them."""

    def __init__(self, walls: Walls) -> None:
        self.lookout, self._work = Lookout(walls), Workspace()
        self.forget()

    @property
    def walls(self) -> Walls:
        return self.lookout.walls

    def forget(self, effort: float = 0.0) -> None:
        """The next step will be of other circles altogether."""
        self.lookout, self._contacts, self._effort = Lookout(self.walls), 0, effort
        self.wary = 0  # steps for which `steady` is worth measuring, since the solver has lately added energy

    def move_walls(self, walls: Walls) -> None:
        """The forces are kept, since a deep pile falls into itself without them."""
        self.lookout.move_walls(walls)

    def __getstate__(self) -> tuple[Lookout, int, float, int]:
        return self.lookout, self._contacts, self._effort, self.wary

    def __setstate__(self, state: tuple[Lookout, int, float, int]) -> None:
        self.lookout, self._contacts, self._effort, self.wary = state[0].copy(), *state[1:]
        self._work = Workspace()

    def step(self, circles: Circles, ids: Ints, rules: Rules, extra: Floats | None, steady: float = 0.0) -> Outcome:
        """Work out where the circles go, for `store`. Raises InvalidCircles if an array holds a bad value.

        Circles that get this one step only come with `extra`: how far each may be pushed.
        `steady` is for `next_start`.
        """
        work, lookout = self._work, self.lookout
        try:
            if ids is not lookout.ids:
                lookout.follow(ids, once=extra is not None)
            lookout.watch_layers(circles)
            work.fit_circles(len(ids))
            retries, start = lookout.care.tries - 1, WARM
            while True:
                scene, unit, longest = self._look_ahead(circles, rules, extra)
                ends = np.empty((len(circles.r), 3))
                if start >= COLD:
                    scene.pairs.force.fill(0.0)
                gained, suspects, overshot = self._collide(scene, unit, start == PLAIN, ends)
                self.wary = _WARY if gained > 0 else self.wary and self.wary - 1
                if gained > 0 and (safer := next_start(scene, start, gained, steady)) != start:
                    start = safer
                elif overshot and retries and longest <= lookout.sight:
                    travel = np.sqrt(scene.bodies["vx"] ** 2 + scene.bodies["vy"] ** 2) * rules.dt
                    travel, retries = travel[lookout.candidates.slot_of], retries - 1
                    extra = travel if extra is None else np.maximum(extra, travel)
                else:
                    lookout.look_farther(longest)
                    return self._outcome(scene, suspects, ends)
                del scene, ends  # the next try needs their memory
        except BaseException:  # after Ctrl-C the workspace may be half made, or another thread still at work in it
            self._work = Workspace()
            raise

    def _outcome(self, scene: Scene, suspects: int, ends: Floats) -> Outcome:
        lookout, circles, blows = self.lookout, scene.circles, NO_BLOWS
        if suspects and lookout.pins:
            blows, lookout.pins = guard(scene, lookout.pins, self._work.suspects, suspects, ends)
        layers = Layers(circles.layer.copy(), circles.mask.copy()) if scene.layered else _NO_LAYERS
        return Outcome(scene.pairs.slots, scene.pairs.order, scene.impulses, ends, blows, layers)

    def store(self, outcome: Outcome, rules: Rules, circles: Circles) -> None:
        """Write the last step's positions and velocities."""
        bodies, slot_of = self._work.loaded.bodies, self.lookout.candidates.slot_of
        store_bodies(outcome.ends, bodies, slot_of, rules, circles)

    def _collide(self, scene: Scene, unit: float, plain: bool, ends: Floats) -> tuple[float, int, int]:
        """Change the velocities and fill `ends`. Returns the plan's `gained`, `suspects` and `overshot`."""
        work, lookout, pairs = self._work, self.lookout, len(scene.impulses)
        if scene.bouncy:
            job, threaded = work.job or self._new_job(), pairs >= _WORTH_A_THREAD * _PAIRS_TO_A_BOUNCE
            zones, deal = len(job.zoning.starts) - 2, job.deal
            room = job.outlook.sweeps, deal.chosen, deal.stops, work.bounces(zones)
            work.team.run(bounce, (scene, job.zoning, lookout.adjacency, *room), zones if threaded else 1)
            del job  # it holds batches that may have to make way
        work.planner.begin(unit, self._effort, plain)
        contacts, stage = self._contacts, None
        while stage != DONE:  # it stops short when it needs more batches
            threaded = contacts + pairs // _PAIRS_TO_A_CONTACT >= _WORTH_A_THREAD
            parts = len(lookout.candidates.zoning.starts) - 2 if threaded else 1
            work.team.run(resolve, (scene, work.job or self._new_job(), ends), parts)
            effort, gained, stage, batches, contacts, suspects, overshot = work.planner.results()
            if batches:
                work.fit_batches(batches)
        self._contacts, self._effort = contacts, effort
        return gained, suspects, overshot

    def _new_job(self) -> Job:
        work, (pairs, zoning, berths, *_) = self._work, self.lookout.candidates
        outlook = Outlook(work.loaded.sweeps, berths, self.lookout.care.overshoot, work.suspects)
        deal = work.deal(len(pairs.slots))
        work.job = Job(zoning, outlook, deal, work.batches, work.planner.plans, work.planner.sums)
        return work.job

    def _look_ahead(self, circles: Circles, rules: Rules, extra: Floats | None) -> tuple[Scene, float, float]:
        """Load the bodies and find their candidates. Also returns a unit of length, and the longest path in radii."""
        lookout, work, listed = self.lookout, self._work, self.lookout.candidates
        flags = load_bodies(circles, rules, listed.slot_of, work.loaded.bodies)
        extra = _NO_EXTRA if extra is None else extra[listed.pairs.order]
        while True:
            lost, straying, smallest, widest, longest, travel = sweep(
                *work.loaded, rules, lookout.sight, extra, listed.berths, lookout.care.stray, work.astray
            )
            if flags[0] or longest > FASTEST:
                raise InvalidCircles
            if lookout.holds(lost, straying):
                break
            if not len(extra):
                lookout.include_the_rest(work.astray, straying)
            try:
                work.job = None
                lookout.update(circles, flags[3], rules, work, travel, self._contacts)
                break
            except TooManyPairs:
                if not len(extra):
                    lookout.economise(longest)
                extra = _NO_EXTRA
        pairs = lookout.candidates.pairs
        scene = Scene(circles, work.loaded.bodies, pairs, self.walls, rules, np.empty(len(pairs.slots)), *flags[1:])
        return scene, max(smallest, widest / FASTEST), longest
