"""Every option of `separate`, and inputs chosen to be awkward, against `clusters` at the same size."""

from functools import partial

import numpy as np
import shapely

import jostle
from benchmarks.report import check_apart, print_table, shown, timed, times
from benchmarks.scenes import awkward, containers, real_files, side_for, still

SIZES = (100, 10_000, 100_000, 1_000_000)
MOST_PAIRS = 20  # for each circle; `overlaps` is timed to its refusal where there are more


def _options(n, seed):
    xy, r = still("clusters", n, seed)
    yield "`clusters`", xy, r, {}
    yield "`gap`", xy, r, {"gap": 0.5}
    yield "`progress`", xy, r, {"progress": lambda done: None}
    earlier, swarm = jostle.separate(xy, r), jostle.separate(xy, r, along="y")
    yield "`guess`", xy + 0.01, r, {"guess": earlier}
    yield "a result, rounded", earlier.xy.round(2), r, {}
    yield "a result, radii 2% larger", earlier.xy, r * 1.02, {}
    yield "`along`, a result, rounded", swarm.xy.round(2), r, {"along": "y"}
    yield "`along`", xy, r, {"along": "y"}
    yield "`along` with `guess`", xy, r * 1.01, {"along": "y", "guess": swarm}
    yield "`along` with `guess`, radii 10% larger", xy, r * 1.1, {"along": "y", "guess": swarm}
    side = side_for(r, 1.5)
    yield "`shrink`", xy, r, {"within": jostle.Box(0, 0, side, side), "shrink": True}
    lane = jostle.Box(-side / 8, -np.inf, side / 8, np.inf)
    yield "`along` and `shrink`", xy * (0, 1), r, {"within": lane, "shrink": True, "along": "x"}
    for name, xy, r, within in containers(n, seed):
        yield name, xy, r, {"within": within}


def _extremes(n, seed):
    random, ones = np.random.default_rng(seed), np.ones(n)
    yield "one spot, Pareto radii", np.zeros((n, 2)), 1 + random.pareto(1, n), {}
    yield "one spot, half of radius 0", np.zeros((n, 2)), np.arange(n) % 2.0, {}
    length, slant = max(0.8 * n, 100), np.array([(0.8, 0.6), (-0.6, 0.8)])
    xy = np.column_stack([random.normal(length / 2, length / 16, n), random.uniform(0, 8, n)])
    strip = jostle.Polygon(np.array([(0, 0), (length, 0), (length, 8), (0, 8)]) @ slant)
    yield "Box, 8 radii wide", xy, ones, {"within": jostle.Box(0, 0, length, 8)}
    yield "Periodic, 8 radii wide", xy, ones, {"within": jostle.Periodic(length, 8)}
    yield "slanted Polygon, 8 radii wide", xy @ slant, ones, {"within": strip}
    turn = np.linspace(0, 1, 500)
    way = np.column_stack([turn, np.sin(20 * turn) / 12]) * length / 1.5
    homes = np.column_stack([np.interp(xy[:, 0], turn * length, axis) for axis in way.T])
    river = jostle.Polygon(shapely.LineString(way).buffer(4))
    yield "winding Polygon, 8 radii wide", homes + random.uniform(-4, 4, (n, 2)), ones, {"within": river}


def jobs(n, seed):
    yield from _options(n, seed)
    yield from _extremes(n, seed)
    yield from awkward(n, seed)


def seconds_to_separate(xy, r, options, budget=0.3):
    layout, seconds = timed(partial(jostle.separate, xy, r, **options), budget, fewest=2)
    period = options["within"].period if isinstance(options.get("within"), jostle.Periodic) else None
    gap, pinned = options.get("gap", 0), options.get("pinned", np.zeros(len(r), bool))
    if len(r) <= 10_000 and pinned.sum() < 2000:
        check_apart(layout.xy, layout.r, gap, period, pinned)
    else:  # SciPy would take far longer than the layout, and a stack of pins has too many pairs to list
        rows = np.flatnonzero(~pinned | (pinned.cumsum() < 2000))
        found = jostle.overlaps(layout.xy[rows], layout.r[rows], gap=gap, within=options.get("within"))
        assert pinned[rows[found.pairs]].all()
    return seconds


def _seconds_to_push(xy, r, options):
    kept = {key: options[key] for key in options.keys() & {"mass", "pinned", "gap", "within"}}
    pushed, seconds = timed(partial(jostle.push, xy, r, **kept), budget=0.1, fewest=2)
    assert np.isfinite(pushed).all()
    return seconds


def _seconds_to_find(xy, r, options):
    def find():
        try:
            jostle.overlaps(xy, r, gap=options.get("gap", 0), within=options.get("within"), max_pairs=most)
        except ValueError as error:
            assert "max_pairs" in str(error)

    most = MOST_PAIRS * len(r)
    return timed(find, budget=0.1, fewest=2)[1]  # the first run at a size may load a kernel


def _seconds_to_pack(xy, r, options):
    side = side_for(r + options.get("gap", 0) / 2, 0.7) + 4 * r.max()
    within, kept = options.get("within", jostle.Box(0, 0, side, side)), options.keys() & {"gap", "shrink"}
    pack = partial(jostle.pack, r, within=within, **{key: options[key] for key in kept})
    layout, seconds = timed(pack, budget=0.1, fewest=2)
    assert not jostle.overlaps(layout.xy, layout.r, gap=options.get("gap", 0), within=within)
    return seconds


_PACKED = (
    *("`clusters`", "`gap`", "`shrink`", "Disk", "Periodic"),
    *("Polygon, 2,000 vertices", "slanted Polygon, 8 radii wide"),
    *("two sizes, 1000:1", "giants in dust", "nested", "equal masses, heavy tail"),
)


def _row(measure, sized_jobs, clusters):
    """Seconds at each size, and their ratios to `clusters`: back to back, since a machine's speed drifts."""
    seconds = np.array([measure(*job) for job in sized_jobs])
    if sized_jobs is clusters:
        return seconds, np.ones_like(seconds)
    return seconds, seconds / [measure(*job) for job in clusters]


def _ranked(table, most=None):
    """`clusters`, and then the rows that fall farthest behind it."""
    usual = table.pop("`clusters`")
    worst_first = sorted(table.items(), key=lambda item: -item[1][1].max())[:most]
    for name, (seconds, ratios) in [("`clusters`", usual), *worst_first]:
        cells = (f"{shown(ours)} ({times(ratio)})" for ours, ratio in zip(seconds, ratios, strict=True))
        yield name, *cells, ", ".join(map(times, seconds[2:] / seconds[1:-1]))


def _jobs_at(sizes, seed):
    """Yields a name, and its job at each size. `clusters` comes first."""
    for named in zip(*(jobs(n, seed) for n in sizes), strict=True):
        yield named[0][0], [job for _, *job in named]


def _tables(sizes, seed):
    measures = seconds_to_separate, _seconds_to_find, _seconds_to_push, _seconds_to_pack
    tables, clusters = [{} for _ in measures], None
    for name, sized_jobs in _jobs_at(sizes, seed):
        clusters = clusters or sized_jobs
        for measure, table in zip(measures, tables, strict=True):
            if measure is not _seconds_to_pack or name in _PACKED:
                table[name] = _row(measure, sized_jobs, clusters)
    return tables


def main(seed, data):
    _tables((500,), seed)  # compiles
    heads = "input", *map("{:,}".format, SIZES), "growth from 10,000"
    titles = "`separate`", "`overlaps`, the five worst", "`push`, the five worst", "`pack`, the five worst"
    for title, table, most in zip(titles, _tables(SIZES, seed), (None, 5, 5, 5), strict=True):
        print_table(f"{title}: time, and its ratio to `clusters`", heads, _ranked(table, most))

    def rescaled(name, xy, r):
        base = seconds_to_separate(*still("clusters", len(r), seed), {})
        return name, *(times(seconds_to_separate(xy, r * scale, {}) / base) for scale in (0.2, 1, 5))

    rows = (rescaled(*file) for file in real_files(data))
    print_table("Real files at other radii, against `clusters`", ("file", "radii x 0.2", "x 1", "x 5"), rows)
