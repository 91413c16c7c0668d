"""Detection of decimal marks and thousands separators in text cells. An ambiguous number is an error."""

from collections.abc import Iterable

import polars as pl

from workings.inputs.arrays import normalize_texts
from workings.inputs.cells import ColumnSpec

# The decimal mark of a file is inferred from this many first rows.
MARK_SAMPLE_ROWS = 1000

_THOUSANDS_SEPARATORS = frozendict({".": ",", ",": "."})
_MARK_NAMES = frozendict({".": "point", ",": "comma"})


def infer_decimal_mark(columns: Iterable[pl.Series]) -> str | None:
    """The decimal mark under which more cells parse as numbers, or None for a tie."""
    cells = pl.concat([column.rename("") for column in columns]).str.strip_chars()
    points, commas = (_is_number(cells, mark) for mark in ".,")
    point_surplus = int(points.sum()) - int(commas.sum())
    return None if point_surplus == 0 else "." if point_surplus > 0 else ","


def normalize_numbers(texts: pl.Series, mark: str | None, separator: str | None, spec: ColumnSpec) -> pl.Series:
    """The column with its numbers written as 1234.5. `mark` is None if the file's first rows do not show it."""
    if mark != "," and not texts.str.contains("," if mark or separator == "," else "[.,]").any():
        return texts
    cells = normalize_texts(texts)
    mark = mark or infer_decimal_mark([cells])
    numbers = _is_number(cells, mark or ".")
    if numbers.sum() < (~numbers).sum():
        return texts
    if mark is None:
        mark = "," if separator == ";" else "."
        _validate_default_mark(cells, mark, separator, spec)
        numbers = _is_number(cells, mark)
    grouped = cells.str.contains(_THOUSANDS_SEPARATORS[mark], literal=True)
    if grouped.any():
        is_conflicting = grouped & _is_number(cells, _THOUSANDS_SEPARATORS[mark])
        decimals = cells.str.contains(mark, literal=True)
        if (grouped & numbers & ~is_conflicting).any() or not decimals.any():
            is_conflicting &= ~numbers
        _validate_cells(
            cells, is_conflicting, spec, f"Other numbers in the file have a decimal {_MARK_NAMES[mark]}. Correct it."
        )
    plain = cells.str.replace_all(_THOUSANDS_SEPARATORS[mark], "", literal=True).str.replace(mark, ".", literal=True)
    return plain.zip_with(numbers.fill_null(False), cells)


def _validate_default_mark(cells: pl.Series, default_mark: str, separator: str | None, spec: ColumnSpec) -> None:
    """Where no cell shows the decimal mark, 1,250 and 1.250 have two readings.

    `default_mark` is the usual one for the `separator`. It is not assumed beside a number such as 980, which in a
    column of three decimal places would be 980.000.
    """
    is_ambiguous = {mark: cells.str.contains(rf"^[-+−]?[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}$") for mark in ".,"}
    has_padded_decimals = (is_ambiguous[default_mark] & cells.str.ends_with("0")).any()
    is_default_ambiguous = (
        separator != "," and has_padded_decimals and cells.str.contains("^[-+−]?[1-9][0-9]{1,2}$").any()
    )
    for mark in ".,":
        if mark != default_mark or is_default_ambiguous:
            _validate_cells(
                cells, is_ambiguous[mark], spec, f"It could have a decimal {_MARK_NAMES[mark]} or separate thousands."
            )


def _is_number(cells: pl.Series, mark: str) -> pl.Series:
    integer_pattern = f"[0-9]*|[1-9][0-9]{{0,2}}([{_THOUSANDS_SEPARATORS[mark]}][0-9]{{3}})+"
    return cells.str.contains(f"^[-+−]?({integer_pattern})([{mark}][0-9]*)?([eE][-+]?[0-9]+)?$")


def _validate_cells(cells: pl.Series, is_invalid: pl.Series, spec: ColumnSpec, cause: str) -> None:
    for row in is_invalid.arg_true().head(1):
        raise spec.make_cell_error(
            row, cells[row], f'{cause} To name the decimal mark, pass decimal="." or "," (--decimal).'
        )
