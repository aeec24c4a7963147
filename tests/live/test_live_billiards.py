"""Lone balls among a polygon's obstacles, against flights that are worked out bounce by bounce."""

import numpy as np
import pytest
import shapely
from live_oracle import DT

from jostle import Polygon, World

RADIUS = 0.5


def table(rng, sides, longest):
    """A square with obstacles of so many sides, which are cut into edges of at most this length."""
    turns, shape = np.linspace(0, 2 * np.pi, sides, endpoint=False), shapely.box(0, 0, 100, 100)
    for x, y, size, start in rng.uniform((0, 0, 1, 0), (100, 100, 5, 7), (20, 4)):
        shape -= shapely.Polygon(np.c_[x + size * np.cos(start + turns), y + size * np.sin(start + turns)])
    return shape.segmentize(longest)


def flight(shape, place, way):
    """Where an elastic ball ends, and after how many bounces."""
    rings = [np.array(ring.coords) for ring in shapely.get_rings(shapely.get_parts(shape))]
    corners, edges = np.vstack([ring[:-1] for ring in rings]), np.vstack([np.diff(ring, axis=0) for ring in rings])
    left, bounces = 1.0, 0
    while True:
        offsets, normals = corners - place, edges[:, ::-1] * (1, -1) / np.hypot(*edges.T)[:, None]
        normals *= np.sign((offsets * normals).sum(axis=1))[:, None]
        with np.errstate(all="ignore"):
            at_faces = ((offsets * normals).sum(axis=1) - RADIUS) / (normals @ way)
            along = ((at_faces[:, None] * way - offsets) * edges).sum(axis=1) / (edges**2).sum(axis=1)
            ahead = offsets @ way / (way @ way)
            at_corners = ahead - np.sqrt(ahead**2 - ((offsets**2).sum(axis=1) - RADIUS**2) / (way @ way))
        at_faces[~((normals @ way > 0) & (at_faces > 0) & (along >= 0) & (along <= 1))] = np.inf
        at_corners[~(at_corners > 1e-9)] = np.inf
        face, corner = at_faces.argmin(), at_corners.argmin()
        if (time := min(at_faces[face], at_corners[corner])) > left:
            return place + left * way, bounces
        place, left, bounces = place + time * way, left - time, bounces + 1
        normal = normals[face] if time == at_faces[face] else (corners[corner] - place) / RADIUS
        way = way - 2 * (way @ normal) * normal


def errors(sides, speed, longest=100):
    """In radii, after one step of about `speed` radii; and the bounces of each."""
    rng = np.random.default_rng(sides)
    shape, xy = table(rng, sides, longest), rng.uniform(0, 100, (20_000, 2))
    room = shapely.distance(shape.boundary, shapely.points(xy)) / RADIUS
    xy = xy[shapely.contains_xy(shape, *xy.T) & (room > 1) & (room < 1 + 2 * speed)][:600]
    ways, world = rng.normal(0, speed * RADIUS, xy.shape), World(shape)
    world.add(xy, RADIUS, velocity=ways / DT, restitution=1, mask=0)
    ends, bounces = zip(*(flight(shape, *ball) for ball in zip(xy, ways, strict=True)), strict=True)
    world.step(DT)
    return np.hypot(*(world.xy - ends).T) / RADIUS, np.array(bounces)


@pytest.mark.parametrize("speed", [0.5, 2, 30])
@pytest.mark.parametrize("sides", [3, 4, 16])
def test_a_ball_that_misses_every_obstacle_flies_straight(sides, speed):
    error, bounces = errors(sides, speed)
    assert error[bounces == 0].max() < 1e-9


@pytest.mark.parametrize("longest", [100, 0.3])
@pytest.mark.parametrize("sides", [3, 4, 16])
def test_a_ball_bounces_off_faces_and_corners_as_on_a_billiard_table(sides, longest):
    error, bounces = errors(sides, 1.5, longest)
    assert error[bounces > 0].max() < 1e-6


@pytest.mark.parametrize("sides", [3, 4, 16])
def test_a_fast_ball_nearly_always_rebounds_all_the_way(sides):
    error, bounces = errors(sides, 30)
    assert np.mean(error[bounces == 1] < 1) > 0.98


def test_a_long_wall_is_felt_beside_thousands_of_short_edges():
    turns = np.linspace(0, 2 * np.pi, 3000, endpoint=False)
    pebble = np.c_[np.cos(turns), np.sin(turns)] / 10 + (9, 1.5)
    world = World(Polygon([(0, 0), (10, 0), (10, 10), (0, 10)], holes=[pebble]))
    world.add((8.9, 0.7), RADIUS, velocity=(1.2 / DT, 0), restitution=1)
    world.step(DT)
    assert world.xy[0] == pytest.approx((8.9, 0.7))


def test_a_shot_is_not_stopped_by_what_lies_inside_the_angle_of_its_bounce():
    world = World(Polygon([(0, 0), (40, 0), (40, 40), (0, 40)], holes=[[(19, 9), (21, 9), (21, 12), (19, 12)]]))
    world.add((10, 10.5), RADIUS, velocity=(20 / DT, -20 / DT), restitution=1)
    world.step(DT)
    assert world.xy[0] == pytest.approx((30, 10.5))
