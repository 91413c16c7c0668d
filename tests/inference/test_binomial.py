from fractions import Fraction
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from workings import WorkingsError, binomial_test


def test_coin_p_value_matches_lecture():
    test = binomial_test(48, 50, p=0.5, alternative="greater")
    assert (test.statistic, test.p_value, test.reject) == (48, Fraction(1276, 2**50), True)
    assert test.decimal(3) == "1.13E-12"


def test_two_sided_p_value_sums_no_more_probable_outcomes():
    test = binomial_test(2, 5, p=0.8)
    assert test.p_value == Fraction(181, 3125)
    assert not test.reject
    assert "no likelier" in test.latex()


@given(st.integers(1, 30), st.fractions(0, 1, max_denominator=7), st.data())
def test_each_alternative_matches_direct_sum(n, p, data):
    k = data.draw(st.integers(0, n))
    masses = [comb(n, j) * p**j * (1 - p) ** (n - j) for j in range(n + 1)]
    assert binomial_test(k, n, p) == sum(mass for mass in masses if mass <= masses[k])
    assert binomial_test(k, n, p, alternative="greater") == sum(masses[k:])
    assert binomial_test(k, n, p, alternative="less") == sum(masses[: k + 1])


def test_a_large_sample_agrees_with_scipy():
    assert float(binomial_test(30_400, 10**5, 0.3)) == pytest.approx(stats.binomtest(30_400, 10**5, 0.3).pvalue)


def test_a_p_value_equal_to_alpha_rejects():
    assert binomial_test(4, 4, alternative="greater", alpha="1/16").reject


@pytest.mark.parametrize(("k", "alternative"), [(0, "greater"), (5, "two-sided"), (10, "less"), (2, "two-sided")])
def test_the_working_has_hypotheses_distribution_tail_and_decision(k, alternative):
    working = binomial_test(k, 10, alternative=alternative).latex()
    places = [working.index(part) for part in ("H_{1}", "Binomial", r"\boxed", "reject")]
    assert places == sorted(places)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((6, 5), "6 successes in 5 trials"),
        ((2.5, 5), "whole number"),
        ((2, 5, 1.5), "between 0 and 1"),
        ((2, 5, 0.5, "up"), "two-sided"),
        ((2, 5, 0.5, "less", 5), "0.05 for 5%"),
    ],
)
def test_invalid_arguments_raise_workings_error(arguments, message):
    with pytest.raises(WorkingsError, match=message):
        binomial_test(*arguments)
