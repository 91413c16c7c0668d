"""Conditional distributions of expressions in a sample sum."""

from fractions import Fraction

import pytest

from workings import Bernoulli, Discrete, Poisson, WorkingsError, distribution, iid_sum, median, sample_mean, symbols


def test_conditional_distribution_of_a_finite_sample_is_a_table():
    X = Discrete([1, 2, 3])
    S, M = iid_sum(X, 2), sample_mean(X, 2)
    assert distribution(S, given=S >= 4).value == {4: Fraction(1, 2), 5: Fraction(1, 3), 6: Fraction(1, 6)}
    assert median(M, given=M > 1).value == 2


@pytest.mark.parametrize(("term", "n"), [(Bernoulli(0.5), symbols("n")), (Poisson(1), 3)])
def test_conditional_distribution_of_a_sample_without_a_finite_table_is_refused(term, n):
    S = iid_sum(term, n)
    with pytest.raises(WorkingsError, match="no table or density"):
        distribution(S, given=S >= 1)


@pytest.mark.parametrize("make_subject", [lambda X: X, lambda X: iid_sum(X, 1)])
def test_variable_that_cancels_in_the_condition_needs_no_value(make_subject):
    subject, other = make_subject(Discrete([1, 2, 3])), Discrete([0, 5])
    assert distribution(subject, given=subject + other > other + 1).value == {2: Fraction(1, 2), 3: Fraction(1, 2)}
