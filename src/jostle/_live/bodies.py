"""The first and last stages of a step: from the user's rows into slots, and back."""

import math

import numpy as np

from jostle._circles import LARGEST
from jostle._geometry import wrapped
from jostle._jit import inline
from jostle._live.direct import direct_kernel
from jostle._live.state import LOPSIDED, Bodies, Circles, Rules
from jostle._types import Floats, Ints

SMALLEST = 1 / LARGEST  # for a radius or a mass: its square and its inverse must be floats


@inline
def _within(values: Floats, lowest: float, highest: float) -> bool:
    fine = True
    for i in range(len(values)):  # no early exit, so that it vectorises
        fine &= (values[i] >= lowest) & (values[i] <= highest)
    return fine


@inline
def _tame(vectors: Floats) -> bool:
    fine = True
    for i in range(len(vectors)):
        fine &= (abs(vectors[i, 0]) <= LARGEST) & (abs(vectors[i, 1]) <= LARGEST)
    return fine


@inline
def _fitting(circles: Circles, rules: Rules) -> bool:
    fine, walled = True, rules.period[0] == 0
    for row in range(len(circles.r)):
        fine &= (circles.r[row] <= rules.largest) | (circles.pinned[row] & walled)
    return fine


@inline
def _survey(circles: Circles, rules: Rules) -> tuple[bool, tuple[bool, ...]]:
    bouncy, rough = not _within(circles.restitution, 0.0, 0.0), not _within(circles.friction, 0.0, 0.0)
    valid = _tame(circles.xy) and _tame(circles.velocity) and _fitting(circles, rules)
    valid = valid and _within(circles.r, SMALLEST, LARGEST) and _within(circles.mass, SMALLEST, LARGEST)
    valid = valid and (not bouncy or _within(circles.restitution, 0.0, 1.0))
    valid = valid and (not rough or _within(circles.friction, 0.0, LARGEST))
    pins, shared = False, np.uint32(0xFFFFFFFF)  # the layers that every circle is on and collides with
    for row in range(len(circles.layer)):
        shared = np.uint32(shared & circles.layer[row] & circles.mask[row])
        pins |= circles.pinned[row]
    # A range that passes LOPSIDED is wider than its root on one side of any value in it.
    uneven = not _within(circles.mass, circles.mass[0] / LOPSIDED**0.5, circles.mass[0] * LOPSIDED**0.5)
    return valid, (bouncy, rough, shared == 0, pins, uneven)


@direct_kernel
def load_bodies(circles: Circles, rules: Rules, slot_of: Ints, bodies: Bodies) -> tuple[bool, tuple[bool, ...]]:
    """Fill `bodies`, with gravity and damping applied. Returns whether all is valid, and the flags of a Scene."""
    for row in range(len(slot_of)):
        body = bodies[slot_of[row]]
        body.x, body.y, body.r = circles.xy[row, 0], circles.xy[row, 1], circles.r[row] + rules.gap / 2
        body.since, body.restitution = 0.0, circles.restitution[row]
        if circles.pinned[row]:
            body.vx = body.vy = body.weight = 0.0
        else:
            body.vx = circles.velocity[row, 0] * rules.decay + rules.kick[0]
            body.vy = circles.velocity[row, 1] * rules.decay + rules.kick[1]
            body.weight = 1 / circles.mass[row]
    return _survey(circles, rules)


@direct_kernel
def store_bodies(ends: Floats, bodies: Bodies, slot_of: Ints, rules: Rules, xy: Floats, velocity: Floats) -> None:
    """The one place where a step changes the user's arrays."""
    for row in range(len(slot_of)):
        slot = slot_of[row]
        xy[row, 0], xy[row, 1] = wrapped(ends[slot, 0], rules.period[0]), wrapped(ends[slot, 1], rules.period[1])
        velocity[row, 0], velocity[row, 1] = bodies[slot].vx, bodies[slot].vy


@inline
def speed_of(bodies: Bodies, slot: int) -> float:
    return math.sqrt(bodies[slot].vx * bodies[slot].vx + bodies[slot].vy * bodies[slot].vy)
