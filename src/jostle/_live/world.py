"""`World`: the public face of the live simulation."""

import copy
import math
import threading
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from jostle._circles import number, points
from jostle._containers.shapes import Box, Container, Within, as_container, period_of
from jostle._geometry import OPEN
from jostle._live.arguments import (
    EVERY_LAYER,
    as_point,
    bits,
    check_circles,
    is_one_point,
    layers_asked,
    numbers,
    pin_flags,
    refuse,
    velocities,
    write,
)
from jostle._live.bodies import are_valid
from jostle._live.contacts import Contacts, Record, pairs_if_known
from jostle._live.dragging import dragged
from jostle._live.forces import Gauge, gauge_of, kick_since
from jostle._live.particle import Particle
from jostle._live.queries import Hit, cast_ray, rows_near
from jostle._live.roster import Roster
from jostle._live.state import NO_PAIRS, NO_ROWS, Circles, Rules, writable
from jostle._live.stepper import FASTEST, InvalidCircles, Stepper
from jostle._naming import counted
from jostle._types import Ints, Point

_EVERYWHERE = Box(-math.inf, -math.inf, math.inf, math.inf)
_SHORTEST_STEP = 1e-30  # forces are divided by its square
# Attributes that are replaced and never changed, so that copies may share them.
_SETTINGS = "_damping", "_gap", "_gravity", "_largest", "_period", "_within"
_NEVER_WRITTEN = *_SETTINGS, "_before", "_gauge", "_pairs_before", "_record"


@lru_cache(16)
def _rules(dt: float, gravity: Point, damping: float, gap: float, period: Point, largest: float) -> Rules:
    if dt < _SHORTEST_STEP:
        raise ValueError(f"dt must be at least {_SHORTEST_STEP:g}, but is {dt}")
    kick = gravity[0] * dt + 0.0, gravity[1] * dt + 0.0  # adding 0 turns -0 into 0, which the cache cannot tell apart
    return Rules(dt, kick, math.exp(-damping * dt), gap, period, largest)


def _whole(change: Callable[..., None], *arguments: Any) -> None:
    """Make a change that Ctrl-C must not leave half done. It must bear being made twice."""
    try:
        change(*arguments)
    except KeyboardInterrupt:
        change(*arguments)
        raise


def _array(name: str, doc: str) -> Any:
    def assign(world: World, value: Any) -> None:
        write(world._roster.circles, name, value, ...)

    return property(lambda world: getattr(world._roster.circles, name), assign, doc=doc)


class World:
    """Circles that move, collide and push each other apart. Any unit of length will do.

    `damping` is a rate per second, and `gap` is clear space between circles.

    >>> world = World(within=Box(0, 0, 10, 10), gravity=(0, -10))
    >>> ids = world.add([(5, 3), (5, 8)], 1)
    >>> for _ in range(200):
    ...     world.step(1 / 60)
    >>> world.xy.round(1).tolist(), world.contacts.pairs.tolist()
    ([[5.0, 1.0], [5.0, 3.0]], [[0, 1]])
    """

    __slots__ = ("__weakref__", "_contacts", "_hopper", "_lock", "_roster", "_stepper", "_targets", *_NEVER_WRITTEN)

    def __init__(self, within: Within = None, gravity: ArrayLike = (0, 0), damping: float = 0, gap: float = 0) -> None:
        self._roster, self._lock = Roster(), threading.RLock()
        self._stepper, self._hopper = Stepper(_EVERYWHERE.walls), Stepper(_EVERYWHERE.walls)
        self._targets: dict[int, Point] = {}
        self._record: Record | None = None
        self._before: Record | None = None
        self._pairs_before: Ints | None = None
        self._gauge: Gauge | None = None
        self._contacts: Contacts | None = None
        self._gap = number("gap", gap, "not negative")
        self.within, self.gravity, self.damping = within, gravity, damping

    xy = _array("xy", "(n, 2) centres. Writing one teleports the circle.")
    velocity = _array("velocity", "(n, 2) distance a second.")
    r = _array("r", "(n,) radii. Writing one leaves the mass alone.")
    mass = _array("mass", "(n,) masses.")
    restitution = _array("restitution", "(n,) from 0, for no bounce, to 1. A pair uses the larger.")
    friction = _array("friction", "(n,) coefficients of sliding friction. A pair uses the geometric mean.")
    pinned = _array("pinned", "(n,) whether each circle stays where it is.")
    layer = _array("layer", "(n,) the bits of the layers that each circle is on.")
    mask = _array("mask", "(n,) the bits of the layers that each circle collides with.")

    @property
    def ids(self) -> Ints:
        """(n,) the id of each row. Rows are in the order added."""
        return self._roster.ids

    @property
    def gravity(self) -> Point:
        return self._gravity

    @gravity.setter
    def gravity(self, value: ArrayLike) -> None:
        self._gravity = as_point("gravity", value)

    @property
    def damping(self) -> float:
        return self._damping

    @damping.setter
    def damping(self, value: float) -> None:
        self._damping = number("damping", value, "not negative")

    @property
    def gap(self) -> float:
        return self._gap

    @property
    def within(self) -> Container | None:
        """The container. If it is changed, the next step brings the circles inside."""
        return self._within

    @within.setter
    def within(self, value: Within) -> None:
        container = as_container(value)
        xmin, ymin, xmax, ymax = (container or _EVERYWHERE).bounds
        side, period = min(xmax - xmin, ymax - ymin), container.period if container else OPEN
        walls = (container and container.walls) or _EVERYWHERE.walls
        largest = side / 4 - self._gap / 2 if period != OPEN else side / 2

        def commit() -> None:
            self._stepper.move_walls(walls)
            self._hopper.move_walls(walls)
            self._within, self._period, self._largest = container, period, largest

        with self._lock:
            _whole(commit)

    def _check(self, roster: Roster, first: int = 0) -> None:
        """Raise a ValueError that names the first bad value, counting rows from `first`."""
        if are_valid(roster.store.columns, self._largest, self._period, first, len(roster.ids)):
            return
        circles = Circles._make(column[first:] for column in roster.circles)
        check_circles(circles)
        period_of(self._within, circles.r, self._gap)
        too_large = (circles.r > self._largest) & (~circles.pinned | (self._period != OPEN))
        refuse("r", circles.r, too_large, f"must be at most {self._largest:g} to fit in the container")

    def add(
        self,
        xy: ArrayLike,
        r: ArrayLike,
        *,
        velocity: ArrayLike | None = None,
        mass: ArrayLike | None = None,
        restitution: ArrayLike = 0,
        friction: ArrayLike = 0,
        pinned: ArrayLike | None = False,
        layer: ArrayLike = 1,
        mask: ArrayLike = EVERY_LAYER,
    ) -> Any:
        """Add circles at (n, 2) centres and return their ids, or one circle at (x, y) and return its id.

        Every other argument is one value for all, or one for each. `mass=None` means area. Two circles collide if
        each has a bit of its `layer` in the other's `mask`.
        """
        single = is_one_point(xy)
        centres = as_point("xy", xy) if single else points("xy", xy)
        count = 1 if single else len(centres)
        velocity, radii = velocities(velocity, count), numbers("r", r, count, "positive")
        mass = math.pi * radii * radii if mass is None else numbers("mass", mass, count, "positive")
        surface = numbers("restitution", restitution, count), numbers("friction", friction, count)
        layers = bits("layer", layer, count), bits("mask", mask, count)
        new = centres, velocity, radii, mass, *surface, pin_flags(pinned, count), *layers
        with self._lock:
            first = len(self._roster.ids)
            roster = self._roster.plus(new, count)
            self._check(roster, first)
            self._roster = roster
        return roster.ids.item(first) if single else roster.ids[first:].copy()

    def remove(self, ids: Any) -> None:
        """Remove one circle or many. If any id is unknown, none is removed."""
        with self._lock:
            roster = self._roster.minus(ids)
            self._roster, self._targets = roster, {id: target for id, target in self._targets.items() if id in roster}

    def rows(self, ids: Any) -> Ints:
        """The rows of these ids in the world's arrays, in the same shape."""
        return self._roster.rows(ids)

    def drag(self, id: Any, target: ArrayLike) -> None:
        """Hold a circle. In each step until `release`, it sweeps to `target` and shoves aside what is in its way."""
        with self._lock:
            self._targets[self[id].id] = as_point("target", target)

    def release(self, id: Any) -> None:
        """Let go of a dragged circle, at rest. Nothing happens if it was not held."""
        with self._lock:
            self._targets.pop(self[id].id, None)

    def step(self, dt: float) -> None:
        """Advance by `dt` seconds. If it raises ValueError, the world is as it was."""
        dt = number("dt", dt, "positive")
        with self._lock:
            rules = _rules(dt, self._gravity, self._damping, self._gap, self._period, self._largest)
            circles, ids, before = self._roster.circles, self._roster.ids, self._record
            kick = steady = 0.0
            if self._gauge and len(ids):
                kick = kick_since(self._gauge, ids, circles.velocity)
                steady = min(self._gauge.kick, kick)  # a single blow is no force
            try:
                if self._targets:
                    record: Record | None = self._step_with_drags(rules, steady)
                elif len(ids):
                    outcome = self._stepper.step(circles, ids, rules, None, steady)
                    record = Record(outcome, ids, rules.period, NO_ROWS, NO_PAIRS)
                else:
                    record = None
            except InvalidCircles:
                pass
            else:
                return _whole(self._commit, record, before, rules, kick)
            self._check(self._roster)
            velocity = (self.velocity * rules.decay + rules.kick) * ~self.pinned[:, None]
            speeds, rule = np.hypot(*velocity.T) / self.r, f"must not carry a circle over {FASTEST:g} radii in a step"
            refuse("velocity", velocity, speeds >= speeds.max(), rule)

    def _step_with_drags(self, rules: Rules, steady: float) -> Record:
        circles, ids = self._roster.circles, self._roster.ids
        self._check(self._roster)
        held = self.rows(list(self._targets))
        moved, brushed = dragged(circles, held, list(self._targets.values()), self._hopper, rules)
        return Record(self._stepper.step(moved, ids, rules, None, steady), ids, rules.period, held, brushed)

    def _commit(self, record: Record | None, before: Record | None, rules: Rules, kick: float) -> None:
        if record is not None:
            self._stepper.store(record.outcome, rules, self._roster.circles)
        self._gauge = gauge_of(self.ids, self.velocity, kick) if record and self._stepper.wary else None
        known = pairs_if_known(self._contacts)
        self._before, self._pairs_before, self._record, self._contacts = before, known, record, None

    @property
    def contacts(self) -> Contacts:
        """What touched in the last step: `.pairs`, `.began`, `.ended`, `.impulse` and `.at_walls`."""
        with self._lock:
            if self._contacts is None:
                self._contacts = Contacts(self._record, self._before, self._pairs_before)
            return self._contacts

    def at(self, point: ArrayLike, *, mask: int | None = None) -> Ints:
        """The ids of the circles that cover a point, lowest first. With `mask`, only those on its layers."""
        return self.near(point, 0.0, mask=mask)

    def near(self, point: ArrayLike, distance: float, *, mask: int | None = None) -> Ints:
        """The ids of the circles with any part within `distance` of a point, lowest first."""
        point, distance = as_point("point", point), number("distance", distance, "not negative")
        with self._lock:
            return self.ids[rows_near(self._roster.circles, point, distance, self._period, layers_asked(mask))]

    def raycast(
        self, origin: ArrayLike, direction: ArrayLike, distance: float = math.inf, *, mask: int | None = None
    ) -> Hit | None:
        """The first circle that a ray enters within `distance`, as `.id`, `.point`, `.normal` and `.distance`.

        Returns None if there is none. The ray ignores walls, and circles that it starts inside.
        """
        origin, (x, y) = as_point("origin", origin), as_point("direction", direction)
        distance = math.inf if distance == math.inf else number("distance", distance, "not negative")
        if x == y == 0:
            raise ValueError("direction must not be (0, 0)")
        ray = origin, (x / math.hypot(x, y), y / math.hypot(x, y))
        with self._lock:
            hit = cast_ray(self._roster.circles, ray, distance, self._period, layers_asked(mask))
            return None if hit is None else hit._replace(id=int(self.ids[hit.id]))

    def __len__(self) -> int:
        return len(self._roster.ids)

    def __getitem__(self, id: Any) -> Particle:
        roster = self._roster
        row = roster.row(id)
        return Particle(self, roster.ids.item(row), row)

    def __iter__(self) -> Iterator[Particle]:
        return (Particle(self, id, row) for row, id in enumerate(self.ids.tolist()))

    def __contains__(self, id: Any) -> bool:
        return id in self._roster

    def __repr__(self) -> str:
        return f"World({counted(len(self), 'circle')}, within={self._within}, gravity={self._gravity})"

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:  # a copy, since another thread may step while the pickle is written
            own = {name: copy.copy(getattr(self, name)) for name in ("_roster", "_stepper", "_targets")}
            fixed = {name: getattr(self, name) for name in _NEVER_WRITTEN}
            return {**own, **fixed, **copy.deepcopy(getattr(self, "__dict__", {}))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, writable(value) if name in _NEVER_WRITTEN else value)
        self._lock, self._contacts, self._hopper = threading.RLock(), None, Stepper(self._stepper.walls)

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> World:
        twin = type(self).__new__(type(self))
        twin.__setstate__(self.__getstate__())
        return twin

    __copy__ = __deepcopy__
