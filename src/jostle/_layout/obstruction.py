"""Proofs that circles cannot fit, and what to tell the caller when they do not."""

import math

import numpy as np

from jostle._containers.shapes import Box, Disk
from jostle._layout.holes import offenders
from jostle._layout.problem import Problem
from jostle._layout.vacancy import may_have_hole
from jostle._results import DoesNotFit
from jostle._types import Floats

_HEXAGONAL = math.pi / math.sqrt(12)  # two or more equal circles cover no more of a convex container
_MOST_SQUARES = 50_000


def area_limit(problem: Problem) -> float:
    """The scale of the radii above which area alone rules a fit out."""
    if problem.homes.in_polygon:  # gaps may lie outside it, and its parts may be as round as the circles
        return scale_to_cover(problem, 1.0, 0.0)
    radii = problem.homes.r[problem.homes.give > 0]
    are_equal = len(radii) > 1 and radii.min() == radii.max()
    return scale_to_cover(problem, _HEXAGONAL if are_equal else 1.0, problem.homes.gap)


def scale_to_cover(problem: Problem, share: float, gap: float) -> float:
    """The scale at which the free circles and their gaps cover this share of the container; 0 if the gaps alone do."""
    crowd, container = problem.homes, problem.container
    if container is None or not math.isfinite(container.area):
        return math.inf
    xmin, ymin, xmax, ymax = container.bounds
    radii, rim = crowd.r[crowd.give > 0], gap * (crowd.walls is not None)  # half a gap may stick out at each wall
    area = container.area * (1 + rim / (xmax - xmin)) * (1 + rim / (ymax - ymin))
    # Solve pi * sum((scale * r + gap / 2)**2) = share * area.
    a, b = float(np.square(radii).sum()), float(radii.sum()) * gap
    c = len(radii) * gap**2 / 4 - share * area * (1 + 1e-12) / math.pi
    if c > 0:
        return 0.0
    root = math.hypot(b, 2 * math.sqrt(a) * math.sqrt(-c))  # a product of areas may leave float64's range
    return -2 * c / (b + root) if a > 0 else math.inf


def proof(problem: Problem, axis: int | None) -> str | None:
    """Why no fit exists, where that is quick to show."""
    crowd = problem.homes
    if problem.container is None or not crowd.give.any():
        return None
    largest = int(np.where(crowd.give > 0, crowd.r, -1).argmax())
    circle = f"row {problem.order[largest]}, of radius {crowd.r[largest]:g},"
    xmin, ymin, xmax, ymax = problem.container.bounds
    narrow = 2 * crowd.r[largest] * (1 - 1e-10) > min(xmax - xmin, ymax - ymin)
    if narrow or (crowd.in_polygon and not _may_fit(problem, largest, slice(0))):
        return f"{circle} is larger than any place in {problem.container}"
    if area_limit(problem) < 1:
        return "their area is too large"
    if pair := _too_large_a_pair(problem):
        return f"rows {pair[0]} and {pair[1]} are too large to lie in {problem.container} together"
    if axis is not None:
        level, r = crowd.xy[:, 1 - axis], crowd.r * (1 - 1e-10)
        low, high = problem.container.bounds[1 - axis :: 2]
        outside = np.flatnonzero(
            ((level - r < low) | (level + r > high)) & (crowd.give > 0) & (crowd.walls is not None)
        )
        if len(outside):
            row, place = problem.order[outside[0]], f"{'yx'[axis]} = {level[outside[0]]:g}"
            return f"row {row} crosses a wall at {place}, which it may not leave"
    pinned = slice(problem.pins)
    if pinned.stop and math.isfinite(problem.area):
        if not _may_fit(problem, largest, pinned):
            return f"the pinned circles leave no room for {circle[:-1]}"
        if _area_of_free(problem) + _area_of_pinned(problem, pinned) > problem.area:
            return "the pinned circles leave too little room"
    return None


def failure(problem: Problem, closest: Floats, reason: str | None, tried_best: bool, may_shrink: bool) -> DoesNotFit:
    """`may_shrink` says that shrinking is untried and might help."""
    verdict = f"a fit is impossible: {reason}" if reason else "no fit was found, though one may exist"
    fullness = (
        f" The free circles would cover {problem.cover:.1%} of the container." if math.isfinite(problem.area) else ""
    )
    ideas = ["shrink=True"] * may_shrink + ['effort="best"'] * (not tried_best and not reason)
    ideas += ["a smaller gap"] * (problem.homes.gap > 0) + ["fewer pins"] * (not problem.homes.give.all())
    advice = ", ".join([*ideas, "fewer circles"]) + " or a larger container"
    return DoesNotFit(f"{verdict}.{fullness} Try {advice}.", problem.layout(closest), reason is not None)


def _too_large_a_pair(problem: Problem) -> list[int]:
    """The caller's rows of the two largest free circles, if they overlap even at opposite ends of the container."""
    container, pins = problem.container, problem.pins
    if not isinstance(container, Box | Disk) or len(free := problem.homes.r[pins:]) < 2:
        return []
    xmin, ymin, xmax, ymax = container.bounds
    if 4 * free.max() + problem.homes.gap <= max(xmax - xmin, ymax - ymin):
        return []
    rows = free.argsort(kind="stable")[-2:]
    both = float(free[rows].sum()) * (1 - 1e-9)
    apart = math.hypot(xmax - xmin - both, ymax - ymin - both) if isinstance(container, Box) else xmax - xmin - both
    return sorted(problem.order[pins + rows].tolist()) if apart < both + problem.homes.gap * (1 - 1e-9) else []


def _area_of_free(problem: Problem) -> float:
    return math.pi * float(np.square(problem.homes.r[problem.free]).sum())


def _area_of_pinned(problem: Problem, pinned: slice) -> float:
    """At least this much is taken: the area of those that lie inside and overlap nothing."""
    crowd = problem.homes.part(pinned)._replace(give=np.ones(pinned.stop), gap=0.0)
    return math.pi * float(np.square(np.delete(crowd.r, offenders(crowd, crowd.board()))).sum())


def _may_fit(problem: Problem, i: int, obstacles: slice) -> bool:
    walls, r = problem.homes.walls, float(problem.homes.r[i])
    if not obstacles.stop and walls is not None and walls.clearances.max() >= r:
        return True
    return may_have_hole(problem.homes.part(obstacles), r, _MOST_SQUARES)
