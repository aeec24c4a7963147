"""`Particle`: one circle of a world, for code that would rather not index arrays."""

from typing import Any

from jostle._live.arguments import write
lazy from jostle._live.world import World


def _field(array: str, doc: str, *column: int) -> Any:
    def read(particle: Particle) -> Any:
        value = getattr(particle.world, array)[particle.row, *column].tolist()
        return tuple(value) if isinstance(value, list) else value

    def assign(particle: Particle, value: Any) -> None:
        write(particle.world._roster.circles, array, value, (particle.row, *column))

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

    __slots__ = ("id", "world")

    def __init__(self, world: World, id: int) -> None:
        self.world, self.id = world, id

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
        return self.world._roster.row(self.id)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Particle) and (other.world, other.id) == (self.world, self.id)

    def __hash__(self) -> int:
        return hash((self.world, self.id))

    def __repr__(self) -> str:
        if self.id not in self.world:
            return f"Particle(id={self.id}, removed)"
        return f"Particle(id={self.id}, position={self.position}, radius={self.radius})"
