import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import jostle


def test_a_networkx_layout_comes_back_with_no_overlap():
    graph = nx.les_miserables_graph()
    pos, r = nx.spring_layout(graph, seed=0), {node: 0.02 * degree**0.5 for node, degree in graph.degree}
    apart = jostle.graph.separate(pos, r, pinned=["Valjean"])
    assert list(apart) == list(pos) and apart["Valjean"] == tuple(pos["Valjean"])
    assert all(np.hypot(*np.subtract(apart[a], apart[b])) >= r[a] + r[b] for a in pos for b in pos if a != b)


def test_numbers_in_pinned_are_nodes_and_not_rows():
    apart = jostle.graph.separate({1: (0, 0), 0: (1, 0)}, 1, pinned={0})
    assert apart[0] == (1, 0) and apart[1] == pytest.approx((-1, 0))


@pytest.mark.parametrize(
    "pinned",
    [
        2,
        [False, False, True],
        np.arange(3) == 2,
        {0: False, 1: False, 2: True}.values(),
        {2: True, 0: False},
        pd.Series([True, False, False], [2, 1, 0]),
    ],
)
def test_booleans_in_pinned_are_not_the_nodes_0_and_1(pinned):
    pos = {0: (0, 0), 1: (1, 0), 2: (2, 0)}
    apart = jostle.graph.separate(pos, 1, pinned=pinned)
    assert [node for node in pos if apart[node] == pos[node]] == [2]


def test_radii_and_masses_go_by_node():
    pos = {(0, 0): (0, 0), (0, 1): (1, 0)}
    apart = jostle.graph.separate(pos, {(0, 1): 1.5, (0, 0): 0.5, "spare": 9}, mass={(0, 1): 1, (0, 0): 3})
    assert [x for x, _ in apart.values()] == pytest.approx([-0.25, 1.75])
    by_label = jostle.graph.separate({"a": (0, 0), "b": (1, 0)}, pd.Series({"b": 3, "a": 1}))
    assert by_label["a"][0] == pytest.approx(-2.7)


def test_no_nodes_are_fine():
    assert jostle.graph.separate({}, 1) == {}


@pytest.mark.parametrize(
    ("pos", "r", "pinned", "message"),
    [
        ({"a": (0, 0), "b": (0, 0)}, {"a": 1}, None, "r has no entry for node 'b'"),
        ({"a": (0, 0), "b": (0, 0)}, {"a": 1, "b": -1}, None, "r must not be negative, but node 'b' is -1"),
        ({"a": (0, 0), "b": (np.nan, 0)}, 1, None, "pos must be finite, but node 'b'"),
        ({"a": (0, 0)}, 1, ["c"], "pinned names node 'c'"),
        (dict.fromkeys(range(3), (0, 0)), 1, [0, 0, 1], "if it is a 0/1 mask, pass it as booleans"),
        (nx.path_graph(2), 1, None, "pos must map nodes"),
    ],
)
def test_errors_name_the_node(pos, r, pinned, message):
    with pytest.raises(ValueError, match=message):
        jostle.graph.separate(pos, r, pinned=pinned)


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame])
def test_data_frame_columns_work_as_arrays(table):
    frame = table({"x": [0, 1], "y": [0.0, 0.0], "r": [1, 1], "stay": [True, False]})
    layout = jostle.separate(frame[["x", "y"]], frame["r"], mass=frame["r"], pinned=frame["stay"])
    assert np.allclose(layout.xy, [(0, 0), (2, 0)])
