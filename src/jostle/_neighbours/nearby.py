"""The circles of a grid that lie near one place."""

import numpy as np

from jostle._geometry import EPSILON, closer_than, wrapped
from jostle._jit import kernel
from jostle._neighbours.grid import Grid, R, X, Y, fold, row_span, window
from jostle._types import Ints


@kernel
def gather(grid: Grid, x: float, y: float, radius: float, out: Ints) -> int:
    """Write the sorted circles whose edge is nearer than `radius` to (x, y), large ones first, until `out` is full.

    Returns how many were written. The grid's gap plays no part. Across a periodic seam, a circle is listed once for
    each of its images that is near.
    """
    found, disks, (width, height) = 0, grid.disks, grid.period
    x, y = wrapped(x, width), wrapped(y, height)
    for k in range(len(grid.levels) - 1, -1, -1):
        level = grid.levels[k]
        reach = (radius + level.largest) * (1 + 4 * EPSILON) + 4 * EPSILON * (width + height)
        for image in range(0 if width > 0 else 4, 9 if width > 0 else 5):
            shift_x, shift_y = (image % 3 - 1) * width, (image // 3 - 1) * height
            image_x, image_y = x + shift_x, y + shift_y
            if image != 4 and max(max(-image_x, image_x - width), max(-image_y, image_y - height)) > reach:
                continue
            cells = window(level, image_x - reach, image_y - reach, image_x + reach, image_y + reach)
            for row in range(cells.rows):
                start, stop = row_span(grid.starts, level, cells, row)
                for index in range(start, stop):
                    j = np.uint64(fold(level, index))
                    out[np.uint64(found)] = j
                    found += closer_than(disks[j, X] - x - shift_x, disks[j, Y] - y - shift_y, radius + disks[j, R])
                    if found == len(out):
                        return found
    return found
