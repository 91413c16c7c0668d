"""What a formula means, and how a bad one is refused."""

from decimal import Context, Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from workings.errors import LimitError, WorkingsError
from workings.regression.fitting import ols
from workings.regression.fitting.design import build_design
from workings.regression.fitting.signatures import SIGNATURES

RANDOM = np.random.default_rng(3)
DATA = {
    **{name: RANDOM.integers(1, 60, 24).tolist() for name in ("y", "a", "b", "c", "test score")},
    "d": [0, 1] * 12,
    "f": ["north", "South", "west"] * 8,
    "g": ["u", "u", "v", "v"] * 6,
}


def format_column_names(right):
    return " ".join(build_design(f"y ~ {right}", DATA).columns).replace("Intercept", "1")


@pytest.mark.parametrize(
    ("right", "expected"),
    [
        ("b + a + b", "1 b a"),
        ("a - 1", "a"),
        ("0 + a", "a"),
        ("-1 + a + 1", "1 a"),
        ("1", "1"),
        ("a*b", "1 a b a:b"),
        ("a:b + b:a", "1 a:b"),
        ("a*b*c - a:b:c", "1 a b a:b c a:c b:c"),
        ("(a + b + c)^2", "1 a b c a:b a:c b:c"),
        ("a:(b + c)", "1 a:b a:c"),
        ("I(a**2) + I(a ^ 2)", "1 I(a**2)"),
        ("`test score`", "1 test score"),
        ("Q('test score') + \"test score\"", "1 test score"),
        (". - f - g - `test score`", "1 a b c d"),
        ("f", "1 f[South] f[west]"),
        ("f + g - 1", "f[north] f[South] f[west] g[v]"),
        ("f*g", "1 f[South] f[west] g[v] f[South]:g[v] f[west]:g[v]"),
        ("f:a", "1 f[north]:a f[South]:a f[west]:a"),
        ("f:a + a", "1 f[South]:a f[west]:a a"),
        ("g/a", "1 g[v] g[u]:a g[v]:a"),
        ("factor(d) + relevel(f, ref='west')", "1 d[1] f[north] f[South]"),
        ("a + b + -b", "1 a b"),
        ("a - (a - 1) + b", "1 b"),
        ("0 + (a + 1)", "1 a"),
        ("a + b %in% a", "1 a b:a"),
        ("I(f == 'west') + I(f==\"west\")", "1 I(f == 'west')"),
        ("C(f, Treatment('South'))", "1 f[north] f[west]"),
    ],
)
def test_the_columns_are_those_of_r(right, expected):
    assert format_column_names(right) == expected


@pytest.mark.parametrize("kind", [list, np.array])
@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("I(-a^2 + 3*b - 0.1)", lambda a, b, f: -(a**2) + 3 * b - Fraction(1, 10)),
        ("I((a - b)/b/2)", lambda a, b, f: Fraction(a - b, 2 * b)),
        ("I(a**-2)", lambda a, b, f: Fraction(1, a * a)),
        ("I(a^2^3)", lambda a, b, f: a**8),
        ("abs(a - b)", lambda a, b, f: abs(a - b)),
        ("I(a >= 30 & f != 'west' | b < 9)", lambda a, b, f: (a >= 30 and f != "west") or b < 9),
        ("a:b", lambda a, b, f: a * b),
    ],
)
def test_arithmetic_is_exact(term, value, kind):
    _, column = build_design(f"y ~ {term}", {name: kind(values) for name, values in DATA.items()}).columns.values()
    assert list(column) == [Fraction(value(*row)) for row in zip(DATA["a"], DATA["b"], DATA["f"], strict=True)]


@pytest.mark.parametrize("length", [30, 400])
@pytest.mark.parametrize(
    ("term", "function"),
    [
        ("log(x)", mpmath.log),
        ("log10(x)", mpmath.log10),
        ("sqrt(x - 0.01)", lambda x: mpmath.sqrt(abs(x - mpmath.mpf("0.01")))),
        ("exp(-x/3)", lambda x: mpmath.exp(-x / 3)),
        ("I(100*log1p(x)^2)", lambda x: 100 * mpmath.log1p(x) ** 2),
        ("I(x^1.5 + sin(x))", lambda x: x**1.5 + mpmath.sin(x)),
        ("log(x/0.01)", lambda x: mpmath.log(x / mpmath.mpf("0.01"))),
    ],
)
def test_a_transform_is_correctly_rounded_once(term, function, length):
    x = [1, 100, 0.01, 1.000001, *RANDOM.uniform(0.02, 50, length).round(3).tolist()]
    [column] = build_design(f"x ~ {term} - 1", {"x": x}).columns.values()
    with mpmath.workdps(60):
        expected = [Context(15).plus(Decimal(str(function(mpmath.mpf(str(value)))))) for value in x]
    assert list(column) == list(map(Fraction, expected))


def test_the_working_says_what_was_rounded():
    fit = ols("log(y) ~ a", DATA)
    assert "log(y) is rounded once, to 15 significant digits" in repr(fit)
    assert "15 significant digits" in fit.latex()
    assert "rounded" not in repr(ols("y ~ I(a/b)", DATA))


def test_a_quotient_with_too_many_denominators_is_rounded():
    x = RANDOM.uniform(1, 2, 3000)
    assert build_design("x ~ I(1/x)", {"x": x}).rounded == ["I(1/x)"]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ a^2", r"Write I\(a\^2\)"),
        ("y ~ a + a**2", r"I\(a\*\*2\)"),
        ("y ~ 2*a", r"I\(2\*a\)"),
        ("y ~ a - b", "cannot be removed"),
        ("y ~ a + (b", r"never closed.*\n.*\n {12}\^$"),
        ("y ~ a +", "missing here"),
        ("y ~ test score", "`test score`"),
        ("y ~ Test_score", r"Did you mean `test score`\?"),
        ("y = a", "before a ~"),
        ("y ~ a ~ b", "one ~"),
        ("y ~ y", "response cannot"),
        ("y ~ 0", "nothing to estimate"),
        ("f ~ a", "must hold numbers.*'north'"),
        ("factor(d) ~ a", "category"),
        ("y ~ lg(a)", "Did you mean log"),
        ("y ~ sqrt(a, 2)", r"its arguments are sqrt\(x\)"),
        ("y ~ log(d)", "not defined in row 1"),
        ("y ~ I(a/d)", "0 in row 1"),
        ("y ~ I(f == 'wets')", "Did you mean west"),
        ("y ~ __import__('os').system('true')", "operator is missing"),
        ("y ~ d + I(1 - d)", r"collinear: I\(1 - d\) = Intercept - d"),
        ("y ~ a + b + I(a/2 - 3*b)", r"= 1/2\*a - 3\*b"),
        ("y ~ log(a) + log(b) + log(a*b)", r"log\(a\*b\) = log\(a\) \+ log\(b\) in every row, but for rounding"),
        ("y ~ bs(a, 3)", "function bs is not supported"),
        ("cbind(y, a) ~ b", "function cbind is not supported"),
        ("y ~ a + (1 | f)", "Random effects"),
        ("y ~ I(a %*% b)", r"operator %\*% is not supported"),
        ("y ~ data$a", r"operator \$ is not supported"),
        ("y ~ factor(f, ordered=TRUE)", "argument ordered of factor is not supported"),
        ("y ~ C(f, contr.sum)", "Only treatment contrasts"),
        ("y ~ poly(a, b)", "several variables"),
        ("y ~ poly(d, 2)", "distinct values, which is 2"),
        ("y ~ I(poly(a, 2)^2)", "several columns"),
        ("y ~ a:offset(b)", "offset cannot be part of an interaction"),
        ("y ~ a - offset(b)", r"offset\(-x\)"),
        ("y ~ I(1 < a < 5)", "cannot be chained"),
        ("y ~ as.numeric(f)", "text, which has no numeric value"),
        ("y ~ I(f %in% c('wets', 'nrth'))", "Did you mean west"),
        ("y ~ I(a %% d)", "0 in row 1"),
        ("y ~ f*factor(a)", "Too few rows"),
    ],
)
def test_invalid_formula_is_rejected(formula, message):
    with pytest.raises(WorkingsError, match=message):
        ols(formula, DATA)


@pytest.mark.parametrize(
    "right",
    [
        "(" * 500 + "a" + ")" * 500,
        "I(" + "-" * 500 + "a)",
        "I(" + "*".join("a" * 500) + ")",
        "I(a^9^9^9)",
        "I(((a^99)^99)^99)",
        "exp(exp(exp(a)))",
        "*".join(f"I(a + {j})" for j in range(30)),
        "a + " * 10_000 + "a",
        "poly(a, 1000)",
        "cut(a, 1e9)",
        "I(a %in% 1:1e9)",
    ],
    ids=lambda right: right[:12],
)
def test_formula_past_limit_is_rejected(right):
    with pytest.raises(LimitError):
        ols(f"y ~ {right}", DATA)


def test_column_named_like_a_constant_takes_precedence():
    assert ols("y ~ I(2*T)", DATA | {"T": DATA["a"]}).fitted == ols("y ~ a", DATA).fitted


@pytest.mark.parametrize("comparison", ["sqrt(x) == 1/3", "1/3 <= sqrt(x)", "log(9*x) == 0"])
def test_comparison_with_a_rounded_side_keeps_equal_values_equal(comparison):
    data = {"y": [1, 2, 3], "x": [Fraction(1, 9), Fraction(1, 10), Fraction(1, 11)]}
    _, column = build_design(f"y ~ I({comparison})", data).columns.values()
    assert list(column) == [1, 0, 0]


def test_removed_column_drops_no_rows():
    assert ols("y ~ . - b", {"y": [1, 2, 4], "a": [1, 3, 4], "b": [None, 1, 2]}).n == 3


def test_model_without_regressors_predicts_every_row():
    assert ols("y ~ 1", {"y": [1, 2, 6]}).predict({"x": [1, 2]}).value == [3, 3]


def test_a_category_with_too_many_levels_is_named():
    with pytest.raises(LimitError, match="id is a category with 1,500 levels"):
        ols("y ~ id", {"y": range(1500), "id": [f"p{j}" for j in range(1500)]})


def test_perfect_fit_up_to_rounding_has_no_tests():
    with pytest.raises(WorkingsError, match="perfect but for rounding"):
        ols("log(3*a^2) ~ log(a)", DATA).t_test()


def test_near_collinear_float_column_adds_note():
    data = pd.DataFrame(RANDOM.normal(size=(30, 3)), columns=["y", "a", "b"]).eval("c = a + b")
    assert "Beware: c = a + b" in repr(ols("y ~ a + b + c", data))


def test_a_coefficient_is_found_under_other_spellings():
    fit = ols("y ~ I(a**2) + f*b", DATA)
    assert fit.coef["I(a ^ 2)"] == fit.coef["I(a**2)"] and fit.se["(Intercept)"] == fit.se["Intercept"]
    assert fit.coef["fwest"] == fit.coef["C(f)[T.west]"] == fit.coef["f[west]"]
    assert fit.t_test("f[west]:b - I(a^2)").statistic.is_real
    with pytest.raises(WorkingsError, match=r"Did you mean f\[west\]"):
        fit.t_test("f[wst]")


@pytest.mark.parametrize("restrictions", [["a = 0", "2*a = 1"], ["a*b = 0"], ["a/0"], ["1 = 1"], [3], ["z = 0"]])
def test_invalid_restriction_is_rejected(restrictions):
    with pytest.raises(WorkingsError):
        ols("y ~ a + b", DATA).f_test(*restrictions)


def test_a_prediction_needs_known_levels():
    fit = ols("y ~ f + a", DATA)
    assert (
        fit.predict(f="west", a=sp.Rational(1, 2))
        == sum(map(fit.coef.get, ["Intercept", "f[west]"])) + fit.coef["a"] / 2
    )
    with pytest.raises(WorkingsError, match="saw no f of 'east'"):
        fit.predict(f="east", a=1)
    fit = ols("y ~ I(f == 'west')", DATA)
    assert fit.predict(f="north") == fit.coef["Intercept"]


TOKENS = [*"abdfy012.+-*/:^~(),=<&|` ", "**", "==", "I(", "log(", "sqrt(", "exp(", "C(", "'west'", "[u]", "0.5", "ref="]
LEAVES = st.sampled_from(["a", "b", "d", "f", "y", "0", "1", "2", "0.5", ".", "'west'", "a[u]", "T", "NA", "Inf"])
FUNCTIONS = st.sampled_from(["", "-", "!", "Q", *SIGNATURES])
EXPRESSIONS = st.recursive(
    LEAVES,
    lambda inner: (
        st.builds("{}{}{}".format, inner, st.sampled_from([*"+-*/:^<&|=~,", "==", "%in%", "%%"]), inner)
        | st.builds("{}({})".format, FUNCTIONS, st.lists(inner, min_size=1, max_size=3).map(", ".join))
    ),
    max_leaves=6,
)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(TOKENS), max_size=10).map("".join) | EXPRESSIONS | st.text(max_size=8))
def test_any_text_is_fitted_or_refused(text):
    fit = ols("y ~ a + b + f", DATA)
    for attempt in (
        lambda: ols(f"y ~ {text}", DATA).n,
        lambda: ols(f"y ~ I({text})", DATA).n,
        lambda: ols(f"{text} ~ c", DATA).n,
        lambda: fit.f_test(text).statistic + 1,
    ):
        try:
            assert attempt() > 0
        except WorkingsError as error:
            assert str(error)
