"""The fine scale of separating: rounds of sweeps, each longer than the last, until nothing overlaps."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from jostle._layout.crowd import Crowd
from jostle._layout.holes import NEARBY, Search, rehouse
from jostle._layout.neighbourhood import Neighbourhood
from jostle._layout.pockets import pockets_round
from jostle._layout.progress import Tick
from jostle._layout.shedding import shed
from jostle._layout.stages import FEW
from jostle._layout.sweeps import Singles
from jostle._types import Ints

BUDGET = 1000  # sweeps
MARGIN = 0.005  # how far past contact a push aims, in the smaller radius

_GROWTH, _LONGEST = 1.7, 64  # of rounds; early ones are short, since circles then outrun their list of neighbours
_PULLED, _PULL = 16, 0.3  # for so many sweeps, a fading share of the way to the anchor
_SCATTERED = 0.01  # overlaps per circle; with fewer, only their surroundings are swept, and more gently
_LATE, _TIGHT = 100, 0.12  # after so many sweeps, so few overlaps per circle may be the margin's own doing
_POCKETED = 8_000  # circles; among more, overlaps that resist are taken aside with their surroundings,
_POCKET_WIDTH = 8.0  # this many radii wide, and twice as wide each time
_TOLERATED = 1 / 300  # overlaps per circle that never count as a jam
_WEDGED = 3.0, 0.7  # radii of push at which a light circle is stuck: amid general pressure, and once that has eased
_STALLED, _CRUSHED = 0.8, 2.0  # a polygon sheds circles if a round leaves this share of overlaps, but fewer a circle
_SHEDDING, _AFTER_SHEDDING = 100, 20  # sweeps before it first may, and in the round after
_MOST_SHEDS = 4  # among a few circles, whose last overlaps are then left to `finish`


class Relaxing(NamedTuple):
    typical: float  # the radius of the circles that have most to do
    budget: int = BUDGET
    margin: float = MARGIN
    leap: float = 0.0  # how far the last few circles in trouble may jump at first, rather than hold the rest up
    patience: int = 0  # if not 0, in place of the tempo's


class _Tempo(NamedTuple):
    skin: float  # radii
    first: int  # sweeps in the first round
    patience: int  # sweeps in which the overlaps must fall
    progress: float  # to this share
    rehousing: int  # sweeps before wedged circles are first moved to holes


# For a few circles a search costs more than its pairs do. For very many, spreading afresh beats a slow expansion.
_FOR_FEW = _Tempo(0.8, 10, 250, 0.6, 60)
_FOR_SOME = _Tempo(0.3, 4, 250, 0.6, _PULLED)
_FOR_MANY = _Tempo(0.3, 4, 140, 0.4, _PULLED)
_MANY = 20_000


@lru_cache(maxsize=256)
def _paces(done: int, count: int, pulled: bool) -> Singles:
    """The paces of one round, after `done` sweeps. Pushes start soft, so that circles can slip past each other."""
    sweeps = np.arange(done, done + count, dtype=float)
    ramp = np.maximum(sweeps - 3, 0)
    strength, momentum = np.minimum(0.3 + 0.1 * sweeps, 0.9), np.minimum(ramp / (ramp + 2), 0.99)
    momentum[0] = 0
    pull = pulled * _PULL * np.maximum(1 - sweeps / _PULLED, 0) ** 2
    return np.column_stack([strength, momentum, pull]).astype(np.float32)


def relax(crowd: Crowd, how: Relaxing, tick: Tick, anchored: bool = False) -> float:
    """Sweep until nothing overlaps, or progress stops, or the budget is spent.

    Returns about how many overlaps are left for each circle, or 0 if no more sweeps are called for. If `anchored`,
    early sweeps pull towards the start, which undoes their needless movement.
    """
    count = len(crowd.r)
    tempo = _FOR_FEW if count <= FEW else _FOR_SOME if count < _MANY else _FOR_MANY
    near, stale, farthest, overlapping = None, False, how.leap, 0
    done, length, next_rehousing = 0, tempo.first, tempo.rehousing
    local_limit, fewest, improved = _SCATTERED * count, math.inf, 0
    width, next_leap = _POCKET_WIDTH / 2 * how.typical, 0 if how.leap else math.inf
    previous, sheds = math.inf, 0
    while done < how.budget:
        anchored = anchored and done < _PULLED
        overlapping = 0 if near is None or stale else near.look()
        if near is None or (near.drift >= 1 and not (0 < overlapping <= local_limit and near.rounds < 3)):
            ways = near.ways() if anchored and near is not None else None
            del near  # before its successor is built, for the sake of memory
            near, ways = Neighbourhood(crowd, tempo.skin, how.typical, ways), None
            overlapping, stale = near.look(), False
        pulling = anchored and done > 0
        if overlapping < tempo.progress * fewest or done < 2 * _PULLED or overlapping <= _SCATTERED * count < fewest:
            fewest, improved = overlapping, done
        if (overlapping == 0 and not pulling) or (
            done - improved > (how.patience or tempo.patience) and overlapping > _TOLERATED * count
        ):
            return overlapping and overlapping / count

        stalled, previous = _STALLED * previous < overlapping < _CRUSHED * count, overlapping
        if stalled and done >= _SHEDDING and crowd.in_polygon:
            if count <= FEW and sheds == _MOST_SHEDS:
                return 0.0
            rows, levels, near = near.troubled(), near.levels, None
            if not shed(crowd, rows, levels):
                return overlapping / count
            previous, length, sheds = math.inf, _AFTER_SHEDDING, sheds + 1
            continue
        if done - improved >= _LONGEST and overlapping <= _TOLERATED * count and done >= next_leap:
            rows, levels, near = near.troubled(), near.levels, None
            # Trouble that outlasts a leap of the light ones comes from a heavy one that pins toss about.
            _leap(crowd, rows if farthest > how.leap else _light_among(crowd, rows), levels, farthest)
            next_leap, farthest = done + 2 * _LONGEST, 3 * farthest
            continue
        everywhere = pulling or overlapping > local_limit
        if everywhere and not pulling and overlapping <= _SCATTERED * count and count > _POCKETED:
            rows, pockets = pockets_round(crowd, near.troubled(), width := 2 * width)
            if len(rows) < count / 2:
                near, done, local_limit = None, done + _LONGEST, 0
                relax(pockets, how._replace(budget=how.budget // 4, leap=0.0), tick)
                crowd.xy[rows] = pockets.xy
                continue
        margin = how.margin / 4 if overlapping <= (_TIGHT if done >= _LATE else _SCATTERED) * count else how.margin
        left = near.sweep(_paces(done, length, anchored), margin, everywhere)
        local_limit = _SCATTERED * count if everywhere else overlapping / 2  # or else the trouble is not local
        done, length = done + length, min(int(length * _GROWTH), _LONGEST)
        tick()

        if left and done >= next_rehousing and len(wedged := near.wedged(_WEDGED[overlapping < 0.05 * count])):
            levels, near = near.levels, None
            homeless = rehouse(crowd, crowd.board(levels=levels), wedged, NEARBY)
            next_rehousing = 4 * done if homeless > 0.6 * len(wedged) + 10 else 0
        else:
            stale = left and overlapping > count / 2 and near.drift >= 1  # not worth a look
    return max(overlapping, 1) / count


def _light_among(crowd: Crowd, rows: Ints) -> Ints:
    """All of them, if none is light."""
    light = rows[crowd.give[rows] * np.mean(1 / crowd.give[crowd.give > 0]) > 0.5]
    return light if len(light) else rows


def _leap(crowd: Crowd, rows: Ints, levels: np.ndarray, farthest: float) -> None:
    """Move these circles to holes, the lightest first, so that a heavy one stays if only light ones were in its way."""
    rows = rows[np.lexsort((rows, -crowd.give[rows]))]
    rehouse(crowd, crowd.board(levels=levels), rows, Search(24, 150, 1.06, True, farthest))
