"""Which names `Model` and `moment_rule` take to be random."""

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from workings import Model, WorkingsError, check, moment_rule

Cov, Var = sp.Function("Cov"), sp.Function("Var")
a, b, beta_1, beta_2, sigma, tau = sp.symbols("a b beta_1 beta_2 sigma tau")


@pytest.mark.parametrize("omitted", ["abil", "z", "Z", "IQ", "inc", "w", "q", "a", "n", "t", "T", "x_2"])
def test_omitted_variable_bias_does_not_depend_on_the_name(omitted):
    model = Model(rf"wage = \beta_0 + \beta_1 educ + \beta_2 {omitted} + u", "Cov(educ, u) = 0")
    answer, educ = model.slope("wage", on="educ"), sp.Symbol("educ")
    assert sp.expand(answer.value) == beta_1 + beta_2 * Cov(educ, sp.Symbol(omitted)) / Var(educ)
    assert check(answer.latex()).status == 0


def test_condition_on_one_regressor_says_nothing_about_another():
    model = Model(r"y = \beta_1 x_1 + \beta_2 x_2 + u", "E(u | x_1) = 0", "Cov(x_1, x_2) = 0")
    x_2, u = sp.symbols("x_2 u")
    assert model.slope("y", on="x_1") == beta_1
    assert sp.expand(model.slope("y", on="x_2").value) == beta_2 + Cov(x_2, u) / Var(x_2)


def test_measurement_error_attenuates_the_slope():
    uncorrelated = ["Cov(z, e) = 0", "Cov(z, u) = 0", "Cov(e, u) = 0"]
    model = Model("y = bz + u", "x = z + e", r"Var(z) = \sigma^2", r"Var(e) = \tau^2", *uncorrelated)
    assert model.slope("y", on="x") == b * sigma**2 / (sigma**2 + tau**2)


@pytest.mark.parametrize("terms", [r"c\,d", r"\gamma \theta", r"\alpha"])
def test_unclear_term_is_refused(terms):
    with pytest.raises(WorkingsError, match=r"unclear .* declare a constant"):
        Model(f"y = a + bx + {terms} + u", "Cov(x, u) = 0").slope("y", on="x")


def test_moment_declares_a_name_random_or_constant():
    statements = (r"y = a + bx + c\,d + u", "Cov(x, u) = 0", "Var(x) = 2")
    assert Model(*statements, "Cov(x, d) = 1").slope("y", on="x") == b + sp.Symbol("c") / 2
    assert Model(*statements, "Var(d) = 0").slope("y", on="x") == b


def test_regressor_of_a_population_is_random_unless_conditioned_on():
    with pytest.raises(WorkingsError, match="condition on X"):
        Model("Y = a + bX + u", "E(u) = 0", r"Var(u) = \sigma^2").variance("Y")
    assert Model("Y = a + bX + u", "E(u | X) = 0", r"Var(u | X) = \sigma^2").variance("Y") == sigma**2


@pytest.mark.parametrize("names", ["x y", "r s", "X z", "X w", "educ abil"])
def test_variance_of_a_combination_does_not_depend_on_the_names(names):
    x, y = sp.symbols(names)
    answer = moment_rule(rf"Var(a\,{x} + b\,{y})")
    assert answer == a**2 * Var(x) + 2 * a * b * Cov(x, y) + b**2 * Var(y)
    assert check(answer.latex()).status == 0


@pytest.mark.parametrize(
    ("moment", "assume", "expected"),
    [
        ("Cov(educ, u)", ["E(u) = 0", r"E(educ\,u) = 3"], 3),
        ("Cov(X, c)", [], 0),
        (r"Var(\alpha + \varepsilon)", [r"Var(\alpha) = 2", r"SD(\varepsilon) = 3", r"\alpha \perp \varepsilon"], 11),
        ("Var(wX + (1 - w)Y)", ["w = 1/2", "Var(X) = Var(Y) = 4", "Corr(X, Y) = 0.5"], 3),
        ("E[(X - x)^2]", ["x = 1", r"X \sim N(1, 4)"], 4),
        ("Corr(X, Y)", ["Y = 3 - 2X", "Var(X) = 4"], -1),
        ("SD(a + bX)", ["b < 0", "Var(X) = 4"], -2 * b),
        ("Var(X + Y)", ["E(X | Y) = 0", "Var(X | Y) = 1", "Var(Y) = 2"], 3),
    ],
)
def test_rule_uses_each_assumption(moment, assume, expected):
    assert moment_rule(moment, assume) == expected


@pytest.mark.parametrize(
    "assume",
    [
        ["Var(X) = 4", "Var(Y) = 9", "Cov(X, Y) = 7"],
        ["Var(X) = -1"],
        ["SD(Y) = -1"],
        ["Corr(X, Y) = 1.5"],
        ["E(X) = 3", "E(X^2) = 4"],
        ["E(X^2) = 2", "E(X^4) = 3"],
        ["Var(X) = Var(Y) = 1", "Var(X + Y) = 5"],
        ["Var(X) = Var(Y) = Var(Z) = 1", "Cov(X, Y) = Cov(X, Z) = 0.9", "Cov(Y, Z) = -0.9"],
    ],
)
def test_impossible_moments_are_refused(assume):
    with pytest.raises(WorkingsError, match="impossible"):
        moment_rule("Var(X - Y)", assume)


@settings(max_examples=20)
@given(st.integers(0, 9), st.integers(0, 9), st.integers(-9, 9))
def test_covariance_is_accepted_exactly_within_its_bounds(first, second, covariance):
    assume = ["E(X) = 0", "E(Y) = 0", f"Var(X) = {first}", f"Var(Y) = {second}", f"Cov(X, Y) = {covariance}"]
    if covariance**2 <= first * second:
        assert moment_rule("Var(X - Y)", assume) == first + second - 2 * covariance
    else:
        with pytest.raises(WorkingsError, match="impossible"):
            moment_rule("Var(X - Y)", assume)


@pytest.mark.parametrize("term", ["k/3", r"\frac{m}{2}", "d^2", r"\log(k)", r"\sqrt{p}"])
@pytest.mark.parametrize("intercept", ["1", r"\beta_0"])
def test_function_of_undeclared_name_is_not_a_second_intercept(intercept, term):
    with pytest.raises(WorkingsError, match="unclear whether"):
        Model(f"y = {intercept} + 2x + {term} + u", "Cov(x, u) = 0").slope("y", on="x")


@pytest.mark.parametrize(
    ("fixed_terms", "statements", "expected"),
    [
        (r"\log(a)", [], 2),
        (r"\beta_0 + \delta/2", [], 2),
        ("1 + k/3", ["Var(k) = 0"], 2),
        ("1 + k/3", ["Cov(x, k) = 6", "Var(x) = 2"], 3),
    ],
)
def test_sole_intercept_and_declared_name_are_accepted(fixed_terms, statements, expected):
    assert Model(f"y = {fixed_terms} + 2x + u", "Cov(x, u) = 0", *statements).slope("y", on="x").value == expected
