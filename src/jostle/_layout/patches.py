"""A crowd's list of near pairs, cut into patches that threads can sweep side by side.

Pairs that join two patches form the seam, which is swept after them. The cut depends on the input alone.
"""

import math

import numpy as np

from jostle._containers.walls import Walls, confine, is_clear
from jostle._geometry import nearest_image
from jostle._jit import kernel
from jostle._layout.batches import (
    COLOUR_SCRATCH, assign_lanes, choose_hot, conduct, fill_batches, mark_overlaps, set_seam_aside,
)
from jostle._layout.crowd import Crowd
from jostle._layout.sweeps import (
    ANCHOR, GIVE, LAST_SHIFT, LANES, TERMS, PER_REACH, PULL, PUSH, SHARE, SHIFT, Bodies, Patch, R, Singles, X, Y, sweep,
)
from jostle._neighbours.grid import build_grid
from jostle._neighbours.pairs import find_pairs, share_of
from jostle._threads import run_all
from jostle._types import Floats, Ints, Mask, Point
from jostle._layout.tune import T

_DEPTH = 3.0  # circles; deeper stacks are sampled
_THREADED = 100_000  # pairs and circles; fewer are swept sooner than a thread wakes
_NO_ROWS, _NO_RANGES, _NO_POINTS = np.empty(0, np.int32), np.empty((0, 2), np.int64), np.empty((0, 2))


class Neighbourhood:
    """Holds the pairs that are within `reach`, a little more than each radius, and sweeps them round by round."""

    def __init__(self, crowd: Crowd, reach: Floats, unit: float, anchor: Floats | None) -> None:
        count, self._crowd, self._reach = len(reach), crowd, reach
        grid = build_grid(crowd.xy, reach, crowd.gap, crowd.period)
        self._pairs = find_pairs(grid, depth=_DEPTH, expected=4.5 if count > 2000 else 12)
        self._order, self.levels = grid.order, grid.levels
        del grid
        shares = len(self._pairs)
        self._bodies = Bodies(np.empty((count, 4)), np.zeros((3, 2 * (count + 8 * shares + 8)), np.float32), unit)
        self._ranges = np.empty((shares, len(self.levels), 2), np.int64)
        self._taken, owner = np.zeros(count, np.int64), np.empty(count, np.int8)
        source = crowd.xy, crowd.r, crowd.give, crowd.xy if anchor is None else anchor, crowd.period
        run_all(lambda s: _load(source, self._order, self.levels, s, self._ranges, self._bodies, owner), range(shares))
        self._seam = None
        if shares > 1:
            cuts = run_all(lambda pairs: set_seam_aside(pairs, owner), self._pairs)
            self._seam = np.concatenate([pairs[cut:] for pairs, cut in zip(self._pairs, cuts, strict=True)])
            self._pairs = [pairs[:cut] for pairs, cut in zip(self._pairs, cuts, strict=True)]
        self._patches: list[Patch] = []
        self.drift = 0.0  # the farthest that any circle has moved, in its own skins; under 1, no pair is missing

    def look(self) -> int:
        """Count the overlaps in the list."""
        crowd, state = self._crowd, self._bodies.state
        self._heat = heat = np.zeros(len(state), np.int8)
        found = run_all(lambda pairs: mark_overlaps(state, crowd.gap, crowd.period, pairs, heat), self._pairs)
        return sum(found) + (0 if self._seam is None else mark_overlaps(state, crowd.gap, crowd.period, self._seam, heat))

    def sweep(self, paces: Singles, margin: float, everywhere: bool) -> int:
        """Sweep round the overlaps that `look` found, or everywhere, and move the crowd. Returns the overlaps left."""
        bodies, walls, self._patches = self._bodies, self._crowd.walls, []
        lists = self._pairs if self._seam is None else [*self._pairs, self._seam]
        if everywhere:
            self._heat = np.ones(len(self._order), np.int8)
        else:
            for _ in range(1 if self._seam is None else 2):
                if self._seam is not None:
                    conduct(self._seam, self._heat, 2)
                run_all(lambda pairs: conduct(pairs, self._heat, 3 if self._seam is None else 2), self._pairs)

        def prepare(share: int) -> Patch:
            pairs = lists[share]
            if not everywhere:
                hot = np.empty_like(pairs)
                pairs = hot[: choose_hot(pairs, bodies.state, self._heat, hot)]
            return self._patch(pairs, share, margin)

        self._patches = run_all(prepare, range(len(self._pairs)))
        if self._seam is None:
            left = sweep(bodies, self._patches[0], walls, paces)
        else:
            left = self._sweep_in_turn(self._patches, prepare(len(self._pairs)), paces)
        source = self._crowd.xy, self._reach, self._order
        self.drift += max(run_all(lambda ranges: _store(bodies, walls, ranges, *source), self._ranges))
        return left

    def _sweep_in_turn(self, patches: list[Patch], seam: Patch, paces: Singles) -> int:
        bodies, walls = self._bodies, self._crowd.walls
        threaded = sum(LANES * len(patch.ends) for patch in patches) + len(self._order) // 4 > _THREADED
        for k in range(len(paces)):
            pace = paces[k : k + 1]
            left = sum(run_all(lambda patch, pace=pace: sweep(bodies, patch, walls, pace), patches, threaded))
            left += sweep(bodies, seam, walls, pace)
            if left == 0 and paces[k, PULL] == 0:
                break
        self._patches = [*patches, seam]
        return left

    def _patch(self, pairs: Ints, share: int, margin: float) -> Patch:
        ranges = self._ranges[share] if share < len(self._ranges) else _NO_RANGES
        crowd, count, by_wall = self._crowd, len(pairs), _NO_ROWS
        if crowd.walls is not None:
            by_wall = np.empty(int(np.diff(ranges).sum()) + 1, np.int32)
            by_wall = by_wall[: _by_wall(crowd.walls, self._bodies.state, self._reach, self._order, ranges, by_wall)]
        lanes = np.empty(count + COLOUR_SCRATCH, np.int32)
        batches = assign_lanes(pairs, self._bodies.state, self._taken, lanes)
        ends, terms = np.empty((batches, 2, LANES), np.int32), np.empty((batches, TERMS, LANES), np.float32)
        patch = Patch(ranges, ends, terms, by_wall, np.zeros((len(by_wall), 2)))
        spare = len(self._order) + 8 * share  # in a cache line of its own
        fill_batches(self._bodies, crowd.gap, crowd.period, margin, pairs, lanes, self._heat, spare, patch)
        return patch

    def wedged(self, wedge: float) -> Ints:
        """The crowd's rows of light circles that the last round left pressed between heavy ones, largest first."""
        marks = np.zeros(len(self._order), np.bool_)
        run_all(lambda patch: _mark_wedged(self._bodies, patch, self._crowd.gap, wedge, T.uneven, marks), self._patches)
        return self._order[marks.nonzero()[0][::-1]].astype(np.int64)


@kernel
def _load(
    source: tuple[Floats, Floats, Floats, Floats, Point], order: Ints, levels: np.ndarray, share: int, ranges: Ints,
    bodies: Bodies, owner: Ints,
) -> None:
    (xy, r, give, anchor, period), state, per_unit = source, bodies.state, 1 / bodies.unit
    for level in range(len(levels)):
        start, stop = share_of(levels[level], share, len(ranges))
        ranges[share, level, 0], ranges[share, level, 1] = start, stop
        for k in range(start, stop):
            row = np.uint32(order[k])
            state[k, X], state[k, Y], state[k, R], state[k, GIVE], owner[k] = xy[row, 0], xy[row, 1], r[row], give[row], share
            offset = nearest_image(anchor[row, 0] - xy[row, 0], anchor[row, 1] - xy[row, 1], period)
            for axis in range(2):
                bodies.motion[ANCHOR, 2 * k + axis] = min(max(offset[axis] * per_unit, -1e9), 1e9)


@kernel
def _store(bodies: Bodies, walls: Walls | None, ranges: Ints, xy: Floats, reach: Floats, order: Ints) -> float:
    """Add the shifts to the positions and clear them. Returns the longest, in its circle's skin."""
    state, motion, drift = bodies.state, bodies.motion, 0.0
    for run in range(len(ranges)):
        for k in range(ranges[run, 0], ranges[run, 1]):
            row, dx, dy = np.uint32(order[k]), motion[SHIFT, 2 * k], motion[SHIFT, 2 * k + 1]
            motion[LAST_SHIFT, 2 * k] = motion[LAST_SHIFT, 2 * k + 1] = motion[SHIFT, 2 * k] = motion[SHIFT, 2 * k + 1] = 0
            squared = np.float64(dx) * dx + np.float64(dy) * dy
            if not 0 < squared < 1e60 or state[k, GIVE] == 0:  # radii too far apart for single precision overflow it
                continue
            motion[ANCHOR, 2 * k] -= dx
            motion[ANCHOR, 2 * k + 1] -= dy
            x, y = state[k, X] + dx * bodies.unit, state[k, Y] + dy * bodies.unit
            if walls is not None and not is_clear(walls, x, y, state[k, R] * (1 + 1e-9)):
                x, y = confine(walls, x, y, state[k, R])
            xy[row, 0], xy[row, 1] = state[k, X], state[k, Y] = x, y
            drift = max(drift, math.sqrt(squared) * bodies.unit / (reach[row] - state[k, R]))
    return drift


@kernel
def _by_wall(walls: Walls, state: Floats, reach: Floats, order: Ints, ranges: Ints, out: Ints) -> int:
    count = 0
    for run in range(len(ranges)):
        for k in range(ranges[run, 0], ranges[run, 1]):
            out[count], skin = k, reach[order[k]] - state[k, R]
            count += state[k, GIVE] > 0 and not is_clear(walls, state[k, X], state[k, Y], state[k, R] + 4 * skin)
    return count


@kernel
def _mark_wedged(bodies: Bodies, patch: Patch, gap: float, wedge: float, uneven: float, marks: Mask) -> None:
    terms = patch.terms
    for batch in range(len(terms)):
        for lane in range(LANES):
            share, push = terms[batch, SHARE, lane], terms[batch, PUSH, lane]
            if (push > 0) & (abs(share - 0.5) > uneven / (1 + uneven) - 0.5):
                light = patch.ends[batch, np.int64(share < 0.5), lane]
                marks[light] |= push * bodies.unit > wedge * (bodies.state[light, R] + gap / 2) * terms[batch, PER_REACH, lane]
