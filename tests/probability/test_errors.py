"""Bad input, and input past a limit."""

import math

import pytest
import sympy as sp

from workings import (
    Bernoulli,
    Binomial,
    Continuous,
    Corr,
    Discrete,
    E,
    Exponential,
    Geometric,
    Joint,
    Normal,
    P,
    Poisson,
    StudentT,
    Uniform,
    Var,
    WorkingsError,
    histogram,
    iid_sum,
    maximum,
    mode,
    pdf,
    quantile,
    scatter,
    summary,
)
from workings.errors import LimitError

X, U = Discrete({0: 0.5, 1: 0.5}), Uniform(0, 1)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: Discrete({0: -0.5, 1: 1.5}), "negative"),
        (lambda: Discrete({0: 0.5, 1: 0.4}), "sum to 0.9, not 1"),
        (lambda: Discrete([0, 1], [1]), "lengths differ"),
        (lambda: Discrete({0: math.nan}), "NaN"),
        (lambda: Discrete({}), "at least one"),
        (lambda: Discrete({"1/2": 0.5, 0.5: 0.5}), "listed twice"),
        (lambda: Joint({(0, 1): 0.5, (1,): 0.5}), "lengths differ"),
        (lambda: Bernoulli(1.2), "between 0 and 1"),
        (lambda: Binomial(2.5, 0.5), "whole number"),
        (lambda: Binomial(X, 0.5), "cannot be a random variable"),
        (lambda: Uniform(3, 3), "above a"),
        (lambda: Normal(0, 1), "sd= or var="),
        (lambda: Normal(0, sd=1, var=1), "exactly one"),
        (lambda: Normal(0, sd=0), "positive"),
        (lambda: Exponential(2), "rate="),
        (lambda: 0 <= U <= 1, "between"),
        (lambda: (U > 0) and (U < 1), "&"),
        (lambda: U > 0 & U < 1, "brackets"),
        (lambda: U.between(2, 1), "wrong order"),
        (lambda: P(X), "An event"),
        (lambda: E(X > 0), r"P\(event\)"),
        (lambda: P(X == 0, given=X > 1), "probability 0"),
        (lambda: E(U, given=U == 0.5), "probability 0"),
        (lambda: Corr(X, X - X), "constant"),
        (lambda: E(1 / X), "divides by 0"),
        (lambda: E((U - 0.5).log()), "logarithm"),
        (lambda: pdf(X), "pmf"),
        (lambda: pdf(maximum(U, 0.5)), "no density"),
        (lambda: quantile(U, 97.5), "below 1"),
        (lambda: mode(U), "flat"),
        (lambda: Continuous("x^2", support=(0, 2)), "integrates to 8/3"),
        (lambda: Continuous("4x - 1", support=(0, 1)), "negative"),
        (lambda: Continuous("1/x", support="x > 1"), "diverges"),
        (lambda: Continuous("x"), "needs its support"),
        (lambda: Continuous({(0, 2): "1/4", (1, 3): "1/4"}), "overlap"),
        (lambda: E(StudentT(1)), "does not exist"),
        (lambda: Var(StudentT(2)), "does not exist"),
        (lambda: E(1 / U), "does not exist"),
        (lambda: E(1 / Normal(0, sd=1)), "does not exist"),
        (lambda: E(Continuous(r"\frac{1}{\pi(1 + x^2)}", support=(-sp.oo, sp.oo))), "does not exist"),
        (lambda: E(2 ** Geometric(0.5)), "does not exist"),
        (lambda: E(U**U), "No closed form"),
        (lambda: iid_sum(X, 0), "from 1 up"),
        (lambda: histogram([1, 2], width=0), "positive"),
        (lambda: histogram([1, 2], width=1, start=2), "leave out"),
        (lambda: summary([1]), "at least 2"),
        (lambda: scatter(1.5), "from -1 to 1"),
    ],
)
def test_error_message_names_the_cause(ask, message):
    with pytest.raises(WorkingsError, match=message):
        ask()


@pytest.mark.parametrize(
    "ask",
    [
        lambda: Discrete(range(10**9)),
        lambda: P(Binomial(10**9, 0.5) > 5),
        lambda: P(Poisson(10**7) > 10**7),
        lambda: P(iid_sum(Discrete(range(1, 7)), 10**7) > 5),
        lambda: E(abs(math.prod(Discrete(range(100)) for _ in range(4)) - X)),
        lambda: E(U**10**6),
        lambda: histogram([0, 10**9], width=1),
    ],
)
def test_input_past_a_limit_is_refused(ask):
    with pytest.raises(LimitError):
        ask()
