"""Discs that hold where each circle may go: in this step (its *sweep*), and until the next search (its *berth*)."""

import math
from typing import NamedTuple

from jostle._geometry import nearest_image
from jostle._jit import inline, int64, subroutine, uint64
from jostle._live.direct import FEW, direct_kernel, in_ranges
from jostle._live.state import Bodies, Body, Rules, Scene
from jostle._neighbours.grid import R, X, Y
from jostle._types import Floats, Ints, Mask

# Bits of Berths.flags. KIND is a row of `Kinds`, and a berth is ROAMING if it was given since the last search.
KIND, NEAR_WALL, NEAR_PIN, ROAMING, PINNED = 15, 16, 32, 64, 128

MARGIN = 0.06  # radii: how far a circle may be nudged off its path and still meet only what was foreseen
_SKIN = 0.1  # radii: the least room in a berth, which lets a pile settle without a search at every step
# A shot gets room to rebound all the way, or each bounce would have the step tried again.
_FAST, _LONGEST_REBOUND = 2.5, 30.0  # its path: in mean paths, and in radii


type Survey = tuple[bool, int, float, float, float, float]


class Berths(NamedTuple):
    disks: Floats  # x, y and r for each slot. An r of minus infinity holds nothing.
    flags: Ints


class Room(NamedTuple):
    """What a berth has room for."""

    steps: float  # so many more
    travel: float  # at least, in each: the mean of all, since a slow circle may be fast after its next collision
    roomiest: float  # radii, at most


@inline
def widest_allowed(rules: Rules) -> float:
    """Wider discs could meet through two periodic images."""
    return min(rules.period[0], rules.period[1]) / 4 if rules.period[0] > 0 else math.inf


def sweep(
    bodies: Bodies, out: Floats, rules: Rules, sight: float, extra: Floats, berths: Berths, stray: float, astray: Mask
) -> Survey:
    """Fill `out` with discs round at most `sight` radii of each path. `extra` is empty, or widens each.

    `astray` marks those that need a new berth. Returns whether one is `stray` radii out of its own; how many are out
    at all; the smallest radius; the widest disc; the longest path, in its circle's radii; and the length of
    all paths.
    """
    if len(out) < FEW:
        return _sweep(bodies, rules, sight, extra, berths, stray, out, astray, 0, len(out))
    found = in_ranges(len(out), _sweep, bodies, rules, sight, extra, berths, stray, out, astray)
    lost, straying, smallest, widest, longest, travel = zip(*found, strict=True)
    return any(lost), sum(straying), min(smallest), max(widest), max(longest), sum(travel)


@direct_kernel
def _sweep(
    bodies: Bodies,
    rules: Rules,
    sight: float,
    extra: Floats,
    berths: Berths,
    stray: float,
    sweeps: Floats,
    astray: Mask,
    start: int,
    stop: int,
) -> Survey:
    smallest, widest, longest, limit = math.inf, 0.0, 0.0, widest_allowed(rules)
    straying, lost, travelled = 0, False, 0.0
    for slot in range(uint64(start), uint64(stop)):
        body, half = bodies[slot], rules.dt / 2
        travel = math.sqrt(body.vx * body.vx + body.vy * body.vy) * rules.dt
        if travel > min(longest, sight) * body.r:
            longest = max(longest, travel / body.r)
            if travel > sight * body.r:
                half, travel = half * sight * body.r / travel, sight * body.r
        x, y = body.x + body.vx * half, body.y + body.vy * half
        radius = min((1 + MARGIN) * body.r + travel / 2 + (extra[slot] if len(extra) else 0.0), limit)
        sweeps[slot, X], sweeps[slot, Y], sweeps[slot, R] = x, y, radius
        smallest, widest = min(smallest, body.r), max(widest, radius)
        travelled += 2 * (radius - (1 + MARGIN) * body.r)

        dx, dy = nearest_image(x - berths.disks[slot, X], y - berths.disks[slot, Y], rules.period)
        room, moved = berths.disks[slot, R] - radius, dx * dx + dy * dy
        is_out = moved > room * abs(room)
        straying += is_out
        room += stray * body.r
        lost |= moved > room * abs(room)
        if (body.weight == 0) | (berths.flags[slot] >= PINNED):  # the guard keeps a copy of the pins
            is_out = (
                (moved != 0) | (berths.disks[slot, R] != radius) | (body.weight != 0) | (berths.flags[slot] < PINNED)
            )
            lost |= is_out
        astray[slot] = is_out
    return lost, straying, smallest, widest, longest, travelled


@inline
def berth_radius(body: Body, sweep_radius: float, rules: Rules, room: Room) -> float:
    (steps, travel, roomiest), path = room, 2 * (sweep_radius - (1 + MARGIN) * body.r)
    skin = max(_SKIN * body.r, min(steps * max(travel, path / 2), roomiest * body.r)) if body.weight else 0.0
    if body.restitution and roomiest and _FAST * travel < path < _LONGEST_REBOUND * body.r:
        skin = max(skin, path)
    return min(sweep_radius + skin, widest_allowed(rules))


@direct_kernel
def widen(bodies: Bodies, rules: Rules, sweeps: Floats, room: Room, xy: Floats, r: Floats) -> float:
    """Fill `xy` and `r` with berths. Returns the sum of their areas, each in units of its circle's."""
    areas = 0.0
    for slot in range(len(r)):
        xy[slot, 0], xy[slot, 1] = sweeps[slot, X], sweeps[slot, Y]
        r[slot] = berth_radius(bodies[slot], sweeps[slot, R], rules, room)
        areas += min(r[slot] / bodies[slot].r, len(r) + 1.0) ** 2
    return areas


@subroutine
def sift(scene: Scene, sweeps: Floats, circle_pairs: int, start: int, stop: int, close: Ints) -> int:
    """Of a range of pairs, list those whose sweeps overlap and those with a wall. All start with no impulse.

    The list begins at `close[start]`. Returns where it ends.
    """
    slots, rules, impulses, found = scene.pairs.slots, scene.rules, scene.impulses, uint64(start)
    for pair in range(uint64(start), uint64(min(stop, circle_pairs))):
        a, b = slots[pair, 0], slots[pair, 1]
        dx, dy = nearest_image(sweeps[b, X] - sweeps[a, X], sweeps[b, Y] - sweeps[a, Y], rules.period)
        reach = sweeps[a, R] + sweeps[b, R]
        close[found], impulses[pair] = pair, 0.0
        found += uint64(dx * dx + dy * dy < reach * reach)
    for pair in range(uint64(circle_pairs), uint64(stop)):
        close[found], impulses[pair] = pair, 0.0
        found += uint64(1)
    return int64(found)
