"""One round's pairs, laid out in patches that threads sweep side by side. The last of several patches is the seam."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from jostle._containers.walls import Walls
from jostle._layout.batches import Colouring, fill_batches
from jostle._layout.fences import NOTES
from jostle._layout.sweeps import LANES, TERMS, Bodies, Patch, Singles, sweep, sweep_in_parts
from jostle._teamwork import Team
from jostle._threads import run_all
from jostle._types import Ints

SPARE = 8  # circles in a cache line of shifts; each patch's empty lanes name a spare one in a line of its own

_THREADED = 750  # batches; fewer are swept sooner than threads agree
_NO_PUSHES = np.empty((0, 2 + NOTES))


class Choice(NamedTuple):
    """What goes into one patch."""

    pairs: Ints
    ranges: Ints
    by_wall: Ints
    colouring: Colouring


def sweep_round(
    bodies: Bodies, choices: list[Choice], heat: Ints, margin: float, walls: Walls | None, paces: Singles
) -> tuple[bool, list[Patch]]:
    """Returns whether the last sweep met an overlap, and the patches."""
    if len(choices) == 1:
        patch = _patch(bodies, choices[0], heat, margin, 0, *_room_for(choices[0].colouring.batches))
        return sweep(bodies, patch, walls, paces), [patch]
    firsts = [0, *accumulate(choice.colouring.batches for choice in choices)]
    (ends, terms), threaded = _room_for(firsts[-1]), firsts[-1] > _THREADED  # shared, so that one kernel can sweep all

    def lay_out(share: int) -> Patch:
        own = slice(firsts[share], firsts[share + 1])
        return _patch(bodies, choices[share], heat, margin, share, ends[own], terms[own])

    patches = run_all(lay_out, range(len(choices)), threaded)
    ranges, batches, _, by_wall, pushes = zip(*patches, strict=True)
    whole = Patch(np.concatenate(ranges), ends, terms, np.concatenate(by_wall), np.concatenate(pushes))
    borders = np.array([[0, *accumulate(map(len, field))] for field in (ranges, batches, by_wall)], np.int64).T.copy()
    met = np.zeros(len(patches), np.int64)
    Team().run(sweep_in_parts, (bodies, whole, borders, walls, paces, met), len(patches) - 1 if threaded else 1)
    return bool(met.any()), patches


def _room_for(batches: int) -> tuple[Ints, Singles]:
    return np.empty((batches, 2, LANES), np.int32), np.empty((batches, TERMS, LANES), np.float32)


def _patch(bodies: Bodies, choice: Choice, heat: Ints, margin: float, share: int, ends: Ints, terms: Singles) -> Patch:
    pairs, ranges, by_wall, colouring = choice
    fill_batches(bodies, pairs, colouring, heat, margin, len(heat) + SPARE * share, ends, terms)
    return Patch(ranges, ends, terms, by_wall, np.zeros((len(by_wall), 2 + NOTES)) if len(by_wall) else _NO_PUSHES)
