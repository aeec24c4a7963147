"""Layouts that were valid until a small change. Undoing the change is one answer, so it bounds the least movement."""

from functools import cache

import numpy as np
import pytest
from oracle import separated

import jostle

COUNT = 1500


@cache
def planted(spread, seed):
    """A packing of log-normal radii that covers 70% of its box."""
    r = np.random.default_rng(seed).lognormal(0, spread, COUNT)
    side = np.sqrt(np.pi * np.square(r).sum() / 0.7)
    box = jostle.Box(0, 0, side, side)
    return jostle.pack(r, within=box, seed=seed, shrink=True), box


def change(kind, r, random):
    size = {
        "rounding": 0.02 * np.minimum(r, np.median(r)),
        "a few dragged": 5 * np.minimum(r, np.median(r)) * (random.random(COUNT) < 0.03),
    }
    return random.normal(size=(COUNT, 2)) * size[kind][:, None]


def movement_over_undoing(kind, spread, seed, pins, walled, mass=None, along=None):
    (valid, box), random = planted(spread, seed), np.random.default_rng(seed + 10)
    pinned = random.random(COUNT) < pins
    shift = change(kind, valid.r, random) * ~pinned[:, None] * (along != "y", along != "x")
    options = {"mass": mass, "pinned": pinned, "within": box if walled else None, "along": along}
    weight, moved = mass or valid.r**2, separated(valid.xy + shift, valid.r, **options).moved
    return np.sqrt(np.sum(weight * moved**2) / np.sum(weight * np.square(shift).sum(axis=1)))


@pytest.mark.parametrize("kind", ["rounding", "a few dragged"])
@pytest.mark.parametrize("walled", [False, True])
@pytest.mark.parametrize(("spread", "mass", "pins"), [(2, None, 0), (1.5, 1, 0), (0, None, 0.5), (0.7, None, 0.2)])
def test_a_small_change_moves_circles_about_as_far_as_undoing_it(spread, mass, pins, walled, kind):
    assert np.median([movement_over_undoing(kind, spread, seed, pins, walled, mass) for seed in range(3)]) < 1.5


@pytest.mark.parametrize("along", ["x", "y"])
@pytest.mark.parametrize("pins", [0, 0.2])
@pytest.mark.parametrize("walled", [False, True])
def test_rounding_along_an_axis_is_undone_by_nudges(along, pins, walled):
    assert movement_over_undoing("rounding", 0.7, 0, pins, walled, along=along) < 1


def test_a_swarm_that_was_saved_with_two_decimals_stays_as_it_was():
    swarm = jostle.separate(np.outer(np.random.default_rng(0).normal(0, 90, 2000), (0, 1)), 1, along="x")
    assert separated(swarm.xy.round(2), 1, along="x").moved.max() < 0.1


@pytest.mark.parametrize("mass", [None, 1])
@pytest.mark.parametrize("growth", [1.001, 1.01, 1.05])
def test_circles_that_grow_move_no_farther_than_in_an_enlarged_picture(growth, mass):
    random = np.random.default_rng(0)
    r = random.lognormal(0, 2, COUNT)
    xy = jostle.separate(random.normal(0, r.max(), (COUNT, 2)), r).xy
    weight = np.broadcast_to(mass or r**2, COUNT)
    enlarging = (growth - 1) * np.hypot(*(xy - np.average(xy, axis=0, weights=weight)).T)
    assert np.sum(weight * separated(xy, r * growth, mass=mass).moved ** 2) < 1.01 * np.sum(weight * enlarging**2)


def test_enlarging_a_tight_picture_leaves_bystanders_and_lone_pairs_alone():
    rows, columns = np.divmod(np.arange(400), 20)
    lattice = 1.998 * np.column_stack([columns + rows % 2 / 2, rows * np.sqrt(0.75)])
    layout = separated(np.vstack([lattice, (1e12, 0), (-90, 0), (-91.999, 0)]), 1)
    assert layout.moved[:400] == pytest.approx(separated(lattice, 1).moved, rel=0.01)
    assert layout.moved[400:] == pytest.approx([0, 0.0005, 0.0005])


def test_a_large_circle_keeps_a_pocket_of_pins_that_only_just_holds_it():
    turn = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    ring = 101.0005 * np.column_stack([np.cos(turn), np.sin(turn)])
    xy, r = np.vstack([ring, (0.7, 0.4)]), np.r_[np.ones(40), 100]
    assert separated(xy, r, pinned=np.arange(40)).moved[-1] < 1
