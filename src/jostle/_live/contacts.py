"""Which circles touched in a step. The step only keeps its arrays; the answers are worked out when asked for."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from jostle._geometry import nearest_image
from jostle._jit import int64
from jostle._live.direct import direct_kernel
from jostle._live.guard import WALL
from jostle._live.state import FIXED, rows_meet
from jostle._live.stepper import Outcome
from jostle._neighbours.grid import R, X, Y
from jostle._neighbours.pairs import pair_key
from jostle._types import Floats, Ints, Mask, Point

TOUCHING = 0.005  # radii of the smaller circle: a gap this small is a touch, as it is all that a push leaves


class Record(NamedTuple):
    """One step, as far as contacts go."""

    outcome: Outcome
    ids: Ints  # of each row at the time
    period: Point
    held: Ints  # the rows that were being dragged
    brushed: Ints  # (k, 2) rows: a dragged circle, and one that it touched on its way


class _Touches(NamedTuple):
    pairs: Ints
    impulse: Floats


@direct_kernel
def _list_touches(record: Record, is_held: Mask, keys: Ints, impulses: Floats) -> int:
    """Write a key for each pair of circles that touched. Returns how many. Some may come twice."""
    (slots, order, recorded, ends, blows, layers), count = record.outcome, 0
    for row in record.held:
        is_held[row] = True
    for pair in range(len(slots)):
        a, b = slots[pair, 0], slots[pair, 1]
        if b >= len(order) or (len(layers.layer) and not rows_meet(layers, int64(order[a]), int64(order[b]))):
            continue
        if recorded[pair] == FIXED and not (is_held[order[a]] or is_held[order[b]]):
            continue  # two pins are scenery, but a dragged circle may run into one
        # Even a pair that the step took to be apart may have been pushed together.
        dx, dy = nearest_image(ends[b, X] - ends[a, X], ends[b, Y] - ends[a, Y], record.period)
        reach = ends[a, R] + ends[b, R] + TOUCHING * min(ends[a, R], ends[b, R])
        keys[count], impulses[count] = pair_key(order[a], order[b]), max(recorded[pair], 0.0)
        count += (recorded[pair] > 0) | (dx * dx + dy * dy <= reach * reach)
    for k in range(len(blows)):
        keys[count], impulses[count] = pair_key(int64(blows[k, 0]), int64(blows[k, 1])), blows[k, 2]
        count += blows[k, 1] != WALL
    for k in range(len(record.brushed)):
        keys[count + k], impulses[count + k] = pair_key(record.brushed[k, 0], record.brushed[k, 1]), 0.0
    return count + len(record.brushed)


@direct_kernel
def _name(keys: Ints, impulses: Floats, ranks: Ints, ids: Ints, out: _Touches) -> int:
    """Write each pair once, as ids, in the order of `ranks`. Returns how many."""
    count, last = 0, -1
    for rank in ranks:
        key = keys[rank]
        if key == last:
            out.impulse[count - 1] += impulses[rank]
        else:
            out.pairs[count, 0], out.pairs[count, 1] = ids[key >> 32], ids[key & 0xFFFFFFFF]
            out.impulse[count], count, last = impulses[rank], count + 1, key
    return count


def _touches(record: Record | None) -> _Touches:
    if record is None:
        return _Touches(np.empty((0, 2), np.int64), np.empty(0))
    room = len(record.outcome.slots) + len(record.outcome.blows) + len(record.brushed)
    keys, impulses = np.empty(room, np.int64), np.empty(room)
    count = _list_touches(record, np.zeros(len(record.ids), np.bool_), keys, impulses)
    out = _Touches(np.empty((count, 2), np.int64), np.empty(count))
    count = _name(keys, impulses, keys[:count].argsort(), record.ids, out)
    return _Touches(out.pairs[:count], out.impulse[:count])


@direct_kernel
def _list_missing(pairs: Ints, others: Ints, out: Ints) -> int:
    """Write the sorted pairs that the sorted others lack. Returns how many."""
    count = other = 0
    for k in range(len(pairs)):
        pair = pairs[k, 0], pairs[k, 1]
        while other < len(others) and (others[other, 0], others[other, 1]) < pair:
            other += 1
        if other == len(others) or (others[other, 0], others[other, 1]) != pair:
            out[count, 0], out[count, 1] = pair
            count += 1
    return count


def _missing(pairs: Ints, others: Ints) -> Ints:
    out = np.empty_like(pairs)
    return out[: _list_missing(pairs, others, out)].copy()


class Contacts:
    """The circles that touched during one step, as ids. Later steps do not change it."""

    def __init__(self, record: Record | None, before: Record | None, pairs_before: Ints | None) -> None:
        self._record, self._before, self._pairs_before = record, before, pairs_before

    @cached_property
    def _now(self) -> _Touches:
        return _touches(self._record)

    @cached_property
    def _then(self) -> Ints:
        return _touches(self._before).pairs if self._pairs_before is None else self._pairs_before

    @cached_property
    def pairs(self) -> Ints:
        """(m, 2) ids, the lower first, sorted."""
        return self._now.pairs.copy()  # the next step's contacts go by the original

    @property
    def impulse(self) -> Floats:
        """(m,) the momentum that each pair exchanged along its line of centres."""
        return self._now.impulse

    @cached_property
    def began(self) -> Ints:
        """The pairs that did not touch in the step before."""
        return _missing(self._now.pairs, self._then)

    @cached_property
    def ended(self) -> Ints:
        """The pairs that touched in the step before, and not in this one. Either may have been removed."""
        return _missing(self._then, self._now.pairs)

    @cached_property
    def at_walls(self) -> Ints:
        """The ids that pressed on a wall or bounced off one, sorted."""
        if self._record is None:
            return np.empty(0, np.int64)
        slots, order, impulses, _, blows, _ = self._record.outcome
        rows = order[slots[(slots[:, 1] >= len(order)) & (impulses > 0), 0]]
        return np.unique(self._record.ids[np.append(rows, blows[blows[:, 1] == WALL, 0].astype(np.intp))])

    def __len__(self) -> int:
        return len(self._now.pairs)

    def __repr__(self) -> str:
        return f"Contacts({len(self):,} pairs, {len(self.began):,} began, {len(self.ended):,} ended)"


def pairs_if_known(contacts: Contacts | None) -> Ints | None:
    """A game that asks what began in each step then has to sort the pairs once, and not twice."""
    return None if contacts is None or "_now" not in vars(contacts) else contacts._now.pairs
