"""GeoJSON points. A feature is a row: its point is the first two columns, and its properties are the rest."""

import io
import json
import math
from collections.abc import Collection, Iterable, Iterator
from datetime import timedelta
from itertools import chain, filterfalse, islice, repeat
from typing import Any, BinaryIO

import msgspec
import numpy as np
import polars as pl
from msgspec import Raw, Struct
from msgspec.json import Decoder, decode, encode

from jostle._projection import is_geographic
from jostle._tables.table import Column, Table, column_of_values, distinct, frame_of, joined, text_of

_BATCH = 2_500  # features handled at once, which keeps them in the cache and lets Ctrl-C be heard


class _Geometry(Struct):
    type: Any = None
    coordinates: Any = None


class _Feature(Struct):
    geometry: _Geometry | None = None
    properties: dict[str, Any] | tuple[()] | None = None  # PHP writes no properties as []
    id: Any = None


def _members(data: bytes, source: str) -> dict[str, Raw]:
    try:
        return decode(data, type=dict[str, Raw])
    except msgspec.ValidationError:
        return {}
    except msgspec.DecodeError, RecursionError:
        pass
    try:  # Python programs write NaN and Windows ones a BOM, which only the slow parser takes. Its hook hears Ctrl-C.
        document = json.loads(data, object_hook=lambda members: members)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{source} is not JSON: {error}") from None
    return {key: Raw(encode(value)) for key, value in document.items()} if isinstance(document, dict) else {}


def _load(data: bytes, source: str) -> dict[str, Any]:
    """A document as a feature collection, with each member and each feature still as its text."""
    members = _members(data, source)
    if "coordinates" in members or "geometries" in members:
        return {"features": [Raw(encode({"geometry": members}))]}
    if "geometry" in members and "features" not in members:
        return {"features": [Raw(encode(members))]}
    try:
        return members | {"features": decode(members["features"], type=list[Raw])}
    except KeyError, msgspec.ValidationError:
        raise ValueError(f"{source} is not GeoJSON: it has no list of features") from None


def _batches(texts: list[Raw], source: str) -> Iterator[list[_Feature]]:
    decoder = Decoder(_Feature)
    for start in range(0, len(texts), _BATCH):
        features: list[_Feature] = []
        try:
            features.extend(map(decoder.decode, texts[start : start + _BATCH]))
        except (msgspec.DecodeError, UnicodeError) as error:
            raise ValueError(f"{source}, feature {start + len(features) + 1} is not GeoJSON: {error}") from None
        yield features


def geometries(data: bytes, source: str) -> list[bytes]:
    """The text of each geometry in a document."""
    features = map(decode, _load(data, source)["features"])
    return [
        encode(feature["geometry"]) for feature in features if isinstance(feature, dict) and feature.get("geometry")
    ]


def _point(geometry: _Geometry | None, source: str, number: int) -> list[Any]:
    if geometry is None:
        return [None, None]
    if geometry.type != "Point" and (geometry.type or geometry.coordinates):
        raise ValueError(
            f"{source}, feature {number} is a {geometry.type}, not a Point. For polygons, use jostle.geo.dorling"
        )
    point = geometry.coordinates or [None, None]
    if not isinstance(point, list) or len(point) < 2:
        raise ValueError(f"{source}, feature {number} needs two coordinates, but has {point!r}")
    return point


def _in_degrees(document: dict[str, Any], source: str) -> bool:
    """GeoJSON is in degrees, unless it has the `crs` member that GDAL still writes for projected data."""
    crs = decode(document.get("crs", b"null"))
    try:
        return not crs or is_geographic(crs["properties"]["name"])
    except KeyError, TypeError:
        raise ValueError(f"{source} has a crs without a name: {crs!r}") from None


def read(data: bytes, source: str, wanted: Collection[str]) -> Table:
    document = _load(data, source)
    x, y, ids, count = [], [], [], 0
    properties: dict[str, list[Column]] = {}
    for features in _batches(document["features"], source):
        rows = [feature.properties or {} for feature in features]
        for key in chain.from_iterable(filterfalse(set(properties).issuperset, rows)):
            if key not in properties:
                properties[key] = [Column(key, pl.Series(dtype=pl.String).clear(count))]
        for key, parts in properties.items():
            parts.append(column_of_values(key, list(map(dict.get, rows, repeat(key)))))
        points = [_point(feature.geometry, source, number) for number, feature in enumerate(features, count + 1)]
        x.append(column_of_values("x", [point[0] for point in points]))
        y.append(column_of_values("y", [point[1] for point in points]))
        ids.append(column_of_values("id", [feature.id for feature in features]))
        count += len(features)
    if any(part.cells.count() for part in ids):
        properties.setdefault("id", ids)
    axes = distinct([*properties, *(("longitude", "latitude") if _in_degrees(document, source) else ("x", "y"))])[-2:]
    columns = [joined(name, parts) for name, parts in ({axes[0]: x, axes[1]: y} | properties).items()]
    return Table(source, columns, np.arange(1, count + 1), document=document)


def _new(point: list[float], properties: Any) -> dict[str, Any]:
    geometry = None if math.isnan(point[0]) else {"type": "Point", "coordinates": point}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def _moved(feature: dict[str, Any], point: list[float], properties: Any) -> dict[str, Any]:
    """Put a feature at a new point. Its height and other members stay, and a bounding box would now be wrong."""
    geometry = decode(feature.get("geometry", b"null"))
    if not math.isnan(point[0]):
        geometry = geometry or {}
        geometry["type"], geometry["coordinates"] = "Point", point + (geometry.get("coordinates") or [])[2:]
        geometry.pop("bbox", None)
    feature["type"], feature["geometry"], feature["properties"] = "Feature", geometry, properties
    feature.pop("bbox", None)
    return feature


def _is_plain(column: Column) -> bool:
    kind = column.typed().dtype
    is_of_one_kind = column.values is None and not column.words
    return is_of_one_kind and (kind in (pl.String, pl.Float64, pl.Boolean) or kind.is_integer())


def _for_json(value: Any) -> Any:
    return text_of(value) if isinstance(value, (bytes, timedelta)) else value


def _properties(columns: list[Column]) -> Iterator[Iterable[Any]]:
    """Each batch of rows, ready to be encoded."""
    names = distinct(column.name for column in columns)
    if all(map(_is_plain, columns)):  # then polars can encode them, in a third of the time
        for part in frame_of(names, [column.typed() for column in columns]).iter_slices(_BATCH):
            part.write_ndjson(lines := io.BytesIO())
            yield map(Raw, lines.getvalue().splitlines())
        return
    cells = [map(_for_json, column.python_values()) for column in columns]
    rows = (dict(zip(names, row, strict=True)) for row in zip(*cells, strict=True))
    while batch := list(islice(rows, _BATCH)):
        yield batch


def write(table: Table, stream: BinaryIO) -> None:
    assert table.points is not None
    members = {"type": "FeatureCollection", **(table.document or {})}
    members.pop("bbox", None)
    old, read_old = members.pop("features", []), Decoder(dict[str, Raw]).decode
    stream.write(encode(members)[:-1] + b',"features":[')
    for number, properties in enumerate(_properties(table.columns[2:] if table.document else table.columns)):
        rows = slice(number * _BATCH, (number + 1) * _BATCH)
        points = table.points[rows].tolist()
        if old:
            features = map(_moved, map(read_old, old[rows]), points, properties, strict=True)
        else:
            features = map(_new, points, properties, strict=True)
        stream.write(b"," if number else b"")
        stream.write(memoryview(encode(list(features)))[1:-1])
    stream.write(b"]}\n")
