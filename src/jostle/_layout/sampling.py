"""Places sampled inside a bounded container."""

import math

import numpy as np

from jostle._containers.shapes import Container
from jostle._containers.walls import Walls, are_clear
from jostle._layout.crowd import Crowd
from jostle._neighbours.board import blocked, make_board
from jostle._types import Floats, Ints

_FEW = 20  # tries
_SNUG = 0.25  # a polygon with less of its bounds, such as a river or far islands, is looked for in smaller boxes
_SPARSE = 0.05  # with less still, a lattice over its bounds could fill all memory


def _boxes_over(container: Container, most: int) -> tuple[Floats, Floats]:
    """The lower left corners and the one size of boxes that cover a container, with not too much to spare."""
    corners, size = np.array([container.bounds[:2]]), np.subtract(container.bounds[2:], container.bounds[:2])
    while container.walls and container.area < _SNUG * len(corners) * size.prod() and len(corners) < most:
        size = size / 2
        corners = (corners[:, None] + size * [(0, 0), (1, 0), (0, 1), (1, 1)]).reshape(-1, 2)
        corners = corners[are_clear(container.walls, corners + size / 2, -0.51 * math.hypot(*size))]
    return corners, size


def random_places(container: Container, count: int, random: np.random.Generator, clearance: float = 0.0) -> Floats:
    """Independent, uniform places at least `clearance` from the walls, or just inside them where that is too rare."""
    walls, (corners, size) = container.walls, _boxes_over(container, count + 1000)
    share = container.area / (len(corners) * size.prod())
    found, missing = [np.empty((0, 2))], count
    for tries in range(1000):
        if missing <= 0:
            break
        places = random.random((min(int(missing / share * 1.2) + 16, 2_000_000), 2)) * size
        places += corners[random.integers(len(corners), size=len(places))] if len(corners) > 1 else corners
        found.append(places if walls is None else places[are_clear(walls, places, clearance * (tries < 8))])
        missing -= len(found[-1])
    return np.resize(np.concatenate(found) if missing < count else corners, (count, 2))


def share_by_walls(walls: Walls, area: float, distance: float, tries: int) -> float:
    """About what share of a polygon lies within `distance` of a wall.

    The perimeter overstates that on a ragged coast, so it counts only as a few tries. A thin polygon gets few others.
    """
    places = np.random.default_rng(0).uniform(walls.bounds[:2], walls.bounds[2:], (tries, 2))
    inside = places[are_clear(walls, places, 0.0)]
    by_perimeter = min(walls.perimeter * distance / area, 1.0)
    return (np.count_nonzero(~are_clear(walls, inside, distance)) + _FEW * by_perimeter) / (len(inside) + _FEW)


def share_covered(circles: Crowd, rim: float, places: Floats) -> float:
    """The share of these places that lie within `rim` of a circle."""
    xy, r = np.concatenate([circles.xy, places]), np.append(circles.r + rim, np.zeros(len(places)))
    board = make_board(xy, r, 0.0, circles.period)
    return np.count_nonzero(blocked(board, np.arange(len(r)) >= len(circles.r))) / len(places)


def lattice_places(container: Container, count: int, random: np.random.Generator) -> Floats:
    """A randomly stretched and shifted triangular lattice, with a few random places left out."""
    (xmin, ymin, xmax, ymax), walls = container.bounds, container.walls
    if container.area < _SPARSE * (xmax - xmin) * (ymax - ymin):
        return random_places(container, count, random)
    pitch = math.sqrt(container.area / count * 2 / math.sqrt(3))
    stretch, shift = random.uniform(0.92, 1.08), random.integers(0, 4, 2) / 4
    while True:
        pitch *= 0.99
        rows, columns = np.mgrid[-1 : (ymax - ymin) / pitch * 1.3 + 1, -1 : (xmax - xmin) / pitch * 1.1 + 1].reshape(
            2, -1
        )
        rows, columns = rows - rows.max() // 2, columns - columns.max() // 2
        x = (xmin + xmax) / 2 + (columns + rows % 2 / 2 + shift[0]) * pitch * stretch
        y = (ymin + ymax) / 2 + (rows + shift[1]) * pitch * math.sqrt(3) / 2 / stretch
        places = np.column_stack([x, y])[(x >= xmin) & (x < xmax) & (y >= ymin) & (y < ymax)]
        places = places if walls is None else places[are_clear(walls, places, 0.4 * pitch)]
        if len(places) >= count:
            return random.permutation(places)[:count] + random.normal(0, 0.02 * pitch, (count, 2))


def matched(homes: Floats, places: Floats) -> Floats:
    """`places` in the order that keeps the homes' arrangement, roughly: strip by strip, and from left to right."""
    result = np.empty_like(places)
    result[_reading_order(homes)] = places[_reading_order(places)]
    return result


def _reading_order(xy: Floats) -> Ints:
    by_height = xy[:, 1].argsort(kind="stable")
    return by_height[np.lexsort((xy[by_height, 0], np.arange(len(xy)) // (math.isqrt(len(xy)) + 1)))]
