"""The value of an expression in every row: numbers, logical values or labels, and the rows in which it is missing."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import sympy as sp
from flint import fmpq

from workings.errors import LimitError
from workings.exact.columns import RationalColumn
from workings.exact.decimals import round_decimal, round_to_places
from workings.exact.rationals import count_decimal_places, flint_to_rational
from workings.inputs.cells import Category, LogicalColumn
from workings.inputs.labelled import get_labels
from workings.limits import MAX_COLUMN_VALUE_BITS
from workings.regression.fitting.expressions import FormulaNode
from workings.regression.fitting.formulas import get_variable_label, validate_column_count

# An irrational value is rounded to this many significant digits.
TRANSFORM_DIGITS = 15
LOGICAL_LEVELS = ("FALSE", "TRUE")


class FormulaVector(NamedTuple):
    """`values` holds an arbitrary entry in each of the `missing` rows.

    `extra_columns` are the columns of a poly() after its first. A category `is_factor` if it is not plain text.
    """

    values: RationalColumn | Category
    missing: frozenset[int] = frozenset()
    extra_columns: tuple[RationalColumn, ...] = ()
    is_factor: bool = False

    @property
    def is_logical(self) -> bool:
        return isinstance(self.values, LogicalColumn)

    @property
    def levels(self) -> list[str]:
        """The levels of a category or a logical. Numbers have none."""
        if isinstance(self.values, Category):
            return self.values.levels
        return list(LOGICAL_LEVELS) if self.is_logical else []

    @property
    def column_count(self) -> int:
        return 1 + len(self.extra_columns)

    def take(self, rows: Any) -> FormulaVector:
        missing = frozenset(index for index, row in enumerate(rows) if row in self.missing) if self.missing else None
        extra_columns = tuple(column.take(rows) for column in self.extra_columns)
        return FormulaVector(self.values.take(rows), missing or frozenset(), extra_columns, self.is_factor)


def list_other_rows(row_count: int, excluded_rows: frozenset[int]) -> list[int]:
    return [row for row in range(row_count) if row not in excluded_rows]


def find_nonzero_rows(column: RationalColumn) -> frozenset[int]:
    return frozenset(row for row, value in enumerate(column.integers.tolist()) if value)


def make_logical(column: RationalColumn) -> LogicalColumn:
    """TRUE where `column` is not 0."""
    return LogicalColumn((column.compute_signs() ** 2).integers)


def map_column(column: RationalColumn, function: Callable[[fmpq], Any]) -> RationalColumn:
    """`function` of every row. It is called once for each distinct value."""
    values, indexes = column.find_distinct()
    return RationalColumn.from_rationals(map(function, values)).take(indexes)


def make_labels(vector: FormulaVector, node: FormulaNode | None = None) -> Category:
    """The label of every row, which for a number is its decimal. Some of the levels may be unused.

    If `node` is given, it is named in the error for more numbers than a model can have levels.
    """
    if (category := get_labels(vector.values)) is not None:
        return Category(*category)
    assert isinstance(vector.values, RationalColumn)
    if vector.is_logical:
        return Category(list(LOGICAL_LEVELS), RationalColumn(vector.values.integers))
    numbers, indexes = vector.values.find_distinct()
    if node is not None:
        _validate_level_count(len(numbers), node)
    return Category(list(map(format_level, numbers)), RationalColumn.from_rationals(range(len(numbers))).take(indexes))


def make_factor(vector: FormulaVector, node: FormulaNode) -> Category:
    """The labels of `vector`, with only the levels that occur. Numbers are levels in increasing order."""
    category = make_labels(vector, node)
    codes = category.codes
    used_codes, _ = (
        codes.take(list_other_rows(len(codes), vector.missing)) if vector.missing else codes
    ).find_distinct()
    _validate_level_count(len(used_codes), node)
    if len(used_codes) == len(category.levels):
        return category
    indexes = {int(code): index for index, code in enumerate(used_codes)}
    levels = [category.levels[code] for code in indexes]
    return recode_category(category, levels, [indexes.get(code) for code in range(len(category.levels))])


def recode_category(category: Category, levels: list[str], indexes: Sequence[int | None]) -> Category:
    """The category with these `levels`, in which old level i has `indexes[i]`, or 0 if that is None."""
    return Category(levels, map_column(category.codes, lambda code: indexes[int(code)] or 0))


def merge_missing(vectors: Iterable[FormulaVector]) -> frozenset[int]:
    return frozenset().union(*(vector.missing for vector in vectors))


def format_level(value: fmpq) -> str:
    decimal_count = count_decimal_places(flint_to_rational(value))
    return str(value) if decimal_count is None else f"{round_to_places(flint_to_rational(value), decimal_count):f}"


def round_value(value: sp.Expr) -> fmpq:
    """`value` to `TRANSFORM_DIGITS` significant digits."""
    return fmpq(*round_decimal(value, TRANSFORM_DIGITS).as_integer_ratio())


def parse_number(number: FormulaNode) -> fmpq:
    return fmpq(*Decimal(number.word.removesuffix("L")).as_integer_ratio())


def validate_size(column: RationalColumn, name: str, power: int = 1) -> RationalColumn:
    if column.bits * power > MAX_COLUMN_VALUE_BITS:
        raise LimitError(
            f"The exact values of {name} need more than the limit of {MAX_COLUMN_VALUE_BITS:,} bits. Round the data."
        )
    return column


def _validate_level_count(level_count: int, node: FormulaNode) -> None:
    validate_column_count(level_count - 1, f"{get_variable_label(node)} is a category with {level_count:,} levels.")
