"""Symbolic parameters, and `.at` holding them to their ranges."""

from fractions import Fraction

import pytest
import sympy as sp

from workings import (
    SD,
    Bernoulli,
    Beta,
    Binomial,
    Continuous,
    Discrete,
    E,
    Exponential,
    Gamma,
    Geometric,
    Normal,
    P,
    Poisson,
    StudentT,
    Uniform,
    Var,
    WorkingsError,
    distribution,
    median,
    mgf,
    sample_mean,
    sqrt,
    symbols,
)

a, b, k, n, p, s, t, mu, sigma, rate = symbols("a b k n p s t mu sigma lambda")


@pytest.mark.parametrize(
    ("ask", "expected"),
    [
        (lambda: Var(Bernoulli(p)), p * (1 - p)),
        (lambda: Var(Binomial(n, p) / n), p * (1 - p) / n),
        (lambda: P(Binomial(n, p) >= 1), 1 - (1 - p) ** n),
        (lambda: P(Geometric(p) > k), (1 - p) ** k),
        (lambda: Var(Poisson(rate)), rate),
        (lambda: Var(Uniform(a, b)), (b - a) ** 2 / 12),
        (lambda: P(Uniform(a, b) < t), (t - a) / (b - a)),
        (lambda: Var(Beta(a, b)), a * b / ((a + b) ** 2 * (a + b + 1))),
        (lambda: SD(sample_mean(Normal(mu, var=sigma**2), n)), sigma / sqrt(n)),
        (lambda: Var(a + b * Normal(mu, sd=sigma)), b**2 * sigma**2),
        (lambda: P(Exponential(rate=rate) < Exponential(rate=mu)), rate / (rate + mu)),
        (lambda: P((T := Exponential(rate=rate)) > s + t, given=s < T), sp.exp(-rate * t)),
        (lambda: mgf(Gamma(a, rate=rate)), (rate / (rate - t)) ** a),
        (lambda: median(Exponential(rate=rate)), sp.log(2) / rate),
        (lambda: E(Continuous(r"a x^{-a-1}", support="x > 1")), a / (a - 1)),
        (lambda: E(Discrete({a: p, b: 1 - p})), a * p + b * (1 - p)),
    ],
)
def test_symbolic_parameters_give_expected_formulas(ask, expected):
    answer = ask()
    assert answer == expected
    assert answer.steps[-1].boxed


def test_at_substitutes_parameter_values():
    assert P(Binomial(n, p) <= k).at({"n": 10, "p": 0.5, "k": 3}) == Fraction(11, 64)
    assert distribution(2 * Normal(mu, sd=sigma)).at({"mu": 1, "sigma": 3}).value.args == (2, 36)


@pytest.mark.parametrize(
    ("ask", "values"),
    [
        (lambda: E(Bernoulli(p)), {"p": 1.5}),
        (lambda: E(Bernoulli(sp.Symbol("p", positive=True))), {"p": -1}),
        (lambda: E(Binomial(n, p)), {"n": 2.5}),
        (lambda: E(Normal(mu, sd=sigma)), {"sigma": -1}),
        (lambda: E(Uniform(a, b)), {"a": 2, "b": 1}),
        (lambda: E(Discrete({0: p, 1: 2 * p, 2: 1 - 3 * p})), {"p": 0.5}),
        (lambda: P(Exponential(rate=1) > t), {"t": -1}),
        (lambda: mgf(Exponential(rate=1)), {"t": 2}),
        (lambda: Var(StudentT(n)), {"n": 2}),
        (lambda: E(Continuous(r"a x^{-a-1}", support="x > 1")), {"a": 0.5}),
    ],
)
def test_values_outside_the_range_are_refused(ask, values):
    with pytest.raises(WorkingsError, match="needs"):
        ask().at(values)
