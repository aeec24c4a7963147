"""Containers in which a few large circles decide how much fits."""

import numpy as np
import pytest
import shapely
from oracle import cost, separated

import jostle

BOX, DISK = jostle.Box(0, 0, 100, 100), jostle.Disk((50, 50), 50)
PAIR = {BOX: 100 / (2 + np.sqrt(2)), DISK: 25}  # the largest radius of two equal circles


def giants_in_dust(count, radii, seed=0):
    random = np.random.default_rng(seed)
    xy, r = random.uniform(20, 80, (count, 2)), random.uniform(0.2, 1, count) * 8 / np.sqrt(count)
    r[: len(radii)] = radii
    return xy, r


@pytest.mark.parametrize("within", PAIR)
@pytest.mark.parametrize("count", [60, 300, 4000])
@pytest.mark.parametrize("radius", [32, 45])
def test_two_giants_shrink_no_more_than_they_must(radius, count, within):
    xy, r = giants_in_dust(count, [radius, radius])
    xy[:2] = (30, 0), (70, 0)  # side by side on one wall
    assert separated(xy, r, within=within, shrink=True).r[0] == pytest.approx(PAIR[within], rel=0.005)


@pytest.mark.parametrize("count", [60, 4000])
def test_two_giants_that_fit_only_in_opposite_corners_do(count):
    xy, r = giants_in_dust(count, [29, 29])
    xy[:2] = (30, 0), (70, 0)
    separated(xy, r, within=BOX)
    assert separated(xy, r, within=BOX, shrink=True).scale == 1


@pytest.mark.parametrize("within", PAIR)
@pytest.mark.parametrize("gap", [0, 2])
def test_a_pair_that_is_too_large_is_named(within, gap):
    most = PAIR[within] - gap / (2 + 2 * np.sqrt(2) if within is BOX else 4)
    xy, r = [(50, 50), (40, 40), (60, 55), (50, 60)], np.array([0.1, most, 0.1, most])
    with pytest.raises(jostle.DoesNotFit, match="rows 1 and 3 are too large") as caught:
        jostle.separate(xy, r * 1.001, within=within, gap=gap)
    assert caught.value.impossible
    separated(xy, r * 0.999, within=within, gap=gap)


def test_a_shrunken_stack_in_a_corner_fills_its_box_with_sizes_mixed():
    r = np.random.default_rng(0).uniform(0.3, 3, 2000)
    layout = separated(np.zeros((2000, 2)), r, within=BOX, shrink=True)
    assert np.pi * (layout.r @ layout.r) > 0.8 * BOX.area
    assert abs(np.corrcoef(layout.xy[:, 0], r)[0, 1]) < 0.2


def test_giants_keep_their_levels_even_if_they_would_fit_elsewhere():
    xy, r = giants_in_dust(60, [29, 29])
    xy[:2] = (30, 40), (70, 40)
    with pytest.raises(jostle.DoesNotFit):
        jostle.separate(xy, r, within=BOX, along="x")


@pytest.mark.parametrize("seed", range(4))
def test_a_full_packing_that_is_valid_stays_as_it_is(seed):
    r = 10 ** np.random.default_rng(seed).uniform(-1.5, 1.5, 100)
    packed = jostle.pack(r, within=BOX, seed=seed, shrink=True, effort="best")
    assert np.pi * (packed.r @ packed.r) > 0.8 * BOX.area
    layout = separated(packed.xy, packed.r, within=BOX, shrink=True)
    assert layout.scale == 1
    assert not layout.moved.any()


@pytest.mark.parametrize("seed", range(40))
def test_random_giants_shrink_to_a_valid_layout(seed):
    random = np.random.default_rng(seed)
    xy, r = giants_in_dust(random.choice([30, 90, 450]), random.uniform(10, 45, random.integers(1, 12)), seed)
    within = random.choice([BOX, DISK, jostle.Box(0, 0, 300, 40), jostle.Periodic(185, 185)])
    options = {"gap": random.choice([0, 0.2]), "mass": random.choice([None, 1])}
    assert separated(xy * random.choice([0, 1, 3]), r, within=within, shrink=True, **options).scale > 0.3


def test_a_lesser_giant_does_not_stay_trapped_in_a_corner():
    xy, r = giants_in_dust(100, [40, 30, 12])
    xy[:3] = (35, 55), (75, 25), (0, 100)
    most = 100 * np.sqrt(2) / (1 + np.sqrt(2)) / 70  # of the two largest, on the diagonal
    assert separated(xy, r, within=BOX, shrink=True).scale == pytest.approx(most, rel=0.005)


def pins_on_a_lattice(pitch, across):
    return np.mgrid[: across + 1, : across + 1].reshape(2, -1).T * float(pitch)


@pytest.mark.parametrize("seed", range(3))
def test_shrink_finds_the_hole_between_pins_that_limits_a_giant(seed):
    """The widest hole is the middle of a square of four pins, of radius 1 before the shrink."""
    pins, random = pins_on_a_lattice(10, 10), np.random.default_rng(seed)
    xy = np.concatenate([pins, random.uniform(0, 100, (800, 2))])
    r = np.r_[np.ones(len(pins)), 20, np.ones(799)]
    layout = separated(xy, r, pinned=np.arange(len(pins)), within=jostle.Box(0, 0, 100, 100), shrink=True)
    assert layout.scale == pytest.approx(np.sqrt(50) / 21, rel=0.04)


@pytest.mark.parametrize("share", [0.05, 0.2, 0.5])
def test_shrink_among_pins_leaves_little_room_unused(share):
    random, box = np.random.default_rng(0), jostle.Box(0, 0, 40, 40)
    xy, pinned = random.uniform(0, 40, (1000, 2)), random.random(1000) < share
    layout = separated(xy, 1, pinned=pinned, within=box, shrink=True)
    with pytest.raises(jostle.DoesNotFit):
        jostle.separate(xy, 1.1 * layout.scale, pinned=pinned, within=box)


@pytest.mark.parametrize("seed", range(4, 8))
def test_giants_that_cannot_share_an_island_move_before_the_crowd_takes_the_next(seed):
    random = np.random.default_rng(seed)
    land = shapely.MultiPolygon([shapely.Point(0, 0).buffer(200), shapely.Point(700, 0).buffer(400)])
    r = np.r_[150, 80, 75, 70, random.uniform(1, 3, 3000)[4:]]
    layout = separated(random.uniform(-140, 140, (3000, 2)), r, within=land)
    assert cost(layout, r**2) < 1.2 * np.sum(r[1:4] ** 2) * 700**2
