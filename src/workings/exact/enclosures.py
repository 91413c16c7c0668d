"""Vectorized `longdouble` interval arithmetic, which rounds most rows of a column of logarithms or roots at once."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import cache

import numpy as np

from workings.exact.columns import RationalColumn
from workings.exact.floats import make_scientific_column, split_decimal
from workings.exact.limbs import LIMB_BITS, LimbArray, split_into_blocks

# A bound on the relative error of one operation or C library function, with a safety margin.
_RELATIVE_ERROR = 4 * float(np.finfo(np.longdouble).eps)
_EXPONENT_RANGE = 200

_UFUNCS = frozendict(log=np.log, exp=np.exp, sqrt=np.sqrt, sin=np.sin, cos=np.cos, asinh=np.arcsinh)
# A bound on the error that each function propagates, from its argument's midpoint and radius and its value.
_ERROR_BOUNDS = frozendict(
    {
        "log": lambda midpoint, radius, value: radius / (midpoint - radius).clip(0),
        "exp": lambda midpoint, radius, value: value * np.expm1(radius),
        "sqrt": lambda midpoint, radius, value: radius / np.where(radius < midpoint, value, 0),
    }
)


class Enclosure:
    """An array of intervals `midpoint` ± `radius`. For an unbounded interval, one of the two is not finite."""

    def __init__(self, midpoint: np.ndarray, radius: np.ndarray | float) -> None:
        self.midpoint = midpoint
        self.magnitude = abs(midpoint.astype(float))
        self.radius = radius + self.magnitude * _RELATIVE_ERROR + np.finfo(float).tiny

    @staticmethod
    def from_column(column: RationalColumn) -> Enclosure:
        digits = (
            column.integers
            if isinstance(column.integers, LimbArray)
            else LimbArray.from_integers(column.integers.tolist())
        ).digits
        midpoint = digits[-1].astype(np.longdouble)
        for limb in digits[-2::-1]:
            midpoint = midpoint * 2**LIMB_BITS + limb
        scale = np.longdouble(str(column.scale.p)) / np.longdouble(str(column.scale.q))
        return Enclosure(midpoint * scale, abs(midpoint * scale).astype(float) * _RELATIVE_ERROR * (len(digits) - 1))

    def __add__(self, other: Enclosure) -> Enclosure:
        return Enclosure(self.midpoint + other.midpoint, self.radius + other.radius)

    def __mul__(self, other: Enclosure) -> Enclosure:
        return Enclosure(
            self.midpoint * other.midpoint,
            (self.magnitude + self.radius) * other.radius + other.magnitude * self.radius,
        )

    def __truediv__(self, other: Enclosure) -> Enclosure:
        scaled_radius = self.radius + self.magnitude / other.magnitude * other.radius
        return Enclosure(self.midpoint / other.midpoint, scaled_radius / (other.magnitude - other.radius).clip(0))

    def __pow__(self, other: Enclosure) -> Enclosure:
        return (other * self.apply_function("log")).apply_function("exp")

    def __neg__(self) -> Enclosure:
        return Enclosure(-self.midpoint, self.radius)

    def __abs__(self) -> Enclosure:
        return Enclosure(abs(self.midpoint), self.radius)

    def apply_function(self, function: str) -> Enclosure:
        """Apply `function`: "log", "exp", "sqrt", or one with Lipschitz constant 1 ("sin", "cos" or "asinh")."""
        value = _UFUNCS[function](self.midpoint)
        if function not in _ERROR_BOUNDS:
            return Enclosure(value, self.radius)
        return Enclosure(value, _ERROR_BOUNDS[function](self.midpoint.astype(float), self.radius, value.astype(float)))


def round_column(
    enclose_rows: Callable[[slice], Enclosure],
    length: int,
    digits: int,
    round_rows: Callable[[list[int]], Iterable[Decimal]],
) -> RationalColumn:
    """Return a column of `length` values, rounded to `digits` significant digits.

    `enclose_rows` returns the intervals of a slice of rows. `round_rows` rounds each row whose interval is too wide to
    determine its digits.
    """
    mantissas, exponents, is_certain = np.empty(length, np.int64), np.empty(length, np.int16), np.empty(length, bool)
    with np.errstate(all="ignore"):
        for block in split_into_blocks(length):
            value = enclose_rows(block)
            exponents[block] = np.nan_to_num(np.floor(np.log10(value.magnitude)) - digits + 1).clip(
                -_EXPONENT_RANGE, _EXPONENT_RANGE
            )
            scaled = value * Enclosure(_make_inverse_powers()[exponents[block] + _EXPONENT_RANGE], 0.0)
            integer_part = np.rint(scaled.midpoint.astype(float))
            is_in_range = (scaled.magnitude > 10 ** (digits - 1) + 1) & (scaled.magnitude < 10**digits - 1)
            remainder = (scaled.midpoint - integer_part).astype(float)
            mantissas[block] = integer_part + np.rint(remainder)
            is_certain[block] = is_in_range & (abs(remainder - np.rint(remainder)) + scaled.radius < 0.4999)
    if rows := np.flatnonzero(~is_certain).tolist():
        mantissas[rows], exponents[rows] = zip(*map(cache(split_decimal), round_rows(rows)), strict=True)
    return make_scientific_column(LimbArray.from_integers(mantissas), exponents)


@cache
def _make_inverse_powers() -> np.ndarray:
    return np.array([np.longdouble(f"1e{-exponent}") for exponent in range(-_EXPONENT_RANGE, _EXPONENT_RANGE + 1)])
