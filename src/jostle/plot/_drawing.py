"""`layout`: circles drawn at their true sizes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import Normalize, is_color_like, to_rgba, to_rgba_array
from matplotlib.text import Text

from jostle._containers.shapes import Container, Disk, Periodic, Polygon, Within, as_container
from jostle._results import Layout
from jostle._types import Floats
from jostle.plot._levels import MISSING_COLOUR, Levels, add_legend, levels_of, palette_for, plain
from jostle.plot._saving import PathLike, current_axes, new_figure, save

BLUE = "#2f6f9f"
INK = "#1d2733"
FEW = 1_000  # circles; with more, outlines and leader lines would hide the circles themselves
_MANY = 20_000  # circles; with more, a vector file holds them as an image, so that it still opens
_MOST_LABELS = 400
_MARGIN = 0.02


def _diagonal(text: str) -> float:
    """Roughly, in font sizes."""
    lines = text.split("\n")
    return float(np.hypot(0.64 * max(map(len, lines)), 1.2 * len(lines) - 0.3))


def _wrapped(text: str) -> str:
    """On one line or two, whichever fits a circle better."""
    words = text.split(maxsplit=8)
    cuts = (" ".join(words[:count]) + "\n" + " ".join(words[count:]) for count in range(1, len(words)))
    return min([" ".join(words), *cuts], key=_diagonal)


class _Label(Text):
    """Text that is sized to its circle at each draw, and left out when that is too small to read."""

    radius = 0.0

    def draw(self, renderer: Any) -> None:
        ends = self.get_transform().transform([(0, 0), (self.radius, 0)])
        points = abs(ends[1, 0] - ends[0, 0]) / renderer.points_to_pixels(1)
        size = min(1.8 * points / _diagonal(self.get_text()), 13)
        if size >= 3.8:
            self.get_fontproperties().set_size(size)
            super().draw(renderer)


@dataclass(frozen=True)
class Colouring:
    """Each circle's colour, and the key to them if there is one."""

    faces: Floats
    levels: Levels | None = None
    scale: ScalarMappable | None = None

    def add_key(self, ax: Axes) -> None:
        if self.scale:
            ax.figure.colorbar(self.scale, ax=ax, shrink=0.6, aspect=30).outline.set_visible(False)
        elif self.levels:
            names = self.levels.names
            add_legend(ax, names, palette_for(names), loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)


def one_each(name: str, values: Any, count: int) -> Any:
    if np.ndim(values) == 0 or len(values) != count:
        raise ValueError(f"{name} must have one entry for each of {count} circles, but has shape {np.shape(values)}")
    return values


def colouring(color: Any, count: int) -> Colouring:
    """From one colour, a colour for each circle, numbers, or the names of groups."""
    if color is None or (isinstance(color, (str, tuple)) and is_color_like(color)):
        return Colouring(np.broadcast_to(to_rgba(BLUE if color is None else color), (count, 4)))
    values = np.asarray(one_each("color", color, count))
    if values.ndim == 2:
        return Colouring(to_rgba_array(values))
    if values.dtype.kind in "iuf" and count:
        scale = ScalarMappable(Normalize(), "viridis")
        faces = scale.to_rgba(np.ma.masked_invalid(values))
        return Colouring(np.where(np.isfinite(values)[:, None], faces, MISSING_COLOUR), scale=scale)
    levels = levels_of(color)
    # Groups called A, B and C or 0 and 1 are no colours, although matplotlib could read some of them so.
    if all(
        isinstance(name, str) and len(name) > 2 and not name[0].isdigit() and is_color_like(name)
        for name in levels.names
    ):
        return Colouring(np.vstack([to_rgba_array(levels.names), MISSING_COLOUR])[levels.codes])
    return Colouring(np.vstack([palette_for(levels.names), MISSING_COLOUR])[levels.codes], levels=levels)


def _rings(container: Container, bounds: Floats) -> list[Floats]:
    if isinstance(container, Polygon):
        return [np.vstack([ring, ring[:1]]) for ring in container.shells + container.holes]
    if isinstance(container, Disk):
        angles = np.linspace(0, 2 * np.pi, 361)
        return [np.add(container.centre, container.radius * np.column_stack([np.cos(angles), np.sin(angles)]))]
    far = np.ptp(bounds)  # a side at infinity is drawn out of view
    left, bottom, right, top = np.clip(container.bounds, bounds.min() - far, bounds.max() + far)
    return [np.array([(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)])]


def bounds_of(positions: list[Floats], r: Floats, container: Container | None) -> Floats:
    """The lower left and upper right corners of a view that shows the circles at all these positions."""
    corners = [xy + sign * r[:, None] for xy in positions for sign in (-1, 1)]
    if container:
        corners.append(np.where(np.isfinite(container.bounds), container.bounds, np.nan).reshape(2, 2))
    known = [np.concatenate([points[:, axis] for points in corners]) for axis in (0, 1)]
    ranges = np.array([(np.nanmin(axis), np.nanmax(axis)) if np.isfinite(axis).any() else (0, 1) for axis in known]).T
    return ranges + np.array([[-1], [1]]) * (_MARGIN * np.ptp(ranges, axis=0).max() or 1)


def figure_size(bounds: Floats, longest: float) -> tuple[float, float]:
    """Inches, in the view's own proportions as far as those stay usable."""
    width, height = np.ptp(bounds, axis=0)
    ratio = float(np.clip(height / width, 0.25, 2.5))
    return (longest, longest * ratio) if ratio < 1 else (longest / ratio, longest)


def show_view(ax: Axes, bounds: Floats, container: Container | None) -> None:
    if container:
        style = "dashed" if isinstance(container, Periodic) else "solid"
        ax.add_collection(
            LineCollection(_rings(container, bounds), colors=INK, linewidths=0.8, linestyles=style), False
        )
    ax.set(xlim=bounds[:, 0], ylim=bounds[:, 1], aspect="equal")


def draw_circles(ax: Axes, xy: Floats, r: Floats, faces: Floats, edges: Any = "none") -> None:
    circles = EllipseCollection(
        2 * r,
        2 * r,
        0,
        units="xy",
        offsets=xy,
        offset_transform=ax.transData,
        facecolors=faces,
        edgecolors=edges if len(r) <= FEW else "none",
        linewidths=0.5,
        rasterized=len(r) > _MANY,
        snap=False,
    )
    ax.add_collection(circles, autolim=False)


def draw_leaders(ax: Axes, result: Layout, container: Container | None) -> None:
    """A line from each circle's edge to its home, where that lies outside it."""
    moved = np.hypot(*(result.home - result.xy).T)
    far = moved > result.r
    if isinstance(container, Periodic):
        far &= np.isclose(moved, result.moved)  # not across the seam
    home, xy = result.home[far], result.xy[far]
    edge = xy + (home - xy) * (result.r[far] / moved[far])[:, None]
    strength = min(0.55, 12 / np.sqrt(max(len(home), 1)))
    lines = LineCollection(list(np.stack([edge, home], axis=1)), colors=INK, linewidths=0.4, alpha=strength)
    ax.add_collection(lines, autolim=False).set_rasterized(len(home) > _MANY)
    if len(home) <= _MOST_LABELS:
        ax.plot(*home.T, linestyle="", marker="o", markersize=1.4, markeredgewidth=0, color=INK, alpha=strength)


def draw_labels(ax: Axes, xy: Floats, r: Floats, labels: Any, faces: Floats) -> None:
    """Label the largest circles."""
    texts = np.asarray(labels, object)
    for i in np.argsort(-r, kind="stable")[:_MOST_LABELS]:
        text = _wrapped(plain(texts[i])) if texts[i] is not None else ""
        ink = "white" if (1 - faces[i, :3] @ (0.3, 0.59, 0.11)) * faces[i, 3] > 0.45 else INK  # by the fill's darkness
        label = _Label(xy[i, 0], xy[i, 1], text, color=ink, ha="center", va="center", clip_on=True)
        label.radius = r[i]
        label.set_in_layout(False)
        ax.add_artist(label)


def layout(
    layout: Layout,
    path: PathLike | None = None,
    *,
    ax: Axes | None = None,
    color: Any = None,
    labels: Any = None,
    within: Within = None,
    leaders: bool = False,
) -> Axes:
    """Draw a result's circles at their true sizes, and return the axes.

    With `path`, the picture is saved as PNG, SVG or PDF. Without `path` or `ax`, it goes on the current axes.
    `color` is one colour, or for each circle a colour, a number or a group's name. `labels` are written in the circles
    that have room. `within` draws the container, and `leaders` a line from each moved circle to its home.

    >>> import jostle
    >>> from matplotlib.figure import Figure
    >>> ax = layout(jostle.separate([(0, 0), (1, 0)], 1), ax=Figure().add_subplot(), labels=["a", "b"])
    >>> ax.collections[0].get_offsets().round(6).tolist()
    [[-0.5, 0.0], [1.5, 0.0]]
    """
    container, colours = as_container(within), colouring(color, len(layout))
    bounds = bounds_of([layout.xy, layout.home] if leaders else [layout.xy], layout.r, container)
    if ax is None and path is not None:
        ax = new_figure(figure_size(bounds, 10 if len(layout) <= _MANY else 16), path).add_subplot()
        ax.set_axis_off()
    ax = ax or current_axes()
    draw_circles(ax, layout.xy, layout.r, colours.faces)
    if leaders:
        draw_leaders(ax, layout, container)
    if labels is not None:
        draw_labels(ax, layout.xy, layout.r, one_each("labels", labels, len(layout)), colours.faces)
    show_view(ax, bounds, container)
    colours.add_key(ax)
    if path is not None:
        save(ax.figure.figure, path)
    return ax
