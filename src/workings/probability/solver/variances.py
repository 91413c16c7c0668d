"""Variances, covariances and correlations."""

import itertools

import sympy as sp

from workings.errors import WorkingsError
from workings.probability.calculus.simplification import simplify_value
from workings.probability.families.declared import DeclaredVariable
from workings.probability.families.sums import SampleSum
from workings.probability.model.conditions import find_sign, simplify_square_root
from workings.probability.model.symbols import are_independent, group_independent, split_linear_terms
from workings.probability.model.variables import Event, RandomVariable, find_definitions
from workings.probability.solver.conditioning import solve_conditional
from workings.probability.solver.expectations import combine_linearly
from workings.probability.solver.records import (
    ByEquivalentQuery,
    ByFamilyFormula,
    ByInspection,
    ByProductMoment,
    ByQuotient,
    BySampleMoments,
    BySquareRoot,
    Query,
    QueryResult,
)
from workings.probability.solver.rewriting import substitute_query


def solve_mean(x: RandomVariable, given: Event | None = None) -> QueryResult:
    return solve_conditional(Query("E", (x,), given=given))


def solve_variance(x: RandomVariable, given: Event | None = None) -> QueryResult:
    query = Query("Var", (x,), given=given)
    if result := _solve_with_definitions(query):
        return result
    constant, terms = split_linear_terms(x.form)
    if not terms:
        solve_mean(x, given)
        return QueryResult(query, sp.S.Zero, ByInspection("it is a constant"))
    if (constant != 0 or list(terms.values()) != [1]) and (
        all(term.is_Symbol for term in terms) or are_independent(*terms)
    ):
        return _solve_sum_variance(query, terms)
    distribution = x.form.source if x.form.is_Symbol and given is None else None
    if isinstance(distribution, SampleSum):
        term_variance = solve_variance(distribution.term)
        return QueryResult(
            query, simplify_value(distribution.n * term_variance.value), BySampleMoments(distribution, [term_variance])
        )
    if isinstance(distribution, DeclaredVariable) and distribution.has_quoted_moments:
        return QueryResult(query, simplify_value(distribution.compute_variance()), ByFamilyFormula(distribution))
    center, square = solve_mean(x, given), solve_mean(x**2, given)
    return QueryResult(query, simplify_value(square.value - center.value**2), ByProductMoment(square, [center]))


def _solve_sum_variance(query: Query, terms: dict[sp.Expr, sp.Expr]) -> QueryResult:
    """Var(aX + bY) = a² Var(X) + b² Var(Y) + 2ab Cov(X, Y), without the covariances of independent terms."""
    pairs = list(terms.items())
    groups = group_independent(terms) if query.given is None else [list(range(len(terms)))]
    weighted_results = [(c**2, solve_variance(RandomVariable(term), query.given)) for term, c in pairs]
    for group in groups:
        for (x, a), (y, b) in itertools.combinations([pairs[index] for index in group], 2):
            weighted_results.append((2 * a * b, solve_covariance(RandomVariable(x), RandomVariable(y), query.given)))
    reason = "by independence" if len(groups) > 1 else "the variance of a sum" if len(terms) > 1 else "shift and scale"
    return combine_linearly(query, sp.S.Zero, weighted_results, reason)


def solve_covariance(x: RandomVariable, y: RandomVariable, given: Event | None = None) -> QueryResult:
    query = Query("Cov", (x, y), given=given)
    if x.form == y.form:
        variance_result = solve_variance(x, given)
        return QueryResult(query, variance_result.value, ByEquivalentQuery(variance_result))
    if result := _solve_with_definitions(query):
        return result
    left, right = split_linear_terms(x.form)[1], split_linear_terms(y.form)[1]
    if not left or not right or (given is None and are_independent(x.form, y.form)):
        solve_mean(x, given), solve_mean(y, given)
        return QueryResult(
            query, sp.S.Zero, ByInspection("by independence" if left and right else "one of them is a constant")
        )
    if [*left, *right] != [x.form, y.form]:
        pairs = itertools.product(left.items(), right.items())
        weighted_results = [
            (a * b, solve_covariance(RandomVariable(u), RandomVariable(v), given)) for (u, a), (v, b) in pairs
        ]
        return combine_linearly(query, sp.S.Zero, weighted_results, "covariance is linear in each argument")
    means, product = [solve_mean(x, given), solve_mean(y, given)], solve_mean(x * y, given)
    return QueryResult(
        query, simplify_value(product.value - means[0].value * means[1].value), ByProductMoment(product, means)
    )


def solve_standard_deviation(x: RandomVariable, given: Event | None = None) -> QueryResult:
    square = solve_variance(x, given)
    return QueryResult(Query("SD", (x,), given=given), simplify_square_root(square.value), BySquareRoot(square))


def solve_correlation(x: RandomVariable, y: RandomVariable, given: Event | None = None) -> QueryResult:
    sd_results = [solve_standard_deviation(x, given), solve_standard_deviation(y, given)]
    for sd_result in sd_results:
        if find_sign(sd_result.value) == 0:
            raise WorkingsError("One of the variables is constant, so they have no correlation. Ask for Cov.")
    covariance_result = solve_covariance(x, y, given)
    value = covariance_result.value / simplify_square_root(
        simplify_value((sd_results[0].value * sd_results[1].value) ** 2)
    )
    return QueryResult(
        Query("Corr", (x, y), given=given), simplify_value(value), ByQuotient(covariance_result, sd_results)
    )


def _solve_with_definitions(query: Query) -> QueryResult | None:
    """Solve `query` with its named expressions expanded, or return None if it has none."""
    if not (named := find_definitions(*(variable.form for variable in query.variables))):
        return None
    x, *others = substitute_query(query._replace(given=None), named).variables
    result = solve_covariance(x, others[0], query.given) if others else solve_variance(x, query.given)
    return QueryResult(query, result.value, ByEquivalentQuery(result))
