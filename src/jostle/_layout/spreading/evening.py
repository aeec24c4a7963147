"""Even out the circles inside each deep cell, as the flow takes them to be. This is also what breaks ties.

A cell's circles are dealt into upright strips in order of x, then up each strip in order of y, each taking space in
proportion to its area.
"""

import math

import numpy as np

from jostle._jit import inline, int64, kernel, uint64
from jostle._layout.spreading.cells import AREA, PARENT, WALLED, Cells, place_in_cell
from jostle._threads import run_ranges
from jostle._types import Floats, Ints

_DEEP = 2.0  # the cover at which a cell is evened
_DEEP_IN_CHANNEL = 8.0  # or the cover of what walls leave of it; a smooth crowd in a channel is better left as it lies

# A sort key is a group, a place in the cell, and a row number, scrambled so that ties are dealt alternately.
_ROW_BITS, _PLACE_BITS = 27, 5
_SCRAMBLE = int(2**_ROW_BITS * (math.sqrt(5) - 1) / 2) | 1
_UNSCRAMBLE = pow(_SCRAMBLE, -1, 2**_ROW_BITS)


@inline
def _key(group: int, place: float, row: int) -> int:
    return (
        group << _PLACE_BITS | int(place * (2**_PLACE_BITS - 0.5))
    ) << _ROW_BITS | row * _SCRAMBLE & 2**_ROW_BITS - 1


@inline
def _row(key: int) -> int:
    return (key & 2**_ROW_BITS - 1) * _UNSCRAMBLE & 2**_ROW_BITS - 1


@kernel
def _locate(
    cells: Cells, level: int, xy: Floats, holder: Ints, places: Floats, keys: Ints, start: int, stop: int
) -> int:
    """The keys of circles in deep cells are written from `start` on. Returns where they end."""
    end = uint64(start)
    for i in range(uint64(start), uint64(stop)):
        for _ in range(level):
            holder[i] = cells.links[holder[i], PARENT]
        places[i, 0], places[i, 1] = place_in_cell(cells.frame, level, xy[i, 0], xy[i, 1])
        keys[end] = _key(int64(holder[i]), places[i, 0], int64(i))
        deep = min(_DEEP, _DEEP_IN_CHANNEL * (1 - cells.gates[holder[i], WALLED]))
        end += uint64(cells.values[holder[i], AREA] > deep * (1 << 2 * level))
    return int64(end)


@kernel
def _deal(keys: Ints, axis: int, size: float, radius: Floats, places: Floats, xy: Floats) -> None:
    """Space each group of sorted keys evenly along one axis, and rewrite the keys with strips as their groups."""
    start = 0
    while start < len(keys):
        stop, total = start, 1e-300
        while stop < len(keys) and keys[stop] >> _ROW_BITS + _PLACE_BITS == keys[start] >> _ROW_BITS + _PLACE_BITS:
            total += radius[_row(keys[stop])] * radius[_row(keys[stop])]
            stop += 1
        before, strips = 0.0, int(math.sqrt(stop - start) + 0.5)
        for k in range(start, stop):
            i = _row(keys[k])
            place = (before + radius[i] * radius[i] / 2) / total
            before += radius[i] * radius[i]
            xy[i, axis] += (place - places[i, axis]) * size
            places[i, axis] = place
            keys[k] = _key(start + min(int(place * strips), strips - 1), places[i, 1], i)
        start = stop


def even_out(cells: Cells, level: int, xy: Floats, radius: Floats, holder: Ints) -> tuple[Floats, int]:
    """Return each circle's place in its cell at `level`, which `holder` then names, once deep cells are even.

    Also returns how many circles those hold.
    """
    places, keys = np.empty_like(xy), np.empty(len(xy), np.int64)
    runs = run_ranges(lambda a, b: keys[a : _locate(cells, level, xy, holder, places, keys, a, b)], len(xy))
    keys = runs[0] if len(runs) == 1 else np.concatenate(runs)
    for axis in (0, 1) if len(keys) else ():
        keys.sort()
        _deal(keys, axis, cells.frame.size[axis] * 2**level, radius, places, xy)
    return places, len(keys)
