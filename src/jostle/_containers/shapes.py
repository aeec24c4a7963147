"""The containers that users pass as `within=`."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from jostle._circles import number, points
from jostle._containers.rings import clean_ring, polygon_walls, signed_areas
from jostle._containers.walls import BOX, DISK, Walls, simple_walls
from jostle._geometry import OPEN
from jostle._types import Floats, Point

type Bounds = tuple[float, float, float, float]


class Container:
    """A region that whole circles stay inside."""

    @property
    def bounds(self) -> Bounds:
        """xmin, ymin, xmax, ymax."""
        raise NotImplementedError

    @property
    def area(self) -> float:
        xmin, ymin, xmax, ymax = self.bounds
        return (xmax - xmin) * (ymax - ymin)

    @property
    def walls(self) -> Walls | None:
        """The walls as kernels take them, or None if there are none."""
        return None

    @property
    def period(self) -> Point:
        return OPEN


type Within = Container | Any | None  # Any: a shapely Polygon or MultiPolygon


@dataclass(frozen=True)
class Box(Container):
    """A rectangle. Any side may be at infinity.

    >>> Box(0, 0, 4, 3).area
    12.0
    """

    xmin: float
    ymin: float
    xmax: float
    ymax: float

    def __post_init__(self) -> None:
        for name in ("xmin", "ymin", "xmax", "ymax"):
            value = getattr(self, name)
            object.__setattr__(self, name, float(value) if value in (-math.inf, math.inf) else number(name, value))
        if not (self.xmin < self.xmax and self.ymin < self.ymax):
            raise ValueError(f"{self} is empty: it needs xmin < xmax and ymin < ymax")

    @property
    def bounds(self) -> Bounds:
        return self.xmin, self.ymin, self.xmax, self.ymax

    @property
    def walls(self) -> Walls:
        return simple_walls(BOX, self.bounds, (0.0, 0.0, 0.0))


@dataclass(frozen=True)
class Disk(Container):
    """A round container."""

    centre: Point
    radius: float

    def __post_init__(self) -> None:
        if np.shape(self.centre) != (2,):
            raise ValueError(f"centre must be (x, y), but is {self.centre!r}")
        object.__setattr__(self, "centre", tuple(points("centre", [self.centre])[0].tolist()))
        object.__setattr__(self, "radius", number("radius", self.radius, "positive"))

    @property
    def bounds(self) -> Bounds:
        x, y = self.centre
        return x - self.radius, y - self.radius, x + self.radius, y + self.radius

    @property
    def area(self) -> float:
        return math.pi * self.radius**2

    @property
    def walls(self) -> Walls:
        return simple_walls(DISK, self.bounds, (*self.centre, self.radius))


@dataclass(frozen=True)
class Periodic(Container):
    """The rectangle from (0, 0) to (width, height), whose opposite sides are joined."""

    width: float
    height: float

    def __post_init__(self) -> None:
        for name in ("width", "height"):
            object.__setattr__(self, name, number(name, getattr(self, name), "positive"))

    @property
    def bounds(self) -> Bounds:
        return 0.0, 0.0, self.width, self.height

    @property
    def period(self) -> Point:
        return self.width, self.height


class Polygon(Container):
    """A polygon, concave or not, with any holes. Vertices may run either way round.

    `shell` may also be a shapely Polygon or MultiPolygon. `shells` and `holes` hold the rings of vertices.

    >>> Polygon([(0, 0), (4, 0), (4, 4), (0, 4)], holes=[[(1, 1), (2, 1), (2, 2), (1, 2)]]).area
    15.0
    """

    def __init__(self, shell: ArrayLike | Any, holes: Iterable[ArrayLike] = ()) -> None:
        shells, holes = [shell], list(holes)
        if hasattr(shell, "union_all"):
            raise ValueError(f"a container is one shape, not a {type(shell).__name__}; pass its union_all()")
        if hasattr(shell, "geom_type"):
            if shell.geom_type not in ("Polygon", "MultiPolygon"):
                raise ValueError(f"a container must be a Polygon or a MultiPolygon, but this is a {shell.geom_type}")
            parts = [part for part in getattr(shell, "geoms", [shell]) if not part.is_empty]
            shells = [np.asarray(part.exterior.coords)[:, :2] for part in parts] or [[]]
            holes += [np.asarray(ring.coords)[:, :2] for part in parts for ring in part.interiors]
        self.shells = [clean_ring("shell", ring) for ring in shells]
        self.holes = [clean_ring("hole", ring) for ring in holes]
        self._walls = polygon_walls(self.shells, self.holes)

    def __repr__(self) -> str:
        return f"Polygon({len(self._walls.edges):,} vertices)"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored_polygon, (self.shells, self.holes)

    @property
    def bounds(self) -> Bounds:
        return self._walls.bounds

    @cached_property
    def area(self) -> float:
        areas = np.abs(signed_areas(self.shells + self.holes))
        return float(areas[: len(self.shells)].sum() - areas[len(self.shells) :].sum())

    @property
    def walls(self) -> Walls:
        return self._walls


def _restored_polygon(shells: list[Floats], holes: list[Floats]) -> Polygon:
    """Rebuild the walls, since arrays may come out of a pickle read-only."""
    polygon = Polygon.__new__(Polygon)
    polygon.shells, polygon.holes, polygon._walls = shells, holes, polygon_walls(shells, holes)
    return polygon


def as_container(within: Within) -> Container | None:
    if within is None or isinstance(within, Container):
        return within
    if hasattr(within, "geom_type"):
        return Polygon(within)
    raise ValueError(f"within must be a Box, Disk, Polygon, Periodic or shapely polygon, but is {within!r:.80}")


def scale_for_period(container: Container | None, r: Floats, gap: float) -> float:
    """The largest scale of the radii, up to 1, that `period_of` accepts; 1 if it accepts none."""
    room = min(container.period) / 2 - gap if isinstance(container, Periodic) else 0.0
    return room / (2 * float(r.max())) * (1 - 1e-15) if room > 0 and 2 * r.max(initial=0.0) > room else 1.0


def period_of(within: Within, r: Floats, gap: float) -> Point:
    """The container's period, checked to be so long that two circles meet through one image at most."""
    if not isinstance(within, Periodic):
        if not hasattr(within, "geom_type"):
            as_container(within)
        return OPEN
    needed = 2 * (2 * r.max(initial=0.0) + gap)
    if min(within.period) < needed:
        raise ValueError(
            f"each side of {within} must be at least two of the largest diameters, gap included: {needed:g}"
        )
    return within.period
