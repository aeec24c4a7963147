"""One attempt at a layout along an axis: the cheapest of a few ways to place the circles."""

import math
from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import partial
from itertools import batched
from operator import itemgetter

import numpy as np

from jostle._containers.walls import between
from jostle._geometry import OPEN, wrap_in_place
from jostle._jit import kernel
from jostle._layout.crowd import Crowd
from jostle._layout.finishing import still_overlapping
from jostle._layout.homing import send_home
from jostle._layout.mending import is_nearly_right
from jostle._layout.problem import Attempt, Problem
from jostle._layout.progress import Tick
from jostle._layout.stages import FEW
from jostle._layout.swarming.centring import join, shift_groups
from jostle._layout.swarming.nudging import nudged
from jostle._layout.swarming.placing import NO_ROOM, new_trail, place, place_outwards
from jostle._layout.swarming.ways import (
    MANY,
    First,
    Way,
    lane_of,
    likely_cost,
    may_shut_out,
    new_fronts,
    queue,
    ways_for,
)
from jostle._layout.trouble import assess
from jostle._neighbours.board import NOBODY, Board, lift
from jostle._threads import run_all
from jostle._types import Floats, Ints, Point

_BATCH = 20_000  # circles between chances to hear Ctrl-C
_AT_ONCE = 2  # ways in progress, each with a board of its own
_THREADED = 2_000  # circles
_DEEP = 30.0  # radii; in a large swarm, a group so far from home is hemmed in
_PATIENCE = 128  # circles passed by a walk outwards, which cannot use the notes of others; then its way is given up
_CROWDED = 1.25  # overlaps for each circle, beyond which most must jump, and it matters who goes first
_HEAP = 100  # overlaps of one circle, beyond which it may be cheaper to move it than them
_BEYOND = 0.4  # the share of the circles outside a lane, up to which nudging them in may still move them least
_NUDGE = 0.5  # radii; if no circle has to move farther, no jump could do better

type Job = Generator[None, None, Attempt]  # it pauses after each batch


def swarm(problem: Problem, axis: int, thorough: bool, tick: Tick) -> Attempt:
    """The heaviest circles go first, unless that leaves large ones no room or, if `thorough`, costs more."""
    may_clear_walls = len(problem.order) <= FEW and _is_mostly_in_lane(problem.homes, axis)
    if may_clear_walls and (unwalled := unwalled_swarm(problem, axis, thorough, tick)):
        return unwalled
    if not may_shut_out(problem):
        return swarm_with("heaviest", problem, axis, thorough, tick)
    heaviest = swarm_with("heaviest", problem, axis, thorough, tick, hasty=True)
    if heaviest.valid and (not thorough or problem.guess is not None):
        return heaviest
    largest = swarm_with("largest", problem, axis, thorough, tick)
    return problem.cheapest([heaviest, largest]) if heaviest.valid else largest


def unwalled_swarm(problem: Problem, axis: int, thorough: bool, tick: Tick) -> Attempt | None:
    """Walls can leave a circle no place on its line, though the swarm would end up between them if they let it."""
    if problem.homes.walls is None:
        return None
    attempt = swarm(replace(problem, homes=problem.homes.without_walls(), container=None), axis, thorough, tick)
    return attempt if attempt.valid and not problem.homes.at(attempt.xy).outside().any() else None


def swarm_with(first: First, problem: Problem, axis: int, thorough: bool, tick: Tick, hasty: bool = False) -> Attempt:
    """If `hasty`, a way that fails is not finished, and last resorts are tried only if `thorough`."""
    homes, is_new = problem.homes, problem.guess is None
    trouble, tied = assess(problem, homes), np.ptp(homes.xy[:, axis]) == 0
    levels, is_crowded = trouble.levels, trouble.overlaps > _CROWDED * len(homes.r)
    has_time = thorough or len(homes.r) <= FEW
    is_mild = (has_time and not is_crowded) or (is_nearly_right(problem, trouble) and _is_mostly_in_lane(homes, axis))
    may_nudge = not tied and is_mild
    order_matters = has_time or is_crowded or trouble.partners.max() > _HEAP
    del trouble  # for the sake of memory
    ways = list(ways_for(problem, axis, thorough, tied, first))
    least = 0.0 if is_new or len(problem.heavyweights) else likely_cost(problem, axis)  # it lines those up too
    plain = ways[0]
    if is_new and first == "heaviest" and not problem.by_area and order_matters:
        ways.append(plain._replace(first="densest"))
        # Only walls could leave large circles no room, so one order will do without them.
        if is_crowded and not has_time and problem.container is None:
            ways.remove(plain)
    ranked: list[tuple[bool, float, Attempt]] = []
    nudging = plain._replace(targets=partial(nudged, homes, axis), handicap=ways[-1].handicap, outwards=None)
    if may_nudge and not is_new:
        ways.append(nudging)
    elif may_nudge:
        (attempt,) = _side_by_side([_try(problem, axis, nudging, levels, True)], False, tick)
        moved = np.abs(attempt.xy[:, axis] - homes.xy[:, axis])
        if attempt.valid and not thorough and (moved <= _NUDGE * (homes.r + homes.gap / 2)).all():
            return attempt
        ranked += [(False, problem.cost(attempt.xy), attempt)] if attempt.valid else []
    for last_resort in (False, True) if thorough or not hasty else (False,):
        for chosen in batched((way for way in ways if way.last_resort == last_resort), _AT_ONCE, strict=False):
            if any(not failed and cost < least * chosen[0].handicap for failed, cost, _ in ranked):
                break  # handicaps rise, so no later way is likely to win either
            jobs = [_try(problem, axis, way, levels, hasty or way.outwards is not None) for way in chosen]
            for way, attempt in zip(chosen, _side_by_side(jobs, len(homes.r) > _THREADED, tick), strict=True):
                # A new swarm is judged by its width too, unless the least movement is asked for.
                width = np.ptp(attempt.xy[:, axis]) if is_new and tied and not thorough else 1.0
                ranked.append((not attempt.valid, problem.cost(attempt.xy) * way.handicap * width, attempt))
        if not all(failed for failed, _, _ in ranked):
            break
    return min(ranked, key=itemgetter(0, 1))[2]


def _is_mostly_in_lane(homes: Crowd, axis: int) -> bool:
    """Circles beyond its walls pile up there, however well they lie now."""
    (low, high), along = lane_of(homes, axis), homes.xy[:, axis]
    return bool(np.count_nonzero(((along < low) | (along > high)) & (homes.give > 0)) <= _BEYOND * len(along))


def left_out(homes: Crowd, axis: int, way: Way, tick: Tick) -> Ints:
    """The first rows for which this way would find no room, if there are any."""
    crowd, board = _started(homes, axis, way, None)
    for failed in _put_down(crowd, board, np.flatnonzero(homes.give), axis, way, np.empty(len(homes.r), np.int32)):
        tick()
        if len(failed):
            return failed
    return np.empty(0, np.intp)


def _side_by_side(jobs: list[Job], threaded: bool, tick: Tick) -> list[Attempt]:
    results: dict[Job, Attempt] = {}

    def advance(job: Job) -> None:
        try:
            next(job)
        except StopIteration as end:
            results[job] = end.value

    while running := [job for job in jobs if job not in results]:
        run_all(advance, running, threaded)
        tick()
    return [results[job] for job in jobs]


def _started(homes: Crowd, axis: int, way: Way, levels: np.ndarray | None) -> tuple[Crowd, Board]:
    """The circles at their targets, and a board that holds the pinned ones."""
    crowd = homes.at(homes.xy)
    _aim(np.ascontiguousarray(way.targets()), homes.r, homes.give, lane_of(homes, axis), axis, crowd.xy)
    return crowd, homes.board(levels=levels, rows=np.flatnonzero(homes.give == 0), fixed_axis=1 - axis)


@kernel
def _aim(targets: Floats, r: Floats, give: Floats, lane: Point, axis: int, xy: Floats) -> None:
    for i in range(len(r)):
        if give[i] > 0:
            xy[i, axis] = between(targets[i], r[i], lane[0], lane[1])


def _try(problem: Problem, axis: int, way: Way, levels: np.ndarray, hasty: bool) -> Job:
    crowd, board = _started(problem.homes, axis, way, levels)
    count, free = len(crowd.r), np.flatnonzero(crowd.give)
    touches, groups = np.full(count, NOBODY, np.int32), np.arange(count)
    waiting: Ints = free
    while len(waiting):
        homeless = 0
        for failed in _put_down(crowd, board, waiting, axis, way, touches):
            homeless += len(failed)
            if homeless and hasty:
                break
            yield
        if homeless:
            return Attempt(crowd.xy, False)
        for _ in range(3 if waiting is free else 0):
            join(touches, crowd.give, groups)
            rows, homes = free[groups[free].argsort(kind="stable")], (problem.homes.xy, crowd.give)
            near, farthest = np.empty(1, np.int32), _DEEP if count > MANY and not way.last_resort else math.inf
            shift_groups(board, crowd.walls, axis, rows, groups, homes, farthest, crowd.xy, touches, near)
            yield
        if crowd.period != OPEN:
            wrap_in_place(crowd.xy, crowd.period)
        send_home(crowd, board, problem.homes.xy)
        waiting = still_overlapping(crowd, board)  # a shift's rounding may close a gap of a few ulps
        _lift_all(board, waiting)
    return Attempt(crowd.xy, True)


def _put_down(crowd: Crowd, board: Board, rows: Ints, axis: int, way: Way, touches: Ints) -> Iterator[Ints]:
    """Yields, batch by batch, the rows that found no room."""
    rows, bands, upwards = queue(crowd, rows, axis, way)
    trail = new_trail(len(crowd.r), math.inf if way.outwards is None else float(_PATIENCE))
    put = place if way.outwards is None else partial(place_outwards, fronts=new_fronts(crowd, axis))
    size = min(_BATCH, len(rows) // 8 + 100)
    for start in range(0, len(rows), size):
        batch = slice(start, start + size)
        put(board, crowd.walls, axis, (rows[batch], bands[batch], upwards[batch]), crowd.xy, touches, trail)
        yield rows[batch][touches[rows[batch]] == NO_ROOM]


@kernel
def _lift_all(board: Board, rows: Ints) -> None:
    for k in range(len(rows)):
        lift(board, rows[k])
