"""Free circles that a polygon has trapped, on an island or in narrows, where no amount of pushing would."""

import numpy as np

from jostle._layout.crowd import Crowd
from jostle._layout.holes import through_container
from jostle._layout.scouting import house, scout
from jostle._types import Ints

_FOR_A_PLACE = through_container(200)
_FOR_A_HOLE = through_container(150)._replace(settle_for_less=True)
_HOMELESS = 0.1  # the share of those shed that find no hole, at which the polygon is taken to be full
_LAYERS, _THINNEST = 16, 32  # they go a layer at a time, so that few want the same hole and a full polygon shows early


def bring_inside(crowd: Crowd) -> None:
    """As `keep_inside`, and a circle too wide for its part of a polygon goes to the nearest part that holds it."""
    all_inside = crowd.keep_inside(checked=crowd.in_polygon)
    if crowd.in_polygon and not all_inside:
        misfits = crowd.take(rows := np.flatnonzero(crowd.outside()))
        scout(misfits, misfits.board(rows=rows[:0]), np.arange(len(rows)), _FOR_A_PLACE)
        crowd.xy[rows] = misfits.xy


def shed(crowd: Crowd, troubled: Ints, levels: np.ndarray) -> bool:
    """Move the lighter half of these circles to holes, however far. Says whether there was room for most."""
    bring_inside(crowd)
    rows = troubled[np.lexsort((troubled, crowd.give[troubled]))[len(troubled) // 2 :]]
    board = crowd.board(levels=levels, rows=np.delete(np.arange(len(crowd.r)), rows))
    spare, layers = _HOMELESS * len(rows) + 2, min(len(rows) // _THINNEST + 1, _LAYERS)
    for layer in range(layers):
        spare -= house(crowd, board, board, rows[layer::layers].copy(), _FOR_A_HOLE)[0]
        if spare < 0:
            return False
    return True
