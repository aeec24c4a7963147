"""The solver's schedule: which stage comes next, and how many passes are enough.

Each zone of the world is one part of a round, and the seam between zones is the round's closing.
"""

import math
from typing import NamedTuple

import numpy as np

from jostle._jit import inline, subroutine
from jostle._live.allowances import (
    DEEPEST,
    EXCESS,
    GRIPS,
    LOADED,
    PUSHES,
    SQUARES,
    STRAINS,
    SUNK,
    WORST,
    list_allowances,
    prepare,
)
from jostle._live.batching import apply_pushes, fill, pad
from jostle._live.choosing import Deal
from jostle._live.direct import direct_kernel
from jostle._live.solver import Batches, carry_on, clear_motion, momentum_of, run_pass, start_warm
from jostle._live.state import Placing, Scene
from jostle._live.teamwork import BORED, MOST_PARTS, OVER, begin, claim, finish, round_after, run_rounds
from jostle._types import Floats, Ints

_FILL, _PREPARE, _CLEAR, _START, _CARRY, _PASS, _APPLY, _DONE = range(8)

# A crowd yields like a spring whose stiffness grows as the square of the passes. So the passes grow as the root of
# the load, and further for as long as the contacts that bear it stay too deep.
_FEWEST_PASSES = 13
_MOST_PASSES = 64
_PASSES_PER_ROOT_LOAD = 4.8  # a load is in radii a step
_USUAL_DEPTH, _WORST_DEPTH = 0.012, 0.15  # radii beyond the slop
_PASSES_FOR_DEPTH = 32  # depth alone calls for no more, so that a stack dropped in slows the step little
_PASSES_FOR_THE_WORST = 19  # and one deep contact for still fewer
_RISE, _FALL = 0.15, 0.01  # powers of the ratio of depths by which the passes change in a step
_WORTH_A_THREAD = 4000  # contacts
_SPARE_VISITS = 3000  # to batches; they take 50 microseconds, and let a small world solve to the last bit
_SETTLED, _PLACED = 1e-7, 1e-5  # shares of the largest error: a pass that changes less is the last

PLAN = np.dtype(
    [(name, np.int64) for name in ("stage", "done", "passes", "rough")]
    + [(name, np.float64) for name in ("tolerance", "effort", "deepest")]
)


class Job(NamedTuple):
    deal: Deal
    batches: Batches
    counters: Ints
    plan: np.ndarray  # one record of PLAN; `effort` is the passes that recent steps called for
    strains: Floats  # a row for each zone and the seam


def new_strains() -> Floats:
    return np.empty((MOST_PARTS + 1, STRAINS))


@subroutine
def _plan_passes(job: Job, zones: int) -> None:
    plan, total = job.plan[0], job.strains[zones]
    for zone in range(zones):
        for k in range(STRAINS):
            total[k] = total[k] + job.strains[zone, k] if k < EXCESS else max(total[k], job.strains[zone, k])
    ratio = total[SUNK] / max(total[LOADED], 1.0) / _USUAL_DEPTH
    if plan.effort < _PASSES_FOR_THE_WORST:
        ratio = max(ratio, min(total[WORST] / _WORST_DEPTH, 2.0))
    effort = plan.effort * (min(ratio, 30.0) ** _RISE if ratio > 1 else max(ratio, 0.01) ** _FALL)
    effort = min(effort, _PASSES_FOR_DEPTH)
    load = total[SQUARES] / total[PUSHES] if total[PUSHES] else 0.0
    plan.effort = min(max(effort, _PASSES_PER_ROOT_LOAD * math.sqrt(load), _FEWEST_PASSES), _MOST_PASSES)
    plan.passes = round(plan.effort) + _SPARE_VISITS // (job.deal.borders[zones + 1] + 8)
    plan.done, plan.rough, plan.deepest = 0, total[GRIPS] > 0, total[DEEPEST]
    moving = total[EXCESS] > 0 or load > 0
    plan.tolerance = _SETTLED * total[EXCESS] if moving else _PLACED * min(total[DEEPEST], 1.0)


@subroutine
def _work(scene: Scene, job: Job, contacts: int, unit: float, part: int, zones: int) -> None:
    """One zone's share of the present stage, or the seam's if `part == zones`."""
    plan, batches, seam = job.plan[0], job.batches, part == zones
    start, stop = job.deal.borders[part], job.deal.borders[part + 1]
    rows = len(batches.history) * part // zones, len(batches.history) * (part + 1) // zones
    if plan.stage == _PASS:
        run_pass(batches, start, stop, momentum_of(plan.done), plan.rough != 0 or scene.rough)
    elif plan.stage == _CARRY:
        job.strains[part, 0] = 0.0 if seam else carry_on(batches, *rows, momentum_of(plan.done))
    elif plan.stage == _FILL and seam:
        pad(batches, job.deal, zones, len(scene.bodies) - 1)
    elif plan.stage == _FILL:
        fill(scene, job.deal, contacts * part // zones, contacts * (part + 1) // zones, unit, batches)
        list_allowances(
            scene,
            len(scene.bodies) * part // zones,
            len(scene.bodies) * (part + 1) // zones,
            unit,
            job.deal.taken,
            batches,
        )
    elif plan.stage == _PREPARE:
        prepare(batches, start, stop, scene.rough, job.strains[part])
    elif plan.stage == _CLEAR and not seam:
        clear_motion(batches, *rows)
    elif plan.stage == _START:
        start_warm(batches, start, stop)
    elif plan.stage == _APPLY:
        apply_pushes(scene, batches, start, stop, unit)


@inline
def _advance(job: Job, zones: int) -> None:
    plan = job.plan[0]
    if plan.stage == _PREPARE:
        _plan_passes(job, zones)
    elif plan.stage == _CARRY and plan.done:
        change = 0.0
        for zone in range(zones):
            change = max(change, job.strains[zone, 0])
        if change <= plan.tolerance:
            plan.passes = 0
    elif plan.stage == _PASS:
        plan.done += 1
    plan.stage = _CARRY if plan.stage == _PASS and plan.done < plan.passes else plan.stage + 1


@direct_kernel
def _resolve(scene: Scene, job: Job, contacts: int, unit: float, zones: int, favourite: int) -> int:
    """Help to solve the chosen contacts and change the bodies' velocities. Returns OVER or BORED."""
    now = round_after(job.counters, BORED)
    while now >= 0:
        for k in range(zones):
            part = (favourite + k) % zones
            if claim(job.counters, now, part):
                _work(scene, job, contacts, unit, part, zones)
                if finish(job.counters, now, zones):
                    _work(scene, job, contacts, unit, zones, zones)
                    _advance(job, zones)
                    begin(job.counters, OVER if job.plan[0].stage == _DONE else now + 1)
        now = round_after(job.counters, now)
    return now


def solve(scene: Scene, job: Job, contacts: int, unit: float, zones: int, effort: float) -> tuple[Placing, float]:
    """Solve the chosen contacts, given the last step's effort. Returns this step's too."""
    job.plan[0] = _FILL, 0, 0, 0, 0.0, effort, 0.0
    parts = zones if contacts >= _WORTH_A_THREAD else 1
    run_rounds(lambda favourite: _resolve(scene, job, contacts, unit, zones, favourite), job.counters, parts)
    *_, effort, deepest = job.plan.item(0)
    return Placing(job.batches.motion, job.deal.taken, unit, deepest * unit), effort
