"""`separate` on random mixtures of radii, places and options. Each `--seed` gives inputs that nobody has tuned to."""

import numpy as np

import jostle
from benchmarks.awkward import seconds_to_separate
from benchmarks.report import geometric_mean, print_table, shown, times
from benchmarks.scenes import islands, side_for, still

SIZES = {100: 200, 1_000: 200, 10_000: 200, 100_000: 30}  # circles, and how many mixtures of so many
_ADDED = "equal masses", "mixed masses", "pins", "gap"


def _radii(random, n):
    return {
        "equal": lambda: np.ones(n),
        "uniform": lambda: random.uniform(0.1, 1, n),
        "lognormal 1": lambda: random.lognormal(0, 1, n),
        "lognormal 2": lambda: random.lognormal(0, 2, n),
        "Pareto 1": lambda: 1 + random.pareto(1, n),
        "Pareto 2": lambda: 1 + random.pareto(2, n),
        "log-uniform": lambda: 10 ** random.uniform(0, 3, n),
        "two sizes": lambda: np.where(random.random(n) < 10 ** random.uniform(-2.5, 0), 10 ** random.uniform(0, 3), 1),
    }


def _places(random, n):
    """In a square of side 1."""
    turn, across = random.uniform(0, 2 * np.pi, n), int(np.sqrt(n)) + 1
    return {
        "square": lambda: random.uniform(0, 1, (n, 2)),
        "blob": lambda: random.normal(0.5, 0.15, (n, 2)),
        "towns": lambda: random.uniform(0, 1, (40, 2))[random.zipf(1.5, n) % 40] + random.normal(0, 0.02, (n, 2)),
        "repeats": lambda: random.uniform(0, 1, (across, 2))[random.integers(0, across, n)],
        "one spot": lambda: np.full((n, 2), 0.5),
        "ring": lambda: (1 + np.column_stack([np.cos(turn), np.sin(turn)])) / 2,
        "line": lambda: random.uniform(0, 1, (n, 1)) * (1, 0.6),
        "lattice": lambda: np.column_stack(np.divmod(np.arange(n), across)) / across,
    }


def _options(random, xy, r):
    side, turn = side_for(r, 0.6) + 4 * r.max(), np.linspace(0, 2 * np.pi, 60, endpoint=False)
    star = np.column_stack([np.cos(turn), np.sin(turn)]) * (0.6 + 0.1 * np.sin(5 * turn))[:, None]
    middle = xy.mean(axis=0)
    lane = jostle.Box(middle[0] - side / 8, -np.inf, middle[0] + side / 8, np.inf)
    return {
        "": dict,
        "equal masses": lambda: {"mass": 1},
        "mixed masses": lambda: {"mass": 10 ** random.uniform(-3, 3, len(r))},
        "pins": lambda: {"pinned": random.random(len(r)) < random.choice([0.01, 0.1, 0.5])},
        "gap": lambda: {"gap": float(np.median(r))},
        "along": lambda: {"along": "x"},
        "Box": lambda: {"within": jostle.Box(0, 0, side, side)},
        "Periodic": lambda: {"within": jostle.Periodic(side, side)},
        "Disk": lambda: {"within": jostle.Disk(middle, 0.57 * side)},
        "Polygon": lambda: {"within": jostle.Polygon(middle + star * side)},
        "islands": lambda: {"within": islands(middle, side)},
        "shrink": lambda: {"within": jostle.Box(0, 0, side / 2, side / 2), "shrink": True},
        "shrink in a lane": lambda: {"within": lane, "shrink": True, "along": "x"},
        "guess": lambda: {"guess": jostle.separate(xy, r * random.uniform(0.8, 1.2))},
    }


def mixture(n, seed, paired=False):
    """A name, centres, radii and further arguments of `separate`. If `paired`, there is a second option."""
    random, names = np.random.default_rng(seed), []

    def one_of(choices):
        names.append(random.choice(list(choices)))
        return choices[names[-1]]()

    r, cover = one_of(_radii(random, n)).astype(float), 10 ** random.uniform(-0.7, 0.7)
    xy = one_of(_places(random, n)) * side_for(r, cover)
    choices = _options(random, xy, r)
    options = one_of(choices)
    if paired:
        options |= one_of({name: choices[name] for name in _ADDED if not choices[name]().keys() & options.keys()})
    return ", ".join(filter(None, names)), xy, r, options


def _row(n, count, seed, paired):
    clusters, usual, ratios = still("clusters", n, seed), [], []
    for each in range(1000 * seed, 1000 * seed + count):
        name, *job = mixture(n, each, paired)
        usual.append(seconds_to_separate(*clusters, {}, budget=0.003))  # each time, since a machine's speed drifts
        try:
            ratios.append((seconds_to_separate(*job, budget=3 * usual[-1]) / usual[-1], name))
        except jostle.DoesNotFit:
            assert paired, name  # pins or a gap may overfill a container
    values, (worst, name) = np.array([ratio for ratio, _ in ratios]), max(ratios)
    spread = geometric_mean(values), np.quantile(values, 0.9)
    over = f"{(values > 5).sum()} of {len(values)}"
    return f"{n:,}", shown(np.median(usual)), *map(times, spread), over, f"{times(worst)}: {name}"


def main(seed, data):
    for each in range(60):  # compiles
        seconds_to_separate(*mixture(500, each)[1:], budget=1e-9)
    heads = "circles", "`clusters`", "geometric mean", "90th centile", "over 5x", "worst"
    for title, paired in ("Random mixtures", False), ("Mixtures with a second option", True):
        rows = (_row(n, count, seed, paired) for n, count in SIZES.items())
        print_table(f"{title}, against `clusters`", heads, rows)
