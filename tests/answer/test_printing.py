import io
import sys
from contextlib import redirect_stdout
from decimal import Decimal
from fractions import Fraction
from math import comb

import pytest
import sympy as sp

from workings import Binomial, Normal, P, binomial_test, ols


def parse_fraction(text):
    return Fraction(*(int(Decimal(part)) for part in text.split("/")))


@pytest.mark.parametrize("print_value", [str, repr, "{}".format])
def test_long_probability_prints_every_digit(print_value):
    expected = Fraction(sum(comb(3000, k) * 37**k * 63 ** (3000 - k) for k in range(1151, 3001)), 100**3000)
    assert parse_fraction(print_value(P(Binomial(3000, 0.37) > 1150).value)) == expected


@pytest.mark.parametrize("print_value", [str, sp.latex, sp.pretty, sp.srepr])
def test_printing_long_values_restores_the_digit_limit(print_value):
    digit_limit = sys.get_int_max_str_digits()
    fit = ols(y=[1, 3, 2, 10**2500], x=[1, 2, 4, 10**2400 + 1])
    for value in (binomial_test(1150, 3000, p=0.37).p_value, fit.r2, [fit.r2 * sp.sqrt(2)]):
        assert len(print_value(value)) > 4300
    assert sys.get_int_max_str_digits() == digit_limit > 0


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_show_escapes_what_the_stream_cannot_encode(encoding):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    with redirect_stdout(stream):
        P(Normal(0, sd=1) <= 1).show()
    stream.seek(0)
    assert r"\u03a6(1) \u2248 0.8413" in stream.read()
