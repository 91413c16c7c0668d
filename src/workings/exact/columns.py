"""Columns of exact rationals, with elementwise arithmetic and inner products."""

import math
import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_mat, fmpz_mat

from workings.errors import LimitError
from workings.exact.rationals import flint_to_rational
from workings.limits import MAX_COLUMN_VALUE_BITS
lazy from workings.exact.limbs import LimbArray
lazy from workings.exact.products import compute_inner_products

# Zero-based row indices: a list for short columns, and a NumPy array for long ones.
type RowIndices = Any
type Scalar = fmpq | int


class IntegerList:
    """A short column of integers in a Python list, which avoids importing NumPy. Long columns use `LimbArray`."""

    def __init__(self, values: Iterable[int]) -> None:
        self.values = list(values)
        self.bound = max(map(abs, self.values), default=0)

    def __len__(self) -> int:
        return len(self.values)

    def __mul__(self, other: IntegerList) -> IntegerList:
        return IntegerList(map(operator.mul, self.values, other.values, strict=True))

    @staticmethod
    def combine_columns(columns: Sequence[IntegerList], weights: Sequence[int]) -> IntegerList:
        rows = zip(*(column.values for column in columns), strict=True)
        return IntegerList(sum(map(operator.mul, row, weights, strict=True)) for row in rows)

    def make_constant(self, value: int) -> IntegerList:
        return IntegerList([value] * len(self))

    def take(self, rows: RowIndices) -> IntegerList | LimbArray:
        if isinstance(rows, slice):
            return IntegerList(self.values[rows])
        return (
            IntegerList(self.values[row] for row in rows) if isinstance(rows, list) else _to_limb_array(self).take(rows)
        )

    def compute_signs(self) -> IntegerList:
        return IntegerList((value > 0) - (value < 0) for value in self.values)

    def find_distinct(self) -> tuple[list[int], RowIndices]:
        index_by_value = {value: index for index, value in enumerate(sorted(set(self.values)))}
        return list(index_by_value), [index_by_value[value] for value in self.values]

    def tolist(self) -> list[int]:
        return self.values


class RationalColumn:
    """A column of rationals, stored as `integers` times a positive `scale`. Arithmetic is elementwise."""

    def __init__(self, integers: IntegerList | LimbArray, scale: Scalar = 1) -> None:
        self.integers = integers
        self.scale = fmpq(scale)

    @staticmethod
    def from_rationals(values: Iterable[Any], max_bits: int = MAX_COLUMN_VALUE_BITS) -> RationalColumn:
        """Build a column from `values` of any type that has `numerator` and `denominator`."""
        pairs = [(int(value.numerator), int(value.denominator)) for value in values]
        common_denominator = 1
        for denominator in {denominator for _, denominator in pairs}:
            common_denominator = math.lcm(common_denominator, denominator)
            if common_denominator.bit_length() > max_bits:
                raise LimitError(
                    f"Over a common denominator, a column's values need more than {max_bits:,} bits. Round them."
                )
        return RationalColumn(
            IntegerList(
                numerator * (common_denominator // value_denominator) for numerator, value_denominator in pairs
            ),
            fmpq(1, common_denominator),
        )

    @property
    def bits(self) -> int:
        """The bit length of the largest integer or of the scale, whichever is greater."""
        return max(self.integers.bound.bit_length(), self.scale.height_bits())

    def __len__(self) -> int:
        return len(self.integers)

    def __getitem__(self, row: int) -> sp.Rational:
        return next(iter(self.take([row])))

    def __iter__(self) -> Iterator[sp.Rational]:
        return (flint_to_rational(self.scale * value) for value in self.integers.tolist())

    def __add__(self, other: RationalColumn | Scalar) -> RationalColumn:
        return combine_columns(
            [self, other if isinstance(other, RationalColumn) else self.make_constant(other)], [1, 1]
        )

    def __mul__(self, other: RationalColumn | Scalar) -> RationalColumn:
        if not isinstance(other, RationalColumn):
            return RationalColumn(self.integers, self.scale * other) if other > 0 else combine_columns([self], [other])
        left, right = _unify_storage([self.integers, other.integers])
        return RationalColumn(left * right, self.scale * other.scale)

    def __neg__(self) -> RationalColumn:
        return self * -1

    def __sub__(self, other: RationalColumn | Scalar) -> RationalColumn:
        return self + -other

    def __pow__(self, exponent: int) -> RationalColumn:
        if exponent < 2:
            return self if exponent else self.make_constant(1)
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def make_constant(self, value: Scalar) -> RationalColumn:
        """Return a column of the same length with `value` in every row."""
        return RationalColumn(self.integers.make_constant((value > 0) - (value < 0)), abs(value) or 1)

    def take(self, rows: RowIndices | slice) -> RationalColumn:
        return RationalColumn(self.integers.take(rows), self.scale)

    def compute_signs(self) -> RationalColumn:
        return RationalColumn(self.integers.compute_signs())

    def find_distinct(self) -> tuple[list[fmpq], RowIndices]:
        """Return the distinct values in increasing order, and each row's index into them."""
        values, indices = self.integers.find_distinct()
        return [self.scale * value for value in values], indices


def combine_columns(columns: Sequence[RationalColumn], weights: Sequence[Scalar]) -> RationalColumn:
    """Return the linear combination Xb of `columns` with `weights`."""
    factors = [column.scale * weight for column, weight in zip(columns, weights, strict=True)]
    numerators, denominators = zip(*((int(factor.p), int(factor.q)) for factor in factors), strict=True)
    scale = fmpq(math.gcd(*numerators) or 1, math.lcm(*denominators))
    integers = _unify_storage([column.integers for column in columns])
    return RationalColumn(integers[0].combine_columns(integers, [int((factor / scale).p) for factor in factors]), scale)


def compute_cross_product(lefts: Sequence[RationalColumn], rights: Sequence[RationalColumn]) -> fmpq_mat:
    """Return X′Y, where X has the columns `lefts` and Y the columns `rights`."""
    rows = zip(lefts, compute_integer_cross_product(lefts, rights), strict=True)
    return fmpq_mat([[a.scale * b.scale * value for b, value in zip(rights, row, strict=True)] for a, row in rows])


def compute_gram_matrix(columns: Sequence[RationalColumn]) -> fmpq_mat:
    """Return X′X, where X has the given `columns`."""
    return compute_cross_product(columns, columns)


def compute_integer_cross_product(lefts: Sequence[RationalColumn], rights: Sequence[RationalColumn]) -> list[list[Any]]:
    """Return X′Y for the columns' integers, ignoring their scales."""
    integers = _unify_storage([column.integers for column in (lefts if rights is lefts else [*lefts, *rights])])
    left, right = (integers, integers) if rights is lefts else (integers[: len(lefts)], integers[len(lefts) :])
    if isinstance(left[0], IntegerList):
        rows, columns = (fmpz_mat([column.values for column in side]) for side in (left, right))
        return (rows * columns.transpose()).tolist()
    return compute_inner_products(left, right)


def _unify_storage(columns: list[Any]) -> list[Any]:
    """Return `columns` in one representation: unchanged if all are `IntegerList`, and otherwise as `LimbArray`."""
    return columns if all(isinstance(column, IntegerList) for column in columns) else list(map(_to_limb_array, columns))


def _to_limb_array(column: IntegerList | LimbArray) -> LimbArray:
    return LimbArray.from_integers(column.values) if isinstance(column, IntegerList) else column
