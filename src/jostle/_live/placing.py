"""Where circles end a step, as far as the solver and a box or a disk have a say."""

import math
from typing import NamedTuple

from jostle._containers.walls import POLYGON, confine
from jostle._geometry import nearest_image
from jostle._jit import inline, subroutine, uint64
from jostle._live.choosing import hemmed_in
from jostle._live.planning import Plan
from jostle._live.state import Scene
from jostle._live.sweeps import NEAR_PIN, NEAR_WALL, Berths, widest_allowed
from jostle._neighbours.grid import R, X, Y
from jostle._types import Floats, Ints, Mask, Point

_STRIDE = 0.5  # radii that a circle may always be shifted in a step; beyond that, no farther than the deepest overlap


class Outlook(NamedTuple):
    """Where each slot was foreseen to go."""

    sweeps: Floats
    berths: Berths
    overshoot: float  # radii that it may end beyond what was foreseen
    suspects: Mask  # room for whether it may have met a pin or a polygon


@inline
def _shift(motion: Floats, taken: Ints, plan: Plan, slot: int, r: float) -> Point:
    """How far a circle moves to remove overlap.

    The solver takes contacts for flat, so in a crush it may squirt a circle far past neighbours that it never saw.
    """
    x, y = (motion[slot, 2] - motion[slot, 0]) * plan.unit, (motion[slot, 3] - motion[slot, 1]) * plan.unit
    limit = max(_STRIDE * r, plan.deepest * plan.unit - 2 * r * hemmed_in(taken, slot))
    scale = limit / math.sqrt(x * x + y * y) if x * x + y * y > limit * limit else 1.0
    return x * scale, y * scale


@subroutine
def place(
    scene: Scene, outlook: Outlook, ends: Floats, motion: Floats, taken: Ints, plan: Plan, start: int, stop: int
) -> tuple[int, int]:
    """Write the x, y and r with which some slots end. Returns how many are suspects, and how many overshot."""
    rules, walls, (disks, flags) = scene.rules, scene.walls, outlook.berths
    foreseen, suspects, overshot = disks if scene.bouncy else outlook.sweeps, 0, 0
    widest = widest_allowed(rules)
    for slot in range(uint64(start), uint64(stop)):
        body = scene.bodies[slot]
        x, y = body.x + body.vx * rules.dt, body.y + body.vy * rules.dt
        dx, dy = nearest_image(x - foreseen[slot, X], y - foreseen[slot, Y], rules.period)
        overshot += dx * dx + dy * dy > (foreseen[slot, R] + (outlook.overshoot - 1) * body.r) ** 2
        if plan.contacts:
            shift_x, shift_y = _shift(motion, taken, plan, slot, body.r)
            x, y = x + shift_x, y + shift_y
        dx, dy = nearest_image(x - disks[slot, X], y - disks[slot, Y], rules.period)
        room = max(disks[slot, R] - body.r, 0.0)
        # On a periodic plane, a long path can end in a berth that does not hold the rest of it.
        far = max(disks[slot, R], (abs(body.vx) + abs(body.vy)) * rules.dt) >= widest
        near = flags[slot] & (NEAR_WALL | NEAR_PIN) != 0
        suspect = ((dx * dx + dy * dy >= room * room) | far | near) & (body.weight != 0)
        if suspect and walls.kind != POLYGON:
            x, y = confine(walls, x, y, body.r - rules.gap / 2)
        ends[slot, X], ends[slot, Y], ends[slot, R], outlook.suspects[slot] = x, y, body.r, suspect
        suspects += suspect
    return suspects, overshot
