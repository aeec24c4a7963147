"""Crowds in polygons far thinner than the cells that spread them."""

import numpy as np
import pytest
import shapely
from oracle import separated

import jostle
from jostle._containers.clipping import Square, part_inside
from jostle._jit import kernel
from jostle._layout.crowd import Crowd
from jostle._layout.spreading.cells import make_frame
from jostle._layout.spreading.unfolding import unfolded

WAYS = {
    "slanted": [(0, 0), (4, 3)],
    "diagonal": [(0, 0), (-1, 1)],
    "zigzag": [(0, 0), (4, 3), (8, 0), (12, 3)],
    "winding": np.column_stack([np.linspace(0, 20, 200), np.sin(np.linspace(0, 20, 200))]),
}


def river(way, length, width):
    middle = shapely.LineString(np.array(WAYS[way]) * length / shapely.LineString(WAYS[way]).length)
    return middle, middle.buffer(width / 2, cap_style="flat")


@kernel
def clipped(walls, x, y, side, near, level, rim):
    part = part_inside(walls, Square(x, y, side, level), rim, True, near)
    return part.area, part.right, part.top


@pytest.mark.parametrize("side", [0.5, 3, 40])
def test_the_part_of_a_square_in_a_polygon_matches_shapely(side):
    random = np.random.default_rng(0)
    land = shapely.union_all(shapely.buffer(shapely.points(random.uniform(0, 20, (60, 2))), 1.7, quad_segs=3))
    walls = jostle.Polygon(land).walls
    for x, y in random.uniform(-2, 22, (200, 2)):
        square = shapely.box(x - side / 2, y - side / 2, x + side / 2, y + side / 2)
        right, top = (shapely.LineString(square.exterior.coords[k : k + 2]) for k in (0, 1))
        wall = (land.boundary & square).length / side
        sides = [(land & line).length / side * (wall > 0) for line in (right, top)]
        found = clipped(walls, x, y, float(side), np.empty(len(walls.edges), np.int32), 10, 0.01)
        assert found == pytest.approx([max((land & square).area / side**2 - wall * 0.01 / side, 0), *sides], abs=1e-9)


def test_walls_along_the_sides_of_squares_and_through_their_corners_are_counted_once():
    land = shapely.Polygon([(0, 0), (6, 0), (6, 2), (4, 4), (4, 2), (2, 2), (2, 6), (0, 3)])
    walls, near = jostle.Polygon(land).walls, np.empty(8, np.int32)
    for x, y in np.mgrid[-2:9, -2:9].reshape(2, -1).T * 1.0:
        expected = (land & shapely.box(x - 1, y - 1, x + 1, y + 1)).area / 4
        assert clipped(walls, x, y, 2.0, near, 0, 0.0)[0] == pytest.approx(expected, abs=1e-12)


def test_a_square_with_too_many_edges_is_sampled():
    land = shapely.Point(0, 0).buffer(10, 2000)
    walls, near = jostle.Polygon(land).walls, np.empty(8000, np.int32)
    for x in np.linspace(8, 12, 21):
        expected = (land & shapely.box(x - 1, 0, x + 1, 2)).area / 4
        assert clipped(walls, x, 1.0, 2.0, near, 0, 0.0)[0] == pytest.approx(expected, abs=0.01)


def test_an_even_crowd_in_a_river_unfolds_evenly_and_folds_back():
    land, random = river("winding", 60, 4)[1], np.random.default_rng(0)
    xy = random.uniform(land.bounds[:2], land.bounds[2:], (30_000, 2))
    home = xy[shapely.contains_xy(land, *xy.T)]
    crowd = Crowd(home.copy(), *np.ones((2, len(home))), 0.0, (0.0, 0.0), jostle.Polygon(land).walls)
    frame, calm = make_frame((0, 0), 0.25, crowd.period), np.arange(len(home)) % 2 == 0
    with unfolded(crowd, frame, 10, calm):
        counts = np.histogram2d(*((crowd.xy - frame.origin) / 256 % 1).T, bins=4, range=[(0, 1)] * 2)[0]
    assert counts == pytest.approx(len(home) / 16, rel=0.15)
    assert crowd.xy == pytest.approx(home, abs=1e-4)
    assert np.array_equal(crowd.xy[calm], home[calm])


@pytest.mark.parametrize("way", WAYS)
def test_a_crowd_in_a_river_moves_little_more_than_in_a_straight_channel(way):
    random, length = np.random.default_rng(0), 2400
    along, (middle, land) = random.normal(length / 2, length / 16, 3000), river(way, length, 8)
    straight = separated(np.column_stack([along, 0 * along]), 1, within=jostle.Box(0, -4, length, 4))
    layout = separated(shapely.get_coordinates(middle.interpolate(along)), 1, within=land)
    assert np.square(layout.moved).mean() ** 0.5 < 1.2 * np.square(straight.moved).mean() ** 0.5


@pytest.mark.parametrize("way", ["slanted", "zigzag", None])
def test_a_stack_in_a_long_channel_fills_it_without_gaps(way):
    middle, land = river(way or "slanted", 20_000, 8)
    within, spot = (land, middle.interpolate(10_000).coords[0]) if way else (jostle.Box(0, 0, 20_000, 8), (10_000, 4))
    layout = separated(np.tile(spot, (3000, 1)), 1, within=within)
    assert np.square(layout.moved).mean() ** 0.5 < 3000 * np.pi / (8 * 0.62) / 12**0.5


def test_pack_throws_circles_evenly_onto_far_islands():
    land = shapely.MultiPolygon([shapely.box(0, 0, 100, 100), shapely.box(1e7, 1e7, 1e7 + 100, 1e7 + 300)])
    home = jostle.pack(1, n=4000, within=land).home
    assert len(np.unique(home, axis=0)) == 4000
    assert np.bincount((home[:, 1] % 1e7 // 100 + (home[:, 0] > 100)).astype(int)) == pytest.approx([1000] * 4, rel=0.1)


@pytest.mark.parametrize("distance", [1e3, 1e6])
@pytest.mark.parametrize("seed", range(3))
def test_room_is_found_on_every_island_however_far(distance, seed):
    centres = np.random.default_rng(seed).uniform(0, distance, (12, 2))
    islands = jostle.Polygon(shapely.MultiPolygon(shapely.buffer(shapely.points(centres), 2.3).tolist()))
    separated(np.tile(centres[0], (30, 1)), 1, within=islands)  # each holds three at most


def test_the_best_packing_of_far_islands_is_found():
    land = shapely.MultiPolygon([shapely.box(0, 0, 4, 4), shapely.box(1e6, 1e6, 1e6 + 4, 1e6 + 4)])
    assert jostle.pack(2, n=8, within=land, shrink=True, effort="best").scale > 0.49


def test_a_crowd_in_a_spiral_jumps_to_the_next_turn_and_does_not_go_round():
    turn = np.linspace(0, 20, 600)
    middle = (800 + 125 * turn)[:, None] * np.column_stack([np.cos(turn), np.sin(turn)])
    homes = middle[np.random.default_rng(0).normal(300, 30, 50_000).astype(int)]
    layout = jostle.separate(homes, 1, within=shapely.LineString(middle).buffer(4))
    assert np.square(layout.moved).mean() ** 0.5 < 2000  # going round, it is over 3,000
