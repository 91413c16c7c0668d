"""The workings of a histogram and of a summary."""

from collections.abc import Iterator
from itertools import pairwise

import sympy as sp

from workings.answer import Bars, Figure, Prose, Step
from workings.exact.rationals import count_decimal_places
from workings.probability.coordinates import is_drawable
from workings.probability.solver.order_statistics import SortedSample
from workings.syntax import (
    Apply,
    Brackets,
    Chain,
    EllipsisNode,
    Name,
    Node,
    Number,
    Sum,
    TableNode,
    TextNode,
    concluded,
    equation,
    is_readable,
    make_sum,
    sympy_to_ast,
)

MAX_LISTED_SAMPLE_VALUE_COUNT = 30
MAX_MEAN_TERM_COUNT = 12
MAX_FREQUENCY_ROW_COUNT = 20
MAX_SAMPLE_DECIMAL_PLACES = 24
_X = Name("x")


def _make_decimal(value: sp.Expr | int) -> Node:
    """Return `value` as a decimal node if it terminates within `MAX_SAMPLE_DECIMAL_PLACES`."""
    exact = sp.Rational(value)
    return Number(exact, count_decimal_places(exact, MAX_SAMPLE_DECIMAL_PLACES) or None)


def make_sample_node(sample: SortedSample) -> Node:
    n = len(sample)
    rows = range(n) if n <= MAX_LISTED_SAMPLE_VALUE_COUNT else [0, 1, 2, 3, 4, None, n - 2, n - 1]
    return equation(
        _X, Brackets(tuple(EllipsisNode() if row is None else _make_decimal(sample.column[row]) for row in rows))
    )


def explain_histogram(sample: SortedSample, edges: list[sp.Rational], counts: list[sp.Integer]) -> Iterator[Step]:
    yield Step(make_sample_node(sample), "The sample is")
    intervals = [Brackets((_make_decimal(lower), _make_decimal(upper)), "[)") for lower, upper in pairwise(edges)]
    rows: list[tuple[Node, Node]] = list(zip(intervals, map(_make_decimal, counts), strict=True))
    if len(rows) > MAX_FREQUENCY_ROW_COUNT:
        rows = [*rows[:8], (EllipsisNode(vertical=True), EllipsisNode(vertical=True)), *rows[-3:]]
    table = TableNode(((TextNode("Interval"), TextNode("Frequency")), *rows))
    yield Step(table, "Tally the sample. An interval holds its left end and not its right.")
    if not is_drawable(map(float, edges)):
        return
    bars = Bars(tuple(zip(map(float, edges), map(float, [*counts, 0]), strict=True)))
    ticks = tuple(map(float, edges)) if len(edges) <= 13 else ()
    figure = Figure(
        (bars,), TextNode("Value"), TextNode("Frequency"), f"A histogram with {len(counts)} bars", x_ticks=ticks
    )
    yield Step(figure, "Each bar spans its interval, so neighbours touch, and is as tall as its count.")


def explain_summary(
    sample: SortedSample,
    value: dict[str, sp.Expr],
    deviations: sp.Rational,
    positions: dict[str, sp.Rational],
    rule: str,
) -> Iterator[Step]:
    n, observation, mean = len(sample), _X.with_subscripts("i"), _X.with_accent("bar")

    def format_total(body: Node) -> Node:
        return Sum(body, Name("i"), sympy_to_ast(1), sympy_to_ast(n))

    yield Step(make_sample_node(sample), f"The sample has {n:,} values:")
    average = equation(mean, format_total(observation) / n)
    if n <= MAX_MEAN_TERM_COUNT:
        average = average.with_equality(make_sum(list(map(_make_decimal, sample.column))) / n)
    yield Step(
        concluded(average.with_equality(_make_decimal(value["mean"] * n) / n), value["mean"], True), "The mean is"
    )
    sd_chain = equation(Name("s"), Apply("sqrt", (format_total((observation - mean) ** 2) / (sympy_to_ast(n) - 1),)))
    if is_readable(deviations):
        sd_chain = sd_chain.with_equality(Apply("sqrt", (_make_decimal(deviations) / (n - 1),)))
    yield Step(
        concluded(sd_chain, value["sd"], value["sd"].is_Rational),
        Prose(t"The standard deviation, with divisor {Name('n') - 1}, is"),
    )
    reason: str = Prose(t"Sort the values. The quartiles {rule}.")
    for index, (key, position) in enumerate(positions.items(), 1):
        chain = Chain(Name("Q").with_subscripts(index))
        if not position.is_Integer:
            lower, upper = (_make_decimal(sample.get_order_statistic(int(position) + step)) for step in (0, 1))
            chain = chain.with_equality(lower + _make_decimal(position % 1) * (upper - lower))
        yield Step(concluded(chain, value[key], True), reason)
        reason = ""
    headers = (
        TextNode("Minimum"),
        Name("Q").with_subscripts(1),
        TextNode("Median"),
        Name("Q").with_subscripts(3),
        TextNode("Maximum"),
    )
    five_numbers = tuple(_make_decimal(value[key]) for key in ("min", "q1", "median", "q3", "max"))
    yield Step(TableNode((headers, five_numbers), column_rules=()), "The five numbers are", boxed=True)
