"""Normalization: the proof that a distribution has total probability 1, and the normalizing constant."""

from collections.abc import Iterator, Mapping
from typing import Any

import sympy as sp

from workings.answer import Answer, Step
from workings.errors import WorkingsError
from workings.inputs.keys import parse_name
from workings.probability.calculus.simplification import simplify_value
from workings.probability.distributions import prepare_distribution
from workings.probability.families.declared import parse_nonrandom
from workings.probability.families.formulas import DensityFormula, integrate_density, validate_density
from workings.probability.families.tables import Discrete, pair_probabilities
from workings.probability.model.names import NameRequest, choose_unused_name
from workings.probability.model.symbols import RandomSymbol
from workings.probability.model.variables import RandomVariable
from workings.probability.results import QueryContext
from workings.probability.solver.direct_methods import integrate_regions
from workings.syntax import Name
lazy from workings.probability.explanation.context import ExplanationContext
lazy from workings.probability.explanation.normalization import (
    explain_density_constant,
    explain_table_constant,
    explain_total_probability,
)


def total_probability(x: object) -> Answer:
    """The working that the probabilities sum to 1, or that the density integrates to 1."""
    query_context, solution = prepare_distribution(x, None)

    def generate_steps(context: ExplanationContext) -> Iterator[Step]:
        return explain_total_probability(context, solution)

    return query_context.make_answer(sp.S.One, generate_steps)


def normalizing_constant(
    density: Any, support: Any = None, *, constant: object = None, variables: Any = None
) -> Answer:
    """Return the constant that makes `density`, a formula or a table `{value: formula}`, a distribution.

    If `constant` is None, it is the only unknown of the formula, or its c or k, or else a new factor c.
    """
    if isinstance(density, Mapping) and not any(isinstance(key, tuple) for key in density) and support is None:
        table = {
            parse_nonrandom(x, "A value"): parse_nonrandom(p, "A probability")
            for x, p in pair_probabilities(density, None)
        }
        query_context, total = QueryContext(), sp.Add(*table.values())
        c, value = _solve_constant(total, constant)
        Discrete({x: p.xreplace({c: value}) for x, p in table.items()})
        return query_context.make_answer(
            value,
            lambda context: explain_table_constant(context, list(table.values()), c, value),
            lambda context: Name.from_symbol(c),
        )
    formula = DensityFormula(density, support, variables, count=None if _is_joint(support, variables) else 1)
    symbols = [
        RandomSymbol.create_symbol(NameRequest(letters=name.letter[0].upper() + "XYWUV")) for name in formula.names
    ]
    pieces = formula.make_pieces(symbols)
    parameters = sp.Tuple(*pieces).free_symbols - set(symbols)
    query_context = QueryContext(*map(RandomVariable, parameters))
    with query_context.collect_assumptions():
        density_regions, total = integrate_density(symbols, pieces)
        if constant is None and not _find_unknowns(total):
            factor = choose_unused_name("ckCK", [*formula.names, *map(Name.from_symbol, parameters)])
            constant, pieces = factor.symbol, [(factor.symbol * body, constraints) for body, constraints in pieces]
            density_regions, total = integrate_density(symbols, pieces)
        c, value = _solve_constant(total, constant)
        validate_density(symbols, [(body.xreplace({c: value}), constraints) for body, constraints in pieces])
        method = integrate_regions(symbols, density_regions)
    return query_context.make_answer(
        value, lambda context: explain_density_constant(context, method, c, value), lambda context: Name.from_symbol(c)
    )


def _is_joint(support: Any, variables: Any) -> bool:
    if variables is not None:
        return len(variables) > 1
    return (
        len(support) > 1
        if isinstance(support, Mapping)
        else isinstance(support, str | sp.Basic) and "x" in str(support) and "y" in str(support).replace("infty", "")
    )


def _find_unknowns(total: sp.Expr) -> list[sp.Symbol]:
    symbols = sorted(total.free_symbols, key=str)
    conventional = [symbol for symbol in symbols if symbol.name in ("c", "k", "C", "K")]
    return conventional or [symbol for symbol in symbols if len(symbols) == 1 and not total.diff(symbol).has(symbol)]


def _solve_constant(total: sp.Expr, constant: object) -> tuple[sp.Symbol, sp.Expr]:
    candidates = (
        [s for s in total.free_symbols if Name.from_symbol(s) == parse_name(constant)]
        if constant is not None
        else _find_unknowns(total)
    )
    if len(candidates) != 1 or (slope := simplify_value(total.diff(candidates[0]))).has(candidates[0]) or slope == 0:
        raise WorkingsError('The total must be linear in one unknown constant. Name it, as in constant="c".')
    return candidates[0], simplify_value((1 - total.xreplace({candidates[0]: sp.S.Zero})) / slope)
