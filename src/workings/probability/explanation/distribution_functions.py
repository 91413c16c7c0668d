"""The workings of a table, a density, a CDF, a quantile and a mode."""

from collections.abc import Generator, Iterator

import sympy as sp

from workings.answer.steps import Prose, Step, format_list
from workings.exact.tails import CertifiedDistributionFunction
from workings.probability.calculus.integrals import limits_to_conditions
from workings.probability.calculus.regions import Region
from workings.probability.explanation import declarations, distributions
from workings.probability.explanation.areas import integrate_if_short
from workings.probability.explanation.context import MAX_WRITTEN_TERM_COUNT, ExplanationContext
from workings.probability.explanation.integrals import append_integration, state_densities
from workings.probability.explanation.moments import explain_result
from workings.probability.explanation.sums import make_mass_formula
from workings.probability.families.counts import Counting
from workings.probability.families.density import Density, DensitySpan
from workings.probability.families.normal import Normal
from workings.probability.model.conditions import compare_values, extend_conditions
from workings.probability.model.names import NameRequest
from workings.probability.model.symbols import RandomSymbol
from workings.probability.solver.direct_methods import integrate_regions
from workings.probability.solver.enumeration import get_masses
from workings.probability.solver.expectations import solve_probability
from workings.probability.solver.records import ByCdf, DistributionResult
from workings.syntax import (
    Cases,
    Chain,
    DistributionNode,
    EllipsisNode,
    Name,
    Node,
    Probability,
    Quantile,
    RoundedNumber,
    equation,
    make_relation,
    sympy_to_ast,
)


def explain_named_result(context: ExplanationContext, solution: DistributionResult) -> Iterator[Step]:
    return distributions.explain_distribution(context, explain_result, solution, boxed=True)


def explain_table(context: ExplanationContext, solution: DistributionResult) -> Iterator[Step]:
    reason = yield from _explain_prerequisites(context, solution)
    yield Step(
        declarations.make_mass_table(
            context, solution.distribution.symbol, get_masses(solution.distribution), solution.given
        ),
        reason,
        boxed=True,
    )


def explain_mass_formula(context: ExplanationContext, solution: DistributionResult) -> Iterator[Step]:
    yield from distributions.explain_distribution(context, explain_result, solution)
    distribution, x = solution.distribution, context.names.get_value_name(solution.distribution.symbol)
    assert isinstance(distribution, Counting)
    domain = context.make_interval(x, *distribution.support) or x
    yield Step(
        equation(context.make_mass_node(distribution.symbols), make_mass_formula(context, distribution, x)),
        Prose(t"For whole numbers {domain},"),
        boxed=True,
    )


def _explain_prerequisites(context: ExplanationContext, solution: DistributionResult) -> Generator[Step, None, str]:
    """Yield the steps that derive `solution`, and return the sentence that introduces its formula."""
    if solution.distribution.family and not isinstance(solution.method, ByCdf):
        yield from distributions.explain_distribution(context, explain_result, solution)
        return ""
    return (yield from distributions.explain_derivation(context, explain_result, solution)) or ""


def explain_density(context: ExplanationContext, solution: DistributionResult, boxed: bool = True) -> Iterator[Step]:
    reason, distribution = (yield from _explain_prerequisites(context, solution)), solution.distribution
    assert isinstance(distribution, Density)
    formula = declarations.make_density_node(context, distribution)
    yield Step(
        equation(context.make_function_node("f", distribution.symbols, given=solution.given), formula), reason, boxed
    )


def explain_density_at(
    context: ExplanationContext, solution: DistributionResult, point: sp.Expr, value: sp.Expr
) -> Iterator[Step]:
    distribution = solution.distribution
    assert isinstance(distribution, Density)
    yield from (
        explain_density(context, solution, boxed=False)
        if solution.method or distribution.family
        else distributions.explain_distribution(context, explain_result, solution)
    )
    chain = Chain(
        context.make_function_node("f", distribution.symbols, context.make_number(point), given=solution.given)
    )
    for body, lower, upper in distribution.spans:
        if compare_values(lower, point) < 0 < compare_values(upper, point):
            chain = chain.with_equality(
                context.make_formula(body).substitute_nodes(
                    {context.names.get_value_name(distribution.symbol): context.make_number(point)}
                )
            )
    yield Step(context.conclude_chain(chain, value), boxed=True)


def explain_cdf(context: ExplanationContext, solution: DistributionResult, spans: list[DensitySpan]) -> Iterator[Step]:
    distribution = solution.distribution
    if isinstance(solution.method, ByCdf):
        yield from distributions.introduce_subject(context, solution)
        yield from distributions.explain_cdf_method(context, explain_result, solution, solution.method)
    else:
        yield from distributions.explain_distribution(context, explain_result, solution)
        if isinstance(distribution, Density):
            yield from _explain_cdf_integral(context, solution, distribution, spans)
    x = context.names.get_value_name(distribution.symbol)
    cases: list[tuple[Node, Node | None]] = [
        (
            context.make_formula(level),
            context.make_interval(x, lower, upper, (not distribution.continuous, distribution.continuous)),
        )
        for level, lower, upper in spans
    ]
    if len(cases) > MAX_WRITTEN_TERM_COUNT:
        cases = [*cases[:3], (EllipsisNode(vertical=True), EllipsisNode(vertical=True)), *cases[-2:]]
    formula = Cases(tuple(cases)) if cases[1:] else cases[0][0]
    reason = (
        "The cumulative distribution function is"
        if distribution.continuous
        else "Add the probabilities up to each value."
    )
    yield Step(
        equation(context.make_function_node("F", distribution.symbols, given=solution.given), formula),
        reason,
        boxed=True,
    )


def _explain_cdf_integral(
    context: ExplanationContext, solution: DistributionResult, distribution: Density, spans: list[DensitySpan]
) -> Iterator[Step]:
    """F(x) as the integral of the density up to x, in each piece."""
    x, t = distribution.symbol, RandomSymbol.create_symbol(NameRequest(letters="TUVW"))
    reason: str = Prose(t"Integrate the density up to {context.names.get_value_name(x)}.")
    earlier_regions: list[Region] = []
    rising = [span for span in spans if span[0].has(x)]
    if (
        (distribution.family and integrate_if_short(distribution, sp.S.One, [distribution.support]) is None)
        or isinstance(distribution, Normal)
        or len(rising) > 4
        or distribution.cdf_spans
    ):
        return
    yield from state_densities(context, [x])
    for (body, lower, upper), (below, *_) in zip(distribution.spans, rising, strict=True):
        piece = Region(((t, lower, x),), sp.S.One, body.xreplace({x: t}))
        with extend_conditions(limits_to_conditions(((x, lower, upper),))):
            chain = append_integration(
                context,
                Chain(context.make_function_node("F", [x], given=solution.given)),
                integrate_regions([t], [*earlier_regions, piece]),
            )
        yield Step(
            distributions.attach_range(context, chain.with_equality(context.make_formula(below)), x, lower, upper),
            reason,
        )
        reason, earlier_regions = "", [*earlier_regions, piece._replace(limits=((t, lower, upper),))]


def explain_quantile(
    context: ExplanationContext, solution: DistributionResult, p: sp.Expr, value: sp.Expr, below: sp.Expr | None
) -> Iterator[Step]:
    yield from distributions.explain_distribution(context, explain_result, solution)
    distribution, q = solution.distribution, context.names.choose_auxiliary("qcxk")
    given = () if solution.given is None else (context.make_source_node(solution.given),)

    def make_cdf_node(x: Node) -> Node:
        return Probability(make_relation(context.names.get_name(distribution.symbol), "≤", x), given)

    if below is None:
        target = make_relation(
            make_cdf_node(context.names.get_value_name(distribution.symbol)), "≥", context.make_number(p)
        )
        yield Step(Prose(t"The quantile {q} is the least value with {target}."))
        for event, relation in ((distribution < value, "<"), (distribution <= value, "≤")):
            side = Probability(
                make_relation(context.names.get_name(distribution.symbol), relation, context.make_number(value)), given
            )
            yield Step(context.conclude_chain(Chain(side), solve_probability(event).value))
        yield Step(context.conclude_chain(Chain(q), value), "So", boxed=True)
        return
    yield Step(Prose(t"Define the quantile {q} by {equation(make_cdf_node(q), context.make_number(p))}."))
    chain = Chain(q)
    if isinstance(distribution, Normal) and not distribution.is_standard and value.has(CertifiedDistributionFunction):
        z = Quantile(DistributionNode("N", ()), sympy_to_ast(p, decimals=True))
        chain = chain.with_equality(context.make_number(distribution.mean) + context.make_number(distribution.sd) * z)
        yield Step(
            chain if value.free_symbols else chain.with_link("≈", RoundedNumber(value)),
            "Undo the standardization:",
            boxed=True,
        )
        return
    if value.has(CertifiedDistributionFunction):
        reason = "From the quantiles of the distribution,"
    else:
        formula = context.make_formula(below).substitute_nodes({context.names.get_value_name(distribution.symbol): q})
        yield Step(equation(formula, context.make_number(p)), "By the cumulative distribution function, that is")
        reason = "The solution in the support is"
    yield Step(context.conclude_chain(chain, value), reason, boxed=True)


def explain_mode(context: ExplanationContext, solution: DistributionResult, modes: list[sp.Expr]) -> Iterator[Step]:
    yield from distributions.explain_distribution(context, explain_result, solution)
    distribution, mode_list = (
        solution.distribution,
        format_list(
            [context.make_number(x) for x in modes[:MAX_WRITTEN_TERM_COUNT]]
            + ["the rest"] * (len(modes) > MAX_WRITTEN_TERM_COUNT)
        ),
    )
    conclusion = Prose(t"so the modes are {mode_list}." if modes[1:] else t"so the mode is {mode_list}.")
    if isinstance(distribution, Density):
        yield from state_densities(context, [distribution.symbol])
        yield Step(
            Prose(
                t"Among its ends and the points where its slope is 0, the density is highest at {mode_list}, "
                t"{conclusion}"
            )
        )
    else:
        highest = Chain(context.make_mass_node(distribution.symbols, {distribution.symbol: modes[0]}, solution.given))
        yield Step(
            context.conclude_chain(highest, solve_probability(distribution == modes[0]).value),
            "The largest probability is",
        )
        yield Step(Prose(t"No other value is {'likelier' if modes[1:] else 'as likely'}, {conclusion}"))
    if not modes[1:]:
        yield Step(equation(Name("mode"), context.make_number(modes[0])), boxed=True)
