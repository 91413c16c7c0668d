import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from workings import WorkingsError, rate_interval


@given(
    st.lists(st.integers(1, 99), min_size=1, max_size=15), st.sampled_from([0.5, 1, 3]), st.sampled_from([0.9, 0.95])
)
def test_bounds_are_gamma_quantiles_divided_by_sample_sum(sample, shape, level):
    expected = np.array(stats.gamma.interval(level, len(sample) * shape)) / sum(sample)
    assert tuple(map(float, rate_interval(sample, shape=shape, level=level))) == pytest.approx(expected)


def test_interval_depends_on_sample_size_and_data():
    small, large, other = (rate_interval(mean=mean, n=n) for mean, n in ((2, 10), (2, 100), (4, 10)))
    assert small.lower < large.lower < large.upper < small.upper
    assert other.value == (small.lower / 2, small.upper / 2)


def test_the_working_names_the_pivot():
    assert r"Q = 2 \lambda \sum_{i=1}^{n} X_{i} \sim \chi^2" in rate_interval([1, 2, 3]).latex()


@pytest.mark.parametrize(
    ("call", "message"), [(lambda: rate_interval([1, 0]), "above 0"), (lambda: rate_interval(mean=2), "mean= and n=")]
)
def test_invalid_arguments_raise_workings_error(call, message):
    with pytest.raises(WorkingsError, match=message):
        call()
