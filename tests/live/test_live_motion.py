import numpy as np
import pytest
from live_oracle import DT, depths, energy, gas, lattice, pit, run, speeds
from pytest import approx

from jostle import Box, Periodic, World


def test_an_overlapping_pair_parts_gains_no_speed_and_does_not_drift():
    world = World()
    world.add([(0, 0), (1, 0)], 1)
    parted = run(world, 1).xy.copy()
    assert parted == approx(np.array([(-0.5, 0), (1.5, 0)]), abs=0.001)
    assert parted[1, 0] - parted[0, 0] >= 2
    assert (run(world, 100).xy == parted).all()
    assert not world.velocity.any()


def test_the_lighter_circle_gives_way():
    world = World()
    world.add([(0, 0), (1, 0)], 1, mass=[1, 99])
    assert run(world, 1).xy[:, 0] == approx([-0.99, 1.01], abs=0.002)


@pytest.mark.parametrize("spread", [0, 1e-9, 5, 20])
def test_a_crowd_at_rest_clears_every_overlap_without_gaining_speed(spread):
    world, rng = World(), np.random.default_rng(0)
    world.add(rng.uniform(0, spread, (300, 2)), rng.uniform(0.5, 1.5, 300))
    for _ in range(200):
        world.step(DT)
        assert not world.velocity.any()
    assert depths(world).max() <= 0
    assert np.hypot(*(world.xy - spread / 2).T).max() < 2 * np.sqrt(np.sum(world.r**2))


def test_a_free_circle_follows_gravity_and_damping():
    falling, coasting = World(gravity=(0, -10)), World(damping=2)
    for world in falling, coasting:
        world.add((0, 0), 1, velocity=(3, 0))
        run(world, 60)
    assert falling.velocity[0] == approx([3, -10])
    assert falling.xy[0] == approx([3, -5], rel=0.02)
    assert coasting.velocity[0] == approx([3 * np.exp(-2), 0])


@pytest.mark.parametrize("speed", [0.01, 3, 500])
@pytest.mark.parametrize("restitution", [0, 0.5, 1])
def test_equal_balls_head_on_rebound_by_the_larger_restitution(speed, restitution):
    world = World()
    start = 1 + speed * 0.21
    world.add([(-start, 0), (start, 0)], 1, velocity=[(speed, 0), (-speed, 0)], restitution=[restitution, 0])
    assert run(world, 30).velocity[:, 0] == approx([-speed * restitution, speed * restitution], abs=1e-6 * speed)


@pytest.mark.parametrize("restitution", [0, 1])
def test_a_near_miss_is_not_deflected(restitution):
    world = World()
    world.add([(-20, 2.01), (0, 0)], 1, velocity=[(500, 0), (0, 0)], restitution=restitution)
    assert run(world, 10).velocity.tolist() == [[500, 0], [0, 0]]


@pytest.mark.parametrize("space", [0, 0.3, 3])
def test_a_fast_ball_passes_its_speed_down_a_row(space):
    world = World()
    world.add(np.c_[np.arange(6) * (2 + space), np.zeros(6)], 1, restitution=1)
    world.add((-10, 0), 1, velocity=(900, 0), restitution=1)
    assert run(world, 5).velocity[:, 0] == approx([0, 0, 0, 0, 0, 900, 0], abs=1e-3)


@pytest.mark.parametrize("restitution", [0.5, 0.8, 1])
def test_a_dropped_ball_rises_by_the_square_of_its_restitution(restitution):
    world = World(Box(-5, 0, 5, np.inf), gravity=(0, -10))
    ball = world[world.add((0, 10.5), 0.5, restitution=restitution)]
    heights = np.array([run(world, 1) and ball.y - 0.5 for _ in range(200)])
    assert heights[90:].max() == approx(10 * restitution**2, rel=0.01)


def test_a_bouncy_ball_comes_to_rest():
    world = World(Box(-5, 0, 5, np.inf), gravity=(0, -10))
    world.add((0, 3), 0.5, restitution=0.7)
    assert speeds(run(world, 600))[0] < 1e-6
    assert world.xy[0, 1] == approx(0.5)


@pytest.mark.parametrize("within", [Box(0, 0, 70, 70), Periodic(70, 70)])
def test_an_elastic_gas_keeps_its_energy(within):
    world = gas(300, within, restitution=1)
    before = energy(world)
    assert energy(run(world, 600)) == approx(before, rel=1e-4)
    assert depths(world).max() < 0.1


@pytest.mark.parametrize("within", [None, Periodic(70, 70)])
@pytest.mark.parametrize(("restitution", "friction"), [(0, 0), (0.6, 0.5), (1, 0)])
def test_momentum_is_kept_and_energy_never_made(within, restitution, friction):
    world = gas(300, within, restitution=restitution, friction=friction)
    world.mass = 10 ** np.random.default_rng(1).uniform(-1, 1, 300)
    momentum, before = world.mass @ world.velocity, energy(world)
    assert world.mass @ run(world, 200).velocity == approx(momentum, abs=1e-8)
    assert energy(world) <= before * (1 + 1e-6)


@pytest.mark.parametrize("restitution", [0, 1])
@pytest.mark.parametrize("seed", range(3))
def test_a_crush_of_heavy_and_light_makes_no_energy_in_any_step(restitution, seed):
    world, rng = World(Box(0, 0, 20, 20)), np.random.default_rng(seed)
    xy, mass = rng.uniform(0, 20, (120, 2)), 10 ** rng.uniform(0, 5, 120)
    world.add(xy, 1, velocity=rng.normal(0, 1e4, (120, 2)), mass=mass, restitution=restitution)
    for dt in rng.choice([1e-4, DT], 20):
        before = energy(world)
        assert energy(run(world, 1, dt)) <= before * 1.0001


@pytest.mark.parametrize("gravity", [10, 100, 1000])
@pytest.mark.parametrize("light", [10, 1])
def test_a_heavy_circle_rests_on_a_light_one(gravity, light):
    world = World(Box(0, 0, 2, np.inf), gravity=(0, -gravity))
    world.add([(1, 1), (1, 3)], 1, mass=[light, 1000])
    assert min(run(world, 1).xy[1, 1] for _ in range(300)) > 2.8
    assert speeds(world).max() < 1e-3 * gravity


@pytest.mark.parametrize("gravity", [100, 500])
def test_a_heavy_circle_rests_on_a_light_one_beside_a_large_pile(gravity):
    world = pit(5000, 400)
    world.within, world.gravity = Box(-900, 0, 400, np.inf), (0, -gravity)
    run(world, 50)
    _, heavy = world.add([(-800, 1), (-800, 3)], 1, mass=[1, 1000])
    assert min(run(world, 1)[heavy].y for _ in range(60)) > 2.8


@pytest.mark.parametrize("scale", [1e-6, 0.01, 1, 100])
def test_a_deep_pit_comes_to_rest_in_any_units(scale):
    world = run(pit(1000, 40, scale), 900)
    assert speeds(world).max() < 0.1 * scale
    assert depths(world).max() < 0.1
    assert world.xy[:, 1].max() / scale == approx(98, rel=0.03)


def test_a_power_of_two_in_the_units_changes_no_bit():
    small, large = run(pit(300, 30), 100), run(pit(300, 30, 128), 100)
    assert (small.xy * 128 == large.xy).all()


@pytest.mark.parametrize(("count", "width"), [(300, 10), (1000, 40)])
def test_a_deep_pit_comes_to_rest_under_a_force_as_under_gravity(count, width):
    world = pit(count, width)
    world.gravity = 0, 0
    for _ in range(900):
        world.velocity[:, 1] -= 100 * DT
        world.step(DT)
    assert speeds(world).max() < 0.1
    assert depths(world).max() < 0.1


def test_a_pile_rests_though_dt_varies():
    world = pit(600, 40)
    for dt in np.random.default_rng(0).uniform(1 / 240, 1 / 20, 700):
        world.step(dt)
    assert speeds(world).max() < 0.05
    assert depths(world).max() < 0.1


def test_friction_slows_a_sliding_ball_by_coulombs_law():
    world = World(Box(-np.inf, 0, np.inf, np.inf), gravity=(0, -10))
    world.add((0, 1), 1, velocity=(10, 0), friction=0.5)
    assert run(world, 60).velocity[0, 0] == approx(5, rel=0.01)
    assert run(world, 120).xy[0, 0] == approx(10, rel=0.01)


@pytest.mark.parametrize(("friction", "holds"), [(0.55, True), (0.45, False)])
def test_friction_holds_a_ball_on_a_slope_that_is_not_too_steep(friction, holds):
    world = World(Box(-np.inf, 0, np.inf, np.inf), gravity=(5, -10))
    world.add((0, 1), 1, friction=friction)
    assert (abs(run(world, 120).xy[0, 0]) < 1e-4) == holds


def test_a_poured_heap_keeps_its_slope():
    world, rng = World(Box(-np.inf, 0, np.inf, np.inf), gravity=(0, -100)), np.random.default_rng(0)
    for _ in range(130):
        world.add(
            np.c_[np.array([-3, 0, 3]) + rng.uniform(-0.2, 0.2, 3), [35] * 3],
            rng.uniform(0.8, 1.2, 3),
            friction=0.6,
            velocity=(0, -15),
        )
        run(world, 10)
    heap = run(world, 200).xy.copy()
    assert heap[:, 1].max() > 15
    assert np.abs(run(world, 600).xy - heap).max() < 0.05


def test_a_stack_dropped_into_a_swarm_flings_nothing_out():
    world = World()
    world.add(lattice(5000, 70, 2.1, origin=(-73, -75)), 1)
    for step in range(260):
        if step == 150:
            rim = np.hypot(*world.xy.T).max()
            world.add(np.zeros((500, 2)), 1)
        before = world.xy.copy()
        world.velocity = -20 * world.xy / np.maximum(np.hypot(*world.xy.T), 1e-9)[:, None]
        world.step(DT)
        assert np.percentile(speeds(world), 99.9) < 60
        assert np.hypot(*(world.xy - before).T).max() < 5
        assert step < 150 or np.hypot(*world.xy.T).max() < rim + 4  # 500 more circles widen it by 3.6
    assert depths(world).max() < 0.4


def test_growing_circles_make_room_without_gaining_speed():
    world = World()
    world.add(lattice(100, 10, 2.2), 1)
    for _ in range(50):
        world.r[::3] *= 1.02
        world.step(DT)
    assert depths(run(world, 30)).max() <= 0
    assert not world.velocity.any()
    assert world.mass == approx(np.full(100, np.pi))


def test_dust_leaves_a_giant():
    world = World()
    world.add([(0, 0), (500, 0)], [1000, 0.01])
    assert run(world, 3).xy[:, 0] == approx([0, 1000.01], abs=1e-3)


def test_a_gap_is_kept_between_circles_and_not_at_walls():
    world = World(Box(0, 0, 2, np.inf), gravity=(0, -10), gap=0.5)
    world.add([(1, 2), (1, 6)], 1)
    assert run(world, 200).xy[:, 1] == approx([1, 3.5], abs=0.01)


@pytest.mark.parametrize("restitution", [0, 1])
@pytest.mark.parametrize(("masks", "collide"), [((2, 1), True), ((2, ~1), False), ((1, 1), False), ((0, 0), False)])
def test_circles_collide_only_if_each_is_in_the_others_mask(masks, collide, restitution):
    world = World(Box(-20, -5, 20, 5))
    world.add(
        [(-5, 0), (0, 0)], 1, velocity=[(30, 0), (0, 0)], pinned=[1], layer=[1, 2], mask=masks, restitution=restitution
    )
    assert (run(world, 30).xy[0, 0] < 0) == collide
    assert abs(run(world, 100).xy[0, 0]) <= 19
