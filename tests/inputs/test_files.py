"""Files as people save them give the clean file's result, or a message that names the cause."""

import re
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from workings.errors import LimitError, WorkingsError
from workings.inputs import numeric_csv, sources
from workings.regression.fitting import ols

FORMULA = "pay ~ `years worked` + town"
CLEAN = "pay,years worked,town\n1250.5,1.5,Ayr\n980,2,Bath\n2300.25,4.25,Ayr\n1999.99,3,Bath\n3100,7,Ayr\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
COLUMNS = {
    "pay": [1250.5, 980, 2300.25, 1999.99, 3100],
    "years worked": [1.5, 2, 4.25, 3, 7],
    "town": ["Ayr", "Bath", "Ayr", "Bath", "Ayr"],
}
EXPECTED = ols(FORMULA, COLUMNS).coef


IRREGULAR_FILES = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": SEMICOLONS,
    "byte-order mark and Windows lines": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Macintosh lines": CLEAN.replace("\n", "\r"),
    "titles": 'Survey of "pay", 2020\npay\n\n' + CLEAN,
    "a title and semicolons": "\ufeffPay, by town;;\n;;\n" + SEMICOLONS,
    "blank rows": "\n" + CLEAN.replace("Bath\n", "Bath\n\n,,\n  \n"),
    "stray spaces": CLEAN.replace(",", " ,\u00a0").replace("\n", " \n"),
    "quotes after spaces": "\n".join(", ".join(f'"{c}"' for c in line.split(",")) for line in CLEAN.splitlines()),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": CLEAN.replace("Ayr", "Ayr,,"),
    "another encoding where it is not used": ("Données\n" + CLEAN.replace("\n", ",é\n")).encode("cp1252"),
    "a note": CLEAN + "\nSource: a survey\n",
    "thousands": re.sub(r"(?m)^(\d)(\d{3}[^,]*)", r'"\1,\2"', CLEAN),
    "thousands with points": re.sub(r"(?m)^(\d)(\d{3})", r"\1.\2", SEMICOLONS),
    "aligned with spaces": CLEAN.replace("years worked", '"years worked"').replace(",", "   "),
}


@pytest.mark.parametrize("content", IRREGULAR_FILES.values(), ids=IRREGULAR_FILES)
def test_irregular_file_gives_same_fit_as_regular_file(write_file, content):
    fit = ols(FORMULA, write_file(content))
    assert (fit.coef, fit.dropped) == (EXPECTED, 0)


def test_missing_values_are_dropped_and_counted(write_file):
    fit = ols(FORMULA, str(write_file(CLEAN + ",1,Ayr\n5,NA,Cork\n.,2,Bath\n7,3,\n")))
    assert (fit.coef, fit.n, fit.dropped) == (EXPECTED, 5, 4)
    assert "4 rows with missing values were dropped" in repr(fit)
    assert ols("pay ~ `years worked`", write_file(CLEAN + "7,3,\n")).n == 6


def test_long_decimals_are_parsed_exactly(write_file):
    digits = "0.1000000000000000000000001"
    assert ols("y ~ x - 1", write_file(f"y,x\n{digits},1\n")).coef["x"] == Fraction(digits)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\n" + CLEAN.replace("980", "98O"), r"'98O' in data row 2 \(line 5 of"),
        (CLEAN.replace("4.25", "4,25"), "Line 4 .* 4 cells"),
        (CLEAN.replace("\n", ",1\n").replace("980,", ""), "Line 3 .* 3 cells"),
        (CLEAN.replace("Bath", '"Bath', 1), "quotation mark in line 3"),
        (SEMICOLONS.replace("4,25", "4.25"), r"'4.25' in data row 3.*decimal comma"),
        (SEMICOLONS.replace("4,25", "4.250"), r"'4.250' in data row 3.*decimal comma"),
        (CLEAN + "9630.74,17.75,Total\n", "line 7.*'Total'"),
        (CLEAN.replace("pay", "Pay"), r"Did you mean Pay\?"),
        (CLEAN.replace("town", "town,pay"), "2 columns named pay"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.replace("Ayr", "Düren").encode("cp1252"), "UTF-8"),
        (CLEAN.splitlines()[0], "no rows of data"),
        ("1,2\n3,4\n", "no header"),
        ("", "no header"),
    ],
)
def test_invalid_file_error_names_cause(write_file, content, message):
    with pytest.raises(WorkingsError, match=message):
        ols(FORMULA, write_file(content))


def test_ambiguous_comma_requires_decimal_option(write_file):
    path = write_file("y\tx\n1,250\t1\n")
    with pytest.raises(WorkingsError, match="decimal comma or separate thousands"):
        ols("y ~ x - 1", path)
    assert [ols("y ~ x - 1", path, decimal=mark).coef["x"] for mark in ".,"] == [1250, Fraction(5, 4)]


@pytest.mark.parametrize(
    "row",
    ["3,4", " 3 ,+4e0", "NA,4", "3,", "", "3", "3,4,5", "3x,4", "1..5,4", "inf,4", "Total,4", '"3,5",4', "0x10,4",
     "1e-400,4", "1E+400,4", "0.1234567890123456789,4", "9007199254740993,4", "12345678.12345678,4"],
)  # fmt: skip
@pytest.mark.parametrize("row_index", [1, 3])
def test_float_fast_path_matches_text_path(write_file, monkeypatch, row, row_index):
    lines = ["y,x", "1.5,1", "2,2.25"]
    path = write_file("\n".join(["A title", *lines[:row_index], row, *lines[row_index:]]))

    def fit_file():
        try:
            fit = ols("y ~ x", path)
        except WorkingsError as error:
            return re.findall(r"[Ll]ine \d", str(error))
        return fit.coef, fit.dropped

    by_text = fit_file()
    monkeypatch.setattr(numeric_csv, "MIN_FAST_PATH_BYTES", 0)
    assert fit_file() == by_text != []


def test_invalid_cell_at_end_of_long_file_is_located(write_file):
    rows = "".join(f"{j % 7}.5,{j}\n" for j in range(120_000))
    assert ols("y ~ x", write_file(f"y,x\n{rows}NA,1\n")).n == 120_000
    with pytest.raises(WorkingsError, match="line 120002"):
        ols("y ~ x", write_file(f"y,x\n{rows}1..5,1\n"))


@pytest.mark.parametrize("name", ["a.xlsx", "a.xls", "a.dta", "a.sav", "a.por", "a.sas7bdat", "a.xpt", "a.csv"])
def test_corrupt_file_is_rejected(write_file, name):
    with pytest.raises(WorkingsError, match=name):
        ols(FORMULA, write_file(bytes(range(256)), name))


def test_missing_or_oversized_file_is_rejected(write_file, tmp_path, monkeypatch):
    for path in tmp_path, tmp_path / "absent.csv", "x" * 5000:
        with pytest.raises(WorkingsError):
            ols(FORMULA, path)
    monkeypatch.setattr(sources, "MAX_DATA_FILE_BYTES", 10)
    with pytest.raises(LimitError):
        ols(FORMULA, write_file(CLEAN))


def test_worksheet_is_selected_by_columns_or_name(write_workbook):
    rows = [["Pay"], [], list(COLUMNS), *zip(*COLUMNS.values(), strict=True), [], [".", 1, "Ayr"]]
    fit = ols(FORMULA, write_workbook(notes=[["About the pay"]], survey=rows))
    assert (fit.coef, fit.dropped) == (EXPECTED, 1)
    path = write_workbook(one=rows, two=[*rows, ["1O", 1, "Ayr"]])
    assert ols(FORMULA, path, sheet="one").coef == EXPECTED
    for sheet, message in (None, "Choose one"), ("two", r"row 12 of the sheet two"), ("tw", "Did you mean two"):
        with pytest.raises(WorkingsError, match=message):
            ols(FORMULA, path, sheet=sheet)


@pytest.mark.parametrize("value", [0.123456789012345, 1.5e-12, -2.5e-13, 1e20, "0.12345678901234567891"])
def test_workbook_numbers_are_parsed_exactly(write_workbook, value):
    assert ols("y ~ x - 1", write_workbook(s=[["y", "x"], [value, 1]])).coef["x"] == Fraction(str(value))


def test_stata_file_gives_same_fit_as_dict(tmp_path):
    data = (
        pd.DataFrame(COLUMNS).rename(columns={"years worked": "years"}).astype({"pay": np.float32, "town": "category"})
    )
    data["size"] = [1, 2, 2, 9, 4]
    data.loc[5] = [np.nan, 1, "Ayr", 1]
    data.astype({"pay": np.float32, "town": "category"}).to_stata(
        path := tmp_path / "a.dta", value_labels={"size": {9: "9 or more"}}
    )
    fit = ols("pay ~ years + town", path)
    assert (list(fit.coef.values()), fit.dropped) == (list(EXPECTED.values()), 1)
    assert list(ols("pay ~ size", path).coef) == ["Intercept", "size"]
