"""The first and last stages of a step: from the user's rows into slots, and back."""

import math

from jostle._circles import LARGEST
from jostle._geometry import wrapped
from jostle._jit import inline, int64, uint32, uint64
from jostle._live.direct import FEW, direct_kernel, in_ranges
from jostle._live.state import LOPSIDED, Bodies, Circles, Rules
from jostle._types import Floats, Ints, Point

SMALLEST = 1 / LARGEST  # for a radius or a mass: its square and its inverse must be floats
_ROUGHEST = 1e12  # more friction would change nothing, and could overflow
_ROOT_LOPSIDED = LOPSIDED**0.5


@inline
def _within(values: Floats, rows: range, lowest: float, highest: float) -> bool:
    fine = True
    for row in rows:  # no early exit, so that it vectorises
        fine &= (values[row] >= lowest) & (values[row] <= highest)
    return fine


@inline
def _tame(vectors: Floats, rows: range) -> bool:
    fine = True
    for row in rows:
        fine &= (abs(vectors[row, 0]) <= LARGEST) & (abs(vectors[row, 1]) <= LARGEST)
    return fine


@inline
def _valid(circles: Circles, largest: float, period: Point, rows: range) -> bool:
    valid = _tame(circles.xy, rows) & _tame(circles.velocity, rows)
    valid &= _within(circles.r, rows, SMALLEST, LARGEST) & _within(circles.mass, rows, SMALLEST, LARGEST)
    valid &= _within(circles.restitution, rows, 0.0, 1.0) & _within(circles.friction, rows, 0.0, LARGEST)
    for row in rows:
        valid &= (circles.r[row] <= largest) | (circles.pinned[row] & (period[0] == 0))
    return valid


@direct_kernel
def are_valid(circles: Circles, largest: float, period: Point, start: int, stop: int) -> bool:
    """Whether a step would take every value in these rows."""
    return _valid(circles, largest, period, range(uint64(start), uint64(stop)))


@inline
def _survey(circles: Circles, rules: Rules, rows: range) -> tuple[bool, ...]:
    bouncy, rough = not _within(circles.restitution, rows, 0.0, 0.0), not _within(circles.friction, rows, 0.0, 0.0)
    pins, shared = False, uint32(circles.layer[0] & circles.mask[0])
    shared = uint32(shared & -int64(shared))  # one layer; if every circle is on it and collides with it, all meet
    for row in rows:
        shared = uint32(shared & circles.layer[row] & circles.mask[row])
        pins |= circles.pinned[row]
    # A range that passes LOPSIDED is wider than its root on one side of any value in it.
    uneven = not _within(circles.mass, rows, circles.mass[0] / _ROOT_LOPSIDED, circles.mass[0] * _ROOT_LOPSIDED)
    return not _valid(circles, rules.largest, rules.period, rows), bouncy, rough, shared == 0, pins, uneven


def load_bodies(circles: Circles, rules: Rules, slot_of: Ints, bodies: Bodies) -> tuple[bool, ...]:
    """Fill `bodies`, with gravity and damping applied. Returns whether a value is invalid, then a Scene's flags."""
    if len(slot_of) < FEW:
        return _load(circles, rules, slot_of, bodies, 0, len(slot_of))
    return tuple(map(any, zip(*in_ranges(len(slot_of), _load, circles, rules, slot_of, bodies), strict=True)))


@direct_kernel
def _load(circles: Circles, rules: Rules, slot_of: Ints, bodies: Bodies, start: int, stop: int) -> tuple[bool, ...]:
    for row in range(uint64(start), uint64(stop)):
        body = bodies[slot_of[row]]
        body.x, body.y, body.r = circles.xy[row, 0], circles.xy[row, 1], circles.r[row] + rules.gap / 2
        body.since, body.restitution = 0.0, circles.restitution[row]
        body.roughness = math.sqrt(min(circles.friction[row], _ROUGHEST)) if circles.friction[row] else 0.0
        if circles.pinned[row]:
            body.vx = body.vy = body.weight = 0.0
        else:
            body.vx = circles.velocity[row, 0] * rules.decay + rules.kick[0]
            body.vy = circles.velocity[row, 1] * rules.decay + rules.kick[1]
            body.weight = 1 / circles.mass[row]
    return _survey(circles, rules, range(uint64(start), uint64(stop)))


def store_bodies(ends: Floats, bodies: Bodies, slot_of: Ints, rules: Rules, circles: Circles) -> None:
    """The one place where a step changes the user's arrays."""
    in_ranges(len(slot_of), _store, ends, bodies, slot_of, rules, circles.xy, circles.velocity)


@direct_kernel
def _store(
    ends: Floats, bodies: Bodies, slot_of: Ints, rules: Rules, xy: Floats, velocity: Floats, start: int, stop: int
) -> None:
    for row in range(uint64(start), uint64(stop)):
        slot = slot_of[row]
        xy[row, 0], xy[row, 1] = wrapped(ends[slot, 0], rules.period[0]), wrapped(ends[slot, 1], rules.period[1])
        velocity[row, 0], velocity[row, 1] = bodies[slot].vx, bodies[slot].vy
