"""The 15 significant digits that a spreadsheet keeps."""

from collections.abc import Callable
from functools import wraps

import numpy as np

from jostle._threads import run_ranges
from jostle._types import Floats

_DIGITS = 15
_WIDEST = 300  # decimal exponent, either way
_POWERS = np.array([float(f"1e{exponent}") for exponent in range(-_WIDEST, _WIDEST + 1)])


def _in_shares(function: Callable[[Floats], Floats]) -> Callable[[Floats], Floats]:
    """Run an elementwise function on threads, in pieces whose temporaries stay in the cache."""

    @wraps(function)
    def shared(values: Floats) -> Floats:
        out = np.empty(values.shape)
        run_ranges(lambda start, stop: np.copyto(out[start:stop], function(values[start:stop])), len(values))
        return out

    return shared


def _scale(values: Floats) -> Floats:
    """The power of ten that puts each value's last kept digit in the ones' place."""
    with np.errstate(divide="ignore"):
        index = np.log10(np.abs(values))
    np.subtract(_WIDEST + _DIGITS - 1, np.floor(index, out=index), out=index)
    return _POWERS[np.fmin(np.fmax(index, 0, out=index), 2 * _WIDEST, out=index).astype(np.intp)]


@_in_shares
def rounded(values: Floats) -> Floats:
    """The nearest numbers of 15 digits. Outside 1e-8 to 1e15 they may be an ulp off, as powers of ten are."""
    scale = _scale(values)
    return np.rint(values * scale) / scale


def last_digit(values: Floats) -> Floats:
    """What one in the last kept digit is worth."""
    return 1 / _scale(values)


@_in_shares
def uncertainty(values: Floats) -> Floats:
    """How far a spreadsheet may shift each value, whether it rounds or cuts: zero for one that is short enough."""
    scale = _scale(values)
    return (np.rint(values * scale) / scale != values) / scale
