"""Each statement of a `Model` is used or refused, and no default overrides one."""

from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from workings import Model, Poisson, WorkingsError, check, minimize
from workings.notation.text import text

c, m, mu, n, rho, sigma, tau, theta = sp.symbols("c m mu n rho sigma tau theta")
SAMPLE = (r"E(Y_i) = \mu", r"Var(Y_i) = \sigma^2")
ERRORS = ("E(u_i) = 0", r"Var(u_i) = \sigma^2")
LINE = r"Y_i = \beta_0 + \beta_1 X_i + u_i"
EFFECT = (r"Y_i = \mu + \alpha + u_i", *ERRORS, r"Var(\alpha) = \tau^2")
MEAN = r"\bar Y"
SLOPE = minimize(r"\sum (Y_i - b_0 - b_1 X_i)^2", over=["b_0", "b_1"]).estimator("b_1")
NEIGHBOURS = sigma**2 / n + 2 * (n - 1) * rho / n**2


def get_verdicts(answer):
    return {step.verdict for step in check(answer.latex()).steps}


@pytest.mark.parametrize(
    ("statements", "estimator", "expected"),
    [
        ((*SAMPLE, r"Cov(Y_1, Y_2) = \rho"), "(Y_1 + Y_2)/2", (sigma**2 + rho) / 2),
        ((*SAMPLE, r"Cov(Y_3, Y_1) = \rho"), "Y_1 + Y_2 - Y_3", 3 * sigma**2 - 2 * rho),
        ((*SAMPLE, r"Cov(Y_1, Y_2) = \rho"), MEAN, sigma**2 / n + 2 * rho / n**2),
        ((*SAMPLE, r"Cov(Y_i, Y_{i+1}) = \rho"), MEAN, NEIGHBOURS),
        ((*SAMPLE, r"Cov(Y_i, Y_j) = \rho \text{ for } |i - j| = 1"), MEAN, NEIGHBOURS),
        ((*SAMPLE, r"Cov(Y_i, Y_{i-1}) = \rho", r"Cov(Y_i, Y_j) = 0 \text{ for } |i - j| > 1"), MEAN, NEIGHBOURS),
        ((*SAMPLE, r"Cov(Y_i, Y_{i+2}) = \rho"), MEAN, sigma**2 / n + 2 * (n - 2) * rho / n**2),
        ((*SAMPLE, r"Corr(Y_i, Y_j) = \rho, i \ne j"), MEAN, sigma**2 * (1 + (n - 1) * rho) / n),
        ((r"Y_i = u_i + \theta u_{i-1}", *ERRORS), r"\sum Y_i", sigma**2 * (n * (1 + theta**2) + 2 * (n - 1) * theta)),
        (EFFECT, MEAN, tau**2 + sigma**2 / n),
        ((*EFFECT, r"Cov(\alpha, u_i) = 0"), MEAN, tau**2 + sigma**2 / n),
        ((*EFFECT, r"\alpha \perp u_i"), MEAN, tau**2 + sigma**2 / n),
        ((*EFFECT, r"Cov(\alpha, u_i) = c"), MEAN, tau**2 + sigma**2 / n + 2 * c),
        ((r"\mu = E(Y_i)", r"SD(Y_i) = \sigma", "n = 5"), MEAN, sigma**2 / 5),
        ((r"E(Y_i) = \mu", r"E(Y_i^2) = \mu^2 + \sigma^2"), MEAN, sigma**2 / n),
        ((r"Y_i - \mu = u_i", *ERRORS), MEAN, sigma**2 / n),
        ((r"Y_i \sim Poisson(\theta)",), MEAN, theta / n),
        ((r"Y_i \sim Bernoulli(\pi)",), MEAN, sp.Symbol("pi") * (1 - sp.Symbol("pi")) / n),
        (("Var(X_i) = 1", "Var(Y_i) = 4", "Cov(X_i, Y_i) = 1"), r"\bar X - \bar Y", 3 / n),
        (("Var(Y_{1i}) = 1", "Var(Y_{2i}) = 4"), r"\sum Y_{1i} - \sum Y_{2i}", 5 * n),
        (("Var(X_i) = 1", "Var(Y_i) = 4"), r"\bar Y + \frac1n \sum_{i=1}^n X_i", 5 / n),
        (SAMPLE, r"Y_{n+1} - \bar Y", sigma**2 * (1 + 1 / n)),
        (SAMPLE, r"\bar Y + Y_1 - Y_2", sigma**2 * (2 + 1 / n)),
        (SAMPLE, r"\sum_{i=1}^5 Y_i + Y_7", 6 * sigma**2),
    ],
)
def test_variance_uses_each_statement(statements, estimator, expected):
    answer = Model(*statements).variance(estimator)
    assert sp.simplify(answer.value - expected) == 0
    assert "wrong" not in get_verdicts(answer)


def test_overlapping_sums_need_the_order_of_their_sizes():
    estimator = r"\sum_{i=1}^m Y_i + \sum_{i=1}^n Y_i"
    assert sp.expand(Model(*SAMPLE, "m < n").variance(estimator).value) == 3 * m * sigma**2 + n * sigma**2
    with pytest.raises(WorkingsError, match="which of m and n is larger"):
        Model(*SAMPLE).variance(estimator)


@pytest.mark.parametrize("squares", [r"\sum_{i=1}^5 (Y_i - \bar Y)^2", r"\sum_{i=1}^5 Y_i^2 - 5\bar Y^2"])
def test_mean_takes_its_size_from_a_sum_of_squares(squares):
    assert Model(*SAMPLE).expectation(squares) == 4 * sigma**2


@pytest.mark.parametrize(("limit", "term_count"), [("n-1", n - 1), ("m", m), ("3", 3)])
def test_mean_does_not_take_its_size_from_another_sample(limit, term_count):
    variance = Model("Var(X_i) = 1", "Var(Y_i) = 4").variance(rf"\bar Y + \sum_{{i=1}}^{{{limit}}} X_i")
    assert sp.expand(variance.value) == 4 / n + term_count


def test_normal_distribution_supplies_fourth_moments():
    variance = Model(r"Y_i \sim N(\mu, \sigma^2)").variance(r"\frac{1}{n-1} \sum (Y_i - \bar Y)^2")
    assert variance == 2 * sigma**4 / (n - 1)


@settings(max_examples=10)
@given(st.lists(st.integers(-3, 3), min_size=4, max_size=4).filter(any), st.integers(1, 3), st.integers(-2, 2))
def test_lagged_covariance_agrees_with_the_quadratic_form(weights, lag, covariance):
    estimator = " + ".join(f"({weight}) Y_{index}" for index, weight in enumerate(weights, 1))
    matrix = sp.Matrix(4, 4, lambda row, column: {0: 5, lag: covariance}.get(abs(row - column), 0))
    expected = (sp.Matrix([weights]) * matrix * sp.Matrix(weights))[0]
    assert Model("Var(Y_i) = 5", f"Cov(Y_i, Y_{{i+{lag}}}) = {covariance}").variance(estimator) == expected


@pytest.mark.parametrize("statement", [r"Cov(Y_1, Y_2) = \rho", r"Cov(Y_i, Y_{i+1}) = \rho", r"Cov(Y_i, Y_j) = \rho"])
def test_working_does_not_claim_independence_against_a_covariance(statement):
    assert "independent" not in Model(*SAMPLE, statement).variance(MEAN).latex()


@pytest.mark.parametrize(
    "statements",
    [
        ("E(u_i | X_i) = 0", r"Var(u_i | X_i) = \sigma^2"),
        (r"u_i \mid X_i \sim N(0, \sigma^2)",),
        (*ERRORS, r"X_i \perp u_i"),
    ],
)
def test_estimator_is_conditioned_on_all_observations(statements):
    answer = Model(LINE, *statements).variance(SLOPE)
    assert text(answer.label) == "Var(β̂₁ | X₁, …, Xₙ)"
    assert not any("| Xᵢ" in text(step.statement) for step in answer.steps[1:] if not isinstance(step.statement, str))
    evaluated = answer.at({"X": [1, 2, 3, 4], "sigma": 2})
    assert evaluated == Fraction(4, 5)
    assert "wrong" not in get_verdicts(evaluated)


@pytest.mark.parametrize(
    ("statements", "message"),
    [
        ((r"Y_i = \rho Y_{i-1} + u_i", *ERRORS), "from itself or from its own lags"),
        (("Y_i = Z_i + u_i", "Z_i = 2Y_i + u_i", *ERRORS), "from itself"),
        ((r"Y_i = \mu + u_i", "Y_i = 2u_i", *ERRORS), "Another equation"),
        ((*SAMPLE, "Y_2 = Y_1"), "single out one observation"),
        ((*SAMPLE, r"Var(Y_1) = 2\sigma^2"), "contradicts"),
        ((*SAMPLE, r"Cov(Y_i, Y_j) = \rho", r"Y_i \perp Y_j"), "contradicts"),
        ((*SAMPLE, r"Cov(Y_i, Y_j) = 0", r"Cov(Y_1, Y_2) = \rho"), "contradicts"),
        ((LINE, "E(u_i | X_i) = 0", "E(u_i) = 1"), "contradicts"),
        ((LINE, "E(u_i | X_i) = 0", r"Var(u_i) = \sigma^2"), "the model does not give"),
        ((*SAMPLE, "Cov(Y_i, Y_j) > 0"), "the model does not give"),
        ((*SAMPLE, r"Cov(Y_i, Y_j) = 0 \text{ for } |i - j| > 1"), "the model does not give"),
        ((*SAMPLE, r"Cov(Y_1, Y_i) = \rho"), "cannot be solved for one moment"),
        ((*SAMPLE, r"Cov(Y_i, Y_{i+k}) = \rho^k"), "a letter plus or minus a number"),
        ((*SAMPLE, r"Cov(Y_i, Y_{i+500}) = \rho"), "above the limit"),
        ((r"E(Y_i) = \mu", r"Var(Y_i) = 1 \text{ for } i > 3"), "not supported"),
        ((r"E(Y_{ij}) = \mu",), "two indices"),
        ((*SAMPLE, "Y_i > 0"), "State a bound on a parameter"),
        ((*SAMPLE, "P(Y_i = 1) = 0.5"), "State an equation"),
        ((r"Y_i \sim Exp(2)",), "as a keyword"),
        (("E(Y_i) = 3", "E(Y_i^2) = 4"), "impossible"),
        (("Var(Y_i) = 1", "Cov(Y_i, Y_{i+1}) = 2"), "impossible"),
        ((r"Var(Y_i) = -\sigma^2",), "impossible"),
        ((*SAMPLE, r"\mu > 0", r"\mu < 0"), "impossible"),
        ((*SAMPLE, "n = -2"), "impossible"),
    ],
)
def test_unusable_statements_are_refused(statements, message):
    with pytest.raises(WorkingsError, match=message):
        Model(*statements).variance(MEAN)


def test_keyword_distribution_must_agree_with_the_statements():
    assert Model("Cov(Y_1, Y_2) = 1", Y=Poisson(2)).variance("Y_1 + Y_2") == 6
    with pytest.raises(WorkingsError, match="contradicts"):
        Model("E(Y_i) = 3", Y=Poisson(2))


@pytest.mark.parametrize(
    ("statements", "estimator", "values", "message"),
    [
        ((), MEAN, {"n": -2}, "positive integer"),
        ((), MEAN, {"n": 2.5}, "positive integer"),
        ((), MEAN, {"sigma": -1}, "σ ≥ 0"),
        ((), r"\bar Y + Y_3", {"n": 2}, "n ≥ 3"),
        ((), "Y_1 + Y_n", {"n": 1}, "n ≥ 2"),
        ((), r"\frac{1}{n-1} \sum Y_i", {"n": 1}, "n - 1 ≠ 0"),
        ((r"n \ge 30",), MEAN, {"n": 3}, "n ≥ 30"),
        ((r"\sum w_i = 1",), r"\sum w_i Y_i", {"w": [1, 2]}, "Σ wᵢ = 1"),
        (("w_i > 0",), r"\sum w_i Y_i", {"w": [1, -2]}, "observation 2"),
        ((r"Cov(Y_1, Y_2) = \rho",), "Y_1 - Y_2", {"sigma": 1, "rho": -3}, r"\|Cov"),
        ((r"Corr(Y_i, Y_j) = \rho",), MEAN, {"rho": 2}, "Corr"),
        ((r"Corr(Y_i, Y_j) = \rho",), "Y_1 - Y_2 + Y_3/n", {"rho": -0.05, "n": 50}, r"Var\(Σ"),
        ((r"Corr(Y_i, Y_{i+1}) = \rho",), MEAN, {"rho": 0.9, "n": 50}, "positive semidefinite"),
    ],
)
def test_at_holds_values_to_the_model(statements, estimator, values, message):
    answer = Model(*SAMPLE, *statements).variance(estimator)
    with pytest.raises(WorkingsError, match=message):
        answer.at(values)


def test_second_at_is_held_to_the_values_of_the_first():
    answer = Model(*SAMPLE, r"Cov(Y_1, Y_2) = \rho").variance("Y_1 - Y_2").at({"sigma": 1})
    assert answer.at({"rho": -1}) == 4
    with pytest.raises(WorkingsError, match="Cov"):
        answer.at({"rho": -3})


def test_at_takes_data_for_a_mean_and_for_single_observations():
    assert Model(LINE, *ERRORS).expectation(MEAN).at({"X": [1, 2, 6], "beta_0": 1, "beta_1": 2}) == 7
    unequal = Model(r"Var(Y_i) = \tau_i^2").variance(r"\sum_{i=1}^{n-1} Y_i")
    assert unequal.at({"tau": [1, 2, 3]}) == 5


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: Model(*SAMPLE).variance(r"\mu = \bar Y"), "already uses the name"),
        (lambda: Model(*SAMPLE).variance(r"\bar Y + \sum_{i=1}^3 Y_i"), "is the mean of n observations"),
        (lambda: Model("E(Y_i^2) = 2").variance(r"2\bar Y + \sum_{i=1}^2 Y_i"), "is the mean of n observations"),
        (lambda: Model(*SAMPLE).variance(r"\bar Y - \frac1m \sum_{i=1}^m Y_i"), "is the mean of n observations"),
        (lambda: Model(*SAMPLE).variance(r"\sum_{i=1}^2 Y_i - 2(\bar Y)"), "is the mean of n observations"),
        (lambda: Model(*EFFECT).mse(MEAN, of=r"\alpha"), "must be a parameter"),
    ],
)
def test_ambiguous_questions_are_refused(ask, message):
    with pytest.raises(WorkingsError, match=message):
        ask()
