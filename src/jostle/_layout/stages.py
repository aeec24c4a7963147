"""The order of work: pinned circles, then far heavier ones, then from large to small.

Each stage is one run of rows. It is spread on cells that suit its size, with earlier stages as obstacles, and relaxed
together with them.
"""

import math
from typing import NamedTuple

import numpy as np

from jostle._jit import float64, kernel
from jostle._layout.crowd import Crowd
from jostle._neighbours.grid import build_grid
from jostle._neighbours.pairs import TooManyPairs, find_pairs
from jostle._threads import run_ranges
from jostle._types import Floats, Ints, Mask

FEW = 400  # circles; so few are relaxed quickly all at once
# Among so few circles each push shows in the result, so neither the pairs found nor their order may depend on where
# the grid's cells happen to fall.
SENSITIVE = 1000
_STRIP = 4  # circles across a strip, in a square crowd
_HEAVY = 30.0  # times the usual, in both mass and mass per area
_MOST_HEAVYWEIGHTS = 20
_OUTWEIGHS, _DENSER = 0.2, 16.0  # a heavyweight's mass, and its mass per area, over that of all lighter circles
_TIER = 4.0  # the widest ratio of radii in one stage
_MOST_TIERS = 24
_STACKED = 10  # overlaps for each circle
_HEAP = 120  # overlaps of one circle
_SHALLOW = 128  # circles; a stack of so few parts quickly enough


class Stage(NamedTuple):
    start: int
    stop: int
    carried: int  # the spread takes along the smaller circles up to this row, but not far lighter ones


@kernel
def _write_keys(values: Floats, row_bits: int, keys: Ints) -> None:
    """Whole numbers that sort as the values do, with the row in place of the last bits."""
    for i in range(len(values)):
        bits = float64(values[i] + 0.0).view(np.int64)
        keys[i] = (bits ^ (bits >> 63 & 2**63 - 1)) >> row_bits << row_bits | i


@kernel
def _read_keys(keys: Ints, row_bits: int, order: Ints, tied: Mask) -> int:
    ties = 0
    for k in range(len(keys)):
        order[k], tied[k] = keys[k] & (1 << row_bits) - 1, k > 0 and keys[k] >> row_bits == keys[k - 1] >> row_bits
        if tied[k]:
            tied[k - 1], ties = True, ties + 1
    return ties


def canonical_order(first: Floats, *others: Floats) -> Ints:
    """Rows sorted by the first column, then by the others, so that the input's own order cannot matter."""
    count = len(first)
    keys, order, tied = np.empty(count, np.int64), np.empty(count, np.int32), np.empty(count, np.bool_)
    _write_keys(first.copy(), count.bit_length(), keys)
    keys.sort()  # several times as fast as argsort
    if _read_keys(keys, count.bit_length(), order, tied):
        rows = order[tied]
        order[tied] = rows[np.lexsort([column[rows] for column in (*others[::-1], first)])]
    return order


def in_strips(order: Ints, x: Floats) -> Ints:
    """Cut rows that are sorted by y into strips, and sort each by x, so that neighbours in memory are near."""
    count, length, out = len(order), _STRIP * math.isqrt(len(order)), np.empty_like(order)

    def sort(start: int, stop: int) -> None:
        rows, keys = order[start:stop], np.empty(stop - start, np.int64)
        _write_keys(x[rows], count.bit_length(), keys)
        for first in range(0, len(keys), length):
            keys[first : first + length].sort()
        out[start:stop] = rows.take(keys & (1 << count.bit_length()) - 1)

    run_ranges(sort, count)
    return out


def plan(crowd: Crowd, by_area: bool) -> tuple[Ints | None, list[Stage]]:
    """The stable reordering that makes each stage a run of rows (None if they are already), and the stages."""
    count, give, radius = len(crowd.r), crowd.give, crowd.r + crowd.gap / 2 if crowd.gap else crowd.r
    at_once = count <= FEW and not _is_uneven_stack(crowd, radius)
    if give.all() and (at_once or (by_area and radius.max() <= _TIER * radius.min())):
        return None, [Stage(0, count, count)] if count else []
    rank = np.zeros(count, np.int16)  # 0 for pinned circles
    free = np.flatnonzero(give)
    groups = [free] if by_area or at_once else _weight_groups(free, radius, give)
    for index, rows in enumerate(groups):
        rank[rows] = 1 + index * _MOST_TIERS + (0 if at_once else _size_tiers(radius[rows]))
    ends = np.bincount(rank, minlength=len(groups) * _MOST_TIERS + 1).cumsum().tolist()
    stages = [
        Stage(ends[k], ends[k + 1], ends[(k // _MOST_TIERS + 1) * _MOST_TIERS])
        for k in range(len(ends) - 1)
        if ends[k] < ends[k + 1]
    ]
    return None if len(stages) == 1 and ends[0] == 0 else rank.argsort(kind="stable"), stages


def _is_uneven_stack(crowd: Crowd, radius: Floats) -> bool:
    """Pushed all at once, small circles would stay a stack while large ones part, or be swept into a heap by one."""
    most = _STACKED * len(radius)
    if len(radius) <= _SHALLOW or radius.max() <= _TIER * radius.min():
        return False
    try:
        (pairs,) = find_pairs(build_grid(crowd.xy, crowd.r, crowd.gap, crowd.period), expected=_STACKED, limit=most)
    except TooManyPairs:
        return True
    return bool(np.bincount(pairs.ravel()).max(initial=0) > _HEAP)


def _size_tiers(radius: Floats) -> Ints:
    """0 for the largest circles, and so on in equal steps. Points come last, since they only need gaps."""
    largest = radius.max(initial=0.0)
    smallest = radius.min(initial=largest, where=radius > 0)
    if largest <= _TIER * smallest:
        return (radius == 0).astype(np.int16)
    span = math.log(largest) - math.log(smallest)
    tiers = min(math.ceil(span / math.log(_TIER)), _MOST_TIERS - 1)
    steps = (math.log(largest) - np.log(np.maximum(radius, smallest))) * (tiers / span)
    return np.minimum(steps, tiers - 1).astype(np.int16) + (radius == 0)


def _weight_groups(rows: Ints, radius: Floats, give: Floats) -> list[Ints]:
    """Split off, again and again, the circles so heavy for their size that a crowd should flow round them."""
    groups: list[Ints] = []
    while len(rows) and len(groups) < 3:
        lightness, thinness, usual = give[rows], give[rows] * radius[rows] ** 2, len(rows) * 7 // 10
        heavy = lightness * _HEAVY < np.partition(lightness, usual)[usual]
        heavy &= thinness * _HEAVY < np.partition(thinness, usual)[usual]
        groups.append(rows[~heavy])
        rows = rows[heavy]
    return [rows, *groups[::-1]]


def heavyweights_of(free: Crowd) -> Ints:
    """The few rows that are far denser than the rest, and each weigh much of what the rest do together."""
    if (most := min(_MOST_HEAVYWEIGHTS, len(free.r) - 1)) < 1:
        return np.empty(0, np.intp)
    mass, radius = 1 / free.give, free.r + free.gap / 2
    order = (-mass).argpartition(most)
    order[:most] = order[np.lexsort((order[:most], -mass[order[:most]]))]
    mass, area = mass[order], np.square(radius[order] / max(radius.max(), 1e-300))
    lighter = mass[::-1].cumsum()[-2::-1]
    count = np.flatnonzero(mass[:most] > _OUTWEIGHS * lighter[:most]).max(initial=-1) + 1
    return order[:count][mass[:count] * area[count:].sum() > _DENSER * mass[count:].sum() * area[:count]]
