"""What the `color` argument means for each circle."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, is_color_like, to_rgba, to_rgba_array

from jostle._types import Floats
from jostle.plot._levels import MISSING_COLOUR, Levels, add_legend, levels_of, palette_for

BLUE = "#2f6f9f"
INK = "#1d2733"


@dataclass(frozen=True)
class Colouring:
    """Each circle's colour, and the key to them if there is one."""

    faces: Floats
    levels: Levels | None = None
    scale: ScalarMappable | None = None

    def add_key(self, ax: Axes) -> None:
        if self.scale:
            ax.figure.colorbar(self.scale, ax=ax, shrink=0.6, aspect=30).outline.set_visible(False)
        elif self.levels:
            names = self.levels.names
            add_legend(ax, names, palette_for(names), loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)


def one_each(name: str, values: Any, count: int) -> Any:
    if np.ndim(values) == 0 or len(values) != count:
        raise ValueError(f"{name} must have one entry for each of {count} circles, but has shape {np.shape(values)}")
    return values


def colouring(color: Any, count: int) -> Colouring:
    """From one colour, a colour for each circle, numbers, or the names of groups."""
    if color is None or (isinstance(color, (str, tuple)) and is_color_like(color)):
        return Colouring(np.broadcast_to(to_rgba(BLUE if color is None else color), (count, 4)))
    values = np.asanyarray(one_each("color", color, count))
    if values.ndim == 2:
        return Colouring(to_rgba_array(values))
    if values.dtype.kind in "iuf" and count:
        scale = ScalarMappable(Normalize(), "viridis")
        values = np.ma.masked_invalid(values)
        faces = np.where(np.ma.getmaskarray(values)[:, None], MISSING_COLOUR, scale.to_rgba(values))
        return Colouring(faces, scale=scale)
    levels = levels_of(color)
    # Groups called A, B and C or 0 and 1 are no colours, although matplotlib could read some of them so.
    if all(
        isinstance(name, str) and len(name) > 2 and not name[0].isdigit() and is_color_like(name)
        for name in levels.names
    ):
        return Colouring(np.vstack([to_rgba_array(levels.names), MISSING_COLOUR])[levels.codes])
    return Colouring(np.vstack([palette_for(levels.names), MISSING_COLOUR])[levels.codes], levels=levels)
