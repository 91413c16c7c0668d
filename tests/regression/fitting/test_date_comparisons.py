"""Comparisons of a column with quoted text. Each expected fit uses an indicator that Python computes."""

import datetime as dt
import operator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workings import ols
from workings.errors import WorkingsError

RESPONSE = [3, 7, 4, 9, 12, 8]
DATES = [dt.date(2020, 1, day) for day in (1, 2, 3, 10, 2, 21)]
OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq}


def get_coefficients(fit):
    return list(fit.coef.values())


@pytest.mark.parametrize("symbol", OPERATORS)
def test_date_column_of_csv_is_compared_with_quoted_date(tmp_path, symbol):
    path = tmp_path / "days.csv"
    path.write_text("y,d\n" + "".join(f"{y},{date}\n" for y, date in zip(RESPONSE, DATES, strict=True)))
    indicator = [int(OPERATORS[symbol](date, dt.date(2020, 1, 2))) for date in DATES]
    fit = ols(f'y ~ I(d {symbol} "2020-01-02")', path)
    assert get_coefficients(fit) == get_coefficients(ols(y=RESPONSE, x=indicator))


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.dates(dt.date(1900, 1, 1), dt.date(2100, 1, 1)), min_size=6, max_size=6, unique=True))
def test_order_comparison_is_chronological_without_zero_padding(dates):
    cutoff = sorted(dates)[2]
    data = {"y": RESPONSE, "d": [f"{date.year}/{date.month}/{date.day}" for date in dates]}
    expected = ols(y=RESPONSE, x=[int(cutoff < date) for date in dates])
    assert get_coefficients(ols(f'y ~ I("{cutoff}" < d)', data)) == get_coefficients(expected)


@pytest.mark.parametrize(("symbol", "new_indicator"), [(">", 1), ("==", 0)])
def test_date_column_is_both_trend_and_comparand(symbol, new_indicator):
    days = [(date - dt.date(1970, 1, 1)).days for date in DATES]
    indicator = [int(OPERATORS[symbol](date, dt.date(2020, 1, 2))) for date in DATES]
    expected = ols(y=RESPONSE, x={"t": days, "z": indicator})
    fit = ols(f'y ~ as.numeric(d) + I(d {symbol} "2020-01-02")', {"y": RESPONSE, "d": DATES})
    assert get_coefficients(fit) == get_coefficients(expected)
    assert fit.predict(d="2020-02-01").value == expected.predict(t=days[0] + 31, z=new_indicator).value


@pytest.mark.parametrize("labels", [["1/2/2020", "1/3/2020"], ["10:30", "11:00"], ["1 kg", "2 kg"], ["3/14", "12/25"]])
@pytest.mark.parametrize("term", ['I(v == "{}")', 'I(v %in% c("{}"))'])
def test_ambiguous_cells_are_labels_in_comparison(labels, term):
    fit = ols("y ~ " + term.format(labels[1]), {"y": RESPONSE, "v": labels * 3})
    assert get_coefficients(fit) == get_coefficients(ols(y=RESPONSE, x=[0, 1] * 3))


def test_is_na_accepts_dates():
    fit = ols("y ~ is.na(d)", {"y": RESPONSE, "d": [None, None, *DATES[2:]]})
    assert get_coefficients(fit) == get_coefficients(ols(y=RESPONSE, x=[1, 1, 0, 0, 0, 0]))


@pytest.mark.parametrize(
    ("term", "values", "message"),
    [
        ('I(v > "02/01/2020")', DATES, "year first"),
        ('I(v > "2020-01-02")', ["1/2/2020", "1/3/2020"] * 3, "year first"),
        ('I(v > "2020-01-02")', [1, 2, 3] * 2, "not a date"),
        ('I(v > "a")', ["a", "b"] * 3, "cannot be compared by order"),
        ('v + I(v == "2020-01-02")', DATES, "neither numbers nor labels"),
        ('I(v == "a")', ["a", "A"] * 3, "as well"),
    ],
)
def test_invalid_comparison_is_rejected(term, values, message):
    with pytest.raises(WorkingsError, match=message):
        ols(f"y ~ {term}", {"y": RESPONSE, "v": values})
