"""What `separate` and `pack` return or raise."""

from dataclasses import dataclass

from jostle._types import Floats


@dataclass(frozen=True, eq=False)
class Layout:
    """Circles with no overlap, in the input's row order."""

    xy: Floats
    """(n, 2) centres."""
    r: Floats
    """(n,) radii: the input's, times `scale`."""
    moved: Floats
    """(n,) each circle's distance from its home."""
    scale: float
    """What `shrink=True` multiplied the radii by, and otherwise 1."""
    home: Floats
    """(n, 2) where the circles started."""

    def __len__(self) -> int:
        return len(self.r)


def check_is_layout(layout: object) -> None:
    if not isinstance(layout, Layout):
        raise ValueError(f"layout must be a result of separate or pack, but is a {type(layout).__name__}")


class DoesNotFit(ValueError):
    """The circles cannot fit, or no fit was found.

    `layout` is the closest attempt, in which circles overlap. `impossible` is true when no fit can exist.
    """

    def __init__(self, message: str, layout: Layout, impossible: bool) -> None:
        super().__init__(message, layout, impossible)  # all in args, so that the error pickles
        self.layout = layout
        self.impossible = impossible

    def __str__(self) -> str:
        return str(self.args[0])
