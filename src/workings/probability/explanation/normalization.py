"""The workings of a total probability and of a normalizing constant."""

from collections.abc import Iterator

import sympy as sp

from workings.answer.steps import Prose, Step
from workings.probability.calculus.regions import Region
from workings.probability.explanation import distributions
from workings.probability.explanation.areas import integrate_if_short
from workings.probability.explanation.context import MAX_WRITTEN_TERM_COUNT, ExplanationContext
from workings.probability.explanation.integrals import append_integration, make_integral_node, state_densities
from workings.probability.explanation.moments import explain_result
from workings.probability.explanation.sums import make_series_node
from workings.probability.families.counts import Counting
from workings.probability.families.density import Density
from workings.probability.solver.direct_methods import integrate_regions, sum_integrals
from workings.probability.solver.enumeration import get_masses
from workings.probability.solver.records import ByIntegration, DistributionResult
from workings.syntax import Chain, Name, Sum, TextNode, equation, make_relation, make_sum, sympy_to_ast


def explain_total_probability(context: ExplanationContext, solution: DistributionResult) -> Iterator[Step]:
    yield from distributions.explain_distribution(context, explain_result, solution)
    distribution, x = solution.distribution, solution.distribution.symbol
    if isinstance(distribution, Density):
        yield from state_densities(context, [x])
        chain = Chain(make_integral_node(context, context.make_function_node("f", [x]), ((x, -sp.oo, sp.oo),)))
        regions = [Region(((x, lower, upper),), sp.S.One, body) for body, lower, upper in distribution.spans]
        method = (
            integrate_if_short(distribution, sp.S.One, [distribution.support])
            if distribution.family
            else integrate_regions([x], regions)
        )
        chain = chain if method is None else append_integration(context, chain, method)
        yield Step(
            chain.with_equality(sympy_to_ast(1)), "The density is nowhere negative, and its total area is", boxed=True
        )
        return
    chain = Chain(Sum(context.make_mass_node([x]), context.names.get_value_name(x)))
    if distribution.size is not None and distribution.size <= MAX_WRITTEN_TERM_COUNT:
        chain = chain.with_equality(make_sum([context.make_number(p) for p in get_masses(distribution).values()]))
    elif isinstance(distribution, Counting) and distribution.family:
        chain = chain.with_equality(make_series_node(context, distribution, None, distribution.support))
    yield Step(chain.with_equality(sympy_to_ast(1)), "No probability is negative, and their sum is", boxed=True)


def explain_table_constant(
    context: ExplanationContext, terms: list[sp.Expr], c: sp.Symbol, value: sp.Expr
) -> Iterator[Step]:
    yield Step(
        equation(make_sum([context.make_number(term) for term in terms]), context.make_number(sp.Add(*terms))),
        "The probabilities sum to",
    )
    yield from _explain_constant(context, sp.Add(*terms), c, value)


def explain_density_constant(
    context: ExplanationContext, method: ByIntegration, c: sp.Symbol, value: sp.Expr
) -> Iterator[Step]:
    first, *rest = append_integration(context, Chain(TextNode("")), method).links
    area = sum_integrals(method)
    yield Step(
        Chain(first.right, tuple(rest)).with_equality(context.make_number(area)), "The total area under the density is"
    )
    yield from _explain_constant(context, area, c, value)


def _explain_constant(context: ExplanationContext, total: sp.Expr, c: sp.Symbol, value: sp.Expr) -> Iterator[Step]:
    yield Step(make_relation(context.make_number(total), "≝", sympy_to_ast(1)), "For a distribution, we require")
    yield Step(
        context.conclude_chain(Chain(Name.from_symbol(c)), value),
        Prose(t"Solve for {Name.from_symbol(c)}:"),
        boxed=True,
    )
