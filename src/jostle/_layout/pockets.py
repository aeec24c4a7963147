"""The parts of a large crowd that surround its last overlaps, as a small crowd of their own."""

import numpy as np

from jostle._geometry import wrapped
from jostle._jit import inline, kernel, uint64
from jostle._layout.crowd import Crowd
from jostle._neighbours.cells import cell_of
from jostle._types import Ints

_AWAY, _RIM, _INSIDE = range(3)
_TABLE_BITS = 22  # cells that share a slot only make a pocket where none is needed


def pockets_round(crowd: Crowd, troubled: Ints, width: float) -> tuple[Ints, Crowd]:
    """The rows and a copy of the circles within about `width` of the troubled ones, in a rim of pinned circles."""
    zones = np.empty(len(crowd.r), np.int8)
    _zone(crowd.without_walls(), troubled, 1 / width, np.zeros(2**_TABLE_BITS, np.int8), zones)
    rows = np.flatnonzero(zones)
    pockets = crowd.take(rows)
    pockets.give[zones[rows] == _RIM] = 0
    return rows, pockets


@inline
def district_of(crowd: Crowd, i: int, per_width: float, right: int, up: int, slots: int) -> int:
    """The slot of the square that holds circle i, or of one beside it. `slots` is a power of two."""
    column = cell_of(wrapped(crowd.xy[i, 0], crowd.period[0]), per_width) + right
    row = cell_of(wrapped(crowd.xy[i, 1], crowd.period[1]), per_width) + up
    return uint64(row * 8269 + column & slots - 1)


@kernel
def _zone(crowd: Crowd, troubled: Ints, per_width: float, table: Ints, zones: Ints) -> None:
    for k in range(len(troubled)):
        for up in range(-2, 3):
            for right in range(-2, 3):
                slot = district_of(crowd, troubled[k], per_width, right, up, len(table))
                table[slot] = max(table[slot], _RIM if max(abs(up), abs(right)) == 2 else _INSIDE)
    for i in range(len(zones)):
        zones[i] = table[district_of(crowd, i, per_width, 0, 0, len(table))]
        if (2 * crowd.r[i] + crowd.gap) * per_width > 1:  # so large a circle may reach in from anywhere
            zones[i] = _RIM
    for k in range(len(troubled)):
        zones[troubled[k]] = _INSIDE
