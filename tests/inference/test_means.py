import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from workings import WorkingsError, sqrt, t_interval, t_test, z_interval, z_test
from workings.answer import Figure, ShadedArea

samples = st.lists(st.integers(-999, 999).map(lambda x: x / 10), min_size=2, max_size=20).filter(lambda x: np.ptp(x))
alternatives = st.sampled_from(["two-sided", "greater", "less"])


def test_slope_t_test_matches_lecture():
    test = t_test("7/5", sqrt(2) / 10, 2)
    assert (test.statistic, test.p_value, test.reject) == (7 * sqrt(2), 1 - 7 * sqrt(2) / 10, True)
    assert repr(test) == "t = 7√2 ≈ 9.899,  p = 1 - 7√2/10 ≈ 0.01005:  reject H₀ at 5%"


@given(samples, st.integers(-20, 20), alternatives)
def test_a_sample_agrees_with_scipy(sample, null, alternative):
    actual, expected = (
        t_test(sample, null=null, alternative=alternative),
        stats.ttest_1samp(sample, null, alternative=alternative),
    )
    assert float(actual.statistic) == pytest.approx(expected.statistic, abs=1e-9)
    assert float(actual) == pytest.approx(expected.pvalue)


@given(samples, st.sampled_from([0.8, 0.9, 0.95, 0.99]))
def test_intervals_agree_with_scipy(sample, level):
    mean, n = np.mean(sample), len(sample)
    expected = stats.t.interval(level, n - 1, mean, stats.sem(sample))
    assert tuple(map(float, t_interval(sample, level=level))) == pytest.approx(expected)
    expected = stats.norm.interval(level, mean, 3 / n**0.5)
    assert tuple(map(float, z_interval(sample, sd=3, level=level))) == pytest.approx(expected)


def test_sample_summary_and_estimate_arguments_agree():
    assert t_test([1, 3, 5], null=1).p_value == t_test(mean=3, sd=2, n=3, null=1).p_value
    assert t_test([1, 3, 5], null=1).p_value == t_test(3, 2 / sqrt(3), 2, null=1).p_value
    assert z_test(mean=52, sd=10, n=100, null=50).decimal(4) == "0.04550"


def test_interval_contains_exactly_the_unrejected_nulls():
    interval = t_interval(mean=5.2, sd=1.1, n=25)
    assert repr(interval) == "≈ [4.746, 5.654]  (95% confidence)"
    assert [t_test(mean=5.2, sd=1.1, n=25, null=null).reject for null in (4.74, 4.75, 5.65, 5.66)] == [1, 0, 0, 1]


def test_narrow_interval_prints_distinct_bounds():
    assert repr(z_interval(1000.5, 0.01)).startswith("≈ [1000.480, 1000.520]")


@pytest.mark.parametrize(("alternative", "tails"), [("two-sided", 2), ("greater", 1), ("less", 1)])
def test_figure_shades_tails_of_the_alternative(alternative, tails):
    (figure,) = (s.statement for s in t_test(2, 1, 9, alternative=alternative).steps if type(s.statement) is Figure)
    assert sum(isinstance(mark, ShadedArea) for mark in figure.marks) == tails


def test_interval_working_ends_with_two_checks():
    working = z_interval(mean=10, sd=2, n=4).latex()
    assert "depend on the data" in working
    assert "3.920 & 1.960 & 0.9800" in working


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: t_test(1, 2), "What was given: estimate, se"),
        (lambda: t_test(mean=1, sd=2, size=5), "size"),
        (lambda: z_test([1, 2, 3]), "known sd"),
        (lambda: t_test([4, 4, 4]), "standard error is 0"),
        (lambda: t_test([4]), "at least two"),
        (lambda: t_test([1, float("nan")]), "missing"),
        (lambda: t_test(1, -1, 5), "above 0"),
        (lambda: t_test(1, 1, 10**300), "at most"),
        (lambda: z_test("1e400", 1), "too small to write"),
        (lambda: t_test("m", 1, 5), "must be a number"),
        (lambda: t_interval(1, 1, 5, level=95), "0.95 for 95%"),
    ],
)
def test_invalid_arguments_raise_workings_error(call, message):
    with pytest.raises(WorkingsError, match=message):
        call()
