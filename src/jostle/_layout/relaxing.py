"""The fine scale of separating: rounds of sweeps, each over a fresh list of neighbours, until nothing overlaps."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from jostle._layout.crowd import Crowd
from jostle._layout.holes import NEARBY, board_of, rehouse
from jostle._layout.patches import Round
from jostle._types import Floats
from jostle._layout.tune import T


@lru_cache(maxsize=256)
def _paces(done: int, count: int, pulled: int, margin: float, pull: float) -> Floats:
    """Rows of Pace for one round, after `done` sweeps. Pushes start soft, so that circles can slip past each other."""
    sweeps = np.arange(done, done + count, dtype=float)
    ramp = np.maximum(sweeps - 3, 0)
    momentum = np.minimum(ramp / (ramp + T.ramp), T.beta)
    momentum[:T.hold] = 0  # the pushes that a fresh list brings are too large to repeat
    strength = np.minimum(T.om0 + 0.1 * sweeps, T.omega)
    fading = np.maximum(1 - sweeps / max(pulled, 1), 0) * (pulled > 0)
    return np.column_stack([np.full(count, margin), strength, momentum, pull * fading**2])


def relax(crowd: Crowd, typical: float, anchor: Floats | None, budget: int, tick: Callable[[], None]) -> int:
    """Sweep until nothing overlaps, or progress stops, or `budget` sweeps are spent. Returns the overlaps left.

    `typical` is the radius of the circles that have most to do. Early sweeps pull towards `anchor`.
    """
    reach = crowd.r + T.skin * np.minimum(crowd.r + crowd.gap / 2, typical)
    done, length, pulled = 0, T.first, T.pt if anchor is not None else 0
    uneven = crowd.give.min() * T.uneven < crowd.give.max()
    fewest, improved, left = math.inf, 0, 0
    while True:
        current = Round(crowd, reach, anchor if done < pulled else None)
        overlapping = current.look()
        if T.log: print('  round', len(reach), 'done', done, 'left', left, 'found', overlapping, 'hot', sum(p.hot[0] for p in current.patches))
        if overlapping < 0.7 * fewest or done < 30:
            fewest, improved = overlapping, done
        if (overlapping == 0 and not 0 < done < pulled) or done - improved > T.patience:
            return overlapping
        paces = _paces(done, length, pulled, T.margin, T.pull)
        for start in range(0, length, T.batch):
            if start and current.look() == 0 and done >= pulled:
                break
            current.sweep(paces[start : start + T.batch])
            done += min(T.batch, length - start)
            tick()
        current.store()
        crowd.keep_inside()
        if uneven and done >= T.rehouse and len(stuck := current.stuck()):
            homeless = rehouse(crowd, board_of(crowd, current.levels), stuck, NEARBY)
            if T.log: print('  rehoused', len(stuck), homeless)
        if done >= budget:
            return overlapping
        del current
        length = min(int(length * T.grow), T.longest)
