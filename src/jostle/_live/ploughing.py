"""Taking held circles through a dense crowd.

A hop is one step of a little world that holds only the circles nearby, all at rest but the held ones. Their positions
are kept and their velocities are thrown away. Held circles that are near each other hop together, as a team.
"""

import math
import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from jostle._containers.walls import POLYGON
from jostle._geometry import nearest_image
from jostle._jit import inline, int64
from jostle._live.contacts import TOUCHING
from jostle._live.crowd import Crowd, depth_of, end_of_stint, look_round, move_to, pin_again, way_left
from jostle._live.direct import direct_kernel
from jostle._live.hands import DONE, Hand, note_touch
from jostle._live.obstacles import SPENT, Obstacles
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

_loaded = threading.Event()


def plough(crowd: Crowd, first: int, caught_up: Callable[[], Obstacles], hopper: Stepper, rules: Rules) -> None:
    """Hop for one leg, or until each of the team is DONE or in the open. `caught_up` gives the pins as they are now."""
    party, pace = Party(crowd, first), _PACE_WHEN_LARGE if len(crowd.hand_of) > _LARGE else _PACE_WHEN_SMALL
    rules = rules._replace(dt=1.0, kick=(0.0, 0.0), decay=1.0, largest=math.inf)
    for done in range(_LEG):
        rows, team = party.grow(), party.team()
        little = _at_rest(crowd.circles, rows)
        longest, smallest = _set_off(crowd, team, rows, little, pace, max(pace.hops - done, 1))
        hopper.forget(pace.passes)
        extra = np.minimum(0.6 * longest + 0.1 * little.r, little.r)
        hopper.store(hopper.step(little, rows, rules, extra), rules, little)
        if len(team) > 1:
            _dismiss_the_driven_back(crowd, team, little.xy)
            team = party.team()
        _move_team(crowd, caught_up(), team, little.xy)
        pins = caught_up()
        _move_free(crowd, pins, rows, little.xy)
        cost = _COST_OF_A_ROW * len(rows) + _COST_OF_A_HOP
        crowd.work[0] = crowd.work[0] - cost if crowd.work[0] > 2 * cost else 0  # too little for another hop
        there = smallest * (_THERE if crowd.walls.kind == POLYGON or party.has_pins else pace.there)
        if not _review(crowd, pins, team, there, pace.hops, done == _LEG - 1):
            break


def load_kernels(crowd: Crowd, pins: Obstacles) -> None:
    """Changes nothing. Any drag compiles these, so that a game does not freeze when one first meets a dense crowd."""
    if not _loaded.is_set():
        nobody, crowd = np.empty(0, np.int64), crowd._replace(hands=crowd.hands.copy(), work=crowd.work.copy())
        Party(crowd, 0).grow()
        _set_off(crowd, nobody, nobody, crowd.circles, _PACE_WHEN_SMALL, 1)
        _dismiss_the_driven_back(crowd, nobody, crowd.circles.xy)
        _move_team(crowd, pins, nobody, crowd.circles.xy)
        _move_free(crowd, pins, nobody, crowd.circles.xy)
        _review(crowd, pins, nobody, 0.0, 1, True)
        _loaded.set()


def _at_rest(circles: Circles, rows: Ints) -> Circles:
    """With equal masses, and no bounce or friction."""
    count, nothing = len(rows), np.zeros(len(rows))
    xy, kept = circles.xy.take(rows, axis=0), (circles.pinned[rows], circles.layer[rows], circles.mask[rows])
    return Circles(xy, np.zeros((count, 2)), circles.r[rows], np.ones(count), nothing, nothing, *kept)


@inline
def _squash(crowd: Crowd, rows: Ints) -> float:
    """The mean, over a sample of the free rows, of each one's deepest overlap."""
    total, count, least_work = 0.0, 0, max(end_of_stint(crowd), 0)
    for row in rows[:: len(rows) // _SAMPLE + 1]:
        if not crowd.circles.pinned[row] and crowd.work[0] > least_work:
            deepest = 0.0
            for other in crowd.near[: look_round(crowd, row, 0.0)]:
                deepest = max(deepest, depth_of(crowd, row, int64(other)))
            total, count = total + deepest, count + 1
    return total / max(count, 1)


@direct_kernel
def _set_off(crowd: Crowd, team: Ints, rows: Ints, little: Circles, pace: _Pace, hops: int) -> tuple[float, float]:
    """Give the team its velocities and masses. Returns the longest hop, and the smallest radius in the party."""
    # In a squash a large circle hops and weighs as a small one does, or it would press on through the jam.
    vigour = max(1 - (_squash(crowd, rows) / pace.squash) ** 2, 0.0)
    longest, smallest, squares, others = 0.0, math.inf, 0.0, len(rows) - len(team)
    for place, row in enumerate(rows):
        smallest = min(smallest, little.r[place])
        squares += 0.0 if in_team(crowd, row) else little.r[place] ** 2
    for which in team:
        hand = crowd.hands[which]
        (dx, dy, distance), place, r = way_left(crowd, hand), hand.place, little.r[hand.place]
        hand.stride = max(vigour * min(LONGEST_HOP * r, distance / hops), LONGEST_HOP * smallest)
        hand.hop = min(hand.stride, distance)
        share = hand.hop / distance if hand.hop and hand.depth < _CRUSH else 0.0
        little.velocity[place, 0], little.velocity[place, 1], little.pinned[place] = share * dx, share * dy, False
        little.mass[place] = HEFT * max(1.0, vigour * r * r * others / squares if others else 1.0)
        longest = max(longest, share * distance)
    return longest, smallest


@direct_kernel
def _dismiss_the_driven_back(crowd: Crowd, team: Ints, ends: Floats) -> None:
    """They stay where they were, since one held circle must stop another and not carry it off."""
    for which in team:
        hand = crowd.hands[which]
        dx, dy = nearest_image(hand.goal_x - ends[hand.place, 0], hand.goal_y - ends[hand.place, 1], crowd.board.period)
        if math.hypot(dx, dy) > way_left(crowd, hand)[2] + _THERE * crowd.circles.r[hand.row]:
            hand.in_team, hand.alone = False, True


@inline
def _move(crowd: Crowd, pins: Obstacles, row: int, x: float, y: float) -> None:
    """As far as all pins allow, not only those that took part in the hop."""
    if (x != crowd.circles.xy[row, 0] or y != crowd.circles.xy[row, 1]) and pins.tally[SPENT] < _MOST_CASTING:
        move_to(crowd, pins, row, (x, y))


@direct_kernel
def _move_team(crowd: Crowd, pins: Obstacles, team: Ints, ends: Floats) -> None:
    for which in team:
        crowd.circles.pinned[crowd.hands[which].row] = False
    for which in team:
        hand = crowd.hands[which]
        _move(crowd, pins, hand.row, ends[hand.place, 0], ends[hand.place, 1])
    for which in team:
        pin_again(crowd, pins, crowd.hands[which])


@direct_kernel
def _move_free(crowd: Crowd, pins: Obstacles, rows: Ints, ends: Floats) -> None:
    for place, row in enumerate(rows):
        if not crowd.circles.pinned[row]:
            _move(crowd, pins, row, ends[place, 0], ends[place, 1])


@inline
def _feel(crowd: Crowd, hand: Hand) -> None:
    """Note what it touches, and its depth."""
    hand.depth, margin = -math.inf, TOUCHING * (crowd.circles.r[hand.row] + crowd.board.gap)
    for k in range(look_round(crowd, hand.row, margin)):
        other = int64(crowd.near[k])
        depth = depth_of(crowd, hand.row, other)
        if depth >= -TOUCHING:
            note_touch(crowd.touches, hand.row, other)
        if not in_team(crowd, other):
            hand.depth = max(hand.depth, depth)


@direct_kernel
def _review(crowd: Crowd, pins: Obstacles, team: Ints, there: float, hops: int, is_last: bool) -> bool:
    """See which of the team are DONE. Returns whether the others should hop again; if not, the team breaks up."""
    goes_on, is_spent, least_work = False, crowd.work[0] <= pins.tally[SPENT], end_of_stint(crowd)
    for which in team:
        crowd.circles.pinned[crowd.hands[which].row] = False
        if crowd.work[0] > least_work:
            _feel(crowd, crowd.hands[which])
    for which in team:
        hand = crowd.hands[which]
        distance = way_left(crowd, hand)[2]
        hopeful = hand.nearest - distance > STUCK * hand.hop
        hand.patience, hand.nearest = PATIENCE if hopeful else hand.patience - 1, min(hand.nearest, distance)
        if distance <= there:
            _move(crowd, pins, hand.row, hand.goal_x, hand.goal_y)
        if distance <= there or hand.patience == 0 or is_spent:
            hand.stage = DONE
        elif not is_last:
            goes_on |= not (hand.depth < -TOUCHING and hopeful and distance > hops * hand.stride)
    for which in team:
        hand = crowd.hands[which]
        hand.in_team = goes_on and hand.stage != DONE
        pin_again(crowd, pins, hand)
    return goes_on
