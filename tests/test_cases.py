"""Small inputs whose right answers are known."""

import math
import pickle

import numpy as np
import pytest
from oracle import cost, overlapping_pairs, separated

import jostle
from jostle import Box, Disk, DoesNotFit, Periodic, Polygon

efforts = pytest.mark.parametrize("effort", ["fast", "best"])


def assert_near(actual, expected, tolerance):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


def test_the_rule_on_two_circles():
    xy, parted = [(300, 420), (320, 450)], [(282.265, 393.397), (337.735, 476.603)]
    assert_near(jostle.overlaps(xy, 50).depth, [63.944], 1e-3)
    assert_near(jostle.push(xy, 50), parted, 1e-3)
    assert_near(separated(xy, 50).xy, parted, 1e-3)


@efforts
def test_a_bystander_stays(effort):
    layout = separated([(0, 0), (1, 0), (10, 10)], 1, effort=effort)
    assert_near(layout.xy[:2], [(-0.5, 0), (1.5, 0)], 1e-9)
    assert layout.xy[2].tolist() == [10, 10]


def test_touching_is_not_overlapping():
    xy = [[0, 0], [2, 0]]
    assert len(jostle.overlaps(xy, 1)) == 0
    assert separated(xy, 1).xy.tolist() == jostle.push(xy, 1).tolist() == xy


@efforts
def test_the_lighter_circle_moves_farther(effort):
    xy, parted = [(0, 0), (1, 0)], [(-0.99, 0), (1.01, 0)]
    assert_near(separated(xy, 1, mass=[1, 99], effort=effort).xy, parted, 1e-9)
    assert_near(jostle.push(xy, 1, mass=[1, 99]), parted, 1e-9)


@pytest.mark.parametrize(("effort", "allowed"), [("fast", 1.25), ("best", 1.02)])
@pytest.mark.parametrize(
    ("xy", "least"), [([(-0.1, 0), (0, 0), (0.1, 0)], 3.62), ([(0, 0)] * 3, 4), ([(5, 5)] * 7, 24)]
)
def test_lines_and_stacks_open_in_two_dimensions(xy, least, effort, allowed):
    assert cost(separated(xy, 1, effort=effort)) <= least * allowed


def test_circles_on_one_spot_have_a_direction():
    found = jostle.overlaps([(3, 3), (3, 3), (9, 9)], 1)
    assert found.pairs.tolist() == [[0, 1]]
    assert math.hypot(*found.direction[0]) == pytest.approx(1)


def test_only_the_circles_in_trouble_move():
    xy = [*((5 * i, 5 * j) for i in range(10) for j in range(10)), (0.5, 0)]
    moved = separated(xy, 1).moved
    assert moved.nonzero()[0].tolist() == [0, 100]
    assert_near(moved[[0, 100]], 0.75, 1e-9)


def test_a_speck_leaves_a_giant():
    layout = separated([(0, 0), (500, 0)], [1000, 0.01])
    assert layout.xy[1, 0] == pytest.approx(1000.01, abs=1e-7)
    assert layout.moved[0] == pytest.approx(5e-8, rel=1e-3)


@efforts
@pytest.mark.parametrize(
    ("xy", "r", "place", "tolerance"),
    [
        ([(0, 0), (1, 0)], [5, 1], (6, 0), 1e-9),
        ([(-1.5, 0), (1.5, 0), (0, 0.1)], 1, (0, 1.3229), 0.01),
        ([(0, 0), (1, 0), (0.5, 0.2)], 1, (0.5, 1.9365), 0.01),
    ],
)
def test_a_free_circle_leaves_pinned_ones(xy, r, place, tolerance, effort):
    assert_near(separated(xy, r, pinned=list(range(len(xy) - 1)), effort=effort).xy[-1], place, tolerance)


@efforts
def test_nothing_one_circle_and_points(effort):
    assert separated([], 1, effort=effort).xy.shape == jostle.push([], 1).shape == (0, 2)
    assert jostle.overlaps([], []).pairs.shape == (0, 2)
    assert separated([(1, 2)], 3, effort=effort).xy.tolist() == [[1, 2]]
    assert separated([(1, 2), (1, 2)], 0, effort=effort).moved.tolist() == [0, 0]
    assert_near(separated([(0, 0), (0.5, 0)], [1, 0], effort=effort).xy, [(0, 0), (1, 0)], 1e-9)
    assert_near(separated([(0, 0), (0.5, 0)], 0, gap=1, effort=effort).xy, [(-0.25, 0), (0.75, 0)], 1e-9)


@efforts
@pytest.mark.parametrize("along", [None, "x"])
def test_a_row_in_a_corridor_keeps_its_order(effort, along):
    layout = separated([(1, 1), (1.5, 1), (2, 1)], 1, within=Box(0, 0, 10, 2), effort=effort, along=along)
    assert_near(layout.xy, [(1, 1), (3, 1), (5, 1)], 0.01)


def test_a_circle_enters_a_concave_polygon_at_the_nearest_place():
    shape = Polygon([(0, 0), (6, 0), (6, 2), (2, 2), (2, 6), (0, 6)])
    assert_near(separated([(3, 2.5)], 0.5, within=shape).xy, [(3, 1.5)], 0.005)


def test_five_circles_do_not_fit_where_four_do():
    xy, box = np.random.default_rng(0).uniform(0, 4, (5, 2)), Box(0, 0, 4, 4)
    assert sorted(separated(xy[:4], 1, within=box).xy.tolist()) == [[1, 1], [1, 3], [3, 1], [3, 3]]
    with pytest.raises(DoesNotFit, match=r"impossible.*98\.2%.*shrink=True") as caught:
        jostle.separate(xy, 1, within=box)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (str(error), error.impossible, error.layout.xy.shape) == (str(caught.value), True, (5, 2))
    assert separated(xy, 1, within=box, shrink=True, effort="best").scale == pytest.approx(0.828, abs=0.001)


def test_a_fit_that_is_only_not_found_says_so():
    with pytest.raises(DoesNotFit, match=r"no fit was found.*effort") as caught:
        jostle.separate([(0, 0), (0, 1), (1, 0)], 1, within=Disk((0, 0), 2.1))
    assert not caught.value.impossible


def test_circles_meet_across_a_periodic_seam():
    xy, box = [(0.5, 5), (9.5, 5)], Periodic(10, 10)
    found = jostle.overlaps(xy, 1, within=box)
    assert (found.pairs.tolist(), found.depth.tolist(), found.direction.tolist()) == ([[0, 1]], [1], [[-1, 0]])
    assert_near(separated(xy, 1, within=box).xy, [(1, 5), (9, 5)], 1e-9)
    assert_near(jostle.push(xy, 1, within=box), [(1, 5), (9, 5)], 1e-9)


def test_a_dense_mixture_packs_with_its_radii_unchanged():
    r, box = np.repeat([1, 1.4], 100), Periodic(34.1, 34.1)
    layout = jostle.pack(r, within=box)
    assert np.array_equal(layout.r, r)
    assert len(overlapping_pairs(layout.xy, r, within=box)) == 0


def test_a_swarm_keeps_its_values():
    y = np.random.default_rng(0).integers(0, 6, 60)
    layout = separated(np.column_stack([np.zeros(60), y]), 1, along="x")
    assert np.array_equal(layout.xy[:, 1], y)


def test_a_full_lane_shrinks_its_circles():
    xy, lane = np.zeros((30, 2)), Box(-5, -math.inf, 5, math.inf)
    with pytest.raises(DoesNotFit):
        jostle.separate(xy, 0.5, along="x", within=lane)
    assert separated(xy, 0.5, along="x", within=lane, shrink=True).scale == pytest.approx(1 / 3, rel=0.002)


@pytest.mark.parametrize("along", [None, "x"])
def test_circles_return_home_from_a_guess(along):
    xy = [[0, 0], [1, 0]]
    assert separated(xy, 0.4, guess=jostle.separate(xy, 1), along=along).xy.tolist() == xy


def test_clean_input_ignores_a_guess_that_has_it_the_other_way_round():
    xy = [[0, 0], [2, 0]]
    assert separated(xy, 1, guess=xy[::-1]).xy.tolist() == xy


@pytest.mark.parametrize("along", [None, "x"])
@pytest.mark.parametrize("count", [1, 2, 30])
def test_shrink_brings_radii_down_to_what_a_period_allows(count, along):
    xy = np.random.default_rng(0).random((count, 2))
    layout = separated(xy, 1, within=Periodic(1, 1), shrink=True, along=along)
    assert 0.2 / count**0.5 < layout.scale <= 0.25


@pytest.mark.parametrize(
    ("count", "within"),
    [
        (2, Disk((0, 0), 2)),
        (7, Disk((5, 5), 3)),
        (19, Disk((0, 0), 1 + math.sqrt(2) + math.sqrt(6))),
        (5, Box(0, 0, 6, 2 + math.sqrt(3))),
        (3, Polygon(np.array([(0, 0), (2, 0), (1, math.sqrt(3))]) * (1 + math.sqrt(3)))),
    ],
)
def test_a_textbook_packing_fits_with_nothing_to_spare(count, within):
    separated(np.random.default_rng(0).random((count, 2)), 1, within=within)
    with pytest.raises(DoesNotFit):
        jostle.pack(1 + 1e-8, n=count, within=within)
