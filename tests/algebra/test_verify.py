import pytest
import sympy as sp

from workings.algebra.verify import Algebra, NotProvedError, verify
from workings.notation.reader import read
from workings.syntax import Name

X, Y, U, W = Name("X"), Name("Y"), Name("u"), Name("W")
OLS = r"\hat\beta = (X'X)^{-1}X'y"
ERRORS = [r"E(u_i) = 0", r"Var(u_i) = \sigma^2", r"Cov(u_i, u_j) = 0"]
SAMPLE = [r"E(X_i) = \mu", r"Var(X_i) = \sigma^2"]

TRUE_STATEMENTS = [
    (r"\sum_{i=1}^n (X_i - \bar X) = 0", [], {}),
    (r"\sum (X_i - \bar X)(Y_i - \bar Y) = \sum X_i Y_i - n \bar X \bar Y", [], {}),
    (r"\sum_{i=1}^{n+1} x_i = \sum_{j=2}^n x_j + x_1 + x_{n+1}", [], {}),
    (r"x_1 + x_2 + \dots + x_n = n\bar x", [], {}),
    (r"(\sum_i x_i)^2 = \sum_i x_i^2 + \sum_{i \ne j} x_i x_j", [], {}),
    (r"\sum_{i=1}^n i = n(n+1)/2", [], {}),
    (r"\sqrt{1/n} = \frac{1}{\sqrt n}", [], {}),
    (r"\sqrt{8} + \sqrt{(1-p)^3} = 2\sqrt2 + (1-p)\sqrt{1-p}", [], {}),
    (r"\log\prod_{i=1}^n \lambda e^{-\lambda x_i} = n\log\lambda - \lambda n \bar x", [], {}),
    (r"\prod_{i=1}^n p^{x_i}(1-p)^{1-x_i} = p^{\sum x_i}(1-p)^{n - \sum x_i}", [], {}),
    (r"\sum \frac{e^{x_i}}{1+e^{x_i}} = n - \sum \frac{1}{1+e^{x_i}}", [], {}),
    (r"\frac{\partial}{\partial \sigma^2}(-\frac n2 \log \sigma^2) = -\frac{n}{2\sigma^2}", [], {}),
    (r"\frac{\partial S}{\partial b} = -2\sum X_i(Y_i - bX_i)", [r"S(b) = \sum (Y_i - bX_i)^2"], {}),
    (r"b_0 = \bar Y - b_1\bar X", [r"\sum (Y_i - b_0 - b_1X_i) = 0"], {}),
    (r"\int_0^\infty x \lambda e^{-\lambda x} dx = 1/\lambda", [], {}),
    (r"\int_0^1\int_0^y 8x^2y^2 dx dy = 4/9", [], {}),
    (r"\int_{-\infty}^\infty (ax+b) f(x) dx = aE(X) + b", [], {}),
    (r"Var(a + bX) = b^2 Var(X)", [], {}),
    (r"Corr(2X + 1, 3Y) = Corr(X, Y)", [], {}),
    (r"SD(aX) = |a| SD(X)", [], {}),
    (r"Var(Y) = E[Var(Y|X)] + Var(E[Y|X])", [], {}),
    (r"E(Xu) = 0", [r"E(u|X) = 0"], {}),
    (r"E(XY^2) = E(X)E(Y^2)", [], {"independent": [X, Y]}),
    (r"Var(\bar X) = \sigma^2/n", SAMPLE, {"iid": [X]}),
    (r"E[\frac{1}{n-1}\sum (X_i - \bar X)^2] = \sigma^2", SAMPLE, {"iid": [X]}),
    (r"Var(\frac{\sum x_i u_i}{\sum x_i^2}) = \frac{\sigma^2}{\sum x_i^2}", ERRORS, {}),
    (r"P(A|B) = \frac{P(B|A)P(A)}{P(B)}", [], {}),
    (r"(y - Xb)'(y - Xb) = y'y - 2b'X'y + b'X'Xb", [], {}),
    (r"\frac{\partial (b'Ab)}{\partial b} = (A + A')b", [], {}),
    (r"\frac{\partial (y-Xb)'W(y-Xb)}{\partial b} = -2X'W(y - Xb)", [], {"symmetric": [W]}),
    (r"b = (X'X + \lambda I)^{-1}X'y", [r"X'Xb + \lambda b = X'y"], {}),
    (r"(AB)^{-1} = B^{-1}A^{-1}", [], {}),
    (r"E(\hat\beta|X) = \beta", [r"y = X\beta + u", OLS, "E(u|X) = 0"], {}),
    (r"Var(\hat\beta|X) = \sigma^2(X'X)^{-1}", [r"y = X\beta + u", OLS, r"Var(u|X) = \sigma^2 I"], {}),
    (r"E(u'Au) = \sigma^2 tr(A)", [r"E(uu') = \sigma^2 I"], {}),
]
FALSE_STATEMENTS = [
    r"\sum x_i y_i = \sum x_i \sum y_i",
    r"E(XY) = E(X)E(Y)",
    r"\sqrt{a^2} = a",
    r"(AB)' = A'B'",
    r"\frac{\partial (b'Ab)}{\partial b} = 2Ab",
    r"\frac{1}{2^{99}} = \frac{1}{2^{98}}",
]


@pytest.mark.parametrize(("statement", "given", "kinds"), TRUE_STATEMENTS)
def test_true_statements_are_proved(statement, given, kinds):
    verify(read(statement), given=map(read, given), **kinds)


@pytest.mark.parametrize("statement", FALSE_STATEMENTS)
def test_false_statements_are_not_proved(statement):
    with pytest.raises(NotProvedError):
        verify(read(statement))


def test_a_normal_form_has_a_symbol_for_each_sum():
    objective = read(r"\sum_{i=1}^n (Y_i - b X_i)^2")
    algebra = Algebra(objective)
    value = algebra.formula_to_sympy(objective)
    assert sp.degree(value, sp.Symbol("b")) == 2
    assert len(algebra.atoms) == 3
    assert algebra.is_provably_equal(algebra.sympy_to_formula(value), objective)
    assert algebra.is_provably_equal(algebra.expand_formula(objective), objective)
