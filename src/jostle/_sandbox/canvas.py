"""Drawing one frame: the scene, the text over it and the button."""

import math
from functools import lru_cache

import numpy as np
import pygame

from jostle._sandbox.painting import paint
from jostle._sandbox.scene import HEIGHT, WIDTH, Scene

BUTTON = pygame.Rect(WIDTH - 232, 12, 220, 36)

_BACKGROUND, _AQUA = 0x10151C, 0x00FFFF
_TEXT, _FAINT, _PANEL = (232, 238, 244), (150, 165, 180), (28, 36, 47)
_STROKE = 2.0  # pixels
_FAR = 1e5  # pixels; pygame walks the whole of a line, seen or not
_MARGIN, _LINE = 12, 24  # pixels


class Canvas:
    def __init__(self) -> None:
        self._pixels = np.empty((HEIGHT, WIDTH), np.uint32)
        self.surface = pygame.image.frombuffer(self._pixels.data, (WIDTH, HEIGHT), "BGRA")
        self.surface.set_alpha(None)
        pygame.font.init()
        self._font = pygame.font.Font(None, 22)
        self._rendered = lru_cache(64)(lambda text, colour: self._font.render(f" {text} ", True, colour, _PANEL))

    def clear(self) -> None:
        self._pixels.fill(_BACKGROUND)

    def draw_scene(self, scene: Scene) -> None:
        self.clear()
        for points in scene.lines():
            near = points.clip(-_FAR, _FAR)
            pygame.draw.lines(self.surface, _FAINT, True, near.tolist(), 1 if len(points) == 2 else 2)
        xy, r, colours = scene.picture()
        if colours is None:
            paint(self._pixels, xy, r, np.full(len(r), _AQUA, np.uint32), _STROKE)
        else:
            paint(self._pixels, xy, r, colours, math.inf)

    def draw_text(self, lines: list[str], bright: int = 1) -> None:
        """Lines at the top left, of which the first few stand out."""
        for index, text in enumerate(lines):
            image = self._rendered(text, _TEXT if index < bright else _FAINT)
            box = image.get_rect(topleft=(_MARGIN, _MARGIN + index * _LINE))
            self.surface.fill(_PANEL, box.inflate(4, _LINE - box.height))
            self.surface.blit(image, box)

    def draw_button(self, label: str) -> None:
        pygame.draw.rect(self.surface, _PANEL, BUTTON, border_radius=6)
        pygame.draw.rect(self.surface, _TEXT, BUTTON, 1, border_radius=6)
        image = self._rendered(label, _TEXT)
        self.surface.blit(image, image.get_rect(center=BUTTON.center))
