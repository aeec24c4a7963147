"""The pairs of each slot, which only bounces need."""

from typing import NamedTuple

import numpy as np

from jostle._jit import uint32, uint64
from jostle._live.direct import direct_kernel
from jostle._live.state import Pairs
from jostle._live.zoning import Zoning, in_zones
from jostle._types import Ints


class Adjacency(NamedTuple):
    """The pairs of slot s are listed[starts[s] : starts[s + 1]]."""

    starts: Ints
    listed: Ints
    keeper: Ints  # for each slot and the walls: its zone, or the seam if it has a pair with a circle of another


def adjacency_of(pairs: Pairs, zoning: Zoning) -> Adjacency:
    slots, zones = pairs.slots, len(zoning.starts) - 2
    starts, listed = np.zeros(len(pairs.order) + 2, np.uint32), np.empty(2 * len(slots), np.uint32)
    in_zones(lambda start, stop: _count(slots, starts, start, stop), zoning)
    _accumulate(starts)
    in_zones(lambda start, stop: _list(slots, starts, listed, start, stop), zoning)
    keeper = zoning.zone_of
    if zones > 1:
        keeper = keeper.copy()
        keeper[slots[zoning.starts[zones] : zoning.circle_pairs]] = zones
    return Adjacency(starts, listed, keeper)


@direct_kernel
def _count(slots: Ints, starts: Ints, start: int, stop: int) -> None:
    for pair in range(uint64(start), uint64(stop)):
        starts[slots[pair, 0]] += 1
        starts[min(slots[pair, 1], uint32(len(starts) - 2))] += 1


@direct_kernel
def _accumulate(counts: Ints) -> None:
    total = 0
    for slot in range(len(counts)):
        total = counts[slot] = total + counts[slot]


@direct_kernel
def _list(slots: Ints, starts: Ints, listed: Ints, start: int, stop: int) -> None:
    for pair in range(uint64(start), uint64(stop)):
        for end in range(2):
            slot = min(slots[pair, end], uint32(len(starts) - 2))
            starts[slot] -= 1
            listed[starts[slot]] = pair
