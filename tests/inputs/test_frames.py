"""Columns in dicts, arrays and frames."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest

from workings.errors import WorkingsError
from workings.inputs.frames import MAX_LIST_PATH_ROWS, parse_sample
from workings.inputs.sources import open_frame


def parse_column(column, labels=()):
    readings, _ = open_frame({"v": column}).read_columns(["v"], labels)
    values, missing = readings["v"]
    cells = [values.levels[code] for code in values.codes] if hasattr(values, "levels") else list(values)
    return [None if row in set(missing) else cell for row, cell in enumerate(cells)]


DECIMALS = [0.1, None, -2.5, 3.0]
TEXTS = [" 0.1", "NA", "-2.5 ", "3"]


@pytest.mark.parametrize(
    "column",
    [
        DECIMALS,
        TEXTS,
        [Fraction(1, 10), ".", Decimal("-2.5"), np.int8(3)],
        [np.float32(0.1), pd.NA, "−2.5", "6/2"],
        np.array(DECIMALS, float),
        np.array(DECIMALS, np.float32),
        np.array(DECIMALS, np.float16),
        np.array(DECIMALS, float)[:, np.newaxis],
        np.array(TEXTS),
        np.ma.masked_equal([0.1, 9, -2.5, 3], 9),
        pd.Series(DECIMALS, index=[7, 5, 3, 1]),
        pd.Series(DECIMALS, dtype="Float64"),
        pd.Series(DECIMALS, dtype="Float32"),
        pd.Series(TEXTS),
        pl.Series(DECIMALS),
        pl.Series(DECIMALS, dtype=pl.Float32),
        pl.Series(TEXTS),
        pl.Series(["0.1", None, "-2.5", "3"]).cast(pl.Decimal(10, 2)),
    ],
    ids=lambda column: f"{type(column).__name__} {getattr(column, 'dtype', '')}",
)
def test_column_types_parse_to_same_values(column):
    assert parse_column(column) == [Fraction(1, 10), None, Fraction(-5, 2), 3]


@pytest.mark.parametrize(
    "cells",
    [
        [0.1, 2],
        [2**53 + 1, 0.5],
        [2**70, -1],
        [True, False],
        ["0.12345678901234567890123", "1e-3"],
        [Fraction(1, 3), 1],
    ],
)
def test_long_and_short_lists_parse_to_same_values(cells):
    assert (
        parse_column(cells * MAX_LIST_PATH_ROWS)[:2]
        == parse_column(cells)
        == [Fraction(str(+c) if c in (0, 1) else str(c)) for c in cells]
    )


def test_integers_keep_every_digit():
    big = 2**63 - 1
    assert parse_column(np.array([big, -big - 1])) == [big, -big - 1]
    assert (
        parse_column(np.array([2**64 - 1], np.uint64))
        == parse_column(pl.Series([2**64 - 1], dtype=pl.UInt64))
        == [2**64 - 1]
    )
    assert parse_column(pd.Series([big, None], dtype="Int64")) == parse_column(pl.Series([big, None])) == [big, None]


@pytest.mark.parametrize(
    "texts",
    [
        ["0.1234567890123456789", "-1.5E-7", "12", "0", "9999999999999999.5"],
        ["1.000000000000000000e+00", "-9.999999999999999999e-01", "1e5"],
        ["1e-400", "1"],
        ["1e400", "1"],
        ["1.23456789012345678e-30", "1.23456789012345678e30"],
    ],
)
def test_text_is_parsed_exactly(texts):
    assert parse_column(pl.Series(texts)) == list(map(Fraction, texts))


def test_levels_keep_a_declared_order():
    order = ["low", "high"]
    for column in (
        pd.Series(pd.Categorical(["high", None, "low"], order)),
        pl.Series(["high", None, "low"], dtype=pl.Enum(order)),
    ):
        readings, _ = open_frame({"v": column}).read_columns(["v"])
        assert readings["v"].values.levels == order and parse_column(column) == ["high", None, "low"]


@pytest.mark.parametrize("container", [list, pd.Series, pl.Series])
@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "1", "1O", "1"], "'1O' in row 3. That is not a number"),
        (["5%", "7%"], "'5%' in row 1. Write plain numbers"),
        (["1", "inf"], "'inf' in row 2"),
        (["south", "south", "South"], "'South' in row 3. It has 'south' as well"),
    ],
)
def test_invalid_cell_error_names_row(container, cells, message):
    with pytest.raises(WorkingsError, match=message):
        parse_column(container(cells))


def test_factor_argument_accepts_mixed_cells():
    assert parse_column(["1", "2", "3+", "a", "A"], labels=["v"]) == ["1", "2", "3+", "a", "A"]


@pytest.mark.parametrize(
    "data",
    [
        [{"v": 1}, {"v": 2}],
        np.array([(1,), (2,)], [("v", int)]),
        pd.DataFrame({" v ": [1, 2]}),
        pl.LazyFrame({"v": [1, 2]}),
    ],
)
def test_supported_table_types_are_read(data):
    assert list(open_frame(data).read_columns(["v"])[0]["v"].values) == [1, 2]


@pytest.mark.parametrize(
    "column",
    [
        [1, None],
        ["a", "b"],
        "12",
        {1, 2},
        [[1, 2], [3, 4]],
        np.eye(2),
        [1j],
        pd.Series(pd.date_range("2020", periods=2)),
        range(10**30),
    ],
)
def test_invalid_sample_is_rejected(column):
    with pytest.raises(WorkingsError, match="sample"):
        parse_sample(column, "The sample")


def test_column_copies_source_array():
    array = np.array([1, 2**40])
    column = parse_sample(array, "v")
    array[0] = 5
    assert column[0] == 1
