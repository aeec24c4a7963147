"""Least-squares positions on a line: targets before circles are placed, and shifts of whole groups afterwards."""

import math

from jostle._containers.walls import Walls, nearest_wall
from jostle._geometry import nearest_image
from jostle._jit import int64, kernel, subroutine
from jostle._layout.crowd import is_inside
from jostle._layout.swarming.placing import point, span_of
from jostle._neighbours.board import NOBODY, Board, lift, neighbours, put_down
from jostle._neighbours.grid import R
from jostle._types import Floats, Ints, Point

_TRIES = 12  # at shortening a group's shift until it is free
_LARGE, _WORTHWHILE = 300, 0.1  # a group of more circles stays put if it can go only this share of its way


@kernel
def line_up(strips: Ints, widths: Floats, mass: Floats, bounds: Point, along: Floats, blocks: Floats) -> None:
    """Space out each strip's sorted `along` by these widths, keeping the order, with least movement.

    A circle that runs into the block before it joins it, and the block moves to its members' mean (pool adjacent
    violators). A row of `blocks` holds the first member, total mass, the mean place of the left edge, and the width.
    """
    count = 0
    for k in range(len(along)):
        first, weight, left, width = k, mass[k], along[k] - widths[k] / 2, widths[k]
        while count and strips[int(blocks[count - 1, 0])] == strips[k]:
            before = blocks[count - 1]
            if _clamped(before[2], before[3], bounds) + before[3] <= _clamped(left, width, bounds):
                break
            left = before[2] + (left - before[3] - before[2]) * (weight / (weight + before[1]))
            first, weight, width, count = int(before[0]), weight + before[1], width + before[3], count - 1
        blocks[count, 0], blocks[count, 1], blocks[count, 2], blocks[count, 3] = first, weight, left, width
        count += 1
    for block in range(count):
        edge, stop = _clamped(blocks[block, 2], blocks[block, 3], bounds), len(along)
        if block + 1 < count:
            stop = int(blocks[block + 1, 0])
        for k in range(int(blocks[block, 0]), stop):
            along[k], edge = edge + widths[k] / 2, edge + widths[k]


@subroutine
def _clamped(left: float, width: float, bounds: Point) -> float:
    return max(min(left, bounds[1] - width), bounds[0])


@subroutine
def _root(groups: Ints, i: int) -> int:
    while groups[i] != i:
        groups[i] = groups[groups[i]]
        i = groups[i]
    return i


@kernel
def join(touches: Ints, give: Floats, groups: Ints) -> None:
    """Merge each circle's group with that of the free circle it touches. Each entry ends as its group's name."""
    for i in range(len(touches)):
        if touches[i] != NOBODY and give[touches[i]] > 0:
            groups[_root(groups, i)] = _root(groups, int64(touches[i]))
        touches[i] = NOBODY
    for i in range(len(groups)):
        groups[i] = _root(groups, i)


@subroutine
def _free_shift(
    board: Board, walls: Walls | None, axis: int, members: Ints, xy: Floats, shift: float, touches: Ints, near: Ints
) -> float:
    """The longest shift found, up to `shift`, that leaves a lifted group clear of everything."""
    sign, count, cleared = math.copysign(1.0, shift), len(members), 0
    least = _WORTHWHILE * abs(shift) if count > _LARGE else 0.0
    for turn in range(_TRIES * count):
        i, tried = members[turn % count], shift
        along, level, r = xy[i, axis] + shift, xy[i, 1 - axis], board.disks[i, R]
        x, y = point(axis, along, level)
        if neighbours(board, x, y, r, near):
            ahead, half = span_of(board, axis, near[0], along, level, r)
            shift, touches[members[0]] = shift + ahead - sign * half, near[0]
        elif walls is not None and not is_inside(walls, x, y, r * (1 + 1e-10)):
            shift -= sign * (r * (1 + 1e-11) - nearest_wall(walls, x, y).clearance)
        if shift * sign <= least:
            break
        cleared = cleared + 1 if shift == tried else 0
        if cleared == count:
            return shift
    return 0.0


@kernel
def shift_groups(
    board: Board,
    walls: Walls | None,
    axis: int,
    rows: Ints,
    groups: Ints,
    homes: tuple[Floats, Floats],
    farthest: float,
    xy: Floats,
    touches: Ints,
    near: Ints,
) -> None:
    """Move each group, a run of `rows`, as one towards its members' homes, if those are within `farthest` radii."""
    (home, give), start = homes, 0
    while start < len(rows):
        stop, weight, pull = start, 0.0, 0.0
        while stop < len(rows) and groups[rows[stop]] == groups[rows[start]]:
            i, stop = rows[stop], stop + 1
            offset = nearest_image(home[i, 0] - xy[i, 0], home[i, 1] - xy[i, 1], board.period)[axis]
            weight, pull = weight + 1 / give[i], pull + offset / give[i]
        members, start = rows[start:stop], stop
        if not 1e-10 < abs(pull / weight) / (board.disks[members[0], R] + board.gap / 2 + 1e-300) <= farthest:
            continue
        for k in range(len(members)):
            lift(board, members[k])
        shift = _free_shift(board, walls, axis, members, xy, pull / weight, touches, near)
        for k in range(len(members)):
            i = members[k]
            xy[i, axis] += shift
            put_down(board, i, xy[i, 0], xy[i, 1])
