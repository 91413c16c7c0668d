from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from workings.errors import LimitError, WorkingsError
from workings.inputs.numbers import is_decimal, number


@pytest.mark.parametrize(
    ("typed", "exact"),
    [
        (3, 3),
        (True, 1),
        (0.1, Fraction(1, 10)),
        (1 / 6, Fraction(1, 6)),
        (0.1666, Fraction(1666, 10000)),
        (Fraction(2, 6), Fraction(1, 3)),
        (Decimal("2.50"), Fraction(5, 2)),
        (np.float32(0.1), Fraction(1, 10)),
        (np.int8(-4), -4),
        (np.True_, 1),
        (sp.Float(0.3), Fraction(3, 10)),
        ("1/3", Fraction(1, 3)),
        (" 1e-3 ", Fraction(1, 1000)),
        ("−2.5", Fraction(-5, 2)),
        ("12.5%", Fraction(1, 8)),
    ],
)
def test_numeric_types_convert_exactly(typed, exact):
    assert number(typed) == sp.Rational(exact)


@given(st.fractions(-1000, 1000, max_denominator=10_000))
def test_the_float_of_a_small_fraction_means_that_fraction(fraction):
    assert number(float(fraction)) == sp.Rational(fraction)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_datum_means_the_decimal_that_it_prints_as(value):
    assert number(value, datum=True) == sp.Rational(Fraction(repr(value)))


def test_floats_inside_a_symbolic_value_become_exact():
    p = sp.Symbol("p")
    assert number(0.1 * p) == p / 10


@pytest.mark.parametrize("typed", [float("nan"), float("inf"), "NaN", Decimal("NaN"), sp.nan, sp.oo, None, [1], 1j])
def test_non_finite_value_error_names_parameter(typed):
    with pytest.raises(WorkingsError, match="The mean"):
        number(typed, "The mean")


def test_a_huge_exponent_is_refused():
    with pytest.raises(LimitError):
        number("1e999999999")


def test_is_decimal_distinguishes_decimals_from_fractions():
    assert [is_decimal(typed) for typed in (0.25, "0.5", "1/4", Fraction(1, 4), 2.0)] == [
        True,
        True,
        False,
        False,
        False,
    ]
