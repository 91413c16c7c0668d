"""`.at` on the boundary of a range, at a removable singularity, and the invariants of every result."""

import math
from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from workings import (
    Bernoulli,
    Beta,
    Binomial,
    Continuous,
    Corr,
    Discrete,
    E,
    Hypergeometric,
    Normal,
    P,
    Poisson,
    Uniform,
    Var,
    WorkingsError,
    check,
    distribution,
    mode,
    sample_mean,
    standardize,
    symbols,
)
from workings.probability.invariants import NONNEGATIVE, UNBOUNDED, UNIT_INTERVAL, validate_result

a, b, k, n, p = symbols("a b k n p")
Z, B = Normal(0, sd=1), Bernoulli(p)


def test_removable_singularity_is_solved_from_the_values():
    answer = E(Uniform(1, 2) ** k).at({"k": -1})
    assert float(answer) == pytest.approx(math.log(2))
    assert "special case" in answer.latex()
    assert not {"wrong", "unchecked"} & set(str(check(answer.latex())).replace(",", "").split())
    assert Var(Hypergeometric(population=n, successes=1, draws=1)).at({"n": 1}) == 0


def test_pole_of_a_gamma_function_is_solved_from_the_values():
    count = Poisson(2)
    for threshold in (0, 1, 2):
        expected = stats.poisson(2).expect(lambda x, threshold=threshold: x * (x <= threshold)) / stats.poisson.cdf(
            threshold, 2
        )
        assert float(E(count, given=count <= k).at({"k": threshold})) == pytest.approx(expected)


def test_values_can_be_given_in_stages():
    partial = E(a * Uniform(1, 2) ** k).at({"a": 3})
    assert float(partial.at({"k": -1})) == pytest.approx(3 * math.log(2))
    assert Var(sample_mean(B, n)).at({"n": 1}).at({"p": 0}) == 0


def test_general_working_is_kept_where_it_holds_on_the_boundary():
    assert "Now let" in Var(B).at({"p": 1}).latex()


def test_vanishing_coefficient_leaves_a_constant():
    assert P(a * Z + b * Normal(0, sd=1) >= 1).at({"a": 0, "b": 0}) == 0


def test_value_that_contradicts_the_assumptions_of_a_symbol_is_refused():
    scale = sp.Symbol("c", positive=True)
    with pytest.raises(WorkingsError, match="SymPy assumptions"):
        E(abs(scale * Discrete([1, 3]))).at({"c": -1})


@pytest.mark.parametrize(
    ("compute", "values", "message"),
    [
        (lambda: Corr(B, B), {"p": 1}, "constant"),
        (lambda: Var(standardize(B)), {"p": 0}, "divides by 0"),
        (lambda: distribution(a * Z), {"a": 0}, "constant"),
        (lambda: E(B, given=B > 0), {"p": 0}, "needs p > 0"),
        (lambda: mode(Beta(a, b)), {"a": 1, "b": 1}, "not defined"),
        (lambda: E(Continuous("1 + (6x^2 - 6x + 1) a", support=(0, 1))), {"a": 3}, "density is negative"),
        (lambda: E(Discrete.from_formula(r"\frac{e^{-a} a^x}{x!}", (0, None))), {"a": -1}, "is negative"),
        (lambda: E(Discrete.from_formula(r"\frac{2x}{n(n+1)}", (1, "n"))), {"n": 2.5}, "This answer needs"),
    ],
)
def test_at_refuses_values_where_the_question_has_no_answer(compute, values, message):
    answer = compute()
    with pytest.raises(WorkingsError, match=message):
        answer.at(values)


@given(st.integers(0, 3), st.integers(0, 3), st.sampled_from([0, Fraction(1, 3), 1]))
def test_binomial_tail_matches_scipy_on_every_boundary(threshold, surplus, probability):
    answer = P(Binomial(n, p) >= k).at({"n": threshold + surplus, "k": threshold, "p": probability})
    assert float(answer) == pytest.approx(stats.binom.sf(threshold - 1, threshold + surplus, float(probability)))


@pytest.mark.parametrize(
    ("value", "bounds"),
    [
        (sp.Rational(3, 2), UNIT_INTERVAL),
        (1 - sp.E, NONNEGATIVE),
        ({0: sp.S.Half, 1: -sp.S.Half}, UNIT_INTERVAL),
        (sp.nan, UNBOUNDED),
        (a * sp.oo, UNBOUNDED),
        (sp.log(-2), UNBOUNDED),
        (sp.Integer(-2) ** sp.Rational(1, 3), UNBOUNDED),
    ],
)
def test_result_that_violates_an_invariant_is_refused(value, bounds):
    with pytest.raises(WorkingsError, match="The result"):
        validate_result(value, bounds)
