"""How hard the user keeps pushing, by changing velocities between steps. A pile bears that as it does gravity."""

from typing import NamedTuple

import numpy as np

from jostle._types import Floats, Ints

_SAMPLE = 32  # circles


class Gauge(NamedTuple):
    """A sample of circles as a step left them."""

    ids: Ints
    velocity: Floats
    kick: float  # what `kick_since` gave before that step


def gauge_of(ids: Ints, velocity: Floats, kick: float) -> Gauge:
    rows = slice(None, None, len(ids) // _SAMPLE + 1)
    return Gauge(ids[rows].copy(), velocity[rows].copy(), kick)


def kick_since(gauge: Gauge, ids: Ints, velocity: Floats) -> float:
    """The median change of velocity. Circles that are gone count as unchanged."""
    rows = np.minimum(ids.searchsorted(gauge.ids), len(ids) - 1)
    with np.errstate(all="ignore"):  # a bad value is for the step to refuse
        kicks = np.hypot(*(velocity[rows] - gauge.velocity).T) * (ids[rows] == gauge.ids)
    kicks.sort()
    return float(kicks[len(kicks) // 2])
