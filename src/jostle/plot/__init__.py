"""Pictures, drawn with matplotlib: `scatter` and `swarm` hide no marker, `layout` and `compare` draw a result."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from jostle._extras import require

if TYPE_CHECKING:
    from jostle.plot._comparing import compare as compare
    from jostle.plot._drawing import layout as layout
    from jostle.plot._scattering import scatter as scatter
    from jostle.plot._swarming import swarm as swarm

# Names load on first use, so that `help(jostle)` works without matplotlib.
_HOMES = {"compare": "_comparing", "layout": "_drawing", "scatter": "_scattering", "swarm": "_swarming"}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'jostle.plot' has no attribute {name!r}")
    require("matplotlib", "plot")
    return getattr(import_module(f"jostle.plot.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
