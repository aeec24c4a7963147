"""The live scenes, and how a state of one is scored. The scorer shares no code with the product."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

DT = 1 / 60
SHOT_LIFE = 30


@dataclass
class Live:
    """Circles in the box (0, 0, width, height), with mass = area and no friction."""

    xy: np.ndarray
    r: np.ndarray
    velocity: np.ndarray
    width: float
    height: float
    gravity: float = 0.0
    restitution: float = 0.0
    steps: int = 600
    chase: bool = False  # before each step, set every velocity to chase_velocity()
    shots: bool = False  # before each step, add a circle by shot(), and remove the one added SHOT_LIFE steps before

    def shot(self, step):
        """Centre, radius and velocity. It starts in the middle, and goes eight of its radii in a step."""
        return (self.width / 2, self.height / 2), 0.03, (15 * math.cos(step), 15 * math.sin(step))

    def chase_velocity(self, xy):
        towards = (self.width / 2, self.height / 2) - xy
        return 2 * towards / np.maximum(np.hypot(*towards.T), 1e-9)[:, None]


def pile(n, rng):
    """A loose stack that settles about 50 rows deep."""
    columns = round(n / 57.5)
    row, column = np.divmod(np.arange(n), columns)
    xy = np.c_[(column + 0.5 + row % 2 / 2) * 0.242, 0.121 + row * 0.21] + rng.uniform(-5e-4, 5e-4, (n, 2))
    return Live(xy, rng.uniform(0.08, 0.12, n), np.zeros((n, 2)), (columns + 0.5) * 0.242, 40.0, gravity=-10.0)


def _scattered(n, rng, **options):
    """A jittered grid at 30% cover, moving at 2 units a second."""
    r = np.full(n, 0.1)
    side, columns = np.sqrt(np.pi * np.sum(r**2) / 0.3), int(np.ceil(np.sqrt(n)))
    row, column = np.divmod(np.sort(rng.permutation(columns**2)[:n]), columns)
    pitch = side / columns
    xy = (np.c_[column, row] + 0.5) * pitch + rng.uniform(-1, 1, (n, 2)) * (pitch / 2 - 0.101)
    angle = rng.uniform(0, 2 * np.pi, n)
    return Live(xy, r, 2 * np.c_[np.cos(angle), np.sin(angle)], side, side, **options)


def gas(n, rng):
    return _scattered(n, rng, restitution=1.0)


def shots(n, rng):
    """A gas under fire."""
    return _scattered(n, rng, restitution=1.0, steps=240, shots=True)


def swarm(n, rng):
    """Enemies that chase a player who stands in the middle."""
    return _scattered(n, rng, steps=300, chase=True)


def live(kind, n, seed=0):
    return {"gas": gas, "pile": pile, "swarm": swarm, "shots": shots}[kind](n, np.random.default_rng(seed))


def penetration(xy, r):
    """The mean and the worst overlap, as shares of the pair's smaller radius."""
    i, j = cKDTree(xy).query_pairs(2 * r.max(), output_type="ndarray").T
    depth = (r[i] + r[j] - np.hypot(*(xy[i] - xy[j]).T)) / np.minimum(r[i], r[j])
    depth = depth[depth > 0]
    return (depth.mean(), depth.max()) if len(depth) else (0.0, 0.0)
