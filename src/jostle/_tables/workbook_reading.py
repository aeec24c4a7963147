"""Reading Excel workbooks. Each cell keeps its type and its number format."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from functools import cache
from itertools import islice, repeat
from operator import is_not
from typing import Any

import numpy as np
import polars as pl

from jostle._extras import require
from jostle._tables.names import HEADER_DEPTH, header_index, names_in, skipped_note
from jostle._tables.table import GENERAL, Column, Table, column_of_values, text_of

_MOST_BLANKS = 1_000_000  # formatted cells in a run of empty rows; fifty skipped columns take as long to read as one
_ESCAPED = re.compile("_x(00[01][0-9A-F])_")  # how a workbook holds a control character, which openpyxl leaves as it is


class _BloatedError(ValueError):
    pass


@dataclass
class _Cells:
    """A column's values and number formats, as far down as it has any."""

    values: list[Any] = field(default_factory=list)
    formats: list[str] = field(default_factory=list)

    def pad(self, count: int) -> None:
        self.formats += [GENERAL] * (count - len(self.values))
        self.values += [None] * (count - len(self.values))


def _open(data: bytes, *, saved_values: bool) -> Any:
    return require("openpyxl", "excel").load_workbook(io.BytesIO(data), read_only=True, data_only=saved_values)


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some programs write a wrong size, which would hide rows
    return sheet.iter_rows()


def _cells_by_row(sheet: Any, with_values: Callable[[], Any]) -> Iterator[tuple[Any, list[Any]]]:
    """Each row, and those of its cells that have a value.

    A formula gives its saved value, or its own text if a script wrote it and it has none. One reader cannot see both,
    so a second, of the workbook `with_values`, follows as far as the last formula.
    """
    values, values_read = None, 0
    for number, row in enumerate(_rows(sheet), 1):
        cells = [cell for cell in row if cell.value is not None]
        if any(cell.data_type == "f" for cell in cells):
            values = values or _rows(with_values()[sheet.title])
            saved, values_read = next(islice(values, number - values_read - 1, None)), number
            pairs = ((cell, saved[cell.column - 1]) for cell in cells)
            cells = [cell if result.value is None and result.data_type == "n" else result for cell, result in pairs]
        yield row, cells


def _top_lines(rows: Iterator[tuple[Any, list[Any]]]) -> list[str]:
    return ["\t".join(text_of(cell.value) or "" for cell in cells) for _, cells in islice(rows, HEADER_DEPTH)] or [""]


def _filled(rows: Iterator[tuple[Any, list[Any]]], above: int) -> Iterator[list[Any]]:
    """The cells with a value in each row that has any."""
    absent, blanks = require("openpyxl.cell.read_only", "excel").EMPTY_CELL, 0
    for number, (row, cells) in enumerate(islice(rows, above, None), above + 1):
        if any(cell.value not in (None, "") for cell in cells):
            blanks = 0
            yield cells
        elif (blanks := blanks + sum(map(is_not, row, repeat(absent))) + len(row) // 50) > _MOST_BLANKS:
            raise _BloatedError(
                f"has a huge range of empty but formatted cells, down to row {number:,} at least."
                " Delete the unused rows, or save the sheet as CSV"
            )


def _value(cell: Any, number_format: str) -> Any:
    value = cell.value
    if type(value) is str:
        return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), value) if "_x00" in value else value
    if type(value) is datetime and value.time() == time() and "h" not in number_format.lower():
        return value.date()
    return getattr(value, "text", value)  # an array formula is an object


def _shown(value: Any, number_format: str) -> str | None:
    """A cell's text, with the leading zeros that a format such as 00000 gives to a postcode."""
    if type(value) is int and re.fullmatch("00+", number_format):
        return str(value).zfill(len(number_format))
    return text_of(value)


def _column(cells: _Cells, count: int) -> Column:
    cells.pad(count)
    values, formats = cells.values[1:], cells.formats[1:]
    column, used = column_of_values(text_of(cells.values[0]) or "", values), set(formats)
    if any(re.fullmatch("00+", number_format) for number_format in used):
        shown = map(_shown, values, formats, strict=True)
        column = replace(column, cells=pl.Series(shown, dtype=pl.String), values=values)
    return column if used <= {GENERAL} else replace(column, formats=formats)


def _read_sheet(data: bytes, source: str, wanted: Collection[str]) -> Table:
    with_values = cache(lambda: _open(data, saved_values=True))  # opening takes a quarter of all the time
    sheets = _open(data, saved_values=False).worksheets
    tops = {sheet: _top_lines(_cells_by_row(sheet, with_values)) for sheet in sheets}
    sheet = max(tops, key=lambda sheet: max(names_in(line, wanted) for line in tops[sheet]))
    above = header_index(tops[sheet], wanted)
    columns: dict[int, _Cells] = defaultdict(_Cells)
    numbers: list[int] = []
    for row in _filled(_cells_by_row(sheet, with_values), above):
        for cell in row:
            column, number_format = columns[cell.column], cell.number_format if cell.has_style else GENERAL
            if len(column.values) < len(numbers):
                column.pad(len(numbers))
            column.values.append(_value(cell, number_format))
            column.formats.append(number_format)
        numbers.append(row[0].row)
    return Table(
        source,
        [_column(columns[place], len(numbers)) for place in sorted(columns)],
        np.array(numbers[1:], np.int64),
        notes=((f"read sheet {sheet.title!r}",) if len(tops) > 1 else ()) + skipped_note(tops[sheet][:above]),
        left_behind="its formulas, styles and other sheets",
    )


def read(data: bytes, source: str, wanted: Collection[str]) -> Table:
    """The first sheet that names the most wanted columns."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            table = _read_sheet(data, source, wanted)
    except ImportError, MemoryError:
        raise
    except _BloatedError as error:
        raise ValueError(f"{source} {error}") from None
    except Exception as error:  # a damaged workbook raises anything from KeyError to zlib.error
        raise ValueError(f"{source} cannot be read as an .xlsx workbook: {error}") from None
    if not table.columns:
        raise ValueError(f"{source} is empty")
    return table
