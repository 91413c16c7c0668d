from fractions import Fraction

import numpy as np
import pytest
import statsmodels.api as sm

from workings import WorkingsError, gaussian_regression, minimize

OVER = [r"\theta_0", r"\theta_1"]


@pytest.fixture(scope="module")
def line():
    return gaussian_regression(r"\theta_0 + \theta_1 X", OVER)


def test_coefficients_equal_least_squares_estimator(line):
    least_squares = minimize(r"\sum_{i=1}^n (Y_i - \theta_0 - \theta_1 X_i)^2", OVER)
    assert {key: line.value[key] for key in OVER} == least_squares.value
    assert "least squares" in line.latex()


def test_variance_estimate_divides_by_n(line):
    estimates = line.at({"X": [1, 2, 3, 4], "Y": [52, 53, 55, 56]})
    assert list(estimates.value.values()) == [Fraction(101, 2), Fraction(7, 5), Fraction(1, 20)]
    assert "0.05" in estimates.latex()


def test_two_regressors_agree_with_statsmodels():
    x, z, y = np.random.default_rng(3).normal(size=(3, 12)).round(2)
    actual = gaussian_regression("a x + b z", ["a", "b"]).at({"x": x, "z": z, "y": y})
    expected = sm.OLS(y, np.column_stack([x, z])).fit()
    assert [float(value) for value in actual.value.values()] == pytest.approx([*expected.params, expected.ssr / 12])


def test_conditional_error_distribution_is_independent_of_x(line):
    assert r"\sim N(0, \sigma^{2})" in line.error.latex()


def test_perfect_fit_has_no_maximum(line):
    with pytest.raises(WorkingsError, match="without bound"):
        line.at({"X": [1, 2, 3], "Y": [3, 5, 7]})
