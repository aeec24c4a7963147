"""Generated inputs across all options, checked against the oracle.

The tests run a slice. For a long run: NUMBA_BOUNDSCHECK=1 python tests/stress.py FIRST_SEED COUNT [FEWEST_CIRCLES]
"""

import sys
import time
import traceback

import numpy as np
import shapely
from oracle import check_layout, clearance, overlapping_pairs

import jostle


def radii(random, n):
    return [
        lambda: np.ones(n),
        lambda: random.uniform(0.5, 1.5, n),
        lambda: 1 + random.pareto(1.5, n),
        lambda: random.choice([1, 10 ** random.uniform(-4, 0)], n),
        lambda: 10 ** random.uniform(-5, 1, n),
        lambda: random.integers(0, 3, n).astype(float),
    ][random.integers(6)]()


def centres(random, n, side):
    turn, across = random.uniform(0, 2 * np.pi, n), int(np.sqrt(n)) + 1
    return [
        lambda: random.uniform(0, side, (n, 2)),
        lambda: random.normal(side / 2, side / 6, (n, 2)),
        lambda: np.round(random.uniform(0, side, (n, 2))),
        lambda: np.full((n, 2), side / 2),
        lambda: random.uniform(0, side, (n, 1)) * [(1, 0), (0, 1), (1, 1)][random.integers(3)],
        lambda: side / 2 * (1 + np.column_stack([np.cos(turn), np.sin(turn)])),
        lambda: np.column_stack(np.divmod(np.arange(n), across)) * random.choice([1, 1.9, 2]),
        lambda: random.uniform(0, side, (3, 2))[random.integers(0, 3, n)],
    ][random.integers(8)]()


def container(random, side, largest, unit, origin):
    def box(*corners):
        return jostle.Box(*(np.array(corners) * unit + np.tile(origin, 2)))

    def star():
        turn = np.linspace(0, 2 * np.pi, count := random.integers(5, 40), endpoint=False)
        ring = np.column_stack([np.cos(turn), np.sin(turn)]) * side
        holes = [(ring * 0.1 + side / 2) * unit + origin] * random.integers(2)
        return jostle.Polygon((ring * random.uniform(0.45, 0.9, (count, 1)) + side / 2) * unit + origin, holes)

    own = random.spawn(1)[0]  # a stream of its own, so that seeds named in tests keep theirs
    if 0.75 < (draw := own.random()) <= 0.85:
        way, width = shapely.LineString(own.normal(0, 1, (6, 2)).cumsum(axis=0)), own.uniform(2.2, 6) * largest + 0.1
        way = shapely.transform(way, lambda xy: xy * (side**2 / width + width) / way.length * unit + origin)
        return jostle.Polygon(way.buffer(width * unit / 2, quad_segs=2))
    if draw > 0.85:
        places, sizes = own.uniform(0, 2 * side, (4, 2)) * unit + origin, own.uniform(0.1, 0.55, 4) * side * unit
        places[1:] += (places[1:] - places[0]) * own.choice([0, 0, 30, 3000])
        return jostle.Polygon(shapely.union_all(shapely.buffer(shapely.points(places), sizes, quad_segs=3)))
    return [
        lambda: box(0, 0, side, side),
        lambda: box(0, -np.inf, side / 2, np.inf),
        lambda: box(-np.inf, 0, np.inf, np.inf),
        lambda: jostle.Disk(side / 2 * unit + origin, 0.6 * side * unit),
        lambda: jostle.Periodic(*np.maximum(side * random.uniform(0.8, 1.3, 2), 4.1 * largest) * unit),
        star,
    ][random.integers(6)]()


def generate(seed, fewest=0):
    """Centres, radii and options for `separate`."""
    random = np.random.default_rng(seed)
    n = fewest + random.integers(
        *[(0, 8), (8, 60), (60, 400), (400, 1200)][random.choice(4, p=[0.47, 0.48, 0.04, 0.01])]
    )
    r, gap = radii(random, n), random.choice([0, 0, 0, 0.3])
    full_side = np.sqrt(np.pi * np.sum((r + gap / 2) ** 2)) + 1
    xy = centres(random, n, full_side * 10 ** random.uniform(-0.7, 0.5))
    if n > 3 and (own := np.random.default_rng([seed, 1])).random() < 0.06:  # circles that dwarf all the rest
        count = own.integers(1, 4)
        r[-count:] = full_side * 10 ** own.uniform(0, 1.5)
        xy[-count:] += own.normal(0, r[-1], (count, 2)) * own.integers(2)
        full_side = np.sqrt(np.pi * np.sum((r + gap / 2) ** 2))
    unit, origin = random.choice([1, 1, 1e-9, 1e9]), np.zeros(2)
    if random.random() < 0.15:
        origin = random.uniform(-1e6, 1e6, 2) * unit
    options = {"gap": gap * unit}
    if random.random() < 0.3:
        options["mass"] = 1.0 if random.random() < 0.4 else 10 ** random.uniform(-6, 6, n)
    if random.random() < 0.3:
        options["pinned"] = random.random(n) < random.choice([0.05, 0.5, 0.95])
    if random.random() < 0.4:
        side = full_side * random.choice([1.05, 1.25, 1.6, 3], p=[0.05, 0.15, 0.4, 0.4])
        options["within"] = container(random, side, r.max(initial=0) + gap, unit, origin)
        options["shrink"] = random.random() < 0.3
    if random.random() < 0.2:
        options["along"] = "xy"[random.integers(2)]
    if random.random() < 0.05:
        options["effort"] = "best"
    if random.random() < 0.1:
        options["guess"] = (xy + random.normal(0, 2, xy.shape)) * unit + origin
    if n and random.random() < 0.05:
        xy[0] = 1e12
    return xy * unit + origin, r * unit, options


def disturbed(layout, random):
    reach = layout.r * (random.random(len(layout.r)) < random.choice([0.05, 1])) * 10 ** random.uniform(-4, 0)
    return layout.xy + random.normal(size=layout.xy.shape) * reach[:, None]


def check(seed, fewest=0):
    """Assert every promise that one input can show, and say how `separate` ended."""
    xy, r, options = generate(seed, fewest)
    given = xy.copy(), r.copy()
    within, gap = options.get("within"), options["gap"]
    found = jostle.overlaps(xy, r, gap=gap, within=within)
    assert np.array_equal(found.pairs, overlapping_pairs(xy, r, gap, within))
    assert (found.depth > 0).all()
    pushed = jostle.push(xy, r, passes=2, **{key: options.get(key) for key in ("mass", "pinned", "gap", "within")})
    assert np.isfinite(pushed).all()

    try:
        check_layout(layout := jostle.separate(xy, r, **options), xy, r, **options)
        if seed % 3 == 0 or len(r) > 400:  # a layout that is nearly right takes another path
            edited = disturbed(layout, np.random.default_rng([seed, 2]))
            check_layout(jostle.separate(edited, layout.r, **options), edited, layout.r, **options)
        outcome = "separated"
    except jostle.DoesNotFit as error:
        assert within is not None, "the open plane always has room"
        assert np.isfinite(error.layout.xy).all()
        outcome = "impossible" if error.impossible else "not found"
    assert np.array_equal(xy, given[0])
    assert np.array_equal(r, given[1])

    if seed % 4 == 0 and within is not None and np.isfinite(within.area):
        packed = jostle.pack(r, within=within, seed=seed, shrink=True)
        assert len(overlapping_pairs(packed.xy, packed.r, 0.0, within)) == 0
        assert (
            clearance(packed.xy, within) >= packed.r * (1 - 1e-9) - 4 * np.spacing(abs(packed.xy)).max(axis=1)
        ).all()
    return outcome


if __name__ == "__main__":
    first, count, *fewest = map(int, sys.argv[1:])
    outcomes = {}
    for seed in range(first, first + count):
        started = time.perf_counter()
        try:
            outcome = check(seed, *fewest)
        except Exception as error:
            outcome, frame = "FAULT", traceback.extract_tb(error.__traceback__)[-1]
            print(f"seed {seed}: {error!r:.150} in {frame.name}: {frame.line}", flush=True)
        outcomes[outcome] = outcomes.get(outcome, 0) + 1
        if time.perf_counter() - started > 2:
            print(f"seed {seed}: {outcome} after {time.perf_counter() - started:.1f} s", flush=True)
    print(outcomes)
    sys.exit("FAULT" in outcomes)
