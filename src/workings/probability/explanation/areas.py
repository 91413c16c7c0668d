"""A probability as the area under one density."""

from collections.abc import Generator

import sympy as sp

from workings.answer.steps import Prose, Step
from workings.errors import WorkingsError
from workings.exact.tails import CertifiedDistributionFunction
from workings.probability.calculus.antiderivatives import integrate_by_rule
from workings.probability.calculus.regions import Region
from workings.probability.explanation.context import CLOSED, OPEN, ExplanationContext
from workings.probability.explanation.integrals import append_integration, has_short_antiderivative, state_densities
from workings.probability.families.densities import Uniform
from workings.probability.families.density import Density
from workings.probability.families.normal import Normal
from workings.probability.model.variables import Event
from workings.probability.solver.direct_methods import integrate_regions
from workings.probability.solver.records import ByArea, ByIntegration, Query
from workings.syntax import (
    Chain,
    DistributionNode,
    Node,
    Probability,
    StatementList,
    equation,
    make_relation,
    make_sum,
    sympy_to_ast,
)

# Yields the preliminary steps, and returns the chain that starts at the query with its introductory sentence.
type ChainExplanation = Generator[Step, None, tuple[Chain, str]]


def explain_area(context: ExplanationContext, query: Query, method: ByArea, value: sp.Expr) -> ChainExplanation:
    distribution, intervals = method
    assert query.event is not None
    chain, name = Chain(context.make_label(query)), context.names.get_name(distribution.symbol)
    if not intervals:
        return chain, describe_zero_area(context, query.event)
    if intervals == [distribution.support]:
        return chain, Prose(t"The event covers the whole support of {name}.")
    closed = OPEN if all(comparison.relation in "<>" for comparison in query.event.iterate_comparisons()) else CLOSED
    if not all(
        comparison.left.form == distribution.symbol and comparison.right.form.is_number
        for comparison in query.event.iterate_comparisons()
    ):
        chain = chain.with_equality(_make_interval_probability(context, name, intervals, closed))
    if isinstance(distribution, Normal):
        return (yield from _explain_standardization(context, chain, distribution, intervals, closed))
    if isinstance(distribution, Uniform):
        height = context.make_number(1 / (distribution.b - distribution.a))
        if context.visit_once(("density", distribution)):
            formula = context.instantiate_formula(distribution, lambda generic: generic.density(distribution.symbol))  # type: ignore[attr-defined]
            yield Step(equation(formula, height), "The height of the density is")
        rectangles = [(context.make_number(upper) - context.make_number(lower)) * height for lower, upper in intervals]
        return chain.with_equality(make_sum(rectangles)), "The area is width times height."
    if (
        value.has(CertifiedDistributionFunction)
        or (integrals := integrate_if_short(distribution, sp.S.One, intervals)) is None
    ):
        return chain, Prose(t"This is an area under the density of {name}, from its cumulative distribution function.")
    yield from state_densities(context, [distribution.symbol])
    return append_integration(context, chain, integrals), "The probability is the area under the density."


def describe_zero_area(context: ExplanationContext, event: Event) -> str:
    if any(comparison.relation == "=" for comparison in event.iterate_comparisons()):
        return "The variable is continuous, so its probabilities are areas, and the area over a single point is 0."
    return "The density has no area over this event."


def integrate_if_short(
    distribution: Density, function: sp.Expr, intervals: list[tuple[sp.Expr, sp.Expr]]
) -> ByIntegration | None:
    """Integrate `function` against a family's density over `intervals`, or return None if an antiderivative is long."""
    if not distribution.family:
        return None
    density = distribution.density(distribution.symbol)
    try:
        if integrate_by_rule(function * density, distribution.symbol) is None:
            return None
        method = integrate_regions(
            [distribution.symbol],
            [Region(((distribution.symbol, *bounds),), function, density) for bounds in intervals],
        )
    except WorkingsError:
        return None
    return method if all(has_short_antiderivative(integrals[0]) for _, integrals in method.region_integrals) else None


def _explain_standardization(
    context: ExplanationContext,
    chain: Chain,
    distribution: Normal,
    intervals: list[tuple[sp.Expr, sp.Expr]],
    closed: tuple[bool, bool],
) -> ChainExplanation:
    if distribution.is_standard:
        return chain, ""
    bounds = [end for interval in intervals for end in interval if not end.is_infinite]
    yield from introduce_standard_normal(context)
    scores = [
        equation(
            make_score_node(context, distribution, context.make_number(end)),
            context.make_number(distribution.compute_score(end)),
        )
        for end in bounds
    ]
    yield Step(
        StatementList(tuple(scores)) if scores[1:] else scores[0],
        f"Standardize {'each' if scores[1:] else 'the'} endpoint:",
    )
    standard = [(distribution.compute_score(lower), distribution.compute_score(upper)) for lower, upper in intervals]
    return chain.with_equality(
        _make_interval_probability(context, context.names.get_name(context.standard_normal), standard, closed)
    ), "Therefore"


def introduce_standard_normal(context: ExplanationContext) -> list[Step]:
    distribution = make_relation(
        context.names.get_name(context.standard_normal), "~", DistributionNode("N", (sympy_to_ast(0), sympy_to_ast(1)))
    )
    return [Step(Prose(t"Let {distribution}."))] * context.visit_once(context.standard_normal)


def make_score_node(context: ExplanationContext, distribution: Normal, x: Node) -> Node:
    return (x - context.make_number(distribution.mean)) / context.make_number(distribution.sd)


def _make_interval_probability(
    context: ExplanationContext, name: Node, intervals: list[tuple[sp.Expr, sp.Expr]], closed: tuple[bool, bool]
) -> Node:
    interval_nodes = tuple(
        filter(None, (context.make_interval(name, lower, upper, closed) for lower, upper in intervals))
    )
    return make_sum([Probability(interval) for interval in interval_nodes])
