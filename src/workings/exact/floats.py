"""Vectorized conversion of floats to the decimals that `repr` prints, without formatting them."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache

import numpy as np
from flint import fmpq

from workings.exact.columns import RationalColumn
from workings.exact.limbs import BLOCK_SIZE, LimbArray, select_dtype, split_into_blocks

# Distinct decimals of at most 15 digits are distinct floats, and 10^22 is the largest exact power of ten.
_MANTISSA_BOUND = 10**15
MAX_FIXED_POINT_PLACES = 22
# A rounding decision within this margin, in units of the 17th digit, falls back to `repr`.
_TIE_MARGIN = 1e-6
_SAMPLE_SIZE = 256


def floats_to_columns(arrays: Sequence[np.ndarray]) -> list[tuple[RationalColumn, np.ndarray]]:
    """Convert each float64 array to a column and the indices of its non-finite rows, where the column holds 0.

    The arrays are converted together, block by block, since they are often the columns of one row-major matrix.
    """
    with np.errstate(all="ignore"):
        converters = [_FixedPointConverter(array, array[:: len(array) // _SAMPLE_SIZE + 1]) for array in arrays]
        for block in split_into_blocks(max(map(len, arrays), default=0), 2 * BLOCK_SIZE):
            for converter in converters:
                converter.convert_block(block)
        return [converter.build_column() for converter in converters]


def make_scientific_column(mantissas: LimbArray, exponents: np.ndarray) -> RationalColumn:
    """Return the column of mantissa × 10^exponent."""
    nonzero_exponents = exponents[mantissas.digits.any(axis=0)]
    min_exponent, max_exponent = (
        (int(nonzero_exponents.min()), int(nonzero_exponents.max())) if len(nonzero_exponents) else (0, 0)
    )
    powers = LimbArray.from_integers([10**shift for shift in range(max_exponent - min_exponent + 1)])
    return RationalColumn(
        mantissas * powers.take(exponents.clip(min_exponent, max_exponent) - min_exponent), fmpq(10) ** min_exponent
    )


def split_decimal(value: Decimal) -> tuple[int, int]:
    """Return the integer mantissa and the exponent of `value`."""
    sign, digits, exponent = value.as_tuple()
    return int(Decimal((sign, digits, 0))), int(exponent)


class _FixedPointConverter:
    """Converts `array` to fixed point, with the fewest decimal places that represent `sample` exactly."""

    def __init__(self, array: np.ndarray, sample: np.ndarray) -> None:
        self.array, self.sample = array, sample[np.isfinite(sample)]
        self.places = _find_decimal_places(self.sample)
        self.integers = np.empty(len(array), np.int8)
        self.bound = 0
        self.inexact_rows = [np.empty(0, np.intp)]

    def convert_block(self, block: slice) -> None:
        if self.places is None:
            return
        values = np.ascontiguousarray(self.array[block])
        scaled, is_exact = _scale_to_integers(values, 10.0**self.places)
        bound = max(scaled.max(), -scaled.min())
        if not (bound < _MANTISSA_BOUND and is_exact.all()):
            inexact_rows = np.flatnonzero(~(is_exact & (abs(scaled) < _MANTISSA_BOUND)))
            self.inexact_rows.append(inexact_rows + block.start)
            scaled[inexact_rows] = 0
            bound = abs(scaled).max()
        if select_dtype(int(bound)) != self.integers.dtype and bound > self.bound:
            converted, self.integers = self.integers[: block.start], np.empty(len(self.array), select_dtype(int(bound)))
            self.integers[: block.start] = converted
        self.bound = max(self.bound, int(bound))
        self.integers[block] = scaled

    def build_column(self) -> tuple[RationalColumn, np.ndarray]:
        if self.places is None:
            return _convert_full_precision(self.array)
        rows = np.concatenate(self.inexact_rows)
        inexact_values = self.array[rows][np.isfinite(self.array[rows])]
        if not len(inexact_values):
            return RationalColumn(LimbArray(self.integers[np.newaxis], self.bound), fmpq(1, 10**self.places)), rows
        converter = _FixedPointConverter(self.array, np.concatenate([self.sample, inexact_values[:_SAMPLE_SIZE]]))
        for block in split_into_blocks(len(self.array)):
            converter.convert_block(block)
        return converter.build_column()


def _scale_to_integers(values: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the integers nearest to values × scale, and a mask of those that convert back to `values`."""
    scaled = values * scale
    np.rint(scaled, out=scaled)
    return scaled, scaled / scale == values


def _find_decimal_places(sample: np.ndarray) -> int | None:
    largest = abs(sample).max(initial=0)
    for places in range(MAX_FIXED_POINT_PLACES + 1):
        if np.rint(largest * 10.0**places) >= _MANTISSA_BOUND:
            break
        if _scale_to_integers(sample, 10.0**places)[1].all():
            return places
    return None


def _convert_full_precision(array: np.ndarray) -> tuple[RationalColumn, np.ndarray]:
    mantissas, exponents = np.empty(len(array), np.int64), np.empty(len(array), np.int16)
    is_uncertain = np.empty(len(array), bool)
    for block in split_into_blocks(len(array)):
        mantissas[block], exponents[block], is_uncertain[block] = _find_shortest_decimals(
            np.ascontiguousarray(array[block])
        )
    rows = np.flatnonzero(is_uncertain)
    is_finite = np.isfinite(array[rows])
    mantissas[rows] = 0
    for row in rows[is_finite]:
        mantissas[row], exponents[row] = split_decimal(Decimal(repr(float(array[row]))))
    return make_scientific_column(LimbArray.from_integers(mantissas), exponents), rows[~is_finite]


def _find_shortest_decimals(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the mantissa and exponent of each value's shortest decimal, and a mask of the uncertain rows.

    Scaled to 17 digits, the reals that round to one float span between 2 and 23 units. The shortest decimal among them
    is the multiple of 100 if there is one, or else the nearest multiple of 10, or else the nearest integer.
    """
    bit_patterns = values.view(np.int64)
    binades = (bit_patterns >> 52) & 2047
    exponents, power, correction, half_gap = (table.take(binades) for table in _make_scaling_tables())
    product = values * power
    (a, b), (c, d) = _split_veltkamp(values), _split_veltkamp(power)
    error = (a * c - product) + a * d + b * c + b * d + values * correction
    integer_part = product.astype(np.int64)
    hundreds = integer_part // 100 * 100
    remainder = (integer_part - hundreds) + error
    nearest_100, nearest_10, nearest_1 = (
        np.rint(remainder * 0.01) * 100,
        np.rint(remainder * 0.1) * 10,
        np.rint(remainder),
    )
    distance_100, distance_10 = abs(remainder - nearest_100), abs(remainder - nearest_10)
    last_digits = nearest_1 + (distance_10 < half_gap) * (nearest_10 - nearest_1)
    last_digits += (distance_100 < half_gap) * (nearest_100 - last_digits)
    is_certain = (abs(distance_100 - half_gap) > _TIE_MARGIN) & (abs(distance_10 - half_gap) > _TIE_MARGIN)
    is_certain &= (distance_10 < 5 - _TIE_MARGIN) & (abs(remainder - nearest_1) < 0.5 - _TIE_MARGIN)
    # Below a power of two the floats are twice as dense.
    is_certain &= (bit_patterns << 12 != 0) | (distance_100 == 0)
    is_zero = values == 0
    mantissas = hundreds + last_digits.astype(np.int64)
    mantissas[is_zero] = 0
    return mantissas, exponents, ~(is_certain | is_zero)


def _split_veltkamp(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Apply Veltkamp's split into two floats of 26 bits, whose products are exact."""
    scaled = values * (2.0**27 + 1)
    high = scaled - (scaled - values)
    return high, values - high


@cache
def _make_scaling_tables() -> tuple[np.ndarray, ...]:
    """Return four tables that are indexed by the biased binary exponent.

    They hold the decimal exponent of the 17th digit, the inverse of that power of ten as a float and its correction,
    and half the scaled gap between floats. Extreme exponents hold NaN, which marks a row as uncertain.
    """
    exponents, table = np.zeros(2048, np.int16), np.full((3, 2048), np.nan)
    for binade in range(-200, 200):
        exponent = Decimal(2.0**binade).adjusted() - 16
        power = Fraction(10) ** -exponent
        exponents[binade + 1023] = exponent
        table[:, binade + 1023] = (
            float(power),
            float(power - Fraction(float(power))),
            float(power) * 2.0 ** (binade - 53),
        )
    return exponents, *table
