from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from workings import WorkingsError, f_test, t_test


@given(st.integers(0, 500), st.integers(1, 500), st.integers(1, 8), st.integers(1, 400))
def test_sums_of_squares_agree_with_scipy(gain, ssr, q, df):
    test = f_test(ssr=(ssr + gain, ssr), restrictions=q, df=df)
    assert test.statistic == Fraction(gain * df, q * ssr)
    assert float(test) == pytest.approx(stats.f.sf(gain * df / (q * ssr), q, df))


def test_r_squared_gives_the_same_test_as_the_sums():
    by_sums = f_test(ssr=(60, 40), restrictions=2, df=20)
    assert f_test(r2=(0.4, 0.6), restrictions=2, df=20).p_value == by_sums.p_value
    assert f_test(5, restrictions=2, df=20).p_value == by_sums.p_value
    assert r"\boxed{" in by_sums.latex()


def test_one_restriction_is_the_square_of_a_t_test():
    assert f_test(r2=0.5, restrictions=1, df=9).decimal(20) == t_test(3, 1, 9).decimal(20)


@pytest.mark.parametrize(
    ("figures", "message"),
    [({"ssr": (40, 60)}, "never fits better"), ({"ssr": 40}, "a pair"), ({"r2": 45}, "0.45"), ({}, "exactly one")],
)
def test_invalid_arguments_raise_workings_error(figures, message):
    with pytest.raises(WorkingsError, match=message):
        f_test(restrictions=2, df=20, **figures)
