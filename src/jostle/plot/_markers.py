"""Markers that are laid out again whenever they are drawn.

A marker's size is in points and its place is in data units, so whether two overlap depends on the limits, the scales
and the size of the axes. Layouts are solved in points from the axes' corner, and so do not depend on the dpi.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import allow_rasterization
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.path import Path
from matplotlib.transforms import Transform

from jostle._types import Floats
from jostle.plot._axes import data_at, to_points
from jostle.plot._shapes import segments

_SAME = 1e-7  # points; inputs that differ by less, as at another dpi, keep their layout
_STRIDE = 4  # radii; markers that typically go farther between frames are a new picture

type Solution = tuple[Floats, float]  # each marker's shift in points, and the scale of all


class View(NamedTuple):
    """All that a layout depends on, in points."""

    places: Floats
    r: Floats
    size: Floats  # of the axes
    lanes: Floats | float = 0.0  # the width of each marker's, in a swarm
    area: float = 0.0  # in view, in a scatter; a wedge may open within the same rectangle


class _Frame(NamedTuple):
    homes: Floats
    view: View
    solution: Solution


def _is_next_frame(earlier: _Frame, homes: Floats, view: View) -> bool:
    """Whether the user has nudged the markers. A mere zoom or resize starts afresh, so going back shows the same."""
    if np.array_equal(earlier.homes, homes, equal_nan=True) and np.array_equal(earlier.view.r, view.r):
        return False
    with np.errstate(invalid="ignore"):
        steps = np.hypot(*(view.places - earlier.view.places).T)
    return bool(2 * np.count_nonzero(steps <= _STRIDE * view.r.mean()) > np.count_nonzero(np.isfinite(steps)))


def _reach(path: Path) -> float:
    """How far a marker of size 1 reaches from its centre."""
    ends = [np.hypot(*points[-2:]) for points, code in path.iter_segments() if code != Path.CLOSEPOLY]
    return float(max(ends, default=0.0))


class Markers(PathCollection):
    """A scatter's collection. Once it is drawn, `get_offsets` and `get_sizes` give what was drawn."""

    homes: Floats | None = None  # None in the copies that a legend makes, which are drawn as they are
    leaders: LineCollection | None = None
    _asked: tuple[Floats, Floats]  # sizes and line widths
    _drawn_at: Floats  # in points
    _shown: tuple[Floats, Floats, Floats] | None = None
    _remembered: _Frame | None = None

    @classmethod
    def adopt(cls, collection: PathCollection) -> Any:
        """Take over what `ax.scatter` made, which has dealt with units, colours and limits."""
        collection.__class__ = cls
        collection.set_snap(False)  # snapping to pixels would push neighbours into each other
        assert isinstance(collection, Markers)
        collection.refresh()
        return collection

    def _state(self) -> tuple[Floats, Floats, Floats]:
        offsets: Floats = np.ma.filled(np.ma.asarray(self.get_offsets(), float), np.nan)
        return offsets.copy(), np.array(self.get_sizes(), float), np.array(self.get_linewidth(), float, ndmin=1)

    def refresh(self) -> None:
        """Take as the new wish whatever the user has set since the last draw."""
        now = self._state()
        if self._shown is not None:
            wishes = zip((self.homes, *self._asked), self._shown, now, strict=True)
            kept = [wish if np.array_equal(shown, value, equal_nan=True) else value for wish, shown, value in wishes]
            self.homes, self._asked = kept[0], (kept[1], kept[2])  # type: ignore[assignment]
        else:
            self.homes, self._asked = now[0], now[1:]
        self._shown = now

    def radii(self) -> Floats:
        """In points, out to the edge line's far side."""
        assert self.homes is not None
        count = len(self.homes)
        sizes, widths = (np.full(count, each) if len(each) == 1 else np.resize(each, count) for each in self._asked)
        edge = widths / 2 if len(self.get_edgecolor()) else 0.0
        return max(map(_reach, self.get_paths())) * np.sqrt(sizes) + edge

    def places(self) -> Floats:
        """The homes in points; not finite where the axes cannot show them."""
        assert self.homes is not None
        with np.errstate(all="ignore"):
            return self._to_points().transform(self.homes)

    def _to_points(self) -> Transform:
        return self.get_offset_transform() + to_points(self.axes)  # type: ignore[arg-type]

    def laid_out(self, homes: Floats, view: View, solve: Callable[[View, Floats | None], Solution]) -> Solution:
        """The last solution if nothing has changed, or else that of `solve`, given shifts to start from or None."""
        earlier = self._remembered
        if earlier is None or earlier.homes.shape != homes.shape:
            solution = solve(view, None)
        elif all(
            np.allclose(*pair, rtol=0, atol=_SAME, equal_nan=True) for pair in zip(earlier.view, view, strict=True)
        ):
            return earlier.solution
        else:
            solution = solve(view, earlier.solution[0] if _is_next_frame(earlier, homes, view) else None)
        self._remembered = _Frame(homes, view, solution)
        return solution

    def show(self, shifts: Floats, scale: float) -> None:
        """Draw the markers this many points from their homes. A coordinate with no shift keeps its exact value."""
        assert self.homes is not None
        offsets, places, moved = self.homes.copy(), self.places(), (shifts != 0).any(axis=1)
        self._drawn_at = places + shifts
        if moved.any():
            data = data_at(self._drawn_at[moved], self._to_points(), otherwise=offsets[moved])
            is_exact = (shifts[moved] == 0) & self.get_offset_transform().is_separable
            offsets[moved] = np.where(is_exact, offsets[moved], data)
        self.set_offsets(np.ma.masked_invalid(offsets))
        self.set_sizes(self._asked[0] * scale**2)
        self.set_linewidth((self._asked[1] * scale).tolist())
        self._shown = self._state()
        if self.leaders is not None:
            self.leaders.set_segments(segments(places[moved], self._drawn_at[moved]))

    def arrange(self) -> None:
        raise NotImplementedError

    def _draw_in_points(self, renderer: Any, points_to_pixels: Transform) -> None:
        """Not every place has data that leads back to it."""
        offsets, transform = self.get_offsets(), self.get_offset_transform()
        try:
            self.set(offsets=np.ma.masked_invalid(self._drawn_at), offset_transform=points_to_pixels)
            super().draw(renderer)
        finally:
            self.set(offsets=offsets, offset_transform=transform)

    @allow_rasterization
    def draw(self, renderer: Any) -> None:
        if self.homes is None or self.axes is None or not self.get_visible():
            super().draw(renderer)
            return
        # Changes made while drawing must not ask an interactive figure to draw again.
        callback, self.stale_callback = self.stale_callback, None
        points_to_pixels = to_points(self.axes).inverted()  # type: ignore[arg-type]
        try:
            self.arrange()
            self._draw_in_points(renderer, points_to_pixels)
        finally:
            self.stale_callback, self.stale = callback, False
        if self.leaders is not None:  # on top, since a marker leaves home only when another is there
            self.leaders.set_transform(points_to_pixels)
            self.leaders.draw(renderer)
