"""Arrays of numbers of magnitude about 1 with 90 fractional bits, each stored as the sum of three floats.

The first is a multiple of 2^-19 and the second of 2^-38. So their products are exact, and so are sums of thousands of
those, which allows matrix products in BLAS.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

FRACTION_BITS = 19
# A sum of this many products of leading parts is exact.
BLOCK_SIZE = 2**13
# The error of one operation.
ROUNDING_ERROR = 2.0**-92


class TripleFloatArray:
    def __init__(self, high: np.ndarray, middle: np.ndarray, low: np.ndarray) -> None:
        self.high, self.middle, self.low = high, middle, low

    @staticmethod
    def from_floats(high: Any, middle: Any = 0.0, low: Any = 0.0) -> TripleFloatArray:
        """Normalize a sum of three floats. `low` must be small, and `middle` must add exactly to the tail of `high`."""
        first = _round_to_bits(high + middle + low, FRACTION_BITS)
        remainder = high - first + middle
        second = _round_to_bits(remainder + low, 2 * FRACTION_BITS)
        return TripleFloatArray(first, second, remainder - second + low)

    @property
    def components(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.high, self.middle, self.low

    @property
    def floats(self) -> np.ndarray:
        return self.high + self.middle + self.low

    def __getitem__(self, indices: Any) -> TripleFloatArray:
        return TripleFloatArray(*(component[indices] for component in self.components))

    def __add__(self, other: TripleFloatArray) -> TripleFloatArray:
        return TripleFloatArray.from_floats(self.high + other.high, self.middle + other.middle, self.low + other.low)

    def __mul__(self, other: TripleFloatArray) -> TripleFloatArray:
        return TripleFloatArray.from_floats(*self.multiply_components(other, np.multiply))

    def multiply_components(
        self, other: TripleFloatArray, multiply: Callable[[Any, Any], Any]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Three floats that add up to the product. Only the last, which is below 2^-37, is rounded."""
        high = multiply(self.high, other.high)
        middle = multiply(self.high, other.middle) + multiply(self.middle, other.high)
        low = multiply(self.high, other.low) + multiply(self.low, other.high)
        return high, middle, low + multiply(self.middle + self.low, other.middle + other.low)


def _round_to_bits(values: Any, fraction_bits: int) -> Any:
    shift = 1.5 * 2.0 ** (52 - fraction_bits)
    return values + shift - shift
