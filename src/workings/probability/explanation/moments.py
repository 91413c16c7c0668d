"""The working of a probability or a moment: the chains of the intermediate results, and then its own."""

from collections.abc import Callable, Iterator

import sympy as sp

from workings.answer.steps import Prose, Step
from workings.probability.explanation import distributions
from workings.probability.explanation.areas import (
    ChainExplanation,
    describe_zero_area,
    explain_area,
    integrate_if_short,
)
from workings.probability.explanation.context import MAX_WRITTEN_TERM_COUNT, ExplanationContext
from workings.probability.explanation.facts import conclude_with_facts
from workings.probability.explanation.integrals import append_integration, make_integral_node, state_densities
from workings.probability.explanation.sums import (
    append_moment_series,
    explain_enumeration,
    explain_summation,
    make_series_node,
)
from workings.probability.families.counts import Counting
from workings.probability.families.declared import DeclaredVariable
from workings.probability.families.density import Density
from workings.probability.families.normal import Normal
from workings.probability.families.tables import Discrete
from workings.probability.model.conditions import use_conditions
from workings.probability.model.symbols import find_random_symbols, is_random, split_linear_terms
from workings.probability.model.variables import RandomVariable
from workings.probability.solver.records import (
    ByArea,
    ByCases,
    ByDistribution,
    ByEnumeration,
    ByEquivalentQuery,
    ByFamilyFormula,
    ByInspection,
    ByIntegration,
    ByLinearCombination,
    ByMomentConvolution,
    ByMonomials,
    ByProduct,
    ByProductMoment,
    ByQuotient,
    BySampleMoments,
    BySeries,
    BySquareRoot,
    BySummation,
    ConditionalCase,
    Query,
    QueryResult,
)
from workings.syntax import (
    Apply,
    Chain,
    DistributionNode,
    Indicator,
    Moment,
    Name,
    Neg,
    Node,
    Probability,
    Sum,
    get_terms,
    is_readable,
    make_product,
    make_relation,
    make_sum,
    sympy_to_ast,
)

# A Gamma or Beta density with a larger parameter is too long to print.
MAX_PRINTED_DENSITY_PARAMETER = 50
_MOMENT_NAMES = frozendict({"E": "mean", "Var": "variance"})


def explain_result(context: ExplanationContext, result: QueryResult, boxed: bool = False) -> Iterator[Step]:
    """Yield the steps of `result`, unless the working already has it or a declaration states it."""
    if (context.visit_once(result.query.key) and not _is_declared(result)) or boxed:
        chain, reason = yield from _explain_method(context, result)
        repeated = reason.endswith(".") and not context.visit_once(reason)
        yield Step(conclude_with_facts(context, chain, result.value, boxed), "" if repeated else reason, boxed)


def _is_declared(result: QueryResult) -> bool:
    is_single_variable = result.query.function.is_Symbol
    return (
        is_single_variable
        and isinstance(result.method, ByFamilyFormula)
        and isinstance(result.method.distribution, Normal)
    )


def _explain_method(context: ExplanationContext, result: QueryResult) -> ChainExplanation:
    query = result.query
    chain = Chain(context.make_label(query))
    match result.method:
        case ByInspection(reason):
            return chain.with_equality(context.make_number(result.value), reason), ""
        case ByEnumeration() as enumeration:
            yield from _state_outcome_tables(context, enumeration)
            return explain_enumeration(context, query, enumeration)
        case BySummation() as method:
            return explain_summation(context, query, method)
        case ByArea() as method:
            return (yield from explain_area(context, query, method, result.value))
        case ByIntegration() as method:
            return (yield from _explain_integration(context, query, method))
        case ByFamilyFormula(distribution):
            return (yield from _explain_family_formula(context, query, distribution))
        case ByEquivalentQuery(other, reason):
            return (
                yield from _continue_chain(context, chain.with_equality(context.make_label(other.query), reason), other)
            )
        case ByDistribution(solution, other):
            yield from distributions.explain_distribution(context, explain_result, solution)
            return (
                yield from _continue_chain(
                    context,
                    chain if solution.given is not None else chain.with_equality(context.make_label(other.query)),
                    other,
                )
            )
        case ByLinearCombination(constant, terms, reason):
            yield from _explain_results(context, [operand for _, operand in terms])
            if len(terms) > MAX_WRITTEN_TERM_COUNT:
                return chain, f"Add up the {len(terms)} terms ({reason})."
            weights = [_make_coefficient(context, query, coefficient, operand) for coefficient, operand in terms]
            return _append_formula(
                context,
                chain,
                [operand for _, operand in terms],
                lambda *operands: _make_linear_combination(
                    context, constant, weights, operands, _is_constant_first(query)
                ),
                reason,
            ), ""
        case ByProduct(factors):
            yield from _explain_results(context, factors)
            return _append_formula(
                context, chain, factors, lambda *operands: make_product(list(operands)), "by independence"
            ), ""
        case ByQuotient(QueryResult(Query("E"), _, ByEnumeration() as enumeration), [condition_result]):
            yield from explain_result(context, condition_result)
            return explain_enumeration(context, query, enumeration, condition_result.value)
        case ByQuotient(numerator, denominators):
            yield from _explain_results(
                context, [numerator, *denominators] if query.operator == "Corr" else [*denominators, numerator]
            )
            return _append_formula(
                context, chain, [numerator, *denominators], lambda above, *below: above / make_product(list(below))
            ), ""
        case ByProductMoment(product, means):
            yield from _explain_results(context, [*means, product])
            return _append_formula(
                context,
                chain,
                [product, *means],
                lambda product_moment, *m: product_moment - (m[0] * m[1] if m[1:] else m[0] ** 2),
            ), ""
        case BySquareRoot(variance):
            yield from explain_result(context, variance)
            return _append_formula(context, chain, [variance], lambda square: Apply("sqrt", (square,))), ""
        case ByCases(cases):
            return (yield from _explain_cases(context, query, cases))
        case BySeries() as method:
            return (yield from _explain_series(context, query, method))
        case ByMonomials(term_count):
            return (
                chain,
                f"Multiply out, and add the expectations of the {term_count:,} terms, which factor by independence.",
            )
        case ByMomentConvolution(summands, order):
            return _explain_convolution(context, query, summands, order)
        case BySampleMoments(sample, moments):
            yield from _explain_results(context, moments)
            n, reason = context.make_number(sample.n), "the copies are independent and identically distributed"
            if isinstance(query.function, sp.exp | sp.Pow) and len(moments) == 1:
                return _append_formula(context, chain, moments, lambda term_moment: term_moment**n, reason), ""
            if len(moments) == 1:
                return _append_formula(context, chain, moments, lambda term_moment: n * term_moment, reason), ""
            return chain, f"Multiply out the power of the sum, and use that {reason}."
    raise TypeError(f"no explanation for {result.method!r}")


def _explain_results(context: ExplanationContext, operands: list[QueryResult]) -> Iterator[Step]:
    for operand in operands:
        yield from explain_result(context, operand)


def _continue_chain(context: ExplanationContext, chain: Chain, other: QueryResult) -> ChainExplanation:
    """Extend `chain` by the chain of `other`, a query with the same value."""
    if not context.visit_once(other.query.key) and not isinstance(other.method, ByIntegration):
        return chain, ""
    rest, reason = yield from _explain_method(context, other)
    return Chain(chain.first, chain.links + rest.links), reason


def _append_formula(
    context: ExplanationContext,
    chain: Chain,
    operands: list[QueryResult],
    formula: Callable[..., Node],
    reason: str = "",
) -> Chain:
    """Extend `chain` by `formula` applied to the labels of `operands`, and then to their values."""
    chain = chain.with_equality(formula(*(context.make_label(operand.query) for operand in operands)), reason)
    if not all(is_readable(operand.value) for operand in operands):
        return chain
    return chain.with_equality(formula(*(context.make_number(operand.value) for operand in operands)))


def _make_coefficient(
    context: ExplanationContext, query: Query, coefficient: sp.Expr, operand: QueryResult
) -> tuple[bool, Node | None]:
    """Return whether the term is subtracted, and its coefficient. A variance's coefficient is shown as a square."""
    if query.operator == operand.query.operator == "Var":
        scale = split_linear_terms(query.function)[1][operand.query.function]
        return False, None if scale == 1 else context.make_number(scale) ** 2
    negative = coefficient.could_extract_minus_sign()
    size = -coefficient if negative else coefficient
    return negative, None if size == 1 else context.make_number(size)


def _is_constant_first(query: Query) -> bool:
    """Whether the constant term is printed first: in a complement, or if it was typed first, as in a + bX."""
    if not query.variables:
        return True
    names = set(map(Name.from_symbol, find_random_symbols(query.function)))
    return names.isdisjoint(get_terms(query.variables[0].node)[0].walk_tree())


def _make_linear_combination(
    context: ExplanationContext,
    constant: sp.Expr,
    weights: list[tuple[bool, Node | None]],
    operands: tuple[Node, ...],
    is_constant_first: bool,
) -> Node:
    terms = [
        (negative, operand if factor is None else factor * operand)
        for (negative, factor), operand in zip(weights, operands, strict=True)
    ]
    if constant != 0:
        negative = constant.could_extract_minus_sign()
        terms.insert(
            0 if is_constant_first else len(terms),
            (negative, context.make_number(-constant if negative else constant)),
        )
    return make_sum([Neg(term) if negative else term for negative, term in terms])


def _state_outcome_tables(context: ExplanationContext, enumeration: ByEnumeration) -> Iterator[Step]:
    for symbol in enumeration.symbols:
        if isinstance(symbol.source, Discrete) and symbol.source.experiment:
            yield from distributions.state_outcome_table(context, symbol.source)


def _explain_integration(context: ExplanationContext, query: Query, method: ByIntegration) -> ChainExplanation:
    chain = Chain(context.make_label(query))
    if not method.region_integrals and query.event is not None:
        return chain, describe_zero_area(context, query.event)
    yield from state_densities(context, method.symbols)
    joint = len({symbol.source for symbol in method.symbols}) > 1
    reason = "Integrate the density over the event." if query.operator == "P" else "Integrate against the density."
    return append_integration(
        context, chain, method
    ), "By independence, the joint density is the product of the densities. " * joint + reason


def _explain_family_formula(
    context: ExplanationContext, query: Query, distribution: DeclaredVariable
) -> ChainExplanation:
    chain, function = Chain(context.make_label(query)), query.function
    base, power = function.as_base_exp()
    order = int(power) if base == distribution.symbol else 0
    large = any(
        value.is_Rational and value > MAX_PRINTED_DENSITY_PARAMETER for value in distribution.parameters.values()
    )
    quoted = distribution.has_quoted_moments or (large and distribution.family in ("Gamma", "Beta"))
    if (
        isinstance(distribution, Density)
        and not quoted
        and (method := integrate_if_short(distribution, function, [distribution.support]))
    ):
        return (yield from _explain_integration(context, query, method))
    if isinstance(distribution, Counting) and not (quoted and order):
        chain = chain.with_equality(
            make_series_node(context, distribution, context.make_formula(function), distribution.support)
        )
        if order and distribution.series_name:
            return append_moment_series(context, chain, distribution, order), "Weight each value by its probability."
    elif isinstance(distribution, Density) and not (quoted and order):
        yield from state_densities(context, [distribution.symbol])
        integrand = context.make_formula(function) * context.make_function_node("f", distribution.symbols)
        chain = chain.with_equality(
            make_integral_node(context, integrand, ((distribution.symbol, *distribution.support),))
        )
    if not 0 < order <= 4:
        return chain, "This is a standard result for the family."

    def compute_formula(generic: DeclaredVariable) -> sp.Expr:
        return generic.compute_variance() if query.operator == "Var" else generic.moment(order)

    if all(value.is_Atom for value in distribution.parameters.values()):
        chain = chain.with_equality(context.instantiate_formula(distribution, compute_formula))
    generic = distribution.make_generic()
    with use_conditions(()):
        family, formula_node = (
            DistributionNode(distribution.family, tuple(map(sympy_to_ast, generic.canonical_parameters))),
            sympy_to_ast(compute_formula(generic)),
        )
    description = _MOMENT_NAMES[query.operator] if order == 1 else f"moment of order {order}"
    return chain, Prose(t"The {description} of {family} is {formula_node}.")


def _explain_cases(context: ExplanationContext, query: Query, cases: list[ConditionalCase]) -> ChainExplanation:
    chain, theorem = (
        Chain(context.make_label(query)),
        "total probability" if query.operator == "P" else "total expectation",
    )
    if len(cases) > MAX_WRITTEN_TERM_COUNT:
        return chain, f"Add up the {len(cases)} cases, by the law of {theorem}."
    yield from _explain_results(
        context, [result for *_, result in cases if not isinstance(result.method, ByInspection)]
    )
    chain = chain.with_equality(
        make_sum(
            [
                Probability(context.make_source_node(case)) * context.make_label(query._replace(given=case))
                for case, *_ in cases
            ]
        )
    )
    if all(is_readable(result.value) for *_, result in cases):
        chain = chain.with_equality(
            make_sum([context.make_number(p) * context.make_number(result.value) for _, p, result in cases]),
            "by independence",
        )
    return chain, f"By the law of {theorem},"


def _explain_series(context: ExplanationContext, query: Query, method: BySeries) -> ChainExplanation:
    count, term, start, cases = method
    chain, name = Chain(context.make_label(query)), context.names.get_name(count.symbol)
    reason = Prose(t"Condition on the value of {name}, and use independence.")
    tail = make_series_node(
        context, count, None if term == 1 else context.make_formula(term), (start, count.support[1])
    )
    if not cases:
        return chain.with_equality(tail), reason
    if len(cases) > MAX_WRITTEN_TERM_COUNT or not all(
        is_readable(sp.Tuple(case.probability, case.result.value)) for case in cases
    ):
        return chain, Prose(t"{reason} Add the first {str(len(cases))} cases one by one, and the rest as a series.")
    nontrivial = (case.result for case in cases if query.operator != "P" or case.result.value not in (0, 1))
    yield from _explain_results(
        context, [case_result for case_result in nontrivial if not isinstance(case_result.method, ByInspection)]
    )
    remainder = [] if term == 0 else [tail]
    labels = [
        Probability(context.make_source_node(case.event)) * context.make_label(query._replace(given=case.event))
        for case in cases
    ]
    numbers = [context.make_number(case.probability) * context.make_number(case.result.value) for case in cases]
    general_clause = Prose(
        t"For {make_relation(context.names.get_value_name(count.symbol), '≥', context.make_number(start))} the "
        t"conditional {'probability' if query.operator == 'P' else 'expectation'} is {context.make_formula(term)}."
    )
    chain = chain.with_equality(make_sum([*labels, *remainder])).with_equality(make_sum([*numbers, *remainder]))
    return chain, Prose(t"{reason} {general_clause}")


def _explain_convolution(
    context: ExplanationContext, query: Query, summands: list[sp.Expr], order: int
) -> tuple[Chain, str]:
    index = context.names.choose_auxiliary("jkim")
    first, last = (
        context.make_source_node(RandomVariable(operand)) for operand in (sp.Add(*summands[:-1]), summands[-1])
    )
    last_power = last ** (order - index)
    factors = [
        Apply("binomial", (sympy_to_ast(order), index)),
        Moment(
            "E",
            (first**index if query.event is None else first**index * Indicator(context.make_source_node(query.event)),),
        ),
        Moment("E", (last_power,)) if is_random(summands[-1]) else last_power,
    ]
    reason = "The terms are independent, so the binomial theorem gives the moments of the sum, one term at a time."
    return Chain(context.make_label(query)).with_equality(
        Sum(make_product(factors), index, sympy_to_ast(0), sympy_to_ast(order))
    ), reason
