"""`swarm`: a beeswarm that keeps every value exact and every marker in sight."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from jostle._circles import number, per_circle
from jostle._containers.shapes import Box
from jostle._layout.separating import separate
from jostle._results import Layout
from jostle._types import Floats, Ints
from jostle.plot._levels import add_legend, levels_of, palette_for, plain
from jostle.plot._markers import Markers, size_in_points, to_points
from jostle.plot._saving import current_axes
from jostle.plot._variables import swarm_variables

_LANE = 0.8  # of the distance between categories, as in seaborn, so that a swarm lines up with its box plots
_FULL_LANE = 0.96  # the same for a swarm that has its category to itself


def _solve_lane(places: Floats, r: Floats, width: float, across: int) -> Layout:
    """Lay out one lane around zero."""
    home = places.copy()
    home[:, across] = 0
    lane = Box(*np.array([-width / 2, -math.inf, width / 2, math.inf])[[across, 1 - across, 2 + across, 3 - across]])
    return separate(home, r, along="xy"[across], within=lane, shrink=True)


def _solve(places: Floats, r: Floats, widths: Floats, lanes: list[Ints], across: int) -> tuple[Floats, float]:
    """Each marker's shift, and one scale for all lanes, so that their sizes stay comparable."""
    shifts = np.zeros_like(places)
    lanes = sorted((lane for lane in lanes if len(lane) and widths[lane[0]] > 0), key=len, reverse=True)
    scale = min([1.0, *(widths[lane[0]] / (2 * r[lane].max()) for lane in lanes)])
    solved_at = []
    for lane in lanes:  # the fullest first, since it usually sets the scale
        result = _solve_lane(places[lane], r[lane] * scale, widths[lane[0]], across)
        shifts[lane, across], scale = result.xy[:, across], scale * result.scale
        solved_at.append(scale)
    for lane, earlier in zip(lanes, solved_at, strict=True):
        if earlier > scale:  # valid as it is, but looser than it need be
            result = _solve_lane(places[lane], r[lane] * scale, widths[lane[0]], across)
            if result.scale == 1:
                shifts[lane, across] = result.xy[:, across]
    return shifts, scale


class Swarm(Markers):
    across = 0  # the axis of the categories
    width = _FULL_LANE
    gap = 0.0

    def _lane_widths(self) -> Floats:
        assert self.homes is not None
        half = np.zeros(2)
        half[self.across] = self.width / 2
        transform = self.get_offset_transform() + to_points(self.axes)  # type: ignore[arg-type]
        with np.errstate(all="ignore"):
            return np.abs(transform.transform(self.homes + half) - transform.transform(self.homes - half))[
                :, self.across
            ]

    def _lanes(self, places: Floats, r: Floats) -> list[Ints]:
        """The markers in each lane. Those out of view take no part, so a zoom gives the rest more room."""
        assert self.homes is not None
        values, length = places[:, 1 - self.across], size_in_points(self.axes)[1 - self.across]  # type: ignore[arg-type]
        seen = np.flatnonzero((values > -r) & (values < length + r) & (r > 0))
        seen = seen[np.argsort(self.homes[seen, self.across], kind="stable")]
        return np.split(seen, np.flatnonzero(np.diff(self.homes[seen, self.across])) + 1)

    def arrange(self) -> None:
        self.refresh()
        places, r, widths = self.places(), self.radii() + self.gap / 2, self._lane_widths()
        inputs = [places, r, widths, size_in_points(self.axes)]  # type: ignore[arg-type]
        self.show(*self.remembered(inputs, lambda: _solve(places, r, widths, self._lanes(places, r), self.across)))


def _label_axes(ax: Axes, across: int, categories: list[Any], names: tuple[str, str]) -> None:
    axis = (ax.xaxis, ax.yaxis)[across]
    axis.set_ticks(range(len(categories)), [plain(name) for name in categories])
    axis.grid(False)
    ends = (-0.5, max(len(categories), 1) - 0.5)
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
    found = swarm_variables(data, x, y, hue, size, orient)
    diameters = per_circle("size", found.size, len(found.values))
    gap, ax = number("gap", gap, "not negative"), ax or current_axes()
    categories = levels_of(found.categories, order)
    centres, width, kept = categories.codes.astype(float), _FULL_LANE, categories.codes >= 0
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
    _label_axes(ax, found.across, categories.names, found.axis_names)
    return ax
