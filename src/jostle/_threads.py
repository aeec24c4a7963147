"""Threads: serial kernels that release the GIL, run on one shared pool.

Numba's own threading layers abort on concurrent calls or after a fork, and Ctrl-C can leave a ThreadPoolExecutor locked
for ever. Callers cut work into tasks by the size of the input alone, never by the number of threads, so results have
the same bits at every thread count.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import pairwise
from queue import SimpleQueue
from typing import Any

import numba
import numpy as np

from jostle._aside import stop_if_abandoned
from jostle._types import Ints

type Waiting = Iterator[tuple[int, Callable[[], Any]]]

MOST_SHARES = 16

_SPLIT = 6_000  # circles; with fewer, waking a thread takes longer than the work
_SHARE = 12_000  # circles; beyond two shares, each has at least so many


def thread_count() -> int:
    """JOSTLE_THREADS if it is set, and otherwise Numba's count, which is one for each core."""
    return max(1, int(os.environ.get("JOSTLE_THREADS") or numba.config.NUMBA_NUM_THREADS))


class _Pool:
    def __init__(self) -> None:
        self.jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._size = 0

    def grow(self, size: int) -> int:
        """Returns how many threads there are, up to `size`."""
        with suppress(RuntimeError):  # no thread can start, as at interpreter exit
            while self._size < size:
                threading.Thread(target=self._serve, name="jostle helper", daemon=True).start()
                self._size += 1
        return min(self._size, size)

    def _serve(self) -> None:
        while True:
            self.jobs.get()()


_pool = cache(_Pool)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits the pool but not its threads


def run_all[Task, Result](work: Callable[[Task], Result], tasks: Sequence[Task], threaded: bool = True) -> list[Result]:
    """Run `work` on each task, on this thread and the pool's, and return the results in order."""
    stop_if_abandoned()
    if len(tasks) == 1:
        return [work(tasks[0])]
    if not threaded:
        return [work(task) for task in tasks]
    results: dict[int, Result] = {}
    errors: list[BaseException] = []
    waiting = iter([(index, partial(work, task)) for index, task in enumerate(tasks)])
    busy = [threading.RLock() for _ in range(_pool().grow(min(thread_count(), len(tasks)) - 1))]
    try:
        for lock in busy:
            _pool().jobs.put(partial(_help, lock, waiting, results, errors))
        _drain(waiting, results)
        _wait_for(busy)
        if errors:
            raise errors[0]
    except BaseException:  # such as Ctrl-C; the helpers start nothing more, and must not write after this call ends
        list(waiting)
        _wait_for(busy)
        errors.clear()  # their tracebacks lead back to this list, a cycle that would keep every task's arrays
        raise
    return [results.pop(index) for index in range(len(tasks))]


def _drain(waiting: Waiting, results: dict[int, Any]) -> None:
    for index, call in waiting:
        results[index] = call()


def _help(busy: Any, waiting: Waiting, results: dict[int, Any], errors: list[BaseException]) -> None:
    if busy.acquire(blocking=False):
        try:
            _drain(waiting, results)
        except BaseException as error:
            errors.append(error)
        finally:
            busy.release()


def _wait_for(busy: list[Any]) -> None:
    """The locks are kept, so a helper that has not arrived stays away. Ctrl-C may make this run twice."""
    for lock in busy:
        lock.acquire()


def share_count(count: int) -> int:
    """How many tasks to cut `count` circles into: a power of two."""
    return 1 if count < _SPLIT else min(MOST_SHARES, 1 << max(count // _SHARE, 2).bit_length() - 1)


def run_ranges[Result](work: Callable[[int, int], Result], count: int) -> list[Result]:
    """Run `work(start, stop)` over consecutive ranges that cover `count` items."""
    shares = share_count(count)
    if shares == 1:
        return [work(0, count)]
    return run_all(lambda span: work(*span), list(pairwise(count * share // shares for share in range(shares + 1))))


def first_places(counts: Ints) -> Ints:
    """Where each task starts writing to each bucket, given (tasks, buckets) counts. Buckets lie one after another."""
    return np.ascontiguousarray(counts.T.cumsum().reshape(-1, len(counts)).T - counts)
