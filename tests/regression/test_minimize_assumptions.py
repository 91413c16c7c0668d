"""Assumptions about the constants and data of `minimize` are used and enforced, or refused."""

from fractions import Fraction as F

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize

from workings import WorkingsError, check, minimize
from workings.regression.least_squares.feasibility import is_feasible

LINE = r"\sum (Y_i - a - b X_i)^2"
WEIGHTED = r"\sum w_i (Y_i - b X_i)^2"
MATRIX = "(y - Xb)'(y - Xb)"
RIDGE = MATRIX + r" + \lambda b'b"
VARIANCE = "Var(wX + (1-w)Y)"
FALLING = {"X": [1, 2, 3, 4], "Y": [5, 3, 3, 1]}
DESIGN = {"X": [[1, 1], [1, 2], [1, 3]], "y": [2, 3, 5]}
SUMMARY = [r"\sum (X_i - \bar X)^2 = 10", r"\sum (X_i - \bar X)(Y_i - \bar Y) = 5", r"\bar X = 2", r"\bar Y = 3"]


@pytest.mark.parametrize(
    ("objective", "unknowns", "assumptions", "expected"),
    [
        ("c x^2 + x", "x", ["c = 3"], "x̂ = -1/6"),
        ("c x^2 + d x", "x", ["c = 2d", "d = 1"], "x̂ = -1/4"),
        ("(x - c)^2", "x", [r"x \ge 0", "c < 0"], "x* = 0,  x̂ = c"),
        (LINE, "ab", [r"\sum X_i = 0"], "â = (Σ Yᵢ)/n,  b̂ = (Σ Xᵢ Yᵢ)/(Σ Xᵢ^2)"),
        (LINE, "ab", [r"\bar X = 0"], "â = (Σ Yᵢ)/n,  b̂ = (Σ Xᵢ Yᵢ)/(Σ Xᵢ^2)"),
        (LINE, "ab", SUMMARY, "â = 2,  b̂ = 1/2"),
        (WEIGHTED, "b", ["w_i = 1/X_i"], "β̂ = (Σ Yᵢ)/(Σ Xᵢ)"),
        (r"\sum p_i (x_i - m)^2", "m", [r"\sum p_i = 1"], "m̂ = Σ pᵢ xᵢ"),
        ("E[(Y - a - bX)^2]", "ab", ["E(X) = 0"], "a* = E(Y),  b* = Cov(X, Y)/Var(X)"),
        ("E[(Y - a - bX)^2]", "ab", ["Y = 2 + 3X + u", "E(u) = 0", "Cov(X, u) = 0"], "a* = 2,  b* = 3"),
        (VARIANCE, "w", ["Var(X) = 1", "Var(Y) = 4", "Cov(X, Y) = 1.8"], "w* = 11/7"),
        (VARIANCE, "w", ["Var(X) = 1", "Var(Y) = 4", "Cov(X, Y) = 1.8", r"w \in [0, 1]"], "w* = 1"),
        (MATRIX, "b", ["X'X = I"], "β̂ = X′y"),
        (RIDGE, "b", ["X'X = I"], "β̂ = (1/(1 + λ)) X′y"),
        ("(y - Xb)'W(y - Xb)", "b", [r"W = \sigma^2 I"], "β̂ = (X′X)^-1 X′y"),
    ],
)
def test_assumption_is_used_in_the_result(objective, unknowns, assumptions, expected):
    solution = minimize(objective, over=list(unknowns), assume=assumptions)
    assert repr(solution) == expected
    assert "wrong" not in {step.verdict for step in check(solution.latex()).steps}


@pytest.mark.parametrize(
    ("objective", "unknowns", "assumptions", "message"),
    [
        ("c x^2 + x", "x", ["c < 0"], "assumptions exclude"),
        ("(c - 2) x^2 + x", "x", [r"c \in [0, 1]"], "assumptions exclude"),
        ("c x^2 + x", "x", ["c = 0"], "no unique minimum"),
        ("c x^2 + x", "x", ["c > 1", "c < 0"], "cannot all hold"),
        ("c x^2 + x", "x", ["c = 1", "c = 2"], "You assumed c = 2"),
        ("c x^2 + x", "x", ["z = 3"], "about nothing in the objective"),
        (LINE, "ab", ["X > 0"], "about nothing in the objective"),
        (LINE, "ab", ["E(Y_i) = 0"], "about moments"),
        (LINE, "ab", ["X_i = 2"], "no unique minimum"),
        (LINE, "ab", ["X_i > 0", r"\sum X_i = 0"], "cannot all hold"),
        (LINE, "ab", ["n = 1"], "fewer observations"),
        (LINE, "ab", [r"\sum X_i^2 = -1"], "cannot all hold"),
        (WEIGHTED, "b", ["w_i < 0"], "assumptions exclude"),
        ("E[(Y - a - bX)^2]", "ab", ["Var(X) = 0"], "no unique minimum"),
        ("E[(Y - a - bX)^2]", "ab", [r"X \sim N(0, 1)"], "cannot use"),
        (VARIANCE, "w", ["Var(X) = 4", "Var(Y) = 9", "Cov(X, Y) = 7", r"w \in [0, 1]"], "cannot all hold"),
        ("(y - Xb)'W(y - Xb)", "b", ["W = -I"], "no unique minimum"),
        (RIDGE, "b", ["X'X = I", r"\lambda < -1"], "assumptions exclude"),
    ],
)
def test_unusable_assumption_is_refused(objective, unknowns, assumptions, message):
    with pytest.raises(WorkingsError, match=message):
        minimize(objective, over=list(unknowns), assume=assumptions)


@pytest.mark.parametrize(
    ("objective", "unknowns", "assumptions", "values"),
    [
        ("c x^2 + x", "x", ["c = 3"], {"c": 4}),
        ("c x^2 + x", "x", [r"c \in (0, 1)"], {"c": 1}),
        (LINE, "ab", [r"\bar X = 0"], FALLING),
        (LINE, "ab", ["n = 5"], FALLING),
        (LINE, "ab", [r"X_j < 4 \text{ for all } j"], FALLING),
        (WEIGHTED, "b", ["w_i = 1/X_i"], {**FALLING, "w": [1, 1, 1, 1]}),
        (MATRIX, "b", ["X'X = I"], DESIGN),
        (MATRIX, "b", ["y < 0"], DESIGN),
        (MATRIX, "b", [r"\text{rank}(X) = k"], {"X": [[1, 2], [2, 4]], "y": [1, 2]}),
        (RIDGE, "b", [r"\lambda < 0"], {**DESIGN, "lambda": 1}),
    ],
)
def test_values_that_break_an_assumption_are_refused(objective, unknowns, assumptions, values):
    solution = minimize(objective, over=list(unknowns), assume=assumptions)
    with pytest.raises(WorkingsError, match=r"You assumed|cannot all hold"):
        solution.at(values)


def test_values_that_meet_the_assumptions_are_accepted():
    centred = minimize(LINE, over=["a", "b"], assume=[r"\bar X = 0"])
    assert centred.at({"X": [-1, 0, 1], "Y": [1, 2, 6]}).value == {"a": 3, "b": F(5, 2)}
    assert centred.residuals().value == 0
    assert minimize(WEIGHTED, over="b", assume=["w_i = 1/X_i"]).at(FALLING).value == {"b": F(6, 5)}
    assert minimize("c x^2 + d x", over="x", assume=["c + d = 1"]).at({"d": 0.5}).value == {"x": F(-1, 2)}
    negative_ridge = minimize(RIDGE, over="b", assume=[r"\lambda < 0"]).at({**DESIGN, "lambda": -0.1})
    assert list(negative_ridge.value["b"]) == [F(100, 431), F(670, 431)]
    orthogonal = minimize(MATRIX, over="b", assume=["X'y = 0"]).at({"X": [[1, 1], [1, 0], [-1, 0]], "y": [0, 1, 1]})
    assert list(orthogonal.value["b"]) == [0, 0]


@pytest.mark.parametrize(
    ("objective", "values", "message"),
    [
        ("n b^2 - b", {"n": -2}, "needs n > 0"),
        (r"\sigma^2 (b - 1)^2", {"sigma": 0}, "needs σ"),
        (r"(b - \sqrt c)^2", {"c": -1}, "not defined"),
        (r"\frac{1}{\sigma^2} \sum (Y_i - b)^2", {"Y": [1, 2], "sigma": 0}, "divides by 0"),
        (r"\frac{1}{\sigma^2} (y - Xb)'(y - Xb)", {**DESIGN, "sigma": 0}, "divides by 0"),
        ("c (y - Xb)'(y - Xb)", {**DESIGN, "c": 0}, "singular"),
        ("(y - Xb)'(I - Z'Z)^{-1}(y - Xb)", {"X": [1, 2], "y": [1, 1], "Z": [[2, 0], [0, 2]]}, "no minimum"),
    ],
)
def test_exceptional_values_are_refused(objective, values, message):
    with pytest.raises(WorkingsError, match=message):
        minimize(objective, over="b").at(values)


@settings(max_examples=40)
@given(st.lists(st.tuples(*[st.integers(-3, 3)] * 4), min_size=1, max_size=6))
def test_feasibility_agrees_with_linear_programming(rows):
    variables = sp.Matrix([*sp.symbols("x y z"), -1])
    result = optimize.linprog([0] * 3, [row[:3] for row in rows], [row[3] for row in rows], bounds=(None, None))
    assert is_feasible((variables.dot(row), "≤") for row in rows) == result.success


@pytest.mark.parametrize(
    ("objective", "unknowns", "assumptions", "expected"),
    [
        ("E[(sav - a)^2]", "a", [], "a* = E(sav)"),
        (r"E[(sav - a - b\,inc)^2]", "ab", ["E(inc) = 0", "Var(inc) = 4"], "a* = E(sav),  b* = Cov(inc, sav)/4"),
        (r"E[(\theta - a)^2]", "a", [r"E(\theta) = 2", r"Var(\theta) = 1"], "a* = 2"),
        ("Var(uX + vY)", "uv", ["u + v = 1", "Var(X) = 1", "Var(Y) = 4", "Cov(X, Y) = 0"], "u* = 4/5,  v* = 1/5"),
        ("E[(X - A)^2]", "A", [], "A* = E(X)"),
        (r"E[(r - b\,mkt)^2]", "b", ["E(mkt) = 0", "Var(mkt) = 1"], "b* = Cov(mkt, r)"),
    ],
)
def test_role_of_a_name_under_a_moment_follows_from_the_problem(objective, unknowns, assumptions, expected):
    solution = minimize(objective, over=list(unknowns), assume=assumptions)
    assert repr(solution) == expected
    assert "wrong" not in {step.verdict for step in check(solution.latex()).steps}


def test_working_states_which_names_under_a_moment_are_constants():
    assert "Here $c$ is a constant." in minimize("E[(c - bY)^2]", over="b").latex()


@pytest.mark.parametrize(
    ("objective", "assumptions", "values"),
    [
        (r"x^2 + |\lambda| x", [], {"lambda": -2}),
        (r"x^2 + \sqrt{s^2} x", [], {"s": -2}),
        (r"\sum (Y_i - x)^2 + |\sigma| x", [], {"sigma": -2, "Y": [1, 2]}),
    ],
)
def test_sign_convention_is_stated_and_enforced(objective, assumptions, values):
    solution = minimize(objective, over="x", assume=assumptions)
    assert "By the convention" in solution.latex()
    with pytest.raises(WorkingsError, match="≥ 0"):
        solution.at(values)


def test_sign_convention_selects_the_root_of_an_assumed_square():
    solution = minimize("(x - s)^2", over="x", assume=["s^2 = 4"])
    assert solution.value == {"x": 2}
    assert "By the convention" in solution.latex()
    with pytest.raises(WorkingsError, match="convention s ≥ 0"):
        minimize("(x - s)^2", over="x", assume=["s^2 = 4", "s < 0"])
    assert "By the convention" not in minimize("(x - s^2)^2", over="x", assume=["s^2 = 4"]).latex()


def test_assumed_sample_size_is_substituted_with_the_assumed_sums():
    sums = ["n = 4", r"\sum X_i = 11", r"\sum Y_i = 14", r"\sum X_i^2 = 39", r"\sum X_i Y_i = 43"]
    solution = minimize(LINE, over=["a", "b"], assume=sums)
    assert repr(solution).endswith(" = 18/35")
    assert solution.at({"X": [1, 2, 3, 5], "Y": [2, 3, 5, 4]}).value == {"a": F(73, 35), "b": F(18, 35)}
    assert "wrong" not in {step.verdict for step in check(solution.latex()).steps}
