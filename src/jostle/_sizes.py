"""Radii whose areas are proportional to values."""

import numpy as np

from jostle._types import Floats

LAND_COVER = 0.35  # of the area of regions, or at most of a container's
_COVER = 0.15  # of the points' bounding box: real points cluster, so more would push most of them far
_LARGEST = 0.1  # radius, as a share of that box's longer side
_OUTLIERS = 1  # per cent at each end, left out of the box so that one far point does not inflate every circle


def radii_for_sizes(sizes: Floats, largest: float) -> Floats:
    """Radii with area proportional to `sizes`, the largest being `largest`."""
    return largest * np.sqrt(sizes / sizes.max()) if sizes.any() else np.zeros(len(sizes))


def quotable(largest: float) -> float:
    """To three digits, so that the figure in a command's summary gives the same result as --max-radius."""
    return float(f"{largest:.3g}")


def largest_for_area(sizes: Floats, area: float) -> float:
    """The largest radius at which the circles' areas add up to `area`."""
    return float(np.sqrt(area / np.pi / (sizes / sizes.max()).sum())) if sizes.any() else 0.0


def largest_for_points(sizes: Floats, xy: Floats) -> float:
    """A largest radius at which circles on `xy` are easy to see and can stay near their places."""
    if not len(xy):
        return 0.0
    low, high = np.percentile(xy, [_OUTLIERS, 100 - _OUTLIERS], axis=0)
    sides = high - low if (high > low).any() else np.ptp(xy, axis=0)
    length = float(sides.max())
    if not length:
        return 1.0
    breadth = max(float(sides.min()), _LARGEST * length)  # points on a line still need room beside it
    return min(largest_for_area(sizes, _COVER * length * breadth), _LARGEST * length)
