"""One round of sweeps over one list of neighbours, cut into patches that threads can sweep side by side."""

import numpy as np

from jostle._containers.walls import Walls, is_clear
from jostle._jit import kernel
from jostle._layout.crowd import Crowd
from jostle._layout.sweeps import (
    ASLEEP, EDGE, GIVE, HOT_PAIRS, LAST_X, LAST_Y, PUSHED, Bodies, Patch, R, X, Y, focus, sweep, wake,
)
from jostle._neighbours.grid import Grid, build_grid
from jostle._neighbours.pairs import find_pairs, share_of
from jostle._threads import run_all, run_ranges
from jostle._types import Floats, Ints, Mask
from jostle._layout.tune import T

_DEPTH = 3.0  # circles; deeper stacks are sampled
_BLOCK, _STRIDE = 256, 23  # pairs are shuffled in blocks, so that a push seldom waits for the one before it
_THREADED = 30_000  # pairs; fewer are swept sooner than a thread wakes
_NO_ROWS, _NO_POINTS = np.empty(0, np.int32), np.empty((0, 2))


class Round:
    """A crowd's circles and near pairs, copied into grid order. `store` copies the positions back."""

    def __init__(self, crowd: Crowd, reach: Floats, anchor: Floats | None) -> None:
        count, self.crowd = len(reach), crowd
        grid = build_grid(crowd.xy, reach, crowd.gap, crowd.period)
        shares = find_pairs(grid, depth=_DEPTH, expected=4.5 if count > 2000 else 12)
        self.order, self.levels = grid.order, grid.levels
        del grid
        pulled = _NO_POINTS if anchor is None else np.empty((count, 2))
        self.bodies = Bodies(np.empty((count, 7)), pulled, np.zeros(count, np.int8), crowd.gap, crowd.period)
        owner = np.empty(count, np.int8)

        def load(share: int) -> Ints:
            circles = np.empty(count // len(shares) + len(self.levels), np.int32)
            source = crowd.xy, crowd.r, crowd.give, _NO_POINTS if anchor is None else anchor
            return circles[: _load(source, self.order, self.levels, share, len(shares), self.bodies, owner, circles)]

        circles = run_all(load, range(len(shares)))
        cuts = run_all(lambda pairs: _sort_out(pairs, self.bodies.state, owner, np.empty((_BLOCK, 2), np.int32)), shares)
        by_wall = _NO_ROWS if crowd.walls is None else _by_wall(crowd.walls, self.bodies.state, reach, self.order)
        self.seam: Patch | None = None  # the pairs that join two patches, swept after them
        if len(shares) > 1:
            joins = np.concatenate([pairs[inner:kept] for pairs, (inner, kept) in zip(shares, cuts, strict=True)])
            self.seam, by_wall = _patch(joins, _NO_ROWS, by_wall), _NO_ROWS
        self.patches = [_patch(shares[s][: cuts[s][0]], circles[s], by_wall) for s in range(len(shares))]

    def look(self) -> int:
        """Count the overlaps in the list, and choose what the next sweeps visit."""

        def look_at(patch: Patch) -> int:
            overlapping = wake(self.bodies, patch, ASLEEP)
            focus(self.bodies, patch)
            return overlapping

        return (wake(self.bodies, self.seam, EDGE) if self.seam else 0) + sum(run_all(look_at, self.patches))

    def sweep(self, paces: Floats) -> None:
        if self.seam is None:
            sweep(self.bodies, self.patches[0], self.crowd.walls, paces)
            return
        threaded = sum(int(patch.hot[HOT_PAIRS]) for patch in self.patches) > _THREADED
        for k in range(len(paces)):
            pace = paces[k : k + 1]
            run_all(lambda patch, pace=pace: sweep(self.bodies, patch, self.crowd.walls, pace), self.patches, threaded)
            sweep(self.bodies, self.seam, self.crowd.walls, pace)

    def stuck(self) -> Ints:
        """The crowd's rows of light circles that are wedged between heavy ones, lightest last."""
        marks = np.zeros(len(self.order), np.bool_)
        for patch in [*self.patches, self.seam] if self.seam else self.patches:
            _mark_stuck(self.bodies, patch, T.wedge, T.uneven, marks)
        return self.order[marks.nonzero()[0][::-1]].astype(np.int64)

    def store(self) -> None:
        state, xy = self.bodies.state, self.crowd.xy
        run_ranges(lambda start, stop: _store(state[start:stop], self.order[start:stop], xy), len(xy))


def _patch(pairs: Ints, circles: Ints, by_wall: Ints) -> Patch:
    hot = np.array([len(pairs), 0])
    return Patch(pairs, np.zeros(len(pairs)), circles, hot, by_wall, np.zeros((len(by_wall), 2)))


@kernel
def _load(
    source: tuple[Floats, Floats, Floats, Floats], order: Ints, levels: Grid, share: int, shares: int,
    bodies: Bodies, owner: Ints, circles: Ints,
) -> int:
    (xy, r, give, anchor), state, count = source, bodies.state, 0
    for level in range(len(levels)):
        start, stop = share_of(levels[level], share, shares)
        for k in range(np.uint64(start), np.uint64(stop)):
            row = np.uint32(order[k])
            state[k, X] = state[k, LAST_X] = xy[row, 0]
            state[k, Y] = state[k, LAST_Y] = xy[row, 1]
            state[k, R], state[k, GIVE], state[k, PUSHED] = r[row], give[row], 0.0
            if len(anchor):
                bodies.anchor[k, X], bodies.anchor[k, Y] = anchor[row, 0], anchor[row, 1]
            owner[k], circles[count] = share, k
            count += 1
    return count


@kernel
def _sort_out(pairs: Ints, state: Floats, owner: Ints, block: Ints) -> tuple[int, int]:
    """Put pairs inside the patch first and those that leave it next, drop the rest, and return where each part ends."""
    inner = kept = 0
    for start in range(0, len(pairs), _BLOCK):
        size = min(_BLOCK, len(pairs) - start)
        for k in range(size):
            block[k, 0], block[k, 1] = pairs[start + k, 0], pairs[start + k, 1]
        for k in range(_BLOCK):
            at = k * _STRIDE & _BLOCK - 1
            if at >= size:
                continue
            i, j = np.uint32(block[at, 0]), np.uint32(block[at, 1])
            if (state[i, GIVE] + state[j, GIVE] == 0) | (i == j):
                continue
            place = kept
            if owner[i] == owner[j]:
                pairs[kept, 0], pairs[kept, 1] = pairs[inner, 0], pairs[inner, 1]
                place, inner = inner, inner + 1
            pairs[place, 0], pairs[place, 1] = i, j
            kept += 1
    return inner, kept


def _by_wall(walls: Walls, state: Floats, reach: Floats, order: Ints) -> Ints:
    near = np.empty(len(order), np.bool_)
    run_ranges(lambda a, b: _mark_by_wall(walls, state[a:b], reach, order[a:b], near[a:b]), len(order))
    return np.flatnonzero(near).astype(np.int32)


@kernel
def _mark_by_wall(walls: Walls, state: Floats, reach: Floats, order: Ints, near: Ints) -> None:
    for k in range(len(near)):
        near[k] = state[k, GIVE] > 0 and not is_clear(walls, state[k, X], state[k, Y], 4 * reach[order[k]] - 3 * state[k, R])


@kernel
def _store(state: Floats, order: Ints, xy: Floats) -> None:
    for k in range(len(order)):
        row = np.uint32(order[k])
        xy[row, 0], xy[row, 1] = state[k, X], state[k, Y]


@kernel
def _mark_stuck(bodies: Bodies, patch: Patch, wedge: float, uneven: float, marks: Mask) -> None:
    state = bodies.state
    for k in range(patch.hot[HOT_PAIRS]):
        i, j = patch.pairs[k, 0], patch.pairs[k, 1]
        light, heavy = (i, j) if state[i, GIVE] > state[j, GIVE] else (j, i)
        if state[light, GIVE] > uneven * state[heavy, GIVE]:
            marks[light] |= patch.pushes[k] > wedge * (state[light, R] + bodies.gap / 2)
