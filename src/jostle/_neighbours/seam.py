"""Pairs that threads can move side by side: those within one share. The rest are the *seam*."""

from typing import Any

import numpy as np

from jostle._jit import kernel, uint32
from jostle._neighbours.pairs import share_of
from jostle._threads import run_all
from jostle._types import Ints


def set_seam_aside(shares: list[Ints], levels: Any) -> tuple[list[Ints], Ints]:
    """Split what `find_pairs` found into each share's own pairs, and the seam."""
    owner = np.empty(levels["count"].sum(), np.int8)
    _mark_owners(levels, len(shares), owner)
    cuts = list(zip(shares, run_all(lambda pairs: _move_to_end(pairs, owner), shares), strict=True))
    return [pairs[:cut] for pairs, cut in cuts], np.concatenate([pairs[cut:] for pairs, cut in cuts])


@kernel
def _mark_owners(levels: Any, shares: int, owner: Ints) -> None:
    for level in range(len(levels)):
        for share in range(shares):
            start, stop = share_of(levels[level], share, shares)
            for k in range(uint32(start), uint32(stop)):
                owner[k] = share


@kernel
def _move_to_end(pairs: Ints, owner: Ints) -> int:
    """Move pairs that join two shares to the end, and return how many are before them."""
    inner = len(pairs)
    for k in range(len(pairs) - 1, -1, -1):
        i, j = pairs[k, 0], pairs[k, 1]
        if owner[uint32(i)] != owner[uint32(j)]:
            inner -= 1
            pairs[k, 0], pairs[k, 1], pairs[inner, 0], pairs[inner, 1] = pairs[inner, 0], pairs[inner, 1], i, j
    return inner
