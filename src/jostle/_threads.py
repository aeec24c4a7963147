"""Threads: serial kernels that release the GIL, run on one shared pool.

Numba's own threading layers abort on concurrent calls or after a fork. Callers cut work into tasks by the size of
the input alone, never by the number of threads, so results have the same bits at every thread count.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import TypeVar

import numba

from jostle._aside import stop_if_abandoned

Task = TypeVar("Task")
Result = TypeVar("Result")

_SMALLEST_SHARE = 12_000  # circles; with fewer, waking a thread takes longer than the work
_MOST_SHARES = 16


def thread_count() -> int:
    """JOSTLE_THREADS if it is set, and otherwise Numba's count, which is one for each core."""
    return max(1, int(os.environ.get("JOSTLE_THREADS") or numba.config.NUMBA_NUM_THREADS))


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_MOST_SHARES, thread_name_prefix="jostle")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits the pool but not its threads


def run_all(work: Callable[[Task], Result], tasks: Sequence[Task], threaded: bool = True) -> list[Result]:
    """Run `work` on each task, on this thread and the pool's, and return the results in order."""
    stop_if_abandoned()
    if len(tasks) == 1:
        return [work(tasks[0])]
    if not threaded:
        return [work(task) for task in tasks]
    results: dict[int, Result] = {}
    waiting = iter(list(enumerate(tasks)))

    def drain() -> None:
        for index, task in waiting:
            results[index] = work(task)

    helpers = []
    with suppress(RuntimeError):  # no thread can start, as at interpreter exit: this one does it all
        for _ in range(min(thread_count(), len(tasks)) - 1):
            helpers.append(_pool().submit(drain))
    try:
        drain()
    finally:
        list(waiting)  # after Ctrl-C, leave the helpers nothing more to start
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return [results[index] for index in range(len(tasks))]


def share_count(count: int) -> int:
    """How many tasks to cut `count` circles into: a power of two."""
    return 1 if count < _SMALLEST_SHARE else min(_MOST_SHARES, 1 << (count // _SMALLEST_SHARE).bit_length() - 1)


def run_ranges(work: Callable[[int, int], Result], count: int) -> list[Result]:
    """Run `work(start, stop)` over consecutive ranges that cover `count` items."""
    shares = share_count(count)
    if shares == 1:
        return [work(0, count)]
    return run_all(lambda span: work(*span), list(pairwise(count * share // shares for share in range(shares + 1))))
