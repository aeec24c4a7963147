"""Which columns hold the position, and whether it is in degrees."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from jostle._tables import names
from jostle._tables.choices import Choices
from jostle._tables.table import Column, Table

# "48.85, 2.35", "(48.85; 2.35)" and "48,85 2,35": a comma separates only where it cannot be a decimal mark.
_PAIR = r"^[(\[\s]*(?:([^\s,;]+?)\s*,\s*([^\s,;)\]]+)|([^\s;]+?)(?:\s*;\s*|,?\s+)([^\s;)\]]+))[)\]\s]*$"


@dataclass(frozen=True)
class Position:
    indices: tuple[int | None, int | None]
    """The columns of x and y: one column twice for "lat, lon", and None for an axis that the table lacks."""
    degrees: bool
    note: str = ""

    @property
    def paired(self) -> bool:
        return self.indices[0] is not None and self.indices[0] == self.indices[1]


@dataclass(frozen=True)
class EarlierResult:
    """What the columns that jostle added to a table say about it."""

    position: Position
    radius: int
    crs: str | None


def first_of(table: Table, usual: Sequence[str]) -> int | None:
    return next((index for name in usual if (index := table.find(name)) is not None), None)


def earlier_result(table: Table) -> EarlierResult | None:
    """The last set of columns that jostle added, if there is one."""
    for radius in reversed(range(len(table.columns))):
        if match := re.fullmatch(names.RADIUS_USED + r"(_\d+)?", table.columns[radius].name):
            suffix = match[1] or ""
            homes = (re.fullmatch(f"{names.HOME}(.*){suffix}", column.name) for column in table.columns[:radius][-2:])
            found = [table.find(home[1]) for home in homes if home] or [table.find("x"), table.find("y")]
            if None not in found:
                crs = table.find(names.RADIUS_CRS + suffix)
                named = None if crs is None else next(filter(None, table.columns[crs].text()), None)
                indices = (0, 1) if table.document else (found[0], found[-1])
                return EarlierResult(Position(indices, crs is not None), radius, named)
    return None


def _named(table: Table, choices: Choices) -> Position:
    """The position, when an option names at least one of its columns."""
    x_name, y_name = choices.latlon or choices.lon or choices.x, choices.latlon or choices.lat or choices.y
    x = (
        table.index(x_name)
        if x_name
        else first_of(table, names.LONGITUDES if choices.lat else ("x", *names.LONGITUDES))
    )
    y = table.index(y_name) if y_name else first_of(table, names.LATITUDES if choices.lon else ("y", *names.LATITUDES))
    if x is None or y is None:
        return Position((x, y), degrees=False)
    x_name, y_name = table.columns[x].name, table.columns[y].name
    if x == y:
        return Position((x, y), True, "" if choices.latlon else f"read {x_name!r} as latitude, then longitude")
    if names.has_word(x_name, names.LATITUDES) and names.has_word(y_name, names.LONGITUDES) and not choices.plain:
        raise ValueError(f"{x_name!r} is a latitude and {y_name!r} a longitude; swap them, since longitude is x")
    by_name = names.has_word(x_name, names.LONGITUDES) and names.has_word(y_name, names.LATITUDES)
    return Position((x, y), bool(by_name or choices.lon or choices.lat))


def _usual(table: Table) -> Position:
    if table.document:
        return Position((0, 1), table.columns[0].name.startswith("longitude"))
    plane = (table.find("x"), table.find("y"))
    globe = (first_of(table, names.LONGITUDES), first_of(table, names.LATITUDES))
    if None not in globe:
        both = "used x and y, not longitude and latitude"
        return Position(globe, True) if None in plane else Position(plane, False, both)
    pair = first_of(table, names.PAIRS)
    return Position((pair, pair), True) if None in plane and pair is not None else Position(plane, False)


def find_position(table: Table, choices: Choices, earlier: EarlierResult | None) -> Position:
    if choices.placeless:
        return Position((None, None), degrees=False)
    if choices.x or choices.y or choices.lon or choices.lat or choices.latlon:
        position = _named(table, choices)
        if earlier and earlier.position.indices == position.indices:
            position = replace(position, degrees=position.degrees or earlier.position.degrees)
    else:
        position = earlier.position if earlier else _usual(table)
    missing = [axis for axis, index in zip("xy", position.indices, strict=True) if index is None]
    if any(axis not in choices.optional_axes for axis in missing):
        advice = 'Name the position with --x and --y, --lon and --lat, or --latlon for one "lat, lon" column'
        raise table.lacks("column for " + " or ".join(missing), advice * choices.can_name_columns)
    return position if choices.crs is None or missing else replace(position, degrees=not choices.plain)


def coordinate_columns(table: Table, position: Position) -> list[Column]:
    """A column for x and one for y. An axis that the table lacks is all zeros."""
    zeros = pl.zeros(len(table), pl.Int64, eager=True)
    columns = [
        Column(axis, zeros) if index is None else table.columns[index]
        for axis, index in zip("xy", position.indices, strict=True)
    ]
    if not position.paired:
        return columns
    text = columns[0].text()
    parts = text.str.extract_groups(_PAIR).struct.unnest()
    latitude, longitude = (parts[:, part].fill_null(parts[:, part + 2]) for part in (0, 1))
    lone = latitude.is_null() & text.str.contains(r"\d")
    if lone.any():
        raise table.bad_cell(columns[0], lone.arg_true()[0], 'is not a "latitude, longitude" pair')
    return [Column(columns[0].name, cells.fill_null(text)) for cells in (longitude, latitude)]
