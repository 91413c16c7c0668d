"""The continuity correction is half the step of the variable's lattice."""

import math
import operator

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from workings import (
    Bernoulli,
    Binomial,
    Discrete,
    Exponential,
    Joint,
    WorkingsError,
    check,
    iid_sum,
    normal_approximation,
    sample_mean,
    symbols,
)

STEP = Discrete([-1, 1])


def approximate_probability(event):
    return float(normal_approximation(event, correction=True))


def test_random_walk_has_step_two():
    answer = normal_approximation(iid_sum(STEP, 100) == 0, correction=True)
    assert float(answer) == pytest.approx(stats.norm.cdf(0.1) - stats.norm.cdf(-0.1))
    assert "2$ apart" in answer.latex()
    assert check(answer.latex()).status == 0


def test_lattice_offset_follows_the_number_of_terms():
    assert approximate_probability(iid_sum(STEP, 101) >= 0) == 0.5
    assert approximate_probability(iid_sum(STEP, 100) == 1) == 0
    assert approximate_probability(iid_sum(STEP, 100) != 1) == 1


def test_means_and_affine_maps_agree_with_the_count():
    count, expected = Binomial(100, 0.5), pytest.approx(stats.norm.sf(0.9))
    assert approximate_probability(sample_mean(Bernoulli(0.5), 100) >= 0.55) == expected
    assert approximate_probability((1 - 3 * count).named("D") <= -164) == expected
    assert approximate_probability(count / 100 > 0.54) == expected
    assert approximate_probability(abs(count - 50) >= 5) / 2 == expected


def test_lattice_ignores_impossible_values_and_follows_dependence():
    expected = pytest.approx(stats.norm.cdf(0.1) - stats.norm.cdf(-0.1))
    assert approximate_probability(iid_sum(Discrete({-1: 0.5, 0: 0, 1: 0.5}), 100) == 0) == expected
    X, Y = Joint({(0, 0): 0.5, (1, 1): 0.5})
    assert approximate_probability(iid_sum(X + Y, 100) == 100) == expected


@pytest.mark.parametrize(
    "declare",
    [
        lambda: iid_sum(Exponential(rate=1), 10),
        lambda: iid_sum(Discrete([0, 1, r"\sqrt{2}"]), 10),
        lambda: iid_sum(STEP, symbols("n")),
    ],
)
def test_variable_without_a_numeric_lattice_is_refused(declare):
    with pytest.raises(WorkingsError, match="evenly spaced"):
        approximate_probability(declare() >= 3)


@given(
    st.integers(-3, 3),
    st.integers(1, 4),
    st.integers(20, 23),
    st.integers(-6, 6),
    st.sampled_from(["lt", "le", "gt", "ge", "eq", "ne"]),
)
def test_correction_sums_the_normal_cells_of_the_lattice(low, step, size, distance, relation):
    holds, mean = getattr(operator, relation), size * (low + step / 2)
    threshold, normal = round(mean) + distance, stats.norm(mean, step * math.sqrt(size) / 2)
    values = [size * low + k * step for k in range(-40, 70)]
    expected = sum(normal.cdf(x + step / 2) - normal.cdf(x - step / 2) for x in values if holds(x, threshold))
    assert approximate_probability(holds(iid_sum(Discrete([low, low + step]), size), threshold)) == pytest.approx(
        expected
    )
