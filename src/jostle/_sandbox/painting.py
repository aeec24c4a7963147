"""Smooth circles, painted straight into the window's pixels. A pygame call for each would take a whole frame."""

from itertools import pairwise

import numpy as np

from jostle._jit import inline, kernel
from jostle._threads import run_all
from jostle._types import Floats, Ints

_SMALLEST = 0.6  # pixels; a smaller circle is drawn this large, so that it shows
_CHANNELS = 0xFF00FF00FF  # blue, red and green, each with a byte of room to be multiplied in
_FEW = 2000  # circles; more are painted in bands, a thread to each
_BANDS = 4


@inline
def _spread(colour: int) -> int:
    return (colour | colour * 2**24) & _CHANNELS


@inline
def _blended(under: int, over: int, cover: int) -> int:
    """Mix a 0xRRGGBB colour with a spread one. `cover` runs from 0 to 256."""
    mixed = (over * cover + _spread(under & 0xFFFFFF) * (256 - cover)) >> 8 & _CHANNELS
    return mixed | mixed >> 24


@inline
def _span(centre: float, reach: float, low: float, high: float) -> tuple[int, int]:
    """The pixels whose middles lie within `reach` of `centre`."""
    return int(min(max(centre - reach + 0.5, low), high)), int(min(max(centre + reach + 0.5, low), high))


@inline
def _cover(squared: float, radius: float) -> int:
    """From 0 at half a pixel outside a circle to 256 at half a pixel inside, given the squared distance."""
    return int(min(max(((radius + 0.5) ** 2 - squared) * (128 / radius), 0.0), 256.0))


@kernel
def _paint_band(pixels: Ints, xy: Floats, r: Floats, colours: Ints, stroke: float, low: float, high: float) -> None:
    for k in range(len(r)):
        x, y, outer, colour = xy[k, 0], xy[k, 1], max(r[k], _SMALLEST), _spread(colours[k])
        top, bottom = _span(y, outer + 0.5, low, high)
        if top == bottom:
            continue
        (left, right), inner = _span(x, outer + 0.5, 0.0, pixels.shape[1]), outer - stroke
        for row in range(np.uint64(top), np.uint64(bottom)):
            dy, column = np.int64(row) + 0.5 - y, left
            while column < right:
                dx = column + 0.5 - x
                cover = _cover(dx * dx + dy * dy, outer)
                if inner > 0.5:
                    hollow = _cover(dx * dx + dy * dy, inner)
                    cover = max(cover - hollow, 0)
                    if hollow == 256 and dx < -1:  # jump over the hole
                        column = int(min(x - dx - 1, right))
                        continue
                pixels[row, np.uint64(column)] = _blended(pixels[row, np.uint64(column)], colour, cover)
                column += 1


def paint(pixels: Ints, xy: Floats, r: Floats, colours: Ints, stroke: float) -> None:
    """Paint rings `stroke` pixels thick into (height, width) pixels. An infinite stroke fills them."""
    borders = np.linspace(0, len(pixels), 2 if len(r) < _FEW else _BANDS + 1).round()
    run_all(lambda band: _paint_band(pixels, xy, r, colours, stroke, *band), list(pairwise(borders))[::-1])
