import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import jostle

RNG = np.random.default_rng(0)
X, Y, SIZES = RNG.lognormal(0, 0.4, 200), RNG.normal(500, 50, 200), RNG.uniform(10, 90, 200)


def test_the_layout_is_in_pixels_and_is_redone_on_zoom_resize_and_save():
    figure = Figure((4, 4), dpi=100)
    ax = figure.add_axes((0, 0, 1, 1), xlim=(0, 1), ylim=(0, 1000))
    markers = jostle.plot.scatter([0.5, 0.5], [500, 525], s=(20 * 72 / 100) ** 2, ax=ax)

    def drawn(**options):
        figure.savefig(io.BytesIO(), **options)
        assert markers.get_offsets()[:, 0].tolist() == [0.5, 0.5]
        return markers.get_offsets()[:, 1].tolist()

    assert drawn() == pytest.approx([487.5, 537.5])
    assert drawn(dpi=333) == drawn(format="svg") == drawn(format="pdf") == pytest.approx([487.5, 537.5])
    figure.set_size_inches(4, 2)
    assert drawn() == pytest.approx([462.5, 562.5])
    ax.set_ylim(450, 550)
    assert drawn() == [500, 525]


@pytest.mark.parametrize("axes", ["linear", "log", "dates", "inverted", "tight", "edges"])
def test_no_marker_hides_another(ax, clearance, axes):
    x = np.datetime64("2020-01-01") + (X * 100).astype("timedelta64[D]") if axes == "dates" else X
    jostle.plot.scatter(x, Y, s=SIZES, ax=ax, **({"edgecolors": "k", "linewidths": 2} if axes == "edges" else {}))
    ax.set(xscale="log") if axes == "log" else ax.invert_yaxis() if axes == "inverted" else None
    ax.figure.set_layout_engine("tight" if axes == "tight" else None)
    assert 0 <= clearance(ax) < 0.5


def test_the_pixels_show_every_marker_whole(ax):
    ax.set(xlim=(-1, 1), ylim=(-1, 1))
    ax.set_axis_off()
    jostle.plot.scatter(np.zeros(40), np.zeros(40), s=15**2, c="black", ax=ax)
    ax.figure.canvas.draw()
    ink = 1 - np.asarray(ax.figure.canvas.buffer_rgba())[..., 0] / 255
    assert ink.sum() == pytest.approx(40 * np.pi * (7.5 * 100 / 72) ** 2, rel=0.02)


def test_scatters_on_one_axes_avoid_each_other(ax, clearance):
    for name in "ab":
        jostle.plot.scatter(pd.Series(X), pl.Series(Y), ax=ax, label=name, gap=1)
    ax.legend()
    assert clearance(ax) >= 100 / 72


def test_overfull_axes_shrink_the_markers_and_keep_them_in_view(ax, clearance):
    markers = jostle.plot.scatter(X, Y, s=40**2, ax=ax)
    assert clearance(ax) >= 0
    assert all(ax.bbox.contains(*point) for point in ax.transData.transform(markers.get_offsets()))
    assert 10**2 < markers.get_sizes()[0] < 40**2
    ax.figure.set_size_inches(25, 25)
    assert clearance(ax) >= 0 and markers.get_sizes()[0] == 40**2


def test_polar_axes_keep_markers_inside_their_rim():
    ax = Figure().add_subplot(projection="polar")
    markers = jostle.plot.scatter([0.8] * 60, [0.99] * 60, s=100, ax=ax)
    ax.set_ylim(0, 1)
    ax.figure.draw_without_rendering()
    assert 0.9 < markers.get_offsets()[:, 1].max() < 0.98


@pytest.mark.parametrize("projection", ["aitoff", "hammer", "lambert", "mollweide", "polar"])
def test_curved_axes_show_every_marker_whole(projection):
    canvas = FigureCanvasAgg(Figure(dpi=144))
    ax, random = canvas.figure.add_subplot(projection=projection), np.random.default_rng(0)
    longitude, latitude = np.repeat(random.uniform((-3, -1.3), (3, 1.3), (20, 2)), 10, axis=0).T
    markers = jostle.plot.scatter(longitude, 10**latitude if projection == "polar" else latitude, s=36, c="k", ax=ax)
    if projection == "polar":
        ax.set_rscale("log")
    ax.set_axis_off()
    canvas.draw()
    ink = np.sum(1 - np.asarray(canvas.buffer_rgba())[..., 0] / 255)
    assert ink == pytest.approx(200 * np.pi * 6**2, rel=0.02)
    assert np.isfinite(np.ma.filled(markers.get_offsets(), np.nan)).all()


@pytest.mark.parametrize("shape", [{}, {"thetamax": 90}, {"rorigin": -1}])
def test_polar_axes_neither_lose_a_marker_nor_draw_in_one_from_beyond(shape):
    ax = Figure().add_subplot(projection="polar")
    markers = jostle.plot.scatter([0.8] + [0.02, 1.5] * 40, [1.2] + [0.99, 0.01] * 40, s=100, ax=ax)
    ax.set(ylim=(0, 1), **shape)
    ax.figure.draw_without_rendering()
    assert markers.get_offsets()[0].tolist() == [0.8, 1.2]
    angle, radius = markers.get_offsets()[1:].T
    assert (radius >= 0).all() and (radius < 1).all() and (angle <= np.radians(shape.get("thetamax", 360))).all()


def test_values_that_cannot_be_shown_are_left_out(ax, clearance):
    ax.set_yscale("log")
    jostle.plot.scatter([1, 1, np.nan, 1], [5, 5, 5, -1], ax=ax)
    assert clearance(ax) >= 0


def test_new_offsets_and_sizes_are_laid_out_too(ax, clearance):
    markers = jostle.plot.scatter([0, 9], [0, 9], ax=ax)
    ax.figure.canvas.draw()
    markers.set_offsets([(5, 5)] * 3)
    markers.set_sizes([400])
    assert 0 <= clearance(ax) < 1
    assert np.allclose(markers.get_offsets().mean(axis=0), 5, atol=0.2) and markers.get_sizes().tolist() == [400]


def test_leaders_run_from_the_true_positions(ax):
    markers = jostle.plot.scatter([5, 5, 0, 9], [5, 5, 0, 9], s=400, leaders={"color": "red"}, ax=ax)
    ax.figure.canvas.draw()
    to_data = markers.leaders.get_transform() - ax.transData
    lines = np.array([to_data.transform(line) for line in markers.leaders.get_segments()])
    assert np.allclose(lines[:, 0], [(5, 5)] * 2) and np.allclose(lines[:, 1], markers.get_offsets()[:2])


def test_a_drawn_figure_is_at_rest_and_pickles(ax):
    markers = jostle.plot.scatter(X, Y, ax=ax, leaders=True)
    ax.figure.canvas.draw()
    assert not ax.figure.stale
    copy = pickle.loads(pickle.dumps(ax.figure))
    copy.savefig(io.BytesIO())
    assert np.allclose(copy.axes[0].collections[0].get_offsets(), markers.get_offsets())
