"""The arrays that the stages of a step hand to each other.

Users see circles in *rows*, the order in which they were added. A step works in *slots*, the order of the neighbour
grid, in which neighbours in space are neighbours in memory. Slot n, one past the last circle, stands for every wall.
"""

from typing import Any, NamedTuple

import numpy as np

from jostle._containers.walls import Walls
from jostle._jit import float64, inline, int64, uint32
from jostle._types import Floats, Ints, Mask, Point

NOWHERE = 2**32 - 1  # in place of a slot, a row or a pair
NO_ROWS, NO_PAIRS = np.empty(0, np.int64), np.empty((0, 2), np.int64)


class Circles(NamedTuple):
    """One row for each circle."""

    xy: Floats
    velocity: Floats
    r: Floats
    mass: Floats
    restitution: Floats
    friction: Floats
    pinned: Mask
    layer: Ints
    mask: Ints


class Layers(NamedTuple):
    """As in Circles."""

    layer: Ints
    mask: Ints


class Rules(NamedTuple):
    """What is the same for every circle in one step."""

    dt: float
    kick: Point  # the velocity that gravity adds
    decay: float  # the share of velocity that damping leaves
    gap: float
    period: Point
    largest: float  # the radius that just fits the container


class Pairs(NamedTuple):
    """What may collide soon: zone after zone, and last the circles with walls."""

    slots: Ints  # (m, 2) uint32; a second slot of n + k means wall k
    force: Floats  # (m, 2): the push and the friction that each pair last bore
    order: Ints  # the row of each slot


# One cache line for each slot. At time t of the step a circle is at (x + vx t, y + vy t), from `since` onwards.
# Its `r` includes half the gap. Its `weight` is 1 / mass, and 0 if it cannot move.
# The product of two circles' `roughness` is their coefficient of friction.
BODY = np.dtype(
    [(name, np.float64) for name in ("x", "y", "vx", "vy", "r", "weight", "since")]
    + [(name, np.float32) for name in ("restitution", "roughness")]
)
type Body = Any  # one record of BODY
type Bodies = Any  # an array of n + 1

STILL = 1e-6  # radii: a shorter length is rounding error
LOPSIDED = 40.0  # a ratio of masses that the usual passes of the solver cannot cope with

FIXED = -1.0  # in place of an impulse: the pair was close, and neither circle could move


class Scene(NamedTuple):
    """A step in progress."""

    circles: Circles
    bodies: Bodies
    pairs: Pairs
    walls: Walls
    rules: Rules
    impulses: Floats  # for each pair
    bouncy: bool  # whether some circle has restitution
    rough: bool  # whether some circle has friction
    layered: bool  # whether some pairs may not collide
    pins: bool  # whether some circle is pinned
    uneven: bool  # whether some masses may differ by LOPSIDED


def writable(value: Any) -> Any:
    """Copy the read-only arrays in tuples. A pickle may give such, and kernels would be compiled again for them."""
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(writable, value))
    return value.copy() if isinstance(value, np.ndarray) and not value.flags.writeable else value


@inline
def rows_meet(circles: Circles | Layers, i: int, j: int) -> bool:
    """Whether each of two rows is on a layer in the other's mask."""
    return (circles.layer[i] & circles.mask[j] != 0) & (circles.layer[j] & circles.mask[i] != 0)


@inline
def layers_meet(circles: Circles, order: Ints, a: int, b: int) -> bool:
    """The same of two slots. Walls stop every layer."""
    return b >= len(order) or rows_meet(circles, int64(order[a]), int64(order[b]))


@inline
def restitution_between(bodies: Bodies, a: int, b: int) -> float:
    """The larger. That of the walls' slot is 0."""
    return max(bodies[a].restitution, bodies[min(b, uint32(len(bodies) - 1))].restitution)


@inline
def friction_between(bodies: Bodies, a: int, b: int) -> float:
    """A wall is as rough as the circle."""
    return float64(bodies[a].roughness) * bodies[b if b < len(bodies) - 1 else a].roughness
