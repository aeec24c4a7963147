"""Arrays that a step fills afresh. They are kept between steps only because new memory is slow to touch."""

import math
from typing import Any

import numpy as np

from jostle._live.bouncing import new_queue
from jostle._live.choosing import COLOURS, Deal
from jostle._live.direct import direct_kernel
from jostle._live.lanes import WIDTH
from jostle._live.planning import PLAN, new_strains
from jostle._live.solver import CONTACT_ROWS, FRICTION_ROWS, LINK_ROWS, QUAD, Batches
from jostle._live.state import BODY, Bodies
from jostle._live.teamwork import MOST_PARTS, Team
from jostle._types import Floats, Ints

_CACHE_LINE = 64  # bytes
_WALLS = np.array((0, 0, 0, 0, math.inf, 0, 0, 0), BODY)


def _aligned(shape: tuple[int, ...], dtype: Any) -> Any:
    raw = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, raw, -raw.ctypes.data % _CACHE_LINE)


def _suits(held: int, needed: int) -> bool:
    """Whether an array is long enough, and not so long that a passing crush would cost memory for ever."""
    return needed <= held <= 2 * needed + 1024


def _roomy(needed: int) -> int:
    return needed + needed // 8 + 64


@direct_kernel
def _reorder(old_slots: Ints, bodies: Bodies, sweeps: Floats, new_bodies: Bodies, new_sweeps: Floats) -> None:
    for slot in range(len(old_slots)):
        old = np.uint32(old_slots[slot])
        new_bodies[slot] = bodies[old]
        for column in range(3):
            new_sweeps[slot, column] = sweeps[old, column]


class Workspace:
    def __init__(self) -> None:
        self._count = self._room = -1
        self.team, self.plan, self.strains = Team(), np.zeros(1, PLAN), new_strains()

    def fit_circles(self, count: int) -> None:
        if count == self._count:
            return
        self._count = -1
        if not _suits(self._room, count):
            self._room, room = -1, _roomy(count)
            self._bodies, self._sweeps = _aligned((2, room + 1), BODY), np.empty((2, room, 3))
            self._motion = _aligned((2, room // 2 + 1, WIDTH), np.float32)
            self._taken, self.suspects = np.empty(room + 1, np.uint64), np.empty(room + 1, np.uint32)
            self._light = np.empty(room + 1, np.uint8)
            self._deal, self._batches = self._new_deal(0), self._new_batches(0)
            self._room = room
        self.bodies, self.spare_bodies = self._bodies[:, : count + 1]
        self.sweeps, self.spare_sweeps = self._sweeps[:, :count]
        self._bodies[:, count] = _WALLS
        motion, history = self._motion[:, : count // 2 + 1]
        self._batches = self._batches._replace(motion=motion.reshape(-1, QUAD), history=history.reshape(-1, QUAD))
        self.queue, self._count = new_queue(count), count

    def reorder(self, old_slots: Ints) -> None:
        """Put the bodies and their sweeps in new slots."""
        _reorder(old_slots, self.bodies, self.sweeps, self.spare_bodies, self.spare_sweeps)
        self.bodies, self.spare_bodies = self.spare_bodies, self.bodies
        self.sweeps, self.spare_sweeps = self.spare_sweeps, self.sweeps

    def deal(self, pairs: int) -> Deal:
        if not _suits(len(self._deal.chosen), pairs + 1):
            self._deal = self._new_deal(_roomy(pairs))
        return self._deal

    def batches(self, count: int) -> Batches:
        held = self._batches
        if not _suits(len(held.links) // LINK_ROWS, count):
            self._batches = self._new_batches(_roomy(count))._replace(motion=held.motion, history=held.history)
        return self._batches

    def _new_deal(self, pairs: int) -> Deal:
        (chosen, ranks), tables = np.empty((2, pairs), np.uint32), np.empty((3, (MOST_PARTS + 2) * COLOURS), np.uint32)
        return Deal(chosen, np.empty(pairs, np.uint16), ranks, self._taken, self._light, self.suspects, *tables)

    def _new_batches(self, count: int) -> Batches:
        links, contacts = _aligned((count * LINK_ROWS, WIDTH), np.uint32), _aligned((count * CONTACT_ROWS, WIDTH), "f4")
        return Batches(links, contacts, _aligned((count * FRICTION_ROWS, WIDTH), "f4"), *self._motion)
