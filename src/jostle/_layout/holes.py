"""Move circles that pushing cannot free into a nearby hole."""

import math
from typing import NamedTuple

import numpy as np

from jostle._containers.walls import POLYGON, Walls, clearance_range, confine, is_clear
from jostle._geometry import EPSILON, GOLDEN_ANGLE, nearest_image, wrapped
from jostle._jit import inline, int64, kernel, subroutine
from jostle._layout.crowd import Crowd, is_inside
from jostle._neighbours.board import Board, blocked, lift, neighbours, put_down
from jostle._neighbours.grid import R, X, Y
from jostle._types import Floats, Ints, Point

_CLEAR = 1e-4  # radii between a circle put in a hole and its new neighbours
_NUDGES = 3  # tries at sliding from each probe into a hole
_FAR_LARGER, _LEEWAY = 8, 0.15  # specks soon line such a circle's rim, so later probes aim up to this share beyond it
_SWINGS, _COSINE, _SINE = 7, math.cos(math.tau / 7), math.sin(math.tau / 7)
_WORTH_A_MOVE = 0.8  # of the burden at a nearer place
_INLAND = 7  # radii from a shore, at most
USUAL_PROBES = 600  # of a search through a whole container
MOST_BLOCKERS = 6  # a place with so many is not worth weighing
_BATCH = 500_000  # probes, at most, between chances to hear Ctrl-C


class Search(NamedTuple):
    """A spiral of probes, which covers the ground evenly at first and then widens by a fixed share each time."""

    even_probes: int
    probes: int
    widening: float
    settle_for_less: bool  # with no hole in reach, take the spot with least to shove aside, and go on
    farthest: float = math.inf
    hasty: bool = False  # from under a far larger circle, search round the nearest part of its rim, in long steps
    landings: int = 0  # probes of the shores, for when the spiral has found nothing among far islands
    stride: float = 1.0  # radii between the first probes


NEARBY = Search(20, 28, 1.15, True)
_ANYWHERE = Search(24, 20_000, 1.04, False)  # reaches past every circle, so on the open plane it cannot fail


def through_container(probes: int) -> Search:
    """More probes make it finer, but it always widens some e**9 times."""
    return Search(24, probes, 1 + 9 / probes, False, landings=probes // 4)


def offenders(crowd: Crowd, board: Board) -> Ints:
    """The free circles that overlap another or a wall, by the exact test."""
    return np.flatnonzero(blocked(board, crowd.give > 0) | crowd.outside())


@inline
def on_spiral(x: float, y: float, radius: float, turns: int) -> Point:
    return x + radius * math.cos(GOLDEN_ANGLE * turns), y + radius * math.sin(GOLDEN_ANGLE * turns)


@inline
def _folded_in(walls: Walls, x: float, y: float, radius: float) -> Point:
    """A spiral that has outgrown the container would probe only its rim, so it is wrapped back over all of it."""
    xmin, ymin, xmax, ymax = walls.bounds
    if radius <= max(xmax - xmin, ymax - ymin):
        return x, y
    return xmin + wrapped(x - xmin, xmax - xmin), ymin + wrapped(y - ymin, ymax - ymin)


@inline
def _ashore(walls: Walls, x: float, y: float, dx: float, dy: float, r: float) -> tuple[float, float, bool]:
    """Swing the offset of a probe round until it is near some place wide enough for the circle, and say if it is."""
    radius = math.sqrt(dx * dx + dy * dy)
    for _ in range(_SWINGS):
        at_x, at_y = _folded_in(walls, x + dx, y + dy, radius)
        if clearance_range(walls, at_x, at_y)[1] > r / 2:
            return at_x, at_y, True
        dx, dy = _COSINE * dx - _SINE * dy, _SINE * dx + _COSINE * dy
    return x, y, False


@inline
def next_radius(search: Search, probe: int, radius: float, step: float) -> float:
    return step * math.sqrt(probe + 1) if probe < search.even_probes else radius * search.widening


@inline
def depth_in(board: Board, i: int, x: float, y: float, j: int) -> float:
    """How far circle i would overlap circle j at (x, y)."""
    dx, dy = nearest_image(x - board.disks[j, X], y - board.disks[j, Y], board.period)
    return board.disks[i, R] + board.disks[j, R] + board.gap - math.sqrt(dx * dx + dy * dy)


@subroutine
def _nudged(board: Board, i: int, x: float, y: float, near: Ints, found: int, leeway: float) -> tuple[float, float]:
    """Where a circle touches its two largest blockers, or else just clears the largest, with `leeway` if it is vast."""
    disks, a, b = board.disks, near[0], near[min(found - 1, 1)]
    spare = board.gap + _CLEAR * (disks[i, R] + 1e-6 * disks[a, R] + board.gap) + 4 * EPSILON * (abs(x) + abs(y))
    reach_a, reach_b = disks[i, R] + disks[a, R] + spare, disks[i, R] + disks[b, R] + spare
    reach_a += leeway * max(disks[a, R] - _FAR_LARGER * (disks[i, R] + board.gap / 2), 0.0)
    from_x, from_y = nearest_image(x - disks[a, X], y - disks[a, Y], board.period)
    apart_x, apart_y = nearest_image(disks[b, X] - disks[a, X], disks[b, Y] - disks[a, Y], board.period)
    apart, distance = math.sqrt(apart_x * apart_x + apart_y * apart_y), math.sqrt(from_x * from_x + from_y * from_y)
    if distance == 0:
        return x + reach_a, y
    out_x, out_y = from_x * (reach_a / distance), from_y * (reach_a / distance)
    still_blocked = (out_x - apart_x) * (out_x - apart_x) + (out_y - apart_y) * (out_y - apart_y) < reach_b * reach_b
    if still_blocked and apart > abs(reach_a - reach_b):
        along = (apart + (reach_a - reach_b) * (reach_a + reach_b) / apart) / 2
        aside = math.copysign(
            math.sqrt(max(reach_a * reach_a - along * along, 0.0)), apart_x * from_y - apart_y * from_x
        )
        out_x, out_y = (along * apart_x - aside * apart_y) / apart, (along * apart_y + aside * apart_x) / apart
    return x + (out_x - from_x), y + (out_y - from_y)


@subroutine
def _burden(board: Board, give: Floats, i: int, x: float, y: float, near: Ints, found: int) -> float:
    """How hard it is to shove the blockers aside: their depths, with those of heavy circles counting for more."""
    total = 0.0
    for k in range(found):
        total += max(depth_in(board, i, x, y, near[k]), 1e-300) * give[i] / (give[near[k]] + give[i] / 16)
    return total if found < len(near) else math.inf


@subroutine
def slide_into_hole(
    board: Board, give: Floats, walls: Walls | None, i: int, x: float, y: float, near: Ints, leeway: float
) -> tuple[float, float, float]:
    """Nudge a lifted circle from (x, y) out of what blocks it. Returns its best place and burden; 0 is free."""
    best, r = (x, y, math.inf), board.disks[i, R]
    for nudge in range(_NUDGES):
        was_inside = True
        if walls is not None and not is_clear(walls, x, y, r * (1 + 1e-9)):
            (x, y), was_inside = confine(walls, x, y, r), False
        x, y = wrapped(x, board.period[0]), wrapped(y, board.period[1])
        found = neighbours(board, x, y, r, near)
        burden = _burden(board, give, i, x, y, near, found)
        if burden < best[2] and (was_inside or is_inside(walls, x, y, r)):
            best = x, y, burden
        if found == 0 or (found > 3 and nudge):  # or hemmed in
            break
        x, y = _nudged(board, i, x, y, near, found, leeway)
    return best


@subroutine
def _overseas(
    board: Board, give: Floats, walls: Walls, i: int, xy: Floats, landings: int, near: Ints
) -> tuple[float, float, float]:
    """Go inland from edges all over a polygon. Returns the nearest place of least burden, and that burden."""
    (xmin, ymin, xmax, ymax), edges = walls.bounds, walls.edges
    best, nearest = (0.0, 0.0, math.inf), math.inf
    if walls.kind != POLYGON or walls.perimeter > xmax - xmin + ymax - ymin:  # only far islands have so little shore
        return best
    for landing in range(i, i + landings):
        edge = int64(landing * GOLDEN_ANGLE / math.tau % 1 * len(edges))
        inland = board.disks[i, R] * (1 + landing % _INLAND)
        x, y = edges[edge, 0] + inland * edges[edge, 4], edges[edge, 1] + inland * edges[edge, 5]
        distance = math.hypot(x - xy[i, 0], y - xy[i, 1])
        if best[2] > 0 or distance < nearest:
            x, y, burden = slide_into_hole(board, give, walls, i, x, y, near, 0.0)
            if burden < best[2] or burden == 0:
                best, nearest = (x, y, burden), distance
    return best


@subroutine
def find_hole(
    board: Board, give: Floats, walls: Walls | None, i: int, xy: Floats, search: Search, near: Ints
) -> tuple[float, float, float, int]:
    """A place near its own for a circle that is off the board, its burden (0 if it is free), and the probes spent."""
    start_x, start_y, step = xy[i, 0], xy[i, 1], search.stride * (board.disks[i, R] + board.gap / 2)
    best_x, best_y, least, radius = start_x, start_y, math.inf, 0.0
    for probe in range(search.probes):
        if radius > search.farthest:
            break
        dx, dy = on_spiral(0.0, 0.0, radius, probe + i)
        x, y = start_x + dx, start_y + dy
        if walls is not None and probe:
            x, y, is_ashore = _ashore(walls, start_x, start_y, dx, dy, board.disks[i, R])
            if not is_ashore:
                radius = next_radius(search, probe, radius, step)
                continue
        leeway = search.hasty * _LEEWAY * min(probe / 10, 1.0) * ((i + probe) * GOLDEN_ANGLE % 1)
        x, y, burden = slide_into_hole(board, give, walls, i, x, y, near, leeway)
        if burden == 0:
            return x, y, 0.0, probe + 1
        if search.settle_for_less and burden < _WORTH_A_MOVE * least:
            best_x, best_y, least = x, y, burden
        if probe == 0 and neighbours(board, start_x, start_y, board.disks[i, R], near[:1]):
            blocker = board.disks[near[0], R]
            if search.hasty and burden < math.inf and blocker > 4 * step:
                start_x, start_y, step = x, y, max(3 * step, blocker / 6)
            step = max(step, blocker / 16)
        radius = next_radius(search, probe, radius, step)
    if walls is not None and search.landings:
        x, y, burden = _overseas(board, give, walls, i, xy, search.landings, near)
        if burden == 0 or (search.settle_for_less and burden < _WORTH_A_MOVE * least):
            best_x, best_y, least = x, y, burden
    return best_x, best_y, least, search.probes


@kernel
def _rehouse(
    board: Board, give: Floats, walls: Walls | None, rows: Ints, search: Search, near: Ints, xy: Floats
) -> int:
    homeless = 0
    for k in range(len(rows)):
        i = int64(rows[k])
        lift(board, i)
        xy[i, 0], xy[i, 1], burden, _ = find_hole(board, give, walls, i, xy, search, near)
        put_down(board, i, xy[i, 0], xy[i, 1])
        homeless += burden > 0
        if homeless and not search.settle_for_less:
            break
    return homeless


def rehouse(crowd: Crowd, board: Board, rows: Ints, search: Search) -> int:
    """Move each of these circles, on the board too, to the first hole found. Returns how many found none."""
    near, homeless, batch = np.empty(MOST_BLOCKERS, np.int32), 0, _BATCH // search.probes
    for start in range(0, len(rows), batch):
        homeless += _rehouse(board, crowd.give, crowd.walls, rows[start : start + batch], search, near, crowd.xy)
        if homeless and not search.settle_for_less:
            break
    return homeless


def evict(crowd: Crowd, board: Board, rows: Ints, bounded: bool) -> bool:
    """Move these circles to holes however far, lightest first. Says whether all found one, as they do if unbounded."""
    rows = rows[crowd.give[rows].argsort(kind="stable")[::-1]]
    return not rehouse(crowd, board, rows, through_container(USUAL_PROBES) if bounded else _ANYWHERE)
