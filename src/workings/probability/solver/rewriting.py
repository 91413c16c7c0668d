"""Rewriting of a query in other variables."""

import math

import sympy as sp

from workings.probability.model.symbols import find_random_symbols, is_random, split_linear_terms
from workings.probability.model.variables import (
    REVERSED_RELATIONS,
    Comparison,
    Event,
    RandomVariable,
    find_definitions,
    join_events,
    substitute_event,
    substitute_variable,
)
from workings.probability.solver.records import Query


def list_expressions(query: Query) -> list[sp.Expr]:
    """Return the expressions in the variables and event of `query`, excluding its condition."""
    sides = [] if query.event is None else query.event.sides
    return [variable.form for variable in (*query.variables, *sides)]


def substitute_query(query: Query, replacements: dict[sp.Expr, RandomVariable]) -> Query:
    """Return `query` with `replacements` applied to its variables, event and condition."""
    event, given = (
        None if original is None else substitute_event(original, replacements)
        for original in (query.event, query.given)
    )
    return Query(
        query.operator, tuple(substitute_variable(variable, replacements) for variable in query.variables), event, given
    )


def expand_definitions(query: Query) -> Query:
    """Expand the named expressions of `query` until it contains only declared variables."""
    while named := find_definitions(*list_expressions(query)):
        query = substitute_query(query, named)
    return query


def find_random_core(expr: sp.Expr) -> sp.Expr:
    """Return the innermost subexpression through which `expr` is random: X + Y in |2(X + Y) - 3|."""
    while len(inner := [argument for argument in expr.args if is_random(argument)]) == 1:
        expr = inner[0]
    if not expr.is_Add:
        return expr
    terms = split_linear_terms(expr)[1]
    scale = next(iter(terms.values()))
    content = sp.Add(*(coefficient * term for term, coefficient in terms.items())).as_content_primitive()[0]
    unit = scale if all(abs(coefficient) == abs(scale) for coefficient in terms.values()) else content
    return sp.Add(*(coefficient / unit * term for term, coefficient in terms.items()))


def rewrite_in_terms_of(query: Query, core: sp.Expr, symbol: sp.Expr) -> Query | None:
    """Rewrite `query` with `symbol` for `core`, or return None unless it is random through `core` alone."""
    term, coefficient = next(iter(split_linear_terms(core)[1].items()))
    replacements = {term: (symbol - (core - coefficient * term)) / coefficient}

    def rewrite_expression(expr: sp.Expr) -> sp.Expr:
        result = expr.xreplace(replacements)
        return result if len(find_random_symbols(result)) < 2 else sp.expand_mul(result)

    def rewrite_comparison(old: Comparison) -> Comparison:
        left, right = rewrite_expression(old.left.form), rewrite_expression(old.right.form)
        if len(find_random_symbols(left, right)) > 1:
            constant, terms = split_linear_terms(rewrite_expression(old.difference))
            left, right = sp.Add(*(c * operand for operand, c in terms.items())), -constant
            if left.could_extract_minus_sign():
                return Comparison(RandomVariable(-left), REVERSED_RELATIONS[old.relation], RandomVariable(-right))
        return Comparison(RandomVariable(left), old.relation, RandomVariable(right))

    event = None if query.event is None else query.event.map_comparisons(rewrite_comparison)
    other = Query(
        query.operator, tuple(RandomVariable(rewrite_expression(variable.form)) for variable in query.variables), event
    )
    return other if find_random_symbols(*list_expressions(other)) == [symbol] else None


def expand_extremum_comparison(comparison: Comparison) -> Event:
    """Rewrite max(X, Y) ≤ c as X ≤ c and Y ≤ c, and likewise for min and the other inequalities."""
    extreme, relation = comparison.left.form, comparison.relation
    if not isinstance(extreme, sp.Max | sp.Min) or relation in "=≠" or is_random(comparison.right.form):
        return comparison
    is_conjunction = isinstance(extreme, sp.Max) == (relation in "<≤")
    operands = sorted(extreme.args, key=str)
    return join_events(
        "and" if is_conjunction else "or",
        [Comparison(RandomVariable(operand), relation, comparison.right) for operand in operands],
    )


def split_exponentials(function: sp.Expr) -> sp.Expr:
    """e^(X + Y) as e^X e^Y."""
    return sp.Mul(*(
        sp.expand_power_exp(sp.exp(sp.expand_mul(factor.exp)), deep=False) if isinstance(factor, sp.exp) else factor
        for factor in sp.Mul.make_args(function)
    ))  # fmt: skip


def estimate_term_count(polynomial: sp.Expr) -> int:
    """Return an upper bound on the number of terms in the expansion of `polynomial`."""
    sizes = [estimate_term_count(argument) for argument in polynomial.args] if is_random(polynomial) else []
    if polynomial.is_Pow and sizes and polynomial.exp.is_Integer and polynomial.exp > 0:
        return int(sp.binomial(sizes[0] + polynomial.exp - 1, min(sizes[0] - 1, polynomial.exp)))
    return sum(sizes) if polynomial.is_Add and sizes else math.prod(sizes)
