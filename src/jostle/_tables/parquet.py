"""Parquet. Each column keeps its type."""

import io
from collections.abc import Collection
from typing import BinaryIO

import numpy as np
import polars as pl

from jostle._memory import check_room
from jostle._tables.table import Column, Table, frame_of

_CELL_BYTES = 16  # once unpacked; a small file can hold billions of cells


def read(data: bytes, source: str, wanted: Collection[str]) -> Table:
    try:
        scan = pl.scan_parquet(io.BytesIO(data))
        check_room(_CELL_BYTES * len(scan.collect_schema()) * scan.select(pl.len()).collect().item())
        frame = scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise ValueError(f"{source} cannot be read as Parquet: {error}") from None
    columns = [Column(cells.name, cells.alias("")) for cells in frame]  # polars takes a name like ^a$ for a pattern
    return Table(source, columns, np.arange(1, frame.height + 1), left_behind="its metadata")


def write(table: Table, stream: BinaryIO) -> None:
    packed = io.BytesIO()  # polars would report a full disk as an error of its own
    frame = frame_of((column.name for column in table.columns), [column.typed() for column in table.columns])
    frame.write_parquet(packed)
    stream.write(packed.getbuffer())
