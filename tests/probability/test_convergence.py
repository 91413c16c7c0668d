"""An expectation exists only where its series or integral converges absolutely."""

import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workings import (
    E,
    Exponential,
    Geometric,
    Joint,
    NegativeBinomial,
    Poisson,
    StudentT,
    Uniform,
    Var,
    WorkingsError,
    iid_sum,
    mgf,
    standardize,
    symbols,
)

a, k = symbols("a k")
G, X = Geometric(0.5), Exponential(rate=1)


@pytest.mark.parametrize(
    ("compute", "values"),
    [
        (lambda: E(a**G), {"a": -3}),
        (lambda: E(a**G), {"a": -2}),
        (lambda: E(G * a**G), {"a": -3}),
        (lambda: E((1 - a) ** G), {"a": 4}),
        (lambda: E(a**G, given=G > 2), {"a": -3}),
        (lambda: Var(a**G), {"a": -1.5}),
        (lambda: E(a ** NegativeBinomial(2, 0.5)), {"a": -3}),
        (lambda: E(a ** iid_sum(G, 3)), {"a": -3}),
        (lambda: mgf(G), {"t": 1}),
        (lambda: E(a**X), {"a": -1}),
        (lambda: E(X**k), {"k": -1.5}),
        (lambda: Var(standardize(StudentT(k))), {"k": 2}),
    ],
)
def test_at_refuses_values_outside_the_region_of_convergence(compute, values):
    answer = compute()
    with pytest.raises(WorkingsError, match="This answer needs"):
        answer.at(values)


@given(st.fractions(-4, 4, max_denominator=4))
def test_generating_function_matches_partial_sums_or_is_refused(base):
    answer = E(a**G)
    if abs(base) >= 2:
        with pytest.raises(WorkingsError, match="This answer needs"):
            answer.at({"a": base})
    else:
        assert float(answer.at({"a": base})) == pytest.approx(sum((float(base) / 2) ** j for j in range(1, 400)))


def test_generating_function_at_zero_is_the_mass_at_zero():
    assert float(E(a ** Poisson(2)).at({"a": 0})) == pytest.approx(math.exp(-2))


def test_conditionally_convergent_series_is_refused():
    assert float(E((-1) ** G / G)) == pytest.approx(float(sum(Fraction(-1, 2) ** j / j for j in range(1, 60))))
    with pytest.raises(WorkingsError, match="series diverges"):
        E((-2) ** G / G)


def test_conditionally_convergent_integral_is_refused():
    A, C = Joint("1/2", support="0 < x < 1, -1 < y < 1")
    U, V = Uniform(0, 1), Uniform(0, 1)
    for function in (C / A, (U - V) / (U + V) ** 3):
        with pytest.raises(WorkingsError, match="integral diverges"):
            E(function)
