"""CSV and its relatives. Every cell is kept as the text that it was."""

import codecs
import csv
import io
import re
from collections.abc import Collection
from itertools import islice
from typing import Any, BinaryIO

import chardet
import numpy as np
import polars as pl

from jostle._tables.names import HEADER_DEPTH, SEPARATORS, header_index, is_spaced, skipped_note
from jostle._tables.table import Column, Table, TextStyle, frame_of
from jostle._types import Ints

# Other code pages cannot be told apart in a table that is mostly numbers. They pass through as Windows-1252.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_ROW = re.compile(rf'(?:(?<![^{SEPARATORS}\r\n])"(?:[^"]|"")*+"|[^\r\n])*+(?:\r\n|\r|\n|$)')
_BATCH = 500_000  # rows written between chances to hear Ctrl-C
_TOP = 1 << 18  # bytes searched for the header


class _Spaced(csv.excel):
    delimiter = " "
    skipinitialspace = True


def _as_utf8(data: bytes, source: str, encoding: str | None) -> tuple[bytes, str]:
    """The text as polars reads it, and the encoding that it came in."""
    examined = 1000 if data.isascii() else len(data)
    found = encoding or chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=examined)["encoding"]
    if found is None:
        raise ValueError(f"{source} is not text. Tables can be .csv, .tsv, .xlsx, .parquet or .geojson")
    if found == "ascii" and not encoding:
        return data, "utf-8"
    try:
        return data.decode(found).removeprefix("\ufeff").encode(), codecs.lookup(found).name
    except LookupError:
        raise ValueError(f"--encoding {found} is not a known encoding") from None
    except UnicodeError:
        raise ValueError(f"{source} is not {found} text; name its encoding with --encoding") from None


def _dialect(header: str) -> type[csv.Dialect]:
    """The header decides, since decimal commas and text make the other rows misleading."""
    if not set(header) & set(SEPARATORS):
        return _Spaced if is_spaced(header) else csv.excel
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    return sniffer.sniff(" ".join(header.replace("'", "").splitlines()), SEPARATORS)


def _loose_rows(text: bytes, dialect: type[csv.Dialect], source: str, header_row: int) -> pl.DataFrame:
    """Read what is not strict CSV, or name the row that cannot be read."""
    csv.field_size_limit(2**31 - 1)
    lines = io.StringIO(text.decode(), newline="")
    rows: list[list[str]] = []
    try:
        rows.extend(
            csv.reader(lines, delimiter=dialect.delimiter, skipinitialspace=dialect.skipinitialspace, strict=True)
        )
    except csv.Error:
        raise ValueError(
            f"{source}, row {header_row + len(rows)}: a cell opens a quote but does not end in one"
        ) from None
    width = len(rows[0])
    for number, row in enumerate(rows, header_row):
        if len(row) != width:
            if "".join(row[width:]).strip():
                raise ValueError(
                    f"{source}, row {number} has {len(row)} cells, but the header has {width}."
                    f" A cell that holds {dialect.delimiter!r} needs quotes around it"
                )
            row[:] = (row + [""] * width)[:width]
    return pl.DataFrame([pl.Series(str(index), [row[index] for row in rows], pl.String) for index in range(width)])


def _rows(text: bytes, dialect: type[csv.Dialect], source: str, header_row: int) -> pl.DataFrame:
    """The header and the rows below it."""
    if dialect.skipinitialspace:
        return _loose_rows(text, dialect, source, header_row)
    try:
        return pl.read_csv(text, has_header=False, infer_schema=False, separator=dialect.delimiter)
    except pl.exceptions.PolarsError:  # polars is ten times as fast, but reads only RFC 4180, and names no row
        return _loose_rows(text, dialect, source, header_row)


def _filled(frame: pl.DataFrame) -> Ints:
    """The indices of the rows that are not empty."""
    suspects = (frame[:, 0] < "!").fill_null(True).arg_true()  # much quicker than looking at every cell
    is_empty = frame[suspects].select(pl.all_horizontal(pl.all().str.strip_chars().fill_null("") == "")).to_series()
    return np.delete(np.arange(frame.height), suspects.filter(is_empty).to_numpy())


def read(data: bytes, source: str, wanted: Collection[str], encoding: str | None = None) -> Table:
    text, used = _as_utf8(data, source, encoding)
    lines = [row.group() for row in islice(_ROW.finditer(text[:_TOP].decode(errors="ignore")), HEADER_DEPTH)]
    above = header_index(lines, wanted)
    header = lines[above]
    if not header.strip():
        raise ValueError(f"{source} is empty")
    dialect = _dialect(header)
    text = text[len("".join(lines[:above]).encode()) :]
    frame = (_loose_rows if header.endswith("\r") else _rows)(text, dialect, source, above + 1)
    names, frame = frame.row(0), frame[1:]
    filled = _filled(frame)
    frame = frame if len(filled) == frame.height else frame[filled]
    skipped = skipped_note(lines[:above])
    return Table(
        source,
        [Column(name or "", cells) for name, cells in zip(names, frame, strict=True)],
        filled + above + 2,
        TextStyle(dialect.delimiter.replace(" ", ","), used, "\r\n" if header.endswith("\r\n") else "\n"),
        notes=skipped + (("read as Windows-1252",) if used == "cp1252" and not encoding else ()),
        left_behind="the rows above its header" if skipped else "",
    )


def write(table: Table, stream: BinaryIO) -> None:
    style = table.style
    header = io.StringIO()
    names = [column.name for column in table.columns]
    csv.writer(header, delimiter=style.separator, lineterminator=style.line_end).writerow(names)
    frame = frame_of(map(str, range(len(names))), [column.flat() for column in table.columns])
    frame = frame.with_columns(pl.col(pl.String).replace("", None))  # polars would put an empty text in quotes
    encode = codecs.getincrementalencoder(style.encoding)().encode
    stream.write(encode(header.getvalue()))
    stream.flush()  # polars writes to the file itself, past Python's buffer
    options: dict[str, Any] = {"include_header": False, "separator": style.separator, "line_terminator": style.line_end}
    for part in frame.iter_slices(_BATCH):
        if style.encoding.startswith("utf-8") and stream.seekable():  # a closed pipe needs Python's own error
            part.write_csv(stream, **options)
        else:
            stream.write(encode(part.write_csv(**options)))
