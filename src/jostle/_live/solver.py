"""Find the pushes that keep every contact from closing, eight contacts at a time.

Each contact has a push p >= 0 and a slack s = s0 + normal . (change in relative motion) >= 0, one of them zero.
A pass visits the contacts in turn and sets p to max(0, p - s). That alone spreads a load by diffusion, so a pile
N deep would need N² passes. Carrying on in the direction of the last pass (Nesterov's momentum) makes it about N,
and starting from the last step's pushes leaves a pile at rest with nothing to find.

Two such problems share each pass. The *moving* one stops overlap from growing, and gives the new velocities. The
*placing* one also removes the overlap that is there, and gives the new positions. So removing overlap adds no speed.

All numbers here are float32 distances per step, in units of the smallest radius.
"""

from typing import NamedTuple

from jostle._jit import inline, kernel, subroutine
from jostle._live.lanes import WIDTH, Lanes, gather_columns, larger, load, scatter_columns, smaller, splat, store
from jostle._types import Floats, Ints

# The rows of one batch in each array of Batches. A push or a grip takes four rows: moving, placing, and both again
# as they were a pass earlier. SHARE is the first circle's share of a push.
FIRST, SECOND, PAIR, LINK_ROWS = range(4)
NORMAL_X, NORMAL_Y, SHARE, SLACK, PUSH, CONTACT_ROWS = 0, 1, 2, 3, 5, 9
FRICTION, SLIP, GRIP, FRICTION_ROWS = 0, 1, 2, 6

# Pass k carries on by k / (k + _RAMP) of the last. The error left in a mode is then like sin(x) / x, never under
# -0.22 of what it was; under -1/3, starting each step from the last would make piles shake.
_RAMP = 2.0
_MOST_MOMENTUM = 0.9


class Batches(NamedTuple):
    """Contacts in batches of eight that share no circle."""

    links: Ints  # uint32 slots, and the index in Pairs
    contacts: Floats
    frictions: Floats  # no rows if nothing has friction
    motion: Floats  # for each slot: the change in x and y motion when moving, then when placing
    history: Floats  # `motion` a pass earlier


@inline
def _add(motion: tuple[Lanes, ...], share: Lanes, change: tuple[Lanes, ...]) -> tuple[Lanes, ...]:
    return (
        motion[0] + share * change[0],
        motion[1] + share * change[1],
        motion[2] + share * change[2],
        motion[3] + share * change[3],
    )


@inline
def _ahead(table: Floats, row: int, momentum: Lanes) -> Lanes:
    """A push carried on in the direction of its last change."""
    now, before = load(table, row), load(table, row + 2)
    store(table, row + 2, now)
    return now + momentum * (now - before)


@inline
def _press(contacts: Floats, row: int, problem: int, opening: Lanes, momentum: Lanes) -> Lanes:
    """Renew the push of one problem, and return how much it grew."""
    guess = _ahead(contacts, row + PUSH + problem, momentum)
    push = larger(guess - load(contacts, row + SLACK + problem) - opening, splat(0))
    store(contacts, row + PUSH + problem, push)
    return push - guess


@inline
def _rub(frictions: Floats, row: int, problem: int, sliding: Lanes, limit: Lanes, momentum: Lanes) -> Lanes:
    """Renew the grip of one problem, within Coulomb's limit, and return how much it grew."""
    guess = _ahead(frictions, row + GRIP + problem, momentum)
    grip = smaller(larger(guess - load(frictions, row + SLIP) - sliding, splat(0) - limit), limit)
    store(frictions, row + GRIP + problem, grip)
    return grip - guess


@subroutine
def _pass(batches: Batches, count: int, carry: float) -> None:
    links, contacts, frictions, motion, _ = batches
    momentum = splat(carry)
    for batch in range(count):
        row, link = batch * CONTACT_ROWS, batch * LINK_ROWS
        first, second = gather_columns(motion, links, link + FIRST), gather_columns(motion, links, link + SECOND)
        x, y = load(contacts, row + NORMAL_X), load(contacts, row + NORMAL_Y)
        apart = second[0] - first[0], second[1] - first[1], second[2] - first[2], second[3] - first[3]
        moving = _press(contacts, row, 0, apart[0] * x + apart[1] * y, momentum)
        placing = _press(contacts, row, 1, apart[2] * x + apart[3] * y, momentum)
        change = moving * x, moving * y, placing * x, placing * y
        if len(frictions):
            rough = batch * FRICTION_ROWS
            limit = load(frictions, rough + FRICTION) * load(contacts, row + PUSH)
            moving = _rub(frictions, rough, 0, apart[1] * x - apart[0] * y, limit, momentum)
            placing = _rub(frictions, rough, 1, apart[3] * x - apart[2] * y, limit, momentum)
            change = change[0] - moving * y, change[1] + moving * x, change[2] - placing * y, change[3] + placing * x
        share = load(contacts, row + SHARE)
        scatter_columns(motion, links, link + FIRST, _add(first, splat(0) - share, change))
        scatter_columns(motion, links, link + SECOND, _add(second, splat(1) - share, change))


@inline
def _start(batches: Batches, count: int) -> None:
    """Set `motion` to what the pushes of the last step cause."""
    links, contacts, frictions, motion, history = batches
    for row in range(len(history)):
        store(motion, row, splat(0))
    for batch in range(count):
        row, link = batch * CONTACT_ROWS, batch * LINK_ROWS
        x, y, push = load(contacts, row + NORMAL_X), load(contacts, row + NORMAL_Y), load(contacts, row + PUSH)
        grip = load(frictions, batch * FRICTION_ROWS + GRIP) if len(frictions) else splat(0)
        along_x, along_y, share = push * x - grip * y, push * y + grip * x, load(contacts, row + SHARE)
        change = along_x, along_y, along_x, along_y
        for end in range(2):
            moved = _add(gather_columns(motion, links, link + end), splat(end) - share, change)
            scatter_columns(motion, links, link + end, moved)
        for copy in range(1, 4):
            store(contacts, row + PUSH + copy, push)
            if len(frictions):
                store(frictions, batch * FRICTION_ROWS + GRIP + copy, grip)
    for row in range(len(history)):
        store(history, row, load(motion, row))


@inline
def _carry_on(motion: Floats, history: Floats, carry: float, tolerance: float) -> bool:
    """Do to the circles what the next pass will do to the pushes. Returns False if the last pass changed little."""
    momentum, most = splat(carry), splat(0)
    for row in range(len(history) - 1):
        now = load(motion, row)
        change = now - load(history, row)
        store(history, row, now)
        store(motion, row, now + momentum * change)
        most = larger(most, change * change)
    store(history, len(history) - 1, most)
    unsettled = False
    for lane in range(WIDTH):
        unsettled |= history[len(history) - 1, lane] > tolerance * tolerance
    return unsettled


@kernel
def solve(batches: Batches, count: int, passes: int, tolerance: float) -> None:
    """Improve the pushes of `count` batches, until the passes run out or no circle's motion changes by `tolerance`."""
    _start(batches, count)
    _pass(batches, count, 0.0)
    for done in range(1, passes):
        carry = min(done / (done + _RAMP), _MOST_MOMENTUM)
        unsettled = _carry_on(batches.motion, batches.history, carry, tolerance)
        _pass(batches, count, carry)
        if not unsettled:
            break
