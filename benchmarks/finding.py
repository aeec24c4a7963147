"""`overlaps` beside vesin, SciPy and shapely, and `push` beside a plain loop."""

from functools import partial

import numpy as np

import jostle
from benchmarks.peers import double_loop, scipy_pairs, shapely_pairs, vesin_pairs
from benchmarks.report import print_table, shown, timed, times
from benchmarks.scenes import still


def _overlaps_row(kind, n, seed):
    xy, r = still(kind, n, seed)
    found, ours = timed(partial(jostle.overlaps, xy, r))
    pairs, by_shapely = timed(partial(shapely_pairs, xy, r))
    assert np.array_equal(np.unique(np.sort(np.column_stack(pairs), axis=1), axis=0), found.pairs)
    peers = [None, None, by_shapely]
    if kind == "sparse":  # with mixed radii, one cutoff runs these two out of memory
        (first, _), peers[0] = timed(partial(vesin_pairs, np.column_stack([xy, np.zeros(n)]), r))
        listed, peers[1] = timed(partial(scipy_pairs, xy, r))
        assert len(first) == len(listed) == len(found)
    return kind, f"{n:,}", shown(ours), *(f"{shown(peer)} ({times(peer / ours)})" if peer else "-" for peer in peers)


def _push_row(n, seed):
    xy, r = still("crowded", n, seed)
    pushed, ours = timed(partial(jostle.push, xy, r), most=5000)
    assert jostle.overlaps(pushed, r).depth.sum() < jostle.overlaps(xy, r).depth.sum()
    loop = timed(partial(double_loop, xy.tolist(), r.tolist()))[1] if n <= 1000 else None
    return f"{n:,}", shown(ours), shown(loop), times(loop / ours) if loop else "-"


def main(seed, data):
    jostle.overlaps([(0, 0), (1, 0)], 1), jostle.push([(0, 0), (1, 0)], 1)
    rows = (_overlaps_row(kind, n, seed) for kind in ("sparse", "heavytail") for n in (1000, 100_000, 1_000_000))
    print_table("`overlaps`", ("scene", "circles", "jostle", "vesin", "SciPy", "shapely"), rows)
    rows = (_push_row(n, seed) for n in (100, 1000, 10_000, 1_000_000))
    print_table("`push`, one pass over `crowded`", ("circles", "jostle", "Python double loop", "faster by"), rows)
