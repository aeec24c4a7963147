"""What a picture of circles has in view."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from jostle._containers.shapes import Container, Disk, Periodic, Polygon
from jostle._types import Floats
from jostle.plot._colouring import INK

_MARGIN = 0.02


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
    ranges = np.empty((2, 2))
    for axis in (0, 1):
        ends = [wall for wall in (container.bounds[axis::2] if container else ()) if np.isfinite(wall)]
        for xy in positions if len(r) else ():
            ends += [(xy[:, axis] - r).min(), (xy[:, axis] + r).max()]
        ranges[:, axis] = (min(ends), max(ends)) if ends else (0, 1)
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
