"""The labels of summary rows, and finding them in a column that is not yet read."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

lazy import numpy as np

from workings.inputs.aggregates import Aggregate

_TOTAL = r"(?:sub|grand)?-?totals?|totale|totaal|sum|summe|suma|somme|gesamt|insgesamt|razem|итого|всего|合计|合計"
_UNION = r"all|overall|combined|ensemble"
_MEAN = r"means?|averages?|avg|mittelwert|moyenne|promedio|m[eé]dia"
_DEVIATION = r"s\.?d|std|stdev|st(?:an)?d?(?:ard)?\.? ?dev(?:iation)?"
_OTHER = r"min|minimum|max|maximum|count|variance|range"
_AGGREGATES: frozendict[str, tuple[Aggregate, ...]] = frozendict(
    {
        f"{_TOTAL}|{_UNION}": ("sum", "mean"),
        _MEAN: ("mean",),
        "median": ("median",),
        _DEVIATION: ("standard deviation",),
    }
)
# Python and Polars both accept this syntax.
_LABEL_PATTERN = rf"(?i)\b(?:{'|'.join(_AGGREGATES)}|{_OTHER})\b"
_WEIGHTED_MEAN_PATTERN = re.compile(
    r"(?i)\W*(totale?|totaal|(ins)?gesamt|overall|sum|mean|(weighted|overall|national) (mean|average|avg))\W*"
)


@lru_cache(maxsize=4096)
def _has_summary_word(text: str) -> bool:
    return re.search(_LABEL_PATTERN, text) is not None


def get_aggregates(label: str) -> list[Aggregate]:
    """The aggregates that a row with this `label` may hold."""
    matching = (values for words, values in _AGGREGATES.items() if re.search(rf"(?i)\b(?:{words})\b", label))
    return [aggregate for values in matching for aggregate in values]


def is_conclusive(label: str, cells: Sequence[Any], is_last: bool) -> bool:
    """Whether `label` marks a summary whatever the numbers are, because it cannot be one of the names in `cells`."""
    if re.fullmatch(r"(?i)\W*(grand[- ]?totals?|totals|sub-?totals?)\W*", label):
        return True
    if not re.fullmatch(rf"(?i)\W*({_TOTAL}|{_MEAN})\W*", label):
        return False
    names = [str(cell).strip() for cell in cells if not is_blank(cell) and not _has_summary_word(str(cell))]
    if len(names) > 1 and len(set(names)) == len(names) and all(map(str.isdecimal, names)):
        return True
    is_emphasized = label.endswith(":") or (label.isupper() and not any(map(str.isupper, names)))
    is_statistic = label.lower() in ("sum", "mean", "average") and len(set(names)) > 4
    return is_last and sum(str(cell).strip() == label for cell in cells) == 1 and (is_emphasized or is_statistic)


def is_weighted_mean_label(label: str, cells: Sequence[Any]) -> bool:
    """Whether `label` occurs once in `cells`, and is one that a row of weighted means has."""
    stripped = [str(cell).strip() for cell in cells]
    # Among a few labels, All may be a treatment or an answer.
    is_union = label.lower() == "all" and len(set(stripped)) > 5
    return stripped.count(label) == 1 and (is_union or _WEIGHTED_MEAN_PATTERN.fullmatch(label) is not None)


def is_blank(cell: object) -> bool:
    return not cell.strip() if isinstance(cell, str) else cell is None or str(cell) in ("nan", "<NA>")


def find_blank_rows(cells: Sequence[Any]) -> list[int]:
    if set(map(type, cells)) == {str} and all(map(str.strip, cells)):
        return []
    return [row for row, cell in enumerate(cells) if is_blank(cell)]


def can_hold_text(column: Any) -> bool:
    if type(column).__module__.startswith("polars"):
        return column.dtype.to_python() is str
    if hasattr(column, "dtype"):
        return getattr(column, "ndim", 1) == 1 and getattr(column.dtype, "kind", "O") in "OUT"
    return type(column) in (list, tuple) and str in set(map(type, column))


def get_cells(column: Any, rows: list[int] | None = None) -> Sequence[Any]:
    """The cells of `column` in `rows`, or all of them, as Python objects."""
    if isinstance(column, list | tuple):
        return column if rows is None else [column[row] for row in rows]
    if type(column).__module__.startswith("polars"):
        return (column if rows is None else column.gather(rows)).to_list()
    cells = np.asarray(column if rows is None else getattr(column, "array", column).take(rows))
    return cells.tolist()


def find_labels(column: Any) -> dict[int, str]:
    """The summary labels in `column`, by row."""
    if type(column).__module__.startswith("polars"):
        rows = column.cast(str).str.contains(_LABEL_PATTERN).arg_true().to_list()
        return {row: label.strip() for row, label in zip(rows, get_cells(column, rows), strict=True)}
    cells = get_cells(column)
    labels = set(filter(_has_summary_word, {cell for cell in cells if isinstance(cell, str)}))
    if not labels:
        return {}
    return {row: cell.strip() for row, cell in enumerate(cells) if isinstance(cell, str) and cell in labels}
