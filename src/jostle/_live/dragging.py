"""Moving a held circle to its target, through whatever is in the way.

It jumps over open space, and crosses the rest in hops. A hop is one step of a little world that holds only the
circles nearby, all at rest but the held one. Their positions are kept and their velocities are thrown away. The held
circle is heavy there, not immovable, so that a jam stops it.
"""

import math
from typing import NamedTuple

import numpy as np

from jostle._containers.walls import POLYGON, Walls, confine
from jostle._geometry import nearest_image
from jostle._jit import kernel, uint64
from jostle._live.contacts import TOUCHING
from jostle._live.guard import Obstacles, free_share, obstacles_of
from jostle._live.state import Circles, Rules, rows_meet
from jostle._live.stepper import FASTEST, Stepper
from jostle._neighbours.nearby import gather
from jostle._types import Floats, Ints, Mask, Point


class _Pace(NamedTuple):
    """A large world has less time for a drag in each frame, and leaves more of its overlap to the steps that follow."""

    hops: int  # small circles ask for short hops, but not for more than this many to a sweep
    passes: float  # of the solver in a hop, which has no last step to start from
    there: float  # stands in for _THERE where nothing fixed is about


_PACE_WHEN_SMALL, _PACE_WHEN_LARGE = _Pace(4, 32.0, 0.02), _Pace(3, 24.0, 0.5)
_LARGE = 15_000  # circles

_LONGEST_HOP = 0.5  # radii of the held circle
_THERE = 0.02  # radii of the smallest circle about: the last of the way is not worth a hop
_ROUNDING = 1e-9  # radii
_HEFT = 8.0  # the held circle's mass, over that of the circles which would fill its place
_CRUSH = 0.15  # radii: a held circle that has sunk this far into another waits for it to get clear
_STUCK = 0.02  # the share of a hop that counts as getting somewhere
_PATIENCE = 2  # hops that get nowhere, before a sweep ends
_STIRRED = 0.1  # radii: a circle that has moved this far brings its neighbours into the next hop
_MANY = 500  # circles in a hop; beyond that it has to move a whole hop, and the step sees to what is left
_CHAIN = 300  # how many circles are followed from the held one before it hops, to find a jam behind them
_MOST_NEIGHBOURS = 8  # for each circle; only a stack has more, and there the first few searches find them all
_ABOUT = 3000  # circles: a leg takes no notice of those beyond about so many
_FIRST_LOOK, _LOOKS = 6.0, 6  # how far beyond the way they are first sought, in held radii; and how often that doubles
_LEG = 16  # hops, after which the circles left behind are dropped
_WORK = 100_000  # circles stepped for one sweep, at most; the rest of the way waits for the next step
_WORK_PER_HOP = 200  # what a hop costs beyond its circles


class _Contact(NamedTuple):
    rows: Ints
    depth: float  # of the deepest, in radii of the smaller circle


@kernel
def _way_to(walls: Walls, period: Point, x: float, y: float, r: float, target: Point) -> tuple[Point, Point]:
    """The nearest place to the target that a box or a disk allows, and the shortest way there."""
    goal = target if walls.kind == POLYGON else confine(walls, target[0], target[1], r)
    return goal, nearest_image(goal[0] - x, goal[1] - y, period)


@kernel
def _list_about(circles: Circles, row: int, reach: float, period: Point, rows: Ints) -> tuple[int, int]:
    """Write the rows that come within a square round one, and every pin. Returns how many, and how many are within."""
    xy, count, about = circles.xy, uint64(0), 0
    for other in range(len(rows)):
        dx, dy = nearest_image(xy[other, 0] - xy[row, 0], xy[other, 1] - xy[row, 1], period)
        rows[count], within = other, max(abs(dx), abs(dy)) <= reach + circles.r[other]
        count, about = count + uint64(within | circles.pinned[other]), about + within
    return count, about


@kernel
def _enlist(others: Obstacles, circles: Circles, stirred: Ints, margin: float, enlisted: Mask, new: Ints) -> int:
    """Write the rows near the stirred ones that are not yet enlisted, and some near those. Returns how many."""
    count = done = spent = 0
    while done < len(stirred) + count and (done < len(stirred) or count < _CHAIN * (len(stirred) == 1)):
        row = stirred[done] if done < len(stirred) else new[done - len(stirred)]
        done += 1
        if done > len(stirred) and circles.pinned[row]:
            continue
        x, y, r = circles.xy[row, 0], circles.xy[row, 1], circles.r[row]
        found = gather(others.grid, x, y, r + others.grid.gap / 2 + margin, others.near)
        for k in range(found):
            other = others.grid.order[others.near[k]]
            if not enlisted[other]:
                enlisted[other], new[count] = True, other
                count += 1
        spent += found
        if spent > _MOST_NEIGHBOURS * len(enlisted) + _WORK:
            break
    return count


@kernel
def _measure_depths(circles: Circles, rules: Rules, depths: Floats) -> None:
    """How far each circle is sunk into the first, in radii of the smaller."""
    xy, r = circles.xy, circles.r
    for row in range(len(r)):
        dx, dy = nearest_image(xy[row, 0] - xy[0, 0], xy[row, 1] - xy[0, 1], rules.period)
        meets = row > 0 and rows_meet(circles, 0, row)
        depths[row] = (r[0] + r[row] + rules.gap - math.hypot(dx, dy)) / min(r[0], r[row]) if meets else -1.0


class _Sweep:
    """One held circle's way to its target in one step. It changes `circles.xy`."""

    def __init__(self, circles: Circles, row: int, target: Point, stepper: Stepper, rules: Rules) -> None:
        self._circles, self._row, self._target, self._stepper = circles, row, target, stepper
        self._rules = rules._replace(dt=1.0, kick=(0.0, 0.0), decay=1.0, largest=math.inf)
        self._r = float(circles.r[row])
        self._near_enough = _ROUNDING * self._r
        self._pace = _PACE_WHEN_LARGE if len(circles.r) > _LARGE else _PACE_WHEN_SMALL
        self._work_left = _WORK + len(circles.r)
        self.brushed: set[int] = set()  # the rows that it touched

    def _way(self) -> tuple[Point, Floats, float]:
        xy = self._circles.xy[self._row]
        goal, way = _way_to(self._stepper.walls, self._rules.period, xy[0], xy[1], self._r, self._target)
        return goal, np.array(way), math.hypot(*way)

    def run(self) -> None:
        circles, walls, rules = self._circles, self._stepper.walls, self._rules
        goal, way, distance = self._way()
        while distance > self._near_enough:
            others = obstacles_of(circles, self._rows_about(distance), rules.gap, rules.period, walls)
            self._work_left -= len(circles.r) // 16
            way *= min(1.0, FASTEST * self._r / distance)
            circles.xy[self._row] += free_share(others, walls, circles, self._row, *way) * way
            if not self._plough(others):
                return
            goal, way, distance = self._way()
        circles.xy[self._row] = goal

    def _rows_about(self, distance: float) -> Ints:
        """All that the held circle could touch on its way, the pins, and enough of the rest to show a jam."""
        rows, reach = np.arange(len(self._circles.r)), distance + _FIRST_LOOK * (self._r + self._rules.gap)
        for _ in range(_LOOKS if len(rows) > 2 * _ABOUT else 0):
            count, about = _list_about(self._circles, self._row, reach, self._rules.period, rows)
            if about >= _ABOUT:
                return rows[:count]
            reach *= 2
        return np.arange(len(rows))

    def _plough(self, others: Obstacles) -> bool:
        """Hop for one leg, or until the circle is there or in the open. Returns False if it is stuck or out of time."""
        xy, r = self._circles.xy, self._circles.r
        rows = stirred = np.array([self._row])
        enlisted, new = np.zeros(len(r), np.bool_), np.empty(len(r), np.int64)
        enlisted[self._row], seen_at = True, xy.copy()  # where each was when its neighbours were last enlisted
        _, way, distance = self._way()
        stride, patience, depth = min(_LONGEST_HOP * self._r, distance), _PATIENCE, 0.0
        for done in range(_LEG):
            if distance <= self._near_enough:
                break
            rows = np.append(rows, new[: _enlist(others, self._circles, stirred, stride, enlisted, new)])
            smallest, seen_at[stirred] = r[rows].min(), xy[stirred]
            stride = min(
                _LONGEST_HOP * self._r, max(distance / max(self._pace.hops - done, 1), _LONGEST_HOP * smallest)
            )
            fixed = self._stepper.walls.kind == POLYGON or self._circles.pinned[rows[1:]].any()
            hop, self._near_enough = min(stride, distance), (_THERE if fixed else self._pace.there) * smallest
            touched, depth = self._hop(rows, way * (hop / distance) * (depth < _CRUSH))
            self.brushed.update(touched.tolist())
            self._work_left -= len(rows) + _WORK_PER_HOP
            moved = np.abs(xy[rows] - seen_at[rows]).sum(axis=1)
            stirred = rows[(moved > (_STIRRED * r[rows] if len(rows) < _MANY else stride)) | (rows == self._row)]
            _, way, left = self._way()
            patience, distance = _PATIENCE if distance - left > _STUCK * hop else patience - 1, left
            if patience == 0 or self._work_left <= 0:
                return False
            if not len(touched) and patience == _PATIENCE and distance > self._pace.hops * stride:
                break
        return True

    def _hop(self, rows: Ints, way: Floats) -> _Contact:
        """`rows` starts with the held circle."""
        circles, count = self._circles, len(rows)
        r, velocity, mass, nothing = circles.r[rows], np.zeros((count, 2)), np.ones(count), np.zeros(count)
        velocity[0], mass[0] = way, _HEFT * max(1.0, self._r**2 / np.mean(r[1:] ** 2) if count > 1 else 1.0)
        xy, layers = circles.xy.take(rows, axis=0), (circles.layer[rows], circles.mask[rows])
        little = Circles(xy, velocity, r, mass, nothing, nothing, circles.pinned[rows], *layers)
        little.pinned[0] = False
        self._stepper.forget(self._pace.passes)
        outcome = self._stepper.step(little, self._rules, np.minimum(0.6 * math.hypot(*way) + 0.1 * r, r))
        self._stepper.store(outcome, self._rules, little)
        circles.xy[rows] = little.xy
        _measure_depths(little, self._rules, depths := np.empty(count))
        return _Contact(rows[depths >= -TOUCHING], depths.max())


def dragged(circles: Circles, held: Ints, targets: list[Point], hopper: Stepper, rules: Rules) -> tuple[Circles, Ints]:
    """Circles after the held rows have swept to their targets and been pinned there, and the pairs that touched.

    The positions are a copy, so that a step which fails afterwards leaves the world as it was.
    """
    moved, brushed = circles._replace(xy=circles.xy.copy(), pinned=circles.pinned.copy()), []
    moved.pinned[held] = True
    for row, target in zip(held.tolist(), targets, strict=True):
        sweep = _Sweep(moved, row, target, hopper, rules)
        sweep.run()
        brushed += [(row, other) for other in sweep.brushed]
    return moved, np.array(brushed, np.int64).reshape(-1, 2)
