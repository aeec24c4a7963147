"""Between the bodies and the solver: write the chosen contacts into batches, and apply the pushes found."""

from jostle._jit import inline, int64, subroutine, uint32, uint64
from jostle._live.approach import approach_circle, approach_walls, path_of, relative_path
from jostle._live.choosing import COLOURS, LAST, Deal
from jostle._live.solver import (
    CLOSING,
    CONTACT_ROWS,
    FAR,
    FIRST,
    FRICTION,
    FRICTION_ROWS,
    GAP,
    GRIP,
    LINK_ROWS,
    NORMAL_X,
    NORMAL_Y,
    PAIR,
    PUSH,
    QUAD,
    SECOND,
    SHARE,
    SLIP,
    Batches,
)
from jostle._live.state import NOWHERE, STILL, Scene, friction_between
from jostle._vectors import WIDTH

_CRAWL = 0.05  # reaches a step: over so short a way, the normal of the start is as good as any


@inline
def _rows(batch: int, rows: int) -> int:
    """A batch's first row, in a form that shows the compiler it is not negative."""
    return int64(uint32(batch)) * rows


@subroutine
def _pad(batches: Batches, batch: int, first: int, fixed: int) -> None:
    """Make the lanes from `first` on push nothing."""
    links, contacts, frictions, _, _ = batches
    for lane in range(first, WIDTH):
        for row in range(LINK_ROWS):
            links[_rows(batch, LINK_ROWS) + row, lane] = NOWHERE if row == PAIR else fixed * QUAD
        for row in range(PUSH + 1):
            contacts[_rows(batch, CONTACT_ROWS) + row, lane] = FAR * (row == GAP)
        for row in range(GRIP + 1):
            frictions[_rows(batch, FRICTION_ROWS) + row, lane] = 0.0


@inline
def _fill_lane(scene: Scene, deal: Deal, part: int, k: int, scale: float, batches: Batches, at_wall: bool) -> None:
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
    fixed, mark = uint32(len(bodies) - 1), deal.marks[k]
    share, per_force = bodies[a].weight / weight, rules.dt * rules.dt * scale * weight

    batch = deal.borders[uint64(2 * part + (mark & COLOURS != 0))] + deal.lanes[k] // uint32(WIDTH)
    lane = deal.lanes[k] % uint32(WIDTH)
    if mark & LAST:
        _pad(batches, batch, lane + 1, fixed)
    link, row = _rows(batch, LINK_ROWS), _rows(batch, CONTACT_ROWS)
    links[link + FIRST, lane], links[link + SECOND, lane] = a * QUAD, min(b, fixed) * QUAD
    links[link + PAIR, lane] = pair
    contacts[row + NORMAL_X, lane], contacts[row + NORMAL_Y, lane] = met.normal_x, met.normal_y
    contacts[row + SHARE, lane], contacts[row + PUSH, lane] = share, force[pair, 0] * per_force
    contacts[row + GAP, lane] = gap * scale
    # After a bounce, only the rest of the way can close the gap, but a push changes the velocity of the whole step. A
    # pair that is parting must show all its speed, or coming to rest would not be allowed, and the answer add energy.
    other = bodies[min(b, fixed)]
    dx, dy = (bodies[a].vx - other.vx) * rules.dt, (bodies[a].vy - other.vy) * rules.dt
    closing = min(way.dx * met.normal_x + way.dy * met.normal_y, dx * met.normal_x + dy * met.normal_y)
    contacts[row + CLOSING, lane] = closing * scale
    row = _rows(batch, FRICTION_ROWS)
    frictions[row + SLIP, lane] = (dx * met.normal_y - dy * met.normal_x) * scale
    frictions[row + GRIP, lane] = force[pair, 1] * per_force
    if scene.rough:
        frictions[row + FRICTION, lane] = friction_between(bodies, a, b)


@subroutine
def fill(scene: Scene, deal: Deal, part: int, start: int, stop: int, unit: float, batches: Batches) -> None:
    """Write a range of a zone's chosen contacts into their batches, with lengths in `unit`s."""
    walls = stop
    while walls > start and scene.pairs.slots[deal.chosen[walls - 1], 1] >= len(scene.bodies) - 1:
        walls -= 1
    for k in range(uint64(start), uint64(walls)):
        _fill_lane(scene, deal, part, k, 1 / unit, batches, False)
    for k in range(uint64(walls), uint64(stop)):
        _fill_lane(scene, deal, part, k, 1 / unit, batches, True)


@subroutine
def apply_pushes(scene: Scene, batches: Batches, start: int, stop: int, unit: float) -> float:
    """Give each contact's impulse to both its circles in float64, so that momentum is kept to rounding.

    Returns twice the kinetic energy that they add.
    """
    bodies, force, (links, contacts, frictions, _, _) = scene.bodies, scene.pairs.force, batches
    per_second, quad, gained = 1 / scene.rules.dt, uint32(QUAD), 0.0
    for batch in range(start, stop):
        link, row = _rows(batch, LINK_ROWS), _rows(batch, CONTACT_ROWS)
        for lane in range(WIDTH):
            pair = links[link + PAIR, lane]
            if pair == NOWHERE:
                break
            first, second = bodies[links[link + FIRST, lane] // quad], bodies[links[link + SECOND, lane] // quad]
            per_push = unit * per_second / (first.weight + second.weight)
            normal_x, normal_y = contacts[row + NORMAL_X, lane], contacts[row + NORMAL_Y, lane]
            push = contacts[row + PUSH, lane] * per_push
            grip = frictions[_rows(batch, FRICTION_ROWS) + GRIP, lane] * per_push
            x, y = push * normal_x - grip * normal_y, push * normal_y + grip * normal_x
            vx, vy = second.vx - first.vx, second.vy - first.vy
            first.vx, first.vy = first.vx - x * first.weight, first.vy - y * first.weight
            second.vx, second.vy = second.vx + x * second.weight, second.vy + y * second.weight
            gained += x * (vx + second.vx - first.vx) + y * (vy + second.vy - first.vy)
            scene.impulses[pair] += push
            force[pair, 0], force[pair, 1] = push * per_second, grip * per_second
    return gained
