"""A head start for the contacts of circles that bear much heavier ones.

A pass moves a heavy circle only by the light one's share, so a mass ratio of 1000 needs some sixty passes. Few
contacts are like that, so they get those passes by themselves before the rest begin.
"""

import numpy as np

from jostle._jit import inline, subroutine
from jostle._live.choosing import Deal
from jostle._live.lanes import WIDTH
from jostle._live.solver import FIRST, LINK_ROWS, MOST_MOMENTUM, QUAD, SECOND, Batches, momentum_of, run_pass

_FEWEST_PASSES, _MOST_PASSES = 16, 120
_AFFORDABLE = 5  # passes over all contacts that the head start may cost
_LISTED = 2  # in Deal.light: the slot has been listed


@inline
def _list_slots(batches: Batches, deal: Deal, start: int, stop: int) -> int:
    count = 0
    for batch in range(start, stop):
        for row in (FIRST, SECOND):
            for lane in range(WIDTH):
                slot = batches.links[batch * LINK_ROWS + row, lane] // np.uint32(QUAD)
                if deal.light[slot] != _LISTED:
                    deal.light[slot], deal.listed[count] = _LISTED, slot
                    count += 1
    return count


@subroutine
def head_start(batches: Batches, deal: Deal, start: int, stop: int, rough: bool) -> None:
    """Run passes over the last batches alone."""
    passes = min(_AFFORDABLE * stop // max(stop - start, 1), _MOST_PASSES)
    if start == stop or passes < _FEWEST_PASSES:
        return
    count, motion, history = _list_slots(batches, deal, start, stop), batches.motion, batches.history
    for done in range(passes):
        momentum = momentum_of(done, MOST_MOMENTUM)
        for k in range(count):
            slot = deal.listed[k]
            for column in range(QUAD):
                now = motion[slot, column]
                motion[slot, column], history[slot, column] = now + momentum * (now - history[slot, column]), now
        run_pass(batches, start, stop, momentum, rough)
