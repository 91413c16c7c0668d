"""Binomial tails, sums of dice, the lectures' probabilities and moments, and the first answer after import."""

import sys
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import icepool
import numpy as np
import sympy as sp
import sympy.stats as st
from timing import Job, make_process_workload

from workings import (
    SD,
    Binomial,
    Corr,
    Cov,
    Discrete,
    E,
    Exponential,
    Joint,
    Normal,
    P,
    Uniform,
    Var,
    histogram,
    iid_sum,
    pdf,
    summary,
)

THIRD, QUARTER, HALF = sp.Rational(1, 3), sp.Rational(1, 4), sp.S.Half
HEADS, PAYOFF = {0: QUARTER, 1: HALF, 2: QUARTER}, {-2: QUARTER, 0: HALF, 4: QUARTER}
PAIRS = {(1, 1): THIRD, (2, 3): THIRD, (3, 2): THIRD}


def sum_binomial_tail(n: int, minimum: int) -> int:
    """2^n P(X ≥ least) for a fair coin, each term from the one before."""
    term = total = 1
    for k in range(n, minimum, -1):
        term = term * k // (n - k + 1)
        total += term
    return total


def make_joint_variables() -> tuple[sp.Expr, sp.Expr]:
    """sympy.stats has no joint table, so both variables are polynomials in the column that is drawn."""
    column = st.FiniteRV("W", dict.fromkeys((1, 2, 3), THIRD))
    return column, (-3 * column**2 + 13 * column - 8) / 2


def compute_interval_probability(variable: sp.Expr, lower: int, upper: int) -> sp.Expr:
    return st.P((variable >= lower) & (variable <= upper))


LECTURES = {
    "P(X = 1), two tosses": (lambda: P(Discrete(HEADS) == 1), lambda: st.P(sp.Eq(st.FiniteRV("X", HEADS), 1))),
    "P(X ≥ 1), two tosses": (lambda: P(Discrete(HEADS) >= 1), lambda: st.P(st.FiniteRV("X", HEADS) >= 1)),
    "E(X), payoff": (lambda: E(Discrete(PAYOFF)), lambda: st.E(st.FiniteRV("X", PAYOFF))),
    "E(X²), payoff": (lambda: E(Discrete(PAYOFF) ** 2), lambda: st.E(st.FiniteRV("X", PAYOFF) ** 2)),
    "Var(X), payoff": (lambda: Var(Discrete(PAYOFF)), lambda: st.variance(st.FiniteRV("X", PAYOFF))),
    "SD(X), payoff": (lambda: SD(Discrete(PAYOFF)), lambda: st.std(st.FiniteRV("X", PAYOFF))),
    "Cov(X, Y)": (lambda: Cov(*Joint(PAIRS)), lambda: st.covariance(*make_joint_variables())),
    "Corr(X, Y)": (lambda: Corr(*Joint(PAIRS)), lambda: st.correlation(*make_joint_variables())),
    "Uniform interval": (
        lambda: P(Uniform(0, 10).between(2, 5)),
        lambda: compute_interval_probability(st.Uniform("X", 0, 10), 2, 5),
    ),
    "Normal interval": (
        lambda: P(Normal(70, sd=10).between(60, 80)),
        lambda: compute_interval_probability(st.Normal("X", 70, 10), 60, 80),
    ),
    "Interval of 2X + 10": (
        lambda: P((2 * Normal(50, sd=5) + 10).between(100, 120)),
        lambda: compute_interval_probability(2 * st.Normal("X", 50, 5) + 10, 100, 120),
    ),
    "48 heads of 50": (lambda: P(Binomial(50, HALF) >= 48), lambda: st.P(st.Binomial("X", 50, HALF) >= 48)),
}


def compute_coin_tail(n: int) -> object:
    return P(Binomial(n, HALF) >= n * 51 // 100)


def compute_dice_tail(n: int) -> object:
    return P(iid_sum(Discrete(range(1, 7)), n) >= n * 36 // 10)


def compute_icepool_tail() -> Fraction:
    sys.setrecursionlimit(5000)  # icepool recurses once for each die.
    return (1000 @ icepool.Die(range(1, 7))).probability(">=", 3600)


def generate_jobs() -> Iterator[Job]:
    for name, (workload, peer_workload) in LECTURES.items():
        yield Job(name, workload, "sympy.stats", peer_workload, 2)
    yield Job(
        "Density of 2X for an Exponential",
        lambda: pdf(2 * Exponential(rate=1)),
        "sympy.stats",
        lambda: st.density(2 * st.Exponential("X", 1)),
        note="ours also finds the CDF",
    )
    peer_workload = lambda: st.P(st.Binomial("X", 1000, HALF) >= 510)  # noqa: E731
    yield Job("Binomial tail, n = 1,000", partial(compute_coin_tail, 1000), "sympy.stats", peer_workload, 100)
    for n in (10**5, 10**6):
        peer = partial(sum_binomial_tail, n, n * 51 // 100)
        yield Job(f"Binomial tail, n = {n:,}", partial(compute_coin_tail, n), "integer recurrence", peer, 8)
    yield Job("Tail of 1,000 dice", partial(compute_dice_tail, 1000), "icepool", compute_icepool_tail, 100)
    yield Job("Tail of 10,000 dice", partial(compute_dice_tail, 10_000))
    for size in (10**4, 10**5):
        yield Job(f"Variance of a table of {size:,} values", lambda size=size: Var(Discrete(range(size))))
    for size in (10**5, 10**6):
        sample = np.random.default_rng(1).normal(size=size).round(4)
        yield Job(f"Summary of {size:,} values", partial(summary, sample))
        yield Job(f"Histogram of {size:,} values", partial(histogram, sample, width=0.5))
    first = make_process_workload(
        sys.executable, "-c", "from workings import *; E(Discrete({-2: 0.25, 0: 0.5, 4: 0.25}))"
    )
    yield Job(
        "Import and a first E(X)",
        first,
        "import sympy",
        make_process_workload(sys.executable, "-c", "import sympy"),
        1 / 1.3,
    )
