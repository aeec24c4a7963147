"""Circles and lines in any number. matplotlib is slow for each path, so many shapes go into one."""

from typing import Any

import numpy as np
from matplotlib.artist import allow_rasterization
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from jostle._containers.shapes import Container, Periodic
from jostle._results import Layout
from jostle._types import Floats, Ints
from jostle.plot._colouring import INK

FEW = 1_000  # circles; with more, outlines and leader lines would hide the circles themselves
MANY = 20_000  # circles; with more, a vector file holds them as an image, so that it still opens
_MOST_DOTS = 400  # at the ends of leader lines
_LONGEST_PATH = 2_000  # circles
_FEWEST_PATHS = 32  # translucent circles darken each other only from different paths
_CORNERS = ((2, 6), (8, 12))  # up to this radius in pixels, a polygon of so many corners is off by under 0.2 pixels


def _unit_outline(pixels: float) -> Path:
    """The simplest shape that looks like a circle at this radius, and has its area."""
    for most, corners in _CORNERS:
        if pixels <= most:
            polygon, turn = Path.unit_regular_polygon(corners), 2 * np.pi / corners
            return Path(np.multiply(polygon.vertices, np.sqrt(turn / np.sin(turn))), polygon.codes)
    return Path.unit_circle()


def _same_colours(faces: Floats) -> list[Ints] | None:
    """The circles of each path, or None if too few share a colour."""
    keys = np.ascontiguousarray(faces * 255 + 0.5, np.uint8).view(np.uint32)[:, 0]
    order = np.argsort(keys, kind="stable")
    changes = np.flatnonzero(np.diff(keys[order])) + 1
    if 4 * len(changes) > len(faces):
        return None
    length = min(_LONGEST_PATH, len(faces) // _FEWEST_PATHS)
    return np.split(order, np.union1d(changes, np.arange(length, len(faces), length)))


class _Crowd(EllipseCollection):
    """Circles that are drawn a path at a time, which also lets Ctrl-C be heard."""

    r: Floats

    @allow_rasterization
    def draw(self, renderer: Any) -> None:
        self.update_scalarmappable()
        xy, to_pixels = np.asarray(self.get_offsets()), self.get_offset_transform()
        faces = np.asarray(self.get_facecolor())
        is_plain = self.get_visible() and len(faces) == len(xy) == len(self.r) and not len(self.get_edgecolor())
        paths = _same_colours(faces) if is_plain else None
        if paths is None:
            super().draw(renderer)
            return
        zoom = np.abs(to_pixels.get_affine().get_matrix()[:2, :2]).max() if self.get_rasterized() else np.inf
        for rows in paths:
            r = self.r[rows]
            unit = _unit_outline(zoom * max(r.max(), np.finfo(float).tiny))
            vertices = xy[rows, None] + r[:, None, None] * np.asarray(unit.vertices)
            path = Path(vertices.reshape(-1, 2), np.tile(np.asarray(unit.codes), len(rows)))
            patch = PathPatch(path, facecolor=faces[rows[0]], edgecolor="none", transform=to_pixels, snap=False)
            patch.set_clip_box(self.get_clip_box())
            patch.draw(renderer)
        self.stale = False


def draw_circles(ax: Axes, xy: Floats, r: Floats, faces: Floats, edges: Any = "none") -> None:
    circles = (EllipseCollection if len(r) <= FEW else _Crowd)(
        2 * r,
        2 * r,
        0,
        units="xy",
        offsets=xy,
        offset_transform=ax.transData,
        facecolors=faces,
        edgecolors=edges if len(r) <= FEW else "none",
        linewidths=0.5,
        rasterized=len(r) > MANY,
        snap=False,
    )
    if isinstance(circles, _Crowd):
        circles.r = r
    ax.add_collection(circles, autolim=False)


def segments(starts: Floats, ends: Floats) -> list[Floats]:
    """Straight lines for a `LineCollection`, as at most `FEW` lines with breaks in them."""
    if len(starts) <= FEW:
        return list(np.stack([starts, ends], axis=1))
    broken = np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1)
    return [part.reshape(-1, 2) for part in np.array_split(broken, FEW)]


def draw_leaders(ax: Axes, result: Layout, container: Container | None) -> None:
    """A line from each circle's edge to its home, where that lies outside it."""
    moved = np.hypot(*(result.home - result.xy).T)
    far = moved > result.r
    if isinstance(container, Periodic):
        far &= np.isclose(moved, result.moved)  # not across the seam
    home, xy = result.home[far], result.xy[far]
    edge = xy + (home - xy) * (result.r[far] / moved[far])[:, None]
    strength = min(0.55, 12 / np.sqrt(max(len(home), 1)))
    lines = LineCollection(segments(edge, home), colors=INK, linewidths=0.4, alpha=strength)
    ax.add_collection(lines, autolim=False).set_rasterized(len(home) > MANY)
    if len(home) <= _MOST_DOTS:
        ax.plot(*home.T, linestyle="", marker="o", markersize=1.4, markeredgewidth=0, color=INK, alpha=strength)
