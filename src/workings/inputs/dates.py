"""Dates and times. Every format is converted to text first, so that one rule applies to all of them."""

import datetime as dt
import re
from fractions import Fraction

from workings.errors import WorkingsError
from workings.inputs.cells import ColumnRole, ColumnSpec

_DAY = r"(0?[1-9]|[12][0-9]|3[01])"
_MONTH = r"(0?[1-9]|1[0-2])"
_MONTH_NAME = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_YEAR = r"[12][0-9]{3}"
_TIME = r"[0-9]{1,2}:[0-5][0-9](:[0-5][0-9]([.,][0-9]+)?)?( ?[ap]\.?m\.?)?( ?(z|utc|gmt|[-+][0-9]{2}:?[0-9]{0,2}))?"
_DATE_FORMS = (
    r"-?[0-9]{4,}-(0[1-9]|1[0-2])-[0-3][0-9]",
    rf"{_YEAR}[-/.] ?{_MONTH}[-/.] ?{_DAY}\.?",
    rf"({_DAY}[-/]{_MONTH}|{_MONTH}[-/]{_DAY})[-/]({_YEAR}|[0-9]{{2}})",
    rf"({_DAY}\. ?{_MONTH}|{_MONTH}\.{_DAY})\. ?{_YEAR}",
    r"[0-3][0-9]\.[01][0-9]\.[0-9]{2}",
    rf"{_DAY}(st|nd|rd|th|\.)?[-/ ]?{_MONTH_NAME},?[-/ ]?({_YEAR}|[0-9]{{2}})",
    rf"{_MONTH_NAME}[-/ ]{_DAY}(st|nd|rd|th)?,?[-/ ]({_YEAR}|[0-9]{{2}})",
    rf"{_YEAR}[-/ ]{_MONTH_NAME}[-/ ]{_DAY}",
)
_WEEKDAY = r"(mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? "
_DATE_PATTERN = re.compile(rf"({_WEEKDAY})?({'|'.join(_DATE_FORMS)})(,?[ T]{_TIME})?|{_TIME}", re.IGNORECASE)
_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)


def is_date(text: str) -> bool:
    """Whether `text` is a calendar day, a time of day, or both."""
    return _DATE_PATTERN.fullmatch(text) is not None


def format_date(value: object) -> str:
    """A date or a time of Python, NumPy or pandas in ISO 8601, without a zero fraction and without midnight."""
    return re.sub(r"\.0+$", "", str(value).replace("T", " ")).removesuffix(" 00:00:00")


def count_epoch_days(text: str) -> Fraction:
    """The days from 1970-01-01 to a date that starts with its year. A time without a zone is taken as UTC."""
    iso_text = re.sub(
        r"^([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})", lambda match: "{}-{:0>2}-{:0>2}".format(*match.groups()), text
    )
    try:
        timestamp = dt.datetime.fromisoformat(iso_text)
    except ValueError:
        raise WorkingsError("To be counted in days, a date must be written year first, as 2021-03-14.") from None
    elapsed, unit = timestamp.replace(tzinfo=timestamp.tzinfo or dt.UTC) - _EPOCH, dt.timedelta(microseconds=1)
    return Fraction(elapsed // unit, dt.timedelta(days=1) // unit)


def make_date_error(spec: ColumnSpec, row: int, text: str) -> WorkingsError:
    remedy = (
        "Convert the column to numbers."
        if spec.role is ColumnRole.NUMBERS
        else f"Write {spec.format_call('as.numeric')} in the formula for the days since 1970-01-01, "
        f"or {spec.format_call('factor')} for one level per value."
    )
    return spec.make_cell_error(row, text, f"Dates and times are neither numbers nor labels. {remedy}")
