"""The exact interval for the rate of a Gamma or exponential distribution."""

from collections.abc import Iterator

import sympy as sp

from workings.answer import Prose, Step
from workings.errors import WorkingsError
from workings.exact.tails import compute_quantile
from workings.inference.arguments import parse_confidence_level, parse_integer, parse_positive, parse_size
from workings.inference.arithmetic import append_computation, make_given_step, make_operand
from workings.inference.intervals import LOWER, UPPER, ConfidenceInterval, explain_interval_checks
from workings.inference.samples import MEAN, N, SampleStatistics, make_sample_sum
from workings.syntax import Chain, DistributionNode, Name, Node, Probability, equation, make_relation, sympy_to_ast

RATE, PIVOT = Name("lambda"), Name("Q")
LOW, HIGH = Name("a"), Name("b")


def rate_interval(
    sample: object = None, *, mean: object = None, n: object = None, shape: object = 1, level: object = 0.95
) -> ConfidenceInterval:
    """Return the exact, equal-tailed interval for the rate of a Gamma with a known `shape` (1 for an exponential).

    Pass either `sample`, or its `mean` and `n`.
    """
    known_shape, coverage = parse_size(shape, "The shape"), parse_confidence_level(level)
    if sample is not None and mean is None and n is None:
        data = SampleStatistics(sample, 1)
        parse_positive(data.minimum, "Every observation")
        return _compute_rate_interval(data.mean, data.n, known_shape, coverage, data)
    if sample is not None or mean is None or n is None:
        raise WorkingsError("Give either the sample, or its mean= and n=.")
    return _compute_rate_interval(parse_positive(mean, "The mean"), parse_integer(n, "n", 1), known_shape, coverage)


def _compute_rate_interval(
    mean: sp.Expr, n: sp.Integer, shape: sp.Expr, level: sp.Expr, sample: SampleStatistics | None = None
) -> ConfidenceInterval:
    df = 2 * n * shape
    low, high = (compute_quantile("ChiSquared", (1 + side * level) / 2, df) for side in (-1, 1))
    lower, upper = low / (2 * n * mean), high / (2 * n * mean)

    def generate_steps() -> Iterator[Step]:
        yield from _explain_pivot(shape)
        yield from sample.explain_mean("Now for the data.") if sample else [make_given_step({N: n, MEAN: mean})]
        degrees, tail = make_operand(df), make_operand((1 - level) / 2)
        reasons = (
            t"So the pivot has {degrees} degrees of freedom. The quantile that leaves {tail} in its lower tail is",
            t"With {degrees} degrees of freedom, the one that leaves {tail} in the upper tail is",
        )
        for name, value, reason in zip((LOW, HIGH), (low, high), reasons, strict=True):
            chain = equation(name, sympy_to_ast(value, True)).with_link("≈", make_operand(value))
            yield Step(chain, Prose(reason))
        yield from _explain_inversion(level)
        values: dict[Node, sp.Expr] = {LOW: low, HIGH: high, N: n, MEAN: mean}
        yield Step(
            append_computation(equation(LOWER, LOW / (2 * N * MEAN)), values, lower),
            "At the observed mean the ends are",
        )
        yield Step(append_computation(equation(UPPER, HIGH / (2 * N * MEAN)), values, upper))

    def explain_checks() -> Iterator[Step]:
        return explain_interval_checks(RATE, [MEAN], n, lambda size: _compute_rate_interval(mean, size, shape, level))

    return ConfidenceInterval(RATE, lower, upper, level, generate_steps, explain_checks)


def _explain_pivot(shape: sp.Expr) -> Iterator[Step]:
    observation, size = Name("X", ("i",)), N.symbol * shape
    distribution = (
        DistributionNode("Exponential", (RATE,))
        if shape == 1
        else DistributionNode("Gamma", (make_operand(shape), RATE))
    )
    yield Step(make_relation(observation, "~iid", distribution), Prose(t"The model, with {RATE} as the rate, is"))
    yield Step(
        make_relation(make_sample_sum(observation), "~", DistributionNode("Gamma", (sympy_to_ast(size), RATE))),
        "Independent Gamma variables with one rate add up to a Gamma, whose shape is the sum of theirs:",
    )
    yield Step(
        equation(PIVOT, 2 * RATE * make_sample_sum(observation)).with_link(
            "~", DistributionNode("ChiSquared", (sympy_to_ast(2 * size),))
        ),
        Prose(t"Scaling gives a pivot, whose distribution is the same whatever {RATE} is:"),
    )


def _explain_inversion(level: sp.Expr) -> Iterator[Step]:
    def make_interval_probability(lower: Node, middle: Node, upper: Node) -> Node:
        return Probability(Chain(lower).with_link("≤", middle).with_link("≤", upper))

    scale = 2 * N * Name("X", accent="bar")
    chain = equation(
        make_interval_probability(LOW / scale, RATE, HIGH / scale),
        make_interval_probability(LOW, PIVOT, HIGH),
        make_operand(level),
    )
    yield Step(chain, Prose(t"Solve both inequalities for {RATE}. The ends are random, and {RATE} is fixed:"))
