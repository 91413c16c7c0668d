import time
from concurrent.futures import ThreadPoolExecutor
from decimal import ROUND_HALF_UP, Context, Decimal

import mpmath
import pytest
import sympy as sp
from flint import ctx
from hypothesis import given
from hypothesis import strategies as st

from workings.errors import WorkingsError
from workings.exact.balls import CertifiedFunction, compute_sign
from workings.exact.decimals import round_decimal, round_to_places
from workings.exact.normal import Phi
from workings.exact.rationals import compute_square_root


@given(st.fractions().filter(bool), st.integers(1, 40))
def test_rounded_fractions_match_decimal_module(value, digits):
    result = round_decimal(sp.Rational(value), digits)
    assert result == Context(digits, ROUND_HALF_UP).divide(value.numerator, value.denominator)
    assert len(result.as_tuple().digits) == digits


@given(st.integers(2, 10**60), st.integers(1, 40))
def test_rounded_roots_match_decimal_module(value, digits):
    assert round_decimal(compute_square_root(sp.Integer(value)), digits) == Context(digits, ROUND_HALF_UP).plus(
        Context(200).sqrt(value)
    )


@pytest.mark.parametrize("z", [1, -3, -40, -10_000])
def test_normal_tails_keep_relative_accuracy(z):
    with mpmath.workdps(40):
        assert round_decimal(Phi(z), 20) == Decimal(mpmath.nstr(mpmath.ncdf(z), 20))
    assert float(Phi(z)) == pytest.approx(float(mpmath.ncdf(z)))


def test_rounding_up_to_a_power_of_ten_keeps_the_number_of_digits():
    assert str(round_decimal(sp.Rational(9999, 10000), 2)) == "1.0"
    assert str(round_to_places(sp.Rational(-1, 1000), 2)) == "0.00"


def test_unsimplified_zero_and_tie_are_detected():
    one = (sp.sqrt(2) + 1) * (sp.sqrt(2) - 1)
    assert compute_sign(one - 1) == 0
    assert round_decimal(one / 8, 2) == Decimal("0.13")


def test_exponent_above_decimal_range_raises():
    with pytest.raises(WorkingsError, match="too large or too small"):
        round_decimal(sp.exp(-(10**30)), 4)


def test_threads_do_not_change_each_others_precision():
    class Delay(CertifiedFunction):
        @staticmethod
        def compute_ball(seconds):
            precision = ctx.prec
            time.sleep(float(seconds))
            assert ctx.prec == precision
            return seconds

    initial_precision = ctx.prec
    with ThreadPoolExecutor(2) as executor:
        assert list(executor.map(compute_sign, [Delay(sp.Rational(1, 20)), Delay(sp.Rational(1, 10))])) == [1, 1]
    assert ctx.prec == initial_precision


def test_digits_must_be_positive():
    with pytest.raises(WorkingsError, match="positive integer"):
        round_decimal(sp.pi, 0)
