"""Arrays that a step fills afresh. They are kept between steps only because new memory is slow to touch."""

import math
from typing import Any, NamedTuple

import numpy as np

from jostle._live.bouncing import Bounces, new_bounces
from jostle._live.choosing import LAST, Deal
from jostle._live.planning import Planner
from jostle._live.resolving import Job
from jostle._live.solver import CONTACT_ROWS, FRICTION_ROWS, LINK_ROWS, QUAD, Batches
from jostle._live.state import BODY, Bodies
from jostle._live.zoning import MOST_ZONES, zones_for
from jostle._teamwork import Team
from jostle._types import Floats
from jostle._vectors import WIDTH

_CACHE_LINE = 64  # bytes
_FEW_ROWS = 1000  # so few stay in the nearest cache however they lie
_WALLS = np.array((0, 0, 0, 0, math.inf, 0, 0, 0, 0), BODY)


def _aligned(shape: tuple[int, ...], dtype: Any) -> Any:
    if shape[0] < _FEW_ROWS:
        return np.empty(shape, dtype)
    raw = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, raw, -raw.ctypes.data % _CACHE_LINE)


def _suits(held: int, needed: int) -> bool:
    """Whether an array is long enough, and not so long that a passing crush would cost memory for ever."""
    return needed <= held <= 2 * needed + 1024


def _roomy(needed: int) -> int:
    return needed + needed // 16 + 32


class Loaded(NamedTuple):
    bodies: Bodies
    sweeps: Floats


def new_loaded(count: int) -> Loaded:
    bodies = _aligned((count + 1,), BODY)
    bodies[count] = _WALLS
    return Loaded(bodies, np.empty((count, 3)))


class Workspace:
    """An old array is dropped before a larger one is made, which keeps the peak of memory down."""

    def __init__(self) -> None:
        self._count = self._room = -1
        self.team, self.planner = Team(), Planner()
        self.job: Job | None = None  # None once any of its arrays is out of date
        self._bounces: Bounces | None = None

    def fit_circles(self, count: int) -> None:
        if count == self._count:
            return
        self.job = None
        if not _suits(self._room, count):
            self._room = room = _roomy(count)
            self._motion = _aligned((2, room // 2 + 1, WIDTH), np.float32)
            self._taken, self._light = np.empty(room + 1, np.uint64), np.empty(room + 1, np.uint8)
            self._marks = np.empty((2, room), np.bool_)
            self._deal, self.batches = self._new_deal(0), Batches(*_new_rows(0), *self._motion)
        self.loaded = new_loaded(count)
        motion, history = self._motion[:, : count // 2 + 1]
        self.batches = self.batches._replace(motion=motion.reshape(-1, QUAD), history=history.reshape(-1, QUAD))
        (self.astray, self.suspects), self._bounces, self._count = self._marks[:, :count], None, count

    def bounces(self, zones: int) -> Bounces:
        self._bounces = self._bounces or new_bounces(self._count, zones)
        return self._bounces

    def deal(self, pairs: int) -> Deal:
        if not _suits(len(self._deal.chosen), pairs):
            del self._deal
            self._deal = self._new_deal(_roomy(pairs))
        return self._deal

    def fit_batches(self, count: int) -> None:
        if not _suits(len(self.batches.links) // LINK_ROWS, count):
            motion, history = self.batches.motion, self.batches.history
            self.job = None
            del self.batches
            self.batches = Batches(*_new_rows(_roomy(count)), motion, history)

    def _new_deal(self, pairs: int) -> Deal:
        (chosen, lanes), marks = np.empty((2, pairs), np.uint32), np.empty(pairs, np.uint8)
        stops, borders = np.zeros((2, 2 * MOST_ZONES + 3), np.int64)
        tallies = np.empty((zones_for(self._room) + 1, 2, LAST), np.uint32)
        return Deal(chosen, marks, lanes, self._taken, self._light, stops, borders, tallies)


def _new_rows(batches: int) -> tuple[Any, Any, Any]:
    return (
        _aligned((batches * LINK_ROWS, WIDTH), np.uint32),
        _aligned((batches * CONTACT_ROWS, WIDTH), np.float32),
        _aligned((batches * FRICTION_ROWS, WIDTH), np.float32),
    )
