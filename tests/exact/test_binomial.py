from fractions import Fraction
from math import comb

import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from workings.errors import LimitError
from workings.exact.binomial import compute_binomial_probability


@given(st.integers(0, 200), st.fractions(0, 1, max_denominator=50), st.integers(-3, 203), st.integers(-3, 203))
def test_probability_matches_direct_summation(n, p, lower, upper):
    terms = (comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1) if lower <= k <= upper)
    assert compute_binomial_probability(n, sp.Rational(p), lower, upper) == sum(terms, Fraction(0))


def test_a_long_tail_is_exact_by_symmetry():
    assert compute_binomial_probability(20_001, sp.S.Half, 10_001, 20_001) == sp.S.Half


def test_trial_count_above_limit_raises():
    with pytest.raises(LimitError, match="Normal approximation"):
        compute_binomial_probability(10**9, sp.S.Half, 0, 5)
