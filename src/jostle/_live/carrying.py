"""Carrying the forces of one list of pairs over to the next."""

import numpy as np

from jostle._jit import uint32, uint64
from jostle._live.direct import direct_kernel, in_ranges
from jostle._live.state import NOWHERE, Pairs
from jostle._live.zoning import Zoning, in_zones
from jostle._types import Floats, Ints


def carry_forces(old: Pairs, zoning: Zoning, old_slots: Ints, new: Pairs) -> None:
    """Give each new pair the force that it bore before. `old_slots` has the former slot of each new one."""
    end = len(old.slots)
    heads, links = np.full(len(old.order), end, np.uint32), np.empty((end + 1, 2), np.uint32)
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
    count, end = len(old_slots), uint32(len(force))
    for pair in range(uint64(start), uint64(stop)):
        a, b = old_slots[new.slots[pair, 0]], new.slots[pair, 1]
        b = old_slots[b] if b < count else b
        link, higher = heads[min(a, b)], max(a, b)
        while (link != end) & (links[link, 0] != higher):
            link = links[link, 1]
        # Swapping the ends turns both the normal and the tangent, so neither force changes sign.
        found, link = link != end, min(link, uint32(end - 1))
        new.force[pair, 0], new.force[pair, 1] = force[link, 0] * found, force[link, 1] * found
