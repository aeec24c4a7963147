"""A world's circles while a drag moves them: on a board, so that only those which move cost anything."""

import math
from typing import NamedTuple

import numpy as np

from jostle._containers.walls import POLYGON, Walls, confine
from jostle._geometry import nearest_image
from jostle._jit import inline, int64
from jostle._live.guard import guarded
from jostle._live.hands import Hand, Hands, Touches, no_touches
from jostle._live.obstacles import SEARCH_COST, STINT, STRAYS, Obstacles
from jostle._live.state import STILL, Circles, Rules, rows_meet
from jostle._neighbours.board import NOBODY, Board, all_neighbours, lift, make_board, put_down
from jostle._neighbours.grid import R, X, Y
from jostle._types import Ints, Point

_SAMPLE, _MORE = 128, 8  # circles at first, and how many times more if they are no stack
_STACKED = 4 * 3**2  # side by side, they would all fit within three times the reach
_COST_OF_A_STACK = 100_000  # as searches count it; a search may pass over many for each that it finds there


class Crowd(NamedTuple):
    circles: Circles
    walls: Walls
    board: Board
    hands: Hands
    hand_of: Ints  # for each row, its place among the hands, or NOBODY
    near: Ints  # room for the answers of a search
    work: Ints  # one number: what this sweep may still spend, in answers of searches
    touches: Touches


def crowd_of(circles: Circles, hands: Hands, walls: Walls, rules: Rules) -> Crowd:
    count, board = len(circles.r), make_board(circles.xy, circles.r, rules.gap, rules.period)
    near = np.empty(count * (4 if rules.period[0] else 1) + 1, np.int32)  # a circle may be near through four images
    hand_of = np.full(count, NOBODY, np.int32)
    hand_of[hands["row"]] = np.arange(len(hands))
    return Crowd(circles, walls, board, hands, hand_of, near, np.zeros(1, np.int64), no_touches(count))


@inline
def end_of_stint(crowd: Crowd) -> int:
    """The work left when a kernel that starts now should stop searching. It is negative if the sweep ends sooner."""
    return crowd.work[0] - STINT


@inline
def look_round(crowd: Crowd, row: int, margin: float) -> int:
    """Write in `near` the circles within `margin` of one that collide with it, and count them. A stack is sampled."""
    board, near, most = crowd.board, crowd.near, _SAMPLE
    reach = board.disks[row, R] + margin
    for level in board.levels:
        crowd.work[0] -= int(min((reach * level.cells_per_unit) ** 2, level.size))
    while True:
        found, count = all_neighbours(board, board.disks[row, X], board.disks[row, Y], reach, near[:most]), 0
        crowd.work[0] -= found + SEARCH_COST
        for k in range(found):
            near[count] = other = int64(near[k])
            count += other != row and rows_meet(crowd.circles, row, other)
        if found < most:
            return count
        if _are_stacked(board, near[:count], reach + board.gap):
            crowd.work[0] -= _COST_OF_A_STACK
            return count
        most *= _MORE


@inline
def _are_stacked(board: Board, rows: Ints, reach: float) -> bool:
    """Whether far more of these come within `reach` of one place than could lie side by side."""
    area = 0.0
    for row in rows:
        area += min(board.disks[row, R] / reach, 1.0) ** 2
    return area > _STACKED


@inline
def move_to(crowd: Crowd, pins: Obstacles, row: int, place: Point) -> None:
    """Move a circle from where the board has it, as far as walls and pins allow."""
    circles, board = crowd.circles, crowd.board
    if len(pins.grid.order) or crowd.walls.kind == POLYGON:
        x, y = board.disks[row, X], board.disks[row, Y]
        dx, dy = nearest_image(place[0] - x, place[1] - y, board.period)
        end = guarded(pins, crowd.walls, circles, row, (x, y), (x + dx, y + dy), (0.0, 0.0))[0]
        if abs(end[0] - x - dx) + abs(end[1] - y - dy) > STILL * circles.r[row]:  # or else it gets there exactly
            place = end
    else:
        place = confine(crowd.walls, *place, circles.r[row])
    lift(board, row)
    put_down(board, row, *place)
    circles.xy[row, 0], circles.xy[row, 1] = board.disks[row, X], board.disks[row, Y]


@inline
def way_to(crowd: Crowd, row: int, place: Point) -> tuple[float, float, float]:
    """The shortest way there, and its length."""
    xy = crowd.circles.xy
    dx, dy = nearest_image(place[0] - xy[row, 0], place[1] - xy[row, 1], crowd.board.period)
    return dx, dy, math.sqrt(dx * dx + dy * dy)


@inline
def way_left(crowd: Crowd, hand: Hand) -> tuple[float, float, float]:
    return way_to(crowd, hand.row, (hand.goal_x, hand.goal_y))


@inline
def pin_again(crowd: Crowd, pins: Obstacles, hand: Hand) -> None:
    """A held circle is a pin to all others, except while it is being moved."""
    crowd.circles.pinned[hand.row] = True
    if hand.is_filed:
        pins.strays[pins.tally[STRAYS]], hand.is_filed = hand.row, False
        pins.tally[STRAYS] += 1


@inline
def depth_of(crowd: Crowd, i: int, j: int) -> float:
    """How far two circles overlap, in radii of the smaller."""
    xy, r, gap = crowd.circles.xy, crowd.circles.r, crowd.board.gap
    return (r[i] + r[j] + gap - way_to(crowd, i, (xy[j, 0], xy[j, 1]))[2]) / (min(r[i], r[j]) + gap / 2)
