"""Dorling cartograms from GeoPandas data frames."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

import jostle
from jostle._circles import number, per_circle, points
from jostle._containers.shapes import Container, as_container
from jostle._extras import require
from jostle._frames import by_labels, column, is_name
from jostle._naming import with_row_names
from jostle._projection import OffTheMap, Projection
from jostle._sizes import LAND_COVER, largest_for_area, largest_for_points, radii_for_sizes
from jostle._threads import run_all
from jostle._types import Floats, Ints

if TYPE_CHECKING:  # `help` would resolve a lazy import, and must work without geopandas
    from geopandas import GeoDataFrame

_CORNERS = 64  # of each circle's polygon, as shapely's buffer has; its area is then 0.16% short
_BATCH = 2_000  # circles made at once, so that their corners stay in the cache


def _column(frame: Any, name: str, given: Any, rows: Ints) -> Any:
    """An argument that may be a column's name, a series, a sequence or one value, for the rows with a geometry."""
    if isinstance(given, str) or (name == "size" and is_name(frame, given)):  # one size for all would say nothing
        given = column(frame, name, given)
    if np.ndim(given) == 0:
        return given
    given = by_labels(name, given, frame.index)
    if len(given) != len(frame):
        raise ValueError(f"{name} must have one entry for each of {len(frame)} rows, but has {len(given)}")
    return np.asanyarray(given)[rows]


def _centres(shapes: Any) -> Floats:
    """Each shape's centroid. A country's is that of its mainland, not of its islands and overseas parts too."""
    shapely = require("shapely", "geo")
    mains = shapes.copy()
    several = np.flatnonzero(shapely.get_type_id(shapes) == shapely.GeometryType.MULTIPOLYGON)
    parts, owners = shapely.get_parts(shapes[several], return_index=True)
    order = np.lexsort((-shapely.area(parts), owners))
    owners, first = np.unique(owners[order], return_index=True)
    mains[several[owners]] = parts[order[first]]
    return shapely.get_coordinates(shapely.centroid(mains))


def _container(within: Any, crs: Any, projection: Projection | None) -> Container | None:
    shapely = require("shapely", "geo")
    if hasattr(within, "to_crs"):
        within = shapely.union_all((within.to_crs(crs) if crs and within.crs else within).geometry.make_valid().array)
    if projection and within is not None:
        if not hasattr(within, "geom_type"):
            raise ValueError("with degrees, within must be a shapely polygon, a GeoSeries or a GeoDataFrame")
        return projection.container(within)
    return as_container(within)


def _largest(sizes: Floats, xy: Floats, shapes: Any, container: Container | None, to: Projection | None) -> float:
    shapely = require("shapely", "geo")
    regions = shapes[shapely.get_dimensions(shapes) == 2]
    area = shapely.area(to.shapes_to_plane(regions) if to else regions).sum()
    area = area if len(regions) == len(shapes) and np.isfinite(area) else 0.0
    largest = largest_for_area(sizes, LAND_COVER * area) if area else largest_for_points(sizes, xy)
    return min(largest, largest_for_area(sizes, LAND_COVER * container.area)) if container else largest


def _polygons(xy: Floats, r: Floats, projection: Projection | None) -> Any:
    """Polygons with their corners on the circles, so that they cannot overlap either."""
    shapely = require("shapely", "geo")
    angles = np.arange(_CORNERS) * (2 * np.pi / _CORNERS)
    corners = np.column_stack([np.cos(angles), np.sin(angles)]) * (1 - 1e-7)  # room for a trip to degrees and back
    polygons = np.empty(len(r), object)

    def make(start: int) -> None:
        batch = slice(start, start + _BATCH)
        rings = np.multiply.outer(r[batch], corners)
        rings += xy[batch, None]
        if projection:
            rings = projection.to_degrees(rings.reshape(-1, 2)).reshape(rings.shape)
            if not np.isfinite(rings).all():
                raise OffTheMap(f"circles reach off the map in {projection.name}; lower max_radius, or change crs")
        polygons[batch] = shapely.polygons(rings)

    run_all(make, range(0, len(r), _BATCH))
    polygons[r == 0] = shapely.Polygon()
    return polygons


def dorling(
    geodataframe: "GeoDataFrame",
    size: str | ArrayLike | None = None,
    *,
    radius: str | ArrayLike | None = None,
    max_radius: float | None = None,
    within: Any = None,
    crs: Any = None,
    mass: str | ArrayLike | None = None,
    pinned: str | ArrayLike | None = None,
    gap: float = 0,
    shrink: bool = False,
    effort: Literal["fast", "best"] = "fast",
) -> "GeoDataFrame":
    """Turn each point or polygon into a circle near it, with none overlapping. The index, columns and CRS are kept.

    Area is proportional to `size`, on a scale that suits the map unless `max_radius` sets it; or give `radius` itself.
    These, `mass` and `pinned` are a column's name or a value for each row. `within` is an outline to stay inside.
    Degrees are projected first, to Web Mercator or `crs`, and lengths are in that projection's unit.

    >>> import geopandas
    >>> towns = geopandas.GeoDataFrame({"people": [4, 1]}, geometry=geopandas.points_from_xy([0, 1], [0, 0]))
    >>> dorling(towns, size="people", max_radius=2).bounds.round(1).values.tolist()
    [[-2.4, -2.0, 1.6, 2.0], [1.6, -1.0, 3.6, 1.0]]
    """
    geopandas, frame = require("geopandas", "geo"), geodataframe
    if not isinstance(frame, geopandas.GeoDataFrame):
        raise ValueError(f"dorling needs a GeoDataFrame, but got a {type(frame).__name__}")
    if radius is not None and (size is not None or max_radius is not None):
        raise ValueError("give radius, or size and max_radius, but not both")
    in_degrees = frame.crs is not None and frame.crs.is_geographic
    if crs is not None and not in_degrees:
        raise ValueError("crs is for data in degrees; this data is used as it is, so change it with to_crs or set_crs")
    projection = Projection(crs, frame.crs) if in_degrees else None
    rows = np.flatnonzero(~(frame.geometry.isna() | frame.geometry.is_empty))
    shapes = np.asarray(frame.geometry.array)[rows]
    xy = projection.to_plane(_centres(shapes)) if projection else _centres(shapes)
    container = _container(within, frame.crs, projection)
    try:
        r = _column(frame, "radius", radius, rows)
        if r is None:
            sizes = per_circle("size", 1 if size is None else _column(frame, "size", size, rows), len(rows))
            if max_radius is None:
                max_radius = _largest(sizes, points("geometry", xy), shapes, container, projection)
            r = radii_for_sizes(sizes, number("max_radius", max_radius, "not negative"))
        mass, flags = _column(frame, "mass", mass, rows), _column(frame, "pinned", pinned, rows)
        pinned = None if flags is None else per_circle("pinned", flags, len(rows)) > 0

        def solve(within: Container | None) -> Any:
            layout = jostle.separate(
                xy, r, mass=mass, pinned=pinned, gap=gap, within=within, shrink=shrink, effort=effort
            )
            return _polygons(layout.xy, layout.r, projection)

        circles = np.asarray(frame.geometry.array).copy()
        circles[rows] = projection.on_the_map(solve, container) if projection else solve(container)
    except ValueError as error:
        raise with_row_names(error, "row", frame.index[rows].tolist(), {"xy": "geometry", "r": "radius"}) from None
    result = frame.copy()
    result[frame.geometry.name] = geopandas.array.from_shapely(circles, crs=frame.crs)
    return result
