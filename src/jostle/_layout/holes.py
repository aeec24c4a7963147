"""Move circles that pushing cannot free into a nearby hole."""

import math
from typing import NamedTuple

import numpy as np

from jostle._containers.walls import Walls, confine
from jostle._geometry import EPSILON, GOLDEN_ANGLE, nearest_image, wrapped
from jostle._jit import int64, kernel, subroutine
from jostle._layout.crowd import Crowd, is_inside
from jostle._layout.progress import Tick
from jostle._neighbours.grid import R, X, Y, build_grid
from jostle._neighbours.nearby import NOBODY, Board, blockers, empty_board, first_blocker, lift, put_down
from jostle._threads import run_ranges
from jostle._types import Floats, Ints, Mask

_CLEAR = 1e-4  # radii between a circle put in a hole and its new neighbours
_NUDGES = 3  # tries at sliding from each probe into a hole
_EVEN_PROBES = 24  # a spiral of probes covers the ground evenly this far, then widens by a fixed share each time
_CROWDED = 0.45  # the share of newcomers without a hole that shows a crowd, and not merely a few tight spots
_BATCH = 5_000  # circles between chances to hear Ctrl-C


class Search(NamedTuple):
    probes: int
    widening: float
    settle_for_less: bool  # with no hole in reach, take the spot with least to shove aside, and go on
    newcomers: bool = False  # the circles are not on the board yet


NEARBY = Search(40, 1.08, True)
NEWCOMERS = Search(16, 1.0, True, True)
INSIDE = Search(600, 1.015, False)
ANYWHERE = Search(20_000, 1.04, False)  # reaches past every circle, so on the open plane it cannot fail


def board_of(crowd: Crowd, levels: np.ndarray | None = None, rows: Ints | None = None, sideways: bool = False) -> Board:
    """A board with the crowd, or these rows of it, put down. It is quickest if told that circles move only `sideways`.

    `levels` may come from any grid of radii at least as large.
    """
    if levels is None:
        levels = build_grid(crowd.xy, crowd.r, crowd.gap, crowd.period).levels
    board = empty_board(levels, len(crowd.r), crowd.gap, crowd.period, sideways)
    _put_all_down(board, crowd.xy, crowd.r, np.arange(len(crowd.r)) if rows is None else rows)
    return board


@kernel
def _put_all_down(board: Board, xy: Floats, r: Floats, rows: Ints) -> None:
    for i in range(len(r)):
        board.grid.disks[i, R] = r[i]
    for k in range(len(rows)):
        put_down(board, rows[k], xy[rows[k], 0], xy[rows[k], 1])


def offenders(crowd: Crowd, board: Board) -> Ints:
    """The free circles that overlap another or a wall, by the exact test."""
    marks = np.empty(len(crowd.r), np.bool_)
    run_ranges(lambda a, b: _mark(board, crowd.give, crowd.walls, a, b, np.empty(2, np.int32), marks), len(marks))
    return marks.nonzero()[0]


@kernel
def _mark(board: Board, give: Floats, walls: Walls | None, start: int, stop: int, near: Ints, marks: Mask) -> None:
    disks = board.grid.disks
    for i in range(start, stop):
        marks[i] = False
        if give[i] > 0:
            marks[i] = first_blocker(board, i, disks[i, X], disks[i, Y], near) != NOBODY
            marks[i] |= not is_inside(walls, disks[i, X], disks[i, Y], disks[i, R])


@subroutine
def _nudged(board: Board, i: int, x: float, y: float, near: Ints, found: int) -> tuple[float, float]:
    """Where a circle touches its two largest blockers, or else just clears the largest."""
    disks, grid, a, b = board.grid.disks, board.grid, near[0], near[min(found - 1, 1)]
    spare = grid.gap + _CLEAR * (disks[i, R] + 1e-6 * disks[a, R] + grid.gap) + 4 * EPSILON * (abs(x) + abs(y))
    reach_a, reach_b = disks[i, R] + disks[a, R] + spare, disks[i, R] + disks[b, R] + spare
    from_x, from_y = nearest_image(x - disks[a, X], y - disks[a, Y], grid.period)
    apart_x, apart_y = nearest_image(disks[b, X] - disks[a, X], disks[b, Y] - disks[a, Y], grid.period)
    apart, distance = math.sqrt(apart_x * apart_x + apart_y * apart_y), math.sqrt(from_x * from_x + from_y * from_y)
    if distance == 0:
        return x + reach_a, y
    out_x, out_y = from_x * (reach_a / distance), from_y * (reach_a / distance)
    still_blocked = (out_x - apart_x) * (out_x - apart_x) + (out_y - apart_y) * (out_y - apart_y) < reach_b * reach_b
    if still_blocked and apart > abs(reach_a - reach_b):
        along = (apart + (reach_a - reach_b) * (reach_a + reach_b) / apart) / 2
        aside = math.copysign(
            math.sqrt(max(reach_a * reach_a - along * along, 0.0)), apart_x * from_y - apart_y * from_x
        )
        out_x, out_y = (along * apart_x - aside * apart_y) / apart, (along * apart_y + aside * apart_x) / apart
    return x + (out_x - from_x), y + (out_y - from_y)


@subroutine
def _burden(board: Board, give: Floats, i: int, x: float, y: float, near: Ints, found: int) -> float:
    """How hard it is to shove the blockers aside: their depths, with those of heavy circles counting for more."""
    disks, total = board.grid.disks, 0.0
    for k in range(found):
        j = near[k]
        dx, dy = nearest_image(x - disks[j, X], y - disks[j, Y], board.grid.period)
        depth = disks[i, R] + disks[j, R] + board.grid.gap - math.sqrt(dx * dx + dy * dy)
        total += max(depth, 1e-300) * give[i] / (give[j] + give[i] / 16)
    return total if found < len(near) else math.inf


@subroutine
def slide_into_hole(
    board: Board, give: Floats, walls: Walls | None, i: int, x: float, y: float, near: Ints
) -> tuple[float, float, float]:
    """Nudge a lifted circle from (x, y) out of what blocks it. Returns its best place and burden; 0 is free."""
    best, r = (x, y, math.inf), board.grid.disks[i, R]
    for _ in range(_NUDGES):
        if walls is not None:
            x, y = confine(walls, x, y, r)
        x, y = wrapped(x, board.grid.period[0]), wrapped(y, board.grid.period[1])
        found = blockers(board, x, y, r, near)
        burden = _burden(board, give, i, x, y, near, found)
        if burden < best[2] and is_inside(walls, x, y, r):
            best = x, y, burden
        if found == 0:
            break
        x, y = _nudged(board, i, x, y, near, found)
    return best


@kernel
def _rehouse(
    board: Board, give: Floats, walls: Walls | None, rows: Ints, search: Search, near: Ints, xy: Floats
) -> int:
    disks, homeless = board.grid.disks, 0
    for k in range(len(rows)):
        i = int64(rows[k])
        if not search.newcomers:
            lift(board, i)
        start_x, start_y, step = xy[i, 0], xy[i, 1], disks[i, R] + board.grid.gap / 2
        if blockers(board, start_x, start_y, disks[i, R], near):
            step = max(step, disks[near[0], R] / 16)
        best_x, best_y, least, radius = start_x, start_y, math.inf, 0.0
        for probe in range(search.probes):
            angle = GOLDEN_ANGLE * (probe + k)
            x, y = start_x + radius * math.cos(angle), start_y + radius * math.sin(angle)
            x, y, burden = slide_into_hole(board, give, walls, i, x, y, near)
            if burden == 0 or (search.settle_for_less and burden < 0.8 * least):
                best_x, best_y, least = x, y, burden
            if least == 0:
                break
            radius = step * math.sqrt(probe + 1) if probe < _EVEN_PROBES else radius * search.widening
        put_down(board, i, best_x, best_y)
        xy[i, 0], xy[i, 1] = best_x, best_y
        homeless += least > 0
        if homeless and not search.settle_for_less:
            break
    return homeless


def rehouse(crowd: Crowd, board: Board, rows: Ints, search: Search) -> int:
    """Move each of these circles, on the board too, to the first hole found. Returns how many found none."""
    near = np.empty(6, np.int32)
    batches = (rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH))
    return sum(_rehouse(board, crowd.give, crowd.walls, batch, search, near, crowd.xy) for batch in batches)


def slip_in(crowd: Crowd, settled: int, tick: Tick) -> bool:
    """Put the circles after the first `settled` into holes, one by one. If too many find none, move none."""
    rows, trial = np.arange(settled, len(crowd.r)), crowd.at(crowd.xy)
    board, homeless, batches = board_of(crowd, None, np.arange(settled)), 0, 4 + len(rows) // 500
    for batch in range(batches):  # interleaved, so that a crowded spot shows early
        homeless += rehouse(trial, board, rows[batch::batches].copy(), NEWCOMERS)
        if homeless > 100 + _CROWDED * len(rows) * (batch + 1) / batches:
            return False
    crowd.xy[:] = trial.xy
    tick()
    return True
