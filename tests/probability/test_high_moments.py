"""High moments of sums and polynomials, against power series with exact coefficients."""

import math
from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from workings import Binomial, E, Exponential, Normal, Poisson, Uniform, Var, check, iid_sum, symbols
from workings.errors import LimitError

N, X, U, B, Z = Poisson(2), Exponential(rate=1), Uniform(0, 1), Binomial(4, 0.25), Normal(0, sd=1)
TOTAL = N + X + U + B + Z
ORDERS = range(31)


def compute_poisson_moments():
    moments = [1]
    for order in ORDERS[:-1]:
        moments.append(2 * sum(math.comb(order, k) * moments[k] for k in range(order + 1)))
    return moments


EXPONENTIAL_MOMENTS = [math.factorial(k) for k in ORDERS]
OTHER_MOMENTS = [
    compute_poisson_moments(),
    [Fraction(1, k + 1) for k in ORDERS],
    [sum(Fraction(math.comb(4, x) * 3 ** (4 - x) * x**k, 256) for x in range(5)) for k in ORDERS],
    [0 if k % 2 else math.prod(range(1, k, 2)) for k in ORDERS],
]


def compute_sum_moment(sequences, order):
    """The coefficient of t^order/order! in the product of the moment generating functions."""
    t = sp.Symbol("t")
    series = (
        sp.Poly([sp.Rational(moments[k]) / math.factorial(k) for k in range(order, -1, -1)], t) for moments in sequences
    )
    return math.prod(series).nth(order) * math.factorial(order)


def test_thirtieth_moment_of_five_families():
    expected = compute_sum_moment([EXPONENTIAL_MOMENTS, *OTHER_MOMENTS], 30)
    assert E(TOTAL**30).value == expected
    assert Var(TOTAL**15).value == expected - compute_sum_moment([EXPONENTIAL_MOMENTS, *OTHER_MOMENTS], 15) ** 2


def test_power_of_a_sum_with_a_dependent_factor_or_a_condition():
    assert E(TOTAL**12 * X).value == compute_sum_moment([EXPONENTIAL_MOMENTS[1:], *OTHER_MOMENTS], 12)
    # Given X > 1, X is distributed as 1 + X.
    assert E(TOTAL**12, given=X > 1).value == compute_sum_moment([[1] * 13, EXPONENTIAL_MOMENTS, *OTHER_MOMENTS], 12)


def test_power_of_a_sum_given_an_event_about_two_of_its_terms():
    # Above 1 the density of X + U is (e - 1) e^-s, so given X + U > 1 that sum is distributed as 1 + X.
    expected = compute_sum_moment([[1] * 11, EXPONENTIAL_MOMENTS, OTHER_MOMENTS[0], *OTHER_MOMENTS[2:]], 10)
    assert sp.simplify(E(TOTAL**10, given=X + U > 1).value - expected) == 0


def test_conditional_convolution_working_reads_back():
    summary = str(check(E((N + X + U) ** 8, given=X > 1).latex())).splitlines()[-1]
    assert summary == "12 proved, 1 tested, 3 given"


def test_convolution_working_reads_back():
    assert str(check(E((N + X + U) ** 10).latex())).splitlines()[-1] == "3 proved, 3 given"


@given(st.integers(-3, 3), st.integers(2, 12), st.integers(1, 4))
def test_shifted_sample_moment_matches_power_series(shift, order, size):
    sequences = [[shift**k for k in ORDERS], *[EXPONENTIAL_MOMENTS] * size, *OTHER_MOMENTS[:2]]
    assert E((iid_sum(X, size) + N + U + shift) ** order).value == compute_sum_moment(sequences, order)


@pytest.mark.parametrize(
    "compute",
    [
        lambda: E(TOTAL**400),
        lambda: E(abs(TOTAL) ** 31),
        lambda: E(TOTAL**40, given=N + B > 1),
        lambda: E(TOTAL**40, given=X + U > 1),
        lambda: E((TOTAL + sum(symbols("a b c d f"))) ** 30),
    ],
)
def test_moment_past_the_limits_is_refused(compute):
    with pytest.raises(LimitError):
        compute()
