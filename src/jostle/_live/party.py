"""The circles that take part in ploughing: a held one, those about it, and the other held ones among those."""

from typing import NamedTuple

import numpy as np

from jostle._jit import inline, int64, subroutine
from jostle._live.crowd import Crowd, end_of_stint, look_round, way_left
from jostle._live.direct import direct_kernel
from jostle._live.hands import DONE, Hand
from jostle._live.shoving import LONGEST_HOP, PATIENCE
from jostle._neighbours.board import NOBODY
from jostle._types import Floats, Ints, Mask

_STIRRED = 0.1  # radii: a circle that has moved this far brings its neighbours into the next hop
_MANY = 500  # circles in a hop; beyond that it has to move a whole hop, and the step sees to what is left
_CHAIN = 300  # how many circles are followed from the held one before it hops, to find a jam behind them
_CHAIN_PER_MATE, _WORK_PER_MATE = 50, 30_000
_LARGEST_TEAM = 1000  # so that a hop is short enough for Ctrl-C
_LONGER = 8.0  # radii; a hand with a much longer way than the first would keep the whole party hopping


class _Roll(NamedTuple):
    rows: Ints
    used: Ints  # one number
    joined: Ints  # one number: the hands that have joined the team
    seen_at: Floats  # where each of `rows` was when it was last searched round
    enlisted: Mask  # for every row of the world


class Party:
    """Its rows start with the first hand's."""

    def __init__(self, crowd: Crowd, first: int) -> None:
        count, self._crowd, self._first = len(crowd.hand_of), crowd, first
        rows, (used, joined) = np.empty(count, np.int64), np.zeros((2, 1), np.int64)
        self._roll = _Roll(rows, used, joined, np.empty((count, 2)), np.zeros(count, np.bool_))
        self.has_pins = False

    def grow(self) -> Ints:
        """Enlist the neighbours of the circles that have been stirred. Returns all rows."""
        self.has_pins |= _grow(self._crowd, self._roll, self._first)
        return self._roll.rows[: self._roll.used[0]]

    def team(self) -> Ints:
        """The hands that hop."""
        return self._crowd.hands["in_team"].nonzero()[0]


@inline
def in_team(crowd: Crowd, row: int) -> bool:
    return crowd.hand_of[row] != NOBODY and crowd.hands[crowd.hand_of[row]].in_team


@inline
def _may_join(crowd: Crowd, hand: Hand, first: Hand) -> bool:
    is_near = way_left(crowd, hand)[2] <= 2 * first.nearest + _LONGER * crowd.circles.r[hand.row]
    return is_near and hand.stage != DONE and not (hand.alone or first.alone)


@subroutine
def _enlist(crowd: Crowd, roll: _Roll, row: int, first: int) -> None:
    place, which = roll.used[0], crowd.hand_of[row]
    roll.rows[place], roll.enlisted[row], roll.used[0] = row, True, place + 1
    roll.seen_at[place, 0], roll.seen_at[place, 1] = crowd.circles.xy[row, 0], crowd.circles.xy[row, 1]
    if which == NOBODY or roll.joined[0] == _LARGEST_TEAM:
        return
    hand = crowd.hands[which]
    if which == first or _may_join(crowd, hand, crowd.hands[first]):
        roll.joined[0] += 1
        crowd.work[0] += _WORK_PER_MATE * (which != first and not hand.was_mate)
        hand.was_mate |= which != first
        hand.in_team, hand.place, hand.patience, hand.depth = True, place, PATIENCE, 0.0
        hand.nearest = way_left(crowd, hand)[2]
        hand.stride = min(LONGEST_HOP * crowd.circles.r[row], hand.nearest)


@subroutine
def _search_round(crowd: Crowd, roll: _Roll, place: int, margin: float, first: int, least_work: int) -> None:
    row = roll.rows[place]
    roll.seen_at[place, 0], roll.seen_at[place, 1] = crowd.circles.xy[row, 0], crowd.circles.xy[row, 1]
    if place == 0 or crowd.work[0] > least_work:
        for k in range(look_round(crowd, row, margin)):
            if not roll.enlisted[crowd.near[k]]:
                _enlist(crowd, roll, int64(crowd.near[k]), first)


@direct_kernel
def _grow(crowd: Crowd, roll: _Roll, first: int) -> bool:
    """Returns whether a new row is fixed."""
    circles, hands = crowd.circles, crowd.hands
    if roll.used[0] == 0:
        _enlist(crowd, roll, hands[first].row, first)
    before, stride, chain, has_pins = roll.used[0], 0.0, _CHAIN, False
    least_work = max(end_of_stint(crowd), 0)
    for hand in hands:
        stride = max(stride, hand.stride * hand.in_team)
    for place, row in enumerate(roll.rows[:before]):
        offset = abs(circles.xy[row, 0] - roll.seen_at[place, 0]) + abs(circles.xy[row, 1] - roll.seen_at[place, 1])
        if in_team(crowd, row):
            _search_round(crowd, roll, place, stride, first, least_work)
        elif offset > (_STIRRED * circles.r[row] if before < _MANY else stride):
            _search_round(crowd, roll, place, stride, first, least_work)
            chain = 0  # the crowd gives way, so there is no jam to find
    place = before
    while place < roll.used[0]:
        row = roll.rows[place]
        if in_team(crowd, row):
            stride, chain = max(stride, hands[crowd.hand_of[row]].stride), chain + _CHAIN_PER_MATE
            _search_round(crowd, roll, place, stride, first, least_work)
        elif circles.pinned[row]:
            has_pins = True
        elif roll.used[0] - before < chain:
            _search_round(crowd, roll, place, stride, first, least_work)
        place += 1
    return has_pins
