"""Discs that hold where each circle may go: in this step (its *sweep*), and until the next search (its *berth*)."""

import math
from typing import NamedTuple

import numpy as np

from jostle._geometry import nearest_image
from jostle._jit import inline
from jostle._live.bodies import speed_of
from jostle._live.direct import direct_kernel
from jostle._live.state import APART, Bodies, Index, Rules, Scene
from jostle._neighbours.grid import R, X, Y
from jostle._types import Floats, Ints

NEAR_WALL, NEAR_PIN, PINNED = 1, 2, 4  # bits of Berths.flags

MARGIN = 0.06  # radii: how far a circle may be nudged off its path and still meet only what was foreseen
_SKIN = 0.1  # radii: the least room in a berth, which lets a pile settle without a search at every step
_STRAYING_SHARE = 0.05  # berths are stale once this share of the circles is out of them, however slightly


class Berths(NamedTuple):
    disks: Floats  # x, y and r for each slot
    flags: Ints


@inline
def _widest_allowed(rules: Rules) -> float:
    """Wider discs could meet through two periodic images."""
    return min(rules.period[0], rules.period[1]) / 4 if rules.period[0] > 0 else math.inf


@direct_kernel
def sweep(
    bodies: Bodies, rules: Rules, sight: float, extra: Floats, berths: Berths, sweeps: Floats, stray: float
) -> tuple[bool, bool, float, float, float]:
    """Fill `sweeps` with discs round at most `sight` radii of each path. `extra` is empty, or widens each.

    Returns whether the berths are stale, as they are if one sweep is `stray` radii out; whether any is out at all; the
    smallest radius; the widest sweep; and the longest path, in its circle's radii.
    """
    smallest, widest, longest, limit = math.inf, 0.0, 0.0, _widest_allowed(rules)
    straying, lost = 0, False
    for slot in range(len(sweeps)):
        body, half = bodies[slot], rules.dt / 2
        travel = speed_of(bodies, slot) * rules.dt
        if travel > min(longest, sight) * body.r:
            longest = max(longest, travel / body.r)
            if travel > sight * body.r:
                half, travel = half * sight * body.r / travel, sight * body.r
        x, y = body.x + body.vx * half, body.y + body.vy * half
        radius = min((1 + MARGIN) * body.r + travel / 2 + (extra[slot] if len(extra) else 0.0), limit)
        sweeps[slot, X], sweeps[slot, Y], sweeps[slot, R] = x, y, radius
        smallest, widest = min(smallest, body.r), max(widest, radius)

        dx, dy = nearest_image(x - berths.disks[slot, X], y - berths.disks[slot, Y], rules.period)
        room, moved = berths.disks[slot, R] - radius, dx * dx + dy * dy
        if moved > room * abs(room):
            straying += 1
            lost |= math.sqrt(moved) > room + stray * body.r
        if (body.weight == 0) | (berths.flags[slot] >= PINNED):  # the guard keeps a copy of the pins
            lost |= (moved != 0) | (room != 0) | (body.weight != 0) | (berths.flags[slot] < PINNED)
    return lost or straying > _STRAYING_SHARE * len(sweeps), straying > 0, smallest, widest, longest


@direct_kernel
def widen(bodies: Bodies, rules: Rules, sweeps: Floats, steps: float, roomiest: float, xy: Floats, r: Floats) -> float:
    """Fill `xy` and `r` with berths that have room for so many more steps, but for `roomiest` radii at most.

    Returns the mean of their areas, each in units of its circle's.
    """
    count, travel, areas, limit = len(r), 0.0, 0.0, _widest_allowed(rules)
    for slot in range(count):
        travel += 2 * (sweeps[slot, R] - (1 + MARGIN) * bodies[slot].r)
    ahead = steps * travel / count  # by the mean, since a slow circle may be fast after its next collision
    for slot in range(count):
        body = bodies[slot]
        own = steps * (sweeps[slot, R] - (1 + MARGIN) * body.r)
        skin = max(_SKIN * body.r, min(max(ahead, own), roomiest * body.r)) if body.weight else 0.0
        xy[slot, 0], xy[slot, 1], r[slot] = sweeps[slot, X], sweeps[slot, Y], min(sweeps[slot, R] + skin, limit)
        areas += min(r[slot] / body.r, count + 1.0) ** 2
    return areas / count


@direct_kernel
def sift(scene: Scene, sweeps: Floats, circle_pairs: int, close: Ints) -> Index:
    """List the pairs whose sweeps overlap, and every pair with a wall. Returns how many; the others are APART."""
    slots, rules, impulses, found = scene.pairs.slots, scene.rules, scene.impulses, np.uint64(0)
    for pair in range(np.uint64(circle_pairs)):
        a, b = slots[pair, 0], slots[pair, 1]
        dx, dy = nearest_image(sweeps[b, X] - sweeps[a, X], sweeps[b, Y] - sweeps[a, Y], rules.period)
        reach = sweeps[a, R] + sweeps[b, R]
        near = dx * dx + dy * dy < reach * reach
        close[found], impulses[pair] = pair, APART * (not near)
        found += np.uint64(near)
    for pair in range(np.uint64(circle_pairs), np.uint64(len(slots))):
        close[found], impulses[pair] = pair, 0.0
        found += np.uint64(1)
    return np.int64(found)


@direct_kernel
def overshoot(scene: Scene, foreseen: Floats, allowed: float) -> bool:
    """Whether collisions have sent a circle `allowed` radii beyond its disc."""
    beyond, dt = False, scene.rules.dt
    for slot in range(len(scene.bodies) - 1):
        body = scene.bodies[slot]
        x, y = body.x + body.vx * dt - foreseen[slot, X], body.y + body.vy * dt - foreseen[slot, Y]
        x, y = nearest_image(x, y, scene.rules.period)
        beyond |= x * x + y * y > (foreseen[slot, R] + (allowed - 1) * body.r) ** 2
    return beyond
