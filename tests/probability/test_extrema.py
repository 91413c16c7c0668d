"""Maxima and minima of discrete variables with different tables, against enumeration."""

import itertools
import math
from collections import Counter
from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from workings import Discrete, E, P, distribution, maximum, minimum

# Three such tables have more joint outcomes than the solver enumerates directly.
TABLE_VALUES = st.lists(st.integers(-6, 6), min_size=5, max_size=7, unique=True)


def test_extrema_of_dice_with_different_face_counts():
    X, Y = Discrete(range(1, 7)), Discrete(range(1, 21))
    pairs = list(itertools.product(range(1, 7), range(1, 21)))
    assert E(maximum(X, Y)).value == Fraction(sum(map(max, pairs)), 120)
    assert E(minimum(X, Y)).value == Fraction(sum(map(min, pairs)), 120)
    assert P(minimum(X, Y) == 6).value == Fraction(15, 120)


@given(st.tuples(TABLE_VALUES, TABLE_VALUES, TABLE_VALUES), st.sampled_from([(maximum, max), (minimum, min)]))
def test_extremum_distribution_matches_enumeration(tables, functions):
    make_extremum, select_value = functions
    counts = Counter(map(select_value, itertools.product(*tables)))
    expected = {value: Fraction(count, math.prod(map(len, tables))) for value, count in counts.items()}
    assert distribution(make_extremum(*map(Discrete, tables))).value == expected
