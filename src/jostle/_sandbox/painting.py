"""Smooth circles, painted straight into the window's pixels. A pygame call for each would take a whole frame."""

import math

import numpy as np

from jostle._jit import inline, kernel
from jostle._types import Floats, Ints

_SMALLEST = 0.6  # pixels; a smaller circle is drawn this large, so that it shows


@inline
def _blended(under: int, over: int, cover: int) -> int:
    """Mix two 0xRRGGBB colours, red and blue in one multiplication. `cover` runs from 0 to 256."""
    red_blue = ((over & 0xFF00FF) * cover + (under & 0xFF00FF) * (256 - cover)) >> 8 & 0xFF00FF
    return red_blue | ((over & 0xFF00) * cover + (under & 0xFF00) * (256 - cover)) >> 8 & 0xFF00


@inline
def _span(centre: float, reach: float, size: int) -> tuple[int, int]:
    """The pixels whose middles lie within `reach` of `centre`."""
    return np.uint64(min(max(centre - reach + 0.5, 0.0), size)), np.uint64(min(max(centre + reach + 0.5, 0.0), size))


@kernel
def paint(pixels: Ints, xy: Floats, r: Floats, colours: Ints, stroke: float) -> None:
    """Paint rings `stroke` pixels thick into (height, width) pixels. An infinite stroke fills them."""
    height, width = pixels.shape
    for k in range(len(r)):
        x, y, outer, colour = xy[k, 0], xy[k, 1], max(r[k], _SMALLEST) + 0.5, np.int64(colours[k])
        (left, right), (top, bottom) = _span(x, outer, width), _span(y, outer, height)
        for row in range(top, bottom):
            dy = row + 0.5 - y
            for column in range(left, right):
                dx = column + 0.5 - x
                depth = outer - math.sqrt(dx * dx + dy * dy)
                cover = min(max(min(depth, stroke + 1 - depth), 0.0), 1.0)
                pixels[row, column] = _blended(np.int64(pixels[row, column]), colour, int(cover * 256))
