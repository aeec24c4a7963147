"""Work through the stages: spread each one, then relax it with those before it."""

import math
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from jostle._geometry import wrap_in_place
from jostle._layout.crowd import Crowd
from jostle._layout.holes import evict, offenders
from jostle._layout.problem import Problem
from jostle._layout.progress import Tick
from jostle._layout.relaxing import BUDGET, Relaxing, relax
from jostle._layout.seating import seat
from jostle._layout.slipping import slip_in
from jostle._layout.spacing import spacing_for
from jostle._layout.spreading.solids import MOST_SOLIDS
from jostle._layout.spreading.spread import spread
from jostle._layout.stages import FEW, Stage
from jostle._types import Mask
lazy from jostle._layout.ranking import evict_by_rank

BRIEFLY = 100  # sweeps
TIGHT = 0.7  # a container's cover
_ROUGHLY = 20  # sweeps for a stage that a later one will finish
# The share of all area under which the last stages go into gaps, one circle at a time, by whether masses are areas.
# If not, the long trips of those that fit no gap nearby are dear.
_SPECKS = {False: 0.01, True: 0.03}
_MOST = 0.6  # once this share of the circles is placed, the remaining stages are relaxed together
_VANGUARD = 1 / 8  # of the circles; so few are quick to relax in full
_HANDFUL = 20  # circles; pushes part so few, while their wide cells would drag smaller, heavier circles along
_SHORT, _FAR = 8.0, 100.0  # typical radii, for a jump


def settle(
    problem: Problem, crowd: Crowd, calm: Mask | None, tick: Tick, *, budget: int = BUDGET, jammed: bool = False
) -> float:
    """Returns as `relax` does. With `calm` None there is no spreading. After a jam, it leaves more room."""
    left = 0.0
    for stop, stages in groupby(problem.stages, lambda stage: stage.carried):
        part, is_last = crowd.part(slice(stop)), stop == len(crowd.r)
        if is_last or not jammed or _is_jammed(part, tick):
            left = _Group(problem, part, calm, tick, budget if is_last else _ROUGHLY, jammed).settle(list(stages))
    return left


def _is_jammed(crowd: Crowd, tick: Tick) -> bool:
    typical = crowd.typical_radius()
    return typical > 0 and relax(crowd, Relaxing(typical, BRIEFLY), tick) > 0


@dataclass
class _Group:
    """The stages of one weight, which are the last rows of `crowd`."""

    problem: Problem
    crowd: Crowd
    calm: Mask | None
    tick: Tick
    budget: int
    jammed: bool
    unit: float = 0.0  # the radius of the circles that have most to do

    @property
    def is_last(self) -> bool:
        return len(self.crowd.r) == len(self.problem.order)

    @property
    def _first_row(self) -> int:
        return next(stage.start for stage in self.problem.stages if stage.carried == len(self.crowd.r))

    def settle(self, stages: list[Stage]) -> float:
        bulk = self._without_specks(stages)
        left, specks = not bulk or self._place(bulk), stages[len(bulk) :]
        if left and bulk and self.is_last and not self.jammed:
            return left
        while specks:
            if left and self.jammed and self.is_last and self.unit:
                left = not self._evict(specks[0].start)
            slipped, homeless = slip_in(self.crowd, specks, self.problem, self.tick)
            if slipped == len(self.crowd.r):
                unit = self.unit or self.crowd.typical_radius() or 1.0
                return (left or homeless) and relax(self.crowd, Relaxing(unit, self.budget), self.tick)
            crowded, *specks = (stage for stage in specks if stage.start >= slipped)
            left = self._place([crowded], are_specks=True)
        return left

    def _without_specks(self, stages: list[Stage]) -> list[Stage]:
        """The last stages are specks if they have so little area that they will fit in the gaps."""
        first = self.problem.stages[0]
        if self.calm is None or stages == [first]:
            return stages
        areas = np.square(self.crowd.r + self.crowd.gap / 2).cumsum()
        bulk = (1 - _SPECKS[self.problem.by_area]) * areas[-1]
        return [stage for stage in stages if stage == first or areas[stage.start - 1] <= bulk]

    def _place(self, stages: list[Stage], are_specks: bool = False) -> float:
        crowd, end, left = self.crowd, stages[-1].stop, 0.0
        anchored = self.problem.seeks_home and not are_specks
        for stage in stages:
            typical = crowd.part(slice(stage.start, stage.stop)).typical_radius()
            is_handful = not self.problem.by_area and stage.stop - stage.start <= _HANDFUL
            if self.calm is not None and typical > 0 and not is_handful:
                carried, fixed = slice(stage.start, len(crowd.r)), self._obstacles(stage)
                spacing = spacing_for(self.problem, stage, typical, self.jammed)
                hasty = are_specks and stage.start > MOST_SOLIDS
                heavyweights = self.problem.heavyweights[self.problem.heavyweights < len(crowd.r)]
                places = crowd.xy[heavyweights]
                is_even = spread(crowd.part(carried), fixed, spacing, self.calm[carried], self.tick, hasty)
                crowd.xy[heavyweights] = places
                if are_specks and not is_even:  # they have many gaps to choose from now, and pushes would take long
                    slip_in(crowd.part(slice(stage.stop)), [stage], self.problem, self.tick, persistent=True)
            if is_handful and self.jammed and self._first_row > self.problem.pins:  # or ballast would make them plough
                seat(crowd, self._first_row, stage)
            if stage.start <= _MOST * end or stage == stages[0]:
                self.unit = typical or self.unit or float(crowd.r.max())
            part = crowd.part(slice(stage.stop))
            if stage.stop == end:
                left = relax(part, Relaxing(self.unit, self.budget, leap=self._longest_leap(part)), self.tick, anchored)
            elif stage.stop <= _MOST * end:
                self._relax_roughly(part, anchored)
            if stage.stop < end and (pins := self.problem.pins):
                seat(crowd, pins, stage)
        return left

    def _relax_roughly(self, part: Crowd, anchored: bool) -> None:
        """Large circles that jam, as two giants on one island do, would crush the rest until the very end."""
        left = relax(part, Relaxing(self.unit, _ROUGHLY), self.tick, anchored)
        may_jam = part.in_polygon or (self.problem.by_area and self.problem.cover > TIGHT)
        is_quick = len(part.r) <= _VANGUARD * len(self.problem.order)
        if left and may_jam and is_quick and _is_jammed(part, self.tick):
            evict_by_rank(part)

    def _obstacles(self, stage: Stage) -> Crowd:
        """The circles before a stage, with those of heavier groups as if pinned."""
        return self.crowd.part(slice(stage.start)).pinned_up_to(self._first_row)

    def _longest_leap(self, part: Crowd) -> float:
        """A straggler may jump as far as the crowd has moved anyway. Among pins, that is often its only way out."""
        problem, first = self.problem, self.problem.stages[0]
        if len(self.crowd.r) <= FEW or not self.is_last:
            return 0.0
        movement = problem.movement(part.xy)
        if first.carried < len(self.crowd.r):  # its trip is as nothing to that of far heavier circles
            return max(movement, _FAR * self.unit)
        return max(movement, _SHORT * self.unit) if movement > _SHORT * self.unit or first.start else 0.0

    def _evict(self, stop: int) -> bool:
        """Free what is stuck among the first rows, while no specks are in the way."""
        part = self.crowd.part(slice(stop))
        wrap_in_place(part.xy, part.period)
        board = part.board()
        return evict(part, board, offenders(part, board), math.isfinite(self.problem.area))
