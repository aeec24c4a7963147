"""From a polygon's rings of vertices to its walls, with the checks that it is a proper polygon."""

import math

import numpy as np
from numpy.typing import ArrayLike

from jostle._circles import points
from jostle._containers.tree import edge_tree, edges_near, tree_order
from jostle._containers.walls import POLYGON, Walls, clearances
from jostle._jit import inline, kernel
from jostle._types import Floats, Ints

_RING, _OWN, _NEXT = range(3)  # an edge's labels: its ring, its number, and that of the edge after it
_BATCH = 20_000_000  # pairs of edges, at most, between chances to hear Ctrl-C


def clean_ring(name: str, vertices: ArrayLike) -> Floats:
    """A ring without repeated vertices, the closing one included."""
    ring = points(name, vertices)
    ring = ring[(ring != np.concatenate([ring[1:], ring[:1]])).any(axis=1)]
    if len(ring) < 3:
        raise ValueError(f"the polygon is empty: its {name} needs 3 distinct vertices, but has {len(ring)}")
    return ring


def _labelled(rings: list[Floats]) -> tuple[Floats, Ints, Ints]:
    """All vertices, the labels of the edges that start at them, and each ring's first row."""
    lengths = np.array([len(ring) for ring in rings])
    firsts, own = lengths.cumsum() - lengths, np.arange(lengths.sum())
    labels = np.column_stack([np.arange(len(rings)).repeat(lengths), own, own + 1])
    labels[firsts + lengths - 1, _NEXT] = firsts
    return np.concatenate(rings), labels, firsts


def signed_areas(rings: list[Floats]) -> Floats:
    """Positive for a ring that runs anticlockwise."""
    vertices, labels, firsts = _labelled(rings)
    (x, y), following = (vertices - vertices[firsts][labels[:, _RING]]).T, labels[:, _NEXT]
    return np.add.reduceat(x * y[following] - y * x[following], firsts) / 2


def polygon_walls(shells: list[Floats], holes: list[Floats]) -> Walls:
    areas = signed_areas(shells + holes)
    is_right_way = np.where(np.arange(len(areas)) < len(shells), areas > 0, areas < 0)
    rings = [ring if is_right else ring[::-1] for ring, is_right in zip(shells + holes, is_right_way, strict=True)]
    vertices, labels, _ = _labelled(rings)
    edges = _edges(vertices, labels[:, _NEXT])
    order = tree_order(edges[:, :2] + edges[:, 2:4])
    edges, labels = edges[order], labels[order]
    tree = edge_tree(edges[:, :2], edges[:, 2:4])
    (xmin, ymin), (xmax, ymax) = edges[:, :2].min(axis=0).tolist(), edges[:, :2].max(axis=0).tolist()
    perimeter = float(np.hypot(*(edges[:, 2:4] - edges[:, :2]).T).sum())
    walls = Walls(POLYGON, (xmin, ymin, xmax, ymax), (0.0, 0.0, 0.0), edges, tree, np.empty((0, 0)), perimeter)

    first, second = _first_crossing(walls, labels)
    if not areas.all() and (first < 0 or not _has_width(rings[labels[first, _RING]])):
        raise ValueError("the polygon is empty: one of its rings has no area")
    if first >= 0:
        a, b, c, d = (tuple(end) for end in edges[[first, second], :4].reshape(4, 2).tolist())
        raise ValueError(f"the polygon crosses itself: the edge from {a} to {b} meets the edge from {c} to {d}")
    _check_nesting(rings, edges, len(shells))

    side = min(16 + 2 * math.isqrt(len(edges)), 256)
    centres = (np.arange(side) + 0.5) / side
    places = np.stack(np.meshgrid(xmin + centres * (xmax - xmin), ymin + centres * (ymax - ymin)), axis=-1)
    return walls._replace(clearances=clearances(walls, places.reshape(-1, 2)).reshape(side, side))


def _has_width(ring: Floats) -> bool:
    return bool(np.linalg.matrix_rank(ring - ring[0]) == 2)


def _edges(starts: Floats, following: Ints) -> Floats:
    ends = starts[following]
    normals = (ends - starts)[:, ::-1] * (-1, 1)
    normals /= np.hypot(*normals.T)[:, None]
    at_ends = normals + normals[following]
    at_ends /= np.maximum(np.hypot(*at_ends.T), 1e-300)[:, None]
    at_starts = np.empty_like(at_ends)
    at_starts[following] = at_ends
    return np.hstack([starts, ends, at_starts, at_ends])


def _check_nesting(rings: list[Floats], edges: Floats, shell_count: int) -> None:
    """Just inside an edge of every ring, the rings must wind round once."""
    if len(rings) == 1:
        return
    vertices, labels, firsts = _labelled(rings)
    following = vertices[labels[:, _NEXT]]
    # The first that is long enough for rounding to leave it an inside, or else the longest.
    lengths = np.minimum(np.hypot(*(following - vertices).T), 1e-7 * np.abs(vertices).max())
    chosen = np.lexsort((-lengths, labels[:, _RING]))[firsts]
    starts, ends = vertices[chosen], following[chosen]
    places = (starts + ends) / 2 + 1e-6 * (ends - starts)[:, ::-1] * (-1, 1)
    order, turns = places[:, 1].argsort(), np.zeros(len(rings), np.int64)
    _wind(edges, places[order], places[order, 1].searchsorted(edges[:, 1:4:2]), turns)
    if len(wrong := order[turns != 1]):
        index = wrong.min()
        fault = "a hole lies outside its shell or in another hole" if index >= shell_count else "its parts overlap"
        raise ValueError(f"the polygon is not valid: {fault}, near {tuple(starts[index].tolist())}")


@inline
def _side(edges: Floats, edge: int, x: float, y: float) -> float:
    """1 to the left of an edge, -1 to its right and 0 in line with it."""
    ax, ay = edges[edge, 0], edges[edge, 1]
    return np.sign((edges[edge, 2] - ax) * (y - ay) - (edges[edge, 3] - ay) * (x - ax))


@kernel
def _wind(edges: Floats, places: Floats, spans: Ints, turns: Ints) -> None:
    """Count the turns round places sorted by y. `spans` has how many lie below each edge's start, and below its end."""
    for edge in range(len(edges)):
        start, end = spans[edge, 0], spans[edge, 1]
        upwards = 1 if end > start else -1
        for k in range(min(start, end), max(start, end)):
            turns[k] += upwards * (upwards == _side(edges, edge, places[k, 0], places[k, 1]))


@inline
def _ends_on(edges: Floats, a: int, b: int) -> bool:
    """Whether edge b's end lies on edge a."""
    x, y = edges[b, 2], edges[b, 3]
    between = (x - edges[a, 0]) * (x - edges[a, 2]) + (y - edges[a, 1]) * (y - edges[a, 3]) <= 0
    return between and _side(edges, a, x, y) == 0


@inline
def _straddles(edges: Floats, a: int, b: int) -> bool:
    return _side(edges, a, edges[b, 0], edges[b, 1]) * _side(edges, a, edges[b, 2], edges[b, 3]) < 0


def _first_crossing(walls: Walls, labels: Ints) -> tuple[int, int]:
    """Two edges that cross, or (-1, -1). Different rings may touch; a ring may not touch itself."""
    count = len(labels)
    near, batch = np.empty(count, np.int32), _BATCH // count + 1
    crossings = (
        _crossing_of(walls, labels, start, min(start + batch, count), near) for start in range(0, count, batch)
    )
    return next((pair for pair in crossings if pair[0] >= 0), (-1, -1))


@kernel
def _crossing_of(walls: Walls, labels: Ints, start: int, stop: int, near: Ints) -> tuple[int, int]:
    edges = walls.edges
    for a in range(start, stop):
        half_x, half_y = (edges[a, 2] - edges[a, 0]) / 2, (edges[a, 3] - edges[a, 1]) / 2
        found = edges_near(
            walls.tree, edges[a, 0] + half_x, edges[a, 1] + half_y, 1.001 * math.hypot(half_x, half_y), near
        )
        for k in range(found):
            b = near[k]
            if _straddles(edges, a, b) and _straddles(edges, b, a):
                return a, b
            meet_apart = a != b and labels[b, _NEXT] != labels[a, _OWN] and _ends_on(edges, a, b)
            if meet_apart and labels[a, _RING] == labels[b, _RING]:
                return a, b
    return -1, -1
