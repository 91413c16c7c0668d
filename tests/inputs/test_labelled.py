"""Logical columns, value labels, and numbers that `factor()` takes as typed."""

from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest

from workings.inputs import numeric_csv
from workings.inputs.cells import Category, LogicalColumn
from workings.inputs.frames import MAX_LIST_PATH_ROWS
from workings.inputs.labelled import ValueLabelledColumn, find_level, get_labels, get_numbers
from workings.inputs.sources import open_frame


def read_column(data, **options):
    return open_frame(data, ["v"]).read_columns(["v"], **options)[0]["v"]


def list_labels(category):
    return [category.levels[code] for code in category.codes]


@pytest.fixture(params=["dta", "sav", "dict"])
def make_labelled_data(request, tmp_path):
    def make_data(codes, labels):
        path = tmp_path / f"data.{request.param}"
        if request.param == "dict":
            return {"v": ValueLabelledColumn(codes, labels)}
        if request.param == "dta":
            pd.DataFrame({"v": codes}).to_stata(path, value_labels={"v": labels}, write_index=False)
        else:
            pyreadstat.write_sav(pd.DataFrame({"v": codes}), path, variable_value_labels={"v": labels})
        return path

    return make_data


@pytest.mark.parametrize("repeat_count", [1, MAX_LIST_PATH_ROWS])
@pytest.mark.parametrize(
    "make_column",
    [
        list,
        pl.Series,
        pd.Series,
        lambda cells: pd.Series(cells, dtype="boolean"),
        lambda cells: [np.nan if cell is None else np.bool_(cell) for cell in cells],
        lambda cells: np.ma.array([bool(cell) for cell in cells], mask=[cell is None for cell in cells]),
        lambda cells: ["NA" if cell is None else str(cell).upper() for cell in cells],
    ],
)
@pytest.mark.parametrize("cells", [[True, False, True], [True, False, None]])
def test_booleans_are_logical(make_column, cells, repeat_count):
    values, missing = read_column({"v": make_column(cells * repeat_count)})
    assert isinstance(values.take([0, 1]), LogicalColumn)
    assert list(values.take([0, 1])) == [1, 0]
    assert len(missing) == cells.count(None) * repeat_count


def test_booleans_in_files_are_logical(write_file, write_workbook):
    rows = [["v", "w"], [True, 1], [False, 2], [None, 3]]
    for path in write_file("v,w\nTRUE,1\nFALSE,2\n,3\n"), write_workbook(data=rows):
        values, missing = read_column(path)
        assert isinstance(values, LogicalColumn)
        assert (list(values)[:2], list(missing)) == ([1, 0], [2])


@pytest.mark.parametrize(
    "column", [[1, 0], np.array([1, 0]), ["1", "0"], [True, 2], [True, 1, None] * MAX_LIST_PATH_ROWS]
)
def test_zeros_and_ones_are_not_logical(column):
    assert not isinstance(read_column({"v": column}).values, LogicalColumn)


@pytest.mark.parametrize(
    ("codes", "labels", "expected"),
    [
        ([18, 20, 19], {18: "18", 19: "19", 20: "20"}, [18, 20, 19]),
        ([1, 3, 2], {1: "18", 2: "19.5", 3: "40"}, [18, 40, Fraction(39, 2)]),
        ([18, 89, 19], {18: "18", 19: "19", 89: "89 or older"}, [18, 89, 19]),
        ([1, 2, 3, 4, 5], {1: "disagree", 5: "agree"}, [1, 2, 3, 4, 5]),
        ([1, 2, 3, 8, 9], {8: "refused", 9: "refused"}, [1, 2, 3, 8, 9]),
        ([1, 0, 1], {0: "NO", 1: "YES"}, ["YES", "NO", "YES"]),
        ([1, 2, 3], {1: "low", 2: "low", 3: "high"}, ["low", "low", "high"]),
        ([1, 2, 3, 7], {1: "c", 2: "b", 3: "a"}, ["c", "b", "a", "7"]),
    ],
)
def test_default_reading_of_value_labels(make_labelled_data, codes, labels, expected):
    values = read_column(make_labelled_data(codes, labels)).values.take(list(range(len(codes))))
    assert (list_labels(values) if isinstance(values, Category) else list(values)) == expected
    assert list(get_numbers(values)) == codes
    assert list_labels(get_labels(values)) == [labels.get(code, str(code)) for code in codes]


def test_value_labels_are_in_code_order_and_skip_missing_rows(make_labelled_data):
    values, missing = read_column(make_labelled_data([2, np.nan, 1], {0: "unused", 1: "low", 2: "high"}))
    assert (values.levels, list(missing)) == (["low", "high"], [1])


@pytest.mark.parametrize("make_column", [list, np.array, pd.Series, pl.Series])
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.10", "1.1", "NA", "1.2"], ["1.1", "1.10", "1.2"]),
        (["2/4", "1/2"], ["1/2", "2/4"]),
        (["10", "02", "2", " 9"], ["02", "2", "9", "10"]),
        (["1e3", "1000"], ["1000", "1e3"]),
        (["2019.0", "2018.0"], ["2018", "2019"]),
    ],
)
def test_factor_levels_are_as_typed(make_column, cells, expected):
    assert get_labels(read_column({"v": make_column(cells)}, labels=["v"]).values).levels == expected


@pytest.mark.parametrize("fast_path_size", [0, numeric_csv.MIN_FAST_PATH_BYTES])
def test_factor_levels_in_a_file_are_as_typed(write_file, monkeypatch, fast_path_size):
    monkeypatch.setattr(numeric_csv, "MIN_FAST_PATH_BYTES", fast_path_size)
    values = read_column(write_file("v,w\n1.10,1\nNA,2\n1.1,3\n"), labels=["v"]).values.take([0, 2])
    assert list_labels(get_labels(values)) == ["1.10", "1.1"]
    assert list(get_numbers(values)) == [Fraction(11, 10)] * 2


@pytest.mark.parametrize(("label", "expected"), [("0.5", 0), ("1.10", 2), ("1.100", None), ("a", 3), ("b", None)])
def test_find_level(label, expected):
    assert find_level(["0.50", "1.1", "1.10", "a"], label) == expected
