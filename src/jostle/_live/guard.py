"""Where circles end a step. Whatever the solver left undone, none ends beyond a wall or a pinned circle."""

import math
from typing import NamedTuple

import numpy as np

from jostle._containers.walls import POLYGON, Walls, confine, edges_near, is_clear, nearest_wall
from jostle._geometry import nearest_image
from jostle._jit import inline, subroutine
from jostle._live.approach import NEVER, Approach, Path, approach_edge, approach_wall, entry
from jostle._live.choosing import hemmed_in
from jostle._live.direct import direct_kernel
from jostle._live.state import Circles, Placing, Scene
from jostle._live.sweeps import NEAR_PIN, NEAR_WALL, PINNED, Berths
from jostle._neighbours.grid import Grid, R, X, Y, build_grid
from jostle._neighbours.nearby import gather
from jostle._types import Floats, Ints, Point

# In radii of the smaller circle.
_GIVE = 0.1  # how far a circle may be pressed into a pin before the guard stops it
_BURIED = 0.5  # one that starts deeper than this was put there, and is free to find its way out
_STRIDE = 0.5  # how far it may always be shifted in a step; beyond that, no farther than the deepest overlap
_SLIDES = 3  # how many obstacles a circle may slide along in one step
_MOST_PIECES = 1024  # of one path; only a path many times round a periodic plane has more


class Obstacles(NamedTuple):
    """Circles that others are cast against."""

    grid: Grid  # its order holds rows of the world, and its radii include half the gap
    near: Ints  # room for the answers of searches


def obstacles_of(circles: Circles, rows: Ints, gap: float, period: Point, walls: Walls) -> Obstacles:
    grid = build_grid(circles.xy.take(rows, axis=0), circles.r[rows] + gap / 2, 0.0, period)
    near = np.empty(max(len(rows) * (4 if period[0] else 1), len(walls.edges)) + 1, np.int32)
    return Obstacles(grid._replace(order=rows.astype(np.int32).take(grid.order), gap=gap), near)


@direct_kernel
def flag_near_pins(pins: Grid, berths: Berths, one: Ints) -> None:
    disks, flags = berths
    for slot in range(len(flags)):
        if not flags[slot] & PINNED and gather(pins, disks[slot, X], disks[slot, Y], disks[slot, R], one):
            flags[slot] |= NEAR_PIN


@inline
def _shift(placing: Placing, slot: int, r: float) -> Point:
    """How far a circle moves to remove overlap.

    The solver takes contacts for flat, so in a crush it may squirt a circle far past neighbours that it never saw.
    """
    motion, taken, unit, deepest = placing
    x, y = (motion[slot, 2] - motion[slot, 0]) * unit, (motion[slot, 3] - motion[slot, 1]) * unit
    limit = max(_STRIDE * r, deepest - 2 * r if hemmed_in(taken, slot) else deepest)
    scale = limit / math.sqrt(x * x + y * y) if x * x + y * y > limit * limit else 1.0
    return x * scale, y * scale


@direct_kernel
def place(scene: Scene, placing: Placing, berths: Berths, ends: Floats, suspects: Ints) -> int:
    """Write where each circle ends, and list the slots that may have met a pin or a polygon. Returns how many."""
    bodies, rules, walls, count = scene.bodies, scene.rules, scene.walls, 0
    for slot in range(len(ends)):
        body, flags = bodies[slot], berths.flags[slot]
        x, y = body.x + body.vx * rules.dt, body.y + body.vy * rules.dt
        if len(placing.motion):
            shift_x, shift_y = _shift(placing, slot, body.r)
            x, y = x + shift_x, y + shift_y
        dx, dy = nearest_image(x - berths.disks[slot, X], y - berths.disks[slot, Y], rules.period)
        room = max(berths.disks[slot, R] - body.r, 0.0)
        if (dx * dx + dy * dy >= room * room) | (flags & (NEAR_WALL | NEAR_PIN) != 0) and body.weight:
            if walls.kind != POLYGON:
                x, y = confine(walls, x, y, body.r - rules.gap / 2)
            suspects[count] = slot
            count += 1
        ends[slot, X], ends[slot, Y], ends[slot, R] = x, y, body.r
    return count


@inline
def _first_circle(obstacles: Obstacles, circles: Circles, row: int, path: Path, give: float) -> Approach:
    grid, first = obstacles.grid, Approach(NEVER, 0.0, 0.0, 0.0)
    r, middle_x, middle_y = path.r + grid.gap / 2, path.x + path.dx / 2, path.y + path.dy / 2
    for k in range(gather(grid, middle_x, middle_y, r + math.hypot(path.dx, path.dy) / 2, obstacles.near)):
        j = obstacles.near[k]
        other = grid.order[j]
        if other == row or not (circles.layer[row] & circles.mask[other] and circles.layer[other] & circles.mask[row]):
            continue
        x, y = nearest_image(grid.disks[j, X] - middle_x, grid.disks[j, Y] - middle_y, grid.period)
        x, y, reach, least = x + path.dx / 2, y + path.dy / 2, r + grid.disks[j, R], min(r, grid.disks[j, R])
        share = entry(x, y, path.dx, path.dy, reach - give * least)
        if share <= min(first.share, 1.0) and (give == 0 or math.hypot(x, y) > reach - _BURIED * least):
            x, y = x - share * path.dx, y - share * path.dy
            first = Approach(share, 0.0, x / math.hypot(x, y), y / math.hypot(x, y))
    return first


@inline
def _first_edge(walls: Walls, near: Ints, path: Path) -> Approach:
    first = Approach(NEVER, 0.0, 0.0, 0.0)
    reach = path.r + math.hypot(path.dx, path.dy) / 2
    for k in range(edges_near(walls, path.x + path.dx / 2, path.y + path.dy / 2, reach, near)):
        met = approach_edge(walls.edges, near[k], path)
        if met.share < first.share:
            first = met
    return first


@subroutine
def cast(obstacles: Obstacles, walls: Walls, circles: Circles, row: int, path: Path, give: float) -> Approach:
    """The first obstacle or polygon edge that a circle runs more than `give` radii into.

    The path is searched in pieces that double in length, so the cost follows the distance to the hit.
    """
    length, period = math.hypot(path.dx, path.dy), min(obstacles.grid.period)
    start, piece = 0.0, 2 * path.r / length
    for _ in range(_MOST_PIECES):
        piece = min(piece, 1 - start, period / 8 / length if period else 1.0)
        part = Path(path.x + start * path.dx, path.y + start * path.dy, piece * path.dx, piece * path.dy, path.r)
        met = _first_circle(obstacles, circles, row, part, give)
        if walls.kind == POLYGON:
            edge = _first_edge(walls, obstacles.near, Path(part.x, part.y, part.dx, part.dy, path.r * (1 - give / 2)))
            met = edge if edge.share < met.share else met
        if met.share <= 1:
            return Approach(start + met.share * piece, 0.0, met.normal_x, met.normal_y)
        if piece >= 1 - start:
            return met
        start, piece = start + piece, 2 * piece
    return Approach(start, 0.0, 0.0, 0.0)


@inline
def _slide(scene: Scene, pins: Obstacles, slot: int, path: Path) -> Point:
    """Follow a path as far as obstacles allow, sliding along them."""
    body, row = scene.bodies[slot], scene.pairs.order[slot]
    x, y, dx, dy, r = path
    for _ in range(_SLIDES):
        if dx * dx + dy * dy == 0:
            break
        share, _gap, normal_x, normal_y = cast(pins, scene.walls, scene.circles, row, Path(x, y, dx, dy, r), _GIVE)
        if share > 1:
            return x + dx, y + dy
        x, y, dx, dy = x + share * dx, y + share * dy, dx - share * dx, dy - share * dy
        into = (dx * normal_x + dy * normal_y) * (1 + 1e-6)  # a hair more, so as not to meet the same thing again
        dx, dy = dx - into * normal_x, dy - into * normal_y
        if body.since == 0:  # after a bounce, the straight path is not the one that the velocity belongs to
            speed = max(body.vx * normal_x + body.vy * normal_y, 0.0) * (1 + body.restitution)
            body.vx, body.vy = body.vx - speed * normal_x, body.vy - speed * normal_y
    return x, y


@inline
def _settle(walls: Walls, x: float, y: float, r: float) -> Point:
    """Lift a circle off the walls, unless it is wedged and that would throw it far."""
    if is_clear(walls, x, y, r):
        return x, y
    new_x, new_y = confine(walls, x, y, r)
    clearance = nearest_wall(walls, x, y).clearance
    wedged = walls.kind == POLYGON and clearance > _BURIED * r and math.hypot(new_x - x, new_y - y) > _BURIED * r
    return (x, y) if wedged else (new_x, new_y)


@direct_kernel
def guard(scene: Scene, pins: Obstacles, suspects: Ints, count: int, ends: Floats) -> None:
    """Cut short the ways of the first `count` suspects."""
    for k in range(count):
        slot = suspects[k]
        row = scene.pairs.order[slot]
        x, y, r = scene.circles.xy[row, 0], scene.circles.xy[row, 1], scene.circles.r[row]
        end = ends[slot, X], ends[slot, Y]
        if is_clear(scene.walls, x, y, 0.0):  # one that starts outside takes the shortest way in
            end = _slide(scene, pins, slot, Path(x, y, end[0] - x, end[1] - y, r))
        ends[slot, X], ends[slot, Y] = _settle(scene.walls, end[0], end[1], r)


@direct_kernel
def free_share(obstacles: Obstacles, walls: Walls, circles: Circles, row: int, dx: float, dy: float) -> float:
    """How much of a straight move a circle can make before it touches anything."""
    path = Path(circles.xy[row, 0], circles.xy[row, 1], dx, dy, circles.r[row])
    share = min(cast(obstacles, walls, circles, row, path, 0.0).share, 1.0)
    for wall in range(4 if walls.kind != POLYGON else 0):
        share = min(share, approach_wall(walls, wall, path).share)
    return share
