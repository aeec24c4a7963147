"""Whatever the solver left undone, no circle ends a step beyond a wall or a pinned circle."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from jostle._containers.tree import edges_near
from jostle._containers.walls import POLYGON, Walls, confine, is_clear, nearest_wall
from jostle._geometry import nearest_image
from jostle._jit import inline, int64, subroutine, uint64
from jostle._live.approach import NEVER, Approach, Path, approach_edge, entry
from jostle._live.candidates import Candidates
from jostle._live.direct import direct_kernel
from jostle._live.state import NO_ROWS, Bodies, Circles, Scene, rows_meet
from jostle._live.sweeps import NEAR_PIN, PINNED, Berths
from jostle._neighbours.grid import Grid, R, X, Y, build_grid
from jostle._neighbours.nearby import gather
from jostle._threads import run_all, run_ranges, share_count
from jostle._types import Floats, Ints, Mask, Point

# In radii of the smaller circle.
_GIVE = 0.1  # how far a circle may be pressed into a pin before the guard stops it
_BURIED = 0.5  # one that starts deeper than this was put there, and is free to find its way out
_SLIDES = 3  # how many obstacles a circle may slide along in one step
_MOST_PIECES = 1024  # of one path; only a path many times round a periodic plane has more
_STACK = 64  # pins in one cell
SEARCH_COST = 20  # answers: what a search costs beyond those that it gives
STINT = 3_000_000  # answers in one kernel, so that Ctrl-C is heard; only a vast stack gives more
_NOTED = 1024  # blows, after which it returns to have them taken down

SPENT, STRAYS, _BLOWS = range(3)  # the cost of the searches so far, and the rows in use of `strays` and of `blows`
WALL = -1  # in place of a row
NO_BLOWS = np.empty((0, 3))

type _Ending = tuple[Point, Point]  # a place and a velocity
type _Meeting = tuple[Approach, int]  # with a row, or with WALL


class Obstacles(NamedTuple):
    """Circles that others are cast against."""

    grid: Grid  # its order holds rows of the world, and its radii include half the gap
    bounds: tuple[float, float, float, float]  # of them all
    near: Ints  # room for the answers of searches
    strays: Ints  # room for the rows that have been dragged from where the grid has them
    blows: Floats  # room to note, for each: a circle's row, the row that stopped it or WALL, and the impulse
    tally: Ints  # of SPENT, STRAYS and _BLOWS


def obstacles_of(
    circles: Circles, rows: Ints, gap: float, period: Point, walls: Walls, restless: Ints = NO_ROWS
) -> Obstacles:
    """Of these rows, the `restless` ones may yet be dragged."""
    grid = _grid_of(circles, rows, gap, period)
    if len(rows) > _STACK and np.diff(grid.starts).max() > _STACK:
        distinct = _without_repeats(circles, np.setdiff1d(rows, restless))
        grid = _grid_of(circles, np.append(distinct, restless), gap, period)
    near = np.empty(max(len(rows) * (4 if period[0] else 1), len(walls.edges)) + 1, np.int32)
    return Obstacles(grid, _bounds(grid), near, np.empty(len(restless), np.int64), NO_BLOWS, np.zeros(3, np.int64))


def with_rows(obstacles: Obstacles, row_now: Ints) -> Obstacles:
    """After other circles were removed."""
    return Obstacles(Grid(row_now.take(obstacles.grid.order), *obstacles.grid[1:]), *obstacles[1:])


def _grid_of(circles: Circles, rows: Ints, gap: float, period: Point) -> Grid:
    grid = build_grid(circles.xy.take(rows, axis=0), circles.r[rows] + gap / 2, 0.0, period)
    return grid._replace(order=rows.astype(np.int32).take(grid.order), gap=gap)


def _without_repeats(circles: Circles, rows: Ints) -> Ints:
    """The largest of the rows with one centre and the same layers. Every cast near a stack would meet them all."""
    rows = rows[np.argsort(-circles.r[rows], kind="stable")]
    keys = np.array([*circles.xy[rows].T, circles.layer[rows], circles.mask[rows]])
    order = np.lexsort(keys)
    keys = keys[:, order]
    return rows[order[(np.diff(keys, prepend=math.nan) != 0).any(axis=0)]]


@direct_kernel
def _bounds(grid: Grid) -> tuple[float, float, float, float]:
    if grid.period[0] > 0:
        return -math.inf, -math.inf, math.inf, math.inf
    xmin = ymin = math.inf
    xmax = ymax = -math.inf
    for k in range(len(grid.order)):
        x, y, r = grid.disks[k, X], grid.disks[k, Y], grid.disks[k, R]
        xmin, ymin, xmax, ymax = min(xmin, x - r), min(ymin, y - r), max(xmax, x + r), max(ymax, y + r)
    return xmin, ymin, xmax, ymax


@inline
def search(obstacles: Obstacles, x: float, y: float, reach: float, out: Ints) -> int:
    """As `gather`, and quick where no obstacle is about."""
    xmin, ymin, xmax, ymax = obstacles.bounds
    if max(max(xmin - x, x - xmax), max(ymin - y, y - ymax)) > reach:
        return 0
    return gather(obstacles.grid, x, y, reach, out)


def still_hold(pins: Obstacles | None, pinned: int, berths: Berths, bodies: Bodies, astray: Mask) -> bool:
    """Whether they are the `pinned` circles of today. If repeats were left out, the layers may have parted since."""
    is_changed = _has_new_pins(berths, bodies, astray)  # first, to load its kernel
    return not is_changed and pins is not None and len(pins.grid.order) == pinned


@direct_kernel
def _has_new_pins(berths: Berths, bodies: Bodies, astray: Mask) -> bool:
    """Whether any circle that needs a new berth was a pin, or is."""
    found = False
    for slot in range(len(astray)):
        if astray[slot]:
            found |= (berths.flags[slot] >= PINNED) | (bodies[slot].weight == 0)
    return found


def flag_near_pins(pins: Obstacles, listed: Candidates) -> None:
    """The list tells which berths touch a pin. Where it is only a sample, each berth is searched as well."""
    _flag_paired(listed.pairs.slots, listed.zoning.circle_pairs, listed.berths.flags)
    unsure = 0 if listed.grid else len(listed.slot_of)  # even with none, to load the kernel before a game needs it
    run_ranges(lambda start, stop: _flag_found(pins, listed.berths, np.empty(1, np.int32), start, stop), unsure)


@direct_kernel
def _flag_paired(slots: Ints, circle_pairs: int, flags: Ints) -> None:
    for pair in range(uint64(circle_pairs)):
        a, b = slots[pair, 0], slots[pair, 1]
        if (flags[a] ^ flags[b]) & PINNED:
            flags[b if flags[a] & PINNED else a] |= NEAR_PIN


@direct_kernel
def _flag_found(pins: Obstacles, berths: Berths, one: Ints, start: int, stop: int) -> None:
    disks, flags = berths
    for slot in range(uint64(start), uint64(stop)):
        if not flags[slot] & (PINNED | NEAR_PIN):
            flags[slot] |= NEAR_PIN * search(pins, disks[slot, X], disks[slot, Y], disks[slot, R], one)


@inline
def _first_circle(obstacles: Obstacles, circles: Circles, row: int, path: Path) -> _Meeting:
    grid, first, whom = obstacles.grid, Approach(NEVER, 0.0, 0.0, 0.0), WALL
    r, middle_x, middle_y = path.r + grid.gap / 2, path.x + path.dx / 2, path.y + path.dy / 2
    span = r + math.hypot(path.dx, path.dy) / 2
    found = search(obstacles, middle_x, middle_y, span, obstacles.near)
    obstacles.tally[SPENT] += found + SEARCH_COST
    for k in range(found + obstacles.tally[STRAYS]):
        other = int64(grid.order[obstacles.near[k]]) if k < found else obstacles.strays[k - found]
        x, y = nearest_image(circles.xy[other, 0] - middle_x, circles.xy[other, 1] - middle_y, grid.period)
        other_r = circles.r[other] + grid.gap / 2
        if max(abs(x), abs(y)) > span + other_r or not (circles.pinned[other] and rows_meet(circles, row, other)):
            continue
        x, y, reach, least = x + path.dx / 2, y + path.dy / 2, r + other_r, min(r, other_r)
        share = entry(x, y, path.dx, path.dy, reach - _GIVE * least)
        if share <= min(first.share, 1.0) and math.hypot(x, y) > reach - _BURIED * least:
            x, y = x - share * path.dx, y - share * path.dy
            first, whom = Approach(share, 0.0, x / math.hypot(x, y), y / math.hypot(x, y)), other
    return first, whom


@inline
def _first_edge(walls: Walls, near: Ints, path: Path) -> Approach:
    first = Approach(NEVER, 0.0, 0.0, 0.0)
    reach = path.r + math.hypot(path.dx, path.dy) / 2
    for k in range(edges_near(walls.tree, path.x + path.dx / 2, path.y + path.dy / 2, reach, near)):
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
    """Follow a path as far as obstacles allow, sliding along them. The velocity bounces off each."""
    (x, y, dx, dy, r), (vx, vy) = path, velocity
    for _ in range(_SLIDES):
        if dx * dx + dy * dy == 0:
            break
        (share, _gap, normal_x, normal_y), whom = _cast(pins, walls, circles, row, Path(x, y, dx, dy, r))
        if share > 1:
            return (x + dx, y + dy), (vx, vy)
        x, y, dx, dy = x + share * dx, y + share * dy, dx - share * dx, dy - share * dy
        into = (dx * normal_x + dy * normal_y) * (1 + 1e-6)  # a hair more, so as not to meet the same thing again
        dx, dy = dx - into * normal_x, dy - into * normal_y
        speed = max(vx * normal_x + vy * normal_y, 0.0) * (1 + circles.restitution[row])
        vx, vy = vx - speed * normal_x, vy - speed * normal_y
        if speed > 0 and pins.tally[_BLOWS] < len(pins.blows):
            blow = pins.blows[pins.tally[_BLOWS]]
            blow[0], blow[1], blow[2] = row, whom, speed * circles.mass[row]
            pins.tally[_BLOWS] += 1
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


def guard(scene: Scene, pins: Obstacles, suspects: Mask, count: int, ends: Floats) -> Floats:
    """Cut short the ways of the `count` suspects. Returns the blows that they took."""

    def stint(span: tuple[int, int]) -> tuple[int, int, Floats]:
        blows = np.empty((min(_SLIDES * count, _NOTED), 3))
        own = Obstacles(pins.grid, pins.bounds, np.empty_like(pins.near), NO_ROWS, blows, np.zeros(3, np.int64))
        return _guard(scene, own, suspects, ends, *span), span[1], blows[: own.tally[_BLOWS]]

    shares, blows = share_count(8 * count), []  # a cast is some eight times the usual work for a circle
    spans = list(pairwise(len(ends) * share // shares for share in range(shares + 1)))
    while spans:
        stints = run_all(stint, spans)
        spans = [(start, stop) for start, stop, _ in stints if start < stop]
        blows += [taken for _, _, taken in stints if len(taken)]
    return np.concatenate(blows) if blows else NO_BLOWS


@direct_kernel
def _guard(scene: Scene, pins: Obstacles, suspects: Mask, ends: Floats, start: int, stop: int) -> int:
    """Returns the first slot not done."""
    for slot in range(start, stop):
        if not suspects[slot]:
            continue
        if pins.tally[SPENT] > STINT or pins.tally[_BLOWS] + _SLIDES > len(pins.blows):
            return slot
        row, body = int64(scene.pairs.order[slot]), scene.bodies[slot]
        way = (scene.circles.xy[row, 0], scene.circles.xy[row, 1]), (ends[slot, X], ends[slot, Y])
        is_straight = body.since == 0  # after a bounce, this way is not the one that the velocity belongs to
        velocity = (body.vx, body.vy) if is_straight else (0.0, 0.0)
        (ends[slot, X], ends[slot, Y]), velocity = guarded(pins, scene.walls, scene.circles, row, *way, velocity)
        if is_straight:
            body.vx, body.vy = velocity
    return stop
