"""The sandbox itself: input in, frames out."""

import math
import statistics
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace

import pygame

from jostle._sandbox.canvas import BUTTON, Canvas
from jostle._sandbox.lessons import Crowd, Pair, Shove
from jostle._sandbox.scene import HEIGHT, WIDTH, Pointer, Scene, Settings
from jostle._sandbox.toys import Funnel, Gas, Horde, Pit

type Maker = Callable[[Settings], Scene]
SCENES: dict[str, Maker] = {scene.name: scene for scene in (Pair, Shove, Crowd, Pit, Gas, Horde, Funnel)}

_KEYS = "Space pause    N one step    R reset    M mass: {}    H hide this    Esc quit"
_SHOWN = 30  # frames whose median time is shown


class App:
    def __init__(self, name: str, settings: Settings, scenes: dict[str, Maker] = SCENES) -> None:
        self.scenes, self.settings, self.scene = scenes, settings, scenes[name](settings)
        self.canvas, self.pointer = Canvas(), Pointer()
        self.running, self.paused, self.explaining = True, False, True
        self.frame_times: deque[float] = deque([0.0], _SHOWN)  # seconds of work, without the wait for the next
        self.step_times: deque[float] = deque([0.0], _SHOWN)
        self._clicked: set[int] = set()
        self._steps_owed, self._trouble = 0, ""

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.QUIT:
            self.running = False
        elif event.type == pygame.KEYDOWN:
            self._key(event.key)
        elif event.type == pygame.MOUSEWHEEL:
            self.pointer.wheel += event.y
        elif event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            self.pointer.position = float(event.pos[0]), float(event.pos[1])
            if event.type != pygame.MOUSEMOTION:
                self._click(event.button, event.type == pygame.MOUSEBUTTONDOWN, event.pos)

    def _click(self, button: int, down: bool, position: tuple[int, int]) -> None:
        if down and button == pygame.BUTTON_LEFT and self.scene.button and BUTTON.collidepoint(position):
            self.scene.press()
            return
        if button == pygame.BUTTON_LEFT:
            self.pointer.left = down
        elif button == pygame.BUTTON_RIGHT:
            self.pointer.right = down
        if down:
            self._clicked.add(button)

    def _key(self, key: int) -> None:
        if 0 <= key - pygame.K_1 < len(self.scenes):
            self._open(list(self.scenes)[key - pygame.K_1])
        elif key == pygame.K_r:
            self._open(self.scene.name)
        elif key == pygame.K_SPACE:
            self.paused = not self.paused
        elif key == pygame.K_n:
            self.paused, self._steps_owed = True, self._steps_owed + 1
        elif key == pygame.K_m:
            self.settings.equal_mass = not self.settings.equal_mass
            self.scene.weigh()
        elif key == pygame.K_h:
            self.explaining = not self.explaining
        elif key == pygame.K_RETURN:
            self.scene.press()
        elif key in (pygame.K_ESCAPE, pygame.K_q):
            self.running = False

    def _open(self, name: str) -> None:
        try:
            self.scene, self._trouble = self.scenes[name](self.settings), ""
        except ValueError as error:  # --radius may suit one scene and not another
            self._trouble = f"Cannot open {name}: {error}"

    def frame(self) -> None:
        """Advance and draw."""
        start, pointer, clicked = time.perf_counter(), self.pointer, self._clicked
        left, right = pointer.left or pygame.BUTTON_LEFT in clicked, pointer.right or pygame.BUTTON_RIGHT in clicked
        self.scene.point(replace(pointer, left=left, right=right))
        pointer.wheel, self._clicked = 0, set()
        if not self.paused or self._steps_owed:
            self._steps_owed = max(self._steps_owed - 1, 0)
            self.scene.step()
            self.step_times.append(time.perf_counter() - start)
        self.canvas.draw_scene(self.scene)
        self.canvas.draw_text(self._text())
        if self.scene.button:
            self.canvas.draw_button(self.scene.button)

    def _text(self) -> list[str]:
        frame, step = (1000 * statistics.median(times) for times in (self.frame_times, self.step_times))
        state = f"{self.scene.facts()}    frame {frame:.1f} ms    step {step:.1f} ms{'    paused' * self.paused}"
        menu = "    ".join(
            f"{n} {name.upper() if name == self.scene.name else name}" for n, name in enumerate(self.scenes, 1)
        )
        keys = _KEYS.format("equal" if self.settings.equal_mass else "area")
        return [state, *([self.scene.hint, menu, keys] * self.explaining), *([self._trouble] * bool(self._trouble))]

    def play_itself(self, frame: int) -> None:
        """Stand in for a hand on the mouse: press the button, then stir in a figure of eight."""
        if frame == 20:
            self.scene.press()
        if frame >= 20:
            turn = (frame - 20) / 35
            self.pointer.position = WIDTH * (0.5 + 0.33 * math.sin(turn)), HEIGHT * (0.62 + 0.2 * math.sin(2 * turn))
            self.pointer.left = True
