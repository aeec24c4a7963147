"""Node layouts with no overlap, in the `{node: (x, y)}` form that networkx uses."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

import jostle
from jostle._naming import with_row_names
from jostle._types import Point


def _in_order(name: str, values: Any, nodes: Collection[Any]) -> Any:
    """A mapping's values in the nodes' order. One number, or a sequence in that order, passes through."""
    if not hasattr(values, "keys"):
        return values
    values = values if isinstance(values, dict) else dict(values)
    try:
        return [values[node] for node in nodes]
    except KeyError as error:
        raise ValueError(f"{name} has no entry for node {error.args[0]!r}") from None


def _pinned_mask(pinned: Any, pos: Mapping[Any, Any]) -> ArrayLike:
    if isinstance(pinned, Mapping):
        listed = [node for node, is_pinned in pinned.items() if is_pinned]
    else:
        listed = list(pinned) if isinstance(pinned, Iterable) and not isinstance(pinned, str) else [pinned]
        if listed and all(isinstance(flag, (bool, np.bool_)) for flag in listed):  # else taken for the nodes 0 and 1
            return _in_order("pinned", pinned, pos) if hasattr(pinned, "keys") else listed
    names = set(listed)
    if len(names) < len(listed) == len(pos) and names <= {0, 1}:
        raise ValueError("pinned repeats a node; if it is a 0/1 mask, pass it as booleans")
    if unknown := [node for node in names if node not in pos]:
        raise ValueError(f"pinned names node {unknown[0]!r}, which is not in pos")
    return np.fromiter((node in names for node in pos), np.bool_, len(pos))


def separate[Node: Hashable](
    pos: Mapping[Node, Any],
    r: float | Mapping[Node, float] | ArrayLike,
    *,
    mass: float | Mapping[Node, float] | ArrayLike | None = None,
    pinned: Iterable[Node] | Iterable[bool] | None = None,
    gap: float = 0,
    within: Any = None,
    along: Literal["x", "y"] | None = None,
    effort: Literal["fast", "best"] = "fast",
) -> dict[Node, Point]:
    """Move nodes as little as possible until none overlap, and return their new positions.

    `r` and `mass` are one number or a mapping from nodes, with `r` in the units of `pos`. `pinned` lists the nodes
    that must stay, or has a boolean for each node. The other arguments are those of `jostle.separate`.

    >>> apart = separate({"a": (0, 0), "b": (1, 0)}, {"a": 1, "b": 2}, pinned=["a"])
    >>> apart["a"], round(apart["b"][0], 6)
    ((0.0, 0.0), 3.0)
    """
    if not isinstance(pos, Mapping) or any(isinstance(place, Mapping) for place in list(pos.values())[:1]):
        raise ValueError(f"pos must map nodes to (x, y), as networkx's layouts do, but is a {type(pos).__name__}")
    try:
        layout = jostle.separate(
            list(pos.values()),
            _in_order("r", r, pos),
            mass=_in_order("mass", mass, pos),
            pinned=None if pinned is None else _pinned_mask(pinned, pos),
            gap=gap,
            within=within,
            along=along,
            effort=effort,
        )
    except ValueError as error:
        raise with_row_names(error, "node", list(pos), {"xy": "pos"}) from None
    return dict(zip(pos, zip(*layout.xy.T.tolist(), strict=True), strict=True))
