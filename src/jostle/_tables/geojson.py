"""GeoJSON points. A feature is a row: its point is the first two columns, and its properties are the rest."""

import json
import math
from collections.abc import Collection
from itertools import islice
from typing import Any, BinaryIO

import numpy as np

from jostle._projection import is_geographic
from jostle._tables.table import Table, column_of_values, distinct, text_of

_BATCH = 2_000  # features encoded at once, so that Ctrl-C is heard and the text is never held whole


def load(data: bytes, source: str) -> dict[str, Any]:
    """A GeoJSON document, as a feature collection."""
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{source} is not JSON: {error}") from None
    if isinstance(document, dict) and ("coordinates" in document or "geometries" in document):
        document = {"type": "Feature", "geometry": document, "properties": {}}
    if isinstance(document, dict) and document.get("type") == "Feature":
        document = {"type": "FeatureCollection", "features": [document]}
    features = document.get("features") if isinstance(document, dict) else None
    if not isinstance(features, list) or not all(_is_feature(feature) for feature in features):
        raise ValueError(f"{source} is not GeoJSON: it has no list of features")
    return document


def _is_feature(feature: Any) -> bool:
    if not isinstance(feature, dict):
        return False
    return isinstance(feature.get("geometry") or {}, dict) and isinstance(feature.get("properties") or {}, dict)


def _point(feature: dict[str, Any], source: str, number: int) -> list[Any]:
    geometry = feature.get("geometry") or {"type": "Point"}
    if geometry.get("type") != "Point":
        raise ValueError(
            f"{source}, feature {number} is a {geometry.get('type')}, not a Point. For polygons, use jostle.geo.dorling"
        )
    point = geometry.get("coordinates") or [None, None]
    if not isinstance(point, list) or len(point) < 2:
        raise ValueError(f"{source}, feature {number} needs two coordinates, but has {point!r}")
    return point


def _in_degrees(document: dict[str, Any], source: str) -> bool:
    """GeoJSON is in degrees, unless it has the `crs` member that GDAL still writes for projected data."""
    if not document.get("crs"):
        return True
    try:
        return is_geographic(document["crs"]["properties"]["name"])
    except (KeyError, TypeError):
        raise ValueError(f"{source} has a crs without a name: {document['crs']!r}") from None


def read(data: bytes, source: str, wanted: Collection[str]) -> Table:
    document = load(data, source)
    features = document["features"]
    points = [_point(feature, source, number) for number, feature in enumerate(features, 1)]
    properties = [feature.get("properties") or {} for feature in features]
    keys = list({key: None for row in properties for key in row})
    axes = distinct([*keys, *(("longitude", "latitude") if _in_degrees(document, source) else ("x", "y"))])[-2:]
    columns = [column_of_values(name, [point[axis] for point in points]) for axis, name in enumerate(axes)]
    columns += [column_of_values(key, [row.get(key) for row in properties]) for key in keys]
    if "id" not in keys and any("id" in feature for feature in features):
        columns.append(column_of_values("id", [feature.get("id") for feature in features]))
    return Table(source, columns, np.arange(1, len(features) + 1), document=document)


def _moved(feature: dict[str, Any], point: list[float], properties: dict[str, Any]) -> dict[str, Any]:
    """A feature at a new point. Its height and other members stay, and a bounding box would now be wrong."""
    geometry = feature.get("geometry")
    if not math.isnan(point[0]):
        old = _unboxed(geometry or {})
        geometry = {**old, "type": "Point", "coordinates": [*point, *old.get("coordinates", [])[2:]]}
    return {"type": "Feature", **_unboxed(feature), "geometry": geometry, "properties": properties}


def _unboxed(member: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in member.items() if key != "bbox"}


def write(table: Table, stream: BinaryIO) -> None:
    assert table.points is not None
    document = table.document or {"features": [{}] * len(table)}
    columns = table.columns[2:] if table.document else table.columns
    names = distinct(column.name for column in columns)
    values = [
        column.typed().replace([np.nan, np.inf, -np.inf], None).to_list()  # JSON has no words for these
        if column.values is None and column.typed().dtype.is_float()
        else column.python_values()
        for column in columns
    ]
    rows = (dict(zip(names, row, strict=True)) for row in zip(*values, strict=True))
    features = map(_moved, document["features"], table.points.tolist(), rows)
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=text_of).encode
    members = {"type": "FeatureCollection", **_unboxed(document)}
    del members["features"]
    stream.write(encode(members)[:-1].encode() + b', "features": [')
    between = b""
    while batch := list(islice(features, _BATCH)):
        stream.write(between + encode(batch)[1:-1].encode())
        between = b", "
    stream.write(b"]}\n")
