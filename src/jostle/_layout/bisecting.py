"""The search for the largest scale of the radii at which something fits."""

import math
from collections.abc import Callable

_LONGEST_STEP = 4.0


def largest_fit(
    fits: Callable[[float], bool],
    scale: float,
    step: float,
    ceiling: float,
    tolerance: float,
    *,
    low: float = 0.0,
    high: float = math.inf,
    least: float = 1e-6,
) -> float:
    """Step out from a likely `scale`, ever farther, until the largest that fits is bracketed, then bisect.

    `step` and `tolerance` are ratios. The search stays above `low` and under `high`, and gives up at the `least` share
    of the `ceiling`. Returns the last scale that fitted, or else `low`.
    """
    while scale > least * ceiling:
        low, high = (scale, high) if fits(scale) else (low, scale)
        if low == ceiling or high <= low * tolerance:
            break
        scale = min(low * step, ceiling) if high == math.inf else (low + high) / 2 if low else high / step
        step = min(step * step, _LONGEST_STEP)
    return low
