"""Every pair of circles in a grid that overlaps. For pairs that nearly do, build the grid from larger radii."""

import math
from typing import Any, NamedTuple

import numpy as np

from jostle._geometry import CLOSE_CALL, EPSILON, UNDERFLOW, closer_than
from jostle._jit import allocating_kernel, inline, int64, kernel, subroutine, uint32, uint64
from jostle._neighbours.cells import Level, row_span, slot_of, window
from jostle._neighbours.grid import PADDING, Grid, R, X, Y, blank_grid, fill_grid
from jostle._neighbours.nearby import shift_to
from jostle._threads import run_all, share_count
from jostle._types import Floats, Ints, Point
from jostle._vectors import bits, load_triples, splat

EVERY = 0.0  # a `depth` that leaves no pair out
THIN = 0.25  # at this `depth` or less, pairs stay few however many sizes are stacked
NO_LIMIT = 2**62
ROOMY = 24  # pairs for each circle; room that is never touched costs less than a second scan

_SHARING = 3  # in a THIN sample, so many of one cell's seekers meet each circle of another level
_CACHED = 4096  # circles; picks at random among more would miss the cache


class Task(NamedTuple):
    start: int  # the range of sorted circles that seek
    stop: int
    depth: float
    limit: int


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
    if not grid.levels[a].meets >> grid.levels[b].kind & 1:
        return False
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


@subroutine
def _test_runs(grid: Grid, runs: Ints, shift: Point, limit: int, out: Ints, found: int) -> int:
    """Append the overlaps of each run's seeker with its circles, four at a time and with no branch on each."""
    disks, words, last = grid.disks, out.view(np.int64), len(out) - 1  # a pair is written as one word
    for run in range(len(runs)):
        i, start, stop = uint64(runs[run, 0]), int64(runs[run, 1]), int64(runs[run, 2])
        x, y, r = splat(disks[i, X]), splat(disks[i, Y]), splat(disks[i, R])
        while start < stop and found <= limit:
            other_x, other_y, other_r = load_triples(disks, start)
            dx, dy, reach = other_x - x - splat(shift[0]), other_y - y - splat(shift[1]), r + other_r + splat(grid.gap)
            slack, doubt = dx * dx + dy * dy - reach * reach, splat(CLOSE_CALL) * reach * reach + splat(UNDERFLOW)
            wanted = (1 << min(stop - start, PADDING)) - 1
            hits = bits(slack < doubt) & wanted
            if hits != bits(slack + doubt < splat(0.0)) & wanted:
                hits = _exact_hits(disks, grid.gap, i, start, shift) & wanted
            roomy = found + PADDING <= last  # nearly always, which spares each lane a check
            for lane in range(PADDING):
                words.flat[uint64(found if roomy else min(found, last))] = int64(i) | start + lane << 32
                found += hits >> lane & 1
            start += PADDING
    return found


@inline
def _note_run(runs: Ints, count: int, i: int, start: int, stop: int) -> int:
    row = uint64(count)
    runs[row, 0], runs[row, 1], runs[row, 2] = i, start, stop
    return count + (start < stop)


@inline
def _most_per_cell(level: Level, gap: float, depth: float) -> int:
    if depth == EVERY:
        return level.count
    across = min((2 * level.largest + gap) / (2 * level.smallest + gap), 4.0) if level.smallest + gap else 4.0
    sharing = 3 if level.size > level.mask else 1  # a wrapped table has other cells in the same slots
    return max(math.ceil(depth * across * across * sharing), 2, level.unsampled)


@kernel
def is_exhaustive(grid: Grid, depth: float) -> bool:
    """Whether a search to this depth, which is over THIN, is sure to leave no pair out."""
    for level in grid.levels:
        starts, fullest = grid.starts[level.table : level.table + level.size + 1], 0
        for slot in range(level.size):
            fullest = max(fullest, starts[slot + 1] - starts[slot])
        if fullest > _most_per_cell(level, grid.gap, depth):
            return False
    return True


@inline
def _sits_out(grid: Grid, i: int, turn: int) -> bool:
    """Seekers that are stacked themselves take turns at the stacks of other levels, which bounds their pairs."""
    own, beside = grid.disks[uint64(i)], grid.disks[uint64(i + 1)]
    return (i + turn) % (len(grid.levels) - 1) > 0 and abs(own[X] - beside[X]) + abs(own[Y] - beside[Y]) < 2 * own[R]


@inline
def _cellmates(grid: Grid, i: int) -> tuple[int, int]:
    """The range of sorted circles in the same slot as this one."""
    disk, k = grid.disks[uint64(i)], len(grid.levels) - 1
    while grid.levels[k].first > i:
        k -= 1
    slot = uint64(slot_of(grid.levels[k], disk[X], disk[Y]))
    return grid.starts[slot], grid.starts[slot + uint64(1)]


@inline
def _sample_at(grid: Grid, i: int, places: int) -> int:
    """Each seeker samples another part of a stack. Those of one cell work through a vast stack from end to end."""
    if places <= _CACHED:
        return i * 7919 % places
    first, stop = _cellmates(grid, i)
    return i * 7919 % _CACHED + (places - _CACHED) * (i - first) // max(stop - first - 1, 1)


@subroutine
def _seek(grid: Grid, task: Task, level: Level, own: bool, image: int, runs: Ints, out: Ints, found: int) -> int:
    """Append the overlaps with one level of a periodic image of some circles. Image 4 is the circles themselves.

    Runs of candidates are noted first and tested in bulk, which keeps mispredicted branches out of both loops.
    """
    shift = shift_to(grid.period, image)
    half = own and image == 4  # within a level, each pair is found from its earlier end
    widest = level.largest + grid.gap + 4 * EPSILON * (grid.period[0] + grid.period[1])
    end, per_cell, count = level.first + level.count, _most_per_cell(level, grid.gap, task.depth), 0
    for i in range(task.start, task.stop):
        x, y = grid.disks[uint64(i), X] + shift[0], grid.disks[uint64(i), Y] + shift[1]
        reach = (grid.disks[uint64(i), R] + widest) * (1 + 4 * EPSILON)
        if image != 4 and max(-x, x - grid.period[0], -y, y - grid.period[1]) > reach:
            continue
        cells = window(level, x - reach, y if half else y - reach, x + reach, y + reach)
        first, last = _cellmates(grid, i) if 0 < task.depth <= THIN and not own else (0, 0)
        for row in range(cells.rows):
            start, stop = row_span(grid.starts, level, cells, row)
            most = per_cell * cells.columns
            if stop - start > 2 * most:  # too many even if all were the smallest, so it is a stack, and any will do
                most = min(per_cell, max(math.ceil(task.depth), 2)) * cells.columns
                if not own and _sits_out(grid, i, row + level.table):
                    continue
            if last - first > _SHARING:  # a piece may jut out of the row, or else its ends would seldom be met
                piece = _SHARING * (stop - start) // (last - first) + 1
                at = start + 1 - piece + _sample_at(grid, i, max(stop - start + piece - 1, 1))
                start, stop = max(at, start), min(at + piece, stop)
            if half and row == 0:
                start = i + 1 + level.count * (i < start)
            elif stop - start > most:
                start += _sample_at(grid, i, stop - start - most + 1)
            stop = min(stop, start + most)
            if stop > end:  # the table wraps within this row
                count = _note_run(runs, count, i, max(start, end) - level.count, stop - level.count)
                stop = end
            count = _note_run(runs, count, i, start, min(start + PADDING, stop))
            count = _note_run(runs, count, i, start + PADDING, stop)
            if count > len(runs) - 3:
                found, count = _test_runs(grid, runs[:count], shift, task.limit, out, found), 0
                if found > task.limit:
                    return found
    return _test_runs(grid, runs[:count], shift, task.limit, out, found)


@allocating_kernel
def scan(grid: Grid, depth: float, share: int, shares: int, limit: int, out: Ints) -> int:
    """Count one share's pairs, stopping soon after `limit`. They are all in `out` if it has a row to spare."""
    runs, found, periodic = np.empty((256, 3), np.int32), 0, grid.period[0] > 0
    for a in range(len(grid.levels)):
        start, stop = share_of(grid.levels[a], share, shares)
        for b in range(len(grid.levels)):
            if _seeks(grid, a, b):
                for image in range(0 if periodic and a != b else 4, 9 if periodic else 5):
                    task = Task(start, stop, depth, limit)
                    found = _seek(grid, task, grid.levels[b], a == b, image, runs, out, found)
    return found


@allocating_kernel
def list_pairs(xy: Floats, r: Floats, gap: float, period: Point, depth: float, limit: int) -> Ints:
    """The whole search in one call, for kernels. Gives the input's rows. Past `limit` pairs, it takes a THIN sample."""
    grid, slots = blank_grid(xy, r, gap, period)
    fill_grid(xy, r, grid, slots)
    found = ROOMY * len(r) + 4000  # a small stack is not sampled
    while True:
        pairs = np.empty((found + 1, 2), np.int32)
        found = scan(grid, depth, 0, 1, limit, pairs)
        if found > limit:
            depth, limit = THIN, NO_LIMIT
        elif found < len(pairs):
            as_rows(pairs[:found], grid.order)
            return pairs[:found]


@inline
def pair_key(i: int, j: int) -> int:
    """A number that sorts as a pair of rows does, the lower one first."""
    return int64(min(i, j)) << 32 | max(i, j)


@kernel
def as_rows(pairs: Ints, order: Ints) -> None:
    """Turn pairs of sorted circles into pairs of input rows, the lower one first."""
    for k in range(len(pairs)):
        i, j = order[uint32(pairs[k, 0])], order[uint32(pairs[k, 1])]
        pairs[k, 0], pairs[k, 1] = min(i, j), max(i, j)


def count_pairs(grid: Grid, limit: int) -> int:
    """The number of overlapping pairs, or some number over `limit`."""
    shares, counts = share_count(len(grid.order)), [0]

    def count(share: int) -> None:
        counts.append(scan(grid, EVERY, share, shares, limit - sum(counts), np.empty((1, 2), np.int32)))

    run_all(count, range(shares))
    return sum(counts)


def first_pairs(grid: Grid, depth: float, limit: int) -> list[Ints]:
    """As `find_pairs`, but each share stops at its part of the `limit`."""
    shares = share_count(len(grid.order))
    most = limit // shares

    def find(share: int) -> Ints:
        out = np.empty((most + 1, 2), np.int32)
        return out[: min(scan(grid, depth, share, shares, most, out), most)]

    return run_all(find, range(shares))


class TooManyPairs(Exception):
    """A search passed its limit."""


def find_pairs(
    grid: Grid, *, depth: float = EVERY, expected: float = 3.0, limit: int = NO_LIMIT, fewest_shares: int = 1
) -> list[Ints]:
    """Overlapping pairs of sorted circles, as one (m, 2) array for each share. Column 0 is in that share.

    With a `depth`, stacks deeper than about that many circles are only sampled, which bounds the work per circle.
    `expected` guesses the pairs per circle; a share that has more is scanned twice.
    """
    shares = max(share_count(len(grid.order)), fewest_shares)
    counts, rows = [0] * shares, int(expected * len(grid.order) / shares) + 64

    def find(share: int) -> Ints | None:
        likely = min(max(counts) * 5 // 4, ROOMY * len(grid.order) // shares)  # by the shares done so far
        out = np.empty((max(rows, likely, counts[share]) + 1, 2), np.int32)
        if (allowed := limit - sum(counts) + counts[share]) >= 0:
            counts[share] = scan(grid, depth, share, shares, allowed, out)
        if sum(counts) > limit:
            raise TooManyPairs
        if counts[share] >= len(out):
            return None
        if shares > 1:
            out.resize((counts[share], 2), refcheck=False)  # gives the spare room back
        return out[: counts[share]]

    found: list[Any] = run_all(find, range(shares))
    if max(counts) > rows:  # only now, since the limit may have made a second scan needless
        found = run_all(lambda share: find(share) if found[share] is None else found[share], range(shares))
    return found
