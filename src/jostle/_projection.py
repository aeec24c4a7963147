"""Between degrees and the plane that circles are separated on."""

from typing import Any

import numpy as np

from jostle._extras import require
from jostle._threads import run_ranges
from jostle._types import Floats

WEB_MERCATOR = "EPSG:3857"

_WORST_MISS = 10.0  # in the projection's unit; a place that comes back farther off is not on the map at all
_OUTLINE_STEP = 0.25  # degrees between an outline's points, since straight edges bend when projected
_HIGHEST_OUTLINE = 85.06  # degrees of latitude: Mercator never reaches the poles


def _system(crs: Any) -> Any:
    pyproj = require("pyproj", "geo")
    try:
        return pyproj.CRS.from_user_input(crs)
    except pyproj.exceptions.CRSError:
        raise ValueError(f"{crs!r} is not a known coordinate system; give one such as EPSG:3857") from None


def is_geographic(crs: Any) -> bool:
    """Whether a coordinate system counts in degrees."""
    return bool(_system(crs).is_geographic)


class Projection:
    """A map projection for (longitude, latitude) rows. Points that it cannot place become infinite."""

    def __init__(self, crs: Any = None, source: Any = "EPSG:4326") -> None:
        self.name = str(crs or WEB_MERCATOR)
        target = _system(crs or WEB_MERCATOR)
        if not target.is_projected:
            raise ValueError(f"{self.name} is not a projection, and degrees are not distances; try {WEB_MERCATOR}")
        self.unit = str(target.axis_info[0].unit_name)
        self._is_mercator = target.equals(_system(WEB_MERCATOR))
        # On Mercator, a circle pushed over the date line stays beside its neighbours, past 180 degrees.
        transformer = require("pyproj", "geo").Transformer
        self._transformer = transformer.from_crs(source, target, always_xy=True, force_over=self._is_mercator)

    def to_plane(self, degrees: Floats) -> Floats:
        return self._transformed(degrees, "FORWARD")

    def to_degrees(self, xy: Floats) -> Floats:
        degrees = self._transformed(xy, "INVERSE")
        if self._is_mercator:
            return degrees
        # Other inverses are series that miss by up to millimetres. Aiming off by that much cancels it.
        with np.errstate(invalid="ignore"):
            miss = self.to_plane(degrees) - xy
            on_the_map = (np.abs(miss) < _WORST_MISS).all(axis=1, keepdims=True)
            return np.where(on_the_map, self._transformed(xy - miss, "INVERSE"), np.inf)

    def _transformed(self, points: Floats, direction: str) -> Floats:
        out = np.empty(points.shape)

        def transform(start: int, stop: int) -> None:
            x, y = points[start:stop].T
            out[start:stop, 0], out[start:stop, 1] = self._transformer.transform(x, y, direction=direction)

        run_ranges(transform, len(points))
        return out

    def shapes_to_plane(self, shapes: Any) -> Any:
        """Project shapely geometry."""
        shapely = require("shapely", "geo")
        limit = np.array([np.inf, _HIGHEST_OUTLINE if self._is_mercator else 90.0])
        return shapely.transform(
            shapely.segmentize(shapes, _OUTLINE_STEP), lambda degrees: self.to_plane(degrees.clip(-limit, limit))
        )
