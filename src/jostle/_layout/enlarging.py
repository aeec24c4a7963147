"""Enlarge a whole picture until nothing overlaps. That suits a tight layout whose radii have grown, or a lattice."""

from typing import NamedTuple

import numpy as np

from jostle._layout.crowd import Crowd
from jostle._layout.homing import send_home
from jostle._layout.problem import Problem
from jostle._layout.trouble import SHALLOW, Trouble
from jostle._types import Floats


class Enlargement(NamedTuple):
    start: Floats
    enlarged: Crowd
    least_cost: float  # that of the troubled circles; bystanders may well go back

    def tidied(self) -> Crowd:
        send_home(self.enlarged, self.enlarged.board(), self.start)
        return self.enlarged


def enlargement(problem: Problem, crowd: Crowd, trouble: Trouble) -> Enlargement | None:
    """About the centre of mass of the troubled circles, if there are no walls or pins to forbid it."""
    if trouble.nearest < SHALLOW or problem.container is not None or problem.pins:
        return None
    if not len(rows := np.flatnonzero(trouble.depth)):
        return None
    centre = np.average(crowd.xy.take(rows, axis=0), axis=0, weights=1 / crowd.give[rows])
    xy = centre + (crowd.xy - centre) * ((1 + 1e-6) / trouble.nearest)
    troubled = problem.homes._replace(give=crowd.give * (trouble.depth > 0))
    return Enlargement(crowd.xy.copy(), crowd._replace(xy=xy), troubled.cost_to(xy))
