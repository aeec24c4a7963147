"""When and where a circle that moves in a straight line meets another, or a wall.

The answer includes a half-plane that the circle starts in and must stay in. Its normal is taken where the two meet
or, if they miss, where they pass nearest, so that a near miss is not deflected.
"""

import math
from typing import NamedTuple

from jostle._containers.walls import BOX, DISK, Walls, offset_from_edge
from jostle._geometry import nearest_image, tie_direction
from jostle._jit import inline, subroutine
from jostle._live.state import Bodies, Rules, Scene
from jostle._types import Floats

NEVER = math.inf

# How many radii beyond its end a face still holds.
_ROUNDING = 1e-6
_ON_A_CURVE, _SHORT = 0.35, 0.1  # for an edge under so many radii long, since a sample may leave its neighbours out
_IN_A_HOLLOW = 4.0  # more, times the sine of half the turn, since a circle may slide there along the other face


class Path(NamedTuple):
    """A circle that goes from (x, y) to (x + dx, y + dy)."""

    x: float
    y: float
    dx: float
    dy: float
    r: float


class Approach(NamedTuple):
    share: float  # how much of the path lies before the meeting, or NEVER
    gap: float  # how far the start is from the edge of the half-plane; negative if they overlap
    normal_x: float  # a unit vector from the circle towards what it meets
    normal_y: float


@inline
def entry(x: float, y: float, dx: float, dy: float, reach: float) -> float:
    """The least s >= 0 at which s (dx, dy) is within `reach` of (x, y) and getting nearer, or NEVER."""
    closing, length = x * dx + y * dy, dx * dx + dy * dy
    aside = (x * dy - y * dx) / math.sqrt(length)
    inside = reach * reach - aside * aside
    if closing > 0 and inside > 0:
        return max(closing / length - math.sqrt(inside / length), 0.0)
    return NEVER


@subroutine
def _passing(x: float, y: float, dx: float, dy: float, reach: float) -> Approach:
    """A circle that moves by (dx, dy), and another at (x, y) from it that it does not overlap and is nearing."""
    share = entry(x, y, dx, dy, reach)
    nearest = min(min(share, (x * dx + y * dy) / (dx * dx + dy * dy)), 1.0)
    normal_x, normal_y = x - nearest * dx, y - nearest * dy
    scale = 1 / math.sqrt(normal_x * normal_x + normal_y * normal_y)
    normal_x, normal_y = normal_x * scale, normal_y * scale
    return Approach(share if share <= 1 else NEVER, max(x * normal_x + y * normal_y - reach, 0.0), normal_x, normal_y)


@inline
def relative_path(bodies: Bodies, rules: Rules, a: int, b: int) -> Path:
    """Slot b's place as seen from a, at the last bounce of either; a's way from then on, as b sees it; their reach."""
    first, second = bodies[a], bodies[b]
    since, vx, vy = max(first.since, second.since), first.vx - second.vx, first.vy - second.vy
    x, y = nearest_image(second.x - first.x - vx * since, second.y - first.y - vy * since, rules.period)
    return Path(x, y, vx * (rules.dt - since), vy * (rules.dt - since), first.r + second.r)


@inline
def meeting_share(way: Path) -> float:
    """How much of a relative path lies before the meeting. Over 1 if there is none."""
    x, y, dx, dy, reach = way
    if max(x * x + y * y - reach * reach, 0.0) >= 2 * (x * dx + y * dy):  # most pairs end here
        return NEVER
    return entry(x, y, dx, dy, reach)


@inline
def approach_circle(way: Path, a: int, b: int, crawl: float) -> Approach:
    """How two slots meet. A relative path under `crawl` times their reach keeps the normal of its start."""
    x, y, dx, dy, reach = way
    distance = math.sqrt(x * x + y * y)
    gap, scale = distance - reach, 1 / distance
    closing = (x * dx + y * dy) * scale
    if min(closing - gap, gap, abs(dx) + abs(dy) - crawl * reach) > 0 or distance == 0:
        return _passing(x, y, dx, dy, reach) if distance else _parting(a, b, reach)
    return Approach(0.0 if closing > max(gap, 0.0) else NEVER, gap, x * scale, y * scale)


@subroutine
def _parting(a: int, b: int, reach: float) -> Approach:
    """A direction for two circles on one spot. Each stands for its own point, so a whole stack agrees on a way out."""
    (ax, ay), (bx, by) = tie_direction(a, 0), tie_direction(b, 0)
    distance = math.hypot(bx - ax, by - ay)
    return Approach(NEVER, -reach, (bx - ax) / distance, (by - ay) / distance)


@inline
def path_of(bodies: Bodies, rules: Rules, slot: int) -> Path:
    """The rest of a circle's way in this step, with the radius that walls see."""
    body = bodies[slot]
    left = rules.dt - body.since
    x, y = body.x + body.vx * body.since, body.y + body.vy * body.since
    return Path(x, y, body.vx * left, body.vy * left, body.r - rules.gap / 2)


@inline
def _plane(path: Path, gap: float, normal_x: float, normal_y: float) -> Approach:
    closing, room = path.dx * normal_x + path.dy * normal_y, max(gap, 0.0)
    return Approach(room / closing if closing > room else NEVER, gap, normal_x, normal_y)


@inline
def approach_side(bounds: tuple[float, float, float, float], side: int, path: Path) -> Approach:
    """A box's sides are numbered like its bounds."""
    if side == 0:
        return _plane(path, path.x - bounds[0] - path.r, -1.0, 0.0)
    if side == 1:
        return _plane(path, path.y - bounds[1] - path.r, 0.0, -1.0)
    if side == 2:
        return _plane(path, bounds[2] - path.x - path.r, 1.0, 0.0)
    return _plane(path, bounds[3] - path.y - path.r, 0.0, 1.0)


@inline
def _approach_rim(disk: tuple[float, float, float], path: Path) -> Approach:
    x, y, room = path.x - disk[0], path.y - disk[1], disk[2] - path.r
    length, outwards = path.dx * path.dx + path.dy * path.dy, x * path.dx + y * path.dy
    spare, share = room * room - x * x - y * y, 0.0
    if length > 0 and spare > -1e-9 * room * path.r:  # inside, or on the rim after a bounce
        middle = -outwards / length
        share = min(middle + math.sqrt(middle * middle + max(spare, 0.0) / length), 1.0)
    normal_x, normal_y = x + share * path.dx, y + share * path.dy
    distance = math.hypot(normal_x, normal_y)
    normal_x, normal_y = (normal_x / distance, normal_y / distance) if distance > 0 else (1.0, 0.0)
    return _plane(path, room - x * normal_x - y * normal_y, normal_x, normal_y)


@subroutine
def approach_edge(edges: Floats, edge: int, path: Path) -> Approach:
    """An edge is a flat face between two round corners. It is a wall only from its inner side."""
    along_x, along_y = edges[edge, 2] - edges[edge, 0], edges[edge, 3] - edges[edge, 1]
    length = math.hypot(along_x, along_y)
    face_x, face_y = along_y / length, -along_x / length
    height = (edges[edge, 0] - path.x) * face_x + (edges[edge, 1] - path.y) * face_y
    if height < 0:
        return Approach(NEVER, NEVER, face_x, face_y)
    face = _plane(path, height - path.r, face_x, face_y)
    share = min(face.share, 1.0) if face.gap > 0 else 0.0
    _, _, along = offset_from_edge(edges, edge, path.x + share * path.dx, path.y + share * path.dy)
    if 0 < along < 1:
        return face
    return _approach_corner(edges, edge, 2 * int(along), path, face)


@inline
def _approach_corner(edges: Floats, edge: int, end: int, path: Path, face: Approach) -> Approach:
    """`end` is 0 for the edge's start and 2 for its end."""
    x, y = edges[edge, end] - path.x, edges[edge, end + 1] - path.y
    distance = math.hypot(x, y)
    if distance == 0:
        return face
    corner = _plane(path, distance - path.r, x / distance, y / distance)
    if corner.share <= 1 and corner.gap > 0:
        corner = _passing(x, y, path.dx, path.dy, path.r)
    # A corner shows only the normals between those of its two faces. Any other would trip a circle that slides by.
    middle_x, middle_y = -edges[edge, 4 + end], -edges[edge, 5 + end]
    spread = face.normal_x * middle_x + face.normal_y * middle_y
    away_x, away_y = edges[edge, 2 - end] - edges[edge, end], edges[edge, 3 - end] - edges[edge, end + 1]
    length = math.hypot(away_x, away_y)
    jut = (away_x * middle_x + away_y * middle_y) / length
    if jut > 0 and corner.normal_x * middle_x + corner.normal_y * middle_y >= spread - 1e-12:
        return corner
    holds = face.gap > 0 if jut > 0 else corner.share <= 1 and face.gap > -0.1 * path.r
    if holds and face.share <= 1:  # the path meets the line of the face beyond its end, where there may be no wall
        beyond = ((x - face.share * path.dx) * away_x + (y - face.share * path.dy) * away_y) / (length * path.r)
        holds = beyond < (_ON_A_CURVE if length < _SHORT * path.r else _ROUNDING) - _IN_A_HOLLOW * min(jut, 0.0)
    return face if holds else Approach(NEVER, NEVER, middle_x, middle_y)


@subroutine
def approach_wall(walls: Walls, wall: int, path: Path) -> Approach:
    if walls.kind == BOX:
        return approach_side(walls.bounds, wall, path)
    if walls.kind == DISK:
        return _approach_rim(walls.disk, path)
    return approach_edge(walls.edges, wall, path)


@inline
def approach_walls(scene: Scene, slot: int, beyond: int) -> Approach:
    """How a circle meets the wall that a second slot of n or more stands for."""
    path = path_of(scene.bodies, scene.rules, slot)
    return approach_wall(scene.walls, beyond - (len(scene.bodies) - 1), path)
