"""A last resort in a container: large circles have first choice of the holes, and smaller ones make way."""

from itertools import pairwise

import numpy as np

from jostle._layout.crowd import Crowd
from jostle._layout.holes import USUAL_PROBES, offenders, rehouse, through_container
from jostle._layout.vacancy import may_have_hole

_RANK, _MOST_RANKS = 1.3, 40  # the ratio of radii from one rank to the next
_MOST_PROBES = 20_000  # for each circle
_LONG = 1_500  # probes, before which it is worth asking whether there is a hole at all
_EFFORT = 20  # probes that one rank may spend, for each circle in the crowd


def evict_by_rank(crowd: Crowd) -> bool:
    """Move the offenders of each rank to holes among pins and larger circles. Says whether all found one."""
    radius = crowd.r + crowd.gap / 2
    largest = radius.max(where=crowd.give > 0, initial=1e-300)
    below = np.log(largest) - np.log(np.maximum(radius, 1e-300))
    rank = np.where(crowd.give > 0, 1 + np.minimum(below // np.log(_RANK), _MOST_RANKS), 0).astype(np.int8)
    order = rank.argsort(kind="stable")
    ranked, ends = crowd.take(order), np.unique(np.bincount(rank).cumsum())
    for start, stop in pairwise(ends.tolist()):
        part = ranked.part(slice(stop))
        if len(rows := offenders(part.pinned_up_to(start), board := part.board())):
            probes = int(np.clip(_EFFORT * len(rank) // len(rows), USUAL_PROBES, _MOST_PROBES))
            rows = rows[part.r[rows].argsort(kind="stable")]
            if probes > _LONG and not may_have_hole(part.part(slice(start)), float(part.r[rows[-1]]), probes // 4):
                return False
            if rehouse(part, board, rows, through_container(probes)):
                return False
    crowd.xy[order] = ranked.xy
    return True
