"""A table in memory, whatever kind of file it came from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from json import dumps
from typing import Any

import polars as pl

from jostle._memory import check_room
from jostle._tables.names import fold
from jostle._types import Floats, Ints

GENERAL = "General"  # the number format of a workbook's cell that has none

_MOST_LISTED = 40  # column names in a message
_WIDEST_WHOLE = 2**63
_WORKING_BYTES = 150  # for each row


@dataclass(frozen=True)
class Column:
    name: str
    cells: pl.Series
    """Text as it was typed, or values of one type."""
    numbers: pl.Series | None = None
    """Set on a column that jostle wrote: what its text means, for files that store numbers as numbers."""
    words: Sequence[int] = ()
    """The rows that have text in place of such a number, for files that can mix the two."""
    values: list[Any] | None = None
    """Each cell's own value, where `cells` cannot hold it, as in a column of both numbers and text."""
    formats: list[str] | None = None
    """Each cell's number format in a workbook."""

    def typed(self) -> pl.Series:
        return self.cells if self.numbers is None else self.numbers

    def python_values(self) -> list[Any]:
        if self.values is not None:
            return self.values
        values = self.typed().to_list()
        for row in self.words:
            values[row] = self.cells[row]
        return values

    def flat(self) -> pl.Series:
        """The cells, with any that a text file has no type for turned to text."""
        kind = self.cells.dtype
        if self.values is not None and kind.is_float():
            return self.cells.cast(pl.String).str.strip_suffix(".0")  # a 1 among fractions was not typed as 1.0
        if kind.is_nested() or kind in (pl.Binary, pl.Duration) or (self.values is not None and kind.is_temporal()):
            return pl.Series([text_of(value) for value in self.python_values()], dtype=pl.String)
        return self.cells

    def text(self) -> pl.Series:
        return self.flat().cast(pl.String)


@dataclass(frozen=True)
class TextStyle:
    """How a text table was saved, so that it goes back the same way."""

    separator: str = ","
    encoding: str = "utf-8"
    line_end: str = "\n"


@dataclass(frozen=True)
class Table:
    source: str
    """What messages call the table."""
    columns: list[Column]
    row_numbers: Ints
    """What messages call each row: its number in a spreadsheet."""
    style: TextStyle = field(default_factory=TextStyle)
    notes: tuple[str, ...] = ()
    """Anything assumed while reading, for the summary."""
    left_behind: str = ""
    """What the file holds besides this table, and so would lose if the table were written over it."""
    document: dict[str, Any] | None = None
    """The GeoJSON that was read. The first two columns are then its points."""
    points: Floats | None = None
    """Set on a result: each row's position, or NaN, for files that hold positions apart from the columns."""

    def __len__(self) -> int:
        return len(self.row_numbers)

    def check_room(self) -> None:
        """Raise MemoryError unless a few more columns of text would fit."""
        check_room(_WORKING_BYTES * len(self))

    def find(self, name: str) -> int | None:
        """The column of this name: exactly, or else in any letter case and spacing."""
        names = [column.name for column in self.columns]
        found = [index for index, other in enumerate(names) if other == name]
        found = found or [index for index, other in enumerate(names) if fold(other) == fold(name)]
        if len(found) > 1:
            raise ValueError(f"{self.source} has {len(found)} columns named {name!r}; rename all but one")
        return found[0] if found else None

    def index(self, name: str) -> int:
        found = self.find(name)
        if found is None:
            raise self.lacks(f"column {name!r}")
        return found

    def column(self, name: str) -> Column:
        return self.columns[self.index(name)]

    def lacks(self, what: str, advice: str = "") -> ValueError:
        """An error that lists the columns present."""
        if all(re.fullmatch(r"[-+\d.,e\s]+", column.name) for column in self.columns[:2]):
            advice = "Those look like data: add a first row that names the columns, such as x,y,r"
        listed = ", ".join(repr(column.name) for column in self.columns[:_MOST_LISTED])
        more = f" and {len(self.columns) - _MOST_LISTED} more" if len(self.columns) > _MOST_LISTED else ""
        return ValueError(f"{self.source} has no {what}. Its columns are {listed}{more}. {advice}".rstrip())

    def bad_cell(self, column: Column, row: int, complaint: str) -> ValueError:
        """An error that names a cell and shows it."""
        text = column.text()[int(row)]
        shown = repr(text[:60]) if text and text.strip() else "an empty cell"
        return ValueError(f"{self.source}, row {self.row_numbers[row]}, column {column.name!r}: {shown} {complaint}")


def text_of(value: Any) -> str | None:
    """A value as a text file would hold it."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, (bool, list, dict)):
        return dumps(value, ensure_ascii=False, default=text_of)
    return value.isoformat() if isinstance(value, (date, time)) else str(value)


def column_of_values(name: str, values: list[Any]) -> Column:
    """A column from cells that each have their own type. It has one type if they agree, and is text otherwise."""
    kinds = set(map(type, values)) - {type(None)}
    if int in kinds and any(type(value) is int and abs(value) >= _WIDEST_WHOLE for value in values):
        kinds.add(str)
    elif len(kinds) == 1 and kinds <= {bool, int, float, str}:
        return Column(name, pl.Series(values))
    if kinds == {int, float}:
        return Column(name, pl.Series(values, dtype=pl.Float64, strict=False), values=values)
    if len(kinds) == 1 and not kinds & {list, dict, timedelta}:
        return Column(name, pl.Series(values), values=values)
    return Column(name, pl.Series([text_of(value) for value in values], dtype=pl.String), values=values)


def joined(name: str, parts: Sequence[Column]) -> Column:
    """One column from the results of `column_of_values` on consecutive rows."""
    filled = [part for part in parts if part.cells.null_count() < len(part.cells)]
    kinds = {part.cells.dtype for part in filled}
    if len(kinds) == 1 and all(part.values is None for part in filled):
        return Column(name, pl.concat([part.cells.cast(*kinds) for part in parts], rechunk=True))
    return column_of_values(name, [value for part in parts for value in part.python_values()])


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with repeats numbered, for files that need each to be different."""
    wanted = list(names)
    taken = set(wanted)
    result: dict[str, None] = {}
    for name in wanted:
        candidate, number = name, 1
        while candidate in result or (number > 1 and candidate in taken):
            number += 1
            candidate = f"{name}_{number}"
        result[candidate] = None
    return list(result)


def frame_of(names: Iterable[str], series: Sequence[pl.Series]) -> pl.DataFrame:
    return pl.DataFrame(dict(zip(distinct(names), series, strict=True)))
