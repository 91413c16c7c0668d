"""Descriptive statistics of a sample: its histogram and its summary."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import sympy as sp

from workings.answer import Answer, Prose, Step
from workings.errors import LimitError, WorkingsError
from workings.exact.rationals import compute_square_root, flint_to_rational
from workings.inputs.numbers import number
from workings.limits import MAX_HISTOGRAM_BAR_COUNT
from workings.probability.solver.order_statistics import SortedSample
from workings.syntax import Name
lazy from workings.exact.columns import compute_cross_product
lazy from workings.probability.explanation.samples import explain_histogram, explain_summary, make_sample_node

_LINEAR_POSITION = 1 + (Name("n") - 1) * Name("p")
# For each rule: the 1-based rank of the quantile p among n sorted values, and a description.
QUARTILE_RULES = frozendict(
    {
        "linear": (
            lambda n, p: 1 + (n - 1) * p,
            Prose(t"interpolate at position {_LINEAR_POSITION}, as R and NumPy do"),
        ),
        "halves": (
            lambda n, p: (n + 1) * p if n % 2 or p == sp.S.Half else n * p + sp.S.Half,
            "are the medians of the lower and upper halves, without the middle value",
        ),
    }
)


class SampleAnswer(Answer):
    """An answer about a sample. Its givens are the sample."""

    sample: SortedSample

    def make_given_steps(self) -> Iterator[Step]:
        yield Step(make_sample_node(self.sample))


def histogram(sample: Any, *, width: object, start: object = None) -> Answer:
    """The counts in [start, start + width), [start + width, start + 2·width), ... up to the largest value."""
    data, step = SortedSample(sample), number(width, "The width")
    minimum, maximum = data.get_order_statistic(1), data.get_order_statistic(len(data))
    if not step.is_Rational or step <= 0:
        raise WorkingsError(f"The width of a histogram's intervals must be a positive number, but it is {width}.")
    first = minimum // step * step if start is None else number(start, "The start")
    if not first.is_Rational or first > minimum:
        raise WorkingsError(
            f"The intervals start at {start}, so they would leave out {minimum}. Set start to at most that."
        )
    if (bars := (maximum - first) // step + 1) > MAX_HISTOGRAM_BAR_COUNT:
        raise LimitError(
            f"A histogram can have at most {MAX_HISTOGRAM_BAR_COUNT:,} intervals, not {bars}. Increase width."
        )
    edges = [first + k * step for k in range(bars + 1)]
    counts = [sp.Integer(upper - lower) for lower, upper in pairwise(map(data.count_below, edges))]

    def generate_steps() -> Iterator[Step]:
        return explain_histogram(data, edges, counts)

    return SampleAnswer(counts, generate_steps, sample=data)


def summary(sample: Any, *, quartiles: str = "linear") -> Answer:
    """Return the size, mean, SD (with divisor n - 1) and five-number summary of `sample`."""
    if quartiles not in QUARTILE_RULES:
        raise WorkingsError(f'quartiles must be "linear" or "halves", but it is {quartiles!r}.')
    data = SortedSample(sample)
    if (n := len(data)) < 2:
        raise WorkingsError("A summary needs at least 2 values, as one value has no standard deviation.")
    total, squares = map(
        flint_to_rational, compute_cross_product([data.column], [data.column.make_constant(1), data.column]).entries()
    )
    deviations = squares - total**2 / n
    position, rule = QUARTILE_RULES[quartiles]
    positions = {key: position(n, sp.Rational(k, 4)) for k, key in enumerate(("q1", "median", "q3"), 1)}
    value = {
        "n": sp.Integer(n),
        "mean": total / n,
        "sd": compute_square_root(deviations / (n - 1)),
        "min": data.get_order_statistic(1),
    }
    value |= {key: data.interpolate_rank(rank) for key, rank in positions.items()} | {
        "max": data.get_order_statistic(n)
    }

    def generate_steps() -> Iterator[Step]:
        return explain_summary(data, value, deviations, positions, rule)

    return SampleAnswer(value, generate_steps, sample=data)
