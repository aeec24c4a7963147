"""`pack`: a random packing of given radii in a container."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from jostle._circles import MOST_CIRCLES, per_circle, whole_number
from jostle._containers.shapes import Within, as_container
from jostle._layout.attempting import Options, read_effort
from jostle._layout.problem import read_problem
from jostle._layout.progress import Meter, metered
from jostle._layout.sampling import random_places
from jostle._layout.solving import solve
from jostle._results import Layout
from jostle._types import Progress


def pack(
    r: ArrayLike,
    *,
    within: Within,
    n: int | None = None,
    seed: int = 0,
    gap: float = 0,
    shrink: bool = False,
    effort: Literal["fast", "best"] = "fast",
    progress: Progress | None = None,
) -> Layout:
    """Throw circles into a bounded container at random, and move them until none overlap.

    `r` is a radius for each circle, or one radius with a count `n`. The same `seed` gives the same packing.
    The other arguments are those of `separate`. The result's `home` is where the circles were thrown.

    >>> from jostle import Periodic, overlaps
    >>> box = Periodic(20, 20)
    >>> len(overlaps(pack(1, n=90, within=box).xy, 1, within=box))
    0
    """
    best, container = read_effort(effort), as_container(within)
    if container is None or not math.isfinite(container.area):
        raise ValueError(f"within must be a bounded container, but is {within!r}")
    if n is None and np.ndim(r) == 0:
        raise ValueError("r is one radius, so n must say how many circles to pack")
    count = np.shape(r)[0] if n is None else whole_number("n", n)
    if count > MOST_CIRCLES:
        raise ValueError(f"n is {count:,}, and the limit is {MOST_CIRCLES:,}")
    radii, random = per_circle("r", r, count), np.random.default_rng(whole_number("seed", seed))

    def work(meter: Meter) -> Layout:
        thrown = random_places(container, count, random, float(radii.mean()) / 2 if count else 0.0)
        problem = read_problem(thrown, radii, None, None, gap, container, None, may_shrink=bool(shrink))
        return solve(replace(problem, seeks_home=False), Options(None, bool(shrink), best, meter))

    return metered(work, count, progress)
