"""Fits whose expected coefficients and predictions were printed by R 4.2.2's lm and glm."""

import math
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workings import WorkingsError, check, logistic_regression, ols, poisson_regression, probit_regression

DATA = {
    "y": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7],
    "x": [1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 2.5, 0, 4, 6],
    "z": [2, 7, 1, 8, 2, 8, 1, 8, 2, 8, 4, 5, 9, 3],
    "L": [letter == "T" for letter in "TFFTTFTFFTTFTF"],
    "f": list("abcabcabcabcab"),
    "g": list("uuuvvvuuuvvvuv"),
    "b": [0, 0, 1, 0, 1, 0, 1, 1, 0, 1, 1, 0, 0, 1],
    "m": [1, None, 3, 2, 5, None, 4, 4, 9, 1, 2, 7, 3, 6],
}
POINT = {"x": 10, "z": 3, "L": True, "f": "b", "g": "v", "m": 2}

# Every combination of levels, six times.
FACTORIAL_DATA = dict(zip("rLgf", zip(*product(range(6), [False, True], "uv", "abc"), strict=True), strict=True)) | {
    name: np.random.default_rng(seed).integers(1, 1000, 72).tolist() for seed, name in enumerate("xzy")
}


def assert_fit_matches(fit, coefficients, prediction):
    assert len(fit.coef) == len(coefficients)
    assert {name: float(fit.coef[name]) for name in coefficients} == pytest.approx(coefficients, rel=1e-5)
    assert float(fit.predict(POINT).value) == pytest.approx(prediction, rel=1e-5)


@pytest.mark.parametrize("container", [dict, pd.DataFrame, lambda data: pl.DataFrame(data, strict=False)])
@pytest.mark.parametrize(
    ("formula", "coefficients", "prediction"),
    [
        ("y ~ 0 + L", {"LFALSE": 5.7142857, "LTRUE": 4}, 4),
        ("y ~ x:L", {"(Intercept)": 4.9355924, "x:LFALSE": 0.15299939, "x:LTRUE": -0.18261659}, 3.1094264),
        (
            "y ~ L/x",
            {"(Intercept)": 5.061674, "LTRUE": -0.25577857, "LFALSE:x": 0.13436123, "LTRUE:x": -0.16351502},
            3.1707453,
        ),
        (
            "y ~ x:I(z > 5)",
            {"(Intercept)": 4.9975367, "x:I(z > 5)FALSE": -0.067153098, "x:I(z > 5)TRUE": 0.0081175695},
            4.3260057,
        ),
        (
            "y ~ f:g",
            {"(Intercept)": 8.5, "fa:gu": -3.8333333, "fb:gu": -5, "fc:gu": -4, "fa:gv": -6.5, "fb:gv": -2.8333333},
            5.6666667,
        ),
        ("y ~ I(L == TRUE)", {"(Intercept)": 5.7142857, "I(L == TRUE)TRUE": -1.7142857}, 4),
        ("y ~ !L", {"(Intercept)": 4, "!LTRUE": 1.7142857}, 4),
        ("y ~ I(!x > 4 & L)", {"(Intercept)": 5, "I(!x > 4 & L)TRUE": -0.5}, 5),
        ("y ~ ifelse(x > 0, log(x), 0)", {"(Intercept)": 4.6578688, "ifelse(x > 0, log(x), 0)": 0.1445956}, 4.9908124),
        (
            "y ~ poly(x, 2)",
            {"(Intercept)": 4.8571429, "poly(x, 2)1": -0.19488955, "poly(x, 2)2": -1.2229477},
            4.3716922,
        ),
        (
            "y ~ poly(x, 2, raw=T):L",
            {
                "(Intercept)": 4.8087406,
                "poly(x, 2, raw = T)1:LFALSE": 0.10852627,
                "poly(x, 2, raw = T)2:LFALSE": 0.0085139214,
                "poly(x, 2, raw = T)1:LTRUE": -0.054601373,
                "poly(x, 2, raw = T)2:LTRUE": -0.013177017,
            },
            2.9450252,
        ),
        ("y ~ scale(x) + m", {"(Intercept)": 2.9904007, "scale(x)": -0.61300271, "m": 0.47792698}, 2.9527567),
        ("y ~ x + offset(z)", {"(Intercept)": 0.73910638, "x": -0.15105824}, 2.228524),
        (
            "y ~ g + x %in% g",
            {"(Intercept)": 3.1067961, "gv": 3.5000198, "gu:x": 0.24271845, "gv:x": -0.23906409},
            4.216175,
        ),
        ('y ~ I(f %in% c("a", "b"))', {"(Intercept)": 6.5, 'I(f %in% c("a", "b"))TRUE': -2.3}, 4.2),
        (
            "y ~ relevel(as.factor(f), ref=2)",
            {"(Intercept)": 4.8, "relevel(as.factor(f), ref = 2)a": -1.2, "relevel(as.factor(f), ref = 2)c": 1.7},
            4.8,
        ),
        (
            "y ~ log(z, 2) + pmin(x, 5) + I(-z %% 3)",
            {"(Intercept)": 8.0111462, "log(z, 2)": 0.070370791, "pmin(x, 5)": -0.13474019, "I(-z%%3)": -2.4442992},
            7.4489804,
        ),
        ("y ~ cut(x, c(0, 5, Inf))", {"(Intercept)": 4, "cut(x, c(0, 5, Inf))(5,Inf]": 1.3333333}, 5.3333333),
        ("y ~ ifelse(is.na(m), 0, m)", {"(Intercept)": 3.8229885, "ifelse(is.na(m), 0, m)": 0.30804598}, 4.4390805),
        ("y ~ I(m > 3 | L)", {"(Intercept)": 4, "I(m > 3 | L)TRUE": 0.90909091}, 4.9090909),
        ("y ~ as.numeric(L) - 1", {"as.numeric(L)": 4}, 4),
    ],
)
def test_least_squares_matches_lm(formula, coefficients, prediction, container):
    assert_fit_matches(ols(formula, container(DATA)), coefficients, prediction)


@pytest.mark.parametrize(
    ("regression", "formula", "coefficients", "prediction"),
    [
        (logistic_regression, "factor(b) ~ x", {"(Intercept)": -1.4091464, "x": 0.29082064}, 0.81743424),
        (logistic_regression, "factor(f) ~ x", {"(Intercept)": 1.0163039, "x": -0.085686156}, 0.53977635),
        (
            logistic_regression,
            "b ~ scale(x) + offset(z/10)",
            {"(Intercept)": -0.46664726, "scale(x)": 0.90340672},
            0.78541572,
        ),
        (
            probit_regression,
            "b ~ poly(x, 2) + offset(z/10)",
            {"(Intercept)": -0.52017457, "poly(x, 2)1": 2.0373888, "poly(x, 2)2": -0.96636942},
            0.64849516,
        ),
        (poisson_regression, "y ~ x + offset(log(z))", {"(Intercept)": 0.14789668, "x": -0.02956283}, 2.5879878),
        (
            poisson_regression,
            "y ~ L:g",
            {"(Intercept)": 1.252763, "LFALSE:gu": 0.13353139, "LTRUE:gu": 0.28768207, "LFALSE:gv": 0.82667857},
            3.5,
        ),
    ],
)
def test_generalized_regression_matches_glm(regression, formula, coefficients, prediction):
    assert_fit_matches(regression(formula, DATA), coefficients, prediction)


def test_nested_powers_are_coded_in_the_term_order_of_r():
    fit = ols("y ~ (g:x + (z + f/(z + g)^2))^2", FACTORIAL_DATA)
    r_names = """
        (Intercept) z fb fc gu:x gv:x z:fb z:fc gv:fb gv:fc gu:x:z gv:x:z gu:x:fb gv:x:fb gu:x:fc gv:x:fc gv:z:fb
        gv:z:fc gu:x:z:fb gv:x:z:fb gu:x:z:fc gv:x:z:fc
    """
    assert sorted(fit.coef[name] for name in r_names.split()) == sorted(fit.coef.values())


def test_logical_column_in_a_file_is_coded_as_a_category(tmp_path):
    pd.DataFrame(DATA).replace({"L": {True: "TRUE", False: "FALSE"}}).to_csv(tmp_path / "data.csv", index=False)
    assert list(ols("y ~ 0 + L", tmp_path / "data.csv").coef) == ["L[FALSE]", "L[TRUE]"]


def test_logical_main_effect_keeps_its_name_and_has_other_spellings():
    fit = ols("y ~ L", DATA)
    assert list(fit.coef) == ["Intercept", "L"]
    assert fit.coef["LTRUE"] == fit.coef["L[T.True]"] == fit.coef["L[TRUE]"] == fit.coef["L"]
    assert fit.predict(L=1) == fit.predict(L=True)
    with pytest.raises(WorkingsError, match="no coefficient named xTRUE"):
        ols("y ~ x", DATA).coef["xTRUE"]


def test_restrictions_accept_r_spellings_and_whole_terms():
    fit = ols("y ~ poly(x, 2) + factor(b)", DATA)
    expected = ols("y ~ x + I(x^2) + b", DATA).f_test("x", "I(x^2)").statistic
    assert fit.f_test("poly(x, 2)").statistic == fit.f_test("poly(x, 2)1 = poly(x, 2)2 = 0").statistic == expected
    assert fit.t_test("2*factor(b)1").statistic == fit.t_test("b[1]").statistic


def test_lookup_distinguishes_levels_that_differ_only_in_spaces():
    data = DATA | {"g": ["a b" if level == "u" else "ab" for level in DATA["g"]]}
    fit = ols("y ~ 0 + cut(x, c(-Inf, 4, Inf)):g", data)
    for level in "a b", "ab":
        assert (
            fit.coef[f"g{level}:cut(x, c(-Inf, 4, Inf))(4, Inf]"]
            == (fit.coef[f"cut(x, c(-Inf, 4, Inf))[(4,Inf]]:g[{level}]"])
        )


def test_aliased_column_is_named():
    fit = ols("y ~ f:g", DATA)
    note = "The column f[c]:g[v] is left out: for any data, the other columns determine it."
    assert fit.notes == [note] and note in repr(poisson_regression("y ~ f:g", DATA))
    with pytest.raises(WorkingsError, match="fc:gv was left out"):
        fit.coef["fc:gv"]


@pytest.mark.parametrize(
    ("formula", "message"),
    [("y ~ f:g + x + I(2*x)", "collinear"), ("y ~ f:I(f == 'a')", "0 in every row"), ("y ~ x + scale(x)", "collinear")],
)
def test_collinearity_in_the_data_is_refused(formula, message):
    with pytest.raises(WorkingsError, match=message):
        ols(formula, DATA)


TERMS = st.recursive(
    st.sampled_from("fgLx"),
    lambda terms: st.builds("({} {} {})".format, terms, st.sampled_from(["+", ":", "*", "/", "%in%"]), terms),
    max_leaves=7,
)


@given(TERMS, st.sampled_from(["", " - 1"]))
def test_coding_has_full_rank_on_factorial_data(terms, suffix):
    fit = ols(f"y ~ {terms}{suffix}", FACTORIAL_DATA)
    assert fit.df == 72 - len(fit.coef)


@given(
    st.sampled_from(["poly(x, 3)", "scale(m)", "I(x - mean(m))", "cut(x, 3)", "as.numeric(factor(z))", "offset(z/3)"]),
    st.sampled_from([0, 2, 6, 13]),
)
def test_prediction_at_a_training_row_is_its_fitted_value(term, row):
    fit = ols(f"y ~ {term} + I(m > 2)", DATA)
    fitted_index = sum(value is not None for value in DATA["m"][:row])
    assert fit.predict({name: values[row] for name, values in DATA.items()}) == fit.fitted[fitted_index]


def test_orthogonal_polynomial_has_the_exact_fitted_values_of_the_raw_one():
    fit = ols("y ~ poly(x, 3)", DATA)
    assert fit.fitted == ols("y ~ x + I(x^2) + I(x^3)", DATA).fitted
    assert fit.notes == ["In poly(x, 3), each irrational divisor is rounded to 15 significant digits."]


def test_offset_is_excluded_from_r_squared_and_included_in_intervals():
    fit = ols("y ~ x + offset(z)", DATA)
    assert float(fit.r2) == pytest.approx(0.01732726844)
    assert list(map(float, fit.predict_interval(POINT).value)) == pytest.approx([-6.945388359, 11.40243636])
    assert [fitted + residual for fitted, residual in zip(fit.fitted, fit.residuals, strict=True)] == DATA["y"]


@pytest.mark.parametrize("copy_count", [1, 20])
@pytest.mark.parametrize("exposure_scale", [1, 10**12])
def test_poisson_rate_with_an_offset_is_the_ratio_of_totals(copy_count, exposure_scale):
    data = {"y": DATA["y"] * copy_count, "t": [value * exposure_scale for value in DATA["z"]] * copy_count}
    fit = poisson_regression("y ~ offset(log(t))", data)
    assert float(fit.coef["Intercept"]) == pytest.approx(math.log(sum(data["y"]) / sum(data["t"])), abs=1e-12)


def test_separation_is_found_despite_an_offset():
    with pytest.raises(WorkingsError, match="separated"):
        logistic_regression("I(x > 4) ~ x + offset(z)", DATA)


def test_categorical_response_names_the_level_that_counts_as_one():
    assert 'I(g == "v")' in repr(logistic_regression("g ~ x", DATA))
    assert 'I(factor(f) != "a")' in repr(probit_regression("factor(f) ~ x", DATA))
    with pytest.raises(WorkingsError, match="two levels, and f has 3"):
        logistic_regression("f ~ x", DATA)


@pytest.mark.parametrize(
    ("regression", "formula"),
    [
        (ols, "y ~ x + offset(-z)"),
        (ols, "y ~ L:g"),
        (ols, "y ~ scale(x)"),
        (ols, "y ~ poly(x, 2)"),
        (logistic_regression, "factor(b) ~ x + offset(-z/10)"),
        (probit_regression, "b ~ offset(z/10)"),
        (poisson_regression, "y ~ x + offset(log(z))"),
    ],
)
def test_working_and_prediction_pass_the_checker(regression, formula):
    fit = regression(formula, DATA)
    steps = check(fit.latex()).steps + check(fit.predict(POINT).latex()).steps
    assert [step.source for step in steps if step.verdict in ("wrong", "unchecked")] == []
