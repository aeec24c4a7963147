"""Checks of what users pass to a world, or write into its arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from jostle._circles import Sign, check_values, number, per_circle, pinned_mask, points
from jostle._live.bodies import SMALLEST
from jostle._live.state import Circles
from jostle._types import Floats, Ints, Mask, Point

EVERY_LAYER = 0xFFFFFFFF
_LOWEST_BITS = ~(1 << 31)


def as_point(name: str, value: Any) -> Point:
    try:
        x, y = value
    except TypeError, ValueError:
        raise ValueError(f"{name} must be (x, y), but is {value!r:.80}") from None
    return number(name, x), number(name, y)


def is_one_point(value: Any) -> bool:
    flat = hasattr(value, "__len__") and getattr(value, "ndim", 1) == 1
    return flat and len(value) == 2 and not hasattr(next(iter(value)), "__len__")


# These give one value for all as it is, since making an array of it would be most of the time that `add` takes.


def numbers(name: str, values: Any, count: int, sign: Sign = "not negative") -> Floats | float:
    return number(name, values, sign) if isinstance(values, (int, float)) else per_circle(name, values, count, sign)


def velocities(velocity: Any, count: int) -> Floats | Point | float:
    """Given as None, as one (x, y) or as `count`."""
    if velocity is None or is_one_point(velocity):
        return 0.0 if velocity is None else as_point("velocity", velocity)
    velocity = points("velocity", velocity)
    if len(velocity) != count:
        raise ValueError(f"velocity must be (x, y) or have {count} rows like xy, but has {len(velocity)}")
    return velocity


def refuse(name: str, values: Floats, bad: Mask, rule: str) -> None:
    if bad.any():
        raise ValueError(f"{name} {rule}, but row {bad.argmax()} is {values[bad.argmax()].tolist()}")


def check_circles(circles: Circles) -> None:
    """Raise a ValueError that names the first bad value."""
    check_values("xy", circles.xy)
    check_values("velocity", circles.velocity)
    for name, values in ("r", circles.r), ("mass", circles.mass):
        refuse(name, check_values(name, values, "positive"), values < SMALLEST, f"must be at least {SMALLEST:g}")
    check_values("restitution", circles.restitution, "not negative")
    refuse("restitution", circles.restitution, circles.restitution > 1, "must be at most 1")
    check_values("friction", circles.friction, "not negative")


def bits(name: str, values: ArrayLike, count: int) -> Ints | int:
    """32 bits for each circle. Negative numbers count from the top, so `~2` is every bit but one."""
    if type(values) is int and _LOWEST_BITS <= values <= EVERY_LAYER:
        return values & EVERY_LAYER
    given = np.asarray(values)
    if given.size and (given.dtype.kind not in "iu" or given.min() < _LOWEST_BITS or given.max() > EVERY_LAYER):
        raise ValueError(f"{name} must be whole numbers of 32 bits, but is {values!r:.80}")
    if given.shape not in ((), (count,)):
        raise ValueError(f"{name} must be one number or {count}, one for each circle, but has shape {given.shape}")
    return given.astype(np.uint32)


def pin_flags(pinned: Any, count: int) -> Mask | bool:
    """As `pinned_mask`, but a lone 0 or 1 is one value for all, as in a world's other arrays, and not a row."""
    return bool(pinned) if isinstance(pinned, (int, np.integer)) and pinned in (0, 1) else pinned_mask(pinned, count)


def _bits_of_one(name: str, value: Any) -> int:
    found = bits(name, value, 1)
    return found if isinstance(found, int) else found.item()


def layers_asked(mask: int | None) -> int | None:
    return None if mask is None else _bits_of_one("mask", mask)


def write(circles: Circles, name: str, value: Any, where: Any) -> None:
    """Shapes and types are checked now, and values at the next step, as for a write to the array itself."""
    array = getattr(circles, name)
    if name in ("layer", "mask"):
        value = bits(name, value, len(array)) if where is ... else _bits_of_one(name, value)
    elif name == "pinned" and where is ...:
        value = pin_flags(value, len(array))
    try:
        given = np.asarray(value)
        if given.dtype.kind not in "biufO" or (given.dtype == object and None in given.flat):
            raise TypeError
        array[where] = given.astype(array.dtype, copy=False)
    except TypeError, ValueError, OverflowError:
        raise ValueError(f"{name} takes numbers of shape {np.shape(array[where])}, not {value!r:.80}") from None
