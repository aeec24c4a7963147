"""Moving held circles to their targets, through whatever is in the way.

Each goes in hops, by `shoving` where that will do and by `ploughing` elsewhere. It is heavy, not immovable, so that a
jam stops it.
"""

import math

import numpy as np

from jostle._containers.walls import POLYGON, Walls, confine
from jostle._geometry import nearest_image
from jostle._live.crowd import Crowd, crowd_of
from jostle._live.direct import direct_kernel
from jostle._live.guard import obstacles_of
from jostle._live.ploughing import load_kernels, plough
from jostle._live.shoving import new_queue, shove
from jostle._live.state import Circles, Rules
from jostle._live.stepper import Stepper
from jostle._types import Ints, Point

_WORK, _WORK_PER_CIRCLE = 3_000_000, 30  # for one sweep, as searches count it; the rest of the way waits for a step
_ROUNDING = 1e-9  # radii


@direct_kernel
def _aim(circles: Circles, row: int, target: Point, walls: Walls, period: Point) -> tuple[Point, bool]:
    """The nearest place to the target that a box or a disk allows, and whether the circle has yet to get there."""
    r = circles.r[row]
    x, y = target if walls.kind == POLYGON else confine(walls, *target, r)
    dx, dy = nearest_image(x - circles.xy[row, 0], y - circles.xy[row, 1], period)
    return (x, y), math.hypot(dx, dy) > _ROUNDING * r


def dragged(circles: Circles, held: Ints, targets: list[Point], hopper: Stepper, rules: Rules) -> tuple[Circles, Ints]:
    """Circles after the held rows have swept to their targets and been pinned there, and the pairs that touched.

    The positions are a copy, so that a step which fails afterwards leaves the world as it was.
    """
    moved, brushed = circles._replace(xy=circles.xy.copy(), pinned=circles.pinned.copy()), []
    moved.pinned[held], crowd = True, None
    for row, target in zip(held.tolist(), targets, strict=True):
        goal, away = _aim(moved, row, target, hopper.walls, rules.period)
        if away:
            crowd = crowd or crowd_of(moved, hopper.walls, rules)
            brushed += [(row, other) for other in _sweep(crowd, row, goal, hopper, rules).tolist()]
    return moved, np.array(brushed, np.int64).reshape(-1, 2)


def _sweep(crowd: Crowd, row: int, goal: Point, hopper: Stepper, rules: Rules) -> Ints:
    """Returns the rows that it touched."""
    fixed, queue = np.flatnonzero(crowd.circles.pinned), new_queue()
    pins = obstacles_of(crowd.circles, fixed[fixed != row], rules.gap, rules.period, crowd.walls)
    crowd.work[0], finished = _WORK + _WORK_PER_CIRCLE * len(crowd.touched), False
    load_kernels(crowd, pins, row)
    while not finished:
        finished = shove(crowd, pins, queue, row, goal) or plough(crowd, pins, row, goal, hopper, rules)
    touched = np.flatnonzero(crowd.touched)
    crowd.touched[touched] = False
    return touched
