"""Interval arithmetic on NumPy arrays, with infinite endpoints and outward rounding."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np
import sympy as sp
from flint import arb, ctx

from workings.exact.balls import ARB_FUNCTIONS, PRECISION_LOCK

# The relative error allowed for one operation. NumPy's exp and log are within a few units in the last place.
ROUNDING_ERROR = 2.0**-49
# Nonzero finite endpoints stay between this and its reciprocal, so that no product underflows or overflows.
MIN_MAGNITUDE = 1e-150
# log Γ is decreasing below the first of these and increasing above the second, and is nowhere less than the third.
LOG_GAMMA_MINIMUM = (1.4616, 1.4617, -0.1215)
_INCREASING = (sp.atan, sp.erf, sp.sinh, sp.tanh)


class IntervalArray(NamedTuple):
    lower: np.ndarray
    upper: np.ndarray


def round_outward(lower: np.ndarray, upper: np.ndarray) -> IntervalArray:
    return IntervalArray(_round_down(lower), -_round_down(-upper))


def _round_down(values: np.ndarray) -> np.ndarray:
    rounded = values * np.where(values > 0, 1 - ROUNDING_ERROR, 1 + ROUNDING_ERROR)
    tiny = np.where(rounded < 0, -MIN_MAGNITUDE, 0.0)
    rounded = np.where(np.abs(rounded) < MIN_MAGNITUDE, tiny, np.minimum(rounded, 1 / MIN_MAGNITUDE))
    return np.where(rounded >= -1 / MIN_MAGNITUDE, rounded, -np.inf)


def enclose_balls(balls: list[arb]) -> IntervalArray:
    """One row of intervals."""
    lower, upper = ([_to_float(end(value)) for value in balls] for end in (arb.lower, arb.upper))
    return round_outward(np.array([lower]), np.array([upper]))


def _to_float(value: arb) -> float:
    """The nearest float, except that a nonzero value does not underflow to 0."""
    return float(value) or float(value.sgn()) * MIN_MAGNITUDE / 2


def add_intervals(left: IntervalArray, right: IntervalArray) -> IntervalArray:
    return round_outward(left.lower + right.lower, left.upper + right.upper)


def multiply_intervals(left: IntervalArray, right: IntervalArray) -> IntervalArray:
    """An endpoint 0 times an infinite one gives 0, since no member of an interval is infinite."""
    products = [np.where((a == 0) | (b == 0), 0.0, a * b) for a in left for b in right]
    return round_outward(reduce(np.minimum, products), reduce(np.maximum, products))


def sum_rows(terms: IntervalArray, weights: np.ndarray) -> IntervalArray:
    def sum_lower(values: np.ndarray) -> np.ndarray:
        error = (np.abs(values) * weights).sum(axis=1, keepdims=True) * (weights.size + 2) * 2.0**-52
        return (values * weights).sum(axis=1, keepdims=True) - error

    return round_outward(sum_lower(terms.lower), -sum_lower(-terms.upper))


def raise_to_integer(base: IntervalArray, exponent: int) -> IntervalArray:
    if exponent < 0:
        lower, upper = raise_to_integer(base, -exponent)
        has_pole = (lower < 0) & (upper > 0)
        return round_outward(
            np.where(has_pole | (upper == 0), -np.inf, 1 / upper), np.where(has_pole | (lower == 0), np.inf, 1 / lower)
        )
    if exponent == 1:
        return base
    magnitudes = IntervalArray(np.maximum(np.maximum(base.lower, -base.upper), 0), np.maximum(-base.lower, base.upper))
    power = raise_to_integer(multiply_intervals(magnitudes, magnitudes), exponent // 2)
    return multiply_intervals(power, base) if exponent % 2 else power


def apply_exp(argument: IntervalArray) -> IntervalArray:
    return round_outward(np.exp(argument.lower), np.maximum(np.exp(argument.upper), MIN_MAGNITUDE))


def apply_log(argument: IntervalArray) -> IntervalArray:
    """The argument is known to be positive, so a negative endpoint is an overestimate."""
    return round_outward(np.log(np.maximum(argument.lower, 0)), np.log(np.maximum(argument.upper, MIN_MAGNITUDE)))


def apply_log_gamma(argument: IntervalArray) -> IntervalArray:
    before, after, minimum = LOG_GAMMA_MINIMUM
    increasing, decreasing = (_apply_monotone(arb.lgamma, argument, side) for side in (1, -1))
    lower = np.where(argument.upper < before, decreasing.lower, minimum)
    lower = np.where(argument.lower > after, increasing.lower, lower)
    return IntervalArray(lower, np.maximum(increasing.upper, decreasing.upper))


def apply_polygamma(order: int, argument: IntervalArray) -> IntervalArray:
    """The argument is known to be positive. There, each polygamma function is monotone."""
    function = ARB_FUNCTIONS[sp.polygamma]
    positive = IntervalArray(np.maximum(argument.lower, 0), argument.upper)
    lower, upper = _apply_monotone(lambda value: function(arb(order), value), positive, -1 if order % 2 else 1)
    return IntervalArray(np.maximum(lower, 0), upper) if order % 2 else IntervalArray(lower, upper)


def apply_function(kind: type, argument: IntervalArray) -> IntervalArray:
    """Any other function of one argument that Arb encloses."""
    if kind in (*_INCREASING, sp.erfc):
        return _apply_monotone(ARB_FUNCTIONS[kind], argument, -1 if kind is sp.erfc else 1)

    def enclose_value(lower: float, upper: float) -> tuple[float, float]:
        value = ARB_FUNCTIONS[kind](arb(lower).union(arb(upper)))
        return _to_float(value.lower()), _to_float(value.upper())

    return round_outward(*np.vectorize(enclose_value, otypes=[float, float])(*argument))


def _apply_monotone(function: Callable[[arb], arb], argument: IntervalArray, direction: int) -> IntervalArray:
    """`direction` is 1 for an increasing function and -1 for a decreasing one."""
    lowest, highest = argument[::direction]
    with PRECISION_LOCK, ctx.workprec(80):
        lower = np.vectorize(lambda value: _to_float(function(arb(value)).lower()), otypes=[float])(lowest)
        upper = np.vectorize(lambda value: _to_float(function(arb(value)).upper()), otypes=[float])(highest)
    return round_outward(lower, upper)
