"""`World` beside Box2D and pymunk, the sandbox's frame time, memory, and every method on awkward inputs.

For one part:
python -m benchmarks.live [peers|sandbox|memory|everything] [--seed N] [--counts N ...] [--scenes NAME ...]
"""

import argparse
import os
import time
import tracemalloc
from collections import deque
from itertools import chain

import numpy as np

import jostle
from benchmarks import live_everything
from benchmarks.live_engines import Box2D, Jostle, Pymunk, ThreadedBox2D
from benchmarks.live_scenes import DT, SHOT_LIFE, live, penetration
from benchmarks.report import print_table

SCENES = "gas", "pile", "swarm", "shots"
COUNTS = 100, 1000, 10_000, 50_000
ENGINES = {"jostle": Jostle, "Box2D": Box2D, "Box2D, 2 threads": ThreadedBox2D, "pymunk": Pymunk}
LAST = 60  # steps whose median is the headline
SHORT = 240  # steps that are raced with over 10,000 circles, as the peers would take minutes more
TURN = 30  # steps that an engine takes before the next has its turn, so that a busy machine slows all alike


class Run:
    def __init__(self, engine, scene):
        self.engine, self.scene, self.xy, self.times = engine(scene), scene, scene.xy, []
        self.shots = deque()

    def advance(self, steps):
        for _ in range(steps):
            velocity = self.scene.chase_velocity(self.xy) if self.scene.chase else None
            start = time.perf_counter()
            if velocity is not None:
                self.engine.set_velocity(velocity)
            if self.scene.shots:
                self.shots.append(self.engine.add(*self.scene.shot(len(self.times))))
                if len(self.shots) > SHOT_LIFE:
                    self.engine.remove(self.shots.popleft())
            self.xy = self.engine.frame()
            self.times.append(1000 * (time.perf_counter() - start))

    def figures(self, ours):
        median, mean = np.median(self.times[-LAST:]), np.mean(self.times)
        lead = f"{median / np.median(ours.times[-LAST:]):.1f}x / {mean / np.mean(ours.times):.1f}x"
        times = (f"{value:.3g}" for value in (median, mean, max(self.times)))
        return len(self.times), *times, "" if self is ours else lead, self.quality()

    def quality(self):
        scene, xy, squares = self.scene, self.xy.astype(float), np.sum(self.engine.velocity() ** 2, axis=1)
        mean, worst = penetration(xy, scene.r)
        notes = [f"{mean:.1%} / {worst:.0%}"]
        if scene.restitution and not scene.shots:
            notes.append(f"energy {np.sum(squares) / np.sum(scene.velocity**2) - 1:+.3%}")
        if scene.gravity:
            notes.append(f"rms speed {np.sqrt(np.mean(squares)):.4f}")
        if outside := np.count_nonzero(~((xy > 0) & (xy < (scene.width, scene.height))).all(axis=1)):
            notes.append(f"{outside} escaped")
        return "; ".join(notes)


def _warm_up():
    """Load every kernel, so that no step is charged for it."""
    for kind in SCENES:
        Run(Jostle, live(kind, 2500)).advance(60)


def _race(kind, count, seed, steps):
    scene = live(kind, count, seed)
    skipped = {Pymunk: kind not in ("gas", "shots"), ThreadedBox2D: count != 10_000}  # each would take minutes more
    runs = {name: Run(engine, scene) for name, engine in ENGINES.items() if not skipped.get(engine)}
    raced = steps or (SHORT if count > 10_000 and not scene.chase else scene.steps)
    for _ in range(raced // TURN):
        for run in runs.values():
            run.advance(TURN)
    ours = runs["jostle"]
    yield from ((kind, f"{count:,}", name, *run.figures(ours)) for name, run in runs.items())
    if raced < scene.steps and not steps:
        ours.advance(scene.steps - raced)
        yield kind, f"{count:,}", "jostle", *ours.figures(ours)


def peers(seed, counts, scenes, steps):
    _warm_up()
    print_table(
        f"Live scenes, seed {seed}: ms a step, reading positions included",
        ("scene", "circles", "engine", "steps", "median of last 60", "mean", "slowest",
         "jostle's lead: median / mean", "penetration: mean / worst"),
        (row for count in counts or COUNTS for kind in scenes for row in _race(kind, count, seed, steps)),
    )  # fmt: skip


def _frame_times(name, count, seed, stirred):
    import pygame

    from jostle._sandbox.app import App
    from jostle._sandbox.scene import HEIGHT, WIDTH, Settings

    app, screen, times = App(name, Settings(count, seed=seed)), pygame.Surface((WIDTH, HEIGHT), depth=32), []
    for frame in range(600):
        start = time.perf_counter()
        if stirred:
            app.play_itself(frame)
        app.frame()
        screen.blit(app.canvas.surface)
        times.append(1000 * (time.perf_counter() - start))
    return times


def sandbox(seed):
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    _frame_times("pit", 7000, seed, stirred=True)  # enough to load every kernel
    rows = []
    for count, stirred in (30_000, False), (30_000, True), (10_000, True):
        times = _frame_times("pit", count, seed, stirred)
        figures = np.median(times), np.percentile(times, 99), max(times), 1000 / np.mean(times)
        rows.append((f"{count:,}", "stirred" if stirred else "left to settle", *(f"{value:.3g}" for value in figures)))
    heads = "circles", "mouse", "median", "99th centile", "slowest", "frames a second, uncapped"
    print_table("Sandbox `pit`: ms a frame over 600 frames, drawing included", heads, rows)


def _bytes_per_circle(kind, seed):
    scene = live(kind, 10_000, seed)
    tracemalloc.start()
    run = Run(Jostle, scene)
    run.advance(300)
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"{kind}, 10,000 circles", f"{held / 10_000:.0f}", f"{peak / 10_000:.0f}"


def _churn(seed, count=1000, steps=100_000):
    """A gas that loses its oldest circle and gains a new one in every fifth step."""
    scene, rng = live("gas", count, seed), np.random.default_rng(seed)
    tracemalloc.start()
    world = jostle.World(jostle.Box(0, 0, scene.width, scene.height))
    ids = deque(world.add(scene.xy, scene.r, velocity=scene.velocity, restitution=1).tolist())
    for step in range(1, steps + 1):
        if step % 5 == 0:
            world.remove(ids.popleft())
            ids.append(world.add(rng.uniform(0, scene.width, 2), 0.1, velocity=rng.normal(0, 1.4, 2), restitution=1))
        world.step(DT)
        if step in (steps // 100, steps):
            held, peak = tracemalloc.get_traced_memory()
            yield f"{count:,} with adds and removes, step {step:,}", f"{held / count:.0f}", f"{peak / count:.0f}"
    tracemalloc.stop()


def memory(seed):
    _warm_up()
    list(_churn(seed, steps=100))
    rows = chain((_bytes_per_circle(kind, seed) for kind in SCENES), _churn(seed))
    print_table("World's memory: bytes a circle, by tracemalloc", ("world", "held", "peak"), rows)


def main(part=None, seed=11, counts=None, scenes=None, steps=None) -> None:
    parts = {
        "peers": lambda: peers(seed, counts, scenes or SCENES, steps),
        "sandbox": lambda: sandbox(seed),
        "memory": lambda: memory(seed),
        "everything": lambda: live_everything.main(seed, counts, scenes),
    }
    for name in [part] if part else parts:
        parts[name]()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("peers", "sandbox", "memory", "everything"))
    parser.add_argument("--seed", type=int, default=11)
    parser.add_argument("--counts", type=int, nargs="+")
    parser.add_argument("--scenes", nargs="+")
    parser.add_argument("--steps", type=int, help="cut the live scenes short")
    main(**vars(parser.parse_args()))
