"""Conversion of user-supplied scalars to exact SymPy values."""

import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction

import sympy as sp

from workings.errors import LimitError, WorkingsError
from workings.limits import MAX_INPUT_DECIMAL_EXPONENT
from workings.syntax import Node, ast_to_sympy, sympy_to_ast
lazy from workings.notation.reader import read

# The float nearest to a fraction with a denominator up to this means that fraction.
MAX_FLOAT_FRACTION_DENOMINATOR = 10_000

_DECIMAL_PATTERN = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,15})?)\s*(\\?%)?")


def number(given: object, what: str = "The value", *, datum: bool = False) -> sp.Expr:
    """`given` as an exact SymPy value, which may hold symbols. `what` names it in an error.

    A float means the decimal that it prints as. Unless it is a `datum`, 1/6 means one sixth.
    """
    match given:
        case sp.Float():
            return number(float(given) if given._prec <= 53 else str(given), what, datum=datum)
        case sp.Expr() if not given.is_Matrix:
            return _validate_finite(given.xreplace({x: number(x, what) for x in given.atoms(sp.Float)}), what)
        case numbers.Rational():
            return sp.Rational(int(given.numerator), int(given.denominator))
        case numbers.Real():
            return _float_to_rational(float(str(given)), what, datum)
        case Decimal():
            return _decimal_to_rational(given, what)
        case str():
            return _parse_text(given, what)
    if hasattr(given, "_sympy_"):
        return number(given._sympy_(), what)
    if getattr(given, "shape", None) == () and hasattr(given, "item"):
        return number(given.item(), what, datum=datum)
    raise WorkingsError(f'{what} must be a number, such as 3, 0.25 or "1/3", but it is {_format_excerpt(given)}.')


def is_decimal(value: object) -> bool:
    """Whether `value` was typed as a decimal, and so should be printed as one."""
    if isinstance(value, str):
        return "." in value or "%" in value
    inexact = isinstance(value, Decimal | sp.Float | numbers.Real) and not isinstance(value, numbers.Rational)
    return inexact and not number(value).is_Integer


def numeral(given: object, what: str = "The value") -> Node:
    """`given` as it should be printed: a decimal if it came as one."""
    return sympy_to_ast(number(given, what), is_decimal(given))


def _float_to_rational(value: float, label: str, datum: bool) -> sp.Rational:
    printed = _decimal_to_rational(Decimal(repr(value)), label)
    if datum or printed.q <= MAX_FLOAT_FRACTION_DENOMINATOR:
        return printed
    fraction = Fraction(value).limit_denominator(MAX_FLOAT_FRACTION_DENOMINATOR)
    return sp.Rational(fraction) if float(fraction) == value else printed


def _decimal_to_rational(value: Decimal, label: str) -> sp.Rational:
    if not value.is_finite():
        raise _make_not_finite_error(label, "NaN" if value.is_nan() else math.inf)
    if abs(value.adjusted()) > MAX_INPUT_DECIMAL_EXPONENT:
        raise LimitError(f"{label} has an exponent beyond ±{MAX_INPUT_DECIMAL_EXPONENT:,}. Rescale it.")
    return sp.Rational(*value.as_integer_ratio())


def _parse_text(source: str, label: str) -> sp.Expr:
    cleaned = source.strip().replace("−", "-")
    if plain := _DECIMAL_PATTERN.fullmatch(cleaned):
        return _decimal_to_rational(Decimal(plain[1]), label) / (100 if plain[2] else 1)
    if (fraction := re.fullmatch(r"([-+]?\d+)\s*/\s*(0*[1-9]\d*)", cleaned)) is not None:
        return number(fraction[1], label) / number(fraction[2], label)
    if cleaned.lower().lstrip("+-") in ("nan", "na", "inf", "infinity"):
        raise _make_not_finite_error(label, cleaned)
    value = ast_to_sympy(read(cleaned))
    if not isinstance(value, sp.Expr):
        raise WorkingsError(f"{label} must be a number, but {_format_excerpt(source)} is a statement.")
    return number(value, label)


def _validate_finite(value: sp.Expr, label: str) -> sp.Expr:
    if not value.is_Rational and (value.has(sp.nan, sp.zoo, sp.I) or value.is_infinite):
        raise _make_not_finite_error(label, value)
    return value


def _make_not_finite_error(label: str, value: object) -> WorkingsError:
    return WorkingsError(f"{label} is {value}. Give a finite real number in its place.")


def _format_excerpt(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else f"a {type(value).__name__}"
