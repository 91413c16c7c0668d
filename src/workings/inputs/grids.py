"""Finding the table in a grid of text cells: its header, and the rows that are not blank or notes."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

import polars as pl

from workings.errors import WorkingsError
from workings.inputs.cells import normalize_text

# The number of leading rows searched for the header, and of trailing rows searched for notes.
MAX_TITLE_ROWS = 100


class HeaderRow(NamedTuple):
    """A candidate header. `rank` is (used names matched, cells with letters, negated `row`); the highest wins."""

    rank: tuple[int, int, int]
    row: int
    names: list[str]


class TableBody(NamedTuple):
    """The columns under a header, except empty ones without a name, and a function that describes a row's location."""

    names: list[str]
    cells: pl.DataFrame
    describe_row: Callable[[int], str]
    line_numbers: pl.Series


def select_header(rows: Iterable[tuple[int, Sequence[str | None]]], used_names: Collection[str]) -> HeaderRow:
    """The candidate of the highest rank among the (index, cells) pairs in `rows`."""
    headers = [HeaderRow((0, 0, -MAX_TITLE_ROWS), 0, [])]
    folded = {name.casefold() for name in used_names}
    for row, cells in rows:
        names = [normalize_text(cell or "") for cell in cells]
        match_count = len(folded & {name.casefold() for name in names})
        word_count = sum(any(map(str.isalpha, name)) for name in names)
        headers.append(
            HeaderRow(
                (match_count if sum(map(bool, names)) > 1 or len(used_names) == 1 else 0, word_count, -row), row, names
            )
        )
    return max(headers)


def validate_header(header: HeaderRow, source: str) -> None:
    if header.rank[:2] == (0, 0):
        raise WorkingsError(f"{source} has no header. Put the names of the columns in a row above the data.")


def extract_body(cells: pl.DataFrame, header: HeaderRow, unit: str, source: str) -> TableBody:
    """The data among the `cells` under the header. `unit` is "line" or "row", for error messages."""
    lines = pl.int_range(header.row + 2, header.row + 2 + cells.height, eager=True)
    if cells.select(_is_blank(pl.first()).any()).item():
        filled = ~cells.select(pl.all_horizontal(_is_blank(pl.all()))).to_series()
        cells, lines = cells.filter(filled), lines.filter(filled)
    note_count = 0
    while note_count < min(MAX_TITLE_ROWS, cells.height) and _is_note(cells.row(-1 - note_count)):
        note_count += 1
    cells = cells.head(cells.height - note_count)
    if not cells.height:
        raise WorkingsError(f"There are no rows of data under the header of {source}.")
    is_empty = [
        not name and cells.select(_is_blank(pl.nth(index)).all()).item() for index, name in enumerate(header.names)
    ]
    kept_indexes = [index for index in range(cells.width) if not is_empty[index]]
    names = [header.names[index] for index in kept_indexes]
    return TableBody(
        names,
        cells[:, kept_indexes],
        lambda row: format_row_location(row, unit, lines[int(row)], source),
        lines.head(cells.height),
    )


def format_row_location(row: int, unit: str, line: int, source: str) -> str:
    return f"data row {row + 1} ({unit} {line} of {source})"


def _is_blank(cell: pl.Expr) -> pl.Expr:
    return (cell.str.strip_chars() == "").fill_null(True)


def _is_note(row: Sequence[str | None]) -> bool:
    """Whether `row` has a single non-empty cell that is a phrase, such as a source note under a table."""
    filled = [cell.strip() for cell in row if cell and cell.strip()]
    return len(row) > 1 and len(filled) == 1 and re.search(r"^#|^\W+$|[^\W\d]:? +\S", filled[0]) is not None
