"""Walls as a circle meets them within a round of sweeps, where they need be neither exact nor searched each time.

A polygon's are two straight fences, which are renewed as the circle moves.
"""

import math

from jostle._containers.tree import nearest_edge
from jostle._containers.walls import BOX, DISK, Wall, Walls, edge_wall, nearest_wall, pushed_off
from jostle._jit import inline, subroutine
from jostle._types import Floats, Point

SEEN_X, SEEN_Y, RANGE, FENCES = range(4)  # columns of a circle's notes; each fence then has the three fields of a Wall
NOTES = FENCES + 6

_STRAY = 0.2  # radii that a circle may slide along a fence, which is then wrong by about 2% of one


@subroutine
def _renew(walls: Walls, x: float, y: float, r: float, notes: Floats) -> None:
    first = second = nearest_wall(walls, x, y)
    if 0 < first.clearance < r * (1 + _STRAY):  # the nearest edge from a little farther out is a corner's other side
        out = r * (1 + 2 * _STRAY) - first.clearance
        edge = nearest_edge(walls.tree, x + out * first.normal_x, y + out * first.normal_y)
        other = edge_wall(walls.edges, edge, x, y)
        second = other if other.clearance > 0 else first
    notes[SEEN_X], notes[SEEN_Y], notes[RANGE] = x, y, max(first.clearance - r, _STRAY * r)
    notes[FENCES], notes[FENCES + 1], notes[FENCES + 2] = first
    notes[FENCES + 3], notes[FENCES + 4], notes[FENCES + 5] = second


@inline
def fenced_in(walls: Walls, x: float, y: float, r: float, notes: Floats) -> Point:
    """Much as `confine`. The circle's `notes` start as zeros."""
    if walls.kind == BOX:
        xmin, ymin, xmax, ymax = walls.bounds
        return max(min(x, xmax - r), xmin + r), max(min(y, ymax - r), ymin + r)
    if walls.kind == DISK:
        dx, dy = x - walls.disk[0], y - walls.disk[1]
        excess = max(1 - max(walls.disk[2] - r, 0.0) / math.sqrt(dx * dx + dy * dy + 1e-300), 0.0)
        return x - excess * dx, y - excess * dy
    dx, dy = x - notes[SEEN_X], y - notes[SEEN_Y]
    if dx * dx + dy * dy >= notes[RANGE] * notes[RANGE]:
        _renew(walls, x, y, r, notes)
    if notes[FENCES] > r * (1 + _STRAY):  # it cannot get to the wall within its range
        return x, y
    previous = Wall(0.0, 0.0, 0.0)
    for turn in range(3):
        at = FENCES + 3 * (turn & 1)
        wall = Wall(notes[at], notes[at + 1], notes[at + 2])
        depth = r - wall.clearance - wall.normal_x * (x - notes[SEEN_X]) - wall.normal_y * (y - notes[SEEN_Y])
        if depth > 0:
            (x, y), previous = pushed_off(wall, previous, x, y, depth), wall
        elif turn:
            break
    return x, y
