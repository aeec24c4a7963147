"""Carry circles along the flow that a pressure drives.

In a cell, the flux on each axis changes linearly from one face to the other, and the area held changes linearly in
time. A circle moves at flux / area. Counted in `tau`, with d(tau) = d(time) / area, its flux on each axis grows
exponentially, which gives its path through the cell in closed form (Pollock's method). The map keeps area exactly,
however thin the crowd, and crosses an empty cell in no time at all.
"""

import math

from jostle._jit import inline, int64, kernel
from jostle._layout.spreading.cells import AREA, DOWN, LEFT, NOWHERE, RIGHT, ROOM, UP, Cells
from jostle._layout.spreading.pressure import outflow
from jostle._threads import run_ranges
from jostle._types import Floats, Ints, Mask

_MOST_CROSSINGS = 10_000
_FRONT = 0.5  # the density at which a crowd enters a cell with room to spare; exactly, it would thin out to fill it


@inline
def _log_ratio(u: float) -> float:
    """log(1 + u) / u"""
    return 1 - u * (1 / 2 - u * (1 / 3 - u / 4)) if abs(u) < 0.1 else math.log(1 + u) / u


@inline
def _exp_ratio(u: float) -> float:
    """(exp(u) - 1) / u"""
    return 1 + u * (1 / 2 + u * (1 / 6 + u / 24)) if abs(u) < 0.2 else (math.exp(min(u, 300.0)) - 1) / u


@inline
def _exit(place: float, flux: float, low: float, high: float) -> float:
    """The tau at which a circle leaves its cell on one axis, given the flux at the circle and at the two faces."""
    face, distance = (high, 1 - place) if flux > 0 else (low, -place)
    return distance / flux * _log_ratio(face / flux - 1) if face * flux > 0 else math.inf


def carry(cells: Cells, level: int, holder: Ints, places: Floats, xy: Floats, calm: Mask) -> float:
    """Move circles from their `places` in their cells. Returns the longest trip, in cells."""
    return max(run_ranges(lambda a, b: _carry(cells, level, holder[a:b], places[a:b], xy[a:b], calm[a:b]), len(xy)))


@kernel
def _carry(cells: Cells, level: int, holder: Ints, places: Floats, xy: Floats, calm: Mask) -> float:
    longest = 0.0
    for i in range(len(xy)):
        cell, x, y = int64(holder[i]), places[i, 0], places[i, 1]
        time, trip_x, trip_y = 0.0, 0.0, 0.0
        for _ in range(_MOST_CROSSINGS):
            pressure, area = cells.pressure[cell], cells.values[cell, AREA]
            left, right = -outflow(cells, cell, LEFT), outflow(cells, cell, RIGHT)
            down, up = -outflow(cells, cell, DOWN), outflow(cells, cell, UP)
            flux_x, flux_y = left + (right - left) * x, down + (up - down) * y
            if flux_x == 0 and flux_y == 0:
                break
            gain = left - right + down - up
            held = max(area + gain * time, 1e-6 * abs(gain), 1e-9)
            if pressure == 0:
                held = max(held, _FRONT * cells.values[cell, ROOM])
            finish = (1 - time) / held * _log_ratio(max(gain * (1 - time) / held, -0.999999))
            exit_x, exit_y = _exit(x, flux_x, left, right), _exit(y, flux_y, down, up)
            tau = min(finish, exit_x, exit_y)
            dx, dy = flux_x * tau * _exp_ratio((right - left) * tau), flux_y * tau * _exp_ratio((up - down) * tau)
            x, y, trip_x, trip_y = min(max(x + dx, 0.0), 1.0), min(max(y + dy, 0.0), 1.0), trip_x + dx, trip_y + dy
            if tau == finish:
                break
            time += held * tau * _exp_ratio(gain * tau)
            if tau == exit_x:
                cell, x = int64(cells.links[cell, RIGHT if flux_x > 0 else LEFT]), 0.0 if flux_x > 0 else 1.0
            else:
                cell, y = int64(cells.links[cell, UP if flux_y > 0 else DOWN]), 0.0 if flux_y > 0 else 1.0
            if cell == NOWHERE or time >= 1:
                break
        xy[i, 0] += trip_x * cells.frame.size[0] * (1 << level)
        xy[i, 1] += trip_y * cells.frame.size[1] * (1 << level)
        calm[i] &= trip_x == 0 and trip_y == 0
        longest = max(longest, abs(trip_x), abs(trip_y))
    return longest
