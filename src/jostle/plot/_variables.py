"""Which of a swarm's arguments are the values, and which the categories."""

from datetime import date
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from jostle._frames import by_labels, column, column_names, is_name, labels_of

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


def _name_of(given: Any) -> str:
    name = getattr(given, "name", None)
    return "" if name is None else str(name)


def _look_up(data: Any, given: dict[str, Any]) -> tuple[list[Any], list[str]]:
    """Each argument's values, with series in the order of the data's rows or the first series'; and its name."""
    named = {
        argument: value
        for argument, value in given.items()
        if (isinstance(value, str) if argument == "size" else isinstance(value, Integral) or is_name(data, value))
    }
    found = given | {argument: column(data, argument, name) for argument, name in named.items()}
    ordered = (labels_of(source) for source in (data if named else None, *found.values()))
    labels = next((labels for labels in ordered if labels is not None), None)
    names = [str(named[argument]) if argument in named else _name_of(value) for argument, value in given.items()]
    return [by_labels(argument, value, labels) for argument, value in found.items()], names


def _as_values(given: Any) -> np.ndarray | None:
    """Numbers or dates, with gaps as NaN; or None if the column is of categories."""
    if hasattr(getattr(given, "dtype", None), "categories"):
        return None
    values = np.asanyarray(given)
    if values.dtype.kind in "iufM":
        blank = np.datetime64("NaT", "s") if values.dtype.kind == "M" else np.nan
        return np.where(np.ma.getmask(values), blank, values) if np.ma.is_masked(values) else np.asarray(values)
    if values.dtype != object or any(isinstance(value, (str, bool)) for value in values):
        return None
    if any(isinstance(value, date) for value in values):
        return values
    return np.array([value if hasattr(value, "__float__") else np.nan for value in values], float)


def _long_form(data: Any) -> tuple[Any, Any]:
    """Categories and values from a lone sequence, or from a table with one swarm in each numeric column."""
    if names := column_names(data):
        columns = {name: data[name] for name in names}
    elif len(data) and np.ndim(next(iter(data))):
        parts = list(data.T if isinstance(data, np.ndarray) else data)
        names = [_name_of(part) for part in parts]
        columns = dict(
            zip(names if all(names) and len(set(names)) == len(names) else range(len(parts)), parts, strict=True)
        )
    else:
        return None, data
    found = {name: values for name, part in columns.items() if (values := _as_values(part)) is not None}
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
    (x, y, hue, size), (x_name, y_name, hue_name, _) = _look_up(data, given)
    if x is None and y is None:
        if data is None:
            raise ValueError("swarm needs data, x or y")
        way = -1 if _ORIENTATIONS.get(orient or "v") else 1
        categories, values = _long_form(data)
        x, y = (categories, values)[::way]
        x_name, y_name = ("", _name_of(data) if categories is None else "")[::way]
    across = _across(x, y, orient)
    categories, measured = (y, x) if across else (x, y)
    values = None if measured is None else _as_values(measured)
    if values is None or values.ndim != 1:
        raise ValueError(f"{'x or y' if orient is None else 'yx'[across]} must be a sequence of numbers or dates")
    for name, other in (("xy"[across], categories), ("hue", hue)):
        if other is not None and (np.ndim(other) != 1 or len(other) != len(values)):
            raise ValueError(
                f"{name} must have one entry for each of {len(values)} values, but has shape {np.shape(other)}"
            )
    same = hue is not None and (
        hue is categories or (is_name(data, given["hue"]) and hue_name == (x_name, y_name)[across])
    )
    if np.shape(size) == values.shape:
        size = np.where(values == values, size, 0)  # a row with no value needs no size
    return Variables(values, categories, across, (x_name, y_name), hue, hue_name, same, size)
