"""The circles of a grid that lie near one place."""

from typing import NamedTuple

from jostle._geometry import EPSILON, closer_than, wrapped
from jostle._jit import inline, kernel, uint64
from jostle._neighbours.cells import Level, fold, row_span, window
from jostle._neighbours.grid import Grid, R, X, Y
from jostle._types import Floats, Ints, Point


class Probe(NamedTuple):
    """One periodic image of a circle whose neighbours in one level are sought."""

    centre: Point
    shift: Point  # from the centre to this image
    radius: float
    gap: float
    reach: float  # no neighbour's centre is farther away; 0 if there can be none


@inline
def images(period: Point, x: float, y: float, reach: float) -> tuple[int, int]:
    """The range of a place's images that may have a circle within `reach`. Image 4 is the place itself."""
    room = min(x, period[0] - x, y, period[1] - y) - 16 * EPSILON * (period[0] + period[1])
    return (0, 9) if period[0] > 0 and room <= reach else (4, 5)


@inline
def shift_to(period: Point, image: int) -> Point:
    return (image % 3 - 1) * period[0], (image // 3 - 1) * period[1]


@inline
def probe_of(level: Level, period: Point, image: int, x: float, y: float, radius: float, gap: float) -> Probe:
    (width, height), shift = period, (0.0, 0.0)
    reach = (radius + level.largest + gap) * (1 + 4 * EPSILON) + 4 * EPSILON * (width + height)
    if image != 4:
        shift = shift_to(period, image)
        reach *= max(-x - shift[0], x + shift[0] - width, -y - shift[1], y + shift[1] - height) <= reach
    return Probe((x, y), shift, radius, gap, reach)


@inline
def is_hit(disks: Floats, probe: Probe, j: int) -> bool:
    dx, dy = disks[j, X] - probe.centre[0] - probe.shift[0], disks[j, Y] - probe.centre[1] - probe.shift[1]
    return closer_than(dx, dy, probe.radius + disks[j, R] + probe.gap)


@kernel
def gather(grid: Grid, x: float, y: float, radius: float, out: Ints) -> int:
    """Write the sorted circles whose edge is nearer than `radius` to (x, y), large ones first, until `out` is full.

    Returns how many were written. The grid's gap plays no part. Across a periodic seam, a circle is listed once for
    each of its images that is near.
    """
    found, x, y = 0, wrapped(x, grid.period[0]), wrapped(y, grid.period[1])
    for k in range(len(grid.levels) - 1, -1, -1):
        level = grid.levels[k]
        first, last = images(grid.period, x, y, radius + level.largest)
        for image in range(first, last):
            probe = probe_of(level, grid.period, image, x, y, radius, 0.0)
            image_x, image_y, reach = x + probe.shift[0], y + probe.shift[1], probe.reach
            cells = window(level, image_x - reach, image_y - reach, image_x + reach, image_y + reach)
            for row in range(cells.rows if reach else 0):
                start, stop = row_span(grid.starts, level, cells, row)
                for index in range(start, stop):
                    out[uint64(found)] = j = uint64(fold(level, index))
                    found += is_hit(grid.disks, probe, j)
                    if found == len(out):
                        return found
    return found
