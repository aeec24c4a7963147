"""Zones: bands of the world that threads can work on at once, since the pairs of two zones share no circle.

Pairs that join two zones, and pairs with a wall, make up the *seam*. It is handled after the zones, by one thread.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from jostle._jit import uint64
from jostle._live.direct import direct_kernel, in_ranges
from jostle._neighbours.grid import Grid, Y
from jostle._threads import first_places, run_all
from jostle._types import Floats, Ints

MOST_ZONES = 8

_SMALLEST_SPLIT = 2000  # circles; with fewer, waking a second thread takes as long as it saves
_SAMPLE = 500  # circles whose heights place the borders
_WORTH_THREADS = 60_000  # pairs, for work that visits each just once


class Zoning(NamedTuple):
    starts: Ints  # the first pair of each zone, then of the seam, then the count of pairs
    circle_pairs: int  # the first so many pairs are of two circles
    zone_of: Ints  # for each slot and the walls


def zones_for(count: int) -> int:
    zones = 1
    while zones < MOST_ZONES and count >= _SMALLEST_SPLIT * zones**4:
        zones *= 2
    return zones


def in_zones(work: Callable[[int, int], object], zoning: Zoning) -> None:
    """Run `work(start, stop)` on the pairs of each zone, and then on the seam's."""
    *starts, end = zoning.starts.tolist()
    if end < _WORTH_THREADS:
        work(0, end)
    else:
        run_all(lambda zone: work(starts[zone], starts[zone + 1]), range(len(starts) - 1))
        work(starts[-1], end)


def _zone_of(grid: Grid, zones: int) -> Ints:
    """Bands of about equal count. One level is sorted by height already, and runs of slots suit the cache best."""
    count = len(grid.order)
    if len(grid.levels) == 1:
        return np.append(np.arange(zones, dtype=np.uint8).repeat(count // zones + 1)[:count], np.uint8(0))
    zone_of, heights = np.zeros(count + 1, np.uint8), np.sort(grid.disks[: count : count // _SAMPLE + 1, Y])
    in_ranges(count, _find_zones, grid.disks, heights[np.arange(1, zones) * len(heights) // zones], zone_of)
    return zone_of


@direct_kernel
def _find_zones(disks: Floats, borders: Floats, zone_of: Ints, start: int, stop: int) -> None:
    for slot in range(uint64(start), uint64(stop)):
        zone = 0
        for border in range(len(borders)):
            zone += disks[slot, Y] > borders[border]
        zone_of[slot] = zone


@direct_kernel
def _deal(pairs: Ints, zone_of: Ints, places: Ints, out: Ints) -> None:
    """Put each pair at the next place of its zone, or of the seam, which is last. With `out` empty, only count."""
    seam, zone, place = uint64(len(places) - 1), uint64(0), uint64(places[0])
    for k in range(len(pairs)):
        a, b = pairs[k, 0], pairs[k, 1]
        own = uint64(zone_of[a]) if zone_of[a] == zone_of[b] else seam
        if own != zone:
            places[zone] = place
            zone, place = own, uint64(places[own])
        if len(out):
            out[place, 0], out[place, 1] = a, b
        place += uint64(1)
    places[zone] = place


def zoned(grid: Grid, shares: list[Ints], at_walls: list[Ints]) -> tuple[Ints, Zoning]:
    """One list of all pairs, zone after zone."""
    zones, shares = zones_for(len(grid.order)), [share.view(np.uint32) for share in shares]
    circle_pairs = sum(map(len, shares))
    if zones == 1:
        slots, one_zone = np.concatenate([*shares, *at_walls]), np.zeros(len(grid.order) + 1, np.uint8)
        return slots, Zoning(np.array([0, circle_pairs, len(slots)], np.int64), circle_pairs, one_zone)
    zone_of, counts = _zone_of(grid, zones), np.zeros((len(shares), zones + 1), np.int64)
    slots = np.empty((circle_pairs + sum(map(len, at_walls)), 2), np.uint32)
    tasks, threaded = range(len(shares)), circle_pairs >= _WORTH_THREADS
    run_all(lambda k: _deal(shares[k], zone_of, counts[k], slots[:0]), tasks, threaded)
    places = first_places(counts)
    starts = np.append(places[0], len(slots))
    run_all(lambda k: _deal(shares[k], zone_of, places[k], slots), tasks, threaded)
    np.concatenate(at_walls, out=slots[circle_pairs:])
    return slots, Zoning(starts, circle_pairs, zone_of)
