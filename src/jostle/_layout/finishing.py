"""The last steps of any attempt, which end in the exact test."""

import math

import numpy as np

from jostle._geometry import OPEN, wrap_in_place
from jostle._layout.crowd import Crowd
from jostle._layout.holes import evict, offenders
from jostle._layout.homing import draw_in, send_home
from jostle._layout.problem import Problem
from jostle._layout.trading import trade_places
from jostle._layout.unpinning import unpin
from jostle._neighbours.board import Board
from jostle._neighbours.grid import build_grid
from jostle._neighbours.pairs import count_pairs
from jostle._types import Ints
lazy from jostle._layout.ranking import evict_by_rank


def finish(problem: Problem, crowd: Crowd, levels: np.ndarray | None = None, polish: int = 0) -> bool:
    """Move the last offenders into holes and send home whoever can go. Returns the verdict of the exact test.

    `polish` is a number of passes that first draw each circle nearer home. `levels` are as for `make_board`.
    """
    if crowd.period != OPEN:
        wrap_in_place(crowd.xy, crowd.period)
    if polish and problem.guess is None:  # a swap for a trifle would show in an animation
        trade_places(crowd, problem.homes.xy, 1.0)
    board = crowd.board(levels=levels)
    for _ in range(polish):
        draw_in(crowd, board, problem.homes.xy)
    pins = problem.pins
    while True:
        send_home(crowd, board, problem.homes.xy)
        if len(left := still_overlapping(crowd, board)) == 0:
            return True
        if pins:  # once, so that a large circle keeps its pocket and what it then overlaps makes way
            unpin(crowd, pins, left)
            left, pins = offenders(crowd, board := crowd.board(levels=levels)), 0
        if not evict(crowd, board, left, math.isfinite(problem.area)):
            if not evict_by_rank(crowd):
                return False
            board = crowd.board(levels=levels)


def still_overlapping(crowd: Crowd, board: Board) -> Ints:
    """The `offenders` of a crowd that most likely has none."""
    return np.empty(0, np.int64) if plainly_valid(crowd) else offenders(crowd, board)


def plainly_valid(crowd: Crowd) -> bool:
    """Quicker than finding the offenders, but pinned circles that overlap each other fail it too."""
    return count_pairs(build_grid(crowd.xy, crowd.r, crowd.gap, crowd.period), 0) == 0 and not crowd.outside().any()
