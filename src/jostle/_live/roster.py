"""A world's rows: adding and removing them, and finding them by id."""

import operator
from functools import cached_property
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


class _Store:
    """Room for rows. Ids have a buffer of their own, since contacts keep them for longer than the rest."""

    def __init__(self, rows: int) -> None:
        self.room = room = (rows + 7) // 8 * 8  # which keeps every column aligned
        self.ids, self._bytes = np.empty(room, np.int64), np.empty(_ROW_BYTES * room, np.uint8)

    @cached_property
    def columns(self) -> Circles:
        return Circles._make([np.ndarray(self.room, kind, self._bytes, self.room * at) for kind, at in _LAYOUT])

    def write(self, rows: int | slice, ids: Ints | int, values: tuple[Any, ...]) -> None:
        self.ids[rows] = ids
        for column, value in zip(self.columns, values, strict=True):
            column[rows] = value

    def copy(self, count: int, gone: Ints, rows: int) -> _Store:
        """With the first `count` rows but those `gone`, and room for so many."""
        new = _Store(rows + _SPARE_ROWS)
        _copy_without(self.ids.view(np.uint8), self.room, count, gone, _ID_WIDTHS, new.ids.view(np.uint8), new.room)
        _copy_without(self._bytes, self.room, count, gone, _WIDTHS, new._bytes, new.room)
        return new


class Roster:
    """Ids rise with the rows and are never used twice. Adding and removing give a new roster."""

    def __init__(self, store: _Store | None = None, count: int = 0, next_id: int = 0) -> None:
        self.store, self._next_id = store or _Store(0), next_id
        self.ids: Ints = self.store.ids[:count]
        self.ids.setflags(write=False)

    @cached_property
    def circles(self) -> Circles:
        """Made when first read, as a game may add and remove many times in a frame."""
        count = len(self.ids)
        return Circles._make([column[:count] for column in self.store.columns])

    def __getstate__(self) -> tuple[Ints, Circles, int]:
        return self.ids, self.circles, self._next_id

    def __setstate__(self, state: tuple[Ints, Circles, int]) -> None:
        ids, circles, next_id = state
        Roster.__init__(self, _Store(len(ids)), len(ids), next_id)
        self.store.write(slice(len(ids)), ids, circles)

    def plus(self, values: tuple[Any, ...], count: int) -> Roster:
        """`values` has one for all, or one for each, in the order of Circles."""
        start, stop, next_id = len(self.ids), len(self.ids) + count, self._next_id + count
        if stop > MOST_CIRCLES:
            raise ValueError(f"that makes {stop:,} circles, and the limit is {MOST_CIRCLES:,}")
        store = self.store if stop <= self.store.room else self.store.copy(start, _NONE_GONE, stop + start // 8)
        if count == 1 and np.ndarray not in map(type, values):
            store.write(start, self._next_id, values)  # several times as fast as a slice
        else:
            store.write(slice(start, stop), np.arange(self._next_id, next_id), values)
        return Roster(store, stop, next_id)

    def minus(self, ids: Any) -> Roster:
        rows = np.array([self.row(ids)]) if type(ids) in (int, np.int64) else self.rows(ids)
        gone = (np.unique(rows) if rows.size > 1 else rows.reshape(-1)).astype(np.int64, copy=False)
        if not len(gone):
            return self
        count = len(self.ids) - len(gone)
        return Roster(self.store.copy(len(self.ids), gone, count + count // 64), count, self._next_id)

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
            if row < len(self.ids) and self.ids.item(row) == number:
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
