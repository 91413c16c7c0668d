"""The conditions on the parameters under which a factor of a density is nonnegative on the whole support."""

import sympy as sp

from workings.likelihood.model.density import DensityModel
from workings.likelihood.model.ranges import find_bounds, find_finite_sets
from workings.likelihood.model.separability import separate_variables
from workings.likelihood.model.support import DensitySupport, is_density_at, make_trial_point
from workings.likelihood.model.trial_points import ColumnEvaluator
from workings.probability.calculus.budget import try_within_budget
from workings.probability.calculus.roots import find_zeros
from workings.probability.model.conditions import extend_conditions, find_sign, make_inequality

MAX_ENUMERATED_SUPPORT_SIZE = 30
NEGATIVE_TRIAL_VALUES = (-0.001, -0.4, -2.3)


def derive_constraints(density: DensityModel, support: DensitySupport, factor: sp.Expr) -> list[sp.Basic] | None:
    """Inequalities without the observation that are equivalent to `factor` ≥ 0 on the support. None if not found."""
    x = density.variable
    margins: list[sp.Expr] | None
    if (values := _enumerate_support(x, support)) is not None:
        margins = [factor.xreplace({x: value}) for value in values]
    else:
        margins = try_within_budget(lambda: _find_extreme_margins(density, support, factor))
    if margins is None:
        return None
    simplified = (sp.factor_terms(sp.together(sp.expand(margin))) for margin in margins)
    return [make_inequality(margin, 0, strictly=False) for margin in simplified if find_sign(margin) not in (0, 1)]


def _enumerate_support(x: sp.Symbol, support: DensitySupport) -> list[sp.Expr] | None:
    if sets := find_finite_sets(support.conditions):
        return list(sets[0])
    lower, upper = _get_endpoints(x, support)
    if support.is_discrete and lower.is_Integer and upper.is_Integer and upper - lower < MAX_ENUMERATED_SUPPORT_SIZE:
        return list(map(sp.Integer, range(lower, upper + 1)))
    return None


def _get_endpoints(x: sp.Symbol, support: DensitySupport) -> tuple[sp.Expr, sp.Expr]:
    lowers, uppers = [-sp.oo], [sp.oo]
    for bound in find_bounds(x, support.conditions):
        offset = int(bound.is_strict and support.is_discrete)
        (lowers if bound.is_lower else uppers).append(bound.value + (offset if bound.is_lower else -offset))
    return sp.Max(*lowers), sp.Min(*uppers)


def _find_extreme_margins(density: DensityModel, support: DensitySupport, factor: sp.Expr) -> list[sp.Expr] | None:
    """For `factor` = a u(x) + b v(x) with u of one sign: a + b v/u at the extremes of v/u, with the sign of u."""
    x = density.variable
    by_parameters = separate_variables(factor, density.unknowns, [x]) or []
    by_observation = [pair[::-1] for pair in separate_variables(factor, [x], density.unknowns) or []]
    for terms in (terms for terms in (by_parameters, by_observation) if len(terms) == 2):
        for (a, u), (b, v) in (terms, terms[::-1]):
            if side := find_sign(_drop_factorials(u)):
                extremes = _find_extreme_values(sp.powsimp(sp.expand(sp.cancel(v / u))), x, support)
                return [side * (sp.sign(value) * b if value.is_infinite else a + b * value) for value in extremes]
    return None


def _drop_factorials(product: sp.Expr) -> sp.Expr:
    """`product` without its factors x! and Γ(x), which are positive on a support."""
    factors = sp.Mul.make_args(sp.factor_terms(product))
    return sp.Mul(*(factor for factor in factors if not isinstance(factor.as_base_exp()[0], sp.factorial | sp.gamma)))


def _find_extreme_values(function: sp.Expr, x: sp.Symbol, support: DensitySupport) -> list[sp.Expr]:
    """Values or limits of `function` on the support, which include its infimum and supremum."""
    lower, upper = _get_endpoints(x, support)
    values = [sp.limit(function, x, lower, "+"), sp.limit(function, x, upper, "-")]
    if not find_sign(slope := function.diff(x)):
        is_periodic = slope.has(sp.sin, sp.cos) and lower.is_finite and upper.is_finite
        roots = sp.solveset(slope, x, sp.Interval(lower, upper)) if is_periodic else find_zeros(sp.factor(slope), x)
        critical = [root for root in roots if root.is_real is not False and lower < root < upper]
        if support.is_discrete:
            critical = [rounding(root) for root in critical for rounding in (sp.floor, sp.ceiling)]
        values += [function.xreplace({x: root}) for root in critical]
    if sp.Tuple(*values).has(sp.AccumBounds, sp.Limit, sp.nan, sp.zoo):
        raise ValueError(f"{function} has no limit at an endpoint of the support")
    return values if sp.Tuple(*values).free_symbols else [min(values), max(values)]


def infer_positive_parameters(
    density: DensityModel, support: DensitySupport, conditions: list[sp.Basic], factor: sp.Expr
) -> list[sp.Basic]:
    """θ > 0 for each parameter in `factor` whose negative trial values give no density, as a rate in a mixture."""
    point = make_trial_point(density, support, conditions)
    positive = [
        make_inequality(parameter, 0)
        for parameter in density.unknowns
        if point and factor.has(parameter) and find_sign(parameter) is None
        if not any(
            is_density_at(density, support, point | {parameter: ColumnEvaluator({})(sp.Rational(value))})
            for value in NEGATIVE_TRIAL_VALUES
        )
    ]
    with extend_conditions(positive):
        return positive if find_sign(factor) == 1 else []
