"""Which of a swarm's arguments are the values, and which the categories."""

from collections.abc import Mapping
from datetime import date
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

_ORIENTATIONS = {"v": 0, "x": 0, "vertical": 0, "h": 1, "y": 1, "horizontal": 1}


class Variables(NamedTuple):
    values: np.ndarray
    categories: Any
    across: int  # the axis of the categories
    axis_names: tuple[str, str]
    hue: Any
    hue_name: str
    hue_is_category: bool
    size: Any


def _column_names(data: Any) -> list[Any] | None:
    return list(data) if isinstance(data, Mapping) else list(data.columns) if hasattr(data, "columns") else None


def _look_up(data: Any, argument: str, given: Any) -> tuple[Any, str]:
    """An argument's values and name."""
    if not isinstance(given, str if argument == "size" else (str, Integral)):  # columns may be named by years
        return given, str(getattr(given, "name", None) or "")
    names = _column_names(data)
    if names is None:
        raise ValueError(f"{argument}={given!r} names a column, so data must be a data frame or a mapping")
    if given not in names:
        raise ValueError(f"{argument}={given!r} is not a column of data, which has {', '.join(map(repr, names))}")
    return data[given], str(given)


def _as_values(column: Any) -> np.ndarray | None:
    """Numbers or dates, with gaps as NaN; or None if the column is of categories."""
    if hasattr(getattr(column, "dtype", None), "categories"):
        return None
    values = np.asarray(column)
    if values.dtype.kind in "iufM":
        return values
    if values.dtype != object or any(isinstance(value, (str, bool)) for value in values):
        return None
    if any(isinstance(value, date) for value in values):
        return values
    return np.array([value if hasattr(value, "__float__") else np.nan for value in values], float)


def _long_form(data: Any) -> tuple[Any, Any]:
    """Categories and values from a lone sequence, or from a table with one swarm in each numeric column."""
    names = _column_names(data)
    if names is not None:
        columns = {name: data[name] for name in names}
    elif len(data) and np.ndim(next(iter(data))):
        columns = dict(enumerate(data.T if isinstance(data, np.ndarray) else data))
    else:
        return None, data
    found = {name: values for name, column in columns.items() if (values := _as_values(column)) is not None}
    if not found:
        raise ValueError("data has no column of numbers; name the columns with x and y")
    return [name for name, values in found.items() for _ in values], np.concatenate(list(found.values()))


def _across(x: Any, y: Any, orient: str | None) -> int:
    if orient is not None:
        if orient not in _ORIENTATIONS:
            raise ValueError(f'orient must be "v" or "h", but is {orient!r}')
        return _ORIENTATIONS[orient]
    return 0 if y is not None and _as_values(y) is not None else 1


def swarm_variables(data: Any, x: Any, y: Any, hue: Any, size: Any, orient: str | None) -> Variables:
    given = {"x": x, "y": y, "hue": hue, "size": size}
    (x, x_name), (y, y_name), (hue, hue_name), (size, _) = (_look_up(data, *argument) for argument in given.items())
    if x is None and y is None:
        if data is None:
            raise ValueError("swarm needs data, x or y")
        x, y = _long_form(data)[:: -1 if _ORIENTATIONS.get(orient or "v") else 1]
    across = _across(x, y, orient)
    categories, column = (y, x) if across else (x, y)
    values = None if column is None else _as_values(column)
    if values is None or values.ndim != 1:
        raise ValueError(f"{'x or y' if orient is None else 'yx'[across]} must be a sequence of numbers or dates")
    for name, other in (("xy"[across], categories), ("hue", hue)):
        if other is not None and (np.ndim(other) != 1 or len(other) != len(values)):
            raise ValueError(
                f"{name} must have one entry for each of {len(values)} values, but has shape {np.shape(other)}"
            )
    same = hue is not None and (
        hue is categories or (isinstance(given["hue"], (str, Integral)) and hue_name == (x_name, y_name)[across])
    )
    if np.shape(size) == values.shape:
        size = np.where(values == values, size, 0)  # a row with no value needs no size
    return Variables(values, categories, across, (x_name, y_name), hue, hue_name, same, size)
