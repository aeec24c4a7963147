"""Layouts that stay free of overlap once they are written down.

The core may leave a pair clear by less than a spreadsheet's rounding, or than a trip to degrees and back. Padding the
radii by that much cures it, but also parts circles that only touch, and spoils an exact fit in a container. So a small
layout is first tried with no padding, and every result is checked as it will be written.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from jostle._containers.shapes import Container
from jostle._neighbours.overlapping import any_overlap, survey
from jostle._projection import OffTheMap, Projection
from jostle._results import Layout
from jostle._tables.digits import last_digit, rounded, uncertainty
from jostle._types import Floats, Mask

_SMALL = 10_000  # circles; up to here a second solve is not felt
_ROOM = (4, 100, 10_000, 0)  # times the error of writing, in each further attempt
_DIGITS_ROOM = 5e-14  # of the coordinates' size: twice what rounding both to 15 digits can do, and a little more
DEGREES_ROOM = 1e-5  # metres: the same for degrees
_WORST_ROUND_TRIP = 1.0  # in the projection's unit; near a pole, Mercator's degrees are too coarse to do better


@dataclass(frozen=True)
class Setting:
    """What stays the same between attempts."""

    xy: Floats
    r: Floats
    gap: float
    within: Container | None
    pinned: Mask | None = None
    projection: Projection | None = None
    homes: Floats | None = None
    """In the table's units. A coordinate that does not move keeps exactly this value."""


@dataclass(frozen=True)
class Written:
    layout: Layout
    coordinates: Floats
    """In the table's units."""


def _total(xy: Floats) -> Floats:
    return np.abs(xy[:, 0]) + np.abs(xy[:, 1])


def _first_padding(setting: Setting) -> Floats:
    xy, r, gap, within = setting.xy, setting.r, setting.gap, setting.within
    if len(r) <= _SMALL or not any_overlap(xy, r, gap, within):
        return np.zeros(len(r))
    bounds = np.abs(within.bounds if within else [0.0])
    travel = 2 * np.sqrt(np.square(r + gap).sum()) + bounds[np.isfinite(bounds)].max(initial=0)
    return _DIGITS_ROOM * (_total(xy) + travel) + (DEGREES_ROOM if setting.projection else 0)


def _coordinates(layout: Layout, setting: Setting) -> Floats:
    now, before = layout.xy, layout.home
    if setting.projection:
        now, before = setting.projection.to_degrees(now), setting.projection.to_degrees(before)
    return rounded(now) if setting.homes is None else np.where(now == before, setting.homes, rounded(now))


def _read_back(layout: Layout, coordinates: Floats, projection: Projection | None) -> Floats:
    if projection is None:
        return coordinates
    xy = projection.to_plane(coordinates)
    if not (np.abs(xy - layout.xy) < _WORST_ROUND_TRIP).all():
        raise OffTheMap(
            f"circles were pushed off the edge of the map in {projection.name}; make them smaller, or change --crs"
        )
    return xy


def _reach(shift: Floats, coordinates: Floats, xy: Floats, projection: Projection | None) -> Floats:
    """How far on the plane a shift of the written coordinates, either way, can take each circle."""
    if projection is None or not shift.any():
        return _total(shift)
    return 2 * _total(projection.to_plane(coordinates - np.copysign(shift, coordinates)) - xy)


def _is_clean(xy: Floats, r: Floats, setting: Setting) -> bool:
    gap, within, pinned = setting.gap, setting.within, setting.pinned
    if pinned is None:
        return not any_overlap(xy, r, gap, within)
    found = survey(xy, r, gap, within, worst=0).count
    return not found or found == survey(xy[pinned], r[pinned], gap, within, worst=0).count


def solve_for_writing(solve: Callable[[Floats], Layout], setting: Setting) -> Written:
    """Call `solve(radii)` until its result survives being written."""
    padding = _first_padding(setting)
    is_solid = setting.r + setting.gap > 0  # points may share a spot, and the circles beside them leave room for both
    for room in _ROOM:
        padding *= is_solid
        attempt = solve(setting.r + padding)
        r = setting.r if attempt.scale == 1 else rounded(setting.r * attempt.scale * (1 - 1e-14))
        coordinates = _coordinates(attempt, setting)
        xy = _read_back(attempt, coordinates, setting.projection)
        doubt = uncertainty(r) + _reach(uncertainty(coordinates), coordinates, xy, setting.projection)
        error = doubt + _total(xy - attempt.xy)
        if (2 * error <= padding * attempt.scale).all() or _is_clean(xy, r + doubt * is_solid, setting):
            return Written(Layout(attempt.xy, r, attempt.moved, attempt.scale, attempt.home), coordinates)
        digit = last_digit(r) + _reach(last_digit(coordinates), coordinates, xy, setting.projection)
        padding = room * (error + digit) / attempt.scale
    raise ValueError("the circles are too small for 15 digits of their coordinates; move the origin nearer to them")
