"""Excel workbooks. Each cell keeps its type and its number format."""

import io
import math
import re
import warnings
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from itertools import islice, zip_longest
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from jostle._extras import require
from jostle._tables.names import HEADER_DEPTH, header_index, names_in, skipped_note
from jostle._tables.table import Column, Table, column_of_values, text_of

Cell = tuple[Any, str]  # a value and its number format

_MOST_ROWS = 1_048_575  # below the header
_MOST_COLUMNS = 16_384
_LONGEST_TEXT = 32_767
_GENERAL = "General"
_DATE_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some programs write a wrong size, which would hide rows
    return sheet.iter_rows()


def _top_lines(sheet: Any) -> list[str]:
    return ["\t".join(text_of(cell.value) or "" for cell in row) for row in islice(_rows(sheet), HEADER_DEPTH)] or [""]


def _shown(value: Any, number_format: str) -> str | None:
    """A cell's text, with the leading zeros that a format such as 00000 gives to a postcode."""
    if type(value) is int and re.fullmatch("00+", number_format):
        return str(value).zfill(len(number_format))
    return text_of(value)


def _column(cells: tuple[Cell, ...]) -> Column:
    values, formats = [value for value, _ in cells[1:]], [number_format for _, number_format in cells[1:]]
    column = replace(column_of_values(text_of(cells[0][0]) or "", values), formats=formats)
    if any(re.fullmatch("00+", number_format) for number_format in set(formats)):
        return replace(column, cells=pl.Series(map(_shown, values, formats), dtype=pl.String))
    return column


def _open(data: bytes, *, saved_values: bool) -> Any:
    return require("openpyxl", "excel").load_workbook(io.BytesIO(data), read_only=True, data_only=saved_values)


def _content(cell: Any) -> Cell:
    value, number_format = cell.value, cell.number_format or _GENERAL
    is_day = type(value) is datetime and value.time() == time() and "h" not in number_format.lower()
    return value.date() if is_day else value, number_format


def _cells(data: bytes, sheet: Any, above: int) -> dict[int, list[Cell]]:
    """The rows by number. A formula gives its saved value, or its own text if a script wrote it and it has none."""
    rows, blanks = {}, []
    for number, row in enumerate(islice(_rows(sheet), above, None), above + 1):
        rows[number] = list(map(_content, row))
        blanks += [(number, place) for place, cell in enumerate(row) if cell.value is None and _is_stored(cell)]
    if blanks:
        formulas = list(_rows(_open(data, saved_values=False)[sheet.title]))
        for number, place in blanks:
            formula = formulas[number - 1][place].value
            rows[number][place] = getattr(formula, "text", formula), _GENERAL
    return {number: row for number, row in rows.items() if any(value not in (None, "") for value, _ in row)}


def _is_stored(cell: Any) -> bool:
    """Whether a cell with no value is in the file all the same, and not as a formula's empty text."""
    return hasattr(cell, "row") and cell.data_type == "n"


def _read_sheet(data: bytes, source: str, wanted: Collection[str]) -> Table:
    tops = {sheet: _top_lines(sheet) for sheet in _open(data, saved_values=True).worksheets}
    sheet = max(tops, key=lambda sheet: max(names_in(line, wanted) for line in tops[sheet]))
    above = header_index(tops[sheet], wanted)
    rows = _cells(data, sheet, above)
    columns = [
        _column(cells)
        for cells in zip_longest(*rows.values(), fillvalue=(None, _GENERAL))
        if any(value is not None for value, _ in cells)
    ]
    return Table(
        source,
        columns,
        np.array(list(rows)[1:], np.int64),
        notes=((f"read sheet {sheet.title!r}",) if len(tops) > 1 else ()) + skipped_note(tops[sheet][:above]),
        left_behind="its formulas, styles and other sheets",
    )


def read(data: bytes, source: str, wanted: Collection[str]) -> Table:
    """The first sheet that names the most wanted columns."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            table = _read_sheet(data, source, wanted)
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # a damaged workbook raises anything from KeyError to zlib.error
        raise ValueError(f"{source} cannot be read as an .xlsx workbook: {error}") from None
    if not table.columns:
        raise ValueError(f"{source} is empty")
    return table


def check_size(table: Table) -> None:
    if len(table) > _MOST_ROWS or len(table.columns) > _MOST_COLUMNS:
        raise ValueError(
            f"a workbook holds {_MOST_ROWS:,} rows of {_MOST_COLUMNS:,} columns, but this table has {len(table):,}"
            f" of {len(table.columns):,}; write .csv or .parquet"
        )


def _is_number(value: Any) -> bool:
    """Whether a workbook can hold this value as a number."""
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, (int, Decimal)) and len(Decimal(value).as_tuple().digits) <= 15


def _write_cell(sheet: Any, row: int, place: int, value: Any, style: Any) -> bool:
    """Write a cell, and say whether it fitted. Text goes in as text, never as a formula or a link."""
    if isinstance(value, bool):
        sheet.write_boolean(row, place, value, style)
    elif _is_number(value):
        sheet.write_number(row, place, value, style)
    elif type(value) in _DATE_FORMATS and not getattr(value, "tzinfo", None) and getattr(value, "year", 1900) >= 1900:
        sheet.write_datetime(row, place, value, style)
    elif text := text_of(value):
        sheet.write_string(row, place, text, style)
        return len(text) <= _LONGEST_TEXT
    return True


def _fill(book: Any, table: Table) -> None:
    sheet = book.add_worksheet()
    style = cache(lambda name: None if name == _GENERAL else book.add_format({"num_format": name}))
    for place, column in enumerate(table.columns):
        sheet.write_string(0, place, column.name)
    for row, values in enumerate(zip(*(column.python_values() for column in table.columns), strict=True)):
        for place, (column, value) in enumerate(zip(table.columns, values, strict=True)):
            number_format = column.formats[row] if column.formats else _DATE_FORMATS.get(type(value), _GENERAL)
            if not _write_cell(sheet, row + 1, place, value, style(number_format)):
                raise table.bad_cell(column, row, f"is longer than a workbook's {_LONGEST_TEXT:,} characters")


def write(table: Table, stream: BinaryIO) -> None:
    xlsxwriter = require("xlsxwriter", "excel")
    check_size(table)
    packed = io.BytesIO()
    book = xlsxwriter.Workbook(packed, {"in_memory": True})  # so that the only write that can fail is ours
    _fill(book, table)
    book.close()
    stream.write(packed.getbuffer())
