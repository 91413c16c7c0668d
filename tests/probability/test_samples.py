"""Histograms, summaries and figures."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from workings import Binomial, Normal, histogram, plot, scatter, summary
from workings.answer import Bars, ShadedArea

samples = st.lists(st.integers(-200, 200).map(lambda k: k / 4), min_size=2, max_size=40)


@given(samples, st.sampled_from([2.5, 5, 12.5]))
def test_histograms_agree_with_numpy(sample, width):
    answer = histogram(sample, width=width, start=-50)
    edges = -50 + width * np.arange(len(answer.value) + 1)
    assert edges[-2] <= max(sample) < edges[-1]
    assert answer.value == list(np.histogram(sample, edges)[0])
    (bars,) = answer.steps[-1].statement.marks
    assert bars == Bars(tuple(zip(edges, [*map(int, answer.value), 0], strict=True)))


@given(samples)
def test_summaries_agree_with_numpy(sample):
    answer = summary(sample)
    expected = [len(sample), np.mean(sample), np.std(sample, ddof=1), *np.percentile(sample, [0, 25, 50, 75, 100])]
    assert list(map(float, answer.value.values())) == pytest.approx(expected)
    assert "as R and NumPy do" in answer.latex()


@given(samples)
def test_quartiles_as_medians_of_the_halves(sample):
    value, ordered, half = summary(sample, quartiles="halves").value, sorted(sample), len(sample) // 2
    assert [float(value["q1"]), float(value["q3"])] == [np.median(ordered[:half]), np.median(ordered[-half:])]


@pytest.mark.parametrize("correlation", [-1, -0.6, 0, 0.9])
def test_a_scatter_plot_has_its_correlation(correlation):
    figure = scatter(correlation)
    assert np.corrcoef(*zip(*figure.marks[0].points, strict=True))[0, 1] == pytest.approx(correlation, abs=1e-5)
    assert figure == scatter(correlation)


def test_the_shaded_area_is_the_probability():
    Y = 2 * Normal(50, sd=5) + 10
    (shade,) = (mark for mark in plot(Y, shade=Y.between(100, 120)).marks if isinstance(mark, ShadedArea))
    xs, heights = zip(*shade.points, strict=True)
    assert np.trapezoid(heights, xs) == pytest.approx(0.6827, abs=1e-3)


@pytest.mark.parametrize("n", [50, 10**6])
def test_plot_highlights_shaded_tail(n):
    X = Binomial(n, 0.5)
    rest, tail = plot(X, shade=n / 2 + 3 <= X).marks
    assert tail.highlighted and max(rest.points)[0] < n / 2 + 3 <= min(tail.points)[0]
    assert [p for _, p in tail.points] == pytest.approx([stats.binom(n, 0.5).pmf(x) for x, _ in tail.points])
