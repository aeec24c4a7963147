"""Whether the last step's pushes were a good start for this step's.

The solver descends on the kinetic energy, so from no pushes at all it never adds any. From the last step's it may.
They include the impulses of impacts that are over, and each is set along a normal that has turned since. A light
circle wedged between heavy ones then gets a heavy one's impulse, and a pass takes back only the light one's share of
it. The speed that is left makes a harder impact, and so a worse start for the step after.

So an answer that adds energy is thrown away, and the solver starts again from less of the last step's pushes.
"""

import math

from jostle._jit import inline, subroutine, uint64
from jostle._live.state import Bodies, Rules
from jostle._types import Floats

_SPRING = 2.0  # steps of gravity: a pile that has sunk under its weight may rise again with this much more speed
_ROUNDING = 1e-6


@subroutine
def weigh_energy(
    bodies: Bodies, rules: Rules, motion: Floats, unit: float, start: int, stop: int
) -> tuple[float, float]:
    """Twice the kinetic energy that the solver's answer would add to some slots, and twice what it may add."""
    gained = allowed = 0.0
    spring, scale = _SPRING * math.hypot(*rules.kick), unit / rules.dt
    for slot in range(uint64(start), uint64(stop)):
        body, x, y = bodies[slot], motion[slot, 0] * scale, motion[slot, 1] * scale
        mass, squared = 1 / body.weight if body.weight else 0.0, body.vx * body.vx + body.vy * body.vy
        gained += mass * (x * (2 * body.vx + x) + y * (2 * body.vy + y))
        allowed += mass * (spring * (2 * math.sqrt(squared) + spring) + _ROUNDING * squared)
    return gained, allowed


@inline
def revised_trust(trust: float, gained: float, allowed: float) -> float:
    """The share of the last step's pushes to start from: `trust` if the answer stands, else less, and then none."""
    if gained <= allowed:
        return trust
    return 0.5 * allowed / gained if trust == 1 and allowed > 1e-3 * gained else 0.0
