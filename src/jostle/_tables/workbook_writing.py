"""Writing Excel workbooks. Each cell keeps its type and its number format."""

import io
import math
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from typing import Any, BinaryIO

from jostle._extras import require
from jostle._tables.table import GENERAL, Column, Table, text_of

_MOST_ROWS = 1_048_575  # below the header
_MOST_COLUMNS = 16_384
_LONGEST_TEXT = 32_767
_DATE_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}


def check(table: Table) -> None:
    """Refuse a table that no workbook can hold."""
    require("xlsxwriter", "excel")
    if len(table) > _MOST_ROWS or len(table.columns) > _MOST_COLUMNS:
        raise ValueError(
            f"a workbook holds {_MOST_ROWS:,} rows of {_MOST_COLUMNS:,} columns, but this table has {len(table):,}"
            f" of {len(table.columns):,}; write .csv or .parquet"
        )
    for column in table.columns:
        if not column.cells.dtype.is_numeric() and (too_long := column.text().str.len_chars() > _LONGEST_TEXT).any():
            complaint = f"is longer than a workbook's {_LONGEST_TEXT:,} characters"
            raise table.bad_cell(column, too_long.arg_true()[0], complaint)


def _is_number(value: Any) -> bool:
    """Whether a workbook can hold this value as a number."""
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, Decimal):
        return len(value.as_tuple().digits) <= 15
    return isinstance(value, int) and abs(value) < 10**15


def _write_text(sheet: Any, row: int, place: int, text: str, style: Any = None) -> None:
    """Text goes in as text, never as a formula, a link or markup."""
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own XML
        sheet.write_rich_string(row, place, "<", "r", text[2:])
    elif text:
        sheet.write_string(row, place, text, style)


def _write_cell(sheet: Any, row: int, place: int, value: Any, style: Any) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, place, value, style)
    elif _is_number(value):
        sheet.write_number(row, place, value, style)
    elif type(value) in _DATE_FORMATS and not getattr(value, "tzinfo", None) and getattr(value, "year", 1900) >= 1900:
        sheet.write_datetime(row, place, value, style)
    else:
        _write_text(sheet, row, place, text_of(value) or "", style)


def _write_column(sheet: Any, place: int, column: Column, style: Callable[[str], Any]) -> None:
    _write_text(sheet, 0, place, column.name)
    for row, value in enumerate(column.python_values()):
        if column.formats:
            _write_cell(sheet, row + 1, place, value, style(column.formats[row]))
        elif type(value) is float and math.isfinite(value):  # the usual cells take the shortest way
            sheet.write_number(row + 1, place, value)
        elif type(value) is str:
            _write_text(sheet, row + 1, place, value)
        elif value is not None:
            _write_cell(sheet, row + 1, place, value, style(_DATE_FORMATS.get(type(value), GENERAL)))


def write(table: Table, stream: BinaryIO) -> None:
    check(table)
    packed = io.BytesIO()  # in memory, so that the only write that can fail is ours
    book = require("xlsxwriter", "excel").Workbook(packed, {"in_memory": True, "use_zip64": True})
    sheet = book.add_worksheet()
    style = cache(lambda name: None if name == GENERAL else book.add_format({"num_format": name}))
    for place, column in enumerate(table.columns):
        _write_column(sheet, place, column, style)
    book.close()
    stream.write(packed.getbuffer())
