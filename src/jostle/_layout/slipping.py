"""Slip the smallest circles into the gaps that the others leave.

Threads scout holes for a batch of circles at once. The batch then moves in, and whoever finds its hole taken goes on.
"""

from itertools import pairwise, product

import numpy as np

from jostle._containers.walls import Walls
from jostle._jit import int64, kernel
from jostle._layout.crowd import Crowd
from jostle._layout.holes import MOST_BLOCKERS, Search, find_hole
from jostle._layout.progress import Tick
from jostle._layout.stages import Stage
from jostle._neighbours.board import Board, neighbours, put_down
from jostle._neighbours.grid import R
from jostle._threads import run_all
from jostle._types import Floats, Ints, Mask

_SEARCH = Search(6, 40, 1.25, True, hasty=True)
_CROWDED = 10.0  # probes still to come for each circle, at which spreading the stage is quicker
_LAYERS = 16  # a layer takes every so many circles, so that few want the same hole and a crowded spot shows early
_ROUNDS = 0, 1, 2, 4, 8  # the first layer of each; a round takes one band at a time, while that is in the cache
_BATCH, _TASK = 2048, 64  # circles


def slip_in(crowd: Crowd, stages: list[Stage], tick: Tick) -> tuple[int, bool]:
    """Put these last stages into holes, up to one that is too crowded for that.

    Returns the row at which it stopped, and whether any circle before that was left overlapping.
    """
    starts = [0, *(stage.start for stage in stages), len(crowd.r)]
    order = np.concatenate([a + crowd.part(slice(a, b)).grid_order() for a, b in pairwise(starts)])
    trial, left = crowd.take(order), False
    board = trial.board(rows=np.arange(stages[0].start))
    for start, stop, _ in stages:
        homeless, layers = 0, min(_LAYERS, 2 + (stop - start) // _TASK)
        own = _levels_holding(board, trial.r[start:stop])
        for first, last in pairwise((*(layer for layer in _ROUNDS if layer < layers), layers)):
            probes = 0
            for band, layer in product(range(start, stop, _BATCH * layers), range(first, last)):
                rows = np.arange(band + layer, min(band + _BATCH * layers, stop), layers)
                counts = _slip_batch(trial, board, own, rows)
                homeless, probes = homeless + counts[0], probes + counts[1]
            if probes / (last - first) * (layers - last) > len(crowd.r) / 8 + _CROWDED * (stop - start):
                return start, left
        crowd.xy[order[start:stop]], left = trial.xy[start:stop], left or homeless > 0
        tick()
    return len(crowd.r), left


def _levels_holding(board: Board, r: Floats) -> Board:
    """A view of the board that has only the levels of these radii."""
    first, last = board.levels["largest"].searchsorted([r.min(), r.max()])
    return board._replace(levels=board.levels[first : last + 1])


def _slip_batch(crowd: Crowd, board: Board, own: Board, rows: Ints) -> tuple[int, int]:
    """Returns how many circles found no hole, and the probes spent. Only on `own` can a hole be taken meanwhile."""
    is_free, given = np.empty(len(rows), np.bool_), (board, crowd.give, crowd.walls, crowd.xy)

    def scout(first: int) -> int:
        task = slice(first, first + _TASK)
        return _scout(*given, rows[task], is_free[task], np.empty(MOST_BLOCKERS, np.int32))

    scouted = sum(run_all(scout, range(0, len(rows), _TASK)))
    homeless, probes = _move_in(*given, own, rows, is_free, np.empty(MOST_BLOCKERS, np.int32))
    return homeless, scouted + probes


@kernel
def _scout(board: Board, give: Floats, walls: Walls | None, xy: Floats, rows: Ints, is_free: Mask, near: Ints) -> int:
    probes = 0
    for k in range(len(rows)):
        i = int64(rows[k])
        xy[i, 0], xy[i, 1], burden, spent = find_hole(board, give, walls, i, xy, _SEARCH, near)
        is_free[k], probes = burden == 0, probes + spent
    return probes


@kernel
def _move_in(
    board: Board, give: Floats, walls: Walls | None, xy: Floats, own: Board, rows: Ints, is_free: Mask, near: Ints
) -> tuple[int, int]:
    homeless = probes = 0
    for k in range(len(rows)):
        i, burden = int64(rows[k]), 0.0 if is_free[k] else 1.0
        if is_free[k] and neighbours(own, xy[i, 0], xy[i, 1], board.disks[i, R], near[:1]):
            xy[i, 0], xy[i, 1], burden, spent = find_hole(board, give, walls, i, xy, _SEARCH, near)
            probes += spent
        put_down(board, i, xy[i, 0], xy[i, 1])
        homeless += burden > 0
    return homeless, probes
