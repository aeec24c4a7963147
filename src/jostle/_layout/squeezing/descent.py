"""Descend to a minimum of the enthalpy by L-BFGS, keeping the list of contacts fresh on the way."""

import math

import numpy as np

from jostle._containers.walls import Walls, is_clear, nearest_wall
from jostle._geometry import closer_than, nearest_image
from jostle._jit import allocating_kernel, float64, int64, subroutine
from jostle._layout.squeezing.enthalpy import Contacts, Press, enthalpy, total
from jostle._neighbours.pairs import NO_LIMIT, list_pairs
from jostle._types import Floats
from jostle._vectors import load, splat, store

_MEMORY = 5  # steps that L-BFGS remembers
_SKIN = 0.4  # typical radii, round each circle
_LONGEST_STEP = 0.3  # typical radii


@subroutine
def _dot(a: Floats, b: Floats) -> float:
    """Both lengths are a multiple of 8."""
    even = odd = splat(0.0)
    for k in range(0, len(a), 8):
        even, odd = even + load(a, k) * load(b, k), odd + load(a, k + 4) * load(b, k + 4)
    return total(even + odd)


@subroutine
def _combine(out: Floats, a: Floats, factor: float, b: Floats) -> None:
    for k in range(0, len(a), 4):
        store(out, k, load(a, k) + splat(factor) * load(b, k))


@subroutine
def _largest_change(a: Floats, b: Floats) -> float:
    most = 0
    for k in range(len(a)):  # the bits of positive floats sort as they do, and integers vectorise
        most = max(most, float64(abs(a[k] - b[k])).view(np.int64))
    return int64(most).view(np.float64)


@allocating_kernel
def _contacts(unknowns: Floats, press: Press, walls: Walls | None) -> Contacts:
    count = len(press.r)
    xy, reach, by_wall, found = np.empty((count, 2)), np.empty(count), np.empty(count, np.int32), 0
    for i in range(count):
        xy[i, 0], xy[i, 1] = unknowns[2 * i] * press.unit, unknowns[2 * i + 1] * press.unit
        reach[i] = press.r[i] * max(unknowns[2 * count] / press.stiffness, 0.0) + _SKIN * press.unit
        if walls is not None:
            by_wall[found] = i
            found += press.give[i] > 0 and not is_clear(walls, xy[i, 0], xy[i, 1], reach[i])
    pairs, kept = list_pairs(xy, reach, press.gap, press.period, 16.0, NO_LIMIT), 0
    for k in range(len(pairs)):
        i, j = pairs[k, 0], pairs[k, 1]
        pairs[kept, 0], pairs[kept, 1] = i, j
        kept += press.give[i] + press.give[j] > 0 and i != j
    terms = np.zeros((3, (kept + 3) // 4 * 4))
    for k in range(kept):
        terms[0, k] = (press.r[pairs[k, 0]] + press.r[pairs[k, 1]]) / press.unit
    return Contacts(pairs[:kept], by_wall[:found], terms)


@subroutine
def _choose_direction(
    gradient: Floats, steps: Floats, turns: Floats, notes: Floats, known: int, direction: Floats
) -> None:
    """The two-loop recursion: the gradient times the inverse Hessian that the remembered steps suggest."""
    curvature, weights = notes[0], notes[1]
    _combine(direction, gradient, 0.0, gradient)
    for back in range(min(known, _MEMORY)):
        k = (known - 1 - back) % _MEMORY
        weights[k] = _dot(steps[k], direction) / curvature[k]
        _combine(direction, direction, -weights[k], turns[k])
    k = (known - 1) % _MEMORY
    _combine(direction, direction, (curvature[k] / _dot(turns[k], turns[k]) if known else 0.25) - 1, direction)
    for back in range(min(known, _MEMORY) - 1, -1, -1):
        k = (known - 1 - back) % _MEMORY
        _combine(direction, direction, weights[k] - _dot(turns[k], direction) / curvature[k], steps[k])


@allocating_kernel
def descend(
    unknowns: Floats, pressure: float, tolerance: float, most_steps: int, press: Press, walls: Walls | None
) -> tuple[float, float, int]:
    """Stop when the rms force is under `tolerance` times the pressure.

    Returns the enthalpy, the largest scale at which nothing would overlap, and the steps taken.
    """
    work, notes = np.zeros((2 * _MEMORY + 5, len(unknowns))), np.zeros((2, _MEMORY))
    steps, turns = work[:_MEMORY], work[_MEMORY : 2 * _MEMORY]
    gradient, trial, trial_gradient, direction, listed = work[-1], work[-2], work[-3], work[-4], work[-5]
    contacts, known, taken = _contacts(unknowns, press, walls), 0, 0
    _combine(listed, unknowns, 0.0, unknowns)
    value = enthalpy(unknowns, pressure, press, contacts, walls, gradient)
    while taken < most_steps and _dot(gradient, gradient) > len(press.r) * (tolerance * pressure) ** 2:
        _choose_direction(gradient, steps, turns, notes, known, direction)
        _combine(trial, unknowns, -1.0, direction)
        length, slope = min(1.0, _LONGEST_STEP / _largest_change(trial, unknowns)), _dot(gradient, direction)
        for _ in range(20):
            _combine(trial, unknowns, -length, direction)
            if _largest_change(trial, listed) > 0.6 * _SKIN:
                contacts = _contacts(trial, press, walls)
                _combine(listed, trial, 0.0, trial)
            trial_value, taken = enthalpy(trial, pressure, press, contacts, walls, trial_gradient), taken + 1
            if trial_value <= value - 1e-4 * length * slope:
                break
            length /= 3
        if not trial_value < value:
            if known == 0:
                break
            known = 0
            continue
        k = known % _MEMORY
        _combine(steps[k], trial, -1.0, unknowns)
        _combine(turns[k], trial_gradient, -1.0, gradient)
        notes[0, k] = _dot(steps[k], turns[k])
        known = known + 1 if notes[0, k] > 0 else 0
        _combine(unknowns, trial, 0.0, trial)
        value, gradient, trial_gradient = trial_value, trial_gradient, gradient
    return value, _free_scale(unknowns, press, _contacts(unknowns, press, walls), walls), taken


@subroutine
def _free_scale(unknowns: Floats, press: Press, contacts: Contacts, walls: Walls | None) -> float:
    scale, unit = unknowns[2 * len(press.r)] / press.stiffness, press.unit
    for k in range(len(contacts.pairs)):
        i, j = contacts.pairs[k, 0], contacts.pairs[k, 1]
        dx, dy = (unknowns[2 * j] - unknowns[2 * i]) * unit, (unknowns[2 * j + 1] - unknowns[2 * i + 1]) * unit
        dx, dy = nearest_image(dx, dy, press.period)
        if closer_than(dx, dy, scale * (press.r[i] + press.r[j]) + press.gap):
            scale = min(scale, (math.hypot(dx, dy) - press.gap) / max(press.r[i] + press.r[j], 1e-100 * unit))
    if walls is not None:
        for k in range(len(contacts.by_wall)):
            i = contacts.by_wall[k]
            clearance = nearest_wall(walls, unknowns[2 * i] * unit, unknowns[2 * i + 1] * unit).clearance
            scale = min(scale, clearance / max(press.r[i], 1e-100 * unit))
    return scale
