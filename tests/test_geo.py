import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import jostle


def towns(crs):
    rng = np.random.default_rng(0)
    lon, lat = rng.normal((10, 60), 0.5, (80, 2)).T
    columns = {"people": rng.uniform(1, 100, 80), "code": [f"{n:03}" for n in range(80)]}
    frame = gpd.GeoDataFrame(columns, geometry=gpd.points_from_xy(lon, lat), crs=4326).rename_geometry("shape")
    return frame.set_axis([f"t{n // 2}" for n in range(80)]).to_crs(crs)


def overlap(circles):
    shapes = circles.geometry.array
    return 1 - shapely.union_all(shapes).area / shapely.area(np.asarray(shapes)).sum()


@pytest.mark.parametrize(("crs", "plane"), [(4326, None), (4326, "EPSG:3035"), (25832, None)])
def test_circles_are_round_apart_and_proportional_on_the_plane(crs, plane):
    frame = towns(crs)
    result = jostle.geo.dorling(frame, size="people", crs=plane)
    assert frame.equals(towns(crs)) and result.crs == frame.crs and list(result.columns) == list(frame.columns)
    pd.testing.assert_frame_equal(pd.DataFrame(result.drop(columns="shape")), pd.DataFrame(frame.drop(columns="shape")))
    flat = result.to_crs(plane or (3857 if crs == 4326 else crs))
    assert overlap(flat) < 1e-12
    assert np.allclose(flat.area / flat["people"], flat.area.sum() / flat["people"].sum())
    assert np.allclose(4 * np.pi * flat.area / flat.length**2, 1, atol=0.002)
    assert flat.centroid.distance(frame.to_crs(flat.crs), align=False).median() < np.sqrt(flat.area.max())


def test_a_series_goes_by_its_labels_and_a_masked_size_is_refused():
    frame = towns(25832).reset_index(drop=True)
    assert jostle.geo.dorling(frame[:50], frame.people.sort_values()).equals(jostle.geo.dorling(frame[:50], "people"))
    with pytest.raises(ValueError, match="size must be finite, but row 3"):
        jostle.geo.dorling(frame, np.ma.masked_equal(np.arange(80), 3))


def test_polygons_become_circles_at_their_mainlands():
    country = shapely.MultiPolygon([shapely.box(90, 0, 95, 5), shapely.box(0, 0, 10, 10)])
    frame = gpd.GeoDataFrame({"n": [1, 1, np.nan, 0]}, geometry=[country, shapely.box(0, 10, 10, 20), None, country])
    result = jostle.geo.dorling(frame, size="n")
    assert np.allclose(result.centroid[:2].get_coordinates(), [(5, 5), (5, 15)])
    assert result.geometry[2] is None and result.geometry[3].is_empty


@pytest.mark.parametrize("outline_crs", [4326, 3035])
def test_circles_stay_inside_an_outline(outline_crs):
    land = shapely.Polygon([(9, 59.5), (11, 59.5), (10, 60.5)]).segmentize(0.01)
    result = jostle.geo.dorling(towns(4326), "people", within=gpd.GeoSeries([land], crs=4326).to_crs(outline_crs))
    assert result.within(land.buffer(1e-5)).all() and overlap(result) < 1e-12


def points(lon, lat):
    return gpd.GeoDataFrame(geometry=gpd.points_from_xy(*np.broadcast_arrays(lon, lat)), crs=4326)


def test_a_world_map_keeps_its_circles_whole():
    flat = jostle.geo.dorling(points([179] * 9, 60), radius=4e5, crs=8857).to_crs(8857)
    assert overlap(flat) < 1e-12 and np.allclose(flat.area, np.pi * 4e5**2, rtol=0.002)


@pytest.mark.parametrize(
    ("crs", "lat", "land"),
    [
        (3832, -17, shapely.box(170, -25, 180, -10) | shapely.box(-180, -25, -170, -10)),
        (3031, -80, shapely.box(-180, -90, 180, -70)),
        (3413, 80, shapely.box(-180, 70, 180, 90)),
    ],
)
def test_the_date_line_is_no_wall(crs, lat, land):
    frame = points([180, 179.99, -179.99], lat)
    free, inside = (
        jostle.geo.dorling(frame, radius=5e4, crs=crs, within=within).to_crs(crs) for within in (None, land)
    )
    assert free.centroid.distance(inside.centroid).max() < 5e3


def test_both_halves_of_an_outline_that_crosses_itself_count():
    frame, bow = points([1, 9], 5), shapely.Polygon([(0, 0), (10, 10), (10, 0), (0, 10)])
    assert jostle.geo.dorling(frame, radius=1e3, within=bow).contains(frame).all()


def test_an_outline_is_cut_at_the_edge_of_a_pacific_map():
    land = shapely.box(-50, -10, -10, 10)
    result = jostle.geo.dorling(points([-31, -29] * 5, 0), radius=2e5, crs=8859, within=land)
    assert result.within(land.buffer(1e-3)).all() and overlap(result.to_crs(8859)) < 1e-12


def test_a_column_named_by_a_year_gives_the_sizes():
    by_year = jostle.geo.dorling(towns(25832).rename(columns={"people": 2020}), size=2020)
    assert by_year.geometry.equals(jostle.geo.dorling(towns(25832), size="people").geometry)


def test_the_core_asks_for_one_shape_and_not_a_frame():
    with pytest.raises(ValueError, match=r"not a GeoSeries; pass its union_all\(\)"):
        jostle.separate([(1, 1)], 1, within=gpd.GeoSeries([shapely.box(0, 0, 9, 9)]))


def test_radius_pinned_and_gap():
    frame = gpd.GeoDataFrame({"stay": [1, 0]}, geometry=gpd.points_from_xy([0, 1], [0, 0]), index=["a", "b"])
    result = jostle.geo.dorling(frame, radius=pd.Series({"b": 1, "a": 2}), pinned="stay", gap=1)
    assert np.allclose(result.bounds, [(-2, -2, 2, 2), (3, -1, 5, 1)], atol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"size": "folk"}, "size='folk' is not a column; there are 'people'"),
        ({"size": [1] * 79 + [-1]}, "size must not be negative, but row 't39' is -1"),
        ({"size": [1, 2]}, "one entry for each of 80 rows"),
        ({"size": "people", "radius": 1}, "not both"),
        ({"within": jostle.Box(0, 0, 1, 1)}, "with degrees, within must be"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        jostle.geo.dorling(towns(4326), **arguments)
