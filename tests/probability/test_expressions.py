"""Expressions and events in several variables, against brute force and quadrature."""

import itertools
import math
import operator
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats

from workings import (
    Bernoulli,
    Continuous,
    Cov,
    Discrete,
    E,
    Exponential,
    Gamma,
    Geometric,
    Joint,
    Normal,
    P,
    Poisson,
    Uniform,
    Var,
    WorkingsError,
    cdf,
    distribution,
    iid_sum,
    independent,
    maximum,
    minimum,
    normalizing_constant,
    pdf,
    sample_mean,
    sqrt,
)

tables = st.dictionaries(st.integers(-4, 6), st.integers(1, 5), min_size=1, max_size=5).map(
    lambda weights: {x: Fraction(w, sum(weights.values())) for x, w in weights.items()}
)
# Each is called with variables, and with numbers or arrays; `big` and `small` are the maximum and minimum to match.
FUNCTIONS = [
    lambda x, y, z, big, small: x + y + z,
    lambda x, y, z, big, small: 2 * x - y / 2 + 1,
    lambda x, y, z, big, small: x * y - z,
    lambda x, y, z, big, small: abs(x - y),
    lambda x, y, z, big, small: (x + y) ** 2,
    lambda x, y, z, big, small: big(x, y),
    lambda x, y, z, big, small: small(x, 1) - z,
    lambda x, y, z, big, small: x * (1 - x),
    lambda x, y, z, big, small: small(x, big(y, z)),
    lambda x, y, z, big, small: x - x + y,
    lambda x, y, z, big, small: 3 - z,
]
functions = st.sampled_from(FUNCTIONS)
relations = st.sampled_from([operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt])


@settings(max_examples=30)
@given(st.tuples(tables, tables, tables), functions, functions, relations, st.integers(-3, 6), st.booleans())
def test_tables_agree_with_brute_force(three, f, g, relation, c, joint):
    rows = {
        tuple(Fraction(x) for x, _ in row): math.prod(p for _, p in row)
        for row in itertools.product(*(t.items() for t in three))
    }
    variables = Joint(rows) if joint else [Discrete(table) for table in three]
    F, G = (h(*variables, maximum, minimum) for h in (f, g))
    pairs = [(f(*point, max, min), g(*point, max, min), p) for point, p in rows.items()]

    def compute_mean(h):
        return sum(h(a, b) * p for a, b, p in pairs)

    probability = compute_mean(lambda a, b: relation(b, c))
    checks = [
        (Var(F), compute_mean(lambda a, b: a * a) - compute_mean(lambda a, b: a) ** 2),
        (Cov(F, G), compute_mean(lambda a, b: a * b) - compute_mean(lambda a, b: a) * compute_mean(lambda a, b: b)),
        (P(relation(G, c)), probability),
        (P(~relation(F, G) | (c < F)), compute_mean(lambda a, b: not relation(a, b) or a > c)),
        (distribution(F), {sp.S(x): compute_mean(lambda a, b, x=x: a == x) for x, _, _ in pairs}),
    ]
    if probability:
        center = compute_mean(lambda a, b: a * relation(b, c)) / probability
        checks.append((E(F, given=relation(G, c)), center))
        checks.append(
            (Var(F, given=relation(G, c)), compute_mean(lambda a, b: (a - center) ** 2 * relation(b, c)) / probability)
        )
        checks.append(
            (P(F <= 1, given=relation(G, c)), compute_mean(lambda a, b: a <= 1 and relation(b, c)) / probability)
        )
    for answer, expected in checks:
        assert answer.value == expected
        assert answer.steps


DENSITIES = {
    "uniform": lambda: (Uniform(-1, 2), stats.uniform(-1, 3)),
    "exponential": lambda: (Exponential(rate=2), stats.expon(scale=0.5)),
    "triangle": lambda: (Continuous({(0, 1): "x", (1, 2): "2 - x"}), stats.triang(0.5, scale=2)),
    "bernoulli": lambda: (Bernoulli(0.25), stats.bernoulli(0.25)),
}
PLANAR = [
    lambda x, y, big: x + y,
    lambda x, y, big: 2 * x - y,
    lambda x, y, big: abs(x - y),
    lambda x, y, big: big(x, y),
    lambda x, y, big: x**2,
    lambda x, y, big: big(y, 0.5) - x,
]
MIDPOINTS = (np.arange(1200) + 0.5) / 1200


@settings(max_examples=12)
@given(*[st.sampled_from(sorted(DENSITIES))] * 2, *[st.sampled_from(PLANAR)] * 2, st.sampled_from([0.25, 0.75, 1.5]))
def test_densities_agree_with_quadrature(first, second, f, g, c):
    (X, one), (Y, other) = DENSITIES[first](), DENSITIES[second]()
    x, y = np.meshgrid(one.ppf(MIDPOINTS), other.ppf(MIDPOINTS))
    inside = g(x, y, np.maximum) < c
    assume(inside.mean() > 0.05)
    event = g(X, Y, maximum) < c
    probability, center = P(event), E(f(X, Y, maximum), given=event)
    assert float(probability) == pytest.approx(inside.mean(), abs=2e-3)
    assert float(center) == pytest.approx(f(x, y, np.maximum)[inside].mean(), abs=1e-2)
    assert probability.steps and center.steps


@given(tables, st.integers(1, 5), st.integers(-8, 20))
def test_sums_of_a_sample_agree_with_brute_force(table, n, c):
    X = Discrete(table)
    rows = [
        (sum(x for x, _ in row), math.prod(p for _, p in row)) for row in itertools.product(table.items(), repeat=n)
    ]
    assert P(iid_sum(X, n) > c) == sum(p for total, p in rows if total > c)
    assert P(sample_mean(X, n) <= Fraction(c, 4)) == sum(p for total, p in rows if 4 * total <= c * n)
    assert E(iid_sum(X, n) ** 3) == sum(total**3 * p for total, p in rows)
    assert P(iid_sum(X, n) == n * sample_mean(X, n)) == 1


def test_sum_of_1000_dice_is_symmetric():
    total = iid_sum(Discrete(range(1, 7)), 1000)
    assert P(total > 3600) == P(total < 3400)
    assert float(P(total > 3600)) == pytest.approx(stats.norm.sf(100.5 / math.sqrt(35000 / 12)), rel=1e-3)


def test_queries_match_textbook_results():
    U, V, W = Uniform(0, 1), Uniform(0, 1), Uniform(0, 1)
    Z, T = Normal(0, sd=1), Exponential(rate=2)
    A, B, G, H = Poisson(2), Poisson(3), Geometric("1/4"), Geometric("1/2")
    cases = [
        (P(abs(U - V) < 0.25), Fraction(7, 16)),
        (P(U * V < 0.5), (1 + sp.log(2)) / 2),
        (P(U + V + W < 1), Fraction(1, 6)),
        (Var(minimum(U, V, W)), Fraction(3, 80)),
        (P(iid_sum(U, 4) < 1), Fraction(1, 24)),
        (E(abs(Z)), sqrt(2 / sp.pi)),
        (Var(Z, given=Z > 0), 1 - 2 / sp.pi),
        (E(Z.exp()), sp.exp(sp.S.Half)),
        (E(maximum(Z, Normal(0, sd=1))), 1 / sqrt(sp.pi)),
        (P(T > 3, given=T > 1), sp.exp(-4)),
        (P(Exponential(rate=1) < T), Fraction(1, 3)),
        (E(1 / Gamma(3, rate=2)), 1),
        (P(A == 2, given=A + B == 5), Fraction(216, 625)),
        (E(A, given=A > 0), 2 / (1 - sp.exp(-2))),
        (E(1 / (A + 1)), (1 - sp.exp(-2)) / 2),
        (P(G == H), Fraction(1, 5)),
        (P(G > H), Fraction(3, 5)),
        (E(Discrete.from_formula("x/10", (1, 4))), 3),
        (E(Discrete.from_formula("2^{-x}", (1, sp.oo))), 2),
    ]
    for answer, expected in cases:
        assert answer == expected
        assert answer.steps[-1].boxed


@pytest.mark.parametrize(
    ("make", "peer"),
    [
        (lambda: Normal(0, sd=1) ** 2, stats.chi2(1)),
        (lambda: Normal(0, sd=1).exp(), stats.lognorm(1)),
        (lambda: -Uniform(0, 1).log() / 2, stats.expon(scale=0.5)),
        (lambda: 1 / Uniform(0, 1), stats.pareto(1)),
        (lambda: Exponential(rate=1).sqrt(), stats.weibull_min(2)),
        (lambda: abs(Normal(1, sd=1)), stats.foldnorm(1)),
        (lambda: Uniform(0, 1) + Uniform(0, 1), stats.triang(0.5, scale=2)),
        (lambda: Exponential(rate=1) - Exponential(rate=1), stats.laplace()),
        (lambda: 2 * maximum(Uniform(0, 1), Uniform(0, 1)), stats.beta(2, 1, scale=2)),
    ],
)
def test_transformations_agree_with_scipy(make, peer):
    Y = make().named("Y")
    density, below = pdf(Y), cdf(Y)
    for y in (-0.5, 0.25, 1.5, 3):
        assert float(density.at({"y": y})) == pytest.approx(peer.pdf(y))
        assert float(below.at({"y": y})) == pytest.approx(peer.cdf(y))
    assert density.steps and below.steps


def test_joint_density_queries_match_closed_forms():
    X, Y = Joint("8xy", support="0 < x < y < 1")
    assert [Cov(X, Y), P(Y > 2 * X), E(X, given=Y == 0.6)] == [Fraction(4, 225), Fraction(1, 4), Fraction(2, 5)]
    assert pdf(Y).at({"y": 0.5}) == Fraction(1, 2)
    assert pdf(X, 0.25, given=Y == 0.5) == 2
    assert E(X, given=Y).value == 2 * sp.Symbol("y") / 3


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["6e^{-2x-3y}", "x > 0, y > 0"], True),
        (["2", "0 < x < y < 1"], False),
        (["x + y", (0, 1)], False),
        ([{(0, 0): 0.12, (0, 1): 0.18, (1, 0): 0.28, (1, 1): 0.42}], True),
        ([{(-1, 1): "1/3", (0, 0): "1/3", (1, 1): "1/3"}], False),
    ],
)
def test_independent_compares_joint_with_marginals(arguments, expected):
    answer = independent(*Joint(*arguments))
    assert answer.value is expected
    assert ("not independent" in answer.latex()) != expected


def test_conditional_expectation_from_a_table():
    X, Y = Joint({(0, 0): 0.1, (0, 1): 0.2, (1, 0): 0.3, (1, 1): 0.4})
    assert E(Y, given=X).value == {0: Fraction(2, 3), 1: Fraction(4, 7)}
    assert distribution(X, given=Y == 0).value == {0: Fraction(1, 4), 1: Fraction(3, 4)}


def test_normalizing_constants():
    assert normalizing_constant("c x^2", support=(0, 2)) == Fraction(3, 8)
    assert normalizing_constant("x e^{-2x}", support="x > 0") == 4
    assert normalizing_constant("k(x + y)", support="0 < x < y < 1") == 2
    assert normalizing_constant({1: "c", 2: "2c", 3: "1/4"}) == Fraction(1, 4)


def test_expectation_of_piecewise_function():
    T = Exponential(rate=1)
    t = sp.sympify(T)
    answer = E(sp.Piecewise((0, t < 1), (t, t < 2), (2, True)))
    assert float(answer) == pytest.approx(stats.expon.expect(lambda x: min(x, 2), lb=1))
    assert answer.steps[-1].boxed


def test_related_samples_of_one_size_are_refused():
    X = Discrete([1, 2, 3])
    with pytest.raises(WorkingsError, match="same variable"):
        Cov(sample_mean(X, 5), sample_mean(X**2, 5))


def test_samples_of_different_sizes_from_one_variable_are_refused():
    Z, W = Normal(0, sd=1), Normal(0, sd=1)
    with pytest.raises(WorkingsError, match="declare a variable for each"):
        Var(sample_mean(Z, 10) - sample_mean(Z, 20))
    with pytest.raises(WorkingsError, match="same variable"):
        P(sample_mean(2 * Z, 10) > 0, given=iid_sum(Z, 3) > 0)
    with pytest.raises(WorkingsError, match="same variable"):
        iid_sum(iid_sum(Z, 2) + iid_sum(Z, 3), 5)
    assert Var(sample_mean(Z, 10) - sample_mean(W, 20)) == 0.15
