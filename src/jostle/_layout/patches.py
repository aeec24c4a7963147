"""One round's pairs, laid out in patches that threads sweep side by side. The last of several patches is the seam."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from jostle._containers.walls import Walls
from jostle._layout.batches import fill_batches
from jostle._layout.fences import NOTES
from jostle._layout.sweeps import LANES, TERMS, Bodies, Patch, Singles, sweep, sweep_in_parts
from jostle._teamwork import Team
from jostle._threads import run_all
from jostle._types import Ints

SPARE = 8  # circles in a cache line of shifts; each patch's empty lanes name a spare one in a line of its own

_THREADED = 750  # batches; fewer are swept sooner than threads agree


class Choice(NamedTuple):
    """What goes into one patch."""

    pairs: Ints
    ranges: Ints
    by_wall: Ints
    lanes: Ints
    batches: int


class Patches:
    """They share their arrays of batches, so that one kernel can sweep them all."""

    def __init__(self, bodies: Bodies, choices: list[Choice], heat: Ints, margin: float) -> None:
        firsts = [0, *accumulate(choice.batches for choice in choices)]
        ends, terms = np.empty((firsts[-1], 2, LANES), np.int32), np.empty((firsts[-1], TERMS, LANES), np.float32)

        def fill(share: int) -> Patch:
            (pairs, ranges, by_wall, lanes, _), own = choices[share], slice(firsts[share], firsts[share + 1])
            fill_batches(bodies, pairs, lanes, heat, margin, len(heat) + SPARE * share, ends[own], terms[own])
            return Patch(ranges, ends[own], terms[own], by_wall, np.zeros((len(by_wall), 2 + NOTES)))

        self._bodies, self._ends, self._terms = bodies, ends, terms
        self.parts = run_all(fill, range(len(choices)), threaded=len(ends) > _THREADED)

    def sweep(self, walls: Walls | None, paces: Singles) -> bool:
        """Says whether the last sweep met an overlap."""
        if len(self.parts) == 1:
            return sweep(self._bodies, self.parts[0], walls, paces)
        ranges, ends, _, by_wall, pushes = zip(*self.parts, strict=True)
        whole = Patch(np.concatenate(ranges), self._ends, self._terms, np.concatenate(by_wall), np.concatenate(pushes))
        borders = np.array([[0, *accumulate(map(len, field))] for field in (ranges, ends, by_wall)], np.int64).T.copy()
        met, threads = np.zeros(len(ends), np.int64), len(ends) - 1 if len(self._ends) > _THREADED else 1
        Team().run(sweep_in_parts, (self._bodies, whole, borders, walls, paces, met), threads)
        return bool(met.any())
