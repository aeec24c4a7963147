"""Map the part of each cell that lies inside a polygon onto the whole cell, and back. An even crowd stays even.

The flow takes a cell to be open throughout, but a river that crosses a coarse cell fills a sliver of it. So circles are
unfolded before they are carried, and folded in again afterwards. The cell is cut into a left and a right part, and each
of those into a lower and an upper, in the ratios of its quarters' open areas. Each quarter's part is cut likewise, down
to the finest cells.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from jostle._containers.clipping import Square, part_inside
from jostle._containers.walls import Walls
from jostle._jit import inline, int64, kernel, subroutine, uint64
from jostle._layout.crowd import Crowd
from jostle._layout.spreading.cells import Frame, frame_position, plane_position
from jostle._threads import run_ranges
from jostle._types import Floats, Ints, Mask, Point

# Columns of the memo: the share of a square's open area that is on the left, of that the share that is lower, likewise
# on the right, and the square's centre.
_LEFT, _LOWER, _X, _Y = 0, 1, 3, 4
_UNCUT = -1.0  # in place of a share, if all of the square is open, or none
_HAIR = 1e-6  # finest cells; it keeps a circle in its cell despite rounding


@subroutine
def _find_cuts(walls: Walls, frame: Frame, x: float, y: float, level: int, memo: Floats, near: Ints) -> None:
    """Fill a row of the memo for the cell of this level that is centred on (x, y), in finest cells."""
    side = 1 << level - 1
    for quarter in range(4):
        at = plane_position(frame, x + (quarter % 2 - 0.5) * side, y + (quarter // 2 - 0.5) * side)
        memo[quarter] = part_inside(walls, Square(at[0], at[1], frame.size[0] * side, level - 1), 0.0, False, near).area
    left, right = memo[0] + memo[2], memo[1] + memo[3]
    memo[_LOWER], memo[_LOWER + 1] = memo[0] / max(left, 1e-300), memo[1] / max(right, 1e-300)
    memo[_LEFT], memo[_X], memo[_Y] = left / (left + right) if 0 < left + right < 4 else _UNCUT, x, y


@inline
def _half(place: float, middle: float, part: Point, share: float, is_unfolded: bool) -> tuple[bool, Point]:
    """Whether a place is in a square's second half on one axis, and the start and length of its half when unfolded."""
    start, cut = part[0], part[1] * share
    is_second = (share == 0) | (share < 1) & (place >= (start + cut if is_unfolded else middle))
    return is_second, (start + cut * is_second, abs(part[1] * is_second - cut))


@inline
def _shift(place: float, folded: Point, unfolded: Point, is_unfolded: bool) -> float:
    """The way from a place in one span to the same place in the other."""
    old, new = (unfolded, folded) if is_unfolded else (folded, unfolded)
    offset = (place - old[0]) / old[1] * new[1] if old[1] else 0.0
    return new[0] + min(max(offset, _HAIR), new[1] - _HAIR) - place


@kernel
def _map(walls: Walls, frame: Frame, level: int, is_unfolded: bool, xy: Floats, memo: Floats, near: Ints) -> None:
    width = 1.0 * (1 << level)
    for i in range(len(xy)):
        at_x, at_y = frame_position(frame, xy[i, 0], xy[i, 1])
        across, up = (np.floor(at_x / width) * width, width), (np.floor(at_y / width) * width, width)
        x, y, side = across[0] + width / 2, up[0] + width / 2, width
        for finer in range(level, 0, -1):
            row = uint64(int64(x) * 0x9E3779B1 + int64(y) * 0x85EBCA6B >> 24 & len(memo) - 1)
            if memo[row, _X] != x or memo[row, _Y] != y:
                _find_cuts(walls, frame, x, y, finer, memo[row], near)
            if memo[row, _LEFT] == _UNCUT:
                break
            is_right, across = _half(at_x, x, across, memo[row, _LEFT], is_unfolded)
            is_upper, up = _half(at_y, y, up, memo[row, _LOWER + is_right], is_unfolded)
            side /= 2
            x, y = x + (is_right - 0.5) * side, y + (is_upper - 0.5) * side
        if side < width:
            xy[i, 0] += _shift(at_x, (x - side / 2, side), across, is_unfolded) * frame.size[0]
            xy[i, 1] += _shift(at_y, (y - side / 2, side), up, is_unfolded) * frame.size[1]


@contextmanager
def unfolded(crowd: Crowd, frame: Frame, level: int, calm: Mask) -> Iterator[None]:
    """Circles that are still `calm` at the end go back exactly."""
    xy, walls = crowd.xy, crowd.walls
    if walls is None or not crowd.in_polygon or not level:
        yield
        return

    def remap(start: int, stop: int, is_unfolded: bool) -> None:
        memo = np.full((1 << ((stop - start) // 2 + 200).bit_length(), 5), np.nan)
        _map(walls, frame, level, is_unfolded, xy[start:stop], memo, np.empty(len(walls.edges), np.int32))

    before = xy.copy()
    run_ranges(lambda a, b: remap(a, b, False), len(xy))
    yield
    run_ranges(lambda a, b: remap(a, b, True), len(xy))
    np.copyto(xy, before, where=calm[:, None])
