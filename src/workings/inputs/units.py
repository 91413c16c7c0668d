"""Numbers that are written with a unit, a currency or separators, and so are neither plain numbers nor labels."""

import re
from collections.abc import Collection

_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺₪₦฿¢]|USD|EUR|GBP|JPY|CHF|INR|CAD|AUD|CNY|SEK|NOK|DKK|PLN|Rs\.?|kr\.?|zł"
_DIGITS = r"[.,]?\d[\d.,'’\s]*"
_FORMATTED_NUMBER = re.compile(rf"[-+−(]?\s?({_CURRENCY})?\s?[-−]?{_DIGITS}([%‰]|{_CURRENCY})?\)?-?")
_MIXED_NUMBER = re.compile(r"[-+−]?(\d+ \d+/\d+|\d* ?[½⅓⅔¼¾⅛⅜⅝⅞])")
_QUANTITY = re.compile(
    rf"[-+−]?({_CURRENCY})?{_DIGITS}([eE][-+]?\d+\s?)?"
    r"(?P<unit>(?:[^\W\d_]|[°%\"′″])[\w/^.°·]*(?: [^\W\d_]+\.?)?)"
)
# Without a space, a single letter is often part of a code (3G, 1980s, 2a), so few are here.
_UNIT = re.compile(
    r"([kmµμn]?g|[kcmµμn]?m|[mdcµμ]?[lL]|Kg|KG|lbs?|oz|ft|in|mi|yd|ha|cc|[mn]s|secs?|mins?|h|hrs?|yrs?|years?|days?"
    r"|weeks?|months?|hours?|minutes?|seconds?|mph|kph|mpg|rpm|bpm|ppm|hp|[kMG]?(Wh?|Hz)|[kKMGT]B|kcal|kJ|k?Pa|psi|mmHg|m?mol|°[CF]?|[kKM]|bn|[\"′″])"
    r"\^?[23²³]?(/\w+)?\.?"
)


def find_formatted_numbers(labels: Collection[str]) -> set[str]:
    """The `labels` that are numbers with separators, a currency, a known unit, or one word that they all share."""
    matches = [match for label in labels if (match := _QUANTITY.fullmatch(label))]
    spaced_units = {match.string: match["unit"].lower().removesuffix("s") for match in matches if _has_word(match)}
    has_shared_unit = len(spaced_units) > 1 and len(set(spaced_units.values())) == 1
    return {
        *filter(_FORMATTED_NUMBER.fullmatch, labels),
        *filter(_MIXED_NUMBER.fullmatch, labels),
        *(match.string for match in matches if _UNIT.fullmatch(match["unit"])),
        *(spaced_units if has_shared_unit else ()),
    }


def _has_word(match: re.Match[str]) -> bool:
    """Whether a space and a word follow the number, and they are not a period (2018 Fall) or a range (5 or more)."""
    is_label = re.search(r"^(19|20)\d\d (Q\d|H\d|S\d|[A-Z][a-z]+)$| (or|and) ", match.string)
    return match.string[match.start("unit") - 1].isspace() and not is_label
