"""The shape of an axes, and the way between its data and points from its lower left corner."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D, Transform

from jostle._containers.shapes import Box, Container, Polygon
from jostle._types import Floats

_UNSEEN = 0.01  # points
_NUDGE, _NEWTON_STEPS = 1e-6, 12  # in a map's unit, which is radians


def to_points(ax: Axes) -> Transform:
    """From pixels."""
    return Affine2D().translate(-ax.bbox.x0, -ax.bbox.y0).scale(72 / ax.figure.dpi)


def size_in_points(ax: Axes) -> Floats:
    return np.asarray(ax.bbox.size) * 72 / ax.figure.dpi


def frame_of(ax: Axes) -> Container | None:
    """What is in view, in points: on polar axes and maps, less than the rectangle. None if that is nothing."""
    if (size := size_in_points(ax)).min() <= 0:
        return None
    if isinstance(ax.patch, Rectangle):
        return Box(0, 0, *size)
    rings = ax.patch.get_path().to_polygons(ax.patch.get_transform() + to_points(ax))
    rings = [ring for ring in map(np.asarray, rings) if np.ptp(ring, axis=0).min() > _UNSEEN]
    return Polygon(rings[0], rings[1:]) if rings else None


def data_at(places: Floats, forward: Transform, starts: Floats) -> Floats:
    """The data that `forward` takes to these places.

    Matplotlib's Aitoff map has no inverse, and Lambert's is wrong on the far side, so there it is sought from `starts`.
    """
    data: Floats = forward.inverted().transform(places)
    if forward.is_separable:
        return data
    with np.errstate(all="ignore"):
        least, tried = np.hypot(*(forward.transform(data) - places).T), starts
        for _ in range(_NEWTON_STEPS):
            if (least <= _UNSEEN).all():
                break
            miss = places - (reached := forward.transform(tried))
            better = ~(np.hypot(*miss.T) >= least) & np.isfinite(miss).all(axis=1)
            data[better], least[better] = tried[better], np.hypot(*miss[better].T)
            slopes = np.stack([forward.transform(tried + nudge) - reached for nudge in np.eye(2) * _NUDGE], axis=2)
            tried = tried + _NUDGE * np.matvec(np.linalg.pinv(np.nan_to_num(slopes), rtol=1e-3), miss)
    return data
