"""Obstacles so vast that a crowd should go round them, as it does round a wall.

The flow passes through other obstacles. Through these, it would leak a few circles all the way to the far side.
"""

import math

import numpy as np

from jostle._geometry import nearest_image
from jostle._jit import inline, kernel
from jostle._layout.crowd import Crowd
from jostle._threads import run_ranges
from jostle._types import Floats, Mask, Point

MOST_SOLIDS = 8  # more have gaps between them that the crowd could be shut into

_VAST = 1.5  # times the radius of a disk with the crowd's area


def solids_among(fixed: Crowd, crowd: Crowd) -> Floats:
    """The x, y and radius of each, half the gap included."""
    breadth = math.sqrt(np.square(crowd.r + crowd.gap / 2).sum()) if len(fixed.r) else 0.0
    rows = np.flatnonzero(fixed.r > _VAST * breadth)
    rows = rows if len(rows) <= MOST_SOLIDS else rows[:0]
    return np.column_stack([fixed.xy[rows], fixed.r[rows] + fixed.gap / 2])


@inline
def is_buried(solids: Floats, x: float, y: float, reach: float, period: Point) -> bool:
    """Whether one solid covers all within `reach` of a place."""
    buried = False
    for k in range(len(solids)):
        dx, dy = nearest_image(x - solids[k, 0], y - solids[k, 1], period)
        buried |= math.sqrt(dx * dx + dy * dy) + reach < solids[k, 2]
    return buried


def bring_out(crowd: Crowd, solids: Floats, calm: Mask) -> None:
    """Put each circle whose centre is under a solid on its rim."""
    if len(solids):
        run_ranges(lambda a, b: _bring_out(crowd.part(slice(a, b)).without_walls(), solids, calm[a:b]), len(calm))


@kernel
def _bring_out(crowd: Crowd, solids: Floats, calm: Mask) -> None:
    xy = crowd.xy
    for i in range(len(xy)):
        for k in range(len(solids)):
            dx, dy = nearest_image(xy[i, 0] - solids[k, 0], xy[i, 1] - solids[k, 1], crowd.period)
            distance = math.sqrt(dx * dx + dy * dy)
            if 0 < distance < solids[k, 2]:
                stretch = (solids[k, 2] + crowd.r[i] + crowd.gap / 2) / distance - 1
                xy[i, 0], xy[i, 1], calm[i] = xy[i, 0] + stretch * dx, xy[i, 1] + stretch * dy, False
