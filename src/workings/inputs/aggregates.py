"""How unlikely it is that a row equals an aggregate of other rows by coincidence."""

import math
import statistics
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple

from workings.exact.columns import RationalColumn, RowIndices

type Aggregate = Literal["sum", "mean", "median", "standard deviation"]

# Spreadsheets add in floating point, so their results differ from the exact ones by up to this relative error.
_FLOAT_TOLERANCE = Fraction(1, 10**12)
# The factors by which a column that matches no aggregate weakens the evidence of the others.
_STRONG_MISMATCH_PENALTY = 50
_WEAK_MISMATCH_PENALTY = 5
_MIN_COLUMN_PROBABILITY = 1e-6


class IntegerColumn:
    """A column's values in units of its `scale`, with None where a value is missing."""

    def __init__(self, column: RationalColumn, missing: RowIndices, is_used: bool) -> None:
        self.values: list[int | None] = list(column.integers.tolist())
        for row in missing:
            self.values[row] = None
        self.scale = column.scale
        self.is_used = is_used


def find_rounding_step(value: int, scale: Any) -> Fraction:
    """The unit of the last decimal place of the number `value` × `scale`, in units of `scale`."""
    numerator, denominator = int(scale.numerator), int(scale.denominator)
    decimal_count = next((count for count in range(20) if value * numerator * 10**count % denominator == 0), 20)
    return Fraction(denominator, numerator * 10**decimal_count)


class ColumnSubset:
    """The values of one column in the rows that a candidate row may summarize."""

    def __init__(self, column: IntegerColumn, rows: Iterable[int]) -> None:
        self.column = column
        self.values = [value for row in rows if (value := column.values[row]) is not None]
        self.total = sum(self.values)
        self.max_magnitude = max(map(abs, self.values), default=0)
        self.nonzero_count = len(self.values) - self.values.count(0)
        self.resolution = math.gcd(*self.values)
        self.rounding_step = find_rounding_step(self.resolution, column.scale)

    @cached_property
    def spread(self) -> Fraction:
        """About the width of the bulk of the values: three times their mean absolute deviation."""
        count = len(self.values)
        return Fraction(3 * sum(abs(count * value - self.total) for value in self.values), count**2)

    @cached_property
    def signature(self) -> tuple[Fraction, ...]:
        """A key that is equal for columns that are proportional, and so are one piece of evidence."""
        first = next(filter(None, self.values), 1)
        return tuple(Fraction(value, first) for value in self.values[:20])

    def spans_row(self, row: int) -> bool:
        """Whether the value in `row` is strictly between the smallest and the largest of the group."""
        value = self.column.values[row]
        return value is not None and min(self.values) < value < max(self.values)

    def compute_statistics(self, aggregate: Aggregate) -> list[Fraction]:
        if aggregate == "mean":
            return [Fraction(self.total, len(self.values))]
        if aggregate == "median":
            return [Fraction(statistics.median_low(self.values) + statistics.median_high(self.values), 2)]
        count = len(self.values)
        squares = (count * sum(value**2 for value in self.values) - self.total**2) * 10**30
        return [Fraction(math.isqrt(squares // (count * divisor)), 10**15) for divisor in (count - 1, count)]


class AggregateMatch(NamedTuple):
    """The `aggregate` that a row equals, and a rough `probability` that an observation would match as well."""

    probability: float
    aggregate: Aggregate


def match_row(
    row: int, groups: Sequence[ColumnSubset], aggregates: Collection[Aggregate], is_labelled: bool
) -> AggregateMatch | None:
    """How `row` matches `groups`, one for each column. Columns may match different `aggregates`."""
    matches: dict[object, AggregateMatch] = {}
    mismatched = []
    for group in groups:
        value = group.column.values[row]
        if value is None or len(group.values) < 2:
            continue
        options = [
            AggregateMatch(max(probability, _MIN_COLUMN_PROBABILITY), aggregate)
            for aggregate in aggregates
            if (probability := _estimate_probability(value, group, aggregate, is_labelled)) is not None
        ]
        if options:
            matches[group.signature] = min(options)
        else:
            mismatched.append(group)
    if not matches:
        return None
    aggregate = min(matches.values()).aggregate
    has_used_mismatch = any(group.column.is_used for group in mismatched)
    # The centre point of a designed experiment is the mean of the regressors, but not of the response.
    if not is_labelled and aggregate == "mean" and has_used_mismatch:
        return None
    penalty = math.comb(len(matches) + len(mismatched), len(matches))
    if mismatched:
        # Beside the total of a count, the other columns of a labelled row may hold means that it weights.
        is_weighted = is_labelled and aggregate == "sum" and all(group.spans_row(row) for group in mismatched)
        penalty *= _STRONG_MISMATCH_PENALTY if has_used_mismatch and not is_weighted else _WEAK_MISMATCH_PENALTY
    return AggregateMatch(penalty * math.prod(match.probability for match in matches.values()), aggregate)


def _estimate_probability(value: int, group: ColumnSubset, aggregate: Aggregate, is_labelled: bool) -> float | None:
    """The probability of a coincidence, or None if `value` is not the `aggregate` of `group`."""
    if aggregate == "sum":
        return _estimate_sum_probability(value, group, is_labelled)
    error = min(abs(value - statistic) for statistic in group.compute_statistics(aggregate))
    step = find_rounding_step(value, group.column.scale)
    is_exact = error <= _FLOAT_TOLERANCE * group.max_magnitude
    if not is_exact and 2 * error > step:
        return None
    if not group.spread:
        return 1
    resolution = math.gcd(value - group.values[0], *(other - group.values[0] for other in group.values))
    probability = Fraction(resolution, min(len(group.values), 10)) if is_exact else max(step, Fraction(resolution))
    has_extra_decimals = step * (1 if len(set(group.values)) > 2 else 10) < group.rounding_step
    weight = Fraction(1, 100) if has_extra_decimals else 1 if is_labelled and is_exact else 6 if is_labelled else 20
    return float(min(Fraction(1), weight * probability / group.spread))


def _estimate_sum_probability(value: int, group: ColumnSubset, is_labelled: bool) -> float | None:
    error = abs(value - group.total)
    # A total of unrounded values differs from the total of the rounded ones.
    rounding_error = group.rounding_step * math.isqrt(len(group.values))
    rounding_error = max(rounding_error, find_rounding_step(value, group.column.scale) / 2)
    is_equal = error <= _FLOAT_TOLERANCE * group.max_magnitude * len(group.values)
    is_dominant = 2 * abs(value) >= 3 * group.max_magnitude
    is_rounded = is_dominant and error <= rounding_error and 100 * error <= abs(value)
    # A labelled total may be out of date, or include rows that are not shown.
    is_approximate = is_labelled and is_dominant and 10 * value >= 9 * group.total > 0 and group.nonzero_count > 2
    if not (is_equal or is_rounded or is_approximate):
        return None
    if group.nonzero_count < 2:
        return 1
    magnitude = max(abs(value), group.max_magnitude)
    width = max(math.gcd(value, group.resolution), 4 * error)
    probability = Fraction(min(width, magnitude), magnitude) * Fraction(group.max_magnitude, magnitude) ** 2
    return min(1, float(probability * (1 if is_labelled or min(group.values) >= 0 else 4)))
