"""Search for the arrangement that lets the circles grow most: shake a jam, let it jam again, keep it if better."""

import math
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from jostle._layout.problem import Problem
from jostle._layout.progress import Tick
from jostle._layout.sampling import lattice_places, random_places
from jostle._layout.squeezing.descent import descend
from jostle._layout.squeezing.enthalpy import Press
from jostle._threads import run_all
from jostle._types import Floats

_CHAINS = 2  # independent searches, whatever the number of threads
_PRESSURE = 0.1  # while hopping, in radii squared: so soft a jam is found quickly and ranks much as a hard one
_PATIENCE = 40  # hops without gain before a chain starts afresh,
_STARTS = 6  # from the best of this many
_BRIEF = 3, 0.3, 0.03, 0.002  # times that pressure, in turn
_SMALL = 300  # circles; more gain nothing from a fresh start or from the last digits of the scale
_STEP_OVERHEAD = 12  # circles whose work equals the fixed cost of a step
_CALL_OVERHEAD = 3_000  # likewise circle-steps, for the Python round each descent
_SLICE = 3_000_000  # circle-steps between chances to hear Ctrl-C


class Freedom(IntEnum):
    """How far the search may stray from the arrangement that it is given."""

    SHAKE = 0
    REARRANGE = 1  # also swap circles, move them to holes, and start afresh at random
    ORDER = 2  # also start afresh from lattices


class Jam(NamedTuple):
    xy: Floats
    scale: float  # the largest, relative to the problem's radii, at which nothing overlaps


def squeeze(problem: Problem, xy: Floats, goal: float, work: int, freedom: Freedom, tick: Tick) -> Jam:
    """The best jam found from `xy` in about `work` circle-steps, stopping early at a scale of `goal`."""
    chains = [_Chain(problem, goal, work // _CHAINS, freedom, seed) for seed in range(_CHAINS)]
    start = chains[0].settle(chains[0].unknowns(xy, 1.0))
    chains[0].harden(start[0], finest=True)
    chains[1].spent = chains[0].spent
    for chain in chains:
        chain.current, chain.level = start
    while max(chain.best.scale for chain in chains) < goal and any(chain.spent < chain.work for chain in chains):
        run_all(_Chain.hop_a_while, chains)
        tick()
    winner = max(chains, key=lambda chain: chain.best.scale)
    if winner.best.scale < goal:
        winner.harden(winner.unknowns(winner.best.xy, winner.best.scale), finest=True)
    return winner.best


def squeeze_briefly(problem: Problem, xy: Floats, goal: float, steps: int = 50) -> Jam:
    """The jam that `xy` leads to, as nearly as so many steps at each of a few pressures come."""
    chain = _Chain(problem, goal, 0, Freedom.SHAKE, 0)
    vector = chain.unknowns(xy, 1.0)
    for drop in _BRIEF:
        if chain.best.scale < goal:
            chain.descend(vector, chain.pressure * drop, 0.02, steps)
    return chain.best


def squeeze_exactly(problem: Problem, jam: Jam) -> Jam:
    """The same jam to some twelve digits."""
    chain = _Chain(problem, 1.0, 0, Freedom.SHAKE, 0)
    vector, chain.best = chain.unknowns(jam.xy, jam.scale), jam
    for drop in 1e-7, 1e-9, 1e-11:
        chain.descend(vector, chain.pressure * drop, 1e-4, 1000)
    return chain.best


class _Chain:
    current: Floats
    level: float  # the enthalpy of `current`

    def __init__(self, problem: Problem, goal: float, work: int, freedom: Freedom, seed: int) -> None:
        crowd = self.crowd = problem.homes
        self.problem, self.goal, self.work, self.freedom = problem, goal, work, freedom
        self.seed, self.spent, self.failures = seed, 0, 0
        self.free = np.flatnonzero(crowd.give)
        unit = 2.0 ** round(math.log2(float(np.mean(crowd.r)) + crowd.gap / 2))  # dividing by it is exact
        self.radius = (crowd.r + crowd.gap / 2) / unit
        stiffness = 2 * math.sqrt(np.square(crowd.r / unit).sum())
        self.press = Press(crowd.r, crowd.give, crowd.gap, crowd.period, unit, stiffness, np.empty(64, np.int32))
        self.pressure = _PRESSURE * float(np.mean(self.radius)) ** 2
        self.best = Jam(crowd.xy, -math.inf)

    @cached_property
    def random(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def unknowns(self, xy: Floats, scale: float) -> Floats:
        vector = np.zeros((xy.size + 8) // 8 * 8)
        vector[: xy.size], vector[xy.size] = xy.ravel() / self.press.unit, scale * self.press.stiffness
        return vector

    def places(self, vector: Floats) -> Floats:
        return vector[: 2 * len(self.radius)].reshape(-1, 2)

    def descend(self, vector: Floats, pressure: float, tolerance: float, most_steps: int) -> tuple[float, float]:
        size = len(self.radius) + _STEP_OVERHEAD
        while True:
            allowed = min(most_steps, max(_SLICE // size, 10))
            value, scale, steps = descend(vector, pressure, tolerance, allowed, self.press, self.crowd.walls)
            self.spent, most_steps = self.spent + steps * size + _CALL_OVERHEAD, most_steps - steps
            if scale > self.best.scale:
                self.best = Jam(self.places(vector) * self.press.unit, scale)
            if steps < allowed or most_steps <= 0 or scale >= self.goal:
                return value, scale

    def settle(self, vector: Floats) -> tuple[Floats, float]:
        return vector, self.descend(vector, self.pressure, 0.02, 400)[0]

    def harden(self, vector: Floats, finest: bool) -> None:
        """Lower the pressure step by step, while the jam may yet beat the best."""
        vector = vector.copy()
        for drop in (1e-1, 1e-2, 1e-3, 1e-5, 1e-7) if finest else (1e-1, 1e-2, 1e-3):
            self.descend(vector, self.pressure * drop, 0.01, 1000)
            soft_scale = vector[2 * len(self.radius)] / self.press.stiffness
            if self.best.scale >= self.goal or (soft_scale < self.best.scale and not finest):
                return
            if drop <= 1e-3 and len(self.radius) > _SMALL:
                return

    def hop_a_while(self) -> None:
        stop = min(self.spent + _SLICE // 3, self.work)
        while self.spent < stop and self.best.scale < self.goal:
            stale = self.failures > _PATIENCE and self.freedom != Freedom.SHAKE and math.isfinite(self.problem.area)
            afresh = stale and len(self.free) == len(self.radius) <= _SMALL
            vector, level = self.settle(self.fresh_start() if afresh else self.shaken())
            self.failures += 1
            if afresh or level < self.level - 1e-5 * self.pressure * len(self.radius):
                self.current, self.level, self.failures = vector, level, 0
                if vector[2 * len(self.radius)] / self.press.stiffness > self.best.scale:
                    self.harden(vector, finest=False)

    def fresh_start(self) -> Floats:
        """The best of some new starts."""
        container, count, starts = self.problem.container, len(self.radius), []
        assert container is not None
        for _ in range(_STARTS):
            lattice = self.freedom == Freedom.ORDER and self.random.random() < 0.7
            xy = (lattice_places if lattice else random_places)(container, count, self.random)
            starts.append(self.settle(self.unknowns(xy, max(self.best.scale, 0.1))))
        return min(starts, key=lambda start: start[1])[0]

    def shaken(self) -> Floats:
        vector, random, free = self.current.copy(), self.random, self.free
        xy, choice = self.places(vector), 1.0 if self.freedom == Freedom.SHAKE else random.random()
        if choice < 0.4 and math.isfinite(self.problem.area):
            self.fill_a_hole(xy, int(random.choice(free)))
        elif choice < 0.7 and self.radius.min() < self.radius.max():
            by_size = free[self.radius[free].argsort(kind="stable")]
            first = random.integers(len(free))
            others = np.flatnonzero(self.radius[by_size] != self.radius[by_size[first]])
            if len(others):
                second = others[np.abs(others - first - random.normal(0, 1 + len(free) / 10)).argmin()]
                xy[by_size[[first, second]]] = xy[by_size[[second, first]]]
        else:
            size = random.uniform(0.2, 0.8) * max(self.best.scale, 0.1) * min(1.0, (150 / len(free)) ** 0.3)
            xy[free] += random.normal(0, size, (len(free), 2)) * self.radius[free, None]
        return vector

    def fill_a_hole(self, xy: Floats, i: int) -> None:
        """Move a circle to the roomiest of some random places."""
        assert self.problem.container is not None
        places = random_places(self.problem.container, 100, self.random, self.crowd.r[i] * self.best.scale / 2)
        places /= self.press.unit
        distances = np.sqrt(np.square(places[:, :1] - xy[:, 0]) + np.square(places[:, 1:] - xy[:, 1]))
        xy[i] = places[(distances - self.radius * self.best.scale).min(axis=1).argmax()]
