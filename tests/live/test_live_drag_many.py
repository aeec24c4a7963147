import numpy as np
import pytest
from live_oracle import DT, depths, lattice, offsets, run
from pytest import approx

from jostle import Box, Periodic, World, separate

TURN = np.linspace(0, 2 * np.pi, 25, endpoint=False)
SHAPES = {  # of circles with radius 1 that all but touch
    "paddle": np.c_[2.001 * np.arange(-5.5, 6), np.zeros(12)],
    "block": 2.001 * np.column_stack(np.divmod(np.arange(36), 6)) - 5,
    "ring": 7.98 * np.c_[np.cos(TURN), np.sin(TURN)],
}


def among_balls(shape, centre, within, balls, r=1.0):
    """A world that starts with the shape's circles, and the shape in the random order that they have there."""
    rng = np.random.default_rng(balls)
    shape, world = rng.permutation(SHAPES[shape]), World(within)
    xy = np.r_[shape + centre, rng.uniform(0, 50, (balls, 2))]
    radii = np.r_[np.ones(len(shape)), r * rng.uniform(0.8, 1.2, balls)]
    world.add(separate(xy, radii, pinned=np.arange(len(shape)), within=within).xy, radii)
    return world, shape


def carry(world, targets):
    """Returns how far the worst of the first circles ends from its target."""
    for id, target in enumerate(targets):
        world.drag(id, target)
    world.step(DT)
    return np.hypot(*np.diagonal(offsets(world, targets))).max()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("way", [(0.3, 0), (-2, 3), (500, -70)])
def test_circles_that_are_dragged_together_keep_their_shape(shape, way):
    world, shape = among_balls(shape, (0, 0), None, 0)
    assert max(carry(world, shape + np.multiply(way, step)) for step in (1, 2, 1)) < 1e-9


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("balls", [0, 200, 480])
@pytest.mark.parametrize(("within", "centre"), [(Box(0, 0, 50, 50), 25), (Periodic(50, 50), 0)])
def test_a_shape_can_be_turned_and_moved_through_a_crowd(shape, balls, within, centre):
    world, shape = among_balls(shape, centre, within, balls)
    for step in range(1, 9):
        turned = (shape @ (1, 1j)) * np.exp(0.04j * step) + 0.5 * step
        assert carry(world, np.c_[turned.real, turned.imag] + centre) < 0.1
    assert depths(world).max() < 0.1
    assert not world.velocity.any()


@pytest.mark.parametrize("balls", [1500, 3500])
def test_nothing_slips_through_a_ring_that_is_dragged(balls):
    world, shape = among_balls("ring", 25, Box(0, 0, 50, 50), balls, 0.3)
    inside = np.hypot(*(world.xy[25:] - 25).T) < 8
    for x in 27, 29, 27, 25:
        carry(world, shape + np.array([x, 25]))
    assert (np.hypot(*(world.xy[25:] - 25).T) < 8).tolist() == inside.tolist()


def test_a_snake_follows_its_head_whichever_end_is_dragged_first():
    for order in np.arange(30), np.arange(30)[::-1]:
        world = World()
        world.add(np.c_[2.2 * order, np.zeros(30)], 1)
        assert carry(world, np.c_[2.2 * order + 2.2, np.zeros(30)]) < 1e-9


def test_a_wall_stops_a_row_that_is_dragged_into_it():
    world = World(Box(0, 0, 20, 2))
    world.add(np.c_[[1, 5, 3], np.ones(3)], 1)
    carry(world, world.xy + np.array([18, 0]))
    assert run(world, 2).xy[:, 0] == approx([15, 19, 17], abs=0.02)


def test_a_rammer_in_a_crowd_does_not_carry_off_a_circle_that_is_dragged_slowly():
    world = World()
    world.add([(0, 0), (0, -7)], [1, 3])
    crowd = lattice(900, 30, 2, origin=(-30, -30))
    world.add(crowd[(np.hypot(*crowd.T) > 2) & (np.hypot(*(crowd - (0, -7)).T) > 4)], 1)
    world.drag(1, (0, 3))
    assert carry(world, [(0.02, 0)]) < 0.1


@pytest.mark.parametrize("count", [2, 200])
def test_a_dragged_circle_guards_the_place_that_it_went_to(count):
    """Each gate arrives first, and then a giant presses a speck against it."""
    world = World()
    gates = np.c_[np.zeros(count), 50.0 * np.arange(count)]
    world.add(gates - np.array([0, 20]), 0.2)
    world.add(gates - np.array([20, 0]), 7)
    specks = world.add(gates - np.array([3, 0]), 0.05)
    carry(world, np.r_[gates, gates])
    assert (world.xy[specks, 0] < 0.3).all()


def test_each_of_many_drags_reports_what_it_brushed():
    world, lanes = World(), 10.0 * np.arange(40)
    world.add(np.c_[np.repeat([-9, 0], 40), np.r_[lanes, lanes + 1]], 1)
    carry(world, np.c_[np.full(40, 9), lanes])
    assert world.contacts.pairs.tolist() == [[id, id + 40] for id in range(40)]
