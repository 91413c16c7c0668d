"""Sums over the values of discrete variables."""

from operator import methodcaller

import sympy as sp
from sympy.functions.combinatorial.numbers import stirling

from workings.probability.calculus.series import ValueRun, count_run_values
from workings.probability.explanation.context import MAX_WRITTEN_TERM_COUNT, ExplanationContext
from workings.probability.families.counts import Counting
from workings.probability.families.masses import FormulaCount
from workings.probability.families.sums import TableSum
from workings.probability.model.symbols import SamplePoint
from workings.probability.solver.records import ByEnumeration, BySummation, Query
from workings.syntax import (
    Brackets,
    Chain,
    Div,
    Mul,
    Name,
    Node,
    Power,
    Sum,
    is_readable,
    make_product,
    make_sum,
    sympy_to_ast,
)

# Up to this many terms of a PMF formula are written individually.
MAX_EXPLICIT_MASS_COUNT = 3
_X = sp.Symbol("x")


def explain_enumeration(
    context: ExplanationContext, query: Query, enumeration: ByEnumeration, condition_probability: sp.Expr | None = None
) -> tuple[Chain, str]:
    """Return the sum over the outcomes, with each probability divided by `condition_probability` if that is passed."""
    chain, rows, symbols = Chain(context.make_label(query)), enumeration.rows, enumeration.symbols
    short = 0 < len(rows) <= MAX_WRITTEN_TERM_COUNT and all(is_readable(p) for _, p in rows)
    if query.operator == "P":
        weights = [_make_outcome_probability(context, point) for point, _ in rows[:MAX_WRITTEN_TERM_COUNT]]
        if short:
            chain = chain.with_equality(
                make_sum([context.make_mass_node(symbols, point) for point, _ in rows])
            ).with_equality(make_sum(weights))
        elif len({p for _, p in rows}) == 1:
            chain = chain.with_equality(sympy_to_ast(len(rows)) * context.make_number(rows[0][1]))
        return chain, _describe_enumeration(len(rows), len({symbol.source for symbol in symbols}) > 1, short)
    return _make_weighted_sum(context, query, enumeration, condition_probability), "Weight each value by its " + (
        "probability." if condition_probability is None else "conditional probability."
    )


def _make_outcome_probability(context: ExplanationContext, point: SamplePoint) -> Node:
    """The probability of an outcome, with a factor for each independent source."""
    factors = []
    for source in dict.fromkeys(symbol.source for symbol in point):
        values = tuple(point[symbol] for symbol in source.symbols)
        factors.append(
            context.make_number(source.mass(*values) if isinstance(source, Counting) else source.get_outcomes()[values])
        )
    return make_product([Brackets((factor,)) for factor in factors] if factors[1:] else factors)


def _make_weighted_sum(
    context: ExplanationContext, query: Query, enumeration: ByEnumeration, condition_probability: sp.Expr | None
) -> Chain:
    """Return Σ g(x) P(X = x) over the variables of g, with the other variables marginalized."""
    (variable,), chain = query.variables, Chain(context.make_label(query))
    symbols = [symbol for symbol in enumeration.symbols if symbol in variable.mentions]
    if not symbols or not variable.form.free_symbols <= variable.expr.free_symbols:
        return chain
    if query.event is None:
        formula = context.make_source_node(variable, context.names.get_value_name) * context.make_mass_node(
            symbols, given=query.given
        )
        for symbol in reversed(symbols):
            formula = Sum(formula, context.names.get_value_name(symbol))
        chain = chain.with_equality(formula)
    groups: dict[tuple[sp.Expr, ...], list[sp.Expr]] = {}
    for point, p in enumeration.rows:
        groups.setdefault(tuple(point[symbol] for symbol in symbols), []).append(p)
    if len(groups) > MAX_WRITTEN_TERM_COUNT or not all(is_readable(p) for _, p in enumeration.rows):
        return chain
    terms = []
    for values, probabilities in groups.items():
        weight = (
            make_sum(list(map(context.make_number, probabilities)))
            if len(enumeration.rows) <= MAX_WRITTEN_TERM_COUNT
            else context.make_number(sp.Add(*probabilities))
        )
        weight = weight if condition_probability is None else weight / context.make_number(condition_probability)
        value = context.make_node_at(variable, dict(zip(symbols, values, strict=True)))
        terms.append(value * (Brackets((weight,)) if isinstance(weight, Name | Mul | Power | Div) else weight))
    return chain.with_equality(make_sum(terms))


def _describe_enumeration(outcomes: int, independent: bool, short: bool) -> str:
    if outcomes < 2:
        return "" if outcomes else "No possible outcome lies in the event."
    count = "" if short else f"{outcomes:,} "
    return (
        f"Add the probabilities of the {count}outcomes in the event."
        + " Each is a product, by independence." * independent
    )


def explain_summation(context: ExplanationContext, query: Query, method: BySummation) -> tuple[Chain, str]:
    count, runs, complement = method
    chain = Chain(context.make_label(query))
    if not runs:
        return (
            chain,
            "Every possible value lies in the event." if complement else "No possible value lies in the event.",
        )
    if query.operator == "E":
        weight = context.make_source_node(query.variables[0], context.names.get_value_name)
        return chain.with_equality(
            make_sum([make_series_node(context, count, weight, run) for run in runs])
        ), "Weight each value by its probability."

    def combine_terms(terms: list[Node]) -> Node:
        return make_sum([sympy_to_ast(1), *(-term for term in terms)]) if complement else make_sum(terms)

    if count_run_values(count, runs) <= MAX_EXPLICIT_MASS_COUNT:
        values = [first + k * count.step for first, last in runs for k in range((last - first) / count.step + 1)]
        chain = chain.with_equality(
            combine_terms([context.make_mass_node(count.symbols, {count.symbol: x}) for x in values])
        )
        if not isinstance(count, TableSum):
            chain = chain.with_equality(
                combine_terms([make_mass_formula(context, count, context.make_number(x)) for x in values])
            )
    elif count.step == 1:
        chain = chain.with_equality(combine_terms([make_series_node(context, count, None, run) for run in runs]))
    return chain, "It is shorter to add the probabilities of the other values." if complement else ""


def make_mass_formula(context: ExplanationContext, count: Counting, x: Node) -> Node:
    """P(X = x) by the family's formula."""
    if isinstance(count, FormulaCount):
        return context.make_formula(count.mass(count.symbol)).substitute_nodes(
            {context.names.get_value_name(count.symbol): x}
        )
    if not count.family:
        return context.make_mass_node(count.symbols)
    return context.instantiate_formula(count, lambda generic: generic.mass(_X), x=x)  # type: ignore[attr-defined]


def make_series_node(context: ExplanationContext, count: Counting, weight: Node | None, run: ValueRun) -> Node:
    x = context.names.get_value_name(count.symbol)
    term = make_mass_formula(context, count, x)
    return Sum(term if weight is None else weight * term, x, *map(context.make_number, run))


def append_moment_series(context: ExplanationContext, chain: Chain, count: Counting, k: int) -> Chain:
    """Extend `chain` to E(X^k) through the series of the factorial moments, each of which has a known sum."""
    x = context.names.get_value_name(count.symbol)
    orders = range(k, 0, -1)

    def combine_orders(terms: list[Node]) -> Node:
        return make_sum(
            [
                term if stirling(k, j) == 1 else sympy_to_ast(stirling(k, j)) * term
                for j, term in zip(orders, terms, strict=True)
            ]
        )

    falling = [make_product([x, *(x - i for i in range(1, j))]) for j in orders]
    chain = chain.with_equality(
        combine_orders([make_series_node(context, count, weight, count.support) for weight in falling])
    )
    if count.make_factorial_moment_series(1, _X) is not None:
        index = context.names.choose_auxiliary("jkim").symbol
        terms = [
            context.instantiate_formula(count, methodcaller("make_factorial_moment_series", j, index)) for j in orders
        ]
        chain = chain.with_equality(combine_orders(terms), "shift the index")
    sums = [context.instantiate_formula(count, methodcaller("compute_factorial_moment", j)) for j in orders]
    return chain.with_equality(combine_orders(sums), count.series_name)
