import json
from fractions import Fraction

import pytest
from click.testing import CliRunner

from workings.cli import main


@pytest.fixture
def run_ols(tmp_path):
    def run_ols(formula, *options, content="y,x1\n52,1\n53,2\nNA,9\n55,3\n56,4\n"):
        (tmp_path / "hours.csv").write_text(content)
        return CliRunner().invoke(main, ["ols", str(tmp_path / "hours.csv"), formula, *options])

    return run_ols


def test_json_output(run_ols):
    record = json.loads(run_ols("y ~ x1", "--json").stdout)
    assert (record["n"], record["dropped"], record["r2"]) == (4, 1, "49/50")
    assert record["coef"] == {"Intercept": "101/2", "x1": "7/5"}
    assert (record["variance"]["x1"], record["se"]["x1"]) == ("1/50", "0.14142135623730950488")
    assert Fraction(json.loads(run_ols("y ~ x1", "--json", "--robust").stdout)["variance"]["x1"]) == Fraction(9, 1250)


def test_undefined_statistics_are_null(run_ols):
    record = json.loads(run_ols("y ~ x1", "--json", content="y,x1\n1,1\n1,2\n").stdout)
    assert (record["se"], record["r2"]) == (None, None)


def test_fraction_beyond_int_string_limit_is_printed(run_ols):
    content = f"y,x1\n1,0.{'7' * 3000}\n2,3\n4,5\n"
    assert len(json.loads(run_ols("y ~ x1", "--json", content=content).stdout)["coef"]["x1"]) > 10_000
    assert run_ols("y ~ x1", "--working", content=content).exit_code == 0


def test_table_and_working_output(run_ols):
    table = run_ols("y ~ x1").stdout
    assert "0.01005" in table and "1 row with missing values was dropped" in table
    assert "= 50.5 + 1.4X" in run_ols("y ~ x1", "--working").stdout
    assert r"\boxed" in run_ols("y ~ x1", "--working=latex").stdout


def test_unknown_column_exits_with_status_2(run_ols):
    result = run_ols("y ~ x11")
    assert result.exit_code == 2 and "Did you mean x1?" in result.stderr
