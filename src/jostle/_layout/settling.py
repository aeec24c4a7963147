"""Work through the stages: spread each one, then relax it with those before it."""

import math

import numpy as np

from jostle._layout.crowd import Crowd
from jostle._layout.holes import slip_in
from jostle._layout.problem import Problem
from jostle._layout.progress import Tick
from jostle._layout.relaxing import Relaxing, relax
from jostle._layout.spreading.spread import Spacing, spread
from jostle._layout.stages import Stage
from jostle._types import Mask
from jostle._layout.tune import T


def settle(problem: Problem, crowd: Crowd, calm: Mask | None, tick: Tick, jammed: bool = False) -> bool:
    """Says whether overlap may be left. With `calm` None there is no spreading. After a jam, it leaves more room."""
    count, left, unit = len(crowd.r), False, 0.0
    if jammed and not problem.by_area:
        crowd = _with_milder_masses(crowd)
    specks = _first_speck(problem, crowd) if calm is not None else count
    for stage in problem.stages:
        if stage.start == specks and slip_in(crowd, specks, tick):
            return relax(crowd, Relaxing(unit), None, tick)
        typical = crowd.part(slice(stage.start, stage.stop)).typical_radius()
        if calm is not None and typical > 0:
            carried = slice(stage.start, stage.carried)
            spacing = _spacing(problem, stage, typical, jammed)
            spread(crowd.part(carried), crowd.part(slice(stage.start)), spacing, calm[carried], tick)
        end = specks if stage.start < specks else count
        if stage.start <= T.skip * end or unit == 0:
            unit = typical or unit or float(crowd.r.max())
        if stage.stop == end or stage.stop <= T.skip * end:  # a few more circles are not worth a relaxation of their own
            part = crowd.part(slice(stage.stop))
            how = Relaxing(unit) if stage.stop == end else Relaxing(unit, budget=T.early)
            left = relax(part, how, part.xy.copy() if problem.seeks_home else None, tick)
            if left and stage.stop == specks and not jammed:
                break
    return left


def _first_speck(problem: Problem, crowd: Crowd) -> int:
    """The row from which the stages have so little area that they will fit in the gaps."""
    if problem.stages[-1].start == 0:
        return len(crowd.r)
    areas = np.square(crowd.r + crowd.gap / 2).cumsum()
    late = (stage.start for stage in problem.stages if stage.start and areas[stage.start - 1] > (1 - T.speck) * areas[-1])
    return next((start for start in late if start > problem.stages[0].start), len(crowd.r))


def _spacing(problem: Problem, stage: Stage, typical: float, jammed: bool) -> Spacing:
    """A small crowd that is left too dense soon expands by itself; a large one cannot, and so is given more room."""
    size = min(max(math.log10(len(problem.order) / 2000) / T.decades, 0.0), 1.0)
    fill = T.fill - T.drop * size - 0.04 * jammed
    r = problem.homes.r[stage.start : stage.stop]
    fill -= size * (T.poly * (r.max() > 1.2 * r.min()) + T.walled * (problem.homes.walls is not None))
    if stage.stop < stage.carried:  # smaller circles will fill gaps
        fill += T.extra * max(1 - 2 * size, 0.0)
    elif not problem.seeks_home and stage.start == 0:
        fill = 0.0  # a packing should be even throughout
    rigid = any(earlier.carried <= stage.start for earlier in problem.stages) or problem.stages[0].start > 0
    waste = T.waste + T.waste2 * size + T.rigid * rigid + 0.15 * jammed
    return Spacing(T.cell * typical, max(fill, problem.cover + 0.01), waste * typical)


def _with_milder_masses(crowd: Crowd) -> Crowd:
    """Far heavier circles trap light ones just as pinned circles would."""
    return crowd._replace(give=np.where(crowd.give > 0, crowd.give**0.25, 0.0))
