"""What every scene has in common."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

import jostle
from jostle._naming import counted
from jostle._types import Floats, Ints, Point

WIDTH, HEIGHT = 1152, 648  # pixels
DT = 1 / 60  # seconds; fixed, so that a seed gives the same run on any machine
_SHADES = 256


@dataclass
class Settings:
    count: int | None = None  # None: the scene's own choice
    radius: float | None = None
    seed: int = 0
    equal_mass: bool = False


@dataclass
class Pointer:
    """The mouse, in pixels. A click counts as held for one frame at least."""

    position: Point | None = None  # None until it has been in the window
    left: bool = False
    right: bool = False
    wheel: int = 0  # notches since the last frame


class Picture(NamedTuple):
    """Circles in pixels."""

    xy: Floats
    r: Floats
    colours: Ints | None = None  # 0xRRGGBB for each; None means aqua outlines


class Scene:
    name = ""
    hint = ""  # what the mouse does
    button: str | None = None  # its label

    def __init__(self, settings: Settings) -> None:
        self.settings, self.rng = settings, np.random.default_rng(settings.seed)
        self.world = jostle.World()
        self.build()
        self.weigh()

    def build(self) -> None:
        """Put the circles in place."""
        raise NotImplementedError

    def weigh(self) -> None:
        """Set the masses as the settings say."""
        self.world.mass = 1.0 if self.settings.equal_mass else np.pi * self.world.r**2

    def press(self) -> None:
        """The button was clicked."""

    def point(self, pointer: Pointer) -> None:
        """Take note of the mouse. This happens while paused too."""

    def step(self) -> None:
        self.world.step(DT)

    def picture(self) -> Picture:
        return Picture(self.world.xy, self.world.r)

    def lines(self) -> list[Floats]:
        """Closed outlines to draw behind the circles."""
        return []

    def facts(self) -> str:
        return counted(len(self.world), "circle")

    def radius_for(self, count: int, cover: float) -> float:
        """The radius asked for, or else that at which `count` circles cover so much of the window."""
        return self.settings.radius or min(40.0, float(np.sqrt(cover * WIDTH * HEIGHT / (np.pi * count))))

    def scattered(self, count: int, margin: float = 0.0) -> Floats:
        return self.rng.uniform(margin, (WIDTH - margin, HEIGHT - margin), (count, 2))


def resized(radius: float, notches: int) -> float:
    """A radius after a turn of the mouse wheel."""
    return float(np.clip(radius * 1.1**notches, 2, HEIGHT / 4)) if notches else radius


@cache
def _gradient(stops: tuple[int, ...]) -> Ints:
    along, colours = np.linspace(0, len(stops) - 1, _SHADES), np.zeros(_SHADES, np.uint32)
    for bit in 0, 8, 16:
        colours |= np.interp(along, range(len(stops)), np.array(stops) >> bit & 255).astype(np.uint32) << bit
    return colours


def shades(shares: Floats, *stops: int) -> Ints:
    """Colours from a gradient, for numbers from 0 to 1."""
    return _gradient(stops).take((shares * _SHADES).astype(np.intp), mode="clip")
