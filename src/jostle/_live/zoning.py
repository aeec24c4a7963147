"""Zones: bands of the world that threads can work on at once, since the pairs of two zones share no circle.

Pairs that join two zones, and pairs with a wall, make up the *seam*. It is handled after the zones, by one thread.
"""

from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from jostle._jit import uint64
from jostle._live.direct import direct_kernel
from jostle._live.teamwork import MOST_PARTS
from jostle._neighbours.grid import Grid
from jostle._threads import run_all
from jostle._types import Ints

_SMALLEST_SPLIT = 2000  # circles; with fewer, waking a second thread takes as long as it saves
_WORTH_THREADS = 60_000  # pairs, for work that visits each just once


class Zoning(NamedTuple):
    starts: Ints  # the first pair of each zone, then of the seam, then the count of pairs
    circle_pairs: int  # the first so many pairs are of two circles
    zone_of: Ints  # for each slot and the walls


def zones_for(count: int) -> int:
    zones = 1
    while zones < MOST_PARTS and count >= _SMALLEST_SPLIT * zones**4:
        zones *= 2
    return zones


def unzoned() -> Zoning:
    return Zoning(np.zeros(3, np.int64), 0, np.zeros(1, np.uint8))


def in_zones(work: Callable[[int, int], object], zoning: Zoning) -> None:
    """Run `work(start, stop)` on the pairs of each zone, and then on the seam's."""
    *starts, end = zoning.starts.tolist()
    if end < _WORTH_THREADS:
        work(0, end)
    else:
        run_all(lambda zone: work(starts[zone], starts[zone + 1]), range(len(starts) - 1))
        work(starts[-1], end)


def _zone_of(grid: Grid, zones: int) -> Ints:
    """Each level of the grid is sorted by height, so equal shares of the levels are bands."""
    zone_of = np.zeros(len(grid.order) + 1, np.uint8)
    for level in grid.levels if zones > 1 else ():
        first, count = level["first"], level["count"]
        for zone in range(1, zones):
            zone_of[first + count * zone // zones : first + count] = zone
    return zone_of


@direct_kernel
def _own_first(pairs: Ints, zone_of: Ints, zone: int) -> int:
    """Move the pairs that lie within a zone to the front, and return how many."""
    own = uint64(0)
    for k in range(len(pairs)):
        a, b = pairs[k, 0], pairs[k, 1]
        if (zone_of[a] == zone) & (zone_of[b] == zone):
            pairs[k, 0], pairs[k, 1], pairs[own, 0], pairs[own, 1] = pairs[own, 0], pairs[own, 1], a, b
            own += uint64(1)
    return own


def zoned(grid: Grid, shares: list[Ints], at_walls: list[Ints]) -> tuple[Ints, Zoning]:
    """One list of all pairs, zone after zone. The shares of a search come in the order of the zones."""
    zones, shares = zones_for(len(grid.order)), [share.view(np.uint32) for share in shares]
    zone_of, circle_pairs = _zone_of(grid, zones), sum(map(len, shares))
    if zones == 1:
        slots = np.concatenate([*shares, *at_walls])
        return slots, Zoning(np.array([0, circle_pairs, len(slots)], np.int64), circle_pairs, zone_of)
    tasks, threaded = range(len(shares)), circle_pairs >= _WORTH_THREADS
    own = run_all(lambda k: _own_first(shares[k], zone_of, k * zones // len(shares)), tasks, threaded)
    firsts = [0, *accumulate(own)]
    slots = np.empty((circle_pairs + sum(map(len, at_walls)), 2), np.uint32)
    run_all(lambda k: np.copyto(slots[firsts[k] : firsts[k + 1]], shares[k][: own[k]]), tasks, threaded)
    np.concatenate([*(shares[k][own[k] :] for k in tasks), *at_walls], out=slots[firsts[-1] :])
    starts = [firsts[-(-zone * len(shares) // zones)] for zone in range(zones + 1)]
    return slots, Zoning(np.array([*starts, len(slots)], np.int64), circle_pairs, zone_of)
