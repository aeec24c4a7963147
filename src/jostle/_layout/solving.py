"""From a problem to a layout or an error."""

from jostle._layout.arranging import sketch
from jostle._layout.attempting import Options, attempt_layout
from jostle._layout.obstruction import failure, proof
from jostle._layout.problem import Attempt, Problem
from jostle._results import Layout
lazy from jostle._layout.covering import VERY_FEW
lazy from jostle._layout.fitting import shrunk, squeezed
lazy from jostle._layout.recalling import recall
lazy from jostle._layout.swarming.narrowing import narrowed
lazy from jostle._layout.swarming.swarm import unwalled_swarm
lazy from jostle._layout.tightening import tighten


def solve(problem: Problem, options: Options) -> Layout:
    options.meter.aim(0.2 if options.best else 0.97, 12 * max(len(problem.stages), 1))
    reason = proof(problem, options.axis)
    at_any_scale = proof(problem.scaled(0.0), options.axis) if reason else None
    if not options.shrink or at_any_scale or problem.container is None or not problem.stages:
        attempt = _whole(problem, options, reason)
    elif options.axis is None:
        problem, attempt = _largest(problem, options, may_fit=reason is None)
    else:
        problem, attempt = narrowed(problem, options)
    if not attempt.valid:
        reason = at_any_scale if options.shrink else reason
        raise failure(problem, attempt.xy, reason, options.best, may_shrink=not (options.shrink or at_any_scale))
    xy = attempt.xy
    if options.axis is None and problem.may_exile:
        xy = recall(problem, xy, options.meter.tick)
    if options.best and options.axis is None and problem.seeks_home:
        options.meter.aim(0.99, 200)
        xy = tighten(problem, xy, options.meter.tick)
    options.meter.finish()
    return problem.layout(xy)


def _whole(problem: Problem, options: Options, reason: str | None) -> Attempt:
    if reason is not None:
        return Attempt(sketch(problem) if options.axis is None else problem.homes.xy, False)
    if (attempt := attempt_layout(problem, options)).valid:
        return attempt
    if options.axis is None:
        return squeezed(problem, attempt, options)
    return unwalled_swarm(problem, options.axis, options.best, options.meter.tick) or attempt


def _largest(problem: Problem, options: Options, may_fit: bool) -> tuple[Problem, Attempt]:
    """A very few circles get every try that they would without `shrink`, which for more would take too long."""
    if not may_fit or len(problem.order) >= VERY_FEW:
        return shrunk(problem, options, may_fit)
    attempt = _whole(problem, options, None)
    return (problem, attempt) if attempt.valid else shrunk(problem, options, may_fit=False)
