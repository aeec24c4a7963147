"""Containers as kernels see them, and the one question asked of them: where is the nearest wall?"""

import math
from typing import NamedTuple

import numpy as np

from jostle._containers.tree import nearest_edge
from jostle._geometry import EPSILON
from jostle._jit import inline, kernel, subroutine
from jostle._types import Floats, Mask, Point

BOX, DISK, POLYGON = range(3)


class Walls(NamedTuple):
    kind: int
    bounds: tuple[float, float, float, float]  # xmin, ymin, xmax, ymax
    disk: tuple[float, float, float]  # x, y, radius
    edges: Floats  # per edge: start (x, y), end (x, y), and the inward normal (x, y) at each; inside is on the left
    tree: Floats  # of the edges
    clearances: Floats  # the signed distance from the centres of a coarse grid over `bounds`
    perimeter: float  # of the edges


class Wall(NamedTuple):
    """The nearest point of a wall, as seen from a place."""

    clearance: float  # how far the place is from it; negative outside
    normal_x: float  # a unit vector that points inwards
    normal_y: float


@inline
def offset_from_edge(edges: Floats, edge: int, x: float, y: float) -> tuple[float, float, float]:
    """The offset of a place from the nearest point of an edge, and how far along the edge that is, from 0 to 1."""
    along_x, along_y = edges[edge, 2] - edges[edge, 0], edges[edge, 3] - edges[edge, 1]
    dx, dy = x - edges[edge, 0], y - edges[edge, 1]
    share = min(max((dx * along_x + dy * along_y) / (along_x * along_x + along_y * along_y), 0.0), 1.0)
    return dx - share * along_x, dy - share * along_y, share


@subroutine
def edge_wall(edges: Floats, edge: int, x: float, y: float) -> Wall:
    """One edge as a wall. The sign of the clearance is the polygon's if this is its nearest edge."""
    dx, dy, share = offset_from_edge(edges, edge, x, y)
    if 0 < share < 1:
        along_x, along_y = edges[edge, 2] - edges[edge, 0], edges[edge, 3] - edges[edge, 1]
        length = math.sqrt(along_x * along_x + along_y * along_y)
        return Wall((dy * along_x - dx * along_y) / length, -along_y / length, along_x / length)
    corner = 4 if share == 0 else 6
    distance = math.sqrt(dx * dx + dy * dy)
    if distance == 0:
        return Wall(0.0, edges[edge, corner], edges[edge, corner + 1])
    distance = math.copysign(distance, dx * edges[edge, corner] + dy * edges[edge, corner + 1])
    return Wall(distance, dx / distance, dy / distance)


@subroutine
def nearest_wall(walls: Walls, x: float, y: float) -> Wall:
    if walls.kind == POLYGON:
        return edge_wall(walls.edges, nearest_edge(walls.tree, x, y), x, y)
    if walls.kind == DISK:
        dx, dy = x - walls.disk[0], y - walls.disk[1]
        distance = math.sqrt(dx * dx + dy * dy)
        return (
            Wall(walls.disk[2] - distance, -dx / distance, -dy / distance)
            if distance
            else Wall(walls.disk[2], 1.0, 0.0)
        )
    xmin, ymin, xmax, ymax = walls.bounds
    if min(x - xmin, xmax - x) <= min(y - ymin, ymax - y):
        return Wall(x - xmin, 1.0, 0.0) if x - xmin <= xmax - x else Wall(xmax - x, -1.0, 0.0)
    return Wall(y - ymin, 0.0, 1.0) if y - ymin <= ymax - y else Wall(ymax - y, 0.0, -1.0)


@inline
def clearance_range(walls: Walls, x: float, y: float) -> tuple[float, float]:
    """Bounds on a place's clearance, from a polygon's coarse grid. Clearance changes no faster than the place moves."""
    xmin, ymin, xmax, ymax = walls.bounds
    if walls.kind != POLYGON:
        return -math.inf, math.inf
    if not (xmin <= x <= xmax and ymin <= y <= ymax):
        return -math.inf, 0.999 * min(x - xmin, xmax - x, y - ymin, ymax - y)
    rows, columns = walls.clearances.shape
    width, height = (xmax - xmin) / columns, (ymax - ymin) / rows
    column, row = min(int((x - xmin) / width), columns - 1), min(int((y - ymin) / height), rows - 1)
    dx, dy = x - xmin - (column + 0.5) * width, y - ymin - (row + 0.5) * height
    doubt = 1.001 * math.sqrt(dx * dx + dy * dy) + 1e-6 * width
    return walls.clearances[row, column] - doubt, walls.clearances[row, column] + doubt


@inline
def is_clear(walls: Walls, x: float, y: float, reach: float) -> bool:
    """Whether a place is inside with no wall nearer than `reach`. Quick wherever the answer is plain."""
    low, high = clearance_range(walls, x, y)
    return low > reach or (high >= reach and nearest_wall(walls, x, y).clearance >= reach)


@inline
def pushed_off(wall: Wall, previous: Wall, x: float, y: float, depth: float) -> Point:
    """The place `depth` farther from a wall. In a sharp corner it slides along the previous wall, not back into it."""
    cosine = wall.normal_x * previous.normal_x + wall.normal_y * previous.normal_y
    if not -0.9999 < cosine < 0:
        cosine = 0.0
    depth /= 1 - cosine * cosine
    return (
        x + depth * (wall.normal_x - cosine * previous.normal_x),
        y + depth * (wall.normal_y - cosine * previous.normal_y),
    )


@inline
def rounding_of(walls: Walls) -> float:
    """How far out a clearance may be, as it is measured from far corners. A box's is exact."""
    xmin, ymin, xmax, ymax = walls.bounds
    return 0.0 if walls.kind == BOX else 2 * EPSILON * (xmax - xmin + ymax - ymin)


@subroutine
def confine(walls: Walls, x: float, y: float, r: float) -> Point:
    """A place near (x, y) where a circle lies wholly inside. In a polygon's narrows it may find none."""
    if walls.kind == BOX:
        xmin, ymin, xmax, ymax = walls.bounds
        return between(x, r, xmin, xmax), between(y, r, ymin, ymax)
    previous, rounding = Wall(0.0, 0.0, 0.0), rounding_of(walls) + 2 * EPSILON * r
    for _ in range(8):
        wall = nearest_wall(walls, x, y)
        if wall.clearance >= r:
            break
        x, y = pushed_off(wall, previous, x, y, r - wall.clearance + rounding + 2 * EPSILON * (abs(x) + abs(y)))
        previous = wall
    return x, y


@inline
def between(value: float, r: float, low: float, high: float) -> float:
    """Clamp a centre so that its circle lies in [low, high], whichever way round the sum is rounded."""
    if value - r < low or value - low < r:
        value = low + r
        if value - r < low or value - low < r:
            value += EPSILON * max(abs(value), abs(low))
    elif value + r > high or high - value < r:
        value = high - r
        if value + r > high or high - value < r:
            value -= EPSILON * max(abs(value), abs(high))
    return value


@kernel
def measure_clearances(walls: Walls, xy: Floats, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = nearest_wall(walls, xy[i, 0], xy[i, 1]).clearance


def clearances(walls: Walls, xy: Floats) -> Floats:
    """Each place's distance from the nearest wall; negative outside."""
    out = np.empty(len(xy))
    measure_clearances(walls, xy, out)
    return out


@kernel
def _mark_clear(walls: Walls, xy: Floats, reach: float, out: Mask) -> None:
    for i in range(len(out)):
        out[i] = is_clear(walls, xy[i, 0], xy[i, 1], reach)


def are_clear(walls: Walls, xy: Floats, reach: float) -> Mask:
    """`is_clear` for each of many places."""
    out = np.empty(len(xy), np.bool_)
    _mark_clear(walls, xy, reach, out)
    return out


def width_of(walls: Walls, area: float) -> float:
    """About how wide a container of this area is, at its widest."""
    xmin, ymin, xmax, ymax = walls.bounds
    if walls.kind != POLYGON:
        return min(xmax - xmin, ymax - ymin)
    widest = 2 * float(walls.clearances.max())
    if widest > 2 * (xmax - xmin) / walls.clearances.shape[1]:  # or else the coarse grid may have missed a thin strip
        return widest
    return max(widest, 2 * area / walls.perimeter)


def simple_walls(kind: int, bounds: tuple[float, float, float, float], disk: tuple[float, float, float]) -> Walls:
    nothing = np.empty((0, 0))
    return Walls(kind, bounds, disk, nothing, nothing, nothing, 0.0)
