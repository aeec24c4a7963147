"""Text inside circles."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text

from jostle._types import Floats
from jostle.plot._colouring import INK
from jostle.plot._levels import is_missing, plain

_MOST_LABELS = 400


def _diagonal(text: str) -> float:
    """Roughly, in font sizes."""
    lines = text.split("\n")
    return float(np.hypot(0.64 * max(map(len, lines)), 1.2 * len(lines) - 0.3))


def _wrapped(text: str) -> str:
    """On one line or two, whichever fits a circle better."""
    words = text.split(maxsplit=8)
    cuts = (" ".join(words[:count]) + "\n" + " ".join(words[count:]) for count in range(1, len(words)))
    return min([" ".join(words), *cuts], key=_diagonal)


class _Label(Text):
    """Text that is sized to its circle at each draw, and left out when that is too small to read."""

    radius = 0.0

    def draw(self, renderer: Any) -> None:
        ends = self.get_transform().transform([(0, 0), (self.radius, 0)])
        points = abs(ends[1, 0] - ends[0, 0]) / renderer.points_to_pixels(1)
        size = min(1.8 * points / _diagonal(self.get_text()), 13)
        if size >= 3.8:
            self.get_fontproperties().set_size(size)
            super().draw(renderer)


def draw_labels(ax: Axes, xy: Floats, r: Floats, labels: Any, faces: Floats) -> None:
    """Label the largest circles."""
    texts = np.asarray(labels, object)
    for i in np.argsort(-r, kind="stable")[:_MOST_LABELS]:
        text = "" if is_missing(texts[i]) else _wrapped(plain(texts[i]))
        ink = "white" if (1 - faces[i, :3] @ (0.3, 0.59, 0.11)) * faces[i, 3] > 0.45 else INK  # by the fill's darkness
        label = _Label(xy[i, 0], xy[i, 1], text, color=ink, ha="center", va="center", clip_on=True)
        label.radius = r[i]
        label.set_in_layout(False)
        ax.add_artist(label)
