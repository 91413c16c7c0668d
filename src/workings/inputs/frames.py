"""A table of unparsed, named columns of equal length, independent of their container."""

import difflib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from copy import copy
from functools import partial
from itertools import count
from typing import Any

lazy import numpy as np

from workings.errors import LimitError, WorkingsError
from workings.exact.columns import RationalColumn, RowIndices
from workings.inputs.cells import MISSING_MARKERS, ColumnRole, ColumnSpec, ParsedColumn, normalize_text, quote_name
from workings.inputs.labelled import ValueLabelledColumn, apply_value_labels, attach_typed_labels
from workings.inputs.parsing import parse_cells
from workings.inputs.summary_labels import can_hold_text
from workings.inputs.summary_rows import SummarySearchInput, validate_no_summary_rows
from workings.limits import MAX_DATA_ROWS
lazy from workings.inputs.arrays import parse_arrays

# Lists up to this long are read without NumPy.
MAX_LIST_PATH_ROWS = 250


def _describe_row(row: int) -> str:
    return f"row {row + 1}"


class SourceFrame:
    """Unparsed named columns. `get_column` fetches one by index, and `describe_row` formats a row's location.

    If the frame `is_numeric`, text is parsed by `number()`, and a missing value is an error.
    `get_source_text` fetches the text of a column that `get_column` has already parsed to floats, and
    `get_raw_column` fetches a column without converting or validating it.
    A column without a name is called X, X.1, ..., as in R, so no entry of `names` is empty.
    """

    def __init__(
        self,
        names: Iterable[Any],
        get_column: Callable[[int], Any],
        describe_row: Callable[[int], str] = _describe_row,
        is_numeric: bool = False,
        get_source_text: Callable[[int], Any] | None = None,
        get_raw_column: Callable[[int], Any] | None = None,
    ) -> None:
        self.names = ["" if name is None else normalize_text(str(name)) for name in names]
        self.get_column, self.describe_row, self.is_numeric = get_column, describe_row, is_numeric
        self.get_source_text = get_source_text
        self.get_raw_column = get_raw_column or get_column
        self.rejects_summary_rows = False
        self.unnamed_indexes = [index for index, name in enumerate(self.names) if not name]
        candidates = (f"X.{suffix}" if suffix else "X" for suffix in count())
        for index in self.unnamed_indexes:
            self.names[index] = next(name for name in candidates if name not in self.names)

    def read_columns(
        self,
        names: Collection[str],
        labels: Collection[str] = (),
        codes: Collection[str] = (),
        comparands: Collection[str] = (),
    ) -> tuple[dict[str, ParsedColumn], int]:
        """The named columns and their length.

        `labels` are the names inside `factor()`: they may mix numbers and text, or hold dates, and keep their
        spelling. `codes` are the names inside `as.numeric()`: their dates become days since 1970-01-01. `comparands`
        are only compared with quoted text, so they may hold dates or units. Any other column of dates is an error.

        The `values` of a parsed column are its default interpretation, and `take` preserves their type:

        - `cells.LogicalColumn`, a `Column` of 1 and 0, for booleans and for TRUE and FALSE in a file;
        - any other `Column` for numbers;
        - a `Category` for labels, with its levels as typed, in dictionary order or in a declared order.

        A column with value labels is a `Column` or a `Category` by default, and has the other interpretation too.
        `labelled.get_labels(values)` is the category for `factor(v)` and `v == "YES"`; it also keeps "1.1" and "1.10"
        apart. `labelled.get_numbers(values)` is the column for `as.numeric(v)`, and for a `Category` in arithmetic or
        as the response. Each returns None if there is no such interpretation. `labelled.find_level` looks a level up
        for `ref=`, a comparison or a prediction. In a dict, `labelled.ValueLabelledColumn([0, 1], {0: "NO", 1: "YES"})`
        is read as the column of a Stata file is.
        """
        parsed_columns, row_count = self._parse_columns(names, labels, codes, comparands)
        if self.rejects_summary_rows:
            raw_columns = list(map(self.get_raw_column, range(len(self.names))))
            read_unused_columns = partial(self._read_other_columns, names, row_count)
            validate_no_summary_rows(
                SummarySearchInput(
                    parsed_columns.values(), row_count, raw_columns, read_unused_columns, self.describe_row
                )
            )
            self.rejects_summary_rows = False
        return parsed_columns, row_count

    def _read_other_columns(self, excluded_names: Collection[str], row_count: int) -> Iterator[ParsedColumn]:
        """The columns outside `excluded_names` that are valid and have `row_count` rows."""
        for index, name in enumerate(self.names):
            if (
                name not in excluded_names
                and is_column(column := self.get_raw_column(index))
                and len(column) == row_count
            ):
                with suppress(WorkingsError):
                    yield self._parse_columns([name], (), (), ())[0][name]

    def _parse_columns(
        self, names: Collection[str], labels: Collection[str], codes: Collection[str], comparands: Collection[str]
    ) -> tuple[dict[str, ParsedColumn], int]:
        sources = [self.get_column(self._find_index(name)) for name in names]
        columns = [
            _flatten_column(source.codes if isinstance(source, ValueLabelledColumn) else source, name)
            for name, source in zip(names, sources, strict=True)
        ]
        row_count = _get_common_length(dict(zip(names, map(len, columns), strict=True)))
        roles = dict.fromkeys(comparands, ColumnRole.COMPARAND)
        roles |= dict.fromkeys(codes, ColumnRole.CODES) | dict.fromkeys(labels, ColumnRole.LABELS)
        specs = [
            ColumnSpec(name, self.describe_row, ColumnRole.NUMBERS if self.is_numeric else roles.get(name))
            for name in names
        ]
        if row_count <= MAX_LIST_PATH_ROWS and all(isinstance(column, list) for column in columns):
            parsed_columns = dict(zip(names, map(parse_cells, columns, specs, strict=True), strict=True))
        else:
            parsed_columns = dict(zip(names, parse_arrays(columns, specs), strict=True))
        for name, source, column in zip(names, sources, columns, strict=True):
            values, missing = parsed_columns[name]
            if isinstance(source, ValueLabelledColumn):
                parsed_columns[name] = apply_value_labels(parsed_columns[name], source.labels)
            elif name in labels and type(values) is RationalColumn and self.get_source_text:
                get_cells = partial(self.get_source_text, self._find_index(name))
                parsed_columns[name] = ParsedColumn(attach_typed_labels(values, get_cells), missing)
            elif name in labels and type(values) is RationalColumn and _has_text(column):
                parsed_columns[name] = ParsedColumn(attach_typed_labels(values, partial(copy, column)), missing)
        if self.is_numeric:
            self.validate_no_missing(parsed_columns)
        return parsed_columns, row_count

    def validate_unnamed_columns(self, used_names: Collection[str]) -> None:
        """A formula with "." has to say whether it uses a column without a name, which is often a row number."""
        for index in self.unnamed_indexes:
            if "." in used_names and (name := self.names[index]) not in used_names:
                raise WorkingsError(
                    f"Column {index + 1} of the data has no name, so it is called {name}. Give it a name, or write "
                    f'". - {name}" in the formula to leave it out, or ". + {name}" to use it.'
                )

    def validate_no_missing(self, parsed_columns: Mapping[str, ParsedColumn]) -> None:
        for name, (_, rows) in parsed_columns.items():
            if len(rows):
                raise WorkingsError(
                    f"{name} is missing (NaN or empty) in {self.describe_row(rows[0])}. "
                    "Give a value, or leave the row out."
                )

    def _find_index(self, name: str) -> int:
        if name not in self.names:
            raise WorkingsError(
                f"The data have no column named {name}. {format_suggestion(name, self.names, 'columns')}"
            )
        if self.names.count(name) > 1:
            raise WorkingsError(f"The data have {self.names.count(name)} columns named {name}. Rename all but one.")
        return self.names.index(name)


def parse_sample(values: Any, name: str) -> RationalColumn:
    """The list, array or series `values` as an exact numeric column. A missing value is an error that cites `name`."""
    parsed_columns, _ = SourceFrame([name], lambda _: values, is_numeric=True).read_columns([name])
    [(column, _)] = parsed_columns.values()
    if not isinstance(column, RationalColumn):
        raise WorkingsError(f"{name} must be numbers, but it is a category.")
    return column


def is_column(value: object) -> bool:
    """Whether `value` is a sized collection other than a string, such as a list, an array or a series."""
    return hasattr(value, "__len__") and not isinstance(value, str) and getattr(value, "shape", None) != ()


def find_complete_rows(parsed_columns: Iterable[ParsedColumn], row_count: int) -> RowIndices | None:
    """The rows in which nothing is missing, or None if that is all of them."""
    missing_row_lists = [parsed_column.missing for parsed_column in parsed_columns if len(parsed_column.missing)]
    if not missing_row_lists:
        return None
    if all(isinstance(rows, list) for rows in missing_row_lists) and row_count <= MAX_LIST_PATH_ROWS:
        return sorted(set(range(row_count)).difference(*missing_row_lists))
    complete = np.ones(row_count, bool)
    complete[np.concatenate(missing_row_lists)] = False
    return np.flatnonzero(complete)


def format_suggestion(name: str, names: list[str], plural_noun: str) -> str:
    """A hint with the closest match to `name` among `names`, or else a list of `names`."""
    folded = {candidate.casefold(): candidate for candidate in names}
    if nearest := difflib.get_close_matches(name.casefold(), folded, 1, 0.5):
        return f"Did you mean {quote_name(folded[nearest[0]])}?"
    excerpts = [quote_name(candidate[:40]) for candidate in names[:20]] + ["..."] * (len(names) > 20)
    return f"The {plural_noun} are: {', '.join(excerpts)}." if excerpts else f"There are no {plural_noun}."


def _has_text(column: Any) -> bool:
    return can_hold_text(column) and any(
        isinstance(cell, str) and cell.strip() not in MISSING_MARKERS for cell in column
    )


def _flatten_column(column: Any, name: str) -> Any:
    shape = getattr(column, "shape", None)
    if shape is not None and len(shape) == 1:
        return column
    if shape is not None and len(shape) == 2 and shape[1] == 1:
        column = column.to_numpy() if hasattr(column, "to_numpy") else column
        return column.__array__()[:, 0] if hasattr(column, "dtype") else list(column)
    if shape is not None or isinstance(column, str | bytes | Mapping | Set) or not isinstance(column, Iterable):
        raise WorkingsError(f"{name} must be a list of values, one for each observation, such as [1, 2, 4].")
    if isinstance(column, range):
        _get_common_length({name: len(column[: MAX_DATA_ROWS + 1])})
    cells = column if isinstance(column, list) else list(column)
    is_column_vector = cells and all(isinstance(row, list | tuple) and len(row) == 1 for row in cells)
    return [row[0] for row in cells] if is_column_vector else cells


def _get_common_length(lengths: dict[str, int]) -> int:
    (first, row_count), *others = lengths.items()
    for name, other in others:
        if other != row_count:
            raise WorkingsError(
                f"The lengths differ: {first} has {row_count:,} values and {name} has {other:,}. "
                "Give every column one value per observation."
            )
    if row_count > MAX_DATA_ROWS:
        raise LimitError(f"The data have more rows than the limit of {MAX_DATA_ROWS:,}. Use a sample of them.")
    if not row_count:
        raise WorkingsError("The data have no rows. Give at least one observation for each coefficient.")
    return row_count
