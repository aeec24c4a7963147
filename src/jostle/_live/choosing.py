"""Which close pairs go to the solver, and in which lane of which batch.

Contacts of one colour share no circle, so eight can be solved at once. Each zone, and the seam, has two *sections* of
batches. The second is for lopsided contacts: those of any circle that touches a much heavier one.
"""

from typing import Any, NamedTuple

from numba.cpython.unsafe import numbers

from jostle._jit import inline, int64, subroutine, uint32, uint64
from jostle._live.approach import approach_walls, meeting_share, relative_path
from jostle._live.state import FIXED, LOPSIDED, Scene, layers_meet, restitution_between
from jostle._types import Ints
from jostle._vectors import WIDTH

COLOURS = 64
LAST = 2 * COLOURS  # in Deal.marks: the rest of this contact's batch is empty

_LEFT_OVER = COLOURS - 1  # the colour of contacts that found no other; each gets a batch of its own
_BLOCK = 8192  # contacts that are batched together, so that their circles stay in the cache from colour to colour
_SPARE_BATCHES = 4096  # for left-over contacts, beyond one for each circle

_trailing_zeros: Any = numbers.trailing_zeros
_IDLE, _WATCHED, _URGENT = range(3)
_NEARLY = 1.05  # reaches: an elastic pair that ends the step this near is watched, in case a push closes it
_ELASTIC = 0.9  # with less restitution, collisions often end in the solver, so every close pair is watched
_ROUNDING = 1e-9


class Deal(NamedTuple):
    """Room for dealing contacts into batches. A zone's entries start at the index of its first pair."""

    chosen: Ints  # indices in Pairs
    marks: Ints  # of each chosen pair: its colour, plus COLOURS if it is lopsided, plus LAST
    lanes: Ints  # of each chosen pair, counted from its section's first
    taken: Ints  # for each slot, a bit for each colour that it has
    light: Ints  # for each slot, whether it touches a much heavier circle
    stops: Ints  # where the entries of each zone, and of the seam, end
    borders: Ints  # each section's first batch, and then the count of batches
    tallies: Ints  # scratch for each zone and the seam: two numbers for each mark


@inline
def hemmed_in(taken: Ints, slot: int) -> bool:
    """Whether a slot has three contacts or more."""
    others = taken[slot] & (taken[slot] - uint64(1))
    return others & (others - uint64(1)) != 0


@inline
def _is_dull(scene: Scene, a: int, b: int) -> bool:
    return restitution_between(scene.bodies, a, b) < _ELASTIC


@inline
def _urgency(scene: Scene, pair: int) -> int:
    """What a pair still needs after the bounces."""
    bodies, a, b = scene.bodies, scene.pairs.slots[pair, 0], scene.pairs.slots[pair, 1]
    loaded = scene.pairs.force[pair, 0] > 0
    if b >= len(bodies) - 1:
        met = approach_walls(scene, a, b)
        return _URGENT if loaded or met.share <= 1 or met.gap < -_ROUNDING * bodies[a].r else _WATCHED
    way = relative_path(bodies, scene.rules, a, b)
    ending, reach = (way.x - way.dx) ** 2 + (way.y - way.dy) ** 2, way.r * way.r
    if loaded | (ending < reach * (1 - _ROUNDING)) | (meeting_share(way) <= 1):
        return _URGENT
    return int((ending < reach * _NEARLY**2) | _is_dull(scene, a, b))


@subroutine
def keep_solvable(scene: Scene, chosen: Ints, start: int, stop: int) -> tuple[int, bool]:
    """Drop the close pairs that the solver has no use for. Returns where the rest end, and whether any is urgent."""
    if not (scene.layered or scene.pins or scene.bouncy):
        return stop, stop > start
    kept, urgent, fixed = uint64(start), False, uint32(len(scene.bodies) - 1)
    for k in range(uint64(start), uint64(stop)):
        pair = chosen[k]
        a, b = scene.pairs.slots[pair, 0], scene.pairs.slots[pair, 1]
        if scene.layered and not layers_meet(scene.circles, scene.pairs.order, a, b):
            continue
        if scene.pins and scene.bodies[a].weight + scene.bodies[min(b, fixed)].weight == 0:
            scene.impulses[pair] = FIXED
        else:
            urgency = _urgency(scene, pair) if scene.bouncy and not (urgent and _is_dull(scene, a, b)) else _URGENT
            urgent |= urgency == _URGENT
            chosen[kept] = pair
            kept += uint64(urgency != _IDLE)
    return int64(kept), urgent


@subroutine
def mark_light(scene: Scene, deal: Deal, start: int, stop: int) -> None:
    for k in range(uint64(start), uint64(stop)):
        pair = deal.chosen[k]
        a, b = scene.pairs.slots[pair, 0], min(scene.pairs.slots[pair, 1], uint32(len(scene.bodies) - 1))
        first, second = scene.bodies[a].weight, scene.bodies[b].weight
        if max(first, second) > LOPSIDED * min(first, second) > 0:
            deal.light[a if first > second else b] = 1


@inline
def _colour(scene: Scene, deal: Deal, pair: int) -> int:
    """The lowest colour that neither circle has yet. What cannot move may be in any number of lanes."""
    taken, bodies, one = deal.taken, scene.bodies, uint64(1)
    a, b = scene.pairs.slots[pair, 0], min(scene.pairs.slots[pair, 1], uint32(len(bodies) - 1))
    first, second = taken[a], taken[b]
    colour = uint64(_trailing_zeros(~(first | second) | one << uint64(_LEFT_OVER)))
    taken[a] = first | uint64(not scene.pins or bodies[a].weight != 0) << colour
    taken[b] = second | uint64(bodies[b].weight != 0 if scene.pins else b < len(bodies) - 1) << colour
    return colour + uint64(COLOURS if scene.uneven and deal.light[a] | deal.light[b] else 0)


@subroutine
def deal_out(scene: Scene, deal: Deal, part: int, start: int, circles: int) -> None:
    """Give a lane to each contact of a zone with so many circles. `borders` gets the sizes of its two sections."""
    firsts, ends, sizes = deal.tallies[part, 0], deal.tallies[part, 1], deal.borders[2 * part + 1 : 2 * part + 3]
    kept, stop, allowed = uint64(start), deal.stops[part], circles + _SPARE_BATCHES
    sizes[0] = sizes[1] = 0
    for block in range(start, stop, _BLOCK):
        first = kept
        for mark in range(LAST):
            ends[mark] = 0
        for k in range(uint64(block), uint64(min(block + _BLOCK, stop))):
            pair = deal.chosen[kept] = deal.chosen[k]
            mark = deal.marks[kept] = _colour(scene, deal, pair)
            left_over = mark % uint64(COLOURS) == _LEFT_OVER
            allowed -= left_over
            if allowed >= 0 or not left_over:  # else it is in a deep stack, where the rest can wait
                deal.lanes[kept] = ends[mark]
                ends[mark] += WIDTH if left_over else 1
                kept += uint64(1)
        for mark in range(LAST):
            firsts[mark] = sizes[mark // COLOURS] * WIDTH
            sizes[mark // COLOURS] += (ends[mark] + WIDTH - 1) // WIDTH
        for k in range(first, kept):
            mark = deal.marks[k]
            deal.marks[k] = mark + LAST * ((deal.lanes[k] + 1 == ends[mark]) | (mark % COLOURS == _LEFT_OVER))
            deal.lanes[k] += firsts[mark]
    deal.stops[part] = kept
