"""Whether a column is numbers, labels or dates, and the order of its levels."""

import datetime as dt
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workings import ols
from workings.errors import WorkingsError
from workings.inputs.collation import sort_labels
from workings.inputs.frames import parse_sample
from workings.inputs.sources import open_frame

DATES = [dt.date(2020, 1, 5), dt.date(1970, 1, 2), dt.date(2020, 1, 5)]


def read_values(data, **options):
    data = {"v": data} if isinstance(data, list | pl.Series | pd.Series | np.ndarray) else data
    return open_frame(data, ["v"]).read_columns(["v"], **options)[0]["v"].values


@pytest.mark.parametrize("make_column", [list, pl.Series])
@pytest.mark.parametrize(
    "labels",
    [
        "2018/19,2019/20,2020/21",
        "1999/00,2000/01",
        "2018/2019,2019/2020",
        "18/19,19/20,20/21",
        "09/10,10/11",
        "2018/1,2018/2",
        "2018/01,2018/11",
        "1/2018,3/2019",
        "2018-19,2019-20",
        "2018-01,2018-02",
        "2018 Q1,2019 Q1",
        "2018 Fall,2019 Fall",
        "007/3,012/5",
        "3G,4G",
        "1980s,1990s",
        "4th,5th",
        "1 Low,2 High",
        "18-24,25-34",
    ],
)
def test_periods_and_codes_are_labels(make_column, labels):
    assert read_values(make_column(labels.split(","))).levels == labels.split(",")


def test_school_years_are_fitted_as_a_category(write_file):
    path = write_file("y,season\n1,2018/19\n3,2018/19\n6,2019/20\n8,2019/20\n4,2020/21\n")
    assert ols("y ~ season", path).coef == {"Intercept": 2, "season[2019/20]": 5, "season[2020/21]": 2}


@pytest.mark.parametrize(
    "cells",
    [
        "1/2 3/4 5/8",
        "1/2 2/3 3/4",
        "1/2 2/4 3/8",
        "1/2 1 13/7",
        "7/10 10/10",
        "14/25 20/25",
        "15/16 31/32",
        "1/2000 1/500",
    ],
)
def test_fractions_are_numbers(cells):
    assert list(read_values(cells.split())) == list(map(Fraction, cells.split()))


@pytest.mark.parametrize(
    "cells", ["120/80 130/85", "3/14 7/4 12/25", "11/18 12/18 1/19", "1/15 2/15 3/15", "221/3 1034/7"]
)
def test_ambiguous_slashes_need_a_function(cells):
    with pytest.raises(WorkingsError, match=r"row 1.*as\.numeric\(v\).*factor\(v\)"):
        read_values(cells.split())
    assert list(read_values(cells.split(), codes=["v"])) == list(map(Fraction, cells.split()))
    assert set(read_values(cells.split(), labels=["v"]).levels) == set(cells.split())


@settings(max_examples=50, derandomize=True, deadline=None)
@given(
    st.lists(st.integers(1900, 2100), min_size=1), st.sampled_from(["{0}/{1}", "{0}/{2:02}", "{0}/{3}", "{3:02}/{0}"])
)
def test_years_are_never_divided(years, template):
    cells = [template.format(year, year + 1, (year + 1) % 100, year % 9 + 1) for year in years]
    assert set(read_values(cells).levels) == set(cells)
    with pytest.raises(WorkingsError, match="not a fraction"):
        parse_sample(cells, "v")


@pytest.mark.parametrize(
    "cells",
    [
        "1 kg,2 kg",
        "1kg,500g",
        "1 year,2 years",
        "3 apples,1 apple",
        "1.5 m²,12 m²",
        "5 km/h,6 km/h",
        "20°C,21°C",
        "₹5,₹6",
        "USD 5,USD 6",
        "5 €,6 €",
        "5%,6%,unknown",
        "1 1/2,2 1/4",
    ],
)
def test_quantities_are_errors(cells):
    with pytest.raises(WorkingsError, match=r"in row 1\. Write plain numbers"):
        read_values(cells.split(","))
    assert set(read_values(cells.split(","), labels=["v"]).levels) == set(cells.split(","))


def test_one_rule_for_dates_in_every_format(write_file, write_workbook, tmp_path):
    timestamps = pd.DataFrame({"v": pd.to_datetime(DATES).as_unit("ns")})
    timestamps.to_stata(stata_path := tmp_path / "a.dta", convert_dates={"v": "td"}, write_index=False)
    pyreadstat.write_sav(timestamps, spss_path := tmp_path / "a.sav")
    for data in [
        DATES,
        [dt.datetime.combine(date, dt.time()) for date in DATES],
        np.array(DATES, "M8[D]"),
        np.array(DATES, "M8[ns]"),
        timestamps,
        timestamps["v"].dt.to_period("D"),
        pl.Series(DATES),
        pl.Series(DATES).cast(pl.Datetime),
        write_file("v,w\n" + "".join(f"{date},1\n" for date in DATES)),
        write_workbook(data=[["v", "w"], *([date, 1] for date in DATES)]),
        stata_path,
        spss_path,
    ]:
        with pytest.raises(WorkingsError, match=r"row \d.*Dates and times.*as\.numeric\(v\).*factor\(v\)"):
            read_values(data)
        assert read_values(data, labels=["v"]).levels == ["1970-01-02", "2020-01-05"]
        assert list(read_values(data, codes=["v"])) == [18266, 1, 18266]  # R's as.numeric(as.Date(...))


@pytest.mark.parametrize(
    "date_format",
    [
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d-%b-%y",
        "%d%b%Y",
        "%B %d, %Y",
        "%a, %d %b %Y",
        "%m/%d/%Y %I:%M %p",
        "%H:%M",
    ],
)
def test_other_spellings_are_dates_without_a_day_count(date_format):
    cells = [date.strftime(date_format) for date in DATES]
    with pytest.raises(WorkingsError, match="Dates and times"):
        read_values(cells)
    with pytest.raises(WorkingsError, match="year first"):
        read_values(cells, codes=["v"])


def test_time_of_day_is_a_fraction_of_a_day():
    cells = ["1970-01-02T12:00:00Z", "1970-01-02 07:00+01:00", "1970/1/3"]
    assert list(read_values(cells, codes=["v"])) == [Fraction(3, 2), Fraction(5, 4), 2]


# Each list is levels(factor(...)) in R with ICU's en_US collation.
@pytest.mark.parametrize(
    "expected",
    [
        ["Ávila", "Burgos", "Zaragoza"],
        ["Lodz", "Łódź", "Lublin", "Zabrze"],
        ["Ærø", "Århus", "Odense", "Ølstykke", "Oslo"],
        ["Strasse", "Straße", "Strasser", "Strato"],
        ["a", "A", "á", "ab", "aB", "Ab", "b", "B"],
        ["cote", "coté", "côte", "côté"],
        ["_x", "<5", ">5", "10", "9", "a b", "a-b", "ab"],
        ["Ёлкино", "Ереван", "Иркутск", "Йошкар-Ола"],
    ],
)
def test_levels_are_in_dictionary_order(expected):
    assert sort_labels(reversed(expected)) == expected
    assert read_values(pl.Series(expected[::-1], dtype=pl.Categorical)).levels == expected


def test_reference_level_is_first_in_dictionary_order():
    fit = ols("y ~ city", {"y": [7, 4, 1, 3], "city": ["Zaragoza", "Burgos", "Ávila", "Ávila"]})
    assert fit.coef == {"Intercept": 2, "city[Burgos]": 2, "city[Zaragoza]": 5}


@pytest.mark.parametrize(
    "column",
    [
        *(pl.Series([1, 0, 5]).cast(dtype) for dtype in (pl.Int8, pl.UInt64, pl.Int128, pl.UInt128, pl.Float16)),
        *(np.array([1, 0, 5]).astype(dtype) for dtype in [*"bBhHiIlLefdgOSUT", ">f8", ">i4"]),
        *(pd.Series([1, 0, 5]).astype(dtype) for dtype in ("UInt64", "Float32", "string", "Sparse[int]")),
    ],
    ids=lambda column: f"{type(column).__name__} {column.dtype}",
)
def test_numeric_dtypes(column):
    assert list(read_values(column)) == [1, 0, 5]


def test_128_bit_integers_keep_every_digit():
    assert list(read_values(pl.Series([2**128 - 1, 1], dtype=pl.UInt128))) == [2**128 - 1, 1]
    assert list(read_values(pl.Series([-(2**127), 1], dtype=pl.Int128))) == [-(2**127), 1]


@pytest.mark.parametrize(
    "column",
    [
        *(np.array([1, 2]).astype(dtype) for dtype in ("D", "G", "V", "m8[s]")),
        np.array([10**9, 1], "M8[D]"),
        np.array([b"\xff"]),
        [np.timedelta64(1, "D")],
        pl.Series([10**9, 1], dtype=pl.Int32).cast(pl.Date),
        *(pl.Series([value]) for value in (dt.timedelta(1), dt.time(1), b"a", [1], {"a": 1})),
    ],
)
def test_other_dtypes_are_errors(column):
    with pytest.raises(WorkingsError, match="The column v"):
        read_values(column)
