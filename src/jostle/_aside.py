"""Long work on a thread of its own, so that Ctrl-C need not wait for a kernel or a sort to end."""

import threading
from collections.abc import Callable
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from jostle._types import Progress

_LISTENING = 0.1  # seconds; on Windows, Ctrl-C is not heard during a wait


class _Thread(threading.local):
    abandoned: threading.Event | None = None


_this_thread = _Thread()


class _Abandoned(BaseException):
    """Nobody waits for this work any more."""


def stop_if_abandoned() -> None:
    if (abandoned := _this_thread.abandoned) and abandoned.is_set():
        raise _Abandoned


def aside[Result](
    work: Callable[[Progress | None], Result],
    is_long: bool,
    progress: Progress | None = None,
    meanwhile: Callable[[], None] = lambda: None,
) -> Result:
    """Return `work(progress)`. `progress`, and now and then `meanwhile`, run on this thread, and may raise to stop it.

    If this thread is interrupted, the work ends at its next `stop_if_abandoned`, so it must change nothing shared.
    """
    if not is_long:
        return work(progress)
    news: SimpleQueue[tuple[str, Any]] = SimpleQueue()
    abandoned = threading.Event()

    def report(kind: str, value: Any) -> None:
        news.put((kind, value))

    def run() -> None:
        _this_thread.abandoned = abandoned
        try:
            report("result", work(None if progress is None else partial(report, "progress")))
        except BaseException as error:
            report("error", error)

    try:
        try:
            threading.Thread(target=run, name="jostle").start()
        except RuntimeError:  # no thread can start, as at interpreter exit
            return work(progress)
        while True:
            try:
                kind, value = news.get(timeout=_LISTENING)
            except Empty:
                kind = "nothing"
            if kind == "result":
                return value
            if kind == "error":
                raise value
            if kind == "nothing":
                meanwhile()
            elif progress is not None:
                progress(value)
    finally:
        abandoned.set()
