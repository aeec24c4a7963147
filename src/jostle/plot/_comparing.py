"""`compare`: a result beside its input."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from jostle._containers.shapes import Container, Within, as_container, scale_for_period
from jostle._neighbours.overlapping import overlapping_mask
from jostle._results import Layout, check_is_layout
from jostle._types import Floats, Ints
from jostle.plot._colouring import BLUE, INK, colouring, one_each
from jostle.plot._labels import draw_labels
from jostle.plot._levels import plain
from jostle.plot._saving import PathLike, new_figure, save
from jostle.plot._shapes import FEW, draw_circles, draw_leaders
from jostle.plot._views import bounds_of, figure_size, show_view

_RED = "#d9482b"
_PALE_BLUE, _DEEP_BLUE = "#8ec1ea", "#123c69"
_CALM = "#c3cad2"  # circles that overlapped nothing, or did not move
_STRAYS = 1  # per cent at each end of an axis that may lie out of view


class Group(NamedTuple):
    name: str
    layout: Layout
    members: Ints | slice  # its entries among all the colours and labels


def _heading(ax: Axes, group: Group, when: str, what: str) -> None:
    ax.set_axis_off()
    name = f"{plain(group.name[:24])}, {when.lower()}" if group.name else when
    ax.set_title(f"{name}: {what}", loc="left", x=0.02, color=INK, fontsize=12)


def _view(result: Layout, container: Container | None) -> tuple[Floats, int]:
    """The bounds of both panels, and how many strays they leave out so that the rest is more than a speck."""
    r = result.r / result.scale
    whole = bounds_of([result.home, result.xy], r, container)
    if len(r) * _STRAYS < 100:
        return whole, 0
    low, high = np.percentile(result.xy, [_STRAYS, 100 - _STRAYS], axis=0)
    near = (np.abs(result.xy - (low + high) / 2) <= 2 * (high - low).max() + r[:, None]).all(axis=1)
    close = bounds_of([result.home[near], result.xy[near]], r[near], container)
    return (close, int((~near).sum())) if np.ptp(whole, axis=0).max() > 3 * np.ptp(close, axis=0).max() else (whole, 0)


def _widened(bounds: Floats, width: float, height: float) -> Floats:
    """Bounds in the panel's proportions, so that the panel is filled and its heading has room."""
    sides = np.array([width, height]) * (np.ptp(bounds, axis=0) / (width, height)).max()
    return bounds.mean(axis=0) + np.outer((-0.5, 0.5), sides)


def _draw_before(ax: Axes, group: Group, faces: Floats | None, gap: float, container: Container | None) -> None:
    result = group.layout
    r = result.r / result.scale
    fits_period = scale_for_period(container, r, gap) == 1  # before `shrink`, it may not
    hit = overlapping_mask(result.home, r, gap, container if fits_period else None)
    tint = np.where(hit[:, None], to_rgba(_RED), to_rgba(_CALM))
    shades = (tint if faces is None else faces).copy()
    shades[hit, 3] *= 0.4 if len(r) <= FEW else 0.6  # so that overlaps show darker
    order = np.argsort(-r, kind="stable")
    draw_circles(ax, result.home[order], r[order], shades[order], tint[order])
    _heading(ax, group, "Before", f"{hit.sum():,} of {len(r):,} circles overlap")


def _movement_colours(result: Layout) -> tuple[Floats, Floats]:
    """Faces and edges: grey at home, and blue if moved. With no leader lines, deeper blue means farther."""
    moved = result.moved[:, None]
    depth = np.sqrt(moved / (moved.max(initial=0) or 1)) if len(result) > FEW else 0.0
    blues = (1 - depth) * np.array(to_rgba(_PALE_BLUE)) + depth * np.array(to_rgba(_DEEP_BLUE))
    return np.where(moved > 0, blues.clip(0, 1), to_rgba(_CALM)), np.where(moved > 0, to_rgba(BLUE), to_rgba(_CALM))


def _draw_after(ax: Axes, group: Group, faces: Floats | None, labels: Any, container: Container | None) -> None:
    result = group.layout
    faces, edges = _movement_colours(result) if faces is None else (faces, "none")
    draw_circles(ax, result.xy, result.r, faces, edges)
    if len(result) <= FEW:
        draw_leaders(ax, result, container)
    if labels is not None:
        draw_labels(ax, result.xy, result.r, np.asarray(labels, object)[group.members], faces)


def compare_groups(
    groups: Sequence[Group],
    count: int,
    path: PathLike | None,
    *,
    color: Any,
    labels: Any,
    gap: float,
    within: Container | None,
    title: str = "",
) -> Figure:
    """One row for each group. `color` and `labels` have an entry for each of `count` circles."""
    colours = colouring(color, count)
    views = [_view(group.layout, within) for group in groups]
    width, height = figure_size(views[0][0], 7 if count <= FEW else 10)
    squeeze = min(1, 20 / (len(groups) * height))
    width, height = max(width * squeeze, 5.5), height * squeeze
    figure = new_figure((2 * width, len(groups) * (height + 0.5)), path)
    panels = figure.subplots(len(groups), 2, squeeze=False)
    for group, (bounds, strays), (before, after) in zip(groups, views, panels, strict=True):
        faces = None if color is None else colours.faces[group.members]
        _draw_before(before, group, faces, gap, within)
        _draw_after(after, group, faces, labels, within)
        unseen = f"; {strays:,} far out of view" if strays else ""
        _heading(after, group, "After", f"{np.count_nonzero(group.layout.moved):,} moved apart{unseen}")
        for ax in (before, after):
            show_view(ax, _widened(bounds, width, height), within)
    colours.add_key(panels[0, 1])
    if title:
        figure.suptitle(title, color=INK)
    if path is not None:
        save(figure, path)
    return figure


def compare(
    layout: Layout,
    path: PathLike | None = None,
    *,
    color: Any = None,
    labels: Any = None,
    within: Within = None,
    gap: float = 0,
) -> Figure:
    """Draw the circles before, with overlaps in red, beside the circles after, and return the figure.

    This is the picture of `jostle separate --plot`. The arguments are those of `layout`, and the `gap` that was used.
    """
    check_is_layout(layout)
    if labels is not None:
        one_each("labels", labels, len(layout))
    group = Group("", layout, slice(None))
    return compare_groups([group], len(layout), path, color=color, labels=labels, gap=gap, within=as_container(within))
