"""Slip the smallest circles into the gaps that the others leave."""

from itertools import pairwise, product

import numpy as np

from jostle._layout.crowd import Crowd
from jostle._layout.holes import Search
from jostle._layout.problem import Problem
from jostle._layout.progress import Tick
from jostle._layout.scouting import house
from jostle._layout.stages import Stage
from jostle._neighbours.board import Board
from jostle._types import Floats

# By whether masses are areas. If so, a speck's trip costs next to nothing, and it leaves a full heap in longer steps.
_SEARCH = {False: Search(6, 40, 1.25, True, hasty=True), True: Search(3, 40, 1.45, True, hasty=True)}
_CROWDED = 10.0  # probes still to come for each circle, at which spreading the stage is quicker
# Specks are in each other's way if a layer costs so many times what the first did, plus a radius each. Spreading them
# is worth its time if that comes to such a share of what has been spent on the rest.
_DEARER, _NOTICED = 2.0, 0.25
_FIRST = 12.0  # times the cost of a radius each, in place of the first layer's own, for when no gap holds them
_LAYERS = 16  # a layer takes every so many circles, so that few want the same hole and a crowded spot shows early
_ROUNDS = 0, 1, 2, 4, 8  # the first layer of each; a round takes one band at a time, while that is in the cache
_BATCH, _THINNEST = 2048, 64  # circles in one layer of a band


def slip_in(
    crowd: Crowd, stages: list[Stage], problem: Problem, tick: Tick, persistent: bool = False
) -> tuple[int, bool]:
    """Put these last stages into holes, up to one that is too crowded for that, unless `persistent`.

    Returns the row at which it stopped, and whether any circle before that was left overlapping.
    """
    starts = [0, *(stage.start for stage in stages), len(crowd.r)]
    order = np.concatenate([a + crowd.part(slice(a, b)).grid_order() for a, b in pairwise(starts)])
    trial, left = crowd.take(order), False
    board = trial.board(rows=np.arange(stages[0].start))
    spent = problem.cost(crowd.xy)
    for start, stop, _ in stages:
        homeless, layers = 0, min(_LAYERS, 2 + (stop - start) // _THINNEST)
        own = _levels_holding(board, trial.r[start:stop])
        specks = trial.part(slice(start, stop))
        by_a_radius = specks.mass() * specks.typical_radius() ** 2
        usual = _FIRST * by_a_radius
        for first, last in pairwise((*(layer for layer in _ROUNDS if layer < layers), layers)):
            probes, before = 0, specks.at(specks.xy)
            for band, layer in product(range(start, stop, _BATCH * layers), range(first, last)):
                rows = np.arange(band + layer, min(band + _BATCH * layers, stop), layers)
                counts = house(trial, board, own, rows, _SEARCH[problem.by_area])
                homeless, probes = homeless + counts[0], probes + counts[1]
            to_come = probes / (last - first) * (layers - last)
            cost = before.cost_to(specks.xy) / (last - first) * layers
            is_slow = to_come > len(crowd.r) / 8 + _CROWDED * (stop - start)
            if (is_slow or cost > max(_DEARER * usual, _NOTICED * spent)) and not persistent:
                return start, left
            usual = usual if first else cost + by_a_radius
        crowd.xy[order[start:stop]], left = trial.xy[start:stop], left or homeless > 0
        tick()
    return len(crowd.r), left


def _levels_holding(board: Board, r: Floats) -> Board:
    """A view of the board that has only the levels of these radii."""
    first, last = board.levels["largest"].searchsorted([r.min(), r.max()])
    return board._replace(levels=board.levels[first : last + 1])
