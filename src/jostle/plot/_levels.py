"""Columns of values as groups or as colours."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps, rcParams
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D

from jostle._types import Floats, Ints

MISSING_COLOUR = (0.75, 0.75, 0.75, 1.0)
_LONGEST_LEGEND = 20


class Levels(NamedTuple):
    names: list[Any]
    codes: Ints  # each value's index in `names`, or -1 if it is missing or not among them


def _text(value: Any) -> str:
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)


def plain(value: Any) -> str:
    """Text that matplotlib draws as it is, and not as mathematics."""
    return _text(value).replace("$", r"\$")


def is_missing(value: Any) -> bool:
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA
        return True


def levels_of(values: Any, order: Sequence[Any] | None = None) -> Levels:
    """The groups in a column, in `order`, in a categorical's own order, sorted if numbers, or as they first appear."""
    listed = values.to_list() if hasattr(values, "to_list") else np.asanyarray(values, object).tolist()
    if order is None:
        order = getattr(getattr(values, "dtype", None), "categories", None)
    if order is None:
        order = [value for value in dict.fromkeys(listed) if not is_missing(value)]
        if all(isinstance(value, (int, float, np.number)) for value in order):
            order = sorted(order)
    index = {name: code for code, name in enumerate(dict.fromkeys(order))}
    by_text = {value: index.get(_text(value), -1) for value in set(listed) - index.keys() if not is_missing(value)}
    codes = by_text | index  # an order may give the number 4 as "4"
    return Levels(list(index), np.array([codes.get(value, -1) for value in listed], np.int64))


def palette_for(names: Sequence[Any], palette: Any = None) -> Floats:
    """One colour for each name, from a mapping, a list of colours, a colour map's name, or the style's own cycle."""
    if isinstance(palette, Mapping):
        if missing := [name for name in names if name not in palette]:
            raise ValueError(f"palette has no colour for {missing[0]!r}")
        return to_rgba_array([palette[name] for name in names])
    if palette is None:
        cycle = rcParams["axes.prop_cycle"].by_key().get("color", ["C0"])
        palette = cycle if len(names) <= len(cycle) else "tab20" if len(names) <= 20 else "turbo"
    if isinstance(palette, str):
        if palette not in colormaps:
            raise ValueError(f"palette must be a list, a mapping or a matplotlib colour map's name, but is {palette!r}")
        palette = colormaps[palette]
    if callable(palette):
        is_smooth = palette.N > _LONGEST_LEGEND
        palette = palette(np.linspace(0, 1, len(names) + 2)[1:-1] if is_smooth else np.arange(palette.N))
    return np.resize(to_rgba_array(palette), (len(names), 4))


def add_legend(ax: Axes, names: Sequence[Any], colours: Floats, **options: Any) -> None:
    """A legend, unless it would be too long to read."""
    if 0 < len(names) <= _LONGEST_LEGEND:
        dots = [Line2D([], [], linestyle="", marker="o", color=colour, markeredgewidth=0) for colour in colours]
        legend = ax.legend(dots, ["-"] * len(dots), **options)  # given here, a name like _a would be left out
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set_text(plain(name))
