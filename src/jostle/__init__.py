"""Find overlapping circles, push them apart, and do it live."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jostle import geo as geo
    from jostle import graph as graph
    from jostle import plot as plot
    from jostle._containers.shapes import Box as Box
    from jostle._containers.shapes import Disk as Disk
    from jostle._containers.shapes import Periodic as Periodic
    from jostle._containers.shapes import Polygon as Polygon
    from jostle._layout.packing import pack as pack
    from jostle._layout.pushing import push as push
    from jostle._layout.separating import separate as separate
    from jostle._live.particle import Particle as Particle
    from jostle._live.world import World as World
    from jostle._neighbours.overlapping import Overlaps as Overlaps
    from jostle._neighbours.overlapping import overlaps as overlaps
    from jostle._results import DoesNotFit as DoesNotFit
    from jostle._results import Layout as Layout

__version__ = "0.1.0"

# Names load on first use, so that `jostle --help` does not wait for Numba.
_HOMES = {
    "Box": "_containers.shapes",
    "Disk": "_containers.shapes",
    "DoesNotFit": "_results",
    "Layout": "_results",
    "Overlaps": "_neighbours.overlapping",
    "Particle": "_live.particle",
    "Periodic": "_containers.shapes",
    "Polygon": "_containers.shapes",
    "World": "_live.world",
    "overlaps": "_neighbours.overlapping",
    "pack": "_layout.packing",
    "push": "_layout.pushing",
    "separate": "_layout.separating",
}
_SUBMODULES = ("geo", "graph", "plot")

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"jostle.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'jostle' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"jostle.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*_HOMES, *_SUBMODULES, "__version__"]
