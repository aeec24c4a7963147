"""Every cell that jostle does not change comes back as it went in, in every kind of file."""

import csv
import datetime
import json
from pathlib import Path

import openpyxl
import polars as pl
import pytest

KINDS = ["csv", "tsv", "xlsx", "parquet", "geojson"]
TEXTS = ["007", "=1+1", ' a, "b"\nc ', "http://example.org", "1e3", "Köln", "<r>&</r>"]


def saved_rows(path):
    """Read with another library than the one that wrote, where there is one."""
    if path.endswith("sv"):
        with open(path, newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file, delimiter="\t" if path.endswith("tsv") else ","))
    if path.endswith("xlsx"):
        header, *rows = openpyxl.load_workbook(path, data_only=True).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]
    if path.endswith("parquet"):
        return pl.read_parquet(path).to_dicts()
    return [feature["properties"] for feature in json.loads(Path(path).read_bytes())["features"]]


@pytest.mark.parametrize("position", [["x", "y"], ["lon", "lat"]])
@pytest.mark.parametrize("second", KINDS)
@pytest.mark.parametrize("first", KINDS)
def test_text_survives_any_two_kinds_of_file(jostle, first, second, position):
    with open("in.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["note", *position], *([text, 1, 2] for text in TEXTS), ["nowhere", "", ""]])
    assert jostle("separate", "in.csv", "--radius", 1, "-o", f"a.{first}").code == 0
    run = jostle("separate", f"a.{first}", "--radius", 2, "-o", f"b.{second}")
    assert "7 circles" in run.error and "1 row with no position" in run.error
    assert [row["note"] for row in saved_rows(f"b.{second}")] == [*TEXTS, "nowhere"]
    assert jostle("check", f"b.{second}").code == 0
    assert jostle("check", f"b.{second}", "--radius", 2.1).code == 1


def test_added_columns_overwrite_none(jostle):
    run = jostle("separate", "in.csv", table="x,y,r,moved,a,a,\n0,0,1,never,1,2,3\n")
    assert run.out == "x,y,r,moved,a,a,,home_x_2,home_y_2,radius_used_2,moved_2\n0,0,1,never,1,2,3,0,0,1.0,0.0\n"


def test_rows_with_no_position_pass_through(jostle):
    run = jostle("separate", "in.csv", table="x,y,r\nNA,NA,soon\n0,0,1\n7,,1\n")
    assert run.out.splitlines()[1::2] == ["NA,NA,soon,NA,NA,,", "7,,1,7,,,"]


@pytest.mark.parametrize("second", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("first", ["csv", "xlsx", "parquet"])
def test_a_lone_coordinate_stays_in_its_cell(jostle, first, second):
    jostle("separate", "in.csv", "-o", f"a.{first}", table="x,y,r\n0,0,1\n7.5,,1\n,-2,1\n")
    jostle("separate", f"a.{first}", "-o", f"b.{second}")
    _, lone_x, lone_y = saved_rows(f"b.{second}")
    assert [float(lone_x["x"]), float(lone_y["y"]), float(lone_x["home_x"])] == [7.5, -2, 7.5]
    assert not lone_x["y"] and not lone_y["x"]


@pytest.mark.parametrize("kind", ["xlsx", "geojson"])
def test_a_word_for_no_position_stays_among_numbers(jostle, kind):
    jostle("separate", "in.csv", "-o", f"a.{kind}", table="x,y,r\n0.5,0,1\nNA,NA,1\n")
    assert [row["x"] for row in saved_rows(f"a.{kind}")] == [0.5, "NA"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1251"])
def test_text_goes_back_in_its_own_dialect(jostle, encoding):
    name = "Тверь" if encoding == "cp1251" else "São Tomé"
    table = f"x;y;r;name\r\n0,5;0;1,125;{name}\r\n".encode(encoding)
    jostle("separate", "in.csv", "-o", "out.csv", table=table)
    expected = f"x;y;r;name;home_x;home_y;radius_used;moved\r\n0,5;0;1,125;{name};0,5;0;1,1250;0,0\r\n"
    assert Path("out.csv").read_bytes() == expected.encode(encoding)


def test_another_code_page_can_be_named(jostle):
    table = "x,y,r,name\n0,0,1,Łódź\n".encode("cp1250")
    jostle("separate", "in.csv", "--encoding", "cp1250", "-o", "out.xlsx", table=table)
    assert saved_rows("out.xlsx")[0]["name"] == "Łódź"


def test_a_workbook_keeps_types_and_formats(jostle):
    book, day = openpyxl.Workbook(), datetime.datetime(2020, 2, 3)
    for row in (["x", "y", "r", "code", "mixed"], [0, 0, 1, 4603, day], [1, 0, 1, 24937, True]):
        book.active.append(row)
    book.active["D2"].number_format = "00000"
    book.save("in.xlsx")
    jostle("separate", "in.xlsx", "-o", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert [sheet[name].value for name in ("D2", "E2", "E3")] == [4603, day, True]
    assert sheet["A2"].value == pytest.approx(-0.5) and sheet["D2"].number_format == "00000"
    assert jostle("separate", "in.xlsx").rows[0]["code"] == "04603"


def test_parquet_keeps_types(jostle):
    others = pl.DataFrame({"id": [2**62 + 1, 2], "day": [datetime.date(2020, 2, 3), None], "tags": [["a"], []]})
    others.with_columns(x=pl.Series([0, 1]), y=0, r=1).write_parquet("in.parquet")
    jostle("separate", "in.parquet", "-o", "out.parquet")
    written = pl.read_parquet("out.parquet")
    assert written.select(others.columns).equals(others)
    assert written["x"].to_list() == pytest.approx([-0.5, 1.5])
    assert jostle("separate", "in.parquet").rows[0]["tags"] == '["a"]'
    jostle("separate", "in.parquet", "-o", "out.xlsx")
    assert saved_rows("out.xlsx")[0]["id"] == str(2**62 + 1)


@pytest.mark.parametrize("kind", KINDS)
def test_a_column_may_have_a_name_that_looks_like_a_pattern(jostle, kind):
    jostle("separate", "in.csv", "--radius", 1, "-o", "in.parquet", table="x,y,^r$,*\n0,0,1,a\n")
    jostle("separate", "in.parquet", "--r", "^r$", "--by", "*", "-o", f"out.{kind}")
    assert [(row["^r$"], row["*"]) for row in saved_rows(f"out.{kind}")] == [("1", "a")]


def test_geojson_keeps_its_other_members(jostle):
    point = {"type": "Point", "coordinates": [5, 50, 120]}
    features = [{"type": "Feature", "id": n, "geometry": point, "properties": {"tags": {"a": [n]}}} for n in (1, 2)]
    Path("in.geojson").write_text(json.dumps({"type": "FeatureCollection", "name": "towns", "features": features}))
    jostle("separate", "in.geojson", "--radius", 1000, "-o", "out.geojson")
    written = json.loads(Path("out.geojson").read_text())
    last = written["features"][1]
    assert (written["name"], last["id"], last["properties"]["tags"]) == ("towns", 2, {"a": [2]})
    assert last["geometry"]["coordinates"] == pytest.approx([5, 50, 120], abs=0.01) and last["geometry"] != point


def test_a_long_geojson_has_every_row(jostle):
    jostle("separate", "in.csv", "-o", "out.geojson", table="x,y,r\n" + "".join(f"{3 * n},0,1\n" for n in range(5500)))
    assert [row["x"] for row in saved_rows("out.geojson")] == list(range(0, 3 * 5500, 3))


def test_a_long_geojson_keeps_properties_that_change_type_or_start_late(jostle):
    rows = [{"r": 1, "code": n} for n in range(5000)] + [{"r": 1, "code": "007", "late": 2.5, "huge": 2**70}]
    features = [
        {"geometry": {"type": "Point", "coordinates": [n / 100, 0]}, "properties": row} for n, row in enumerate(rows)
    ]
    Path("in.geojson").write_text(json.dumps({"features": features}))
    jostle("separate", "in.geojson", "-o", "out.geojson")
    written = [{key: row[key] for key in rows[-1] if row[key] is not None} for row in saved_rows("out.geojson")]
    assert written == rows


def test_a_carriage_return_survives_a_workbook(jostle):
    jostle("separate", "in.csv", "-o", "out.xlsx", table='x,y,r,note\n0,0,1,"a\r\nb_x1024_"\n')
    assert jostle("separate", "out.xlsx").rows[0]["note"] == "a\r\nb_x1024_"


def test_a_file_is_written_over_itself_only_if_nothing_is_lost(jostle):
    assert jostle("separate", "in.csv", "-o", "in.csv", table="x,y,r\n0,0,1\n1,0,1\n").code == 0
    assert jostle("check", "in.csv").code == 0
    titled = "Source: a survey\nx,y,r\n0,0,1\n"
    assert "would lose the rows above its header" in jostle("separate", "in.csv", "-o", "in.csv", table=titled).error
    assert Path("in.csv").read_text() == titled


def test_what_a_workbook_cannot_hold_is_refused(jostle):
    run = jostle("separate", "in.csv", "-o", "out.xlsx", table="x,y,r,note\n0,0,1," + "a" * 40_000)
    assert "row 2, column 'note'" in run.error and not Path("out.xlsx").exists()
    assert (
        "holds 1,048,575 rows"
        in jostle("separate", "in.csv", "-o", "out.xlsx", table="x,y,r\n" + "0,0,1\n" * 2**20).error
    )
