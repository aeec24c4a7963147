import numpy as np
import pytest
from live_oracle import DT, clearance, depths, energy, gas, lattice, run, speeds
from pytest import approx

from jostle import Box, Disk, Periodic, Polygon, World, pack
from jostle._containers.tree import boxes_along
from jostle._jit import kernel
from jostle._live import guard
from jostle._live.obstacles import obstacles_of, with_tree

TURN = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
CONTAINERS = {
    "box": Box(-2, -2, 45, 45),
    "trough": Box(-2, -2, 45, np.inf),
    "disk": Disk((20, 18), 32),
    "holed": Polygon([(-2, -20), (20, -4), (45, -20), (45, 60), (-2, 60)], holes=[[(5, 42), (30, 42.01), (15, 50)]]),
    "flower": Polygon((20, 18) + np.c_[np.cos(TURN), np.sin(TURN)] * (38 + 6 * np.sin(7 * TURN))[:, None]),
}
# Two rooms that a wall of almost no thickness parts, but for a slit too narrow to pass.
ROOMS = Polygon([(-20, -20), (20, -20), (20, 20), (0.001, 20), (0.001, -19.9), (0, -19.9), (0, 20), (-20, 20)])


@pytest.mark.parametrize("name", CONTAINERS)
@pytest.mark.parametrize("speed", [20, 500])
def test_an_elastic_gas_stays_inside_and_keeps_its_energy(name, speed):
    world = gas(100, CONTAINERS[name], speed=speed, restitution=1)
    before = energy(world)
    for _ in range(20):
        assert (clearance(world.within, run(world, 10).xy) >= world.r * (1 - 1e-6)).all()
    assert energy(world) == approx(before, rel=0.02)


@pytest.mark.parametrize("name", CONTAINERS)
@pytest.mark.parametrize("friction", [0, 0.5])
def test_a_pile_rests_in_every_container(name, friction):
    world = gas(100, CONTAINERS[name], friction=friction, restitution=0.2)
    world.gravity, world.damping = (0, -100), 0.5
    assert speeds(run(world, 900)).max() < 0.05
    assert depths(world).max() < 0.06
    assert (clearance(world.within, world.xy) >= world.r * (1 - 1e-6)).all()


@pytest.mark.parametrize("name", [*CONTAINERS])
def test_circles_added_outside_come_in_at_rest(name):
    world = World(CONTAINERS[name])
    world.add(np.random.default_rng(0).normal(0, 100, (40, 2)), 1)
    assert (clearance(world.within, run(world, 60).xy) >= 1 - 1e-6).all()
    assert depths(world).max() < 0.01
    assert not world.velocity.any()


@pytest.mark.parametrize("speed", [500, 1e4, 1e6])
@pytest.mark.parametrize("restitution", [0, 1])
@pytest.mark.parametrize("barrier", ["box", "rooms", "pin"])
def test_a_fast_ball_never_passes_a_barrier(barrier, restitution, speed):
    world = World({"box": Box(-20, -20, 0, 20), "rooms": ROOMS, "pin": None}[barrier])
    ball = world[world.add((-13.3, 0), 1, velocity=(speed, 0), restitution=restitution)]
    if barrier == "pin":
        world.add((0.1, 0), 0.1, pinned=True)
    assert max(run(world, 1) and ball.x for _ in range(20)) <= -1 + 1e-3
    assert abs(ball.velocity[0]) == approx(speed * restitution, abs=1e-6 * speed)


@pytest.mark.parametrize("restitution", [0, 1])
@pytest.mark.parametrize("barrier", ["rooms", "pins"])
def test_a_violent_crush_forces_nothing_through_a_barrier(barrier, restitution):
    world, rng = World(ROOMS if barrier == "rooms" else Box(-20, -20, 20, 20)), np.random.default_rng(0)
    world.add(rng.uniform((-15, -15), (-3, 15), (600, 2)), rng.uniform(0.3, 1, 600), restitution=restitution)
    world.mass = 10 ** rng.uniform(-3, 3, 600)
    if barrier == "pins":
        world.add(np.c_[np.zeros(41), np.arange(-20, 21)], 0.5, pinned=True)
    for _ in range(40):
        world.velocity = rng.normal((1000, 0), 1000, (len(world), 2))
        assert run(world, 1).xy[:600, 0].max() < 0


@pytest.mark.parametrize("seed", [0, 2, 4])
def test_a_pile_comes_to_rest_on_a_finely_drawn_curve(seed):
    turn = np.linspace(0, 2 * np.pi, 20_000, endpoint=False)
    bowl = Polygon(np.c_[np.cos(turn), np.sin(turn)] * (17 + 1.7 * np.sin(7 * turn + seed))[:, None])
    world = World(bowl, gravity=(0, -50))
    world.add(pack(1, n=60, within=bowl).xy, 1)
    assert speeds(run(world, 600)).mean() < 0.02


def test_a_ball_slides_over_the_joints_of_a_flat_floor():
    world = World(Polygon([*((x, 0) for x in range(0, 101)), (100, 10), (0, 10)]), gravity=(0, -100))
    world.add((2, 1), 1, velocity=(30, 0))
    assert run(world, 120).velocity[0] == approx([30, 0], abs=1e-3)


def test_a_ball_too_wide_for_a_funnel_rests_in_its_mouth():
    funnel = [(-9, -9), (9, -9), (9, 0), (0.8, 0), (9, 20), (-9, 20), (-0.8, 0), (-9, 0)]
    world = World(Polygon(funnel), gravity=(0, -100))
    world.add([(0, 5), (0, 10)], [1, 2], mass=[1, 100])
    assert run(world, 400).xy[0, 1] > 0.5
    assert speeds(world).max() < 0.05


def test_circles_wrap_and_collide_across_a_periodic_seam():
    world = World(Periodic(10, 10))
    world.add([(0.5, 5), (9.5, 5), (5, 9.9)], 1, velocity=[(0, 0), (0, 0), (0, 12)])
    assert run(world, 1).xy == approx(np.array([(1, 5), (9, 5), (5, 0.1)]), abs=0.001)
    assert world.contacts.pairs.tolist() == [[0, 1]]


def test_a_pin_stops_a_fast_ball_across_a_periodic_seam():
    world = World(Periodic(30, 30))
    world.add([(20, 5), (3, 5)], 1, velocity=[(5000, 0), (0, 0)], pinned=[1])
    assert run(world, 5).xy[0] == approx([1, 5], abs=0.11)


def test_pinned_circles_stay_put_until_they_are_freed():
    world = World(gravity=(0, -10))
    world.add([(0, 0), (1, 0), (0.5, 0.2)], 1, pinned=[0, 1], velocity=[(5, 5), (0, 0), (0, 0)])
    assert run(world, 100).xy[:2].tolist() == [[0, 0], [1, 0]]
    assert world.xy[2] == approx([0.5, 1.9365], abs=0.05)
    world.pinned[:] = False
    assert run(world, 100).xy[:, 1].max() < -5


def test_a_pinned_circle_may_be_larger_than_the_container():
    world = World(Box(-5, -5, 5, 5), gravity=(0, -10))
    world.add([(0, -1000), (0, 3)], [1000, 1], pinned=[0])
    assert run(world, 100).xy[:, 1] == approx([-1000, 1])


def test_a_new_container_takes_effect_at_the_next_step():
    world = World(Box(0, 0, 100, 100))
    world.add(lattice(25, 5, 15), 1)
    world.step(DT)
    world.within = Disk((0, 0), 20)
    assert (clearance(world.within, run(world, 1).xy) >= 1 - 1e-9).all()


@pytest.mark.parametrize(
    "container",
    [lambda top: Box(-2, -2, 24, top), lambda top: Polygon([(-2, -2), (24, -2), (24, top), (-2, top)])],
    ids=["box", "polygon"],
)
def test_a_deep_pile_stays_at_rest_while_its_container_changes_in_every_step(container):
    world = World(container(400), gravity=(0, -30))
    world.add(lattice(1000, 10, 2.1), np.random.default_rng(0).uniform(0.8, 1, 1000), friction=0.3)
    before = run(world, 500).xy.copy()
    for step in range(60):
        world.within = container(400 + step)
        world.step(DT)
    assert np.abs(world.xy - before).max() < 0.1


def test_of_a_stack_of_pins_the_largest_on_each_layer_stands_guard():
    world = World()
    world.add(np.zeros((300, 2)), np.linspace(1, 1.1, 300), layer=np.resize([1, 2], 300), pinned=True)
    world.add((9, 0), 1, pinned=True)
    pins = obstacles_of(world._roster.circles, world.ids, 0.0, (0.0, 0.0), Box(-20, -20, 20, 20).walls)
    assert sorted(pins.grid.order) == [298, 299, 300]
    shots = world.add([(-50, 0), (0, 50)], 0.1, velocity=[(1e5, 0), (0, -1e5)], mask=[1, 2])
    assert run(world, 3).xy[shots] == approx(np.array([(-1.2, 0), (0, 1.2)]), abs=0.02)


@pytest.mark.parametrize("within", [None, Periodic(900, 700), Polygon([(0, 0), (1900, 0), (0, 1900)])])
@pytest.mark.parametrize("gap", [0, 0.3])
def test_long_flights_among_pins_end_alike_whether_a_tree_or_the_grid_is_searched(within, gap, monkeypatch):
    def flown(cost):
        world, rng = World(within, gap=gap), np.random.default_rng(0)
        world.add(rng.uniform(0, 700, (700, 2)), np.minimum(0.2 + rng.pareto(1, 700) / 5, 60), pinned=True)
        world.add(rng.uniform(0, 700, (900, 2)), 0.1, velocity=rng.normal(0, 500 / DT, (900, 2)), restitution=0.5)
        monkeypatch.setattr(guard, "_TREE", cost)
        return run(world, 3)

    trees = []
    monkeypatch.setattr(guard, "with_tree", lambda pins: trees.append(pins) or with_tree(pins))
    monkeypatch.setattr(guard, "_TREE_PER_PIN", 0)
    by_grid = flown(10**15)
    assert not trees
    by_tree = flown(0)
    assert len(trees) == 1
    assert np.array_equal(by_tree.xy, by_grid.xy)
    assert np.array_equal(by_tree.velocity, by_grid.velocity)


@kernel
def along(tree, middle, half, reach, out):
    return boxes_along(tree, middle, half, reach, out)


@pytest.mark.parametrize("count", [1, 4, 5, 17, 300])
def test_a_tree_of_pins_finds_all_near_a_line_and_few_others(count):
    world, rng = World(), np.random.default_rng(count)
    world.add(rng.uniform(0, 100, (count, 2)), rng.uniform(0.1, 4, count), pinned=True)
    pins = with_tree(obstacles_of(world._roster.circles, world.ids, 0.0, (0.0, 0.0), Box(0, 0, 100, 100).walls))
    for start, end in rng.uniform(-20, 120, (100, 2, 2)):
        half = (end - start) / 2
        found = along(pins.tree, tuple(start + half), tuple(half), 2.0, pins.near)
        rows = pins.grid.order[pins.leaves[pins.near[:found]]]
        nearest = start + np.clip((world.xy - start) @ half / (half @ half), 0, 2)[:, None] * half
        distance = np.hypot(*(world.xy - nearest).T) / (world.r + 2)
        assert set(np.flatnonzero(distance < 1)) <= set(rows) <= set(np.flatnonzero(distance < 2.5))


@pytest.mark.parametrize("laps", [0.6, 0.9, 1, 1.1, 1.9, 7.3])
@pytest.mark.parametrize("start", [3, 30])
def test_a_fence_of_pins_round_a_periodic_plane_stops_a_shot_of_any_length(start, laps):
    world = World(Periodic(60, 60))
    shot = world.add((start, 30), 1, velocity=(-60 * laps / DT, 0))
    world.add(np.c_[np.zeros(150), np.arange(150) * 0.4], 0.2, pinned=True)
    assert 1.15 < run(world, 1)[shot].x < 4
