"""Names, citations and supplied facts."""

import pytest

from workings import Bernoulli, Discrete, E, Exponential, Joint, Normal, P, Var, WorkingsError
from workings.probability import assign_distinct_names


def test_display_name_is_explicit_name_or_assignment_target():
    T = Exponential(rate=1)
    A, B = Joint({(0, 1): 0.5, (1, 0): 0.5})
    wait = Exponential(rate=1)
    V = Exponential(rate=1, name="W")
    assert [repr(expression) for expression in (T + 1, A * B, wait + 1, V + 1)] == ["T + 1", "A B", "X + 1", "W + 1"]


def test_two_variables_never_share_a_name():
    assert repr(Bernoulli(0.5) + Bernoulli(0.5)) == "X + Y"
    assert repr(Bernoulli(0.5) + Bernoulli(0.5, name="X")) == "Y + X"
    assert repr(Bernoulli(0.5, name="X") + Bernoulli(0.5, name="X")) == "X + X₂"


def test_assign_distinct_names_separates_variables_of_one_problem():
    die, coin = Discrete(range(1, 7)), Bernoulli(0.5)
    mean = E(coin)
    assign_distinct_names([die, "text", mean])
    assert "E(Y)" in mean.latex()
    assert "E(X)" in E(die).latex()


def test_working_states_independence_assumption():
    assert "independent" in Var(Bernoulli(0.5) + Bernoulli(0.5)).latex()


def test_givens_match_declarations_in_working():
    X = Discrete({1: "1/4", 2: "3/4"})
    (given,) = X.make_given_steps()
    assert given.statement == P(X > 1.5).steps[0].statement


def test_earlier_answer_is_cited_without_derivation():
    X = Discrete({-2: 0.25, 0: 0.5, 4: 0.25})
    derivation = "-2(0.25)"
    assert derivation in Var(X).latex()
    for earlier in (E(X), "E(X) = 0.5"):
        assert derivation not in Var(X, using=[earlier]).latex()
    assert derivation in Var(X, using=[E(Bernoulli(0.5, name="X"))]).latex()


def test_supplied_phi_value_is_used_in_working():
    answer = P(Normal(70, sd=10).between(60, 80), using=[r"\Phi(1) = 0.8413"])
    assert "2(0.8413) - 1" in answer.latex()
    assert answer.decimal(4) == "0.6827"


@pytest.mark.parametrize("fact", [r"\Phi(1) = 0.8431", r"P(-1 \le Z \le 1) = 0.6826", "E(X) = 71", r"\Phi(1) = 0.8"])
def test_a_false_fact_is_refused(fact):
    with pytest.raises(WorkingsError, match="is false"):
        P(Normal(70, sd=10) < 80, using=[fact])
