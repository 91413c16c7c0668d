"""Reading CSV, TSV and other delimited text files."""

import csv
import io
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TextIO

import polars as pl

from workings.errors import WorkingsError
from workings.inputs.arrays import parse_float_columns
from workings.inputs.cells import ColumnSpec, normalize_text
from workings.inputs.decimal_marks import MARK_SAMPLE_ROWS, infer_decimal_mark, normalize_numbers
from workings.inputs.frames import SourceFrame
from workings.inputs.grids import (
    MAX_TITLE_ROWS,
    HeaderRow,
    extract_body,
    format_row_location,
    select_header,
    validate_header,
)
from workings.inputs.numeric_csv import has_unambiguous_points, read_numeric_csv, scan_source_text

SEPARATORS = ",;\t| "
# The header and the separator are detected in this many leading characters.
HEAD_CHARACTERS = 2**18
REPLACEMENT_CHARACTER = "\N{REPLACEMENT CHARACTER}"


def read_delimited(path: Path, used_names: Collection[str], decimal: str | None) -> SourceFrame:
    """The table at `path`. Invalid UTF-8 is an error only in a column name or a label that is used."""
    with _open_text(path) as file:
        head = file.read(HEAD_CHARACTERS)
    header, separator = _detect_header(head, used_names)
    if "\0" in head or (REPLACEMENT_CHARACTER in "".join(header.names) and not set(used_names) <= set(header.names)):
        raise _make_encoding_error(path)
    validate_header(header, path.name)
    numbers = read_numeric_csv(path, header, separator) if decimal != "," and _is_regular(head, separator) else None
    if numbers is not None:
        source = scan_source_text(path, header, separator)
        if decimal or separator == "," or has_unambiguous_points(source):
            return SourceFrame(
                header.names,
                numbers.to_series,
                lambda describe_row: format_row_location(
                    describe_row, "line", header.row + 2 + describe_row, path.name
                ),
                get_source_text=lambda index: source.select(pl.nth(index)).collect().to_series(),
            )
    names, cells, describe_row, _ = extract_body(
        _read_cells(path, head, header, separator, used_names), header, "line", path.name
    )
    mark = decimal or infer_decimal_mark(cells.head(MARK_SAMPLE_ROWS).iter_columns())
    used_columns = [
        column for name, column in zip(names, cells, strict=True) if name in used_names or "." in used_names
    ]
    floats = parse_float_columns(used_columns) if mark == "." or (mark is None and separator == ",") else {}

    def get_text(index: int) -> pl.Series:
        texts = cells.to_series(index)
        if texts.str.contains(REPLACEMENT_CHARACTER, literal=True).any():
            raise _make_encoding_error(path)
        return normalize_numbers(texts, mark, separator, ColumnSpec(frame.names[index], describe_row))

    def get_column(index: int) -> pl.Series:
        return floats[key] if (key := cells.columns[index]) in floats else get_text(index)

    frame = SourceFrame(names, get_column, describe_row, get_source_text=get_text, get_raw_column=cells.to_series)
    return frame


def _open_text(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", errors="replace", newline="")


def _make_encoding_error(path: Path) -> WorkingsError:
    return WorkingsError(f'{path.name} is not text in UTF-8. Save it as "CSV UTF-8", or as an .xlsx workbook.')


def _detect_header(head: str, used_names: Collection[str]) -> tuple[HeaderRow, str]:
    """The header and its separator. A space is chosen only if it matches more `used_names` than any other."""
    lines = list(islice(io.StringIO(head, newline=""), MAX_TITLE_ROWS))
    headers = {separator: select_header(_parse_head_rows(lines, separator), used_names) for separator in SEPARATORS}
    if headers[" "].rank[0] <= max(header.rank[0] for separator, header in headers.items() if separator != " "):
        del headers[" "]
    separator = max(headers, key=lambda separator: headers[separator].rank)
    return headers[separator], separator


def _parse_head_rows(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    try:
        yield from _parse_rows(lines, separator)
    except csv.Error:
        return


def _parse_rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with the zero-based index of its last line."""
    lines = (line.strip(" ") for line in lines) if separator == " " else lines
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return ((reader.line_num - 1, row) for row in reader)


def _is_regular(head: str, separator: str) -> bool:
    """Whether Polars can parse the file: no runs of spaces, no space before a quote, no lone carriage return."""
    return separator != " " and f'{separator} "' not in head and "\r" not in head.replace("\r\n", "")[:-1]


def _read_cells(path: Path, head: str, header: HeaderRow, separator: str, used_names: Collection[str]) -> pl.DataFrame:
    """The rows under the header, as text. Polars is fast, but needs a regular file and reports no line."""
    named_indexes = [index for index, name in enumerate(header.names) if name]
    last_used = max(
        (index for index in named_indexes if header.names[index] in used_names or "." in used_names), default=0
    )
    # A row that stops before the last column in use is dropped as missing. One that stops later may be shifted.
    ambiguous_widths = range(max(2, last_used + 1), max(named_indexes, default=0) + 1)
    if _is_regular(head, separator):
        try:
            cells = pl.read_csv(
                path,
                has_header=False,
                separator=separator,
                skip_lines=header.row,
                infer_schema=False,
                encoding="utf8-lossy",
                glob=False,
            )
            is_header = [normalize_text(cell or "") for cell in cells.row(0)] == header.names
            if is_header and not (ambiguous_widths and cells.to_series(ambiguous_widths[-1]).has_nulls()):
                return cells.slice(1)
        except pl.exceptions.PolarsError:
            pass
    with _open_text(path) as file:
        rows = list(_pad_rows(islice(file, header.row + 1, None), header, separator, ambiguous_widths, path.name))
    return pl.DataFrame(rows, {str(index): pl.String for index in range(len(header.names))}, orient="row")


def _pad_rows(
    lines: Iterable[str], header: HeaderRow, separator: str, ambiguous_widths: range, source: str
) -> Iterator[list[str]]:
    width, line = len(header.names), header.row + 1
    try:
        for last_line, row in _parse_rows(lines, separator):
            if any(map(str.strip, row[width:])) or (len(row) in ambiguous_widths and sum(map(bool, row)) > 1):
                raise WorkingsError(
                    f"Line {line + 1} of {source} has {len(row)} cells, but the header has {width}. Put a value that "
                    f"holds a {separator!r} in quotes, and give each column a name and each row all its cells."
                )
            if row and header.row + 1 + last_line > line and row[-1].endswith(("\n", "\r")):
                raise csv.Error
            line = header.row + last_line + 2
            yield row[:width] + [""] * (width - len(row))
    except csv.Error:
        raise WorkingsError(f"A quotation mark in line {line + 1} of {source} is never closed. Close it.") from None
