"""The fine scale of separating: rounds of sweeps, each longer than the last, until nothing overlaps."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from jostle._layout.crowd import Crowd
from jostle._layout.holes import NEARBY, board_of, rehouse
from jostle._layout.patches import Neighbourhood
from jostle._layout.progress import Tick
from jostle._layout.stages import FEW
from jostle._layout.sweeps import Singles
from jostle._types import Floats
from jostle._layout.tune import T


class Relaxing(NamedTuple):
    typical: float  # the radius of the circles that have most to do
    budget: int = 1000  # sweeps
    margin: float = 0.005  # how far past contact a push aims, in the smaller radius


def with_skin(crowd: Crowd, skin: float, typical: float) -> Floats:
    """Radii grown by a share of their own, though large circles by no more than typical ones."""
    return crowd.r + skin * np.minimum(crowd.r + crowd.gap / 2, typical)


@lru_cache(maxsize=256)
def _paces(done: int, count: int, pulled: int, pull: float) -> Singles:
    """The paces of one round, after `done` sweeps. Pushes start soft, so that circles can slip past each other."""
    sweeps = np.arange(done, done + count, dtype=float)
    ramp = np.maximum(sweeps - 3, 0)
    momentum = np.minimum(ramp / (ramp + T.ramp), T.beta)
    momentum[: T.hold] = 0
    strength = np.minimum(T.om0 + 0.1 * sweeps, T.omega)
    fading = np.maximum(1 - sweeps / max(pulled, 1), 0) * (pulled > 0)
    return np.column_stack([strength, momentum, pull * fading**2]).astype(np.float32)


def relax(crowd: Crowd, how: Relaxing, anchor: Floats | None, tick: Tick) -> bool:
    """Sweep until nothing overlaps, or progress stops, or the budget is spent. Says whether overlap may be left.

    Early sweeps pull towards `anchor`, which undoes their needless movement.
    """
    count = len(crowd.r)
    reach = with_skin(crowd, T.skin if count > FEW else T.skinfew, how.typical)
    done, length, pulled = 0, T.first if count > FEW else T.firstfew, T.pt if anchor is not None else 0
    near, reused, everywhere, before, fewest, improved = None, 0, True, 0, math.inf, 0
    patience, rehousing = T.patience if count < 20_000 else T.patience2, T.rehouse
    while True:
        overlapping = 0 if near is None else near.look()
        stragglers = 0 < overlapping <= min(T.local * count, math.inf if everywhere else before / 2) and reused < T.reuse and done > 16
        reused += 1
        if near is None or (near.drift >= 1 and not stragglers):
            del near  # before its successor is built, for the sake of memory
            near, reused = Neighbourhood(crowd, reach, how.typical, anchor if done < pulled else None), 0
            overlapping = near.look()
        if T.log: print('  round', count, 'done', done, 'found', overlapping, 'reused', reused, everywhere)
        if overlapping < (T.prog if count < 20_000 else T.prog2) * fewest or done < 30:
            fewest, improved = overlapping, done
        if (overlapping == 0 and not 0 < done < pulled) or (done - improved > patience and overlapping > count / 300):
            return overlapping > 0
        everywhere = 0 < done < pulled or overlapping > min(count * T.local, math.inf if everywhere else before / 2)
        margin = how.margin if overlapping > count * T.local else how.margin * T.tailmargin
        left = near.sweep(_paces(done, length, pulled, T.pull), margin, everywhere)
        done, length, before = done + length, min(int(length * T.grow), T.longest), overlapping
        tick()
        if left and done >= rehousing and len(wedged := near.wedged(T.wedge if overlapping > T.late * count else T.wedge2)):
            levels, near = near.levels, None
            homeless = rehouse(crowd, board_of(crowd, levels), wedged, NEARBY)
            rehousing = 4 * done if homeless > 0.6 * len(wedged) + 10 else 0
            if T.log: print('  rehoused', len(wedged), homeless)
        elif left and overlapping > T.hopeless * count and near.drift >= 1:
            near = None
        if done >= how.budget:
            return True
