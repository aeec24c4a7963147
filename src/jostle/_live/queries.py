"""Questions about where circles are now.

Each reads every row once. An index would not be quicker: the user may have written to any row since the last step,
and it takes the same reading to find that out.
"""

import math
from typing import NamedTuple

import numpy as np

from jostle._geometry import OPEN, closer_than, nearest_image
from jostle._jit import kernel
from jostle._live.approach import NEVER, entry
from jostle._live.state import Circles
from jostle._types import Floats, Ints, Point

_LAPS = 4  # how many times a ray goes round a periodic plane, unless it is given a length
_MOST_LAPS = 1000


class Hit(NamedTuple):
    """Where a ray first meets a circle."""

    id: int
    point: Point
    normal: Point  # a unit vector, out of the circle
    distance: float


@kernel
def _list_near(xy: Floats, r: Floats, x: float, y: float, distance: float, period: Point, rows: Ints) -> int:
    count = 0
    for row in range(len(r)):
        dx, dy = nearest_image(xy[row, 0] - x, xy[row, 1] - y, period)
        reach = r[row] + distance
        if dx * dx + dy * dy <= 1.001 * reach * reach and (closer_than(dx, dy, reach) or math.hypot(dx, dy) == reach):
            rows[count] = row
            count += 1
    return count


def rows_near(circles: Circles, point: Point, distance: float, period: Point, mask: int | None) -> Ints:
    rows = np.empty(len(circles.r), np.int64)
    rows = rows[: _list_near(circles.xy, circles.r, *point, distance, period, rows)]
    return rows if mask is None else rows[circles.layer[rows] & mask != 0]


@kernel
def _first_hit(
    xy: Floats, r: Floats, layer: Ints, mask: int, ray: tuple[Point, Point], middle: float, period: Point
) -> tuple[int, float, float, float]:
    """The row, distance and normal of the first hit, among the periodic images nearest to `middle` along the ray."""
    (x, y), (dx, dy) = ray
    first = -1, NEVER, 0.0, 0.0
    for row in range(len(r)):
        to_x, to_y = nearest_image(xy[row, 0] - x - middle * dx, xy[row, 1] - y - middle * dy, period)
        to_x, to_y = to_x + middle * dx, to_y + middle * dy
        if abs(to_x * dy - to_y * dx) < r[row] and (mask < 0 or layer[row] & mask):
            distance = entry(to_x, to_y, dx, dy, r[row])
            if distance < first[1] and not closer_than(to_x, to_y, r[row]):
                first = row, distance, (distance * dx - to_x) / r[row], (distance * dy - to_y) / r[row]
    return first


def _plan_laps(direction: Point, length: float, period: Point) -> tuple[float, float]:
    """How long each piece of a ray on a periodic plane may be, and how far the ray is followed."""
    # No radius is over a quarter of the period, so one image of each circle serves for a piece of half a lap.
    lap = min(side / abs(step) for side, step in zip(period, direction, strict=True) if step)
    if not all(direction):  # it runs in its own track, so later laps meet nothing new
        return lap / 2, min(length, 1.5 * lap)
    return lap / 2, _LAPS * math.hypot(*period) if length == math.inf else min(length, _MOST_LAPS * math.hypot(*period))


def cast_ray(circles: Circles, ray: tuple[Point, Point], length: float, period: Point, mask: int | None) -> Hit | None:
    """The first hit of a ray from an origin in a unit direction, with a row in place of the id."""
    piece, farthest = _plan_laps(ray[1], length, period) if period != OPEN else (0.0, length)
    for done in range(math.ceil(farthest / piece) if piece else 1):
        row, distance, *normal = _first_hit(
            circles.xy, circles.r, circles.layer, -1 if mask is None else mask, ray, (done + 0.5) * piece, period
        )
        if row >= 0 and distance <= min(farthest, (done + 1) * piece or math.inf):
            x, y = (start + distance * step for start, step in zip(*ray, strict=True))
            return Hit(row, (x % period[0], y % period[1]) if piece else (x, y), (normal[0], normal[1]), distance)
    if farthest < length < math.inf and all(ray[1]):
        raise ValueError(f"the ray hit nothing in {_MOST_LAPS} diagonals of the Periodic; pass a shorter distance")
    return None
