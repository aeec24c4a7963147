"""Slow, obvious answers that share no code with jostle."""

import numpy as np
import shapely

import jostle


def offsets(a, b, within=None):
    """From each of `a` to each of `b`, to the nearest image."""
    if not isinstance(within, jostle.Periodic):
        return b - a
    period = np.array([within.width, within.height])
    apart = b % period - a % period
    return apart - period * np.round(apart / period)


def overlapping_pairs(xy, r, gap=0.0, within=None):
    xy, r = np.asarray(xy, float).reshape(-1, 2), np.broadcast_to(np.asarray(r, float), len(xy))
    apart = offsets(xy[:, None], xy[None], within)
    return np.argwhere(np.triu(np.hypot(apart[..., 0], apart[..., 1]) < r[:, None] + r[None] + gap, 1))


def clearance(xy, within):
    """Each centre's distance from the nearest wall, negative outside."""
    x, y = xy.T
    if within is None or isinstance(within, jostle.Periodic):
        return np.full(len(xy), np.inf)
    if isinstance(within, jostle.Box):
        return np.min([x - within.xmin, within.xmax - x, y - within.ymin, within.ymax - y], axis=0)
    if isinstance(within, jostle.Disk):
        return within.radius - np.hypot(x - within.centre[0], y - within.centre[1])
    if isinstance(within, jostle.Polygon):
        within = shapely.build_area(
            shapely.MultiLineString([[*ring, ring[0]] for ring in within.shells + within.holes])
        )
    return shapely.distance(within.boundary, shapely.points(xy)) * np.where(shapely.intersects_xy(within, x, y), 1, -1)


def check_layout(layout, xy, r, *, pinned=None, gap=0.0, within=None, along=None, shrink=False, **_):
    """Assert what `separate` promises of any one result."""
    home = np.asarray(xy, float).reshape(-1, 2)
    free = np.ones(len(home), bool)
    free[[] if pinned is None else pinned] = False
    assert 0 < layout.scale <= 1 if shrink else layout.scale == 1
    assert np.array_equal(layout.r, np.broadcast_to(np.asarray(r, float), len(home)) * layout.scale)
    assert np.isfinite(layout.xy).all()
    r = layout.r

    pairs = overlapping_pairs(layout.xy, r, gap, within)
    assert not free[pairs].any(), f"{len(pairs)} pairs overlap"
    rounding = 4 * np.spacing(np.abs(layout.xy).max(axis=1, initial=0))
    assert (clearance(layout.xy, within) >= r * (1 - 1e-9) - rounding)[free].all(), "a circle is outside"
    if isinstance(within, jostle.Periodic):
        period = within.width, within.height
        assert ((layout.xy >= 0) & (layout.xy < period)).all()
        home = home % period % period

    assert np.array_equal(layout.xy[~free], home[~free])
    if along is not None:
        assert np.array_equal(layout.xy[:, "yx".index(along)], home[:, "yx".index(along)])
    np.testing.assert_allclose(layout.moved, np.hypot(*offsets(home, layout.xy, within).T), rtol=1e-9, atol=0)

    apart = offsets(home[:, None], layout.xy[None], within)
    blocked = np.hypot(apart[..., 0], apart[..., 1]) < r[:, None] + r[None] + gap
    np.fill_diagonal(blocked, False)
    could_go_home = ~blocked.any(axis=1) & (clearance(home, within) >= r + rounding)
    assert np.array_equal(layout.xy[could_go_home], home[could_go_home]), "a circle is away from a free home"


def separated(xy, r, **options):
    """`jostle.separate`, checked."""
    layout = jostle.separate(xy, r, **options)
    check_layout(layout, xy, r, **options)
    return layout


def cost(layout, mass=1):
    return float(np.sum(mass * layout.moved**2))
