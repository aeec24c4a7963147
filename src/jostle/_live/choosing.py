"""Which close pairs go to the solver, and in which lane of which batch.

Contacts of one colour share no circle, so eight can be solved at once. Nor do contacts of different zones, so threads
can solve them at once. Those between two zones make up the seam. Last come the lopsided contacts: those of any circle
that touches a much heavier one.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe import numbers

from jostle._jit import inline
from jostle._live.approach import approach_walls, meeting_share, relative_path
from jostle._live.direct import direct_kernel
from jostle._live.lanes import WIDTH
from jostle._live.state import APART, FIXED, LOPSIDED, Index, Scene, layers_meet
from jostle._types import Ints

COLOURS = 64
LEFT_OVER = COLOURS - 1  # the colour of contacts that found no other; each gets a batch of its own

_trailing_zeros: Any = numbers.trailing_zeros
_IDLE, _WATCHED, _URGENT = range(3)
_NEARLY = 1.05  # reaches: an elastic pair that ends the step this near is watched, in case a push closes it
_ELASTIC = 0.9  # with less restitution, collisions often end in the solver, so every close pair is watched
_SPARE_BATCHES = 4096  # for left-over contacts, beyond one for each circle
_ROUNDING = 1e-9


class Deal(NamedTuple):
    """Room for dealing contacts into batches."""

    chosen: Ints  # indices in Pairs
    keys: Ints  # of each chosen pair: its zone * COLOURS + its colour; the seam and the lopsided come last
    ranks: Ints  # of each chosen pair: its lane, counted from its key's first
    taken: Ints  # for each slot, a bit for each colour that it has
    light: Ints  # for each slot, whether it touches a much heavier circle
    listed: Ints  # room for a list of slots
    lanes: Ints  # how many each key takes
    firsts: Ints  # each key's first lane
    borders: Ints  # each zone's first batch, and then the count of batches


@inline
def solver_slots(scene: Scene, pair: int) -> tuple[Index, Index]:
    """Whatever cannot move takes the walls' slot, which any number of lanes may share."""
    fixed = np.uint32(len(scene.bodies) - 1)
    a, b = scene.pairs.slots[pair, 0], min(scene.pairs.slots[pair, 1], fixed)
    if scene.pins:
        return (a if scene.bodies[a].weight else fixed), (b if scene.bodies[b].weight else fixed)
    return a, b


@inline
def hemmed_in(taken: Ints, slot: int) -> bool:
    """Whether a slot has three contacts or more."""
    others = taken[slot] & (taken[slot] - np.uint64(1))
    return others & (others - np.uint64(1)) != 0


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
    return int((ending < reach * _NEARLY**2) | (max(bodies[a].restitution, bodies[b].restitution) < _ELASTIC))


@inline
def _keep_solvable(scene: Scene, chosen: Ints, count: int) -> Index:
    """Returns how many pairs are kept, or 0 if none of them is urgent."""
    kept, urgent = np.uint64(0), False
    for k in range(count):
        pair = chosen[k]
        a, b = solver_slots(scene, pair)
        slots = scene.pairs.slots
        if scene.layered and not layers_meet(scene.circles, scene.pairs.order, slots[pair, 0], slots[pair, 1]):
            scene.impulses[pair] = APART
        elif a == b:
            scene.impulses[pair] = FIXED
        else:
            urgency = _urgency(scene, pair) if scene.bouncy else _URGENT
            urgent |= urgency == _URGENT
            chosen[kept] = pair
            kept += np.uint64(urgency != _IDLE)
    return np.int64(kept) if urgent else 0


@inline
def _mark_light(scene: Scene, count: int, deal: Deal) -> None:
    for slot in range(len(scene.bodies)):
        deal.light[slot] = 0
    for k in range(count):
        a, b = solver_slots(scene, deal.chosen[k])
        first, second = scene.bodies[a].weight, scene.bodies[b].weight
        if max(first, second) > LOPSIDED * min(first, second) > 0:
            deal.light[a if first > second else b] = 1


@inline
def _colour(scene: Scene, count: int, deal: Deal, zone_of: Ints, zones: int) -> Index:
    """Returns how many pairs are kept."""
    taken, fixed, one = deal.taken, np.uint64(len(scene.bodies) - 1), np.uint64(1)
    kept, allowed = np.uint64(0), len(scene.bodies) + _SPARE_BATCHES
    for k in range(count):
        pair = deal.chosen[kept] = deal.chosen[k]
        a, b = solver_slots(scene, pair)
        first, second = taken[a], taken[b]
        colour = np.uint64(_trailing_zeros(~(first | second) | one << np.uint64(LEFT_OVER)))
        if colour == LEFT_OVER:
            allowed -= 1
            if allowed < 0:  # only in a deep stack, where the rest can wait
                continue
        taken[a], taken[b], taken[fixed] = first | one << colour, second | one << colour, 0
        zone = zone_of[min(a, b)]
        zone = zone if (max(a, b) == fixed) | (zone_of[max(a, b)] == zone) else np.uint8(zones)
        if scene.uneven and deal.light[a] | deal.light[b]:
            zone = np.uint8(zones + 1)
        key = deal.keys[kept] = np.uint16(np.uint64(zone) * np.uint64(COLOURS) + colour)
        deal.ranks[kept] = deal.lanes[key]
        deal.lanes[key] += WIDTH if colour == LEFT_OVER else 1
        kept += one
    return np.int64(kept)


@direct_kernel
def choose(scene: Scene, count: int, deal: Deal, zone_of: Ints, zones: int) -> tuple[int, int]:
    """Of the `count` close pairs in `deal.chosen`, keep and deal out the solver's. Returns contacts and batches."""
    if scene.layered or scene.pins or scene.bouncy:
        count = _keep_solvable(scene, deal.chosen, count)
    if count == 0:
        return 0, 0
    for slot in range(len(scene.bodies)):
        deal.taken[slot] = 0
    for key in range((zones + 2) * COLOURS):
        deal.lanes[key] = 0
    if scene.uneven:
        _mark_light(scene, count, deal)
    count = _colour(scene, count, deal, zone_of, zones)
    batches = deal.borders[0] = 0
    for key in range((zones + 2) * COLOURS):
        deal.firsts[key] = batches * WIDTH
        batches = deal.borders[key // COLOURS + 1] = batches + (deal.lanes[key] + WIDTH - 1) // WIDTH
    return count, batches
