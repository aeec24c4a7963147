"""The solver's schedule: which stage comes next.

Each zone of the world is one part of a round, and the seam between zones is the round's closing.
"""

from typing import NamedTuple

import numpy as np

from jostle._jit import inline, subroutine
from jostle._live.allowances import list_allowances, prepare
from jostle._live.batching import apply_pushes, fill, pad
from jostle._live.choosing import Deal
from jostle._live.direct import direct_kernel
from jostle._live.lanes import WIDTH
from jostle._live.lopsided import head_start
from jostle._live.planning import begin_plan, plan_passes, review_pass
from jostle._live.solver import QUAD, Batches, carry_on, clear_motion, momentum_of, run_pass, start_warm
from jostle._live.state import Placing, Scene
from jostle._live.teamwork import BORED, OVER, Team, begin, claim, finish, round_after
from jostle._types import Floats, Ints

_FILL, _PREPARE, _CLEAR, _START, _CARRY, _PASS, _APPLY, _DONE = range(8)

_WORTH_A_THREAD = 4000  # contacts


class Job(NamedTuple):
    deal: Deal
    batches: Batches
    counters: Ints
    plan: np.ndarray  # one record of PLAN
    strains: Floats  # a row for each zone and the seam


@subroutine
def _work(scene: Scene, job: Job, contacts: int, unit: float, part: int, zones: int) -> None:
    """One zone's share of the present stage, or the seam's and the lopsided contacts' if `part == zones`."""
    plan, batches, seam = job.plan[0], job.batches, part == zones
    start, stop = job.deal.borders[part], job.deal.borders[part + 1 + seam]
    vectors = len(batches.motion) * QUAD // WIDTH
    rows = vectors * part // zones, vectors * (part + 1) // zones
    slots = len(scene.bodies) * part // zones, len(scene.bodies) * (part + 1) // zones
    momentum = momentum_of(plan.done, plan.momentum)
    if plan.stage == _PASS:
        run_pass(batches, start, stop, momentum, plan.rough != 0 or scene.rough)
    elif plan.stage == _CARRY:
        job.strains[part, 0] = 0.0 if seam else carry_on(batches, *rows, momentum)
    elif plan.stage == _FILL and seam:
        pad(batches, job.deal, zones, len(scene.bodies) - 1)
    elif plan.stage == _FILL:
        fill(scene, job.deal, contacts * part // zones, contacts * (part + 1) // zones, unit, batches)
        list_allowances(scene, *slots, unit, job.deal.taken, batches)
    elif plan.stage == _PREPARE:
        prepare(batches, start, stop, scene.rough, job.strains[part])
    elif plan.stage == _CLEAR and not seam:
        clear_motion(batches, *rows)
    elif plan.stage == _START:
        start_warm(batches, start, stop)
        if seam:
            head_start(batches, job.deal, job.deal.borders[zones + 1], stop, plan.rough != 0 or scene.rough)
    elif plan.stage == _APPLY:
        apply_pushes(scene, batches, start, stop, unit)


@inline
def _advance(job: Job, zones: int) -> None:
    plan = job.plan[0]
    if plan.stage == _PREPARE:
        plan_passes(plan, job.strains, zones, job.deal.borders[zones + 2])
    elif plan.stage == _CARRY and plan.done:
        review_pass(plan, job.strains, zones)
    elif plan.stage == _PASS:
        plan.done += 1
        if plan.done > 1 and plan.runaway == 0:  # only now, as circles and pushes must carry on alike
            plan.momentum = 0.0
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


def solve(
    scene: Scene, job: Job, team: Team, contacts: int, unit: float, zones: int, effort: float
) -> tuple[Placing, float]:
    """Solve the chosen contacts, given the last step's effort. Returns this step's too."""
    begin_plan(job.plan, effort)
    parts = zones if contacts >= _WORTH_A_THREAD else 1
    team.run(lambda favourite: _resolve(scene, job, contacts, unit, zones, favourite), parts)
    effort, deepest = job.plan.item(0)[:2]
    return Placing(job.batches.motion, job.deal.taken, unit, deepest * unit), effort
