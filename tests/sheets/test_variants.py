import csv
import io
import random
import statistics
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workings import WorkingsError, random_data, random_pmf

RANDOM_PROBLEM = [
    "import random",
    "n = random.randint(1, 6)",
    'sheet.problem("=Die", f"Up to {n}.", E(Uniform(0, n)), points=2)',
]
BUILD_VARIANTS = ("build", "--format", "tex", "--variants")


@given(st.integers(), st.integers(2, 6))
def test_random_pmf_has_integer_mean_and_single_mode(seed, size):
    random.seed(seed)
    table = random_pmf(size)
    masses = sorted(table.values())
    assert (len(table), sum(masses)) == (size, 1)
    assert 0 < masses[0] <= masses[-2] < masses[-1]
    assert sum(value * mass for value, mass in table.items()).denominator == 1


@given(st.integers(), st.integers(3, 12))
def test_random_data_has_half_integer_slope_and_imperfect_fit(seed, size):
    random.seed(seed)
    x, y = random_data(size).values()
    slope, intercept = statistics.linear_regression(x, y)
    assert (len(x), sum(x) % size, sum(y) % size) == (size, 0, 0)
    assert (2 * slope, intercept) == pytest.approx((round(2 * slope), round(intercept)))
    assert 0.01 < abs(statistics.correlation(x, y)) < 1 - 1e-9
    assert min(y) > 0


@pytest.mark.parametrize(
    "draw",
    [
        lambda: random_pmf(1),
        lambda: random_pmf(5, values=range(3)),
        lambda: random_pmf(4, denominator=4),
        lambda: random_pmf(2, values=[0, 1]),
        lambda: random_data(2),
        lambda: random_data(10**6),
        lambda: random_data(3, values=[0.5, 1, 2]),
    ],
)
def test_unsatisfiable_random_arguments_are_rejected(draw):
    with pytest.raises(WorkingsError):
        draw()


def test_versions_differ_and_the_csv_has_their_answers(run_command, write_sheet, read_outputs):
    write_sheet(*RANDOM_PROBLEM)
    assert run_command(*BUILD_VARIANTS, 6).exit_code == 0
    rows = list(csv.DictReader(io.StringIO(read_outputs()["week-answers.csv"].decode("utf-8-sig"))))
    assert sorted(Fraction(row["exact"]) for row in rows) == [Fraction(n, 2) for n in range(1, 7)]
    for row in rows:
        assert (row["title"], row["points"], Fraction(row["decimal"])) == ("'=Die", "2", Fraction(row["exact"]))
        assert f"Up to {2 * Fraction(row['exact'])}.".encode() in read_outputs()[f"week-0{row['version']}-handout.tex"]


def test_version_depends_on_seed_and_not_on_variant_count(run_command, write_sheet, read_outputs):
    write_sheet(*RANDOM_PROBLEM)

    def build_handouts(*options):
        run_command(*BUILD_VARIANTS, *options)
        return [read_outputs()[f"week-0{version}-handout.tex"] for version in (1, 2, 3)]

    assert build_handouts(3) == build_handouts(5) != build_handouts(3, "--seed", 2)


def test_constant_sheet_is_built_once_with_variants(run_command, write_sheet, read_outputs):
    write_sheet(*RANDOM_PROBLEM)
    write_sheet('sheet.problem("Fixed", "Text.")', name="notes")
    assert run_command("build", "--variants", 2, "--format", "tex").exit_code == 0
    keys = {name for name in read_outputs() if "solutions" in name}
    assert keys == {"week-01-solutions.tex", "week-02-solutions.tex", "notes-solutions.tex"}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (RANDOM_PROBLEM, "does not give 7 different versions, only 6"),
        (['sheet.problem("Fixed", "Text.")'], "only 1"),
        (["import secrets", 'sheet.problem("Loose", secrets.token_hex())'], "--seed does not control"),
        ([*RANDOM_PROBLEM, "1 / (n - 3)"], "In version"),
    ],
)
def test_variant_failure_is_reported_and_writes_nothing(run_command, write_sheet, read_outputs, lines, message):
    write_sheet(*lines)
    assert message in run_command(*BUILD_VARIANTS, 7).stderr
    assert read_outputs() == {}


def test_thirty_keys_of_the_quiz_pass_the_checker(run_command, root, working_directory):
    assert run_command(*BUILD_VARIANTS, 30, root / "docs/examples/quiz.py").exit_code == 0
    keys = sorted(working_directory.glob("output/*-solutions.tex"))
    assert len({key.read_text().partition(r"\begin{questions}")[2] for key in keys}) == 30
    result = run_command("check", *keys)
    assert result.exit_code == 0, result.output
