import pytest
from scipy import stats

from workings import (
    Bernoulli,
    Binomial,
    Discrete,
    Exponential,
    StudentT,
    WorkingsError,
    central_limit,
    iid_sum,
    normal_approximation,
    sample_mean,
    symbols,
)
from workings.syntax import Name


def test_only_the_approximation_depends_on_n():
    p = symbols("p")
    answer = central_limit(Bernoulli(p))
    *_, limit, approximation = (step.statement for step in answer.steps)
    assert answer.value == (0, p * (1 - p))
    assert Name("n") not in limit.statement.last.walk_tree()
    assert Name("n") in approximation.last.walk_tree()


def test_approximation_includes_exact_probability():
    answer = normal_approximation(sample_mean(Exponential(rate=2), 50) > 0.6)
    assert float(answer) == pytest.approx(stats.norm.sf(0.6, 0.5, 0.5 / 50**0.5))
    assert float(answer.exact) == pytest.approx(stats.gamma.sf(0.6, 50, scale=1 / 100))
    assert "0.07865" in answer.latex()
    assert "0.08441" in answer.latex()


@pytest.mark.parametrize(
    ("event", "lower", "upper"),
    [
        (lambda b: b >= 55, 54.5, 999),
        (lambda b: b > 55, 55.5, 999),
        (lambda b: b < 44.2, -999, 44.5),
        (lambda b: b == 50, 49.5, 50.5),
        (lambda b: b.between(45, 55), 44.5, 55.5),
    ],
)
def test_continuity_correction_shifts_bounds_by_half(event, lower, upper):
    expected = stats.norm.cdf(upper, 50, 5) - stats.norm.cdf(lower, 50, 5)
    assert float(normal_approximation(event(Binomial(100, 0.5)), correction=True)) == pytest.approx(expected)


def test_the_approximate_distribution_of_a_sum():
    assert normal_approximation(iid_sum(Discrete([1, 2, 3, 4, 5, 6]), 12)).value == (42, 35)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: central_limit(StudentT(2)), "does not exist"),
        (lambda: normal_approximation(Exponential(rate=1) > 1), "sum of many terms"),
        (lambda: normal_approximation(Binomial(9, 0.5) == 4), "correction=True"),
        (lambda: normal_approximation(iid_sum(Exponential(rate=1), 9) > 4, correction=True), "needs a count"),
    ],
)
def test_invalid_arguments_raise_workings_error(call, message):
    with pytest.raises(WorkingsError, match=message):
        call()
