"""`push`: the plain rule, for a game's own loop."""

import numpy as np
from numpy.typing import ArrayLike

from jostle._aside import aside
from jostle._circles import LARGEST, check_values, first_outside, number, per_circle, points, whole_number
from jostle._containers.shapes import Within, as_container, period_of
from jostle._geometry import OPEN, wrap_in_place
from jostle._jit import allocating_kernel, kernel, shared, uint32, uint64
from jostle._layout.crowd import Crowd, give_of, invert_masses
from jostle._neighbours.grid import R, build_grid
from jostle._neighbours.pairs import ROOMY, THIN, TooManyPairs, find_pairs, list_pairs
from jostle._neighbours.seam import set_seam_aside
from jostle._rule import part_pair
from jostle._threads import run_all, run_ranges
from jostle._types import Floats, Ints, Point

_DEPTH = 3.0  # circles; deeper stacks are sampled, which bounds the work for each circle
_ONE_CALL = 16_000  # circles; for fewer, Python's share of the time matters more than threads do
_LONG = 500_000  # circles; with more, one step might keep Ctrl-C waiting
_STRIDE = 16  # pairs are taken this far apart, so that a push seldom waits for the one before it


def push(
    xy: ArrayLike,
    r: ArrayLike,
    *,
    mass: ArrayLike | None = None,
    pinned: ArrayLike | None = None,
    gap: float = 0,
    within: Within = None,
    passes: int = 1,
) -> Floats:
    """Part each overlapping pair in turn, `passes` times over, and return the new centres.

    Parting one pair may press another together, so overlap can remain; `separate` leaves none. `mass` defaults to
    area. Each pass ends by bringing circles back `within` their container.

    >>> push([(0, 0), (1, 0)], 1).round(9).tolist()
    [[-0.5, 0.0], [1.5, 0.0]]
    """
    xy = points("xy", xy, checked=False).copy()
    r, gap = per_circle("r", r, len(xy), checked=False), number("gap", gap, "not negative")
    plain = mass is None and pinned is None and within is None and passes == 1
    if plain and len(r) < _ONE_CALL and _check_and_push(xy, r, gap):
        return xy
    check_values("xy", xy)
    check_values("r", r, "not negative")
    container, give = as_container(within), give_of(r, mass, pinned)
    walls, period = None if container is None else container.walls, period_of(container, r, gap)
    crowd, passes = Crowd(xy, r, give, gap, period, walls), whole_number("passes", passes)
    aside(lambda _: _push_all(crowd, passes), len(r) > _LONG)
    return xy


@shared
def _most_pairs(count: int) -> int:
    """Stacks of many sizes would give hundreds of pairs for each circle; past this, they are sampled more thinly."""
    return 16 * count + 4000


def _push_all(crowd: Crowd, passes: int) -> None:
    xy, r, give, gap, period, _ = crowd
    for _ in range(passes):
        if len(r) < _ONE_CALL:
            _find_and_part(xy, r, give, gap, period)
        else:
            _find_and_part_on_threads(crowd)
        crowd.keep_inside()
        if period != OPEN:
            wrap_in_place(xy, period)


def _find_and_part_on_threads(crowd: Crowd) -> None:
    grid = build_grid(crowd.xy, crowd.r, crowd.gap, crowd.period)
    try:
        shares = find_pairs(grid, depth=_DEPTH, expected=ROOMY, limit=_most_pairs(len(crowd.r)))
    except TooManyPairs:
        shares = find_pairs(grid, depth=THIN, expected=ROOMY)
    shares, seam = set_seam_aside(shares, grid.levels)
    order, disks, r, give = grid.order, grid.disks, np.empty_like(crowd.r), np.empty_like(crowd.give)
    run_ranges(lambda a, b: _take_out(disks[a:b], order[a:b], crowd.give, r[a:b], give[a:b]), len(order))
    run_all(lambda pairs: _part_all(disks, r, give, crowd.gap, crowd.period, pairs), shares)
    _part_all(disks, r, give, crowd.gap, crowd.period, seam)
    run_ranges(lambda a, b: _put_back(disks[a:b], order[a:b], crowd.xy), len(order))


@kernel
def _take_out(disks: Floats, order: Ints, give_by_row: Floats, r: Floats, give: Floats) -> None:
    for k in range(len(order)):
        r[k], give[k] = disks[k, R], give_by_row[uint32(order[k])]


@kernel
def _put_back(xy: Floats, order: Ints, out: Floats) -> None:
    for k in range(len(order)):
        out[uint32(order[k]), 0], out[uint32(order[k]), 1] = xy[k, 0], xy[k, 1]


@kernel
def _part_all(xy: Floats, r: Floats, give: Floats, gap: float, period: Point, pairs: Ints) -> None:
    for block in range(0, len(pairs), _STRIDE * _STRIDE):
        stop = min(block + _STRIDE * _STRIDE, len(pairs))
        for lane in range(block, block + _STRIDE):
            for step in range((stop - lane + _STRIDE - 1) // _STRIDE):
                k = uint64(lane + step * _STRIDE)
                i, j = uint32(pairs[k, 0]), uint32(pairs[k, 1])
                if give[i] + give[j] > 0:
                    part_pair(xy, i, j, r[i] + r[j] + gap, give[i] / (give[i] + give[j]), period)


@allocating_kernel
def _find_and_part(xy: Floats, r: Floats, give: Floats, gap: float, period: Point) -> None:
    _part_all(xy, r, give, gap, period, list_pairs(xy, r, gap, period, _DEPTH, _most_pairs(len(r))))


@allocating_kernel
def _check_and_push(xy: Floats, r: Floats, gap: float) -> bool:
    """The commonest call in one step, since for a hundred circles each step from Python costs a tenth of the time."""
    if first_outside(xy.reshape(-1), -LARGEST, LARGEST) >= 0 or first_outside(r, 0.0, LARGEST) >= 0:
        return False
    give = np.empty(len(r))
    invert_masses(r, True, give)
    _find_and_part(xy, r, give, gap, OPEN)
    return True
