"""Moving held circles to their targets, through whatever is in the way.

Each goes in hops, by `shoving` where that will do and by `ploughing` elsewhere. It is heavy, not immovable, so that a
jam stops it. They go one after another, but one that finds another in its way lets that go first. Neighbours that go
the same way take turns, in rounds, so that no gap opens in a paddle or a cup that is made of them.
"""

import math

import numpy as np

from jostle._live.crowd import Crowd, crowd_of, way_left
from jostle._live.direct import direct_kernel
from jostle._live.hands import BEGUN, FRESH, PAUSED, hands_for
from jostle._live.obstacles import SPENT, STRAYS, Obstacles, obstacles_of, search
from jostle._live.ploughing import load_kernels, plough
from jostle._live.shoving import LONGEST_HOP, new_queue, shove
from jostle._live.state import NO_PAIRS, Circles, Rules
from jostle._live.stepper import Stepper
from jostle._neighbours.board import NOBODY
from jostle._types import Ints, Point

_WORK, _WORK_PER_CIRCLE = 3_000_000, 30  # for one sweep, as searches count it; the rest of the way waits for a step
_FEW_STRAYS = 24
_BESIDE, _MOST_BESIDE = 2.0, 64  # radii of clear space between neighbours, and how many of them are looked at
_MOST_ROUNDS = 16.0
_FLICK = 40.0  # radii; on a longer way, each round would open wide gaps all the same


def dragged(circles: Circles, held: Ints, targets: list[Point], hopper: Stepper, rules: Rules) -> tuple[Circles, Ints]:
    """Circles after the held rows have swept to their targets and been pinned there, and the pairs that touched.

    The positions are a copy, so that a step which fails afterwards leaves the world as it was.
    """
    moved = circles._replace(xy=circles.xy.copy(), pinned=circles.pinned.copy())
    moved.pinned[held] = True
    hands = hands_for(moved, held, targets, hopper.walls, rules.period)
    if not len(hands):
        return moved, NO_PAIRS
    return moved, _Sweeps(crowd_of(moved, hands, hopper.walls, rules), hopper, rules).run()


@direct_kernel
def _plan_rounds(crowd: Crowd, pins: Obstacles) -> int:
    """Give a length to each hand that has far to go, beside another that goes its way. Returns how many rounds."""
    xy, hops = crowd.circles.xy, 1.0
    for hand in crowd.hands:
        (dx, dy, distance), r = way_left(crowd, hand), crowd.circles.r[hand.row]
        if not LONGEST_HOP * r < distance < _FLICK * r:
            continue
        few = pins.near[:_MOST_BESIDE]
        for k in range(search(pins, xy[hand.row, 0], xy[hand.row, 1], r + _BESIDE * r + crowd.board.gap, few)):
            row = pins.grid.order[few[k]]
            if row != hand.row and crowd.hand_of[row] != NOBODY:
                other_dx, other_dy, _ = way_left(crowd, crowd.hands[crowd.hand_of[row]])
                if dx * other_dx + dy * other_dy > 0:
                    hand.length, hops = distance, max(hops, distance / (LONGEST_HOP * r))
    return math.ceil(min(hops, _MOST_ROUNDS))


class _Sweeps:
    def __init__(self, crowd: Crowd, hopper: Stepper, rules: Rules) -> None:
        self._crowd, self._hopper, self._rules = crowd, hopper, rules
        self._stages, self._queue = crowd.hands["stage"], new_queue()
        self._brushed: list[Ints] = [NO_PAIRS]
        self._pins = self._file_pins()
        # Every cast reads the strays, and a new grid reads every pin.
        self._most_strays = _FEW_STRAYS + math.isqrt(len(self._pins.grid.order))
        load_kernels(crowd, self._pins)

    def run(self) -> Ints:
        """Returns the pairs that touched."""
        stages, rounds = self._stages, _plan_rounds(self._crowd, self._pins)
        for rounds_left in reversed(range(rounds)):
            stages[stages == PAUSED] = FRESH
            waiting = (stages == FRESH).nonzero()[0][::-1].tolist()
            while waiting:
                if (leader := self._sweep(waiting[-1], rounds_left / rounds)) == NOBODY:
                    waiting.pop()
                else:
                    waiting.append(leader)
        self._caught_up()
        return np.concatenate(self._brushed)

    def _sweep(self, which: int, later: float) -> int:
        """As `shove`, through dense crowds too."""
        crowd, leader = self._crowd, NOBODY
        crowd.work[0], self._pins.tally[SPENT] = _WORK + _WORK_PER_CIRCLE * len(crowd.hand_of), 0
        while self._stages[which] < PAUSED and leader == NOBODY:
            leader = shove(crowd, self._caught_up(), self._queue, which, later)
            if leader == NOBODY and self._stages[which] == BEGUN:
                plough(crowd, which, self._caught_up, self._hopper, self._rules)
        return leader

    def _caught_up(self) -> Obstacles:
        """The pins, after doing what kernels cannot, since they make no arrays."""
        pairs, used, _ = self._crowd.touches
        if used[0]:
            self._brushed.append(pairs[: used[0]].copy())
            used[0] = 0
        if self._pins.tally[STRAYS] > self._most_strays:
            self._crowd.work[0] -= self._pins.tally[SPENT]
            self._pins = self._file_pins()
        return self._pins

    def _file_pins(self) -> Obstacles:
        circles, walls, _, hands, *_ = self._crowd
        rows, held = circles.pinned.nonzero()[0], hands["row"]
        if len(held) == 1:  # it is nobody's obstacle
            rows, held = rows[rows != held[0]], held[:0]
        else:
            hands["is_filed"] = True
        return obstacles_of(circles, rows, self._rules.gap, self._rules.period, walls, held)
