"""Map the part of each cell that lies inside a polygon onto the whole cell, and back. An even crowd stays even.

The flow takes a cell to be open throughout, but a river that crosses a coarse cell fills a sliver of it. So circles are
unfolded before they are carried, and folded in again afterwards. The cell is cut into a left and a right part, and each
of those into a lower and an upper, in the ratios of its quarters' open areas. Each quarter's part is cut likewise, down
to the finest cells.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from jostle._containers.clipping import part_inside
from jostle._containers.walls import Walls
from jostle._jit import inline, int64, kernel, subroutine
from jostle._layout.crowd import Crowd
from jostle._layout.spreading.cells import Frame, frame_position, plane_position
from jostle._threads import run_ranges
from jostle._types import Floats, Ints, Mask, Point

_X, _Y = 4, 5  # columns of the memo: a square's centre, after the open shares of its four quarters
_HAIR = 1e-6  # finest cells; it keeps a circle in its cell despite rounding


@subroutine
def _quarters(walls: Walls, frame: Frame, x: float, y: float, side: float, memo: Floats, near: Ints) -> int:
    """The row of `memo` for the square centred on (x, y). That and its side are in finest cells."""
    row = (int64(x / side) * 40_503 + int64(y / side) * 9_973 + int64(side) % 613) & len(memo) - 1
    if memo[row, _X] != x or memo[row, _Y] != y:
        memo[row, _X], memo[row, _Y] = x, y
        for quarter in range(4):
            at = plane_position(frame, x + (quarter % 2 - 0.5) * side / 2, y + (quarter // 2 - 0.5) * side / 2)
            memo[row, quarter] = part_inside(walls, at[0], at[1], frame.size[0] * side / 2, False, near).area
    return row


@inline
def _half(place: float, middle: float, part: Point, low: float, high: float, is_unfolded: bool) -> tuple[int, Point]:
    """Which half of a square has a place, on one axis, and the start and length of that half once it is unfolded."""
    start, cut = part[0], part[1] * low / (low + high)
    if low == 0 or (high > 0 and place >= (start + cut if is_unfolded else middle)):
        return 1, (start + cut, part[1] - cut)
    return 0, (start, cut)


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
        while side > 1:
            row = _quarters(walls, frame, x, y, side, memo, near)
            on_left, on_right = memo[row, 0] + memo[row, 2], memo[row, 1] + memo[row, 3]
            if not 0 < on_left + on_right < 4:
                break
            is_right, across = _half(at_x, x, across, on_left, on_right, is_unfolded)
            is_upper, up = _half(at_y, y, up, memo[row, is_right], memo[row, 2 + is_right], is_unfolded)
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
        memo = np.full((1 << ((stop - start) // 2 + 200).bit_length(), 6), np.nan)
        _map(walls, frame, level, is_unfolded, xy[start:stop], memo, np.empty(len(walls.edges), np.int32))

    before = xy.copy()
    run_ranges(lambda a, b: remap(a, b, False), len(xy))
    yield
    run_ranges(lambda a, b: remap(a, b, True), len(xy))
    np.copyto(xy, before, where=calm[:, None])
