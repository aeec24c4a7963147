"""`jostle separate`: its options, and that its output passes `jostle check`."""

import io
import json
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, Context
from pathlib import Path

import numpy as np
import pyproj
import pytest
from PIL import Image
from scipy.spatial.distance import pdist

from jostle import separate
from jostle._cli import separating

AIRPORTS = Path(__file__).parents[2] / "examples/data/map_us_airports.csv"
PAIR = "x,y,r,heavy,stay\n0,0,1,1,no\n1,0,1,99,yes\n"


def least_clearance(circles):
    circles = np.array(circles)
    i, j = np.triu_indices(len(circles), 1)
    return (pdist(circles[:, :2]) - circles[i, 2] - circles[j, 2]).min()


def as_csv(header, rows):
    return header + "\n" + "".join(",".join(map(repr, row)) + "\n" for row in np.asarray(rows).tolist())


def test_points_need_no_file(jostle):
    run = jostle("separate", "--points", "300,420 320,450", "--radius", 50)
    assert np.allclose(run.numbers("x", "y"), [(282.265, 393.397), (337.735, 476.603)], atol=1e-3)
    assert np.allclose(run.numbers("home_x", "radius_used", "moved"), [(300, 50, 31.972), (320, 50, 31.972)], atol=1e-3)
    assert run.error == "2 circles: moved 2, by 31.972 on average and 31.972 at most\n"


def test_a_table_can_be_piped_in(jostle, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(PAIR.encode())))
    assert np.allclose(jostle("separate").numbers("x"), [[-0.5], [1.5]])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--mass", "heavy"], [-0.99, 1.01]),
        (["--pinned", "stay"], [-1, 1]),
        (["--gap", 1], [-1, 2]),
        (["--radius", 2], [-1.5, 2.5]),
        (["--by", "stay"], [0, 1]),
        (["--within", "box:0,-1,10,1"], [1, 3]),
        (["--within", "polygon: -9,-9 2,-9 2,9 -9,9"], [-1, 1]),
        (["--effort", "best"], [-0.5, 1.5]),
    ],
)
def test_options_reach_the_solver(jostle, options, expected):
    run = jostle("separate", "in.csv", *options, table=PAIR)
    assert np.ravel(run.numbers("x")) == pytest.approx(expected, abs=0.02)


def test_touching_circles_come_back_as_typed(jostle):
    run = jostle("separate", "in.csv", table="x,y,r\n0.0,0,1\n2.00,0,1\n")
    assert run.out == "x,y,r,home_x,home_y,radius_used,moved\n0.0,0,1,0.0,0,1.0,0.0\n2.00,0,1,2.00,0,1.0,0.0\n"


def test_a_swarm_needs_only_its_values(jostle):
    table = "value,kind\n" + "3.50,a\n" * 5 + "3.50,b\n"
    run = jostle("separate", "in.csv", "--y", "value", "--along", "x", "--radius", 1, "--by", "kind", table=table)
    assert [row["value"] for row in run.rows] == ["3.50"] * 6
    assert np.sort(np.ravel(run.numbers("x"))) == pytest.approx([-4, -2, 0, 0, 2, 4], abs=0.05)


def test_what_does_not_fit_is_refused_or_shrunk(jostle):
    options = ["in.csv", "--within", "disk:0,0,1.5", "-o", "out.csv"]
    refused = jostle("separate", *options, table=PAIR)
    assert refused.code == 2 and "--shrink" in refused.error and not Path("out.csv").exists()
    assert "radii shrunk to 7" in jostle("separate", *options, "--shrink").error
    assert jostle("check", "out.csv", "--within", "disk:0,0,1.5").code == 0


@pytest.mark.parametrize("rounding", [ROUND_HALF_EVEN, ROUND_DOWN])
@pytest.mark.parametrize("origin", [0, 1e4, 1e7, 1e11])
def test_the_output_survives_a_spreadsheet(jostle, origin, rounding):
    rng = np.random.default_rng(1)
    table = as_csv("x,y,r", np.column_stack([origin + rng.uniform(0, 60, (300, 2)), rng.uniform(0.5, 1.5, 300)]))
    circles = jostle("separate", "in.csv", table=table).numbers("x", "y", "radius_used")
    cut = [[float(Context(15, rounding).create_decimal(repr(value))) for value in row] for row in circles]
    assert least_clearance(circles) >= 0 and least_clearance(cut) >= 0
    assert jostle("check", "in.csv", table=as_csv("x,y,r", cut)).code == 0


@pytest.mark.parametrize(("header", "origin", "unit"), [("x,y,r", 1e7, 1), ("lon,lat,r", 50, 1e-5)])
def test_a_large_table_is_solved_once_and_passes_the_check(jostle, monkeypatch, header, origin, unit):
    solves = []
    monkeypatch.setattr(separating, "separate", lambda *args, **options: solves.append(1) or separate(*args, **options))
    xy = origin + unit * np.random.default_rng(3).uniform(0, 300, (12_000, 2))
    jostle("separate", "in.csv", "-o", "out.csv", table=as_csv(header, np.column_stack([xy, np.ones(len(xy))])))
    assert len(solves) == 1 and jostle("check", "out.csv").code == 0
    assert "none had to move" in jostle("separate", "out.csv").error


@pytest.mark.parametrize("crs", ["EPSG:3857", "EPSG:8857", "EPSG:27700"])
def test_degrees_come_back_as_degrees(jostle, crs):
    rng = np.random.default_rng(2)
    table = as_csv("lat,lon,people", np.column_stack([rng.normal((52, -1), 0.01, (200, 2)), rng.uniform(1, 9, 200)]))
    options = ["in.csv", "--size", "people", "--crs", crs]
    lon, lat, r = np.transpose(jostle("separate", *options, table=table).numbers("lon", "lat", "radius_used"))
    x, y = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(lon, lat)
    assert 0 <= least_clearance(np.column_stack([x, y, r])) < 0.05 * r.min()
    assert np.abs(lat - 52).max() < 0.1
    jostle("separate", *options, "-o", "out.csv")
    assert jostle("check", "out.csv").code == jostle("check", "out.csv", *options[1:]).code == 0
    assert "none had to move" in jostle("separate", "out.csv").error


def test_a_projection_with_a_rough_inverse_keeps_circles_inside(jostle):
    within = ["--within", "box:47,47,47.1,47.1"]
    jostle(
        "separate",
        "in.csv",
        "--crs",
        "EPSG:8857",
        *within,
        "-o",
        "out.csv",
        table="lon,lat,r\n" + "47.1,47.1,900\n" * 9,
    )
    assert jostle("check", "out.csv", *within).code == 0


@pytest.mark.parametrize(("crs", "edge"), [("EPSG:8857", 179.9), ("ESRI:54009", -180), ("EPSG:8859", -30.1)])
def test_circles_stay_on_a_map_with_an_edge(jostle, crs, edge):
    run = jostle("separate", "in.csv", "--crs", crs, "-o", "out.csv", table="lon,lat,r\n" + f"{edge},0,100000\n" * 9)
    assert run.code == 0
    assert jostle("check", "out.csv", "--within", "box:-inf,-10,inf,10").code == 0


@pytest.mark.parametrize("options", [["EPSG:8857", "--radius", 1e7], ["ESRI:54032", "--radius", 1e7, "--shrink"]])
def test_circles_that_no_map_holds_are_refused(jostle, options):
    run = jostle("separate", "in.csv", "--crs", *options, table="lon,lat\n" + "179.9,0\n" * 9)
    assert run.code == 2 and "off the edge of the map" in run.error


@pytest.mark.parametrize("within", ["box:3e5,5e6,7e5,6e6", "disk:5e5,5e6,1000", "polygon:0,0,7e5,0,0,6e6"])
def test_a_container_in_metres_is_refused_among_degrees(jostle, within):
    run = jostle("separate", "in.csv", "--within", within, table="lon,lat,r\n9,51,100\n")
    assert run.code == 2 and "the container must be too" in run.error


def test_points_may_share_a_spot(jostle):
    assert "none had to move" in jostle("separate", "in.csv", table="x,y,r\n" + "0.12345678901234567,0,0\n" * 2).error


def test_points_keep_their_gap_as_written(jostle):
    table = "x,y,r\n" + "10000000.123,0,0\n" * 30
    assert least_clearance(jostle("separate", "in.csv", "--gap", 0.1, table=table).numbers("x", "y", "r")) >= 0.1


def test_circles_at_the_date_line_stay_side_by_side(jostle):
    run = jostle("separate", "in.csv", "--radius", 50_000, table="lon,lat\n179.9,0\n179.95,0\n")
    assert np.ravel(run.numbers("lon")) == pytest.approx([179.476, 180.374], abs=1e-3)


def test_a_latitude_longitude_column_stays_one_column(jostle):
    table = "n;where\n1;48.85, 2.35\n2;48.85, 2.3501\n3;48.9, 2.40\n4;\n"
    jostle("separate", "in.csv", "--latlon", "where", "--radius", 100, "-o", "out.csv", table=table)
    cells = [line.split(";")[1] for line in Path("out.csv").read_text().splitlines()[1:]]
    assert [float(part) for part in cells[0].split(",")] == pytest.approx([48.85, 2.34915], abs=1e-5)
    assert cells[2:] == ["48.9, 2.40", ""]
    assert jostle("check", "out.csv").code == 0


def test_an_outline_in_degrees_holds_the_circles(jostle):
    Path("land.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [0, 1], [0, 0]]]}))
    run = jostle("separate", "in.csv", "--within", "land.geojson", table="lon,lat,r\n" + "2,2,9000\n" * 6)
    lon, lat = np.transpose(run.numbers("lon", "lat"))
    assert min(lon.min(), lat.min()) > 0.08 and (lon + lat).max() < 0.89


def test_the_picture_shows_overlaps_before_and_none_after(jostle):
    assert jostle("separate", AIRPORTS, "-o", "out.csv", "--plot", "out.png").code == 0
    pixels = np.asarray(Image.open("out.png").convert("RGB"), int)
    before, after = np.array_split(pixels[..., 0] > pixels[..., 2] + 40, 2, axis=1)
    assert before.mean() > 0.02 and not after.any()
    assert jostle("check", "out.csv").out == "no overlaps among 274 circles\n"


@pytest.mark.parametrize(("name", "start"), [("a.svg", b"<?xml"), ("a.PDF", b"%PDF"), ("a.png", b"\x89PNG")])
def test_pictures_take_any_text_and_are_the_same_every_run(jostle, name, start):
    table = "x,y,r,name\n0,0,1,$\\oops{$\n1,0,1,_$\\oops{$\n"
    pictures = []
    for _ in range(2):
        assert jostle("separate", "in.csv", "--plot", name, "--color", "name", "--by", "name", table=table).code == 0
        pictures.append(Path(name).read_bytes())
    assert pictures[0].startswith(start) and pictures[0] == pictures[1]


def test_a_table_with_no_rows_is_fine(jostle):
    run = jostle("separate", "in.csv", "--plot", "a.png", table="x,y,r\n")
    assert (run.code, run.out) == (0, "x,y,r,home_x,home_y,radius_used,moved\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "missing.csv: No such file"),
        (["in.csv", "--mass", "stay"], "row 2, column 'stay'"),
        (["in.csv", "--pinned", "heavy"], "row 3, column 'heavy': '99' is not 0, 1"),
        (["in.csv", "--label", "town"], "Its columns are 'x', 'y'"),
        (["in.csv", "--radius", "-1"], "--radius: '-1' is not a number, 0 or more"),
        (["in.csv", "--max-radius", "3"], "needs --size"),
        (["in.csv", "--plot", "a.bmp"], ".png, .svg or .pdf"),
        (["in.csv", "--plot", "nowhere/a.png"], "folder does not exist"),
        (["in.csv", "-o", "a.doc"], "cannot write .doc"),
        (["in.csv", "--within", "box:1,2"], "box:XMIN,YMIN,XMAX,YMAX"),
        (["in.csv", "--within", "star"], "--within takes"),
        (["in.csv", "--crs", "EPSG:4326"], "not a projection"),
        (["in.csv", "--crs", "moon"], "not a known coordinate system"),
        (["in.csv", "--encoding", "runes"], "not a known encoding"),
        (["--points", "0,0 1e17,0 1e17,0", "--radius", "1"], "rows 2 and 3"),
        (["--points", "1,2 3"], "--points takes"),
        (["--points", "1,2 3,a", "--radius", "1"], "row 2, column 'y': 'a'"),
    ],
)
def test_bad_input_is_one_line_and_leaves_the_output_whole(jostle, arguments, cause):
    Path("out.csv").write_text("old")
    run = jostle("separate", "-o", "out.csv", *arguments, table=PAIR)
    assert run.code == 2 and cause in run.error and run.error.count("\n") == 1
    assert Path("out.csv").read_text() == "old"


@pytest.mark.parametrize("by", [[], ["--by", "side"]])
def test_sizes_are_scaled_to_fit_a_thin_country(jostle, by):
    table = "x,y,people,side\n" + "".join(f"{k},{k},{1 + k % 7},{k % 2}\n" for k in range(2, 99))
    within = "--within", "polygon:0,-3,100,97,100,103,0,3"
    assert jostle("separate", "in.csv", "--size", "people", *within, *by, "-o", "out.csv", table=table).code == 0
    assert jostle("check", "out.csv", *within, *by).code == 0
    written = np.genfromtxt("out.csv", delimiter=",", names=True)
    r = written["radius_used"][written["side"] == 0] if by else written["radius_used"]
    assert np.pi * np.square(r).sum() / 600 == pytest.approx(0.35, abs=0.01)


def test_a_misfit_on_a_map_names_the_unit_of_its_figures(jostle):
    run = jostle("separate", "in.csv", "--within", "disk:10,50,100", table="lon,lat,r\n10,50,900\n")
    assert run.code != 0 and "EPSG:3857 (metre)" in run.error
