"""Finding rows of totals, subtotals or means among the observations."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, islice
from operator import sub
from typing import Any, NamedTuple

from workings.errors import WorkingsError
from workings.exact.columns import IntegerList, RationalColumn
from workings.inputs.aggregates import (
    Aggregate,
    AggregateMatch,
    ColumnSubset,
    IntegerColumn,
    find_rounding_step,
    match_row,
)
from workings.inputs.cells import ParsedColumn
from workings.inputs.summary_labels import (
    can_hold_text,
    find_blank_rows,
    find_labels,
    get_aggregates,
    get_cells,
    is_conclusive,
    is_weighted_mean_label,
)
lazy from workings.exact.limbs import LIMB_BITS

# In a longer table, only the first row, the last ones and that of the largest response can start a search.
MAX_SUMMARY_SCAN_ROWS = 2_000
_TRAILING_ROW_COUNT = 3
_MAX_SUMMARY_CANDIDATES = 12
_MAX_SUMMARY_COLUMNS = 12

# A row is a summary if the probability of a coincidence is below the threshold for its label and position.
_LABELLED_THRESHOLD = 0.02
_LABELLED_EDGE_THRESHOLD = 0.1
_BLANK_LABEL_THRESHOLD = 0.01
_EDGE_THRESHOLD = 1e-3
_INTERIOR_THRESHOLD = 5e-4


class SummarySearchInput(NamedTuple):
    """The `parsed_columns` in use, all `raw_columns`, and the other columns, which are read on demand."""

    parsed_columns: Collection[ParsedColumn]
    row_count: int
    raw_columns: Sequence[Any]
    read_unused_columns: Callable[[], Iterator[ParsedColumn]]
    describe_row: Callable[[int], str]


class SummaryCandidate(NamedTuple):
    """A `row` that may be one of the `aggregates` of one of the `row_sets`."""

    row: int
    row_sets: list[Sequence[int]]
    aggregates: Sequence[Aggregate]
    threshold: float
    label: str | None = None


def validate_no_summary_rows(table: SummarySearchInput) -> None:
    """Raise an error for a summary row, unless it has a missing value and so is dropped anyway."""
    if table.row_count > 2:
        _SummarySearch(table).validate_rows()


class _SummarySearch:
    def __init__(self, table: SummarySearchInput) -> None:
        self.table = table
        self.row_count = count = table.row_count
        self.numeric = [
            parsed_column for parsed_column in table.parsed_columns if isinstance(parsed_column.values, RationalColumn)
        ]
        self.leading_columns: list[Any] = [parsed_column.values for parsed_column in self.numeric[:2]]
        self.text_columns = [column for column in table.raw_columns if can_hold_text(column) and len(column) == count]
        self.edge_rows = [*range(max(1, count - _TRAILING_ROW_COUNT), count), 0]
        self.groups: dict[Any, list[ColumnSubset]] = {}

    def validate_rows(self) -> None:
        if not self.numeric:
            return
        for candidate in self.find_candidates():
            if self.is_complete(candidate.row) and (match := self.find_match(candidate)):
                subject = f"is labelled {candidate.label!r} and holds" if candidate.label else "holds"
                raise self.make_error(candidate.row, f"{subject} the {match.aggregate} of other rows")

    def find_candidates(self) -> Iterator[SummaryCandidate]:
        is_short = self.row_count <= MAX_SUMMARY_SCAN_ROWS
        if is_short or self.has_label_in_probed_rows():
            yield from self.find_labelled_candidates()
        if is_short:
            yield from self.find_blank_candidates()
            yield from islice(self.find_block_sums(), _MAX_SUMMARY_CANDIDATES)
        yield from self.find_edge_candidates()

    def has_label_in_probed_rows(self) -> bool:
        if not self.text_columns:
            return False
        integers = self.leading_columns[0].integers
        is_listed = isinstance(integers, IntegerList)
        largest_row = integers.values.index(max(integers.values)) if is_listed else int(integers.digits[-1].argmax())
        return any(find_labels(get_cells(column, [largest_row, *self.edge_rows])) for column in self.text_columns)

    def find_labelled_candidates(self) -> Iterator[SummaryCandidate]:
        labels_by_column = [(column, labels) for column in self.text_columns if (labels := find_labels(column))]
        labelled_rows = sorted({row for _, labels in labels_by_column for row in labels})
        for column, labels in labels_by_column[:_MAX_SUMMARY_COLUMNS]:
            cells = get_cells(column)
            for row in _limit_rows([row for row, label in labels.items() if get_aggregates(label)]):
                if is_conclusive(labels[row], cells, row == self.row_count - 1) and self.is_complete(row):
                    raise self.make_error(row, f"is labelled {labels[row]!r}")
                rows_below = len(labelled_rows) - bisect_left(labelled_rows, row)
                is_edge = len(labels) <= _TRAILING_ROW_COUNT and row in (0, self.row_count - rows_below)
                threshold = _LABELLED_EDGE_THRESHOLD if is_edge else _LABELLED_THRESHOLD / min(len(labels), 4)
                row_sets = self.list_row_sets(row, list(labels))
                yield SummaryCandidate(row, row_sets, get_aggregates(labels[row]), threshold, labels[row])
                if row == self.row_count - 1 and is_weighted_mean_label(labels[row], cells) and self.is_interior(row):
                    raise self.make_error(row, f"is labelled {labels[row]!r} and may hold weighted means of other rows")

    def find_blank_candidates(self) -> Iterator[SummaryCandidate]:
        """Rows that are blank in a column which labels most rows."""
        for cells in self.label_cells:
            blank_rows = find_blank_rows(cells)
            if 0 < len(blank_rows) <= min(self.row_count / 2, _MAX_SUMMARY_CANDIDATES):
                for row in blank_rows:
                    threshold = _BLANK_LABEL_THRESHOLD / len(blank_rows) ** 2
                    yield SummaryCandidate(row, self.list_row_sets(row, blank_rows), ("sum", "mean"), threshold)

    def find_block_sums(self) -> Iterator[SummaryCandidate]:
        """Rows that are the sum of three or more rows directly above, or of all other rows, in two columns."""
        first, second = (self.leading_columns[index].integers for index in (0, -1))
        base = 4 * self.row_count * second.bound + 1
        keys = [base * left + right for left, right in zip(first.tolist(), second.tolist(), strict=True)]
        prefix_sums = list(accumulate(keys, initial=0))
        if not prefix_sums[-1] % 2 and prefix_sums[-1] // 2 in keys and self.row_count > 3:
            row = keys.index(prefix_sums[-1] // 2)
            yield SummaryCandidate(row, [self.list_rows_except([row])], ("sum",), _INTERIOR_THRESHOLD / self.row_count)
        if set(prefix_sums).isdisjoint(map(sub, prefix_sums, keys, strict=False)):
            return
        start_rows = {total: row for row, total in enumerate(prefix_sums)}
        for row, key in enumerate(keys):
            if key and (start_row := start_rows.get(prefix_sums[row] - key, row)) <= row - 3:
                yield SummaryCandidate(row, [range(start_row, row)], ("sum",), _INTERIOR_THRESHOLD / self.row_count)

    def find_edge_candidates(self) -> Iterator[SummaryCandidate]:
        """The first row and the last ones, if they are close to the sum or the mean of the rows below or above."""
        columns = self.leading_columns
        totals = [_estimate_total(column.integers) for column in columns]
        edge_values = [column.integers.take(self.edge_rows).tolist() for column in columns]
        for index, row in enumerate(self.edge_rows):
            rows = range(row) if row else range(1, self.row_count)
            excluded = slice(index, -1) if row else slice(-1, None)
            near_sums, near_means = [], []
            for values, column_total, (column, missing) in zip(edge_values, totals, self.numeric, strict=False):
                value, total = values[index], column_total - sum(values[excluded])
                near_sums.append(total != 0 and 100 * abs(value - total) <= abs(total))
                near_means.append(_is_near_mean(value, total, len(rows) - len(missing), column))
            if len(rows) > 2 and (any(near_sums) or all(near_means)):
                threshold = _EDGE_THRESHOLD if row in (0, self.row_count - 1) else _EDGE_THRESHOLD / 10
                yield SummaryCandidate(row, [rows], ("sum", "mean"), threshold)

    def list_row_sets(self, row: int, marked_rows: list[int]) -> list[Sequence[int]]:
        """What `row` may summarize, given the sorted rows that are marked as it is: all, a block, or its group."""
        marked = set(marked_rows)
        end = next((index + 1 for index in range(row, -1, -1) if index not in marked), 0)
        start = next((index + 1 for index in range(end - 1, -1, -1) if index in marked), 0)
        next_marked = next((index for index in marked_rows if index > row), self.row_count)
        unmarked = self.list_rows_except(marked)
        row_sets = [unmarked, self.list_rows_except([row]), range(start, end), range(row + 1, next_marked)]
        label_words = {word for cells in self.label_cells for word in re.findall(r"\w+", str(cells[row]))}
        for cells in self.label_cells:
            keys = label_words | {str(cells[row])}
            row_sets.append([index for index in unmarked if str(cells[index]) in keys])
        return row_sets

    def list_rows_except(self, excluded_rows: Collection[int]) -> list[int]:
        return [row for row in range(self.row_count) if row not in excluded_rows]

    @cached_property
    def label_cells(self) -> list[Sequence[Any]]:
        """The cells of the columns that may identify a row or its group, and are not numbers in use."""
        return [get_cells(column) for column in self.text_columns[:_MAX_SUMMARY_COLUMNS]]

    @cached_property
    def integer_columns(self) -> list[IntegerColumn]:
        unused = self.table.read_unused_columns() if self.row_count <= MAX_SUMMARY_SCAN_ROWS else ()
        return [
            IntegerColumn(values, missing, is_used)
            for parsed_columns, is_used in ((self.numeric, True), (unused, False))
            for values, missing in islice(parsed_columns, _MAX_SUMMARY_COLUMNS)
            if isinstance(values, RationalColumn)
        ]

    def find_match(self, candidate: SummaryCandidate) -> AggregateMatch | None:
        for rows in dict.fromkeys(map(tuple, candidate.row_sets)):
            if len(rows) < 2:
                continue
            if rows not in self.groups:
                self.groups[rows] = [ColumnSubset(column, rows) for column in self.integer_columns]
            match = match_row(candidate.row, self.groups[rows], candidate.aggregates, candidate.label is not None)
            if match and match.probability < candidate.threshold:
                return match
        return None

    def is_interior(self, row: int) -> bool:
        """Whether `row` is complete, and within the range of the rows above in each column in use, as a mean is."""
        groups = (ColumnSubset(column, range(row)) for column in self.integer_columns if column.is_used)
        return self.is_complete(row) and all(group.values and group.spans_row(row) for group in groups)

    def is_complete(self, row: int) -> bool:
        return not any(row in parsed_column.missing for parsed_column in self.table.parsed_columns)

    def make_error(self, row: int, evidence: str) -> WorkingsError:
        location = self.table.describe_row(row)
        return WorkingsError(
            f"{location[0].upper()}{location[1:]} {evidence}, so it seems to be a summary. Delete it. "
            "If it is an observation, relabel it, or pass the columns as ols(y=..., x=...)."
        )


def _estimate_total(integers: Any) -> int:
    """The sum of `integers` to double precision, which is much faster than an exact inner product."""
    if isinstance(integers, IntegerList):
        return sum(integers.values)
    return sum(int(total) << LIMB_BITS * index for index, total in enumerate(integers.digits.sum(axis=1, dtype=float)))


def _is_near_mean(value: int, total: int, count: int, column: Any) -> bool:
    """Whether `value` is `total`/`count`, rounded to decimal places or to three or more significant digits."""
    error = abs(count * value - total)
    if 10**9 * error <= abs(total):
        return True
    if 2 * error * int(column.scale.p) > count * int(column.scale.q):
        return False
    step = find_rounding_step(value, column.scale)
    is_integer = step * int(column.scale.p) == int(column.scale.q)
    return 2 * error <= step * count and (not is_integer or 200 * error <= abs(total))


def _limit_rows(rows: list[int]) -> list[int]:
    return rows if len(rows) <= _MAX_SUMMARY_CANDIDATES else rows[: _MAX_SUMMARY_CANDIDATES - 2] + rows[-2:]
