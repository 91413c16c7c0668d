"""Conditional probabilities, expectations and distributions."""

import sympy as sp

from workings.errors import WorkingsError
from workings.probability.calculus.simplification import simplify_value
from workings.probability.families.formulas import JointDensity
from workings.probability.families.sums import SampleSum
from workings.probability.model.conditions import assume_condition, find_sign, make_inequality
from workings.probability.model.symbols import (
    RandomSource,
    RandomSymbol,
    are_independent,
    find_random_symbols,
    find_sources,
    is_random,
    resolve_definitions,
)
from workings.probability.model.variables import Comparison, Event, RandomVariable
from workings.probability.solver import distributions
from workings.probability.solver.definedness import validate_cancelled_operations
from workings.probability.solver.direct_methods import solve_by_integration
from workings.probability.solver.enumeration import count_outcomes, enumerate_outcomes, truncate_outcomes
from workings.probability.solver.expectations import solve_probability, solve_unconditional
from workings.probability.solver.records import (
    ByDistribution,
    ByEquivalentQuery,
    ByQuotient,
    ByStages,
    DistributionResult,
    Query,
    QueryResult,
)
from workings.probability.solver.rewriting import expand_definitions, list_expressions, substitute_query
from workings.probability.solver.transforms import derive_by_cdf, derive_conditional_density


def solve_conditional(query: Query) -> QueryResult:
    """Solve a P or E `query`, with or without a condition."""
    given, unconditional = query.given, query._replace(given=None)
    if given is None:
        return solve_unconditional(query)
    if (fixed := _match_fixed_variable(given, list_expressions(query))) is not None:
        solution = derive_conditional_density(*fixed, given)
        inner = substitute_query(
            expand_definitions(unconditional),
            {fixed[0]: RandomVariable(fixed[1]), solution.subject.form: solution.distribution},
        )
        others = find_sources(*list_expressions(inner))
        if not all(source.continuous for source in others):
            raise WorkingsError("Under a condition on a joint density, ask about continuous variables only.")
        result = solve_by_integration(inner, others)
        return QueryResult(query, result.value, ByDistribution(solution, result))
    condition_result = solve_condition_probability(given)
    if are_independent(sp.Tuple(*list_expressions(query)), sp.Tuple(*given.differences)):
        result = solve_unconditional(unconditional)
        return QueryResult(query, result.value, ByEquivalentQuery(result, "by independence"))
    joint_result = solve_unconditional(
        unconditional._replace(event=given if query.event is None else query.event & given)
    )
    return QueryResult(
        query, simplify_value(joint_result.value / condition_result.value), ByQuotient(joint_result, [condition_result])
    )


def solve_condition_probability(given: Event) -> QueryResult:
    """Solve P(given), and raise if it is 0."""
    condition_result = solve_probability(given)
    if find_sign(condition_result.value) == 0:
        raise WorkingsError(
            f"The condition {given!r} has probability 0, so nothing can be conditioned on it. "
            "Pass an event with positive probability"
            + (", such as an interval." if any(s.continuous for s in find_sources(*given.differences)) else ".")
        )
    if condition_result.value.is_rational_function() and condition_result.value.free_symbols:
        assume_condition(make_inequality(condition_result.value, 0))
    return condition_result


def derive_conditional_distribution(subject: RandomVariable, given: Event | None) -> DistributionResult:
    validate_cancelled_operations(Query("E", (subject,), given=given), solve_probability)
    if given is None:
        return distributions.derive_distribution(subject)
    if (fixed := _match_fixed_variable(given, [subject.form])) is not None:
        solution = derive_conditional_density(*fixed, given)
        if subject.expr != solution.subject.form:
            raise WorkingsError("Given one variable of a joint density, ask for the distribution of the other itself.")
        return solution._replace(subject=subject)
    condition_result = solve_condition_probability(given)
    sources = find_sources(subject.form, *given.differences)
    if all(source.continuous for source in sources):
        return derive_by_cdf(subject, condition_result)
    declared = expand_definitions(Query("P", event=given)).event
    assert declared is not None
    tables = None if count_outcomes(sources) else truncate_outcomes(sources, declared)
    if tables is None and not count_outcomes(sources):
        return _tabulate_with_samples(subject, sources, condition_result)
    return distributions.tabulate_distribution(subject, enumerate_outcomes(sources, given, tables), condition_result)


def _tabulate_with_samples(
    subject: RandomVariable, sources: list[RandomSource], condition_result: QueryResult
) -> DistributionResult:
    """Tabulate `subject` given the event of `condition_result`, after deriving the table of each sample sum."""
    if not all(map(_has_finite_table, sources)):
        raise WorkingsError("This conditional distribution has no table or density. Ask for its probabilities with P.")
    samples = {s: distributions.derive_sample_distribution(s) for s in sources if isinstance(s, SampleSum)}
    tables = [(samples[s].distribution if isinstance(s, SampleSum) else s).get_outcomes() for s in sources]
    enumeration = enumerate_outcomes(sources, condition_result.query.event, tables)
    final = distributions.tabulate_distribution(subject, enumeration, condition_result)
    return final._replace(method=ByStages(list(samples.values()), final))


def _has_finite_table(source: RandomSource) -> bool:
    if isinstance(source, SampleSum):
        return source.n.is_Integer and all(map(_has_finite_table, source.get_parent_sources()))
    return source.size is not None


def _match_fixed_variable(given: Event, exprs: list[sp.Expr]) -> tuple[RandomSymbol, sp.Expr] | None:
    """If `given` fixes one variable of a joint density and `exprs` contain another, return that variable and value."""
    if not isinstance(given, Comparison) or given.relation != "=" or is_random(given.right.form):
        return None
    x = given.left.expr
    if not isinstance(x, RandomSymbol) or not isinstance(x.source, JointDensity):
        return None
    partners = set(x.source.symbols) - {x}
    return (x, given.right.form) if partners & set(find_random_symbols(*map(resolve_definitions, exprs))) else None
