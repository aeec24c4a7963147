import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.colors import to_rgba

import jostle

RNG = np.random.default_rng(0)
DATA = {
    "value": RNG.normal(10, 2, 300).round(1),
    "kind": RNG.choice(["b", "a", "c"], 300).tolist(),
    "sex": RNG.choice(["f", "m"], 300).tolist(),
    "width": RNG.uniform(2, 6, 300),
}


def drawn(ax):
    ax.figure.canvas.draw()
    return np.asarray(ax.collections[0].get_offsets())


def ticks(axis):
    return [label.get_text() for label in axis.get_ticklabels()]


def groups(ax):
    """Each group's name and its values."""
    places = drawn(ax)
    return {name: sorted(places[places[:, 0].round() == at, 1]) for at, name in enumerate(ticks(ax.xaxis))}


FRAME = pd.DataFrame(DATA)
HIGH = FRAME[FRAME.value > 10]


@pytest.mark.parametrize(
    ("arguments", "rows"),
    [
        ({"x": FRAME.kind, "y": FRAME.value.sort_values()}, FRAME),
        ({"data": FRAME.sample(frac=1, random_state=0), "x": "kind", "y": FRAME.value}, FRAME),
        ({"x": FRAME.kind, "y": HIGH.value}, HIGH),
        ({"data": HIGH, "x": FRAME.kind, "y": "value"}, HIGH),
        ({"data": FRAME.set_index(["kind", "sex"]), "x": "kind", "y": "value"}, FRAME),
        ({"data": pd.concat({"a": FRAME}, axis=1), "x": ("a", "kind"), "y": ("a", "value")}, FRAME),
        ({"x": DATA["kind"], "y": np.ma.masked_less_equal(DATA["value"], 10)}, HIGH),
        ({"data": [part.value.rename(name) for name, part in FRAME.groupby("kind")]}, FRAME),
    ],
)
def test_each_value_stays_in_its_own_group(ax, arguments, rows):
    jostle.plot.swarm(**arguments, s=3, ax=ax)
    assert groups(ax) == {name: sorted(part.value) for name, part in rows.groupby("kind")}


@pytest.mark.parametrize(("labels", "cause"), [(range(len(HIGH)), "differ"), ([0] * len(HIGH), "repeat")])
def test_a_series_with_other_labels_is_refused(ax, labels, cause):
    with pytest.raises(ValueError, match=f"y is a series whose row labels {cause}.*to_numpy"):
        jostle.plot.swarm(HIGH, x="kind", y=HIGH.value.set_axis(labels), ax=ax)


@pytest.mark.parametrize(("x", "order"), [([4, 30], ["30", "4"]), (pd.date_range("2020", periods=2), None)])
def test_groups_go_by_their_text(ax, x, order):
    jostle.plot.swarm(x=x, y=[1.0, 2.0], order=order, ax=ax)
    assert groups(ax) == dict(zip(order[::-1] if order else ["2020-01-01", "2020-01-02"], [[1], [2]], strict=True))


def test_columns_may_be_named_by_numbers(ax):
    jostle.plot.swarm(pd.DataFrame({0: DATA["kind"], 2020: DATA["value"]}), x=0, y=2020, hue=0, ax=ax)
    assert np.array_equal(drawn(ax)[:, 1], DATA["value"])
    assert (ax.get_xlabel(), ax.get_ylabel(), ticks(ax.xaxis)) == ("0", "2020", list(dict.fromkeys(DATA["kind"])))


@pytest.mark.parametrize("table", [dict, pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("across", [0, 1])
def test_values_stay_exact_in_their_lanes(ax, clearance, table, across):
    x, y = ("value", "kind") if across else ("kind", "value")
    jostle.plot.swarm(table(DATA), x=x, y=y, size="width", order=["a", "b", "c"], ax=ax)
    assert clearance(ax) >= 0
    assert np.array_equal(drawn(ax)[:, 1 - across], DATA["value"])
    assert drawn(ax)[:, across].round().tolist() == ["abc".index(kind) for kind in DATA["kind"]]
    assert ticks(ax.yaxis if across else ax.xaxis) == ["a", "b", "c"] and (ax.get_xlabel(), ax.get_ylabel()) == (x, y)


def test_dodge_gives_each_hue_its_side(ax, clearance):
    palette = {"f": "red", "m": "blue"}
    jostle.plot.swarm(DATA, x="kind", y="value", hue="sex", hue_order=["f", "m"], dodge=True, palette=palette, ax=ax)
    side = drawn(ax)[:, 0] - drawn(ax)[:, 0].round()
    assert clearance(ax) >= 0 and np.array_equal(side > 0, np.array(DATA["sex"]) == "m")
    assert np.array_equal(ax.collections[0].get_facecolor(), [to_rgba(palette[sex]) for sex in DATA["sex"]])
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["f", "m"]


def test_a_full_lane_shrinks_all_markers_and_hides_none(ax, clearance):
    jostle.plot.swarm(x=["full"] * 200 + ["roomy"], y=[1.0] * 201, size=8, ax=ax)
    assert clearance(ax) >= 0 and np.abs(drawn(ax)[:200, 0]).max() < 0.5
    lane = ax.bbox.width / 2 * 72 / 100
    assert np.sqrt(ax.collections[0].get_sizes()) == pytest.approx(lane / 200, rel=0.06)


@pytest.mark.parametrize("seed", range(12))
def test_random_swarms_shrink_only_to_fill_their_lane(ax, clearance, seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(50, 1200)
    values, sizes = rng.lognormal(0, 0.5, count).round(seed % 3), rng.uniform(5 - seed % 2 * 4, 5, count)
    jostle.plot.swarm(x=rng.integers(0, 1 + seed % 4, count), y=values, size=sizes, ax=ax)
    assert clearance(ax) >= 0
    farthest = np.abs(drawn(ax)[:, 0] - drawn(ax)[:, 0].round()).max()
    assert farthest < 0.48
    assert farthest > 0.3 or np.allclose(ax.collections[0].get_sizes(), sizes**2)


def test_a_zoom_or_a_log_scale_redoes_the_layout(ax, clearance):
    jostle.plot.swarm(y=DATA["value"], ax=ax)
    wide = np.ptp(drawn(ax)[:, 0])
    ax.set(yscale="log", ylim=(0.1, 1000))
    assert clearance(ax) >= 0 and np.ptp(drawn(ax)[:, 0]) > wide
    assert np.array_equal(drawn(ax)[:, 1], DATA["value"])


def test_categories_follow_a_categorical_and_skip_what_is_missing(ax):
    kinds = pd.Categorical(["$x^$", None, "z", "z"], ["z", "unused", "$x^$"])
    jostle.plot.swarm(pd.DataFrame({"k": kinds, "v": pd.array([1, 2, 3, None], "Int64")}), x="k", y="v", ax=ax)
    assert drawn(ax)[:2].tolist() == [[2, 1], [0, 3]]
    assert ticks(ax.xaxis) == ["z", "unused", r"\$x^\$"]


def test_a_swarm_joins_the_categories_already_on_the_axes(ax):
    ax.bar(["a", "b", "c"], [1, 2, 3])
    jostle.plot.swarm(x=["c", "a", "d", "a"], y=[1, 2, 3, np.nan], size=[3, 3, 3, np.nan], ax=ax)
    assert drawn(ax)[:3, 0].tolist() == [2, 0, 3] and ticks(ax.xaxis) == ["a", "b", "c", "d"]


def test_wide_data_has_one_swarm_for_each_numeric_column(ax):
    jostle.plot.swarm(pd.DataFrame({"a": [1, 2], "name": ["p", "q"], "b": [3, 4]}), ax=ax)
    assert drawn(ax).tolist() == [[0, 1], [0, 2], [1, 3], [1, 4]] and ticks(ax.xaxis) == ["a", "b"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": "weight"}, "y='weight' is not a column; there are 'value', 'kind'"),
        ({"x": "kind", "y": "sex"}, "must be a sequence of numbers"),
        ({"y": "value", "hue": [1, 2]}, "hue must have one entry for each of 300"),
        ({"y": "value", "size": -1}, "size must not be negative"),
        ({"y": "value", "hue": "sex", "palette": {"f": "red"}}, "no colour for 'm'"),
    ],
)
def test_bad_arguments_are_named(ax, arguments, message):
    with pytest.raises(ValueError, match=message):
        jostle.plot.swarm(DATA, ax=ax, **arguments)


def test_curved_lanes_are_refused(ax):
    with pytest.raises(ValueError, match="these are polar"):
        jostle.plot.swarm(y=[1, 1, 2], ax=ax.figure.add_subplot(projection="polar"))
