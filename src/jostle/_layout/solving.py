"""From a problem to a layout or an error. Steps that few calls need are imported late, for a quick start."""

from jostle._layout.arranging import sketch
from jostle._layout.attempting import Options, attempt_layout
from jostle._layout.obstruction import failure, proof
from jostle._layout.problem import Attempt, Problem
from jostle._results import Layout


def solve(problem: Problem, options: Options) -> Layout:
    options.meter.aim(0.2 if options.best else 0.97, 12 * max(len(problem.stages), 1))
    reason = proof(problem, options.axis)
    if options.shrink and options.axis is not None and problem.container is not None and problem.stages:
        from jostle._layout.swarming.narrowing import narrowed

        problem, attempt = narrowed(problem, options)
    else:
        problem, attempt = _fitted(problem, options, reason)
    if not attempt.valid:
        raise failure(problem, attempt.xy, reason, options.best, options.shrink)
    xy = attempt.xy
    if options.best and options.axis is None and problem.seeks_home:
        from jostle._layout.tightening import tighten

        options.meter.aim(0.99, 200)
        xy = tighten(problem, xy, options.meter.tick)
    options.meter.finish()
    return problem.layout(xy)


def _fitted(problem: Problem, options: Options, reason: str | None) -> tuple[Problem, Attempt]:
    if reason is None:
        attempt = attempt_layout(problem, options)
    else:
        attempt = Attempt(problem.homes.xy if options.shrink or options.axis is not None else sketch(problem), False)
    if attempt.valid or (reason is not None and not options.shrink):
        return problem, attempt
    from jostle._layout.fitting import shrunk, squeezed

    options.meter.aim(0.9, 60)
    return (
        shrunk(problem, options, reason is None) if options.shrink else (problem, squeezed(problem, attempt, options))
    )
