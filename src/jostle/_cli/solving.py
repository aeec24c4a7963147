"""Layouts that stay free of overlap once they are written down.

The core may leave a pair clear by less than a spreadsheet's rounding, or than a trip to degrees and back. So the
numbers that will be written are checked, and in the rare case that they overlap, the solve is redone with room for it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from jostle._containers.shapes import Container
from jostle._neighbours.overlapping import survey
from jostle._projection import Projection
from jostle._results import Layout
from jostle._tables.digits import last_digit, rounded, uncertainty
from jostle._types import Floats, Mask

_ROOM = (4, 100, 10_000)  # times the error of writing, in each further attempt
_WORST_ROUND_TRIP = 1.0  # in the projection's unit; more means that the place is not on the map at all


@dataclass(frozen=True)
class Setting:
    """What stays the same between attempts."""

    r: Floats
    gap: float
    within: Container | None
    pinned: Mask | None = None
    projection: Projection | None = None
    homes: Floats | None = None
    """In the table's units. A coordinate that does not move keeps exactly this value."""

    def to_plane(self, coordinates: Floats) -> Floats:
        return self.projection.to_plane(coordinates) if self.projection else coordinates


@dataclass(frozen=True)
class Written:
    layout: Layout
    coordinates: Floats
    """In the table's units."""


def _coordinates(layout: Layout, setting: Setting) -> Floats:
    now, before = layout.xy, layout.home
    if setting.projection:
        now, before = setting.projection.to_degrees(now), setting.projection.to_degrees(before)
    with np.errstate(invalid="ignore"):
        return rounded(now) if setting.homes is None else np.where(now == before, setting.homes, rounded(now))


def _reach(shift: Floats, coordinates: Floats, xy: Floats, setting: Setting) -> Floats:
    """How far on the plane a shift of the written coordinates, either way, can take each circle."""
    if setting.projection:
        shift = 2 * np.abs(setting.to_plane(coordinates - np.copysign(shift, coordinates)) - xy)
    return shift[:, 0] + shift[:, 1]


def _is_clean(xy: Floats, r: Floats, setting: Setting) -> bool:
    found = survey(xy, r, setting.gap, setting.within, worst=0).count
    pinned = setting.pinned
    if not found or pinned is None:
        return not found
    return found == survey(xy[pinned], r[pinned], setting.gap, setting.within, worst=0).count


def _read_back(layout: Layout, coordinates: Floats, setting: Setting) -> Floats:
    xy = setting.to_plane(coordinates)
    if setting.projection and not (np.abs(xy - layout.xy) < _WORST_ROUND_TRIP).all():
        raise ValueError(
            f"circles were pushed off the edge of the map in {setting.projection.name};"
            " make them smaller, keep them --within a box, or name another --crs"
        )
    return xy


def solve_for_writing(solve: Callable[[Floats, Layout | None], Layout], setting: Setting) -> Written:
    """Call `solve(radii, earlier attempt)` until its result survives being written."""
    attempt = solve(setting.r, None)
    for room in (*_ROOM, None):
        r = setting.r if attempt.scale == 1 else rounded(setting.r * attempt.scale * (1 - 1e-14))
        coordinates = _coordinates(attempt, setting)
        xy = _read_back(attempt, coordinates, setting)
        if _is_clean(xy, r + uncertainty(r) + _reach(uncertainty(coordinates), coordinates, xy, setting), setting):
            return Written(Layout(attempt.xy, r, attempt.moved, attempt.scale, attempt.home), coordinates)
        if room:
            error = _reach(last_digit(coordinates), coordinates, xy, setting) + np.abs(xy - attempt.xy).sum(axis=1)
            attempt = solve(setting.r + room * (error + last_digit(r)) / attempt.scale, attempt)
    raise ValueError("the circles are too small for 15 digits of their coordinates; move the origin nearer to them")
