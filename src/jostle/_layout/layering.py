"""A start for circles whose masses are not their areas: the densest keep their places, and the rest lie round them.

Stages go from large to small, so without this a giant would keep its place against any mass of dust.
"""

import math

import numpy as np

from jostle._layout.crowd import Crowd
from jostle._layout.dodging import dodge
from jostle._layout.progress import Tick
from jostle._layout.spreading.spread import spread
from jostle._layout.spreading.survey import Spacing
from jostle._types import Ints, Mask

_STEP = 16.0  # the ratio of mass per area from one layer to the next, unless that makes too many
_MOST_LAYERS = 4
_FLUFF = 1e-3  # of the mass; if it is far thinner than the rest, it gets one layer, however wide its range
_BINS = 8  # to a step, for finding the range of densities that matters
_OUTLIERS = 5  # circles; so few may outweigh much of the rest, which still need layers of their own
_LARGER = 1.5  # times the smallest dense circle; one no larger than this covers no heap
_CELL, _FILL = 4.0, 0.9  # as in `Spacing`; the cell in typical radii
_RIM = 0.15  # of the smaller radius, round each circle that is laid, or the next layer would count on its gaps


def lay_in_layers(crowd: Crowd, heavyweights: Ints, calm: Mask, tick: Tick) -> bool:
    """Spread each layer round the heavyweights and the denser layers. Says whether there was anything to go round."""
    is_held = crowd.give == 0
    is_held[heavyweights] = True
    layers = _layers(crowd, np.flatnonzero(~is_held))
    if len(layers) < 2 and not len(heavyweights):
        return False
    start, laid = crowd.xy.copy(), np.flatnonzero(is_held)
    smallest = _LARGER * float(crowd.r[layers[0]].min())
    board = crowd.board(rows=laid) if crowd.r.max() > smallest else None
    for rows in layers:
        layer, layer_calm = crowd.take(rows), calm[rows]
        if (typical := layer.typical_radius()) > 0:
            fixed = crowd.take(laid)  # a `waste` would give small circles so wide a rim that loose crowds seem full
            fixed.r[:] += _RIM * np.minimum(fixed.r + fixed.gap / 2, typical)
            spread(layer, fixed, Spacing(_CELL * typical, _FILL, 0.0), layer_calm, tick)
        crowd.xy[rows], calm[rows], laid = layer.xy, layer_calm, np.concatenate([laid, rows])
        if board is not None:
            dodge(crowd, board, start, rows, math.inf if rows is layers[0] else smallest, calm)
    crowd.keep_inside()
    return True


def _layers(crowd: Crowd, free: Ints) -> list[Ints]:
    """These rows, densest layer first. Outliers that hold little of the mass or the area join the end layers."""
    radius, give = crowd.r[free] + crowd.gap / 2, crowd.give[free]
    area = np.square(radius / max(radius.max(), 1e-300))
    thinness = np.log(np.maximum(give * area, 1e-300)) / math.log(_STEP)
    bins = (_BINS * (thinness - thinness.min())).astype(np.intp)
    outliers = min(_OUTLIERS, len(give) // 100)
    mass = 1 / np.maximum(give, np.partition(give, outliers)[outliers])
    areas, masses = np.bincount(bins, area).cumsum(), np.bincount(bins, mass).cumsum()
    first = min(areas.searchsorted(0.002 * areas[-1]), masses.searchsorted(0.7 * masses[-1]))
    last, weighty = areas.searchsorted(0.9 * areas[-1]), masses.searchsorted((1 - _FLUFF) * masses[-1])
    has_fluff = bool(last > weighty + _BINS)
    span = (weighty if has_fluff else last) + 1 - first
    count = min(math.ceil(span / _BINS), _MOST_LAYERS - has_fluff)
    ranks = ((bins - first) * count // span).clip(0, count - 1 + has_fluff)
    return [rows for rank in range(count + 1) if len(rows := free[ranks == rank])]
