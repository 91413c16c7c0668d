"""CSV output that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d+)?")


def format_csv(rows: Iterable[Iterable[object]]) -> str:
    """Format `rows` as CSV. A cell that a spreadsheet would evaluate as a formula is prefixed with an apostrophe."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_escape_cell(str(cell)) for cell in row] for row in rows)
    return text.getvalue()


def _escape_cell(cell: str) -> str:
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell)
    return "'" * is_formula + cell
