"""The arrays that the stages of a step hand to each other.

Users see circles in *rows*, the order in which they were added. A step works in *slots*, the order of the neighbour
grid, in which neighbours in space are neighbours in memory. Slot n, one past the last circle, stands for every wall.
"""

from typing import Any, NamedTuple

import numpy as np

from jostle._containers.walls import Walls
from jostle._jit import inline
from jostle._types import Floats, Ints, Mask, Point

NOWHERE = 2**32 - 1  # in place of a slot, a row or a pair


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
BODY = np.dtype([(name, np.float64) for name in ("x", "y", "vx", "vy", "r", "weight", "since", "restitution")])
Body = Any  # one record of BODY
Bodies = Any  # an array of n + 1

STILL = 1e-6  # radii: a shorter length is rounding error
LOPSIDED = 40.0  # a ratio of masses that the usual passes of the solver cannot cope with

# In place of an impulse:
APART = -1.0  # the pair was not close, or its layers do not collide
FIXED = -2.0  # the pair was close, and neither circle could move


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


@inline
def layers_meet(circles: Circles, order: Ints, a: int, b: int) -> bool:
    """Whether each of two slots is on a layer in the other's mask. Walls stop every layer."""
    if b >= len(order):
        return True
    i, j = order[a], order[b]
    return (circles.layer[i] & circles.mask[j] != 0) & (circles.layer[j] & circles.mask[i] != 0)


@inline
def friction_between(circles: Circles, order: Ints, a: int, b: int) -> float:
    own = circles.friction[order[a]]
    return own if b >= len(order) else np.sqrt(own * circles.friction[order[b]])
