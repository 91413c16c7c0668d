from fractions import Fraction
from itertools import product
from math import prod

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from workings import Model, Normal, Uniform, WorkingsError, minimize, moment_rule
from workings.notation.text import text

mu, n, sigma, theta = sp.symbols("mu n sigma theta")
SAMPLE = Model(r"E(Y_i) = \mu", r"Var(Y_i) = \sigma^2")
LINE = minimize(r"\sum (Y_i - b_0 - b_1 X_i)^2", over=["b_0", "b_1"])
REGRESSION = Model(r"Y_i = \beta_0 + \beta_1 X_i + u_i", "E(u_i) = 0", r"Var(u_i) = \sigma^2")
# A skewed error with mean 0 and standard deviation 2.
ERROR = {-1: Fraction(4, 5), 4: Fraction(1, 5)}


def enumerate_moments(statistic, size):
    """The mean and the variance of a function of `size` independent errors."""
    outcomes = [(statistic(errors), prod(map(ERROR.get, errors))) for errors in product(ERROR, repeat=size)]
    mean = sum(value * probability for value, probability in outcomes)
    return mean, sum((value - mean) ** 2 * probability for value, probability in outcomes)


def compute_average(values):
    return Fraction(sum(values), len(values))


@pytest.mark.parametrize(
    ("moment", "rule"),
    [
        ("E(a + bX)", "a + b E(X)"),
        ("E(X + Y)", "E(X) + E(Y)"),
        ("E[(X - c)^2]", "E(X^2) - 2c E(X) + c^2"),
        ("Var(X)", "E(X^2) - [E(X)]^2"),
        ("Var(a + bX)", "b^2 Var(X)"),
        ("Var(U - 2V)", "Var(U) - 4 Cov(U, V) + 4 Var(V)"),
        ("SD(3 - 2X)", "2 SD(X)"),
        ("Cov(X, Y)", "E(X Y) - E(X) E(Y)"),
        ("Cov(X + Y, X - Y)", "Var(X) - Var(Y)"),
    ],
)
def test_rules_for_arbitrary_variables(moment, rule):
    assert text(moment_rule(moment).steps[-1].statement.last) == rule


def test_a_rule_with_known_moments():
    assert moment_rule("Var(3X - 2Y + 5)", assume=["Var(X) = 4", "Var(Y) = 8", "Cov(X, Y) = -2"]) == 92


@pytest.mark.parametrize("moment", ["X + Y", "Var(a)", "E(Y | X)"])
def test_non_moment_argument_is_rejected(moment):
    with pytest.raises(WorkingsError):
        moment_rule(moment)


@pytest.mark.parametrize(
    ("estimator", "statistic"),
    [
        (r"\bar Y", compute_average),
        (r"T = \frac{1}{n+1}\sum Y_i", lambda y: Fraction(sum(y), len(y) + 1)),
        (r"\frac{Y_1 + 3Y_2}{4} - 1", lambda y: Fraction(y[0] + 3 * y[1], 4) - 1),
        (r"\frac12 \bar Y + \frac12 Y_1", lambda y: (compute_average(y) + y[0]) / 2),
    ],
)
@pytest.mark.parametrize("size", [2, 5])
def test_linear_estimators_agree_with_enumeration(estimator, statistic, size):
    mean, variance = enumerate_moments(lambda errors: statistic([7 + u for u in errors]), size)
    values = {mu: 7, sigma: 2, n: size}
    assert SAMPLE.bias(estimator, of=r"\mu").value.subs(values) == mean - 7
    assert SAMPLE.variance(estimator).value.subs(values) == variance
    assert SAMPLE.mse(estimator, of=r"\mu").value.subs(values) == variance + (mean - 7) ** 2


def test_sample_variance_is_unbiased_with_divisor_n_minus_one():
    squares = r"\sum (Y_i - \bar Y)^2"
    assert SAMPLE.bias(rf"\frac1n {squares}", of=r"\sigma^2") == -(sigma**2) / n
    assert SAMPLE.bias(rf"S^2 = \frac{{1}}{{n-1}} {squares}", of=r"\sigma^2") == 0
    mean, _ = enumerate_moments(lambda y: sum((value - compute_average(y)) ** 2 for value in y), 4)
    assert SAMPLE.expectation(squares).at({"n": 4, "sigma": 2}) == mean


def test_the_slope_and_intercept_agree_with_enumeration():
    variances = {name: REGRESSION.variance(LINE.estimator(name)) for name in ("b_0", "b_1")}
    assert REGRESSION.bias(LINE.estimator("b_0"), of=r"\beta_0") == 0
    assert REGRESSION.bias(LINE.estimator("b_1"), of=r"\beta_1") == 0

    @settings(max_examples=10)
    @given(st.lists(st.integers(-5, 5), min_size=2, max_size=5, unique=True))
    def check_moments(x):
        def compute_slope(y):
            deviations = [value - compute_average(x) for value in x]
            return sum(d * value for d, value in zip(deviations, y, strict=True)) / sum(d * d for d in deviations)

        statistics = {"b_0": lambda y: compute_average(y) - compute_slope(y) * compute_average(x), "b_1": compute_slope}
        for name, variance in variances.items():
            assert variance.at({"X": x, "sigma": 2}) == enumerate_moments(statistics[name], len(x))[1]

    check_moments()


def test_omitted_intercept_biases_the_slope():
    bias = REGRESSION.bias(minimize(r"\sum (Y_i - bX_i)^2", over="b").estimator("b"), of=r"\beta_1")
    assert bias.at({"X": [1, 2, 3], "beta_0": 7}) == Fraction(7 * 6, 14)
    assert "biased" in bias.steps[-1].reason.split()[-1]


@pytest.mark.parametrize(
    ("errors", "variance"),
    [(r"\sigma^2 I", "σ^2(X′X)^-1"), (r"\Omega", "(X′X)^-1 X′Ω X(X′X)^-1")],
)
def test_the_variance_of_the_coefficient_vector(errors, variance):
    model = Model(r"y = X\beta + u", "E(u | X) = 0", f"Var(u | X) = {errors}")
    coefficients = minimize("(y - Xb)'(y - Xb)", over="b").estimator("b")
    assert model.bias(coefficients, of=r"\beta") == 0
    assert text(model.variance(coefficients).steps[-1].statement.last) == variance


def test_the_population_slope_and_an_omitted_variable():
    assert Model(r"Y = \theta X + \epsilon", r"Cov(X, \epsilon) = 0").slope("Y", on="X") == theta
    omitted = Model("Y = a + bX + cZ + u", "Cov(X, u) = 0").slope("Y", on="X")
    assert repr(omitted) == "b + c Cov(X, Z)/Var(X)"


def test_correlated_unequal_and_named_samples():
    correlated = Model(r"E(Y_i) = \mu", "Var(Y_i) = 1", r"Cov(Y_i, Y_j) = \rho")
    assert correlated.variance(r"\bar Y") == (1 + (n - 1) * sp.Symbol("rho")) / n
    unequal = Model("E(Y_i) = 0", r"Var(Y_i) = \sigma_i^2")
    assert unequal.variance(r"\bar Y").at({"sigma": [1, 2]}) == Fraction(5, 4)
    two = Model("E(X_1) = 0", "E(X_2) = 0", "Var(X_1) = 1", "Var(X_2) = 4")
    assert two.variance("(X_1 + X_2)/2") == Fraction(5, 4)
    normal = Model(Y=Normal(mu, sd=sigma))
    assert normal.variance(r"\frac{1}{n-1} \sum (Y_i - \bar Y)^2") == 2 * sigma**4 / (n - 1)
    assert Model(Y=Uniform(0, theta)).mse(r"2\bar Y", of=r"\theta") == theta**2 / (3 * n)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: SAMPLE.variance(r"\sum (Y_i - \bar Y)^2"), "the model does not give"),
        (lambda: SAMPLE.expectation(r"1/\bar Y"), "the model does not give"),
        (lambda: SAMPLE.variance(r"\bar X"), "none of the model's random variables"),
        (lambda: Model(r"Y_i = \mu + u_i"), "at least one moment"),
    ],
)
def test_underdetermined_query_is_rejected(ask, message):
    with pytest.raises(WorkingsError, match=message):
        ask()
