"""Sweeps of pair pushes that remember how hard they pushed.

Plain pushes spread a crowd by diffusion, in a number of sweeps that grows with its area. Momentum makes that a wave,
but throws circles too far. Here each pair keeps the push that it has put into its circles' momentum, and takes that
back, though never more, as soon as they part. A jam so gathers speed, while a lone push stops at contact.
"""

import math
from typing import NamedTuple

import numpy as np

from jostle._containers.walls import Walls, confine
from jostle._geometry import EPSILON, closer_than, nearest_image, tie_direction
from jostle._jit import inline, kernel, subroutine
from jostle._types import Floats, Ints, Point

X, Y, LAST_X, LAST_Y, R, GIVE, PUSHED = range(7)  # columns of Bodies.state
ASLEEP, EDGE, NEAR, BUSY = range(4)  # Bodies.mood: how near a circle is to trouble
HOT_PAIRS, HOT_CIRCLES = range(2)  # entries of Patch.hot


class Bodies(NamedTuple):
    """Circles in grid order."""

    state: Floats
    anchor: Floats  # where each is pulled to; empty once there is no pull
    mood: Ints
    gap: float
    period: Point


class Patch(NamedTuple):
    """What one task sweeps. Pairs and circles that are in or near trouble are kept first, and only they are visited."""

    pairs: Ints
    pushes: Floats  # each pair's share in its circles' momentum
    circles: Ints
    hot: Ints
    by_wall: Ints
    wall_pushes: Floats


class Pace(NamedTuple):
    margin: float  # how far past contact a push aims, in the smaller radius
    strength: float  # the share of an overlap that one push removes
    momentum: float
    pull: float  # the share of the way to its anchor that a circle moves each sweep


@inline
def _advance(bodies: Bodies, patch: Patch, pace: Pace) -> None:
    state = bodies.state
    for k in range(patch.hot[HOT_CIRCLES]):
        i = np.uint32(patch.circles[k])
        x, y, momentum = state[i, X], state[i, Y], pace.momentum * (state[i, PUSHED] > 0)
        dx, dy = momentum * (x - state[i, LAST_X]), momentum * (y - state[i, LAST_Y])
        if pace.pull > 0:
            dx, dy = dx + pace.pull * (bodies.anchor[i, X] - x), dy + pace.pull * (bodies.anchor[i, Y] - y)
        state[i, X], state[i, Y], state[i, LAST_X], state[i, LAST_Y], state[i, PUSHED] = x + dx, y + dy, x, y, 0.0


@inline
def _push_pairs(bodies: Bodies, patch: Patch, pace: Pace) -> int:
    state, overlapping = bodies.state, 0
    for k in range(patch.hot[HOT_PAIRS]):
        i, j = np.uint32(patch.pairs[k, 0]), np.uint32(patch.pairs[k, 1])
        xi, yi, xj, yj = state[i, X], state[i, Y], state[j, X], state[j, Y]
        dx, dy = nearest_image(xj - xi, yj - yi, bodies.period)
        reach = state[i, R] + state[j, R] + bodies.gap
        if dx * dx + dy * dy == 0:
            dx, dy = tie_direction(i, j)
            dx, dy = 1e-3 * reach * dx, 1e-3 * reach * dy
        distance = math.sqrt(dx * dx + dy * dy)
        smaller = min(state[i, R], state[j, R]) + bodies.gap / 2 + 1e-6 * reach
        aim = reach + pace.margin * smaller + 4 * EPSILON * (abs(xi) + abs(yi))
        before = patch.pushes[k]
        kept = pace.momentum * before
        overlapping += distance < reach
        engaged = (distance < reach) | (before > 0)  # a pair that merely touches is left alone
        push = max(pace.strength * (aim - distance), -kept) * engaged
        patch.pushes[k] = kept + push
        give_i, give_j = state[i, GIVE], state[j, GIVE]
        scale = push / (distance * (give_i + give_j))
        dx, dy = dx * scale, dy * scale
        state[i, X], state[i, Y] = xi - dx * give_i, yi - dy * give_i
        state[j, X], state[j, Y] = xj + dx * give_j, yj + dy * give_j
        state[i, PUSHED] += kept + push
        state[j, PUSHED] += kept + push
    return overlapping


@subroutine
def _push_from_walls(bodies: Bodies, patch: Patch, momentum: float, walls: Walls) -> None:
    state = bodies.state
    for k in range(len(patch.by_wall)):
        i = patch.by_wall[k]
        x, y = state[i, X] - momentum * patch.wall_pushes[k, X], state[i, Y] - momentum * patch.wall_pushes[k, Y]
        state[i, X], state[i, Y] = confine(walls, x, y, state[i, R])
        patch.wall_pushes[k, X], patch.wall_pushes[k, Y] = state[i, X] - x, state[i, Y] - y
        state[i, PUSHED] += abs(state[i, X] - x) + abs(state[i, Y] - y)


@kernel
def sweep(bodies: Bodies, patch: Patch, walls: Walls | None, paces: Floats) -> int:
    """Sweep once for each row of `paces`, or until nothing overlaps. Returns the last sweep's count of overlaps."""
    overlapping = 0
    for k in range(len(paces)):
        pace = Pace(paces[k, 0], paces[k, 1], paces[k, 2], paces[k, 3])
        _advance(bodies, patch, pace)
        overlapping = _push_pairs(bodies, patch, pace)
        if walls is not None:
            _push_from_walls(bodies, patch, pace.momentum, walls)
        if overlapping == 0 and pace.pull == 0:
            break
    return overlapping


@kernel
def wake(bodies: Bodies, patch: Patch, mood: int) -> int:
    """Mark circles that overlap or are being pushed as BUSY, and the others as `mood` at least. Counts overlaps."""
    state, moods, overlapping = bodies.state, bodies.mood, 0
    for k in range(len(patch.pairs)):
        i, j = np.uint32(patch.pairs[k, 0]), np.uint32(patch.pairs[k, 1])
        dx, dy = nearest_image(state[j, X] - state[i, X], state[j, Y] - state[i, Y], bodies.period)
        overlaps = closer_than(dx, dy, state[i, R] + state[j, R] + bodies.gap)
        overlapping += overlaps
        patch.pushes[k] += 1e-300 * overlaps  # engages the pair, even if the sweep's rounding sees no overlap
        felt = max(BUSY * (patch.pushes[k] > 0), mood)
        moods[i], moods[j] = max(np.int64(moods[i]), felt), max(np.int64(moods[j]), felt)
    for k in range(len(patch.by_wall)):
        moods[patch.by_wall[k]] = max(np.int64(moods[patch.by_wall[k]]), EDGE)
    return overlapping


@kernel
def focus(bodies: Bodies, patch: Patch) -> None:
    """Bring to the front what lies within two pairs of a BUSY circle, and clear the marks."""
    state, moods, pairs, pushes = bodies.state, bodies.mood, patch.pairs, patch.pushes
    for k in range(len(patch.circles) if len(bodies.anchor) else 0):
        i = np.uint32(patch.circles[k])
        if state[i, X] != bodies.anchor[i, X] or state[i, Y] != bodies.anchor[i, Y]:
            moods[i] = BUSY
    hot = 0
    for source in (BUSY, NEAR):
        hot = 0
        for k in range(len(pairs)):
            i, j = np.uint32(pairs[k, 0]), np.uint32(pairs[k, 1])
            mood_i, mood_j = np.int64(moods[i]), np.int64(moods[j])
            reached = max(mood_i, mood_j) >= source
            moods[i], moods[j] = max(mood_i, (source - 1) * reached), max(mood_j, (source - 1) * reached)
            if source == NEAR:
                front = np.uint64(hot)
                pairs[k, 0], pairs[k, 1], pairs[front, 0], pairs[front, 1] = pairs[front, 0], pairs[front, 1], i, j
                pushes[k], pushes[front] = pushes[front], pushes[k]
                hot += reached
    patch.hot[HOT_PAIRS], hot = hot, 0
    for k in range(len(patch.circles)):
        i = np.uint32(patch.circles[k])
        patch.circles[k], patch.circles[np.uint64(hot)] = patch.circles[np.uint64(hot)], i
        hot += moods[i] != ASLEEP
        moods[i] = ASLEEP
    patch.hot[HOT_CIRCLES] = hot
