"""Exact parsing of NumPy arrays, long lists, and pandas and Polars series."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from flint import fmpq
lazy import polars as pl

from workings.errors import WorkingsError
from workings.exact.columns import RationalColumn
from workings.exact.floats import floats_to_columns
from workings.exact.limbs import LimbArray
from workings.inputs.cells import MISSING_MARKERS, Category, ColumnSpec, LogicalColumn, ParsedColumn, normalize_text
from workings.inputs.collation import sort_labels
from workings.inputs.parsing import parse_cells

# Columns of this many rows are prepared in threads, since Polars parses text without holding the GIL.
MIN_THREADED_ROWS = 100_000
# A decimal of at most this many digits survives a round trip through a double.
FLOAT_DIGITS = 15
# Longer decimals are split into two 64-bit words of this many digits.
WORD_DIGITS = 18
# A double of smaller magnitude may have lost digits to underflow.
MIN_FULL_PRECISION_FLOAT = 1e-300


def parse_arrays(columns: Sequence[Any], specs: Sequence[ColumnSpec]) -> list[ParsedColumn]:
    """Parse each of `columns`. The float columns are converted to decimals in one batch."""
    results: list[Any]
    if len(columns[0]) < MIN_THREADED_ROWS:
        results = list(map(_prepare_column, columns, specs, strict=True))
    else:
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as threads:
            results = list(threads.map(_prepare_column, columns, specs))
    float_indexes = [index for index, result in enumerate(results) if isinstance(result, np.ndarray)]
    for index, (column, rows) in zip(
        float_indexes, floats_to_columns([results[index] for index in float_indexes]), strict=True
    ):
        if len(rows) and len(infinite := rows[np.isinf(results[index][rows])]):
            raise specs[index].make_infinity_error(infinite[0], float(results[index][infinite[0]]))
        results[index] = ParsedColumn(column, rows)
    return results


def _prepare_column(column: Any, spec: ColumnSpec) -> ParsedColumn | np.ndarray:
    """The parsed column, or an array of doubles with NaN for missing values if it still needs conversion."""
    if isinstance(column, list):
        return _parse_list(column, spec)
    if type(column).__module__.startswith("polars"):
        return _parse_series(column, spec)
    if np.ma.isMaskedArray(column):
        return _parse_list(list(column), spec)
    dtype: Any = getattr(column, "dtype", None)
    if hasattr(dtype, "categories"):
        levels = [str(level).removesuffix(".0" * isinstance(level, float)) for level in dtype.categories]
        return make_ordered_category(levels, getattr(column, "array", column).codes)
    if hasattr(dtype, "numpy_dtype") and column.isna().any():  # pandas' own types, in which NA is not NaN.
        if dtype.kind != "f":
            return _parse_list(column.tolist(), spec)
        column = column.to_numpy(dtype.numpy_dtype, na_value=np.nan)
    array = np.asarray(column)
    match array.dtype.kind:
        case "b":
            return ParsedColumn(LogicalColumn(LimbArray.from_integers(array)), [])
        case "i" | "u":
            return ParsedColumn(RationalColumn(LimbArray.from_integers(array)), [])
        case "f":
            return convert_to_doubles(array) if array.itemsize <= 8 else parse_cells(array.astype(str).tolist(), spec)
        case "M":
            return parse_datetimes(array, spec)
        case "m":
            raise make_dtype_error(spec, "durations")
        case "S":
            try:
                array = np.char.decode(array, "utf-8")
            except UnicodeDecodeError:
                raise make_dtype_error(spec, "bytes that are not UTF-8") from None
    return _parse_list(array.tolist(), spec)


def parse_datetimes(array: np.ndarray, spec: ColumnSpec) -> ParsedColumn:
    distinct, indexes = np.unique(array.astype("M8[s]") if array.dtype == "M8[h]" else array, return_inverse=True)
    return parse_cells(list(distinct), spec, indexes)


def convert_to_doubles(array: np.ndarray) -> np.ndarray:
    """The doubles that have the same shortest decimals as `array`: the float32 3.1 is 3.1, not 3.0999999046325684."""
    if array.itemsize == 8:
        return array.astype(float, copy=False)
    if array.itemsize == 2 or len(array) < 20_000:
        return array.astype(str).astype(float)
    return pl.Series(array.astype(np.float32)).cast(pl.String).cast(pl.Float64).to_numpy()


def make_ordered_category(levels: list[str], codes: np.ndarray) -> ParsedColumn:
    """A category that keeps the order of `levels`. A code of -1 is missing."""
    return ParsedColumn(
        Category(list(map(normalize_text, levels)), RationalColumn(LimbArray.from_integers(codes.clip(0)))),
        np.flatnonzero(codes < 0),
    )


def make_dtype_error(spec: ColumnSpec, contents: str) -> WorkingsError:
    return WorkingsError(f"The column {spec.name} holds {contents}. Convert them to numbers or labels.")


def _parse_list(cells: list[Any], spec: ColumnSpec) -> ParsedColumn | np.ndarray:
    cell_types = set(map(type, cells))
    if cell_types == {bool}:
        return ParsedColumn(LogicalColumn(LimbArray.from_integers(np.array(cells))), [])
    if cell_types <= {int, bool, np.int64}:
        return ParsedColumn(
            RationalColumn(
                LimbArray.from_integers(np.array(cells) if cell_types == {np.int64} else list(map(int, cells)))
            ),
            [],
        )
    if cell_types <= {float, np.float64, int, type(None)} and (
        int not in cell_types or all(abs(cell) < 2**53 for cell in cells if type(cell) is int)
    ):
        return np.array(cells, float)
    if not cell_types & {str, bool} or not (cell_types <= {str, float, type(None)} or cell_types <= {bool, type(None)}):
        return parse_cells(cells, spec, np.arange(len(cells)))
    indexes_by_cell: dict[Any, int] = {}
    rows = [indexes_by_cell.setdefault(cell if cell == cell else None, len(indexes_by_cell)) for cell in cells]
    return parse_cells(list(indexes_by_cell), spec, np.array(rows))


def _parse_series(series: pl.Series, spec: ColumnSpec) -> ParsedColumn | np.ndarray:
    """The parsed column, or an array of doubles with NaN for missing values if it still needs conversion."""
    dtype = series.dtype
    if dtype.is_float():
        return convert_to_doubles(series.to_numpy())
    if dtype == pl.Boolean:
        return ParsedColumn(
            LogicalColumn(LimbArray.from_integers(series.fill_null(False).to_numpy())), _find_null_rows(series)
        )
    if dtype.is_integer() and dtype not in (pl.Int128, pl.UInt64, pl.UInt128):
        return ParsedColumn(_int64_to_column(series.cast(pl.Int64).fill_null(0)), _find_null_rows(series))
    if dtype == pl.Categorical:
        series = series.cast(pl.String).cast(dtype := pl.Enum(sort_labels(series.unique().drop_nulls())))
    if isinstance(dtype, pl.Enum):
        return make_ordered_category(
            dtype.categories.to_list(), series.to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        )
    if dtype == pl.Duration or dtype.is_nested() or dtype in (pl.Object, pl.Binary):
        raise make_dtype_error(spec, "durations" if dtype == pl.Duration else f"values of the type {dtype}")
    if dtype == pl.Date or (isinstance(dtype, pl.Datetime) and dtype.time_zone is None):
        return parse_datetimes(series.to_numpy(), spec)
    if dtype.is_temporal():
        distinct = series.unique().sort(nulls_last=True)
        indexes = series.rank("dense").fill_null(len(distinct)) - 1
        return parse_cells(distinct.to_list(), spec, indexes.to_numpy())
    return _parse_texts(series.cast(pl.String), spec)


def parse_float_columns(columns: Sequence[pl.Series]) -> dict[str, pl.Series]:
    """The text `columns` that convert to floats without losing a digit, converted and keyed by name."""
    texts = pl.DataFrame(list(filter(_is_short, columns)))
    floats = texts.cast(pl.Float64, strict=False)
    return {column.name: floats[column.name] for column in texts if _is_all_numeric(column, floats[column.name])}


def normalize_texts(texts: pl.Series) -> pl.Series:
    """`texts` stripped of surrounding whitespace, with null for each of the `MISSING_MARKERS`."""
    texts = texts.str.strip_chars()
    return texts.set(texts.is_in(MISSING_MARKERS).fill_null(False), None)


def _parse_texts(texts: pl.Series, spec: ColumnSpec) -> ParsedColumn | np.ndarray:
    floats = texts.cast(pl.Float64, strict=False)
    if not _is_all_numeric(texts, floats):
        texts = normalize_texts(texts)
        floats = texts.cast(pl.Float64, strict=False)
    if _is_all_numeric(texts, floats):
        if _is_short(texts):
            return floats.to_numpy()
        if (column := _parse_long_decimals(texts, floats.to_numpy())) is not None:
            return ParsedColumn(column, _find_null_rows(texts))
    distinct, indexes = factorize_texts(texts)
    return parse_cells(distinct, spec, indexes)


def factorize_texts(texts: pl.Series) -> tuple[list[str], np.ndarray]:
    """The distinct texts in order of appearance, with "" for null, and each row's index among them."""
    texts = texts.fill_null("")
    distinct = texts.unique(maintain_order=True)
    return distinct.to_list(), texts.cast(pl.Enum(distinct)).to_physical().to_numpy()


def _is_short(texts: pl.Series) -> bool:
    return (texts.str.len_bytes() <= FLOAT_DIGITS).all()


def _is_all_numeric(texts: pl.Series, floats: pl.Series) -> bool:
    """Whether every cell is empty or a number within the range of floats."""
    if floats.null_count() != texts.null_count() or not floats.is_finite().all():
        return False
    tiny = texts.gather(floats.is_between(-MIN_FULL_PRECISION_FLOAT, MIN_FULL_PRECISION_FLOAT).arg_true())
    return not tiny.unique().str.contains("^[^eE]*[1-9]").any()


def _parse_long_decimals(texts: pl.Series, floats: np.ndarray) -> RationalColumn | None:
    """`texts` parsed exactly through Polars' Decimal type, or None if it cannot hold them."""
    is_nonzero = np.isfinite(floats) & (floats != 0)
    exponents = np.floor(np.log10(abs(floats[is_nonzero])))
    # A number has no more digits than its text has characters. One extra digit absorbs the logarithm's error.
    decimal_count = int((texts.str.len_bytes().to_numpy()[is_nonzero] - exponents).max(initial=0))
    if decimal_count + exponents.max(initial=0) >= 2 * WORD_DIGITS:
        return None
    decimals = texts.fill_null("0").cast(pl.Decimal(38, decimal_count), strict=False)
    if decimals.has_nulls():
        return None
    integers, base = decimals.to_physical(), pl.Series([10**WORD_DIGITS], dtype=pl.Int128)
    high = integers // base
    return (_int64_to_column(high) * 10**WORD_DIGITS + _int64_to_column(integers - high * base)) * fmpq(
        1, 10**decimal_count
    )


def _int64_to_column(integers: pl.Series) -> RationalColumn:
    return RationalColumn(LimbArray.from_integers(integers.cast(pl.Int64).to_numpy()))


def _find_null_rows(series: pl.Series) -> np.ndarray:
    return series.is_null().arg_true().to_numpy()
