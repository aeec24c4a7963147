"""The one door for input: checks it, and gives kernels contiguous, writable float64 arrays.

An array that is already in that form is passed through uncopied, so nothing may write to these results.
"""

import math
import operator
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from jostle._jit import kernel
from jostle._types import Floats, Mask

LARGEST = 1e150  # squared lengths must not overflow
MOST_CIRCLES = 100_000_000  # row numbers are 32-bit

type Sign = Literal["any", "not negative", "positive"]
_LOWEST = {"any": -LARGEST, "not negative": 0.0, "positive": math.ulp(0.0)}
_FLOAT = np.dtype(np.float64)


@kernel
def first_outside(values: Floats, lowest: float, highest: float) -> int:
    """The index of the first value that is NaN or out of range, or -1."""
    fine = 0
    for i in range(len(values)):  # no early exit, so that it vectorises
        fine += (values[i] >= lowest) & (values[i] <= highest)
    if fine < len(values):
        for i in range(len(values)):
            if not lowest <= values[i] <= highest:
                return i
    return -1


def _complaint(value: float, sign: Sign) -> str:
    if not math.isfinite(value):
        return "must be finite"
    if abs(value) > LARGEST:
        return f"must be at most {LARGEST:g} in size"
    return "must be positive" if sign == "positive" else "must not be negative"


def _floats(name: str, values: Any) -> Floats:
    if type(values) is np.ndarray and values.dtype is _FLOAT and values.flags.carray and values.size <= MOST_CIRCLES:
        return values
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(float), np.nan)
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM" or values is None:
            raise TypeError(f"got {None if values is None else array.dtype}")
        if array.ndim == 0 or len(array) <= MOST_CIRCLES:
            return np.require(array, _FLOAT, ["C", "W", "A", "E"])
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must hold real numbers: {error}") from None
    raise ValueError(f"{name} has {len(array):,} rows, and the limit is {MOST_CIRCLES:,}")


def check_values(name: str, values: Floats, sign: Sign = "any") -> Floats:
    """Raise a ValueError that names the first bad row of a contiguous array."""
    bad = first_outside(values.ravel(), _LOWEST[sign], LARGEST)
    if bad >= 0:
        row = bad * len(values) // values.size
        shown = values[row].tolist() if values.ndim == 1 else tuple(values[row].tolist())
        raise ValueError(f"{name} {_complaint(values.flat[bad], sign)}, but row {row} is {shown}")
    return values


def points(name: str, values: ArrayLike, checked: bool = True) -> Floats:
    """An (n, 2) array of finite numbers. If not `checked`, the caller sees to the values."""
    array = _floats(name, values)
    if array.ndim != 2 or array.shape[1] != 2:
        if array.shape != (0,):
            raise ValueError(f"{name} must have shape (n, 2), but has shape {array.shape}")
        return np.empty((0, 2))
    return check_values(name, array) if checked else array


def number(name: str, value: Any, sign: Sign = "any") -> float:
    """One finite number."""
    try:
        result = float(value)
    except TypeError, ValueError, OverflowError:
        raise ValueError(f"{name} must be one number, but is {value!r}") from None
    if not _LOWEST[sign] <= result <= LARGEST:
        raise ValueError(f"{name} {_complaint(result, sign)}, but is {result}")
    return result


def whole_number(name: str, value: Any) -> int:
    """One whole number that is not negative."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not hasattr(value, "__index__") or value < 0:
        raise ValueError(f"{name} must be a whole number, 0 or more, but is {value!r}")
    return operator.index(value)


def per_circle(name: str, values: ArrayLike, count: int, sign: Sign = "not negative", checked: bool = True) -> Floats:
    """One number for each of `count` circles, given as one number or as `count`."""
    if not isinstance(values, (int, float)):
        array = _floats(name, values)
        if array.shape == (count,):
            return check_values(name, array, sign) if checked else array
        if array.ndim:
            raise ValueError(f"{name} must be one number or {count}, one for each circle, but has shape {array.shape}")
    filled = np.empty(count)
    filled.fill(number(name, values, sign))
    return filled


def pinned_mask(pinned: ArrayLike | None, count: int) -> Mask:
    """A mask, given as a mask, as row numbers or as None."""
    mask = np.zeros(count, np.bool_)
    if pinned is None:
        return mask
    given = np.asarray(sorted(pinned) if isinstance(pinned, (set, frozenset)) else pinned)
    if given.dtype == object:
        given = np.asarray(given.tolist())
    if given.dtype == np.bool_:
        if given.shape not in ((), (count,)):
            raise ValueError(f"pinned must have one entry for each of {count} circles, but has shape {given.shape}")
        return mask | given
    if given.size == 0:
        return mask
    if given.dtype.kind not in "iu" or given.ndim > 1:
        raise ValueError(f"pinned must be a boolean mask or whole row numbers, but is {given.dtype} of {given.shape}")
    rows = given.ravel().astype(np.int64)
    outside = (rows < -count) | (rows >= count)
    if outside.any():
        raise ValueError(f"pinned names row {rows[outside][0]}, but there are {count} circles")
    mask[rows] = True
    if mask.sum() < len(rows):
        repeated = np.bincount(rows % count).argmax()
        raise ValueError(f"pinned repeats row {repeated}; if it is a 0/1 mask, pass it as booleans")
    return mask
