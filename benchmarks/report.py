"""Timing, checking and printing, shared by every section."""

import time

import numpy as np
from scipy.spatial import cKDTree


def timed(work, budget=1.0, most=200, fewest=1):
    """The result and the least time of repeated runs, which stop once `budget` seconds are spent."""
    times = []
    while len(times) < fewest or (len(times) < most and sum(times) < budget):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return result, min(times)


def shown(seconds):
    if seconds is None:
        return "-"
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 0.9995e-4 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def times(ratio):
    return f"{ratio:,.0f}x" if ratio >= 10 else f"{ratio:.1f}x"


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def movement(xy, placed, r, mass=None):
    """The root mean square distance moved, weighted by area or by one `mass` for all, in mean radii."""
    return float(np.sqrt(np.average(np.square(placed - xy).sum(axis=1), weights=None if mass else r**2)) / r.mean())


def check_apart(xy, r, gap=0.0, period=None, pinned=None):
    """Raise if a free circle overlaps another. Uses SciPy's search, one octave of radii against another."""
    reach = r + gap / 2
    octave = np.frexp(reach)[1]
    groups = [np.flatnonzero(octave == value) for value in np.unique(octave)]
    trees = [cKDTree(xy[rows], boxsize=period, balanced_tree=False) for rows in groups]
    for a, b in zip(*np.triu_indices(len(groups)), strict=True):
        limit = (reach[groups[a]].max() + reach[groups[b]].max()) * (1 + 1e-9)
        if a == b:
            i, j = trees[a].query_pairs(limit, output_type="ndarray").T
        else:
            near = trees[a].sparse_distance_matrix(trees[b], limit, output_type="ndarray")
            i, j = near["i"], near["j"]
        i, j = groups[a][i], groups[b][j]
        apart = xy[j] - xy[i]
        if period is not None:
            apart -= period * np.round(apart / period)
        overlapping = np.hypot(*apart.T) < r[i] + r[j] + gap
        if pinned is not None:
            overlapping &= ~(pinned[i] & pinned[j])
        if overlapping.any():
            raise AssertionError(f"{overlapping.sum()} pairs overlap")


def print_table(title, heads, rows):
    print(f"\n### {title}\n\n| {' | '.join(heads)} |\n|{'---|' * len(heads)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
