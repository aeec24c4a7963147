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
from jostle._types import Floats, Ints
from jostle._vectors import (
    Block,
    Lanes,
    gather_quads,
    larger,
    load_row,
    scatter_quads,
    singles,
    smaller,
    store_row,
    transposed,
    unpacked,
)

# The rows of one batch in each array of Batches. SLACK takes two: moving, then placing. So does PUSH, and each
# push or grip is followed by a row with its value a pass earlier. SHARE is the first circle's share of a push.
FIRST, SECOND, PAIR, LINK_ROWS = range(4)
NORMAL_X, NORMAL_Y, SHARE, SLACK, PUSH, CONTACT_ROWS = 0, 1, 2, 3, 5, 9
FRICTION, SLIP, GRIP, FRICTION_ROWS = 0, 1, 2, 4
GAP, CLOSING = SLACK, SLACK + 1  # what `fill` leaves in these rows for `prepare`
FAR = 1e30  # fits a float32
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
    share = load_row(batches.contacts, batch * CONTACT_ROWS + SHARE)
    shares, whole = transposed((share, share, share, share)), transposed(change)
    part = shares[0] * whole[0], shares[1] * whole[1], shares[2] * whole[2], shares[3] * whole[3]
    scatter_quads(batches.motion, batches.links, batch * LINK_ROWS + FIRST, _minus(first, part))
    scatter_quads(batches.motion, batches.links, batch * LINK_ROWS + SECOND, _minus(second, _minus(part, whole)))


@inline
def _ahead(table: Floats, row: int, momentum: Lanes) -> Lanes:
    """A push carried on in the direction of its last change."""
    now, before = load_row(table, row), load_row(table, row + 1)
    store_row(table, row + 1, now)
    return now + momentum * (now - before)


@inline
def _press(contacts: Floats, row: int, problem: int, opening: Lanes, momentum: Lanes) -> Lanes:
    """Renew the push of one problem, and return how much it grew."""
    guess = _ahead(contacts, row + PUSH + 2 * problem, momentum)
    push = larger(guess - load_row(contacts, row + SLACK + problem) - opening, singles(0))
    store_row(contacts, row + PUSH + 2 * problem, push)
    return push - guess


@inline
def _rub(frictions: Floats, row: int, sliding: Lanes, limit: Lanes, momentum: Lanes) -> Lanes:
    """Renew a grip, within Coulomb's limit, and return how much it grew."""
    guess = _ahead(frictions, row + GRIP, momentum)
    grip = smaller(larger(guess - load_row(frictions, row + SLIP) - sliding, singles(0) - limit), limit)
    store_row(frictions, row + GRIP, grip)
    return grip - guess


@inline
def _visit(batches: Batches, batch: int, momentum: Lanes, rough: bool) -> None:
    links, contacts, frictions, motion, _ = batches
    row, link = batch * CONTACT_ROWS, batch * LINK_ROWS
    first, second = gather_quads(motion, links, link + FIRST), gather_quads(motion, links, link + SECOND)
    x, y, apart = (
        load_row(contacts, row + NORMAL_X),
        load_row(contacts, row + NORMAL_Y),
        transposed(_minus(second, first)),
    )
    moving = _press(contacts, row, 0, apart[0] * x + apart[1] * y, momentum)
    placing = _press(contacts, row, 1, apart[2] * x + apart[3] * y, momentum)
    change = moving * x, moving * y, placing * x, placing * y
    if rough:
        own = batch * FRICTION_ROWS
        limit = load_row(frictions, own + FRICTION) * load_row(contacts, row + PUSH)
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
            _visit(batches, batch, singles(momentum), True)
    else:
        for batch in range(start, stop):
            _visit(batches, batch, singles(momentum), False)


@inline
def clear_motion(batches: Batches, start: int, stop: int) -> None:
    for row in range(start, stop):
        store_row(batches.motion, row, singles(0))
        store_row(batches.history, row, singles(0))


@subroutine
def add_pushes(batches: Batches, start: int, stop: int, share: float) -> None:
    """Add to `motion` what a share of the last change in the pushes and grips causes.

    All of it is the start from the last step's pushes. Later, it does for a few batches what `carry_on` does for all.
    """
    links, contacts, frictions, motion, _ = batches
    for batch in range(start, stop):
        row, link, own = batch * CONTACT_ROWS, batch * LINK_ROWS, batch * FRICTION_ROWS
        x, y = singles(share) * load_row(contacts, row + NORMAL_X), singles(share) * load_row(contacts, row + NORMAL_Y)
        moving = load_row(contacts, row + PUSH) - load_row(contacts, row + PUSH + 1)
        placing = load_row(contacts, row + PUSH + 2) - load_row(contacts, row + PUSH + 3)
        grip = load_row(frictions, own + GRIP) - load_row(frictions, own + GRIP + 1)
        change = moving * x - grip * y, moving * y + grip * x, placing * x - grip * y, placing * y + grip * x
        first, second = gather_quads(motion, links, link + FIRST), gather_quads(motion, links, link + SECOND)
        _share_out(batches, batch, first, second, change)


@inline
def carry_on(batches: Batches, start: int, stop: int, momentum: float) -> float:
    """Do to the circles what the next pass will do to the pushes. Returns the last pass's largest change."""
    most = singles(0)
    for row in range(start, stop):
        now = load_row(batches.motion, row)
        change = now - load_row(batches.history, row)
        store_row(batches.history, row, now)
        store_row(batches.motion, row, now + singles(momentum) * change)
        most = larger(most, change * change)
    return math.sqrt(max(unpacked(most)))
