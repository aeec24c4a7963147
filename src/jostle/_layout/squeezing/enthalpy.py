"""The quantity whose minima are jammed packings.

With every radius times a scale s, H = sum(depth**2) / 2 - pressure * n * s, over overlaps of pairs and of walls. The
pressure inflates the circles until their overlaps bear it, and as it falls those overlaps vanish. Lengths are in
typical radii. The unknowns are one vector: x and y of each circle, then s times `stiffness`, then zeros.
"""

import math
from typing import Any, NamedTuple

from jostle._containers.tree import edges_near
from jostle._containers.walls import BOX, POLYGON, Wall, Walls, edge_wall, nearest_wall
from jostle._geometry import nearest_image
from jostle._jit import inline, subroutine, uint32
from jostle._types import Floats, Ints, Point
from jostle._vectors import larger, load, splat, sqrt, store, unpacked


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
    terms: Floats  # for each pair, and zeros up to a multiple of 4: the sum of its radii, then scratch for x and y


@inline
def total(lanes: Any) -> float:
    a, b, c, d = unpacked(lanes)
    return a + b + c + d


@inline
def _wall_energy(wall: Wall, i: int, scale: float, press: Press, gradient: Floats) -> float:
    if wall.clearance >= scale * press.r[i]:
        return 0.0
    depth = (scale * press.r[i] - wall.clearance) / press.unit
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


@inline
def _pairs_energy(unknowns: Floats, scale: float, press: Press, contacts: Contacts, gradient: Floats) -> float:
    """In three passes, so that the roots are taken four at a time."""
    pairs, radii, xs, ys = contacts.pairs, contacts.terms[0], contacts.terms[1], contacts.terms[2]
    period, zero = (press.period[0] / press.unit, press.period[1] / press.unit), splat(0.0)
    for k in range(len(pairs)):
        i, j = uint32(2 * pairs[k, 0]), uint32(2 * pairs[k, 1])
        xs[k], ys[k] = nearest_image(
            unknowns[j] - unknowns[i], unknowns[uint32(j + 1)] - unknowns[uint32(i + 1)], period
        )
    for k in range(len(pairs), len(radii)):
        xs[k] = 1e100
    squares, burden, gap = zero, zero, splat(press.gap / press.unit)
    for k in range(0, len(radii), 4):
        dx, dy = load(xs, k), load(ys, k)
        distance = sqrt(dx * dx + dy * dy + splat(1e-30))
        depth = larger(splat(scale) * load(radii, k) + gap - distance, zero)
        squares, burden, force = squares + depth * depth, burden + depth * load(radii, k), depth / distance
        store(xs, k, force * dx)
        store(ys, k, force * dy)
    for k in range(len(pairs)):
        i, j = uint32(2 * pairs[k, 0]), uint32(2 * pairs[k, 1])
        gradient[i] += xs[k]
        gradient[uint32(i + 1)] += ys[k]
        gradient[j] -= xs[k]
        gradient[uint32(j + 1)] -= ys[k]
    gradient[2 * len(press.r)] += total(burden)
    return total(squares) / 2


@subroutine
def enthalpy(
    unknowns: Floats, pressure: float, press: Press, contacts: Contacts, walls: Walls | None, gradient: Floats
) -> float:
    """H, less the constant `pressure * n`. Fills in its gradient."""
    count = len(press.r)
    scale = unknowns[2 * count] / press.stiffness
    for k in range(len(gradient)):
        gradient[k] = 0.0
    energy = _pairs_energy(unknowns, scale, press, contacts, gradient)
    if walls is not None:
        for k in range(len(contacts.by_wall)):
            i = contacts.by_wall[k]
            energy += _walls_energy(
                walls, i, unknowns[2 * i] * press.unit, unknowns[2 * i + 1] * press.unit, scale, press, gradient
            )
    for i in range(count):
        if press.give[i] == 0:
            gradient[2 * i] = gradient[2 * i + 1] = 0.0
    gradient[2 * count] = (gradient[2 * count] - pressure * count) / press.stiffness
    return energy - pressure * count * (scale - 1)
