"""Exact Binomial probabilities, by binary splitting on FLINT's integers."""

import sympy as sp
from flint import fmpq, fmpz

from workings.errors import LimitError
from workings.exact.rationals import flint_to_rational
from workings.limits import MAX_BINOMIAL_DENOMINATOR_BITS, MAX_BINOMIAL_TRIAL_COUNT

# Up to this many terms, a loop is faster than binary splitting.
_LEAF_TERM_COUNT = 24


def compute_binomial_probability(n: int, p: sp.Rational, lower: int, upper: int) -> sp.Rational:
    """Return P(lower ≤ X ≤ upper) for X ~ Binomial(n, p)."""
    lower, upper = max(lower, 0), min(upper, n)
    if p in (0, 1) or lower > upper:
        return sp.Integer(int(lower <= n * p.p <= upper))
    if n > MAX_BINOMIAL_TRIAL_COUNT or n * (p.q - 1).bit_length() > MAX_BINOMIAL_DENOMINATOR_BITS:
        raise LimitError(
            f"An exact Binomial probability needs n at most {MAX_BINOMIAL_TRIAL_COUNT:,} and a denominator of at most "
            f"{MAX_BINOMIAL_DENOMINATOR_BITS:,} bits. Use a smaller n, a p with fewer digits or a Normal approximation."
        )
    success, failure, total = p.p, p.q - p.p, fmpz(p.q) ** n
    if 2 * (upper - lower) < n:
        weight = _sum_terms(n, success, failure, lower, upper)
    else:
        weight = total - _sum_terms(n, success, failure, 0, lower - 1) - _sum_terms(n, success, failure, upper + 1, n)
    return flint_to_rational(fmpq(weight, total))


def _sum_terms(n: int, success: int, failure: int, lower: int, upper: int) -> fmpz:
    """Return Σ C(n, k) success^k failure^(n - k), for k from `lower` to `upper` inclusive."""
    if lower > upper:
        return fmpz(0)
    if lower > n - upper:
        return _sum_terms(n, failure, success, n - upper, n - lower)

    def split_range(start: int, stop: int) -> tuple[fmpz, fmpz, fmpz]:
        """Return (P, Q, T), where P/Q is term[stop] / term[start] and T/Q is Σ term[start + 1..stop] / term[start]."""
        if stop - start <= _LEAF_TERM_COUNT:
            numerator, denominator, total = 1, 1, 0
            for k in range(start, stop):
                numerator *= (n - k) * success
                divisor = (k + 1) * failure
                denominator *= divisor
                total = total * divisor + numerator
            return fmpz(numerator), fmpz(denominator), fmpz(total)
        middle = (start + stop) // 2
        (numerator_1, denominator_1, total_1), (numerator_2, denominator_2, total_2) = (
            split_range(start, middle),
            split_range(middle, stop),
        )
        return numerator_1 * numerator_2, denominator_1 * denominator_2, total_1 * denominator_2 + numerator_1 * total_2

    _, denominator, total = split_range(lower, upper)
    first_term = fmpz.bin_uiui(n, lower) * fmpz(success) ** lower * fmpz(failure) ** (n - lower)
    return first_term + first_term * total // denominator
