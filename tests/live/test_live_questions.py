import numpy as np
import pytest
from live_oracle import DT, depths, first_hit, gas, ids_near, pit, run
from pytest import approx

from jostle import Box, Periodic, Polygon, World


def as_set(pairs):
    return set(map(tuple, pairs.tolist()))


def test_a_bounce_begins_and_ends_a_contact_with_its_impulse():
    world = World()
    world.remove(world.add((0, 0), 1))
    world.add([(-3, 0), (3, 0)], 1, velocity=[(50, 0), (-50, 0)], mass=2, restitution=1)
    steps = [run(world, 1).contacts for _ in range(5)]
    assert [len(contacts) for contacts in steps] == [0, 0, 1, 0, 0]
    assert steps[2].pairs.tolist() == steps[2].began.tolist() == steps[3].ended.tolist() == [[1, 2]]
    assert steps[2].impulse == approx([200])


def test_a_resting_contact_bears_the_weight_and_begins_once():
    world = World(Box(0, 0, 2, 10), gravity=(0, -10))
    world.add([(1, 1), (1, 3)], 1, mass=[1, 3])
    contacts = run(world, 60).contacts
    assert (contacts.pairs.tolist(), len(contacts.began), len(contacts.ended)) == ([[0, 1]], 0, 0)
    assert contacts.impulse == approx([3 * 10 * DT], rel=1e-4)
    assert contacts.at_walls.tolist() == [0]
    world.remove(0)
    assert run(world, 1).contacts.ended.tolist() == [[0, 1]]


def test_pins_and_other_layers_make_no_contact():
    world = World()
    world.add([(0, 0), (1, 0), (0, 1)], 1, pinned=[0, 1], layer=[1, 1, 2], mask=1)
    assert len(run(world, 1).contacts) == 0


@pytest.mark.parametrize("make", [lambda: pit(150, 30), lambda: gas(150, Periodic(48, 48), restitution=0.8)])
def test_contacts_agree_with_positions_and_with_each_other(make):
    world, before = make(), set()
    for _ in range(120):
        contacts, depth = run(world, 1).contacts, depths(world)
        now = as_set(contacts.pairs)
        assert contacts.pairs.tolist() == sorted(map(list, now))
        assert as_set(np.argwhere(depth > 0.01)) <= now
        assert (depth[tuple(contacts.pairs[contacts.impulse == 0].T)] > -0.01).all()
        assert (as_set(contacts.began), as_set(contacts.ended)) == (now - before, before - now)
        before = now


@pytest.mark.parametrize("within", [None, Periodic(50, 47)])
def test_queries_agree_with_the_oracle_straight_after_writes(within):
    world, rng = run(gas(150, within), 5), np.random.default_rng(0)
    world.remove(world.ids[::4])
    for point in rng.uniform(-10, 60, (100, 2)):
        world.xy[rng.integers(len(world))] = point + rng.normal(0, 2, 2)
        distance, direction = rng.uniform(0, 10), rng.normal(0, 5, 2)
        assert world.at(point).tolist() == ids_near(world, point, 0)
        assert world.near(point, distance).tolist() == ids_near(world, point, distance)
        hit, expected = world.raycast(point, direction, 80), first_hit(world, point, direction, 80)
        assert (hit and (hit.id, hit.distance)) == (expected and approx(expected))


def test_a_ray_reports_where_it_hits_and_skips_the_circle_that_it_starts_in():
    world = World()
    world.add([(0, 0), (10, 3), (20, 0)], [1, 5, 1], layer=[1, 2, 1])
    hit = world.raycast((0, 0), (2, 0))
    assert (hit.id, *hit.point, *hit.normal, hit.distance) == approx((1, 6, 0, -0.8, -0.6, 6))
    assert world.raycast((0, 0), (1, 0), mask=1).id == 2
    assert world.raycast((0, 0), (1, 0), 5.9) is None
    assert world.near((0, 0), 19, mask=1).tolist() == [0, 2]
    assert world.at((1, 0)).tolist() == [0]


def test_a_very_long_ray_that_misses_on_a_periodic_plane_ends():
    world = World(Periodic(10, 10))
    world.add((5, 0), 1)
    assert world.raycast((0, 5), (1, 0), 1e18) is None
    assert world.raycast((5, 0), (0, -1), 1e18).distance == pytest.approx(9)
    assert world.raycast((0, 5), (1, 0.01), 1e18).distance == pytest.approx(405, abs=1)
    with pytest.raises(ValueError, match="hit nothing in 1000 diagonals"):
        world.raycast((0, 0), (1, 1), 1e18)


def test_writing_to_one_steps_pairs_does_not_change_what_begins_in_the_next():
    world = World()
    world.add([(0, 0), (2, 0)], 1)
    world.step(DT)
    world.contacts.pairs[:] = 7
    world.step(DT)
    assert world.contacts.pairs.tolist() == [[0, 1]] and not len(world.contacts.began) + len(world.contacts.ended)


@pytest.mark.parametrize("layers", [1, 2])
def test_circles_that_a_push_brings_together_are_reported_in_that_step(layers):
    world = World()
    world.add([(0, 0), (1, 0), (3.3, 0), (3.3, 0)], 1, layer=[1, 1, 1, layers], mask=[1, 1, 1, layers])
    world.remove([3] * (layers == 1))
    world.step(DT)
    world.mask = 0
    assert world.contacts.pairs.tolist() == [[0, 1], [1, 2]]


@pytest.mark.parametrize("within", [Periodic(800, 800), Polygon([(0, 0), (800, 0), (800, 800), (0, 800)])])
def test_every_shot_of_a_hail_that_hits_a_pin_or_a_wall_is_reported(within):
    random, world = np.random.default_rng(0), World(within)
    world.add(random.uniform(100, 700, (20, 2)), 12, pinned=True, mask=2)
    before = random.normal(0, 20_000, (3000, 2))
    shots = world.add(random.uniform(10, 790, (3000, 2)), 2, velocity=before, layer=2, mask=1)
    world.step(DT)
    contacts, change = world.contacts, np.hypot(*(world.velocity[shots] - before).T)
    assert change.any() and {*shots[change > 1]} <= {*contacts.pairs[:, 1], *contacts.at_walls}
    hits, once = contacts.pairs[:, 1], np.bincount([*contacts.pairs[:, 1], *contacts.at_walls]) == 1
    assert contacts.impulse[once[hits]] == pytest.approx(4 * np.pi * change[hits[once[hits]] - 20], rel=1e-3, abs=1)
