import numpy as np
import pytest
from matplotlib.collections import EllipseCollection
from matplotlib.colors import to_rgba

import jostle


@pytest.fixture
def result():
    return jostle.separate([(0, 0), (1, 0), (9, 2)], [2, 1, 0.01])


def test_circles_are_drawn_at_their_true_sizes(ax, result):
    ax.set_axis_off()
    jostle.plot.layout(result, ax=ax, color="black")
    ax.figure.canvas.draw()
    ink = 1 - np.asarray(ax.figure.canvas.buffer_rgba())[..., 0] / 255
    pixels = np.diff(ax.transData.transform([(0, 0), (1, 0)])[:, 0])[0]
    assert ink.sum() == pytest.approx(5 * np.pi * pixels**2, rel=0.01)


@pytest.mark.parametrize(("side", "zoom"), [(40, 1), (150, 1), (150, 5), (150, 30)])
def test_a_crowd_looks_as_it_would_drawn_circle_by_circle(ax, side, zoom):
    rng = np.random.default_rng(0)
    crowd = jostle.separate(np.mgrid[:side, :side].reshape(2, -1).T, rng.uniform(0.2, 0.5, side**2))
    circles = jostle.plot.layout(crowd, ax=ax, color=rng.choice(["red", "blue"], side**2)).collections[0]
    ax.set(xlim=(0, side / zoom), ylim=(0, side / zoom))
    pictures = []
    for kind in (type(circles), EllipseCollection):
        circles.__class__ = kind
        ax.figure.canvas.draw()
        pictures.append(np.array(ax.figure.canvas.buffer_rgba(), float))
    assert np.abs(pictures[0] - pictures[1]).mean() < 2 and pictures[0].mean() < 245


def test_every_far_circle_of_a_crowd_has_its_leader(ax):
    crowd = jostle.separate(np.zeros((1500, 2)), 1)
    lines = jostle.plot.layout(crowd, ax=ax, leaders=True).collections[1]
    assert sum((path.vertices == 0).all(axis=1).sum() for path in lines.get_paths()) == (crowd.moved > 1).sum()


def test_labels_appear_as_typed_in_the_circles_with_room(tmp_path, result):
    jostle.plot.layout(result, tmp_path / "a.svg", labels=["$1/$2", "b", "speck"])
    picture = (tmp_path / "a.svg").read_text()
    assert "<!-- $1/$2 -->" in picture and "Oblique" not in picture and "speck" not in picture


def test_a_missing_label_is_left_out(ax, result):
    jostle.plot.layout(result, ax=ax, labels=["a", np.nan, None])
    assert sorted(text.get_text() for text in ax.texts) == ["", "", "a"]


@pytest.mark.parametrize("values", [[1, 2, 3], ["one", "two", "three"]])
def test_a_masked_value_is_drawn_grey(ax, result, values):
    faces = jostle.plot.layout(result, ax=ax, color=np.ma.array(values, mask=[0, 1, 0])).collections[-1].get_facecolor()
    assert (np.ptp(faces[:, :3], axis=1) == 0).tolist() == [False, True, False]


def test_colour_is_by_name_number_or_group(ax, result):
    for color in (["red", "blue", "red"], [1.0, 5.0, 1.0], ["r", "g", "r"]):
        faces = jostle.plot.layout(result, ax=ax, color=color).collections[-1].get_facecolor()
        assert faces[0].tolist() == faces[2].tolist() != faces[1].tolist()
    assert tuple(ax.collections[0].get_facecolor()[0]) == to_rgba("red")
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["r", "g"]


@pytest.mark.parametrize(
    "within",
    [jostle.Disk((0, 0), 20), jostle.Box(-20, -np.inf, 20, 20), jostle.Polygon([(-20, -9), (20, -9), (0, 20)])],
)
def test_the_container_is_in_view(ax, result, within):
    jostle.plot.layout(result, ax=ax, within=within, leaders=True)
    assert ax.get_xlim()[0] < -20 and 20 < ax.get_ylim()[1] < 25


def test_a_vector_file_of_many_circles_stays_small(tmp_path):
    grid = np.mgrid[:160, :160].reshape(2, -1).T
    jostle.plot.layout(jostle.separate(grid, 0.4), tmp_path / "a.svg")
    assert (tmp_path / "a.svg").read_text().count("<path") < 10


def test_compare_says_what_overlapped_and_what_moved(tmp_path, result):
    figure = jostle.plot.compare(result, tmp_path / "a.png")
    assert [ax.get_title("left") for ax in figure.axes] == ["Before: 2 of 3 circles overlap", "After: 2 moved apart"]


def test_compare_leaves_a_stray_out_of_view_and_says_so(tmp_path):
    xy = np.vstack([np.random.default_rng(0).uniform(0, 50, (300, 2)), (1e6, 0)])
    after = jostle.plot.compare(jostle.separate(xy, 1), tmp_path / "a.png").axes[1]
    assert after.get_title("left").endswith("1 far out of view") and after.get_xlim()[1] < 100


def test_bad_arguments_are_named(ax, result):
    with pytest.raises(ValueError, match="labels must have one entry for each of 3"):
        jostle.plot.layout(result, ax=ax, labels=["a"])
    with pytest.raises(ValueError, match=r"\.png, \.svg or \.pdf"):
        jostle.plot.layout(result, "a.gif")


def test_radii_that_shrank_to_suit_a_period_are_compared():
    torus = jostle.Periodic(1, 1)
    figure = jostle.plot.compare(jostle.pack(1, n=9, within=torus, shrink=True), within=torus)
    assert figure.axes[0].get_title("left") == "Before: 9 of 9 circles overlap"


@pytest.mark.parametrize("draw", ["layout", "compare"])
def test_bare_centres_are_refused(draw):
    with pytest.raises(ValueError, match="layout must be a result of separate or pack"):
        getattr(jostle.plot, draw)(np.zeros((3, 2)))
