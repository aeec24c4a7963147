"""What is known of each dragged circle during one step: its hand, and the circles that it has touched."""

import math
from typing import Any, NamedTuple

import numpy as np

from jostle._containers.walls import POLYGON, Walls, confine
from jostle._geometry import nearest_image
from jostle._jit import inline
from jostle._live.direct import direct_kernel
from jostle._live.state import Circles
from jostle._types import Floats, Ints, Point

# A hand is paused until the next round, and done once it is there, is stuck or is out of work.
FRESH, BEGUN, PAUSED, DONE = range(4)

_HAND = np.dtype(
    [
        ("row", np.int64),
        ("stage", np.int64),
        ("goal_x", np.float64),
        ("goal_y", np.float64),
        ("length", np.float64),  # of its whole way if it goes in rounds, or else 0
        ("is_filed", np.bool_),  # whether the grid of obstacles has it where it is
        # The rest is for ploughing.
        ("place", np.int64),  # among the rows of its party
        ("stride", np.float64),  # the longest hop that it would take
        ("hop", np.float64),
        ("nearest", np.float64),  # that it has been to its goal
        ("depth", np.float64),  # radii: how far it is sunk into any circle outside its team
        ("patience", np.int32),
        ("in_team", np.bool_),
        ("was_mate", np.bool_),  # it adds to the work of a sweep only once, or a long one would never end
        ("alone", np.bool_),  # it was driven back in a team, and joins no other
    ],
    align=True,
)
type Hand = Any  # one record of _HAND
type Hands = Any

_ROUNDING = 1e-9  # radii
_TOUCHES_PER_CIRCLE = 6  # in one kernel; only a stack has more


class Touches(NamedTuple):
    pairs: Ints  # room for the rows of a held circle and of one that it touched
    used: Ints  # one number
    last: Ints  # for each row, one more than the held row that touched it last


def hands_for(circles: Circles, held: Ints, targets: list[Point], walls: Walls, period: Point) -> Hands:
    """One for each held row that is not at its target yet."""
    hands = np.zeros(len(held), _HAND)
    return hands[: _aim(circles, held, np.array(targets), walls, period, hands)]


@direct_kernel
def _aim(circles: Circles, held: Ints, targets: Floats, walls: Walls, period: Point, hands: Hands) -> int:
    """A goal is the nearest place to the target that a box or a disk allows."""
    count = 0
    for k, row in enumerate(held):
        r, hand, target = circles.r[row], hands[count], (targets[k, 0], targets[k, 1])
        x, y = target if walls.kind == POLYGON else confine(walls, *target, r)
        hand.row, hand.goal_x, hand.goal_y = row, x, y
        dx, dy = nearest_image(x - circles.xy[row, 0], y - circles.xy[row, 1], period)
        count += math.hypot(dx, dy) > _ROUNDING * r
    return count


def no_touches(count: int) -> Touches:
    pairs = np.empty((_TOUCHES_PER_CIRCLE * count, 2), np.int32)
    return Touches(pairs, np.zeros(1, np.int64), np.zeros(count, np.int32))


@inline
def note_touch(touches: Touches, held: int, other: int) -> None:
    count = touches.used[0]
    if touches.last[other] != held + 1 and count < len(touches.pairs):
        touches.pairs[count, 0], touches.pairs[count, 1] = held, other
        touches.last[other], touches.used[0] = held + 1, count + 1
