"""Every option of `separate`, and inputs chosen to be awkward, against `clusters` at the same size."""

from functools import partial

import numpy as np

import jostle
from benchmarks.report import check_apart, print_table, shown, timed, times
from benchmarks.scenes import awkward, containers, real_files, side_for, still

SIZES = (100, 10_000, 100_000, 1_000_000)


def _options(n, seed):
    xy, r = still("clusters", n, seed)
    yield "`clusters`", xy, r, {}
    yield "`gap`", xy, r, {"gap": 0.5}
    yield "`guess`", xy + 0.01, r, {"guess": jostle.separate(xy, r)}
    yield "`along`", xy, r, {"along": "y"}
    side = side_for(r, 1.5)
    yield "`shrink`", xy, r, {"within": jostle.Box(0, 0, side, side), "shrink": True}
    for name, xy, r, within in containers(n, seed):
        yield name, xy, r, {"within": within}


def _seconds(xy, r, options):
    layout, seconds = timed(partial(jostle.separate, xy, r, **options), budget=0.3)
    period = options["within"].period if isinstance(options.get("within"), jostle.Periodic) else None
    if len(r) <= 10_000:
        check_apart(layout.xy, layout.r, options.get("gap", 0), period, options.get("pinned"))
    else:  # SciPy would take far longer than the layout
        found = jostle.overlaps(layout.xy, layout.r, gap=options.get("gap", 0), within=options.get("within"))
        assert options.get("pinned", np.zeros(len(r), bool))[found.pairs].all()
    return seconds


def main(seed, data):
    for _, *job in _options(500, seed):
        _seconds(*job)
    table = {}
    for n in SIZES:
        for jobs in (_options(n, seed), awkward(n, seed)):
            for name, *job in jobs:
                table.setdefault(name, []).append(_seconds(*job))
    usual = table["`clusters`"]
    rows = [
        (name, *(f"{shown(ours)} ({times(ours / base)})" for ours, base in zip(row, usual, strict=True)))
        for name, row in sorted(table.items(), key=lambda item: -item[1][-1])
    ]
    print_table(
        "Awkward inputs and options: time, and its ratio to `clusters`", ("input", *map("{:,}".format, SIZES)), rows
    )

    def rescaled(name, xy, r):
        base = _seconds(*still("clusters", len(r), seed), {})
        return name, *(times(_seconds(xy, r * scale, {}) / base) for scale in (0.2, 1, 5))

    rows = (rescaled(*file) for file in real_files(data))
    print_table("Real files at other radii, against `clusters`", ("file", "radii x 0.2", "x 1", "x 5"), rows)
