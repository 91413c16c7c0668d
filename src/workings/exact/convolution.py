"""The exact distribution of a sum of independent integer variables, as a product of powers of polynomials."""

import math
from collections.abc import Iterable, Mapping

import sympy as sp
from flint import fmpq, fmpz, fmpz_poly

from workings.errors import LimitError
from workings.exact.rationals import flint_to_rational
from workings.limits import MAX_CONVOLUTION_BITS, MAX_CONVOLUTION_VALUE_COUNT


class Convolution:
    """The distribution of a sum. Each item of `tables` is a PMF on non-negative integers and its count of iid draws."""

    def __init__(self, tables: Iterable[tuple[Mapping[int, sp.Rational], int]]) -> None:
        summands = [(table, draw_count, math.lcm(*(p.q for p in table.values()))) for table, draw_count in tables]
        self.greatest = sum(max(table) * draw_count for table, draw_count, _ in summands)
        denominator_bits = sum(draw_count * math.log2(denominator) for _, draw_count, denominator in summands)
        if self.greatest >= MAX_CONVOLUTION_VALUE_COUNT or self.greatest * denominator_bits > MAX_CONVOLUTION_BITS:
            raise LimitError(
                f"An exact sum can have at most {MAX_CONVOLUTION_VALUE_COUNT:,} values and "
                f"{MAX_CONVOLUTION_BITS:,} bits of probabilities in total. "
                "Use fewer terms, or a Normal approximation."
            )
        self._denominator = math.prod(fmpz(denominator) ** draw_count for _, draw_count, denominator in summands)
        powers = (_pmf_to_polynomial(table, denominator) ** draw_count for table, draw_count, denominator in summands)
        self._weights = math.prod(powers, start=fmpz_poly([1]))

    def compute_probability(self, lower: int, upper: int) -> sp.Rational:
        """Return P(lower ≤ sum ≤ upper)."""
        weight = self._weights.truncate(upper + 1).right_shift(lower)(1) if lower < upper else self._weights[lower]
        return flint_to_rational(fmpq(weight, self._denominator))


def _pmf_to_polynomial(table: Mapping[int, sp.Rational], denominator: int) -> fmpz_poly:
    weights = [0] * (max(table) + 1)
    for value, p in table.items():
        weights[value] = p.p * (denominator // p.q)
    return fmpz_poly(weights)
