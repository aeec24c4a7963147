"""Slow, obvious answers about a world. They share no code with the product."""

import numpy as np

import jostle

DT = 1 / 60


def run(world, steps, dt=DT):
    for _ in range(steps):
        world.step(dt)
    return world


def offsets(world, points):
    """From each point to each circle, through the nearest periodic image."""
    between = world.xy[None] - np.asarray(points, float)[:, None]
    if isinstance(world.within, jostle.Periodic):
        period = np.array([world.within.width, world.within.height])
        between -= period * np.round(between / period)
    return between


def depths(world):
    """For each two rows i < j that can collide, their overlap in radii of the smaller. Others get -inf."""
    r, meets = world.r, (world.layer[:, None] & world.mask) != 0
    depth = (r[:, None] + r + world.gap - np.hypot(*offsets(world, world.xy).T)) / (
        np.minimum.outer(r, r) + world.gap / 2
    )
    return np.where(np.triu(meets & meets.T & ~(world.pinned[:, None] & world.pinned), 1), depth, -np.inf)


def clearance(container, xy):
    """How far inside each point is."""
    if isinstance(container, jostle.Box):
        return np.hstack([xy - container.bounds[:2], container.bounds[2:] - xy]).min(axis=1)
    if isinstance(container, jostle.Disk):
        return container.radius - np.hypot(*(xy - container.centre).T)
    if not isinstance(container, jostle.Polygon):
        return np.full(len(xy), np.inf)
    import shapely

    shape = shapely.Polygon(container.shells[0], container.holes)
    return shapely.distance(shape.boundary, shapely.points(xy)) * np.where(shapely.contains_xy(shape, *xy.T), 1, -1)


def speeds(world):
    return np.hypot(*world.velocity.T)


def energy(world):
    return np.sum(world.mass * speeds(world) ** 2) / 2


def lattice(count, columns, pitch, seed=0, origin=(0, 0)):
    """Staggered rows, slightly shaken, that start half a pitch from the origin."""
    row, column = np.divmod(np.arange(count), columns)
    shake = np.random.default_rng(seed).uniform(-0.01, 0.01, (count, 2))
    return (np.c_[column + 0.5 + row % 2 / 2, row + 0.5] + shake) * pitch + origin


def gas(count, within, seed=0, speed=20.0, **options):
    """Circles of mixed sizes that start apart, inside the square from (0, 0) with side 4 (sqrt(count) + 1)."""
    rng = np.random.default_rng(seed)
    world = jostle.World(within)
    xy, r = lattice(count, int(count**0.5) + 1, 3.5, seed), rng.uniform(0.5, 1.5, count)
    world.add(xy, r, velocity=rng.normal(0, speed, (count, 2)), **options)
    return world


def pit(count, width, scale=1.0, seed=0, **options):
    """Circles of radius about `scale`, ready to fall into an open box."""
    world = jostle.World(jostle.Box(0, 0, width * scale, np.inf), gravity=(0, -100 * scale))
    r = np.random.default_rng(seed).uniform(0.8, 1.2, count)
    world.add(lattice(count, int(width / 2.5 - 0.5), 2.5, seed) * scale, r * scale, **options)
    return world


def ids_near(world, point, distance):
    return world.ids[np.hypot(*offsets(world, [point])[0].T) <= world.r + distance].tolist()


def first_hit(world, origin, direction, length):
    """The id and distance of the first circle that a ray enters, or None."""
    unit, hits = np.asarray(direction) / np.hypot(*direction), []
    period = np.array(world.within.bounds[2:]) if isinstance(world.within, jostle.Periodic) else np.zeros(2)
    laps = int(length / period.min()) + 1 if period.any() else 0
    for image in np.ndindex(2 * laps + 1, 2 * laps + 1):
        to = offsets(world, [origin])[0] + (np.array(image) - laps) * period
        along = to @ unit
        inside = world.r**2 - (np.sum(to**2, axis=1) - along**2)
        hits += [(along[k] - np.sqrt(inside[k]), world.ids[k]) for k in np.flatnonzero(inside > 0)]
    hits = [hit for hit in hits if 0 <= hit[0] <= length]
    return min(hits)[::-1] if hits else None
