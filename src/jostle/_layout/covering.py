"""The cover at which the search for a scale starts: about as much of a container as pushes can fill."""

import math

import numpy as np

from jostle._layout.crowd import Crowd
from jostle._layout.obstruction import scale_to_cover
from jostle._layout.problem import Problem
from jostle._layout.sampling import random_places, share_by_walls, share_covered
from jostle._types import Floats

VERY_FEW = 30  # circles; the scale of so few is searched out in full at any effort
SOME_AWKWARD = 600  # circles; for more, pushes match a brief squeeze in any case

_PUSHED = (100, 300, 600, 20_000, 25_000), (0.79, 0.8, 0.815, 0.815, 0.8)  # circles, and the cover that pushes reach
_PUSHED_FINE = 0.04  # added at full fineness
_LOOSE, _LOOSE_FINE = 0.73, 0.11  # likewise if squeezing follows, which gains little among widely mixed radii
_FINE, _FINE_SHARE = 0.4, 0.3  # in typical radii, and the share of the area in such circles at full fineness
_DUST = 0.1  # typical radii
_GIANTS = 5, 12  # typical circles that the area is worth, from no fineness to full; giants jam by themselves
_WALL_LOSS = 0.35  # of the room within a radius of a polygon's walls, which pushes cannot fill
_PIN_LOSS = 0.55  # radii round each pin, likewise
_SOUNDINGS = 20_000  # places at which that room is measured


def pushed_cover(problem: Problem, best: bool) -> float:
    walls, count = problem.homes.walls, len(problem.order)
    cover = float(np.interp(count, *_PUSHED)) + _PUSHED_FINE * _fineness(problem)
    if best or not problem.cover or count < VERY_FEW:
        return cover
    soundings = min(2 * count, _SOUNDINGS)
    if walls is not None and problem.homes.in_polygon:
        radius = float(np.median(problem.homes.r)) * min(scale_for(problem, cover), 1.0)
        cover *= 1 - _WALL_LOSS * share_by_walls(walls, problem.area, radius, soundings)
    return _cover_among_pins(problem, cover, soundings) if problem.pins and count > SOME_AWKWARD else cover


def loose_cover(problem: Problem) -> float:
    return _LOOSE + _LOOSE_FINE * _fineness(problem)


def coarse_cover(problem: Problem) -> float:
    """The cover without the dust, which fits into the gaps however tightly the rest lie."""
    return problem.cover * (1 - _share_under(_areas(problem.homes.part(problem.free)), _DUST))


def _share_under(areas: Floats, size: float) -> float:
    """Of these `_areas`, in circles under this size in typical radii."""
    return float(areas[areas < size**2].sum() / areas.sum())


def _areas(crowd: Crowd) -> Floats:
    """In typical circles."""
    return np.square((crowd.r + crowd.gap / 2) / crowd.typical_radius())


def _fineness(problem: Problem) -> float:
    """From 0 to 1: how much there is to fill the gaps between the typical circles."""
    homes = problem.homes
    if problem.pins or not problem.by_area or homes.in_polygon or not homes.typical_radius():
        return 0.0
    areas = _areas(homes)
    return float(min(_share_under(areas, _FINE) / _FINE_SHARE, 1.0) * np.interp(areas.sum(), _GIANTS, (0, 1)))


def _cover_among_pins(problem: Problem, fill: float, soundings: int) -> float:
    """The cover at which free circles `fill` the room between the pins, which shrink as they do."""
    assert problem.container is not None
    places, cover = random_places(problem.container, soundings, np.random.default_rng(0)), fill
    for _ in range(4):
        homes = problem.scaled(min(scale_for(problem, cover), 1.0)).homes
        rim = homes.gap / 2 + _PIN_LOSS * (math.sqrt(np.square(homes.r[problem.free]).mean()) + homes.gap / 2)
        cover = (cover + fill * (1 - share_covered(homes.part(slice(problem.pins)), rim, places))) / 2
    return cover


def scale_for(problem: Problem, cover: float) -> float:
    return scale_to_cover(problem, cover, problem.homes.gap) or math.sqrt(cover / problem.cover)
