"""How long a large `World` takes to stop for Ctrl-C: a real SIGINT, sent to a child process at random moments."""

import multiprocessing
import os
import signal
import time

import numpy as np

from benchmarks.live_everything import INPUTS, methods
from benchmarks.report import print_table

EVERY_METHOD = "every method in turn"
CASES = (
    *((name, "step") for name in ("plain", "nested", "one spot", "extreme masses", "bouncy and dense", "half pinned")),
    ("nested", "step with a drag of 7 radii"),
    ("mixed radii", EVERY_METHOD),
)
SIGNALS = 8
PATIENCE = 60  # seconds
LONGEST_WAIT = 1.5  # seconds before a signal is sent


def _child(name, call, count, seed, pipe):
    """Make calls until each signal, and report when it was heard. The world must be fit to step at the end."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for size in 300, count:  # the small world loads the kernels
        calls = methods(world := INPUTS[name](size, np.random.default_rng(seed)))
        chosen = list(calls.values()) if call == EVERY_METHOD else [calls[call]]
        for each in chosen if size < count else ():
            each()
    turn = 0
    for _ in range(SIGNALS):
        try:
            pipe.send(None)
            while True:
                turn += 1
                chosen[turn % len(chosen)]()
        except KeyboardInterrupt:
            pipe.send(time.monotonic())
    calls["step"]()
    assert np.isfinite(world.xy).all() and np.isfinite(world.velocity).all()


def _delays(name, call, count, seed):
    context = multiprocessing.get_context("spawn")
    (ours, theirs), delays = context.Pipe(), []
    child = context.Process(target=_child, args=(name, call, count, seed, theirs))
    child.start()
    theirs.close()
    for wait in np.random.default_rng(seed).uniform(0.05, LONGEST_WAIT, SIGNALS):
        ours.recv()
        time.sleep(wait)
        sent = time.monotonic()
        os.kill(child.pid, signal.SIGINT)
        if not ours.poll(PATIENCE):
            child.kill()
            raise AssertionError(f"{call} on {name} did not stop for SIGINT")
        delays.append(1000 * (ours.recv() - sent))
    child.join()
    assert child.exitcode == 0
    return f"{np.median(delays):.0f}", f"{max(delays):.0f}"


def main(seed, counts=None):
    for count in counts or (1_000_000,):
        title = f"Ctrl-C with {count:,} circles: ms from SIGINT to KeyboardInterrupt, over {SIGNALS} signals"
        print_table(
            title, ("input", "call", "median", "slowest"), ((*case, *_delays(*case, count, seed)) for case in CASES)
        )
