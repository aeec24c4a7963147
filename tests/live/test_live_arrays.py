import pickle

import numpy as np
import pytest
from live_oracle import DT, gas, pit, run, speeds
from pytest import approx

from jostle import Box, Particle, Periodic, World


def test_defaults():
    world = World()
    ids = world.add([(0, 0), (5, 0)], [1, 2])
    assert ids.tolist() == world.ids.tolist() == [0, 1]
    assert world.mass == approx([np.pi, 4 * np.pi])
    assert not (world.velocity.any() or world.restitution.any() or world.friction.any() or world.pinned.any())


def test_an_empty_world_steps():
    world = World()
    assert len(world.add([], 1)) == len(run(world, 2)) == len(world.contacts) == len(world.at((0, 0))) == 0
    world.remove([])
    world.remove(world.add((0, 0), 1))
    assert run(world, 2).xy.shape == (0, 2)
    assert world.raycast((0, 0), (1, 0)) is None


def test_both_kinds_of_write_take_effect_and_arrays_stay_valid():
    world = World()
    world.add([(0, 0), (9, 0)], 1)
    xy, velocity = run(world, 1).xy, world.velocity
    world.velocity = [(60, 0), (0, 60)]
    world.xy[1] = 100, 100
    world.step(DT)
    assert xy == approx(np.array([(1, 0), (100, 101)]))
    velocity[:] = 0
    world.r = 2
    assert run(world, 1).xy is xy
    assert xy == approx(np.array([(1, 0), (100, 101)]))
    assert world.r.tolist() == [2, 2]


def test_a_teleported_circle_collides_where_it_lands():
    world = run(gas(3000, None, speed=0), 3)
    world.xy[0] = world.xy[2000] + (0.1, 0)
    assert [0, 2000] in run(world, 1).contacts.pairs.tolist()


def test_the_callers_arrays_are_copied_whatever_their_form():
    world, xy = World(gravity=(0, 1)), np.asfortranarray(np.arange(20, dtype=np.float32).reshape(10, 2))[::2]
    xy.flags.writeable = False
    own = np.full((1, 2), 50.0)
    world.add(xy, np.ones(5, int))
    world.add(own, 1)
    assert run(world, 5).xy[:5, 0].tolist() == xy[:, 0].tolist()
    assert own.tolist() == [[50, 50]]


def test_ids_survive_adding_and_removing():
    world = World()
    first = world.add(np.c_[np.arange(5) * 10, np.zeros(5)], 1)
    kept = world[first[3]]
    world.remove([first[0], first[2], first[2]])
    later = world.add((99, 0), 1)
    assert run(world, 1).ids.tolist() == [1, 3, 4, 5]
    assert (kept.position, kept.row, later) == ((30, 0), 1, 5)
    assert world.rows([[5, 1]]).tolist() == [[3, 0]]
    assert [particle.id for particle in world] == [1, 3, 4, 5]
    assert 3 in world and 2 not in world and "three" not in world


def test_a_pile_at_rest_is_not_shaken_by_adding_and_removing():
    world = run(pit(600, 60), 500)
    for _ in range(30):
        world.remove(world.add((30, 500), 1))
        world.add((30, 900 + 3 * len(world)), 1, pinned=True)
        assert speeds(run(world, 1)).max() < 0.05


def test_a_particle_reads_and_writes_its_row():
    world = World()
    ball = world[world.add([(9, 9), (0, 0)], 1)[1]]
    assert isinstance(ball, Particle) and ball == world[1] and ball != world[0]
    ball.x += 2
    ball.velocity, ball.mass, ball.mask = (0, 60), 5, ~1
    assert run(world, 1).xy[1].tolist() == list(ball.position) == [2, 1]
    assert (world.mass[1], ball.radius, ball.pinned, ball.mask) == (5, 1, False, 0xFFFFFFFE)
    world.remove(ball)
    with pytest.raises(KeyError, match="id 1: it was removed"):
        _ = ball.position


def test_a_particle_follows_its_circle_as_rows_move_up():
    world = World()
    world.add([(0, 0), (5, 0), (9, 0)], 1)
    first, second, last = world
    world.remove(first)
    assert (second.x, last.x, last.row) == (5, 9, 1)
    with pytest.raises(KeyError, match="it was removed"):
        first.x = 1


def test_arrays_from_before_a_removal_keep_their_values():
    world = World()
    world.add(np.arange(80).reshape(40, 2), np.arange(1, 41), layer=np.arange(40), pinned=[39])
    xy = world.xy
    for id in world.ids[:-1]:
        world.remove(id)
    assert xy.ravel().tolist() == list(range(80))
    assert (world[39].position, world[39].radius, world[39].layer, world[39].pinned) == ((78, 79), 40, 39, True)


@pytest.mark.parametrize("flag", [0, 1, np.int64(0), np.uint8(1)])
def test_a_lone_0_or_1_for_pinned_is_a_flag_and_not_a_row(flag):
    world = World()
    world.add((0, 0), 1, pinned=flag)
    world.add([(5, 0), (9, 0)], 1, pinned=flag)
    assert world.pinned.tolist() == [flag] * 3
    world.pinned = 1 - flag
    assert world.pinned.tolist() == [not flag] * 3


def test_a_misspelt_attribute_is_an_error():
    with pytest.raises(AttributeError):
        World().velocities = 0


@pytest.mark.parametrize("dragging", [False, True])
@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("xy", np.nan, r"xy must be finite, but row 7 is \(nan, nan\)"),
        ("velocity", np.inf, "velocity must be finite, but row 7"),
        ("velocity", 1e100, "velocity must not carry .* row 7"),
        ("r", 0, "r must be positive, but row 7 is 0"),
        ("r", 36, "r must be at most 35 to fit in the container, but row 7"),
        ("mass", -1, "mass must be positive, but row 7 is -1"),
        ("mass", 1e-320, "mass must be at least"),
        ("restitution", 1.5, "restitution must be at most 1, but row 7"),
        ("friction", np.nan, "friction must be finite, but row 7"),
    ],
)
def test_a_bad_write_is_named_and_the_world_stays_as_it_was(name, value, message, dragging):
    world, twin = (run(gas(50, Box(0, 0, 70, 70), restitution=0.5), 10) for _ in range(2))
    for each in (world, twin) * dragging:
        each.drag(0, (30, 30))
    getattr(world, name)[7] = value
    with pytest.raises(ValueError, match=message):
        world.step(DT)
    getattr(world, name)[7] = getattr(twin, name)[7]
    assert world.xy.tobytes() == twin.xy.tobytes()
    assert run(world, 20).xy.tobytes() == run(twin, 20).xy.tobytes()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: w.step(0), "dt must be positive"),
        (lambda w: w.step(-1), "dt must be positive"),
        (lambda w: w.step(np.nan), "dt must be finite"),
        (lambda w: w.step(1e-200), "dt must be at least"),
        (lambda w: w.add([(0, 0)], 0), "r must be positive"),
        (lambda w: w.add([(0, 0), (np.nan, 0)], 1), "xy must be finite, but row 1"),
        (lambda w: w.add([(0, 0)], [1, 2]), "r must be one number or 1"),
        (lambda w: w.add([(0, 0)] * 3, 1, velocity=[(0, 0)] * 2), "velocity must be .* 3 rows"),
        (lambda w: w.add((0, 0), 1, restitution=2), "restitution must be at most 1"),
        (lambda w: w.add((0, 0), 1, layer=0.5), "layer must be whole numbers"),
        (lambda w: w.add((0, 0), 20), "two of the largest diameters"),
        (lambda w: w.remove([0, 9]), "no circle has id 9: it was never added"),
        (lambda w: w.remove([True, False]), "booleans, not ids"),
        (lambda w: w.drag(-1, (0, 0)), "no circle has id -1"),
        (lambda w: w.drag(0, (0, np.nan)), "target must be finite"),
        (lambda w: w.release(2), "no circle has id 2"),
        (lambda w: w[0.5], "an id is one whole number"),
        (lambda w: w.at((1, 2, 3)), r"point must be \(x, y\)"),
        (lambda w: w.near((0, 0), -1), "distance must not be negative"),
        (lambda w: w.raycast((0, 0), (0, 0)), "direction must not be"),
        (lambda w: setattr(w, "xy", np.zeros((3, 2))), r"xy takes numbers of shape \(2, 2\)"),
        (lambda w: setattr(w, "mass", None), "mass takes numbers"),
        (lambda w: setattr(w, "gravity", 9.8), r"gravity must be \(x, y\)"),
        (lambda w: setattr(w, "damping", -1), "damping must not be negative"),
        (lambda w: setattr(w, "within", (0, 0, 1, 1)), "within must be a Box"),
        (lambda w: w.ids.fill(0), "read-only"),
    ],
)
def test_a_bad_call_is_named_and_changes_nothing(call, message):
    world = World(Periodic(50, 50))
    world.add([(0, 0), (1, 0)], 1)
    before = pickle.dumps(world)
    with pytest.raises(ValueError, match=message):
        call(world)
    assert pickle.dumps(world) == before
