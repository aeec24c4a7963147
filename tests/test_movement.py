"""Circles move no farther than slow, plain methods would take them."""

import numpy as np
import pytest
from oracle import separated

import jostle


def cost(moved, mass):
    return np.sqrt(np.sum(mass * moved**2))


def one_by_one(level, r, order):
    """A swarm about x = 0 in which each circle in turn takes the nearest free place."""
    x = np.zeros(len(r))
    for done, i in enumerate(order):
        placed = order[:done]
        squared = (r[placed] + r[i]) ** 2 - (level[placed] - level[i]) ** 2
        at, half = x[placed][squared > 0], np.sqrt(squared[squared > 0])
        places = np.concatenate([[0], at - half, at + half])
        free = places[(np.abs(places[:, None] - at) >= half - 1e-9).all(axis=1)]
        x[i] = free[np.abs(free).argmin()]
    return x


@pytest.mark.parametrize("count", [150, 1200])
@pytest.mark.parametrize(("spread", "mass_spread"), [(0.7, 0), (0, 1.5), (0.7, 1.5)])
def test_a_swarm_keeps_its_middle_for_the_densest_circles(count, spread, mass_spread):
    random = np.random.default_rng(count)
    r, mass = random.lognormal(0, spread, count), random.lognormal(0, mass_spread, count)
    level = random.normal(0, np.sqrt(count), count)
    layout = separated(np.c_[np.zeros(count), level], r, mass=mass, along="x")
    assert cost(layout.moved, mass) < 1.1 * cost(one_by_one(level, r, np.argsort(r * r / mass)), mass)


def pushed_along(xy, r):
    """How far equal pushes along x take each circle."""
    x, (i, j) = xy[:, 0].copy(), np.triu_indices(len(r), 1)
    apart = np.sqrt(np.maximum((r[i] + r[j]) ** 2 - (xy[i, 1] - xy[j, 1]) ** 2, 0))
    while (depth := np.maximum(apart - np.abs(x[j] - x[i]), 0)).max() > 1e-6:
        push = depth * np.sign(x[j] - x[i]) / 4
        x += np.bincount(j, push, len(r)) - np.bincount(i, push, len(r))
    return x - xy[:, 0]


def test_a_few_scattered_circles_move_along_their_axis_about_as_far_as_pushes_take_them():
    ratios = []
    for random in map(np.random.default_rng, range(20)):
        xy, r = random.uniform(0, 10, (12, 2)), random.uniform(0.5, 1.5, 12)
        ratios.append(cost(separated(xy, r, mass=1, along="x").moved, 1) / cost(pushed_along(xy, r), 1))
    assert np.mean(ratios) < 1.02
    assert max(ratios) < 1.3


def way_out_of_pins(home, radius, pins, pin_r):
    """The distance to the nearest point of a fine lattice at which the circle overlaps no pin."""
    offsets = np.mgrid[-10:10:201j, -10:10:201j].reshape(2, -1).T * radius
    is_free = (np.linalg.norm(home + offsets[:, None] - pins, axis=2) >= radius + pin_r).all(axis=1)
    return np.hypot(*offsets[is_free].T).min()


@pytest.mark.parametrize("seed", range(20))
def test_a_large_circle_among_pins_is_not_driven_out_of_the_crowd(seed):
    random = np.random.default_rng(seed)
    xy, r, pinned = random.uniform(0, 60, (300, 2)), np.ones(300), np.arange(300) >= 240
    xy[0], r[0] = (30, 30), 5
    nearest = way_out_of_pins(xy[0], r[0], xy[pinned], r[pinned])
    assert separated(xy, r, pinned=pinned).moved[0] < nearest + 2 * r[0]


@pytest.mark.parametrize("seed", range(2))
def test_the_best_effort_gains_in_a_large_crowd_with_some_pins(seed):
    random = np.random.default_rng(seed)
    xy, pinned = random.normal(0, 50, (10_000, 2)), random.random(10_000) < 0.05
    r = random.uniform(0.5, 1.5, 10_000)
    fast, best = (jostle.separate(xy, r, pinned=pinned, effort=effort) for effort in ("fast", "best"))
    assert pinned[jostle.overlaps(best.xy, r).pairs].all()
    assert cost(best.moved, r * r) < 0.97 * cost(fast.moved, r * r)


def test_a_wide_swarm_that_grows_keeps_the_order_of_its_guess():
    xy = np.c_[np.zeros(3000), np.random.default_rng(0).normal(0, 3, 3000)]
    earlier = jostle.separate(xy, 1, along="x")
    later = separated(xy, 1.2, along="x", guess=earlier)
    assert np.corrcoef(earlier.xy[:, 0], later.xy[:, 0])[0, 1] > 0.99
    assert cost(later.moved, 1) < 1.3 * cost(jostle.separate(xy, 1.2, along="x").moved, 1)


def heap(count, seed):
    random = np.random.default_rng(seed)
    return random.uniform(0, 1.6 * np.sqrt(count), (count, 2)), np.ones(count)


def test_circles_that_grow_very_slightly_move_very_slightly():
    xy, r = heap(3000, 1)
    growth = 0.002
    layout = separated(jostle.separate(xy, r).xy, r * (1 + growth))
    assert np.sqrt(np.mean(layout.moved**2)) < 2 * growth


@pytest.mark.parametrize("seed", range(3))
def test_pins_that_overlap_each_other_change_nothing_far_from_them(seed):
    random = np.random.default_rng(seed)
    r, stack = random.lognormal(0, 1, 3000), random.uniform(-500, -499, (120, 2))
    earlier = jostle.separate(random.uniform(0, 230, (3000, 2)), r).xy.round(2)
    beside = separated(np.vstack([earlier, stack]), np.append(r, np.ones(120)), pinned=np.arange(3000, 3120))
    assert cost(beside.moved[:3000], r**2) < 1.5 * cost(separated(earlier, r).moved, r**2)


def test_a_large_tight_layout_that_grows_in_a_box_swells_little_more_than_by_enlarging():
    xy, r = heap(25_000, 3)
    earlier, growth = jostle.separate(xy, r).xy, 0.04
    enlarging = growth * np.linalg.norm(earlier - earlier.mean(axis=0))
    layout = jostle.separate(earlier, r * (1 + growth), within=jostle.Box(-200, -200, 500, 500))
    assert not jostle.overlaps(layout.xy, layout.r)
    assert cost(layout.moved, 1) < 1.3 * enlarging


def added(xy, r, radius):
    """With one more circle, far from the rest."""
    return np.vstack([xy, (1e7, 1e7)]), np.append(r, radius)


def test_small_circles_that_fit_no_gap_are_not_sent_out_of_the_crowd():
    random = np.random.default_rng(0)
    r = np.where(np.arange(3000) < 1000, 0.24, 1.0)
    xy = random.uniform(0, np.sqrt(np.pi * np.sum(r**2) / 0.88), (3000, 2))
    layout = separated(xy, r)
    assert cost(layout.moved[:1000], r[0] ** 2) < 0.5 * cost(layout.moved[1000:], 1)


@pytest.mark.parametrize("seed", range(3))
def test_one_very_heavy_circle_changes_little_far_from_it(seed):
    random = np.random.default_rng(seed)
    xy, r = random.normal(0, 300, (3000, 2)), random.lognormal(0, 2, 3000)
    beside = separated(*added(xy, r, 1), mass=np.append(np.ones(3000), 1e6))
    assert cost(beside.moved, 1) < 1.3 * cost(separated(xy, r, mass=1).moved, 1)


def test_the_homes_as_a_guess_are_no_worse_than_no_guess():
    xy, r = np.zeros((2000, 2)), np.random.default_rng(0).lognormal(0, 2, 2000)
    assert cost(separated(xy, r, mass=1, guess=xy).moved, 1) <= cost(separated(xy, r, mass=1).moved, 1)


@pytest.mark.parametrize("count", [12, 600])
def test_a_box_round_a_finished_swarm_holds_it(count):
    for seed in range(20):
        random = np.random.default_rng(seed)
        xy, r = random.normal(0, 3, (count, 2)), random.lognormal(0, 1, (count, 1))
        free = separated(xy, r[:, 0], along="x").xy
        box = jostle.Box(*(free - r).min(axis=0) - 0.01, *(free + r).max(axis=0) + 0.01)
        separated(xy, r[:, 0], along="x", within=box)


def test_walls_that_a_small_swarm_does_not_reach_change_nothing():
    for seed in range(50):
        random = np.random.default_rng(seed)
        xy, r = random.normal(0, 1, (12, 2)), random.lognormal(0, 1, 12)
        mass = 10 ** random.uniform(-3, 3, 12)
        free = separated(xy, r, mass=mass, along="x")
        lane = jostle.Box((free.xy[:, 0] - r).min() - 0.5, -np.inf, (free.xy[:, 0] + r).max() + 0.5, np.inf)
        assert (separated(xy, r, mass=mass, along="x", within=lane).xy == free.xy).all()
