"""Conversion of an event to the limits of iterated integrals, by cylindrical decomposition.

The boundaries of the event, of the supports and of the integrand's formulas are solved for the innermost variable. The
intersections and singularities of those solutions are the boundaries for the next variable out. All signs are constant
between adjacent boundaries, so one sample point classifies each cell.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from functools import cmp_to_key
from typing import NamedTuple

import sympy as sp

from workings.errors import LimitError
from workings.limits import MAX_REGION_CELL_COUNT
from workings.probability.calculus.roots import (
    find_formula_boundaries,
    find_sign_boundaries,
    find_singularities,
    find_vanishing_factors,
    find_zeros,
)
from workings.probability.model.conditions import compare_values, resolve_sign
from workings.probability.model.pointwise import (
    UndefinedExpressionError,
    evaluate_at_point,
    make_evaluator,
    select_branch,
)
from workings.probability.model.symbols import DensityPiece, RandomSymbol, SamplePoint, is_random, resolve_definitions
from workings.probability.model.variables import Event

type IntegrationLimit = tuple[RandomSymbol, sp.Expr, sp.Expr]


class Region(NamedTuple):
    """The limits of each variable, outermost first, and the function and density that apply within them."""

    limits: tuple[IntegrationLimit, ...]
    function: sp.Expr
    density: sp.Expr


def decompose_regions(
    variables: Sequence[RandomSymbol],
    densities: list[list[DensityPiece]],
    event: Event | None,
    function: sp.Expr = sp.S.One,
) -> list[Region]:
    """Return the regions in which `event` occurs and all `densities` are positive.

    A region is split wherever `function` or a density changes its formula.
    """
    pieces = [piece for density in densities for piece in density]
    edges = [edge for body, constraints in pieces for expr in constraints for edge in find_sign_boundaries(expr)]
    edges += [
        edge
        for expr in map(resolve_definitions, [] if event is None else event.differences)
        for edge in find_sign_boundaries(expr)
    ]
    edges += [edge for body in (function, *(body for body, _ in pieces)) for edge in find_formula_boundaries(body)]
    cuts = _find_cuts(variables, edges)
    if math.prod(len(level) + 1 for level in cuts) > MAX_REGION_CELL_COUNT:
        raise LimitError(
            f"This region has more than {MAX_REGION_CELL_COUNT:,} cells. Ask about fewer variables at once."
        )
    predicate = event.make_predicate() if event is not None else lambda point: True
    tests = [
        [(body, [make_evaluator(expr) for expr in constraints]) for body, constraints in density]
        for density in densities
    ]

    def classify_cell(point: SamplePoint) -> list[Region]:
        bodies = []
        for density in tests:
            active_bodies = (
                body
                for body, constraints in density
                if all(_is_positive(constraint, point) for constraint in constraints)
            )
            bodies.append(next(active_bodies, sp.S.Zero))
        if 0 in bodies or not predicate(point):
            return []
        evaluate_at_point(function, point)
        density = select_branch(sp.Mul(*bodies), point)
        return [Region((), select_branch(function, point), density)] if density != 0 else []

    def decompose_level(point: SamplePoint) -> list[Region]:
        if len(point) == len(variables):
            return classify_cell(point)
        x = variables[len(point)]
        spans: list[tuple[sp.Expr, sp.Expr, list[Region]]] = []
        for (lower, start), (upper, end) in itertools.pairwise(_sort_cuts(cuts[len(point)], point)):
            inner = decompose_level({**point, x: pick_interior_point(start, end)})
            if spans and spans[-1][2] == inner and not _may_be_singular(inner, x, lower):
                lower = spans.pop()[0]
            spans.append((lower, upper, inner))
        return [
            region._replace(limits=((x, low, high), *region.limits)) for low, high, inner in spans for region in inner
        ]

    return decompose_level({})


def find_crossings(exprs: Iterable[sp.Expr], x: RandomSymbol) -> list[sp.Expr]:
    """Return the real values of `x` at which any of `exprs` may change sign."""
    (cuts,) = _find_cuts([x], [edge for expr in exprs for edge in find_sign_boundaries(expr)])
    return [cut for cut in cuts if _evaluate_if_real(cut, {}) is not None]


def pick_interior_point(start: sp.Expr, end: sp.Expr) -> sp.Expr:
    """Return a value strictly between `start` and `end`, rational if possible."""
    if start.is_infinite or end.is_infinite:
        return sp.S.Zero if start.is_infinite and end.is_infinite else end - 1 if start.is_infinite else start + 1
    middle = (start + end) / 2
    if not middle.is_Rational and middle.is_number:
        rational_midpoint = sp.Rational(str(middle.evalf(6)))
        return (
            rational_midpoint
            if compare_values(start, rational_midpoint) < 0 < compare_values(end, rational_midpoint)
            else middle
        )
    return middle


def _find_cuts(variables: Sequence[RandomSymbol], edges: list[sp.Expr]) -> list[list[sp.Expr]]:
    """For each of `variables`, return its values on `edges` as formulas in the outer variables."""
    if not variables:
        return []
    *outer, x = variables
    edge_factors = list(dict.fromkeys(factor for edge in edges for factor in find_vanishing_factors(edge)))
    cuts = list(dict.fromkeys(zero for edge_factor in edge_factors for zero in find_zeros(edge_factor, x)))
    if not outer:
        return [cuts]
    outer_edges = [edge_factor for edge_factor in edge_factors if not edge_factor.has(x)]
    outer_edges += [
        edge_factor.as_independent(x, as_Add=True)[0]
        for edge_factor in edge_factors
        if _can_vanish_for_all(edge_factor, x)
    ]
    outer_edges += [edge for cut in cuts for edge in find_singularities(cut)]
    outer_edges += [first - second for first, second in itertools.combinations(cuts, 2)]
    return [*_find_cuts(outer, outer_edges), cuts]


def _can_vanish_for_all(edge_factor: sp.Expr, x: RandomSymbol) -> bool:
    """Whether a solution for `x` may be unbounded, as that of 1/x = y is at y = 0."""
    return bool(edge_factor.has(x) and not edge_factor.is_polynomial(x))


def _sort_cuts(cuts: list[sp.Expr], point: SamplePoint) -> list[tuple[sp.Expr, sp.Expr]]:
    """Return the distinct `cuts` that are real at `point`, each with its value there, sorted from -∞ to ∞."""
    real = [(cut, value) for cut in cuts if (value := _evaluate_if_real(cut, point)) is not None]

    def compare_cuts(first: tuple[sp.Expr, sp.Expr], second: tuple[sp.Expr, sp.Expr]) -> int:
        """Compare two cuts. If their order depends on a parameter, assume the order in which they were written."""
        return compare_values(first[1], second[1], 1 if cuts.index(first[0]) > cuts.index(second[0]) else -1)

    distinct = [(-sp.oo, -sp.oo)]
    for cut, value in sorted(real, key=cmp_to_key(compare_cuts)):
        if compare_values(distinct[-1][1], value):
            distinct.append((cut, value))
    return [*distinct, (sp.oo, sp.oo)]


def _evaluate_if_real(cut: sp.Expr, point: SamplePoint) -> sp.Expr | None:
    try:
        value = evaluate_at_point(cut, point)
    except UndefinedExpressionError:
        return None
    for node in value.atoms(sp.Pow, sp.log):
        if (isinstance(node, sp.log) or not node.exp.is_integer) and resolve_sign(node.args[0], 1) < 0:
            return None
    return None if value.has(sp.I, sp.zoo, sp.nan) else value


def _is_positive(function: Callable[[SamplePoint], sp.Expr], point: SamplePoint) -> bool:
    try:
        return resolve_sign(function(point)) > 0
    except UndefinedExpressionError:
        return False


def _may_be_singular(inner: list[Region], x: RandomSymbol, at: sp.Expr) -> bool:
    """Whether an integrand or inner limit may be singular at x = `at`, so that the integral must be split there."""
    for region in inner:
        formulas = [region.function, region.density, *(end for _, *bounds in region.limits for end in bounds)]
        for edge in (edge for formula in formulas for edge in find_singularities(formula) if is_random(edge)):
            if region.limits or sp.expand(edge.xreplace({x: at})) == 0:
                return True
    return False
