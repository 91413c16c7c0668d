"""Expressions as sums of products, each of a function of the parameters and a function of the observation."""

from collections import defaultdict
from collections.abc import Collection

import sympy as sp

from workings.probability.calculus.budget import try_within_budget

type SeparatedTerms = list[tuple[sp.Expr, sp.Expr]]


def separate_variables(
    expression: sp.Expr, first_symbols: Collection[sp.Symbol], second_symbols: Collection[sp.Symbol]
) -> SeparatedTerms | None:
    """Pairs (a, b) whose products add up to `expression`, or None if it has no such form.

    Each a is free of `second_symbols`, each b is free of `first_symbols`, and no two of the a are proportional.
    """
    expanded = try_within_budget(lambda: sp.expand(expression, force=True))
    if expanded is None:
        return None
    coefficients: defaultdict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.Zero)
    for term in sp.Add.make_args(expanded):
        coefficient, function = sp.factor_terms(term).as_independent(*second_symbols, as_Add=False)
        if function.has(*first_symbols):
            return None
        coefficients[function] += coefficient
    functions: defaultdict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.Zero)
    for function, coefficient in coefficients.items():
        ratios = ((key, sp.cancel(coefficient / key)) for key in functions)
        key, ratio = next((pair for pair in ratios if not pair[1].has(*first_symbols)), (coefficient, 1))
        if key != 0:
            functions[key] += ratio * function
    return list(functions.items())
