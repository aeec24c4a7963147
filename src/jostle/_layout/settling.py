"""Work through the stages: spread each one, then relax it with those before it."""

import math

import numpy as np

from jostle._containers.walls import POLYGON
from jostle._layout.crowd import Crowd
from jostle._layout.problem import Problem
from jostle._layout.progress import Tick
from jostle._layout.relaxing import BUDGET, Relaxing, relax
from jostle._layout.slipping import slip_in
from jostle._layout.spreading.spread import Spacing, spread
from jostle._layout.stages import FEW, Stage
from jostle._types import Mask

CELL = 5.0  # typical radii; such a cell holds about seven circles

# A small crowd that is left too dense soon expands by itself, and then has moved least. A large one cannot, and is
# given more room: each pair below is for up to _SMALL circles and for _LARGE or more.
_SMALL, _LARGE = 2_000, 200_000
_FILL = 0.865, 0.82  # the cover to spread equal circles to
_MIXED_FILL = 0.0, -0.02  # added for unequal ones, which cannot crystallise
_WALLED_FILL = 0.0, -0.03  # added inside walls
_POLYGON_FILL = -0.025  # added as well in a polygon, whose bays take up pressure
_GAP_FILL = 0.03, -0.03  # added, if positive, when smaller circles will fill gaps
_WIDENING = 1.5, 1.0  # of cells then, or a large circle would overfill its own and move when only small ones need to
_WASTE = 0.15, 0.3  # typical radii, round each obstacle
_RIGID_WASTE = 0.25  # added when obstacles will not give way
_JAMMED_FILL, _JAMMED_WASTE = -0.04, 0.15  # added after a jam

_SPECKS = 0.03  # the share of all area under which the last stages go into gaps, one circle at a time
_MOST = 0.6  # once this share of the circles is placed, the remaining stages are relaxed together
_SHORT = 8.0  # typical radii, for a jump
_GIANT = 8.0  # typical radii
_ROUGHLY = 20  # sweeps for a stage that a later one will finish


def settle(
    problem: Problem, crowd: Crowd, calm: Mask | None, tick: Tick, *, budget: int = BUDGET, jammed: bool = False
) -> bool:
    """Says whether overlap may be left. With `calm` None there is no spreading. After a jam, it leaves more room."""
    count, left, unit = len(crowd.r), False, 0.0
    if jammed and not problem.by_area:  # far heavier circles trap light ones just as pinned circles would
        crowd = crowd._replace(give=crowd.give**0.25)
    specks = _first_speck(problem, crowd) if calm is not None else count
    slipped = 0  # the row up to which stages went into gaps
    for index, stage in enumerate(problem.stages):
        if stage.start == specks:
            slipped, homeless = slip_in(crowd, problem.stages[index:], tick)
            if slipped == count:
                return (left or homeless) and relax(crowd, Relaxing(unit, budget), tick)
            specks = next(later.stop for later in problem.stages if later.start == slipped)
        if stage.start < slipped:
            continue
        typical = crowd.part(slice(stage.start, stage.stop)).typical_radius()
        if calm is not None and typical > 0:
            carried, spacing = slice(stage.start, stage.carried), _spacing(problem, stage, typical, jammed)
            spread(crowd.part(carried), crowd.part(slice(stage.start)), spacing, calm[carried], tick)
        if stage.start <= _MOST * specks or unit == 0 or slipped:
            unit = typical or unit or float(crowd.r.max())
        if stage.stop == specks or stage.stop <= _MOST * specks:
            part, how = crowd.part(slice(stage.stop)), Relaxing(unit, budget if stage.stop == specks else _ROUGHLY)
            if stage.stop == specks and count > FEW:
                how = how._replace(leap=_leap(problem, part, unit))
            if index and not problem.by_area and problem.stages[0].carried == count:
                part = _with_entourage(part, unit)
            left = relax(part, how, tick, anchored=problem.seeks_home and not slipped)
            if left and stage.stop == specks and not jammed and not slipped:
                break
    return left


def _leap(problem: Problem, crowd: Crowd, typical: float) -> float:
    """A straggler may jump as far as the crowd has moved anyway. Among pins, a short jump is often its only way out."""
    movement = problem.movement(crowd.xy)
    return max(movement, _SHORT * typical) if movement > _SHORT * typical or problem.stages[0].start else 0.0


def _with_entourage(crowd: Crowd, typical: float) -> Crowd:
    """A giant cannot move without the dust round it, so it is no lighter than that. Else each speck would toss it."""
    return crowd._replace(give=crowd.give * (_GIANT * typical / np.maximum(crowd.r, _GIANT * typical)) ** 2)


def _first_speck(problem: Problem, crowd: Crowd) -> int:
    """The row from which the stages have so little area that they will fit in the gaps."""
    if len(problem.stages) == 1:
        return len(crowd.r)
    areas = np.square(crowd.r + crowd.gap / 2).cumsum()
    starts = (stage.start for stage in problem.stages[1:])
    return next((start for start in starts if areas[start - 1] > (1 - _SPECKS) * areas[-1]), len(crowd.r))


def _spacing(problem: Problem, stage: Stage, typical: float, jammed: bool) -> Spacing:
    size = min(max(math.log(len(problem.order) / _SMALL, _LARGE / _SMALL), 0.0), 1.0)

    def by_size(ends: tuple[float, float]) -> float:
        return ends[0] + size * (ends[1] - ends[0])

    r = problem.homes.r[stage.start : stage.stop]
    fill = by_size(_FILL) + _JAMMED_FILL * jammed + by_size(_MIXED_FILL) * (r.max() > 1.2 * r.min())
    if (walls := problem.homes.walls) is not None:
        fill += by_size(_WALLED_FILL) + _POLYGON_FILL * (walls.kind == POLYGON)
    cell = CELL
    if stage.stop < stage.carried:
        cell *= by_size(_WIDENING)
        fill += max(by_size(_GAP_FILL), 0.0)
    elif (problem.fills or not problem.seeks_home) and stage.start == 0:
        fill = 0.0  # even throughout
    first = problem.stages[0]
    rigid = first.start > 0 or stage.start >= first.carried
    waste = by_size(_WASTE) + _RIGID_WASTE * rigid + _JAMMED_WASTE * jammed
    return Spacing(cell * typical, max(fill, problem.cover + 0.01), waste * typical)
