"""Arguments that name a column of the user's data frame, or are a series beside it."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any


def column_names(data: Any) -> list[Any]:
    return list(data) if isinstance(data, Mapping) else list(getattr(data, "columns", ()))


def _level_names(data: Any) -> list[Any]:
    return [name for name in getattr(getattr(data, "index", None), "names", ()) if name is not None]


def is_name(data: Any, given: Any) -> bool:
    """Text always names a column. A year or a tuple does if there is such a column."""
    return isinstance(given, str) or (isinstance(given, (Integral, tuple)) and given in column_names(data))


def column(data: Any, argument: str, name: Any) -> Any:
    """A column, or a level of a pandas index."""
    names = column_names(data)
    if name in names:
        return data[name]
    if name in _level_names(data):
        return data.index.get_level_values(name)
    if not names:
        raise ValueError(f"{argument}={name!r} names a column, so data must be a data frame or a mapping with columns")
    raise ValueError(f"{argument}={name!r} is not a column; there are {', '.join(map(repr, names))}")


def labels_of(given: Any) -> Any:
    """The row labels of a pandas series or frame, or None."""
    return given.index if hasattr(given, "reindex") and hasattr(given, "index") else None


def by_labels(argument: str, given: Any, labels: Any) -> Any:
    """A series goes by its row labels, as everywhere in pandas, and is NaN where it has none. Others pass through."""
    own = labels_of(given)
    if own is None or labels is None or own.equals(labels):
        return given
    if own.is_unique:
        found = labels.isin(own)
        if found.all() or (len(own) != len(labels) and found.sum() >= len(own)):  # one was cut from the other
            return given.reindex(labels)
    raise ValueError(
        f"{argument} is a series whose row labels {'differ from those of the data' if own.is_unique else 'repeat'};"
        " to pair its values by position, pass its .to_numpy()"
    )
