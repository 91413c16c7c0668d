"""Correctly rounded decimals of exact values. Ties round away from zero."""

import math
from decimal import Decimal

import sympy as sp
from flint import arb, ctx, fmpq, fmpz

from workings.errors import LimitError, WorkingsError
from workings.exact.balls import PRECISION_LOCK, compute_sign, refine_ball
from workings.limits import MAX_DECIMAL_DIGITS, MAX_DECIMAL_EXPONENT


def round_decimal(value: sp.Expr, digits: int) -> Decimal:
    """Round `value` to `digits` significant digits."""
    if not isinstance(digits, int) or digits < 1:
        raise WorkingsError(f"digits must be a positive integer, not {digits!r}.")
    if digits > MAX_DECIMAL_DIGITS:
        raise LimitError(f"A decimal can have at most {MAX_DECIMAL_DIGITS:,} digits. Use .value for the exact result.")
    value_sign = compute_sign(value)
    if value_sign == 0:
        return Decimal(0)
    if value.is_infinite:
        return Decimal(value_sign * math.inf)
    places = digits - 1 - _estimate_exponent(value)
    if abs(places) > MAX_DECIMAL_EXPONENT:
        raise LimitError("The value is too large or too small for a decimal. Use .value for its exact form.")
    while len(mantissa := str(_round_scaled(value, value_sign, places))) > digits:
        places -= 1
    return Decimal(f"{'-' * (value_sign < 0)}{mantissa}E{-places}")


def round_to_places(value: sp.Expr, places: int) -> Decimal:
    """Round `value` to `places` decimal places."""
    value_sign = compute_sign(value)
    mantissa = _round_scaled(value, value_sign, places) if value_sign else 0
    return Decimal(f"{'-' * (value_sign < 0 and mantissa != 0)}{mantissa}E{-places}")


def _estimate_exponent(value: sp.Expr) -> int:
    """Return floor(log10 |value|), or that minus 1."""
    lower_bound = next(interval for interval in refine_ball(value) if interval.rel_accuracy_bits() > 4).abs_lower()
    with PRECISION_LOCK, ctx.workprec(128):
        return int((lower_bound.log() / arb(10).log()).lower().floor().unique_fmpz())


def _round_scaled(value: sp.Expr, value_sign: int, places: int) -> fmpz:
    """Return the integer nearest to |value| × 10^places. `value_sign` is the sign of `value`."""
    if value.is_Rational:
        return (fmpq(abs(value.p), value.q) * fmpq(10) ** places + fmpq(1, 2)).floor()
    precision = 64 + 4 * min(MAX_DECIMAL_DIGITS, max(0, places + _estimate_exponent(value)))
    for interval in refine_ball(value, precision):
        with PRECISION_LOCK, ctx.workprec(max(precision, interval.bits())):
            shifted = value_sign * interval * arb(10) ** places + 0.5
            if (nearest := shifted.floor().unique_fmpz()) is not None:
                return nearest
    simplified = sp.simplify(value)
    if not simplified.is_Rational:
        raise WorkingsError(f"Cannot certify the digits of {value}. Simplify the expression.")
    return _round_scaled(simplified, value_sign, places)
