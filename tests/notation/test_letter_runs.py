import re
from fractions import Fraction

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from workings import Normal, Var, minimize, symbols
from workings.notation.reader import ReadingError, read
from workings.syntax import Name, find_names


def list_names(latex, *context):
    return " ".join(name.symbol.name for name in find_names(read(latex, context)))


@pytest.mark.parametrize(
    ("latex", "context", "expected"),
    [
        (r"(sav_i - b\, inc_i)^2", ["b"], "sav_i b inc_i"),
        (r"\frac1n (sav_i - a - c inc_i)^2", ["a", "c"], "n sav_i a c inc_i"),
        (r"(mpg_i - b\,hp_i - c\,wt_i)^2", ["b", "c"], "mpg_i b hp_i c wt_i"),
        (r"(y_i - b\,bmi_i)^2", ["b"], "y_i b bmi_i"),
        (r"(exp_i - b\,inc_i)^2", ["b"], "exp_i b inc_i"),
        (r"y = \beta exp - u", [], "y beta exp u"),
        (r"y = \beta_1 IQ + \beta_2 hsGPA + \beta_3 PctEL", [], "y beta_1 IQ beta_2 hsGPA beta_3 PctEL"),
        (r"y = a + b x + c\,tax", [], "y a b x c tax"),
        (r"y = 1.5 ed + b\,str + c\,Pop", [], "y ed b str c Pop"),
        (r"E(u \mid ed, iq)", [], "u ed iq"),
        ("2 IQ", ["Var(IQ) = 225"], "IQ"),
        ("2 ed", ["ed"], "ed"),
        (r"\overline{inc} + \log(gdp) + inc2", [], "inc.bar gdp inc_2"),
    ],
)
def test_short_word_is_one_name(latex, context, expected):
    assert list_names(latex, *context) == expected


@pytest.mark.parametrize(
    ("latex", "context"),
    [
        ("Y = a + bX + cZ + u", []),
        ("y_i = a + bx_i + ct_i", []),
        ("Cov(XZ, W) + E(xu)", []),
        ("E(TU)", ["E(T) = 1"]),
        ("aVar(X) + bE(X) + abCov(X, Y)", []),
        ("tr((Y - AXB)'(Y - AXB))", []),
        ("abx^{a-1} + npq + 8xyz", []),
        ("(y_i - bst_i)^2", ["b"]),
        (r"\sum x_iy_i + S_{xy} + \hat\beta_{OLS} + \bar xy + \frac ab", []),
        (r"xbar + sqrt(n) + Sxx + lnx + nmu + exp(-x) + \mathbf{Xb}", []),
    ],
)
def test_product_stays_a_product(latex, context):
    assert read(latex, context) == read(latex)


def test_conflicting_evidence_raises_with_both_spellings():
    with pytest.raises(ReadingError, match=r"\\mathrm\{bp\} or b\\,p"):
        read(r"y_i - b\,bp_i", ["b"])


@given(st.from_regex(r"[f-m][aeiou][r-w]|[F-M][O-U][F-M]", fullmatch=True))
def test_slope_does_not_depend_on_the_regressor_name(name):
    assume(not re.fullmatch("mu.|ku[uv]|[KM][PQ]K", name))  # These are spelled as products.
    estimate = minimize(rf"\sum_i (sav_i - b\, {name}_i)^2", over="b").at({"sav": [2, 3, 5], name: [1, 2, 3]})
    assert estimate.value["b"] == Fraction(2 + 6 + 15, 1 + 4 + 9)


@pytest.mark.parametrize(
    "latex",
    [r"\bar{m}", r"\overline{X}_1", r"\hat\beta_1", r"\hat{\beta_1}", r"\widetilde{\theta}", r"\mathbf{v}",
     r"\hat{\boldsymbol{\beta}}", r"\mathcal{L}", r"\mathrm{inc}", r"\sigma_{\mathrm{OLS}}", r"b^*", r"\hat{\bar{x}}"],
)  # fmt: skip
def test_symbol_declared_in_latex_has_the_name_that_the_reader_gives(latex):
    assert Name.from_symbol(symbols(latex)) == read(latex)


def test_accent_of_a_symbol_is_printed_and_matched():
    variance = Var(symbols(r"\bar{m}") * Normal(0, sd=1))
    assert repr(variance) == "m\N{COMBINING MACRON}^2"
    assert r"\bar{m}" in variance.latex()
    assert variance.at({r"\bar m": 3}) == 9
