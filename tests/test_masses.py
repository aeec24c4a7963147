"""Large crowds whose masses have nothing to do with their sizes."""

import numpy as np
import pytest
from oracle import cost, separated

import jostle


@pytest.mark.parametrize("seed", range(3))
def test_masses_cost_a_shrunk_crowd_no_size(seed):
    random = np.random.default_rng(seed)
    xy, mass = random.uniform(0, 400, (3000, 2)), 10 ** random.uniform(-6, 6, 3000)
    full = {"within": jostle.Box(0, 0, 70, 70), "shrink": True}
    heedless, heedful = separated(xy, 1, **full), separated(xy, 1, mass=mass, **full)
    assert heedful.scale > 0.999 * heedless.scale
    assert cost(heedful, mass) < cost(heedless, mass)


def test_a_heap_lies_nearly_in_order_of_mass():
    mass = 10 ** np.random.default_rng(0).uniform(-3, 3, 4000)
    # In a hexagonal packing, the k-th nearest to the middle has this squared distance.
    least = np.sort(mass)[::-1] @ np.arange(4000) * np.sqrt(12) / np.pi
    assert cost(separated(np.zeros((4000, 2)), 1, mass=mass), mass) < 2.2 * least


def test_a_guess_made_for_other_masses_does_not_hold_heavy_circles_back():
    random = np.random.default_rng(0)
    xy, r, mass = random.normal(0, 10, (2000, 2)), random.lognormal(0, 1, 2000), 10 ** random.uniform(-3, 3, 2000)
    guessed, fresh = separated(xy, r, mass=mass, guess=separated(xy, r)), separated(xy, r, mass=mass)
    assert cost(guessed, mass) < 1.2 * cost(fresh, mass)


@pytest.mark.parametrize("seed", range(3))
def test_light_giants_that_jostle_each_other_leave_the_dust_alone(seed):
    random = np.random.default_rng(seed)
    along, r = random.uniform(0, 500, 1000), random.lognormal(0, 0.5, 1000)
    along[:5], r[:5] = (80, 293, 412, 149, 342), (173, 262, 227, 282, 238)
    layout = separated(np.outer(along, (1, 0.6)), r, mass=1, within=jostle.Box(0, 0, 1620, 1620))
    assert np.median(layout.moved) < 10


def test_masses_count_in_a_quiet_corner_however_far_a_heap_elsewhere_spreads():
    random = np.random.default_rng(0)
    xy, r, mass = np.zeros((4000, 2)), random.lognormal(0, 0.5, 4000), 10 ** random.uniform(-2, 2, 4000)
    xy[:3], r[:3], mass[:3] = [(1000, 0), (1002, 0), (1001, 1)], (0.5, 2, 2), (1e4, 1, 1)
    assert separated(xy, r, mass=mass).moved[0] < 0.01


@pytest.mark.parametrize("seed", range(4))
def test_shrink_does_not_shove_a_very_heavy_circle_for_a_slight_gain(seed):
    random = np.random.default_rng(seed)
    xy, r, mass = random.uniform(0, 20, (100, 2)), random.uniform(0.7, 1.6, 100), np.ones(100)
    xy[0], mass[0] = 10, 1e8
    full = {"within": jostle.Box(0, 0, 20, 20), "shrink": True}
    layout = separated(xy, r, mass=mass, **full)
    assert layout.moved[0] < 0.01
    assert layout.scale > 0.96 * separated(xy, r, **full).scale


@pytest.mark.parametrize("count", [60, 300, 1500])
@pytest.mark.parametrize("seed", range(4))
def test_a_speck_that_outweighs_the_crowd_stays_at_home(seed, count):
    random = np.random.default_rng(seed)
    xy, r, mass = random.normal(0, count**0.5 / 3, (count, 2)), random.lognormal(0, 1, count), np.ones(count)
    r[0], mass[0] = 0.3, 1e12
    assert separated(xy, r, mass=mass, gap=1).moved[0] < 0.01


@pytest.mark.parametrize("seed", range(3))
def test_weightless_circles_cost_the_others_little(seed):
    random = np.random.default_rng(seed)
    xy, r, mass = random.normal(0, 12, (3000, 2)), random.uniform(0.5, 1, 3000), 10 ** random.uniform(-3, 3, 3000)
    mass[1000:] = 1e-12
    alone = separated(xy[:1000], r[:1000], mass=mass[:1000])
    assert cost(separated(xy, r, mass=mass), mass) < 1.9 * cost(alone, mass[:1000])
