"""The other tools, each set up as its documentation suggests for the job."""

import time

import numpy as np
import pymunk
import shapely
import vesin
from scipy.spatial import cKDTree

import jostle


def pymunk_separate(xy, r, fast=True, mass=None):
    """Positions and seconds. It stops at overlaps of 1% of the smaller radius, and that test is not timed."""
    started = time.perf_counter()
    space = pymunk.Space()
    space.collision_slop = 0.005 * r.min()
    if fast:
        space.collision_bias = 0
    bodies = []
    for (x, y), radius in zip(xy.tolist(), r.tolist(), strict=True):
        bodies.append(pymunk.Body(mass or radius**2, float("inf")))
        bodies[-1].position = x, y
        space.add(bodies[-1], pymunk.Circle(bodies[-1], radius))
    seconds, steps = time.perf_counter() - started, 0
    while True:
        started, stride = time.perf_counter(), 1 + steps // 50  # so it runs at most 2% too long
        for _ in range(stride):
            space.step(1 / 60)
        stepped = time.perf_counter()
        placed = np.array([tuple(body.position) for body in bodies])
        reading, seconds, steps = time.perf_counter() - stepped, seconds + stepped - started, steps + stride
        found = jostle.overlaps(placed, r)
        if (found.depth < 0.01 * r[found.pairs].min(axis=1)).all():
            return placed, seconds + reading


def vesin_pairs(points, r):
    """For equal radii. `points` has a third column of zeros."""
    return vesin.NeighborList(cutoff=2 * r[0], full_list=False).compute(points, np.zeros((3, 3)), False, "ij")


def scipy_pairs(xy, r):
    """For equal radii."""
    return cKDTree(xy).query_pairs(2 * r[0], output_type="ndarray")


def shapely_pairs(xy, r):
    points = shapely.points(xy)
    i, j = shapely.STRtree(points).query(points, "dwithin", distance=2 * r)
    kept = ((r[j] < r[i]) | ((r[j] == r[i]) & (j > i))) & (np.hypot(*(xy[i] - xy[j]).T) < r[i] + r[j])
    return i[kept], j[kept]


def double_loop(xy, r):
    """One pass of the rule over lists, as a game's first version has it."""
    xy = [list(place) for place in xy]
    for i in range(len(xy)):
        for j in range(i + 1, len(xy)):
            dx, dy = xy[j][0] - xy[i][0], xy[j][1] - xy[i][1]
            distance = (dx * dx + dy * dy) ** 0.5
            if 0 < distance < r[i] + r[j]:
                share = (r[i] + r[j] - distance) / distance / 2
                xy[i][0], xy[i][1] = xy[i][0] - share * dx, xy[i][1] - share * dy
                xy[j][0], xy[j][1] = xy[j][0] + share * dx, xy[j][1] + share * dy
    return xy
