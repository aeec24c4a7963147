"""`--within`: a container from its description."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from jostle._containers.shapes import Box, Container, Disk, Periodic, Polygon
from jostle._extras import require
from jostle._projection import Projection, check_degrees
from jostle._tables import geojson

_FORMS = {
    "box": "XMIN,YMIN,XMAX,YMAX",
    "disk": "X,Y,RADIUS",
    "periodic": "WIDTH,HEIGHT",
    "polygon": "X,Y,X,Y,X,Y,...",
}


def _numbers(kind: str, text: str) -> list[float]:
    try:
        numbers = [float(word) for word in re.findall(r"[^\s,;:()]+", text)]
    except ValueError:
        numbers = []
    fits = len(numbers) % 2 == 0 if kind == "polygon" else len(numbers) == len(_FORMS[kind].split(","))
    if not numbers or not fits:
        raise ValueError(f"--within needs {kind}:{_FORMS[kind]}, but got {kind + text!r:.80}")
    return numbers


def _outline(path: str) -> Any:
    """The union of a GeoJSON file's polygons."""
    shapely = require("shapely", "geo")
    texts = geojson.geometries(Path(path).read_bytes(), path)
    try:
        parts = shapely.get_parts(shapely.from_geojson(texts))
        parts = parts[shapely.get_dimensions(parts) == 2]
        if not len(parts):
            raise ValueError(f"{path} has no polygon")
        return shapely.union_all(parts)
    except (shapely.errors.ShapelyError, TypeError) as error:
        raise ValueError(f"{path} has no valid outline: {error}") from None


def _on_plane(kind: str, numbers: list[float]) -> Container:
    if kind == "box":
        return Box(*numbers)
    if kind == "disk":
        return Disk((numbers[0], numbers[1]), numbers[2])
    return Periodic(*numbers) if kind == "periodic" else Polygon(np.reshape(numbers, (-1, 2)))


def _projected(shape: Container, projection: Projection) -> Container:
    """A shape given in degrees. A disk's radius is a length, like every other radius."""
    shapely = require("shapely", "geo")
    if isinstance(shape, Periodic):
        raise ValueError("a periodic container needs x and y, not longitude and latitude")
    if isinstance(shape, Disk):
        check_degrees(shape.centre)
        return Disk(tuple(projection.to_plane(np.array([shape.centre]))[0]), shape.radius)
    if isinstance(shape, Polygon):
        return projection.container(shapely.Polygon(shape.shells[0]))
    xmin, ymin, xmax, ymax = shape.bounds
    return projection.container(shapely.box(max(xmin, -360), max(ymin, -90), min(xmax, 360), min(ymax, 90)))


def container_from(text: str | None, projection: Projection | None) -> Container | None:
    """The container that `--within` describes in the table's own units."""
    if text is None:
        return None
    if match := re.fullmatch(rf"\s*({'|'.join(_FORMS)})([\s:(].*|)", text, re.IGNORECASE | re.DOTALL):
        kind = match[1].lower()
        shape = _on_plane(kind, _numbers(kind, match[2]))
        return _projected(shape, projection) if projection else shape
    if not Path(text).suffix.lower().endswith("json"):
        forms = ", ".join(f"{kind}:{form}" for kind, form in _FORMS.items())
        raise ValueError(f"--within takes {forms} or a .geojson file, but got {text!r:.80}")
    return projection.container(_outline(text)) if projection else Polygon(_outline(text))
