"""`Particle`: one circle of a world, for code that would rather not index arrays."""

from typing import Any

from jostle._live.arguments import write
from jostle._live.roster import Roster
from jostle._live.state import Circles
lazy from jostle._live.world import World


def _field(name: str, doc: str, *column: int) -> Any:
    index, is_vector = Circles._fields.index(name), name in ("xy", "velocity") and not column

    def read(particle: Particle) -> Any:
        roster = particle.world._roster
        array, row = roster.circles[index], particle._row_in(roster)
        return (array.item(row, 0), array.item(row, 1)) if is_vector else array.item(row, *column)

    def assign(particle: Particle, value: Any) -> None:
        roster = particle.world._roster
        write(roster.circles, name, value, (particle._row_in(roster), *column))

    return property(read, assign, doc=doc)


class Particle:
    """A view of one circle: reads and writes go to the world's arrays. Get one with `world[id]`.

    >>> from jostle import World
    >>> world = World()
    >>> ball = world[world.add((0, 0), 1)]
    >>> ball.position, ball.radius = (3, 4), 2
    >>> world.xy.tolist(), ball.position
    ([[3.0, 4.0]], (3.0, 4.0))
    """

    __slots__ = ("_last_row", "id", "world")

    def __init__(self, world: World, id: int, likely_row: int = 0) -> None:
        self.world, self.id, self._last_row = world, id, likely_row

    position = _field("xy", "The centre, as (x, y). Writing it teleports the circle.")
    x = _field("xy", "The centre's x.", 0)
    y = _field("xy", "The centre's y.", 1)
    velocity = _field("velocity", "Distance a second, as (x, y).")
    radius = _field("r", "Writing it leaves the mass alone.")
    mass = _field("mass", "The lighter circle gives way more.")
    restitution = _field("restitution", "From 0, for no bounce, to 1.")
    friction = _field("friction", "The coefficient of sliding friction.")
    pinned = _field("pinned", "Whether it stays where it is.")
    layer = _field("layer", "The bits of the layers that it is on.")
    mask = _field("mask", "The bits of the layers that it collides with.")

    @property
    def row(self) -> int:
        """Its place in the world's arrays, which falls when earlier circles are removed."""
        return self._row_in(self.world._roster)

    def _row_in(self, roster: Roster) -> int:
        row = self._last_row
        if row >= len(roster.ids) or roster.ids.item(row) != self.id:
            row = self._last_row = roster.row(self.id)
        return row

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Particle) and (other.world, other.id) == (self.world, self.id)

    def __hash__(self) -> int:
        return hash((self.world, self.id))

    def __repr__(self) -> str:
        if self.id not in self.world:
            return f"Particle(id={self.id}, removed)"
        return f"Particle(id={self.id}, position={self.position}, radius={self.radius})"
