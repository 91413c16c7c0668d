"""The engine's own letters give way to the user's symbols."""

import pytest
import sympy as sp
from scipy import stats

from workings import (
    Binomial,
    Discrete,
    E,
    Exponential,
    Normal,
    P,
    Poisson,
    Uniform,
    cdf,
    central_limit,
    check,
    iid_sum,
    mgf,
    normalizing_constant,
    pdf,
    quantile,
    symbols,
    t_interval,
    z_test,
)
from workings.notation.text import text
from workings.syntax import Name, Sum

c, i, j, n, p, q, s, t, x = symbols("c i j n p q s t x")


def get_boxed_text(answer):
    return next(text(step.statement) for step in answer.steps if step.boxed)


def find_sum_indices(answer):
    statements = (step.statement for step in answer.steps if hasattr(step.statement, "walk_tree"))
    return {node.index for statement in statements for node in statement.walk_tree() if isinstance(node, Sum)}


def test_quantile_is_not_named_after_a_parameter():
    assert get_boxed_text(quantile(Uniform(-1, 1), q)) == "c = 2q - 1"
    assert get_boxed_text(quantile(Uniform(0, c), q)) == "k = c q"


def test_mgf_argument_is_not_a_parameter():
    for variable in (Normal(t, sd=s), Discrete([t, s])):
        assert mgf(variable).value.free_symbols == {s, t, sp.Symbol("u")}


def test_value_letter_is_not_a_table_entry():
    X = Discrete([x, 2 * x])
    assert Name("x") not in find_sum_indices(E(X))
    assert len(cdf(Discrete([0, 1], [x, 1 - x]), None).value.free_symbols) == 2
    assert len(pdf(Exponential(rate=x)).value.free_symbols) == 2


def test_summation_index_does_not_capture_a_parameter():
    answer = P(Binomial(j, p) <= n).at({"j": 7, "p": 0.3, "n": 2})
    assert float(answer) == pytest.approx(stats.binom.cdf(2, 7, 0.3))
    assert Name("j") not in find_sum_indices(E(Poisson(j) ** 2))
    assert Name("i") not in find_sum_indices(E(iid_sum(Poisson(i), 4)))


def test_normalizing_constant_does_not_integrate_over_a_parameter():
    answer = normalizing_constant("c p", support=(0, x), variables=["p"])
    assert answer == 2 / x**2
    assert "dx" not in answer.latex().replace(r"\mathrm{d}", "d").replace(" ", "")


def test_sample_size_of_the_limit_is_not_a_parameter():
    X = Binomial(n, p)
    assert repr(central_limit(X)) == "√m(X̄ - n p) →d N(0, n p(1 - p))  as m → ∞"
    assert check(central_limit(X).latex()).status == 0


def test_inference_letters_are_not_the_tested_parameter():
    assert repr(z_test(2, 1, parameter="z")).startswith("w = 2")
    assert get_boxed_text(t_interval(2, 1, 5, parameter="L")).startswith("[A, B]")
    assert "k = t" in t_interval(2, 1, 5, parameter="c").latex()
