"""`jostle pack`."""

import math
from argparse import Namespace
from dataclasses import replace

import numpy as np
import polars as pl

from jostle import plot
from jostle._circles import MOST_CIRCLES
from jostle._cli.containers import container_from
from jostle._cli.feedback import working
from jostle._cli.inputs import choices_from, table_from
from jostle._cli.outputs import check_outputs, decoration, finish, quietly
from jostle._cli.solving import Setting, solve_for_writing
from jostle._layout.packing import pack
from jostle._memory import check_room
from jostle._naming import counted
from jostle._results import Layout
from jostle._tables.circles import Circles, circles_in
from jostle._tables.results import packing_table, with_packing
from jostle._tables.table import Column, Table
from jostle._types import Floats

_BYTES_EACH = 250  # the least that packing a circle and writing it take


def _is_listed(args: Namespace) -> bool:
    return bool(args.radius) and args.file is None


def _in_turn(radii: list[float], count: int) -> Floats:
    return np.take(radii, np.arange(count) % len(radii))


def _listed(radii: list[float], count: int | None) -> Table:
    count = len(radii) if count is None else count
    if not 0 <= count <= MOST_CIRCLES:
        raise ValueError(f"--n must be from 0 to {MOST_CIRCLES:,}, but is {count:,}")
    check_room(_BYTES_EACH * count)
    return Table("--radius", [Column("r", pl.Series(_in_turn(radii, count)))], np.arange(1, count + 1))


def _circles(args: Namespace) -> Circles:
    choices = choices_from(args, radius=None, placeless=True)
    if _is_listed(args):
        return circles_in(_listed(args.radius, args.n), choices)
    if args.n is not None:
        raise ValueError("--n goes with --radius and no file; a file has one circle in each row")
    if args.size and args.max_radius is None:
        raise ValueError("--size needs --max-radius here; with --shrink, give a generous one to fill the container")
    table = table_from(args, choices)
    if not args.radius:
        return circles_in(table, choices)
    return replace(circles_in(table, replace(choices, radius=0.0)), r=_in_turn(args.radius, len(table)))


def run(args: Namespace) -> int:
    circles = _circles(args)
    check_outputs(args, circles.table)
    with working("packing") as progress:
        within = container_from(args.within, None)
        assert within is not None

        def solve(r: Floats) -> Layout:
            options = {name: getattr(args, name) for name in ("seed", "gap", "shrink", "effort")}
            return pack(r, within=within, progress=progress, **options)

        result = solve_for_writing(solve, Setting(circles.xy, circles.r, args.gap, within))
    layout = result.layout
    cover = math.pi * np.square(layout.r).sum() / within.area
    if args.plot:
        with quietly():
            plot.layout(layout, args.plot, within=within, **decoration(args, circles))
    if _is_listed(args):
        table = packing_table(circles, result.coordinates, layout.r, marked=args.output.lower().endswith("json"))
    else:
        table = with_packing(circles, result.coordinates, layout.r)
    finish(args, circles, table, layout.scale, f"packed {counted(len(layout), 'circle')}, covering {cover:.1%}")
    return 0
