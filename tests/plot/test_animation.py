import numpy as np
import pytest

import jostle

RNG = np.random.default_rng(0)
XY, DRIFT, SIZES = RNG.normal(size=(200, 2)), RNG.normal(0, 0.004, (200, 2)), RNG.uniform(15, 40, 200)


@pytest.fixture(params=["scatter", "swarm"])
def markers(request, ax):
    ax.set(xlim=(-4, 4), ylim=(-4, 4))
    if request.param == "scatter":
        return jostle.plot.scatter(*XY.T, s=8 * SIZES, ax=ax)
    return jostle.plot.swarm(y=XY[:, 1], size=np.sqrt(SIZES), ax=ax).collections[0]


def in_radii(markers):
    markers.figure.canvas.draw()
    return markers.axes.transData.transform(markers.get_offsets()) * 0.72 / (np.sqrt(markers.get_sizes()).mean() / 2)


@pytest.mark.parametrize("change", ["offsets", "sizes"])
def test_an_animation_does_not_flicker(markers, clearance, change):
    homes, sizes = np.array(markers.get_offsets()), markers.get_sizes()
    frames = [in_radii(markers)]
    for frame in range(1, 10):
        if change == "offsets":
            markers.set_offsets(homes + frame * DRIFT * (0, 1))
        else:
            markers.set_sizes(sizes * (1 + frame * DRIFT[:, 0]))
        assert clearance(markers.axes) >= 0
        frames.append(in_radii(markers))
    assert np.linalg.norm(np.diff(frames, axis=0), axis=2).mean() < (0.3 if change == "offsets" else 0.03)


def test_other_views_and_other_data_leave_no_trace(markers):
    homes, first = np.array(markers.get_offsets()), in_radii(markers)
    markers.axes.set_ylim(-3.9, 3.9)
    assert not np.allclose(in_radii(markers), first)
    markers.axes.set_ylim(-4, 4)
    assert np.array_equal(in_radii(markers), first)
    markers.set_offsets(homes[::-1])
    assert not np.allclose(in_radii(markers), first)
    markers.set_offsets(homes)
    assert np.array_equal(in_radii(markers), first)
