"""Rounds of work that threads share inside one kernel, where a round is too short to go through Python.

A round has several parts, which any thread may claim, and then a closing, which falls to the thread that finishes
last. Nobody waits for a thread that has not arrived, so one thread alone does the same work, with the same bits.
"""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from jostle._jit import inline
from jostle._live.lanes import intrinsic
from jostle._threads import run_all, thread_count
from jostle._types import Ints

MOST_PARTS = 8
OVER = -1  # in place of a round: the work is finished
BORED = -2  # in place of a round: another thread seems to have lost its core

_LINE = 8  # int64s in a cache line; each counter has its own
_ROUND, _DONE, _CLAIMS = 0, _LINE, 2 * _LINE
_PATIENCE = 300_000  # looks at the round, about 0.1 ms
_NAP = 2e-5  # seconds; it lets the thread that is awaited have this core
_STALL = 1e-3  # seconds
_JOBS_ALONE = 12


def _counter(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]])


def _atomic(operation: str) -> Any:
    def update(_: Any, counters: Any, index: Any, value: Any) -> Any:
        """Change a counter in one indivisible step, and return what it was."""

        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.atomic_rmw(operation, _counter(context, builder, signature, args), args[2], "acq_rel")

        return types.int64(counters, types.intp, types.int64), build

    return intrinsic(update)


_add, _raise_to, _replace = _atomic("add"), _atomic("max"), _atomic("xchg")


@intrinsic
def _read(_: Any, counters: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(_counter(context, builder, signature, args), "acquire", 8)

    return types.int64(counters, types.intp), build


@inline
def round_after(counters: Ints, last: int) -> int:
    """Wait for a round other than `last`."""
    for _ in range(_PATIENCE):
        now = _read(counters, _ROUND)
        if now != last:
            return now
    return BORED


@inline
def claim(counters: Ints, now: int, part: int) -> bool:
    return _raise_to(counters, _CLAIMS + part * _LINE, now + 1) == now


@inline
def finish(counters: Ints, now: int, parts: int) -> bool:
    """Report a part as done. Returns whether it was the round's last."""
    return _add(counters, _DONE, 1) + 1 == (now + 1) * parts


@inline
def begin(counters: Ints, now: int) -> None:
    _replace(counters, _ROUND, now)


class Team:
    """On a busy machine, a thread that loses its core holds up the rest. Then one thread works alone for a while."""

    def __init__(self) -> None:
        self.counters, self._jobs_alone = np.zeros(_CLAIMS + MOST_PARTS * _LINE, np.int64), 0

    def run(self, work: Callable[[int], int], parts: int) -> None:
        """Call `work(the part to try first)` on each thread until it returns OVER."""
        self.counters.fill(0)
        self._jobs_alone = max(self._jobs_alone - 1, 0)
        if parts == 1 or self._jobs_alone or (threads := min(parts, thread_count())) == 1:
            work(0)
            return
        start, favourites = time.perf_counter(), [thread * parts // threads for thread in range(threads)]
        stalls, ends = zip(*run_all(lambda favourite: self._take_part(work, favourite), favourites), strict=True)
        end = time.perf_counter()
        if max(*stalls, end - min(ends)) > max(_STALL, (end - start) / 4):
            self._jobs_alone = _JOBS_ALONE

    def _take_part(self, work: Callable[[int], int], favourite: int) -> tuple[float, float]:
        """Returns the longest wait for one round, and the time at the end."""
        stall, waiting_for, since = 0.0, OVER, 0.0
        try:
            while work(favourite) != OVER:
                if self.counters[_ROUND] != waiting_for:
                    waiting_for, since = self.counters[_ROUND], time.perf_counter()
                time.sleep(_NAP)
                stall = max(stall, time.perf_counter() - since)
        finally:
            self.counters[_ROUND] = OVER  # after Ctrl-C, the others stop at the end of the round
        return stall, time.perf_counter()
