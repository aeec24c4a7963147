"""Kinds of circle that pass through their own kind, as shots do.

They may lie many deep for good. Taken for a stack, they would be sampled, and would miss what they should hit. So each
kind has levels of its own in the grid, and is searched only against the kinds that it meets.
"""

import numpy as np

from jostle._jit import inline, int64
from jostle._live.direct import direct_kernel
from jostle._live.state import Layers
from jostle._live.sweeps import KIND, Berths
from jostle._neighbours.grid import Grid, R, build_grid, joined
from jostle._types import Floats, Ints, Point

_FEWEST = 4  # circles; fewer are never a stack
_MOST_TESTS = 30_000_000  # of distance, against one cell of a kind
_BITS = 32

# A row for each kind: the layers that it is on, those that it collides with, and a bit for each kind that it meets.
# The first kind has all the circles that fit no other.
type Kinds = Ints
_LAYER, _MASK, _MEETS = range(3)
_EVERY = 2**_BITS - 1
ONE_KIND = np.array([(_EVERY, _EVERY, 1)])


def kinds_among(layers: Layers) -> Kinds:
    """The commonest, as many as a berth's flags can name."""
    tally = np.zeros((_BITS + 1, 3), np.int64)
    _tally(*layers, tally)
    found = [(count, layer, mask) for layer, mask, count in tally.tolist() if count >= _FEWEST and not layer & mask]
    kinds = [(_EVERY, _EVERY), *((layer, mask) for _, layer, mask in sorted(found, reverse=True)[:KIND])]
    return np.array(
        [
            (layer, mask, sum(1 << k for k, other in enumerate(kinds) if layer & other[1] and mask & other[0]))
            for layer, mask in kinds
        ]
    )


@direct_kernel
def _tally(layer: Ints, mask: Ints, tally: Ints) -> None:
    """Sum up the circles that pass through their like, by their lowest layer: their layers, masks and count."""
    for row in range(len(layer)):
        if not layer[row] & mask[row]:
            lowest = 0
            while lowest < _BITS and not layer[row] >> lowest & 1:
                lowest += 1
            tally[lowest, _LAYER] |= layer[row]
            tally[lowest, _MASK] |= mask[row]
            tally[lowest, 2] += 1


@inline
def _fits(kinds: Kinds, kind: int, layers: Layers, row: int) -> bool:
    return (layers.layer[row] & ~kinds[kind, _LAYER]) | (layers.mask[row] & ~kinds[kind, _MASK]) == 0


@inline
def _kind_of(kinds: Kinds, layers: Layers, row: int) -> int:
    kind = len(kinds) - 1
    while not _fits(kinds, kind, layers, row):
        kind -= 1
    return kind


@inline
def kinds_met(kinds: Kinds, kind: int) -> int:
    return kinds[kind, _MEETS]


def kinds_by_slot(kinds: Kinds, layers: Layers, order: Ints) -> Ints | None:
    """None if all are of one kind."""
    if len(kinds) == 1:
        return None
    _note_kinds(kinds, layers, order, kind_of := np.empty(len(order), np.uint8))
    return kind_of


@direct_kernel
def _note_kinds(kinds: Kinds, layers: Layers, order: Ints, kind_of: Ints) -> None:
    for slot in range(len(order)):
        kind_of[slot] = _kind_of(kinds, layers, int64(order[slot]))


@direct_kernel
def still_fit(kinds: Kinds, layers: Layers, order: Ints, berths: Berths) -> bool:
    """Whether the user has left the layers as the kinds need them. Circles with no berth yet are given a kind."""
    fit = True
    for slot in range(len(order)):
        row = int64(order[slot])
        if berths.disks[slot, R] < 0:
            berths.flags[slot] = _kind_of(kinds, layers, row)
        fit &= _fits(kinds, berths.flags[slot] & KIND, layers, row)
    return fit


def grid_of_kinds(xy: Floats, r: Floats, period: Point, kinds: Kinds, kind_of: Ints, in_full: bool) -> Grid:
    """With `in_full`, only the first kind is sampled, short of a vast stack that a vast number would look through."""
    grids, members = [], [(kind_of == kind).nonzero()[0] for kind in range(len(kinds))]
    for kind, (rows, meets) in enumerate(zip(members, kinds[:, _MEETS].tolist(), strict=True)):
        if len(rows):
            seekers = sum(len(others) for other, others in enumerate(members) if meets >> other & 1)
            unsampled = _MOST_TESTS // (seekers + 1) if in_full and kind else 0
            grids.append(grid := build_grid(xy.take(rows, axis=0), r[rows], 0.0, period))
            grid.levels["kind"], grid.levels["meets"], grid.levels["unsampled"] = kind, meets, unsampled
    return joined(grids, [rows for rows in members if len(rows)])
