"""One live scene in each engine. `frame` steps it and reads the positions, by the engine's quickest public way."""

import math

import numpy as np

import jostle
from benchmarks.live_scenes import DT


def _wall_slabs(scene):
    """Centre and half sizes of four thick walls."""
    x, y = scene.width / 2, scene.height / 2
    return [((x, -1), x + 2, 1), ((x, 2 * y + 1), x + 2, 1), ((-1, y), 1, y + 2), ((2 * x + 1, y), 1, y + 2)]


class Jostle:
    def __init__(self, scene):
        self.world = jostle.World(jostle.Box(0, 0, scene.width, scene.height), gravity=(0, scene.gravity))
        self.world.add(scene.xy, scene.r, velocity=scene.velocity, restitution=scene.restitution)
        self.count, self.remove = len(scene.r), self.world.remove

    def add(self, xy, r, velocity):
        return self.world.add(xy, r, velocity=velocity, restitution=1)

    def set_velocity(self, velocity):
        self.world.velocity = velocity

    def frame(self):
        self.world.step(DT)
        return self.world.xy[: self.count]

    def velocity(self):
        return self.world.velocity[: self.count]


class Box2D:
    """Box2D v3: 4 substeps, no sleeping, no rotation, no events."""

    threads = 1

    def __init__(self, scene):
        import pyb2d3 as b2

        pool = b2.ThreadPool(self.threads) if self.threads > 1 else None
        self.world = b2.World(thread_pool=pool, gravity=(0, scene.gravity), restitution_threshold=0.0)
        self.world.sleeping_enabled = False
        material = b2.surface_material(friction=0.0, restitution=scene.restitution)
        shape = b2.shape_def(density=1.0, material=material, enable_contact_events=False, enable_sensor_events=False)
        for centre, half_width, half_height in _wall_slabs(scene):
            self.world.create_static_body(position=centre).create_shape(shape, b2.box(half_width, half_height))
        self.bodies, self.xy = b2.Bodies(), np.empty(scene.xy.shape, np.float32)
        self.b2, self.shape = b2, shape
        for circle in zip(scene.xy.tolist(), scene.r.tolist(), scene.velocity.tolist(), strict=True):
            self.bodies.append(self.add(*circle))

    def add(self, xy, r, velocity):
        body = self.world.create_dynamic_body(position=tuple(xy), linear_velocity=tuple(velocity), fixed_rotation=True)
        body.create_shape(self.shape, self.b2.circle(radius=r))
        return body

    def remove(self, body):
        body.destroy()

    def set_velocity(self, velocity):
        self.bodies.set_linear_velocities(velocity.astype(np.float32))

    def frame(self):
        self.world.step(DT, 4)
        return self.bodies.get_positions(self.xy)

    def velocity(self):
        return self.bodies.get_linear_velocities()


class ThreadedBox2D(Box2D):
    threads = 2


class Pymunk:
    """10 iterations, no rotation, and the spatial hash, which is the faster of its two indexes here."""

    def __init__(self, scene):
        import pymunk
        import pymunk.batch

        self.batch, self.buffer, self.space = pymunk.batch, pymunk.batch.Buffer(), pymunk.Space()
        self.space.gravity, self.space.collision_slop = (0, scene.gravity), 0.001
        self.space.use_spatial_hash(6 * scene.r.max(), 4 * len(scene.r))
        self.pymunk, self.count, self.elasticity = pymunk, len(scene.r), math.sqrt(scene.restitution)
        for (x, y), w, h in _wall_slabs(scene):
            corners = [(x - w, y - h), (x + w, y - h), (x + w, y + h), (x - w, y + h)]
            self._add_shape(pymunk.Poly(self.space.static_body, corners))
        for circle in zip(scene.xy.tolist(), scene.r.tolist(), scene.velocity.tolist(), strict=True):
            self.add(*circle)

    def _add_shape(self, shape):
        shape.elasticity = self.elasticity
        self.space.add(shape)
        return shape

    def add(self, xy, r, velocity):
        body = self.pymunk.Body(math.pi * r * r, math.inf)
        body.position, body.velocity = xy, velocity
        self.space.add(body)
        return self._add_shape(self.pymunk.Circle(body, r))

    def remove(self, shape):
        self.space.remove(shape, shape.body)

    def _read(self, field):
        self.buffer.clear()
        self.batch.get_space_bodies(self.space, field, self.buffer)
        return np.frombuffer(self.buffer.float_buf()).reshape(-1, 2)[: self.count]

    def frame(self):
        self.space.step(DT)
        return self._read(self.batch.BodyFields.POSITION)

    def velocity(self):
        return self._read(self.batch.BodyFields.VELOCITY).copy()
