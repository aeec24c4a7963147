"""A first look at the input: who overlaps how badly, and the exact answer for lone pairs."""

import math
from typing import NamedTuple

import numpy as np

from jostle._geometry import EPSILON, GOLDEN_ANGLE, nearest_image
from jostle._jit import kernel
from jostle._layout.crowd import Crowd
from jostle._layout.rule import part_pair
from jostle._neighbours.grid import build_grid
from jostle._neighbours.pairs import find_pairs
from jostle._types import Floats, Ints, Point

_FINEST = 2**8 * EPSILON  # of its coordinates: the smallest reach at which a pair can be arranged
_SMALLEST = 1e-140  # a reach whose square is still a normal float
_JITTER = 0.05  # of the depth of a circle's worst overlap


class Trouble(NamedTuple):
    partners: Ints  # how many each circle overlaps; in deep stacks, a sample of them
    depth: Floats  # each one's worst overlap, as a share of the smaller diameter, up to 1
    pairs: list[Ints]  # in grid order
    order: Ints
    levels: np.ndarray


class TooFine(Exception):
    """Two overlapping circles, given as the arguments, are too small for their coordinates."""


def assess(crowd: Crowd) -> Trouble:
    grid = build_grid(crowd.xy, crowd.r, crowd.gap, crowd.period)
    count = len(crowd.r)
    trouble = Trouble(np.zeros(count, np.int32), np.zeros(count), find_pairs(grid, depth=2.0), grid.order, grid.levels)
    for pairs in trouble.pairs:
        bad = _tally(crowd.xy, crowd.r, crowd.give, crowd.gap, crowd.period, pairs, grid.order, trouble.partners, trouble.depth)
        if bad >= 0:
            raise TooFine(*pairs[bad])
    return trouble


@kernel
def _tally(
    xy: Floats, r: Floats, give: Floats, gap: float, period: Point, pairs: Ints, order: Ints, partners: Ints, depth: Floats
) -> int:
    """Also turns the pairs into rows of the crowd. Returns the index of one that is too fine, or -1."""
    for k in range(len(pairs)):
        i, j = np.uint32(order[np.uint32(pairs[k, 0])]), np.uint32(order[np.uint32(pairs[k, 1])])
        pairs[k, 0], pairs[k, 1] = i, j
        if give[i] + give[j] > 0:
            reach = r[i] + r[j] + gap
            if reach < max(_FINEST * max(abs(xy[i, 0]), abs(xy[i, 1])), _SMALLEST):
                return k
            dx, dy = nearest_image(xy[j, 0] - xy[i, 0], xy[j, 1] - xy[i, 1], period)
            share = min((reach - math.sqrt(dx * dx + dy * dy)) / (2 * min(r[i], r[j]) + gap + 1e-9 * reach), 1.0)
            partners[i], partners[j] = partners[i] + 1, partners[j] + 1
            felt = 2 * give[i] / (give[i] + give[j])  # a far heavier circle hardly feels it
            depth[i], depth[j] = max(depth[i], share * min(felt, 1.0)), max(depth[j], share * min(2 - felt, 1.0))
    return -1


def part_lone_pairs(crowd: Crowd, trouble: Trouble) -> None:
    """Part each pair whose circles overlap nothing else, exactly. They then count as untroubled."""
    for pairs in trouble.pairs:
        _part_lone(crowd.xy, crowd.r, crowd.give, crowd.gap, crowd.period, pairs, trouble.partners, trouble.depth)


@kernel
def _part_lone(
    xy: Floats, r: Floats, give: Floats, gap: float, period: Point, pairs: Ints, partners: Ints, depth: Floats
) -> None:
    for k in range(len(pairs)):
        i, j = np.int64(pairs[k, 0]), np.int64(pairs[k, 1])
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


_TURN_X, _TURN_Y = math.cos(GOLDEN_ANGLE), math.sin(GOLDEN_ANGLE)
