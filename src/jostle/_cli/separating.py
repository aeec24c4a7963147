"""`jostle separate`."""

from argparse import Namespace
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from jostle._cli.containers import container_from
from jostle._cli.feedback import amount, working
from jostle._cli.inputs import choices_from, table_from
from jostle._cli.outputs import check_outputs, decoration, finish, quietly
from jostle._cli.solving import Setting, Written, solve_for_writing
from jostle._containers.shapes import Container
from jostle._layout.separating import separate
from jostle._naming import counted, with_row_names
from jostle._results import DoesNotFit, Layout
from jostle._sizes import LAND_COVER, quotable
from jostle._tables.choices import Choices
from jostle._tables.circles import Circles, circles_in
from jostle._tables.results import with_layout
from jostle._types import Floats, Ints, Progress
lazy from jostle.plot._comparing import Group, compare_groups

_MOST_PICTURED = 6  # groups


def _part(values: Any, members: Ints | slice) -> Any:
    return None if values is None else values[members]


def _sized_to_fit(circles: Circles, choices: Choices, within: Container) -> Circles:
    """A scale that suits the points' extent may overfill a thin country."""
    fullest = np.pi * max(np.square(circles.r[members]).sum() for members in circles.groups.values())
    if fullest <= LAND_COVER * within.area:
        return circles
    largest = circles.r.max() * np.sqrt(LAND_COVER * within.area / fullest)
    return circles_in(circles.table, replace(choices, max_radius=quotable(largest)))


def _solve_group(
    args: Namespace, circles: Circles, members: Ints | slice, progress: Progress, within: Container | None
) -> Written:
    xy, pinned = circles.xy[members], _part(circles.pinned, members)

    def solve(r: Floats) -> Layout:
        return separate(
            xy,
            r,
            mass=_part(circles.mass, members),
            pinned=pinned,
            gap=args.gap,
            within=within,
            along=args.along,
            shrink=args.shrink,
            effort=args.effort,
            progress=progress,
        )

    setting = Setting(
        xy, circles.r[members], args.gap, within, pinned, circles.projection, circles.coordinates[members]
    )
    return solve_for_writing(solve, setting)


def _solve_groups(args: Namespace, circles: Circles, within: Container | None, progress: Progress) -> list[Written]:
    results: list[Written] = []
    done, size = 0, 0

    def overall(fraction: float) -> None:
        progress((done + fraction * size) / max(len(circles.r), 1))

    for name, members in circles.groups.items():
        done, size = done + size, len(circles.r[members])
        solve = partial(_solve_group, args, circles, members, overall)
        try:
            results.append(circles.projection.on_the_map(solve, within) if circles.projection else solve(within))
        except ValueError as error:
            message = str(with_row_names(error, "row", circles.row_numbers[members].tolist(), {}))
            if isinstance(error, DoesNotFit) and circles.projection:
                message += f" Places and lengths here are in {circles.projection.name_and_unit}."
            raise ValueError(f"group {name!r}: {message}" if args.by else message) from None
    return results


def _joined(circles: Circles, parts: list[Floats]) -> Floats:
    """The groups' values, back in the circles' order."""
    if len(parts) == 1:
        return parts[0]
    joined = np.empty((len(circles.r), *parts[0].shape[1:]))
    for members, part in zip(circles.groups.values(), parts, strict=True):
        joined[members] = part
    return joined


def _draw(args: Namespace, circles: Circles, results: list[Written], within: Container | None) -> None:
    groups = [
        Group(name if args.by else "", result.layout, members)
        for (name, members), result in zip(circles.groups.items(), results, strict=True)
    ]
    shown = sorted(groups, key=lambda group: -len(group.layout))[:_MOST_PICTURED]
    title = f"The largest {len(shown)} of {len(groups):,} groups" if len(shown) < len(groups) else ""
    compare_groups(
        shown, len(circles.r), args.plot, gap=args.gap, within=within, title=title, **decoration(args, circles)
    )


def _headline(args: Namespace, circles: Circles, moved: Floats) -> str:
    subject = counted(len(moved), "circle") + (f" in {counted(len(circles.groups), 'group')}" if args.by else "")
    count = np.count_nonzero(moved)
    if not count:
        return f"{subject}: none had to move"
    return f"{subject}: moved {count:,}, by {amount(moved.sum() / count)} on average and {amount(moved.max())} at most"


def run(args: Namespace) -> int:
    choices = choices_from(args, optional_axes=args.along or "")
    table = table_from(args, choices)
    circles = circles_in(table, choices)
    check_outputs(args, table)
    with working("separating") as progress:
        within = container_from(args.within, circles.projection)
        if within and args.size and not (args.max_radius or args.shrink):
            circles = _sized_to_fit(circles, choices, within)
        results = _solve_groups(args, circles, within, progress)
    coordinates = _joined(circles, [result.coordinates for result in results])
    r = _joined(circles, [result.layout.r for result in results])
    moved = _joined(circles, [result.layout.moved for result in results])
    if args.plot:
        with quietly():
            _draw(args, circles, results, within)
    scale = min(result.layout.scale for result in results)
    finish(args, circles, with_layout(circles, coordinates, r, moved), scale, _headline(args, circles, moved))
    return 0
