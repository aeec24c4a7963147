"""Sweeps of pair pushes that remember how hard they pushed.

Plain pushes spread a crowd by diffusion, in a number of sweeps that grows with its area. Momentum makes that a wave,
but throws circles too far. Here each pair keeps the push that it has put into its circles' momentum, and takes that
back, though never more, as soon as they part. A jam so gathers speed, while a lone push stops at contact.

Sweeps see only how far each circle has shifted since the round began, which single precision holds well enough at
any coordinates. Pairs come in batches that share no circle, so a batch is pushed with vector instructions.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jostle._containers.walls import Walls
from jostle._jit import inline, kernel, subroutine, uint32
from jostle._layout.fences import fenced_in
from jostle._teamwork import BORED, close_round, next_part
from jostle._types import Floats, Ints, Point
from jostle._vectors import bits, gather_points, load, scatter_points, splat, sqrt, store, where

type Singles = NDArray[np.float32]

X, Y, R, GIVE = range(4)  # columns of Bodies.state
SHIFT, LAST_SHIFT, ANCHOR = range(3)  # rows of Bodies.motion
APART_X, APART_Y, PER_REACH, MARGIN, SHARE, PUSH = range(6)  # rows of Patch.terms
STRENGTH, MOMENTUM, PULL = range(3)  # columns of the paces, which have a row for each sweep
TERMS, LANES = 6, 8

_SAFE = 0.1  # of the margin: this clear, a pair stays clear in double precision


class Bodies(NamedTuple):
    """Circles in grid order."""

    order: Ints  # the crowd's row of each
    state: Floats  # at the start of the round
    motion: Singles  # x and y in turn, from `state`, in `unit`s; then a spare circle for each empty lane to name
    unit: float
    skin: float  # radii, of circles up to the unit
    gap: float
    period: Point


class Patch(NamedTuple):
    """What is swept: all of it, or one task's part."""

    ranges: Ints  # start and stop of each run of its own circles
    ends: Ints  # (batches, 2, LANES): the circles of each pair
    terms: Singles  # (batches, TERMS, LANES); offset, margin and push are in reaches, and the share is the first end's
    by_wall: Ints
    wall_pushes: Floats  # for each of those, x and y, then its notes on fences


@subroutine
def _advance(shift: Singles, last: Singles, anchor: Singles, momentum: np.float32, pull: np.float32) -> None:
    for k in range(len(shift)):
        shift[k], last[k] = shift[k] + momentum * (shift[k] - last[k]) + pull * (anchor[k] - shift[k]), shift[k]


@subroutine
def _push_pairs(shifts: Singles, ends: Ints, terms: Singles, pace: Singles) -> bool:
    """Push each batch, and say whether any pair overlapped."""
    zero, one, tiny, safe = (
        splat(np.float32(0)),
        splat(np.float32(1)),
        splat(np.float32(1e-12)),
        splat(np.float32(_SAFE)),
    )
    strength, momentum, overlapping = splat(pace[STRENGTH]), splat(pace[MOMENTUM]), one < zero
    touching = splat(np.float32(1 - 4e-7))  # a few ulps
    for batch in range(len(ends)):
        pair, term = batch * 2 * LANES, batch * TERMS * LANES
        (x1, y1), (x2, y2) = gather_points(shifts, ends, pair), gather_points(shifts, ends, pair + LANES)
        per_reach, margin = load(terms, term + PER_REACH * LANES), load(terms, term + MARGIN * LANES)
        dx = load(terms, term + APART_X * LANES) + (x2 - x1) * per_reach
        dy = load(terms, term + APART_Y * LANES) + (y2 - y1) * per_reach
        distance = sqrt(dx * dx + dy * dy + tiny)
        before = load(terms, term + PUSH * LANES)
        kept = momentum * before
        total = kept + strength * (one + margin - distance)
        engaged = (zero < total) & ((distance < touching) | (zero < before))  # a pair that merely touches is left alone
        total = where(engaged, total, zero)
        store(terms, term + PUSH * LANES, total)
        overlapping = overlapping | (engaged & (distance < one + margin * safe))
        scale = (total - kept) / (distance * per_reach)
        near = scale * load(terms, term + SHARE * LANES)
        far = scale - near
        scatter_points(shifts, ends, pair, x1 - dx * near, y1 - dy * near)
        scatter_points(shifts, ends, pair + LANES, x2 + dx * far, y2 + dy * far)
    return bits(overlapping) != 0


@subroutine
def _push_from_walls(bodies: Bodies, patch: Patch, momentum: float, walls: Walls) -> None:
    """Walls too take back what they pushed. They stop a hair short, so that the last, exact push is always inwards."""
    state, shift, unit, pushes = bodies.state, bodies.motion[SHIFT], bodies.unit, patch.wall_pushes
    per_unit = 1 / unit
    for k in range(len(patch.by_wall)):
        i = uint32(patch.by_wall[k])
        at_x, at_y = uint32(2 * i), uint32(2 * i + 1)
        x = state[i, X] + shift[at_x] * unit - momentum * pushes[k, X]
        y = state[i, Y] + shift[at_y] * unit - momentum * pushes[k, Y]
        inside_x, inside_y = fenced_in(walls, x, y, state[i, R] * (1 - 1e-5), pushes[k, 2:])
        pushes[k, X], pushes[k, Y] = inside_x - x, inside_y - y
        shift[at_x], shift[at_y] = (inside_x - state[i, X]) * per_unit, (inside_y - state[i, Y]) * per_unit


@kernel
def sweep(bodies: Bodies, patch: Patch, walls: Walls | None, paces: Singles) -> bool:
    """Sweep once for each row of `paces`, or until nothing overlaps. Says whether the last sweep met an overlap."""
    motion, overlapping = bodies.motion, False
    for k in range(len(paces)):
        pace = paces[k]
        for run in range(len(patch.ranges)):
            a, b = 2 * patch.ranges[run, 0], 2 * patch.ranges[run, 1]
            _advance(motion[SHIFT, a:b], motion[LAST_SHIFT, a:b], motion[ANCHOR, a:b], pace[MOMENTUM], pace[PULL])
        overlapping = _push_pairs(motion[SHIFT], patch.ends, patch.terms, pace)
        if walls is not None:
            _push_from_walls(bodies, patch, pace[MOMENTUM], walls)
        if not overlapping and pace[PULL] == 0:
            break
    return overlapping


@inline
def _part(whole: Patch, start: Ints, stop: Ints) -> Patch:
    batches, walled = slice(start[1], stop[1]), slice(start[2], stop[2])
    ends, terms = whole.ends[batches], whole.terms[batches]
    return Patch(whole.ranges[start[0] : stop[0]], ends, terms, whole.by_wall[walled], whole.wall_pushes[walled])


@kernel
def sweep_in_parts(
    bodies: Bodies,
    whole: Patch,
    borders: Ints,
    walls: Walls | None,
    paces: Singles,
    met: Ints,
    counters: Ints,
    favourite: int,
) -> int:
    """Help to `sweep`, a round of teamwork for each pace. Returns as `next_part` does.

    A row of `borders` has the first range, batch and circle by a wall of each part, and then of the seam. `met` gets
    whether each met an overlap in the last sweep.
    """
    parts = len(borders) - 2
    now, part = next_part(counters, BORED, parts, parts, favourite, False)
    while now >= 0:
        met[part] = sweep(bodies, _part(whole, borders[part], borders[part + 1]), walls, paces[now : now + 1])
        if part == parts:
            needed = paces[now, PULL] != 0
            for other in range(len(met)):
                needed |= met[other] != 0
            close_round(counters, now, now + 1 == len(paces) or not needed)
        now, part = next_part(counters, now, part, parts, favourite, False)
    return now
