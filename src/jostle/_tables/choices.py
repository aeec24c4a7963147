"""What the user said about a table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Choices:
    """The command line's options of the same names."""

    x: str | None = None
    y: str | None = None
    lon: str | None = None
    lat: str | None = None
    latlon: str | None = None
    r: str | None = None
    size: str | None = None
    mass: str | None = None
    pinned: str | None = None
    by: str | None = None
    radius: float | None = None
    max_radius: float | None = None
    crs: str | None = None
    decimal: str | None = None
    optional_axes: str = ""
    """The axes that need no column, and start at zero without one."""
    placeless: bool = False
    """Whether only the radii matter, so that every row is a circle at the origin."""
    as_written: bool = False
    """Whether, in a result of jostle's, the radius used comes before the table's own."""
    can_name_columns: bool = True
    """Whether the command has the options that a message would advise."""

    @property
    def plain(self) -> bool:
        """Whether to take positions as plain numbers, whatever their columns are called."""
        return (self.crs or "").lower() == "none"

    def column_names(self) -> list[str]:
        named = (self.x, self.y, self.lon, self.lat, self.latlon, self.r, self.size, self.mass, self.pinned, self.by)
        return [name for name in named if name]
