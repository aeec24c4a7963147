"""Find holes for many circles that are off the board.

Threads scout holes for them all at once. They then move in, and whoever finds its hole taken goes on from there.
"""

import numpy as np

from jostle._containers.walls import Walls
from jostle._jit import int64, kernel
from jostle._layout.crowd import Crowd
from jostle._layout.holes import MOST_BLOCKERS, Search, find_hole
from jostle._neighbours.board import Board, neighbours, put_down
from jostle._neighbours.grid import R
from jostle._threads import run_all
from jostle._types import Floats, Ints, Mask

_TASK = 2560  # probes, at most


def scout(crowd: Crowd, board: Board, rows: Ints, search: Search) -> tuple[Mask, int]:
    """Move each of these circles to a hole, heedless of the others. Returns which found one, and the probes spent."""
    is_free, given = np.empty(len(rows), np.bool_), (board, crowd.give, crowd.walls, crowd.xy, search)
    length = _TASK // search.probes

    def scout_from(first: int) -> int:
        task = slice(first, first + length)
        return _scout(*given, rows[task], is_free[task], np.empty(MOST_BLOCKERS, np.int32))

    return is_free, sum(run_all(scout_from, range(0, len(rows), length)))


def house(crowd: Crowd, board: Board, own: Board, rows: Ints, search: Search) -> tuple[int, int]:
    """Returns how many circles found no hole, and the probes spent. Only on `own` can a hole be taken meanwhile."""
    is_free, scouted = scout(crowd, board, rows, search)
    given = board, crowd.give, crowd.walls, crowd.xy, search
    homeless, probes = _move_in(*given, own, rows, is_free, np.empty(MOST_BLOCKERS, np.int32))
    return homeless, scouted + probes


@kernel
def _scout(
    board: Board, give: Floats, walls: Walls | None, xy: Floats, search: Search, rows: Ints, is_free: Mask, near: Ints
) -> int:
    probes = 0
    for k in range(len(rows)):
        i = int64(rows[k])
        xy[i, 0], xy[i, 1], burden, spent = find_hole(board, give, walls, i, xy, search, near)
        is_free[k], probes = burden == 0, probes + spent
    return probes


@kernel
def _move_in(
    board: Board,
    give: Floats,
    walls: Walls | None,
    xy: Floats,
    search: Search,
    own: Board,
    rows: Ints,
    is_free: Mask,
    near: Ints,
) -> tuple[int, int]:
    homeless = probes = 0
    for k in range(len(rows)):
        i, burden = int64(rows[k]), 0.0 if is_free[k] else 1.0
        if is_free[k] and neighbours(own, xy[i, 0], xy[i, 1], board.disks[i, R], near[:1]):
            xy[i, 0], xy[i, 1], burden, spent = find_hole(board, give, walls, i, xy, search, near)
            probes += spent
        put_down(board, i, xy[i, 0], xy[i, 1])
        homeless += burden > 0
    return homeless, probes
