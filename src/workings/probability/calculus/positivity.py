"""The search for a point at which a user-defined density is negative."""

import itertools

import sympy as sp

from workings.errors import WorkingsError
from workings.probability.calculus.regions import IntegrationLimit, Region, find_crossings, pick_interior_point
from workings.probability.model.conditions import compare_values, find_sign
from workings.probability.model.pointwise import evaluate_at_point
from workings.probability.model.symbols import SamplePoint

# If the zeros of a density cannot be computed, it is evaluated at these fractions of each variable's range.
_TRIAL_FRACTIONS = [sp.Rational(fraction, 1000) for fraction in (1, 100, 250, 400, 500, 600, 750, 900, 999)]


def find_negative_point(region: Region) -> SamplePoint | None:
    """Return a point of `region` with a negative density, or None. The search is exhaustive in the last variable."""
    return next(
        (point for point in list_trial_points(region) if find_sign(evaluate_at_point(region.density, point)) == -1),
        None,
    )


def list_trial_points(region: Region) -> list[SamplePoint]:
    points: list[SamplePoint] = [{}]
    for limit in region.limits:
        is_innermost = limit is region.limits[-1]
        points = [
            {**point, limit[0]: x}
            for point in points
            for x in _list_trial_values(region.density, limit, point, is_innermost)
        ]
    return points


def list_corners(region: Region) -> list[SamplePoint]:
    """Return the finite corners of `region`, at which a parametric density constrains its parameters."""
    points: list[SamplePoint] = [{}]
    for x, *bounds in region.limits:
        points = [{**point, x: end.xreplace(point)} for point in points for end in bounds if not end.is_infinite]
    return points


def _list_trial_values(
    density: sp.Expr, limit: IntegrationLimit, point: SamplePoint, is_innermost: bool
) -> list[sp.Expr]:
    x, lower, upper = limit[0], evaluate_at_point(limit[1], point), evaluate_at_point(limit[2], point)
    section = density.xreplace(point)
    if is_innermost and sp.Tuple(section, lower, upper).free_symbols <= {x}:
        try:
            roots = sorted(
                z for z in find_crossings([section], x) if compare_values(lower, z) < 0 < compare_values(upper, z)
            )
            return [pick_interior_point(*pair) for pair in itertools.pairwise([lower, *roots, upper])]
        except WorkingsError:
            pass
    return [_interpolate_interval(lower, upper, fraction) for fraction in _TRIAL_FRACTIONS]


def _interpolate_interval(lower: sp.Expr, upper: sp.Expr, fraction: sp.Rational) -> sp.Expr:
    odds = fraction / (1 - fraction)
    if lower.is_infinite:
        return odds - 1 / odds if upper.is_infinite else upper - odds
    return lower + (odds if upper.is_infinite else fraction * (upper - lower))
