"""Taking a held circle through open space and loose crowds, with no solver.

After each hop the rule parts it from its neighbours, and those from theirs, until nothing overlaps. In a dense crowd
that would take very long, so this gives up as soon as the shove spreads far.
"""

import math
from typing import NamedTuple

import numpy as np

from jostle._jit import inline, int64, subroutine
from jostle._live.crowd import Crowd, depth_of, look_round, move_to, pin_again, way_left, way_to
from jostle._live.direct import direct_kernel
from jostle._live.hands import BEGUN, DONE, FRESH, PAUSED, Hand, note_touch
from jostle._live.obstacles import SPENT, Obstacles
from jostle._live.state import Circles
from jostle._live.stepper import FASTEST
from jostle._neighbours.board import NOBODY
from jostle._rule import part_pair
from jostle._types import Ints, Point

HEFT = 8.0  # the held circle's mass, over that of the circles which would fill its place; all others weigh the same
LONGEST_HOP = 0.5  # radii
STUCK = 0.02  # the share of a hop that counts as getting somewhere
PATIENCE = 2  # hops that get nowhere, before a sweep ends

_SHORTEST_HOP = 0.125  # radii of the held circle, however small the others
_TOLERANCE = 0.004  # radii of overlap
_ROUNDING = 1e-3  # of the way that is left for later
_OVERDONE, _MOST_OVERDONE = 0.8, 0.25  # a push goes this share too far, up to so many radii, so that it spreads sooner
_MOST_NEIGHBOURS = 24  # more are a stack, or a giant's dust
_MOST_WAITING, _MOST_TURNS = 64, 2000  # in one hop
_TURNS_ALONE = 24  # a held circle that takes more, with nothing loose to shove, is wedged between pins and walls
_RING = 2 * _MOST_WAITING  # with room for all that one more turn can add


class Queue(NamedTuple):
    """The circles that have moved since they were last parted from their neighbours."""

    rows: Ints  # a ring
    ends: Ints  # how many have left it, and how many have joined it


def new_queue() -> Queue:
    return Queue(np.empty(_RING, np.int64), np.zeros(2, np.int64))


@inline
def _join(queue: Queue, row: int) -> None:
    for k in range(queue.ends[0], queue.ends[1]):
        if queue.rows[k % _RING] == row:
            return
    queue.rows[queue.ends[1] % _RING] = row
    queue.ends[1] += 1


@inline
def _share(circles: Circles, held: int, i: int, j: int) -> float:
    """How much of a push i takes, where j is not fixed."""
    if held not in (i, j):
        return 0.5
    share = 1 / (1 + HEFT * max(1.0, (circles.r[held] / circles.r[i + j - held]) ** 2))
    return share if i == held else 1 - share


@inline
def _take_turn(crowd: Crowd, pins: Obstacles, queue: Queue, held: int, i: int) -> bool:
    """Part a circle from its neighbours. Returns False if it has too many, or the work has run out."""
    circles, xy, gap = crowd.circles, crowd.circles.xy, crowd.board.gap
    found, r, moved = look_round(crowd, i, 0.0), circles.r, False
    if found > _MOST_NEIGHBOURS or crowd.work[0] <= 0:
        return False
    for k in range(found):
        j = int64(crowd.near[k])
        depth, reach, fixed = depth_of(crowd, i, j), r[i] + r[j] + gap, circles.pinned[j]
        if held in (i, j):
            note_touch(crowd.touches, held, i + j - held)
        elif not fixed:
            reach += min(_OVERDONE * depth, _MOST_OVERDONE) * min(r[i], r[j])
        if depth > _TOLERANCE:
            part_pair(xy, i, j, reach, 1.0 if fixed else _share(circles, held, i, j), crowd.board.period)
            moved = True
            if not fixed:
                move_to(crowd, pins, j, (xy[j, 0], xy[j, 1]))
                _join(queue, j)
    if moved:
        move_to(crowd, pins, i, (xy[i, 0], xy[i, 1]))
        _join(queue, i)
    return True


@subroutine
def _make_way(crowd: Crowd, pins: Obstacles, queue: Queue, held: int) -> bool:
    """Returns whether the shove died away."""
    queue.ends[:] = 0
    _join(queue, held)
    alone = True
    while queue.ends[0] < min(queue.ends[1], _TURNS_ALONE if alone else _MOST_TURNS):
        queue.ends[0] += 1
        row = queue.rows[(queue.ends[0] - 1) % _RING]
        if not _take_turn(crowd, pins, queue, held, row) or queue.ends[1] - queue.ends[0] >= _MOST_WAITING:
            return False
        alone &= row == held
    return queue.ends[0] == queue.ends[1]


@inline
def _look_ahead(crowd: Crowd, held: int, way: Point, margin: float) -> tuple[float, int]:
    """The smallest radius within `margin`, or infinity; and a hand there that has yet to get out of the way."""
    smallest, leader = math.inf, NOBODY
    for k in range(look_round(crowd, held, margin)):
        row = int64(crowd.near[k])
        smallest, other = min(smallest, crowd.circles.r[row]), int64(crowd.hand_of[row])
        if other != NOBODY and crowd.hands[other].stage < PAUSED:
            x, y, _ = way_to(crowd, held, (crowd.circles.xy[row, 0], crowd.circles.xy[row, 1]))
            dx, dy, _ = way_left(crowd, crowd.hands[other])
            if min(x * way[0] + y * way[1], x * dx + y * dy) > 0:
                leader = other
    return smallest, leader


@inline
def _next_hop(crowd: Crowd, held: int, way: Point, leap: float, longest: float) -> tuple[float, float, float, int]:
    """Its length, the `leap` to try after it, and what `_look_ahead` saw. Hops double in length in open space."""
    r = crowd.circles.r[held]
    while True:
        hop = min(max(leap, LONGEST_HOP * r), longest)
        smallest, leader = _look_ahead(crowd, held, way, hop)
        if smallest == math.inf:
            return hop, 2 * hop, smallest, leader
        leap = hop / 4
        if hop <= LONGEST_HOP * r:
            return min(max(LONGEST_HOP * smallest, _SHORTEST_HOP * r), hop), leap, smallest, leader


@inline
def _go(crowd: Crowd, pins: Obstacles, queue: Queue, hand: Hand, later: float) -> int:
    held, period, left = hand.row, crowd.board.period, later * hand.length
    xy, r = crowd.circles.xy, crowd.circles.r[held]
    longest, leap, patience = min(period) / 8 if period[0] else FASTEST * r, 0.0, PATIENCE
    hop, nearest, is_in_company = 0.0, math.inf, True
    while True:
        if is_in_company and not _make_way(crowd, pins, queue, held):
            return NOBODY
        dx, dy, distance = way_left(crowd, hand)
        # A wedged circle rocks to and fro, so only a new best counts as getting somewhere.
        patience, nearest = PATIENCE if nearest - distance > STUCK * hop else patience - 1, min(nearest, distance)
        if distance <= left * (1 + _ROUNDING) or not patience or crowd.work[0] <= pins.tally[SPENT]:
            break
        hop, leap, smallest, leader = _next_hop(crowd, held, (dx, dy), leap, min(distance - left, longest))
        if leader != NOBODY and crowd.hands[leader].stage == FRESH:
            return leader
        if leader != NOBODY and not hand.alone and distance - left <= r:
            return NOBODY  # they wait for each other in a ring, which can only turn as a team
        is_there, is_in_company = distance <= _TOLERANCE * min(smallest, r), smallest < math.inf
        onward = xy[held, 0] + hop / distance * dx, xy[held, 1] + hop / distance * dy
        move_to(crowd, pins, held, (hand.goal_x, hand.goal_y) if is_there else onward)
        if is_there:
            break
    hand.stage = PAUSED if left or (later and not patience) else DONE  # what stopped it may move by the next round
    return NOBODY


@direct_kernel
def shove(crowd: Crowd, pins: Obstacles, queue: Queue, which: int, later: float) -> int:
    """Move a hand, but leave the share `later` of its length. It stays BEGUN if it meets a dense crowd.

    Returns another hand that should go first, or NOBODY.
    """
    hand = crowd.hands[which]
    hand.stage, crowd.circles.pinned[hand.row] = BEGUN, False
    leader = _go(crowd, pins, queue, hand, later)
    pin_again(crowd, pins, hand)
    return leader
