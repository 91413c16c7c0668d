"""Figures whose values do not fit floating-point coordinates."""

import math

import pytest

from workings import Discrete, Exponential, Gamma, Geometric, Normal, Poisson, Uniform, histogram, plot
from workings.answer import Figure
from workings.errors import LimitError


@pytest.mark.parametrize(
    "declare",
    [
        lambda: Normal(0, sd="1e-400"),
        lambda: Normal(0, sd="1e400"),
        lambda: Normal(1e20, sd=1),
        lambda: Uniform(0, "1e400"),
        lambda: Exponential(rate="1e400"),
        lambda: Discrete([1, "1e400"]),
        lambda: Discrete([0, "1e-400"]),
        lambda: Poisson("1e400"),
        lambda: Geometric("1e-400"),
        lambda: Gamma(1e12, rate=1),
    ],
)
def test_plot_outside_the_float_range_is_refused(declare):
    with pytest.raises(LimitError):
        plot(declare())


def test_plot_of_a_tiny_scale_has_the_true_height():
    (curve,) = plot(Normal(0, sd=1e-140)).marks
    assert max(y for _, y in curve.points) == pytest.approx(1e140 / math.sqrt(2 * math.pi), rel=1e-2)


def test_shading_beyond_the_float_range_draws_no_area():
    Z = Normal(0, sd=1)
    assert plot(Z, shade=Z > "1e400").marks == plot(Z).marks


def test_histogram_outside_the_float_range_keeps_its_table():
    answer = histogram(["1e400", "2e400"], width="1e400")
    assert answer.value == [1, 1]
    assert "Frequency" in answer.latex()
    assert not any(isinstance(step.statement, Figure) for step in answer.steps)
