"""What holds of every result, on generated inputs."""

import os
import pickle

import numpy as np
import pytest
import shapely
import stress
from oracle import clearance, cost, offsets, overlapping_pairs, separated
from scipy.spatial import cKDTree

import jostle


def crowd(n, cover=1.0, seed=0, mixed=True):
    random = np.random.default_rng(seed)
    r = np.minimum(0.5 + random.pareto(2.5, n), 30) if mixed else np.ones(n)
    return random.uniform(0, np.sqrt(np.pi * np.sum(r**2) / cover), (n, 2)), r


def movement(layout):
    return np.sqrt(np.average(layout.moved**2, weights=layout.r**2)) / layout.r.mean()


@pytest.mark.parametrize("first", range(0, 600, 100))
def test_generated_inputs_keep_the_promises(first):
    outcomes = [stress.check(seed) for seed in range(first, first + 100)]
    assert outcomes.count("separated") > 70


@pytest.mark.parametrize("fewest", [250, 500])
def test_larger_generated_inputs_keep_the_promises(fewest):
    outcomes = [stress.check(seed, fewest) for seed in range(fewest, fewest + 40)]
    assert outcomes.count("separated") > 28


def test_a_pin_that_shrinking_uncovers_still_blocks():
    assert stress.check(208707) == "separated"


@pytest.mark.parametrize("seed", [133495, 3086386])
def test_a_point_ends_inside_a_vast_polygon_or_a_disk(seed):
    assert stress.check(seed) == "separated"


@pytest.mark.parametrize("seed", range(1000, 1060))
def test_the_order_of_rows_changes_nothing(seed):
    xy, r, options = stress.generate(seed)
    order = np.random.default_rng(seed).permutation(len(r))
    shuffled = {key: value[order] if isinstance(value, np.ndarray) else value for key, value in options.items()}

    def rows(xy, r, options):
        try:
            layout = jostle.separate(xy, r, **options)
        except jostle.DoesNotFit as error:
            layout = error.layout
        inputs = [value for value in options.values() if isinstance(value, np.ndarray)]
        return sorted(np.column_stack([xy, r, *inputs, layout.xy]).tolist())

    assert rows(xy, r, options) == rows(xy[order], r[order], shuffled)


def test_the_number_of_threads_changes_nothing(monkeypatch):
    xy, r = crowd(60_000)
    results = []
    for threads in ("1", "2", "5"):
        monkeypatch.setitem(os.environ, "JOSTLE_THREADS", threads)
        squeezed = jostle.pack(1, n=9, within=jostle.Disk((0, 0), 1), shrink=True)
        results.append(pickle.dumps([jostle.separate(xy, r).xy, jostle.push(xy, r), jostle.overlaps(xy, r), squeezed]))
    assert results[0] == results[1] == results[2]


@pytest.mark.parametrize(
    ("n", "seed"), [*((n, seed) for n in (8, 16, 40, 100) for seed in range(6)), (300, 0), (3000, 0)]
)
@pytest.mark.parametrize("mixed", [False, True])
def test_units_and_outliers_hardly_matter(n, seed, mixed):
    xy, r = crowd(n, cover=(1.2, 3)[seed % 2], seed=seed, mixed=mixed)
    usual = movement(jostle.separate(xy, r))
    assert movement(separated(xy * 1e-9, r * 1e-9)) == pytest.approx(usual, rel=0.05)
    assert movement(separated(xy + 1e7, r)) == pytest.approx(usual, rel=0.05)
    moved = separated(np.vstack([xy, (1e12, 1e12)]), np.append(r, 1)).moved[:n]
    assert np.sqrt(np.average(moved**2, weights=r**2)) / r.mean() == pytest.approx(usual, rel=0.05)


@pytest.mark.parametrize("effort", ["fast", "best"])
def test_a_lone_pair_beside_a_crowd_ends_touching(effort):
    xy, r = crowd(600)
    xy, r = np.vstack([xy, (-50, -50), (-49, -49.5)]), np.append(r, (1, 2))
    first, second = separated(xy, r, effort=effort).xy[-2:]
    assert 3 <= np.hypot(*(second - first)) <= 3 + 1e-9
    np.testing.assert_allclose((first + 4 * second) / 5, (xy[-2] + 4 * xy[-1]) / 5, atol=1e-9)


def test_a_stack_becomes_a_dense_disc():
    layout = jostle.separate(np.zeros((100_000, 2)), 1)
    assert cKDTree(layout.xy).query(layout.xy, 2)[0][:, 1].min() >= 2
    assert np.mean(layout.moved**2) < 100_000 / 0.8 / 2  # that of an even disc of cover 0.8


def test_a_clean_layout_is_left_alone_and_one_more_circle_disturbs_it_little():
    xy, r = crowd(2000)
    clean = jostle.separate(xy, r).xy
    assert np.array_equal(jostle.separate(clean, r).xy, clean)
    assert cost(separated(np.vstack([clean, clean.mean(axis=0)]), np.append(r, 0.5))) < 50


def test_a_tight_lattice_only_expands():
    rows, columns = np.divmod(np.arange(40_000), 200)
    xy = np.column_stack([columns + rows % 2 / 2, rows * np.sqrt(0.75)]) * 1.98
    dilated = np.sum((xy - xy.mean(axis=0)) ** 2) * (2 / 1.98 - 1) ** 2
    assert cost(jostle.separate(xy, 1)) < 1.5 * dilated


def test_a_heavy_circle_holds_its_place_in_a_crowd():
    xy, r = crowd(3000, cover=2, mixed=False)
    mass = np.where(np.arange(3000) < 5, 1e6, 1)
    moved = separated(xy, r, mass=mass).moved
    assert moved[:5].max() < 0.05 < 5 < moved[5:].mean()


@pytest.mark.parametrize("n", [20, 200, 1000])
def test_the_best_effort_moves_less(n):
    xy, r = crowd(n)
    assert movement(separated(xy, r, effort="best")) < movement(jostle.separate(xy, r))


def test_a_guess_keeps_an_animation_steady_and_follows_a_zoom():
    xy, r = crowd(1000, cover=2, mixed=False)
    first = jostle.separate(xy, r)
    nudged = xy + np.random.default_rng(1).normal(0, 0.02, xy.shape)
    assert np.hypot(*(separated(nudged, r, guess=first).xy - first.xy).T).mean() < 0.3
    assert movement(separated(xy, r * 0.7, guess=first)) < 1.25 * movement(jostle.separate(xy, r * 0.7))


def test_a_few_equal_circles_do_not_swap_places_from_frame_to_frame():
    random = np.random.default_rng(0)
    last = jostle.separate(random.normal(0, 0.05, (12, 2)), 1)
    for _ in range(10):
        new = separated(random.normal(0, 0.05, (12, 2)), 1, guess=last)
        assert np.hypot(*(new.xy - last.xy).T).max() < 1
        last = new


@pytest.mark.parametrize(("count", "along"), [(30, None), (400, None), (15, "x")])
def test_circles_whose_homes_cross_do_not_stay_tangled(count, along):
    random = np.random.default_rng(0)
    xy, r = random.uniform(0, 3 * np.sqrt(count), (count, 2)), random.uniform(0.8, 1.2, count)
    last, drift = jostle.separate(xy, r, along=along), random.normal(0, 0.04, (count, 2))
    for frame in range(1, 80):
        last = separated(xy + frame * drift, r, guess=last, along=along)
        assert movement(last) < 1.5 * movement(jostle.separate(last.home, r, along=along))


@pytest.mark.parametrize("seed", range(4))
def test_a_moving_pin_does_not_carry_circles_far_from_home(seed):
    xy, r = np.random.default_rng(seed).normal(0, 4, (15, 2)), np.r_[3, np.ones(14)]
    last = None
    for x in np.arange(-8, 8, 0.3):
        xy[0] = x, 0
        last = separated(xy, r, pinned=[0], guess=last)
        assert movement(last) < 1.8 * movement(jostle.separate(xy, r, pinned=[0]))


@pytest.mark.parametrize("breadth", [0, 10])
@pytest.mark.parametrize("growth", [0.99, 1, 1.01])
def test_a_guess_keeps_a_swarm_steady_and_narrow(breadth, growth):
    random = np.random.default_rng(0)
    xy, r = random.normal(0, (breadth, 15), (600, 2)), random.uniform(0.7, 1.3, 600)
    last = jostle.separate(xy, r, along="x")
    for _ in range(25):
        xy, r = xy + random.normal(0, (0, 0.03), xy.shape), r * growth
        new = separated(xy, r, along="x", guess=last)
        assert np.abs(new.xy - last.xy)[:, 0].mean() < 0.4 * last.moved.mean()  # afresh, about 1.3 and 0.5
        last = new
    assert movement(last) < 1.5 * movement(jostle.separate(xy, r, along="x"))


def test_a_swarm_gives_up_a_guess_that_is_the_wrong_way_round():
    xy = np.random.default_rng(0).normal(0, (60, 5), (600, 2))
    afresh = jostle.separate(xy, 1, along="x")
    assert np.array_equal(separated(xy, 1, along="x", guess=afresh.xy * (-1, 1)).xy, afresh.xy)


def test_the_best_effort_shuffles_a_guess_only_for_a_real_gain():
    random = np.random.default_rng(0)
    xy, r = random.normal(0, 8, (500, 2)), random.uniform(0.5, 1.5, 500)
    last = best = jostle.separate(xy, r, effort="best")
    for _ in range(8):
        new = separated(xy, r * random.uniform(0.99, 1.01, 500), effort="best", guess=last)
        assert np.hypot(*(new.xy - last.xy).T).mean() < 0.3
        last = new
    loose = best.xy + np.roll(best.xy - xy, 1, axis=0)
    assert movement(separated(xy, r, effort="best", guess=loose)) < 1.05 * movement(best)


def test_progress_rises_to_one():
    heard = []
    jostle.separate(*crowd(2000), progress=heard.append)
    assert len(heard) > 5
    assert heard == sorted(heard)
    assert 0 <= heard[0] < heard[-1] == 1


def test_pushing_again_and_again_clears_a_crowd():
    xy, r = crowd(200, cover=0.5)
    pinned = np.arange(200) < 3
    pushed = jostle.push(xy, r, pinned=pinned, passes=500)
    assert np.array_equal(pushed[pinned], xy[pinned])
    assert jostle.overlaps(pushed, r).depth.max(initial=0) < 1e-3
    free = jostle.push(xy, r, passes=3)
    np.testing.assert_allclose(np.average(free, axis=0, weights=r**2), np.average(xy, axis=0, weights=r**2))
    disk = jostle.Disk((0, 0), 40)
    assert (clearance(jostle.push(xy, r, within=disk), disk) >= r * (1 - 1e-9)).all()


@pytest.mark.parametrize("within", [None, jostle.Periodic(2000, 2000)])
def test_one_push_parts_every_lone_pair_of_a_large_crowd(within):
    random, count = np.random.default_rng(0), 40_000
    first = 10.0 * np.column_stack(np.divmod(random.permutation(count), 200))
    xy, r = np.vstack([first, first + random.uniform(-0.5, 0.5, (count, 2))]), random.uniform(0.4, 2, 2 * count)
    pinned = np.arange(2 * count) < count // 3
    pushed = jostle.push(xy, r, pinned=pinned, within=within)
    assert np.array_equal(pushed[pinned], xy[pinned])
    np.testing.assert_allclose(np.hypot(*offsets(pushed[:count], pushed[count:], within).T), r[:count] + r[count:])
    momentum = offsets(xy, pushed, within) * r[:, None] ** 2
    np.testing.assert_allclose((momentum[:count] + momentum[count:])[count // 3 :], 0, atol=1e-9)


def test_the_order_of_a_large_crowd_changes_nothing():
    xy, r = crowd(12_000)
    xy, order = xy.round(), np.random.default_rng(0).permutation(12_000)
    r = r + np.arange(12_000) * 1e-9  # rows that are equal may swap
    assert np.array_equal(jostle.separate(xy, r).xy[order], jostle.separate(xy[order], r[order]).xy)


@pytest.mark.parametrize(
    "within",
    [
        shapely.MultiPolygon([shapely.box(0, 0, 40, 40), shapely.box(60, 0, 100, 40)]),
        shapely.Point(0, 0).buffer(40, 500).difference(shapely.Point(0, 0).buffer(24, 500)),
        shapely.LineString([(0, 0), (90, 0), (90, 12), (0, 12), (0, 24), (90, 24), (90, 36)]).buffer(5),
        jostle.Box(0, -np.inf, 8, np.inf),
    ],
)
def test_a_crowd_from_one_corner_fills_an_awkward_container(within):
    separated(np.random.default_rng(0).uniform(0, 5, (700, 2)), 1, within=within)


def test_a_row_on_one_level_keeps_its_order_and_moves_least():
    x = np.sort(np.random.default_rng(0).uniform(0, 100, 500))
    layout = separated(np.column_stack([x, np.zeros(500)]), 1, along="x")
    np.testing.assert_allclose(layout.xy[:, 0], x.mean() + 2 * (np.arange(500) - 249.5), atol=1e-6)


@pytest.mark.parametrize("along", ["x", "y"])
def test_a_swarm_is_compact_and_centred(along):
    random = np.random.default_rng(0)
    xy, r = np.column_stack([np.zeros(1500), random.uniform(0, 40, 1500)]), random.uniform(0.5, 1.5, 1500)
    spread = separated(xy if along == "x" else xy[:, ::-1], r, along=along).xy[:, "xy".index(along)]
    assert abs(np.average(spread, weights=r**2)) < 2
    assert np.pi * np.sum(r**2) / (42 * np.sqrt(12 * np.average(spread**2, weights=r**2))) > 0.65


def test_a_packing_is_seeded_and_shows_no_lattice_or_grid():
    n, side = 20_000, np.sqrt(np.pi * 20_000 / 0.6)
    box = jostle.Periodic(side, side)
    xy = jostle.pack(1, n=n, within=box, seed=1).xy
    assert np.array_equal(xy, jostle.pack(1, n=n, within=box, seed=1).xy)
    assert not np.array_equal(xy, jostle.pack(1, n=n, within=box, seed=2).xy)
    counts = np.histogram2d(*xy.T, bins=512, range=[(0, side)] * 2)[0]
    structure = np.abs(np.fft.fft2(counts - counts.mean())) ** 2 / n
    assert structure.max() < 40  # a liquid's speckle; a grid or lattice would peak in the thousands


@pytest.mark.parametrize(
    ("n", "within", "scale"),
    [
        (7, jostle.Disk((0, 0), 1), 1 / 3),
        (19, jostle.Disk((0, 0), 1), 1 / (1 + np.sqrt(2) + np.sqrt(6))),
        (2, jostle.Box(0, 0, 1, 1), 1 / (2 + np.sqrt(2))),
        (25, jostle.Box(0, 0, 1, 1), 0.1),
    ],
)
def test_the_best_effort_finds_proven_optima(n, within, scale):
    layout = jostle.pack(1, n=n, within=within, shrink=True, effort="best")
    assert layout.scale == pytest.approx(scale, rel=1e-4)
    assert len(overlapping_pairs(layout.xy, layout.r)) == 0
    assert (clearance(layout.xy, within) >= layout.r * (1 - 1e-9)).all()


@pytest.mark.parametrize("along", [None, "x"])
def test_circles_end_exactly_inside_a_box(along):
    random = np.random.default_rng(0)
    xy, r = np.column_stack([random.choice([-9, 9], 200), np.arange(200)]), random.uniform(0.1, 0.4, 200)
    xy = np.vstack([xy, (0.1 + 0.3 - 1e-12, 300)])
    layout = separated(xy, np.append(r, 0.3), within=jostle.Box(0.1, -1, 1.7, 999), along=along)
    assert (layout.xy[:, 0] - layout.r >= 0.1).all()
    assert (layout.xy[:, 0] + layout.r <= 1.7).all()


@pytest.mark.parametrize("effort", ["fast", "best"])
def test_shrinking_keeps_the_arrangement(effort):
    random = np.random.default_rng(0)
    xy, r = random.uniform(0, 10, (25, 2)), random.uniform(1, 2, 25)
    layout = separated(xy, r, within=jostle.Box(0, 0, 10, 10), shrink=True, effort=effort)
    assert np.pi * np.sum(layout.r**2) > 75
    assert layout.moved.mean() < 3  # a random arrangement would give about 5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("unit", [2.0**-430, 2.0**480])
@pytest.mark.parametrize("pins", [0, 20])
def test_shrink_finds_the_same_scale_in_extreme_units(unit, pins):
    xy, pinned = np.random.default_rng(0).uniform(0, 20, (200, 2)), np.arange(200) < pins

    def scale_in(unit):
        box = jostle.Box(0, 0, 20 * unit, 20 * unit)
        return jostle.separate(xy * unit, unit, pinned=pinned, within=box, shrink=True).scale

    assert scale_in(unit) == pytest.approx(scale_in(1), rel=0.03)
