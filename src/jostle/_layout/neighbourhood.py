"""A crowd's list of near pairs, cut into shares by the input alone, and swept round by round."""

import numpy as np

from jostle._geometry import OPEN
from jostle._layout.batches import RUN_GAP, choose_hot, coloured, conduct, drop_idle, mark_overlaps, warm_runs
from jostle._layout.bodies import add_skins, list_by_wall, load, mark_wedged, read_ways, store
from jostle._layout.crowd import Crowd
from jostle._layout.patches import SPARE, Choice, sweep_round
from jostle._layout.stages import SENSITIVE
from jostle._layout.sweeps import LAST_SHIFT, Bodies, Patch, Singles
from jostle._neighbours.grid import build_grid
from jostle._neighbours.pairs import as_rows, find_pairs
from jostle._neighbours.seam import set_seam_aside
from jostle._threads import run_all, run_ranges
from jostle._types import Ints

_DEPTH = 4.0  # circles; deeper stacks are sampled
_ROWS = np.arange(SENSITIVE, dtype=np.int32)
_NO_ROWS, _NO_RANGES, _NO_WAYS = np.empty(0, np.int32), np.empty((0, 2), np.int64), np.empty((0, 2), np.float32)


class Neighbourhood:
    """Holds the pairs that would overlap if each circle had a `skin`, which is a share of its radius."""

    def __init__(self, crowd: Crowd, skin: float, unit: float, ways: Singles | None) -> None:
        count, self._crowd, reach = len(crowd.r), crowd, np.empty_like(crowd.r)
        add_skins(crowd.r, crowd.gap, skin, unit, reach)
        grid = build_grid(crowd.xy, reach, crowd.gap, crowd.period)
        self._pairs = find_pairs(
            grid, depth=_DEPTH if count > SENSITIVE else 16 * _DEPTH, expected=4.5 if count > 2000 else 12
        )
        order, self.levels, shares = grid.order, grid.levels, len(self._pairs)
        del grid, reach
        if count <= SENSITIVE:
            as_rows(self._pairs[0], order)
            self._pairs[0].view(np.int64).sort(axis=0)
            order = _ROWS[:count]
        motion = np.zeros((3, 2 * (count + SPARE * (shares + 1))), np.float32)
        self._bodies = bodies = Bodies(order, np.empty((count, 4)), motion, unit, skin, crowd.gap, crowd.period)
        self._ranges, self._heat = np.empty((shares, len(self.levels), 2), np.int64), np.empty(count, np.int8)
        source = crowd.without_walls(), _NO_WAYS if ways is None else ways, self.levels
        run_all(lambda share: load(*source, share, self._ranges, bodies), range(shares))
        if crowd.period != OPEN or np.count_nonzero(crowd.give) < count:
            self._pairs = run_all(lambda pairs: pairs[: drop_idle(pairs, bodies.state)], self._pairs)
        self._seam: Ints | None = None
        if shares > 1:
            self._pairs, self._seam = set_seam_aside(self._pairs, self.levels)
        # Borrowed to save memory: `store` leaves it all zeros after a round, and so does `coloured` before the next.
        self._taken = motion[LAST_SHIFT].view(np.int64)
        self._patches: list[Patch] = []
        self.rounds = 0
        self.drift = 0.0  # the farthest that any circle has moved, in its own skins; under 1, no pair is missing

    @property
    def pair_count(self) -> int:
        """Without those of the seam."""
        return sum(map(len, self._pairs))

    def look(self) -> int:
        """Count the overlaps in the list."""
        self._heat.fill(0)
        if self._seam is None:
            return mark_overlaps(self._bodies, self._pairs[0], self._heat)
        found = sum(run_all(lambda pairs: mark_overlaps(self._bodies, pairs, self._heat), self._pairs))
        return found + mark_overlaps(self._bodies, self._seam, self._heat)

    def troubled(self) -> Ints:
        """The crowd's rows of the free circles that `look` found overlapping."""
        rows = self._bodies.order[self._heat > 0].astype(np.int64)
        return rows[self._crowd.give[rows] > 0]

    def sweep(self, paces: Singles, margin: float, everywhere: bool) -> bool:
        """Sweep everywhere, or round the overlaps that `look` found, and move the crowd. Says if overlap is left."""
        bodies, walls, self._patches = self._bodies, self._crowd.walls, []
        if everywhere:
            self._heat.fill(1)
        else:
            self._warm_surroundings()
        left, self._patches = sweep_round(bodies, self._choices(everywhere), self._heat, margin, walls, paces)
        xy = self._crowd.xy
        self.drift += max(run_all(lambda patch: store(bodies, walls, patch.ranges, xy), self._patches))
        self.rounds += 1
        return left

    def ways(self) -> Singles:
        """As `ways_to` its anchors, for a successor. Nothing more can be swept."""
        self._patches, out = [], np.empty(self._crowd.xy.shape, np.float32)
        run_ranges(lambda start, stop: read_ways(self._bodies, start, stop, out), len(out))
        return out

    def wedged(self, wedge: float) -> Ints:
        """The crowd's rows of light circles that the last round left pressed between heavy ones."""
        marks = np.zeros(len(self._heat), np.bool_)
        run_all(lambda patch: mark_wedged(self._bodies, patch, wedge, marks), self._patches[: len(self._pairs)])
        if self._seam is not None:
            mark_wedged(self._bodies, self._patches[-1], wedge, marks)
        return np.sort(self._bodies.order[marks]).astype(np.int64)

    def _warm_surroundings(self) -> None:
        for _ in range(2):
            if self._seam is not None:
                conduct(self._seam, self._heat)
            run_all(lambda pairs: conduct(pairs, self._heat), self._pairs)

    def _choices(self, everywhere: bool) -> list[Choice]:
        if self._seam is None:
            return [self._choose(self._pairs[0], self._ranges[0], everywhere)]
        shares = [*zip(self._pairs, self._ranges, strict=True)]
        inside = run_all(lambda share: self._choose(*share, everywhere), shares)
        return [*inside, self._choose(self._seam, _NO_RANGES, everywhere)]

    def _choose(self, pairs: Ints, ranges: Ints, everywhere: bool) -> Choice:
        bodies, walls, by_wall = self._bodies, self._crowd.walls, _NO_ROWS
        if not everywhere:
            hot = np.empty_like(pairs)
            pairs = hot[: choose_hot(pairs, bodies.state, self._heat, hot)]
            if self._seam is not None:  # so many circles that even passing over the cold ones takes time
                runs = np.empty((len(self._heat) // len(self._pairs) // RUN_GAP + 2 * len(ranges) + 1, 2), np.int64)
                ranges = runs[: warm_runs(ranges, self._heat, runs)]
        if walls is not None:
            by_wall = np.empty(len(self._heat) // len(self._pairs) + len(self.levels), np.int32)
            by_wall = by_wall[: list_by_wall(bodies, walls, self._heat, ranges, by_wall)]
        return Choice(pairs, ranges, by_wall, coloured(pairs, bodies.state, self._taken))
