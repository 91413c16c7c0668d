"""High moments of polynomials in independent variables, by arithmetic in a polynomial ring."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import reduce
from operator import itemgetter

import sympy as sp
from sympy.polys.rings import PolyElement, PolyRing

from workings.errors import LimitError
from workings.limits import (
    MAX_CONVOLVED_EVENT_TERM_COUNT,
    MAX_CONVOLVED_ORDER,
    MAX_EVENT_FACTOR_COUNT,
    MAX_FACTOR_COUNT,
    MAX_MOMENT_ORDER,
    MAX_PRODUCT_COUNT,
)
from workings.probability.calculus.simplification import simplify_value
from workings.probability.families.declared import DeclaredVariable
from workings.probability.model.symbols import (
    RandomSymbol,
    find_random_symbols,
    group_independent,
    is_random,
    split_linear_terms,
)
from workings.probability.model.variables import Event
from workings.probability.solver.records import ByMomentConvolution, ByMonomials, Query, QueryResult

type ExpectationSolver = Callable[[sp.Expr, Event | None], QueryResult]


def validate_moment_order(order: int) -> None:
    if order > MAX_MOMENT_ORDER:
        raise LimitError(f"A moment can have order at most {MAX_MOMENT_ORDER}.")


def convolve_moments(query: Query, find_expectation: ExpectationSolver) -> QueryResult | None:
    """E[(A + B + ...)^k] for independent A, B, ..., or None if the function has another form.

    With an event, A is the sum of the terms that the event depends on, and only its moments are restricted to it.
    """
    base, exponent = query.function.as_base_exp()
    if not (base.is_Add and exponent.is_Integer and 1 < exponent <= MAX_CONVOLVED_ORDER):
        return None
    constant, terms = split_linear_terms(base)
    scaled_terms = [coefficient * term for term, coefficient in terms.items()]
    event_group, other_groups = _split_by_event(list(terms), query.event)
    groups = sorted(other_groups) if query.event is None else [event_group, *sorted(other_groups)]
    summands = [sp.Add(*(scaled_terms[index] for index in group)) for group in groups]
    if len(summands) < 2 or not all(groups):
        return None
    order = int(exponent)
    if math.comb(order + len(event_group), order) > MAX_CONVOLVED_EVENT_TERM_COUNT:
        return None
    summands += [constant] * (constant != 0)
    counter = ProductCounter()
    counter.add_products((len(summands) - 1) * order**2 // 2)
    moments = [
        _find_moment(summand**k, find_expectation)
        if query.event is None or index
        else find_expectation(summand**k, query.event).value
        for index, summand in enumerate(summands)
        for k in range(order + 1)
    ]
    polynomials = _to_polynomials(moments, counter)
    total, *others = (polynomials[start : start + order + 1] for start in range(0, len(moments), order + 1))
    for sequence in others:
        orders = [order] if sequence is others[-1] else range(order + 1)
        total = [
            sum(counter.multiply_polynomials(total[j], sequence[k - j]) * math.comb(k, j) for j in range(k + 1))
            for k in orders
        ]
    return QueryResult(query, simplify_value(total[-1].as_expr()), ByMomentConvolution(summands, order))


def average_monomials(query: Query, find_expectation: ExpectationSolver) -> QueryResult | None:
    """The expectation of a polynomial, term by term. Each monomial splits into independent factors.

    The result is None if the variables and the event do not fall into two or more independent groups.
    """
    generators = list(dict.fromkeys(_find_generators(query.function)))
    event_group, other_groups = _split_by_event(generators, query.event)
    groups = [*other_groups, event_group]
    if sum(any(is_random(generators[index]) for index in group) for group in groups) < 2:
        return None
    counter = ProductCounter()
    (polynomial,) = _to_polynomials([query.function], counter)
    counter.add_products(len(polynomial) * len(groups))
    projections = [itemgetter(*group) if group else lambda exponents: () for group in groups]
    monomials = {}
    for group_index, (group, project) in enumerate(zip(groups, projections, strict=True)):
        for key, exponents in {project(exponents): exponents for exponents in polynomial}.items():
            monomials[group_index, key] = sp.Mul(*(generators[index] ** exponents[index] for index in group))
    event_keys = {key for key in monomials if key[0] == len(other_groups) and query.event is not None}
    if len(monomials) > MAX_FACTOR_COUNT or len(event_keys) > MAX_EVENT_FACTOR_COUNT:
        raise LimitError(
            f"This moment needs more than {MAX_FACTOR_COUNT:,} other moments, or more than {MAX_EVENT_FACTOR_COUNT} "
            "conditional ones. Lower its order."
        )
    values = [
        find_expectation(monomial, query.event).value if key in event_keys else _find_moment(monomial, find_expectation)
        for key, monomial in monomials.items()
    ]
    moments = dict(zip(monomials, _to_polynomials(values, counter), strict=True))
    total: dict[tuple[int, ...], object] = defaultdict(int)
    for exponents, coefficient in polynomial.items():
        factors = (moments[group_index, project(exponents)] for group_index, project in enumerate(projections))
        for key, weight in reduce(counter.multiply_polynomials, factors).items():
            total[key] += coefficient * weight
    value = next(iter(moments.values())).ring.from_dict(total).as_expr()
    return QueryResult(query, simplify_value(value), ByMonomials(len(polynomial)))


def _split_by_event(exprs: list[sp.Expr], event: Event | None) -> tuple[list[int], list[list[int]]]:
    """The indices of the `exprs` that `event` depends on, and those of the others in independent groups."""
    sides = sp.Tuple(*(side.form for side in ([] if event is None else event.sides)))
    *other_groups, event_group = sorted(group_independent([*exprs, sides]), key=max)
    return event_group[:-1], other_groups


def _find_moment(function: sp.Expr, find_expectation: ExpectationSolver) -> sp.Expr:
    """E(function). The formula of a family is used directly, which avoids simplifying an intermediate result."""
    if not is_random(function):
        return function
    coefficient, power = function.as_independent(*find_random_symbols(function), as_Add=False)
    base, order = power.as_base_exp()
    if isinstance(base, RandomSymbol) and isinstance(base.source, DeclaredVariable) and order.is_Integer and order > 0:
        validate_moment_order(int(order))
        if (moment := base.source.moment(int(order))) is not None:
            return coefficient * moment
    return find_expectation(function, None).value


def compute_sample_moment(moments: list[sp.Expr], size: sp.Expr) -> sp.Expr:
    """The moment of order len(moments) of a sum of `size` copies, by the recurrence for a power of a series."""
    counter = ProductCounter()
    n, *term_moments = _to_polynomials([size, *moments], counter)
    results = [n.ring.one]
    for k in range(1, len(moments) + 1):
        weights = ((math.comb(k - 1, j - 1) * (n + 1) - math.comb(k, j)) * term_moments[j - 1] for j in range(1, k + 1))
        results.append(sum(map(counter.multiply_polynomials, weights, results[::-1], strict=True)))
    return simplify_value(results[-1].as_expr())


class ProductCounter:
    """Multiplies polynomials, and raises `LimitError` after `MAX_PRODUCT_COUNT` products of monomials."""

    def __init__(self) -> None:
        self.product_count = 0

    def add_products(self, product_count: int) -> None:
        self.product_count += product_count
        if self.product_count > MAX_PRODUCT_COUNT:
            raise LimitError(
                f"This moment needs more than {MAX_PRODUCT_COUNT:,} multiplications. "
                "Lower its order, or give numbers for the parameters."
            )

    def multiply_polynomials(self, left: PolyElement, right: PolyElement) -> PolyElement:
        self.add_products(len(left) * len(right))
        return left * right


def _to_polynomials(values: list[sp.Expr], counter: ProductCounter) -> list[PolyElement]:
    """`values` in one ring. Each part that is not a sum, a product or a positive power becomes a generator."""
    generators = list(dict.fromkeys(generator for value in values for generator in _find_generators(value)))
    ring = PolyRing(generators or [sp.Dummy()], sp.QQ)
    elements = dict(zip(generators, ring.gens, strict=False))

    def convert_value(value: sp.Expr) -> PolyElement:
        if value.is_Rational:
            return ring(value)
        if value.is_Add:
            return ring.add(*map(convert_value, value.args))
        if value.is_Mul:
            return reduce(counter.multiply_polynomials, map(convert_value, value.args))
        base, exponent = _split_power(value)
        polynomial = elements[base] if base in elements else convert_value(base)
        counter.add_products(math.comb(len(polynomial) + exponent - 1, exponent))
        return polynomial**exponent

    return list(map(convert_value, values))


def _find_generators(value: sp.Expr) -> Iterator[sp.Expr]:
    base, _ = _split_power(value)
    if base.is_Add or base.is_Mul:
        for argument in base.args:
            yield from _find_generators(argument)
    elif not base.is_Rational:
        yield base


def _split_power(value: sp.Expr) -> tuple[sp.Expr, int]:
    """`value` as a base and a positive integer exponent: (1/p, 3) for p⁻³."""
    if value.is_Pow and value.exp.is_Integer:
        return value.base ** sp.sign(value.exp), abs(int(value.exp))
    return value, 1
