"""A formula reaches both the codes and the labels of a column, and keeps levels as they were typed."""

from fractions import Fraction

import pandas as pd
import pytest

from workings import WorkingsError, logistic_regression, ols
from workings.regression.fitting.design import build_design

Y = [3, 1, 4, 1, 5, 9]
UNION_CODES = [0, 1, 1, 0, 1, 0]
AGE_CODES = [1, 2, 3, 1, 2, 3]


@pytest.fixture(scope="module")
def stata_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("stata") / "survey.dta"
    labels = {"union": {0: "NO", 1: "YES"}, "age": {1: "18", 2: "19", 3: "25"}}
    pd.DataFrame({"y": Y, "union": UNION_CODES, "age": AGE_CODES}).to_stata(
        path, write_index=False, value_labels=labels
    )
    return path


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("union", {"union[YES]": UNION_CODES}),
        ("factor(union)", {"union[YES]": UNION_CODES}),
        ("as.numeric(union)", {"as.numeric(union)": UNION_CODES}),
        ("I(2*union)", {"I(2*union)": [0, 2, 2, 0, 2, 0]}),
        ("I(union == 'YES')", {"I(union == 'YES')": UNION_CODES}),
        ("I(union == 1)", {"I(union == 1)": UNION_CODES}),
        ("age", {"age": [18, 19, 25] * 2}),
        ("as.numeric(age)", {"as.numeric(age)": AGE_CODES}),
        ("factor(age)", {"age[19]": [0, 1, 0] * 2, "age[25]": [0, 0, 1] * 2}),
    ],
)
def test_term_reads_codes_or_labels(stata_path, term, expected):
    _, *columns = build_design(f"y ~ {term}", stata_path).columns.items()
    assert {name: list(column) for name, column in columns} == expected


@pytest.mark.parametrize("term", ["union", "as.numeric(union)", "I(union == 'YES')", "I(union == 1)"])
@pytest.mark.parametrize("value", ["YES", 1])
def test_prediction_takes_a_code_or_a_label(stata_path, term, value):
    assert ols(f"y ~ {term}", stata_path).predict(union=value).value == Fraction(1 + 4 + 5, 3)


def test_prediction_refuses_a_number_whose_code_is_unknown(stata_path):
    with pytest.raises(WorkingsError, match="saw no age of '20'"):
        ols("y ~ as.numeric(age)", stata_path).predict(age=20)


@pytest.mark.parametrize("regression", [ols, logistic_regression])
def test_labelled_response_uses_its_codes(stata_path, regression):
    assert regression("union ~ y", stata_path).coef == regression("union ~ y", {"y": Y, "union": UNION_CODES}).coef


@pytest.mark.parametrize("levels", [["1/2", "2/4"], ["1.1", "1.10"], ["Ávila", "Burgos"], ["a b", "ab"]], ids=str)
def test_levels_stay_as_typed_and_in_dictionary_order(levels):
    data = {"y": Y, "g": levels[::-1] * 3}
    fit = ols("y ~ factor(g)", data)
    assert list(fit.coef) == ["Intercept", f"g[{levels[1]}]"]
    assert fit.predict(g=levels).value == [Fraction(1 + 1 + 9, 3), Fraction(3 + 4 + 5, 3)]
    assert list(ols(f"y ~ I(g == '{levels[1]}')", data).coef.values()) == list(fit.coef.values())
