"""Spread a crowd until no part of it is denser than circles can lie."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from jostle._layout.crowd import Crowd
from jostle._layout.holes import board_of
from jostle._layout.spreading.cells import Cells, Frame, deposit, make_cells, make_frame
from jostle._layout.spreading.evening import even_out
from jostle._layout.spreading.flow import carry
from jostle._layout.spreading.pressure import AT_EASE, Demand, solve
from jostle._layout.spreading.room import Obstacles
from jostle._threads import run_ranges
from jostle._types import Floats, Mask
from jostle._layout.tune import T


class Spacing(NamedTuple):
    cell: float  # the width of the finest cells
    fill: float  # the share of open space to cover
    waste: float  # the rim round an obstacle that does not count as open


def spread(crowd: Crowd, fixed: Crowd, spacing: Spacing, calm: Mask, tick: Callable[[], None]) -> bool:
    """Move a crowd, around `fixed` circles, and say whether any moved. `calm` marks those that overlap little or not.

    One pass is exact only if each cell is even inside, and long trips use coarse cells, so passes repeat until the
    trips are short.
    """
    xy, count = crowd.xy, len(crowd.r)
    radius = crowd.r + crowd.gap / 2 if crowd.gap else crowd.r
    frame = make_frame((xy[count // 2, 0], xy[count // 2, 1]), spacing.cell, crowd.period)
    obstacles = Obstacles(board_of(fixed), np.empty(len(fixed.r), np.int32), spacing.waste)
    demand = Demand(spacing.fill, T.trip, 2 * count + 2000)
    holder, capacity = np.empty(count, np.int32), count // 2 + 1000
    for done in range(T.passes):
        while True:
            cells = make_cells(frame, capacity)
            deposit(cells, xy, radius, calm, holder)
            level, trip = solve(cells, demand, crowd.walls, obstacles, np.empty((3, capacity), np.int32))
            if cells.used[0] < capacity:
                break
            capacity *= 3
        if level == AT_EASE:
            return done > 0
        places, evened = even_out(cells, level, T.deep, xy, radius, holder)
        longest = max(run_ranges(lambda a, b: carry(cells, level, holder[a:b], places[a:b], xy[a:b], calm[a:b]), count))
        crowd.keep_inside()
        tick()
        if T.log: print('  spread', len(xy), 'size %.3g'%spacing.cell, 'level', level, 'trip %.2f longest %.2f'%(trip, longest), 'cells', cells.used[0])
        if level and 2 * trip <= demand.longest_trip:  # pressure filled vast obstacles; what is left to do is local
            frame = frame._replace(levels=level)
        if level == 0 and trip < T.trip2 and not (evened and longest > T.again and done < 2):
            break
    return True
