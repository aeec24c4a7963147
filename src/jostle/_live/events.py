"""A queue of the pairs that are due to meet in a step, roughly in order of time."""

from typing import NamedTuple

import numpy as np

from jostle._jit import inline
from jostle._live.state import NOWHERE
from jostle._types import Ints

MOMENTS = 64  # parts of a step; collisions within one part are taken in any order
FOR_THE_SEAM = MOMENTS  # added to a moment, it gives the chain of the events that a zone leaves to the seam

_FREE, _USED, _COLUMNS = 2 * MOMENTS, 2 * MOMENTS + 1, 2 * MOMENTS + 32
_ROOM_PER_CIRCLE, _SPARE_ROOM = 3, 2048  # events; one that finds no room is left to the solver


class Queue(NamedTuple):
    """Each zone has two chains of events for each moment, a chain of those free for use, and a count of those used."""

    heads: Ints
    events: Ints  # (zones, k, 2): a pair, and the next event in the chain


def new_queue(count: int, zones: int) -> Queue:
    room = (_ROOM_PER_CIRCLE * count + _SPARE_ROOM) // zones
    return Queue(np.empty((zones, _COLUMNS), np.uint32), np.empty((zones, room, 2), np.uint32))


@inline
def clear(queue: Queue, zone: int) -> None:
    for chain in range(_FREE + 1):
        queue.heads[zone, chain] = NOWHERE
    queue.heads[zone, _USED] = 0


@inline
def enqueue(queue: Queue, zone: int, chain: int, pair: int) -> None:
    heads, events = queue
    event = heads[zone, _FREE]
    if event != NOWHERE:
        heads[zone, _FREE] = events[zone, event, 1]
    elif heads[zone, _USED] < events.shape[1]:
        event = heads[zone, _USED]
        heads[zone, _USED] += 1
    else:
        return
    events[zone, event, 0], events[zone, event, 1], heads[zone, chain] = pair, heads[zone, chain], event


@inline
def dequeue(queue: Queue, zone: int, chain: int) -> int:
    heads, events = queue
    event = heads[zone, chain]
    heads[zone, chain], events[zone, event, 1], heads[zone, _FREE] = events[zone, event, 1], heads[zone, _FREE], event
    return events[zone, event, 0]


@inline
def next_moment(queue: Queue, now: int) -> int:
    """The first from `now` on that has an event, or MOMENTS."""
    for moment in range(now, MOMENTS):
        for zone in range(len(queue.heads)):
            if queue.heads[zone, moment] & queue.heads[zone, FOR_THE_SEAM + moment] != NOWHERE:
                return moment
    return MOMENTS
