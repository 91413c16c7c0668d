import pickle

import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from workings.exact.rationals import compute_square_root

HUGE = sp.Rational(3**500 + 2, 7**280)


@given(st.integers(0, 2**100), st.integers(1, 2**100), st.integers(1, 5000))
def test_small_root_matches_sympy(numerator, denominator, factor):
    value = sp.Rational(numerator * factor**2, denominator)
    assert compute_square_root(value) == sp.sqrt(value)


def test_huge_root_supports_arithmetic_and_pickling():
    root = compute_square_root(HUGE)
    assert root**2 == root * root == HUGE
    assert (3 / root) ** 2 == 9 / HUGE
    assert float(root) == pytest.approx(float(HUGE) ** 0.5, rel=1e-15)
    assert abs(sp.N(root, 60) ** 2 / HUGE - 1) < 1e-58
    assert root > 1 and sp.sympify(str(root)) == sp.sqrt(HUGE)
    assert sp.simplify(2 * root - sp.sqrt(4 * HUGE)) == 0
    assert pickle.loads(pickle.dumps(root)) == root


def test_a_huge_square_has_a_rational_root():
    assert compute_square_root(HUGE**2) == HUGE
