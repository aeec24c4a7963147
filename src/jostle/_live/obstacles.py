"""The pinned circles of a world, filed so that others can be cast against them."""

import math
from typing import NamedTuple

import numpy as np

from jostle._containers.tree import boxes_along, edge_tree, tree_order
from jostle._containers.walls import Walls
from jostle._geometry import wrapped
from jostle._jit import inline, subroutine, uint64
from jostle._live.candidates import Candidates
from jostle._live.direct import direct_kernel
from jostle._live.state import NO_ROWS, Bodies, Circles
from jostle._live.sweeps import NEAR_PIN, PINNED, Berths
from jostle._neighbours.grid import Grid, R, X, Y, build_grid
from jostle._neighbours.nearby import gather, images, shift_to
from jostle._threads import run_ranges
from jostle._types import Floats, Ints, Mask, Point

_STACK = 64  # pins in one cell
_WIDE = 200  # pins passed over; a berth that would take more counts as near one, since the guard has its tree
SEARCH_COST = 20  # answers: what a search costs beyond those that it gives
STINT = 3_000_000  # answers in one kernel, so that Ctrl-C is heard; only a vast stack gives more

# The cost of the searches so far, the pins that they may have passed over, and the rows in use of `strays` and `blows`.
SPENT, PASSED, STRAYS, BLOWS = TALLIES = range(4)
NO_BLOWS = np.empty((0, 3))
_NO_TREE = np.empty((0, 16))


class Obstacles(NamedTuple):
    """Circles that others are cast against."""

    grid: Grid  # its order holds rows of the world, and its radii include half the gap
    bounds: tuple[float, float, float, float]  # of them all
    near: Ints  # room for the answers of searches
    strays: Ints  # room for the rows that have been dragged from where the grid has them
    blows: Floats  # room to note, for each: a circle's row, the row that stopped it or WALL, and the impulse
    tally: Ints  # of the TALLIES
    tree: Floats  # empty, or else it holds the diagonal of each one's box
    leaves: Ints  # for each of those, its place in the grid


def obstacles_of(
    circles: Circles, rows: Ints, gap: float, period: Point, walls: Walls, restless: Ints = NO_ROWS
) -> Obstacles:
    """Of these rows, the `restless` ones may yet be dragged."""
    grid = _grid_of(circles, rows, gap, period)
    if len(rows) > _STACK and np.diff(grid.starts).max() > _STACK:
        distinct = _without_repeats(circles, np.setdiff1d(rows, restless))
        grid = _grid_of(circles, np.append(distinct, restless), gap, period)
    near = np.empty(max(len(rows) * (4 if period[0] else 1), len(walls.edges)) + 1, np.int32)
    strays, tally = np.empty(len(restless), np.int64), np.zeros(len(TALLIES), np.int64)
    return Obstacles(grid, _bounds(grid), near, strays, NO_BLOWS, tally, _NO_TREE, NO_ROWS)


def for_a_task(obstacles: Obstacles, blows: int) -> Obstacles:
    """With room and a tally of its own."""
    grid, bounds, near, _, _, tally, tree, leaves = obstacles
    return Obstacles(grid, bounds, np.empty_like(near), NO_ROWS, np.empty((blows, 3)), 0 * tally, tree, leaves)


def with_tree(obstacles: Obstacles) -> Obstacles:
    """A tree is slow to build, but a grid searches the whole square round a path."""
    disks = obstacles.grid.disks[: len(obstacles.grid.order)]
    leaves = tree_order(disks[:, :R])
    xy, r = np.hsplit(disks[leaves], [R])
    return obstacles._replace(tree=edge_tree(xy - r, xy + r), leaves=leaves)


def with_rows(obstacles: Obstacles, row_now: Ints) -> Obstacles:
    """After other circles were removed."""
    return Obstacles(Grid(row_now.take(obstacles.grid.order), *obstacles.grid[1:]), *obstacles[1:])


def _grid_of(circles: Circles, rows: Ints, gap: float, period: Point) -> Grid:
    grid = build_grid(circles.xy.take(rows, axis=0), circles.r[rows] + gap / 2, 0.0, period)
    return grid._replace(order=rows.astype(np.int32).take(grid.order), gap=gap)


def _without_repeats(circles: Circles, rows: Ints) -> Ints:
    """The largest of the rows with one centre and the same layers. Every cast near a stack would meet them all."""
    rows = rows[np.argsort(-circles.r[rows], kind="stable")]
    keys = np.array([*circles.xy[rows].T, circles.layer[rows], circles.mask[rows]])
    order = np.lexsort(keys)
    keys = keys[:, order]
    return rows[order[(np.diff(keys, prepend=math.nan) != 0).any(axis=0)]]


@direct_kernel
def _bounds(grid: Grid) -> tuple[float, float, float, float]:
    if grid.period[0] > 0:
        return -math.inf, -math.inf, math.inf, math.inf
    xmin = ymin = math.inf
    xmax = ymax = -math.inf
    for k in range(len(grid.order)):
        x, y, r = grid.disks[k, X], grid.disks[k, Y], grid.disks[k, R]
        xmin, ymin, xmax, ymax = min(xmin, x - r), min(ymin, y - r), max(xmax, x + r), max(ymax, y + r)
    return xmin, ymin, xmax, ymax


@inline
def search(obstacles: Obstacles, x: float, y: float, reach: float, out: Ints) -> int:
    """As `gather`, and quick where no obstacle is about."""
    xmin, ymin, xmax, ymax = obstacles.bounds
    if max(max(xmin - x, x - xmax), max(ymin - y, y - ymax)) > reach:
        return 0
    return gather(obstacles.grid, x, y, reach, out)


@inline
def _passed_over(grid: Grid, reach: float) -> int:
    """About how many circles or cells a search so wide may have to look at."""
    passed = 0
    for level in grid.levels:
        passed += int(min((2 * reach * level.cells_per_unit) ** 2, level.count))
    return passed


@inline
def search_along(obstacles: Obstacles, middle: Point, half: Point, reach: float) -> int:
    """Write in `near` at least those within `reach` of a line, given by its middle and half of it. Returns how many."""
    if len(obstacles.tree):
        found = _search_tree(obstacles, middle, half, reach)
    else:
        span = reach + math.hypot(half[0], half[1])
        found = search(obstacles, middle[0], middle[1], span, obstacles.near)
        obstacles.tally[PASSED] += _passed_over(obstacles.grid, span)
    obstacles.tally[SPENT] += found + SEARCH_COST
    return found


@subroutine
def _search_tree(obstacles: Obstacles, middle: Point, half: Point, reach: float) -> int:
    grid, near, found = obstacles.grid, obstacles.near, 0
    x, y, largest = wrapped(middle[0], grid.period[0]), wrapped(middle[1], grid.period[1]), grid.levels[-1].largest
    first, last = images(grid.period, x, y, reach + largest + abs(half[0]) + abs(half[1]))
    for image in range(first, last):
        dx, dy = shift_to(grid.period, image)
        found += boxes_along(obstacles.tree, (x + dx, y + dy), half, reach, near[found:])
    for k in range(found):
        near[k] = obstacles.leaves[near[k]]
    return found


def still_hold(pins: Obstacles | None, pinned: int, berths: Berths, bodies: Bodies, astray: Mask) -> bool:
    """Whether they are the `pinned` circles of today. If repeats were left out, the layers may have parted since."""
    is_changed = _has_new_pins(berths, bodies, astray)  # first, to load its kernel
    return not is_changed and pins is not None and len(pins.grid.order) == pinned


@direct_kernel
def _has_new_pins(berths: Berths, bodies: Bodies, astray: Mask) -> bool:
    """Whether any circle that needs a new berth was a pin, or is."""
    found = False
    for slot in range(len(astray)):
        if astray[slot]:
            found |= (berths.flags[slot] >= PINNED) | (bodies[slot].weight == 0)
    return found


def flag_near_pins(pins: Obstacles, listed: Candidates) -> None:
    """The list tells which berths touch a pin. Where it is only a sample, each berth is searched as well."""
    _flag_paired(listed.pairs.slots, listed.zoning.circle_pairs, listed.berths.flags)
    unsure = 0 if listed.grid else len(listed.slot_of)  # even with none, to load the kernel before a game needs it
    run_ranges(lambda start, stop: _flag_found(pins, listed.berths, np.empty(1, np.int32), start, stop), unsure)


@direct_kernel
def _flag_paired(slots: Ints, circle_pairs: int, flags: Ints) -> None:
    for pair in range(uint64(circle_pairs)):
        a, b = slots[pair, 0], slots[pair, 1]
        if (flags[a] ^ flags[b]) & PINNED:
            flags[b if flags[a] & PINNED else a] |= NEAR_PIN


@direct_kernel
def _flag_found(pins: Obstacles, berths: Berths, one: Ints, start: int, stop: int) -> None:
    disks, flags = berths
    for slot in range(uint64(start), uint64(stop)):
        if not flags[slot] & (PINNED | NEAR_PIN):
            x, y, reach = disks[slot, X], disks[slot, Y], disks[slot, R]
            flags[slot] |= NEAR_PIN * (_passed_over(pins.grid, reach) > _WIDE or search(pins, x, y, reach, one) > 0)
