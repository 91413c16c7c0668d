import re
import subprocess

import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from workings.answer import Prose, Step
from workings.answer.latex import render_latex
from workings.answer.line_breaking import break_formula
from workings.answer.metrics import estimate_width
from workings.answer.page import PageLayout
from workings.notation.latex import format_latex
from workings.notation.reader import read
from workings.syntax import (
    Chain,
    Name,
    StatementList,
    TableNode,
    ast_to_sympy,
    concluded,
    equation,
    make_sum,
    sympy_to_ast,
)

X, Y, a, b = map(Name, "XYab")
FORMULAS = [
    r"\hat\beta_1 = \frac{\sum_{i=1}^n (X_i - \bar X)(Y_i - \bar Y)}{\sum_{i=1}^n (X_i - \bar X)^2}",
    r"\frac{\partial S}{\partial b_1} = -2\sum_{i=1}^n X_i (Y_i - b_0 - b_1 X_i) = 0",
    r"(\mathbf y - \mathbf X \mathbf b)'(\mathbf y - \mathbf X \mathbf b) = \mathbf y' \mathbf y",
    r"P(X \ge 48) = \sum_{x=48}^{50} \binom{50}{x} 0.5^{50} \approx 1.13 \times 10^{-12}",
    r"\operatorname{Var}(X) = E(X^2) - [E(X)]^2 = 5 - \left(\frac12\right)^2",
    r"\int_0^\infty \lambda e^{-\lambda x}\,dx = \sqrt{2\pi\sigma^2} + \log \Phi(\theta)",
    r"\frac16 \begin{bmatrix} 14 & -6 \\ -6 & 3 \end{bmatrix} \begin{bmatrix} 10 \\ 23 \end{bmatrix}",
    r"f(x) = \begin{cases} \frac{1}{b-a}, & a \le x \le b \\ 0, & \text{otherwise} \end{cases}",
    r"\operatorname{Cov}(M, W) = E(MW) - E(M)E(W)",
]


def render_statement(statement, boxed=False, max_width=32):
    return render_latex([Step(statement, boxed=boxed)], PageLayout(width=max_width))


def test_a_short_calculation_stays_on_one_line_with_its_value_boxed():
    chain = concluded(equation(X, a + b), sp.Rational(7, 5))
    assert render_statement(chain, boxed=True) == r"\[ X = a + b = \boxed{\frac{7}{5} = 1.4} \]"


def test_box_encloses_an_entire_formula():
    assert render_statement(equation(X, a + b), boxed=True) == r"\[ \boxed{X = a + b} \]"


def test_reason_is_in_a_column_beside_its_row():
    chain = Chain(X).with_equality(a + b, Prose(t"since {a} is 5% of it")).with_equality(Y)
    rows = [r"X &= a + b &\qquad& \text{since $a$ is 5\% of it} \\", "&= Y"]
    assert [line.strip() for line in render_statement(chain).splitlines()] == [
        r"\begin{alignat*}{2}",
        *rows,
        r"\end{alignat*}",
    ]


def test_a_reason_that_does_not_fit_goes_under_its_row():
    rows = render_statement(Chain(X).with_equality(a + b, "word " * 30)).splitlines()[1:-1]
    assert len(rows) > 2
    assert all(r"&\qquad \text{" in row for row in rows[1:])
    assert sum(row.count("word") for row in rows) == 30


def test_statement_list_is_packed_into_lines():
    source = render_statement(
        StatementList(tuple(equation(X.with_subscripts(k), sympy_to_ast(1000 + k)) for k in range(9)))
    )
    assert [row.count("=") for row in source.splitlines()[1:-1]] == [4, 4, 1]


def test_wide_table_is_split_with_repeated_headers():
    source = render_statement(
        TableNode(((X, *map(sympy_to_ast, range(100, 140))), (Y, *map(sympy_to_ast, range(200, 240)))))
    )
    assert source.count(r"\begin{array}") == source.count("X &") == source.count("Y &") > 1
    assert sorted(map(int, re.findall(r"\d{3}", source))) == [*range(100, 140), *range(200, 240)]


def generate_sums(terms):
    return st.lists(terms, min_size=2, max_size=7).map(make_sum)


leaves = st.integers(1, 999).map(sympy_to_ast)
arithmetic = generate_sums(
    st.recursive(
        leaves,
        lambda x: (
            st.builds(lambda a, b: a * b, generate_sums(x), generate_sums(x))
            | st.builds(lambda a, b: a / b, generate_sums(x), generate_sums(x))
        ),
        max_leaves=25,
    )
)


@given(arithmetic, st.integers(18, 40))
def test_line_breaking_preserves_value_and_respects_max_width(formula, max_width):
    lines = break_formula(format_latex(formula), max_width)
    assert ast_to_sympy(read(" ".join(lines))) == ast_to_sympy(formula)
    # The estimate counts the delimiter of \biggl[ twice, so measure the \left[ that it replaced.
    measured = [line.replace(r"\biggl", r"\left").replace(r"\biggr", r"\right") for line in lines]
    assert all(estimate_width(line) <= max_width for line in measured)
    assert all(line.count(r"\left") == line.count(r"\right") for line in lines)


def test_estimated_width_slightly_exceeds_typeset_width(program, tmp_path):
    formulas = [format_latex(read(formula)) for formula in FORMULAS]
    boxes = "".join(rf"\sbox0{{$\displaystyle {formula}$}}\typeout{{wide \the\wd0}}" for formula in formulas)
    (tmp_path / "a.tex").write_text(rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{boxes}\stop")
    run = subprocess.run([program("pdflatex"), "a"], cwd=tmp_path, capture_output=True, text=True, input="")
    points = map(float, re.findall(r"wide ([\d.]+)pt", run.stdout))
    ratios = [10 * estimate_width(formula) / size for formula, size in zip(formulas, points, strict=True)]
    assert ratios == [pytest.approx(1.1, abs=0.11)] * len(formulas)
