"""The working of a distribution."""

from collections.abc import Callable, Generator, Iterator

import sympy as sp

from workings.answer.steps import Prose, Step
from workings.probability.calculus.integrals import limits_to_conditions
from workings.probability.calculus.simplification import simplify_value
from workings.probability.explanation.context import MAX_WRITTEN_TERM_COUNT, OPEN, ExplanationContext
from workings.probability.explanation.declarations import introduce_symbol, make_density_node, make_mass_table
from workings.probability.explanation.integrals import append_integration, make_integral_node, state_densities
from workings.probability.families.declared import DeclaredVariable
from workings.probability.families.density import Density
from workings.probability.families.normal import Normal
from workings.probability.families.sums import SampleSum, UniformSum
from workings.probability.families.tables import Discrete
from workings.probability.model.conditions import extend_conditions
from workings.probability.model.symbols import RandomSymbol, split_linear_terms
from workings.probability.model.variables import Event
from workings.probability.solver.direct_methods import integrate_regions
from workings.probability.solver.enumeration import get_masses
from workings.probability.solver.records import (
    ByCdf,
    ByConditionalDensity,
    ByConvolution,
    ByExtremum,
    ByFamilyClosure,
    ByMarginalization,
    ByStages,
    ByTabulation,
    DistributionResult,
    QueryResult,
)
from workings.probability.solver.variances import solve_mean, solve_variance
from workings.syntax import (
    Chain,
    Derivative,
    Node,
    Probability,
    QualifiedStatement,
    equation,
    is_readable,
    make_product,
    make_relation,
    make_sum,
)

# Yields the steps of a probability or a moment that a distribution is derived from.
type ResultExplainer = Callable[[ExplanationContext, QueryResult], Iterator[Step]]


def explain_distribution(
    context: ExplanationContext, explain_result: ResultExplainer, solution: DistributionResult, boxed: bool = False
) -> Iterator[Step]:
    """Yield the steps that derive `solution`, and then the statement of the distribution."""
    reason = yield from explain_derivation(context, explain_result, solution)
    if (reason is not None or boxed) and (statement := make_distribution_statement(context, solution)) is not None:
        yield Step(statement, reason or "", boxed)
    elif reason:
        yield Step(reason)


def explain_derivation(
    context: ExplanationContext, explain_result: ResultExplainer, solution: DistributionResult
) -> Generator[Step, None, str | None]:
    """Yield the steps that derive `solution`. Return the sentence that introduces it, or None if already stated."""
    yield from introduce_subject(context, solution)
    if not context.visit_once(solution.key):
        return None
    return (yield from _explain_method(context, explain_result, solution))


def introduce_subject(context: ExplanationContext, solution: DistributionResult) -> Iterator[Step]:
    """Define the subject if it is new, and display the variable that represents it under the same name."""
    if isinstance(symbol := solution.subject.form, RandomSymbol):
        yield from introduce_symbol(context, symbol)
        context.names.share_name(solution.distribution.symbol, symbol)


def _explain_method(
    context: ExplanationContext, explain_result: ResultExplainer, solution: DistributionResult
) -> Generator[Step, None, str | None]:
    subject = solution.subject
    match solution.method:
        case ByFamilyClosure(components):
            yield from _explain_components(
                context, explain_result, [] if isinstance(solution.distribution, Normal) else components
            )
            return (yield from _explain_closure(context, explain_result, solution))
        case ByTabulation() as method:
            return (yield from _explain_tabulation(context, explain_result, solution, method))
        case ByConvolution(components):
            yield from _explain_components(context, explain_result, components)
            sums = (
                "integrate the product of their densities"
                if solution.distribution.continuous
                else "add the products of their probabilities"
            )
            return f"The terms are independent, so for each total {sums} over the ways to reach it."
        case ByCdf() as method:
            yield from explain_cdf_method(context, explain_result, solution, method)
            yield from _explain_differentiation(context, solution, method)
            return "So"
        case ByMarginalization(spans):
            for (height, lower, upper), integrals in spans:
                chain = append_integration(context, Chain(context.make_function_node("f", [subject.expr])), integrals)
                formula = attach_range(
                    context, chain.with_equality(context.make_formula(height)), subject.expr, lower, upper
                )
                yield Step(formula, "Integrate the joint density over the other variable.")
            return "So"
        case ByConditionalDensity() as method:
            return (yield from _explain_conditional_density(context, explain_result, solution, method))
        case ByExtremum() as method:
            return (yield from _explain_extremum(context, explain_result, solution, method))
        case ByStages(components, final):
            yield from _explain_components(context, explain_result, components)
            return (yield from _explain_method(context, explain_result, final))
    if isinstance(solution.distribution, Discrete) and solution.distribution.experiment:
        yield from _explain_experiment(context, solution.distribution)
        context.visit_once(("table", solution.distribution))
        return "So"
    return None


def make_distribution_statement(context: ExplanationContext, solution: DistributionResult) -> Node | None:
    """Return the node of the named family, table or density, or None if it is too long to print."""
    distribution, subject = solution.distribution, context.make_source_node(solution.subject)
    if distribution.family:
        return make_relation(subject, "~", distribution.make_distribution_node(context.decimals))
    if isinstance(distribution, Density):
        if distribution.n > 3 if isinstance(distribution, UniformSum) else len(distribution.spans) > 6:
            return None
        return equation(
            context.make_function_node("f", distribution.symbols, given=solution.given),
            make_density_node(context, distribution),
        )
    if (distribution.size or 0) > 100:
        return None
    return make_mass_table(context, distribution.symbol, get_masses(distribution), solution.given)


def _explain_components(
    context: ExplanationContext, explain_result: ResultExplainer, components: list[DistributionResult]
) -> Iterator[Step]:
    for component in components:
        yield from explain_distribution(context, explain_result, component)


def state_outcome_table(context: ExplanationContext, distribution: Discrete) -> Iterator[Step]:
    if context.visit_once(("table", distribution)):
        yield Step(
            make_mass_table(context, distribution.symbol, distribution.table),
            "Add the probabilities of the outcomes that give each value.",
        )


def _explain_experiment(context: ExplanationContext, distribution: Discrete) -> Iterator[Step]:
    yield from _explain_mass_sums(
        context, distribution, [(value, p) for _, value, p in distribution.experiment], None, None
    )


def _explain_mass_sums(
    context: ExplanationContext,
    distribution: DeclaredVariable,
    rows: list[tuple[sp.Expr, sp.Expr]],
    given: Event | None,
    condition_probability: sp.Expr | None,
) -> Iterator[Step]:
    """For each value, the sum of the probabilities of the outcomes that give it."""
    if (
        len(rows) > 3 * MAX_WRITTEN_TERM_COUNT
        or (distribution.size or 0) > MAX_WRITTEN_TERM_COUNT
        or not all(is_readable(p) for _, p in rows)
    ):
        return
    reason = "Add the probabilities of the outcomes that give each value" + (
        "." if condition_probability is None else ", and divide by that of the condition."
    )
    for (value,), total in distribution.get_outcomes().items():
        weight = make_sum([context.make_number(p) for x, p in rows if x == value])
        quotient = weight if condition_probability is None else weight / context.make_number(condition_probability)
        yield Step(
            equation(
                context.make_mass_node(distribution.symbols, {distribution.symbol: value}, given),
                quotient,
                context.make_number(total),
            ),
            reason,
        )
        reason = ""


def _explain_tabulation(
    context: ExplanationContext, explain_result: ResultExplainer, solution: DistributionResult, method: ByTabulation
) -> Generator[Step, None, str]:
    rows, condition_result = method
    if condition_result:
        yield from explain_result(context, condition_result)
    sums = list(
        _explain_mass_sums(
            context, solution.distribution, rows, solution.given, condition_result.value if condition_result else None
        )
    )
    yield from sums
    return "So" if sums else "Add the probabilities of the outcomes that give each value."


def _explain_closure(
    context: ExplanationContext, explain_result: ResultExplainer, solution: DistributionResult
) -> Generator[Step, None, str]:
    expr, distribution = solution.subject.expr, solution.distribution
    terms = list(split_linear_terms(expr)[1])
    has_several_terms = len(terms) > 1 or (terms[0].is_Symbol and isinstance(terms[0].source, SampleSum))
    if isinstance(distribution, Normal):
        yield from explain_result(context, solve_mean(solution.subject))
        yield from explain_result(context, solve_variance(solution.subject))
        operands = "independent Normal variables" if has_several_terms else "a Normal variable"
        return f"A linear function of {operands} is Normal, so"
    if isinstance(expr, sp.Min):
        return "The smallest exceeds a value when all of them do. Multiplying those probabilities shows that"
    if len(terms) > 1 or (has_several_terms and expr == terms[0]):
        return "The terms are independent, so their moment generating functions multiply, to that of"
    return "This is a standard result:" if terms[0].is_Pow else "Rescaling changes only the parameters:"


def explain_cdf_method(
    context: ExplanationContext, explain_result: ResultExplainer, solution: DistributionResult, method: ByCdf
) -> Iterator[Step]:
    """F(y) = P(Y ≤ y), in each range of y."""
    subject, y = solution.subject, method.symbol
    context.names.share_name(y, subject.form)
    if method.condition_result:
        yield from explain_result(context, method.condition_result)
    given = () if solution.given is None else (context.make_source_node(solution.given),)
    reason: str = Prose(t"Find the cumulative distribution function of {context.make_source_node(subject)} first.")
    for lower, upper, subregions, below in method.ranges:
        symbols = [x for x, *_ in subregions[0].limits]
        yield from state_densities(context, symbols)
        sides = [subject] + [subject.form.definition] * (subject.form.definition is not None)
        events = [
            Probability(make_relation(context.make_source_node(side), "≤", context.make_formula(y)), given)
            for side in sides
        ]
        chain = equation(context.make_function_node("F", [y], given=solution.given), *events)
        if method.condition_result:
            chain = chain.with_equality(
                make_sum([make_integral_node(context, context.make_formula(p.density), p.limits) for p in subregions])
                / context.make_label(method.condition_result.query)
            )
        elif len(symbols) == 1:
            solved = [
                context.make_interval(context.names.get_name(x), low, high) for ((x, low, high),), *_ in subregions
            ]
            chain = chain.with_equality(make_sum([Probability(event) for event in solved if event]))
            chain = chain.with_equality(
                make_sum(
                    [
                        make_integral_node(context, context.make_formula(region.density), region.limits)
                        for region in subregions
                    ]
                )
            )
        else:
            with extend_conditions(limits_to_conditions(((y, lower, upper),))):
                chain = append_integration(context, chain, integrate_regions(symbols, subregions))
        yield Step(attach_range(context, chain.with_equality(context.make_formula(below)), y, lower, upper), reason)
        reason = ""


def _explain_differentiation(
    context: ExplanationContext, solution: DistributionResult, method: ByCdf
) -> Iterator[Step]:
    y, reason = method.symbol, "The density is its derivative."
    for (lower, upper, _, below), slope in zip(method.ranges, method.slopes, strict=True):
        derivative = Derivative(context.make_formula(below), (context.names.get_value_name(y),), partial=False)
        chain = equation(
            context.make_function_node("f", [y], given=solution.given), derivative, context.make_formula(slope)
        )
        yield Step(attach_range(context, chain, y, lower, upper), reason)
        reason = ""


def _explain_conditional_density(
    context: ExplanationContext,
    explain_result: ResultExplainer,
    solution: DistributionResult,
    method: ByConditionalDensity,
) -> Generator[Step, None, str]:
    outer, value, height, joint = method
    yield from explain_distribution(context, explain_result, outer)
    x, y, at = outer.subject.form, solution.distribution.symbol, context.make_number(value)
    point = [at if symbol == x else context.names.get_value_name(symbol) for symbol in x.source.symbols]
    ratio = context.make_function_node("f", x.source.symbols, *point) / context.make_function_node("f", [x], at)
    chain = equation(context.make_function_node("f", [y], given=solution.given), ratio)
    if len(joint) == 1:
        _, lower, upper = solution.distribution.spans[0]  # type: ignore[attr-defined]
        yield Step(
            attach_range(
                context,
                chain.with_equality(context.make_formula(joint[0]) / context.make_number(height)),
                y,
                lower,
                upper,
            ),
            "Divide the joint density by the marginal density.",
        )
    else:
        yield Step(chain, "Divide the joint density by the marginal density.")
    return "So"


def _explain_extremum(
    context: ExplanationContext, explain_result: ResultExplainer, solution: DistributionResult, method: ByExtremum
) -> Generator[Step, None, str]:
    yield from _explain_components(context, explain_result, method.components)
    is_maximum, y = isinstance(solution.subject.expr, sp.Max), solution.distribution.symbol
    relation, letter = "≤" if is_maximum else ">", context.names.get_value_name(y)
    product = make_product(
        [
            Probability(make_relation(context.make_source_node(component.subject), relation, letter))
            for component in method.components
        ]
    )
    chain = equation(Probability(make_relation(context.names.get_name(y), relation, letter)), product)
    claim = "largest is at most a value when all are" if is_maximum else "smallest exceeds a value when all do"
    reason = f"The {claim}, and they are independent."
    if not method.cdf_spans:
        yield Step(chain, reason)
    for below, lower, upper in method.cdf_spans:
        yield Step(
            attach_range(
                context,
                chain.with_equality(context.make_formula(below if is_maximum else simplify_value(1 - below))),
                y,
                lower,
                upper,
            ),
            reason,
        )
        reason = ""
    return "Differentiate for the density:" if method.cdf_spans else "Take differences for the probabilities:"


def attach_range(context: ExplanationContext, statement: Node, x: RandomSymbol, lower: sp.Expr, upper: sp.Expr) -> Node:
    domain = context.make_interval(context.names.get_value_name(x), lower, upper, OPEN)
    return statement if domain is None else QualifiedStatement(statement, (domain,))
