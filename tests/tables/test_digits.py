import numpy as np

from jostle._tables.digits import rounded, uncertainty


def test_rounded_numbers_have_fifteen_digits():
    rng = np.random.default_rng(0)
    values = np.append(rng.normal(size=5000) * 10.0 ** rng.integers(-3, 12, 5000), [0, 1, -1000])
    short = rounded(values)
    assert short.tolist() == [float(f"{value:.15g}") for value in short]
    assert not uncertainty(short).any()
    assert (np.abs(short - values) <= uncertainty(values)).all()
    assert (uncertainty(values) <= 1e-14 * np.abs(values)).all()
