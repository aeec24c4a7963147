"""Edges in a tree of bounding boxes, four to a node, for finding those near a place or a line.

The tree is a heap: node k has children 4k + 1 to 4k + 4. An inner node's row holds its children's xmin, ymin, xmax and
ymax, four of each. A leaf's row holds four edges in that way: start x and y, then the x and y of the way to the end.
"""

import math
from typing import Any

import numpy as np

from jostle._jit import inline, subroutine
from jostle._types import Floats, Ints, Point
from jostle._vectors import bits, larger, load, magnitude, smaller, splat, unpacked

_ALL = 0b1111  # a walk keeps, for each node down to the present one, a bit for each child still to try


def _inner_nodes(edges: int) -> int:
    return math.ceil((edges / 4 - 1) / 3)


def tree_order(middles: Floats) -> Ints:
    """The order of edges that keeps each node's together: every run is cut in two across its longer side, in turn."""
    count = len(middles)
    rows = places = np.arange(count)
    nodes = 4 * _inner_nodes(count) + 1 + places  # as if edges were nodes too, on the last two levels of the heap
    depth = (3 * int(nodes[-1]) + 1).bit_length() - 1 >> 1
    leftmost = (4**depth - 1) // 3
    paths = np.where(nodes < leftmost, 4 * nodes + 1, nodes) - leftmost  # two bits for each step down from the root
    slots = paths.argsort()
    for shift in range(2 * depth, 2, -1):
        is_first, xy = np.diff(paths[slots] >> shift, prepend=-1) > 0, middles.take(rows, axis=0)
        run, firsts = is_first.cumsum() - 1, np.flatnonzero(is_first)
        low = np.minimum.reduceat(xy, firsts)
        sides = np.maximum.reduceat(xy, firsts) - low + 1e-300
        axis = sides.argmax(axis=1)[run]
        rows = rows[(2 * run + (xy[places, axis] - low[run, axis]) / sides[run, axis]).argsort()]
    return rows[slots.argsort()]


def edge_tree(starts: Floats, ends: Floats) -> Floats:
    count, inner = len(starts), _inner_nodes(len(starts))
    leaves, boxes = np.full((12 * inner + 4, 4), np.inf), np.full((16 * inner + 5, 4), np.inf)
    leaves[:count] = np.hstack([starts, ends - starts])
    boxes[4 * inner + 1 :][:count] = np.hstack([np.minimum(starts, ends), -np.maximum(starts, ends)])
    stop = 4 * inner + 1
    while stop:  # upper sides are negated for now, so that one minimum merges boxes
        start = (stop + 2) // 4
        boxes[start:stop], stop = boxes[4 * start + 1 : 4 * stop + 1].reshape(-1, 4, 4).min(axis=1), start
    children = np.vstack([boxes[1 : 4 * inner + 1] * (1, 1, -1, -1), leaves])
    return children.reshape(-1, 4, 4).transpose(0, 2, 1).reshape(-1, 16).copy()


@inline
def _distances(tree: Floats, node: int, x: float, y: float) -> Any:
    """The squared distances of a node's four children. For one that is missing it is infinite or NaN."""
    dx, dy = splat(x) - load(tree, 16 * node), splat(y) - load(tree, 16 * node + 4)
    far_x, far_y, zero = load(tree, 16 * node + 8), load(tree, 16 * node + 12), splat(0.0)
    if node < len(tree) // 4:
        dx = larger(larger(zero - dx, splat(x) - far_x), zero)
        dy = larger(larger(zero - dy, splat(y) - far_y), zero)
    else:
        share = smaller(larger((dx * far_x + dy * far_y) / (far_x * far_x + far_y * far_y), zero), splat(1.0))
        dx, dy = dx - share * far_x, dy - share * far_y
    return dx * dx + dy * dy


@inline
def _onwards(node: int, waiting: int, children: int, child: int) -> tuple[int, int]:
    """Go down to `child`, which is one of the `children` worth trying; with none, go back up. Ends at node -1."""
    if children:
        return 4 * node + 1 + child, (waiting & ~_ALL | children & ~(1 << child)) << 4 | _ALL
    while True:
        node, waiting = node - 1 >> 2, waiting >> 4
        if node < 0 or waiting & _ALL:
            return node, waiting


@subroutine
def nearest_edge(tree: Floats, x: float, y: float) -> int:
    node, waiting, best, least, inner = 0, _ALL, 0, math.inf, len(tree) // 4
    while node >= 0:
        distances = _distances(tree, node, x, y)
        children, child, nearest = bits(distances < splat(least)) & waiting, 0, least
        for lane, distance in enumerate(unpacked(distances)):
            is_nearer = (distance < nearest) & (children >> lane & 1 > 0)
            child, nearest = lane if is_nearer else child, distance if is_nearer else nearest
        if node >= inner and children:
            best, least, children = 4 * (node - inner) + child, nearest, 0
        node, waiting = _onwards(node, waiting, children, child)
    return best


@inline
def _gather(node: int, waiting: int, inner: int, children: int, out: Ints, found: int) -> tuple[int, int, int]:
    """Write those `children` that are edges, while `out` has room, and walk on. Also returns the new count."""
    child = 0
    for lane in range(4):
        if node >= inner and children >> lane & 1 and found < len(out):
            out[found], found = 4 * (node - inner) + lane, found + 1
        child = lane if children >> lane & 1 else child
    node, waiting = _onwards(node, waiting, children * (node < inner), child)
    return node, waiting, found


@subroutine
def edges_near(tree: Floats, x: float, y: float, reach: float, out: Ints) -> int:
    """Write the edges that pass within `reach` of a place, until `out` is full, and return how many."""
    node, waiting, found, inner = 0, _ALL, 0, len(tree) // 4
    beyond = splat(min(np.nextafter(reach * reach, math.inf), 1e308))
    while node >= 0 and found < len(out):
        children = bits(_distances(tree, node, x, y) < beyond) & waiting
        node, waiting, found = _gather(node, waiting, inner, children, out, found)
    return found


@subroutine
def boxes_along(tree: Floats, middle: Point, half: Point, reach: float, out: Ints) -> int:
    """As `edges_near`, but for the edges whose boxes are near a line, which runs `half` each way from its `middle`."""
    node, waiting, found, inner = 0, _ALL, 0, len(tree) // 4
    length, zero = math.hypot(half[0], half[1]), splat(0.0)
    run, rise, aside, beyond = splat(abs(half[0])), splat(abs(half[1])), splat(reach * length), splat(reach + length)
    while node >= 0 and found < len(out):
        left, bottom, is_inner = load(tree, 16 * node), load(tree, 16 * node + 4), splat(1.0 * (node < inner))
        wide = (load(tree, 16 * node + 8) - is_inner * left) * splat(0.5)
        tall = (load(tree, 16 * node + 12) - is_inner * bottom) * splat(0.5)
        x, y = left - splat(middle[0]) + wide, bottom - splat(middle[1]) + tall
        wide, tall = magnitude(wide), magnitude(tall)
        dx, dy = larger(magnitude(x) - wide, zero), larger(magnitude(y) - tall, zero)
        near = dx * dx + dy * dy < beyond * beyond
        astride = magnitude(x * splat(half[1]) - y * splat(half[0])) < wide * rise + tall * run + aside
        node, waiting, found = _gather(node, waiting, inner, bits(near & astride) & waiting, out, found)
    return found
