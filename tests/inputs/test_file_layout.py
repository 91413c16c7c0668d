"""Unnamed columns, decimal marks, hidden worksheets and legacy encodings."""

from fractions import Fraction
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

from workings import ols
from workings.errors import WorkingsError
from workings.inputs import numeric_csv
from workings.inputs.sources import open_frame

ROWS = [["y", "x"], [52, 1], [53, 2], [55, 3], [56, 4]]
COEFFICIENTS = {"Intercept": Fraction(101, 2), "x": Fraction(7, 5)}


def read_y(data):
    return list(open_frame(data, ["y", "x"]).read_columns(["y", "x"])[0]["y"].values)


def test_unnamed_column_under_dot(write_file, write_workbook):
    rows = [["", "y", "x"], [7, 52, 1], [3, 53, 2], [9, 55, 3], [4, 56, 4]]
    path = write_file("\n".join(",".join(map(str, row)) for row in rows))
    for data in path, write_workbook(data=rows), {name: cells for name, *cells in zip(*rows, strict=True)}:
        with pytest.raises(WorkingsError, match=r'Column 1 .* no name.*"\. - X"'):
            ols("y ~ .", data)
        assert ols("y ~ . - X", data).coef == ols("y ~ x", data).coef == COEFFICIENTS
        assert set(ols("y ~ . + X", data).coef) == {"Intercept", "X", "x"}


def test_empty_unnamed_columns_are_ignored(write_file):
    assert ols("y ~ .", write_file("".join(f"{y},,{x},\n" for y, x in ROWS))).coef == COEFFICIENTS


def test_generated_names_are_unique(write_file):
    assert open_frame(write_file("y,,X,\n1,2,3,4\n"), ["y"]).names == ["y", "X.1", "X", "X.2"]


@pytest.mark.parametrize("fast_path_size", [0, numeric_csv.MIN_FAST_PATH_BYTES])
@pytest.mark.parametrize(
    ("separator", "cells"),
    [
        (";", "1.200 1.350 2.100 980"),
        (";", "1.234 1.351 2.107"),
        (";", "1,200 1,350 2,100 980"),
        ("\t", "1.200 1.350 2.100 980"),
        ("|", "-1.200 -980"),
    ],
)
def test_ambiguous_mark_needs_the_option(write_file, monkeypatch, fast_path_size, separator, cells):
    monkeypatch.setattr(numeric_csv, "MIN_FAST_PATH_BYTES", fast_path_size)
    path = write_file(f"x{separator}y\n" + "".join(f"1{separator}{cell}\n" for cell in cells.split()))
    with pytest.raises(WorkingsError, match=r"line 2 .*--decimal"):
        ols("y ~ x - 1", path)
    for mark, grouping in ".,", ",.":
        expected = [Fraction(cell.replace(grouping, "").replace(mark, ".")) for cell in cells.split()]
        assert ols("y ~ x - 1", path, decimal=mark).coef["x"] == sum(expected) / len(expected)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("x,y\n1,1.200\n2,980\n", ["1.2", "980"]),
        ("x\ty\n1\t1.234\n2\t980\n", ["1.234", "980"]),
        ("x\ty\n1\t1.200\n2\t3.450\n", ["1.2", "3.45"]),
        ("x;y\n1.5;1.200\n2;980\n", ["1.2", "980"]),
        ("x;y\n1,5;1.200\n2;980\n", ["1200", "980"]),
        ("x;y\n1;1.200\n2;1.200.000\n", ["1200", "1200000"]),
        ("x;y\n1;1,250\n2;3,125\n", ["1.25", "3.125"]),
    ],
)
def test_mark_is_inferred(write_file, content, expected):
    assert read_y(write_file(content)) == list(map(Fraction, expected))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,200.5", "980"], ["1200.5", "980"]),
        (["1,200.5", 1.234], ["1200.5", "1.234"]),
        (["1.200,5", 1.234], ["1200.5", "1.234"]),
        (["2,5", 1.125], ["2.5", "1.125"]),
        (["12345678901234567891", 1], ["12345678901234567891", "1"]),
    ],
)
def test_text_numbers_in_a_workbook(write_workbook, cells, expected):
    assert read_y(write_workbook(data=[["y", "x"], *([cell, 1] for cell in cells)])) == list(map(Fraction, expected))


def test_ambiguous_text_in_a_workbook_needs_the_option(write_workbook):
    path = write_workbook(data=[["y", "x"], ["1,250", 1], [0.5, 1]])
    with pytest.raises(WorkingsError, match=r"row 3 of the sheet data.*--decimal"):
        ols("y ~ x - 1", path)
    assert [ols("y ~ x - 1", path, decimal=mark).coef["x"] for mark in ".,"] == [Fraction(2501, 4), Fraction(7, 8)]


def test_hidden_sheet_is_read_only_by_name(write_workbook):
    path = write_workbook(hidden=["old"], old=ROWS[:-1], new=ROWS)
    assert ols("y ~ x", path).coef == COEFFICIENTS
    assert ols("y ~ x", path, sheet="old").n == 3
    with pytest.raises(WorkingsError, match=r"hidden sheet \(old\)"):
        ols("y ~ x", write_workbook(hidden=["old"], old=ROWS, notes=[["About"]]))


@pytest.mark.parametrize("codepage", [1200, 1252, 1251, 932, 10000, 65001, 367])
def test_xls_text_is_unicode_in_any_codepage(write_file, codepage):
    record_header = bytes.fromhex("42000200")
    content = Path(__file__).with_name("towns.xls").read_bytes()
    original = record_header + (1200).to_bytes(2, "little")
    assert content.count(original) == 1
    path = write_file(content.replace(original, record_header + codepage.to_bytes(2, "little")), "towns.xls")
    readings, _ = open_frame(path, ["x", "Łódź"]).read_columns(["x", "Łódź"])
    assert readings["Łódź"].values.levels == ["Ávila", "Ayr", "Bath", "Ł"]
    assert readings["x"].values[3] == Fraction("1200.5")


@pytest.mark.parametrize(("suffix", "write"), [("sav", pyreadstat.write_sav), ("xpt", pyreadstat.write_xport)])
def test_spss_and_sas_files(tmp_path, suffix, write):
    write(pd.DataFrame([*ROWS[1:], [None, 9]], columns=ROWS[0]), path := tmp_path / f"a.{suffix}")
    fit = ols("y ~ .", path)
    assert (fit.coef, fit.dropped) == (COEFFICIENTS, 1)
