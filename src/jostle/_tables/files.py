"""Which kind of file a path is, by its extension."""

import os
import sys
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from jostle._atomic import check_writable, replacing
from jostle._memory import check_room
from jostle._tables import delimited, geojson, parquet, workbook_reading, workbook_writing
from jostle._tables.table import Table

STANDARD_STREAM = "-"

_BOTH_WAYS = {".parquet": parquet, ".geojson": geojson, ".json": geojson}
_READERS = {".xlsx": workbook_reading, ".xlsm": workbook_reading, **_BOTH_WAYS}  # any other is read as text
_WRITERS = {".xlsx": workbook_writing, **_BOTH_WAYS, **dict.fromkeys(("", ".csv", ".tsv", ".txt", ".dat"), delimited)}


def _extension(path: str | os.PathLike[str]) -> str:
    return Path(path).suffix.lower()


def read_table(path: str | os.PathLike[str], wanted: Collection[str] = (), encoding: str | None = None) -> Table:
    """Read a file, or CSV on standard input. `wanted` are column names that help to find the header."""
    source = "standard input" if path == STANDARD_STREAM else os.fspath(path)
    data = sys.stdin.buffer.read() if path == STANDARD_STREAM else Path(path).read_bytes()
    if not data:
        raise ValueError(f"{source} is empty")
    kind = _READERS.get(_extension(path))
    check_room(len(data) * (2 if kind is geojson else 4))
    if kind:
        return kind.read(data, source, wanted)
    return delimited.read(data, source, wanted, encoding)


def _writer(path: str) -> ModuleType:
    extension = _extension(path)
    if extension not in _WRITERS:
        raise ValueError(f"cannot write {extension} files; end {path} in .csv, .tsv, .xlsx, .parquet or .geojson")
    return _WRITERS[extension]


def check_destination(table: Table, path: str) -> None:
    """Refuse, before any long work, what `write_table` could not or should not do."""
    if path == STANDARD_STREAM:
        return
    check_writable(path)
    if _writer(path) is workbook_writing:
        workbook_writing.check(table)
    if table.left_behind and os.path.exists(path) and os.path.exists(table.source):  # noqa: SIM102
        if os.path.samefile(path, table.source):
            raise ValueError(f"writing over {path} would lose {table.left_behind}; name another output file")


def write_table(table: Table, path: str) -> None:
    """Write a file, or CSV on standard output. Text goes back with the separator and encoding that it came in."""
    table.check_room()
    style = table.style
    if path == STANDARD_STREAM:
        encoding = "utf-8" if style.encoding.startswith("utf") else style.encoding
        delimited.write(replace(table, style=replace(style, encoding=encoding, line_end="\n")), sys.stdout.buffer)
        sys.stdout.buffer.flush()
        return
    if _extension(path) == ".tsv":
        style = replace(style, separator="\t")
    elif _extension(path) == ".csv" and style.separator == "\t":
        style = replace(style, separator=",")
    with replacing(path) as stream:
        _writer(path).write(replace(table, style=style), stream)
