"""The circles being arranged, as every step of `separate` and `pack` takes them."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from jostle._circles import per_circle, pinned_mask
from jostle._containers.walls import POLYGON, Walls, confine, is_clear
from jostle._geometry import nearest_image
from jostle._jit import inline, kernel
from jostle._neighbours.board import Board, make_board
from jostle._neighbours.grid import build_grid
from jostle._threads import run_all, run_ranges
from jostle._types import Floats, Ints, Mask, Point

LIGHTEST = 1e-100  # of the heaviest; anything lighter gives way fully, as does a circle with no area
_THREADED = 50_000  # rows


class Crowd(NamedTuple):
    """Steps move `xy` in place and change nothing else."""

    xy: Floats
    r: Floats
    give: Floats  # 1 / mass, relative; 0 if pinned
    gap: float
    period: Point
    walls: Walls | None

    @property
    def in_polygon(self) -> bool:
        return self.walls is not None and self.walls.kind == POLYGON

    def part(self, rows: slice) -> Crowd:
        """A run of the circles, which shares its positions with this crowd."""
        return Crowd(self.xy[rows], self.r[rows], self.give[rows], self.gap, self.period, self.walls)

    def take(self, rows: Ints) -> Crowd:
        """A copy of these rows."""
        xy, r, give = run_all(lambda column: column.take(rows, axis=0), self[:3], len(rows) >= _THREADED)
        return Crowd(xy, r, give, self.gap, self.period, self.walls)

    def at(self, xy: Floats) -> Crowd:
        """The same circles, with a copy of these positions."""
        return Crowd(xy.copy(), self.r, self.give, self.gap, self.period, self.walls)

    def pinned_up_to(self, row: int) -> Crowd:
        """The same circles at the same positions, with those before this row as if pinned."""
        return self._replace(give=np.concatenate([np.zeros(row), self.give[row:]]))

    def without_walls(self) -> Crowd:
        """For kernels that ignore walls, and so need compiling only once."""
        return self if self.walls is None else self._replace(walls=None)

    def typical_radius(self) -> float:
        """The root mean square radius, half the gap included, with each circle counted by its area."""
        return _typical_radius(self.r, self.gap)

    def mass(self) -> float:
        """Of the free circles, in the units of `cost_to`."""
        return float((1 / self.give[self.give > 0]).sum())

    def cost_to(self, xy: Floats) -> float:
        """The sum of mass times squared distance to these positions."""
        return _cost(self.xy, xy, self.give, self.period)

    def distances_to(self, xy: Floats) -> Floats:
        return np.hypot(*self.offsets_to(xy).T)

    def offsets_to(self, xy: Floats) -> Floats:
        """The shortest way from each circle to its row of `xy`."""
        offsets, period = xy - self.xy, np.array(self.period)
        return offsets - period * np.rint(offsets / period) if period.any() else offsets

    def board(self, **options: Any) -> Board:
        return make_board(self.xy, self.r, self.gap, self.period, **options)

    def grid_order(self) -> Ints:
        """Rows in an order that puts neighbours together in memory."""
        return build_grid(self.xy, self.r, self.gap, self.period).order

    def outside(self) -> Mask:
        """Which free circles cross a wall."""
        marks = np.zeros(len(self.r), np.bool_)
        if (walls := self.walls) is not None:
            run_ranges(lambda a, b: _mark_outside(walls, *self.part(slice(a, b))[:3], marks[a:b]), len(marks))
        return marks

    def keep_inside(self, checked: bool = False) -> bool:
        """Bring free circles that cross a wall back in. Says whether that was `checked` and worked for all."""
        if (walls := self.walls) is None:
            return checked
        xy, r, give = self[:3]
        return all(run_ranges(lambda a, b: _confine_all(walls, xy[a:b], r[a:b], give[a:b], checked), len(r)))


@inline
def is_inside(walls: Walls | None, x: float, y: float, r: float) -> bool:
    """The test that results pass. A polygon's slanted walls need the tolerance; `confine` is exact where it can be."""
    if walls is None:
        return True
    return is_clear(walls, x, y, r * (1 - 1e-10))


@kernel
def _cost(home: Floats, xy: Floats, give: Floats, period: Point) -> float:
    total = 0.0
    for i in range(len(give)):
        if give[i] > 0:
            dx, dy = nearest_image(xy[i, 0] - home[i, 0], xy[i, 1] - home[i, 1], period)
            total += (dx * dx + dy * dy) / give[i]
    return total


@kernel
def _typical_radius(r: Floats, gap: float) -> float:
    largest, areas, squares = 0.0, 0.0, 0.0
    for i in range(len(r)):
        largest = max(largest, r[i] + gap / 2)
    for i in range(len(r) if largest > 0 else 0):
        share = (r[i] + gap / 2) / largest
        areas, squares = areas + share * share, squares + share * share * share * share
    return largest * math.sqrt(squares / areas) if largest > 0 else 0.0


@kernel
def _mark_outside(walls: Walls, xy: Floats, r: Floats, give: Floats, marks: Mask) -> None:
    for i in range(len(r)):
        marks[i] = give[i] > 0 and not is_inside(walls, xy[i, 0], xy[i, 1], r[i])


@kernel
def _confine_all(walls: Walls, xy: Floats, r: Floats, give: Floats, checked: bool) -> bool:
    all_inside = checked
    for i in range(len(r)):
        if give[i] > 0 and not is_clear(walls, xy[i, 0], xy[i, 1], r[i] * (1 + 1e-9)):
            xy[i, 0], xy[i, 1] = confine(walls, xy[i, 0], xy[i, 1], r[i])
            all_inside = all_inside and is_inside(walls, xy[i, 0], xy[i, 1], r[i])
    return all_inside


@kernel
def invert_masses(weights: Floats, are_radii: bool, give: Floats) -> None:
    heaviest = 1e-300
    for i in range(len(weights)):
        heaviest = max(heaviest, weights[i])
    for i in range(len(weights)):
        share = weights[i] / heaviest
        give[i] = 1 / max(share * share if are_radii else share, LIGHTEST)


def give_of(r: Floats, mass: ArrayLike | None, pinned: ArrayLike | None) -> Floats:
    """`Crowd.give`, from the caller's `mass` and `pinned`."""
    give = np.empty(len(r))
    invert_masses(r if mass is None else per_circle("mass", mass, len(r), "positive"), mass is None, give)
    if pinned is not None:
        give[pinned_mask(pinned, len(r))] = 0
    return give
