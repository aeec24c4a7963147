"""Rounds of work that threads share inside one kernel, where a round is too short to go through Python.

A round has several parts, which any thread may claim, and then a closing, which falls to the thread that finishes
last. Nobody waits for a thread that has not arrived, so one thread alone does the same work, with the same bits.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numba import types

from jostle._jit import inline, subroutine
from jostle._threads import MOST_SHARES, run_all, thread_count
from jostle._types import Ints
from jostle._vectors import intrinsic

OVER = -1  # in place of a round: the work is finished
BORED = -2  # in place of a round: another thread seems to have lost its core
TIRED = -3  # in place of a round: this thread has done a stint, and returns so that Ctrl-C is heard

_LINE = 8  # int64s in a cache line; each counter has its own
_ROUND, _DONE, _CLAIMS = 0, _LINE, 2 * _LINE
_PATIENCE = 300_000  # looks at the round, about 0.1 ms
_NAP = 2e-5  # seconds; it lets the thread that is awaited have this core
_STALL = 1e-3  # seconds
_MOST_JOBS_ALONE = 14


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


@subroutine
def next_part(counters: Ints, now: int, done: int, parts: int, favourite: int, tired: bool) -> tuple[int, int]:
    """Report a part of a round as done, and wait for more. Part `parts` is a closing.

    A thread begins as if it had closed a round. Returns a round and a part of it, or OVER, BORED or TIRED.
    """
    if done < parts and _add(counters, _DONE, 1) + 1 == (now + 1) * parts:
        return now, parts
    if tired:
        return TIRED, 0
    closed = BORED  # the last round in which nothing was left to claim
    for _ in range(_PATIENCE):
        now = _read(counters, _ROUND)
        if now == OVER:
            return OVER, 0
        if now != closed:
            for k in range(parts):
                part = favourite + k - parts * (favourite + k >= parts)
                if _raise_to(counters, _CLAIMS + part * _LINE, now + 1) == now:
                    return now, part
            closed = now
    return BORED, 0


@inline
def close_round(counters: Ints, now: int, last: bool) -> None:
    _replace(counters, _ROUND, OVER if last else now + 1)


class Team:
    """On a busy machine, a thread that loses its core holds up the rest. If that goes on, one thread works alone."""

    def __init__(self) -> None:
        self._counters = np.zeros(_CLAIMS + MOST_SHARES * _LINE, np.int64)
        self._jobs_alone = self._penalty = 0  # still to come, and after the next stall
        self._leaving = False

    def run(self, kernel: Callable[..., int], arguments: tuple[Any, ...], parts: int) -> None:
        """Call `kernel(*arguments, counters, the part to try first)` on each thread until it returns OVER."""
        self._counters.fill(0)
        if self._jobs_alone:
            self._jobs_alone -= 1
        if parts == 1 or self._jobs_alone or (threads := min(parts, thread_count())) == 1:
            while kernel(*arguments, self._counters, 0) != OVER:
                pass
            return
        work = partial(kernel, *arguments, self._counters)
        self._leaving = False
        start, favourites = time.perf_counter(), [thread * parts // threads for thread in range(threads)]
        stalls, ends = zip(*run_all(lambda favourite: self._take_part(work, favourite), favourites), strict=True)
        end = time.perf_counter()
        if max(*stalls, end - min(ends)) > max(_STALL, (end - start) / 4):
            self._jobs_alone, self._penalty = self._penalty, min(2 * self._penalty + 2, _MOST_JOBS_ALONE)
        elif self._penalty:
            self._penalty -= 1

    def _take_part(self, work: Callable[[int], int], favourite: int) -> tuple[float, float]:
        """Returns the longest wait for one round, and the time at the end."""
        stall, waiting_for, since = 0.0, BORED, 0.0
        try:
            while not self._leaving and (state := work(favourite)) != OVER:
                if state == TIRED:
                    continue
                if self._counters[_ROUND] != waiting_for:
                    waiting_for, since = self._counters[_ROUND], time.perf_counter()
                time.sleep(_NAP)
                stall = max(stall, time.perf_counter() - since)
        finally:
            self._leaving = True  # after Ctrl-C, the others stop at the end of their stints
        return stall, time.perf_counter()
