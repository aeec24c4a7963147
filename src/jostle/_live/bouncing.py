"""Collisions with restitution, taken one by one in order of time.

Each is the textbook impulse at the moment of contact, so energy at restitution 1 is kept to rounding. Whatever is
too slow to bounce, or comes after the work allowed, is left to the solver, which stops it.

Each moment of the step is a round of teamwork. A zone takes the collisions that nothing outside it can see.
"""

from typing import NamedTuple

import numpy as np

from jostle._jit import inline, int64, uint32, uint64
from jostle._live.adjacency import Adjacency
from jostle._live.approach import Approach, approach_circle, approach_walls, meeting_share, relative_path
from jostle._live.direct import direct_kernel
from jostle._live.events import FOR_THE_SEAM, MOMENTS, Queue, clear, dequeue, enqueue, new_queue, next_moment
from jostle._live.state import NOWHERE, Body, Scene, friction_between, layers_meet, restitution_between
from jostle._live.sweeps import sift
from jostle._live.zoning import Zoning
from jostle._teamwork import BORED, close_round, next_part
from jostle._types import Floats, Ints

_EVENTS_PER_CIRCLE = 16  # bounds the work where collisions never end, as in a collapsing clump
_EVENTS_AT_LEAST = 4096
_PAIRS_PER_EVENT = 32  # looking at so many again costs as much as one more event
_STINT = 200_000  # events that a thread takes before it is tired
_SLOWEST = 1e-7  # radii a step: a slower approach is rounding error

_NOW, _SPENT = range(2)  # in the last row of Bounces.progress: the moment, and the events so far


class Bounces(NamedTuple):
    """Room for the collisions of one step."""

    queue: Queue
    progress: Ints  # a cache line for each part, with the events of its last round; then one for all


def new_bounces(count: int, zones: int) -> Bounces:
    return Bounces(new_queue(count, zones), np.zeros((zones + 2, 8), np.int64))


@inline
def _time_of(scene: Scene, a: int, b: int, share: float) -> float:
    since = max(scene.bodies[a].since, scene.bodies[min(b, uint32(len(scene.bodies) - 1))].since)
    return since + share * (scene.rules.dt - since)


@inline
def _moment(time: float, dt: float) -> int:
    return min(int(time / dt * MOMENTS), MOMENTS - 1)


@inline
def _schedule(queue: Queue, part: int, keeper: int, moment: int, pair: int) -> None:
    """A zone writes only to its own chains. The seam, which works alone, may write to any."""
    zones = len(queue.heads)
    zone = part if part < zones else keeper if keeper < zones else int64(pair) & zones - 1
    enqueue(queue, uint64(zone), uint64(moment + FOR_THE_SEAM * (keeper == zones)), pair)


@inline
def _foresee(
    scene: Scene, queue: Queue, keeper: Ints, part: int, listed: Ints, start: int, stop: int, now: int
) -> None:
    """Queue the meetings of those pairs of listed[start:stop] that have restitution."""
    for k in range(uint64(start), uint64(stop)):
        pair = listed[k]
        a, b = scene.pairs.slots[pair, 0], scene.pairs.slots[pair, 1]
        if restitution_between(scene.bodies, a, b) == 0:
            continue
        if b < len(scene.bodies) - 1:
            share = meeting_share(relative_path(scene.bodies, scene.rules, a, b))
        else:
            share = approach_walls(scene, a, b).share
        if share <= 1:
            moment = max(_moment(_time_of(scene, a, b, share), scene.rules.dt), now)
            _schedule(queue, part, max(keeper[a], keeper[min(b, uint32(len(keeper) - 1))]), moment, pair)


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
    first, second = scene.bodies[a], scene.bodies[min(b, uint32(len(scene.bodies) - 1))]
    restitution, weight = restitution_between(scene.bodies, a, b), first.weight + second.weight
    x, y, vx, vy = met.normal_x, met.normal_y, first.vx - second.vx, first.vy - second.vy
    speed, fall = vx * x + vy * y, rules.kick[0] * x + rules.kick[1] * y
    # Gravity and the load on a contact close it a little in every step, which is no reason to bounce.
    resting = 2 * (abs(fall) + scene.pairs.force[pair, 0] * rules.dt * weight) + _SLOWEST * first.r / rules.dt
    if speed <= resting:
        return False
    if scene.layered and not layers_meet(scene.circles, scene.pairs.order, a, b):
        return False
    # A step's velocity is that of its middle. Against something fixed, the speed at this moment is what rebounds.
    speed_now = speed + fall * (time / rules.dt - 0.5) * (int(first.weight > 0) - int(second.weight > 0))
    push, grip = max((1 + restitution) * speed_now, speed) / weight, 0.0
    if scene.rough:
        limit = push * friction_between(scene.bodies, a, b)
        grip = min(max((vy * x - vx * y) / weight, -limit), limit)
    _kick(first, grip * y - push * x, -grip * x - push * y, time)
    _kick(second, push * x - grip * y, push * y + grip * x, time)
    scene.impulses[pair] += push
    return True


@inline
def _handle(scene: Scene, queue: Queue, adjacency: Adjacency, part: int, pair: int, now: int) -> int:
    """Either circle may have changed course since the event was queued, so look again. Returns the work, in events."""
    bodies, dt, (a, b) = scene.bodies, scene.rules.dt, (scene.pairs.slots[pair, 0], scene.pairs.slots[pair, 1])
    fixed, (starts, listed, keeper), looked = uint32(len(bodies) - 1), adjacency, 0
    if b < fixed:
        met = approach_circle(relative_path(bodies, scene.rules, a, b), a, b, 0.0)
    else:
        met = approach_walls(scene, a, b)
    if met.share > 1:
        return 1
    time = _time_of(scene, a, b, met.share)
    if _moment(time, dt) > now:
        _schedule(queue, part, part, _moment(time, dt), pair)
    elif _collide(scene, pair, met, time):
        for slot in (a, min(b, fixed)):
            if bodies[slot].weight:
                _foresee(scene, queue, keeper, part, listed, int64(starts[slot]), int64(starts[slot + 1]), now)
                looked += int64(starts[slot + 1] - starts[slot])
    return 1 + looked // _PAIRS_PER_EVENT


@inline
def _advance(bounces: Bounces, first: bool, allowed: int) -> bool:
    """Go on to the next moment that has events, which may be this one again. Returns whether there is one."""
    state = bounces.progress[len(bounces.progress) - 1]
    now, spent = (0, 0) if first else (state[_NOW], state[_SPENT])
    for part in range(len(bounces.progress) - 1):
        spent += bounces.progress[part, 0]
    state[_NOW], state[_SPENT] = next_moment(bounces.queue, now), spent
    return state[_NOW] < MOMENTS and spent < allowed


@direct_kernel
def bounce(
    scene: Scene,
    zoning: Zoning,
    adjacency: Adjacency,
    sweeps: Floats,
    close: Ints,
    stops: Ints,
    bounces: Bounces,
    counters: Ints,
    favourite: int,
) -> int:
    """Help to `sift` the pairs, and to play out their collisions. Returns as `next_part` does."""
    (queue, progress), (starts, circle_pairs, _) = bounces, zoning
    zones, allowed = len(queue.heads), _EVENTS_PER_CIRCLE * len(scene.bodies) + _EVENTS_AT_LEAST
    most, stint = min(allowed // 4, _STINT) // zones, _STINT
    turn, part = next_part(counters, BORED, zones, zones, favourite, False)
    while turn >= 0:
        now, seam, spent = progress[zones + 1, _NOW], part == zones, 0
        if turn == 0:
            if not seam:
                clear(queue, part)
            stops[part] = sift(scene, sweeps, circle_pairs, starts[part], starts[part + 1], close)
            _foresee(scene, queue, adjacency.keeper, part, close, starts[part], stops[part], 0)
            stint -= (starts[part + 1] - starts[part]) // _PAIRS_PER_EVENT
        else:
            chain = uint64(now + FOR_THE_SEAM * seam)
            for zone in range(uint64(0 if seam else part), uint64(zones if seam else part + 1)):
                while queue.heads[zone, chain] != NOWHERE and spent < most:
                    spent += _handle(scene, queue, adjacency, part, dequeue(queue, zone, chain), now)
        progress[part, 0], stint = spent, stint - spent
        if seam:
            close_round(counters, turn, not _advance(bounces, turn == 0, allowed))
        turn, part = next_part(counters, turn, part, zones, favourite, stint < 0)
    return turn
