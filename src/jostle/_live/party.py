"""The circles that take part in ploughing: a held one, those about it, and the other held ones among those."""

import numpy as np

from jostle._jit import inline, int64
from jostle._live.crowd import Crowd, look_round, way_left
from jostle._live.direct import direct_kernel
from jostle._live.hands import DONE, Hand
from jostle._live.shoving import LONGEST_HOP, PATIENCE
from jostle._neighbours.board import NOBODY
from jostle._types import Floats, Ints, Mask

_STIRRED = 0.1  # radii: a circle that has moved this far brings its neighbours into the next hop
_MANY = 500  # circles in a hop; beyond that it has to move a whole hop, and the step sees to what is left
_CHAIN = 300  # how many circles are followed from the held one before it hops, to find a jam behind them
_CHAIN_PER_MATE = 50
_LONGER = 8.0  # radii; a hand with a much longer way than the first would keep the whole party hopping


class Party:
    """`rows` start with the first hand's."""

    def __init__(self, crowd: Crowd, first: int) -> None:
        count, self._crowd = len(crowd.hand_of), crowd
        self._rows, self._seen_at = np.empty(count, np.int64), np.empty((count, 2))  # when last searched round
        self._enlisted, self._count = np.zeros(count, np.bool_), 0
        self._first, self.has_pins = first, False

    def grow(self) -> Ints:
        """Enlist the neighbours of the circles that have been stirred. Returns all rows."""
        self._count, pins = _enlist(self._crowd, self._first, self._rows, self._count, self._seen_at, self._enlisted)
        self.has_pins |= pins
        return self._rows[: self._count]


@inline
def in_team(crowd: Crowd, row: int) -> bool:
    return crowd.hand_of[row] != NOBODY and crowd.hands[crowd.hand_of[row]].in_team


@inline
def _may_join(crowd: Crowd, hand: Hand, first: Hand) -> bool:
    is_near = way_left(crowd, hand)[2] <= 2 * first.nearest + _LONGER * crowd.circles.r[hand.row]
    return is_near and hand.stage != DONE and not (hand.alone or first.alone)


@inline
def _join_team(crowd: Crowd, hand: Hand) -> None:
    hand.in_team, hand.patience, hand.depth, hand.nearest = True, PATIENCE, 0.0, way_left(crowd, hand)[2]
    hand.stride = min(LONGEST_HOP * crowd.circles.r[hand.row], hand.nearest)


@inline
def _is_stirred(crowd: Crowd, row: int, seen_at: Floats, far: float) -> bool:
    xy = crowd.circles.xy
    return in_team(crowd, row) or abs(xy[row, 0] - seen_at[0]) + abs(xy[row, 1] - seen_at[1]) > far


@direct_kernel
def _enlist(crowd: Crowd, first: int, rows: Ints, before: int, seen_at: Floats, enlisted: Mask) -> tuple[int, bool]:
    """Add the rows near stirred ones, and some near those. Returns the count, and whether a new one is fixed."""
    circles, hands = crowd.circles, crowd.hands
    if before == 0:
        _join_team(crowd, hands[first])
        rows[0], enlisted[hands[first].row], before = hands[first].row, True, 1
    stride, chain, count, has_pins, done = 0.0, _CHAIN, before, False, 0
    for row in rows[:before]:
        if in_team(crowd, row):
            stride = max(stride, hands[crowd.hand_of[row]].stride)
    while done < count:
        row, done = rows[done], done + 1
        if done <= before:
            if not _is_stirred(crowd, row, seen_at[done - 1], _STIRRED * circles.r[row] if before < _MANY else stride):
                continue
            chain *= in_team(crowd, row)
        seen_at[done - 1, 0], seen_at[done - 1, 1] = circles.xy[row, 0], circles.xy[row, 1]
        is_end = done > before and not in_team(crowd, row) and (circles.pinned[row] or count - before >= chain)
        if is_end or (done > 1 and crowd.work[0] <= 0):
            continue
        for other in crowd.near[: look_round(crowd, row, stride)]:
            if enlisted[other]:
                continue
            enlisted[other], rows[count], count, which = True, other, count + 1, int64(crowd.hand_of[other])
            if which != NOBODY and _may_join(crowd, hands[which], hands[first]):
                _join_team(crowd, hands[which])
                stride, chain = max(stride, hands[which].stride), chain + _CHAIN_PER_MATE
            else:
                has_pins |= circles.pinned[other]
    return count, has_pins
