"""Unconditional probabilities and expectations. `_RULES` lists the methods in a course's order of preference."""

import math
from collections.abc import Callable

import sympy as sp

from workings.errors import LimitError, WorkingsError
from workings.limits import MAX_EXPANDED_TERM_COUNT, MAX_INTEGRAL_DIMENSION_COUNT, MAX_TABLE_OUTCOME_COUNT
from workings.probability.calculus.integrals import DivergenceError, NoClosedFormError
from workings.probability.calculus.simplification import simplify_value
from workings.probability.families.declared import DeclaredVariable
from workings.probability.families.sums import SampleSum
from workings.probability.model import variables
from workings.probability.model.conditions import assume_nonzero
from workings.probability.model.names import DERIVED_LETTERS, NameRequest
from workings.probability.model.symbols import (
    RandomSource,
    RandomSymbol,
    find_random_symbols,
    find_sources,
    group_independent,
    is_random,
    split_linear_terms,
)
from workings.probability.model.variables import (
    Comparison,
    CompoundEvent,
    Event,
    RandomVariable,
    find_definitions,
    join_events,
)
from workings.probability.solver import distributions
from workings.probability.solver.cases import condition_on_count, condition_on_table
from workings.probability.solver.direct_methods import solve_by_enumeration, solve_by_integration, solve_single_source
from workings.probability.solver.enumeration import (
    MAX_DIRECTLY_ENUMERATED_OUTCOME_COUNT,
    count_outcomes,
    truncate_outcomes,
)
from workings.probability.solver.powers import (
    average_monomials,
    compute_sample_moment,
    convolve_moments,
    validate_moment_order,
)
from workings.probability.solver.records import (
    ByDistribution,
    ByEquivalentQuery,
    ByFamilyFormula,
    ByInspection,
    ByLinearCombination,
    ByProduct,
    BySampleMoments,
    DistributionResult,
    Query,
    QueryResult,
)
from workings.probability.solver.rewriting import (
    estimate_term_count,
    expand_extremum_comparison,
    find_random_core,
    list_expressions,
    rewrite_in_terms_of,
    split_exponentials,
    substitute_query,
)

# The working does not expand a polynomial with more terms than this.
MAX_LISTED_TERM_COUNT = 40


def solve_probability(event: Event) -> QueryResult:
    return solve_unconditional(Query("P", event=event))


def solve_expectation(function: RandomVariable | sp.Expr, event: Event | None = None) -> QueryResult:
    """Solve E(function), or E[function · 1{event}] if `event` is not None."""
    return solve_unconditional(
        Query("E", (function if isinstance(function, RandomVariable) else RandomVariable(function),), event)
    )


def solve_unconditional(query: Query) -> QueryResult:
    sources = find_sources(*list_expressions(query))
    for difference in [] if query.event is None or len(sources) < 2 else query.event.differences:
        for coefficient in split_linear_terms(difference)[1].values():
            assume_nonzero(coefficient)
    for rule in _RULES:
        if result := rule(query, sources):
            return result
    raise WorkingsError(
        "No exact method applies to this combination of variables. "
        "Ask about their sum, or condition on one of them with given=."
    )


def _solve_constant(query: Query, sources: list[RandomSource]) -> QueryResult | None:
    if query.event is not None and (outcome := _decide_from_constants(query.event)) is not None:
        if not outcome:
            return QueryResult(query, sp.S.Zero, ByInspection("the event is impossible"))
        if query.operator == "P":
            return QueryResult(query, sp.S.One, ByInspection("the event is certain"))
        return _solve_equivalent(query, query._replace(event=None))
    return (
        None
        if find_random_symbols(*list_expressions(query))
        else QueryResult(query, query.function, ByInspection("it is a constant"))
    )


def _decide_from_constants(event: Event) -> bool | None:
    """Whether `event` occurs, if its comparisons of constants decide that, and otherwise None."""
    if isinstance(event, Comparison):
        if is_random(event.difference):
            return None
        return Comparison(RandomVariable(event.difference), event.relation, RandomVariable(sp.S.Zero)).make_predicate()(
            {}
        )
    assert isinstance(event, CompoundEvent)
    if event.connective == "not":
        return _decide_from_constants(event.operands[0].make_complement())
    decisive, is_open = event.connective == "or", False
    for outcome in map(_decide_from_constants, event.operands):
        if outcome == decisive:
            return decisive
        is_open |= outcome is None
    return None if is_open else not decisive


def _solve_named_expression(query: Query, sources: list[RandomSource]) -> QueryResult | None:
    if not (named := find_definitions(*list_expressions(query))):
        return None
    symbols = find_random_symbols(*list_expressions(query))
    if (
        query.event is not None
        and len(symbols) == 1
        and (solution := distributions.find_quotable_distribution(RandomVariable(symbols[0])))
    ):
        return _solve_by_distribution(query, solution, query)
    return _solve_equivalent(query, substitute_query(query, named))


def _solve_piecewise(query: Query, sources: list[RandomSource]) -> QueryResult | None:
    """Average a Piecewise function, such as X times an indicator, over each of its cases."""
    if not query.function.has(sp.Piecewise):
        return None
    weighted_results, earlier = [], [] if query.event is None else [query.event]
    for formula, condition in sp.piecewise_fold(query.function).args:
        case = [] if condition == sp.true else [variables.coerce_event(condition)]
        if formula != 0:
            weighted_results.append((sp.S.One, solve_expectation(formula, join_events("and", [*earlier, *case]))))
        earlier = [*earlier, *(event.make_complement() for event in case)]
    return combine_linearly(query, sp.S.Zero, weighted_results, "case by case")


def _solve_by_linearity(query: Query, sources: list[RandomSource]) -> QueryResult | None:
    if query.event is not None:
        return None
    constant, terms = split_linear_terms(query.function)
    if constant == 0 and list(terms.values()) == [1]:
        return None
    try:
        weighted_results = [(coefficient, solve_expectation(term)) for term, coefficient in terms.items()]
    except DivergenceError, NoClosedFormError:
        if len(sources) > 1 or query.function.is_polynomial() or len(terms) == 1:
            raise
        return None
    return combine_linearly(query, constant, weighted_results, "expectation is linear")


def _solve_by_independence(query: Query, sources: list[RandomSource]) -> QueryResult | None:
    if len(sources) < 2:
        return None
    factors = [f for f in sp.Mul.make_args(split_exponentials(query.function)) if f != 1]
    events = (
        []
        if query.event is None
        else list(query.event.map_comparisons(expand_extremum_comparison).flatten_operands("and"))
    )
    groups = group_independent([*factors, *(sp.Tuple(*(side.form for side in event.sides)) for event in events)])
    if len(groups) < 2:
        return None
    factor_results = []
    for group in groups:
        function = sp.Mul(*(factors[index] for index in group if index < len(factors)))
        group_events = [events[index - len(factors)] for index in group if index >= len(factors)]
        event = join_events("and", group_events) if group_events else None
        factor_results.append(
            solve_probability(event) if event is not None and function == 1 else solve_expectation(function, event)
        )
    return QueryResult(
        query,
        simplify_value(sp.Mul(*(factor_result.value for factor_result in factor_results))),
        ByProduct(factor_results),
    )


def _solve_independent_union(query: Query, sources: list[RandomSource]) -> QueryResult | None:
    if query.event is None or query.operator != "P" or len(sources) < 2:
        return None
    opposite = query.event.map_comparisons(expand_extremum_comparison).make_complement()
    conjuncts = opposite.flatten_operands("and")
    if len(group_independent(sp.Tuple(*(side.form for side in conjunct.sides)) for conjunct in conjuncts)) < 2:
        return None
    return _solve_by_complement(query, solve_probability(opposite))


def _solve_by_formula(query: Query, sources: list[RandomSource]) -> QueryResult | None:
    if (
        query.event is not None
        or len(sources) > 1
        or not isinstance(distribution := sources[0], DeclaredVariable)
        or distribution.family == "Bernoulli"
    ):
        return None
    base, power = query.function.as_base_exp()
    value = None
    if base == distribution.symbol and power.is_Integer and power > 0:
        validate_moment_order(int(power))
        if isinstance(distribution, SampleSum):
            return _solve_sample_moment(query, distribution, int(power))
        value = distribution.moment(int(power))
    elif not is_random(base) and not is_random(rate := power * sp.log(base) / distribution.symbol) and base.is_positive:
        if isinstance(distribution, SampleSum):
            term_result = solve_expectation(sp.exp(rate * distribution.term.form))
            return QueryResult(query, term_result.value**distribution.n, BySampleMoments(distribution, [term_result]))
        value = distribution.mgf(rate)
    return None if value is None else QueryResult(query, simplify_value(value), ByFamilyFormula(distribution))


def _solve_sample_moment(query: Query, sample: SampleSum, power: int) -> QueryResult:
    """Compute the moment of order `power` of `sample` from the moments of one term."""
    moments = [solve_expectation(sample.term if k == 1 else sample.term**k) for k in range(1, power + 1)]
    return QueryResult(
        query, compute_sample_moment([moment.value for moment in moments], sample.n), BySampleMoments(sample, moments)
    )


def _solve_by_polynomial_arithmetic(query: Query, sources: list[RandomSource]) -> QueryResult | None:
    if len(sources) < 2 or (term_count := estimate_term_count(query.function)) <= MAX_LISTED_TERM_COUNT:
        return None
    if (query.event is None or not count_outcomes(sources)) and (result := convolve_moments(query, solve_expectation)):
        return result
    is_listable = (count_outcomes(sources) or math.inf) <= MAX_TABLE_OUTCOME_COUNT and (
        query.event is not None or term_count > MAX_EXPANDED_TERM_COUNT
    )
    return None if is_listable else average_monomials(query, solve_expectation)


def _solve_by_expansion(query: Query, sources: list[RandomSource]) -> QueryResult | None:
    function, symbols = query.function, find_random_symbols(query.function)
    is_user_defined = (
        len(sources) == 1 and not isinstance(sources[0], SampleSum) and not getattr(sources[0], "family", "")
    )
    if query.event is not None or is_user_defined:
        return None
    if not function.is_polynomial(*symbols):
        expanded = split_exponentials(function)
    elif estimate_term_count(function) <= MAX_EXPANDED_TERM_COUNT:
        expanded = sp.Poly(function, *symbols).as_expr()
    else:
        return None
    if expanded == function or not (expanded.is_Add or split_linear_terms(expanded)[1] != {expanded: 1}):
        return None
    return _solve_equivalent(query, query._replace(variables=(RandomVariable(expanded),)))


def _solve_by_sample_distribution(query: Query, sources: list[RandomSource]) -> QueryResult | None:
    sample = next((source for source in sources if isinstance(source, SampleSum)), None)
    return (
        None
        if sample is None
        else _solve_by_distribution(query, distributions.derive_sample_distribution(sample), query)
    )


def _solve_if_single_source(query: Query, sources: list[RandomSource]) -> QueryResult | None:
    return solve_single_source(query, sources[0]) if len(sources) == 1 else None


def _solve_by_combined_distribution(query: Query, sources: list[RandomSource]) -> QueryResult | None:
    differences = [] if query.event is None else query.event.differences
    core = find_random_core(next(expr for expr in (*differences, query.function) if is_random(expr)))
    symbol = RandomSymbol.create_symbol(NameRequest(letters=DERIVED_LETTERS), definition=RandomVariable(core))
    if (other := rewrite_in_terms_of(query, core, symbol)) is None:
        return None
    size = count_outcomes(sources)
    integrable = len(sources) <= (MAX_INTEGRAL_DIMENSION_COUNT if core.is_Add else 2)
    is_directly_solvable = (
        size <= MAX_DIRECTLY_ENUMERATED_OUTCOME_COUNT
        if size
        else integrable or not all(source.continuous for source in sources)
    )
    solution = distributions.find_quotable_distribution(RandomVariable(symbol)) or (
        None if is_directly_solvable else distributions.derive_combined_distribution(RandomVariable(symbol))
    )
    return solution and _solve_by_distribution(query, solution, other)


def _solve_if_enumerable(query: Query, sources: list[RandomSource]) -> QueryResult | None:
    if count_outcomes(sources):
        return solve_by_enumeration(query, sources)
    if query.event is None:
        return None
    if (tables := truncate_outcomes(sources, query.event)) is not None:
        return solve_by_enumeration(query, sources, tables)
    if (
        query.operator == "P"
        and (tables := truncate_outcomes(sources, opposite := query.event.make_complement())) is not None
    ):
        return _solve_by_complement(query, solve_by_enumeration(Query("P", event=opposite), sources, tables))
    return None


def _validate_expansion_size(query: Query, sources: list[RandomSource]) -> None:
    """The remaining rules nest one sum or integral for each source, and expand the function inside them."""
    if len(sources) > 2 and estimate_term_count(query.function) > MAX_EXPANDED_TERM_COUNT:
        raise LimitError(f"An expression can expand to at most {MAX_EXPANDED_TERM_COUNT:,} terms. Lower its powers.")


def _solve_by_absolute_difference(query: Query, sources: list[RandomSource]) -> QueryResult | None:
    """Apply max(X, Y) = (X + Y + |X - Y|)/2 or its analogue for min, if X - Y has a named distribution."""
    extreme = query.function
    if query.event is not None or not isinstance(extreme, sp.Max | sp.Min) or len(extreme.args) != 2:
        return None
    x, y = map(RandomVariable, extreme.args)
    if not (is_random(x.form) and is_random(y.form) and distributions.find_quotable_distribution(x - y)):
        return None
    halved = (x + y + abs(x - y) if isinstance(extreme, sp.Max) else x + y - abs(x - y)) / 2
    return _solve_equivalent(query, query._replace(variables=(halved,)))


def _solve_if_continuous(query: Query, sources: list[RandomSource]) -> QueryResult | None:
    return solve_by_integration(query, sources) if all(source.continuous for source in sources) else None


_RULES: list[Callable[[Query, list[RandomSource]], QueryResult | None]] = [
    _solve_constant,
    _solve_named_expression,
    _solve_piecewise,
    _solve_by_linearity,
    _solve_by_independence,
    _solve_independent_union,
    _solve_by_formula,
    _solve_by_polynomial_arithmetic,
    _solve_by_expansion,
    _solve_by_sample_distribution,
    _solve_if_single_source,
    _solve_by_combined_distribution,
    _solve_if_enumerable,
    _validate_expansion_size,
    lambda query, sources: condition_on_table(query, sources, solve_unconditional),
    lambda query, sources: condition_on_count(query, sources, solve_unconditional),
    _solve_by_absolute_difference,
    _solve_if_continuous,
]


def combine_linearly(
    query: Query, constant: sp.Expr, terms: list[tuple[sp.Expr, QueryResult]], reason: str
) -> QueryResult:
    value = constant + sp.Add(*(coefficient * result.value for coefficient, result in terms))
    return QueryResult(query, simplify_value(value), ByLinearCombination(constant, terms, reason))


def _solve_by_complement(query: Query, opposite: QueryResult) -> QueryResult:
    return combine_linearly(query, sp.S.One, [(sp.S.NegativeOne, opposite)], "the complement")


def _solve_equivalent(query: Query, other: Query) -> QueryResult:
    result = solve_unconditional(other)
    return QueryResult(query, result.value, ByEquivalentQuery(result))


def _solve_by_distribution(query: Query, solution: DistributionResult, other: Query) -> QueryResult:
    result = solve_unconditional(substitute_query(other, {solution.subject.form: solution.distribution}))
    return QueryResult(query, result.value, ByDistribution(solution, result))
