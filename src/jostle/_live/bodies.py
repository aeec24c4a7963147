"""The first and last stages of a step: from the user's rows into slots, and back."""

from jostle._circles import LARGEST
from jostle._geometry import wrapped
from jostle._jit import inline, int64, uint32, uint64
from jostle._live.direct import FEW, direct_kernel, in_ranges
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
def _faulty(circles: Circles, rules: Rules, start: int, stop: int, bouncy: bool, rough: bool) -> bool:
    r, pinned, walled = circles.r[start:stop], circles.pinned[start:stop], rules.period[0] == 0
    fine = _tame(circles.xy[start:stop]) and _tame(circles.velocity[start:stop])
    fine = fine and _within(r, SMALLEST, LARGEST) and _within(circles.mass[start:stop], SMALLEST, LARGEST)
    fine = fine and (not bouncy or _within(circles.restitution[start:stop], 0.0, 1.0))
    fine = fine and (not rough or _within(circles.friction[start:stop], 0.0, LARGEST))
    for row in range(len(r)):
        fine &= (r[row] <= rules.largest) | (pinned[row] & walled)
    return not fine


@inline
def _survey(circles: Circles, rules: Rules, start: int, stop: int) -> tuple[bool, ...]:
    bouncy, rough = (
        not _within(circles.restitution[start:stop], 0.0, 0.0),
        not _within(circles.friction[start:stop], 0.0, 0.0),
    )
    layer, mask, pinned = circles.layer[start:stop], circles.mask[start:stop], circles.pinned[start:stop]
    pins, shared = False, uint32(circles.layer[0] & circles.mask[0])
    shared = uint32(shared & -int64(shared))  # one layer; if every circle is on it and collides with it, all meet
    for row in range(len(layer)):
        shared = uint32(shared & layer[row] & mask[row])
        pins |= pinned[row]
    # A range that passes LOPSIDED is wider than its root on one side of any value in it.
    uneven = not _within(circles.mass[start:stop], circles.mass[0] / LOPSIDED**0.5, circles.mass[0] * LOPSIDED**0.5)
    return _faulty(circles, rules, start, stop, bouncy, rough), bouncy, rough, shared == 0, pins, uneven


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
        if circles.pinned[row]:
            body.vx = body.vy = body.weight = 0.0
        else:
            body.vx = circles.velocity[row, 0] * rules.decay + rules.kick[0]
            body.vy = circles.velocity[row, 1] * rules.decay + rules.kick[1]
            body.weight = 1 / circles.mass[row]
    return _survey(circles, rules, start, stop)


@direct_kernel
def store_bodies(ends: Floats, bodies: Bodies, slot_of: Ints, rules: Rules, xy: Floats, velocity: Floats) -> None:
    """The one place where a step changes the user's arrays."""
    for row in range(len(slot_of)):
        slot = slot_of[row]
        xy[row, 0], xy[row, 1] = wrapped(ends[slot, 0], rules.period[0]), wrapped(ends[slot, 1], rules.period[1])
        velocity[row, 0], velocity[row, 1] = bodies[slot].vx, bodies[slot].vy
