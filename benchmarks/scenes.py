"""Still scenes to separate: four usual ones, and awkward ones that probe for slow paths."""

import csv

import numpy as np

import jostle

STILL = ("sparse", "crowded", "clusters", "heavytail")


def side_for(r, cover):
    """The side of a square of which these circles' areas add up to `cover`."""
    return np.sqrt(np.pi * np.square(r).sum() / cover)


def scattered(random, r, cover):
    return random.uniform(0, side_for(r, cover), (len(r), 2)), r


def still(kind, n, seed=0):
    random = np.random.default_rng(seed)
    if kind == "heavytail":
        return scattered(random, np.minimum(1 + random.pareto(2.0, n), 300), 0.6)
    if kind == "clusters":
        r = random.uniform(0.5, 1.5, n)
        middles = random.uniform(0, side_for(r, 0.15), (8, 2))[random.integers(0, 8, n)]
        return middles + random.normal(0, np.sqrt(np.square(r).sum() / 80), (n, 2)), r
    return scattered(random, np.ones(n), {"sparse": 0.4, "crowded": 1.05}[kind])


def awkward(n, seed=0):
    """Yields a name, centres, radii and further arguments of `separate`."""
    random, ones, index = np.random.default_rng(seed), np.ones(n), np.arange(n)
    angle, across = random.uniform(0, 2 * np.pi, n), int(np.ceil(np.sqrt(n)))
    rows, columns = np.divmod(index, across)
    lattice = np.column_stack([columns, rows]) * 1.0
    hexagonal = np.column_stack([columns + rows % 2 / 2, rows * np.sqrt(0.75)])
    crowd = scattered(random, ones, 1.05)[0]

    yield "one spot", np.zeros((n, 2)), ones, {}
    yield "one spot, mixed radii", np.zeros((n, 2)), random.lognormal(0, 0.7, n), {}
    yield "ring", np.column_stack([np.cos(angle), np.sin(angle)]) * n / 100, ones, {}
    yield "level line", np.column_stack([index * 0.3, 0 * ones]), ones, {}
    yield "slanted chain", index[:, None] * np.array([1.5, 1.1]), ones, {}
    yield "square lattice, 25% deep", lattice * 1.5, ones, {}
    yield "square lattice, 2% deep", lattice * 1.96, ones, {}
    yield "hexagonal lattice, 1% deep", hexagonal * 1.98, ones, {}
    yield "full lattice and one more", np.vstack([hexagonal[1:] * 2.001, [(across + 0.3, across * 0.9)]]), ones, {}
    yield "two sizes, 1000:1", *scattered(random, np.where(index % 2, 1.0, 1000.0), 0.9), {}
    yield "giants in dust", *scattered(random, np.where(index < 5, np.sqrt(n / 10), 1.0), 0.9), {}
    yield "dust in a giant", crowd, np.where(index, 1.0, 10 * np.sqrt(n)), {}
    yield "nested", random.normal(0, 1e-3, (n, 2)), np.geomspace(1, 1000, n), {}
    yield "half pinned, sparse", *scattered(random, ones, 0.4), {"pinned": index % 2 == 0}
    yield "half pinned, crowded", crowd, ones, {"pinned": index % 2 == 0}
    yield "masses 1e-6 to 1e6", crowd, ones, {"mass": 10 ** random.uniform(-6, 6, n)}
    yield "equal masses, heavy tail", *still("heavytail", n, seed), {"mass": 1}
    yield "far islands", random.uniform(0, 1e9, (50, 2))[index % 50] + crowd / 15, ones, {}
    yield "one outlier", np.vstack([crowd[1:], [(1e12, -1e12)]]), ones, {}
    yield "points with a gap", crowd, 0 * ones, {"gap": 2}
    vast = np.where(index, 1.0, 10 * np.sqrt(n))
    yield "beside a vast pin", np.vstack([(-9.5 * np.sqrt(n), 0), crowd[1:]]), vast, {"pinned": index == 0}
    yield "heavy tail, a tenth pinned", *still("heavytail", n, seed), {"pinned": index % 10 == 0}


def islands(middle, side):
    """Three round islands with the area of a square of this side. The smallest lies on `middle`."""
    import shapely  # here, since start-up and memory are measured in processes that import this module

    centres, radii = np.array([(0, 0), (0.8, 0.1), (-0.2, 0.7)]), np.sqrt(np.array([0.1, 0.6, 0.3]) / np.pi)
    return jostle.Polygon(
        shapely.MultiPolygon(list(shapely.buffer(shapely.points(middle + centres * side), radii * side)))
    )


def containers(n, seed=0):
    """Yields a name, centres in one corner, radii, and a container that these cover 70% of."""
    random = np.random.default_rng(seed)
    r = random.uniform(0.5, 1.5, n)
    side = side_for(r, 0.7)
    xy, radius = random.uniform(0, side / 10, (n, 2)), side / np.sqrt(np.pi)
    turn = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    flower = (
        np.column_stack([np.cos(turn), np.sin(turn)]) * (1 + np.sin(7 * turn) / 4 + np.sin(60 * turn) / 99)[:, None]
    )
    yield "Box", xy, r, jostle.Box(0, 0, side, side)
    yield "Disk", xy - 0.7 * radius, r, jostle.Disk((0, 0), radius)
    yield "three islands", xy, r, islands(xy.mean(axis=0), side)
    yield "Periodic", xy, r, jostle.Periodic(side, side)
    yield (
        "Polygon, 2,000 vertices",
        xy - radius,
        r,
        jostle.Polygon(flower * side / np.sqrt(jostle.Polygon(flower).area)),
    )


def read_circles(path):
    """Centres and radii from a CSV, or None if it has no columns x, y and r."""
    with open(path, encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    if not {"x", "y", "r"} <= rows[0].keys():
        return None
    table = np.array([[row["x"], row["y"], row["r"]] for row in rows], float)
    return table[:, :2].copy(), table[:, 2].copy()


def real_files(folder):
    """Name, centres and radii of each file of circles in a folder, smallest first."""
    files = [(path.stem, read_circles(path)) for path in folder.glob("*.csv")]
    return sorted(((name, *circles) for name, circles in files if circles), key=lambda file: len(file[2]))
