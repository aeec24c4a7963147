"""Taking a held circle through a dense crowd.

A hop is one step of a little world that holds only the circles nearby, all at rest but the held one. Their positions
are kept and their velocities are thrown away.
"""

import math
import threading
from typing import NamedTuple

import numpy as np

from jostle._containers.walls import POLYGON
from jostle._live.contacts import TOUCHING
from jostle._live.crowd import Crowd, depth_of, look_round, move_to, way_to
from jostle._live.direct import direct_kernel
from jostle._live.guard import Obstacles
from jostle._live.shoving import HEFT, LONGEST_HOP, PATIENCE, STUCK
from jostle._live.state import Circles, Rules, rows_meet
from jostle._live.stepper import Stepper
from jostle._types import Floats, Ints, Mask, Point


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
_STIRRED = 0.1  # radii: a circle that has moved this far brings its neighbours into the next hop
_MANY = 500  # circles in a hop; beyond that it has to move a whole hop, and the step sees to what is left
_CHAIN = 300  # how many circles are followed from the held one before it hops, to find a jam behind them
_SAMPLE = 50  # circles whose overlaps tell a squash
_LEG = 16  # hops, after which the circles left behind are dropped
_COST_OF_A_ROW, _COST_OF_A_HOP = 30, 6000  # as searches count it
_MOST_CASTING = 20_000_000  # likewise, and only in a stack of pins; then the rest stay put, so that Ctrl-C is heard

_loaded = threading.Event()


@direct_kernel
def _enlist(crowd: Crowd, stirred: Ints, margin: float, enlisted: Mask, new: Ints) -> int:
    """Write the rows near the stirred ones that are not yet enlisted, and some near those. Returns how many."""
    count = done = 0
    while done < len(stirred) + count and (done < len(stirred) or count < _CHAIN * (len(stirred) == 1)):
        row = stirred[done] if done < len(stirred) else new[done - len(stirred)]
        done += 1
        if done > len(stirred) and crowd.circles.pinned[row]:
            continue
        for other in crowd.near[: look_round(crowd, row, margin)]:
            if not enlisted[other]:
                enlisted[other], new[count] = True, other
                count += 1
        if crowd.work[0] <= 0:
            break
    return count


@direct_kernel
def _squash(crowd: Crowd, rows: Ints) -> float:
    """The mean, over a sample of the free rows, of each one's deepest overlap."""
    total, count = 0.0, 0
    for row in rows[:: len(rows) // _SAMPLE + 1]:
        if not crowd.circles.pinned[row] and crowd.work[0] > 0:
            deepest = 0.0
            for other in crowd.near[: look_round(crowd, row, 0.0)]:
                deepest = max(deepest, depth_of(crowd, row, other))
            total, count = total + deepest, count + 1
    return total / max(count, 1)


@direct_kernel
def _move_all(
    crowd: Crowd, pins: Obstacles, rows: Ints, xy: Floats, goal: Point
) -> tuple[float, tuple[float, float, float]]:
    """Move rows as far as all pins allow, not only those that took part in their hop.

    Returns how far the first row, the held one, is then sunk into any other, and its way to the goal.
    """
    held, deepest, now = rows[0], -math.inf, crowd.circles.xy
    for k, row in enumerate(rows):
        if (xy[k, 0] != now[row, 0] or xy[k, 1] != now[row, 1]) and pins.spent[0] < _MOST_CASTING:
            move_to(crowd, pins, row, (xy[k, 0], xy[k, 1]))
        if k and rows_meet(crowd.circles, held, row):
            depth = depth_of(crowd, held, row)
            deepest = max(deepest, depth)
            crowd.touched[row] |= depth >= -TOUCHING
    return deepest, way_to(crowd, held, goal)


def load_kernels(crowd: Crowd, pins: Obstacles, held: int) -> None:
    """Changes nothing. Any drag compiles these, so that a game does not freeze when one first meets a dense crowd."""
    if not _loaded.is_set():
        rows = np.array([held])
        _enlist(crowd, rows[:0], 0.0, crowd.touched, rows)
        _squash(crowd, rows[:0])
        _move_all(crowd, pins, rows, crowd.circles.xy[rows], (0.0, 0.0))
        _loaded.set()


class _Party:
    """The rows that take part in the hops of one leg, the held one first."""

    def __init__(self, crowd: Crowd, held: int) -> None:
        count, self._crowd = len(crowd.circles.r), crowd
        self.rows, self._seen_at = np.array([held]), crowd.circles.xy[[held]]  # when each was last searched round
        self._enlisted, self._new = np.zeros(count, np.bool_), np.empty(count, np.int64)
        self._enlisted[held] = True

    def grow(self, stride: float) -> Ints:
        """Enlist the neighbours of the circles that have been stirred. Returns all rows."""
        rows, xy = self.rows, self._crowd.circles.xy
        now = xy.take(rows, axis=0)
        offsets = np.abs(now - self._seen_at)
        far = _STIRRED * self._crowd.circles.r[rows] if len(rows) < _MANY else stride
        stirred = offsets[:, 0] + offsets[:, 1] > far
        stirred[0] = True
        count = _enlist(self._crowd, rows[stirred], stride, self._enlisted, self._new)
        self.rows, joined = np.append(rows, self._new[:count]), xy.take(self._new[:count], axis=0)
        self._seen_at = np.concatenate([np.where(stirred[:, None], now, self._seen_at), joined])
        return self.rows


def plough(crowd: Crowd, pins: Obstacles, held: int, goal: Point, hopper: Stepper, rules: Rules) -> bool:
    """Hop for one leg, or until the circle is in the open. Returns True if it is there, stuck or out of work."""
    circles, party, longest = crowd.circles, _Party(crowd, held), LONGEST_HOP * crowd.circles.r[held]
    pace = _PACE_WHEN_LARGE if len(circles.r) > _LARGE else _PACE_WHEN_SMALL
    depth, (dx, dy, distance) = _move_all(crowd, pins, party.rows, circles.xy[party.rows], goal)
    stride, patience, nearest = min(longest, distance), PATIENCE, distance
    for done in range(_LEG):
        rows = party.grow(stride)
        # In a squash a large circle hops and weighs as a small one does, or it would press on through the jam.
        vigour = max(1 - (_squash(crowd, rows) / pace.squash) ** 2, 0.0)
        smallest = circles.r[rows].min()
        stride = max(vigour * min(longest, distance / max(pace.hops - done, 1)), LONGEST_HOP * smallest)
        hop = min(stride, distance)
        share = hop / distance if hop and depth < _CRUSH else 0.0
        hopper.forget(pace.passes)
        ends = _hop(circles, rows, (share * dx, share * dy), vigour, hopper, rules)
        depth, (dx, dy, distance) = _move_all(crowd, pins, rows, ends, goal)
        fixed = crowd.walls.kind == POLYGON or circles.pinned[rows[1:]].any()
        if distance <= (_THERE if fixed else pace.there) * smallest:
            _move_all(crowd, pins, rows[:1], np.array([goal]), goal)
            return True
        hopeful = nearest - distance > STUCK * hop
        patience, nearest = PATIENCE if hopeful else patience - 1, min(nearest, distance)
        crowd.work[0] -= _COST_OF_A_ROW * len(rows) + _COST_OF_A_HOP
        if patience == 0 or crowd.work[0] <= pins.spent[0]:
            return True
        if depth < -TOUCHING and hopeful and distance > pace.hops * stride:
            break
    return False


def _hop(circles: Circles, rows: Ints, way: Point, vigour: float, hopper: Stepper, rules: Rules) -> Floats:
    """Where `rows` end, which start with the held circle."""
    count = len(rows)
    r, velocity, mass, nothing = circles.r[rows], np.zeros((count, 2)), np.ones(count), np.zeros(count)
    velocity[0], mass[0] = way, HEFT * max(1.0, vigour * r[0] ** 2 / np.mean(r[1:] ** 2) if count > 1 else 1.0)
    xy, layers = circles.xy.take(rows, axis=0), (circles.layer[rows], circles.mask[rows])
    little = Circles(xy, velocity, r, mass, nothing, nothing, circles.pinned[rows], *layers)
    little.pinned[0] = False
    rules = rules._replace(dt=1.0, kick=(0.0, 0.0), decay=1.0, largest=math.inf)
    hopper.store(hopper.step(little, rows, rules, np.minimum(0.6 * math.hypot(*way) + 0.1 * r, r)), rules, little)
    return little.xy
