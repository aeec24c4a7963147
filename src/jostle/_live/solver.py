"""Find the pushes that keep every contact from closing, eight contacts at a time.

Each contact has a push p >= 0 and a slack s = s0 + normal . (change in relative motion) >= 0, one of them zero.
A pass visits the contacts in turn and sets p to max(0, p - s). That alone spreads a load by diffusion, so a pile
N deep would need N² passes. Carrying on in the direction of the last pass (Nesterov's momentum) makes it about N,
and starting from the last step's pushes leaves a pile at rest with nothing to find.

Two such problems share each pass. The *moving* one stops overlap from growing, and gives the new velocities. The
*placing* one also removes the overlap that is there, and gives the new positions. So removing overlap adds no speed.

All numbers here are float32 distances per step, in units of the smallest radius.
"""

import math
from typing import NamedTuple

from jostle._jit import inline, subroutine
from jostle._live.lanes import Block, Lanes, gather, larger, load, scatter, smaller, splat, store, transposed, unpacked
from jostle._types import Floats, Ints

# The rows of one batch in each array of Batches. SLACK takes two: moving, then placing. So does PUSH, and each
# push or grip is followed by a row with its value a pass earlier. SHARE is the first circle's share of a push.
FIRST, SECOND, PAIR, LINK_ROWS = range(4)
NORMAL_X, NORMAL_Y, SHARE, SLACK, PUSH, CONTACT_ROWS = 0, 1, 2, 3, 5, 9
FRICTION, SLIP, GRIP, FRICTION_ROWS = 0, 1, 2, 4
QUAD = 4  # floats for each slot in `motion`

# Pass k carries on by k / (k + _RAMP) of the last. A lower value makes a crowd stiffer, and overshoots more: this
# leaves no mode's error under -0.3 of what it was. Under -1/3, starting each step from the last makes piles shake.
_RAMP = 1.5
MOST_MOMENTUM = 0.9


class Batches(NamedTuple):
    """Contacts in batches of eight that share no circle."""

    links: Ints  # uint32 offsets into `motion`, and the index in Pairs
    contacts: Floats
    frictions: Floats
    motion: Floats  # for each slot: the change in x and y motion when moving, then when placing
    history: Floats  # `motion` a pass earlier


@inline
def _minus(a: Block, b: Block) -> Block:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]


@inline
def _share_out(batches: Batches, batch: int, first: Block, second: Block, change: Block) -> None:
    """Widen each contact by `change`, each of its circles taking its share."""
    share = load(batches.contacts, batch * CONTACT_ROWS + SHARE)
    shares, whole = transposed((share, share, share, share)), transposed(change)
    part = shares[0] * whole[0], shares[1] * whole[1], shares[2] * whole[2], shares[3] * whole[3]
    scatter(batches.motion, batches.links, batch * LINK_ROWS + FIRST, _minus(first, part))
    scatter(batches.motion, batches.links, batch * LINK_ROWS + SECOND, _minus(second, _minus(part, whole)))


@inline
def _ahead(table: Floats, row: int, momentum: Lanes) -> Lanes:
    """A push carried on in the direction of its last change."""
    now, before = load(table, row), load(table, row + 1)
    store(table, row + 1, now)
    return now + momentum * (now - before)


@inline
def _press(contacts: Floats, row: int, problem: int, opening: Lanes, momentum: Lanes) -> Lanes:
    """Renew the push of one problem, and return how much it grew."""
    guess = _ahead(contacts, row + PUSH + 2 * problem, momentum)
    push = larger(guess - load(contacts, row + SLACK + problem) - opening, splat(0))
    store(contacts, row + PUSH + 2 * problem, push)
    return push - guess


@inline
def _rub(frictions: Floats, row: int, sliding: Lanes, limit: Lanes, momentum: Lanes) -> Lanes:
    """Renew a grip, within Coulomb's limit, and return how much it grew."""
    guess = _ahead(frictions, row + GRIP, momentum)
    grip = smaller(larger(guess - load(frictions, row + SLIP) - sliding, splat(0) - limit), limit)
    store(frictions, row + GRIP, grip)
    return grip - guess


@inline
def _visit(batches: Batches, batch: int, momentum: Lanes, rough: bool) -> None:
    links, contacts, frictions, motion, _ = batches
    row, link = batch * CONTACT_ROWS, batch * LINK_ROWS
    first, second = gather(motion, links, link + FIRST), gather(motion, links, link + SECOND)
    x, y, apart = load(contacts, row + NORMAL_X), load(contacts, row + NORMAL_Y), transposed(_minus(second, first))
    moving = _press(contacts, row, 0, apart[0] * x + apart[1] * y, momentum)
    placing = _press(contacts, row, 1, apart[2] * x + apart[3] * y, momentum)
    change = moving * x, moving * y, placing * x, placing * y
    if rough:
        own = batch * FRICTION_ROWS
        limit = load(frictions, own + FRICTION) * load(contacts, row + PUSH)
        grip = _rub(frictions, own, apart[1] * x - apart[0] * y, limit, momentum)  # found moving, and used for both
        change = change[0] - grip * y, change[1] + grip * x, change[2] - grip * y, change[3] + grip * x
    _share_out(batches, batch, first, second, change)


@inline
def momentum_of(done: int, most: float) -> float:
    """How far to carry on after so many passes."""
    return min(done / (done + _RAMP), most)


@subroutine
def run_pass(batches: Batches, start: int, stop: int, momentum: float, rough: bool) -> None:
    if rough:
        for batch in range(start, stop):
            _visit(batches, batch, splat(momentum), True)
    else:
        for batch in range(start, stop):
            _visit(batches, batch, splat(momentum), False)


@inline
def clear_motion(batches: Batches, start: int, stop: int) -> None:
    for row in range(start, stop):
        store(batches.motion, row, splat(0))
        store(batches.history, row, splat(0))


@subroutine
def start_warm(batches: Batches, start: int, stop: int) -> None:
    """Add to `motion` what the pushes and grips of the last step cause."""
    links, contacts, frictions, motion, _ = batches
    for batch in range(start, stop):
        row, link = batch * CONTACT_ROWS, batch * LINK_ROWS
        x, y, push = load(contacts, row + NORMAL_X), load(contacts, row + NORMAL_Y), load(contacts, row + PUSH)
        grip = load(frictions, batch * FRICTION_ROWS + GRIP)
        along_x, along_y = push * x - grip * y, push * y + grip * x
        first, second = gather(motion, links, link + FIRST), gather(motion, links, link + SECOND)
        _share_out(batches, batch, first, second, (along_x, along_y, along_x, along_y))
        store(frictions, batch * FRICTION_ROWS + GRIP + 1, grip)
        for copy in range(1, 4):
            store(contacts, row + PUSH + copy, push)


@inline
def carry_on(batches: Batches, start: int, stop: int, momentum: float) -> float:
    """Do to the circles what the next pass will do to the pushes. Returns the last pass's largest change."""
    most = splat(0)
    for row in range(start, stop):
        now = load(batches.motion, row)
        change = now - load(batches.history, row)
        store(batches.history, row, now)
        store(batches.motion, row, now + splat(momentum) * change)
        most = larger(most, change * change)
    return math.sqrt(max(unpacked(most)))
