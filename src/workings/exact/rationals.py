"""Operations on rationals of any size that avoid SymPy's slow paths for huge ones."""

import math
from typing import Any

import sympy as sp
from flint import arb, fmpq, fmpz

from workings.exact.balls import CertifiedFunction

# SymPy's `sqrt` tries to factor its argument, which is fast only up to about this many bits.
MAX_FACTORING_BITS = 128


def flint_to_rational(value: fmpq | fmpz | int) -> sp.Rational:
    """Convert a FLINT number to a SymPy rational. It is already in lowest terms, so the gcd is skipped."""
    fraction = fmpq(value)
    if fraction.q == 1:
        return sp.Integer(int(fraction.p))
    return sp.Rational.from_coprime_ints(int(fraction.p), int(fraction.q))


def count_bits(value: sp.Rational) -> int:
    """Return the larger of the bit lengths of the numerator and the denominator of `value`."""
    return max(value.p.bit_length(), value.q.bit_length())


def compute_square_root(value: sp.Expr) -> sp.Expr:
    """Return the exact square root of `value`. Above `MAX_FACTORING_BITS`, an irrational root is not simplified."""
    if not value.is_Rational or value.p <= 0:
        return sp.sqrt(value)
    numerator, denominator = fmpz(value.p), fmpz(value.q)
    if numerator.is_square() and denominator.is_square():
        return flint_to_rational(fmpq(numerator.isqrt(), denominator.isqrt()))
    if count_bits(value) > MAX_FACTORING_BITS:
        return sqrt(value, evaluate=False)
    factors = [*numerator.factor_smooth(15), *denominator.factor_smooth(15)]
    coefficient = flint_to_rational(fmpq(math.prod(prime ** (power // 2) for prime, power in factors), denominator))
    root = sp.Pow(int(math.prod(prime for prime, power in factors if power % 2)), sp.S.Half, evaluate=False)
    return root if coefficient == 1 else sp.Mul(coefficient, root, evaluate=False)


class sqrt(CertifiedFunction):
    """The square root of a huge positive rational, which SymPy does not factor. SymPy prints the class name."""

    is_positive = True

    @staticmethod
    def compute_ball(*arguments: arb) -> arb:
        return arguments[0].sqrt()

    def _eval_power(self, exponent: sp.Expr) -> sp.Expr | None:
        return self.args[0] ** (exponent / 2) if exponent.is_even else None

    def doit(self, **hints: object) -> sp.Expr:
        return sp.sqrt(self.args[0])

    _eval_simplify = doit

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return rf"\sqrt{{{printer._print(self.args[0])}}}" + (f"^{{{exp}}}" if exp else "")


def count_decimal_places(value: sp.Expr, max_places: int = 30) -> int | None:
    """Return the number of decimal places of `value`, or None if it does not terminate within `max_places`."""
    if not value.is_Rational or 10**max_places % value.q:
        return None
    return next(places for places in range(max_places + 1) if 10**places % value.q == 0)
