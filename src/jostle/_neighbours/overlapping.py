"""`overlaps`: which circles overlap, how deeply, and in which direction."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from jostle._aside import aside
from jostle._circles import number, per_circle, points, whole_number
from jostle._containers.shapes import Within, period_of
from jostle._geometry import nearest_image, tie_direction, wrapped
from jostle._jit import int64, kernel, uint32, uint64
from jostle._neighbours.board import blocked, make_board
from jostle._neighbours.grid import Grid, build_grid
from jostle._neighbours.pairs import NO_LIMIT, ROOMY, TooManyPairs, count_pairs, find_pairs, pair_key
from jostle._threads import first_places, run_all, share_count
from jostle._types import Floats, Ints, Mask, Point

MAX_PAIRS = 50_000_000
_LONG = 2_000_000  # circles or pairs; with more, one step might keep Ctrl-C waiting


@dataclass(frozen=True, eq=False)
class Overlaps:
    """Overlapping pairs of circles."""

    pairs: Ints
    """(m, 2) row numbers i < j, sorted."""
    depth: Floats
    """(m,) how much farther apart each pair has to be."""
    direction: Floats
    """(m, 2) unit vectors from i to j."""

    def __len__(self) -> int:
        return len(self.depth)


class Survey(NamedTuple):
    count: int  # type: ignore[assignment]
    complete: bool  # False if counting stopped early; `worst` is then the worst of a sample
    worst: Overlaps  # deepest first


def overlaps(
    xy: ArrayLike, r: ArrayLike, *, gap: float = 0, within: Within = None, max_pairs: int = MAX_PAIRS
) -> Overlaps:
    """Find every pair of circles with `np.hypot(dx, dy) < r[i] + r[j] + gap`. Touching is not overlapping.

    With `within=Periodic(...)`, pairs are measured across the seam; other containers change nothing.
    Raises ValueError if there are more than `max_pairs`, each of which takes 40 bytes.

    >>> found = overlaps([(0, 0), (1.5, 0), (9, 9)], 1)
    >>> found.pairs.tolist(), found.depth.tolist(), found.direction.tolist()
    ([[0, 1]], [0.5], [[1.0, 0.0]])
    """
    xy, r, gap, period = _checked(xy, r, gap, within)
    limit = min(whole_number("max_pairs", max_pairs), NO_LIMIT)
    grid = aside(lambda _: build_grid(xy, r, gap, period), len(r) > _LONG)
    expected = ROOMY if share_count(len(r)) <= 2 else 3  # among more shares, the first ones tell
    try:
        shares = aside(lambda _: find_pairs(grid, expected=expected, limit=limit), len(r) > _LONG)
    except TooManyPairs:
        raise ValueError(
            f"more than max_pairs={max_pairs:,} pairs overlap; raise it, or call separate, which needs no list of pairs"
        ) from None
    return aside(lambda _: _described(xy, r, grid, shares), sum(map(len, shares)) > _LONG)


def survey(xy: ArrayLike, r: ArrayLike, gap: float = 0, within: Within = None, worst: int = 5) -> Survey:
    """Count overlaps and find the deepest, in bounded time and memory however many there are."""
    xy, r, gap, period = _checked(xy, r, gap, within)
    grid = build_grid(xy, r, gap, period)
    count = count_pairs(grid, MAX_PAIRS)
    complete = count <= MAX_PAIRS
    shares = find_pairs(grid, expected=count / max(len(r), 1)) if complete else find_pairs(grid, depth=2.0)
    pieces = (share[start : start + 2**20] for share in shares for start in range(0, len(share) + 1, 2**20))
    deepest = [piece[_deepest(grid, piece, worst)] for piece in pieces]
    found = _described(xy, r, grid, deepest)
    kept = np.argsort(-found.depth, kind="stable")[:worst]
    return Survey(
        min(count, MAX_PAIRS), complete, Overlaps(found.pairs[kept], found.depth[kept], found.direction[kept])
    )


def any_overlap(xy: ArrayLike, r: ArrayLike, gap: float = 0, within: Within = None) -> bool:
    return count_pairs(build_grid(*_checked(xy, r, gap, within)), 0) > 0


def overlapping_mask(xy: ArrayLike, r: ArrayLike, gap: float = 0, within: Within = None) -> Mask:
    """Whether each circle overlaps any other."""
    xy, r, gap, period = _checked(xy, r, gap, within)
    return blocked(make_board(xy, r, gap, period), np.ones(len(r), np.bool_))


def _checked(xy: ArrayLike, r: ArrayLike, gap: float, within: Within) -> tuple[Floats, Floats, float, Point]:
    xy = points("xy", xy)
    r, gap = per_circle("r", r, len(xy)), number("gap", gap, "not negative")
    return xy, r, gap, period_of(within, r, gap)


def _deepest(grid: Grid, pairs: Ints, most: int) -> Ints:
    keys, out = pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1], _blank(len(pairs))
    _measure(grid.disks[:, :2].copy(), grid.disks[:, 2].copy(), grid.gap, grid.period, keys, 0, len(keys), out)
    return np.argpartition(-out[1], most)[:most] if most < len(keys) else np.arange(len(keys))


def _blank(count: int) -> tuple[Ints, Floats, Floats]:
    return np.empty((count, 2), np.int64), np.empty(count), np.empty((count, 2))


def _described(xy: Floats, r: Floats, grid: Grid, shares: list[Ints]) -> Overlaps:
    """Turn pairs of sorted circles, which it overwrites, into sorted pairs of rows."""
    keys, borders = _keys_in_buckets(grid, shares)
    out = _blank(len(keys))

    def describe(span: tuple[int, int]) -> None:
        keys[span[0] : span[1]].sort()
        _measure(xy, r, grid.gap, grid.period, keys, *span, out)

    run_all(describe, list(pairwise(borders)))
    return Overlaps(*out)


def _keys_in_buckets(grid: Grid, shares: list[Ints]) -> tuple[Ints, list[int]]:
    """Each pair as one number that sorts as it does, dealt into buckets that threads can sort one by one."""
    total, tasks = sum(map(len, shares)), range(len(shares))
    parts = [share.view(np.int64).ravel() for share in shares]
    if len(shares) == share_count(total) == 1:
        _write_keys(shares[0], grid.order, 63, parts[0], np.zeros(1, np.int64))
        return parts[0], [0, total]
    shift = 32 + max(len(grid.order).bit_length() - 2 * (share_count(total) - 1).bit_length(), 0)
    buckets = (len(grid.order) << 32 >> shift) + 1
    counts = np.zeros((len(shares), buckets + 8), np.int64)  # the spare columns keep threads off each other's lines
    run_all(lambda k: _write_keys(shares[k], grid.order, shift, parts[k], counts[k]), tasks)
    keys, places = np.empty(total, np.int64), first_places(counts)
    borders = places[0, : buckets + 1].tolist()
    run_all(lambda k: _deal_keys(parts[k], shift, places[k], keys), tasks)
    return keys, borders


@kernel
def _write_keys(pairs: Ints, order: Ints, shift: int, keys: Ints, counts: Ints) -> None:
    for k in range(len(pairs)):
        i, j = int64(order[uint32(pairs[k, 0])]), int64(order[uint32(pairs[k, 1])])
        keys[k] = key = pair_key(i, j)
        counts[uint64(key >> shift)] += 1


@kernel
def _deal_keys(keys: Ints, shift: int, places: Ints, out: Ints) -> None:
    for k in range(len(keys)):
        bucket = uint64(keys[k] >> shift)
        out[uint64(places[bucket])] = keys[k]
        places[bucket] += 1


@kernel
def _measure(
    xy: Floats,
    r: Floats,
    gap: float,
    period: Point,
    keys: Ints,
    start: int,
    stop: int,
    out: tuple[Ints, Floats, Floats],
) -> None:
    pairs, depth, direction = out
    for k in range(uint64(start), uint64(stop)):  # only fetching, so that many cache misses overlap
        i, j = uint64(keys[k] >> 32), uint64(keys[k] & 0xFFFFFFFF)
        pairs[k, 0], pairs[k, 1], depth[k] = i, j, r[i] + r[j] + gap
        direction[k, 0] = wrapped(xy[j, 0], period[0]) - wrapped(xy[i, 0], period[0])
        direction[k, 1] = wrapped(xy[j, 1], period[1]) - wrapped(xy[i, 1], period[1])
    for k in range(uint64(start), uint64(stop)):
        dx, dy = nearest_image(direction[k, 0], direction[k, 1], period)
        distance = math.sqrt(dx * dx + dy * dy)
        if not 1e-150 < distance < depth[k] * (1 - 1e-4):  # where sqrt's last bit would show in the depth
            distance = math.hypot(dx, dy)
        depth[k] -= distance
        if distance > 0:
            direction[k, 0], direction[k, 1] = dx / distance, dy / distance
        else:
            direction[k, 0], direction[k, 1] = tie_direction(pairs[k, 0], pairs[k, 1])
