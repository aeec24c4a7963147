"""Between degrees and the plane that circles are separated on."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import cycle
from typing import Any

import numpy as np

from jostle._containers.shapes import Container, Polygon
from jostle._extras import require
from jostle._threads import run_ranges
from jostle._types import Floats

WEB_MERCATOR = "EPSG:3857"

_WORST_MISS = 10.0  # in the projection's unit; a place that comes back farther off is not on the map at all
_OUTLINE_STEP = 0.25  # degrees between an outline's points, since straight edges bend when projected
_HIGHEST_OUTLINE = 85.06  # degrees of latitude: Mercator never reaches the poles
_FARTHEST_CORNER = 540.0, 180.0  # degrees; an outline with a margin may reach past the globe
_OFF_THE_SEAM = 1e-9  # degrees, so that each side of a cut stays on its own side of the map
_SLIT = 0.01  # in the projection's unit: wider than that cut, where a map has no edge there


class OffTheMap(ValueError):
    """A circle ended where the projection has no degrees."""


def _system(crs: Any) -> Any:
    pyproj = require("pyproj", "geo")
    try:
        return pyproj.CRS.from_user_input(crs)
    except pyproj.exceptions.CRSError:
        raise ValueError(f"{crs!r} is not a known coordinate system; give one such as EPSG:3857") from None


def is_geographic(crs: Any) -> bool:
    """Whether a coordinate system counts in degrees."""
    return bool(_system(crs).is_geographic)


def check_degrees(corners: Sequence[float]) -> None:
    """Refuse a container in metres. Longitudes and latitudes alternate."""
    for value, limit in zip(corners, cycle(_FARTHEST_CORNER), strict=False):
        if abs(value) > limit:
            raise ValueError(f"the positions are in degrees, so the container must be too, but it reaches {value:,.0f}")


class Projection:
    """A map projection for (longitude, latitude) rows. Points that it cannot place become infinite."""

    def __init__(self, crs: Any = None, source: Any = "EPSG:4326") -> None:
        self.name = str(crs or WEB_MERCATOR)
        target = _system(crs or WEB_MERCATOR)
        if not target.is_projected:
            raise ValueError(f"{self.name} is not a projection, and degrees are not distances; try {WEB_MERCATOR}")
        self.name_and_unit = f"{self.name} ({target.axis_info[0].unit_name})"
        self._target, self._is_mercator = target, target.equals(_system(WEB_MERCATOR))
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
        """Project an array of shapely polygons."""
        if self._is_mercator:  # it has no edge to cut at
            return self._bent(shapes, _HIGHEST_OUTLINE)
        shapely, shapes, west = require("shapely", "geo"), shapes.copy(), self._central_meridian() - 180
        bounds = shapely.bounds(shapes)
        is_cut = (bounds[:, 0] <= west) | (bounds[:, 2] >= west + 360)
        shapes[is_cut] = _wrapped(shapes[is_cut], west)
        flat = self._bent(shapes, 90.0)
        left, right = self.to_plane(np.array([(west + _OFF_THE_SEAM, 0.0), (west + 360 - _OFF_THE_SEAM, 0.0)]))
        if math.dist(left, right) < _SLIT:  # round a pole, the two sides of the cut meet again
            is_cut &= np.isfinite(shapely.bounds(flat)).all(axis=1)
            for step in _SLIT, -_SLIT:
                flat[is_cut] = shapely.buffer(flat[is_cut], step, join_style="mitre")
        return flat

    def _bent(self, shapes: Any, highest: float) -> Any:
        shapely, limit = require("shapely", "geo"), np.array([np.inf, highest])
        return shapely.transform(
            shapely.segmentize(shapes, _OUTLINE_STEP), lambda degrees: self.to_plane(degrees.clip(-limit, limit))
        )

    def container(self, outline: Any) -> Polygon:
        """From a shapely polygon in degrees."""
        check_degrees(outline.bounds)
        shapely = require("shapely", "geo")
        if not outline.is_valid:  # `segmentize` would mend it by dropping parts
            outline = shapely.make_valid(outline, method="structure", keep_collapsed=False)
        (flat,) = self.shapes_to_plane(np.array([outline], object))
        if not np.isfinite(shapely.get_coordinates(flat)).all() or self._is_inside_out(outline, flat):
            raise ValueError(f"the container reaches off the map in {self.name}")
        return Polygon(flat)

    def _is_inside_out(self, outline: Any, flat: Any) -> bool:
        """A projection may turn an outline so, if it reaches round the far side of the globe."""
        shapely, (west, south, east, north) = require("shapely", "geo"), outline.bounds
        if outline.is_empty or east - west < 180:
            return False
        probes = np.mgrid[west:east:9j, south:north:9j].reshape(2, -1).T
        probes = self.to_plane(probes[shapely.contains_xy(outline, probes)])
        return bool(2 * shapely.contains_xy(flat, probes).sum() < len(probes))

    def _central_meridian(self) -> float:
        found = re.search(r"\blon_0=(\S+)", require("pyproj", "geo").Proj(self._target).definition)
        return float(found[1]) if found else 0.0

    def on_the_map[Result](self, solve: Callable[[Container | None], Result], within: Container | None) -> Result:
        """`solve(within)`. If that raises OffTheMap and there is no container, the map's edge serves as one."""
        try:
            return solve(within)
        except OffTheMap:
            if within is None:
                with suppress(ValueError):  # there is no room, or the projection does not show the whole globe
                    return solve(self.container(require("shapely", "geo").box(-180, -90, 180, 90)))
            raise


def _wrapped(shapes: Any, west: float) -> Any:
    """The same land with longitudes from `west` to `west + 360`: cut at that meridian, and joined at any other."""
    shapely = require("shapely", "geo")
    globe, shapes = shapely.box(west + _OFF_THE_SEAM, -90, west + 360 - _OFF_THE_SEAM, 90), shapely.make_valid(shapes)
    turned = [
        shapely.transform(shapes, lambda degrees, turn=turn: np.add(degrees, (turn, 0))) for turn in (-360, 0, 360)
    ]
    return shapely.buffer(shapely.union_all(shapely.intersection(turned, globe), axis=0), 0)  # less any lines
