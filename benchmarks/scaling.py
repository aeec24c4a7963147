"""`separate` on many circles: growth, memory and cores; and the start of a process."""

import json
import os
import subprocess
import sys
import time
from functools import partial
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

import jostle
from benchmarks.report import check_apart, print_table, shown, timed, times
from benchmarks.scenes import STILL, real_files, still

# Peak memory is a process's own, so each measurement has one. It reads /proc, and so needs Linux.
_MEASURE = """
import json, re, sys, time, jostle
from benchmarks.scenes import still
peak = lambda: 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
jostle.separate(*still("heavytail", 1000))
before, circles = peak(), still(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
started = time.perf_counter()
layout = jostle.separate(*circles)
seconds, after = time.perf_counter() - started, peak()
print(json.dumps([seconds, before, after, len(jostle.overlaps(layout.xy, layout.r))]))
"""
_START = "import jostle; from benchmarks.scenes import still; jostle.separate(*still('heavytail', 1000))"


def _python(*arguments, **environment):
    command = [sys.executable, "-c", *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, check=True).stdout


def _seconds(xy, r):
    layout, seconds = timed(partial(jostle.separate, xy, r), budget=1.5)
    check_apart(layout.xy, r)
    return seconds


def _in_a_process(kind, n, seed):
    seconds, before, after, overlapping = json.loads(_python(_MEASURE, kind, n, seed))
    assert overlapping == 0
    return seconds, before, after


def _by_cores(xy, r, turns):
    """The least times on one core and on two, which take turns."""
    found = {"1": [], "2": []}
    for threads in [*found] * turns:
        with patch.dict(os.environ, JOSTLE_THREADS=threads):
            layout, seconds = timed(partial(jostle.separate, xy, r), most=1)
        found[threads].append(seconds)
    check_apart(layout.xy, r)
    return min(found["1"]), min(found["2"])


def _growth(kind, seed):
    (small_alone, small), (alone, large) = (_by_cores(*still(kind, n, seed), k) for n, k in ((10**5, 9), (10**6, 3)))
    _, before, after = _in_a_process(kind, 1_000_000, seed)
    gains = f"{small_alone / small:.2f}x, {alone / large:.2f}x"
    return kind, shown(small), shown(large), times(large / small), gains, round((after - before) / 1e6)


def _hard_files(seed, data):
    stack = "one spot", np.zeros((100_000, 2)), np.ones(100_000)
    for name, xy, r in [*(file for file in real_files(data) if len(file[2]) > 5000), stack]:
        seconds = _seconds(xy, r)
        yield name, f"{len(r):,}", shown(seconds), times(seconds / _seconds(*still("clusters", len(r), seed)))


def _starts():
    with TemporaryDirectory() as cache:
        for name in ("first ever, compiling", "a later process, import included"):
            started = time.perf_counter()
            _python(_START, NUMBA_CACHE_DIR=cache)
            yield name, shown(time.perf_counter() - started)


def main(seed, data):
    heads = "scene", "100,000", "1,000,000", "growth", "two cores over one", "peak bytes a circle"
    print_table("Many circles", heads, (_growth(kind, seed) for kind in STILL))
    print_table("Deep and uneven inputs", ("input", "circles", "time", "of `clusters`"), _hard_files(seed, data))
    print_table("Starting up: 1,000 `heavytail` circles", ("process", "time"), _starts())
    seconds, _, peak = _in_a_process("clusters", 10_000_000, seed)
    print_table("10,000,000 `clusters` circles", ("time", "peak memory"), [(shown(seconds), f"{peak / 1e9:.2f} GB")])
