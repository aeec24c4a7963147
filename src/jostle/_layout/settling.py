"""Work through the stages: spread each one, then relax it with those before it."""

import math
from itertools import groupby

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
_LIGHTEST_FILL, _LIGHTEST_WASTE = (0.0, -0.03), (0.0, 0.06)  # added for circles that far heavier ones may shut in
_JAMMED_FILL, _JAMMED_WASTE = -0.04, 0.15  # added after a jam

_SPECKS = 0.03  # the share of all area under which the last stages go into gaps, one circle at a time
_MOST = 0.6  # once this share of the circles is placed, the remaining stages are relaxed together
_SHORT, _FAR = 8.0, 100.0  # typical radii, for a jump
BRIEFLY = 100  # sweeps
_ROUGHLY = 20  # sweeps for a stage that a later one will finish


def settle(
    problem: Problem, crowd: Crowd, calm: Mask | None, tick: Tick, *, budget: int = BUDGET, jammed: bool = False
) -> bool:
    """Says whether overlap may be left. With `calm` None there is no spreading. After a jam, it leaves more room."""
    left = False
    for stop, group in groupby(problem.stages, lambda stage: stage.carried):
        part, is_last = crowd.part(slice(stop)), stop == len(crowd.r)
        if (
            jammed
            and not is_last
            and (typical := part.typical_radius())
            and not relax(part, Relaxing(typical, BRIEFLY), tick)
        ):
            continue  # the jam is among lighter circles
        left = _settle_group(problem, part, list(group), calm, tick, budget if is_last else _ROUGHLY, jammed)
    return left


def _settle_group(
    problem: Problem, crowd: Crowd, stages: list[Stage], calm: Mask | None, tick: Tick, budget: int, jammed: bool
) -> bool:
    """Settle the crowd's last rows, which are of one weight."""
    count, left, is_last = len(crowd.r), False, len(crowd.r) == len(problem.order)
    unit = crowd.part(slice(problem.stages[0].start, stages[0].start)).typical_radius()  # of the heavier circles
    specks = _first_speck(problem, crowd, stages) if calm is not None else count
    slipped = 0  # the row up to which stages went into gaps
    for index, stage in enumerate(stages):
        if stage.start == specks:
            slipped, homeless = slip_in(crowd, stages[index:], tick)
            if slipped == count:
                return (left or homeless or index == 0) and relax(
                    crowd, Relaxing(unit or float(crowd.r.max()), budget), tick
                )
            specks = next(later.stop for later in stages if later.start == slipped)
        if stage.start < slipped:
            continue
        typical = crowd.part(slice(stage.start, stage.stop)).typical_radius()
        if calm is not None and typical > 0:
            carried, spacing = slice(stage.start, count), _spacing(problem, stage, typical, jammed)
            spread(crowd.part(carried), crowd.part(slice(stage.start)), spacing, calm[carried], tick)
        if stage.start <= _MOST * specks or unit == 0 or slipped:
            unit = typical or unit or float(crowd.r.max())
        if stage.stop == specks or stage.stop <= _MOST * specks:
            part, how = crowd.part(slice(stage.stop)), Relaxing(unit, budget if stage.stop == specks else _ROUGHLY)
            if stage.stop == specks and count > FEW and is_last:
                how = how._replace(leap=_longest_leap(problem, part, unit))
            left = relax(part, how, tick, anchored=problem.seeks_home and not slipped)
            if left and stage.stop == specks and is_last and not jammed and not slipped:
                break
    return left


def _longest_leap(problem: Problem, crowd: Crowd, typical: float) -> float:
    """A straggler may jump as far as the crowd has moved anyway. Among pins, a short jump is often its only way out."""
    movement = math.sqrt(problem.cost(crowd.xy) / problem.homes.part(slice(len(crowd.r))).mass())
    if problem.stages[0].carried < len(problem.order):  # its trip is as nothing to that of far heavier circles
        return max(movement, _FAR * typical)
    return max(movement, _SHORT * typical) if movement > _SHORT * typical or problem.stages[0].start else 0.0


def _first_speck(problem: Problem, crowd: Crowd, stages: list[Stage]) -> int:
    """The row from which the stages have so little area that they will fit in the gaps."""
    starts = [stage.start for stage in stages if stage != problem.stages[0]]
    areas = np.square(crowd.r + crowd.gap / 2).cumsum() if starts else crowd.r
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
    if stage.start >= first.carried and stage.carried == len(problem.order):
        fill, waste = fill + by_size(_LIGHTEST_FILL), waste + by_size(_LIGHTEST_WASTE)
    return Spacing(cell * typical, max(fill, problem.cover + 0.01), waste * typical)
