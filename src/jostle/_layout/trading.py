"""Let neighbours of about one size trade places."""

from jostle._geometry import nearest_image
from jostle._jit import kernel, uint32
from jostle._layout.crowd import Crowd
from jostle._neighbours.grid import build_grid
from jostle._neighbours.pairs import find_pairs
from jostle._types import Floats, Ints, Point

ALIKE = 2.5  # the largest ratio of radii at which a swap is worth the pushes that follow


def trade_places(crowd: Crowd, home: Floats, alike: float, least_gain: float = 0.0) -> None:
    """Swap near circles whose radii differ by a factor of `alike` at most, wherever that brings them nearer home.

    It must save over the `least_gain`, as a share of their cost.
    """
    grid = build_grid(crowd.xy, (crowd.r + crowd.gap / 2) * 2, 0.0, crowd.period)
    for pairs in find_pairs(grid, depth=16.0, expected=12):
        _trade(crowd.xy, home, crowd.r, crowd.give, crowd.period, grid.order, pairs, alike, least_gain)


@kernel
def _trade(
    xy: Floats,
    home: Floats,
    r: Floats,
    give: Floats,
    period: Point,
    order: Ints,
    pairs: Ints,
    alike: float,
    least_gain: float,
) -> None:
    for k in range(len(pairs)):
        i, j = uint32(order[uint32(pairs[k, 0])]), uint32(order[uint32(pairs[k, 1])])
        if r[i] > alike * r[j] or r[j] > alike * r[i] or give[i] == 0 or give[j] == 0:
            continue
        dx, dy = nearest_image(xy[j, 0] - xy[i, 0], xy[j, 1] - xy[i, 1], period)
        ix, iy = nearest_image(home[i, 0] - xy[i, 0], home[i, 1] - xy[i, 1], period)
        jx, jy = nearest_image(home[j, 0] - xy[j, 0], home[j, 1] - xy[j, 1], period)
        # Each is weighed by its mass per area, since it is area that changes places.
        gain_i, gain_j = 2 * (ix * dx + iy * dy) - dx * dx - dy * dy, -2 * (jx * dx + jy * dy) - dx * dx - dy * dy
        weight = give[i] / give[j] * ((r[i] / r[j]) ** 2 if r[j] > 0 else 1.0)
        if gain_i + gain_j * weight > least_gain * (ix * ix + iy * iy + (jx * jx + jy * jy) * weight):
            xy[i, 0], xy[i, 1], xy[j, 0], xy[j, 1] = xy[j, 0], xy[j, 1], xy[i, 0], xy[i, 1]
