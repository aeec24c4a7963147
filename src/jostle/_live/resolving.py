"""The schedule of a step from the close pairs to the new places: which stage comes next.

Each stage is one round of teamwork. A zone is one part of it, and the seam is its closing.
"""

from typing import NamedTuple

import numpy as np

from jostle._jit import inline, subroutine
from jostle._live.allowances import list_allowances, prepare
from jostle._live.batching import apply_pushes, fill
from jostle._live.choosing import Deal, deal_out, keep_solvable, mark_light
from jostle._live.direct import direct_kernel
from jostle._live.placing import Outlook, place
from jostle._live.planning import Plan, plan_head_start, plan_passes, review_pass, total
from jostle._live.solver import LINK_ROWS, QUAD, Batches, add_pushes, carry_on, clear_motion, momentum_of, run_pass
from jostle._live.state import Scene
from jostle._live.sweeps import sift
from jostle._live.zoning import Zoning
from jostle._teamwork import BORED, close_round, next_part
from jostle._types import Floats, Ints
from jostle._vectors import WIDTH

_SIFT, _WIPE, _MARK, _DEAL, _FILL, _PREPARE, _CLEAR, _START = range(8)
# _LEAN and _HEAD_START are _CARRY and _PASS for the lopsided contacts alone.
_LEAN, _HEAD_START, _CARRY, _PASS, _APPLY, _PLACE, DONE = range(8, 15)

_STINT = 1_000_000  # pairs and slots that a thread goes through before it is tired


class Job(NamedTuple):
    """What stays the same until the next search."""

    zoning: Zoning
    outlook: Outlook
    deal: Deal
    batches: Batches
    plan: np.ndarray  # one record of PLAN
    sums: Floats  # what a stage found, in a row for each zone and the seam


@inline
def _share(start: int, stop: int, part: int, zones: int) -> tuple[int, int]:
    """One zone's even share of a range. The seam gets none."""
    return start + (stop - start) * part // zones, start + (stop - start) * min(part + 1, zones) // zones


@subroutine
def _lay_out_sections(plan: Plan, deal: Deal, starts: Ints) -> None:
    deal.borders[0] = plan.contacts = lopsided = 0
    for part in range(len(starts) - 1):
        plan.contacts += deal.stops[part] - starts[part]
        lopsided += deal.borders[2 * part + 2]
        deal.borders[2 * part + 1] += deal.borders[2 * part]
        deal.borders[2 * part + 2] += deal.borders[2 * part + 1]
    plan.batches = deal.borders[2 * len(starts) - 2]
    plan.head_start = plan_head_start(plan.batches, lopsided)


@inline
def _next_stage(plan: Plan, job: Job, uneven: bool, rough: bool, zones: int) -> int:
    stage, sums = plan.stage, job.sums
    if stage == _SIFT and total(sums, zones, 0) == 0:
        return _PLACE
    if stage == _WIPE and not uneven:
        return _DEAL
    if stage == _DEAL:
        _lay_out_sections(plan, job.deal, job.zoning.starts)
    elif stage == _PREPARE:
        plan_passes(plan, sums, zones, rough, uneven)
    elif stage in (_START, _HEAD_START):
        plan.done = plan.done + 1 if stage == _HEAD_START else 0
        if plan.done < plan.head_start:
            return _LEAN
        plan.done = 0
        return _CARRY
    elif stage == _CARRY and plan.done:
        review_pass(plan, sums, zones)
    elif stage == _PASS:
        plan.done += 1
        if plan.done > 1 and plan.runaway == 0:  # only now, as circles and pushes must carry on alike
            plan.momentum = 0.0
        return _CARRY if plan.done < plan.passes else _APPLY
    elif stage == _APPLY:
        plan.gained = total(sums, zones, 0)
    elif stage == _PLACE:
        plan.suspects, plan.overshot = total(sums, zones, 0), total(sums, zones, 1)
    return stage + 1


@direct_kernel
def resolve(scene: Scene, job: Job, ends: Floats, counters: Ints, favourite: int) -> int:
    """Help with the stages until they are done or need more batches. Returns as `next_part` does."""
    plan, (starts, circle_pairs, _), deal, batches = job.plan[0], job.zoning, job.deal, job.batches
    zones, count, room = len(starts) - 2, len(scene.bodies) - 1, len(batches.links) // LINK_ROWS
    (now, part), stint = next_part(counters, BORED, zones, zones, favourite, False), _STINT
    while now >= 0:
        stage, sums, slots = plan.stage, job.sums[part], _share(0, count, part, zones)
        rows = _share(0, len(batches.motion) * QUAD // WIDTH, part, zones)
        first, stop = deal.borders[2 * part + (stage in (_LEAN, _HEAD_START))], deal.borders[2 * part + 2]
        momentum = momentum_of(plan.done, plan.momentum)
        if stage in (_PASS, _HEAD_START):
            run_pass(batches, first, stop, momentum, plan.rough != 0)
        elif stage == _CARRY:
            sums[0] = carry_on(batches, *rows, momentum)
        elif stage in (_START, _LEAN):
            add_pushes(batches, first, stop, momentum if stage == _LEAN else 1.0)
        elif stage == _SIFT:
            if not scene.bouncy:
                deal.stops[part] = sift(
                    scene, job.outlook.sweeps, circle_pairs, starts[part], starts[part + 1], deal.chosen
                )
            deal.stops[part], sums[0] = keep_solvable(scene, deal.chosen, starts[part], deal.stops[part])
        elif stage == _WIPE:
            for slot in range(slots[0], slots[1] + (part == zones)):
                deal.taken[slot] = deal.light[slot] = 0
        elif stage == _MARK:
            mark_light(scene, deal, starts[part], deal.stops[part])
        elif stage == _DEAL:
            deal_out(scene, deal, part, starts[part], slots[1] - slots[0] if part < zones else count)
        elif stage == _FILL and part < zones:
            fill(scene, deal, part, starts[part], deal.stops[part], plan.unit, batches)
            fill(scene, deal, zones, *_share(starts[zones], deal.stops[zones], part, zones), plan.unit, batches)
            list_allowances(scene, *_share(0, count + 1, part, zones), plan.unit, deal.taken, batches)
        elif stage == _PREPARE:
            prepare(batches, first, stop, scene.rough, sums)
        elif stage == _CLEAR:
            clear_motion(batches, *rows)
        elif stage == _APPLY:
            sums[0] = apply_pushes(scene, batches, first, stop, plan.unit)
        elif stage == _PLACE:
            sums[0], sums[1] = place(scene, job.outlook, ends, batches.motion, deal.taken, plan, *slots)
        if part == zones:
            plan.stage = _next_stage(plan, job, scene.uneven, scene.rough, zones)
            close_round(counters, now, plan.stage == DONE or plan.batches > room)
        stint -= max(starts[part + 1] - starts[part], (starts[zones + 1] + count) // (zones + 1))
        now, part = next_part(counters, now, part, zones, favourite, stint < 0)
    return now
