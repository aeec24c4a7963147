"""What cells mean as numbers and as flags, and the text that numbers go back as."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from jostle._tables.table import Column, Table
from jostle._threads import run_all
from jostle._types import Floats, Ints, Mask

_EITHER = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"  # 1,234 is a thousand and more in English, and just over one in German
_SPACES = r"[ '\u{2019}\u{a0}\u{202f}\u{2009}]"
_NO_VALUE = ("na", "n/a", "#n/a", "nan", "null", "none", "-", "\\n")
_YES = ("1", "1.0", "1,0", "true", "t", "yes", "y")
_NO = ("0", "0.0", "0,0", "false", "f", "no", "n", "")


@dataclass(frozen=True)
class _Reading:
    """A column read both ways."""

    by_mark: dict[str, pl.Series]
    """The numbers if each mark is the decimal one; null where a cell is then no number."""
    shown: set[str]
    """The decimal marks in cells that can be read only one way."""
    doubtful: pl.Series
    """The indices of the cells that can be read both ways."""


def _plain(text: pl.Series) -> pl.Series:
    return text.cast(pl.Float64, strict=False)


def _with_mark(text: pl.Series, mark: str) -> pl.Series:
    """The numbers, if `mark` is the decimal mark. Thousands may be set off by the other mark or by spaces."""
    group = rf"(?:[{'.' if mark == ',' else ','}]|{_SPACES})"
    whole = rf"(?:\d*|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})"  # the last is India's
    valid = text.str.contains(rf"^[+-]?{whole}(?:[{mark}]\d*)?(?:[eE][+-]?\d+)?$")
    digits = text.str.replace_all(group, "").str.replace(",", ".", literal=True)
    return _plain(digits).set(~valid.fill_null(False), None)


def _certain(numbers: pl.Series, shown: set[str]) -> _Reading:
    return _Reading(dict.fromkeys(".,", numbers), shown, pl.Series(dtype=pl.UInt32))


def _read_text(text: pl.Series) -> _Reading:
    top = text.head(100)
    mark = "," if top.str.contains(",", literal=True).any() else "."
    plain = _plain(text if mark == "." else text.str.replace_many([",", "."], [".", "?"]))
    if plain.null_count() == text.null_count():  # the usual cases need no more passes
        if (top.str.contains(mark, literal=True) & ~top.str.contains(_EITHER)).any():
            return _certain(plain, {mark})
        if not text.str.contains(mark, literal=True).any():
            return _certain(plain, set())
    text = text.str.strip_chars().str.replace("\u2212", "-", literal=True)
    by_mark = {mark: _with_mark(text, mark) for mark in ".,"}
    has_mark = text.str.contains("[.,]")
    shown = {
        mark
        for mark, other in (".,", ",.")
        if (by_mark[mark].is_not_null() & by_mark[other].is_null() & has_mark).any()
    }
    return _Reading(by_mark, shown, text.str.contains(_EITHER).arg_true())


def _read(column: Column) -> _Reading:
    """Numbers that a file stores as numbers are never in doubt, even among text."""
    if column.cells.dtype == pl.Float32:  # 0.1, and not 0.100000001490116
        return _certain(_plain(column.text()), set())
    if column.cells.dtype.is_numeric():
        return _certain(column.cells.cast(pl.Float64), set())
    if column.values is None:
        return _read_text(column.text())
    numbers = [value if type(value) in (int, float) else None for value in column.values]
    stored = pl.Series(numbers, dtype=pl.Float64, strict=False)
    reading = _read_text(column.text().set(stored.is_not_null(), None))
    return replace(reading, by_mark={mark: read.fill_null(stored) for mark, read in reading.by_mark.items()})


def _decimal_mark(table: Table, column: Column, reading: _Reading, elsewhere: set[str], given: str | None) -> str:
    """The column's own cells decide. Failing that, a mark is decimal if it is so in the other columns."""
    if len(reading.shown) == 1:
        return next(iter(reading.shown))
    if given or reading.doubtful.is_empty():
        return given or "."
    doubtful = column.text().gather(reading.doubtful)
    marks = {mark for mark in ".," if doubtful.str.contains(mark, literal=True).any()}
    usual = set() if table.style.separator == ";" else {"."}
    if not reading.shown and len(marks) == 1 and marks == (elsewhere or usual):
        return marks.pop()
    text = doubtful[0].strip()
    whole, fraction = text[:-4], text[-3:]
    complaint = f"may be {whole}{fraction} or {whole}.{fraction}. Name the decimal mark: --decimal . or --decimal ,"
    raise table.bad_cell(column, reading.doubtful[0], complaint)


def read_numbers(table: Table, columns: Sequence[Column], decimal: str | None) -> tuple[list[Floats], list[str]]:
    """Each column's numbers, with NaN where a cell is no number, and each column's decimal mark if it shows one."""
    readings = run_all(_read, columns)
    shown = set().union(*(reading.shown for reading in readings))
    numbers, marks = [], []
    for column, reading in zip(columns, readings, strict=True):
        mark = _decimal_mark(table, column, reading, shown, decimal)
        values = reading.by_mark[mark]
        if values.null_count():
            values = values.fill_null(reading.by_mark["," if mark == "." else "."])
        numbers.append(values.to_numpy())
        marks.append(mark if reading.shown or len(reading.doubtful) else "")
    return numbers, marks


def _words(column: Column, rows: Ints) -> pl.Series:
    return column.text().gather(rows).str.strip_chars().str.to_lowercase().fill_null("")


def placed_rows(table: Table, columns: Sequence[Column], xy: Floats) -> Ints:
    """The rows with a position. A row has none if either cell is empty, or if both say so, as NA does."""
    finite = np.isfinite(xy[:, 0]) & np.isfinite(xy[:, 1])
    rows = np.flatnonzero(~finite)
    if len(rows):
        words = [_words(column, rows) for column in columns]
        empty = np.column_stack([cells.eq("").to_numpy() for cells in words])
        absent = empty | np.column_stack([cells.is_in(_NO_VALUE).to_numpy() for cells in words])
        bad = ~np.isfinite(xy[rows]) & ~empty & ~absent.all(axis=1, keepdims=True)
        if bad.any():
            row, axis = np.argwhere(bad)[0]
            raise table.bad_cell(columns[axis], rows[row], "is not a finite number")
    return np.flatnonzero(finite)


def refuse(table: Table, column: Column, rows: Ints, bad: Mask, complaint: str) -> None:
    """Name the first of `rows` that is bad."""
    if bad.any():
        raise table.bad_cell(column, rows[bad.argmax()], complaint)


def read_flags(table: Table, column: Column, rows: Ints) -> Mask:
    words = _words(column, rows)
    refuse(table, column, rows, ~words.is_in(_YES + _NO).to_numpy(), "is not 0, 1, true or false")
    return words.is_in(_YES).to_numpy()


def number_cells(numbers: pl.Series, mark: str, separator: str) -> pl.Series:
    """Cells that read back as exactly these numbers in a file with this decimal mark and separator."""
    if mark == "." and separator != ";":
        return numbers
    text = numbers.cast(pl.String)
    text = text.zip_with(~text.str.contains(_EITHER).fill_null(False), text + "0")
    return text.str.replace(".", mark, literal=True)
