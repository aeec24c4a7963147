"""Where pictures go: to axes, or to a file."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib import rc_context
from matplotlib.figure import Figure

from jostle._atomic import replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PathLike = str | os.PathLike[str]

_FORMATS = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}  # no dates, so that runs give equal bytes
_DPI = 150


def picture_format(path: PathLike) -> str:
    extension = Path(path).suffix.lower().lstrip(".")
    if extension not in _FORMATS:
        raise ValueError(f"a picture's name must end in .png, .svg or .pdf, but is {os.fspath(path)!r}")
    return extension


def new_figure(size: tuple[float, float], path: PathLike | None) -> Figure:
    """A figure for a file needs no window, and is not kept alive by pyplot."""
    if path is not None:
        picture_format(path)
        return Figure(size, layout="compressed")
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="compressed")


def current_axes() -> "Axes":
    from matplotlib import pyplot

    return pyplot.gca()


def save(figure: Figure, path: PathLike) -> None:
    kind = picture_format(path)
    with replacing(path) as stream, rc_context({"svg.hashsalt": "jostle"}):
        figure.savefig(stream, format=kind, dpi=_DPI, metadata=_FORMATS[kind])
