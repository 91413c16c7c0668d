"""Constraints on the unknowns of `minimize`. Expected values are worked by hand, or come from SciPy or SymPy."""

from fractions import Fraction as F

import numpy as np
import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import optimize

from workings import Model, WorkingsError, check, minimize
from workings.algebra.verify import NotProvedError
from workings.errors import LimitError
from workings.notation.text import text
from workings.syntax import Node

LINE = r"\sum (Y_i - a - b X_i)^2"
PLANE = r"\sum (Y_i - a X_i - b Z_i)^2"
MATRIX = "(y - Xb)'(y - Xb)"
PORTFOLIO = "w^2 + 4(1-w)^2 + 3.6w(1-w)"
FALLING = {"X": [1, 2, 3, 4], "Y": [5, 3, 3, 1]}
DESIGN = {"X": [[1, 1], [1, 2], [1, 3]], "y": [2, 3, 5]}

NUMERIC_PROBLEMS = [
    ("a^2 + 2b^2", "ab", ["a + b = 1"], [F(2, 3), F(1, 3)]),
    (PORTFOLIO, "w", [r"0 \le w \le 1"], [1]),
    (PORTFOLIO, "w", [r"w \in [0, 2]"], [F(11, 7)]),
    (PORTFOLIO, "w", [r"w \in [2, \infty)"], [2]),
    (PORTFOLIO, "w", [r"|w| \le 0.5"], [F(1, 2)]),
    (PORTFOLIO, "w", ["w > 0", r"w \ne 1", r"w \in \mathbb R"], [F(11, 7)]),
    ("a^2 + b^2 + c^2", "abc", ["a + b + c = 1", "a = 2b"], [F(3, 7), F(3, 14), F(5, 14)]),
    ("a^2 + b^2 + c^2", "abc", ["a + b + c = 1", r"a \ge 0.5"], [F(1, 2), F(1, 4), F(1, 4)]),
    ("a^2 + b^2", "ab", ["a + b = 1", "2a + 2b = 2"], [F(1, 2), F(1, 2)]),
    ("a^2 + b^2", "ab", ["a = b = 3"], [3, 3]),
    ("a^2 + 2b^2", "ab", ["a + b = 1, a <= 0.5"], [F(1, 2), F(1, 2)]),
    ("a^2", "ab", ["a + b = 1"], [0, 1]),
    ("(a + 1)^2 + (b - 2)^2", "ab", [r"a, b \ge 0"], [0, 2]),
    ("(a - 1)^2 + (b - 2)^2", "ab", [r"a + b \le 1", r"a \ge 0.5"], [F(1, 2), F(1, 2)]),
    ("a b", "ab", ["a - b = 1"], [F(1, 2), F(-1, 2)]),
    ("-a b", "ab", ["a + b = 10", r"a, b \ge 0"], [5, 5]),
    ("-x^2", "x", [r"-1 \le x \le 2"], [2]),
    ("3x", "x", [r"x \ge -1"], [-1]),
    ("a^2 - b^2", "ab", [r"b \in [-1, 2]"], [0, 2]),
    ("a + 2b", "ab", [r"a + b \ge 1", r"a, b \ge 0"], [1, 0]),
    ("(a + b)^2", "ab", [r"a, b \ge 0"], [0, 0]),
    ("(x - 1)^2", "x", [r"x \ge \sqrt 2"], [sp.sqrt(2)]),
]


def list_statements(answer):
    return [text(step.statement) for step in answer.steps if isinstance(step.statement, Node)]


def list_verdicts(answer):
    return {step.verdict for step in check(answer.latex()).steps}


@pytest.mark.parametrize(("objective", "unknowns", "constraints", "expected"), NUMERIC_PROBLEMS)
def test_numeric_problem_is_solved_with_a_sound_working(objective, unknowns, constraints, expected):
    solution = minimize(objective, over=list(unknowns), assume=constraints)
    assert list(solution.value.values()) == expected
    assert sum(step.boxed for step in solution.steps) == len(unknowns)
    assert "wrong" not in list_verdicts(solution)


def test_working_shows_the_substitution():
    statements = list_statements(minimize("a^2 + 2b^2", over=["a", "b"], assume=["a + b = 1"]))
    assert statements[2:4] == ["b = 1 - a", "Q(a) = a^2 + 2(1 - a)^2 = 2 - 4a + 3a^2"]


def test_working_shows_the_violated_bound_and_the_sign_of_its_multiplier():
    solution = minimize(PORTFOLIO, over="w", assume=[r"0 \le w \le 1"])
    assert any("11/7. That violates the constraint w ≤ 1" in str(step.statement) for step in solution.steps)
    assert "λ* = 1.6 ≥ 0" in list_statements(solution)


@pytest.mark.parametrize(
    ("objective", "over", "constraints"),
    [
        ("a^2 + 2b^2", ["a", "b"], ["a + b = 1"]),
        (PORTFOLIO, "w", [r"0 \le w \le 1"]),
        ("a^2 + b^2", ["a", "b"], ["p a + q b = m"]),
        (PLANE, ["a", "b"], ["a + b = 1"]),
        (PLANE, ["a", "b"], [r"a, b \ge 0"]),
        (LINE, ["a", "b"], [r"b \ge 0"]),
        ("E[(Y - a - bX)^2]", ["a", "b"], [r"b \ge 0"]),
        ("-x^2 + c x", "x", [r"x \in [0, 1]"]),
        (MATRIX, "b", ["R b = r"]),
        (MATRIX, "b", [r"\mathbf 1' b = 1"]),
        (r"w' \Sigma w", "w", [r"\mathbf 1' w = 1", r"\mu' w = m"]),
    ],
)
def test_checker_verifies_every_step(objective, over, constraints):
    assert list_verdicts(minimize(objective, over=over, assume=constraints)).isdisjoint({"wrong", "unchecked"})


@pytest.mark.parametrize(
    ("objective", "over", "constraints", "message"),
    [
        ("a^2 + b^2", ["a", "b"], ["a + b = 1", "a + b = 2"], "infeasible"),
        ("a^2 + b^2", ["a", "b"], ["a + b = 1", r"a, b \ge 1"], "infeasible"),
        ("a^2 + b^2", ["a", "b"], ["a + b = 1", "a + b = c"], "infeasible unless"),
        ("x^2", "x", [r"3 \le x \le 2"], "infeasible"),
        ("x^2", "x", ["x > 1", r"x \le 1"], "infeasible"),
        ("x^2", "x", ["x > 1"], "not attained"),
        ("x^2", "x", [r"x \in (0, 1]"], "not attained"),
        ("x^2", "x", [r"x \ne 0"], "not attained"),
        ("-x^2", "x", [r"|x| \le 1"], "several points"),
        ("a + b", ["a", "b"], [r"a + b \ge 1", r"a, b \ge 0"], "several points"),
        ("-x", "x", [r"x \ge 0"], "without bound"),
        ("-x^2", "x", [r"x \ge 0"], "not convex"),
        ("(a + b)^2", ["a", "b"], ["a + b = 1"], "no unique minimum"),
        ("a^2 + b^2", ["a", "b"], ["a b = 1"], "not linear"),
        ("x^2", "x", [r"|x| \ge 1"], "not linear"),
        ("x^2", "x", [r"x \in \mathbb Z"], "integer or set"),
        ("x^2", "x", [r"x \in \{1, 2\}"], "integer or set"),
        ("x^2", "x", [r"x \ge 1 \text{ or } x \le -2"], "cannot use"),
        ("a^2 + b^2", ["a", "b"], [r"1 \le a, b \le 2"], "ambiguous"),
        (LINE, ["a", "b"], [r"b X_i \le 1"], "varies with Xᵢ"),
        ("E[(Y - bX)^2]", "b", ["Y = bX + 1"], "varies with"),
        (MATRIX, "b", [r"b \ge 0"], "only equations"),
        (MATRIX, "b", [r"\begin{bmatrix} 1 & 1 \end{bmatrix} b = 1"], "Name it"),
        (MATRIX, "b", ["c'b = 1", "b'c = 2"], "repeats or contradicts"),
        ("e^2 + a^2", ["a", "e"], ["a + e = 1"], "Euler"),
        (MATRIX, "b", ["b'b = 1"], "not linear"),
        (MATRIX, "b", ["R b = r", "c'b = 1"], "only one"),
        ("(y - X_1 b_1 - X_2 b_2)'(y - X_1 b_1 - X_2 b_2)", ["b_1", "b_2"], ["R b_1 = r"], "one unknown vector"),
    ],
)
def test_unsolvable_constraint_is_refused_with_its_cause(objective, over, constraints, message):
    with pytest.raises(WorkingsError, match=message):
        minimize(objective, over=over, assume=constraints)


def test_too_many_symbolic_cases_are_refused():
    with pytest.raises(LimitError, match="more than 32"):
        minimize("(a-p)^2 + b^2 + c^2 + d^2", over=list("abcd"), assume=[r"a, b, c, d \in [0, 1]"])


@pytest.mark.parametrize(
    ("constraints", "expected"),
    [
        (["a = 0"], [0, F(4, 5)]),
        (["b = -2"], [8, -2]),
        (["a + 2b = 5"], [F(25, 3), F(-5, 3)]),
        ([r"a + b \bar X = 7"], [10, F(-6, 5)]),
        ([r"b \ge 0"], [3, 0]),
        ([r"b \le 0"], [6, F(-6, 5)]),
        (["b < 0"], [6, F(-6, 5)]),
        ([r"a + b \le 1"], [F(4, 7), F(3, 7)]),
    ],
)
def test_restricted_line_on_data(constraints, expected):
    estimates = minimize(LINE, over=["a", "b"], assume=constraints).at(FALLING)
    assert list(estimates.value.values()) == expected
    assert "wrong" not in list_verdicts(estimates)


def test_bounded_slope_of_variables_named_by_words():
    solution = minimize(r"\sum (sav_i - a - b\, inc_i)^2", over=["a", "b"], assume=[r"0 \le b \le 1"])
    assert solution.at({"sav": [1, 5, 9], "inc": [1, 2, 3]}).value == {"a": 3, "b": 1}


def test_symbolic_bound_gives_a_formula_for_both_regimes():
    solution, c = minimize("(x - c)^2", over="x", assume=[r"0 \le x \le 1"]), sp.Symbol("c")
    for value, expected in [(-1, 0), (F(1, 2), F(1, 2)), (3, 1)]:
        assert solution.value["x"].subs(c, value) == solution.at({"c": value}).value["x"] == expected


def test_constant_given_after_the_data_selects_the_regime():
    estimates = minimize(r"\sum (Y_i - b)^2", over="b", assume=[r"b \ge c"]).at({"Y": [1, 3]})
    assert [estimates.at({"c": bound}).value["b"] for bound in (0, 5)] == [2, 5]


def test_exceptional_constants_are_solved_or_refused():
    budget = minimize("a^2 + b^2", over=["a", "b"], assume=["p a + q b = m"])
    assert budget.at({"p": 1, "q": 0, "m": 2}).value == {"a": 2, "b": 0}
    with pytest.raises(WorkingsError, match="infeasible"):
        budget.at({"p": 0, "q": 0, "m": 2})
    assert minimize("c x^2 + x", over="x", assume=[r"-1 \le x \le 2"]).at({"c": -3}).value == {"x": 2}
    with pytest.raises(WorkingsError, match="not attained"):
        minimize(LINE, over=["a", "b"], assume=["b > 0"]).at(FALLING)


def test_minimum_variance_portfolio():
    solution = minimize(r"w' \Sigma w", over="w", assume=[r"\mathbf 1' w = 1"])
    assert list(solution.at({"Sigma": [[1, 0], [0, 4]]}).value["w"]) == [F(4, 5), F(1, 5)]
    frontier = minimize(r"w' \Sigma w", over="w", assume=[r"\mathbf 1' w = 1", r"\mu' w = m"])
    values = {"Sigma": [[1, 0, 0], [0, 4, 0], [0, 0, 2]], "mu": [1, 2, 3], "m": 2}
    assert list(frontier.at(values).value["w"]) == [F(8, 19), F(3, 19), F(8, 19)]


def test_restrictions_on_a_vector_may_be_redundant_or_identify_a_singular_design():
    solution = minimize(MATRIX, over="b", assume=["R b = r"])
    assert list(solution.at({**DESIGN, "R": [[1, 1], [2, 2]], "r": [1, 2]}).value["b"]) == [-1, 2]
    dummies = {"X": [[1, 1, 0], [1, 1, 0], [1, 0, 1]], "y": [1, 2, 4], "R": [[0, 1, 1]], "r": [0]}
    assert list(solution.at(dummies).value["b"]) == [F(11, 4), F(-5, 4), F(5, 4)]
    with pytest.raises(WorkingsError, match="infeasible"):
        solution.at({**DESIGN, "R": [[1, 1], [2, 2]], "r": [1, 3]})
    with pytest.raises(WorkingsError, match="shapes do not fit"):
        solution.at({**DESIGN, "R": [[1, 1, 1]], "r": [1]})


def test_supplied_inverse_is_verified_or_refused_under_constraints():
    solution, data = minimize(MATRIX, over="b", assume=["R b = r"]), {**DESIGN, "R": [[1, 1]], "r": [1]}
    assert list(solution.at(data, using=[[["7/3", -1], [-1, "1/2"]]]).value["b"]) == [-1, 2]
    with pytest.raises(WorkingsError, match="not the inverse"):
        solution.at(data, using=[[[1, 0], [0, 1]]])
    with pytest.raises(WorkingsError, match="inverts none"):
        minimize(LINE, over=["a", "b"], assume=[r"b \ge 0"]).at(FALLING, using=[[[1, 0], [0, 1]]])


def test_restricted_estimator_is_the_restricted_formula():
    estimator = minimize(LINE, over=["a", "b"], assume=["a = 0"]).estimator("b")
    model = Model(r"Y_i = \beta X_i + u_i", "E(u_i) = 0", r"Var(u_i) = \sigma^2")
    assert model.variance(estimator).at({"X": [1, 2], "sigma": 1}).value == F(1, 5)


@pytest.mark.parametrize("method", ["residuals", "decomposition"])
def test_residual_identities_are_refused_under_a_constraint(method):
    with pytest.raises(WorkingsError, match="Under a constraint"):
        getattr(minimize(LINE, over=["a", "b"], assume=[r"b \ge 0"]), method)()


def test_estimates_that_fail_the_normal_equations_are_withheld():
    solution = minimize(r"\sum (Y_i - b X_i)^2", over="b")
    formulas = solution.derivation.formulas
    formulas.update({name: formula + 1 for name, formula in formulas.items()})
    with pytest.raises(NotProvedError):
        solution.at(FALLING)


observations = st.lists(st.tuples(*[st.integers(-5, 5)] * 3), min_size=3, max_size=6)


@pytest.mark.parametrize(
    ("constraints", "bounds"),
    [
        ([r"a, b \ge 0"], (0, np.inf)),
        ([r"b \in [-1, 0.5]"], ([-np.inf, -1], [np.inf, 0.5])),
        ([r"a \le 0", r"0 \le b \le 1"], ([-np.inf, 0], [0, 1])),
    ],
)
def test_bounded_least_squares_agrees_with_scipy(constraints, bounds):
    solution = minimize(PLANE, over=["a", "b"], assume=constraints)

    @settings(max_examples=15)
    @given(observations)
    def assert_agreement(rows):
        table = np.array(rows)
        assume(np.linalg.matrix_rank(table[:, :2]) == 2)
        expected = optimize.lsq_linear(table[:, :2], table[:, 2], bounds, method="bvls").x
        estimates = solution.at(dict(zip("XZY", table.T.tolist(), strict=True)))
        assert list(map(float, estimates.value.values())) == pytest.approx(expected, abs=1e-8)

    assert_agreement()


def test_restricted_vector_solves_the_bordered_system():
    solution = minimize(MATRIX, over="b", assume=["R b = r"])

    @settings(max_examples=15)
    @given(observations, st.tuples(*[st.integers(-3, 3)] * 3))
    def assert_agreement(rows, restriction):
        design, response, normal = sp.Matrix(rows)[:, :2], sp.Matrix(rows)[:, 2], sp.Matrix([restriction[:2]])
        bordered = (design.T * design).row_join(normal.T).col_join(normal.row_join(sp.zeros(1)))
        assume(bordered.det() != 0)
        expected = bordered.solve((design.T * response).col_join(sp.Matrix([restriction[2]])))
        estimates = solution.at({"X": design, "y": response, "R": normal, "r": [restriction[2]]})
        assert list(estimates.value["b"]) == expected[:2]
        assert estimates.steps[-1].boxed

    assert_agreement()


@pytest.mark.parametrize(
    ("objective", "constraints", "expected"),
    [
        ("w_1^2 + 2w_2^2 + 3w_3^2", [r"\sum_{i=1}^3 w_i = 11"], [6, 3, 2]),
        ("w_1^2 + 2w_2^2 + 3w_3^2 - 8w_1", [r"\sum w_j = 1", r"w_i \ge 0 \text{ for all } i"], [1, 0, 0]),
        ("w_1^2 + w_2^2 + w_3^2", [r"\sum_i i w_i = 14"], [1, 2, 3]),
        ("w_1^2 + 2w_2^2 + 3w_3^2", [r"22 - 2 \sum w_i = 0"], [6, 3, 2]),
        ("w_1^2 + 2w_2^2 + 3w_3^2", [r"-\sum w_i = -11"], [6, 3, 2]),
        (
            "Var(w_1 X_1 + w_2 X_2 + w_3 X_3)",
            [r"\sum w_i = 3", "Var(X_i) = 4", "Cov(X_1, X_2) = Cov(X_1, X_3) = Cov(X_2, X_3) = 0"],
            [1, 1, 1],
        ),
    ],
)
def test_indexed_constraint_applies_to_numbered_unknowns(objective, constraints, expected):
    solution = minimize(objective, over=["w_1", "w_2", "w_3"], assume=constraints)
    assert list(solution.value.values()) == expected
    assert "wrong" not in {step.verdict for step in check(solution.latex()).steps}
