"""A world's rows: adding and removing them, and finding them by id."""

import operator
from typing import Any

import numpy as np

from jostle._circles import MOST_CIRCLES
from jostle._live.direct import direct_kernel
from jostle._live.state import Circles
from jostle._types import Ints

# The columns of Circles lie one after another in a buffer, so that one call copies them all.
_TYPES = [np.dtype(code) for code in ("2f8", "2f8", "f8", "f8", "f8", "f8", "?", "u4", "u4")]
_WIDTHS, _ID_WIDTHS = np.array([kind.itemsize for kind in _TYPES]), np.array([8])
_LAYOUT, _ROW_BYTES = [(kind, int(_WIDTHS[:k].sum())) for k, kind in enumerate(_TYPES)], int(_WIDTHS.sum())
_SPARE_ROWS = 16  # and a share more, so that adding a few circles does not copy them all
_NONE_GONE = np.empty(0, np.int64)


class UnknownId(KeyError, ValueError):
    """No circle has this id."""

    def __str__(self) -> str:
        return str(self.args[0])


@direct_kernel
def _copy_without(old: Ints, old_room: int, count: int, gone: Ints, widths: Ints, new: Ints, room: int) -> None:
    """Copy `count` rows of each column run by run, which is several times as fast as `take` when few are `gone`."""
    for width in widths:
        for k in range(len(gone) + 1):
            start, stop = gone[k - 1] + 1 if k else 0, gone[k] if k < len(gone) else count
            source, target = old[start * width : stop * width], new[(start - k) * width :]
            for byte in range(len(source)):
                target[byte] = source[byte]
        old, new = old[old_room * width :], new[room * width :]


type _Buffers = tuple[Ints, Ints, int]  # the bytes of the ids and of the circles, and how many rows they have room for


def _blank(rows: int) -> _Buffers:
    """Ids have a buffer of their own, since contacts keep them for longer than the rest."""
    room = (rows + 7) // 8 * 8  # which keeps every column aligned
    return np.empty(8 * room, np.uint8), np.empty(_ROW_BYTES * room, np.uint8), room


class Roster:
    """Ids rise with the rows and are never used twice. Adding and removing give a new roster."""

    __slots__ = "_buffers", "_next_id", "circles", "ids"

    def __init__(self, buffers: _Buffers | None = None, count: int = 0, next_id: int = 0) -> None:
        ids, columns, room = self._buffers = buffers or _blank(0)
        self.ids, self._next_id = np.ndarray(count, np.int64, ids), next_id
        self.ids.setflags(write=False)
        self.circles = Circles(*[np.ndarray(count, kind, columns, room * at) for kind, at in _LAYOUT])

    def __getstate__(self) -> tuple[Ints, Circles, int]:
        return self.ids, self.circles, self._next_id

    def __setstate__(self, state: tuple[Ints, Circles, int]) -> None:
        ids, circles, next_id = state
        Roster.__init__(self, _blank(len(ids)), len(ids), next_id)
        self._write(0, ids, circles)

    def _write(self, first: int, ids: Any, values: tuple[Any, ...]) -> None:
        self._buffers[0].view(np.int64)[first : len(self.ids)] = ids
        for column, value in zip(self.circles, values, strict=True):
            column[first:] = value

    def _copied(self, gone: Ints, rows: int) -> _Buffers:
        (old_ids, old_columns, old_room), (ids, columns, room) = self._buffers, _blank(rows + _SPARE_ROWS)
        _copy_without(old_ids, old_room, len(self.ids), gone, _ID_WIDTHS, ids, room)
        _copy_without(old_columns, old_room, len(self.ids), gone, _WIDTHS, columns, room)
        return ids, columns, room

    def plus(self, values: tuple[Any, ...], count: int) -> Roster:
        """`values` has one for all, or one for each, in the order of Circles."""
        start, stop, next_id = len(self.ids), len(self.ids) + count, self._next_id + count
        if stop > MOST_CIRCLES:
            raise ValueError(f"that makes {stop:,} circles, and the limit is {MOST_CIRCLES:,}")
        buffers = self._buffers if stop <= self._buffers[2] else self._copied(_NONE_GONE, stop + start // 8)
        roster = Roster(buffers, stop, next_id)
        roster._write(start, np.arange(self._next_id, next_id), values)
        return roster

    def minus(self, ids: Any) -> Roster:
        gone = np.array([self.row(ids)]) if type(ids) is int else np.unique(self.rows(ids)).astype(np.int64)
        count = len(self.ids) - len(gone)
        return Roster(self._copied(gone, count + count // 64), count, self._next_id) if len(gone) else self

    def __contains__(self, id: Any) -> bool:
        try:
            return self.row(id) >= 0
        except UnknownId:
            return False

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
