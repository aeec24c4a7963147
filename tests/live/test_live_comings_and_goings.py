"""A world in which only a few circles are fast, new or gone. Its list of pairs is amended then, not made anew."""

from unittest.mock import patch

import numpy as np
import pytest
from live_oracle import energy, speeds
from scipy.spatial import cKDTree

from jostle import Box, Disk, Periodic, Polygon, World
from jostle._live import lookout
from jostle._live.sweeps import NEAR_PIN

ACROSS, PITCH, DT = 50, 3.0, 1 / 60
SIDE = ACROSS * PITCH
CONTAINERS = {
    "none": None,
    "box": Box(0, 0, SIDE, SIDE),
    "disk": Disk((SIDE / 2, SIDE / 2), 0.71 * SIDE),
    "periodic": Periodic(SIDE, SIDE),
    "polygon": Polygon([(0, 0), (SIDE, 0), (SIDE, SIDE), (SIDE / 2, 1.1 * SIDE), (0, SIDE)]),
}


def lattice(pitch=PITCH):
    return (np.column_stack(np.divmod(np.arange(ACROSS**2), ACROSS)) + 0.5) * pitch


def counting_searches():
    return patch.object(lookout, "list_candidates", wraps=lookout.list_candidates)


def meddle(world, random):
    shot = random.normal(0, 200, 2)
    world.add(random.uniform(1, SIDE - 1, 2), random.uniform(0.2, 1), velocity=shot, mass=0.001, restitution=0.5)
    world.remove(random.choice(world.ids, random.integers(3)))
    world.xy[random.integers(len(world))] = random.uniform(1, SIDE - 1, 2)
    world.pinned[random.integers(len(world), size=20 * (random.random() < 0.3))] ^= True


def check_list(world):
    """Each pair of berths that meet is listed once, and in a zone only if both are of that zone."""
    (slots, _, order), (starts, circle_pairs, zone_of), (disks, flags), slot_of, *_ = world._stepper.lookout.candidates
    assert (order[slot_of] == np.arange(len(world))).all()
    xy, r, period = disks[: len(world), :2], disks[: len(world), 2], SIDE * isinstance(world.within, Periodic)
    tree = cKDTree(xy, boxsize=period or None)
    large, small = np.array([(i, j) for i, near in enumerate(tree.query_ball_point(xy, 2 * r)) for j in near]).T
    apart = xy[large] - xy[small]
    apart -= period * np.round(apart / (period or 1))
    meet = (np.hypot(*apart.T) < r[large] + r[small]) & (large != small)
    expected = np.unique(np.sort(np.column_stack([large, small])[meet]), axis=0)
    assert sorted(np.sort(slots[:circle_pairs]).tolist()) == expected.tolist()
    is_pin = world.pinned[order]
    for free, pin in (large, small), (small, large):
        by_a_pin = is_pin[pin] & ~is_pin[free] & (np.hypot(*apart.T) < r[free] + world.r[order][pin])
        assert (flags[free[by_a_pin]] & NEAR_PIN).all()
    for zone in range(len(starts) - 2):
        assert (zone_of[slots[starts[zone] : starts[zone + 1]]] == zone).all()
    if isinstance(world.within, Box):
        touched = np.column_stack([xy, SIDE - xy]) < r[:, None]
        touched[world.pinned[order]] = False
        assert sorted((slots[circle_pairs:] - (0, len(world))).tolist()) == np.argwhere(touched).tolist()


@pytest.mark.parametrize("container", CONTAINERS)
def test_an_amended_list_is_the_one_that_a_search_would_give(container):
    random, world = np.random.default_rng(0), World(CONTAINERS[container], damping=3)
    world.add(lattice(), random.uniform(0.8, 1.4, ACROSS**2))
    with counting_searches() as search:
        for _ in range(25):
            meddle(world, random)
            world.step(DT)
            check_list(world)
    assert search.call_count < 12


def test_a_new_shot_hits_the_first_circle_in_its_way():
    world = World()
    ids = world.add(lattice(), 1)
    world.step(DT)
    with counting_searches() as search:
        for row in range(5):
            shot = world.add((-5, (row + 0.5) * PITCH), 0.2, velocity=(600, 0), mass=1e-4)
            world.step(DT)
            assert world.contacts.began.tolist() == [[ids[row], shot]]
            world.remove(shot)
    assert search.call_count == 0


def test_a_pile_rests_on_while_circles_come_and_go():
    world = World(Box(0, 0, 2.1 * ACROSS, 1000), gravity=(0, -60), damping=2)
    world.add(lattice(2.1), np.random.default_rng(0).uniform(0.7, 1, ACROSS**2))
    for _ in range(600):
        world.step(DT)
    before = world.xy.copy()
    with counting_searches() as search:
        for _ in range(60):
            visitor = world.add((50, 900), 1)
            world.step(DT)
            world.remove(visitor)
    assert search.call_count < 5
    assert np.abs(world.xy - before).max() < 0.05 and speeds(world).max() < 0.1


def forces(candidates):
    slots, force, order = candidates.pairs
    rows = np.append(order, len(order) + np.arange(4))[slots]
    return dict(zip(map(frozenset, rows.tolist()), force[:, 0].tolist(), strict=True))


def test_an_amended_list_keeps_the_forces_of_the_circles_that_moved():
    world = World(Box(0, 0, 2.1 * ACROSS, 1000), gravity=(0, -60), damping=2)
    world.add(lattice(2.1), np.random.default_rng(0).uniform(0.7, 1, ACROSS**2))
    for _ in range(300):
        world.step(DT)
    amend, compared = lookout.amended, []

    def amended(listed, *others):
        result = amend(listed, *others)
        compared.append((forces(listed), forces(result)))
        return result

    low = world.xy[:, 1].argsort()[:200:10]
    world.r[low], world.pinned[low] = 2, True
    with patch.object(lookout, "amended", amended):
        world.step(DT)
    before, after = compared[0]
    assert after.keys() - before.keys()
    assert {pair: force for pair, force in after.items() if force} == {
        pair: force for pair, force in before.items() if force and pair in after
    }


def test_what_is_left_of_a_stack_parts():
    """Only a sample of a stack's pairs is listed, so that list must not be amended."""
    world = World()
    world.add(lattice(), 1)
    stack = world.add(np.full((60, 2), -50.0), 1, mask=0)
    world.step(DT)
    world.remove(stack[1:-1])
    world.mask = 1
    for _ in range(20):
        world.step(DT)
    assert np.hypot(*(world.xy[-1] - world.xy[-2])) > 1.9


def test_a_small_world_under_fire_keeps_its_energy_and_is_seldom_searched():
    random, world = np.random.default_rng(0), World(Box(0, 0, 30, 30))
    world.add(lattice()[(lattice() < 30).all(axis=1)], 0.8, velocity=random.normal(0, 5, (100, 2)), restitution=1)
    with counting_searches() as search:
        for step in range(100):
            place = next(point for point in random.uniform(1, 29, (50, 2)) if not len(world.near(point, 0.2)))
            world.add(place, 0.2, velocity=random.normal(0, 60, 2), restitution=1)
            world.remove(world.ids[100 : 100 + (step >= 10)])
            before = energy(world)
            world.step(DT)
            assert energy(world) == pytest.approx(before, rel=1e-3)
    assert search.call_count < 10


def test_a_world_whose_circles_are_all_replaced_forgets_them():
    world = World()
    world.add([(0, 0), (1, 0)], 1)
    world.step(DT)
    world.remove(world.ids)
    world.add([(0, 0), (9, 0), (9, 1)], 1)
    world.step(DT)
    assert world.contacts.began.tolist() == [[3, 4]] and world.contacts.ended.tolist() == [[0, 1]]


@pytest.mark.parametrize("pellets", [10, 200])
def test_every_pellet_of_a_volley_hits_though_they_lie_on_each_other(pellets):
    world = World()
    world.add(lattice(), 1, mask=3)
    target = world.add((-20, 0), 1, mass=1e9, mask=2)
    for _ in range(5):
        volley = world.add(np.tile((-22.5, 0), (pellets, 1)), 0.8, velocity=(60, 0), layer=2, mask=1)
        world.step(DT)
        assert world.contacts.began.tolist() == [[target, pellet] for pellet in volley]
        world.remove(volley)


def test_circles_that_passed_through_each_other_collide_once_their_masks_change():
    world = World()
    world.add(np.repeat([(0, 0), (9, 0), (18, 0)], 2, axis=0), 1, layer=2, mask=1)
    world.step(DT)
    assert not len(world.contacts)
    world.mask[2:4] = 2
    world.step(DT)
    assert world.contacts.pairs.tolist() == [[2, 3]]
