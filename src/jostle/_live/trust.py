"""The solver's shortcuts, and giving them up when they add energy.

Plain passes that start from no pushes descend on the kinetic energy, so they never add any. The usual start is the
last step's pushes. Those include the impulses of impacts that are over, each set along a normal that has turned since.
A light circle wedged between heavy ones then gets a heavy one's impulse, and a pass takes back only the light one's
share of it. The speed that is left makes a harder impact, and so a worse start for the step after. More rarely, passes
with momentum and friction overshoot.

So an answer that adds energy is thrown away, and the step is tried again with fewer shortcuts.
"""

import math

import numpy as np

from jostle._live.state import Scene

# Where a try starts from: the last pushes; a share of the last try's; none; none, with no momentum or friction.
WARM, DAMPED, COLD, PLAIN = range(4)

_SPRING = 2.0  # steps of gravity: a pile that has sunk under its weight may rise again with this much more speed
_ROUNDING = 1e-6
_HOPELESS = 1e-3  # a smaller share of the pushes is not worth a try


def _energy_allowed(scene: Scene, steady: float) -> float:
    bodies = scene.bodies
    with np.errstate(all="ignore"):
        speeds = np.sqrt(bodies["vx"] ** 2 + bodies["vy"] ** 2)
        added = np.minimum(_SPRING * (math.hypot(*scene.rules.kick) + steady) + _ROUNDING * speeds, speeds)
        return float(np.sum(added * (2 * speeds - added) / bodies["weight"], where=bodies["weight"] > 0))


def next_start(scene: Scene, start: int, gained: float, steady: float) -> int:
    """Judge an answer by twice the kinetic energy that it added. Returns the same `start` if the answer stands.

    `steady` is the speed that the user's own forces add in every step.
    """
    if start == PLAIN or not gained > (allowed := _energy_allowed(scene, steady)):
        return start
    if start == WARM and allowed > _HOPELESS * gained:
        scene.pairs.force[:] *= allowed / gained / 2
        return DAMPED
    return max(start + 1, COLD)
