"""Collisions with restitution, taken one by one in order of time.

Each is the textbook impulse at the moment of contact, so energy at restitution 1 is kept to rounding. Whatever is
too slow to bounce, or comes after the work allowed, is left to the solver, which stops it.
"""

from typing import NamedTuple

import numpy as np

from jostle._jit import inline
from jostle._live.approach import Approach, approach_circle, approach_walls, meeting_share, relative_path
from jostle._live.candidates import NOWHERE, Adjacency
from jostle._live.direct import direct_kernel
from jostle._live.state import Body, Scene, friction_between, layers_meet
from jostle._types import Ints

MOMENTS = 64  # parts of a step; collisions within one part are taken in any order
_EVENTS_PER_CIRCLE = 16  # bounds the work where collisions never end, as in a collapsing clump
_EVENTS_AT_LEAST = 4096
_SLOWEST = 1e-7  # radii a step: a slower approach is rounding error


class Queue(NamedTuple):
    """A chain of events for each moment, and after those a chain of the events that are free for use."""

    heads: Ints
    events: Ints  # (k, 2): a pair, and the next event in the chain


def new_queue(count: int) -> Queue:
    return Queue(np.empty(MOMENTS + 2, np.uint32), np.empty((4 * count + _EVENTS_AT_LEAST, 2), np.uint32))


@inline
def _time_of(scene: Scene, a: int, b: int, share: float) -> float:
    since = max(scene.bodies[a].since, scene.bodies[min(b, np.uint32(len(scene.bodies) - 1))].since)
    return since + share * (scene.rules.dt - since)


@inline
def _moment(time: float, dt: float) -> int:
    return min(int(time / dt * MOMENTS), MOMENTS - 1)


@inline
def _enqueue(queue: Queue, pair: int, moment: int) -> None:
    heads, events = queue
    event = heads[MOMENTS]
    if event != NOWHERE:
        heads[MOMENTS] = events[event, 1]
    elif heads[MOMENTS + 1] < len(events):  # the count of events ever used
        event = heads[MOMENTS + 1]
        heads[MOMENTS + 1] += 1
    else:
        return
    events[event, 0], events[event, 1], heads[moment] = pair, heads[moment], event


@inline
def _dequeue(queue: Queue, moment: int) -> int:
    heads, events = queue
    event = heads[moment]
    heads[moment], events[event, 1], heads[MOMENTS] = events[event, 1], heads[MOMENTS], event
    return events[event, 0]


@inline
def _foresee(scene: Scene, queue: Queue, listed: Ints, start: int, stop: int, now: int) -> None:
    """Queue the meetings of the pairs listed[start:stop]."""
    for k in range(np.uint64(start), np.uint64(stop)):
        pair = listed[k]
        a, b = scene.pairs.slots[pair, 0], scene.pairs.slots[pair, 1]
        if b < len(scene.bodies) - 1:
            share = meeting_share(relative_path(scene.bodies, scene.rules, a, b))
        else:
            share = approach_walls(scene, a, b).share
        if share <= 1:
            _enqueue(queue, pair, max(_moment(_time_of(scene, a, b, share), scene.rules.dt), now))


@inline
def _kick(body: Body, x: float, y: float, time: float) -> None:
    """Apply an impulse, and shift the start of the path so that the place at `time` stays the same."""
    if body.weight:
        dvx, dvy = x * body.weight, y * body.weight
        body.x, body.y, body.since = body.x - dvx * time, body.y - dvy * time, time
        body.vx, body.vy = body.vx + dvx, body.vy + dvy


@inline
def _collide(scene: Scene, pair: int, met: Approach, time: float) -> bool:
    """Bounce a pair that meets, unless it should come to rest. Returns whether it bounced."""
    rules, (a, b) = scene.rules, (scene.pairs.slots[pair, 0], scene.pairs.slots[pair, 1])
    first, second = scene.bodies[a], scene.bodies[min(b, np.uint32(len(scene.bodies) - 1))]
    restitution, weight = max(first.restitution, second.restitution), first.weight + second.weight
    x, y, vx, vy = met.normal_x, met.normal_y, first.vx - second.vx, first.vy - second.vy
    speed, fall = vx * x + vy * y, rules.kick[0] * x + rules.kick[1] * y
    # Gravity and the load on a contact close it a little in every step, which is no reason to bounce.
    resting = 2 * (abs(fall) + scene.pairs.force[pair, 0] * rules.dt * weight) + _SLOWEST * first.r / rules.dt
    if restitution == 0 or speed <= resting:
        return False
    if scene.layered and not layers_meet(scene.circles, scene.pairs.order, a, b):
        return False
    # A step's velocity is that of its middle. Against something fixed, the speed at this moment is what rebounds.
    speed_now = speed + fall * (time / rules.dt - 0.5) * (int(first.weight > 0) - int(second.weight > 0))
    push, grip = max((1 + restitution) * speed_now, speed) / weight, 0.0
    if scene.rough:
        limit = push * friction_between(scene.circles, scene.pairs.order, a, b)
        grip = min(max((vy * x - vx * y) / weight, -limit), limit)
    _kick(first, grip * y - push * x, -grip * x - push * y, time)
    _kick(second, push * x - grip * y, push * y + grip * x, time)
    scene.impulses[pair] = max(scene.impulses[pair], 0.0) + push
    return True


@inline
def _handle(scene: Scene, queue: Queue, adjacency: Adjacency, pair: int, now: int) -> None:
    """Either circle may have changed course since the event was queued, so look again."""
    bodies, dt, (a, b) = scene.bodies, scene.rules.dt, (scene.pairs.slots[pair, 0], scene.pairs.slots[pair, 1])
    fixed = np.uint32(len(bodies) - 1)
    if b < fixed:
        met = approach_circle(relative_path(bodies, scene.rules, a, b), a, b, 0.0)
    else:
        met = approach_walls(scene, a, b)
    if met.share > 1:
        return
    time = _time_of(scene, a, b, met.share)
    if _moment(time, dt) > now:
        _enqueue(queue, pair, _moment(time, dt))
    elif _collide(scene, pair, met, time):
        for slot in (a, min(b, fixed)):
            if bodies[slot].weight:
                _foresee(scene, queue, adjacency.listed, adjacency.starts[slot], adjacency.starts[slot + 1], now)


@direct_kernel
def bounce(scene: Scene, queue: Queue, adjacency: Adjacency, close: Ints, count: int) -> None:
    """Play out the collisions of the first `count` close pairs, and all that follow from them."""
    for moment in range(MOMENTS + 1):
        queue.heads[moment] = NOWHERE
    queue.heads[MOMENTS + 1] = 0
    _foresee(scene, queue, close, 0, count, 0)
    allowed = _EVENTS_PER_CIRCLE * len(scene.bodies) + _EVENTS_AT_LEAST
    for now in range(MOMENTS):
        while queue.heads[now] != NOWHERE and allowed > 0:
            _handle(scene, queue, adjacency, _dequeue(queue, now), now)
            allowed -= 1
