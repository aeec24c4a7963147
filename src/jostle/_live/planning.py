"""How many passes the solver makes."""

import math
import struct
from typing import Any

import numpy as np

from jostle._jit import inline, subroutine
from jostle._live.allowances import DEEPEST, EXCESS, GRIPS, LOADED, PUSHES, SQUARES, STRAINS, SUNK, WORST
from jostle._live.solver import MOST_MOMENTUM
from jostle._live.zoning import MOST_ZONES
from jostle._types import Floats

# A crowd yields like a spring whose stiffness grows as the square of the passes. So the effort grows as the root of
# the load, and further for as long as the contacts that bear it stay too deep.
_EFFORT_UNLOADED, _EFFORT_PER_ROOT_LOAD = 9.0, 3.8  # a load is in radii a step
_MOST_EFFORT = 64.0
_USUAL_DEPTH, _WORST_DEPTH = 0.006, 0.12  # radii beyond the slop
_EFFORT_FOR_DEPTH = 32.0  # depth alone calls for no more, so that a stack dropped in slows the step little
_EFFORT_FOR_THE_WORST = 24.0  # and one deep contact for still less
_RISE, _FALL = 0.15, 0.01  # powers of the ratio of depths by which the effort changes in a step
_SPARE_VISITS = 3000  # to batches; they take 50 microseconds, and let a small world solve to the last bit
_FEW_BATCHES = 12  # with more, only uneven masses show a gain from all those visits

_SETTLED, _PLACED = 1e-7, 1e-5  # shares of the largest error: a pass that changes less is the last
_RUNAWAY = 20.0  # momentum lets a change grow to ten times the first pass's; beyond this it has become unstable

# A pass moves a heavy circle only by the light one's share, so a mass ratio of 1000 needs some sixty passes. Where few
# contacts are so lopsided, they get those passes by themselves before the rest begin.
_SHORTEST_HEAD_START, _LONGEST_HEAD_START = 16, 120
_AFFORDABLE = 5  # passes over all contacts that a head start may cost

PLAN = np.dtype(
    [
        ("unit", "f8"),  # the solver's length
        ("effort", "f8"),  # the passes that recent steps called for
        ("momentum", "f8"),  # the most that a pass carries on by; 0 from the beginning asks for plain passes
        ("gained", "f8"),  # twice the kinetic energy that the answer added
        ("deepest", "f8"),  # the deepest overlap to remove, in the unit
        ("runaway", "f8"),  # the change that would show the passes to be unstable, and 0 once they have been
        ("tolerance", "f8"),  # a pass that changes less is the last
        *((name, "i8") for name in ("done", "passes", "head_start", "rough")),
        *((name, "i8") for name in ("stage", "batches", "contacts", "suspects", "overshot")),
    ]
)
type Plan = Any  # one record of PLAN
_BEGINNING = struct.Struct(f"3d{PLAN.itemsize - 24}x")
_RESULTS = struct.Struct(f"8xd8xd{PLAN.itemsize - 72}x5q")


class Planner:
    """Python's side of a plan. It goes by the bytes, as NumPy is slow to read and write a record."""

    def __init__(self) -> None:
        self._bytes = bytearray(PLAN.itemsize)
        self.plans, self.sums = np.frombuffer(self._bytes, PLAN), np.empty((MOST_ZONES + 1, STRAINS))

    def begin(self, unit: float, effort: float, plain: bool) -> None:
        _BEGINNING.pack_into(self._bytes, 0, unit, effort, 0.0 if plain else MOST_MOMENTUM)

    def results(self) -> tuple[float, float, int, int, int, int, int]:
        """The effort, the energy gained, and the last five fields."""
        return _RESULTS.unpack(self._bytes)


@subroutine
def total(sums: Floats, zones: int, column: int) -> float:
    found = 0.0
    for part in range(zones + 1):
        found += sums[part, column]
    return found


@inline
def plan_head_start(batches: int, lopsided: int) -> int:
    passes = min(_AFFORDABLE * batches // lopsided, _LONGEST_HEAD_START) if lopsided else 0
    return passes if passes >= _SHORTEST_HEAD_START else 0


@inline
def _next_effort(effort: float, strain: Floats) -> float:
    ratio = min(strain[SUNK] / max(strain[LOADED], 1.0) / _USUAL_DEPTH, 30.0)
    if effort < _EFFORT_FOR_THE_WORST:
        ratio = max(ratio, min(strain[WORST] / _WORST_DEPTH, 2.0))
    effort = min(effort * max(ratio, 0.01) ** (_RISE if ratio > 1 else _FALL), _EFFORT_FOR_DEPTH)
    load = strain[SQUARES] / strain[PUSHES] if strain[PUSHES] else 0.0  # a mean in which heavy loads count for more
    return min(max(effort, _EFFORT_UNLOADED + _EFFORT_PER_ROOT_LOAD * math.sqrt(load)), _MOST_EFFORT)


@subroutine
def plan_passes(plan: Plan, strains: Floats, zones: int, rough: bool, uneven: bool) -> None:
    strain = strains[zones]
    for zone in range(zones):
        for k in range(STRAINS):
            strain[k] = strain[k] + strains[zone, k] if k < EXCESS else max(strain[k], strains[zone, k])
    plan.effort, plan.deepest = _next_effort(plan.effort, strain), strain[DEEPEST]
    plan.rough = (rough or strain[GRIPS] > 0) and plan.momentum > 0
    spare = _SPARE_VISITS if uneven else _SPARE_VISITS * _FEW_BATCHES // (_FEW_BATCHES + plan.batches)
    plan.passes = round(plan.effort) + spare // (plan.batches + 8)
    moving = strain[EXCESS] > 0 or strain[LOADED] > 0
    plan.tolerance = _SETTLED * strain[EXCESS] if moving else _PLACED * min(strain[DEEPEST], 1.0)


@inline
def review_pass(plan: Plan, changes: Floats, zones: int) -> None:
    """Column 0 of `changes` has the last pass's largest change in each zone."""
    change = 0.0
    for zone in range(zones):
        change = max(change, changes[zone, 0])
    if change <= plan.tolerance:
        plan.passes = 0
    if plan.done == 1:
        plan.runaway = _RUNAWAY * change
    plan.runaway *= change <= plan.runaway
