"""The arguments of `separate` and `pack`, checked and sorted into the order of work, and results sorted back."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from jostle._circles import number, per_circle, points
from jostle._containers.shapes import Container, Within, as_container, period_of, scale_for_period
from jostle._geometry import nearest_image, wrap
from jostle._jit import kernel, uint64
from jostle._layout.burying import buried_pins
from jostle._layout.crowd import Crowd, give_of
from jostle._layout.stages import Stage, canonical_order, heavyweights_of, in_strips, plan
from jostle._results import Layout
from jostle._threads import run_ranges
from jostle._types import Floats, Ints, Point

_CACHED = 5_000  # circles; the order of so few makes no difference to speed
_ALIKE = 2.0  # the ratio of radii at one mass, half the gap included, up to which masses count as areas


class Attempt(NamedTuple):
    xy: Floats
    valid: bool  # by the exact test


@dataclass(frozen=True)
class Problem:
    homes: Crowd  # never moved
    stages: list[Stage]
    container: Container | None
    guess: Floats | None
    order: Ints  # the caller's row of each circle; buried pins are left out
    given_xy: Floats
    given_r: Floats
    by_area: bool  # whether masses are about in proportion to areas
    full_scale: float = 1.0  # of the caller's radii, where a period is too short for them; `scale` is a share of this
    scale: float = 1.0
    seeks_home: bool = True  # false when the homes are only a random start
    fills: bool = False  # whether the circles will take up the whole container anyway

    def scaled(self, scale: float) -> Problem:
        """The same problem with the full radii times `scale`."""
        r = self.given_r.take(self.order) * (self.full_scale * scale)
        return replace(self, homes=self.homes._replace(r=r), scale=scale)

    def take(self, rows: Ints) -> Problem:
        """Only these circles. The stages are left as they are."""
        return replace(self, homes=self.homes.take(rows), order=self.order[rows])

    def restaged(self, give: Floats, by_area: bool) -> tuple[Ints, Problem]:
        """The rows in the order of work that other masses or pins call for, and the problem in that order."""
        rows, stages = plan(homes := self.homes._replace(give=give), by_area)
        rows = np.arange(len(self.order)) if rows is None else rows
        return rows, replace(self, homes=homes, stages=stages, by_area=by_area).take(rows)

    @property
    def pins(self) -> int:
        """How many circles are pinned. They come first."""
        return self.stages[0].start if self.stages else len(self.order)

    @property
    def free(self) -> slice:
        """The rows of the circles that are not pinned."""
        return slice(self.pins, None)

    @property
    def may_exile(self) -> bool:
        """Whether a heavy circle may be driven far from home, with only lighter ones in its place."""
        is_walled_in = self.homes.in_polygon or (self.homes.walls is not None and not self.by_area)
        return self.pins > 0 or (self.seeks_home and is_walled_in and self.scale == 1)

    @cached_property
    def heavyweights(self) -> Ints:
        """The rows that no flow should carry."""
        return self.pins + (np.empty(0, np.intp) if self.by_area else heavyweights_of(self.homes.part(self.free)))

    @cached_property
    def area(self) -> float:
        return math.inf if self.container is None else self.container.area

    @cached_property
    def cover(self) -> float:
        """The share of the container that the free circles fill, gaps included; 0 if it has no bounds."""
        return self._share_of(self.homes)

    def cover_from(self, row: int) -> float:
        """Likewise for the circles from this row on, of the room that the free ones before them leave."""
        taken = self._share_of(self.homes.part(slice(row))) if self.cover < 1 else 0.0
        return (self.cover - taken) / (1 - taken)

    def _share_of(self, crowd: Crowd) -> float:
        if self.area == math.inf:
            return 0.0
        return math.pi * float(np.square(crowd.r[crowd.give > 0] + crowd.gap / 2).sum()) / self.area

    def cost(self, xy: Floats) -> float:
        """The sum of mass times squared distance from home, of the first so many circles, in units of its own."""
        return self.homes.part(slice(len(xy))).cost_to(xy)

    def movement(self, xy: Floats) -> float:
        """The root mean square distance from home, by mass, of the first so many circles."""
        return math.sqrt(self.cost(xy) / self.homes.part(slice(len(xy))).mass())

    def cheapest(self, attempts: list[Attempt]) -> Attempt:
        """Of the valid ones, if there are any."""
        return attempts[0] if len(attempts) == 1 else min(attempts, key=lambda one: (not one.valid, self.cost(one.xy)))

    def between(self, xy: Floats, share: float) -> Floats:
        """The places that are `share` of the way from home to `xy`."""
        return self.homes.xy + share * self.homes.offsets_to(xy)

    def layout(self, xy: Floats) -> Layout:
        count = len(xy)
        home, period = self.homes.xy, self.homes.period
        result = wrap(self.given_xy, period).copy(), np.zeros(len(self.given_r))
        run_ranges(lambda a, b: _unsort(xy[a:b], home[a:b], period, self.order[a:b], *result), count)
        scale = float(self.full_scale * self.scale)
        return Layout(result[0], self.given_r * scale, result[1], scale, self.given_xy.copy())


def read_problem(
    xy: ArrayLike,
    r: ArrayLike,
    mass: ArrayLike | None,
    pinned: ArrayLike | None,
    gap: float,
    within: Within,
    guess: Any,
    *,
    axis: int | None = None,
    may_shrink: bool,
) -> Problem:
    """With an `axis`, circles are sorted into lines along it, so that neighbours there are neighbours in memory."""
    xy = points("xy", xy)
    count = len(xy)
    r, gap, container = per_circle("r", r, count), number("gap", gap, "not negative"), as_container(within)
    give = give_of(r, mass, pinned)
    given_r, full_scale = r, scale_for_period(container, r, gap) if may_shrink else 1.0
    r = r * full_scale if full_scale < 1 else r
    period = period_of(container, r, gap)
    home, guess = wrap(xy, period), _read_guess(guess, xy)
    if guess is not None:
        guess = np.where(give[:, None] > 0, guess, home)

    order = canonical_order(*(home.T if axis == 1 else home.T[::-1]), r, give, *(() if guess is None else guess.T))
    if axis is None and count > _CACHED:
        order = in_strips(order, home[:, 0])
    homes = Crowd(home, r, give, gap, period, None if container is None else container.walls).take(order)
    if pinned is not None and len(buried := buried_pins(homes, may_shrink)):
        kept = np.delete(np.arange(count), buried)
        order, homes = order[kept], homes.take(kept)
    by_area = (mass is None and gap == 0) or _weighs_by_area(homes)
    staged, stages = plan(homes, by_area)
    if staged is not None:
        order, homes = order.take(staged), homes.take(staged)
    guess = None if guess is None else guess[order]
    return Problem(homes, stages, container, guess, order, xy, given_r, by_area, full_scale)


def _weighs_by_area(crowd: Crowd) -> bool:
    thinness = ((crowd.r + crowd.gap / 2) * np.sqrt(crowd.give))[crowd.give > 0]
    return bool(thinness.max(initial=0.0) < _ALIKE * thinness.min(initial=math.inf))


def _read_guess(guess: Any, xy: Floats) -> Floats | None:
    if guess is None:
        return None
    start = points("guess", guess.xy if isinstance(guess, Layout) else guess)
    if len(start) != len(xy):
        raise ValueError(f"guess must have one row for each of the {len(xy)} circles, but has {len(start)}")
    return start + (xy - guess.home) if isinstance(guess, Layout) else start  # each follows its home


@kernel
def _unsort(xy: Floats, home: Floats, period: Point, order: Ints, out: Floats, moved: Floats) -> None:
    for k in range(len(order)):
        row = uint64(order[k])
        out[row, 0], out[row, 1] = xy[k, 0], xy[k, 1]
        dx, dy = nearest_image(xy[k, 0] - home[k, 0], xy[k, 1] - home[k, 1], period)
        moved[row] = math.hypot(dx, dy)
