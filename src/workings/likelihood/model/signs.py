"""Factors of a density that may be negative, as θ may be in N(θ, θ²). The signs are tested at trial values."""

import itertools
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

import sympy as sp
from flint import arb

from workings.errors import WorkingsError
from workings.likelihood.model.density import DensityModel
from workings.likelihood.model.ranges import find_bounds
from workings.likelihood.model.support import DensitySupport, infer_support, is_density_at, make_grid, make_trial_point
from workings.likelihood.model.trial_points import ColumnEvaluator, Point
from workings.probability.model.conditions import find_sign, make_inequality, use_conditions

TRIAL_VALUES = (1.3, 0.3, -0.4, 2.7, -2.3, 5.7, -6.1, 25.3)
MAX_SIGN_PATTERN_TRIAL_COUNT = 3

type SignPattern = tuple[int, ...]


class SignedLogarithm(NamedTuple):
    """A log-density that is real wherever `domain_conditions` hold. The `nonzero_factors` take either sign."""

    log: sp.Expr
    domain_conditions: list[sp.Basic]
    nonzero_factors: list[sp.Expr]
    support: DensitySupport


def resolve_signs(density: DensityModel, log: sp.Expr, domain_conditions: list[sp.Basic]) -> SignedLogarithm:
    """Correct `log` and `domain_conditions`, which assume positive factors, for the signs that give a density."""
    factors = [
        requirement.gts
        for requirement in domain_conditions
        if requirement.has(*density.unknowns)
        and log.has(sp.log(requirement.gts))
        and not requirement.has(*density.regressors)
    ]
    factors.sort(key=lambda factor: factor.has(density.variable))
    other_conditions = [requirement for requirement in domain_conditions if requirement.gts not in factors]
    conditions = [condition for condition in density.assumed if not condition.has(*density.unknowns)]
    conditions += [requirement for requirement in other_conditions if not requirement.has(*density.observed)]
    constant_factors = [factor for factor in factors if not factor.has(density.variable)]
    support, point, is_positive = _find_support(density, constant_factors, conditions)
    patterns = [(1,) * len(factors)] * is_positive
    if point and constant_factors:
        patterns += _find_negative_patterns(density, support, point, factors, conditions)
    if not any(-1 in pattern for pattern in patterns):
        return SignedLogarithm(log, domain_conditions, [], support)
    replacements: dict[sp.Expr, sp.Expr] = {}
    representatives: dict[SignPattern, sp.Expr] = {}
    for factor, signs in zip(factors, zip(*patterns, strict=True), strict=True):
        oriented, relative_signs = signs[0] * factor, tuple(sign * signs[0] for sign in signs)
        divisor = representatives.setdefault(relative_signs, oriented) if -1 in relative_signs else sp.S.One
        replacements[sp.log(factor)] = sp.log(oriented / divisor) + sp.log(divisor**2) / 2
        other_conditions.append(make_inequality(divisor**2 if divisor == oriented else oriented / divisor, 0))
    nonzero = list(representatives.values())
    if len(patterns) != 2 ** len(nonzero) or sp.Tuple(*nonzero).has(density.variable):
        raise WorkingsError(
            "The formula is a density on several separate regions of the parameters. Select one with assume=."
        )
    return SignedLogarithm(sp.Add(*_replace_logarithms(log, replacements)), other_conditions, nonzero, support)


def _replace_logarithms(log: sp.Expr, replacements: dict[sp.Expr, sp.Expr]) -> list[sp.Expr]:
    return [
        sp.expand_mul(term.xreplace(replacements), deep=False) if term.has(*replacements) else term
        for term in sp.Add.make_args(log)
    ]


def _find_support(
    density: DensityModel, factors: list[sp.Expr], conditions: list[sp.Basic]
) -> tuple[DensitySupport, Point | None, bool]:
    """The support, a trial point, and whether the formula is a density where all `factors` are positive."""

    def find_with_negated(negated: tuple[sp.Expr, ...], assumed: list[sp.Basic]) -> tuple[DensitySupport, Point | None]:
        ranges = [
            *assumed,
            *conditions,
            *(make_inequality(-factor if factor in negated else factor, 0) for factor in factors),
        ]
        with use_conditions(ranges):
            support = infer_support(density, ranges)
            return support, make_trial_point(density, support, ranges)

    # The quadrature is most accurate at ordinary values, so the assumed ranges apply only if those give no density.
    assumed = [condition for condition in density.assumed if condition not in conditions]
    for is_relaxed in (True, False) if assumed else (False,):
        with suppress(WorkingsError):
            support, point = find_with_negated((), [] if is_relaxed else assumed)
            if point and (support.total or not (density.support or is_relaxed)):
                return support, point, True
    subsets = [*itertools.combinations(factors, 1), *itertools.combinations(factors, 2)]
    for negated in subsets if density.support else ():
        with suppress(WorkingsError):
            support, point = find_with_negated(negated, assumed)
            if point and support.total and is_density_at(density, support, point):
                return support, point, False
    return *find_with_negated((), assumed), True


def _find_negative_patterns(
    density: DensityModel,
    support: DensitySupport,
    base_point: Point,
    factors: list[sp.Expr],
    conditions: list[sp.Basic],
) -> list[SignPattern]:
    """The signs of `factors`, other than all positive, at which the formula is a density."""
    constant_factors = [factor for factor in factors if not factor.has(density.variable)]
    parameters = [parameter for parameter in density.unknowns if sp.Tuple(*constant_factors).has(parameter)]
    conditions = [condition for condition in conditions if condition.free_symbols <= base_point.keys()]
    conditions += [make_inequality(parameter, 0) for parameter in parameters if _has_arbitrary_sign(density, parameter)]
    with use_conditions(density.assumed):
        conditions += [make_inequality(factor, 0) for factor in constant_factors if find_sign(factor) == 1]
    trial_counts: Counter[SignPattern] = Counter()
    patterns: dict[SignPattern, SignPattern] = {}
    for varied in itertools.combinations(parameters, min(2, len(parameters))):
        for values in itertools.product(map(arb, TRIAL_VALUES), repeat=len(varied)):
            evaluator = ColumnEvaluator(point := base_point | dict(zip(varied, values, strict=True)))
            key = _evaluate_signs(evaluator, constant_factors)
            if -1 not in key or key in patterns or trial_counts[key] == MAX_SIGN_PATTERN_TRIAL_COUNT:
                continue
            if evaluator.satisfies_conditions(conditions):
                trial_counts[key] += 1
                if is_density_at(density, support, point):
                    grid = make_grid(density, support.conditions, point)
                    evaluator.known[density.variable] = grid[len(grid) // 2][0]
                    patterns[key] = _evaluate_signs(evaluator, factors)
    return list(patterns.values())


def _evaluate_signs(evaluator: ColumnEvaluator, factors: list[sp.Expr]) -> SignPattern:
    return tuple(-1 if evaluator.evaluate_column(factor, 1)[0] < 0 else 1 for factor in factors)


def _has_arbitrary_sign(density: DensityModel, parameter: sp.Symbol) -> bool:
    """Whether the density is even in `parameter`, as in σ, and no assumption asks for its negative values."""
    with use_conditions([]):
        lower_bounds = [bound.value for bound in find_bounds(parameter, density.assumed) if bound.is_lower]
    is_even = density.value.xreplace({parameter: -parameter}) == density.value
    return is_even and not sp.Tuple(*density.support).has(parameter) and not any(b.is_negative for b in lower_bounds)
