"""The probability values of the two lectures, and the lines that their slides show."""

from fractions import Fraction

import pytest
import sympy as sp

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
    Rational,
    Uniform,
    Var,
    distribution,
    histogram,
    mode,
    pdf,
    sqrt,
    standardize,
    total_probability,
)
from workings.exact.normal import Phi

INTERVAL = r"P(-1 \le Z \le 1) = 0.6827"
SAMPLE = [4, 12, 15, 18, 22, 24, 25, 27, 31, 36]


@pytest.fixture
def heads():
    return Discrete.from_outcomes(["TT", "HT", "TH", "HH"], lambda outcome: outcome.count("H"))


@pytest.fixture
def payoff():
    return Discrete({-2: 0.25, 0: 0.5, 4: 0.25})


def capture_working(answer, capsys):
    answer.show()
    return " ".join(capsys.readouterr().out.replace("▸", "").split())


def test_two_coin_tosses_match_lecture(heads):
    assert distribution(heads).value == {0: Fraction(1, 4), 1: Fraction(1, 2), 2: Fraction(1, 4)}
    assert [P(heads == 1), P(heads >= 1), P(heads <= 1)] == [Fraction(1, 2), Fraction(3, 4), Fraction(3, 4)]
    assert [E(heads), E(heads**2), Var(heads)] == [1, Fraction(3, 2), Fraction(1, 2)]


@pytest.mark.parametrize(("width", "counts"), [(10, [1, 3, 4, 2]), (5, [1, 0, 1, 2, 2, 2, 1, 1])])
def test_histograms_match_lecture(width, counts):
    assert histogram(SAMPLE, width=width, start=0).value == counts


def test_uniform_probabilities_match_lecture(capsys):
    assert "(5 - 2)(1/10) = 3/10 = 0.3" in capture_working(P(Uniform(0, 10).between(2, 5)), capsys)
    X = Uniform(2, 8)
    assert pdf(X, 4) == Fraction(1, 6)
    assert P(X.between(3, 6)) == Fraction(1, 2)


def test_normal_interval_standardizes_both_ends(capsys):
    answer = P(Normal(70, sd=10).between(60, 80), using=[INTERVAL])
    assert answer.value == Phi(1) - Phi(-1)
    working = capture_working(answer, capsys)
    assert "(60 - 70)/10 = -1" in working
    assert "P(60 ≤ X ≤ 80) = P(-1 ≤ Z ≤ 1) ≈ 0.6827" in working


def test_linear_transformations_of_a_normal():
    X = Normal(50, sd=5)
    Y = (2 * X + 10).named("Y")
    assert [repr(distribution(variable)) for variable in (X + 10, 2 * X, Y)] == [
        "N(60, 5^2)",
        "N(100, 10^2)",
        "N(110, 10^2)",
    ]
    assert distribution(Y).value.args == (110, 100)
    assert repr(distribution(standardize(X))) == "N(0, 1)"
    assert P(Y.between(100, 120), using=[INTERVAL]).decimal(4) == "0.6827"


def test_payoff_moments_match_lecture(payoff, capsys):
    assert [E(payoff), mode(payoff), E(payoff**2), Var(payoff)] == [Fraction(1, 2), 0, 5, Fraction(19, 4)]
    assert SD(payoff).value == sqrt(19) / 2
    assert repr(Var(payoff)) == "19/4 = 4.75"
    assert "0.25 + 0.5 + 0.25 = 1" in capture_working(total_probability(payoff), capsys)
    assert "(-2)^2(0.25) + 0^2(0.5) + 4^2(0.25) = 5" in capture_working(E(payoff**2), capsys)


def test_covariance_and_correlation():
    X, Y = Joint({(1, 1): "1/3", (2, 3): "1/3", (3, 2): "1/3"})
    assert [E(X), E(Y), Cov(X, Y), Corr(X, Y), E(Y, given=X == 2)] == [2, 2, Fraction(1, 3), Fraction(1, 2), 3]


def test_binomial_coin_example_matches_lecture():
    assert P(Binomial(50, 0.5) >= 48) == Fraction(319, 2**48)


def test_scaled_exponential_is_derived_by_cdf_method(capsys):
    Y = (2 * Exponential(rate=1)).named("Y")
    assert pdf(Y).at({"y": 3}) == sp.exp(-Rational(3, 2)) / 2
    assert "P(Y ≤ y) = P(2X ≤ y)" in capture_working(pdf(Y), capsys)
    assert P(Y == 1) == 0
    assert "single point is 0" in capture_working(P(Y == 1), capsys)


def test_cases_that_other_libraries_get_wrong():
    assert P(Normal(7.74, sd=1.95) > 6.23).value == Phi(Rational(151, 195))
    assert P(Binomial(15, "3/4") >= 6).decimal(6) == "0.999205"
    assert 0 < P(Binomial(2000, 0.5) > 1990).value < Rational(1, 10**500)
