"""Running the sandbox, with a window or without."""

import os
import statistics
import sys
import time
from contextlib import suppress
from dataclasses import dataclass

import pygame

import jostle
from jostle._aside import aside
from jostle._sandbox.app import App
from jostle._sandbox.recording import MOST_FRAMES, Recording, save_picture
from jostle._sandbox.scene import DT, HEIGHT, WIDTH

_NO_SCREEN = ("dummy", "offscreen", "evdev")  # SDL's names for drivers that show nothing
_RECORDED_FRAMES = 180  # without a display and without --frames


@dataclass(frozen=True)
class Showing:
    frames: int | None = None  # None: until the window is closed
    screenshot: str | None = None
    record: str | None = None
    demo: bool = False


class _Closed(Exception):
    """The user closed the window before it was ready."""


def open_window() -> pygame.Surface | None:
    """Returns None if there is no display."""
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"} & set(os.environ):
        return None
    if sys.platform == "linux" and "WAYLAND_DISPLAY" not in os.environ:
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")  # X11 shows pixels faster than emulated OpenGL does
    try:
        pygame.display.init()
        if pygame.display.get_driver() in _NO_SCREEN and "SDL_VIDEODRIVER" not in os.environ:
            return None
        pygame.display.set_caption("jostle")
        return pygame.display.set_mode((WIDTH, HEIGHT))
    except pygame.error:
        return None


def _rehearse() -> None:
    """Use every kernel once, so that none is compiled in the middle of a game."""
    world = jostle.World()
    world.add([(0, 0), (1, 0), (4, 0)], 1, restitution=0.5, pinned=[2])
    world.drag(0, (9, 0.5))
    world.step(DT)
    world.remove(1)
    world.step(DT)
    world.near((0, 0), 1)
    jostle.overlaps(jostle.push(world.xy, 1), 1)


def _get_ready(app: App, window: pygame.Surface) -> None:
    def explain() -> None:
        app.canvas.clear()
        app.canvas.draw_text(["Getting ready. The first run after installing compiles for about a minute."])
        _present(app, window)
        for event in pygame.event.get():
            app.handle(event)
        if not app.running:
            raise _Closed

    with suppress(_Closed):
        aside(lambda _: _rehearse(), True, meanwhile=explain)


def _present(app: App, window: pygame.Surface) -> None:
    window.blit(app.canvas.surface)
    pygame.display.flip()


def _frames_to_run(showing: Showing, window: pygame.Surface | None) -> int | None:
    if showing.frames or (window and pygame.display.get_driver() not in _NO_SCREEN):
        return showing.frames
    if showing.record or showing.screenshot:
        return _RECORDED_FRAMES if showing.record else 1
    if window is None:
        raise ValueError("there is no display to open a window on; try --frames 120 --screenshot out.png")
    return None


def _play(
    app: App, window: pygame.Surface | None, showing: Showing, recording: Recording | None, times: list[float]
) -> None:
    frames, clock = _frames_to_run(showing, window), pygame.time.Clock()
    on_screen = window is not None and pygame.display.get_driver() not in _NO_SCREEN
    if window and on_screen:
        _get_ready(app, window)
    while app.running and len(times) != frames:
        start = time.perf_counter()
        for event in pygame.event.get() if window else ():
            app.handle(event)
        if showing.demo:
            app.play_itself(len(times))
        app.frame()
        if window:
            _present(app, window)
        times.append(time.perf_counter() - start)
        app.frame_times.append(times[-1])
        if recording:
            recording.add(app.canvas.surface)
        if on_screen or frames is None:
            clock.tick(round(1 / DT))


def show(app: App, window: pygame.Surface | None, showing: Showing) -> None:
    """Play until the frames run out or the user quits, then save what was asked for. Ctrl-C saves it too."""
    recording = Recording() if showing.record else None
    times: list[float] = []
    try:
        _play(app, window, showing, recording, times)
    finally:
        if times and showing.screenshot:
            save_picture(app.canvas.surface, showing.screenshot)
        if recording and recording.frames and showing.record:
            recording.save(showing.record)
    if recording and recording.frames > MOST_FRAMES:
        print(f"jostle: the recording holds the first {MOST_FRAMES * DT:.0f} seconds", file=sys.stderr)
    if showing.frames and times:
        timing = f"{len(times):,} frames, median {1000 * statistics.median(times):.1f} ms"
        print(f"{app.scene.name}: {app.scene.facts()}    {timing}")
