import re
from itertools import product

import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from workings.errors import WorkingsError
from workings.notation.latex import format_latex
from workings.notation.reader import read
from workings.notation.style import Style
from workings.notation.text import text
from workings.syntax import (
    Add,
    Apply,
    Brackets,
    Derivative,
    Div,
    EvaluationBar,
    Integral,
    Moment,
    Mul,
    Name,
    Neg,
    Number,
    Power,
    Prime,
    Product,
    RoundedNumber,
    Sum,
    Transpose,
    ast_to_sympy,
    get_factors,
    sympy_to_ast,
)

STYLES = [Style(*choices) for choices in product(("'", "top"), ("E()", "E[]"), ("as given", "fractions", "decimals"))]
i, n, x = map(Name, "inx")
NAMES = [
    *map(Name, ["a", "x", "d", "E", "V", "T", "Sigma", "SSR"]),
    Name("beta", ("1",), "hat"),
    x.with_subscripts("i"),
]

numbers = st.builds(lambda p, q: Number(sp.Rational(p, q)), st.integers(-12, 12), st.integers(1, 4))
decimals = st.builds(lambda cents: Number(sp.Rational(cents, 100), 2), st.integers(-300, 300))


def flatten_product(operands):
    return Mul(tuple(factor for operand in operands for factor in get_factors(operand)))


def extend_formulas(operands):
    operand_tuples = st.lists(operands, min_size=2, max_size=3).map(tuple)
    return st.one_of(
        st.builds(Add, operand_tuples),
        st.builds(flatten_product, operand_tuples),
        st.builds(Neg, operands),
        st.builds(Div, operands, operands),
        st.builds(Power, operands, operands),
        st.builds(Transpose, operands),
        st.builds(Apply, st.sampled_from(["log", "exp", "sqrt", "abs", "factorial", "Phi"]), st.tuples(operands)),
        st.builds(Moment, st.sampled_from(["E", "Var"]), st.tuples(operands)),
        st.builds(lambda body: Sum(body, i, sympy_to_ast(1), n), operands),
        st.builds(lambda body: Product(body, i, sympy_to_ast(1), n), operands),
        st.builds(lambda body: Integral(body, x, sympy_to_ast(0), sympy_to_ast(1)), operands),
        st.builds(lambda body: Derivative(body, (x,)), operands),
        st.builds(lambda body: EvaluationBar(body, None, sympy_to_ast(0), sympy_to_ast(1)), operands),
        st.builds(lambda inner: Brackets((inner,)), operands),
    )


formulas = st.recursive(st.one_of(numbers, decimals, st.sampled_from(NAMES)), extend_formulas, max_leaves=7)


def evaluate_formula(node):
    """Evaluate the arithmetic of `node`, treating every other operator as an undefined function."""

    def evaluate_node(operand):
        match operand:
            case Name():
                return sp.Symbol(repr(operand))
            case Power(Name("e"), exponent):
                return evaluate_formula(Apply("exp", (exponent,)))
            case Name("e") | Apply("exp", (Number(1),)):
                return sp.Symbol(repr(Name("e")))
            case Prime(body):
                return evaluate_formula(Transpose(body))
            case Sum(body):
                terms = (
                    term.as_independent(sp.Symbol(repr(x.with_subscripts("i"))), as_Add=False)
                    for term in sp.Add.make_args(evaluate_formula(body))
                )
                return sp.Add(*(constant * sp.Function("Sum")(rest) for constant, rest in terms))
            case Power() | Transpose() | Apply() | Moment() | Product() | Integral() | Derivative() | EvaluationBar():
                name = getattr(operand, "function", getattr(operand, "operator", type(operand).__name__))
                return sp.Function(f"f_{name}")(*map(evaluate_formula, operand.iter_children()))
        return None

    return sp.expand(ast_to_sympy(node, evaluate_node))


@settings(max_examples=400)
@given(formulas, st.sampled_from(STYLES))
def test_latex_round_trip_preserves_value(formula, style):
    try:
        expected = evaluate_formula(formula)
    except WorkingsError:
        assume(False)
    printed = format_latex(formula, style)
    assert sp.cancel(evaluate_formula(read(printed)) - expected) == 0, printed


PHRASE = Name("unit price")


@pytest.mark.parametrize("formula", [2 * PHRASE + x, PHRASE**2, x / PHRASE, Moment("E", (PHRASE,))])
def test_name_with_a_space_round_trips(formula):
    assert read(format_latex(formula)) == formula


def test_nested_product_does_not_print_as_an_expectation():
    formula = Mul((2 * Name("E"), sympy_to_ast(-1)))
    assert evaluate_formula(read(format_latex(formula))) == evaluate_formula(formula)


arithmetic = st.recursive(
    st.one_of(numbers, decimals, st.sampled_from([Name("a"), x])),
    lambda operands: st.one_of(
        st.builds(Add, st.tuples(operands, operands)),
        st.builds(Mul, st.tuples(operands, operands)),
        st.builds(Neg, operands),
        st.builds(Div, operands, operands),
        st.builds(Power, operands, st.sampled_from([sympy_to_ast(2), sympy_to_ast(-1)])),
    ),
    max_leaves=6,
)


@settings(max_examples=200)
@given(arithmetic)
def test_plain_text_round_trip_preserves_value(formula):
    try:
        expected = ast_to_sympy(formula)
    except WorkingsError:
        assume(False)
    assert sp.cancel(ast_to_sympy(read(text(formula))) - expected) == 0, text(formula)


@pytest.mark.parametrize(
    ("source", "expected_latex", "expected_text"),
    [
        (r"\hat\beta_1=\frac{S_{xy}}{S_{xx}}", r"\hat{\beta}_{1} = \frac{S_{xy}}{S_{xx}}", "β̂₁ = S_xy/S_xx"),
        (r"P(|t_{12}|>2.1)", "P(|t_{12}| > 2.1)", "P(|t₁₂| > 2.1)"),
        (r"P((A\cap B)^c|C\cup D)", r"P((A \cap B)^{c} \mid C \cup D)", "P((A ∩ B)^c | C ∪ D)"),
        (r"f(x)=2x, 0<x<1", r"f(x) = 2 x \quad \text{for } 0 < x < 1", "f(x) = 2x  for 0 < x < 1"),
        (r"2\pm t_{0.975}(12)", r"2 \pm t_{0.975}(12)", "2 ± t_0.975(12)"),
        (r"\arg\min_b\sum_{i\ne j}b", r"\arg\min_{b} \sum_{i \ne j} b", "argmin[b] Σ[i ≠ j] b"),
        (r"\sigma_{\bar X}\in\mathbb R", r"\sigma_{\bar{X}} \in \mathbb{R}", "σ_X̄ ∈ ℝ"),
        (r"Y|X\sim N(0,1)", r"Y \mid X \sim N(0, 1)", "Y | X ~ N(0, 1)"),
        (r"\frac{d^2y}{dx^2}", r"\frac{d^{2} y}{dx^{2}}", "d²y/dx²"),
        (r"2 I(x=0)", r"2 \cdot \mathbf{1}\{x = 0\}", "2·1{x = 0}"),
        ("c SE(b)", r"c\,\mathrm{SE}(b)", "c SE(b)"),
        (r"(X'X)^{-1}_{jj}", "(X' X)^{-1}_{jj}", "((X′X)^-1)ⱼⱼ"),
    ],
)
def test_printers_produce_expected_notation(source, expected_latex, expected_text):
    formula = read(source)
    assert (format_latex(formula), text(formula)) == (expected_latex, expected_text)
    assert read(expected_latex) == formula


def test_substituted_value_is_bracketed():
    formula = read("a x^2 - x").substitute_nodes({Name("a"): read("1/2"), x: sympy_to_ast(-5)})
    assert format_latex(formula) == r"\frac{1}{2} (-5)^{2} - (-5)"
    assert text(read("a b").substitute_nodes({Name("a"): read("1/2"), Name("b"): read("5+5")})) == "(1/2)(5 + 5)"


@pytest.mark.parametrize(
    ("number", "printed"),
    [(sp.sqrt(2), "1.414"), (sp.Rational(319, 2**48), r"1.133 \times 10^{-12}"), (1000 * sp.pi**5, "306020")],
)
def test_rounded_value_format(number, printed):
    assert format_latex(RoundedNumber(number)) == printed


def test_style_selects_notation():
    formula = Moment("E", (Transpose(x),)) * Number(sp.Rational(1, 4))
    assert format_latex(formula) == r"E(x') \cdot \frac{1}{4}"
    assert format_latex(formula, Style("top", "E[]", "decimals")) == r"\mathbb{E}[x^{\top}] \cdot 0.25"


def test_special_characters_in_a_name_are_escaped():
    assert not re.search(
        r"(?<!\\)[%&$]|\\input", format_latex(Name(r"50% & \input{x}$")).replace(r"\textbackslash", "")
    )


def test_a_deeply_nested_formula_prints():
    formula = read("2 (" * 45 + "x" + ")!" * 45)
    assert read(format_latex(formula)) == read(text(formula)) == formula


def test_number_and_vector_of_ones_do_not_merge_in_plain_text():
    assert text(read(r"3\mathbf{1}'w")).startswith("3·1")
