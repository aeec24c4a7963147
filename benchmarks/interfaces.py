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
import pandas as pd
import polars as pl
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy.spatial import cKDTree

import jostle
from benchmarks.report import print_table, shown, timed

SIZES = (100, 10_000, 1_000_000)
SEED = 11
METRES = 1000.0  # in one unit of a scene that is written as degrees
EARTH = 6_378_137.0


def scattered(n: int, cover: float = 0.4) -> tuple[np.ndarray, np.ndarray]:
    """Circles of mixed sizes, spread evenly over a square."""
    rng = np.random.default_rng(SEED)
    r = rng.uniform(0.5, 1.5, n)
    return rng.uniform(0, np.sqrt(np.pi * np.square(r).sum() / cover), (n, 2)), r


def overlap_count(xy: np.ndarray, r: np.ndarray, tolerance: float = 0.0) -> int:
    i, j = cKDTree(xy).query_pairs(2 * r.max(), output_type="ndarray").T
    return int((np.hypot(*(xy[i] - xy[j]).T) < (r[i] + r[j]) * (1 - tolerance)).sum())


def seconds(work: Callable[[], object], budget: float = 3.0) -> float:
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


def check_output(folder: Path, name: str = "out.csv") -> None:
    table = pd.read_csv(folder / name, float_precision="round_trip")
    if "lon" in table:
        table["x"], table["y"] = EARTH * np.radians(table["lon"]), EARTH * np.arcsinh(np.tan(np.radians(table["lat"])))
    if overlap_count(table[["x", "y"]].to_numpy(), table.get("radius_used", table["r"]).to_numpy()):
        raise RuntimeError(f"{name} has overlaps")


def starting(folder: Path) -> float:
    write_scene(folder, *scattered(200))
    command(folder, "separate in.csv -o out.csv")  # compiles, if need be
    lines = ("--help", "separate in.csv -o out.csv", "separate degrees.csv -o out.csv")
    times = [seconds(partial(command, folder, line), 6) for line in lines]
    names = ("`jostle --help`", "`jostle separate`, 200 rows", "the same in degrees")
    print_table("Starting a command", ("what", "time"), zip(names, map(shown, times), strict=True))
    return times[1]


def _large_table_row(folder: Path, cover: float, start: float) -> Sequence[str]:
    xy, r = scattered(SIZES[-1], cover)
    write_scene(folder, xy, r)
    solve = seconds(partial(jostle.separate, xy, r), 6)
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


def _command_times(folder: Path, n: int) -> dict[str, float | None]:
    xy, r = scattered(n)
    write_scene(folder, xy, r)
    side = f"{np.sqrt(np.pi * n / 0.6):.6g}"
    lines = {  # each with the most rows that it is run on, and whether to check out.csv afterwards
        "`separate`, CSV": ("separate in.csv -o out.csv", n, True),
        "`separate`, CSV in degrees": ("separate degrees.csv -o out.csv", n, True),
        "`separate --by`, 10 groups": ("separate in.csv --by year -o out.csv", n, False),
        "`separate --within` a box": (f"separate in.csv --within box:0,0,{xy.max()},{xy.max()} -o out.csv", n, True),
        "`separate --plot`": ("separate in.csv -o out.csv --plot out.png", n, True),
        "`separate`, Parquet": ("separate in.parquet -o out.parquet", n, False),
        "`separate`, CSV to GeoJSON": ("separate degrees.csv -o a.geojson", n, False),
        "`separate`, GeoJSON to CSV": ("separate a.geojson --radius 1200 -o b.csv", n, False),
        "`separate`, CSV to workbook": ("separate in.csv -o a.xlsx", 10_000, False),
        "`separate`, workbook to CSV": ("separate a.xlsx -o out.csv", 10_000, True),
        "`check`": ("check in.csv", n, False),
        "`pack`, cover 60%": (f"pack --radius 1 --n {n} --within box:0,0,{side},{side} -o out.csv", n, True),
    }
    times: dict[str, float | None] = {}
    for name, (line, most, is_checked) in lines.items():
        times[name] = seconds(partial(command, folder, line), 2) if n <= most else None
        if is_checked and n <= most:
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


def swarms(cases: Sequence[tuple[int, float]] = ((3_000, 5), (3_000, 2), (10_000, 1))) -> None:
    drawn(partial(jostle.plot.swarm, y=np.zeros(200)))
    print_table(
        "One swarm of normal values, drawn (size 5, the default, overfills the lane; the smaller sizes fit)",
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
    if overlap_count(np.array(list(jostle.graph.separate(pos, radius).values())), r):
        raise RuntimeError("nodes overlap")
    return {
        "`separate` itself": seconds(partial(jostle.separate, xy, r)),
        "`ax.scatter`, drawn": seconds(partial(drawn, lambda ax: ax.scatter(*xy.T, s=size**2, linewidths=0))),
        "`plot.scatter`, drawn": _marker_seconds(partial(jostle.plot.scatter, *xy.T, s=size**2)),
        "`plot.swarm`, drawn": _marker_seconds(partial(jostle.plot.swarm, y=xy[:, 1], size=size)),
        "`plot.layout` to PNG": seconds(partial(jostle.plot.layout, layout, folder / "a.png")),
        "`plot.layout` to SVG": seconds(partial(jostle.plot.layout, layout, folder / "a.svg")),
        "`geo.dorling`": seconds(partial(jostle.geo.dorling, places, radius="r")),
        "`geo.dorling`, degrees": seconds(partial(jostle.geo.dorling, degrees, radius=r * METRES)),
        "`graph.separate`": seconds(partial(jostle.graph.separate, pos, radius)),
    }


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        large_table(folder, starting(folder))
        print_by_size("Every command by rows, start-up included (cover 40%)", partial(_command_times, folder))
        swarms()
        print_by_size("Plots, maps and graphs by circles (cover 40%)", partial(_function_times, folder))


if __name__ == "__main__":
    main()
