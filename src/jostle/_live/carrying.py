"""Carrying the forces of one list of pairs over to the next."""

from typing import NamedTuple

import numpy as np

from jostle._jit import uint32, uint64
from jostle._live.candidates import Candidates
from jostle._live.direct import direct_kernel, in_ranges
from jostle._live.state import NOWHERE, Pairs
from jostle._live.zoning import Zoning, in_zones
from jostle._types import Floats, Ints


class Former(NamedTuple):
    """The last list."""

    listed: Candidates
    rows: Ints | None  # the row that each of its rows has become, or NOWHERE; None if no circle was removed

    def rows_by_slot(self) -> Ints:
        order = self.listed.pairs.order
        return order if self.rows is None else self.rows.take(order)


def slots_by_row(former: Former, count: int) -> Ints:
    """The former slot of each of `count` rows; NOWHERE for a circle added since."""
    rows, slots = former.rows_by_slot(), np.full(count + 1, NOWHERE, np.uint32)
    slots[np.minimum(rows, count)] = np.arange(len(rows), dtype=np.uint32)
    return slots[:count]


def carry_forces(old: Pairs, zoning: Zoning, old_slots: Ints, new: Pairs) -> None:
    """Give each new pair the force that it bore before. `old_slots` has the former slot of each new one."""
    end = len(old.slots)
    heads, links = np.full(len(old.order) + 1, end, np.uint32), np.empty((end + 1, 2), np.uint32)
    links[end] = NOWHERE, end
    in_zones(lambda start, stop: _chain(old, heads, links, start, stop), zoning)
    in_ranges(len(new.slots), _look_up, old.force, heads, links, old_slots, new)


@direct_kernel
def _chain(pairs: Pairs, heads: Ints, links: Ints, start: int, stop: int) -> None:
    """Chain the pairs that bore a force by their lower slot. A link holds the higher slot, and the next link."""
    for pair in range(uint64(start), uint64(stop)):
        a, b = pairs.slots[pair, 0], pairs.slots[pair, 1]
        head = heads[min(a, b)]
        links[pair, 0], links[pair, 1] = max(a, b), head
        heads[min(a, b)] = head + (pair - head) * uint64(pairs.force[pair, 0] != 0)


@direct_kernel
def _look_up(force: Floats, heads: Ints, links: Ints, old_slots: Ints, new: Pairs, start: int, stop: int) -> None:
    count, old_count, end = len(old_slots), uint32(len(heads) - 1), uint32(len(force))
    for pair in range(uint64(start), uint64(stop)):
        a, b = old_slots[new.slots[pair, 0]], new.slots[pair, 1]
        b = old_slots[b] if b < count else uint32(b - count + old_count)
        link, higher = heads[min(a, b, old_count)], max(a, b)
        while (link != end) & (links[link, 0] != higher):
            link = links[link, 1]
        # Swapping the ends turns both the normal and the tangent, so neither force changes sign.
        found, link = link != end, min(link, uint32(end - 1))
        new.force[pair, 0], new.force[pair, 1] = force[link, 0] * found, force[link, 1] * found
