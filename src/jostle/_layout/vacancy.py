"""Rule out that a container has any hole for a circle, which is far quicker than to search for one in vain."""

import math

import numpy as np

from jostle._containers.walls import Walls, is_clear
from jostle._geometry import nearest_image
from jostle._jit import kernel
from jostle._layout.crowd import Crowd
from jostle._neighbours.board import Board, neighbours
from jostle._neighbours.grid import R, X, Y
from jostle._types import Floats, Ints


def may_have_hole(obstacles: Crowd, r: float, most_squares: int) -> bool:
    """False only if it is sure that a circle of this radius fits nowhere among the obstacles."""
    walls = obstacles.walls
    xmin, ymin, xmax, ymax = (0.0, 0.0, *obstacles.period) if walls is None else walls.bounds
    if not 0 < (side := max(xmax - xmin, ymax - ymin)) < math.inf:
        return True
    squares = np.empty((200, 3))
    squares[0] = (xmin + xmax) / 2, (ymin + ymax) / 2, side / 2
    board = obstacles.board(widest=r)
    return _search_squares(board, walls, r * (1 - 1e-10), most_squares, squares, np.empty(4, np.int32))


@kernel
def _search_squares(board: Board, walls: Walls | None, r: float, most: int, squares: Floats, near: Ints) -> bool:
    """False if every square (x, y, half side) is ruled out for the centre of a circle, by quartering those in doubt."""
    disks, waiting = board.disks, 1
    for _ in range(most):
        waiting -= 1
        if waiting < 0:
            return False
        x, y, half = squares[waiting, 0], squares[waiting, 1], squares[waiting, 2]
        depth = 0.0
        for k in range(neighbours(board, x, y, r, near)):
            dx, dy = nearest_image(disks[near[k], X] - x, disks[near[k], Y] - y, board.period)
            depth = max(depth, r + disks[near[k], R] + board.gap - math.hypot(dx, dy))
        inside = nearly = True
        if walls is not None:
            inside, nearly = is_clear(walls, x, y, r), is_clear(walls, x, y, r - 1.415 * half)
        if (inside and depth == 0) or waiting + 4 > len(squares):
            return True
        if nearly and depth <= 1.415 * half:
            for quarter in range(4):
                squares[waiting, 0], squares[waiting, 1] = (
                    x + ((quarter & 1) - 0.5) * half,
                    y + ((quarter >> 1) - 0.5) * half,
                )
                squares[waiting, 2], waiting = half / 2, waiting + 1
    return True
