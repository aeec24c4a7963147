"""The shape of an axes, and the way between its data and points from its lower left corner."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D, Transform

from jostle._containers.shapes import Box, Container, Polygon
from jostle._types import Floats

_UNSEEN = 0.2  # points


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


def data_at(places: Floats, forward: Transform, otherwise: Floats) -> Floats:
    """The data that `forward` takes to these places. Matplotlib cannot tell for some maps, or a logarithmic radius."""
    with np.errstate(all="ignore"):
        data: Floats = forward.inverted().transform(places)
        if forward.is_separable:
            return data
        return np.where((np.abs(forward.transform(data) - places) < _UNSEEN).all(axis=1)[:, None], data, otherwise)
