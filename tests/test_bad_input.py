import math

import numpy as np
import pytest
import shapely

import jostle
from jostle import Box, Disk, DoesNotFit, Periodic, Polygon

TWO = [(0, 0), (1, 0)]
SQUARE = [(0, 0), (4, 0), (4, 4), (0, 4)]


@pytest.mark.parametrize("function", [jostle.overlaps, jostle.push, jostle.separate])
@pytest.mark.parametrize(
    ("xy", "r", "options", "message"),
    [
        (TWO, [1, -2], {}, r"r must not be negative, but row 1 is -2\.0"),
        (TWO, math.nan, {}, "r must be finite, but is nan"),
        ([(0, 0), (math.nan, 3)], 1, {}, r"xy must be finite, but row 1 is \(nan, 3\.0\)"),
        ([(0, -math.inf), (0, 3)], 1, {}, r"xy must be finite, but row 0 is \(0\.0, -inf\)"),
        ([(0, 1e200)], 1, {}, r"xy must be at most 1e\+150"),
        (np.ma.masked_equal(TWO, 1), 1, {}, "xy must be finite, but row 1"),
        (TWO, [1, 1, 1], {}, r"r must be one number or 2.*\(3,\)"),
        ([(0, 0, 0)], 1, {}, r"xy must have shape \(n, 2\).*\(1, 3\)"),
        ([("a", "b")], 1, {}, "xy must hold real numbers"),
        (TWO, None, {}, "r must hold real numbers"),
        (np.broadcast_to(0.0, (10**9, 2)), 1, {}, "limit is 100,000,000"),
        (TWO, 1, {"gap": -1}, "gap must not be negative, but is -1"),
        (TWO, 1, {"within": (0, 0, 1, 1)}, "within must be a Box"),
        (TWO, 1, {"within": Periodic(3.9, 10)}, "two of the largest diameters"),
    ],
)
def test_bad_circles_are_named(function, xy, r, options, message):
    with pytest.raises(ValueError, match=message):
        function(xy, r, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mass": [1, 0]}, "mass must be positive, but row 1 is 0"),
        ({"mass": math.inf}, "mass must be finite"),
        ({"pinned": [1, 1]}, "pinned repeats row 1"),
        ({"pinned": [2]}, "pinned names row 2"),
        ({"pinned": [True]}, "one entry for each of 2"),
        ({"pinned": [0.0, 1.0]}, "boolean mask or whole row numbers"),
        ({"along": "z"}, "along must be.*'z'"),
        ({"effort": "most"}, "effort must be.*'most'"),
        ({"guess": [(0, 0)]}, "guess must have one row for each of the 2"),
        ({"progress": True}, "progress must be a function"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        jostle.separate(TWO, 1, **options)


@pytest.mark.parametrize("along", [None, "x"])
def test_circles_finer_than_their_coordinates_are_refused(along):
    with pytest.raises(ValueError, match=r"rows 1 and 2 overlap.*precision"):
        jostle.separate([(0, 0), (1e12, 0), (1e12, 0)], 1e-6, along=along)
    assert jostle.separate([(0, 0), (1e12, 0)], 1e-6, along=along).moved.tolist() == [0, 0]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Box(0, 0, 0, 1), "empty"),
        (lambda: Box(0, math.nan, 1, 1), "ymin must be finite"),
        (lambda: Disk((0, 0), 0), "radius must be positive"),
        (lambda: Disk(0, 1), "centre must be"),
        (lambda: Periodic(1, math.inf), "height must be finite"),
        (lambda: Polygon([]), "empty"),
        (lambda: Polygon([(0, 0), (1, 1), (3, 3)]), "empty"),
        (lambda: Polygon(shapely.Polygon()), "empty"),
        (lambda: Polygon(shapely.Point(0, 0)), "this is a Point"),
        (lambda: Polygon([(0, 0), (4, 4), (4, 0), (0, 4)]), "crosses itself"),
        (lambda: Polygon([(0, 0), (2, 2), (5, 5), (5, 0), (2, 2), (0, 4)]), "crosses itself"),
        (lambda: Polygon(SQUARE, [[(3, 1), (5, 1), (5, 2)]]), "crosses itself"),
        (lambda: Polygon(SQUARE, [[(6, 1), (7, 1), (7, 2)]]), "hole lies outside"),
        (lambda: jostle.pack(1, within=Box(0, 0, 9, 9)), "n must say how many"),
        (lambda: jostle.pack([1, 1], n=3, within=Box(0, 0, 9, 9)), "r must be one number or 3"),
        (lambda: jostle.pack(1, n=10**10, within=Box(0, 0, 9, 9)), "limit is"),
        (lambda: jostle.pack(1, n=3, within=Box(0, 0, 9, math.inf)), "bounded"),
        (lambda: jostle.push(TWO, 1, passes=-1), "passes must be a whole number"),
    ],
)
def test_bad_containers_and_counts_are_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize(
    ("xy", "r", "options", "message"),
    [
        (TWO, [0.1, 3], {"within": Box(0, 0, 50, 4)}, "row 1, of radius 3, is larger"),
        (TWO, [0.1, 1.3], {"within": Polygon([(0, 0), (9, 0), (9, 2), (2, 2), (2, 9), (0, 9)])}, "row 1.*is larger"),
        ([(2, 2), (1, 1)], [1.9, 0.5], {"within": Box(0, 0, 4, 4), "pinned": [0]}, "pinned circles leave no room"),
        ([(1, 2), (3, 3.5)], 1, {"within": Box(0, 0, 4, 4), "along": "x"}, r"row 1 crosses a wall at y = 3\.5"),
        (np.zeros((5000, 2)), 1, {"within": Disk((0, 0), 73)}, r"area is too large.*93\.8%"),
    ],
)
def test_an_impossible_fit_names_its_cause(xy, r, options, message):
    with pytest.raises(DoesNotFit, match=f"impossible.*{message}") as caught:
        jostle.separate(xy, r, **options)
    assert caught.value.impossible
    assert len(caught.value.layout) == len(xy)


@pytest.mark.parametrize("shrink", [False, True])
def test_shrinking_is_not_advised_where_it_cannot_help(shrink):
    with pytest.raises(DoesNotFit, match="impossible") as caught:
        jostle.separate([(2, 5), (3, 2)], 1.9, within=Box(0, 0, 4, 4), along="x", shrink=shrink)
    assert "shrink" not in str(caught.value)
    assert ("row 0 crosses a wall at y = 5" in str(caught.value)) == shrink
