import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from workings.errors import LimitError, WorkingsError
from workings.exact import tails
from workings.notation.latex import format_latex
from workings.notation.reader import read
from workings.syntax import Chain, Name, ast_to_sympy, concluded, sympy_to_ast

n, p, x = sp.symbols("n p x")

expressions = st.recursive(
    st.one_of(st.sampled_from([n, p, x, sp.pi]), st.builds(sp.Rational, st.integers(-9, 9), st.integers(1, 8))),
    lambda children: st.one_of(
        st.builds(sp.Add, children, children),
        st.builds(sp.Mul, children, children),
        st.builds(sp.Pow, children.filter(bool), st.sampled_from([2, -1, -3, n])),
        st.builds(sp.exp, children),
    ),
    max_leaves=6,
)


@given(expressions, st.booleans())
def test_expression_round_trips_through_latex(value, decimals):
    difference = ast_to_sympy(read(format_latex(sympy_to_ast(value, decimals)))) - value
    assert abs(difference.evalf(30, subs={n: 3, p: sp.Rational(2, 7), x: sp.Rational(3, 11)})) < 1e-15


@pytest.mark.parametrize(
    ("value", "printed"),
    [
        (n * p * (1 - p), "n p(1 - p)"),
        (sp.sqrt(19) / 2, r"\frac{\sqrt{19}}{2}"),
        (1 - sp.exp(-x / 3), r"1 - e^{-\frac{x}{3}}"),
        (sp.exp(x) / (1 + sp.exp(x)), r"\frac{e^{x}}{1 + e^{x}}"),
        (sp.exp(-x) / (5 * sp.sqrt(2 * sp.pi)), r"\frac{e^{-x}}{5 \sqrt{2 \pi}}"),
        (tails.compute_tail("t", sp.Integer(3), 41), "P(t_{41} > 3)"),
        (tails.compute_quantile("F", sp.Rational(19, 20), 3, 10), "F_{0.95}(3, 10)"),
        (tails.compute_quantile("N", sp.Rational(39, 40)), "z_{0.975}"),
        (tails.compute_quantile("ChiSquared", sp.Rational(1, 40), 10), r"\chi^2_{0.025}(10)"),
    ],
)
def test_sympy_to_ast_uses_textbook_notation(value, printed):
    assert format_latex(sympy_to_ast(value)) == printed
    assert ast_to_sympy(read(printed)) == value


@pytest.mark.parametrize(
    ("value", "printed"),
    [
        (sp.Rational(19, 4), r"y = \frac{19}{4} = 4.75"),
        (sp.Rational(1, 3), r"y = \frac{1}{3} \approx 0.3333"),
        (sp.Rational(2**100 + 1, 3**70), r"y \approx 0.0005064"),
        (sp.Integer(2), "y = 2"),
    ],
)
def test_concluded_appends_exact_value_and_decimal(value, printed):
    assert format_latex(concluded(Chain(Name("y")), value)) == printed


def test_a_matrix_product_keeps_its_scalar_and_its_order():
    A, B = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("B", n, n)
    assert format_latex(sympy_to_ast(-2 * p * B.T * A**-1)) == "-2 p B' A^{-1}"


@pytest.mark.parametrize("typed", ["9^{9^{9^9}}", "(10^9)!", r"\binom{10^9}{10^8}"])
def test_oversized_value_raises_limit_error(typed):
    with pytest.raises(LimitError):
        ast_to_sympy(read(typed))


@pytest.mark.parametrize(("typed", "reason"), [(r"\frac{1}{1-1}", "divides by 0"), ("E(X)", "moment")])
def test_formula_without_a_value_raises(typed, reason):
    with pytest.raises(WorkingsError, match=reason):
        ast_to_sympy(read(typed))
