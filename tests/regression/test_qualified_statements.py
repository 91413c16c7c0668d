"""Words that negate or restrict a relation are rejected by every function that takes LaTeX statements."""

import pytest
import sympy as sp

from workings import Model, WorkingsError, minimize, mle, moment_rule

ENTRY_POINTS = {
    "minimize": lambda statement: minimize("(x - c)^2", over="x", assume=[statement]),
    "Model": lambda statement: Model("E(Y_i) = c", statement),
    "moment_rule": lambda statement: moment_rule("Var(cX)", assume=[statement]),
    "mle": lambda statement: mle("c e^{-c x}", over="c", support="x > 0", assume=[statement]),
}


@pytest.mark.parametrize("function_name", ENTRY_POINTS)
@pytest.mark.parametrize(
    "statement",
    [
        r"c \le 1 \text{ unless } c = 3",
        "c <= 1 unless c = 3",
        r"c > 0 \text{ but not } c > 1",
        r"\text{It is not true that } c > 1",
        r"\text{neither } c > 2 \text{ nor } c < 1",
        r"c > 2 \text{ or else } c < 1",
        r"c > 0 \text{ otherwise } c = 0",
        r"c > 1 \text{ (except in the first period)}",
    ],
)
def test_qualified_statement_is_rejected(function_name, statement):
    with pytest.raises(WorkingsError, match="has the qualifier"):
        ENTRY_POINTS[function_name](statement)


@pytest.mark.parametrize("statement", [r"x \ge 0 \text{ and integer}", r"0 \le x \le 9 \text{ (a whole number)}"])
def test_integer_constraint_in_words_is_rejected(statement):
    with pytest.raises(WorkingsError, match="no integer or set constraint"):
        minimize("(x - 2.5)^2", over="x", assume=[statement])


def test_comment_that_does_not_qualify_is_accepted():
    assert minimize("(x - 3)^2", over="x", assume=[r"x \le 1 \text{ (not necessarily positive)}"]).value == {"x": 1}


def test_density_may_be_zero_otherwise():
    estimator = mle(r"f(x) = c e^{-c x} \text{ for } x > 0 \text{ and zero otherwise}", over="c")
    assert estimator.at({"x": [1, 2, 4]}).value == {"c": sp.Rational(3, 7)}
