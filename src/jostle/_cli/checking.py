"""`jostle check`."""

from argparse import Namespace
from typing import NamedTuple

import numpy as np

from jostle._cli.containers import container_from
from jostle._cli.feedback import amount, sentence, working
from jostle._cli.inputs import choices_from, table_from
from jostle._cli.outputs import unplaced_note
from jostle._cli.solving import DEGREES_ROOM
from jostle._containers.shapes import Container
from jostle._containers.walls import clearances
from jostle._naming import counted
from jostle._neighbours.overlapping import survey
from jostle._tables.circles import Circles, circles_in
from jostle._types import Floats, Ints

_SHOWN = 5  # of the worst
_WALL_RADII = 1e-9  # how far past a wall the core may leave a circle
_WALL_DIGITS = 1e-13  # the same for rounding to 15 digits, as a share of the coordinates


class _Findings(NamedTuple):
    pairs: int
    complete: bool
    pinned_pairs: int
    worst: list[tuple[float, int, int]]  # depth, and two circles


def _survey_group(circles: Circles, members: Ints | slice, gap: float, within: Container | None) -> _Findings:
    xy, r = circles.xy[members], circles.r[members]
    pinned = np.zeros(len(r), np.bool_) if circles.pinned is None else circles.pinned[members]
    allowed = survey(xy[pinned], r[pinned], gap, within, worst=0) if pinned.any() else None
    if allowed is not None and not allowed.complete:
        raise ValueError(f"over {allowed.count:,} pairs of pinned circles overlap, which is too many to check the rest")
    excused = 0 if allowed is None else allowed.count
    found = survey(xy, r, gap, within, worst=_SHOWN + excused)
    kept = np.flatnonzero(~pinned[found.worst.pairs].all(axis=1))[:_SHOWN]
    pairs = found.worst.pairs[kept] if isinstance(members, slice) else members[found.worst.pairs[kept]]
    worst = [(depth, i, j) for depth, (i, j) in zip(found.worst.depth[kept].tolist(), pairs.tolist(), strict=True)]
    return _Findings(found.count - excused, found.complete, excused, worst)


def _beyond_walls(circles: Circles, within: Container | None) -> Floats:
    """How far each free circle reaches out of the container, or 0."""
    if within is None or within.walls is None:
        return np.zeros(len(circles.r))
    beyond = circles.r - clearances(within.walls, circles.xy)
    rounding = _WALL_DIGITS * np.abs(circles.xy).sum(axis=1) + (DEGREES_ROOM if circles.projection else 0)
    counts = beyond > _WALL_RADII * circles.r + rounding
    return beyond * (counts if circles.pinned is None else counts & ~circles.pinned)


def _headline(circles: Circles, findings: list[_Findings], outside: int) -> str:
    pairs, excused = sum(found.pairs for found in findings), sum(found.pinned_pairs for found in findings)
    bound = "" if all(found.complete for found in findings) else "over "
    verdict = bound + counted(pairs, "overlapping pair") if pairs else "no overlaps"
    parts = [
        f"{verdict} among {counted(len(circles.r), 'circle')}",
        f"{counted(outside, 'circle')} not wholly inside" if outside else "",
        f"not counting {counted(excused, 'pinned pair')}" if excused else "",
    ]
    return sentence([*parts, unplaced_note(circles), *circles.notes])


def run(args: Namespace) -> int:
    choices = choices_from(args, as_written=True)
    circles = circles_in(table_from(args, choices), choices)
    with working("checking"):
        within = container_from(args.within, circles.projection)
        findings = [_survey_group(circles, members, args.gap, within) for members in circles.groups.values()]
        beyond = _beyond_walls(circles, within)
    outside = np.flatnonzero(beyond)
    rows = circles.row_numbers
    print(_headline(circles, findings, len(outside)))
    for depth, i, j in sorted((pair for found in findings for pair in found.worst), key=lambda pair: -pair[0])[:_SHOWN]:
        print(f"  rows {rows[i]} and {rows[j]} overlap by {amount(depth)}")
    for i in outside[np.argsort(-beyond[outside], kind="stable")[:_SHOWN]]:
        print(f"  row {rows[i]} reaches out by {amount(beyond[i])}")
    return 1 if len(outside) or any(found.pairs for found in findings) else 0
