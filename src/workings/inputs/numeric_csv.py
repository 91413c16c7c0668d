"""The fast path for a delimited file of short numbers, which parse directly to floats without losing a digit."""

from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from workings.inputs.arrays import FLOAT_DIGITS
from workings.inputs.decimal_marks import MARK_SAMPLE_ROWS, infer_decimal_mark
from workings.inputs.grids import HeaderRow

# On a smaller file the fast path saves no time.
MIN_FAST_PATH_BYTES = 2**20
_CHUNK_BYTES = 2**17


def read_numeric_csv(path: Path, header: HeaderRow, separator: str) -> pl.DataFrame | None:
    """The rows under the header as floats, or None if a cell is not a short number or a row may be truncated."""
    if path.stat().st_size < MIN_FAST_PATH_BYTES or not _has_only_short_numbers(path, header.row + 1):
        return None
    try:
        floats = pl.read_csv(
            path,
            has_header=False,
            separator=separator,
            skip_lines=header.row + 1,
            schema={str(index): pl.Float64 for index in range(len(header.names))},
            null_values="NA",
            glob=False,
        )
    except pl.exceptions.PolarsError:
        return None
    has_empty_column = any(column.null_count() == floats.height for column in floats)
    return None if floats.to_series(-1).has_nulls() or has_empty_column else floats


def scan_source_text(path: Path, header: HeaderRow, separator: str) -> pl.LazyFrame:
    """The rows under the header as text, in a file that `read_numeric_csv` has read."""
    schema = {str(index): pl.String for index in range(len(header.names))}
    return pl.scan_csv(
        path, has_header=False, separator=separator, skip_lines=header.row + 1, schema=schema, glob=False
    )


def has_unambiguous_points(texts: pl.LazyFrame) -> bool:
    """Whether the points in `texts`, if there are any, are known to be decimal points."""
    if infer_decimal_mark(texts.head(MARK_SAMPLE_ROWS).collect().iter_columns()) == ".":
        return True
    return not texts.select(pl.any_horizontal(pl.all().str.contains(".", literal=True)).any()).collect().item()


def _has_only_short_numbers(path: Path, skipped_lines: int) -> bool:
    """Whether no number has more than `FLOAT_DIGITS` consecutive digits or a three-digit exponent."""
    with path.open("rb") as file:
        start = sum(map(len, islice(file, skipped_lines)))
    content = np.asarray(np.memmap(path, mode="r"))
    for offset in range(start, len(content), _CHUNK_BYTES):
        chunk = content[offset : offset + _CHUNK_BYTES + FLOAT_DIGITS]
        is_digit = chunk - np.uint8(ord(".")) <= ord("9") - ord(".")
        runs_of_2 = is_digit[:-1] & is_digit[1:]
        runs_of_4 = runs_of_2[:-2] & runs_of_2[2:]
        runs_of_8 = runs_of_4[:-4] & runs_of_4[4:]
        exponents = (chunk[:-4] | 32 == ord("e")) & is_digit[2:-2] & runs_of_2[3:]
        if (runs_of_8[:-8] & runs_of_8[8:]).any() or exponents.any():
            return False
    return True
