"""A first look at the input: who overlaps how badly, and the exact answer for lone pairs."""

import math
from typing import NamedTuple

import numpy as np

from jostle._geometry import EPSILON, GOLDEN_ANGLE, nearest_image
from jostle._jit import kernel, uint32
from jostle._layout.crowd import Crowd
from jostle._layout.problem import Problem
from jostle._layout.stages import SENSITIVE
from jostle._neighbours.grid import build_grid
from jostle._neighbours.pairs import ROOMY, TooManyPairs, as_rows, find_pairs
from jostle._rule import part_pair
from jostle._threads import run_all
from jostle._types import Floats, Ints

SHALLOW = 0.75  # `Trouble.nearest`, above which no overlap is deep

_FINEST = 2**8 * EPSILON  # of its coordinates: the smallest reach at which a pair can be arranged
_SMALLEST = 1e-140  # a reach whose square is still a normal float
_JITTER = 0.05  # of the depth of a circle's worst overlap
_TURN_X, _TURN_Y = math.cos(GOLDEN_ANGLE), math.sin(GOLDEN_ANGLE)


class Trouble(NamedTuple):
    partners: Ints  # how many each circle overlaps; in deep stacks, a sample of them
    depth: Floats  # each one's worst overlap, as a share of its diameter, up to 1; less if the other is lighter
    pairs: list[Ints]
    overlaps: int  # other than of two pins; at least, since `pairs` may be a thin sample
    levels: np.ndarray  # of the grid that found them
    nearest: float  # the least distance of those pairs, in their reach


def assess(problem: Problem, crowd: Crowd) -> Trouble:
    """Raises if circles that overlap are too small for their coordinates."""
    grid, count = build_grid(crowd.xy, crowd.r, crowd.gap, crowd.period), len(crowd.r)
    limit, is_sample = 3 * count + 12_000, False
    try:
        shares = find_pairs(grid, depth=2.0 if count > SENSITIVE else 64.0, limit=limit)
    except TooManyPairs:  # deep nearly everywhere, so a thin sample tells as much
        shares, is_sample = find_pairs(grid, depth=0.05, expected=ROOMY), True
    partners, depth, nearest = np.zeros(count, np.int32), np.zeros(count), 1.0
    run_all(lambda pairs: as_rows(pairs, grid.order), shares)
    for pairs in shares:
        too_fine, nearest = _tally(crowd.without_walls(), pairs, partners, depth, nearest)
        if too_fine >= 0:
            i, j = sorted(problem.order[pairs[too_fine]].tolist())
            cause = f"too small for the precision of coordinates such as {tuple(problem.given_xy[i].tolist())}"
            if crowd.r[pairs[too_fine]].sum() + crowd.gap < _SMALLEST:
                cause = f"too small: together they must be at least {_SMALLEST:g}"
            radii = f"{problem.given_r[i]:g} and {problem.given_r[j]:g}"
            raise ValueError(f"rows {i} and {j} overlap, but their radii, {radii}, are {cause}; shift or rescale them")
    return Trouble(partners, depth, shares, limit if is_sample else int(partners.sum()) // 2, grid.levels, nearest)


@kernel
def _tally(crowd: Crowd, pairs: Ints, partners: Ints, depth: Floats, nearest: float) -> tuple[int, float]:
    """Returns the index of a pair that is too fine, or -1, and the `nearest` so far."""
    xy, r, give, gap, period, _ = crowd
    for k in range(len(pairs)):
        i, j = uint32(pairs[k, 0]), uint32(pairs[k, 1])
        if give[i] + give[j] > 0:
            reach = r[i] + r[j] + gap
            if reach < max(_FINEST * max(abs(xy[i, 0]), abs(xy[i, 1])), _SMALLEST):
                return k, nearest
            dx, dy = nearest_image(xy[j, 0] - xy[i, 0], xy[j, 1] - xy[i, 1], period)
            overlap, felt = reach - math.sqrt(dx * dx + dy * dy), 2 * give[i] / (give[i] + give[j])
            partners[i], partners[j] = partners[i] + 1, partners[j] + 1
            depth[i] = max(depth[i], min(overlap / (2 * r[i] + gap + 1e-300), 1.0) * min(felt, 1.0))
            depth[j] = max(depth[j], min(overlap / (2 * r[j] + gap + 1e-300), 1.0) * min(2 - felt, 1.0))
            nearest = min(nearest, 1 - overlap / reach)
    return -1, nearest


def part_lone_pairs(crowd: Crowd, trouble: Trouble) -> None:
    """Part each pair whose circles overlap nothing else, exactly. They then count as untroubled."""
    for pairs in trouble.pairs:
        _part_lone(crowd.without_walls(), pairs, trouble.partners, trouble.depth)


@kernel
def _part_lone(crowd: Crowd, pairs: Ints, partners: Ints, depth: Floats) -> None:
    xy, r, give, gap, period, _ = crowd
    for k in range(len(pairs)):
        i, j = uint32(pairs[k, 0]), uint32(pairs[k, 1])
        if (partners[i] == 1 or give[i] == 0) and (partners[j] == 1 or give[j] == 0) and give[i] + give[j] > 0:
            part_pair(xy, i, j, r[i] + r[j] + gap, give[i] / (give[i] + give[j]), period)
            depth[i] = depth[j] = 0.0


@kernel
def jitter(xy: Floats, r: Floats, give: Floats, gap: float, depth: Floats) -> None:
    """Shake troubled circles a little, so that those in a line or on one spot part in two dimensions."""
    x, y = 1.0, 0.0
    for i in range(len(r)):
        if depth[i] > 0 and give[i] > 0:
            x, y = x * _TURN_X - y * _TURN_Y, x * _TURN_Y + y * _TURN_X
            size = _JITTER * depth[i] * (r[i] + gap / 2)
            xy[i, 0], xy[i, 1] = xy[i, 0] + size * x, xy[i, 1] + size * y
