"""A table with a layout written into it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np
import polars as pl

from jostle._tables import names
from jostle._tables.circles import Circles
from jostle._tables.numbers import number_cells
from jostle._tables.positions import Position, coordinate_columns
from jostle._tables.table import Column, Table
from jostle._threads import run_all
from jostle._types import Floats


def _spread(circles: Circles, values: Floats, others: Floats | float = np.nan) -> Floats:
    """One value for each row of the table, taken from `others` where there is no circle."""
    if len(values) == len(circles.table):
        return values
    spread = np.full((len(circles.table), *values.shape[1:]), others)
    spread[circles.rows] = values
    return spread


def _number_column(circles: Circles, name: str, values: Floats, others: Floats | float = np.nan) -> Column:
    numbers = pl.Series(_spread(circles, values, others), nan_to_null=True)
    return Column(name, number_cells(numbers, circles.decimal, circles.table.style.separator), numbers)


def _words(circles: Circles, axis: int) -> list[int]:
    """The indices of a coordinate's cells that hold a word, such as NA."""
    unread = pl.Series(np.isnan(circles.axis_numbers[:, axis])).arg_true()
    return unread.filter(circles.axes[axis].cells.gather(unread).str.strip_chars() != "").to_list()


def _updated(circles: Circles, axis: int, after: Floats) -> Column:
    """A coordinate's column, in which a cell that has not changed stays as it was typed."""
    old = circles.axes[axis]
    new = _number_column(circles, old.name, after, circles.axis_numbers[:, axis])
    if old.cells.dtype != pl.String:
        return new
    changed = np.zeros(len(circles.table), np.bool_)
    changed[circles.rows] = after != circles.coordinates[:, axis]
    return replace(new, cells=new.text().zip_with(pl.Series(changed), old.cells), words=_words(circles, axis))


def _home(circles: Circles, axis: int, has_words: bool) -> Column:
    """The cells as they were. They are numbers unless a word would be lost."""
    old = circles.axes[axis]
    if old.values is not None or old.cells.dtype != pl.String or has_words:
        return old
    return replace(old, numbers=pl.Series(circles.axis_numbers[:, axis], nan_to_null=True))


def _paired(old: Column, axes: list[Column], moved: Floats) -> Column:
    longitude, latitude = (column.text() for column in axes)
    between = "; " if (longitude + latitude).str.contains(",").any() else ", "
    return Column(old.name, (latitude + between + longitude).zip_with(pl.Series(moved > 0), old.text()))


def _suffix(table: Table, added: list[Column]) -> str:
    """One ending for the added columns' names that makes them all new."""
    taken = {names.fold(column.name) for column in table.columns}
    endings = (f"_{number}" if number > 1 else "" for number in count(1))
    return next(ending for ending in endings if not any(names.fold(new.name + ending) in taken for new in added))


def _extended(circles: Circles, columns: list[Column], added: list[Column], coordinates: Floats) -> Table:
    suffix = _suffix(circles.table, added)
    columns = columns + [replace(column, name=column.name + suffix) for column in added]
    return replace(circles.table, columns=columns, points=_spread(circles, coordinates))


def _placed(table: Table, indices: Sequence[int | None], new: list[Column]) -> list[Column]:
    """The table's columns, with each new one at its index, or at the end if it has none."""
    columns = list(table.columns)
    for index, column in zip(indices, new, strict=True):
        if index is None:
            columns.append(column)
        else:
            columns[index] = column
    return columns


def with_layout(circles: Circles, coordinates: Floats, r: Floats, moved: Floats) -> Table:
    """The table with new positions in its own columns, followed by the homes, the radii and the distances moved."""
    table, indices, old = circles.table, list(circles.position.indices), circles.axes
    table.check_room()
    new = run_all(lambda axis: _updated(circles, axis, coordinates[:, axis]), (0, 1))
    if circles.position.paired:
        homes, indices = [table.column(old[0].name)], indices[:1]
        new = [_paired(homes[0], new, _spread(circles, moved))]
    else:
        homes = [_home(circles, axis, bool(new[axis].words)) for axis in (0, 1)]
    added = [replace(home, name=names.HOME + home.name) for home in homes]
    added += [_number_column(circles, names.RADIUS_USED, r), _number_column(circles, names.MOVED, moved)]
    if circles.projection:
        crs = pl.repeat(circles.projection.name, len(table), eager=True)
        added.append(Column(names.RADIUS_CRS, crs.set(added[-1].typed().is_null(), None)))
    return _extended(circles, _placed(table, indices, new), added, coordinates)


def packing_table(circles: Circles, xy: Floats, r: Floats, marked: bool) -> Table:
    """Just x, y and r. If `marked`, also the column by which jostle knows a result, and that it is not in degrees."""
    columns = [_number_column(circles, name, values) for name, values in zip("xyr", (*xy.T, r), strict=True)]
    return _extended(circles, columns, [replace(columns[2], name=names.RADIUS_USED)] * marked, xy)


def with_packing(circles: Circles, xy: Floats, r: Floats) -> Table:
    """The table with a packing in x and y. If it had those columns already, their cells are kept as the homes."""
    table, indices = circles.table, [circles.table.find(axis) for axis in "xy"]
    old = coordinate_columns(table, Position((indices[0], indices[1]), degrees=False))
    new = [_number_column(circles, column.name, values) for column, values in zip(old, xy.T, strict=True)]
    homes = [replace(column, name=names.HOME + column.name) for column in old] if indices != [None, None] else []
    return _extended(circles, _placed(table, indices, new), [*homes, _number_column(circles, names.RADIUS_USED, r)], xy)
