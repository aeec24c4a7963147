"""Choose the pairs that are in or near trouble, and lay them out in batches for the sweeps."""

from typing import NamedTuple

import numpy as np

from jostle._geometry import EPSILON, closer_than, nearest_image, tie_direction
from jostle._jit import inline, kernel, subroutine, uint32, uint64
from jostle._layout.sweeps import (
    APART_X,
    APART_Y,
    GIVE,
    LANES,
    MARGIN,
    PER_REACH,
    PUSH,
    SHARE,
    TERMS,
    Bodies,
    R,
    Singles,
    X,
    Y,
)
from jostle._types import Floats, Ints
from jostle._vectors import splat, store

_BLOCK = 2048  # pairs that are batched together; their circles stay in the nearest cache
_COLOURS = 31  # pairs of one colour can be pushed at once
_LAST = 32  # added to the colour of a block's last pair
_UNMOVED = 1 / 2000  # a circle holds still for one this much lighter, or dust would take turns at a giant
RUN_GAP = 32  # circles; fewer are swept sooner than they are skipped
_HALO = 6  # pairs; a push is followed this far from an overlap within one round


class Colouring(NamedTuple):
    colours: Ints  # of each pair
    scratch: Ints  # for each colour
    batches: int


@kernel
def drop_idle(pairs: Ints, state: Floats) -> int:
    """Remove pairs of two pinned circles, or of a circle and its own image, and return how many are left."""
    count = 0
    for k in range(len(pairs)):
        i, j = uint32(pairs[k, 0]), uint32(pairs[k, 1])
        pairs[uint64(count), 0], pairs[uint64(count), 1] = i, j
        count += (state[i, GIVE] + state[j, GIVE] > 0) & (i != j)
    return count


@kernel
def mark_overlaps(bodies: Bodies, pairs: Ints, heat: Ints) -> int:
    """Give circles that overlap the full heat, and count the overlaps."""
    state, gap, period, overlapping = bodies.state, bodies.gap, bodies.period, 0
    for k in range(len(pairs)):
        i, j = uint32(pairs[k, 0]), uint32(pairs[k, 1])
        dx, dy = nearest_image(state[j, X] - state[i, X], state[j, Y] - state[i, Y], period)
        overlaps = closer_than(dx, dy, state[i, R] + state[j, R] + gap)
        overlapping += overlaps
        heat[i] |= overlaps << _HALO
        heat[j] |= overlaps << _HALO
    return overlapping


@kernel
def conduct(pairs: Ints, heat: Ints) -> None:
    """Let heat pass along the pairs, halving at each."""
    for _ in range(2):
        for k in range(len(pairs)):
            i, j = uint32(pairs[k, 0]), uint32(pairs[k, 1])
            if heat[i] | heat[j] > 1:
                heat[i], heat[j] = heat[i] | heat[j] >> 1, heat[j] | heat[i] >> 1


@kernel
def choose_hot(pairs: Ints, state: Floats, heat: Ints, hot: Ints) -> int:
    """Copy the pairs that have a warm, free circle to `hot`."""
    count = 0
    for k in range(len(pairs)):
        i, j = uint32(pairs[k, 0]), uint32(pairs[k, 1])
        if heat[i] | heat[j] and _give(state, heat, i, j) + _give(state, heat, j, i) > 0:
            hot[count, 0], hot[count, 1], count = i, j, count + 1
    return count


@kernel
def warm_runs(ranges: Ints, heat: Ints, out: Ints) -> int:
    """Narrow ranges of circles to the runs that hold warm ones, at least RUN_GAP apart, and return how many."""
    count = 0
    for whole in range(len(ranges)):
        first = count
        for k in range(ranges[whole, 0], ranges[whole, 1]):
            if heat[uint64(k)]:
                if count == first or k - out[count - 1, 1] >= RUN_GAP:
                    out[count, 0], count = k, count + 1
                out[count - 1, 1] = k + 1
    return count


@inline
def _give(state: Floats, heat: Ints, i: int, other: int) -> float:
    """Cold circles hold still, or they would be pushed into neighbours that nobody watches."""
    return state[i, GIVE] if heat[i] and _yields(state[i, GIVE], state[other, GIVE]) else 0.0


@inline
def _yields(own: float, other: float) -> bool:
    """Whether a circle moves at all for the other of its pair, given how much each gives."""
    return own > _UNMOVED * other


@subroutine
def _colour(pairs: Ints, state: Floats, taken: Ints, colours: Ints, sizes: Ints) -> int:
    """Give each pair the lowest colour that is free for both circles, until those run out. Returns the pairs done.

    Within a colour a circle is moved once, or else held still any number of times. `taken` has a bit for each colour
    in which it is used, and above those, for each in which it is moved.
    """
    for colour in range(len(sizes)):
        sizes[colour] = 0
    count = len(pairs)
    for k in range(len(pairs)):
        i, j = uint32(pairs[k, 0]), uint32(pairs[k, 1])
        moves_i, moves_j = _yields(state[i, GIVE], state[j, GIVE]), _yields(state[j, GIVE], state[i, GIVE])
        used = (taken[i] if moves_i else taken[i] >> 32) | (taken[j] if moves_j else taken[j] >> 32)
        bit = ~used & (used + 1)
        colour = uint64((np.float64(bit).view(np.int64) >> 52) - 1023)
        if colour == _COLOURS:
            count = k
            break
        taken[i] |= bit | (bit << 32) * moves_i
        taken[j] |= bit | (bit << 32) * moves_j
        colours[k] = colour
        sizes[colour] += 1
    for k in range(count):
        taken[uint32(pairs[k, 0])] = taken[uint32(pairs[k, 1])] = 0
    return count


@kernel
def _colour_blocks(pairs: Ints, state: Floats, taken: Ints, colours: Ints, sizes: Ints) -> int:
    """Colour the pairs block by block, and return the number of batches. `taken` is zero before and after."""
    done = batches = 0
    while done < len(pairs):
        done += _colour(pairs[done : done + _BLOCK], state, taken, colours[done:], sizes)
        colours[done - 1] |= _LAST
        for colour in range(_COLOURS):
            batches += (sizes[colour] + LANES - 1) // LANES
    return batches


@subroutine
def _first_lanes(colours: Ints, batch: int, places: Ints) -> int:
    """Write the first lane of each colour in the next block, which starts at `batch`. Returns where it ends."""
    for colour in range(_COLOURS):
        places[colour] = 0
    for k in range(len(colours)):
        places[colours[k] & _LAST - 1] += 1
        if colours[k] & _LAST:
            break
    for colour in range(_COLOURS):
        places[colour], batch = batch * LANES, batch + (places[colour] + LANES - 1) // LANES
    return batch


@kernel
def fill_batches(
    bodies: Bodies, pairs: Ints, colouring: Colouring, heat: Ints, margin: float, spare: int, ends: Ints, terms: Singles
) -> None:
    """Write a patch's `ends` and `terms`. Empty lanes name the circle `spare`."""
    state, gap, period, zero = bodies.state, bodies.gap, bodies.period, splat(np.float32(0))
    for batch in range(len(ends)):  # empty lanes join the spare circle to itself, too far apart to push
        for term in range(TERMS):
            store(terms, (batch * TERMS + term) * LANES, splat(np.float32(2)) if term <= PER_REACH else zero)
        for lane in range(LANES):
            ends[batch, 0, lane] = ends[batch, 1, lane] = spare
    (colours, places, _), used = colouring, 0
    for k in range(len(pairs)):
        if k == 0 or colours[uint64(k - 1)] & _LAST:
            used = _first_lanes(colours[k:], used, places)
        i, j, colour = uint32(pairs[k, 0]), uint32(pairs[k, 1]), uint32(colours[k] & _LAST - 1)
        batch, lane = uint32(places[colour] >> 3), places[colour] & 7
        places[colour] += 1
        dx, dy = nearest_image(state[j, X] - state[i, X], state[j, Y] - state[i, Y], period)
        reach = state[i, R] + state[j, R] + gap
        per_reach, overlaps = 1 / (reach + 1e-300), closer_than(dx, dy, reach)
        dx, dy = dx * per_reach, dy * per_reach
        squared = dx * dx + dy * dy
        if not 1e-8 < squared < 1e12:
            dx, dy = tie_direction(i, j)
            dx, dy = (1e-3 * dx, 1e-3 * dy) if squared < 1 else (1e6, 0.0)
        beyond = margin * (min(state[i, R], state[j, R]) + gap / 2) + 4 * EPSILON * (
            abs(state[i, X]) + abs(state[i, Y])
        )
        ends[batch, 0, lane], ends[batch, 1, lane] = i, j
        terms[batch, APART_X, lane], terms[batch, APART_Y, lane] = dx, dy
        terms[batch, PER_REACH, lane] = min(max(per_reach * bodies.unit, 1e-25), 1e9)
        terms[batch, MARGIN, lane] = min(beyond * per_reach, 0.1) + 2e-6  # a few ulps of single precision at least
        give_i, give_j = _give(state, heat, i, j), _give(state, heat, j, i)
        terms[batch, SHARE, lane] = give_i / (give_i + give_j)
        terms[batch, PUSH, lane] = 1e-20 * overlaps  # engages even an overlap too slight for singles to see


def coloured(pairs: Ints, state: Floats, taken: Ints) -> Colouring:
    colours, sizes = np.empty(len(pairs), np.uint8), np.empty(_COLOURS, np.int64)
    return Colouring(colours, sizes, _colour_blocks(pairs, state, taken, colours, sizes))
