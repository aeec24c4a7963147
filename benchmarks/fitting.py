"""Containers, packings and swarms."""

import csv
from functools import partial

import numpy as np
import shapely
from seaborn.categorical import Beeswarm

import jostle
from benchmarks.report import check_apart, print_table, shown, timed, times
from benchmarks.scenes import containers, side_for, still


def check(layout, within):
    if isinstance(within, jostle.Periodic):
        return check_apart(layout.xy, layout.r, period=within.period)
    check_apart(layout.xy, layout.r)
    x, y = layout.xy.T
    if isinstance(within, jostle.Disk):
        room = within.radius - np.hypot(x - within.centre[0], y - within.centre[1])
    elif isinstance(within, jostle.Box):
        room = np.min([x - within.xmin, within.xmax - x, y - within.ymin, within.ymax - y], axis=0)
    else:
        shape = shapely.MultiPolygon(list(map(shapely.Polygon, within.shells)))
        shapely.prepare(outline := shape.boundary)
        assert shapely.contains_xy(shape, x, y).all()
        room = np.where(shapely.dwithin(outline, shapely.points(layout.xy), layout.r * (1 - 1e-9)), 0, np.inf)
    assert (room >= layout.r * (1 - 1e-9)).all()


def _mixture(n, cover):
    r = np.resize([1, 1.4], n)
    return r, jostle.Periodic(side_for(r, cover), side_for(r, cover))


def _filling(seed, n=100_000):
    usual = timed(partial(jostle.separate, *still("clusters", n, seed)), budget=2, fewest=3)[1]
    jobs = [(name, within, partial(jostle.separate, xy, r)) for name, xy, r, within in containers(n, seed)]
    r, box = _mixture(n, 0.8)
    for name, within, job in [*jobs, ("`pack`, radii 1 and 1.4, cover 0.80", box, partial(jostle.pack, r, seed=seed))]:
        job(within=within)
        layout, seconds = timed(partial(job, within=within))
        check(layout, within)
        yield name, shown(seconds), times(seconds / usual)


def _jammed(seed):
    r, box = _mixture(1000, 0.84)
    jostle.pack(r[:20], within=jostle.Periodic(8, 8), shrink=True)  # compiles the search
    for each in range(seed, seed + 5):
        layout, seconds = timed(partial(jostle.pack, r, within=box, seed=each, effort="best"), most=1)
        check(layout, box)
        yield each, shown(seconds)


def _optima(seed, path):
    with open(path, encoding="utf-8", newline="") as file:
        known = [row for row in csv.DictReader(file) if 2 <= int(row["n"]) <= 100]
    for name, within, column in (
        ("Disk", jostle.Disk((0, 0), 1), "circle_radius"),
        ("square Box", jostle.Box(0, 0, 1, 1), "square_side"),
    ):
        pack, excess, seconds = partial(jostle.pack, 1, within=within, seed=seed, shrink=True, effort="best"), [], []
        pack(n=3)
        for row in known:
            layout, took = timed(partial(pack, n=int(row["n"])), most=1)
            check(layout, within)
            excess.append(1 / layout.scale / float(row[column]) - 1)
            seconds.append(took)
        yield name, f"{np.mean(excess):.3%}", f"{max(excess):.3%}", shown(np.mean(seconds)), shown(max(seconds))


def _swarms(seed):
    random = np.random.default_rng(seed)
    levels = [(f"{n:,} on 20 levels", random.integers(0, 20, n) * 1.5) for n in (10_000, 100_000, 1_000_000)]
    for name, values in [("3,000 normal values", np.sort(random.normal(0, 40, 3000))), *levels]:
        xy, r = np.column_stack([np.zeros(len(values)), values]), np.ones(len(values))
        layout, ours = timed(partial(jostle.separate, xy, r, along="x"))
        check_apart(layout.xy, r)
        peer = "-", "-", "-"
        if len(values) <= 3000:
            placed, theirs = timed(partial(Beeswarm().beeswarm, np.column_stack([xy, r])))
            peer = shown(theirs), times(theirs / ours), f"{np.ptp(layout.xy[:, 0]) / np.ptp(placed[:, 0]):.3f}"
        yield name, shown(ours), *peer


def main(seed, data):
    print_table("100,000 circles in a container", ("job", "time", "of `clusters`"), _filling(seed))
    print_table('`pack`, 1,000 of radii 1 and 1.4, cover 0.84, `effort="best"`', ("seed", "time"), _jammed(seed))
    if (path := data / "optima_equal_circles.csv").exists():
        heads = "container", "mean excess size", "worst", "mean time", "longest"
        print_table("2 to 100 equal circles against the best known packings", heads, _optima(seed, path))
    jostle.separate([(0, 0), (0, 1)], 1, along="x")
    print_table('`along="x"`', ("values", "jostle", "seaborn", "faster by", "width, of seaborn's"), _swarms(seed))
