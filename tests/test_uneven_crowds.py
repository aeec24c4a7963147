"""Inputs too large or too uneven for the generated ones to reach."""

import numpy as np
import pytest
import shapely
from oracle import cost, overlapping_pairs, separated
from scipy.spatial import cKDTree

import jostle
from jostle._neighbours.grid import build_grid
from jostle._neighbours.overlapping import overlapping_mask
from jostle._neighbours.pairs import THIN, find_pairs


@pytest.mark.parametrize("within", [None, jostle.Periodic(5000, 7000)])
@pytest.mark.parametrize("seed", range(4))
def test_giants_find_the_dust_that_they_cover(seed, within):
    random = np.random.default_rng(seed)
    xy, r = random.uniform(0, 5000, (1500, 2)), 10 ** np.minimum(random.exponential(0.6, 1500) - 1, 2.7)
    expected = np.isin(np.arange(1500), overlapping_pairs(xy, r, 0.1, within))
    assert 0 < expected.sum() < 1500
    assert np.array_equal(overlapping_mask(xy, r, 0.1, within), expected)
    separated(xy, r, gap=0.1, within=within)


@pytest.mark.parametrize(("width", "cover"), [(3, 0.45), (4.5, 0.6), (8.4, 0.7)])
def test_a_crowd_in_a_narrow_channel_stays_dense(width, cover):
    x = np.random.default_rng(0).normal(0, 50, 1500)
    layout = separated(np.outer(x, (1, 0)), 1, within=jostle.Box(-np.inf, 0, np.inf, width))
    assert 1500 * np.pi / (width * np.ptp(layout.xy[:, 0])) > cover


def test_a_crowd_in_a_thin_slanted_polygon_stays_dense():
    turn, x = np.array([(0.8, 0.6), (-0.6, 0.8)]), np.random.default_rng(0).normal(0, 50, 1500)
    strip = jostle.Polygon(np.array([(-2000, -3), (2000, -3), (2000, 3), (-2000, 3)]) @ turn)
    layout = separated(np.outer(x, turn[0]), 1, within=strip)
    assert 0.9 * 1500 * np.pi / (6 * np.ptp(np.quantile(layout.xy @ turn[0], (0.05, 0.95)))) > 0.6


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("pins", [0, 200])
def test_a_stack_in_a_long_periodic_band_stays_dense(axis, pins):
    band, xy = jostle.Periodic(*np.roll((3000, 12), axis)), np.full((2000, 2), 1500.0)
    xy[:pins, axis] = np.linspace(0, 3000, pins, endpoint=False)
    layout = separated(xy, 1, within=band, pinned=range(pins))
    assert (2000 - pins) * np.pi / (12 * np.ptp(np.quantile(layout.xy[pins:, axis], (0.01, 0.99)))) > 0.65


def heaps(n):
    """Circles of many sizes on five spots."""
    random = np.random.default_rng(0)
    r = random.lognormal(0, 3, n)
    return (random.uniform(0, r.max(), (5, 2)))[random.integers(0, 5, n)], r


def test_a_thin_sample_of_many_sizes_has_few_pairs_for_each_circle():
    grid = build_grid(*heaps(20_000))
    assert sum(map(len, find_pairs(grid, depth=THIN))) < 20 * 20_000 < sum(map(len, find_pairs(grid, depth=3.0)))


@pytest.mark.parametrize("n", [3000, 20_000])
def test_a_push_moves_every_circle_in_stacks_of_many_sizes(n):
    xy, r = heaps(n)
    assert (jostle.push(xy, r) != xy).any(axis=1).all()


def test_a_stack_of_points_is_only_sampled():
    r = np.arange(8000) % 2.0
    assert sum(map(len, find_pairs(build_grid(np.zeros((8000, 2)), r), depth=3.0))) < 20 * len(r)


@pytest.mark.parametrize(
    "options", [{}, {"mass": 1}, {"along": "x"}, {"within": jostle.Periodic(80, 80)}, {"pinned": range(0, 1500, 2)}]
)
@pytest.mark.parametrize("sizes", [1, 30])
def test_points_stacked_under_circles_end_clear_of_them(options, sizes):
    r = np.arange(1500) % 2 * np.geomspace(1 / sizes, 1, 1500)
    separated(np.zeros((1500, 2)), r, **options)


def test_a_point_under_one_circle_of_a_crowd_goes_to_its_rim():
    xy = np.column_stack(np.divmod(np.arange(900), 30)) * 3.0
    layout = separated(np.vstack([xy, np.add(xy, (0.25, 0))]), np.repeat([1, 0], 900))
    assert not layout.moved[:900].any() and np.allclose(layout.moved[900:], 0.75)


@pytest.mark.parametrize("seed", range(3))
def test_specks_stacked_among_vast_circles_stay_in_the_pile(seed):
    r = 1 + np.random.default_rng(seed).pareto(0.8, 3000)
    assert separated(np.zeros((3000, 2)), r).moved.max() < 3 * np.sqrt(np.square(r).sum())


@pytest.mark.parametrize("along", [None, "x"])
@pytest.mark.parametrize("spread", [0, 5])
def test_pins_inside_pins_stay_put_and_still_block(along, spread):
    random = np.random.default_rng(1)
    xy, r = random.normal(0, spread, (900, 2)), np.round(random.lognormal(0, 1.2, 900), 1)
    separated(xy, r, pinned=np.arange(900) % 3 > 0, along=along, gap=0.2)


@pytest.mark.parametrize("seed", range(3))
def test_the_last_overlaps_of_a_large_crowd_are_cleared(seed):
    random = np.random.default_rng(seed)
    xy, r = random.uniform(0, 260, (20_000, 2)), random.uniform(0.5, 1.5, 20_000)
    layout = jostle.separate(xy, r, mass=10 ** random.uniform(-3, 3, 20_000), pinned=np.arange(0, 20_000, 50))
    i, j = cKDTree(layout.xy).query_pairs(3, output_type="ndarray").T
    assert ((np.hypot(*(layout.xy[i] - layout.xy[j]).T) >= r[i] + r[j]) | ((i % 50 == 0) & (j % 50 == 0))).all()
    assert np.array_equal(layout.xy[::50], xy[::50])


def test_circles_trapped_among_pins_jump_only_a_little_way():
    xy = np.random.default_rng(0).uniform(0, 170, (4000, 2))
    assert separated(xy, 1, pinned=np.arange(4000) % 2 == 0).moved.max() < 12


@pytest.mark.parametrize("effort", ["fast", "best"])
def test_a_shrunk_swarm_fills_its_lane(effort):
    xy = np.column_stack([np.zeros(800), np.random.default_rng(0).normal(0, 30, 800)])
    lane = jostle.Box(-5, -np.inf, 5, np.inf)
    layout = separated(xy, 1, within=lane, along="x", shrink=True, effort=effort)
    assert np.ptp(layout.xy[:, 0]) + 2 * layout.scale > 9
    with pytest.raises(jostle.DoesNotFit):
        jostle.separate(xy, 1.15 * layout.scale, within=lane, along="x")


@pytest.mark.parametrize("count", [100, 300, 3000])
def test_a_giant_leaves_a_heap_of_its_equals(count):
    xy, r = np.random.default_rng(0).normal(0, 1, (count, 2)), np.where(np.arange(count) < 3, 3 * np.sqrt(count), 1)
    dust_alone = cost(separated(xy[3:], 1, mass=1), 1)
    giants_round_it = 3 * (r[0] + 1.2 * np.sqrt(count)) ** 2
    assert cost(separated(xy, r, mass=1), 1) < 1.3 * (dust_alone + giants_round_it)


def test_a_giant_stays_among_its_equals_when_there_is_nowhere_better():
    xy, r = np.random.default_rng(0).uniform(-200, 200, (10_000, 2)), np.ones(10_000)
    xy[0], r[0] = (0, 0), 8
    assert separated(xy, r, mass=1).moved[0] < 4 * r[0]


@pytest.mark.parametrize("count", [100, 3000])
def test_very_heavy_circles_hold_their_places_in_a_crowd(count):
    random = np.random.default_rng(0)
    xy, r, mass = random.normal(0, np.sqrt(count) / 3, (count, 2)), random.uniform(0.5, 1.5, count), np.ones(count)
    xy[:3], mass[:3] = [(0, 0), (4, 0), (0, 4)], 1e9
    assert separated(xy, r, mass=mass).moved[:3].max() < 0.01


def test_a_far_heap_does_not_change_who_gives_way():
    trio, mass = np.array([(0, 0), (1, 0), (-1, 0.2)]), np.array([100, 1, 1])
    xy = np.vstack([trio, np.random.default_rng(0).normal(1000, 1, (2000, 2))])
    layout = separated(xy, 1, mass=np.append(mass, np.ones(2000)))
    assert layout.moved[0] < 0.05
    assert layout.moved[1:3].max() < 1.2


def test_a_guess_keeps_a_crowd_of_equal_masses_steady():
    random = np.random.default_rng(0)
    xy, r = random.uniform(0, 200, (3000, 2)), np.minimum(1 + random.pareto(2, 3000), 100) ** 1.5
    before = jostle.separate(xy, r, mass=1)
    after = separated(xy + random.normal(0, 0.02, xy.shape), r, mass=1, guess=before)
    assert np.median(np.hypot(*(after.xy - before.xy).T)) < 0.5


@pytest.mark.parametrize("n", [150, 340, 400])
def test_a_small_stack_becomes_a_dense_disc_round_its_pins(n):
    layout = separated(np.zeros((n, 2)), 1, pinned=np.arange(n // 10))
    assert np.mean(layout.moved[n // 10 :] ** 2) < 0.9 * n / 0.68 / 2  # that of an even disc of cover 0.68


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("levels", ["normal", "even", "rounded"])
def test_a_shrunken_swarm_fills_its_lane_at_the_fullest_level(levels, seed):
    random = np.random.default_rng(seed)
    y = {"normal": random.normal(0, 40, 2000), "even": random.uniform(0, 130, 2000)}
    y = y.get(levels, random.exponential(45, 2000).round(1))
    xy, r, lane = np.outer(y, (0, 1)), random.uniform(0.7, 1.3, 2000), jostle.Box(-11, -np.inf, 11, np.inf)
    layout = separated(xy, r, along="x", within=lane, shrink=True)
    assert layout.scale < 0.6
    with pytest.raises(jostle.DoesNotFit):
        jostle.separate(xy, layout.r * 1.1, along="x", within=lane)


def test_a_shrunken_swarm_fills_a_waist_that_is_far_from_its_fullest_level():
    y = np.append(np.random.default_rng(0).normal(30, 5, 1500), np.linspace(5, 195, 1500))
    waisted = jostle.Polygon([(-20, 0), (20, 0), (20, 99), (0.5, 150), (20, 200), (-20, 200), (-0.5, 150), (-20, 99)])
    layout = separated(np.outer(y, (0, 1)), 1, along="x", within=waisted, shrink=True)
    with pytest.raises(jostle.DoesNotFit):
        jostle.separate(np.outer(y, (0, 1)), layout.r * 1.15, along="x", within=waisted)


def test_a_shrunken_swarm_leaves_just_enough_room_for_dust_beside_a_giant():
    y = np.random.default_rng(0).uniform(0, 6000, 6000)
    xy, r = np.outer(np.r_[3000, y], (0, 1)), np.r_[60, np.full(6000, 0.5)]
    lane = {"along": "x", "within": jostle.Box(-30, -np.inf, 30, np.inf), "shrink": True}
    best = jostle.separate(xy, r, effort="best", **lane).scale
    assert 0.97 * best < separated(xy, r, **lane).scale < 0.5


def test_a_circle_under_a_stack_of_other_sizes_is_pushed():
    random = np.random.default_rng(0)
    r = np.geomspace(1, 1000, 3000)
    xy = np.vstack([random.normal(0, 1e-3, (3000, 2)), 500 * random.normal(size=(50, 2)).clip(-1, 1)])
    pushed = jostle.push(xy, np.append(r, np.ones(50)))
    assert (pushed != xy).any(axis=1).all()


@pytest.mark.parametrize("side", [34, 60])
@pytest.mark.parametrize("periodic", [False, True])
def test_a_stray_circle_in_a_full_container_takes_the_hole_beside_it(side, periodic):
    rows, columns = np.divmod(np.arange(side**2), side)
    xy = np.column_stack([columns + rows % 2 / 2, rows * np.sqrt(0.75)]) * 2.002 + 1.0001
    within = jostle.Box(0, 0, *(xy.max(axis=0) + 1.0001))
    if periodic:
        within = jostle.Periodic(side * 2.002, side * 2.002 * np.sqrt(0.75))
    middle = side**2 // 2 + side // 2
    xy[middle + 2] = xy[middle] + (0.3, 0.2)
    assert np.count_nonzero(separated(xy, 1, within=within).moved) <= 2


@pytest.mark.parametrize(("giant", "fill"), [(0.65, 0.68), (0.8, 0.55), (0.88, 0.6)])
def test_dust_fits_the_crescent_that_a_giant_leaves(giant, fill):
    count = 5000  # too many to squeeze
    r = np.full(count, np.sqrt(fill * (1 - giant) / count))
    xy = np.random.default_rng(0).normal(0, 0.4, (count, 2))
    xy[0], r[0] = (0, 1), np.sqrt(giant)
    separated(xy, r, within=jostle.Disk((0, 0), 1))


def test_an_overfull_island_spills_onto_the_nearest_shore():
    land = shapely.MultiPolygon([shapely.box(0, 0, 50, 50), shapely.box(70, 0, 470, 50)])
    x = separated(np.full((1500, 2), 25.0), 1, within=land).xy[:, 0]
    assert (x < 50).sum() > 550  # a cover of 0.7
    assert np.quantile(x, 0.99) < 170  # the rest need a strip some 70 wide


@pytest.mark.parametrize("count", [300, 4000])
def test_a_giant_leaves_an_islet_too_small_for_it_and_dust_makes_way(count):
    land = shapely.MultiPolygon([shapely.box(0, 0, 30, 30), shapely.box(60, 0, 160, 100)])
    xy, r = np.random.default_rng(0).uniform((62, 2), (158, 98), (count, 2)), np.full(count, 20 / np.sqrt(count))
    xy[0], r[0] = (15, 15), 25
    assert separated(xy, r, within=land).xy[0, 0] >= 85


@pytest.mark.parametrize("x", [120, 150, 190])
def test_a_circle_too_wide_for_a_corridor_goes_to_the_nearer_room(x):
    rooms = shapely.box(-140, -20, -100, 20), shapely.box(200, -20, 240, 20)
    land = shapely.union_all([shapely.box(-100, 0, 200, 3), *rooms])
    layout = separated([(x, 1), (x + 1, 1), (0, 1), (220, 0)], [8, 1, 1, 2], within=land)
    assert np.hypot(*(layout.xy[0] - (x, 1))) < 1.1 * (208 - x)


@pytest.mark.parametrize("seed", range(3))
def test_mixed_radii_fill_an_archipelago(seed):
    random = np.random.default_rng(seed)
    middles = shapely.points(30 * np.column_stack(np.divmod(np.arange(36), 6)))
    land = shapely.MultiPolygon(list(shapely.buffer(middles, random.uniform(1, 13.5, 36))))
    r = random.lognormal(0, 0.4, 1000)
    separated(random.uniform(0, 150, (1000, 2)), r * np.sqrt(0.68 * land.area / np.pi / (r @ r)), within=land)


@pytest.mark.parametrize("within", [jostle.Box(0, 0, 1500, 14), jostle.Periodic(1500, 14)])
def test_mixed_radii_among_many_pins_are_not_stirred_along_a_channel(within):
    movements = []  # a few long jumps decide each, so one draw says little
    for random in map(np.random.default_rng, range(4)):
        r, xy = np.minimum(random.lognormal(-0.3, 0.6, 4000), 2.5), random.random((4000, 2)) * (1500, 14)
        layout = separated(xy, r, within=within, pinned=np.arange(4000) % 2 == 0)
        movements.append(np.square(layout.moved).mean() ** 0.5)
    assert np.mean(movements) < 20


@pytest.mark.parametrize("count", [200, 3000])
def test_heavy_specks_leave_large_circles_room_in_a_lane(count):
    random = np.random.default_rng(4)
    r, mass = 1 + random.pareto(1.5, count), random.lognormal(0, 2, count)
    side = np.sqrt(np.square(r).sum())
    xy, lane = random.uniform(0, 2 * side, (count, 2)), {"within": jostle.Box(0, -np.inf, side, np.inf), "along": "x"}
    by_area = separated(xy, r, shrink=True, **lane).scale
    assert separated(xy, r, mass=mass, shrink=True, **lane).scale > 0.85 * by_area
    separated(xy, 0.8 * by_area * r, mass=mass, **lane)


def test_a_light_giant_leaves_a_loose_swarm_in_place():
    random = np.random.default_rng(0)
    xy, r = random.uniform(-300, 300, (2000, 2)), np.ones(2000)
    xy[0], r[0] = (0, 0), 200
    stepping_out = 501**2
    assert np.square(separated(xy, r, mass=1, along="x").moved).sum() < 1.1 * stepping_out


def test_masses_still_count_in_a_lane_where_the_largest_must_go_first():
    random = np.random.default_rng(1)
    r, mass = random.lognormal(0, 1, 1000), random.lognormal(0, 2, 1000)
    xy, lane = random.uniform(0, 300, (1000, 2)), {"within": jostle.Box(0, -np.inf, 300, np.inf), "along": "x"}
    heedless, heedful = separated(xy, r, **lane), separated(xy, r, mass=mass, **lane)
    assert mass @ heedful.moved**2 < mass @ heedless.moved**2


@pytest.mark.parametrize("count", [200, 2000])
def test_small_circles_fill_the_gaps_of_a_shrunk_packing(count):
    r, disk = np.arange(1, count + 1) ** -0.5, jostle.Disk((0, 0), 1)
    packing = jostle.pack(r, within=disk, shrink=True)
    assert len(overlapping_pairs(packing.xy, packing.r)) == 0
    assert np.square(packing.r).sum() > 0.835


def test_small_swarms_are_shrunk_little_more_than_at_the_best_effort():
    for seed in range(30):
        random = np.random.default_rng(seed)
        values = np.round(random.normal(0, 5, random.integers(10, 60)))
        xy, half = np.column_stack([0 * values, values]), random.uniform(0.5, 5)
        lane = {"within": jostle.Box(-half, -np.inf, half, np.inf), "along": "x", "shrink": True}
        assert separated(xy, 2, **lane).scale > 0.85 * separated(xy, 2, effort="best", **lane).scale


def test_a_lane_whose_fullest_levels_hold_only_dust():
    levels = np.r_[np.linspace(0, 20, 450), 30 + 5 * np.arange(40), 1000 + 50 * np.arange(2000)]
    r, lane = np.repeat([0.075, 3.0], [490, 2000]), jostle.Box(-12, -np.inf, 12, np.inf)
    assert (
        0.3 < separated(np.column_stack([0 * levels, levels]), r, gap=1, along="x", within=lane, shrink=True).scale < 1
    )


@pytest.mark.parametrize("count", [100, 300, 2000])
def test_a_light_giant_leaves_an_island_to_the_crowd_that_it_covers(count):
    size = np.sqrt(count)
    land = shapely.MultiPolygon([shapely.Point(0, 0).buffer(4 * size), shapely.Point(12 * size, 0).buffer(5 * size)])
    xy, r = np.random.default_rng(0).normal(0, size, (count, 2)), np.ones(count)
    xy[0], r[0] = (0, 0), 3.5 * size
    giant_across_the_sea = (10.5 * size) ** 2
    alone = cost(separated(xy[1:], 1, mass=1, within=land), 1)
    assert cost(separated(xy, r, mass=1, within=land), 1) < 1.5 * (alone + giant_across_the_sea)
