"""The three scenes that teach the rule. They have no walls, and nothing coasts."""

import math

import jostle
from jostle._sandbox.scene import Pointer, Scene, resized
from jostle._types import Floats

_RADIUS = 50.0
_MOST_COUNTED = 1_000_000  # overlaps; listing more would stall the window


class Pair(Scene):
    name = "pair"
    hint = "Right click: put the second circle there.  Wheel: its size."
    button: str | None = "Check and push apart"

    def build(self) -> None:
        self.world.add([(300, 420), (320, 450)], self.settings.radius or _RADIUS)

    def point(self, pointer: Pointer) -> None:
        if pointer.right and pointer.position:
            self.world.xy[1] = pointer.position
        self.world.r[1] = resized(self.world.r[1], pointer.wheel)
        self.weigh()

    def press(self) -> None:
        self.world.xy = jostle.push(self.world.xy, self.world.r, mass=self.world.mass)

    def step(self) -> None:
        """Only the button moves anything."""

    def lines(self) -> list[Floats]:
        return [self.world.xy]

    def facts(self) -> str:
        depth = jostle.overlaps(self.world.xy, self.world.r).depth.sum()
        return f"distance {math.dist(*self.world.xy):.2f}    radii {self.world.r.sum():.2f}    depth {depth:.2f}"


class Shove(Pair):
    name = "shove"
    hint = "The second circle follows the mouse.  Wheel: its size."
    button = None

    def point(self, pointer: Pointer) -> None:
        self.world.drag(1, pointer.position or self.world.xy[1])
        super().point(Pointer(wheel=pointer.wheel))

    def press(self) -> None:
        """It has no button."""

    def step(self) -> None:
        Scene.step(self)


class Crowd(Scene):
    name = "crowd"
    hint = "With detection on, one circle follows the mouse.  Wheel: its size."
    button = "Switch detection on"
    detecting = False

    def build(self) -> None:
        count = self.settings.count or 100
        self.world.add(self.scattered(count), self.settings.radius or _RADIUS * min(1.0, 10 / math.sqrt(count)))

    def press(self) -> None:
        self.detecting = not self.detecting
        self.button = f"Switch detection {'off' if self.detecting else 'on'}"

    def point(self, pointer: Pointer) -> None:
        if self.detecting and pointer.position:
            self.world.drag(0, pointer.position)
            self.world.r[0] = resized(self.world.r[0], pointer.wheel)
            self.weigh()

    def step(self) -> None:
        if self.detecting:
            super().step()

    def facts(self) -> str:
        try:
            count = f"{len(jostle.overlaps(self.world.xy, self.world.r, max_pairs=_MOST_COUNTED)):,}"
        except ValueError:
            count = f"over {_MOST_COUNTED:,}"
        return f"{super().facts()}    overlaps: {count}"
