"""Events about a power whose exponent is random and whose base can be 0."""

import pytest
from scipy import stats

from workings import Bernoulli, Binomial, P, Poisson, WorkingsError, symbols

ZERO_COUNT_PROBABILITY = stats.poisson.pmf(0, 1)


@pytest.mark.parametrize(
    ("make_event", "expected"),
    [
        (lambda: 0 ** Binomial(1, 0.5) > 0, 0.5),
        (lambda: 0 ** Poisson(1) == 0, 1 - ZERO_COUNT_PROBABILITY),
        (lambda: Poisson(1) ** Poisson(1) > 0, 1 - ZERO_COUNT_PROBABILITY * (1 - ZERO_COUNT_PROBABILITY)),
        (lambda: Bernoulli(0.5) ** Poisson(1) > 0, 1 - (1 - ZERO_COUNT_PROBABILITY) / 2),
    ],
)
def test_zero_base_gives_one_only_at_exponent_zero(make_event, expected):
    assert float(P(make_event())) == pytest.approx(expected)


def test_symbolic_base_is_held_to_the_assumed_sign():
    answer = P(symbols("a") ** Poisson(1) > 0)
    assert answer.at({"a": 2}) == 1
    with pytest.raises(WorkingsError, match="a > 0"):
        answer.at({"a": -2})
