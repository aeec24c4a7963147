"""Find overlapping circles, push them apart, and do it live."""

# Names load on first use, so that `jostle --help` does not wait for Numba.
lazy from jostle import geo as geo
lazy from jostle import graph as graph
lazy from jostle import plot as plot
lazy from jostle._containers.shapes import Box, Disk, Periodic, Polygon
lazy from jostle._layout.packing import pack
lazy from jostle._layout.pushing import push
lazy from jostle._layout.separating import separate
lazy from jostle._live.particle import Particle
lazy from jostle._live.world import World
lazy from jostle._neighbours.overlapping import Overlaps, overlaps
lazy from jostle._results import DoesNotFit, Layout

__version__ = "0.1.0"

__all__ = [
    "Box",
    "Disk",
    "DoesNotFit",
    "Layout",
    "Overlaps",
    "Particle",
    "Periodic",
    "Polygon",
    "World",
    "overlaps",
    "pack",
    "push",
    "separate",
]
