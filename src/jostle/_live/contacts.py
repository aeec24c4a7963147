"""Which circles touched in a step. The step only keeps its arrays; the answers are worked out when asked for."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from jostle._geometry import nearest_image
from jostle._jit import kernel
from jostle._live.state import APART, FIXED
from jostle._live.stepper import Outcome
from jostle._neighbours.grid import R, X, Y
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


@kernel
def _list_touches(outcome: Outcome, period: Point, keys: Ints, impulses: Floats) -> int:
    """Write lower row << 32 | higher row for each pair of circles that touched. Returns how many."""
    slots, order, recorded, ends = outcome
    count = 0
    for pair in range(len(slots)):
        a, b = slots[pair, 0], slots[pair, 1]
        if recorded[pair] == APART or b >= len(order):
            continue
        dx, dy = nearest_image(ends[b, X] - ends[a, X], ends[b, Y] - ends[a, Y], period)
        reach = ends[a, R] + ends[b, R] + TOUCHING * min(ends[a, R], ends[b, R])
        keys[count] = np.int64(min(order[a], order[b])) << 32 | max(order[a], order[b])
        impulses[count] = recorded[pair]
        count += (recorded[pair] > 0) | (dx * dx + dy * dy <= reach * reach)
    return count


def _with_a_held_circle(record: Record, keys: Ints) -> Mask:
    is_held = np.zeros(len(record.ids), np.bool_)
    is_held[record.held] = True
    return is_held[keys >> 32] | is_held[keys & 0xFFFFFFFF]


def _touches(record: Record | None) -> _Touches:
    if record is None:
        return _Touches(np.empty((0, 2), np.int64), np.empty(0))
    room = len(record.outcome[0])
    keys, impulses = np.empty(room, np.int64), np.empty(room)
    count = _list_touches(record.outcome, record.period, keys, impulses)
    keys, impulses = keys[:count], impulses[:count]
    if (impulses == FIXED).any():  # two pins are scenery, but a dragged circle may run into one
        kept = (impulses != FIXED) | _with_a_held_circle(record, keys)
        keys, impulses = keys[kept], np.maximum(impulses[kept], 0.0)
    if len(record.brushed):
        listed = keys[_with_a_held_circle(record, keys)]  # comparing with them all would sort them all
        more = np.setdiff1d(record.brushed.min(axis=1) << 32 | record.brushed.max(axis=1), listed)
        keys, impulses = np.append(keys, more), np.append(impulses, np.zeros(len(more)))
    ranks = keys.argsort()
    keys = keys[ranks]
    return _Touches(record.ids[np.column_stack([keys >> 32, keys & 0xFFFFFFFF])], impulses[ranks])


@kernel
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

    def __init__(self, record: Record | None, before: Record | None) -> None:
        self._record, self._before = record, before

    @cached_property
    def _now(self) -> _Touches:
        return _touches(self._record)

    @cached_property
    def _then(self) -> Ints:
        return _touches(self._before).pairs

    @property
    def pairs(self) -> Ints:
        """(m, 2) ids, the lower first, sorted."""
        return self._now.pairs

    @property
    def impulse(self) -> Floats:
        """(m,) the momentum that each pair exchanged along its line of centres."""
        return self._now.impulse

    @cached_property
    def began(self) -> Ints:
        """The pairs that did not touch in the step before."""
        return _missing(self.pairs, self._then)

    @cached_property
    def ended(self) -> Ints:
        """The pairs that touched in the step before, and not in this one. Either may have been removed."""
        return _missing(self._then, self.pairs)

    @cached_property
    def at_walls(self) -> Ints:
        """The ids that pressed on a wall or bounced off one, sorted."""
        if self._record is None:
            return np.empty(0, np.int64)
        slots, order, impulses, _ = self._record.outcome
        return np.unique(self._record.ids[order[slots[(slots[:, 1] >= len(order)) & (impulses > 0), 0]]])

    def __len__(self) -> int:
        return len(self.pairs)

    def __repr__(self) -> str:
        return f"Contacts({len(self):,} pairs, {len(self.began):,} began, {len(self.ended):,} ended)"
