from decimal import Decimal

import mpmath
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from workings.exact.balls import compute_sign
from workings.exact.decimals import round_decimal
from workings.exact.rationals import compute_square_root
from workings.exact.tails import compute_cdf, compute_quantile, compute_tail

R = sp.Rational
positive_integers = st.integers(1, 300).map(R)
positive_decimals = st.integers(3, 400).map(lambda tenths: R(tenths, 10))
SCIPY = {
    "N": stats.norm,
    "t": stats.t,
    "ChiSquared": stats.chi2,
    "F": stats.f,
    "Beta": stats.beta,
    "Gamma": lambda shape, rate: stats.gamma(shape, scale=1 / rate),
}
distributions = st.one_of(
    st.tuples(st.just("N")),
    st.tuples(st.sampled_from(["t", "ChiSquared"]), positive_integers | st.sampled_from([R(1), R(2), R(10**6)])),
    st.tuples(st.just("F"), positive_integers, positive_integers),
    st.tuples(
        st.sampled_from(["Beta", "Gamma"]), positive_decimals | positive_integers, positive_decimals | positive_integers
    ),
)


@given(distributions, st.integers(1, 999))
def test_probabilities_and_quantiles_agree_with_scipy(distribution, thousandths):
    family, *parameters = distribution
    reference = SCIPY[family](*map(float, parameters))
    x = round_decimal(compute_quantile(family, R(thousandths, 1000), *parameters), 12)
    assert float(x) == pytest.approx(reference.ppf(thousandths / 1000), rel=1e-9, abs=1e-15)
    assert float(round_decimal(compute_cdf(family, R(str(x)), *parameters), 12)) == pytest.approx(
        reference.cdf(float(x)), rel=1e-6
    )
    assert float(round_decimal(compute_tail(family, R(str(x)), *parameters), 12)) == pytest.approx(
        reference.sf(float(x)), rel=1e-6
    )


def test_short_closed_forms_are_used():
    x = sp.Symbol("x")
    assert 2 * compute_tail("t", 7 * sp.sqrt(2), 2) == 1 - 7 * sp.sqrt(2) / 10
    assert compute_cdf("t", R(1), 1) == R(3, 4)
    assert compute_cdf("Gamma", x, 1, 2) == 1 - sp.exp(-2 * x)
    assert compute_cdf("Beta", R(1, 2), 2, 3) == R(11, 16)
    assert compute_quantile("Gamma", R(1, 2), 1, 3) == sp.log(2) / 3


@pytest.mark.parametrize(("family", "parameters"), [("t", (7,)), ("ChiSquared", (9,)), ("F", (3, 11))])
@pytest.mark.parametrize("x", [R(-1), R(0), R(1, 2), R(20)])
def test_cdf_and_tail_sum_to_exactly_one(family, parameters, x):
    assert compute_cdf(family, x, *parameters) + compute_tail(family, x, *parameters) == 1


def test_quantile_inverts_cdf_exactly():
    assert compute_cdf("ChiSquared", compute_quantile("ChiSquared", R(1, 40), 9), 9) == R(1, 40)
    assert compute_quantile("t", R(1, 40), 9) == -compute_quantile("t", R(39, 40), 9)


def test_rational_probability_is_recognized():
    assert compute_sign(2 * compute_tail("t", R(3, 2), 4) - R(26, 125)) == 0


def test_tiny_tails_keep_relative_accuracy():
    with mpmath.workdps(40):
        t = mpmath.betainc(50, 0.5, 0, mpmath.mpf(100) / (100 + 10**12), regularized=True) / 2
        chi = mpmath.gammainc(2500.5, 0, 500, regularized=True)
        assert round_decimal(compute_tail("t", R(10**6), 100), 25) == Decimal(mpmath.nstr(t, 25))
        assert round_decimal(compute_cdf("ChiSquared", R(1000), 5001), 25) == Decimal(mpmath.nstr(chi, 25))


@pytest.mark.parametrize("size", [2, 7, 30])
def test_ten_million_degrees_of_freedom_and_the_root_of_a_huge_rational(size):
    statistic = compute_square_root(size**2 + R(3**2000, 3**2100 + 2))
    assert float(round_decimal(compute_tail("t", statistic, 10**7), 12)) == pytest.approx(
        stats.t.sf(size, 10**7), rel=1e-7
    )
