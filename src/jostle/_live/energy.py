"""Contacts never add energy. In a crush at very high speed the solver's error can, and then it feeds on itself."""

import math

import numpy as np

from jostle._live.state import Circles, Rules

WILD = 8.0  # radii a step; slower worlds do not pay for the check
_TOLERANCE = 1.01


def energy_allowed(circles: Circles, rules: Rules) -> float:
    """Twice the most kinetic energy that the free circles can have after this step."""
    speeds = np.hypot(*circles.velocity.T) + 2 * math.hypot(*rules.kick)
    return float(np.sum(circles.mass * speeds**2, where=~circles.pinned))


def limit_energy(circles: Circles, allowed: float) -> None:
    """Scale velocities back to what is allowed, keeping their momentum unless that alone is too much."""
    free = ~circles.pinned
    mass, velocity = circles.mass[free], circles.velocity[free]
    energy = np.sum(mass * np.square(velocity).sum(axis=1))
    if not _TOLERANCE * allowed < energy < math.inf:
        return
    drift = np.average(velocity, axis=0, weights=mass)
    of_drift = mass.sum() * np.square(drift).sum()
    if of_drift > _TOLERANCE * allowed:
        drift, of_drift = np.zeros(2), 0.0
    circles.velocity[free] = drift + (velocity - drift) * math.sqrt(max(allowed - of_drift, 0) / (energy - of_drift))
