"""Whether the cells of a column that have the form a/b are fractions, or labels such as 2018/19."""

import math
import re
from collections.abc import Collection
from enum import Enum, auto

SLASH_PATTERN = re.compile(r"([0-9]{1,4000})/([0-9]{1,4000})")

_YEARS = range(1500, 2200)
_CONVENTIONAL_DENOMINATORS = frozenset({2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 32, 50, 64, 100})
# About 6 in 10 dates or codes are in lowest terms, so this many are unlikely to be all in lowest terms.
_CONCLUSIVE_REDUCED_COUNT = 8


class SlashType(Enum):
    FRACTIONS = auto()
    LABELS = auto()
    AMBIGUOUS = auto()


def classify_slash_cells(texts: Collection[str], has_numbers: bool) -> SlashType:
    """The type of the distinct `texts` that match `SLASH_PATTERN`, in a column that `has_numbers` in other cells."""
    text_pairs = [match.groups() for text in texts if (match := SLASH_PATTERN.fullmatch(text))]
    pairs = [(int(left), int(right)) for left, right in text_pairs]
    if not pairs:
        return SlashType.FRACTIONS
    if any(re.match("0[0-9]", left) or right.startswith("0") for left, right in text_pairs) or _are_periods(pairs):
        return SlashType.LABELS
    if has_numbers:
        return SlashType.FRACTIONS
    denominators = {right for _, right in pairs}
    is_conventional = denominators <= _CONVENTIONAL_DENOMINATORS
    could_be_dates = all(0 < min(pair) <= 12 and max(pair) < 100 for pair in pairs)
    if not all(math.gcd(left, right) == 1 and right > 1 for left, right in pairs):
        # Scores (14/20) are not in lowest terms, but neither are dates (14/2) or pairs of measurements (120/80).
        is_fraction = all(left <= right for left, right in pairs) and (is_conventional or not could_be_dates)
    elif len(pairs) == 1 or len(pairs) >= _CONCLUSIVE_REDUCED_COUNT:
        is_fraction = True
    elif could_be_dates:
        is_fraction = is_conventional or max(map(max, pairs)) <= 12
    else:
        is_fraction = len(denominators) == 1 or all(left < max(right, 100) for left, right in pairs)
    return SlashType.FRACTIONS if is_fraction else SlashType.AMBIGUOUS


def _are_periods(pairs: list[tuple[int, int]]) -> bool:
    """Whether `pairs` are school years (2018/19, 18/19), or years with a month or a serial number (2018/3, 3/2018)."""
    if any(left in _YEARS and right in (left + 1, (left + 1) % 100) for left, right in pairs):
        return True
    if len(pairs) > 1 and all(10 <= left < 100 and right == left + 1 for left, right in pairs):
        return not all(right in _CONVENTIONAL_DENOMINATORS for _, right in pairs)
    # A common round denominator, as in 3/2000, is no evidence of a year.
    has_year_last = all(right in _YEARS for _, right in pairs) and any(right % 100 for _, right in pairs)
    return has_year_last or all(left in _YEARS for left, _ in pairs)
