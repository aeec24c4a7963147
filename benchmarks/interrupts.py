"""How long large calls take to stop for Ctrl-C: a real SIGINT at random moments, and a timer's signal throughout."""

import multiprocessing
import os
import signal
import time
from functools import partial
from itertools import cycle

import numpy as np

import jostle
from benchmarks.live_everything import INPUTS, methods
from benchmarks.report import print_table
from benchmarks.scenes import side_for, still

SIGNALS = 6
PATIENCE = 60  # seconds
LONGEST_WAIT = 2.0  # seconds before a signal is sent
TICK = 0.01  # seconds between the timer's signals


def _world(name, method, count, seed):
    calls = methods(INPUTS[name](count, np.random.default_rng(seed)))
    return [calls[method]] if method else list(calls.values())


def _still(function, options, count, seed):
    return [partial(function, *still("clusters", count, seed), **options)]


def _packing(count, seed):
    side = side_for(np.ones(count), 0.75)
    return [partial(jostle.pack, 1, n=count, within=jostle.Periodic(side, side), seed=seed)]


def _herd(count, seed):
    world = INPUTS["lattice"](count, np.random.default_rng(seed))
    for id, place in enumerate(world.xy[::4].tolist()):
        world.drag(4 * id, (place[0] + 1, place[1]))
    return [partial(world.step, 1 / 60)]


# A name, a count of circles, and what makes the calls.
CASES = (
    ("`overlaps`", 10_000_000, partial(_still, jostle.overlaps, {"max_pairs": 10**8})),
    ("`push`", 10_000_000, partial(_still, jostle.push, {})),
    ("`separate`", 10_000_000, partial(_still, jostle.separate, {})),
    ("`separate`, `along`", 1_000_000, partial(_still, jostle.separate, {"along": "x"})),
    ('`separate`, `effort="best"`', 50_000, partial(_still, jostle.separate, {"effort": "best"})),
    ("`pack`", 1_000_000, _packing),
    *(
        (f"`World.step`, {name}", 1_000_000, partial(_world, name, "step"))
        for name in ("plain", "one spot", "extreme masses", "bouncy and dense", "half pinned")
    ),
    ("`World.step` with a drag, nested", 1_000_000, partial(_world, "nested", "step with a drag of 7 radii")),
    ("`World.step` with 20 drags, nested", 1_000_000, partial(_world, "nested", "step with 20 drags of 2 radii")),
    ("`World.step`, a quarter dragged", 50_000, _herd),
    ("every method of `World` in turn", 1_000_000, partial(_world, "mixed radii", None)),
)


def _longest_deafness(calls):
    """The most seconds for which no signal was heard, from the first call to the last."""
    heard = [time.monotonic()]
    signal.signal(signal.SIGALRM, lambda *_: heard.append(time.monotonic()))
    signal.setitimer(signal.ITIMER_REAL, TICK, TICK)
    for call in calls:
        call()
    signal.setitimer(signal.ITIMER_REAL, 0)
    return np.diff([*heard, time.monotonic()]).max()


def _child(make, count, seed, pipe):
    """Make calls until each signal, and report when it was heard."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for call in make(3000, seed):  # loads the kernels
        call()
    pipe.send(_longest_deafness(make(count, seed)))
    calls = cycle(make(count, seed))
    for _ in range(SIGNALS):
        try:
            pipe.send(None)
            for call in calls:
                call()
        except KeyboardInterrupt:
            pipe.send(time.monotonic())
    if count <= 1_000_000:
        next(calls)()  # nothing is left broken


def _row(name, count, make, seed):
    context = multiprocessing.get_context("spawn")
    (ours, theirs), delays = context.Pipe(), []
    child = context.Process(target=_child, args=(make, count, seed, theirs))
    child.start()
    theirs.close()
    deafness = 1000 * ours.recv()
    for wait in np.random.default_rng(seed).uniform(0.05, LONGEST_WAIT, SIGNALS):
        ours.recv()
        time.sleep(wait)
        sent = time.monotonic()
        os.kill(child.pid, signal.SIGINT)
        if not ours.poll(PATIENCE):
            child.kill()
            raise AssertionError(f"{name} did not stop for SIGINT")
        delays.append(1000 * (ours.recv() - sent))
    child.join()
    assert child.exitcode == 0
    return name, f"{count:,}", f"{np.median(delays):.0f}", f"{max(delays):.0f}", f"{deafness:.0f}"


def main(seed, data):
    title = f"Ctrl-C: ms from SIGINT to KeyboardInterrupt, over {SIGNALS} signals"
    heads = "call", "circles", "median", "slowest", "longest unheard"
    print_table(title, heads, (_row(*case, seed) for case in CASES))
