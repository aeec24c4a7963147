"""Between the bodies and the solver: write the chosen contacts into batches, and apply the pushes found."""

import numpy as np

from jostle._jit import inline, subroutine
from jostle._live.approach import approach_circle, approach_walls, path_of, relative_path
from jostle._live.candidates import NOWHERE
from jostle._live.choosing import COLOURS, LEFT_OVER, Deal, solver_slots
from jostle._live.lanes import WIDTH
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
    QUAD,
    SECOND,
    SHARE,
    SLACK,
    SLIP,
    Batches,
)
from jostle._live.state import Index, Scene, friction_between

GAP, CLOSING = SLACK, SLACK + 1  # what `fill` leaves in these rows for `prepare`
FAR = 1e30  # fits a float32
STILL = 1e-6  # radii: a shorter length is rounding error

_CRAWL = 0.05  # reaches a step: over so short a way, the normal of the start is as good as any
_ROUGHEST = 1e6  # more friction would change nothing, and could overflow


@inline
def _rows(batch: Index, rows: int) -> Index:
    """A batch's first row, in a form that shows the compiler it is not negative."""
    return np.int64(np.uint32(batch)) * rows


@subroutine
def pad(batches: Batches, deal: Deal, zones: int, fixed: int) -> None:
    """Make the lanes that no contact fills push nothing."""
    links, contacts, frictions, _, _ = batches
    for key in range((zones + 2) * COLOURS):
        first, taken = deal.firsts[key] // WIDTH, deal.lanes[key]
        end = first + (taken + WIDTH - 1) // WIDTH
        for batch in range(first if key % COLOURS == LEFT_OVER else first + taken // WIDTH, end):
            for lane in range(1 if key % COLOURS == LEFT_OVER else taken % WIDTH, WIDTH):
                for row in range(LINK_ROWS):
                    links[batch * LINK_ROWS + row, lane] = NOWHERE if row == PAIR else fixed * QUAD
                for row in range(CONTACT_ROWS):
                    contacts[batch * CONTACT_ROWS + row, lane] = FAR * (row == GAP)
                for row in range(FRICTION_ROWS):
                    frictions[batch * FRICTION_ROWS + row, lane] = 0.0


@inline
def _fill_lane(scene: Scene, deal: Deal, k: int, scale: float, batches: Batches, at_wall: bool) -> None:
    bodies, rules, force, (links, contacts, frictions, _, _) = scene.bodies, scene.rules, scene.pairs.force, batches
    pair = deal.chosen[k]
    a, b = scene.pairs.slots[pair, 0], scene.pairs.slots[pair, 1]
    if at_wall:
        way, met, weight = path_of(bodies, rules, a), approach_walls(scene, a, b), bodies[a].weight
        gap = 0.0 if -STILL * way.r < met.gap < 0 else max(met.gap, -way.r)  # the guard brings in one far outside
    else:
        way, weight = relative_path(bodies, rules, a, b), bodies[a].weight + bodies[b].weight
        met = approach_circle(way, a, b, 0.0 if scene.bouncy else _CRAWL)
        gap = met.gap
    first, second = solver_slots(scene, pair)
    share, per_force = bodies[a].weight / weight, rules.dt * rules.dt * scale * weight

    place = np.uint64(deal.firsts[deal.keys[k]] + deal.ranks[k])
    batch, lane = place // np.uint64(WIDTH), place % np.uint64(WIDTH)
    link, row = _rows(batch, LINK_ROWS), _rows(batch, CONTACT_ROWS)
    links[link + FIRST, lane], links[link + SECOND, lane], links[link + PAIR, lane] = first * QUAD, second * QUAD, pair
    contacts[row + NORMAL_X, lane], contacts[row + NORMAL_Y, lane] = met.normal_x, met.normal_y
    contacts[row + SHARE, lane], contacts[row + PUSH, lane] = share, force[pair, 0] * per_force
    contacts[row + GAP, lane] = gap * scale
    contacts[row + CLOSING, lane] = (way.dx * met.normal_x + way.dy * met.normal_y) * scale
    row = _rows(batch, FRICTION_ROWS)
    frictions[row + SLIP, lane] = (way.dx * met.normal_y - way.dy * met.normal_x) * scale
    frictions[row + GRIP, lane] = force[pair, 1] * per_force
    if scene.rough:
        frictions[row + FRICTION, lane] = min(friction_between(scene.circles, scene.pairs.order, a, b), _ROUGHEST)


@subroutine
def fill(scene: Scene, deal: Deal, start: int, stop: int, unit: float, batches: Batches) -> None:
    """Write a range of the chosen contacts into their batches, with lengths in `unit`s."""
    walls = stop
    while walls > start and scene.pairs.slots[deal.chosen[walls - 1], 1] >= len(scene.bodies) - 1:
        walls -= 1
    for k in range(np.uint64(start), np.uint64(walls)):
        _fill_lane(scene, deal, k, 1 / unit, batches, False)
    for k in range(np.uint64(walls), np.uint64(stop)):
        _fill_lane(scene, deal, k, 1 / unit, batches, True)


@subroutine
def apply_pushes(scene: Scene, batches: Batches, start: int, stop: int, unit: float) -> None:
    """Give each contact's impulse to both its circles in float64, so that momentum is kept to rounding."""
    bodies, force, (links, contacts, frictions, _, _) = scene.bodies, scene.pairs.force, batches
    per_second, quad = 1 / scene.rules.dt, np.uint32(QUAD)
    for batch in range(start, stop):
        link, row = _rows(batch, LINK_ROWS), _rows(batch, CONTACT_ROWS)
        for lane in range(WIDTH):
            pair = links[link + PAIR, lane]
            if pair == NOWHERE:
                break
            first, second = bodies[links[link + FIRST, lane] // quad], bodies[links[link + SECOND, lane] // quad]
            per_push = unit * per_second / (first.weight + second.weight)
            push, normal_x, normal_y = (
                contacts[row + PUSH, lane] * per_push,
                contacts[row + NORMAL_X, lane],
                contacts[row + NORMAL_Y, lane],
            )
            grip = frictions[_rows(batch, FRICTION_ROWS) + GRIP, lane] * per_push
            x, y = push * normal_x - grip * normal_y, push * normal_y + grip * normal_x
            first.vx, first.vy = first.vx - x * first.weight, first.vy - y * first.weight
            second.vx, second.vy = second.vx + x * second.weight, second.vy + y * second.weight
            force[pair, 0], force[pair, 1] = push * per_second, grip * per_second
            scene.impulses[pair] += push
