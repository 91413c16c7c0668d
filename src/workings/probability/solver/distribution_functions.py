"""The CDF, quantiles and modes of a distribution."""

import itertools
from collections.abc import Callable
from functools import cmp_to_key

import sympy as sp

from workings.errors import WorkingsError
from workings.probability.calculus.integrals import DivergenceError, evaluate_endpoint
from workings.probability.calculus.regions import find_crossings
from workings.probability.calculus.roots import UnsolvedEquationError
from workings.probability.calculus.simplification import simplify_value
from workings.probability.families.counts import Counting
from workings.probability.families.declared import DeclaredVariable
from workings.probability.families.density import Density, DensitySpan
from workings.probability.model.conditions import compare_values
from workings.probability.solver.enumeration import get_masses
from workings.probability.solver.expectations import solve_probability
from workings.probability.solver.transforms import compute_cdf_spans, extend_cdf

_comparison_key = cmp_to_key(compare_values)


def compute_cdf_pieces(distribution: DeclaredVariable) -> list[DensitySpan]:
    """Return the CDF on the real line. Each formula applies on the half-open interval [lower, upper)."""
    if isinstance(distribution, Density):
        return extend_cdf(distribution, distribution.symbol)
    if distribution.size is None:
        raise WorkingsError("The CDF of this variable has infinitely many steps. Give a number: cdf(X, 3).")
    table = dict(sorted(get_masses(distribution).items(), key=lambda row: _comparison_key(row[0])))
    levels = [sp.S.Zero, *map(simplify_value, itertools.accumulate(table.values()))]
    return [(level, *bounds) for level, bounds in zip(levels, itertools.pairwise([-sp.oo, *table, sp.oo]), strict=True)]


def compute_quantile(distribution: DeclaredVariable, p: sp.Expr) -> tuple[sp.Expr, sp.Expr | None]:
    """Return the smallest x with P(X ≤ x) ≥ `p`, and for a continuous variable the formula of the CDF at x."""
    if isinstance(distribution, Counting):
        minimum = distribution.support[0]
        steps = _find_first_true(
            lambda k: compare_values(solve_probability(distribution <= minimum + k * distribution.step).value, p) >= 0
        )
        return minimum + steps * distribution.step, None
    if not isinstance(distribution, Density):
        return next(
            lower for level, lower, _ in compute_cdf_pieces(distribution) if compare_values(level, p) >= 0
        ), None
    x = distribution.symbol
    if (closed_form := distribution.quantile(p)) is not None:
        return simplify_value(closed_form), distribution.below(x)
    for cdf_formula, lower, upper in compute_cdf_spans(distribution):
        if upper == distribution.support[1] or compare_values(cdf_formula.xreplace({x: upper}), p) >= 0:
            try:
                roots = find_crossings([cdf_formula - p], x)
            except UnsolvedEquationError:
                break
            for root in roots:
                if (
                    compare_values(root, lower) > 0
                    and compare_values(upper, root) >= 0
                    and _is_root(cdf_formula - p, x, root)
                ):
                    return simplify_value(root), cdf_formula
    raise WorkingsError("This quantile has no closed form that can be found. Use cdf to try values.")


def _is_root(equation: sp.Expr, x: sp.Symbol, root: sp.Expr) -> bool:
    """Whether the candidate `root` solves `equation`, rather than only being a boundary of its formula."""
    excess = equation.xreplace({x: root})
    trial = excess.xreplace(dict.fromkeys(excess.free_symbols, sp.Rational(3, 7)))
    return bool(trial.is_finite is not False and abs(trial.evalf(40)) < 1e-30)


def _find_first_true(predicate: Callable[[int], bool]) -> int:
    """Return the smallest nonnegative integer at which the monotone `predicate` is true."""
    lower, upper = -1, 0
    while not predicate(upper):
        lower, upper = upper, 2 * upper + 1
    while upper - lower > 1:
        middle = (lower + upper) // 2
        lower, upper = (lower, middle) if predicate(middle) else (middle, upper)
    return upper


def find_modes(distribution: DeclaredVariable) -> list[sp.Expr]:
    """Return the values at which the probability or the density is largest."""
    if (isinstance(distribution, Density) or not distribution.get_parameter_symbols()) and (
        closed_form := distribution.modes()
    ) is not None:
        return closed_form
    if isinstance(distribution, Density):
        heights = dict(sorted(_list_peak_candidates(distribution), key=lambda peak: _comparison_key(peak[1])))
    elif distribution.size is None:
        raise WorkingsError("The mode of this variable needs numbers for its parameters and a named distribution.")
    else:
        heights = get_masses(distribution)
    highest = max(heights.values(), key=_comparison_key)
    modes = [x for x, height in heights.items() if compare_values(height, highest) == 0]
    if isinstance(distribution, Density) and any(
        not f.has(distribution.symbol) and compare_values(f, highest) == 0 for f, *_ in distribution.spans
    ):
        raise WorkingsError("The density is flat at its highest, so every value there is a mode. Ask for the median.")
    return sorted(modes, key=_comparison_key) if len(modes) > 1 and not sp.Tuple(*modes).free_symbols else modes


def _list_peak_candidates(distribution: Density) -> list[tuple[sp.Expr, sp.Expr]]:
    """Return each span bound and stationary point of the density, with the density there."""
    x, peaks = distribution.symbol, []
    for body, lower, upper in distribution.spans:
        stationary_points = [
            root
            for root in find_crossings([body.diff(x)], x)
            if compare_values(root, lower, 1) > 0 < compare_values(upper, root, 1)
        ]
        peaks += [(simplify_value(root), body.xreplace({x: root})) for root in stationary_points]
        for end, side in ((lower, "+"), (upper, "-")):
            try:
                height = sp.S.Zero if end.is_infinite else evaluate_endpoint(body, x, end, side)
            except DivergenceError:
                height = sp.oo
            if height is None:
                raise UnsolvedEquationError
            peaks.append((end, height))
    return peaks
