"""Where pictures go: to axes, or to a file."""

import os
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
lazy from matplotlib import pyplot
lazy from matplotlib.axes import Axes

from jostle._atomic import replacing

type PathLike = str | os.PathLike[str]

_FORMATS: dict[str, dict[str, Any]] = {
    "png": {"pil_kwargs": {"compress_level": 3}},  # twice as quick as the default, and hardly larger
    "svg": {"metadata": {"Date": None}},  # no dates, so that runs give equal bytes
    "pdf": {"metadata": {"CreationDate": None}},
}
_DPI = 150
_OWN = "jostle"  # the label of a figure that was made only to be saved


def picture_format(path: PathLike) -> str:
    extension = Path(path).suffix.lower().lstrip(".")
    if extension not in _FORMATS:
        raise ValueError(f"a picture's name must end in .png, .svg or .pdf, but is {os.fspath(path)!r}")
    return extension


def new_figure(size: tuple[float, float], path: PathLike | None) -> Figure:
    """A figure for a file needs no window, and is not kept alive by pyplot."""
    if path is not None:
        picture_format(path)
        return Figure(size, layout="compressed", label=_OWN)
    return pyplot.figure(figsize=size, layout="compressed")


def current_axes() -> Axes:
    return pyplot.gca()


def save(figure: Figure, path: PathLike) -> None:
    kind = picture_format(path)
    if figure.get_label() == _OWN and (engine := figure.get_layout_engine()):
        engine.execute(figure)  # here, since savefig would draw every circle twice to do it
        figure.set_layout_engine(None)
    with replacing(path) as stream, rc_context({"svg.hashsalt": "jostle"}):
        figure.savefig(stream, format=kind, dpi=_DPI, **_FORMATS[kind])
