"""Probabilities and expectations from their definitions, as sums or integrals."""

from contextlib import suppress

import sympy as sp

from workings.errors import LimitError
from workings.limits import MAX_INTEGRAL_DIMENSION_COUNT
from workings.probability.calculus.integrals import NoClosedFormError, integrate_iterated
from workings.probability.calculus.regions import Region, decompose_regions, find_crossings
from workings.probability.calculus.roots import UnsolvedEquationError
from workings.probability.calculus.series import count_run_values, partition_runs, sum_series
from workings.probability.calculus.simplification import simplify_value
from workings.probability.families.counts import Counting
from workings.probability.families.density import Density, make_interval_constraints
from workings.probability.model.conditions import UndecidedSignError, compare_values
from workings.probability.model.symbols import RandomSource, RandomSymbol
from workings.probability.model.variables import Event
from workings.probability.solver.enumeration import OutcomeTable, average_function, enumerate_outcomes
from workings.probability.solver.records import ByArea, ByIntegration, BySummation, Query, QueryResult


def solve_single_source(query: Query, source: RandomSource) -> QueryResult:
    if isinstance(source, Density) and query.operator == "P" and (result := _solve_by_area(query, source)):
        return result
    if source.continuous:
        return solve_by_integration(query, [source])
    if isinstance(source, Counting) and source.family != "Bernoulli":
        try:
            return _solve_by_runs(query, source)
        except UnsolvedEquationError:
            if source.size is None:
                raise
    return solve_by_enumeration(query, [source])


def solve_by_enumeration(
    query: Query, sources: list[RandomSource], tables: list[OutcomeTable] | None = None
) -> QueryResult:
    enumeration = enumerate_outcomes(sources, query.event, tables)
    return QueryResult(query, simplify_value(average_function(query.function, enumeration)), enumeration)


def _solve_by_runs(query: Query, count: Counting) -> QueryResult:
    inside, outside = ([count.support], []) if query.event is None else partition_runs(count, query.event)
    if query.operator == "E":
        if count.size is not None and count.size <= 12:
            return solve_by_enumeration(query, [count])
        return QueryResult(
            query,
            simplify_value(sp.Add(*(sum_series(count, query.function, run) for run in inside))),
            BySummation(count, inside),
        )
    complement = bool(count_run_values(count, outside) < count_run_values(count, inside))
    chosen = outside if complement else inside
    total = sp.Add(*(count.sum_masses(*run) for run in chosen))
    return QueryResult(
        query, simplify_value(1 - total if complement else total), BySummation(count, chosen, complement)
    )


def _solve_by_area(query: Query, distribution: Density) -> QueryResult | None:
    assert query.event is not None
    x = distribution.symbol
    _assume_thresholds_in_support(distribution, query.event)
    query_regions = decompose_regions(
        [x], [[(sp.S.One, make_interval_constraints(x, *distribution.support))]], query.event
    )
    intervals = [(lower, upper) for ((_, lower, upper),), _, _ in query_regions]
    areas = [distribution.compute_area(*interval) for interval in intervals]
    if any(area is None for area in areas):
        return None
    return QueryResult(query, simplify_value(sp.Add(*areas)), ByArea(distribution, intervals))


def _assume_thresholds_in_support(distribution: Density, event: Event) -> None:
    """Assume that each symbolic threshold of `event`, such as t in P(X > t), lies in the support."""
    lower, upper = distribution.support
    for threshold in find_crossings(event.differences, distribution.symbol):
        if compare_values(threshold, lower, 1) > 0:
            compare_values(upper, threshold, 1)


def solve_by_integration(query: Query, sources: list[RandomSource]) -> QueryResult:
    symbols = [symbol for source in sources for symbol in source.symbols]
    if len(symbols) > MAX_INTEGRAL_DIMENSION_COUNT:
        raise LimitError(
            f"An integral can run over at most {MAX_INTEGRAL_DIMENSION_COUNT} variables, and this needs {len(symbols)}."
        )
    if isinstance(sources[0], Density) and len(sources) == 1 and query.event is not None:
        _assume_thresholds_in_support(sources[0], query.event)
    try:
        method = _integrate_query(query, sources, symbols)
    except NoClosedFormError, UnsolvedEquationError:
        if len(symbols) == 1:
            raise
        method = _integrate_query(query, sources, symbols[::-1])
    if len(symbols) > 1 and query.operator == "E":
        _require_absolute_convergence(query, sources, method)
    return QueryResult(query, sum_integrals(method), method)


def _require_absolute_convergence(query: Query, sources: list[RandomSource], method: ByIntegration) -> None:
    """Raise `DivergenceError` if an inner integral cancels to a finite value while that of |function| is infinite."""
    if all(_is_integrable(region) for region, _ in method.region_integrals):
        return
    with suppress(NoClosedFormError, UnsolvedEquationError, UndecidedSignError):
        magnitude = sp.Abs(query.function, evaluate=False)
        query_regions = decompose_regions(
            method.symbols, [source.get_pieces() for source in sources], query.event, magnitude
        )
        if len(query_regions) > len(method.region_integrals):
            integrate_regions(method.symbols, query_regions)


def _is_integrable(region: Region) -> bool:
    """A sufficient condition: a polynomial, on a bounded region or against a density with exponential tails."""
    variables = [variable for variable, _, _ in region.limits]
    exponentials = sp.Tuple(*region.density.atoms(sp.exp))
    return bool(region.function.is_polynomial(*variables)) and all(
        exponentials.has(variable) or not (lower.is_infinite or upper.is_infinite)
        for variable, lower, upper in region.limits
    )


def _integrate_query(query: Query, sources: list[RandomSource], symbols: list[RandomSymbol]) -> ByIntegration:
    query_regions = decompose_regions(symbols, [source.get_pieces() for source in sources], query.event, query.function)
    return integrate_regions(symbols, [region for region in query_regions if region.function != 0] or query_regions)


def integrate_regions(symbols: list[RandomSymbol], query_regions: list[Region]) -> ByIntegration:
    return ByIntegration(
        symbols,
        [(region, integrate_iterated(region.function * region.density, region.limits)) for region in query_regions],
    )


def sum_integrals(method: ByIntegration) -> sp.Expr:
    return simplify_value(sp.Add(*(integrals[-1].value for _, integrals in method.region_integrals)))
