"""Small pieces of plane geometry that kernels share."""

import math

import numpy as np

from jostle._jit import inline, kernel
from jostle._types import Floats, Point

OPEN = (0.0, 0.0)  # the period of a plane that does not repeat
EPSILON = 2.0**-52  # one ulp, relative to the value, at most
CLOSE_CALL, UNDERFLOW = 16 * EPSILON, 1e-300  # squared distances this near, relatively or absolutely, may be misjudged
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))  # its multiples spread evenly round a circle


@inline
def nearest_image(dx: float, dy: float, period: Point) -> Point:
    """The shortest offset that equals (dx, dy) on a plane that repeats with `period`."""
    if period[0] > 0:
        return dx - period[0] * np.rint(dx / period[0]), dy - period[1] * np.rint(dy / period[1])
    return dx, dy


@inline
def wrapped(value: float, period: float) -> float:
    """`value` brought into [0, period), or left alone when the period is 0."""
    if period == 0 or 0 <= value < period:
        return value
    value = np.fmod(value, period)
    value += period * (value < 0)
    return value if value < period else 0.0


@kernel
def wrap_in_place(xy: Floats, period: Point) -> None:
    for i in range(len(xy)):
        xy[i, 0], xy[i, 1] = wrapped(xy[i, 0], period[0]), wrapped(xy[i, 1], period[1])


def wrap(xy: Floats, period: Point) -> Floats:
    """Points brought into the period's rectangle. On an open plane, the same array."""
    if period != OPEN:
        xy = xy.copy()
        wrap_in_place(xy, period)
    return xy


@inline
def closer_than(dx: float, dy: float, reach: float) -> bool:
    """Exactly `np.hypot(dx, dy) < reach`: the one test of overlap. Only close calls pay for hypot."""
    slack = dx * dx + dy * dy - reach * reach
    if abs(slack) > CLOSE_CALL * reach * reach + UNDERFLOW:
        return slack < 0
    return math.hypot(dx, dy) < reach


@inline
def tie_direction(i: int, j: int) -> Point:
    """A repeatable unit vector along which circles i and j part when they share a centre."""
    angle = GOLDEN_ANGLE * (i + 2 * j)
    return math.cos(angle), math.sin(angle)
