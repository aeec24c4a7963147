"""The circles that a table describes."""

import os
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from jostle._circles import LARGEST
from jostle._projection import Projection
from jostle._sizes import largest_for_points, quotable, radii_for_sizes
from jostle._tables import names
from jostle._tables.choices import Choices
from jostle._tables.digits import rounded
from jostle._tables.files import read_table
from jostle._tables.numbers import placed_rows, read_flags, read_numbers, refuse
from jostle._tables.positions import (
    EarlierResult,
    Position,
    coordinate_columns,
    earlier_result,
    find_position,
    first_of,
)
from jostle._tables.table import Column, Table
from jostle._types import Floats, Ints, Mask


@dataclass(frozen=True)
class Circles:
    """One circle for each row that has a position."""

    table: Table
    position: Position
    axes: list[Column]
    """The cells of x and of y."""
    axis_numbers: Floats
    """Their numbers in every row, or NaN."""
    rows: Ints
    """Each circle's index in the table."""
    coordinates: Floats
    """The positions in the table's own units."""
    projection: Projection | None
    xy: Floats
    """The positions on the plane."""
    r: Floats
    mass: Floats | None
    pinned: Mask | None
    groups: dict[str, Ints | slice]
    """The circles of each separate layout."""
    decimal: str
    notes: tuple[str, ...]

    @property
    def row_numbers(self) -> Ints:
        """What messages call each circle's row."""
        return self.table.row_numbers[self.rows]

    def texts(self, column: str) -> list[str]:
        """Each circle's cell in a column."""
        return self.table.column(column).text().gather(self.rows).fill_null("").to_list()


def _radius_column(table: Table, choices: Choices, earlier: EarlierResult | None) -> tuple[Column | None, str]:
    """The column that radii or sizes are in, and which of the two they are."""
    if choices.radius is not None:
        return None, "radius"
    if choices.r:
        return table.column(choices.r), "radius"
    if earlier and choices.as_written and choices.max_radius is None:
        return table.columns[earlier.radius], "radius"
    if choices.size:
        return table.column(choices.size), "size"
    index = first_of(table, names.RADII)
    if index is None and earlier:
        index = earlier.radius
    if index is None:
        advice = "Name it with --r, give one for all with --radius, or make areas follow a column with --size"
        raise table.lacks("column for the radius", advice if choices.can_name_columns else "Give one with --radius")
    return table.columns[index], "radius"


def _amounts(table: Table, column: Column, numbers: Floats, rows: Ints, kind: str) -> Floats:
    values = numbers if len(rows) == len(numbers) else numbers[rows]
    refuse(table, column, rows, ~np.isfinite(values), f"is not a finite number, and the row needs a {kind}")
    refuse(table, column, rows, values > LARGEST, f"is over the limit of {LARGEST:g}")
    if kind == "mass":
        refuse(table, column, rows, values <= 0, "is not positive, as a mass must be")
    refuse(table, column, rows, values < 0, f"is negative, and a {kind} cannot be")
    return values


def _on_plane(table: Table, axes: list[Column], rows: Ints, coordinates: Floats, to: Projection | None) -> Floats:
    advice = "degrees. If these are plain numbers, pass --crs none"
    for axis, limit in enumerate((360, 90) if to else (LARGEST, LARGEST)):
        complaint = f"is beyond {limit:g} {advice}" if to else f"is beyond the limit of {limit:g}"
        refuse(table, axes[axis], rows, np.abs(coordinates[:, axis]) > limit, complaint)
    if to is None:
        return coordinates
    xy = to.to_plane(coordinates)
    refuse(
        table, axes[1], rows, ~np.isfinite(xy[:, 0] + xy[:, 1]), f"is off the map in {to.name}; name another with --crs"
    )
    return xy


def _groups(table: Table, by: str | None, rows: Ints) -> dict[str, Ints | slice]:
    if by is None:
        return {"": slice(None)}
    keys = pl.DataFrame({"key": table.column(by).text().gather(rows).fill_null("").str.strip_chars()})
    grouped = keys.with_row_index().group_by("key", maintain_order=True).agg("index")
    members = np.split(grouped["index"].explode().to_numpy(), grouped["index"].list.len().cum_sum()[:-1].to_list())
    return dict(zip(grouped["key"], members, strict=True)) if len(rows) else {"": slice(None)}


def circles_in(table: Table, choices: Choices) -> Circles:
    table.check_room()
    earlier = earlier_result(table)
    position = find_position(table, choices, earlier)
    axes = coordinate_columns(table, position)
    radius_column, kind = _radius_column(table, choices, earlier)
    amount_columns = {kind: radius_column, "mass": table.column(choices.mass) if choices.mass else None}
    given = {name: column for name, column in amount_columns.items() if column is not None}
    (x, y, *others), marks = read_numbers(table, [*axes, *given.values()], choices.decimal)

    read = np.column_stack([x, y])
    rows = placed_rows(table, axes, read)
    if len(table) and not len(rows):
        raise ValueError(f"{table.source} has no row with a position in {axes[0].name!r} and {axes[1].name!r}")
    coordinates = read if len(rows) == len(table) else read[rows]
    projection = Projection(choices.crs or (earlier and earlier.crs)) if position.degrees else None
    xy = _on_plane(table, axes, rows, coordinates, projection)
    amounts = {name: _amounts(table, given[name], each, rows, name) for name, each in zip(given, others, strict=True)}

    notes = [*table.notes, position.note, projection and f"lengths in {projection.name_and_unit}"]
    r = amounts["radius"] if "radius" in amounts else np.full(len(rows), choices.radius or 0.0)
    if kind == "size":
        largest = choices.max_radius or quotable(largest_for_points(amounts[kind], xy))
        r = rounded(radii_for_sizes(amounts[kind], largest))
        notes.append(f"largest radius {largest:.10g}")
    elif radius_column and not choices.r and sum(names.fold(c.name) in names.RADII for c in table.columns) > 1:
        notes.append(f"radii from column {radius_column.name!r}")
    return Circles(
        table,
        position,
        axes,
        read,
        rows,
        coordinates,
        projection,
        xy,
        r,
        mass=amounts.get("mass"),
        pinned=read_flags(table, table.column(choices.pinned), rows) if choices.pinned else None,
        groups=_groups(table, choices.by, rows),
        decimal=next(filter(None, marks), choices.decimal or "."),
        notes=tuple(note for note in notes if note),
    )


def read_circles(path: str | os.PathLike[str], radius: float | None = None) -> Circles:
    """The circles in a file whose columns have the usual names, `mass` and `pinned` among them."""
    table = read_table(path)
    choices = Choices(radius=radius, as_written=True, can_name_columns=False)
    if table.find("mass") is not None:
        choices = replace(choices, mass="mass")
    if table.find("pinned") is not None:
        choices = replace(choices, pinned="pinned")
    return circles_in(table, choices)
