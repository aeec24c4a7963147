"""`shrink` leaves the radii whole where they fit, however quickly it gives up elsewhere."""

import numpy as np
import pytest
from oracle import separated

import jostle


def test_a_few_circles_are_shrunk_only_if_they_do_not_fit_otherwise():
    fitted = 0
    for seed in range(20, 60):
        random = np.random.default_rng(seed)
        r = 10 ** random.uniform(0, 1, 10)
        side = np.sqrt(np.pi * np.sum(r**2) / 0.74)
        xy, box = random.uniform(0, side, (10, 2)), jostle.Box(0, 0, side, side)
        if separated(xy, r, within=box, shrink=True).scale == 1:
            fitted += 1
        else:
            with pytest.raises(jostle.DoesNotFit):
                jostle.separate(xy, r, within=box)
    assert fitted > 5


def lattice_with_filled_gaps(across):
    """A periodic hexagonal packing with a smaller circle in every gap, which covers 94%."""
    row, column = np.divmod(np.arange(across**2), across)
    large = np.column_stack([2 * column + row % 2, np.sqrt(3) * row])
    xy = np.concatenate([large + np.array([0, rise * 2 / np.sqrt(3)]) for rise in (-1, 0, 1)])
    r = np.repeat([2 / np.sqrt(3) - 1, 1, 2 / np.sqrt(3) - 1], across**2)
    return xy, 0.995 * r, jostle.Periodic(2 * across, np.sqrt(3) * across)


@pytest.mark.parametrize("blur", [0, 0.01, 0.3])
def test_a_packing_denser_than_any_random_one_keeps_its_radii(blur):
    xy, r, within = lattice_with_filled_gaps(12)
    xy += np.random.default_rng(0).normal(0, blur, xy.shape)
    assert separated(xy, r, within=within, shrink=True).scale == 1


def test_a_guess_of_such_a_packing_keeps_its_radii():
    guess, r, within = lattice_with_filled_gaps(12)
    xy = guess + np.random.default_rng(0).normal(0, 1, guess.shape)
    assert separated(xy, r, within=within, shrink=True, guess=guess).scale == 1
