"""Saving what the window shows."""

from pathlib import Path
from typing import Any

import pygame

from jostle._atomic import replacing
from jostle._extras import require

_EVERY = 3  # frames; a GIF cannot keep time at 60 a second, and does at 20
_SIZE = 768, 432  # pixels
_COLOURS = 32
MOST_FRAMES = 3600  # a minute, which takes 400 MB until it is saved


def save_picture(surface: pygame.Surface, path: str) -> None:
    opaque = pygame.Surface(surface.get_size(), depth=24)
    opaque.blit(surface)
    with replacing(path) as stream:
        pygame.image.save(opaque, stream, Path(path).name)


class Recording:
    def __init__(self) -> None:
        self._pillow = require("PIL.Image", "play")
        self._images: list[Any] = []
        self.frames = 0

    def add(self, surface: pygame.Surface) -> None:
        if self.frames % _EVERY == 0 and self.frames < MOST_FRAMES:
            pixels = pygame.image.tobytes(pygame.transform.smoothscale(surface, _SIZE), "RGB")
            image = self._pillow.frombytes("RGB", _SIZE, pixels)
            self._images.append(image.quantize(_COLOURS, self._pillow.Quantize.FASTOCTREE))
        self.frames += 1

    def save(self, path: str) -> None:
        first, *rest = self._images
        with replacing(path) as stream:
            first.save(stream, "GIF", save_all=True, append_images=rest, duration=1000 * _EVERY // 60, loop=0)
