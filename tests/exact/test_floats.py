"""A float converts to the decimal that `repr` prints."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workings.exact.floats import floats_to_columns

RANDOM = np.random.default_rng(0)
POWERS = 2.0 ** np.arange(-210, 210)
TENS = 10.0 ** np.arange(-25, 26)


def assert_matches_repr(values):
    [(column, missing)] = floats_to_columns([np.array(values, float)])
    finite = np.isfinite(values)
    actual = [Fraction(str(column.scale * value)) for value in column.integers.tolist()]
    assert actual == [
        Fraction(repr(float(value))) if is_finite else 0 for value, is_finite in zip(values, finite, strict=True)
    ]
    assert missing.tolist() == np.flatnonzero(~finite).tolist()


@given(st.lists(st.floats(), min_size=1, max_size=8))
def test_arbitrary_floats_match_repr(values):
    assert_matches_repr(values)


@given(st.lists(st.integers(-(10**16), 10**16), min_size=1, max_size=8), st.integers(0, 24))
def test_decimals_near_float_precision_match_repr(integers, places):
    assert_matches_repr([float(f"{integer}e-{places}") for integer in integers])


@pytest.mark.parametrize(
    "values",
    [
        RANDOM.normal(size=20_000),
        RANDOM.normal(size=5000) * 10.0 ** RANDOM.integers(-70, 70, 5000),
        RANDOM.integers(0, 2**62, 5000) / 2.0 ** RANDOM.integers(0, 70, 5000),
        RANDOM.normal(size=5000).astype(np.float32).astype(float),
        np.concatenate([POWERS, np.nextafter(POWERS, 0), np.nextafter(POWERS, np.inf)]),
        np.concatenate([TENS, np.nextafter(TENS, 0), np.nextafter(TENS, np.inf), [0, -0.0, 5e-324, 1.7e308]]),
    ],
    ids=["normal", "wide", "dyadic", "singles", "powers of two", "powers of ten"],
)
def test_full_precision_floats_match_repr(values):
    assert_matches_repr(values)


@pytest.mark.parametrize("outlier", [0.125, 1 / 3, 3e9, 1e15, 1e300, np.nan, -np.inf])
def test_outlier_outside_the_sample_matches_repr(outlier):
    values = RANDOM.normal(size=17_000).round(1)
    values[-2] = outlier
    assert_matches_repr(values)
