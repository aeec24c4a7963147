"""The 15 significant digits that a spreadsheet keeps."""

import numpy as np

from jostle._types import Floats

_DIGITS = 15
_WIDEST = 300  # decimal exponent, either way
_POWERS = np.array([float(f"1e{exponent}") for exponent in range(-_WIDEST, _WIDEST + 1)])


def _scale(values: Floats) -> Floats:
    """The power of ten that puts each value's last kept digit in the ones' place."""
    with np.errstate(divide="ignore"):
        index = np.log10(np.abs(values))
    np.subtract(_WIDEST + _DIGITS - 1, np.floor(index, out=index), out=index)
    return _POWERS[index.clip(0, 2 * _WIDEST, out=index).astype(np.intp)]


def rounded(values: Floats) -> Floats:
    """The nearest numbers of 15 digits. Outside 1e-8 to 1e15 they may be an ulp off, as powers of ten are."""
    scale = _scale(values)
    return np.rint(values * scale) / scale


def last_digit(values: Floats) -> Floats:
    """What one in the last kept digit is worth."""
    return 1 / _scale(values)


def uncertainty(values: Floats) -> Floats:
    """How far a spreadsheet may shift each value, whether it rounds or cuts: zero for one that is short enough."""
    scale = _scale(values)
    return (np.rint(values * scale) / scale != values) / scale
