"""Whatever the solver left undone, no circle ends a step beyond a wall or a pinned circle."""

import math
from itertools import pairwise

import numpy as np

from jostle._containers.tree import boxes_along
from jostle._containers.walls import POLYGON, Walls, confine, is_clear, nearest_wall
from jostle._geometry import nearest_image
from jostle._jit import inline, int64, subroutine
from jostle._live.approach import NEVER, Approach, Path, approach_edge, entry
from jostle._live.direct import direct_kernel
from jostle._live.obstacles import (
    BLOWS,
    NO_BLOWS,
    PASSED,
    SPENT,
    STINT,
    STRAYS,
    Obstacles,
    for_a_task,
    search_along,
    with_tree,
)
from jostle._live.state import Circles, Scene, rows_meet
from jostle._neighbours.grid import X, Y
from jostle._threads import run_all, share_count
from jostle._types import Floats, Ints, Mask, Point

# In radii of the smaller circle.
_GIVE = 0.1  # how far a circle may be pressed into a pin before the guard stops it
_BURIED = 0.5  # one that starts deeper than this was put there, and is free to find its way out
_SLIDES = 3  # how many obstacles a circle may slide along in one step
_MOST_PIECES = 1024  # of one path; only a path many times round a periodic plane has more
_TREE, _TREE_PER_PIN = 40_000, 400  # building one costs as much as passing over so many pins
_MOST_PASSED = 10 * STINT
_NOTED = 1024  # blows, after which it returns to have them taken down

WALL = -1  # in place of a row

type _Ending = tuple[Point, Point]  # a place and a velocity
type _Meeting = tuple[Approach, int]  # with a row, or with WALL


@inline
def _first_circle(obstacles: Obstacles, circles: Circles, row: int, path: Path) -> _Meeting:
    grid, first, whom = obstacles.grid, Approach(NEVER, 0.0, 0.0, 0.0), WALL
    r, middle_x, middle_y = path.r + grid.gap / 2, path.x + path.dx / 2, path.y + path.dy / 2
    found = search_along(obstacles, (middle_x, middle_y), (path.dx / 2, path.dy / 2), r)
    for k in range(found + obstacles.tally[STRAYS]):
        other = int64(grid.order[obstacles.near[k]]) if k < found else obstacles.strays[k - found]
        x, y = nearest_image(circles.xy[other, 0] - middle_x, circles.xy[other, 1] - middle_y, grid.period)
        other_r = circles.r[other] + grid.gap / 2
        x, y, reach, least = x + path.dx / 2, y + path.dy / 2, r + other_r, min(r, other_r)
        is_ahead = (x * path.dx + y * path.dy > 0) & (x * x + y * y > (reach - _BURIED * least) ** 2)
        share = entry(x, y, path.dx, path.dy, reach - _GIVE * least) if is_ahead else NEVER
        is_first = share <= 1 and (share, other) < (first.share, whom)  # whichever way they were searched
        if is_first and circles.pinned[other] and rows_meet(circles, row, other):
            x, y = x - share * path.dx, y - share * path.dy
            first, whom = Approach(share, 0.0, x / math.hypot(x, y), y / math.hypot(x, y)), other
    return first, whom


@inline
def _first_edge(walls: Walls, near: Ints, path: Path) -> Approach:
    first, half = Approach(NEVER, 0.0, 0.0, 0.0), (path.dx / 2, path.dy / 2)
    for k in range(boxes_along(walls.tree, (path.x + half[0], path.y + half[1]), half, path.r, near)):
        met = approach_edge(walls.edges, near[k], path)
        if met.share < first.share:
            first = met
    return first


@subroutine
def _cast(obstacles: Obstacles, walls: Walls, circles: Circles, row: int, path: Path) -> _Meeting:
    """The first obstacle or polygon edge that a circle runs more than _GIVE radii into.

    The path is searched in pieces that double in length, so the cost follows the distance to the hit.
    """
    length, period = math.hypot(path.dx, path.dy), min(obstacles.grid.period)
    start, piece = 0.0, 2 * path.r / length
    for _ in range(_MOST_PIECES):
        piece = min(piece, 1 - start, period / 8 / length if period else 1.0)
        part = Path(path.x + start * path.dx, path.y + start * path.dy, piece * path.dx, piece * path.dy, path.r)
        met, whom = _first_circle(obstacles, circles, row, part)
        if walls.kind == POLYGON:
            edge = _first_edge(walls, obstacles.near, Path(part.x, part.y, part.dx, part.dy, path.r * (1 - _GIVE / 2)))
            met, whom = (edge, WALL) if edge.share < met.share else (met, whom)
        if met.share <= 1:
            return Approach(start + met.share * piece, 0.0, met.normal_x, met.normal_y), whom
        if piece >= 1 - start:
            return met, whom
        start, piece = start + piece, 2 * piece
    return Approach(start, 0.0, 0.0, 0.0), WALL


@inline
def _slide(pins: Obstacles, walls: Walls, circles: Circles, row: int, path: Path, velocity: Point) -> _Ending:
    """Follow a path as far as obstacles allow. It bounces off them with its velocity, and with none it slides."""
    (x, y, dx, dy, r), (vx, vy) = path, velocity
    for _ in range(_SLIDES):
        if dx * dx + dy * dy == 0:
            break
        (share, _gap, normal_x, normal_y), whom = _cast(pins, walls, circles, row, Path(x, y, dx, dy, r))
        if share > 1:
            return (x + dx, y + dy), (vx, vy)
        x, y, dx, dy = x + share * dx, y + share * dy, dx - share * dx, dy - share * dy
        speed = max(vx * normal_x + vy * normal_y, 0.0) * (1 + circles.restitution[row])
        rebound = circles.restitution[row] * (speed > 0) + 1e-6  # a hair more, so as not to meet the same thing again
        into = (dx * normal_x + dy * normal_y) * (1 + rebound)
        dx, dy = dx - into * normal_x, dy - into * normal_y
        vx, vy = vx - speed * normal_x, vy - speed * normal_y
        if walls.kind != POLYGON and not is_clear(walls, x + dx, y + dy, r):  # or it might go round a fence's end
            end_x, end_y = confine(walls, x + dx, y + dy, r)
            dx, dy = end_x - x, end_y - y
        if speed > 0 and pins.tally[BLOWS] < len(pins.blows):
            blow = pins.blows[pins.tally[BLOWS]]
            blow[0], blow[1], blow[2] = row, whom, speed * circles.mass[row]
            pins.tally[BLOWS] += 1
    return (x, y), (vx, vy)


@inline
def _settle(walls: Walls, x: float, y: float, r: float) -> Point:
    """Lift a circle off the walls, unless it is wedged and that would throw it far."""
    if is_clear(walls, x, y, r):
        return x, y
    new_x, new_y = confine(walls, x, y, r)
    clearance = nearest_wall(walls, x, y).clearance
    wedged = walls.kind == POLYGON and clearance > _BURIED * r and math.hypot(new_x - x, new_y - y) > _BURIED * r
    return (x, y) if wedged else (new_x, new_y)


@inline
def guarded(
    pins: Obstacles, walls: Walls, circles: Circles, row: int, start: Point, end: Point, velocity: Point
) -> _Ending:
    """Where a circle ends that heads straight from `start` to `end`, and its velocity then."""
    (x, y), r = start, circles.r[row]
    if is_clear(walls, x, y, 0.0):  # one that starts outside takes the shortest way in
        end, velocity = _slide(pins, walls, circles, row, Path(x, y, end[0] - x, end[1] - y, r), velocity)
    return _settle(walls, end[0], end[1], r), velocity


@inline
def _is_open(pins: Obstacles, scene: Scene, row: int, start: Point, end: Point) -> bool:
    path = Path(start[0], start[1], end[0] - start[0], end[1] - start[1], scene.circles.r[row])
    if not (is_clear(scene.walls, *start, 0.0) and is_clear(scene.walls, *end, path.r * (1 - _GIVE))):
        return False
    return path.dx * path.dx + path.dy * path.dy == 0 or _cast(pins, scene.walls, scene.circles, row, path)[0].share > 1


def guard(scene: Scene, pins: Obstacles, suspects: Mask, count: int, ends: Floats) -> tuple[Floats, Obstacles]:
    """Cut short the ways of the `count` suspects. Returns their blows, and the pins, which may have gained a tree."""

    def stint(span: tuple[int, int]) -> tuple[int, int, Obstacles]:
        own = for_a_task(pins, min(_SLIDES * count, _NOTED))
        return _guard(scene, own, suspects, ends, most_passed, *span), span[1], own

    shares, blows = share_count(8 * count), []  # a cast is some eight times the usual work for a circle
    spans = list(pairwise(len(ends) * share // shares for share in range(shares + 1)))
    passed, worth_a_tree = 0, _TREE_PER_PIN * len(pins.grid.order) + _TREE
    most_passed = min(worth_a_tree // shares, _MOST_PASSED)
    while spans:
        if passed > worth_a_tree and not len(pins.tree):
            pins = with_tree(pins)
        stints = run_all(stint, spans)
        spans = [(start, stop) for start, stop, _ in stints if start < stop]
        blows += [own.blows[: own.tally[BLOWS]] for _, _, own in stints if own.tally[BLOWS]]
        passed += sum(own.tally[PASSED] for _, _, own in stints)
    return np.concatenate(blows) if blows else NO_BLOWS, pins


@direct_kernel
def _guard(scene: Scene, pins: Obstacles, suspects: Mask, ends: Floats, most_passed: int, start: int, stop: int) -> int:
    """Returns the first slot not done."""
    for slot in range(start, stop):
        if not suspects[slot]:
            continue
        is_tired = pins.tally[SPENT] > STINT or pins.tally[PASSED] > most_passed
        if is_tired or pins.tally[BLOWS] + _SLIDES > len(pins.blows):
            return slot
        row, body = int64(scene.pairs.order[slot]), scene.bodies[slot]
        origin = scene.circles.xy[row, 0], scene.circles.xy[row, 1]
        last_bounce = body.x + body.vx * body.since, body.y + body.vy * body.since
        # Only the way from the last bounce is the one that the velocity belongs to.
        is_straight = body.since == 0 or _is_open(pins, scene, row, origin, last_bounce)
        way = last_bounce if is_straight and body.since else origin, (ends[slot, X], ends[slot, Y])
        velocity = (body.vx, body.vy) if is_straight else (0.0, 0.0)
        (ends[slot, X], ends[slot, Y]), velocity = guarded(pins, scene.walls, scene.circles, row, *way, velocity)
        if is_straight:
            body.vx, body.vy = velocity
    return stop
