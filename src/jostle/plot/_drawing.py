"""`layout`: circles drawn at their true sizes."""

from typing import Any

from matplotlib.axes import Axes

from jostle._containers.shapes import Within, as_container
from jostle._results import Layout, check_is_layout
from jostle.plot._colouring import colouring, one_each
from jostle.plot._labels import draw_labels
from jostle.plot._saving import PathLike, current_axes, new_figure, save
from jostle.plot._shapes import MANY, draw_circles, draw_leaders
from jostle.plot._views import bounds_of, figure_size, show_view


def layout(
    layout: Layout,
    path: PathLike | None = None,
    *,
    ax: Axes | None = None,
    color: Any = None,
    labels: Any = None,
    within: Within = None,
    leaders: bool = False,
) -> Axes:
    """Draw a result's circles at their true sizes, and return the axes.

    With `path`, the picture is saved as PNG, SVG or PDF. Without `path` or `ax`, it goes on the current axes.
    `color` is one colour, or for each circle a colour, a number or a group's name. `labels` are written in the circles
    that have room. `within` draws the container, and `leaders` a line from each moved circle to its home.

    >>> import jostle
    >>> from matplotlib.figure import Figure
    >>> ax = layout(jostle.separate([(0, 0), (1, 0)], 1), ax=Figure().add_subplot(), labels=["a", "b"])
    >>> ax.collections[0].get_offsets().round(6).tolist()
    [[-0.5, 0.0], [1.5, 0.0]]
    """
    check_is_layout(layout)
    container, colours = as_container(within), colouring(color, len(layout))
    bounds = bounds_of([layout.xy, layout.home] if leaders else [layout.xy], layout.r, container)
    if ax is None and path is not None:
        ax = new_figure(figure_size(bounds, 10 if len(layout) <= MANY else 16), path).add_subplot()
        ax.set_axis_off()
    ax = ax or current_axes()
    draw_circles(ax, layout.xy, layout.r, colours.faces)
    if leaders:
        draw_leaders(ax, layout, container)
    if labels is not None:
        draw_labels(ax, layout.xy, layout.r, one_each("labels", labels, len(layout)), colours.faces)
    show_view(ax, bounds, container)
    colours.add_key(ax)
    if path is not None:
        save(ax.figure.figure, path)
    return ax
