"""A world's rows: adding and removing them, and finding them by id."""

import operator
from typing import Any

import numpy as np

from jostle._circles import MOST_CIRCLES
from jostle._jit import kernel, uint64
from jostle._live.state import NOWHERE, Circles
from jostle._types import Ints


class UnknownId(KeyError, ValueError):
    """No circle has this id."""

    def __str__(self) -> str:
        return str(self.args[0])


def _bytes(column: np.ndarray) -> Ints:
    return column.reshape(-1).view(np.uint8)


@kernel
def _renumber(gone: Ints, row_now: Ints) -> None:
    for k in range(len(gone) + 1):
        for row in range(uint64(gone[k - 1] + 1 if k else 0), uint64(gone[k] if k < len(gone) else len(row_now))):
            row_now[row] = row - uint64(k)
        if k < len(gone):
            row_now[gone[k]] = NOWHERE


@kernel
def _copy_without(old: Ints, gone: Ints, width: int, new: Ints) -> None:
    """Copy rows of `width` bytes run by run, which is several times as fast as `take` when few are `gone`."""
    for k in range(len(gone) + 1):
        start, stop = (gone[k - 1] + 1) * width if k else 0, gone[k] * width if k < len(gone) else len(old)
        source, target = old[start:stop], new[start - k * width :]
        for byte in range(len(source)):
            target[byte] = source[byte]


class Roster:
    """Ids rise with the rows and are never used twice. Adding and removing give a new roster."""

    def __init__(self) -> None:
        vectors, numbers, flags = np.empty((0, 2)), np.empty(0), np.empty(0, np.uint32)
        self._next_id = 0
        self._hold([np.empty(0, np.int64), vectors, vectors, *[numbers] * 4, np.empty(0, np.bool_), flags, flags], 0)

    def __getstate__(self) -> tuple[list[Any], int]:
        return [self.ids, *self.circles], self._next_id

    def __setstate__(self, state: tuple[list[Any], int]) -> None:
        self._hold([column.copy() for column in state[0]], len(state[0][0]))
        self._next_id = state[1]

    def _hold(self, columns: list[Any], count: int) -> None:
        """The columns may have spare rows, so that adding a few circles does not copy them all."""
        ids, *arrays = (column[:count] for column in columns)
        ids.flags.writeable = False
        self._columns, self.ids, self.circles = columns, ids, Circles(*arrays)

    def plus(self, new: Circles) -> Roster:
        start, stop, columns = len(self.ids), len(self.ids) + len(new.r), self._columns
        if stop > MOST_CIRCLES:
            raise ValueError(f"that makes {stop:,} circles, and the limit is {MOST_CIRCLES:,}")
        if stop > len(columns[0]):
            columns = self._blank(stop + start // 8)
            for column, old in zip(columns, self._columns, strict=True):
                column[:start] = old[:start]
        ids = np.arange(self._next_id, self._next_id + len(new.r), dtype=np.int64)
        for column, values in zip(columns, (ids, *new), strict=True):
            column[start:stop] = values
        return self._successor(columns, stop, self._next_id + len(ids))

    def minus(self, rows: Ints) -> tuple[Roster, Ints]:
        """Also returns the new row of each old one, NOWHERE for those removed."""
        row_now, gone = np.empty(len(self.ids), np.uint32), np.unique(rows).astype(np.int64)
        _renumber(gone, row_now)
        count = len(row_now) - len(gone)
        columns = self._blank(count + count // 64)
        for column, old in zip(columns, self._columns, strict=True):
            _copy_without(_bytes(old[: len(row_now)]), gone, column.strides[0], _bytes(column))
        return self._successor(columns, count, self._next_id), row_now

    def _blank(self, rows: int) -> list[Any]:
        return [np.empty((rows + 16, *column.shape[1:]), column.dtype) for column in self._columns]

    def _successor(self, columns: list[Any], count: int, next_id: int) -> Roster:
        roster = Roster.__new__(Roster)
        roster._hold(columns, count)
        roster._next_id = next_id
        return roster

    def row(self, id: Any) -> int:
        try:
            number = operator.index(id.item() if isinstance(id, np.ndarray) else getattr(id, "id", id))
        except TypeError, ValueError:
            raise UnknownId(f"an id is one whole number, but this is {id!r:.80}") from None
        if 0 <= number < self._next_id:
            row = int(self.ids.searchsorted(number))
            if row < len(self.ids) and self.ids[row] == number:
                return row
        fate = "it was removed" if 0 <= number < self._next_id else "it was never added"
        raise UnknownId(f"no circle has id {number}: {fate}")

    def rows(self, ids: Any) -> Ints:
        given = np.asarray(ids if isinstance(ids, np.ndarray) or not np.iterable(ids) else list(ids))
        if given.dtype == np.bool_:
            raise ValueError("these are booleans, not ids; pass world.ids[mask]")
        if given.dtype.kind not in "iu" or not len(self.ids):
            return np.array([self.row(id) for id in given.flat], np.int64).reshape(given.shape)
        rows = self.ids.searchsorted(given)
        for unknown in given[self.ids.take(rows, mode="clip") != given][:1]:
            self.row(unknown)
        return rows
