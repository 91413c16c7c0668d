import mpmath
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

from workings import WorkingsError, check, logistic_regression, poisson_regression, probit_regression
from workings.likelihood.generalized import newton
from workings.likelihood.generalized.separation import find_separating_direction

STATSMODELS_FUNCTIONS = {logistic_regression: smf.logit, probit_regression: smf.probit, poisson_regression: smf.poisson}
parametrize_models = pytest.mark.parametrize(
    "regression", STATSMODELS_FUNCTIONS, ids=lambda regression: regression.__name__
)
STUDY = {"x": [1, 2, 3, 4, 5, 6, 7, 8], "y": [0, 0, 1, 0, 1, 0, 1, 1]}


def generate_data(regression, n, seed):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(
        {"a": random.normal(size=n), "age": random.integers(20, 60, n), "g": random.choice([*"uvw"], n)}
    )
    index = 0.5 * data.a - 0.02 * data.age + 0.8
    data["y"] = random.poisson(np.exp(index)) if regression is poisson_regression else index > random.normal(size=n)
    return data.astype({"y": int})


@parametrize_models
@pytest.mark.parametrize("n", [60, 900])
@pytest.mark.parametrize("formula", ["y ~ a + g", "y ~ a + age + I(age**2)", "y ~ a - 1"])
def test_agreement_with_statsmodels(regression, n, formula):
    data = generate_data(regression, n, seed=n)
    actual, expected = regression(formula, data), STATSMODELS_FUNCTIONS[regression](formula, data).fit(disp=0)
    assert sorted(map(float, actual.coef.values())) == pytest.approx(sorted(expected.params), rel=1e-7)
    assert sorted(map(float, actual.se.values())) == pytest.approx(sorted(expected.bse), rel=1e-7)
    assert float(actual.log_likelihood) == pytest.approx(expected.llf)
    assert list(map(float, actual.predict(data[:3]).value)) == pytest.approx(list(expected.predict(data[:3])))


@pytest.mark.parametrize(
    ("regression", "term"),
    [
        (logistic_regression, lambda y, index: y * index - mpmath.log(1 + mpmath.exp(index))),
        (probit_regression, lambda y, index: mpmath.log(mpmath.ncdf(index if y else -index))),
        (poisson_regression, lambda y, index: y * index - mpmath.exp(index)),
    ],
)
def test_twenty_digits_against_mpmath(regression, term):
    def compute_log_likelihood(a, b):
        return sum(term(y, a + b * x) for x, y in zip(*STUDY.values(), strict=True))

    fit = regression("y ~ x", STUDY)
    with mpmath.workdps(40):
        scores = [lambda *at, order=order: mpmath.diff(compute_log_likelihood, at, order) for order in ((1, 0), (0, 1))]
        best = mpmath.findroot(scores, [float(value) for value in fit.coef.values()])
        hessian = mpmath.matrix(
            [[mpmath.diff(compute_log_likelihood, best, (2 - j - k, j + k)) for j in (0, 1)] for k in (0, 1)]
        )
        errors = [mpmath.sqrt(-(hessian**-1)[j, j]) for j in (0, 1)]
        for actual, expected in zip([*fit.coef.values(), *fit.se.values()], [*best, *errors], strict=True):
            assert isinstance(actual, sp.Float)
            assert abs(mpmath.mpf(actual) / expected - 1) < 1e-20


@parametrize_models
def test_vectorized_fit_agrees_with_ball_arithmetic(regression, monkeypatch):
    data = generate_data(regression, 700, seed=1)
    vectorized_fit = regression("y ~ a + age", data)
    monkeypatch.setattr(newton, "MAX_BALL_ROW_COUNT", 10**6)
    ball_fit = regression("y ~ a + age", data)
    for name in ball_fit.coef:
        assert (
            abs(vectorized_fit.coef[name] / ball_fit.coef[name] - 1)
            + abs(vectorized_fit.se[name] / ball_fit.se[name] - 1)
            < 1e-20
        )


@pytest.mark.parametrize("copies", [1, 200])
def test_two_group_fit_matches_closed_form_at_any_scale(copies):
    x = [10**9, 10**9 + 1]
    counts = poisson_regression("y ~ x", {"x": x * copies, "y": [10**6, 3 * 10**6] * copies})
    assert abs(counts.coef["x"] - sp.log(3)) < 1e-20
    balanced = logistic_regression("y ~ x", {"x": [0, 0, 0, 1, 1, 1] * copies, "y": [0, 1, 1] * 2 * copies})
    assert balanced.coef["x"].is_zero
    assert abs(balanced.coef["Intercept"] - sp.log(2)) < 1e-20


@pytest.mark.parametrize("copies", [1, 150])
@pytest.mark.parametrize(
    ("regression", "x", "y", "cause"),
    [
        (logistic_regression, [1, 2, 3, 4], [0, 0, 1, 1], "a cut in x"),
        (logistic_regression, [1, 2, 2, 4], [0, 0, 1, 1], "a cut in x"),
        (probit_regression, [0, 0, 1, 1], [0, 1, 1, 1], "a cut in x"),
        (logistic_regression, [1, 2, 3], [1, 1, 1], "y is 1 in every row"),
        (poisson_regression, [0, 0, 1, 1], [0, 0, 1, 3], "x takes one value"),
    ],
)
def test_separated_data_are_refused_with_the_reason(regression, x, y, cause, copies):
    with pytest.raises(WorkingsError, match=f"separated.*{cause}"):
        regression("y ~ x", {"x": x * copies, "y": y * copies})


@pytest.mark.parametrize("regression", [logistic_regression, probit_regression])
def test_nearly_separated_data_are_fitted(regression):
    fit = regression("y ~ x", {"x": [1, "2.000000000000000001", 2, 3], "y": [0, 0, 1, 1]})
    assert fit.coef["x"] > 8


@given(st.lists(st.tuples(*[st.integers(-3, 3)] * 3), min_size=1, max_size=9))
def test_separation_agrees_with_linear_program(rows):
    matrix = np.array(rows)
    best = optimize.linprog(-matrix.sum(0), A_ub=-matrix, b_ub=np.zeros(len(rows)), bounds=(-1, 1))
    direction = find_separating_direction(set(rows))
    assert (direction is not None) == (best.fun < -1e-9)
    assert direction is None or min(matrix @ direction) >= 0 < max(matrix @ direction)


@parametrize_models
@pytest.mark.parametrize("formula", ["y ~ a", "y ~ a + g", "y ~ a - 1", "y ~ 1"])
def test_working_has_all_sections_in_order(regression, formula):
    working = regression(formula, generate_data(regression, 40, seed=2)).latex()
    indices = [working.index(keyword) for keyword in ("index", "likelihood", "score", "Hessian", "Newton", "fitted")]
    assert indices == sorted(indices)


def test_wald_test_and_interval_agree_with_statsmodels():
    fit, expected = logistic_regression("y ~ x", STUDY), smf.logit("y ~ x", pd.DataFrame(STUDY)).fit(disp=0)
    assert float(fit.z_test("x")) == pytest.approx(expected.pvalues["x"])
    assert list(map(float, fit.interval("x"))) == pytest.approx(list(expected.conf_int().loc["x"]))


@pytest.mark.parametrize(
    ("regression", "data", "message"),
    [
        (logistic_regression, {"x": [1, 2, 3], "y": [1, 2, 1]}, "must be 0 or 1, but it takes the value 2"),
        (poisson_regression, {"x": [1, 2, 3], "y": [1, -2, 1]}, "must be a count"),
        (probit_regression, {"x": [2, 2, 2], "y": [1, 0, 1]}, "constant"),
    ],
)
def test_invalid_data_are_refused(regression, data, message):
    with pytest.raises(WorkingsError, match=message):
        regression("y ~ x", data)


@parametrize_models
def test_checker_accepts_fit_and_prediction(regression):
    fit = regression("y ~ x", STUDY)
    assert [check(answer.latex()).status for answer in (fit, fit.predict(7))] == [0, 0]
