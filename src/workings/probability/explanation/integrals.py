"""The steps of an integral: the integral, the antiderivative and the evaluation."""

from collections.abc import Iterator

import sympy as sp

from workings.answer.steps import Step
from workings.probability.calculus.integrals import EvaluatedIntegral
from workings.probability.calculus.regions import IntegrationLimit, Region
from workings.probability.explanation.context import ExplanationContext, is_reordering
from workings.probability.explanation.declarations import make_density_step
from workings.probability.families.density import Density
from workings.probability.model.symbols import RandomSymbol
from workings.probability.solver.records import ByIntegration
from workings.syntax import Chain, EvaluationBar, Integral, Node, is_readable, make_sum

# The working omits an antiderivative with more nodes than this.
MAX_ANTIDERIVATIVE_NODE_COUNT = 120


def state_densities(context: ExplanationContext, symbols: list[RandomSymbol]) -> Iterator[Step]:
    """State the density of each of `symbols` that has a named family, unless it was already stated."""
    for symbol in symbols:
        if (
            isinstance(distribution := symbol.source, Density)
            and distribution.family
            and context.visit_once(("density", distribution))
        ):
            yield make_density_step(context, distribution)


def append_integration(context: ExplanationContext, chain: Chain, method: ByIntegration) -> Chain:
    """Extend `chain` through the integrals of `method`, innermost first, stopping before their total."""
    if not method.region_integrals:
        return chain
    chain = chain.with_equality(
        make_sum(
            [
                make_integral_node(context, _make_integrand_node(context, region), region.limits)
                for region, _ in method.region_integrals
            ]
        )
    )
    depth = len(method.symbols)
    for level in range(depth):
        stage = [
            (region.limits[: depth - level - 1], integrals[level]) for region, integrals in method.region_integrals
        ]
        if level or depth == 1:
            chain = chain.with_equality(
                make_sum(
                    [make_integral_node(context, context.make_formula(i.body), (*outer, i.limit)) for outer, i in stage]
                )
            )
        if all(has_short_antiderivative(integration) for _, integration in stage):
            chain = chain.with_equality(
                make_sum(
                    [
                        make_integral_node(context, _make_evaluation_node(context, i, depth > 1), outer)
                        for outer, i in stage
                    ]
                )
            )
    last = [integrals[-1] for _, integrals in method.region_integrals]
    if len(last) > 1:
        return chain.with_equality(make_sum([context.make_formula(integration.value) for integration in last]))
    if has_short_antiderivative(last[0]) and last[0].endpoint_values[1] != 0:
        return chain.with_equality(
            context.make_formula(last[0].endpoint_values[0]) - context.make_formula(last[0].endpoint_values[1])
        )
    return chain


def make_integral_node(context: ExplanationContext, body: Node, limits: tuple[IntegrationLimit, ...]) -> Node:
    for x, lower, upper in reversed(limits):
        body = Integral(body, context.names.get_value_name(x), context.make_formula(lower), context.make_formula(upper))
    return body


def has_short_antiderivative(integration: EvaluatedIntegral) -> bool:
    """Whether `integration` has an antiderivative that fits on one line."""
    antiderivative = integration.antiderivative
    return (
        antiderivative is not None
        and is_readable(antiderivative)
        and sum(1 for _ in sp.preorder_traversal(antiderivative)) <= MAX_ANTIDERIVATIVE_NODE_COUNT
    )


def _make_integrand_node(context: ExplanationContext, region: Region) -> Node:
    if 1 in (region.function, region.density):
        return context.make_formula(region.function * region.density)
    factored, combined = (
        context.make_formula(region.function) * context.make_formula(region.density),
        context.make_formula(region.function * region.density),
    )
    return combined if is_reordering(factored, combined) else factored


def _make_evaluation_node(context: ExplanationContext, integration: EvaluatedIntegral, shows_variable: bool) -> Node:
    x, lower, upper = integration.limit
    variable = context.names.get_value_name(x) if shows_variable or len(integration.body.free_symbols - {x}) else None
    return EvaluationBar(
        context.make_formula(integration.antiderivative),
        variable,
        context.make_formula(lower),
        context.make_formula(upper),
    )
