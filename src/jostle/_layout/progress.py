"""Progress through work whose length is not known in advance."""

from collections.abc import Callable

from jostle._aside import aside, stop_if_abandoned
from jostle._results import Layout
from jostle._types import Progress

type Tick = Callable[[], None]

_LONG = 50_000  # circles; with more, one step might keep Ctrl-C waiting


class Meter:
    """Reports a fraction that only rises: each tick covers a fixed share of what is left of the current span."""

    def __init__(self, progress: Progress | None) -> None:
        self._progress = progress
        self._done, self._goal, self._rate = 0.0, 0.99, 0.1

    def aim(self, goal: float, ticks: float) -> None:
        """Expect to get near `goal` in about so many ticks."""
        self._goal, self._rate = max(goal, self._done), min(2 / ticks, 0.9)

    def tick(self) -> None:
        stop_if_abandoned()
        if self._progress is not None:
            self._done += (self._goal - self._done) * self._rate
            self._progress(self._done)

    def finish(self) -> None:
        if self._progress is not None:
            self._progress(1.0)


def metered(work: Callable[[Meter], Layout], count: int, progress: Progress | None) -> Layout:
    """Do the work for `count` circles, with a meter that reports to the caller's `progress`."""
    if progress is not None and not callable(progress):
        raise ValueError(f"progress must be a function of the fraction done, but is {progress!r}")
    return aside(lambda report: work(Meter(report)), count > _LONG, progress)
