"""`swarm`: a beeswarm that keeps every value exact and every marker in sight."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from jostle._circles import number, per_circle
from jostle._types import Floats
from jostle.plot._axes import size_in_points
from jostle.plot._lanes import Lane, fill_lanes
from jostle.plot._levels import Levels, add_legend, levels_of, palette_for, plain
from jostle.plot._markers import Markers, Solution, View
from jostle.plot._saving import current_axes
from jostle.plot._variables import swarm_variables

_LANE = 0.8  # of the distance between categories, as in seaborn, so that a swarm lines up with its box plots
_FULL_LANE = 0.96  # the same for a swarm that has its category to itself


class Swarm(Markers):
    across = 0  # the axis of the categories
    width = _FULL_LANE
    gap = 0.0

    def _lane_widths(self) -> Floats:
        assert self.homes is not None
        half = np.zeros(2)
        half[self.across] = self.width / 2
        transform = self._to_points()
        with np.errstate(all="ignore"):
            spans = transform.transform(self.homes + half) - transform.transform(self.homes - half)
        return np.abs(spans[:, self.across])

    def _solve(self, view: View, earlier: Floats | None) -> Solution:
        """Markers out of view take no part, so a zoom gives the rest room."""
        assert self.homes is not None
        places, r, size, widths = *view[:3], np.asarray(view.lanes)
        values, centres = places[:, 1 - self.across], self.homes[:, self.across]
        seen = np.flatnonzero((values > -r) & (values < size[1 - self.across] + r) & (r > 0) & (widths > 0))
        seen = seen[np.lexsort((values[seen], centres[seen]))]
        members = np.split(seen, np.flatnonzero(np.diff(centres[seen])) + 1) if len(seen) else []
        starts = [None if earlier is None else earlier[rows, self.across] for rows in members]
        offsets, scale = fill_lanes(
            [Lane(values[rows], r[rows], widths[rows[0]], start) for rows, start in zip(members, starts, strict=True)]
        )
        shifts = np.zeros_like(places)
        shifts[seen, self.across] = np.concatenate([[], *offsets])
        return shifts, scale

    def arrange(self) -> None:
        self.refresh()
        size = size_in_points(self.axes)  # type: ignore[arg-type]
        assert self.homes is not None
        view = View(self.places(), self.radii() + self.gap / 2, size, self._lane_widths())
        self.show(*self.laid_out(self.homes, view, self._solve))


def _category_places(ax: Axes, across: int, categories: list[Any]) -> Floats:
    """Where the axis has each category, so that a swarm joins what is drawn there already; and 0 for a missing one."""
    axis, names = (ax.xaxis, ax.yaxis)[across], [plain(name) for name in categories] or [""]
    axis.update_units(names)
    return np.append(axis.convert_units(names), 0.0)


def _label_axes(ax: Axes, across: int, names: tuple[str, str]) -> None:
    axis = (ax.xaxis, ax.yaxis)[across]
    axis.grid(False)
    ends = (-0.5, len(axis.get_majorticklocs()) - 0.5)
    ax.set(**({"ylim": ends[::-1]} if across else {"xlim": ends}))
    ax.set(xlabel=ax.get_xlabel() or plain(names[0]), ylabel=ax.get_ylabel() or plain(names[1]))


def swarm(
    data: Any = None,
    *,
    x: Any = None,
    y: Any = None,
    hue: Any = None,
    size: Any = 5,
    order: Sequence[Any] | None = None,
    hue_order: Sequence[Any] | None = None,
    dodge: bool = False,
    orient: str | None = None,
    color: Any = None,
    palette: Any = None,
    gap: float = 0,
    log_scale: bool = False,
    legend: bool | str = True,
    ax: Axes | None = None,
    **options: Any,
) -> Axes:
    """Draw a beeswarm, with the main arguments of seaborn's `swarmplot`, and return the axes.

    `x`, `y` and `hue` are columns of `data` or sequences. `size` is the markers' diameter in points: one number, a
    column or a sequence. Values stay exact, and when a lane is full all markers shrink, so none is hidden. The layout
    is redone after a zoom or a resize. `options` go to `ax.scatter`.

    >>> from matplotlib.figure import Figure
    >>> ax = swarm({"mass": [3, 3, 4], "kind": ["a", "a", "b"]}, x="kind", y="mass", ax=Figure().add_subplot())
    >>> ax.figure.draw_without_rendering()
    >>> ax.collections[0].get_offsets()[:, 1].tolist()
    [3.0, 3.0, 4.0]
    """
    found = swarm_variables(data, x, y, hue, options.pop("s", size), orient)
    diameters = per_circle("size", found.size, len(found.values))
    gap, ax = number("gap", gap, "not negative"), ax or current_axes()
    if ax.name == "3d" or not ax.transData.is_separable:
        raise ValueError(f"swarm needs axes with straight lanes, but these are {ax.name}; use scatter")
    categories = Levels([""], np.zeros(len(found.values), np.int64))
    if found.categories is not None:
        categories = levels_of(found.categories, order)
    centres = _category_places(ax, found.across, categories.names)[categories.codes]
    width, kept = _FULL_LANE, categories.codes >= 0
    faces: Any = to_rgba("C0" if color is None else color)
    if found.hue is not None:
        hues = levels_of(found.hue, hue_order)
        colours = palette_for(hues.names, palette)
        kept &= hues.codes >= 0
        faces = colours[hues.codes[kept]]
        if dodge and not found.hue_is_category and len(hues.names) > 1:
            width = _LANE / len(hues.names)
            centres += (hues.codes + 0.5) * width - _LANE / 2
        if legend and not found.hue_is_category:
            add_legend(ax, hues.names, colours, title=plain(found.hue_name) or None)
    elif palette is not None:
        faces = palette_for(categories.names, palette)[categories.codes[kept]]

    if log_scale:
        (ax.set_xscale if found.across else ax.set_yscale)("log")
    x, y = (centres[kept], found.values[kept])[:: -1 if found.across else 1]
    sizes = np.square(diameters[kept] if np.ndim(found.size) else diameters[:1])
    if not any(name in options for name in ("linewidth", "linewidths", "lw")):
        options["linewidths"] = 0
    markers: Swarm = Swarm.adopt(ax.scatter(x, y, s=sizes, color=faces, **options))
    markers.across, markers.width, markers.gap = found.across, width, gap
    _label_axes(ax, found.across, found.axis_names)
    return ax
