"""Finding berths by blocks of slots, with no grid.

The last search put neighbours in neighbouring slots, so a box round each block is index enough. It serves ever worse
as the circles mix, until a whole search is the better way.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from jostle._geometry import EPSILON
from jostle._jit import inline, int64, uint64
from jostle._neighbours.grid import PADDING, R, X, Y
from jostle._types import Floats, Ints, Point
from jostle._vectors import bits, larger, load, load_triples, smaller, splat, trailing_zeros


class Blocks(NamedTuple):
    size: int  # slots in each
    boxes: Floats  # a column for each block: the x and y of its middle, then half its width and height
    near: Ints  # room for the answers of a search


def blank_blocks(count: int) -> Blocks:
    size = PADDING * (math.isqrt(count) // (2 * PADDING) + 1)
    columns = PADDING * (count // (size * PADDING) + 1)
    return Blocks(size, np.empty((4, columns)), np.empty(count + 2 * PADDING, np.uint32))


@inline
def fill_blocks(disks: Floats, period: Point, blocks: Blocks) -> None:
    (size, boxes, _), count = blocks, len(disks) - PADDING
    for box in range(boxes.shape[1]):
        xmin = ymin = math.inf
        xmax = ymax = -math.inf
        for slot in range(uint64(box * size), uint64(min((box + 1) * size, count))):
            x, y, r = disks[slot, X], disks[slot, Y], disks[slot, R]
            xmin, ymin, xmax, ymax = min(xmin, x - r), min(ymin, y - r), max(xmax, x + r), max(ymax, y + r)
        for axis, low, high in (X, xmin, xmax), (Y, ymin, ymax):
            boxes[axis, box] = (low + high) / 2  # NaN for an empty block, which nothing is near
            boxes[axis + 2, box] = (high - low) / 2 + 8 * EPSILON * (abs(low) + abs(high) + period[axis])


@inline
def _is_near(offset: Any, reach: Any, period: float) -> Any:
    distance = larger(offset, splat(0.0) - offset)
    return smaller(distance, splat(period or math.inf) - distance) < reach


@inline
def look_round(disks: Floats, period: Point, blocks: Blocks, slot: int) -> tuple[int, int]:
    """Write in `near` the slots whose squares overlap this one's. Returns how many, and how many tests it took."""
    (size, boxes, near), count, columns = blocks, len(disks) - PADDING, blocks.boxes.shape[1]
    x, y, r, found, tests = splat(disks[slot, X]), splat(disks[slot, Y]), splat(disks[slot, R]), uint64(0), columns
    for first in range(0, columns, PADDING):
        across = _is_near(load(boxes, first) - x, load(boxes, 2 * columns + first) + r, period[0])
        met = bits(across & _is_near(load(boxes, columns + first) - y, load(boxes, 3 * columns + first) + r, period[1]))
        while met:
            start, met, tests = (first + trailing_zeros(met)) * size, met & met - 1, tests + size
            for run in range(start, min(start + size, count), PADDING):
                other_x, other_y, other_r = load_triples(disks, run)
                reach = other_r + r
                hits = bits(_is_near(other_x - x, reach, period[0]) & _is_near(other_y - y, reach, period[1]))
                for lane in range(PADDING):
                    near[found] = run + lane
                    found += uint64(hits >> lane & 1)
    while found and near[found - uint64(1)] >= count:  # spare rows
        found -= uint64(1)
    return int64(found), tests
