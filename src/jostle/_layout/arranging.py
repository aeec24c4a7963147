"""One attempt at a layout with no overlap: spread and relax each stage, free what is stuck, and check."""

import math

import numpy as np

from jostle._geometry import OPEN, wrap, wrap_in_place
from jostle._layout.crowd import Crowd
from jostle._layout.holes import ANYWHERE, INSIDE, board_of, offenders, rehouse
from jostle._layout.homing import draw_in, send_home
from jostle._layout.problem import Attempt, Problem
from jostle._layout.progress import Tick
from jostle._layout.relaxing import Relaxing, relax
from jostle._layout.spreading.spread import Spacing, spread
from jostle._layout.stages import FEW, Stage
from jostle._layout.settling import settle
from jostle._layout.trading import trade_places
from jostle._layout.trouble import TooFine, Trouble, assess, jitter, part_lone_pairs
from jostle._neighbours.grid import build_grid
from jostle._neighbours.pairs import count_pairs
from jostle._types import Floats, Mask
from jostle._layout.tune import T
API=1


def check_precision(problem: Problem, crowd: Crowd) -> Trouble:
    """Assess a crowd, and raise if circles that overlap are too small for their coordinates."""
    try:
        return assess(crowd)
    except TooFine as error:
        i, j = sorted(problem.order[list(error.args)].tolist())
        raise ValueError(
            f"rows {i} and {j} overlap, but their radii, {problem.given_r[i]:g} and {problem.given_r[j]:g}, are too small"
            f" for the precision of coordinates such as {tuple(problem.given_xy[i].tolist())}; shift or rescale them"
        ) from None


def arrange(problem: Problem, start: Floats, tick: Tick) -> Attempt:
    """A layout near `start`. On the open plane it is always valid."""
    crowd = problem.homes.at(start)
    crowd.keep_inside()
    trouble = check_precision(problem, crowd)
    levels, pairs = trouble.levels, sum(len(share) for share in trouble.pairs)
    if pairs:
        part_lone_pairs(crowd, trouble)
        calm = trouble.depth < 0.05
        jitter(crowd.xy, crowd.r, crowd.give, crowd.gap, trouble.depth)
        del trouble
        crowd.keep_inside()
        count = len(calm)
        spreads = count > FEW or (count > 30 and pairs > T.deepfew * count)
        if not problem.seeks_home and problem.cover < T.loose:
            spreads = len(problem.stages) > 1
        if settle(problem, crowd, calm if spreads else None, tick):
            if T.log: print('unjam')
            settle(problem, crowd, np.zeros(count, np.bool_), tick, jammed=True)
            if pairs < count / 50:  # a few circles too many in a tight packing do better to jump out of it
                jumped = problem.homes.at(start)
                jumped.keep_inside()
                if finish(problem, jumped, levels) and problem.cost(jumped.xy) < problem.cost(crowd.xy):
                    return Attempt(jumped.xy, True)
    return Attempt(crowd.xy, finish(problem, crowd, levels, 3 * (len(crowd.r) <= 24 and problem.seeks_home)))


def sketch(problem: Problem) -> Floats:
    """A quick, even layout of circles that cannot fit."""
    crowd = problem.homes.at(problem.homes.xy)
    crowd.keep_inside()
    typical, count = crowd.typical_radius(), len(crowd.r)
    if typical > 0:
        free = crowd.part(slice(problem.stages[0].start, count))
        jitter(crowd.xy, crowd.r, crowd.give, crowd.gap, np.ones(count))
        spacing = Spacing(T.cell * typical / max(problem.cover, 1) ** 0.5, max(problem.cover * 1.05, 0.85), 0.0)
        spread(free, crowd.part(slice(0)), spacing, np.zeros(len(free.r), np.bool_), lambda: None)
        if problem.cover < 2:
            relax(crowd, Relaxing(typical, 4), None, lambda: None)
    crowd.keep_inside()
    return wrap(crowd.xy, crowd.period)


def finish(problem: Problem, crowd: Crowd, levels: np.ndarray | None = None, polish: int = 0) -> bool:
    """Move the last offenders into holes and send home whoever can go. Returns the verdict of the exact test."""
    if crowd.period != OPEN:
        wrap_in_place(crowd.xy, crowd.period)
    if polish:
        trade_places(crowd, problem.homes.xy, 1.0)
    board = board_of(crowd, levels)
    for _ in range(polish):
        draw_in(crowd, board, problem.homes.xy)
    while True:
        send_home(crowd, board, problem.homes.xy)
        if is_valid(crowd):
            return True
        left = offenders(crowd, board)
        if len(left) == 0:
            return True
        if T.log: print('offenders', len(left))
        if rehouse(crowd, board, left[::-1].copy(), INSIDE if math.isfinite(problem.area) else ANYWHERE):
            return False


def is_valid(crowd: Crowd) -> bool:
    """A quick, exact test that nothing overlaps. Pinned circles that overlap each other fail it."""
    return count_pairs(build_grid(crowd.xy, crowd.r, crowd.gap, crowd.period), 0) == 0 and crowd.is_inside()


