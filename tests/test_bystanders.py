"""What is far away, or only stands by, should hardly change how far a crowd moves."""

import numpy as np
import pytest
import shapely
from oracle import separated
from scipy.spatial.distance import cdist

import jostle


def blob(r, depth, seed=0):
    """Homes that lie so many circles deep in the middle, and their standard deviation."""
    spread = np.sqrt(np.square(r).sum() / 2 / depth)
    return np.random.default_rng(seed).normal(0, spread, (len(r), 2)), spread


def movement(layout, mass):
    return np.sqrt(np.average(layout.moved[: len(mass)] ** 2, weights=mass))


@pytest.mark.parametrize("depth", [0.7, 3])
def test_a_far_giant_does_not_scatter_a_crowd(depth):
    r = np.random.default_rng(1).uniform(0.5, 1.5, 1500)
    xy, spread = blob(r, depth)
    layout = separated(np.r_[xy, [(200 * spread, 0)]], np.r_[r, 20 * spread])
    assert movement(layout, r**2) < 1.15 * movement(jostle.separate(xy, r), r**2)


def test_a_far_pin_does_not_loosen_a_crowd_of_many_sizes():
    r = np.exp(np.random.default_rng(1).uniform(0, 4, 2000))
    xy, spread = blob(r, 1.5)
    layout = separated(np.r_[xy, [(50 * spread, 0)]], np.r_[r, 1], pinned=[2000])
    assert movement(layout, r**2) < 1.05 * movement(jostle.separate(xy, r), r**2)


@pytest.mark.parametrize("pinned", [None, [1500]])
@pytest.mark.parametrize("under", [-1, 1])
def test_a_vast_circle_stops_a_crowd_as_a_wall_does(pinned, under):
    r = np.ones(1500)
    xy, spread = blob(r, 3)
    radius = 12 * spread
    centre = (radius - under * spread, 0)
    outside = shapely.Point(0, 0).buffer(10 * radius) - shapely.Point(centre).buffer(radius, quad_segs=100)
    layout = separated(np.r_[xy, [centre]], np.r_[r, radius], pinned=pinned)
    assert movement(layout, r) < 1.1 * movement(jostle.separate(xy, r, within=outside), r)


def test_a_crowd_gets_out_of_a_pocket_between_vast_pins():
    angles = np.arange(3) * 2 * np.pi / 3
    pins = 100 * np.c_[np.cos(angles), np.sin(angles)]
    xy = np.r_[pins, blob(np.ones(1500), 20)[0]]
    layout = separated(xy, np.r_[[90] * 3, np.ones(1500)], pinned=[0, 1, 2])
    assert layout.moved.max() < 220


@pytest.mark.parametrize("mass_spread", [0, 1])
def test_small_circles_with_a_mass_of_their_own_are_not_sent_far(mass_spread):
    random = np.random.default_rng([0, 2000])
    r, mass = random.lognormal(0, 0.7, 2000), random.lognormal(0, mass_spread, 2000)
    xy, _ = blob(r, 1.5)
    fast, best = (separated(xy, r, mass=mass, effort=effort) for effort in ("fast", "best"))
    assert movement(fast, mass) < 1.6 * movement(best, mass)


def test_a_far_giant_does_not_spoil_the_best_effort():
    r = np.ones(200)
    xy, spread = blob(r, 3)
    layout = separated(np.r_[xy, [(200 * spread, 0)]], np.r_[r, 20 * spread], effort="best")
    assert movement(layout, r) < 1.04 * movement(jostle.separate(xy, r, effort="best"), r)


def nearest_clearing(home, radius, pin_xy, pin_r):
    """How far a circle must go to be clear of the pins, by trying every place on a fine grid."""
    steps = np.mgrid[-8:8:0.1, -8:8:0.1].reshape(2, -1).T * radius
    is_clear = (cdist(home + steps, pin_xy) >= pin_r + radius).all(axis=1)
    return np.hypot(*steps[is_clear].T).min()


def test_the_largest_circle_among_pins_goes_to_a_clearing_nearby():
    detours = []
    for seed in range(8):
        r = np.random.default_rng(seed).lognormal(0, 0.7, 2000)
        xy, _ = blob(r, 0.5, seed + 100)
        row = 200 + r[200:].argmax()
        xy[row] = 0
        layout = separated(xy, r, pinned=np.arange(200))
        detours.append((layout.moved[row] - nearest_clearing(xy[row], r[row], xy[:200], r[:200])) / r[row])
    assert np.mean(detours) < 1
