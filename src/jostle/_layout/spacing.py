"""How much room a stage is spread to."""

import math

from jostle._containers.walls import width_of
from jostle._layout.problem import Problem
from jostle._layout.spreading.spread import CHANNEL
from jostle._layout.spreading.survey import Spacing
from jostle._layout.stages import Stage

CELL = 5.0  # typical radii; such a cell holds about seven circles
TIGHTEST_FILL = 0.865  # the cover that a small crowd is spread to

# A small crowd that is left too dense soon expands by itself, and then has moved least. A large one cannot, and is
# given more room: each pair below is for up to _SMALL circles and for _LARGE or more.
_SMALL, _LARGE = 2_000, 200_000
_FILL = TIGHTEST_FILL, 0.82  # the cover to spread equal circles to
_MIXED_FILL = 0.0, -0.02  # added for unequal ones, which cannot crystallise
_WALLED_FILL = -0.01, -0.03  # added inside walls
_POLYGON_FILL = -0.025  # added as well in a polygon, whose bays take up pressure
_LONG = 4.0  # widths of a channel; left too dense, a longer crowd expands very slowly
_CHANNEL_WASTE = {False: 0.8, True: 1.2}  # typical radii of its width that circles cannot fill, by whether they jammed
_BAND_WASTE = 0.5  # of that, in a periodic band, which has no walls but holds only whole rows
_GAP_FILL = 0.03, -0.03  # added, if positive, when smaller circles will fill gaps and the crowd is free to swell
_WIDENING = 1.5, 1.0  # of cells then, or a large circle would overfill its own and move when only small ones need to
_LATER_WIDENING = 1.0, 1.4  # of cells among larger circles, whose insides would else take most of the cells
_WASTE = 0.15, 0.3  # typical radii, round each obstacle
_RIGID_WASTE = 0.25  # added round those that will not give way
_LIGHTEST_FILL, _LIGHTEST_WASTE = (0.0, -0.03), (0.0, 0.06)  # added for circles that far heavier ones may shut in
_JAMMED_FILL, _JAMMED_WASTE = -0.04, 0.15  # added after a jam
_RIM = 0.12  # cells; left free along a coast, since a small island cannot swell as a crowd with an open side can
_MOST_IN_RIM = 0.25  # of a polygon's area


def spacing_for(problem: Problem, stage: Stage, typical: float, jammed: bool) -> Spacing:
    size = min(max(math.log(len(problem.order) / _SMALL, _LARGE / _SMALL), 0.0), 1.0)

    def by_size(ends: tuple[float, float]) -> float:
        return ends[0] + size * (ends[1] - ends[0])

    r = problem.homes.r[stage.start : stage.stop]
    fill = by_size(_FILL) + _JAMMED_FILL * jammed + by_size(_MIXED_FILL) * bool(r.max() > 1.2 * r.min())
    if (walls := problem.homes.walls) is not None:
        fill += by_size(_WALLED_FILL) + _POLYGON_FILL * problem.homes.in_polygon
    if (width := _channel_width(problem, len(r) * math.pi * typical**2)) < math.inf:
        fill *= max(1 - _CHANNEL_WASTE[jammed] * (1.0 if walls else _BAND_WASTE) * typical / width, 0.5)
    cell = CELL
    if stage.stop < stage.carried:
        cell *= by_size(_WIDENING)
        fill += max(by_size(_GAP_FILL), 0.0) if walls is None and problem.by_area else 0.0
    if stage.start == 0 and (problem.fills or (not problem.seeks_home and stage.stop == stage.carried)):
        fill = 0.0  # even throughout
    first = problem.stages[0]
    if first.start < stage.start < first.carried:
        cell *= by_size(_LATER_WIDENING)
    rigid = first.start > 0 or stage.start >= first.carried
    waste = by_size(_WASTE) + _RIGID_WASTE * rigid + _JAMMED_WASTE * jammed
    if stage.start >= first.carried and stage.carried == len(problem.order):
        fill, waste = fill + by_size(_LIGHTEST_FILL), waste + by_size(_LIGHTEST_WASTE)
    least = problem.cover_from(stage.start) + 0.01
    yielding = 1 - _RIGID_WASTE * rigid / waste
    spacing = Spacing(cell * typical, max(fill, least), waste * typical, yielding=yielding)
    if walls is None or not problem.homes.in_polygon:
        return spacing
    coast = walls.perimeter / problem.area
    rim = min(_RIM * spacing.cell, _MOST_IN_RIM / coast)
    return spacing._replace(rim=rim, least=min(least / (1 - rim * coast), TIGHTEST_FILL))


def _channel_width(problem: Problem, crowd_area: float) -> float:
    """The width of a long container that holds a long crowd, and otherwise infinity."""
    walls = problem.homes.walls
    width = min(problem.homes.period) if walls is None else width_of(walls, problem.area)
    return width if 0 < width * width < min(problem.area / CHANNEL, crowd_area / _LONG) else math.inf
