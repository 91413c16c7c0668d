import sympy as sp

from workings.answer import Step
from workings.answer.terminal import MAX_LINE_WIDTH, render_terminal
from workings.syntax import Chain, Name, concluded, equation, make_sum, sympy_to_ast

X, a, b = map(Name, "Xab")


def test_rows_are_aligned_with_reasons_and_result_marker():
    chain = concluded(Chain(X).with_equality(a + b, "by definition"), sp.Rational(7, 5))
    assert render_terminal([Step(chain, "Add them:", boxed=True)]).splitlines() == [
        "Add them:",
        "    X = a + b    (by definition)",
        "  ▸   = 7/5 = 1.4",
    ]


def test_matrix_is_rendered_on_several_lines():
    product = sympy_to_ast(sp.Matrix([[1, 2], [3, 40], [5, 6]])) * sympy_to_ast(sp.Matrix([7, 8]))
    assert render_terminal([Step(equation(X, product))]).splitlines() == [
        "        ⎡1   2⎤",
        "    X = ⎢3  40⎥ ⎡7⎤",
        "        ⎣5   6⎦ ⎣8⎦",
    ]


def test_no_line_exceeds_max_line_width():
    output = render_terminal([Step(equation(X, make_sum([sympy_to_ast(k) for k in range(100, 200)])), "word " * 40)])
    assert max(map(len, output.splitlines())) <= MAX_LINE_WIDTH
    assert output.count("+") == 99
