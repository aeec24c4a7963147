"""Between the bodies and the solver: choose the contacts, deal them into batches, and apply the pushes found."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from jostle._jit import inline, kernel
from jostle._live.approach import Approach, approach
from jostle._live.candidates import NOWHERE
from jostle._live.lanes import WIDTH, splat, store
from jostle._live.solver import (
    CONTACT_ROWS,
    FIRST,
    FRICTION,
    FRICTION_ROWS,
    GRIP,
    LINK_ROWS,
    NORMAL_X,
    NORMAL_Y,
    PAIR,
    PUSH,
    SECOND,
    SHARE,
    SLACK,
    SLIP,
    Batches,
)
from jostle._live.state import FIXED, Bodies, Rules, Scene, friction_between, layers_meet
from jostle._types import Ints

# In radii of the smaller circle. A contact that bears a load is left alone while it is between _SLOP deep and
# _BAND open: correcting it would shift the load, and the pile would never come to rest.
_SLOP = 0.04
_BAND = 0.05
_CLEAR = 0.001  # circles without a load are placed this far apart, so that rounding leaves no overlap
_NEARLY = 0.1  # a bouncy pair that ends the step this near is watched, in case a push closes it
_FAR = 1e30  # fits a float32

COLOURS = 64  # contacts of one colour share no circle; each of the last colour gets a batch of its own


class Deal(NamedTuple):
    """Room for dealing contacts into batches."""

    chosen: Ints  # indices in Pairs
    colours: Ints  # of each chosen pair
    taken: Ints  # for each slot, a bit for each colour that it has
    places: Ints  # for each colour, a count of contacts and then the next lane to fill


@inline
def _relative_travel(bodies: Bodies, rules: Rules, a: int, b: int) -> tuple[float, float]:
    """How far a moves towards b after the last bounce of either."""
    left = rules.dt - max(bodies[a].since, bodies[b].since)
    return (bodies[a].vx - bodies[b].vx) * left, (bodies[a].vy - bodies[b].vy) * left


@inline
def _urgency(scene: Scene, pair: int, a: int, b: int) -> int:
    """In a bouncy world: 2 if a pair still needs the solver, 1 if it might once others are pushed, else 0."""
    bodies, other = scene.bodies, min(b, np.uint32(len(scene.bodies) - 1))
    met = approach(bodies, scene.walls, scene.rules, a, b)
    dx, dy = _relative_travel(bodies, scene.rules, a, other)
    left = min(met.gap, 0.0) if met.share <= 1 else met.gap - dx * met.normal_x - dy * met.normal_y
    if (met.share <= 1) | (left < -1e-9 * bodies[a].r) | (scene.pairs.force[pair, 0] > 0):
        return 2
    return int((left < _NEARLY * bodies[a].r) | (max(bodies[a].restitution, bodies[other].restitution) < 0.9))


@kernel
def choose(scene: Scene, close_count: int, bouncy: bool, deal: Deal) -> tuple[int, int]:
    """Of the close pairs in `deal.chosen`, keep and colour those for the solver. Returns contacts and batches."""
    bodies, slots, (chosen, colours, taken, places) = scene.bodies, scene.pairs.slots, deal
    fixed, count, urgent = np.uint32(len(bodies) - 1), np.uint64(0), not bouncy
    for k in range(close_count):
        pair = chosen[k]
        a, b = slots[pair, 0], slots[pair, 1]
        if scene.layered and not layers_meet(scene.circles, scene.pairs.order, a, b):
            continue
        if bodies[a].weight + bodies[min(b, fixed)].weight == 0:
            scene.impulses[pair] = FIXED
            continue
        scene.impulses[pair] = max(scene.impulses[pair], 0.0)
        urgency = _urgency(scene, pair, a, b) if bouncy else 1
        urgent |= urgency == 2
        chosen[count] = pair
        count += np.uint64(urgency > 0)
    if not urgent or count == 0:
        return 0, 0
    for slot in range(len(taken)):
        taken[slot] = 0
    for colour in range(COLOURS):
        places[colour] = 0
    for k in range(count):
        a, b = _solver_slots(scene, chosen[k])
        taken[fixed] = 0
        colour = np.uint64(trailing_zeros(~(taken[a] | taken[b]) | np.uint64(1 << COLOURS - 1)))
        taken[a] |= np.uint64(1) << colour
        taken[b] |= np.uint64(1) << colour
        colours[k] = colour
        places[colour] += 1
    batches = places[COLOURS - 1]
    for colour in range(COLOURS - 1):
        batches += (places[colour] + WIDTH - 1) // WIDTH
    return np.int64(count), batches


@inline
def _solver_slots(scene: Scene, pair: int) -> tuple[int, int]:
    """Whatever cannot move takes the walls' slot, which any number of lanes may share."""
    fixed = np.uint32(len(scene.bodies) - 1)
    a, b = scene.pairs.slots[pair, 0], min(scene.pairs.slots[pair, 1], fixed)
    return (a if scene.bodies[a].weight else fixed), (b if scene.bodies[b].weight else fixed)


@inline
def _clear_batch(batches: Batches, batch: int, fixed: int) -> None:
    """A lane that no contact fills pushes nothing."""
    for lane in range(WIDTH):
        batches.links[batch * LINK_ROWS + FIRST, lane] = batches.links[batch * LINK_ROWS + SECOND, lane] = fixed
        batches.links[batch * LINK_ROWS + PAIR, lane] = NOWHERE
    for row in range(CONTACT_ROWS):
        store(batches.contacts, batch * CONTACT_ROWS + row, splat(0))
    for row in range(FRICTION_ROWS if len(batches.frictions) else 0):
        store(batches.frictions, batch * FRICTION_ROWS + row, splat(0))


@inline
def _lay_out(batches: Batches, places: Ints, fixed: int) -> None:
    """Turn each colour's count into its first lane."""
    batch = 0
    for colour in range(COLOURS):
        count, places[colour] = places[colour], batch * WIDTH
        end = batch + (count if colour == COLOURS - 1 else (count + WIDTH - 1) // WIDTH)
        for unfilled in range(batch if colour == COLOURS - 1 else max(batch, end - 1), end):
            _clear_batch(batches, unfilled, fixed)
        batch = end


@inline
def _room(met: Approach, loaded: bool, r: float, at_wall: bool, still: bool) -> tuple[float, float]:
    """How far a contact may close when moving, and when placing. A negative room is overlap to remove."""
    if at_wall:
        moving = 0.0 if loaded else max(met.gap, 0.0)
        return moving, moving if met.gap >= 0 else max(met.gap, -r)
    free = met.gap - _CLEAR * r if met.gap < 0 else max(met.gap - still * _CLEAR * r, 0.0)
    return (0.0 if loaded else max(met.gap, 0.0)), (min(met.gap + _SLOP * r, 0.0) if loaded else free)


@kernel
def fill(scene: Scene, deal: Deal, count: int, unit: float, batches: Batches) -> tuple[float, float, float]:
    """Write the chosen contacts into batches, with lengths in `unit`s.

    Returns, in those units, the most that a contact would close too far, the deepest overlap and the mean push.
    """
    bodies, rules, force, (links, contacts, frictions, _, _) = scene.bodies, scene.rules, scene.pairs.force, batches
    fixed, scale = np.uint32(len(bodies) - 1), 1 / unit
    closing_most = deepest = pushes = 0.0
    _lay_out(batches, deal.places, fixed)
    for k in range(count):
        pair, colour = deal.chosen[k], deal.colours[k]
        a, b = scene.pairs.slots[pair, 0], scene.pairs.slots[pair, 1]
        met, other = approach(bodies, scene.walls, rules, a, b), min(b, fixed)
        r, weight = min(bodies[a].r, bodies[other].r), bodies[a].weight + bodies[other].weight
        loaded = (force[pair, 0] > 0) & (met.gap < _BAND * r)
        still = abs(bodies[a].vx) + abs(bodies[a].vy) + abs(bodies[other].vx) + abs(bodies[other].vy) == 0
        moving, placing = _room(met, loaded, r, b >= fixed, still)
        dx, dy = _relative_travel(bodies, rules, a, other)
        closing, per_force = dx * met.normal_x + dy * met.normal_y, loaded * rules.dt * rules.dt * weight * scale
        push = min(force[pair, 0] * per_force, _FAR)
        closing_most, deepest, pushes = max(closing_most, closing - moving), max(deepest, -placing), pushes + push

        place = np.uint64(deal.places[colour])
        deal.places[colour] += WIDTH if colour == COLOURS - 1 else 1
        batch, lane = place >> np.uint64(3), place & np.uint64(WIDTH - 1)
        link, row = _rows(batch, LINK_ROWS), _rows(batch, CONTACT_ROWS)
        links[link + FIRST, lane], links[link + SECOND, lane] = _solver_slots(scene, pair)
        links[link + PAIR, lane] = pair
        contacts[row + NORMAL_X, lane], contacts[row + NORMAL_Y, lane] = met.normal_x, met.normal_y
        contacts[row + SHARE, lane], contacts[row + PUSH, lane] = bodies[a].weight / weight, push
        contacts[row + SLACK, lane] = min((moving - closing) * scale, _FAR)
        contacts[row + SLACK + 1, lane] = min((placing - closing) * scale, _FAR)
        if scene.rough:
            row = _rows(batch, FRICTION_ROWS)
            frictions[row + FRICTION, lane] = min(friction_between(scene.circles, scene.pairs.order, a, b), 1e6)
            frictions[row + SLIP, lane] = (dx * met.normal_y - dy * met.normal_x) * scale
            frictions[row + GRIP, lane] = min(max(force[pair, 1] * per_force, -_FAR), _FAR)
    return closing_most * scale, deepest * scale, pushes / count


@inline
def _rows(batch: int, rows: int) -> int:
    """A batch's first row, in a form that shows the compiler it is not negative."""
    return np.int64(np.uint32(batch)) * rows


@kernel
def apply_pushes(scene: Scene, batches: Batches, count: int, unit: float) -> None:
    """Give each contact's impulse to both its circles in float64, so that momentum is kept to rounding."""
    bodies, force, (links, contacts, frictions, _, _) = scene.bodies, scene.pairs.force, batches
    per_second = 1 / scene.rules.dt
    for batch in range(count):
        link, row = _rows(batch, LINK_ROWS), _rows(batch, CONTACT_ROWS)
        for lane in range(WIDTH):
            pair = links[link + PAIR, lane]
            if pair == NOWHERE:
                break
            first, second = bodies[links[link + FIRST, lane]], bodies[links[link + SECOND, lane]]
            per_push = unit * per_second / (first.weight + second.weight)
            push = contacts[row + PUSH, lane] * per_push
            grip = frictions[_rows(batch, FRICTION_ROWS) + GRIP, lane] * per_push if scene.rough else 0.0
            normal_x, normal_y = contacts[row + NORMAL_X, lane], contacts[row + NORMAL_Y, lane]
            x, y = push * normal_x - grip * normal_y, push * normal_y + grip * normal_x
            first.vx, first.vy = first.vx - x * first.weight, first.vy - y * first.weight
            second.vx, second.vy = second.vx + x * second.weight, second.vy + y * second.weight
            force[pair, 0], force[pair, 1] = push * per_second, grip * per_second
            scene.impulses[pair] += push
