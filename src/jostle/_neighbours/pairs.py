"""Every pair of circles in a grid that overlaps. For pairs that nearly do, build the grid from larger radii."""

import math

import numpy as np

from jostle._geometry import CLOSE_CALL, EPSILON, UNDERFLOW, closer_than
from jostle._jit import inline, kernel, subroutine
from jostle._neighbours.grid import PADDING, Grid, Level, R, X, Y, row_span, window
from jostle._threads import run_all, share_count
from jostle._types import Floats, Ints, Point
from jostle._vectors import bits, load_triples, splat

EVERY = 0.0  # a `depth` that leaves no pair out
NO_LIMIT = 2**62


@inline
def share_of(level: Level, share: int, shares: int) -> tuple[int, int]:
    """The range of a level's sorted circles whose pairs one task finds."""
    return level.first + level.count * share // shares, level.first + level.count * (share + 1) // shares


@inline
def _search_cost(seeker: Level, sought: Level, gap: float) -> float:
    """Roughly, the distance tests that one level's circles need to find their neighbours in another."""
    span = 2 * (seeker.largest + sought.largest + gap) * sought.cells_per_unit + 1
    if sought.size > sought.mask and (span > sought.stride or span * sought.stride > sought.size):
        return 1.0 * seeker.count * (8 + sought.count)
    return seeker.count * (8 + 4 * span + span * span * sought.count / sought.size)


@inline
def _seeks(grid: Grid, a: int, b: int) -> bool:
    """Whether level a looks in level b. Of two levels, just one looks in the other: the one that has less to do."""
    if a == b:
        return grid.levels[a].largest + grid.gap > 0
    small, large = grid.levels[min(a, b)], grid.levels[max(a, b)]
    return (a < b) == (_search_cost(small, large, grid.gap) < _search_cost(large, small, grid.gap))


@subroutine
def _exact_hits(disks: Floats, gap: float, i: int, start: int, shift: Point) -> int:
    hits = 0
    for lane in range(PADDING):
        j = start + lane
        dx, dy = disks[j, X] - disks[i, X] - shift[0], disks[j, Y] - disks[i, Y] - shift[1]
        hits |= closer_than(dx, dy, disks[i, R] + disks[j, R] + gap) << lane
    return hits


@inline
def _test_run(grid: Grid, i: int, start: int, stop: int, shift: Point, out: Ints, found: int) -> int:
    """Append circle i's overlaps with a run of circles, four at a time and with no branch on each."""
    disks, last = grid.disks, np.uint64(len(out) - 1)
    x, y, r = splat(disks[np.uint64(i), X]), splat(disks[np.uint64(i), Y]), splat(disks[np.uint64(i), R])
    while True:
        other_x, other_y, other_r = load_triples(disks, start)
        dx, dy, reach = other_x - x - splat(shift[0]), other_y - y - splat(shift[1]), r + other_r + splat(grid.gap)
        slack, doubt = dx * dx + dy * dy - reach * reach, splat(CLOSE_CALL) * reach * reach + splat(UNDERFLOW)
        wanted = (1 << min(stop - start, PADDING)) - 1
        hits = bits(slack < doubt) & wanted
        if hits != bits(slack + doubt < splat(0.0)) & wanted:
            hits = _exact_hits(disks, grid.gap, i, start, shift) & wanted
        for lane in range(PADDING):
            row = min(np.uint64(found), last)
            out[row, 0], out[row, 1] = i, start + lane
            found += hits >> lane & 1
        start += PADDING
        if start >= stop:
            return found


@inline
def _seek(grid: Grid, i: int, level: Level, image: int, own: bool, per_cell: int, out: Ints, found: int) -> int:
    """Append the overlaps of one periodic image of circle i with one level. Image 4 is the circle itself."""
    shift = (image % 3 - 1) * grid.period[0], (image // 3 - 1) * grid.period[1]
    x, y = grid.disks[np.uint64(i), X] + shift[0], grid.disks[np.uint64(i), Y] + shift[1]
    reach = (grid.disks[np.uint64(i), R] + level.largest + grid.gap) * (1 + 4 * EPSILON)
    if image != 4:
        reach += 4 * EPSILON * (grid.period[0] + grid.period[1])
        if max(-x, x - grid.period[0], -y, y - grid.period[1]) > reach:
            return found
    half = own and image == 4  # within a level, each pair is found from its earlier end
    cells = window(level, x - reach, y if half else y - reach, x + reach, y + reach)
    end, most = level.first + level.count, per_cell * cells.columns
    for row in range(cells.rows):
        start, stop = row_span(grid.starts, level, cells, row)
        if half and row == 0:
            start = i + 1 + level.count * (i < start)
        elif stop - start > most:  # each seeker samples another part of a stack
            start += i * 7919 % (stop - start - most + 1)
        stop = min(stop, start + most)
        if stop > end:  # the table wraps within this row
            found = _test_run(grid, i, max(start, end) - level.count, stop - level.count, shift, out, found)
            start, stop = min(start, end), end
        found = _test_run(grid, i, start, max(start, stop), shift, out, found)
    return found


@kernel
def scan(grid: Grid, depth: float, share: int, shares: int, limit: int, out: Ints) -> int:
    """Count one share's pairs, stopping soon after `limit`. They are all in `out` if it has a row to spare."""
    found = 0
    for a in range(len(grid.levels)):
        start, stop = share_of(grid.levels[a], share, shares)
        for b in range(len(grid.levels)):
            level = grid.levels[b]
            if not _seeks(grid, a, b):
                continue
            per_cell = level.count
            if depth != EVERY and level.largest + grid.gap > 0:
                across = min((2 * level.largest + grid.gap) / (2 * level.smallest + grid.gap), 4.0)
                per_cell = math.ceil(depth * across * across)
            for image in range(4 if a == b or grid.period[0] == 0 else 0, 9 if grid.period[0] > 0 else 5):
                for i in range(start, stop):
                    found = _seek(grid, i, level, image, a == b, per_cell, out, found)
                    if found > limit:
                        return found
    return found


def count_pairs(grid: Grid, limit: int) -> int:
    """The number of overlapping pairs, or some number over `limit`."""
    shares, counts = share_count(len(grid.order)), [0]

    def count(share: int) -> None:
        counts.append(scan(grid, EVERY, share, shares, limit - sum(counts), np.empty((1, 2), np.int32)))

    run_all(count, range(shares))
    return sum(counts)


class TooManyPairs(Exception):
    """A search passed its limit."""


def find_pairs(grid: Grid, *, depth: float = EVERY, expected: float = 3.0, limit: int = NO_LIMIT) -> list[Ints]:
    """Overlapping pairs of sorted circles, as one (m, 2) array for each share. Column 0 is in that share.

    With a `depth`, stacks deeper than about that many circles are only sampled, which bounds the work per circle.
    `expected` guesses the pairs per circle; a share that has more is scanned twice.
    """
    count = len(grid.order)
    shares, counts = share_count(count), [0]

    def scan_share(share: int, rows: int) -> tuple[Ints, int]:
        out = np.empty((rows + 1, 2), np.int32)
        return out, scan(grid, depth, share, shares, limit, out)

    def first_try(share: int) -> tuple[Ints, int]:
        if sum(counts) > limit:
            raise TooManyPairs
        out, found = scan_share(share, int(expected * count / shares) + 64)
        counts.append(found)
        return out, found

    results = run_all(first_try, range(shares))
    if sum(counts) > limit:
        raise TooManyPairs
    if any(found >= len(out) for out, found in results):
        tried = results
        results = run_all(
            lambda s: tried[s] if tried[s][1] < len(tried[s][0]) else scan_share(s, tried[s][1]), range(shares)
        )
    return [out[:found] for out, found in results]
