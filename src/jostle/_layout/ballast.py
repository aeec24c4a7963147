"""Extra mass for circles whose masses are not their areas, so little that it hardly changes the cost.

Without it, light circles get trapped between heavy ones, and dust tosses a giant that is no heavier.
"""

import numpy as np

from jostle._geometry import nearest_image
from jostle._jit import kernel
from jostle._layout.crowd import Crowd
from jostle._layout.pockets import district_of
from jostle._types import Floats

# The share of a district's spending that it takes to move all its ballast by a radius. Ballast lets light circles
# shove heavy ones, so a small crowd, which parts quickly anyway, gets little.
_SHARE = (2_000, 100_000), (0.15, 1.5)  # circles, and the share
_JAMMED_SHARE = 20.0
_DISTRICT = 16.0  # typical radii


def with_ballast(crowd: Crowd, home: Floats, depth: Floats, jammed: bool = False) -> Crowd:
    """The crowd with mass added by area, in step with what each district spends anyway.

    That is the way from `home` so far, and the overlap still to clear, which `depth` gives as in `Trouble`.
    """
    crowd, typical = crowd._replace(give=crowd.give.copy()), crowd.typical_radius()
    if typical > 0:
        totals = np.zeros((2, 1 << len(home).bit_length()))
        share = _JAMMED_SHARE if jammed else float(np.interp(len(home), *_SHARE))
        _add_ballast(crowd.without_walls(), home, depth, typical, share, totals)
    return crowd


@kernel
def _add_ballast(crowd: Crowd, home: Floats, depth: Floats, unit: float, share: float, totals: Floats) -> None:
    xy, r, give, gap, period, _ = crowd
    costs, bulks = totals[0], totals[1]
    for is_tallied in (False, True):
        for i in range(len(give)):
            if give[i] > 0:
                k = district_of(crowd, i, 1 / (_DISTRICT * unit), 0, 0, len(costs))
                area = ((r[i] + gap / 2) / unit) ** 2
                if is_tallied:
                    give[i] /= 1 + give[i] * share * costs[k] * (area / max(bulks[k], 1e-150))
                else:
                    dx, dy = nearest_image(xy[i, 0] - home[i, 0], xy[i, 1] - home[i, 1], period)
                    costs[k] += min((dx / unit) ** 2 + (dy / unit) ** 2 + area * depth[i] ** 2, 1e20) / give[i]
                    bulks[k] += area * area
