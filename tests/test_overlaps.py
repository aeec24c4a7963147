import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from oracle import offsets, overlapping_pairs
from scipy.spatial import cKDTree

import jostle
from jostle._neighbours.overlapping import overlapping_mask, survey


@pytest.mark.parametrize("within", [None, jostle.Periodic(50, 70)])
@pytest.mark.parametrize("gap", [0, 0.7])
def test_depths_and_directions_are_those_of_the_rule(within, gap):
    random = np.random.default_rng(1)
    xy, r = random.uniform(-20, 60, (700, 2)), np.minimum(random.pareto(1.5, 700) / 3, 11)
    found = jostle.overlaps(xy, r, gap=gap, within=within)
    assert np.array_equal(found.pairs, overlapping_pairs(xy, r, gap, within))
    i, j = found.pairs.T
    apart = offsets(xy[i], xy[j], within)
    np.testing.assert_allclose(found.depth, r[i] + r[j] + gap - np.hypot(*apart.T), rtol=1e-9)
    np.testing.assert_allclose(found.direction, apart / np.hypot(*apart.T)[:, None], atol=1e-12)
    assert np.array_equal(overlapping_mask(xy, r, gap, within).nonzero()[0], np.unique(found.pairs))
    summary = survey(xy, r, gap, within, worst=3)
    assert (summary.count, summary.complete) == (len(found), True)
    assert summary.worst.depth.tolist() == sorted(found.depth, reverse=True)[:3]


@pytest.mark.parametrize("unit", [1e-200, 1e-9, 1, 1e140])
def test_the_last_bit_decides(unit):
    random = np.random.default_rng(2)
    turn, r = random.uniform(0, 2 * np.pi, 400), random.uniform(0.5, 1, 400)
    ring = np.column_stack([np.cos(turn), np.sin(turn)]) * (1000 + r)[:, None]
    xy, r = np.vstack([(0, 0), ring]) * unit, np.append(1000, r) * unit
    expected = overlapping_pairs(xy, r)
    assert 20 < (expected[:, 0] == 0).sum() < 380
    assert np.array_equal(jostle.overlaps(xy, r).pairs, expected)


@pytest.mark.parametrize("outlier", [1e12, -1e150])
def test_many_circles_and_an_outlier(outlier):
    xy = np.random.default_rng(3).uniform(0, 700, (60_000, 2))
    expected = sorted(map(list, cKDTree(xy).query_pairs(2)))
    assert jostle.overlaps(np.vstack([xy, (outlier, outlier)]), 1).pairs.tolist() == expected


def test_too_many_pairs_are_refused_but_can_be_surveyed():
    assert len(jostle.overlaps(np.zeros((5, 2)), 1, max_pairs=10)) == 10
    with pytest.raises(ValueError, match="max_pairs=9"):
        jostle.overlaps(np.zeros((5, 2)), 1, max_pairs=9)
    with pytest.raises(ValueError, match="max_pairs=50,000,000"):
        jostle.overlaps(np.zeros((100_000, 2)), 1)
    summary = survey(np.zeros((100_000, 2)), 1)
    assert (summary.complete, summary.worst.depth[0]) == (False, 2)


def test_max_pairs_is_exact_when_one_part_of_a_large_crowd_holds_the_pairs():
    xy = np.vstack([3.0 * np.column_stack(np.divmod(np.arange(50_000), 200)), np.full((1500, 2), -9.0)])
    count = 1500 * 1499 // 2
    found = jostle.overlaps(xy, 1, max_pairs=count)
    assert np.array_equal(found.pairs, 50_000 + np.column_stack(np.triu_indices(1500, 1)))
    with pytest.raises(ValueError, match="max_pairs"):
        jostle.overlaps(xy, 1, max_pairs=count - 1)


def test_any_array_like_will_do():
    xy, r = np.array([(0, 0), (1, 0), (5, 5), (5, 6.5)]), np.array([1, 1, 1, 1])
    frozen = xy.copy()
    frozen.flags.writeable = False
    columns = {"x": xy[:, 0], "y": xy[:, 1]}
    for places in (
        xy.tolist(),
        xy.astype("f4"),
        np.asfortranarray(xy),
        frozen,
        pd.DataFrame(columns),
        pl.DataFrame(columns),
    ):
        for radii in (1, np.float32(1), r, pd.Series(r, index=[7, 5, 3, 1]), pl.Series(r)):
            assert jostle.overlaps(places, radii).pairs.tolist() == [[0, 1], [2, 3]]
            assert np.array_equal(jostle.separate(places, radii).xy, jostle.separate(xy, r).xy)


def test_importing_loads_no_heavy_library():
    code = "import sys, jostle; jostle.separate, jostle.World; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "numba" in loaded
    assert not {"matplotlib", "pandas", "polars", "pyarrow", "pygame", "shapely"} & set(loaded)
