"""Scenes with walls, gravity or speed. Lengths are pixels, and y runs down."""

import math

import numpy as np

import jostle
from jostle._sandbox.scene import DT, HEIGHT, WIDTH, Picture, Pointer, Scene, resized, shades
from jostle._types import Floats, Ints, Point

_SEA = 0x1B6CA8, 0x00C2D1, 0xB8F2E6, 0xFFD166, 0xEF6F6C
_SOLID = 0xE8EEF4  # what the mouse holds, and pegs


def _gravity(radius: float) -> Point:
    """Lively for large circles, while small ones fall no more than a few radii in a step."""
    return 0.0, min(900.0, 120 * radius)


def _shelved(r: Floats, width: float, spacing: float = 1.0) -> Floats:
    """Centres side by side on shelves that rise from y = 0, with no overlap."""
    pitch = 2 * spacing * r.max()
    shelf, x = np.divmod(spacing * (2 * np.cumsum(r) - r), max(width - pitch, pitch))
    return np.c_[x + pitch / 2, (shelf + 0.5) * pitch]


class Toy(Scene):
    """While the left button is down, a spoon follows the mouse."""

    hint = "Hold the left button to stir.  Wheel: the spoon's size."
    spoon: int | None = None
    spoon_radius = 36.0

    def stirring(self, pointer: Pointer) -> bool:
        return pointer.left

    def point(self, pointer: Pointer) -> None:
        self.spoon_radius = resized(self.spoon_radius, pointer.wheel)
        if pointer.position and self.stirring(pointer):
            if self.spoon is None:
                self.spoon = self.world.add(pointer.position, self.spoon_radius)
            self.world[self.spoon].radius = self.spoon_radius
            self.world.drag(self.spoon, pointer.position)
        elif self.spoon is not None:
            self.world.remove(self.spoon)
            self.spoon = None

    def colours(self) -> Ints:
        raise NotImplementedError

    def picture(self) -> Picture:
        colours = self.colours()
        colours[self.world.pinned] = _SOLID
        if self.spoon is not None:
            colours[self.world[self.spoon].row] = _SOLID
        return Picture(self.world.xy, self.world.r, colours)

    def shades_of_speed(self, fastest: float) -> Ints:
        vx, vy = self.world.velocity.T
        return shades(np.sqrt(vx * vx + vy * vy) / fastest, *_SEA)


class Pit(Toy):
    name = "pit"
    hint = "Hold the left button to stir, the right to pour.  Wheel: the spoon's size."
    spout: Point | None = None
    _coloured: Ints | None = None

    def build(self) -> None:
        self.count = self.settings.count or 1500
        self.radius = self.radius_for(self.count, 0.4)
        self.spoon_radius = min(self.spoon_radius, 9 * self.radius)
        self.world = jostle.World(jostle.Box(0, -math.inf, WIDTH, HEIGHT), gravity=_gravity(self.radius))
        r = self._sizes(self.count)
        self.world.add(_shelved(r, WIDTH) * (1, -1) + (0, HEIGHT), r, friction=0.1)

    def _sizes(self, count: int) -> Floats:
        return self.radius * self.rng.uniform(0.65, 1.35, count)

    def point(self, pointer: Pointer) -> None:
        super().point(pointer)
        self.spout = pointer.position if pointer.right else None

    def step(self) -> None:
        if self.spout:
            self._pour(*self.spout)
        super().step()

    def _pour(self, x: float, y: float) -> None:
        """Add a row of circles, once the last has fallen clear."""
        pitch = 2.7 * self.radius
        spots = np.c_[x + pitch * np.arange(-(half := round(30 / pitch)), half + 1), np.full(2 * half + 1, y)]
        spots = spots[[not len(self.world.near(spot, pitch / 2)) for spot in spots]]
        spots[:, 0] += self.rng.uniform(-0.05, 0.05, len(spots)) * self.radius
        r = self._sizes(len(spots))
        mass = 1.0 if self.settings.equal_mass else None
        self.world.add(spots, r, velocity=(0, min(250.0, pitch / DT / 2)), mass=mass, friction=0.1)

    def colours(self) -> Ints:
        if self._coloured is not self.world.ids:  # the same array until circles come or go
            self._coloured = self.world.ids
            self._colours = shades(1 - np.abs(self.world.ids % (2 * self.count) / self.count - 1), *_SEA)
        return self._colours.copy()


class Gas(Toy):
    name = "gas"

    def build(self) -> None:
        count = self.settings.count or 1000
        radius = self.radius_for(count, 0.15)
        self.speed = min(200.0, 25 * radius)
        self.world = jostle.World(jostle.Box(0, 0, WIDTH, HEIGHT))
        angle = self.rng.uniform(0, 2 * np.pi, count)
        velocity = self.speed * np.c_[np.cos(angle), np.sin(angle)]
        self.world.add(
            self.scattered(count), radius * self.rng.uniform(0.7, 1.3, count), velocity=velocity, restitution=1
        )

    def colours(self) -> Ints:
        return self.shades_of_speed(2.2 * self.speed)

    def facts(self) -> str:
        return f"{super().facts()}    energy {self.world.mass @ np.sum(self.world.velocity**2, axis=1) / 2:.4e}"


class Horde(Toy):
    name = "horde"
    hint = "They chase the mouse.  Hold the right button to scare them.  Wheel: your size."
    spoon_radius = 24.0
    prey: Point = WIDTH / 2, HEIGHT / 2
    scared = False

    def build(self) -> None:
        count = self.settings.count or 5000
        radius = self.radius_for(count, 0.2)
        self.speed = min(150.0, 30 * radius)
        self.world = jostle.World(jostle.Box(0, 0, WIDTH, HEIGHT))
        self.world.add(self.scattered(count), radius * self.rng.uniform(0.8, 1.2, count))

    def stirring(self, pointer: Pointer) -> bool:
        return True

    def point(self, pointer: Pointer) -> None:
        super().point(pointer)
        self.prey, self.scared = pointer.position or self.prey, pointer.right

    def step(self) -> None:
        towards = self.prey - self.world.xy
        distance = np.maximum(np.sqrt(towards[:, 0] ** 2 + towards[:, 1] ** 2), 1e-9)
        self.world.velocity = towards * ((-self.speed if self.scared else self.speed) / distance)[:, None]
        super().step()

    def colours(self) -> Ints:
        return self.shades_of_speed(1.1 * self.speed)


class Funnel(Toy):
    """A polygon with pegs under its throat. What reaches the floor starts again at the top."""

    name = "funnel"

    def build(self) -> None:
        count = self.settings.count or 1200
        self.radius = min(self.radius_for(count, 0.08), 12.0) if self.settings.radius is None else self.settings.radius
        throat = min(max(30.0, 6 * self.radius), 300.0)
        half = np.array([(420, -HEIGHT), (420, 110), (throat, 290), (throat, 310), (420, 400), (420, HEIGHT - 1)])
        self.outline = np.r_[half, half[::-1] * (-1, 1)] + (WIDTH / 2, 0)
        self.world = jostle.World(jostle.Polygon(self.outline), gravity=_gravity(self.radius))
        r = self.radius * self.rng.uniform(0.8, 1.2, count)
        self.world.add(_shelved(r, 840, 1.05) * (1, -1) + (WIDTH / 2 - 420, 110), r, restitution=0.4)
        peg = max(5.0, self.radius)
        pitch = 2 * peg + max(36.0, 7 * self.radius)
        row, column = np.mgrid[: int(220 / pitch) + 1, -12:13].reshape(2, -1)
        pegs = np.c_[(column + row % 2 / 2) * pitch, 375 + row * 0.9 * pitch]
        self.world.add(
            pegs[np.abs(pegs[:, 0]) < np.minimum(140 + 2 * row * pitch, 420 - pitch)] + (WIDTH / 2, 0), peg, pinned=True
        )

    def step(self) -> None:
        world = self.world
        fallen = (world.xy[:, 1] > HEIGHT - 2 - 2 * world.r) & (world.ids != self.spoon)
        count = int(fallen.sum())
        world.xy[fallen] = self.rng.uniform((WIDTH / 2 - 400, -60), (WIDTH / 2 + 400, -10), (count, 2))
        world.velocity[fallen] = 0
        super().step()

    def colours(self) -> Ints:
        return self.shades_of_speed(math.sqrt(self.world.gravity[1] * HEIGHT * 0.7))

    def lines(self) -> list[Floats]:
        return [self.outline]
