"""Taking held circles through a dense crowd.

A hop is one step of a little world that holds only the circles nearby, all at rest but the held ones. Their positions
are kept and their velocities are thrown away. Held circles that are near each other hop together, as a team.
"""

import math
import threading
from typing import NamedTuple

import numpy as np

from jostle._containers.walls import POLYGON
from jostle._geometry import nearest_image
from jostle._jit import inline, int64
from jostle._live.contacts import TOUCHING
from jostle._live.crowd import Crowd, depth_of, look_round, move_to, pin_again, way_left
from jostle._live.direct import direct_kernel
from jostle._live.guard import SPENT, Obstacles
from jostle._live.hands import DONE, Hand, note_touch
from jostle._live.party import Party, in_team
from jostle._live.shoving import HEFT, LONGEST_HOP, PATIENCE, STUCK
from jostle._live.state import Circles, Rules
from jostle._live.stepper import Stepper
from jostle._types import Floats, Ints


class _Pace(NamedTuple):
    """A large world has less time for a drag in each frame, and leaves more of its overlap to the steps that follow."""

    hops: int  # small circles ask for short hops, but not for more than this many to a sweep
    passes: float  # of the solver in a hop, which has no last step to start from
    there: float  # stands in for _THERE where nothing fixed is about
    squash: float  # radii: once the circles about are this far into each other on average, they are a jam


_PACE_WHEN_SMALL, _PACE_WHEN_LARGE = _Pace(4, 32.0, 0.1, 0.3), _Pace(3, 24.0, 0.5, 0.6)
_LARGE = 15_000  # circles

_THERE = 0.02  # radii of the smallest circle about: the last of the way is not worth a hop
_CRUSH = 0.15  # radii: a held circle that has sunk this far into another waits for it to get clear
_SAMPLE = 50  # circles whose overlaps tell a squash
_LEG = 16  # hops, after which the circles left behind are dropped
_COST_OF_A_ROW, _COST_OF_A_HOP = 30, 6000  # as searches count it
_MOST_CASTING = 20_000_000  # likewise, and only in a stack of pins; then the rest stay put, so that Ctrl-C is heard


class Leg:
    """The hops of one party, until each of its team is DONE or in the open."""

    def __init__(self, crowd: Crowd, first: int, hopper: Stepper, rules: Rules) -> None:
        self._crowd, self._party, self._hopper = crowd, Party(crowd, first), hopper
        self._rules = rules._replace(dt=1.0, kick=(0.0, 0.0), decay=1.0, largest=math.inf)
        self._pace = _PACE_WHEN_LARGE if len(crowd.hand_of) > _LARGE else _PACE_WHEN_SMALL
        self._hops, self.goes_on = 0, True

    def hop(self, pins: Obstacles) -> None:
        crowd, pace, hopper, rules, rows = self._crowd, self._pace, self._hopper, self._rules, self._party.grow()
        little = _at_rest(crowd.circles, rows)
        longest, smallest = _set_off(crowd, rows, little, pace, max(pace.hops - self._hops, 1))
        hopper.forget(pace.passes)
        extra = np.minimum(0.6 * longest + 0.1 * little.r, little.r)
        hopper.store(hopper.step(little, rows, rules, extra), rules, little)
        _move_all(crowd, pins, rows, little.xy)
        there = smallest * (_THERE if crowd.walls.kind == POLYGON or self._party.has_pins else pace.there)
        self._hops += 1
        self.goes_on = _review(crowd, pins, rows, there, pace.hops, self._hops == _LEG)


_loaded = threading.Event()


def load_kernels(crowd: Crowd, pins: Obstacles) -> None:
    """Changes nothing. Any drag compiles these, so that a game does not freeze when one first meets a dense crowd."""
    if not _loaded.is_set():
        rows, unheld = np.empty(0, np.int64), crowd._replace(hands=crowd.hands.copy(), work=crowd.work.copy())
        Party(unheld, 0).grow()
        _set_off(unheld, rows, crowd.circles, _PACE_WHEN_SMALL, 1)
        _move_all(unheld, pins, rows, crowd.circles.xy)
        _review(unheld, pins, rows, 0.0, 1, True)
        _loaded.set()


def _at_rest(circles: Circles, rows: Ints) -> Circles:
    """With equal masses, and no bounce or friction."""
    count, nothing = len(rows), np.zeros(len(rows))
    xy, kept = circles.xy.take(rows, axis=0), (circles.pinned[rows], circles.layer[rows], circles.mask[rows])
    return Circles(xy, np.zeros((count, 2)), circles.r[rows], np.ones(count), nothing, nothing, *kept)


@inline
def _squash(crowd: Crowd, rows: Ints) -> float:
    """The mean, over a sample of the free rows, of each one's deepest overlap."""
    total, count = 0.0, 0
    for row in rows[:: len(rows) // _SAMPLE + 1]:
        if not crowd.circles.pinned[row] and crowd.work[0] > 0:
            deepest = 0.0
            for other in crowd.near[: look_round(crowd, row, 0.0)]:
                deepest = max(deepest, depth_of(crowd, row, int64(other)))
            total, count = total + deepest, count + 1
    return total / max(count, 1)


@direct_kernel
def _set_off(crowd: Crowd, rows: Ints, little: Circles, pace: _Pace, hops_left: int) -> tuple[float, float]:
    """Give the team its velocities and masses. Returns the longest hop, and the smallest radius in the party."""
    # In a squash a large circle hops and weighs as a small one does, or it would press on through the jam.
    vigour = max(1 - (_squash(crowd, rows) / pace.squash) ** 2, 0.0)
    longest, smallest, squares, others = 0.0, math.inf, 0.0, 0
    for k, row in enumerate(rows):
        smallest = min(smallest, little.r[k])
        if not in_team(crowd, row):
            squares, others = squares + little.r[k] ** 2, others + 1
    for k, row in enumerate(rows):
        if in_team(crowd, row):
            hand, r = crowd.hands[crowd.hand_of[row]], little.r[k]
            dx, dy, distance = way_left(crowd, hand)
            hand.stride = max(vigour * min(LONGEST_HOP * r, distance / hops_left), LONGEST_HOP * smallest)
            hand.hop = min(hand.stride, distance)
            share = hand.hop / distance if hand.hop and hand.depth < _CRUSH else 0.0
            little.velocity[k, 0], little.velocity[k, 1], little.pinned[k] = share * dx, share * dy, False
            little.mass[k] = HEFT * max(1.0, vigour * r * r * others / squares if others else 1.0)
            longest = max(longest, share * distance)
    return longest, smallest


@inline
def _move(crowd: Crowd, pins: Obstacles, row: int, x: float, y: float) -> None:
    if (x != crowd.circles.xy[row, 0] or y != crowd.circles.xy[row, 1]) and pins.tally[SPENT] < _MOST_CASTING:
        move_to(crowd, pins, row, (x, y))


@direct_kernel
def _move_all(crowd: Crowd, pins: Obstacles, rows: Ints, xy: Floats) -> None:
    """Move rows as far as all pins allow, not only those that took part in their hop. The team goes first."""
    pinned, mates = crowd.circles.pinned, -1
    for row in rows:
        mates += in_team(crowd, row)
    for k, row in enumerate(rows):
        if in_team(crowd, row):
            hand = crowd.hands[crowd.hand_of[row]]
            dx, dy = nearest_image(hand.goal_x - xy[k, 0], hand.goal_y - xy[k, 1], crowd.board.period)
            # One held circle must stop another, and not carry it off.
            if mates and math.hypot(dx, dy) > way_left(crowd, hand)[2] + _THERE * crowd.circles.r[row]:
                hand.in_team, hand.alone = False, True
            pinned[row] = not hand.in_team
    for k, row in enumerate(rows):
        if in_team(crowd, row):
            _move(crowd, pins, row, xy[k, 0], xy[k, 1])
    for row in rows:
        if in_team(crowd, row):
            pin_again(crowd, pins, crowd.hands[crowd.hand_of[row]])
    for k, row in enumerate(rows):
        if not pinned[row]:
            _move(crowd, pins, row, xy[k, 0], xy[k, 1])


@inline
def _feel(crowd: Crowd, hand: Hand) -> None:
    hand.depth, margin = -math.inf, TOUCHING * (crowd.circles.r[hand.row] + crowd.board.gap)
    for k in range(look_round(crowd, hand.row, margin)):
        other = int64(crowd.near[k])
        depth = depth_of(crowd, hand.row, other)
        if depth >= -TOUCHING:
            note_touch(crowd.touches, hand.row, other)
        if not in_team(crowd, other):
            hand.depth = max(hand.depth, depth)


@direct_kernel
def _review(crowd: Crowd, pins: Obstacles, rows: Ints, there: float, hops: int, is_last: bool) -> bool:
    """See which of the team are DONE. Returns whether the others should hop again; if not, the team breaks up."""
    crowd.work[0] -= _COST_OF_A_ROW * len(rows) + _COST_OF_A_HOP
    goes_on, is_spent = False, crowd.work[0] <= pins.tally[SPENT]
    for row in rows:
        if in_team(crowd, row):
            crowd.circles.pinned[row], hand = False, crowd.hands[crowd.hand_of[row]]
            if crowd.work[0] > -_MOST_CASTING:
                _feel(crowd, hand)
    for row in rows:
        if in_team(crowd, row):
            hand = crowd.hands[crowd.hand_of[row]]
            distance = way_left(crowd, hand)[2]
            hopeful = hand.nearest - distance > STUCK * hand.hop
            hand.patience, hand.nearest = PATIENCE if hopeful else hand.patience - 1, min(hand.nearest, distance)
            if distance <= there:
                _move(crowd, pins, row, hand.goal_x, hand.goal_y)
            if distance <= there or hand.patience == 0 or is_spent:
                hand.stage = DONE
            else:
                goes_on |= not (hand.depth < -TOUCHING and hopeful and distance > hops * hand.stride)
    goes_on &= not is_last
    for row in rows:
        if in_team(crowd, row):
            hand = crowd.hands[crowd.hand_of[row]]
            hand.in_team = goes_on and hand.stage != DONE
            pin_again(crowd, pins, hand)
    return goes_on
