"""The quantity whose minima are jammed packings.

With every radius times a scale s, H = sum(depth**2) / 2 - pressure * n * s, over overlaps of pairs and of walls. The
pressure inflates the circles until their overlaps bear it, and as it falls those overlaps vanish. Lengths are in
typical radii. The unknowns are one vector: x and y of each circle, then s times `stiffness`, then zeros.
"""

import math
from typing import NamedTuple

from jostle._containers.tree import edges_near
from jostle._containers.walls import BOX, POLYGON, Wall, Walls, edge_wall, nearest_wall
from jostle._geometry import nearest_image
from jostle._jit import inline, subroutine, uint32
from jostle._types import Floats, Ints, Point


class Press(NamedTuple):
    r: Floats  # in the caller's units, like the gap, the period and the walls
    give: Floats
    gap: float
    period: Point
    unit: float
    stiffness: float  # makes the scale about as stiff as a position
    near: Ints  # scratch


class Contacts(NamedTuple):
    """What is near enough to touch."""

    pairs: Ints
    by_wall: Ints


@inline
def _wall_energy(wall: Wall, i: int, scale: float, press: Press, gradient: Floats) -> float:
    depth = max(scale * press.r[i] - wall.clearance, 0.0) / press.unit
    gradient[2 * i] -= depth * wall.normal_x
    gradient[2 * i + 1] -= depth * wall.normal_y
    gradient[2 * len(press.r)] += depth * press.r[i] / press.unit
    return depth * depth / 2


@subroutine
def _walls_energy(walls: Walls, i: int, x: float, y: float, scale: float, press: Press, gradient: Floats) -> float:
    energy = 0.0
    if walls.kind == BOX:
        xmin, ymin, xmax, ymax = walls.bounds
        for wall in (
            Wall(x - xmin, 1.0, 0.0),
            Wall(xmax - x, -1.0, 0.0),
            Wall(y - ymin, 0.0, 1.0),
            Wall(ymax - y, 0.0, -1.0),
        ):
            energy += _wall_energy(wall, i, scale, press, gradient)
        return energy
    nearest = nearest_wall(walls, x, y)
    if walls.kind == POLYGON and 0 < nearest.clearance < scale * press.r[i]:  # in a corner, the other side too
        other = Wall(math.inf, 0.0, 0.0)
        for k in range(edges_near(walls.tree, x, y, scale * press.r[i], press.near)):
            wall = edge_wall(walls.edges, press.near[k], x, y)
            if 0 < wall.clearance < other.clearance and wall[1] * nearest[1] + wall[2] * nearest[2] < 0.9:
                other = wall
        energy = _wall_energy(other, i, scale, press, gradient)
    return energy + _wall_energy(nearest, i, scale, press, gradient)


@subroutine
def enthalpy(
    unknowns: Floats, pressure: float, press: Press, contacts: Contacts, walls: Walls | None, gradient: Floats
) -> float:
    """H, less the constant `pressure * n`. Fills in its gradient."""
    r, count, per_unit = press.r, len(press.r), 1 / press.unit
    scale, gap = unknowns[2 * count] / press.stiffness, press.gap * per_unit
    period, energy, load = (press.period[0] * per_unit, press.period[1] * per_unit), 0.0, 0.0
    for k in range(len(gradient)):
        gradient[k] = 0.0
    for k in range(len(contacts.pairs)):
        i, j = uint32(contacts.pairs[k, 0]), uint32(contacts.pairs[k, 1])
        xi, yi, xj, yj = uint32(2 * i), uint32(2 * i + 1), uint32(2 * j), uint32(2 * j + 1)
        dx, dy = nearest_image(unknowns[xj] - unknowns[xi], unknowns[yj] - unknowns[yi], period)
        radii, squared = (r[i] + r[j]) * per_unit, dx * dx + dy * dy + 1e-30
        if squared < (scale * radii + gap) * (scale * radii + gap):
            distance = math.sqrt(squared)
            depth = scale * radii + gap - distance
            energy, load, force = energy + depth * depth / 2, load + depth * radii, depth / distance
            gradient[xi] += force * dx
            gradient[yi] += force * dy
            gradient[xj] -= force * dx
            gradient[yj] -= force * dy
    if walls is not None:
        for k in range(len(contacts.by_wall)):
            i = contacts.by_wall[k]
            energy += _walls_energy(
                walls, i, unknowns[2 * i] * press.unit, unknowns[2 * i + 1] * press.unit, scale, press, gradient
            )
    for i in range(count):
        if press.give[i] == 0:
            gradient[2 * i] = gradient[2 * i + 1] = 0.0
    gradient[2 * count] = (gradient[2 * count] + load - pressure * count) / press.stiffness
    return energy - pressure * count * (scale - 1)
