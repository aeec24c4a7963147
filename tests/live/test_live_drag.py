import subprocess
import sys

import numpy as np
import pytest
from live_oracle import DT, clearance, depths, lattice, pit, run, speeds
from pytest import approx
from test_live_walls import ROOMS

from jostle import Box, Disk, Periodic, Polygon, World, pack, separate
from jostle._live.stepper import Stepper


@pytest.mark.parametrize("balls", [1, 3, 40])
def test_a_jam_against_a_wall_stops_a_drag(balls):
    end = 8 + 2 * balls
    world = World(Box(0, 0, end, 2))
    world.add(np.c_[np.r_[2, 5 + 2 * np.arange(balls)], np.ones(balls + 1)], 1)
    world.drag(0, (end + 10, 1))
    for steps in 1 if balls < 10 else 10, 50:
        assert run(world, steps).xy[:, 0] == approx(7 + 2 * np.arange(balls + 1), abs=0.01 * balls)
        assert not world.velocity.any()


def test_a_jam_stops_a_piston_much_larger_than_the_balls():
    world, rng = World(Box(0, 0, 100, 10.2)), np.random.default_rng(0)
    xy, r = np.r_[[(5, 5.1)], rng.uniform((11, 0), (100, 10), (200, 2))], np.r_[5, rng.uniform(0.8, 1.2, 200)]
    world.add(separate(xy, r, within=world.within).xy, r)
    world.drag(0, (95, 5.1))
    solid = np.pi * np.sum(r[1:] ** 2) / 10.2  # the length of tube that the balls would fill with no gaps
    assert 15 < run(world, 100)[0].x < 100 - solid - 4
    assert world.xy[1:, 0].min() > world[0].x


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("within", [None, Box(0, 0, 90, 90), Periodic(90, 90), Polygon([(0, 0), (199, 0), (0, 199)])])
def test_a_flick_through_a_loose_crowd_arrives_and_clears_its_way(within, seed):
    world, rng = World(within, gap=seed % 2 * 0.2), np.random.default_rng(seed)
    r = np.r_[rng.uniform(0.5, 3), rng.uniform(0.5, 1.5, 900)]
    world.add(separate(rng.uniform(0, 90, (901, 2)), r, gap=world.gap, within=within).xy, r)
    world.drag(0, (10, 10))
    before = run(world, 2).xy.copy()
    world.drag(0, (50, 40))
    assert run(world, 1)[0].position == (50, 40)
    assert depths(world).max() < 0.02
    along = np.clip((before - (10, 10)) @ (0.8, 0.6), 0, 50)
    aside = np.hypot(*(before - (10, 10) - np.outer(along, (0.8, 0.6))).T) - r - r[0]
    shoved = np.hypot(*(world.xy - before).T) > 0.01
    assert shoved[aside < -0.5].all()
    assert shoved[aside > 25].mean() < 0.05


@pytest.mark.parametrize("fence", ["pins", "wall"])
def test_a_giant_shoves_no_speck_through_a_thin_fence(fence):
    world = World(ROOMS if fence == "wall" else None)
    specks = world.add(np.c_[np.full(5, -4.0), np.arange(5) - 2.0], 0.1)
    if fence == "pins":
        world.add(np.c_[np.zeros(401), np.linspace(-20, 20, 401)], 0.1, pinned=True)
    world.drag(world.add((-12, 0), 7), (10, 0))
    assert run(world, 5).xy[[*specks, -1], 0].max() < 0


@pytest.mark.parametrize("seed", range(3))
def test_a_spoon_forces_nothing_out_of_a_pen_of_pins(seed):
    world, r, turn = World(), np.r_[9, np.full(1500, 0.5)], np.linspace(0, 2 * np.pi, 500, endpoint=False)
    inside = world.add(pack(r, within=Disk((0, 0), 29.8)).xy, r)
    world.add(30 * np.c_[np.cos(turn), np.sin(turn)], 0.2, pinned=True)
    for target in np.random.default_rng(seed).normal(0, 35, (6, 2)):
        world.drag(0, target)
        assert np.hypot(*run(world, 1).xy[inside].T).max() < 30


def test_a_drag_shoves_inside_a_giant_on_another_layer():
    world = World()
    world.add(lattice(400, 20, 4, origin=(-40, 20)), 1)  # so many that the giant is filed apart from them
    held, ball, _ = world.add([(-5, 0), (0, 0), (0, 0)], [1, 1, 500], layer=[1, 1, 2], mask=[1, 1, 2])
    world.drag(held, (5, 0))
    assert run(world, 1)[ball].position == approx((7, 0), abs=0.01)


@pytest.mark.parametrize("far", [10, 1e6])
@pytest.mark.parametrize("mass", [1, 1e6])
def test_a_ball_in_the_path_is_shoved_and_not_batted(far, mass):
    world = World()
    held, ball = world.add([(-far, 0), (0, 0.5)], 1, mass=[1, mass], restitution=1)
    world.drag(held, (far, 0))
    world.step(DT)
    assert world[held].position == (far, 0)
    assert 1.5 < world[ball].y < 2.5
    assert world.contacts.began.tolist() == [[held, ball]]
    shoved = world.xy.copy()
    assert (run(world, 30).xy == shoved).all()
    assert not world.velocity.any()


def test_a_ball_dead_ahead_is_carried_along():
    world = World()
    world.add([(0, 0), (3, 0)], 1)
    world.drag(0, (20, 0))
    assert run(world, 1).xy == approx(np.array([(20, 0), (22, 0)]), abs=0.01)


def test_a_pin_stops_a_drag_and_is_reported():
    world = World()
    world.add([(-10, 0), (0, 0)], 1, pinned=[1])
    world.drag(0, (10, 0))
    assert run(world, 5).xy == approx(np.array([(-2, 0), (0, 0)]), abs=0.01)
    assert world.contacts.pairs.tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("within", "target", "end"),
    [
        (Box(-20, -20, 0, 20), (500, 7), (-1, 7)),
        (Disk((0, 0), 20), (0, 500), (0, 19)),
        (ROOMS, (10, 7), (-1, 7)),
        (Periodic(40, 40), (45, 0), (5, 0)),
    ],
)
def test_a_drag_ends_as_near_its_target_as_the_walls_allow(within, target, end):
    world = World(within)
    world.drag(world.add((-10, 0), 1), target)
    assert run(world, 30).xy[0] == approx(end, abs=0.1)


def test_a_drag_forces_nothing_through_a_wall():
    world, rng = World(ROOMS), np.random.default_rng(0)
    world.add(lattice(140, 8, 2.1, origin=(-19.5, -19.5)), 1)
    held = world.add((-10, 17), 2.5)
    for target in rng.uniform(-25, 25, (40, 2)):
        world.drag(held, target)
        assert run(world, 1).xy[:, 0].max() < 0
        assert (clearance(ROOMS, world.xy) > 0.9 * world.r).all()
        assert depths(world).max() < 0.4
        assert not world.velocity.any()


def test_a_spoon_crosses_a_pile():
    world = run(pit(2000, 120), 200)
    spoon = world.add((10, 80), 6)
    for target in np.r_[np.linspace((10, 80), (10, 25), 20), np.linspace((10, 25), (110, 25), 25)]:
        world.drag(spoon, target)
        world.step(DT)
    assert world[spoon].position == approx((110, 25), abs=1)
    assert depths(run(world, 10)).max() < 0.3


def test_a_drag_in_a_large_world_clears_its_way_and_leaves_the_rest():
    world = World()
    world.add(lattice(16_000, 160, 2.4), 1)
    spoon, before = world.add((-10, 120), 4), world.xy.copy()
    for x in range(-5, 60, 5):
        world.drag(spoon, (x, 120))
        assert run(world, 1)[spoon].position == (x, 120)
        assert world.near((x, 120), 3.5).tolist() == [spoon]
    far = np.hypot(*(before - (30, 120)).T) > 90
    assert (world.xy[far] == before[far]).all()


@pytest.mark.parametrize("r", [np.ones(5000), np.geomspace(1, 100, 5000)], ids=["equal", "nested"])
def test_a_drag_in_a_stack_works_on_a_sample_of_it(r, monkeypatch):
    world, parties, step = World(), [], Stepper.step
    world.add(np.zeros((len(r), 2)), r)
    world.drag(0, (5, 0))
    monkeypatch.setattr(Stepper, "step", lambda *given: parties.append(len(given[2])) or step(*given))
    assert run(world, 1)[0].x > 0
    assert max(parties[:-1]) < len(r) / 2


def test_a_drag_finds_a_ball_under_a_stack_on_another_layer():
    world = World()
    held, ball = world.add([(0, 0), (5, 0)], 1, mask=1)
    world.add(np.full((2000, 2), (5, 0)), 3, layer=2, mask=0)
    world.drag(held, (9, 0))
    assert run(world, 1)[ball].position == approx((11, 0), abs=0.05)


def test_a_held_circle_carries_weight_and_falls_when_released():
    world = World(gravity=(0, -10))
    world.add([(0, 0), (0, 2)], 1, mass=[1, 1000])
    world.drag(0, (0, 0))
    assert run(world, 60).xy[:, 1] == approx([0, 2], abs=0.01)
    world.release(0)
    assert speeds(run(world, 60)) == approx([10, 10], rel=0.01)


def test_two_held_circles_stop_each_other():
    world = World()
    for id, target in zip(world.add([(-5, 0), (5, 0)], 1), [(0, 0), (-5, 0)], strict=True):
        world.drag(id, target)
    assert run(world, 3).xy[:, 0] == approx([0, 2], abs=0.01)


def test_a_pinned_circle_can_be_dragged_and_stays_pinned():
    world = World(gravity=(0, -10))
    world.drag(world.add((0, 0), 1, pinned=True), (5, 5))
    run(world, 1).release(0)
    assert run(world, 10).xy.tolist() == [[5, 5]]


def test_a_drag_passes_through_other_layers_and_ends_with_its_circle():
    world = World()
    world.add([(-5, 0), (0, 0)], 1, layer=[1, 2], mask=[1, 3])
    world.drag(0, (5, 0))
    assert run(world, 1).xy.tolist() == [[5, 0], [0, 0]]
    world.remove(0)
    assert run(world, 1).xy.tolist() == [[0, 0]]


def test_one_small_drag_loads_all_the_kernels_that_a_dense_crowd_needs():
    script = """
import numpy as np, jostle, jostle._jit
small, dense = jostle.World(), jostle.World()
small.add([(0, 0), (3, 0), (9, 9)], 1, pinned=[2])
small.drag(0, (2, 0))
small.step(1)
jostle._jit.aside = None  # every compile goes through it
dense.add(2.0 * np.column_stack(np.divmod(np.arange(400), 20)), 1)
dense.drag(210, (26, 21))
dense.step(1)
print(dense[210].position)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "(26.0, 21.0)\n"
