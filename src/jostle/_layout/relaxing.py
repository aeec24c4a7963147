"""The fine scale of separating: rounds of sweeps, each over a fresh list of neighbours, until nothing overlaps."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from jostle._layout.crowd import Crowd
from jostle._layout.holes import NEARBY, board_of, rehouse
from jostle._layout.patches import Neighbourhood
from jostle._layout.sweeps import Singles
from jostle._types import Floats
from jostle._layout.tune import T


@lru_cache(maxsize=256)
def _paces(done: int, count: int, pulled: int, pull: float) -> Singles:
    """Rows of Pace for one round, after `done` sweeps. Pushes start soft, so that circles can slip past each other."""
    sweeps = np.arange(done, done + count, dtype=float)
    ramp = np.maximum(sweeps - 3, 0)
    momentum = np.minimum(ramp / (ramp + T.ramp), T.beta)
    momentum[:T.hold] = 0  # the pushes that a fresh list brings are too large to repeat
    strength = np.minimum(T.om0 + 0.1 * sweeps, T.omega)
    fading = np.maximum(1 - sweeps / max(pulled, 1), 0) * (pulled > 0)
    return np.column_stack([strength, momentum, pull * fading**2]).astype(np.float32)


def relax(crowd: Crowd, typical: float, anchor: Floats | None, budget: int, tick: Callable[[], None]) -> int:
    """Sweep until nothing overlaps, or progress stops, or `budget` sweeps are spent. Returns the overlaps left.

    `typical` is the radius of the circles that have most to do. Early sweeps pull towards `anchor`.
    """
    count = len(crowd.r)
    reach = crowd.r + (T.skin if count > 400 else T.skinfew) * np.minimum(crowd.r + crowd.gap / 2, typical)
    done, length, pulled = 0, T.first if count > 400 else T.firstfew, T.pt if anchor is not None else 0
    uneven = crowd.give.min() * T.uneven < crowd.give.max()
    fewest, improved, left, near, reused = math.inf, 0, 0, None, 0
    everywhere, before = True, 0
    while True:
        overlapping = 0 if near is None else near.look()
        tail = near is not None and 0 < overlapping < T.tail * count and reused < T.reuse and done > 16
        if near is None or (near.drift >= 1 and not tail):
            del near
            near, reused = Neighbourhood(crowd, reach, typical, anchor if done < pulled else None), 0
            overlapping = near.look()
        else:
            reused += 1
        if T.log: print('  round', count, 'done', done, 'left', left, 'found', overlapping, 'reused', reused)
        if overlapping < 0.7 * fewest or done < 30:
            fewest, improved = overlapping, done
        if (overlapping == 0 and not 0 < done < pulled) or done - improved > T.patience:
            return overlapping
        everywhere = 0 < done < pulled or overlapping > min(count * T.local, math.inf if everywhere else before / 2)
        before = overlapping
        left = near.sweep(_paces(done, length, pulled, T.pull), T.margin, everywhere)
        done += length
        tick()
        if uneven and left and done >= T.rehouse and len(wedged := near.wedged()):
            levels, near = near.levels, None
            homeless = rehouse(crowd, board_of(crowd, levels), wedged, NEARBY)
            if T.log: print('  rehoused', len(wedged), homeless)
        if done >= budget:
            return left
        length = min(int(length * T.grow), T.longest)
        if near is not None and overlapping > T.hopeless * count and left and near.drift >= 1:
            near = None
