"""A count beside another unbounded variable, at the values where the general term of the series does not hold."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from workings import (
    Binomial,
    E,
    Exponential,
    Geometric,
    Normal,
    P,
    Poisson,
    Uniform,
    Var,
    WorkingsError,
    check,
    distribution,
    maximum,
    minimum,
    symbols,
)
from workings.errors import LimitError

N, M, G = Poisson(2), Poisson(1), Geometric(0.5)
X, Z, B = Exponential(rate=1), Normal(0, sd=1), Binomial(4, 0.25)


def average_over_poisson(term):
    return sum(stats.poisson.pmf(k, 2) * term(k) for k in range(80))


CASES = {
    "product above 0": (lambda: P(N * X > 0), 1 - math.exp(-2)),
    "product of counts": (lambda: P(N * M == 0), math.exp(-2) + math.exp(-1) - math.exp(-3)),
    "first value only": (lambda: P((G == 1) & (G > X)), (1 - math.exp(-1)) / 2),
    "first value excluded": (
        lambda: P((N > 0) & (N + 1 > X)),
        average_over_poisson(lambda k: (k > 0) * -math.expm1(-k - 1)),
    ),
    "tie in a minimum": (lambda: P(minimum(N, X) == 0), math.exp(-2)),
    "double root": (lambda: P((N - 3) ** 2 * X > 0), 1 - stats.poisson.pmf(3, 2)),
    "sign change": (lambda: P((N - 2) * X < 0), stats.poisson.cdf(1, 2)),
    "vanishing Normal sum": (lambda: P((N - 1) * Z + (N - 1) * Normal(0, sd=2) == 0), stats.poisson.pmf(1, 2)),
    "threshold leaves the support": (lambda: P(Uniform(0, 3) < N), average_over_poisson(lambda k: min(k / 3, 1))),
    "bounded count": (lambda: P((N <= 2) & (Z < N)), average_over_poisson(lambda k: (k <= 2) * stats.norm.cdf(k))),
    "guarded division": (
        lambda: P((N == 0) | (X / N < 1)),
        average_over_poisson(lambda k: -math.expm1(-k) if k else 1),
    ),
    "maximum": (lambda: E(maximum(N, X)), average_over_poisson(lambda k: k + math.exp(-k))),
    "conditional quotient": (
        lambda: P(G / B < 1, given=B > 0),
        sum(stats.binom.pmf(k, 4, 0.25) * stats.geom.cdf(k - 1, 0.5) for k in range(1, 5)) / (1 - 0.75**4),
    ),
}


@pytest.mark.parametrize(("compute", "expected"), CASES.values(), ids=CASES)
def test_exceptional_count_values_are_solved_separately(compute, expected):
    answer = compute()
    assert float(answer) == pytest.approx(expected, rel=1e-12)
    assert "wrong" not in str(check(answer.latex()))


def test_working_shows_leading_case_before_series():
    working = P(Poisson(2, name="N") * X > 0).latex()
    assert "P(N = 0)" in working
    assert r"\sum_{n=1}" in working.replace(" = ", "=")
    assert "unchecked" not in str(check(working))


@pytest.mark.parametrize(
    "compute",
    [
        lambda: P(G / B < 1),
        lambda: P(X / N < 1),
        lambda: P(X / (N - 3) > 0),
        lambda: P(maximum(1 / B, X) > 1),
        lambda: P(B * X / (G - 1) > 0, given=B == 0),
        lambda: P(B.log() + X > 0),
        lambda: P((2 - N).sqrt() < X),
        lambda: E(N / N),
        lambda: E(N * (N / N)),
        lambda: Var(1 / N - 1 / N + X),
        lambda: P(1 / N + X > 1 / N),
        lambda: E(Z.sqrt() ** 2),
        lambda: distribution(Z.log().exp()),
    ],
)
def test_expression_undefined_with_positive_probability_is_refused(compute):
    with pytest.raises(WorkingsError, match="With positive probability"):
        compute()


def test_constant_that_is_not_real_is_refused():
    with pytest.raises(WorkingsError, match="not a real number"):
        (N - N).log()


def test_cancelled_division_is_allowed_where_it_is_defined():
    assert E(X / X) == E(G / G) == E(N / N, given=N > 0) == 1


def test_too_many_leading_cases_are_refused():
    with pytest.raises(LimitError, match="300 values"):
        P(N + X > 10**6)
    with pytest.raises(LimitError, match="300 values"):
        P((B + 1) * X + N > 160)


def test_degenerate_geometric_has_one_value():
    assert E(M / Geometric(1)) == 1
    assert E(1 / Geometric(1), given=Geometric(symbols("p")) > 0).at({"p": 1}) == 1


@given(st.integers(-1, 5), st.sampled_from([">", ">=", "=="]))
def test_shifted_count_times_exponential_matches_enumeration(shift, relation):
    product = (N - shift) * X
    event = {">": product > 0, ">=": product >= 0, "==": product == 0}[relation]
    expected = average_over_poisson(lambda k: {">": k > shift, ">=": k >= shift, "==": k == shift}[relation])
    assert float(P(event)) == pytest.approx(expected, abs=1e-12)
