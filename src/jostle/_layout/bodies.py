"""Copy a crowd into grid order for the sweeps, and read their results."""

import math

import numpy as np

from jostle._containers.walls import Walls, confine, is_clear, rounding_of
from jostle._geometry import nearest_image
from jostle._jit import inline, int64, kernel, uint32, uint64
from jostle._layout.crowd import Crowd
from jostle._layout.sweeps import (
    ANCHOR,
    GIVE,
    LANES,
    LAST_SHIFT,
    PER_REACH,
    PUSH,
    SHARE,
    SHIFT,
    Bodies,
    Patch,
    R,
    Singles,
    X,
    Y,
)
from jostle._neighbours.pairs import share_of
from jostle._types import Floats, Ints, Mask

_UNEVEN = 6.0  # the ratio of masses at which the lighter circle can be trapped


@inline
def _skin_of(r: float, gap: float, skin: float, unit: float) -> float:
    """Large circles get no more than typical ones."""
    return skin * min(r + gap / 2, unit)


@kernel
def add_skins(r: Floats, gap: float, skin: float, unit: float, out: Floats) -> None:
    for i in range(len(r)):
        out[i] = r[i] + _skin_of(r[i], gap, skin, unit)


@kernel
def load(crowd: Crowd, ways: Singles, levels: np.ndarray, share: int, ranges: Ints, bodies: Bodies) -> None:
    """Load one share's circles, noting its ranges. With no `ways` to anchors, each is anchored where it is."""
    state, anchor, xy = bodies.state, bodies.motion[ANCHOR], crowd.xy
    for level in range(len(levels)):
        start, stop = share_of(levels[level], share, len(ranges))
        ranges[share, level, 0], ranges[share, level, 1] = start, stop
        for k in range(uint64(start), uint64(stop)):
            row = uint32(bodies.order[k])
            state[k, X], state[k, Y], state[k, R], state[k, GIVE] = (
                xy[row, 0],
                xy[row, 1],
                crowd.r[row],
                crowd.give[row],
            )
            if len(ways):
                anchor[2 * int64(k)], anchor[2 * int64(k) + 1] = ways[row, 0], ways[row, 1]


@kernel
def store(bodies: Bodies, walls: Walls | None, ranges: Ints, xy: Floats) -> float:
    """Add the shifts to the positions and clear them. Returns the longest, in its circle's skin."""
    state, shift, last, anchor = bodies.state, bodies.motion[SHIFT], bodies.motion[LAST_SHIFT], bodies.motion[ANCHOR]
    drift = 0.0
    for run in range(len(ranges)):
        for k in range(ranges[run, 0], ranges[run, 1]):
            row, dx, dy = uint32(bodies.order[k]), shift[2 * k], shift[2 * k + 1]
            shift[2 * k] = shift[2 * k + 1] = last[2 * k] = last[2 * k + 1] = 0
            squared = np.float64(dx) * dx + np.float64(dy) * dy
            if not 0 < squared < 1e60 or state[k, GIVE] == 0:  # radii too far apart for single precision overflow it
                continue
            anchor[2 * k], anchor[2 * k + 1] = anchor[2 * k] - dx, anchor[2 * k + 1] - dy
            x, y = state[k, X] + dx * bodies.unit, state[k, Y] + dy * bodies.unit
            if walls is not None:
                r = state[k, R] + rounding_of(walls)  # or a point might come to rest on a wall, an ulp outside
                if not is_clear(walls, x, y, r * (1 + 1e-9)):
                    x, y = confine(walls, x, y, r)
            xy[row, 0], xy[row, 1] = state[k, X], state[k, Y] = x, y
            drift = max(
                drift, math.sqrt(squared) * bodies.unit / _skin_of(state[k, R], bodies.gap, bodies.skin, bodies.unit)
            )
    return drift


def ways_to(anchors: Floats, crowd: Crowd, unit: float) -> Singles:
    """The way from each circle to its anchor, in units."""
    ways = np.empty(anchors.shape, np.float32)
    _write_ways(anchors, crowd.without_walls(), 1 / unit, ways)
    return ways


@kernel
def _write_ways(anchors: Floats, crowd: Crowd, per_unit: float, ways: Singles) -> None:
    for i in range(len(ways)):
        dx, dy = nearest_image(anchors[i, 0] - crowd.xy[i, 0], anchors[i, 1] - crowd.xy[i, 1], crowd.period)
        ways[i, 0], ways[i, 1] = _bounded(dx * per_unit), _bounded(dy * per_unit)


@inline
def _bounded(units: float) -> float:
    return min(max(units, -1e9), 1e9)


@kernel
def read_ways(bodies: Bodies, start: int, stop: int, out: Singles) -> None:
    for k in range(start, stop):
        for axis in range(2):
            out[uint32(bodies.order[k]), axis] = _bounded(bodies.motion[ANCHOR, 2 * k + axis])


@kernel
def list_by_wall(bodies: Bodies, walls: Walls, heat: Ints, ranges: Ints, out: Ints) -> int:
    """List the circles that could get to a wall within a round."""
    state, count = bodies.state, 0
    for run in range(len(ranges)):
        for k in range(ranges[run, 0], ranges[run, 1]):
            if heat[k] and state[k, GIVE] > 0:
                out[count], skin = k, _skin_of(state[k, R], bodies.gap, bodies.skin, bodies.unit)
                count += not is_clear(walls, state[k, X], state[k, Y], state[k, R] + 4 * skin)
    return count


@kernel
def mark_wedged(bodies: Bodies, patch: Patch, wedge: float, marks: Mask) -> None:
    """Mark each light circle that a heavy one pushes by more than `wedge` of its radius."""
    terms = patch.terms
    for batch in range(len(terms)):
        for lane in range(LANES):
            share, push = terms[batch, SHARE, lane], terms[batch, PUSH, lane]
            if (push > 0) & (abs(share - 0.5) > _UNEVEN / (1 + _UNEVEN) - 0.5):
                light = patch.ends[batch, int64(share < 0.5), lane]
                radius = bodies.state[light, R] + bodies.gap / 2
                marks[light] |= push * bodies.unit > wedge * radius * terms[batch, PER_REACH, lane]
