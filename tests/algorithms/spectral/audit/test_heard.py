import numpy as np

from algorithms.spectral.audit.heard import fit_rows


def test_rows_are_exact_where_all_are_heard_and_own_up_to_noise_elsewhere():
    rng = np.random.default_rng(0)
    rows = rng.random((6, 6)) * (1 - np.eye(6))
    values = rng.normal(size=(200, 6))
    sums = values @ rows.T - values * rows.sum(axis=1)
    sums[:, 5] += rng.normal(size=200)
    fit = fit_rows(values, sums)
    np.testing.assert_allclose(fit.rows[:5], rows[:5], atol=1e-9)
    assert fit.variance[:5].max() < 1e-20
    assert 1e-4 < (fit.rows[5, 0] - rows[5, 0]) ** 2 / fit.variance[5] < 9


def test_too_few_equations_earn_no_trust():
    values = np.random.default_rng(0).normal(size=(3, 6))
    assert np.isinf(fit_rows(values, values).variance).all()
