"""`separate`: move circles as little as possible, until none overlap."""

from typing import Literal

from numpy.typing import ArrayLike

from jostle._circles import points
from jostle._containers.shapes import Within
from jostle._layout.attempting import Options, read_effort
from jostle._layout.problem import read_problem
from jostle._layout.progress import Meter, metered
from jostle._layout.solving import solve
from jostle._results import Layout
from jostle._types import Progress


def separate(
    xy: ArrayLike,
    r: ArrayLike,
    *,
    mass: ArrayLike | None = None,
    pinned: ArrayLike | None = None,
    gap: float = 0,
    within: Within = None,
    along: Literal["x", "y"] | None = None,
    shrink: bool = False,
    effort: Literal["fast", "best"] = "fast",
    guess: Layout | ArrayLike | None = None,
    progress: Progress | None = None,
) -> Layout:
    """Move circles from their homes `xy` until none overlap, aiming at the least sum of mass times squared distance.

    Args:
        xy: (n, 2) centres.
        r: One radius, or n.
        mass: One mass, or n. By default it is area, so small circles give way; 1 shares each move equally.
        pinned: A boolean mask or row numbers of circles that stay put. These may overlap each other.
        gap: Clear space to leave between circles, though not at walls.
        within: A Box, Disk, Polygon, Periodic or shapely polygon that free circles end wholly inside.
        along: "x" or "y", to move on that axis only.
        shrink: Scale all radii down, by as little as can be found, if they do not fit.
        effort: "best" takes longer, for less movement and tighter fits.
        guess: An earlier Layout, or (n, 2) centres, to start from, which keeps an animation steady.
        progress: Called now and then with the fraction done, last with 1.0.

    Raises:
        DoesNotFit: No layout was found `within` the container.
        ValueError: The input is bad; the message names the argument, the row and the value.

    >>> layout = separate([(0, 0), (1, 0), (10, 10)], 1)
    >>> layout.xy.round(9).tolist(), layout.moved.round(9).tolist()
    ([[-0.5, 0.0], [1.5, 0.0], [10.0, 10.0]], [0.5, 0.5, 0.0])
    """
    if along not in (None, "x", "y"):
        raise ValueError(f'along must be "x", "y" or None, but is {along!r}')
    axis, best, xy = None if along is None else "xy".index(along), read_effort(effort), points("xy", xy, checked=False)

    def work(meter: Meter) -> Layout:
        problem = read_problem(xy, r, mass, pinned, gap, within, guess, axis=axis, may_shrink=bool(shrink))
        return solve(problem, Options(axis, bool(shrink), best, meter))

    return metered(work, len(xy), progress)
