"""Columns that are both numbers and labels: those with value labels, and numbers given as text to `factor()`."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

from flint import fmpq
lazy import numpy as np

from workings.exact.columns import RationalColumn, RowIndices
from workings.inputs.cells import MISSING_MARKERS, Category, ParsedColumn, normalize_text
from workings.inputs.collation import make_collation_key
from workings.inputs.parsing import DECIMAL_PATTERN, make_category
lazy from workings.inputs.arrays import factorize_texts


class ValueLabelledColumn(NamedTuple):
    """An unread column of numeric `codes`, some or all of which have `labels`, as in a Stata or SPSS file."""

    codes: Any
    labels: Mapping[Any, str]


class LabelledNumbers(RationalColumn):
    """Numbers that also have labels, which are built on first use."""

    def __init__(
        self, numbers: RationalColumn, stored_codes: RationalColumn, build_labels: Callable[[], Category]
    ) -> None:
        super().__init__(numbers.integers, numbers.scale)
        self.stored_codes = stored_codes
        self.build_labels = cache(build_labels)

    def take(self, rows: RowIndices | slice) -> LabelledNumbers:
        return LabelledNumbers(super().take(rows), self.stored_codes.take(rows), lambda: self.build_labels().take(rows))


class LabelledCategory(Category):
    """A category of value labels that keeps the numbers stored in the file."""

    stored_codes: RationalColumn

    def take(self, rows: RowIndices) -> LabelledCategory:
        return _attach_codes(Category.take(self, rows), self.stored_codes.take(rows))


def get_labels(values: RationalColumn | Category) -> Category | None:
    """The category that `factor()` makes of `values`, or None if they are plain numbers or logical values."""
    if isinstance(values, LabelledNumbers):
        return values.build_labels()
    return values if isinstance(values, Category) else None


def get_numbers(values: RationalColumn | Category) -> RationalColumn | None:
    """The numbers that `as.numeric()` makes of `values`, or None if they are a category without stored codes."""
    if isinstance(values, LabelledNumbers | LabelledCategory):
        return values.stored_codes
    return RationalColumn(values.integers, values.scale) if isinstance(values, RationalColumn) else None


def find_level(levels: list[str], label: str) -> int | None:
    """The index of the level `label`, or else of the only level that is the same number: 0.5 finds "0.50"."""
    if label in levels:
        return levels.index(label)
    value = _parse_decimal(label)
    matches = [index for index, level in enumerate(levels) if value is not None and _parse_decimal(level) == value]
    return matches[0] if len(matches) == 1 else None


def apply_value_labels(parsed_column: ParsedColumn, labels: Mapping[Any, str]) -> ParsedColumn:
    """The default interpretation of a labelled column, given the `parsed_column` of its codes.

    It is numbers if the labels spell numbers, or if at most half of the codes in use have a label that does not.
    """
    column, missing = parsed_column
    if not isinstance(column, RationalColumn) or len(missing) == len(column):
        return parsed_column
    codes, indexes = column.find_distinct()
    labels_by_code = {
        _parse_decimal(f"{Decimal(str(code)):f}"): normalize_text(label) for code, label in labels.items()
    }
    used_indexes = np.unique(np.delete(indexes, missing)).tolist()
    texts: list[Any] = [None] * len(codes)
    for index in used_indexes:
        texts[index] = labels_by_code.get(codes[index]) or _format_code(codes[index])
    numbers = [fmpq(0) if text is None else _parse_decimal(text) for text in texts]

    def build_labels() -> Category:
        return make_category(list(dict.fromkeys(filter(None, texts))), texts, indexes)

    if not any(value is None for value in numbers):
        return ParsedColumn(
            LabelledNumbers(RationalColumn.from_rationals(numbers).take(indexes), column, build_labels), missing
        )
    if 2 * sum(numbers[index] != codes[index] for index in used_indexes) <= len(used_indexes):
        return ParsedColumn(LabelledNumbers(column, column, build_labels), missing)
    return ParsedColumn(_attach_codes(build_labels(), column), missing)


def attach_typed_labels(numbers: RationalColumn, get_cells: Callable[[], Any]) -> LabelledNumbers:
    """`numbers`, labelled with the text that each was parsed from, so that 1.1 and 1.10 are two levels."""

    def build_labels() -> Category:
        texts, indexes, first_rows = _factorize_cells(get_cells())
        labels = [None if (label := normalize_text(text)) in MISSING_MARKERS else label for text in texts]
        if all(label.endswith(".0") for label in filter(None, labels)):  # Integers that were exported as floats.
            labels = [label and label.removesuffix(".0") for label in labels]
        values = {label: value for label, value in zip(labels, numbers.take(first_rows), strict=True) if label}
        levels = sorted(values, key=lambda level: (values[level], make_collation_key(level)))
        return make_category(levels, labels, indexes)

    return LabelledNumbers(numbers, numbers, build_labels)


def _factorize_cells(cells: Any) -> tuple[Sequence[str], RowIndices, list[int]]:
    """The distinct cells as text, each row's index among them, and the first row of each."""
    if type(cells).__module__.startswith("polars"):
        texts, indexes = factorize_texts(cells)
        return texts, indexes, np.unique(indexes, return_index=True)[1].tolist()
    indexes_by_text: dict[str, int] = {}
    first_rows, row_indexes = [], []
    for row, cell in enumerate(cells):
        text = "" if cell is None or str(cell) in ("<NA>", "--") else str(cell)
        if text not in indexes_by_text:
            first_rows.append(row)
        row_indexes.append(indexes_by_text.setdefault(text, len(indexes_by_text)))
    return list(indexes_by_text), row_indexes, first_rows


def _attach_codes(category: Category, stored_codes: RationalColumn) -> LabelledCategory:
    result = LabelledCategory(*category)
    result.stored_codes = stored_codes
    return result


def _parse_decimal(text: str) -> fmpq | None:
    return fmpq(*Decimal(text).as_integer_ratio()) if DECIMAL_PATTERN.fullmatch(text) else None


def _format_code(code: fmpq) -> str:
    return f"{Decimal(int(code.p)) / int(code.q):f}"
