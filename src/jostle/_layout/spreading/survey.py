"""Find the pressure for one pass, asking less of the container whenever it cannot give what was asked."""

from typing import NamedTuple

import numpy as np

from jostle._containers.walls import Walls
from jostle._geometry import OPEN
from jostle._layout.crowd import Crowd
from jostle._layout.progress import Tick
from jostle._layout.spreading.cells import Cells, Frame, deposit, make_cells
from jostle._layout.spreading.pressure import solve
from jostle._layout.spreading.room import MOST_OBSTACLES, Demand, Obstacles
from jostle._layout.spreading.solids import solids_among
from jostle._types import Mask

_LONGEST_TRIP = 8.0  # cells, on average
_SHUT_IN = 0.01  # of the crowded area; with more stuck on an island or behind narrows, the flow may cross walls
_UNSETTLED = 0.005  # added for each cell of the trip, since a long flow is never quite solved
_DETOUR = 12.0  # cells; so long a trip goes round walls that coarser cells hid, and a jump over them is shorter
_PATIENCE = 16  # cell updates for each circle; a long river settles slowly, and would else be taken for shut in
_OVERFULL = 0.1  # with more stuck in any container, the rims round obstacles are narrowed,
_NARROWED, _NARROWEST = 0.75, 0.2  # to this share less the share stuck; and under this share of the first width, to 0


class Spacing(NamedTuple):
    cell: float  # the width of the finest cells
    fill: float  # the share of open space to cover
    waste: float  # the rim round an obstacle that does not count as open
    rim: float = 0.0  # likewise along a polygon's walls, if the crowd is shut in
    least: float = 0.0  # the fill that holds the crowd then
    yielding: float = 1.0  # the share of `waste` round an obstacle that will give way


def _is_shut_in(trip: float, stuck: float) -> bool:
    return stuck > _SHUT_IN + _UNSETTLED * trip


class Survey:
    """What it gives up in one pass stays given up in the next."""

    def __init__(self, crowd: Crowd, walls: Walls | None, fixed: Crowd, spacing: Spacing) -> None:
        count, self.crowd, self.walls, self.spacing = len(crowd.r), crowd, walls, spacing
        self.radius = crowd.r + crowd.gap / 2 if crowd.gap else crowd.r
        self.holder = np.empty(count, np.int32)  # each circle's cell
        near = np.empty(max(MOST_OBSTACLES, len(walls.edges) if walls else 0), np.int32)
        board = fixed.board(widest=spacing.cell + float(np.ptp(fixed.xy)) if len(fixed.r) else 0.0)
        shares = np.where(fixed.give > 0, spacing.yielding, 1.0)
        self.obstacles = Obstacles(board, near, spacing.waste, shares, solids_among(fixed, crowd))
        patience = _PATIENCE * (count + 2000) if crowd.in_polygon or len(self.obstacles.solids) else 0
        self.demand = self._walled_in = Demand(spacing.fill, _LONGEST_TRIP, 2 * count + 2000, patience=patience)
        by_walls = int(min(2 * walls.perimeter / spacing.cell, 2 * count)) if walls else 0
        self.capacity = count // 2 + min(6 * len(fixed.r) + by_walls, 2 * count) + 1000

    def solve(self, frame: Frame, calm: Mask, tick: Tick) -> tuple[Cells, int, float] | None:
        """The cells, the finest level solved and the trip there; or None if pushing would cost less."""
        while True:
            cells = make_cells(frame, self.capacity)
            deposit(cells, self.crowd.xy, self.radius, calm, self.holder)
            level, trip, stuck = solve(cells, self.demand, self.walls, self.obstacles)
            tick()
            if cells.used[0] == self.capacity:
                if self.capacity > 3 * self.demand.most_cells:
                    return None
                self.capacity *= 3
            elif not (self._open_solids(trip, stuck) or self._open_walls(trip, stuck) or self._narrow_rims(stuck)):
                return cells, level, trip

    def _open_solids(self, trip: float, stuck: float) -> bool:
        if not len(solids := self.obstacles.solids) or not _is_shut_in(trip, stuck):
            return False
        self.obstacles = self.obstacles._replace(solids=solids[:0])
        return True

    def _open_walls(self, trip: float, stuck: float) -> bool:
        spacing, is_shut_in = self.spacing, _is_shut_in(trip, stuck) or trip > _DETOUR
        if not (self.crowd.in_polygon and is_shut_in) or self.demand.porous:
            return False
        fill = max(spacing.fill, spacing.least)
        self.demand = self.demand._replace(porous=True, patience=0, fill=fill, rim=spacing.rim)
        return True

    def _narrow_rims(self, stuck: float) -> bool:
        """Small circles do use some of a rim. A flow that cannot end would only stir the crowd."""
        is_closed = self.walls is not None or self.crowd.period != OPEN
        if not (is_closed and stuck > _OVERFULL and self.obstacles.waste and len(self.obstacles.board.disks)):
            return False
        waste = self.obstacles.waste * (_NARROWED - stuck)
        self.obstacles = self.obstacles._replace(waste=waste if waste > _NARROWEST * self.spacing.waste else 0.0)
        self.demand = self._walled_in
        return True
