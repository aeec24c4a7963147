"""A polygon's walls, against shapely, at every depth of its tree of edges."""

import numpy as np
import pytest
import shapely
from oracle import clearance

import jostle
from jostle._containers.walls import are_clear, clearances
from jostle._layout.sampling import share_by_walls


@pytest.mark.parametrize("corners", [3, 4, 5, 16, 17, 29, 64, 65, 300, 2001])
def test_clearances_match_shapely(corners):
    random, turn = np.random.default_rng(corners), np.linspace(0, 2 * np.pi, corners, endpoint=False)
    ring = np.column_stack([np.cos(turn), np.sin(turn)]) * random.uniform(0.6, 1, (corners, 1))
    polygon, places = jostle.Polygon(ring, [ring * 0.1] * (corners % 2)), random.normal(0, 0.8, (500, 2))
    expected = clearance(places, polygon)
    assert clearances(polygon.walls, places) == pytest.approx(expected, abs=1e-12)
    for reach in (-0.3, 0.0, 0.05):
        assert np.array_equal(are_clear(polygon.walls, places, reach), expected >= reach)


def test_a_crossing_is_found_among_many_edges():
    ring = shapely.get_coordinates(shapely.Point(0, 0).buffer(1, 200))[:-1]
    for corner in range(0, 790, 37):
        crossed = ring.copy()
        crossed[[corner, corner + 5]] = ring[[corner + 5, corner]]
        with pytest.raises(ValueError, match="crosses itself"):
            jostle.Polygon(crossed)


@pytest.mark.parametrize("count", [2, 7, 60, 400])
def test_clearances_among_islands_match_shapely(count):
    random = np.random.default_rng(count)
    middles = shapely.points(random.uniform(0, 3 * np.sqrt(count), (count, 2)))
    land = jostle.Polygon(shapely.union_all(shapely.buffer(middles, random.uniform(0.1, 1.5, count), quad_segs=3)))
    places = random.uniform(-2, 3 * np.sqrt(count) + 2, (500, 2))
    assert clearances(land.walls, places) == pytest.approx(clearance(places, land), abs=1e-12)


@pytest.mark.parametrize("distance", [0.1, 1, 3])
def test_the_share_of_a_polygon_by_its_walls_is_what_shapely_erodes(distance):
    shape = shapely.box(0, 0, 40, 20) - shapely.Point(12, 10).buffer(6) - shapely.box(25, 3, 50, 17)
    eroded = 1 - shape.buffer(-distance).area / shape.area
    assert share_by_walls(jostle.Polygon(shape).walls, shape.area, distance, 20_000) == pytest.approx(eroded, abs=0.015)


def test_the_share_by_the_walls_of_a_thin_slanted_strip_needs_no_lucky_tries():
    strip = shapely.LineString([(0, 0), (40_000, 30_000)]).buffer(4)
    assert share_by_walls(jostle.Polygon(strip).walls, strip.area, 1, 500) == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize(("stray", "fault"), [("shell", "parts overlap"), ("hole", "hole lies outside")])
def test_one_misplaced_ring_is_found_among_many_islands(stray, fault):
    middles = np.random.default_rng(0).normal(0, 0.2, (100, 2)) + np.mgrid[:40:4, :40:4].reshape(2, -1).T
    islands = list(shapely.buffer(shapely.points(middles), 1, quad_segs=2))
    for middle in middles[::9]:
        inner, at_sea = (shapely.Point(middle + offset).buffer(0.1, 2) for offset in (0, 2))
        jostle.Polygon(shapely.MultiPolygon([*islands, at_sea]), [inner.exterior.coords])
        parts, holes = ([*islands, inner], []) if stray == "shell" else (islands, [at_sea.exterior.coords])
        with pytest.raises(ValueError, match=fault):
            jostle.Polygon(shapely.MultiPolygon(parts), holes)


def test_a_ring_may_begin_with_a_very_short_edge():
    shell = np.array([(0, 0), (1e-8, 1e-9), (900, 0), (900, 900), (0, 900)]) + 1e7
    hole = np.array([(100, 100), (200, 100), (200, 200), (100, 200)]) + 1e7
    assert jostle.Polygon(shell, [hole]).area == pytest.approx(800_000)
