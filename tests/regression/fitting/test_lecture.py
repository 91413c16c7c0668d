"""The short form, on the first lecture's examples."""

import re
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from hypothesis import assume, given
from hypothesis import strategies as st

from workings.answer import Figure
from workings.errors import WorkingsError
from workings.notation.text import text
from workings.regression.fitting import ols
from workings.syntax import Node, TableNode

R = sp.Rational
DESIGN, RESPONSE = [[1, 1], [1, 2], [1, 3]], [2, 3, 5]


@pytest.fixture(scope="module")
def hours_fit():
    return ols(y=[52, 53, 55, 56], x=[1, 2, 3, 4])


def format_statements(answer):
    return [text(step.statement) for step in answer.steps if isinstance(step.statement, Node)]


def test_study_hours_fit_matches_lecture(hours_fit):
    assert list(hours_fit.coef.items()) == [("Intercept", R(101, 2)), ("x", R(7, 5))]
    assert (hours_fit.ssr, hours_fit.r2, hours_fit.se["x"], hours_fit.df, hours_fit.n) == (
        R(1, 5),
        R(49, 50),
        sp.sqrt(2) / 10,
        2,
        4,
    )
    assert hours_fit.residuals == [R(1, 10), R(-3, 10), R(3, 10), R(-1, 10)]
    assert hours_fit.fitted[0] == R(519, 10)


def test_slope_t_test_matches_lecture(hours_fit):
    test = hours_fit.t_test("x", null=0)
    assert (test.statistic, test.p_value, test.reject) == (7 * sp.sqrt(2), 1 - 7 * sp.sqrt(2) / 10, True)
    assert test.decimal(4) == "0.01005"


def test_working_matches_lecture(hours_fit):
    *_, table = (step.statement for step in hours_fit.steps if isinstance(step.statement, TableNode))
    cells = [[text(cell) for cell in row if cell] for row in table.rows[1:]]
    assert cells[0] == ["1", "1", "52", "-1.5", "-2", "3", "2.25"]
    assert cells[-1] == ["7", "5"]
    assert [text(step.statement) for step in hours_fit.steps if step.boxed] == ["Y\u0302 = 50.5 + 1.4X"]
    assert isinstance(hours_fit.steps[-1].statement, Figure)


def test_working_cites_only_answers_in_using(hours_fit):
    slope, ssr = hours_fit.steps[4].statement, hours_fit.sum_of_squares(using=[hours_fit])
    assert text(slope) in format_statements(hours_fit.r_squared())
    assert text(slope) not in format_statements(ssr)
    assert not any(isinstance(step.statement, TableNode) for step in hours_fit.t_test(using=[ssr]).steps)
    assert text(slope) in format_statements(hours_fit.r_squared(using=[ols(y=[1, 3, 2], x=[1, 2, 3])]))


def test_givens_contain_no_result(hours_fit):
    assert [step.statement for step in hours_fit.make_given_steps()] == [hours_fit.steps[0].statement]


def test_fit_without_intercept():
    fit = ols(y=RESPONSE, x=[1, 2, 3], intercept=False)
    assert fit.coef == {"x": R(23, 14)}
    assert fit.r2 == R(23**2, 14 * 38)
    assert "uncentred" in repr(fit)
    assert "uncentred" in fit.r_squared().steps[-1].reason


@pytest.mark.parametrize(
    "using",
    [
        (),
        [[R(14, 6), -1], [-1, 0.5]],
        [sp.Matrix([[14, -6], [-6, 3]]) / 6],
        [r"\frac16 \begin{bmatrix} 14&-6\\ -6&3 \end{bmatrix}"],
    ],
)
def test_the_matrix_exercise(using):
    fit = ols(y=RESPONSE, x=DESIGN, using=using)
    assert list(fit.coef.values()) == [R(1, 3), R(3, 2)]
    working = fit.latex()
    assert r"3 & 6 \\ 6 & 14" in working and r"10 \\ 23" in working and r"14 & -6 \\ -6 & 3" in working
    assert (r"\det" in working) == (not using)


def test_a_wrong_inverse_is_refused():
    with pytest.raises(WorkingsError, match=r"not the inverse.*6 in row 1, column 1"):
        ols(y=RESPONSE, x=DESIGN, using=[[14, -6], [-6, 3]])
    with pytest.raises(WorkingsError, match="1×1"):
        ols(y=RESPONSE, x=DESIGN, using=[[[1]]])


def test_fitted_line_is_simplified():
    assert format_statements(ols(y=[1, 2, 3], x=[1, 2, 3]))[-1] == "Y\u0302 = X"
    assert format_statements(ols(y=[1, -1, -3], x=[1, 2, 3]))[-1] == "Y\u0302 = 3 - 2X"


def test_operand_digits_compensate_for_cancellation():
    fit = ols(y=[1000 * j + (j * j % 7) / 3 for j in range(20)], x=range(20))
    numbers = text(fit.sum_of_squares().steps[-1].statement.sides[2])
    total, slope, products = map(float, re.findall(r"[\d.]+(?:e\d+)?", numbers))
    assert total - slope * products == pytest.approx(float(fit.ssr), rel=1e-3)


def test_a_perfect_fit():
    fit = ols(y=[3, 5, 7, 9], x=[1, 2, 3, 4])
    assert (fit.ssr, fit.se["x"], fit.r2) == (0, 0, 1)
    assert "perfect" in repr(fit)
    for question in fit.t_test, fit.interval, fit.f_test:
        with pytest.raises(WorkingsError, match="perfect"):
            question()


def test_no_degrees_of_freedom():
    fit = ols(y=[1, 4], x=[1, 2])
    assert fit.coef["x"] == 3 and "no standard errors" in repr(fit)
    with pytest.raises(WorkingsError, match="degrees of freedom"):
        fit.t_test()


def test_a_constant_response_has_no_r_squared():
    fit = ols(y=[2, 2, 2], x=[1, 2, 4])
    assert fit.coef == {"Intercept": 2, "x": 0} and "SSR = 0" in repr(fit)
    with pytest.raises(WorkingsError, match="SST is 0"):
        fit.r_squared()


@pytest.mark.parametrize(
    ("y", "x", "message"),
    [
        ([1, 2, 3], [1, 2], "lengths differ"),
        ([1, 2, 3], [2, 2, 2], "x is constant"),
        ([1, float("nan"), 3], [1, 2, 3], r"y is missing \(NaN.* row 2"),
        ([1, 2, 3], np.array([1, np.inf, 3]), "inf in row 2"),
        ([1, 2, 3], [1, sp.sqrt(2), 3], "row 2"),
        ([1, 2, 3], [[1, 2], [3], [4, 5]], "Row 2 of x"),
        ([1, 2, 3], ["a", "b", "c"], "'a' in row 1"),
        ([1], [1], "Too few rows"),
        ([], [], "no rows"),
        (3, [1, 2], "list of values"),
        ([1, 2], None, "both y="),
    ],
)
def test_invalid_input_is_rejected(y, x, message):
    with pytest.raises(WorkingsError, match=message):
        ols(y=y, x=x)


@given(st.lists(st.tuples(*[st.fractions(-50, 50, max_denominator=9)] * 3), min_size=4, max_size=7))
def test_against_sympy(rows):
    design = sp.Matrix([[1, *row[1:]] for row in rows])
    assume(design.rank() == 3)
    fit = ols(y=[row[0] for row in rows], x=[row[1:] for row in rows])
    assert list(fit.coef.values()) == list(design.solve_least_squares(sp.Matrix([row[0] for row in rows])))
    assert sum(e**2 for e in fit.residuals) == fit.ssr


def test_numeric_types_are_accepted():
    fit = ols(y=["1/3", r"\frac{2}{3}", Fraction(1), np.float32(0.1)], x=(np.int64(1), "2", 3.0, R(3, 10)))
    assert fit.coef == {"Intercept": 0, "x": R(1, 3)}
    assert ols(y=[["50%"], [r"2 \cdot 3"]], x=[1, 12]).predict(1 / 3) == R(1, 6)


def test_a_short_fit_needs_neither_numpy_nor_polars():
    code = "ols(y=[1, 3, 2.5], x=[1, 2, 3]).t_test().latex(); assert not {'numpy', 'polars'} & set(sys.modules)"
    subprocess.run(
        [sys.executable, "-c", f"import sys; from workings.regression.fitting import ols; {code}"], check=True
    )
