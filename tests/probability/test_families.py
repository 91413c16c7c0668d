"""Each family against SciPy."""

from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from workings import (
    Bernoulli,
    Beta,
    Binomial,
    ChiSquared,
    E,
    Exponential,
    FDistribution,
    Gamma,
    Geometric,
    Hypergeometric,
    Logistic,
    NegativeBinomial,
    Normal,
    P,
    Poisson,
    StudentT,
    Uniform,
    Var,
    cdf,
    distribution,
    iid_sum,
    median,
    mgf,
    minimum,
    mode,
    pdf,
    quantile,
    sample_mean,
)
from workings.probability.families.declared import POSITIVE, Parameter
from workings.probability.families.density import Density

sizes = st.integers(1, 40).map(lambda k: k / 4)
chances = st.integers(1, 19).map(lambda k: k / 20)

CONTINUOUS = {
    "uniform": lambda a, b: (Uniform(-a, b), stats.uniform(-a, a + b)),
    "normal": lambda a, b: (Normal(a - 3, sd=b), stats.norm(a - 3, b)),
    "exponential": lambda a, b: (Exponential(rate=a), stats.expon(scale=1 / a)),
    "gamma": lambda a, b: (Gamma(a, rate=b), stats.gamma(a, scale=1 / b)),
    "chi-squared": lambda a, b: (ChiSquared(4 * a), stats.chi2(4 * a)),
    "beta": lambda a, b: (Beta(a, b), stats.beta(a, b)),
    "t": lambda a, b: (StudentT(a + 4), stats.t(a + 4)),
    "F": lambda a, b: (FDistribution(4 * a, 4 * b + 6), stats.f(4 * a, 4 * b + 6)),
    "logistic": lambda a, b: (Logistic(a, b), stats.logistic(a, b)),
}
COUNTS = {
    "bernoulli": lambda n, p: (Bernoulli(p), stats.bernoulli(p)),
    "binomial": lambda n, p: (Binomial(n, p), stats.binom(n, p)),
    "poisson": lambda n, p: (Poisson(n / 4), stats.poisson(n / 4)),
    "geometric": lambda n, p: (Geometric(p), stats.geom(p)),
    "negative binomial": lambda n, p: (NegativeBinomial(n % 4 + 1, p), stats.nbinom(n % 4 + 1, p, loc=n % 4 + 1)),
    "hypergeometric": lambda n, p: (Hypergeometric(population=45, successes=n, draws=9), stats.hypergeom(45, n, 9)),
}


def approximate_value(value):
    return pytest.approx(float(value), rel=1e-8, abs=1e-12)


@pytest.mark.parametrize("family", CONTINUOUS)
@settings(max_examples=6)
@given(a=sizes, b=sizes, level=chances)
def test_densities_agree_with_scipy(family, a, b, level):
    X, peer = CONTINUOUS[family](a, b)
    x = float(f"{peer.ppf(level):.5g}")
    pairs = [
        (cdf(X, x), peer.cdf(x)),
        (P(x < X), peer.sf(x)),
        (quantile(X, level), peer.ppf(level)),
        (E(X), peer.mean()),
        (Var(X), peer.var()),
        (E(X**3), peer.moment(3)),
    ]
    for answer, expected in pairs + [(pdf(X, x), peer.pdf(x)) for _ in range(x != 1)]:
        assert float(answer) == pytest.approx(expected, rel=1e-6, abs=1e-9)
        assert answer.steps[-1].boxed


@pytest.mark.parametrize("family", COUNTS)
@settings(max_examples=6)
@given(n=st.integers(1, 40), p=chances, k=st.integers(-1, 12))
def test_counts_agree_with_scipy(family, n, p, k):
    X, peer = COUNTS[family](n, p)
    pairs = [
        (P(k == X), peer.pmf(k)),
        (P(k + 0.5 >= X), peer.cdf(k)),
        (P(k <= X), peer.sf(k - 1)),
        (P(abs(X - k) < 2), peer.cdf(k + 1) - peer.cdf(k - 2)),
        (quantile(X, 0.713), peer.ppf(0.713)),
        (Var(X), peer.var()),
        (E(X**2), peer.moment(2)),
    ]
    for answer, expected in pairs:
        assert float(answer) == approximate_value(expected)
        assert answer.steps[-1].boxed
    modes = mode(X).value
    assert peer.pmf(int(modes[0] if isinstance(modes, list) else modes)) == approximate_value(max(peer.pmf(range(200))))


@pytest.mark.parametrize("family", ["uniform", "normal", "exponential", "gamma", "chi-squared", "logistic"])
def test_generating_functions_agree_with_quadrature(family):
    X, peer = CONTINUOUS[family](1.5, 1.25)
    lower, upper = peer.ppf(1e-16), peer.isf(1e-16)
    expected = peer.expect(lambda x: 2.718281828459045 ** (x / 8), lb=lower, ub=upper)
    assert float(mgf(X).at({"t": "1/8"})) == pytest.approx(expected, rel=1e-6)
    assert mgf(X).at({"t": 0}) == 1


@pytest.mark.parametrize(
    ("total", "expected"),
    [
        (lambda: Normal(1, sd=3) - 2 * Normal(2, var=4), "N(-3, 5^2)"),
        (lambda: Poisson(2) + Poisson("1/2"), "Poisson(5/2)"),
        (lambda: iid_sum(Bernoulli(0.3), 10), "Binomial(10, 0.3)"),
        (lambda: sample_mean(Exponential(rate=2), 5), "Gamma(5, 10)"),
        (lambda: minimum(Exponential(rate=2), Exponential(rate=3)), "Exponential(5)"),
        (lambda: iid_sum(Geometric("1/3"), 4), "NegativeBinomial(4, 1/3)"),
        (lambda: 3 - 2 * Uniform(0, 1), "Uniform(1, 3)"),
    ],
)
def test_closed_families_keep_a_named_distribution(total, expected):
    assert repr(distribution(total())) == expected


def test_a_sum_of_squared_standard_normals_is_chi_squared():
    assert float(P(iid_sum(Normal(0, sd=1) ** 2, 5) > 3)) == approximate_value(stats.chi2(5).sf(3))


class Rayleigh(Density):
    family = "Rayleigh"
    support = (sp.S.Zero, sp.oo)
    scale = Parameter("sigma", POSITIVE)

    def __init__(self, scale, *, name=None):
        super().__init__(name, scale=scale)

    def density(self, x):
        return x / self.scale**2 * sp.exp(-(x**2) / (2 * self.scale**2))


def test_custom_density_subclass_supports_queries():
    X, peer = Rayleigh(2), stats.rayleigh(scale=2)
    for answer, expected in [(P(X > 1), peer.sf(1)), (Var(X), peer.var()), (median(X), peer.median()), (mode(X), 2)]:
        assert float(answer) == approximate_value(expected)
        assert "Rayleigh" in answer.latex()
    assert P(X < -1) == Fraction(0)
