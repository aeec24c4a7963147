"""Every method of `World`, and its step on inputs that nobody tuned to."""

import copy
import os
import pickle
import time
from functools import partial
from itertools import pairwise
from unittest.mock import patch

import numpy as np

import jostle
from benchmarks.live_scenes import DT
from benchmarks.report import print_table

COUNTS = 100, 10_000, 100_000, 1_000_000
STEPS = 5
LARGE = 100_000  # circles; from here up, one core is timed too


def _scatter(rng, r, cover=0.6, within=lambda side: jostle.Box(0, 0, side, side), speed=10.0, **options):
    """Circles thrown into a square, overlapping as they fall, under gravity and moving at `speed` radii a second."""
    side = max(np.sqrt(np.pi * np.sum(r**2) / cover), 4 * r.max())
    world = jostle.World(within(side), gravity=(0, -100))
    world.add(rng.uniform(0, side, (len(r), 2)), r, velocity=rng.normal(0, speed, (len(r), 2)), **options)
    return world


def _placed(xy, r=1.0):
    world = jostle.World()
    world.add(xy, r)
    return world


def _round(count):
    turn = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.c_[np.cos(turn), np.sin(turn)]


def _flower(side):
    petals = 0.72 + 0.04 * np.sin(np.linspace(0, 18 * np.pi, 2000, endpoint=False))
    return jostle.Polygon(side / 2 + _round(2000) * petals[:, None] * side)


def _giants(n, rng):
    return _scatter(rng, np.r_[np.full(5, np.sqrt(n) / 3), np.ones(n - 5)])


def _islands(n, rng):
    return _placed(rng.uniform(-1e9, 1e9, (20, 2))[rng.integers(0, 20, n)] + rng.normal(0, np.sqrt(n / 20), (n, 2)))


INPUTS = {
    "plain": lambda n, rng: _scatter(rng, np.ones(n)),
    "mixed radii": lambda n, rng: _scatter(rng, np.minimum(rng.pareto(2.0, n) + 1, 300)),
    "two sizes, 1000:1": lambda n, rng: _scatter(rng, np.where(np.arange(n) % 2, 1000.0, 1.0)),
    "giants among dust": _giants,
    "nested": lambda n, rng: _placed(rng.normal(0, 0.1, (n, 2)), np.geomspace(1, 1000, n)),
    "one spot": lambda n, rng: _placed(np.zeros((n, 2))),
    "ring": lambda n, rng: _placed(_round(n) * n / 4),
    "line": lambda n, rng: _placed(np.c_[np.zeros(n), 1.5 * np.arange(n)]),
    "lattice": lambda n, rng: _placed(1.9 * np.column_stack(np.divmod(np.arange(n), int(np.sqrt(n))))),
    "islands": _islands,
    "half pinned": lambda n, rng: _scatter(rng, np.ones(n), pinned=rng.random(n) < 0.5),
    "half tiny pins": lambda n, rng: _scatter(rng, np.resize([0.003, 1], n), pinned=np.arange(0, n, 2)),
    "extreme masses": lambda n, rng: _scatter(rng, np.ones(n), mass=10 ** rng.uniform(-6, 6, n)),
    "friction": lambda n, rng: _scatter(rng, np.ones(n), friction=0.5),
    "bouncy and dense": lambda n, rng: _scatter(rng, np.ones(n), restitution=0.9),
    "500 radii a second": lambda n, rng: _scatter(rng, np.ones(n), cover=0.2, speed=350.0),
    "layers": lambda n, rng: _scatter(rng, np.ones(n), layer=1 << np.arange(n) % 4, mask=~(1 << np.arange(n) % 4)),
    "disk": lambda n, rng: _scatter(rng, np.ones(n), within=lambda side: jostle.Disk((side / 2,) * 2, side * 0.71)),
    "periodic": lambda n, rng: _scatter(rng, np.ones(n), within=lambda side: jostle.Periodic(side, side)),
    "2,000-vertex polygon": lambda n, rng: _scatter(rng, np.ones(n), within=_flower),
}


def _milliseconds(call):
    start = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - start)


def _step_times(name, count, seed):
    """The median and the slowest of the first steps, each the least of a few runs."""
    runs = []
    for _ in range(2 if count > LARGE else 3):
        world = INPUTS[name](count, np.random.default_rng(seed))
        runs.append([_milliseconds(partial(world.step, DT)) for _ in range(STEPS)])
        assert np.isfinite(world.xy).all()
    return np.median(runs, axis=1).min(), np.max(runs, axis=1).min()


def _step_rows(inputs, counts, seed):
    plain = None
    for name in "plain", *(name for name in inputs if name != "plain"):
        times = {count: _step_times(name, count, seed) for count in counts}
        plain = plain or times
        with patch.dict(os.environ, JOSTLE_THREADS="1"):
            gains = [_step_times(name, count, seed)[0] / times[count][0] for count in counts if count >= LARGE]
        yield (
            name,
            *(" / ".join(map(_figure, cell)) for cell in times.values()),
            f"{max(times[count][0] / plain[count][0] for count in counts):.1f}x",
            ", ".join(f"{times[more][0] / times[few][0]:.0f}x" for few, more in pairwise(counts) if more == 10 * few),
            ", ".join(f"{gain:.2f}x" for gain in gains),
        )


def _figure(value):
    return f"{value:.3g}" if value < 999 else f"{value:,.0f}"


def methods(world):
    """A call of each method, by name."""
    xy, r, middle = world.xy.copy(), world.r.copy(), world.xy.mean(axis=0)
    neighbours = np.hypot(*(xy - xy[0]).T).argsort()[:20].tolist()
    spare = iter(np.setdiff1d(world.ids[len(world) // 2 :], neighbours).tolist())

    def drag(distance, ids=(0,), together=False):
        """Towards the middle, so that no wall cuts the way short."""
        ways = middle - world.xy[world.rows([ids[0]] * len(ids) if together else ids)]
        for id, way in zip(ids, ways, strict=True):
            world.drag(id, world[id].position + way * (distance / np.hypot(*way)))
        world.step(DT)
        for id in ids:
            world.release(id)

    def step_within(container):
        world.within = container
        world.step(DT)

    return {
        "add all": lambda: jostle.World().add(xy, r),
        "step": lambda: world.step(DT),
        "step after setting `within`": lambda: step_within(world.within),
        "step with a drag of 7 radii": lambda: drag(7),
        "step with a drag of 30 radii": lambda: drag(30),
        "step with 20 drags of 2 radii": lambda: drag(2, range(20)),
        "step with 20 neighbours dragged 2 radii one way": lambda: drag(2, neighbours, together=True),
        "contacts: pairs, began and ended": lambda: (world.contacts.began, world.contacts.ended),
        "at": lambda: world.at(middle),
        "near": lambda: world.near(middle, 10),
        "raycast": lambda: world.raycast(middle, (1, 2)),
        "world[id].position": lambda: world[3].position,
        "deepcopy": lambda: copy.deepcopy(world),
        "pickle and unpickle": lambda: pickle.loads(pickle.dumps(world)),
        "add one": lambda: world.add(middle, 1),
        "remove one": lambda: world.remove(next(spare)),
    }


def _method_times(count, seed):
    calls = methods(INPUTS["mixed radii"](count, np.random.default_rng(seed)))
    rounds = [[_milliseconds(call) for call in calls.values()] for _ in range(9 if count < 100_000 else 3)]
    return dict(zip(calls, np.median(rounds, axis=0), strict=True))


def main(seed, counts=None, inputs=None):
    """`inputs` picks from INPUTS and "methods"."""
    counts, inputs = counts or COUNTS, inputs or [*INPUTS, "methods"]
    heads = [f"{count:,}" for count in counts]
    for name in INPUTS:
        _step_times(name, 200, seed)
    print_table(
        f"World's first {STEPS} steps on awkward inputs: ms, median / slowest",
        ("input", *heads, "most against plain", "ten times the circles", f"two cores against one, from {LARGE:,}"),
        _step_rows([name for name in inputs if name != "methods"], counts, seed),
    )
    if "methods" in inputs:
        times = [_method_times(count, seed) for count in counts]
        rows = ((name, *(_figure(column[name]) for column in times)) for name in times[0])
        print_table("World's methods, with mixed radii: ms", ("call", *heads), rows)
