"""Spread a crowd until no part of it is denser than circles can lie."""

import math

import numpy as np

from jostle._containers.shapes import Box
from jostle._containers.walls import Walls
from jostle._geometry import wrap, wrap_in_place
from jostle._layout.crowd import Crowd
from jostle._layout.progress import Tick
from jostle._layout.shedding import bring_inside
from jostle._layout.spreading.cells import make_frame
from jostle._layout.spreading.evening import even_out
from jostle._layout.spreading.flow import carry
from jostle._layout.spreading.pressure import AT_EASE
from jostle._layout.spreading.solids import bring_out
from jostle._layout.spreading.survey import Spacing, Survey
from jostle._layout.spreading.unfolding import unfolded
from jostle._types import Mask

CHANNEL = 8.0  # widths; a longer container is a channel, or if it is periodic, a band

_SHORT_TRIP = 1.5  # cells, on average
_MOST_PASSES = 12
_PROGRESS = 0.85  # a pass must shorten the trips to this share
_COARSE_CELLS = {False: 1.0, True: 0.03}  # of the most cells, by haste; a coarse pass that needs more is the last
_BULKY = 1e-6  # cells; a smaller obstacle takes no room, and is slow to search for
_CACHED = 20_000  # obstacles; more are quicker to find if neighbours lie together in memory


def spread(crowd: Crowd, fixed: Crowd, spacing: Spacing, calm: Mask, tick: Tick, hasty: bool = False) -> bool:
    """Move a crowd, around `fixed` circles. `calm` marks those that overlap little or not at all, until they move.

    A pass is exact only if each cell is even inside, and long trips use coarse cells, so passes repeat until the trips
    are short. Returns False if it ends on coarse cells, as among vast obstacles, where heaps may remain.
    """
    xy, count = crowd.xy, len(crowd.r)
    troubled = np.flatnonzero(~calm)  # cells are laid from one of these, so that bystanders do not shift them
    x, y = xy[troubled[len(troubled) // 2] if len(troubled) else count // 2]
    walls, is_band = crowd.walls, max(crowd.period) > CHANNEL * min(crowd.period)
    if is_band:
        fixed, walls = _cut_open(fixed)
    frame = make_frame((x, y), spacing.cell, fixed.period)
    if len(fixed.r) and not (is_bulky := fixed.r + fixed.gap / 2 > _BULKY * spacing.cell).all():
        fixed = fixed.take(np.flatnonzero(is_bulky))
    if len(fixed.r) > _CACHED:
        fixed = fixed.take(fixed.grid_order())
    survey = Survey(crowd, walls, fixed, spacing)
    if len(survey.obstacles.solids):
        bring_out(crowd, survey.obstacles.solids, calm)
        bring_inside(crowd)
    lowest, shortest = frame.levels, math.inf
    for done in range(_MOST_PASSES):
        if is_band:
            wrap_in_place(xy, crowd.period)
        if (solved := survey.solve(frame, calm, tick)) is None:
            return False
        cells, level, trip = solved
        if level == AT_EASE:
            return True
        with unfolded(crowd, frame, level, calm):
            places, evened = even_out(cells, level, xy, survey.radius, survey.holder)
            longest = carry(cells, level, survey.holder, places, xy, calm)
        bring_out(crowd, survey.obstacles.solids, calm)
        bring_inside(crowd)
        tick()
        # Long trips out of deep cells stretch them unevenly. Over an obstacle, though, any trip is long.
        stretched = done < 2 and longest > 2.5 and evened > (count / 50 if len(fixed.r) else 0)
        if level == 0 and trip < _SHORT_TRIP and not stretched:
            return True
        if level == 0 and done > 1 and trip > _PROGRESS * shortest:  # the flow only circles among obstacles
            return True
        if level and cells.used[0] > _COARSE_CELLS[hasty] * survey.demand.most_cells:
            return False
        shortest = min(shortest, trip) if level == 0 else shortest
        # Pressure has filled vast obstacles, and what is left to do is local.
        if level and (2 * trip <= survey.demand.longest_trip or (len(fixed.r) and level >= lowest and done > 1)):
            frame = frame._replace(levels=level)
        lowest = min(lowest, level)
        del solved, cells  # before their successors are made, for the sake of memory
    return level == 0


def _cut_open(fixed: Crowd) -> tuple[Crowd, Walls]:
    """A long periodic band as a channel in a periodic square, in which cells can grow wider than the band."""
    (width, height), side = fixed.period, max(fixed.period)
    channel = Box(-math.inf, 0, math.inf, height) if width > height else Box(0, -math.inf, width, math.inf)
    square = fixed._replace(xy=wrap(fixed.xy, fixed.period), period=(side, side))
    return square, channel.walls
