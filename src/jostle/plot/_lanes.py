"""The marker size at which a swarm's lanes are just full.

`shrink=True` would search for the very largest size, with a dozen layouts at every draw. A picture needs only one
that looks full: estimate it, lay the lanes out with no walls, and narrow whatever sticks out. Narrowing a lane and its
markers by one factor makes no overlap, since no distance shrinks by more than the radii do.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jostle._layout.separating import separate
from jostle._types import Floats

_COVER = 0.8  # of a swarm's widest part
_NEAR = 1.12  # a lane within this factor of full is left as it is
_RESPONSE = 0.6  # a lane's width grows with the markers' size where values tie, and with its square where they do not
_ESTIMATES = 6
_LAYOUTS = 3


class Lane(NamedTuple):
    values: Floats  # sorted; in points, as are the others
    r: Floats
    width: float
    earlier: Floats | None  # the places across it in the last frame


def _places(lane: Lane, scale: float) -> Floats:
    guess = None if lane.earlier is None else np.c_[lane.earlier, lane.values]
    return separate(np.outer(lane.values, (0, 1)), lane.r * scale, along="x", guess=guess).xy[:, 0]


def _estimated_room(lane: Lane, scale: float) -> float:
    """The lane's width over that of its swarm, from the most marker area in a band one marker high."""
    band = 2 * scale * np.square(lane.r).sum() / lane.r.sum()
    area = np.append(0, np.pi * np.square(scale * lane.r).cumsum())
    most = (area[np.searchsorted(lane.values, lane.values + band)] - area[:-1]).max()
    return float(lane.width * _COVER * band / most)


def _estimated_scale(lanes: Sequence[Lane]) -> float:
    scale = 1.0
    for _ in range(_ESTIMATES):
        room = min(_estimated_room(lane, scale) for lane in lanes)
        scale *= room**_RESPONSE
        if scale >= 1:
            break
    return 1.0 if scale * _NEAR > 1 else scale  # only a layout can tell whether a nearly full lane is full


def fill_lanes(lanes: Sequence[Lane]) -> tuple[list[Floats], float]:
    """Each marker's place across its lane, and one scale for all markers, so that their sizes stay comparable."""
    if not lanes:
        return [], 1.0
    scale = _estimated_scale(lanes)
    for remaining in reversed(range(_LAYOUTS)):
        places = [_places(lane, scale) for lane in lanes]
        room = min(lane.width / 2 / (np.abs(x) + lane.r * scale).max() for lane, x in zip(lanes, places, strict=True))
        if not remaining or (room * _NEAR > 1 and (scale == 1 or room < _NEAR)):
            break
        scale = min(1.0, scale * room**_RESPONSE)
    narrowing = min(1.0, room)
    return [x * narrowing for x in places], scale * narrowing
