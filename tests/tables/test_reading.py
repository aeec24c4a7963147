"""Tables as people save them give the clean table's circles, or a message that names the cause."""

import csv
import datetime
import io
import json

import numpy as np
import openpyxl
import polars as pl
import pytest
import xlsxwriter

from jostle._tables import workbook_reading
from jostle._tables.choices import Choices
from jostle._tables.circles import circles_in, read_circles
from jostle._tables.files import read_table

CLEAN = 'x,y,r,name\n1234.5,2,1.25,"Köln, Süd"\n-3,4.75,2,007\n'
SEMICOLONS = "x;y;r;name\n1234,5;2;1,25;Köln, Süd\n-3;4,75;2;007\n"
SAVED = {
    "clean": CLEAN.encode(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16 with tabs": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "UTF-16 without BOM": CLEAN.encode("utf-16-le"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "decimal commas": SEMICOLONS.encode(),
    "thousands points": SEMICOLONS.replace("1234,5", "1.234,5").encode(),
    "thousands spaces": SEMICOLONS.replace("1234,5", "1\u202f234,5").encode(),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').encode(),
    "thousands apostrophes": CLEAN.replace("1234.5", "1'234.5").encode(),
    "typeset minus": CLEAN.replace("-3", "\u22123").encode(),
    "exponents": CLEAN.replace("1234.5", "1.2345E+3").encode(),
    "letter case and spaces": CLEAN.replace("x,y,r", "X , Y, Radius").replace(",name", ", name").encode(),
    "spaces after commas": b'x, y, r, name\n1234.5, 2, 1.25, "K\xc3\xb6ln, S\xc3\xbcd"\n-3, 4.75, 2, 007\n',
    "aligned with spaces": ' x       y    r  name\n 1234.5  2  1.25 "Köln, Süd"\n-3    4.75    2  007\n'.encode(),
    "title": ('Städte; by size, 5" map\n\n' + CLEAN).encode(),
    "details above": ("Radius,5\nSource,survey\n" + CLEAN).encode(),
    "separator line": ("sep=;\n" + SEMICOLONS).encode(),
    "empty rows": CLEAN.replace("\n-3", "\n\n,,,\n  \n-3").encode() + b"\n\n",
    "trailing separators": CLEAN.replace("007", "007,,").encode(),
    "comma in a heading": SEMICOLONS.replace("name\n", "name;area, km2\n").encode(),
    "line break in a heading": b'"no.\n2020",' + CLEAN.replace("\n", "\n1,", 2).encode(),
}


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **choices):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return circles_in(read_table(path, Choices(**choices).column_names()), Choices(**choices))

    return read


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_circles(read, way):
    circles = read(SAVED[way])
    assert circles.xy.tolist() == [[1234.5, 2], [-3, 4.75]]
    assert circles.r.tolist() == [1.25, 2]
    assert circles.texts("name") == ["Köln, Süd", "007"]


@pytest.mark.parametrize("seed", range(40))
def test_random_text_is_read_as_the_csv_module_wrote_it(read, seed):
    rng = np.random.default_rng(seed)
    xy = rng.normal(0, 10.0 ** rng.integers(-3, 8), (rng.integers(1, 30), 2))
    texts = ["".join(rng.choice(list("ab,;|\t\"'\n é=0"), rng.integers(0, 8))) for _ in xy]
    mark, saved = rng.choice(list(".,")), io.StringIO()
    writer = csv.writer(saved, delimiter=rng.choice(list(",;\t|")), quoting=rng.choice([0, 1]).item())
    writer.writerow(["note", "y", "x"])
    writer.writerows(
        [text, *(repr(v).replace(".", mark) for v in (y, x))] for text, (x, y) in zip(texts, xy.tolist(), strict=True)
    )
    circles = read(saved.getvalue(), radius=1)
    assert np.array_equal(circles.xy, xy)
    assert circles.texts("note") == texts


def test_a_quote_inside_a_bare_cell_is_text(read):
    assert read('x,y,r,name\n0,0,1,5" disk\n9,0,1,3" disk\n').texts("name") == ['5" disk', '3" disk']


@pytest.mark.parametrize(
    ("content", "radii"),
    [
        ("x,y,r\n0,0,1.234\n", [1.234]),
        ("x;y;r\n0.5;0;1.234\n", [1.234]),
        ("x;y;r\n0,5;0;1,234\n", [1.234]),
        ("x;y;r\n0;0;1.234\n0;0;2,5\n", [1234, 2.5]),
        ("x;y;r\n" + "0;0;2,5\n" * 200 + "0;0;1.234\n", [2.5] * 200 + [1234]),
        ('x,y,r\n0,0,"1,234"\n0,0,"1,234,567"\n', [1234, 1234567]),
        ('x,y,r\n"9,43751",0, 53.02\n"10,5",0,1.234\n', [53.02, 1.234]),
    ],
)
def test_other_cells_settle_what_a_mark_means(read, content, radii):
    assert read(content).r.tolist() == radii


@pytest.mark.parametrize(
    "content", ['x,y,r\n0,0,"1,234"\n', 'x,y,r\n0.5,0,"1,234"\n', "x;y;r\n0;0;1.234\n", "x;y;r\n0,5;0;1.234\n"]
)
def test_an_ambiguous_number_is_never_guessed(read, content):
    with pytest.raises(ValueError, match=r"row 2, column 'r'.* may be 1234 or 1\.234.*--decimal"):
        read(content)
    assert {read(content, decimal=mark).r[0] for mark in ".,"} == {1234, 1.234}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\nx,y,r\n0,0,1\n\nabout 5,0,1\n", "row 6, column 'x': 'about 5' is not a finite number"),
        ("x,y,r\n0,nan,1\n", "row 2, column 'y': 'nan'"),
        ("x,y,r\ninf,0,1\n", "row 2, column 'x': 'inf'"),
        ("x,y,r\n1 2,0,1\n", "'1 2' is not"),
        ("x,y,r\n0,0,-1\n", "row 2, column 'r': '-1' is negative"),
        ("x,y,r\n0,0,\n", "column 'r': an empty cell"),
        ("x,y,r\n1e200,0,1\n", "beyond the limit"),
        ("a,b,r\n0,0,1\n", "no column for x or y. Its columns are 'a', 'b', 'r'"),
        ("0,0,1\n1,0,1\n", "add a first row that names the columns"),
        ("x,y\n0,0\n", "no column for the radius"),
        ("x,x,y,r\n0,0,0,1\n", "2 columns named 'x'"),
        ("x,y,r\n0,0,1\n0,5,0,5,1\n", "row 3 has 5 cells, but the header has 3"),
        ('x,y,r,name\n0,0,1,"open\n1,1,1,b\n', "row 2: a cell opens a quote"),
        ("lon,lat,r\n10,95,1\n", "column 'lat': '95' is beyond 90 degrees"),
        ("x,y,r\n,,1\n", "no row with a position"),
        ("", "is empty"),
        ("\n \n", "is empty"),
        (bytes(range(256)) * 4, "is not text"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_rows_without_a_position_are_not_circles(read):
    assert read("x,y,r\n0,0,1\n,,n/a\nNA,NA,1\n5,,1\n7,7,2\n").rows.tolist() == [0, 4]


@pytest.mark.parametrize(
    ("content", "choices"),
    [
        ("LAT,Lng\n48.5,2.25\n", {}),
        ("a,b\n48.5,2.25\n", {"lon": "b", "lat": "a"}),
        ("a,b\n48.5,2.25\n", {"x": "b", "y": "a", "crs": "EPSG:3857"}),
        ("Breitengrad,Längengrad\n48.5,2.25\n", {}),
        ("start_lat,start_lng\n48.5,2.25\n", {"x": "start_lng", "y": "start_lat"}),
        ("Coordonnées;n\n48.5, 2.25;1\n", {"latlon": "coordonnees"}),
        ("place;n\n(48,5 2,25);1\n", {"x": "place", "y": "place"}),
        ('"lat,lon"\n"48.5,2.25"\n', {}),
    ],
)
def test_degrees_are_projected_to_web_mercator(read, content, choices):
    expected = 6378137 * np.array([np.radians(2.25), np.arcsinh(np.tan(np.radians(48.5)))])
    assert read(content, radius=1, **choices).xy[0] == pytest.approx(expected)


def test_degrees_can_be_taken_as_plain_numbers(read):
    assert read("lon,lat,r\n500,95,1\n", crs="none").xy.tolist() == [[500, 95]]


def test_swapped_degrees_are_refused(read):
    with pytest.raises(ValueError, match="swap them"):
        read("lon,lat,r\n5,9,1\n", x="lat", y="lon")


def test_area_follows_size(read):
    content = "x,y,people\n0,0,100\n50,0,25\n0,50,0\n"
    assert read(content, size="people", max_radius=8).r.tolist() == [8, 4, 0]
    r = read(content, size="people").r
    assert r[0] == 2 * r[1] and 1 < r[0] < 10


def test_the_sandbox_gets_mass_and_pinned_where_they_exist(tmp_path):
    (tmp_path / "a.csv").write_text("x,y,r,Mass,pinned\n0,0,1,5,TRUE\n,,,,\n1,0,1,2,\n")
    (tmp_path / "b.csv").write_text("x,y,r\n0,0,1\n")
    full, bare = read_circles(tmp_path / "a.csv"), read_circles(tmp_path / "b.csv")
    assert (full.mass.tolist(), full.pinned.tolist()) == ([5, 2], [True, False])
    assert bare.mass is None and bare.pinned is None


def test_a_workbook_is_read_from_the_sheet_and_row_with_the_header(read):
    table = [["Towns"], [], [None, "X", "Y", "R"], [None, 1.234, "2,5", 1], [], [None, "3,5", 4, 2]]
    circles = read(workbook([["Notes"]], table), "book.XLSX")
    assert circles.xy.tolist() == [[1.234, 2.5], [3.5, 4]]
    assert circles.table.row_numbers.tolist() == [4, 6]


def test_a_formula_that_was_never_calculated_stays_as_its_text(read):
    assert read(workbook([["x", "y", "r", "sum"], [0, 0, 1, "=A2+B2"]]), "a.xlsx").texts("sum") == ["=A2+B2"]
    with pytest.raises(ValueError, match="row 3, column 'x': '=A2' is not"):
        read(workbook([["x", "y", "r"], [0, 0, 1], ["=A2", 0, 1]]), "a.xlsx")


def test_a_formula_gives_its_saved_value(read):
    with xlsxwriter.Workbook(saved := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate(["xyr", (0, 0, 1), (5, 0), (9, 0, 1)]):
            sheet.write_row(2 * row, 0, cells)
        sheet.write_formula("C5", "=C3*2", value=2)
    assert read(saved.getvalue(), "a.xlsx").r.tolist() == [1, 2, 1]


def test_a_workbook_of_endless_formatted_rows_is_refused(read, monkeypatch):
    monkeypatch.setattr(workbook_reading, "_MOST_BLANKS", 100)
    with xlsxwriter.Workbook(saved := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, "xyr")
        sheet.write_column(1, 0, [None] * 500, book.add_format({"bold": True}))
    with pytest.raises(ValueError, match="empty but formatted cells, down to row 102"):
        read(saved.getvalue(), "a.xlsx")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("note", [None, float("nan")])
def test_geojson_is_read_as_python_and_windows_write_it(read, encoding, note):
    feature = {"type": "Feature", "geometry": {"type": "Point", "coordinates": [2, 3]}, "properties": {"note": note}}
    assert read(json.dumps(feature).encode(encoding), "a.geojson", radius=1).coordinates.tolist() == [[2, 3]]


def test_workbook_cells_read_as_they_were_typed(read):
    rows = [["x", "y", "r", "day"], [0, 0, 1, datetime.date(2020, 2, 3)], [0, 0, 1.5, None]]
    circles = read(workbook(rows), "a.xlsx")
    assert (circles.texts("r"), circles.texts("day")) == (["1", "1.5"], ["2020-02-03", ""])


def test_parquet_is_read_by_type(read):
    frame = pl.DataFrame({"x": pl.Series([0.1, None], dtype=pl.Float32), "y": [2, None], "r": ["1,5", None]})
    frame.write_parquet(saved := io.BytesIO())
    circles = read(saved.getvalue(), "table.parquet")
    assert (circles.xy.tolist(), circles.r.tolist()) == ([[0.1, 2]], [1.5])


def test_projected_geojson_is_not_taken_for_degrees(read):
    feature = {
        "type": "Feature",
        "geometry": {"type": "Point", "coordinates": [5e5, 4e6]},
        "properties": {"r": 1, "x": 9},
    }
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32633"}}
    assert read(json.dumps({"features": [feature], "crs": crs}), "a.geojson").xy.tolist() == [[5e5, 4e6]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", CLEAN, "cannot be read as an .xlsx"),
        ("a.parquet", CLEAN, "cannot be read as Parquet"),
        ("a.geojson", CLEAN, "is not JSON"),
        ("a.json", "[1]", "is not GeoJSON"),
        ("a.json", '{"features": [{}, 7]}', "feature 2 is not GeoJSON"),
        ("a.geojson", '{"type": "Polygon", "coordinates": []}', "feature 1 is a Polygon"),
    ],
)
def test_a_file_of_the_wrong_kind_says_so(read, name, content, message):
    with pytest.raises(ValueError, match=message):
        read(content, name)
