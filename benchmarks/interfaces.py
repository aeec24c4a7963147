"""The commands, `jostle.plot`, `jostle.geo` and `jostle.graph`, timed as a user meets them. Results are checked."""

import subprocess
import sys
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import geopandas as gpd
import numpy as np
import polars as pl
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy.spatial import cKDTree

import jostle
from benchmarks import scenes
from benchmarks.report import check_apart, print_table, shown, timed

SIZES = (100, 10_000, 100_000, 1_000_000)
SEED = 11
METRES = 1000.0  # in one unit of a scene that is written as degrees
EARTH = 6_378_137.0


def scattered(n: int, cover: float = 0.4) -> tuple[np.ndarray, np.ndarray]:
    """Circles of mixed sizes, spread evenly over a square."""
    rng = np.random.default_rng(SEED)
    return scenes.scattered(rng, rng.uniform(0.5, 1.5, n), cover)


def overlap_count(xy: np.ndarray, r: np.ndarray, tolerance: float = 0.0) -> int:
    i, j = cKDTree(xy).query_pairs(2 * r.max(), output_type="ndarray").T
    return int((np.hypot(*(xy[i] - xy[j]).T) < (r[i] + r[j]) * (1 - tolerance)).sum())


def seconds(work: Callable[[], object], budget: float = 0.5) -> float:
    return timed(work, budget, most=5)[1]


def command(folder: Path, line: str) -> None:
    """Run the command in a new process. Exit code 1, for overlaps found, is no failure."""
    run = subprocess.run([sys.executable, "-m", "jostle", *line.split()], cwd=folder, capture_output=True, text=True)
    if run.returncode > 1 or "Traceback" in run.stderr:
        raise RuntimeError(f"jostle {line}: {run.stderr}")


def write_scene(folder: Path, xy: np.ndarray, r: np.ndarray) -> None:
    """in.csv and in.parquet, and the same circles in degrees as degrees.csv."""
    rows = pl.int_range(len(r), eager=True)
    table = pl.DataFrame({"x": xy[:, 0], "y": xy[:, 1], "r": r, "town": "Town, " + rows.cast(str), "year": rows % 10})
    table.write_csv(folder / "in.csv")
    table.write_parquet(folder / "in.parquet")
    lon, lat = np.degrees(xy[:, 0] * METRES / EARTH), np.degrees(np.arctan(np.sinh(xy[:, 1] * METRES / EARTH)))
    table.drop("x", "y").with_columns(lon=lon, lat=lat, r=r * METRES).write_csv(folder / "degrees.csv")


def write_variants(folder: Path) -> None:
    """The scene with further columns as more.csv, in German as german.csv, and with one position column as pair.csv."""
    table = pl.read_csv(folder / "in.csv")
    rows = pl.int_range(pl.len())
    table.with_columns(stay=(rows % 100 == 0).cast(int), street=rows // 100).write_csv(folder / "more.csv")
    german = table.with_columns(
        pl.col("town").str.replace("Town", "Köln"), pl.col("x", "y", "r").cast(str).str.replace(".", ",", literal=True)
    )
    (folder / "german.csv").write_bytes(german.write_csv(separator=";").encode("cp1252"))
    degrees = pl.read_csv(folder / "degrees.csv")
    degrees.select("r", "town", place=pl.format("{}, {}", "lat", "lon")).write_csv(folder / "pair.csv")


def check_output(folder: Path) -> None:
    table = pl.read_csv(folder / "out.csv")
    if "lon" in table:
        lon, lat = np.radians(table["lon", "lat"].to_numpy().T)
        table = table.with_columns(x=EARTH * lon, y=EARTH * np.arcsinh(np.tan(lat)))
    check_apart(table["x", "y"].to_numpy(), table["radius_used" if "radius_used" in table else "r"].to_numpy())


def starting(folder: Path) -> float:
    write_scene(folder, *scattered(200))
    command(folder, "separate in.csv -o out.csv")  # compiles, if need be
    lines = ("--help", "separate in.csv -o out.csv", "separate degrees.csv -o out.csv", "check --points 0,0,1;5,0,1")
    times = [seconds(partial(command, folder, line), 2.5) for line in lines]
    names = ("`jostle --help`", "`jostle separate`, 200 rows", "the same in degrees", "`jostle check --points`")
    print_table("Starting a command", ("what", "time"), zip(names, map(shown, times), strict=True))
    return times[1]


def _large_table_row(folder: Path, cover: float, start: float) -> Sequence[str]:
    xy, r = scattered(SIZES[-1], cover)
    write_scene(folder, xy, r)
    solve = seconds(partial(jostle.separate, xy, r), 4)
    whole = seconds(partial(command, folder, "separate in.csv -o out.csv"), 8)
    check_output(folder)
    added = whole - solve - start
    return f"{cover:.0%}", shown(whole), shown(solve), shown(added), f"{added / solve:.2f}x"


def large_table(folder: Path, start: float) -> None:
    print_table(
        "A CSV of 1,000,000 rows (reading and writing: the command, less the solve and the time for 200 rows)",
        ("cover", "`jostle separate`", "the solve alone", "reading and writing", "against the solve"),
        (_large_table_row(folder, cover, start) for cover in (0.4, 1.05)),
    )


def _command_lines(n: int, side: float) -> dict[str, str]:
    """What writes out.csv is checked afterwards. Some lines read what an earlier one wrote."""
    box, room = (f"box:0,0,{length},{length}" for length in (side, np.sqrt(np.pi * n / 0.6)))
    return {
        "`separate --x --y --r`, CSV": "separate in.csv --x x --y y --r r -o out.csv",
        "`--mass --pinned --gap`": "separate more.csv --mass r --pinned stay --gap 0.1 -o a.csv",
        "`--lon --lat`": "separate degrees.csv --lon lon --lat lat -o out.csv",
        "`--latlon --crs`, Equal Earth": "separate pair.csv --latlon place --crs EPSG:8857 -o a.csv",
        "`--encoding --decimal`, a German CSV": "separate german.csv --encoding cp1252 --decimal , -o a.csv",
        "`--size --max-radius`": "separate in.csv --size year --max-radius 1.4 -o a.csv",
        "`--by`, groups of 100": "separate more.csv --by street -o a.csv",
        "`--within` a box, `--shrink`": f"separate in.csv --within {box} --shrink -o a.csv",
        "`--along`": "separate in.csv --along x -o a.csv",
        "`--effort best`": "separate in.csv --effort best -o a.csv",
        "`--plot --color --label`": "separate in.csv -o a.csv --plot a.png --color year --label town",
        "Parquet to Parquet": "separate in.parquet -o a.parquet",
        "CSV in degrees to GeoJSON": "separate degrees.csv -o a.geojson",
        "GeoJSON to CSV": "separate a.geojson --radius 1200 -o a.csv",
        "GeoJSON to GeoJSON": "separate a.geojson --radius 1200 -o b.geojson",
        "CSV to workbook": "separate in.csv -o a.xlsx",
        "workbook to CSV": "separate a.xlsx -o out.csv",
        "`check`": "check in.csv",
        "`pack --radius --n --seed`, cover 60%": f"pack --radius 1 --n {n} --seed 1 --within {room} -o out.csv",
        "`play --count --frames`, 10 frames of `gas`": f"play gas --count {n} --frames 10",
    }


def _command_times(folder: Path, n: int) -> dict[str, float | None]:
    xy, r = scattered(n)
    write_scene(folder, xy, r)
    write_variants(folder)
    times: dict[str, float | None] = {}
    for name, line in _command_lines(n, xy.max()).items():
        is_skipped = n > 100_000 and ".xlsx" in line  # over a minute each way
        times[name] = None if is_skipped else seconds(partial(command, folder, line))
        if line.endswith("out.csv") and not is_skipped:
            check_output(folder)
    return times


def print_by_size(title: str, measure: Callable[[int], dict[str, float | None]]) -> None:
    columns = [measure(n) for n in SIZES]
    rows = ([name, *(shown(column[name]) for column in columns)] for name in columns[0])
    print_table(title, ("what", *(f"{n:,}" for n in SIZES)), rows)


def drawn(plot: Callable[..., object]) -> Axes:
    """Make a figure, plot on it, and draw it once."""
    ax = Figure((6.4, 4.8), dpi=100).add_subplot()
    plot(ax=ax)
    FigureCanvasAgg(ax.figure).draw()
    return ax


def hidden_pairs(ax: Axes) -> int:
    """Pairs of markers that overlap by more than 1% as drawn."""
    markers = ax.collections[0]
    xy = ax.transData.transform(markers.get_offsets())
    return overlap_count(xy, np.resize(np.sqrt(markers.get_sizes()) / 2 * ax.figure.dpi / 72, len(xy)), 0.01)


def _drawn_seconds(plot: Callable[..., object]) -> tuple[float, int]:
    axes: list[Axes] = []
    return seconds(lambda: axes.append(drawn(plot))), hidden_pairs(axes[-1])


def _swarm_row(n: int, size: float) -> Sequence[str]:
    values = np.random.default_rng(SEED).normal(size=n)
    ours, hidden = _drawn_seconds(partial(jostle.plot.swarm, y=values, size=size))
    with warnings.catch_warnings(action="ignore"):  # that it could not place the points, which the table shows
        theirs, theirs_hidden = _drawn_seconds(partial(sns.swarmplot, y=values, size=size))
    return (
        f"{n:,}",
        f"{size:g}",
        shown(ours),
        shown(theirs),
        f"{theirs / ours:.0f}x",
        f"{hidden:,}",
        f"{theirs_hidden:,}",
    )


def swarms(cases: Sequence[tuple[int, float]] = ((3_000, 2), (10_000, 1))) -> None:
    drawn(partial(jostle.plot.swarm, y=np.zeros(200)))
    print_table(
        "One swarm of normal values, drawn, at sizes that fit the lane",
        ("values", "size", "`plot.swarm`", "seaborn", "speed-up", "overlapping pairs", "seaborn's"),
        (_swarm_row(n, size) for n, size in cases),
    )


def _marker_seconds(plot: Callable[..., object]) -> float:
    taken, hidden = _drawn_seconds(plot)
    if hidden:
        raise RuntimeError(f"{hidden} pairs of markers overlap")
    return taken


def _function_times(folder: Path, n: int) -> dict[str, float | None]:
    xy, r = scattered(n)
    layout, size = jostle.separate(xy, r), 150 / np.sqrt(n)
    pos, radius = dict(enumerate(xy)), dict(enumerate(r))
    places = gpd.GeoDataFrame({"r": r}, geometry=gpd.points_from_xy(*xy.T))
    degrees = places.set_geometry(places.scale(METRES, METRES, origin=(0, 0)), crs=3857).to_crs(4326)
    nodes, graph_seconds = timed(partial(jostle.graph.separate, pos, radius), 0.5)
    check_apart(np.array(list(nodes.values())), r)
    return {
        "`separate` on `clusters`, the yardstick": seconds(
            partial(jostle.separate, *scenes.still("clusters", n, SEED))
        ),
        "`separate` itself": seconds(partial(jostle.separate, xy, r)),
        "`ax.scatter`, drawn": seconds(partial(drawn, lambda ax: ax.scatter(*xy.T, s=size**2, linewidths=0))),
        "`plot.scatter`, drawn": _marker_seconds(partial(jostle.plot.scatter, *xy.T, s=size**2)),
        "`plot.swarm`, drawn": _marker_seconds(partial(jostle.plot.swarm, y=xy[:, 1], size=size)),
        "`plot.layout` to PNG": seconds(partial(jostle.plot.layout, layout, folder / "a.png")),
        "`plot.layout` to SVG": seconds(partial(jostle.plot.layout, layout, folder / "a.svg")),
        "`plot.compare` to PNG": seconds(partial(jostle.plot.compare, layout, folder / "a.png")),
        "`geo.dorling`": seconds(partial(jostle.geo.dorling, places, radius="r")),
        "`geo.dorling`, degrees": seconds(partial(jostle.geo.dorling, degrees, radius=r * METRES)),
        "`graph.separate`": graph_seconds,
    }


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        large_table(folder, starting(folder))
        print_by_size(
            "Every command and option by rows, start-up included (cover 40%)", partial(_command_times, folder)
        )
        swarms()
        print_by_size("Plots, maps and graphs by circles (cover 40%)", partial(_function_times, folder))


if __name__ == "__main__":
    main()
