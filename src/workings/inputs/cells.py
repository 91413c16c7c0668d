"""The types of parsed columns, and the helpers that the parsers share."""

import unicodedata
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

lazy import numpy as np

from workings.errors import WorkingsError
from workings.exact.columns import RationalColumn, RowIndices

MISSING_MARKERS = ("", "NA", ".", "NaN", "nan", "N/A", "n/a", "#N/A")


class Category(NamedTuple):
    """Labels, as each row's index among the `levels`. The first level is the reference."""

    levels: list[str]
    codes: RationalColumn

    def take(self, rows: RowIndices) -> Category:
        return Category(self.levels, self.codes.take(rows))


class LogicalColumn(RationalColumn):
    """A column that was given as true and false, which it holds as 1 and 0."""

    def take(self, rows: RowIndices | slice) -> LogicalColumn:
        return LogicalColumn(self.integers.take(rows))


class ParsedColumn(NamedTuple):
    """A column, with 0 or its first level in the rows that are `missing`."""

    values: RationalColumn | Category
    missing: RowIndices


class ColumnRole(Enum):
    """How the caller uses a column, which decides how its ambiguous cells are parsed."""

    LABELS = auto()  # The argument of factor().
    CODES = auto()  # The argument of as.numeric().
    NUMBERS = auto()  # A numeric sample.
    COMPARAND = auto()  # Only compared with quoted text, or passed to is.na().


class ColumnSpec(NamedTuple):
    """A column's `name` and `role`, and a function that describes the location of a row for error messages."""

    name: str
    describe_row: Callable[[int], str]
    role: ColumnRole | None = None

    def make_cell_error(self, row: int, cell: object, remedy: str) -> WorkingsError:
        excerpt = repr(cell) if len(repr(cell)) <= 50 else repr(cell)[:47] + "..."
        return WorkingsError(f"The column {self.name} has {excerpt} in {self.describe_row(int(row))}. {remedy}")

    def make_infinity_error(self, row: int, cell: object) -> WorkingsError:
        return self.make_cell_error(row, cell, "Give a finite number there, or leave the cell empty.")

    def format_call(self, function: str) -> str:
        """The formula term that applies `function` to this column."""
        return f"{function}({quote_name(self.name)})"


def normalize_text(text: str) -> str:
    """`text` in Unicode NFC, stripped, and with each run of whitespace as one space."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def quote_name(name: str) -> str:
    """`name`, in backticks if a formula needs them."""
    return name if name.replace(".", "_").isidentifier() or "(" in name or "[" in name else f"`{name}`"


def find_rows(is_selected: list[bool], indexes: RowIndices) -> RowIndices:
    """The rows i for which `is_selected[indexes[i]]` is true."""
    if isinstance(indexes, list):
        return [row for row, index in enumerate(indexes) if is_selected[index]]
    return np.flatnonzero(np.array(is_selected, bool)[indexes])
