"""Parsing the cells of a column into exact numbers, logical values or the levels of a category."""

import datetime as dt
import math
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from flint import fmpq

from workings.errors import WorkingsError
from workings.exact.columns import RationalColumn, RowIndices
from workings.inputs.cells import (
    MISSING_MARKERS,
    Category,
    ColumnRole,
    ColumnSpec,
    LogicalColumn,
    ParsedColumn,
    find_rows,
    normalize_text,
)
from workings.inputs.collation import sort_labels
from workings.inputs.dates import count_epoch_days, format_date, is_date, make_date_error
from workings.inputs.numbers import number
from workings.inputs.slashes import SLASH_PATTERN, SlashType, classify_slash_cells
from workings.inputs.units import find_formatted_numbers

DECIMAL_PATTERN = re.compile(r"-?[0-9]+(\.[0-9]+)?")

_BOOLEANS = frozendict({"TRUE": True, "True": True, "true": True, "FALSE": False, "False": False, "false": False})
_NUMBER = re.compile(r"[-+−]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,9})?|[0-9]+/0*[1-9][0-9]*|\\[dt]?frac.+)")
_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)


def parse_cells(cells: Sequence[Any], spec: ColumnSpec, indexes: RowIndices | None = None) -> ParsedColumn:
    """Read Python objects. With `indexes`, `cells` are the distinct values, and row i holds `cells[indexes[i]]`."""
    indexes = list(range(len(cells))) if indexes is None else indexes
    cells = list(map(_normalize_cell, cells))
    values = _parse_values(cells, spec, indexes)
    missing = find_rows([value is None for value in values], indexes)
    if not any(isinstance(value, str) for value in values):
        column = RationalColumn.from_rationals(value or 0 for value in values).take(indexes)
        is_logical = {type(value) for value in values if value is not None} == {bool}
        return ParsedColumn(LogicalColumn(column.integers) if is_logical else column, missing)
    labels = [None if value is None else normalize_text(str(cell)) for cell, value in zip(cells, values, strict=True)]
    if spec.role is not ColumnRole.LABELS:
        _validate_no_stray_text(values, indexes, spec)
    levels = sort_labels(filter(None, labels))
    if spec.role is not ColumnRole.LABELS:
        _validate_distinct_levels(levels, labels, indexes, spec)
    return ParsedColumn(make_category(levels, labels, indexes), missing)


def make_category(levels: list[str], labels: Sequence[str | None], indexes: RowIndices) -> Category:
    """The category in which row i has the label `labels[indexes[i]]`. A missing label gets the first level."""
    codes: dict[str | None, int] = {level: code for code, level in enumerate(levels)}
    return Category(levels, RationalColumn.from_rationals(codes.get(label, 0) for label in labels).take(indexes))


def _normalize_cell(cell: Any) -> Any:
    """`cell` as None if it is missing, as stripped text if it is text or a date, and as a `bool` if it is logical."""
    if isinstance(cell, str):
        return None if (text := cell.strip()) in MISSING_MARKERS else text
    if type(cell) is int:
        return cell
    if cell is None or type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant") or _is_nan(cell):
        return None
    if isinstance(cell, dt.date | dt.time):
        return format_date(cell)
    match getattr(getattr(cell, "dtype", None), "kind", None):
        case "b" if cell.shape == ():
            return bool(cell)
        case "M" if cell.shape == ():
            return format_date(cell)
        case "m" if cell.shape == ():
            return dt.timedelta(seconds=cell.astype("timedelta64[s]").view(int).item())
        case "c" if cell.shape == ():
            return complex(cell)
    return str(cell) if type(cell).__name__ in ("Period", "Interval") else cell


def _is_nan(cell: Any) -> bool:
    if isinstance(cell, Decimal):
        return cell.is_nan()
    return (isinstance(cell, float) or getattr(cell, "ndim", None) == 0) and bool(cell != cell)


def _parse_values(cells: list[Any], spec: ColumnSpec, indexes: RowIndices) -> list[Any]:
    """Each cell as a rational, a `bool`, a label, or None."""
    texts = {cell for cell in cells if isinstance(cell, str)}
    has_numbers = any(not isinstance(cell, str | None) or DECIMAL_PATTERN.fullmatch(cell or "") for cell in cells)
    slash_type = classify_slash_cells(texts, has_numbers)
    has_dates = (
        spec.role not in (ColumnRole.LABELS, ColumnRole.COMPARAND) and 2 * sum(map(is_date, texts)) >= len(texts) > 0
    )
    values = []
    for index, cell in enumerate(cells):
        is_text = isinstance(cell, str)
        if has_dates and is_text and spec.role is not ColumnRole.CODES and is_date(cell):
            raise make_date_error(spec, list(indexes).index(index), cell)
        try:
            if has_dates and cell is not None and spec.role is ColumnRole.CODES:
                values.append(count_epoch_days(str(cell)))
            elif slash_type is not SlashType.FRACTIONS and is_text and SLASH_PATTERN.fullmatch(cell):
                values.append(_parse_slash_label(cell, slash_type is SlashType.AMBIGUOUS, spec))
            else:
                values.append(_parse_value(cell, spec.role is ColumnRole.NUMBERS))
        except WorkingsError as error:
            raise spec.make_cell_error(list(indexes).index(index), cell, str(error)) from None
    return values


def _parse_slash_label(text: str, is_ambiguous: bool, spec: ColumnSpec) -> Any:
    """A cell a/b that may not be a fraction. It is one only where it could be and the caller asked for numbers."""
    if is_ambiguous and spec.role in (ColumnRole.NUMBERS, ColumnRole.CODES):
        return number(text)
    if spec.role is ColumnRole.NUMBERS:
        raise WorkingsError("That is a period or a code, not a fraction. Write a decimal if it is a number.")
    if is_ambiguous and spec.role is None:
        raise WorkingsError(
            f"It could be a fraction, or a label such as a date. Write {spec.format_call('as.numeric')} "
            f"in the formula for fractions, or {spec.format_call('factor')} for labels."
        )
    return text


def _parse_value(cell: Any, must_be_number: bool) -> Any:
    if cell is None or isinstance(cell, int):
        return cell
    if isinstance(cell, float) and math.isfinite(cell):
        return fmpq(*Decimal(str(cell)).as_integer_ratio())
    if isinstance(cell, str):
        if DECIMAL_PATTERN.fullmatch(cell):
            return fmpq(*Decimal(cell).as_integer_ratio())
        if cell in _BOOLEANS or not (must_be_number or _NUMBER.fullmatch(cell) or _INFINITY.fullmatch(cell)):
            return _BOOLEANS.get(cell, cell)
    value = number(cell, "It", datum=True)
    if not value.is_Rational:
        raise WorkingsError("Write a whole number, a decimal or a fraction there.")
    return value


def _validate_no_stray_text(values: list[Any], indexes: RowIndices, spec: ColumnSpec) -> None:
    """Text is a category, unless it stands among numbers or is a formatted number."""
    text_rows = find_rows([isinstance(value, str) for value in values], indexes)
    number_rows = find_rows([value is not None and not isinstance(value, str) for value in values], indexes)
    labels = {value for value in values if isinstance(value, str)}
    first_label = values[indexes[text_rows[0]]]
    alternative = f"If the column holds labels, write {spec.format_call('factor')} in the formula."
    formatted = find_formatted_numbers(labels)
    if spec.role is not ColumnRole.COMPARAND and len(formatted) > len(labels) / 2:
        row = next(row for row in text_rows if values[indexes[row]] in formatted)
        remedy = "Write plain numbers, such as -1234.5, without units or separators."
        raise spec.make_cell_error(row, values[indexes[row]], f"{remedy} {alternative}")
    if len(number_rows) >= len(text_rows) or len(set(values) - labels - {None}) > len(labels):
        others = f", like {len(text_rows) - 1:,} more of its cells" if len(text_rows) > 1 else ""
        remedy = f"That is not a number{others}. Correct it, or write NA."
        raise spec.make_cell_error(text_rows[0], first_label, f"{remedy} {alternative}")


def _validate_distinct_levels(
    levels: list[str], labels: list[str | None], indexes: RowIndices, spec: ColumnSpec
) -> None:
    """South beside south is more likely a typo than another level."""
    levels_by_key: dict[str, str] = {}
    for level in levels:
        similar = levels_by_key.setdefault(unicodedata.normalize("NFKC", level).casefold().rstrip("."), level)
        if similar != level:
            rows = {key: find_rows([label == key for label in labels], indexes) for key in (level, similar)}
            rare, common = sorted(rows, key=lambda key: len(rows[key]))
            remedy = f"Spell them alike, or write {spec.format_call('factor')} in the formula to keep them apart."
            raise spec.make_cell_error(rows[rare][0], rare, f"It has {common!r} as well. {remedy}")
