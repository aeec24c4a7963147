"""What a command says on standard error while it works, and when it is done."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event
lazy from tqdm import tqdm

from jostle._types import Progress

_PATIENCE = 1.0  # seconds of work before a progress bar appears
_LOOK: dict[str, Any] = {"bar_format": "{l_bar}{bar}| {elapsed}", "ncols": 60, "nrows": 20}  # some terminals give 0


class _Feedback(event.Listener):
    def __init__(self, activity: str) -> None:
        self._activity = activity
        self._started = time.monotonic()
        self._announced = False
        self._bar: Any = None

    def on_start(self, _: event.Event) -> None:
        """Numba calls this only when a kernel is missing from its disk cache."""
        if not self._announced:
            self._announced = True
            if self._bar is not None:
                self._bar.clear()
            print("jostle: compiling; later runs will skip this", file=sys.stderr, flush=True)

    def on_end(self, _: event.Event) -> None:
        self._started = time.monotonic()

    def progress(self, done: float) -> None:
        if self._bar is None:
            if done >= 1 or time.monotonic() - self._started < _PATIENCE:
                return
            tqdm.set_lock(threading.RLock())  # its own is a semaphore, which Ctrl-C would leak, with a warning
            self._bar = tqdm(desc=self._activity, total=100, leave=False, disable=None, **_LOOK)
        if not self._bar.disable:
            self._bar.update(max(0, int(100 * done) - self._bar.n))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


@contextmanager
def working(activity: str) -> Iterator[Progress]:
    """Announce any compiling, and give a callback that draws a progress bar on a terminal once the work is long."""
    feedback = _Feedback(activity)
    try:
        with event.install_listener("numba:compile", feedback):
            yield feedback.progress
    finally:
        feedback.close()


def amount(value: float) -> str:
    """A length for reading, not for computing with."""
    return f"{value:,.0f}" if 1e4 <= value < 1e12 else f"{value:.5g}"


def sentence(parts: Iterable[str]) -> str:
    return "; ".join(part for part in parts if part)
