"""The scene for `jostle play FILE`."""

from typing import Any

import numpy as np

from jostle._sandbox.lessons import Crowd
from jostle._sandbox.scene import HEIGHT, WIDTH, Picture, Pointer, Settings, shades

_FILLED = 0.8  # the share of the window that the circles span at first
_OUTLINED = 2000  # more circles than this are drawn solid, which is quicker


class Table(Crowd):
    """A user's circles, in their own units, with y running up."""

    name = "file"
    hint = "With detection on, drag any circle.  Wheel: zoom."
    held: int | None = None

    def __init__(self, settings: Settings, circles: Any) -> None:
        self._circles = circles
        super().__init__(settings)

    def build(self) -> None:
        circles = self._circles
        rows = np.flatnonzero(circles.r > 0)[: self.settings.count]
        if not len(rows):
            raise ValueError("the file has no circle with a radius above 0")
        xy, r = circles.xy[rows], circles.r[rows]
        self._mass = np.pi * r**2 if circles.mass is None else circles.mass[rows]
        self.world.add(xy, r, pinned=False if circles.pinned is None else circles.pinned[rows])
        low, high = (xy - r[:, None]).min(axis=0), (xy + r[:, None]).max(axis=0)
        span = np.maximum(high - low, 2.3 * np.sqrt(np.sum(r**2)))  # a heap needs room to spread into
        self._centre, self._scale = (low + high) / 2, _FILLED * np.min((WIDTH, HEIGHT) / span) * np.array([1, -1])

    def weigh(self) -> None:
        self.world.mass = 1.0 if self.settings.equal_mass else self._mass

    def point(self, pointer: Pointer) -> None:
        if pointer.position is None:
            return
        offset = np.subtract(pointer.position, (WIDTH / 2, HEIGHT / 2))
        place = self._centre + offset / self._scale
        if pointer.wheel:
            self._scale = self._scale * 1.2**pointer.wheel
            self._centre = place - offset / self._scale
        if pointer.left and self.held is None:
            self.held = next(iter(self.world.near(place, 2 / self._scale[0])[::-1]), None)
        if self.held is not None and pointer.left:
            self.world.drag(self.held, place)
        elif self.held is not None:
            self.world.release(self.held)
            self.held = None

    def picture(self) -> Picture:
        r = self.world.r
        colours = shades(np.sqrt(r / r.max()), 0x00FFFF, 0x1B6CA8) if len(r) > _OUTLINED else None
        return Picture(
            (self.world.xy - self._centre) * self._scale + (WIDTH / 2, HEIGHT / 2), r * self._scale[0], colours
        )
