"""`separate`: move circles as little as possible, until none overlap."""

from typing import Any

from numpy.typing import ArrayLike

from jostle._containers.shapes import Within
from jostle._layout.arranging import arrange
from jostle._layout.problem import read_problem
from jostle._layout.progress import Meter
from jostle._results import DoesNotFit, Layout
from jostle._types import Progress


def separate(
    xy: ArrayLike, r: ArrayLike, *, mass: ArrayLike | None = None, pinned: ArrayLike | None = None, gap: float = 0,
    within: Within = None, guess: Any = None, progress: Progress | None = None,
) -> Layout:
    problem, meter = read_problem(xy, r, mass, pinned, gap, within, guess), Meter(progress)
    placed, valid = arrange(problem, problem.homes.xy, meter.tick)
    if not valid:
        raise DoesNotFit("no fit was found", problem.layout(placed), False)
    meter.finish()
    return problem.layout(placed)
