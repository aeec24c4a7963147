"""The rule itself: two circles that overlap move apart along the line of their centres until they touch."""

import math

from jostle._geometry import EPSILON, nearest_image, tie_direction
from jostle._jit import inline
from jostle._types import Floats, Point


@inline
def part_pair(xy: Floats, i: int, j: int, reach: float, share: float, period: Point) -> None:
    """Move circles i and j to `reach` apart, if they are nearer; i moves by `share` of the depth and j by the rest.

    They end clear by a few ulps, so that rounding leaves no overlap. A share of 0 or 1 leaves one of them unmoved.
    """
    xi, yi, xj, yj = xy[i, 0], xy[i, 1], xy[j, 0], xy[j, 1]
    dx, dy = nearest_image(xj - xi, yj - yi, period)
    distance = math.sqrt(dx * dx + dy * dy)
    clear = EPSILON * (4 * reach + 1.5 * max(abs(xi), abs(yi)) + period[0] + period[1])
    depth = (reach + clear - distance) * (distance < reach + clear / 2)
    if distance < 1e-150:
        (dx, dy), distance = tie_direction(i, j), 1.0
    dx, dy = dx * (depth / distance), dy * (depth / distance)
    xy[i, 0], xy[i, 1] = xi - share * dx, yi - share * dy
    xy[j, 0], xy[j, 1] = xj + (1 - share) * dx, yj + (1 - share) * dy
