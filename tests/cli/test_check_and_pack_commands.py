from pathlib import Path

import numpy as np
import pytest


def test_check_counts_overlaps_and_names_the_worst_rows(jostle):
    run = jostle("check", "in.csv", table="x,y,r\n0,0,1\n1.5,0,1\n\n9,0,1\n9,0.5,1\n")
    assert run.code == 1
    assert run.out.splitlines() == [
        "2 overlapping pairs among 4 circles",
        "  rows 5 and 6 overlap by 1.5",
        "  rows 2 and 3 overlap by 0.5",
    ]


@pytest.mark.parametrize(
    ("points", "options", "code"),
    [
        ("0,0 2,0", [], 0),
        ("0,0 2,0", ["--gap", 0.1], 1),
        ("0.5,5 9.5,5", [], 0),
        ("0.5,5 9.5,5", ["--within", "periodic:10,10"], 1),
        ("1,1 9,1", ["--within", "box:0,0,10,2"], 0),
        ("1,1 9.01,1", ["--within", "box:0,0,10,2"], 1),
        ("0,0 nan,0", [], 2),
    ],
)
def test_check_answers_with_its_exit_code(jostle, points, options, code):
    assert jostle("check", "--points", points, "--radius", 1, *options).code == code


def test_check_excuses_pinned_pairs_and_other_groups(jostle):
    table = "x,y,r,stay,year\n0,0,1,1,a\n0.1,0,1,1,a\n2,0,1,0,b\n"
    run = jostle("check", "in.csv", "--pinned", "stay", table=table)
    assert run.out == "1 overlapping pair among 3 circles; not counting 1 pinned pair\n  rows 3 and 4 overlap by 0.1\n"
    assert jostle("check", "in.csv", "--pinned", "stay", "--by", "year").code == 0


def test_check_copes_with_more_pairs_than_can_be_listed(jostle):
    run = jostle("check", "in.csv", table="x,y,r\n" + "0,0,1\n" * 20_000)
    assert run.code == 1 and run.out.startswith("over 50,000,000 overlapping pairs")


def test_pack_uses_the_radii_in_turn_and_follows_the_seed(jostle):
    options = ["pack", "--radius", 1, 1.4, "--n", 51, "--within", "periodic:20,20"]
    run = jostle(*options)
    x, y, r = np.transpose(run.numbers("x", "y", "r"))
    assert r.tolist() == [1, 1.4] * 25 + [1] and run.error == "packed 51 circles, covering 58.9%\n"
    dx, dy = ((axis[:, None] - axis + 10) % 20 - 10 for axis in (x, y))
    assert (np.hypot(dx, dy) < r[:, None] + r).sum() == 51  # each with itself
    assert jostle(*options).out == run.out != jostle(*options, "--seed", 1).out


@pytest.mark.parametrize("table", ["name,r\na,1\nb,2\nc,3\n", "name,r,x,y\na,1,7,8\nb,2,,\nc,3,far,0\n"])
def test_pack_adds_positions_to_a_table_of_radii(jostle, table):
    options = ["in.csv", "--within", "disk:0,0,4", "--shrink"]
    run = jostle("pack", *options, table=table)
    x, y, r, used = np.transpose(run.numbers("x", "y", "r", "radius_used"))
    assert [row["name"] for row in run.rows] == ["a", "b", "c"]
    assert used / r == pytest.approx(0.8, abs=0.02) and (np.hypot(x, y) + used <= 4 + 1e-9).all()
    assert "x" not in table or [row["home_x"] for row in run.rows] == ["7", "", "far"]
    jostle("pack", *options, "-o", "out.csv", "--plot", "out.png")
    assert jostle("check", "out.csv", *options[1:3]).code == 0 and Path("out.png").stat().st_size


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--radius", 1], "--within"),
        (["--radius", 1, "--n", 50, "--within", "box:0,0,4,4"], "--shrink"),
        (["--radius", 1, "--n", 10**10, "--within", "box:0,0,4,4"], "--n must be from 0 to 100,000,000"),
        (["in.csv", "--n", 5, "--within", "box:0,0,4,4"], "--n goes with --radius"),
    ],
)
def test_pack_refuses_with_the_cause(jostle, options, cause):
    run = jostle("pack", *options, table="r\n1\n")
    assert run.code == 2 and cause in run.error


def test_a_packing_in_geojson_is_not_taken_for_degrees(jostle):
    assert jostle("pack", "--radius", 1, "--n", 15, "--within", "box:0,0,9,9", "-o", "p.geojson").code == 0
    assert jostle("check", "p.geojson").code == 0
    assert jostle("check", "p.geojson", "--radius", 1.5).code == 1
