"""Random sequences of calls, checked against the oracle after each.

For a long run: NUMBA_BOUNDSCHECK=1 PYTHONPATH=tests/live python tests/live/test_live_stress.py FIRST_SEED COUNT
"""

import pickle
import sys
from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
import pytest
from live_oracle import clearance, depths, energy, first_hit, ids_near, speeds

from jostle import Box, Disk, Periodic, Polygon, World

CALLS = 40
KINDS = (1, 7), (1, 0), (0, 1), (2, 1), (2, 5), (4, 3), (6, 1), (3, 4)  # layers and masks

# Lowered, so that worlds small enough for the oracle take the paths of large ones too.
THRESHOLDS = (
    {},
    {"zoning._SMALLEST_SPLIT": 10, "stepper._WORTH_A_THREAD": 0, "party._MANY": 5, "dragging._FEW_STRAYS": -9},
    {"zoning._SMALLEST_SPLIT": 0.01, "zoning._WORTH_THREADS": 0, "stepper._WORTH_A_THREAD": 0, "ploughing._LARGE": 0},
    {"guard._TREE": 0, "guard._TREE_PER_PIN": 0},
)
ALWAYS_AMENDING = {f"amending._MOST_{name}": 50 for name in ("ASTRAY", "IN_THE_SEAM")}


def random_container(rng, unit):
    turn = np.linspace(0, 2 * np.pi, rng.choice([5, 12, 300]), endpoint=False)
    star = np.c_[np.cos(turn), np.sin(turn)] * (24 + 6 * np.cos(turn * rng.integers(2, 7)))[:, None] + 20
    choices = [
        lambda: None,
        lambda: Box(0, 0, 40 * unit, 40 * unit),
        lambda: Box(-np.inf, 0, 40 * unit, np.inf),
        lambda: Disk((20 * unit, 20 * unit), 25 * unit),
        lambda: Periodic(40 * unit, 33 * unit),
        lambda: Polygon(star * unit, holes=[np.array([(18, 18), (23, 19), (20, 22)]) * unit]),
    ]
    return choices[rng.integers(len(choices))]()


class Trial:
    def __init__(self, seed):
        self.thresholds = THRESHOLDS[seed % len(THRESHOLDS)] | (ALWAYS_AMENDING if seed % 7 in (2, 5) else {})
        self.rng = rng = np.random.default_rng(seed)
        self.unit = unit = 10.0 ** rng.choice([-9, 0, 0, 2, 9])
        self.isolated = rng.random() < 0.3  # nothing from outside acts on the circles
        within = random_container(rng, unit)
        within = within if not self.isolated or isinstance(within, Periodic) else None
        gravity = (0, 0) if self.isolated else rng.normal(0, rng.choice([0, 100]) * unit, 2)
        self.world = World(within, gravity, 0 if self.isolated else rng.choice([0, 3]), rng.choice([0, 0, 0.3]) * unit)
        self.ids, self.held, self.touching = [], set(), set()
        self.restless = seed % 5 == 1 and not self.isolated  # its container changes
        self.herding = seed % 11 in (3, 7, 8)  # it drags many circles one way
        self.ghostly = seed % 4 == 1  # many of its circles pass through their own kind

    def place(self, *shape):
        return self.rng.uniform(-5, 45, (*shape, 2)) * self.unit

    def some_rows(self):
        return self.rng.random(len(self.world)) < self.rng.choice([0.02, 0.3, 1.0], p=[0.6, 0.3, 0.1])

    def add(self):
        rng, count = self.rng, self.rng.choice([0, 1, 2, 10, 60, 250], p=[0.05, 0.3, 0.2, 0.25, 0.17, 0.03])
        self.ids += self.world.add(
            self.place() + (self.place(count) - 20 * self.unit) * rng.choice([0, 0.1, 1]) * (1, rng.integers(2)),
            np.exp(rng.uniform(np.log(rng.choice([0.005, 0.5, 1])), np.log(rng.choice([1, 5])), count)) * self.unit,
            velocity=rng.normal(0, rng.choice([0, 0, 10, 500, 1e4]) * self.unit, (count, 2)),
            mass=10 ** rng.uniform(-4, 4, count) * self.unit**2 if rng.random() < 0.2 else None,
            restitution=rng.choice([0, 0, 0.5, 1]),
            friction=rng.choice([0, 0, 0.5]),
            pinned=rng.random(count) < rng.choice([0, 0, 0.5]) * (not self.isolated),
            layer=rng.choice([1, 1, 2]),
            mask=rng.choice([3, 3, 3, 1]),
        ).tolist()
        self.haunt(slice(len(self.ids) - count, None))

    def haunt(self, rows):
        if self.ghostly:
            self.world.layer[rows], self.world.mask[rows] = KINDS[self.rng.integers(len(KINDS))]

    def remove(self):
        gone = set(self.world.ids[self.some_rows()].tolist())
        self.world.remove(gone)
        self.ids, self.held = [id for id in self.ids if id not in gone], self.held - gone

    def write(self):
        world, rows, choice = self.world, self.some_rows(), self.rng.integers(4)
        self.haunt(rows & (choice == 3))
        if self.restless and choice % 2:
            world.within = random_container(self.rng, self.unit)
        elif choice == 0:
            world.xy[rows] = self.place(rows.sum())
        elif choice == 1:
            world.velocity[rows] = self.rng.normal(0, self.rng.choice([0, 50]) * self.unit, (rows.sum(), 2))
        elif choice == 2:
            world.r[rows] = np.minimum(world.r[rows] * self.rng.uniform(0.5, 2), 5 * self.unit)
        elif not self.isolated:
            world.pinned[rows] ^= True

    def drag(self):
        if self.held and self.rng.random() < 0.6:
            self.world.release(self.held.pop())
        elif self.herding and not self.isolated:
            rows, way = self.some_rows().nonzero()[0][:40], self.rng.normal(0, self.rng.choice([0.3, 5]), 2)
            for row in rows:
                self.held.add(id := self.ids[row])
                self.world.drag(id, self.world.xy[row] + way * self.unit)
        elif self.ids and not self.isolated:
            self.held.add(id := int(self.rng.choice(self.ids)))
            self.world.drag(id, self.place())

    def ask(self):
        point, direction, distance = self.place(), self.rng.normal(size=2), self.rng.uniform(0, 30) * self.unit
        assert self.world.near(point, distance).tolist() == ids_near(self.world, point, distance)
        hit, expected = (
            self.world.raycast(point, direction, distance),
            first_hit(self.world, point, direction, distance),
        )
        assert (hit and hit.distance) == (expected and pytest.approx(expected[1], abs=1e-6 * self.unit))

    def step(self):
        dt, before = self.rng.choice([1e-4, 1 / 240, 1 / 60, 1 / 60, 1 / 20]), pickle.loads(pickle.dumps(self.world))
        self.world.step(dt)
        self.check_motion(before, dt)
        self.check_contacts()
        self.check_candidates()
        before.step(dt)
        assert before.xy.tobytes() == self.world.xy.tobytes()

    def check_motion(self, before, dt):
        world, held = self.world, np.isin(self.world.ids, list(self.held))
        assert np.isfinite(world.xy).all() and np.isfinite(world.velocity).all()
        assert not world.velocity[world.pinned | held].any()
        still, free = world.pinned & ~held, ~world.pinned & ~held
        assert isinstance(world.within, Periodic) or (world.xy[still] == before.xy[still]).all()
        if isinstance(world.within, Polygon):  # in its narrows, only the centre is sure to stay inside
            assert (clearance(world.within, world.xy)[clearance(world.within, before.xy) > 0.5 * world.r] > 0).all()
        else:
            assert (clearance(world.within, world.xy)[free] >= world.r[free] - 1e-9 * self.unit).all()
        sped = speeds(before) + 3 * np.hypot(*world.gravity) * dt  # a sunken pile may spring back a little
        assert energy(world) <= 1.001 * np.sum(world.mass * sped**2, where=free) / 2 + 1e-300
        if self.isolated:
            scale = world.mass @ (np.abs(before.velocity) + np.abs(world.velocity)).sum(axis=1) + 1e-300
            assert np.abs(world.mass @ (world.velocity - before.velocity)).max() <= 1e-9 * scale + 1e-6 * np.sum(
                before.contacts.impulse
            )

    def check_contacts(self):
        contacts = self.world.contacts
        now, began, ended = (
            {*map(tuple, pairs.tolist())} for pairs in (contacts.pairs, contacts.began, contacts.ended)
        )
        assert (began, ended) == (now - self.touching, self.touching - now)
        assert len(now) == len(contacts.impulse) and (contacts.impulse >= 0).all()
        i, j = self.world.rows(contacts.pairs).T
        unforced = (contacts.impulse == 0) & ~np.isin(contacts.pairs, list(self.held)).any(axis=1)
        assert (i < j).all() and (depths(self.world)[i, j][unforced] > -0.006).all()
        self.touching = now

    def check_candidates(self):
        """Unless it is a sample, the list has each pair that may collide, once. The guard knows where pins are."""
        lookout = self.world._stepper.lookout
        pairs, zoning, (disks, _), slot_of, grid, _ = lookout.candidates
        if lookout.pins and len(self.world):
            rows = lookout.pins.grid.order
            assert (self.world.pinned[rows] | np.isin(self.world.ids[rows], list(self.held))).all()
            assert np.allclose(lookout.pins.grid.disks[: len(rows), :2], self.world.xy[rows], rtol=1e-12, atol=0)
        if grid is not None and len(self.world):
            (x, y, r), (width, height) = disks[: len(slot_of)].T, grid.period
            dx, dy = x - x[:, None], y - y[:, None]
            if width:
                dx, dy = dx - width * np.round(dx / width), dy - height * np.round(dy / height)
            near, meets = (
                np.triu(np.hypot(dx, dy) < r + r[:, None], 1),
                self.world.layer[:, None] & self.world.mask != 0,
            )
            listed = np.zeros(near.shape, int)
            np.add.at(listed, tuple(np.sort(pairs.slots[: zoning.circle_pairs]).T), 1)
            assert (listed <= near).all() and listed[near & (meets & meets.T)[np.ix_(pairs.order, pairs.order)]].all()

    def run(self):
        calls = [self.add, self.remove, self.write, self.drag, self.ask, self.step]
        with ExitStack() as patches:
            for name, value in self.thresholds.items():
                patches.enter_context(patch(f"jostle._live.{name}", value))
            for choice in self.rng.choice(len(calls), CALLS, p=[0.17, 0.05, 0.12, 0.08, 0.08, 0.5]):
                calls[choice]()
                assert self.world.ids.tolist() == self.ids


@pytest.mark.parametrize("seed", [*range(18), 94, 195, 399, 3027, 6224])  # the last five tempt a crush to gain energy
def test_random_calls_keep_every_promise(seed):
    Trial(seed).run()


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    for seed in range(first, first + count):
        print(seed, end="\r", flush=True)
        Trial(seed).run()
    print(count, "trials kept every promise")
