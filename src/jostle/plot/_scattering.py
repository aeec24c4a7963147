"""`scatter`: `ax.scatter`, with no marker hiding another."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.markers import MarkerStyle

from jostle._circles import number
from jostle._containers.shapes import Container
from jostle._containers.walls import clearances
from jostle._layout.separating import separate
from jostle._types import Floats
from jostle.plot._axes import frame_of, size_in_points
from jostle.plot._markers import Markers, Solution, View
from jostle.plot._saving import current_axes

_FULLEST = 0.65  # share of the axes that markers may cover; a tighter fit would be slow at every redraw
_EDGE_OPTIONS = ("edgecolor", "edgecolors", "ec", "linewidth", "linewidths", "lw", "facecolor", "facecolors", "fc")


def _solve(view: View, earlier: Floats | None, frame: Container | None) -> Solution:
    """Markers out of view take no part, and none is pushed out of it."""
    places, r, shifts = view.places, view.r, np.zeros_like(view.places)
    if frame is None or frame.walls is None:
        return shifts, 1.0
    seen = ((places > -r[:, None]) & (places < view.size + r[:, None])).all(axis=1) & (r > 0)
    seen[seen] = clearances(frame.walls, places[seen]) > -r[seen]
    home, r = places[seen], r[seen]
    if len(r) < 2:
        return shifts, 1.0
    guess = None if earlier is None else home + earlier[seen]
    scale = min(1.0, float(np.sqrt(_FULLEST * frame.area / (np.pi * np.square(r).sum()))))
    result = separate(home, r, guess=guess) if scale == 1 else None
    if result is None or (clearances(frame.walls, result.xy) < r)[result.moved > 0].any():
        result = separate(home, r * scale, within=frame, shrink=True, guess=guess)
    shifts[seen] = result.xy - home
    return shifts, scale * result.scale


class Scatter(Markers):
    """All the visible scatters on one axes are laid out together."""

    gap = 0.0

    def arrange(self) -> None:
        ax: Any = self.axes
        together = [other for other in ax.collections if isinstance(other, Scatter) and other.get_visible()]
        for scatter in together:
            scatter.refresh()
        places, frame = [scatter.places() for scatter in together], frame_of(ax)
        r = np.concatenate([scatter.radii() + scatter.gap / 2 for scatter in together])
        homes = np.concatenate([scatter.homes for scatter in together])
        view = View(np.concatenate(places), r, size_in_points(ax), area=frame.area if frame else 0.0)
        shifts, scale = together[0].laid_out(homes, view, partial(_solve, frame=frame))
        self.show(np.split(shifts, np.cumsum([len(part) for part in places]))[together.index(self)], scale)


def _leader_lines(ax: Axes, style: Mapping[str, Any]) -> LineCollection:
    lines = LineCollection([], colors=[(0, 0, 0, 0.45)], linewidths=0.5)
    lines.set(figure=ax.figure, clip_path=ax.patch, **style)
    lines.axes = ax
    return lines


def scatter(
    x: Any,
    y: Any,
    s: Any = None,
    c: Any = None,
    *,
    ax: Axes | None = None,
    gap: float = 0,
    leaders: bool | Mapping[str, Any] = False,
    **options: Any,
) -> PathCollection:
    """Like `ax.scatter`, which gets `options`, but markers move as little as possible until none hides another.

    `s` is the marker's diameter in points, squared, and `gap` is clear space in points. The layout is redone after
    a zoom or a resize, and takes in every `scatter` on the same axes. If the axes are too full, all markers shrink.
    `leaders` draws a line from each moved marker to its true position; a mapping gives the lines' style.

    >>> from matplotlib.figure import Figure
    >>> ax = Figure(figsize=(1, 1)).add_axes((0, 0, 1, 1), xlim=(0, 72), ylim=(0, 72))
    >>> markers = scatter([30, 34], [36, 36], s=10**2, ax=ax)
    >>> ax.figure.draw_without_rendering()
    >>> markers.get_offsets().round(6).tolist()
    [[27.0, 36.0], [37.0, 36.0]]
    """
    gap, ax = number("gap", gap, "not negative"), ax or current_axes()
    if ax.name == "3d":
        raise ValueError("scatter needs two-dimensional axes")
    if MarkerStyle(options.get("marker") or "o").is_filled() and not any(name in options for name in _EDGE_OPTIONS):
        options["linewidths"] = 0  # matplotlib's own edge, in the face's colour, would make markers wider than `s`
    markers: Scatter = Scatter.adopt(ax.scatter(x, y, s, c, **options))
    markers.gap = gap
    if leaders:
        markers.leaders = _leader_lines(ax, leaders if isinstance(leaders, Mapping) else {})
    return markers
