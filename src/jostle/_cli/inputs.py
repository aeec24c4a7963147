"""From a command's options to its circles."""

import re
import sys
from argparse import Namespace
from dataclasses import fields
from typing import Any

import numpy as np
import polars as pl

from jostle._tables.choices import Choices
from jostle._tables.files import STANDARD_STREAM, read_table
from jostle._tables.table import Column, Table


def choices_from(args: Namespace, **others: Any) -> Choices:
    if args.max_radius is not None and not args.size:
        raise ValueError("--max-radius needs --size; for one radius for all, use --radius")
    return Choices(
        **{field.name: getattr(args, field.name) for field in fields(Choices) if field.name in args} | others
    )


def _points_table(text: str) -> Table:
    points = [point.split(",") for point in re.findall(r"[^\s;()]+", re.sub(r"\s*,\s*", ",", text))]
    if {len(point) for point in points} not in ({2}, {3}):
        raise ValueError(f'--points takes "X,Y X,Y ..." or "X,Y,R X,Y,R ...", but got {text[:60]!r}')
    columns = [Column(name, pl.Series(cells)) for name, cells in zip("xyr", zip(*points, strict=True), strict=False)]
    return Table("--points", columns, np.arange(1, len(points) + 1))


def table_from(args: Namespace, choices: Choices) -> Table:
    if getattr(args, "points", None) is not None:
        if args.file:
            raise ValueError("give a file or --points, not both")
        return _points_table(args.points)
    if args.file is None and (sys.stdin is None or sys.stdin.isatty()):
        raise ValueError("give a table to read, or pipe one in; --help shows how")
    return read_table(args.file or STANDARD_STREAM, choices.column_names(), args.encoding)
