"""How many passes the solver makes."""

import math
from typing import Any

import numpy as np

from jostle._jit import inline, subroutine
from jostle._live.allowances import DEEPEST, EXCESS, GRIPS, LOADED, PUSHES, SQUARES, STRAINS, SUNK, WORST
from jostle._live.solver import MOST_MOMENTUM
from jostle._live.teamwork import MOST_PARTS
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

_SETTLED, _PLACED = 1e-7, 1e-5  # shares of the largest error: a pass that changes less is the last
_RUNAWAY = 20.0  # momentum lets a change grow to ten times the first pass's; beyond this it has become unstable

# `effort` is the passes that recent steps called for. `deepest` is the deepest overlap to remove. `runaway` is the
# change that would show the passes to be unstable, and 0 once they have been.
PLAN = np.dtype(
    [(name, np.float64) for name in ("effort", "deepest", "momentum", "tolerance", "runaway")]
    + [(name, np.int64) for name in ("stage", "done", "passes", "rough")]
)
Plan = Any  # one record of PLAN


def new_strains() -> Floats:
    return np.empty((MOST_PARTS + 1, STRAINS))


def begin_plan(plans: np.ndarray, effort: float) -> None:
    plans[0] = effort, 0.0, MOST_MOMENTUM, 0.0, 0.0, 0, 0, 0, 0


@inline
def _next_effort(effort: float, total: Floats) -> float:
    ratio = min(total[SUNK] / max(total[LOADED], 1.0) / _USUAL_DEPTH, 30.0)
    if effort < _EFFORT_FOR_THE_WORST:
        ratio = max(ratio, min(total[WORST] / _WORST_DEPTH, 2.0))
    effort = min(effort * max(ratio, 0.01) ** (_RISE if ratio > 1 else _FALL), _EFFORT_FOR_DEPTH)
    load = total[SQUARES] / total[PUSHES] if total[PUSHES] else 0.0  # a mean in which heavy loads count for more
    return min(max(effort, _EFFORT_UNLOADED + _EFFORT_PER_ROOT_LOAD * math.sqrt(load)), _MOST_EFFORT)


@subroutine
def plan_passes(plan: Plan, strains: Floats, zones: int, batches: int) -> None:
    total = strains[zones]
    for zone in range(zones):
        for k in range(STRAINS):
            total[k] = total[k] + strains[zone, k] if k < EXCESS else max(total[k], strains[zone, k])
    plan.effort, plan.rough, plan.deepest = _next_effort(plan.effort, total), total[GRIPS] > 0, total[DEEPEST]
    plan.passes = round(plan.effort) + _SPARE_VISITS // (batches + 8)
    moving = total[EXCESS] > 0 or total[LOADED] > 0
    plan.tolerance = _SETTLED * total[EXCESS] if moving else _PLACED * min(total[DEEPEST], 1.0)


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
