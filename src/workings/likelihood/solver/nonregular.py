"""Estimators that are no root of the score: at a bound of the support, or at a nondifferentiable point."""

import sympy as sp

from workings.errors import WorkingsError
from workings.likelihood.model.problem import LikelihoodProblem
from workings.likelihood.model.ranges import SymbolBound, find_bounds
from workings.likelihood.solver.stages import SolverStage, StageKind, make_no_maximum_error


def solve_monotone(problem: LikelihoodProblem, parameter: sp.Symbol, remaining: list[sp.Symbol]) -> SolverStage | None:
    """If the likelihood is monotone in `parameter`, the maximum is at its extreme feasible value."""
    sample_bounds = [support_bound for support_bound in problem.sample_bounds if support_bound.has(parameter)]
    others = [other for other in remaining if other != parameter]
    if not sample_bounds or any(support_bound.has(*others) for support_bound in sample_bounds):
        return None
    if any(factor.has(parameter) for factor in problem.unresolved_factors):
        return None
    with problem.assume_ranges():
        is_solved = len(list(find_bounds(parameter, sample_bounds))) == len(sample_bounds)
    slope = problem.find_sign(problem.differentiate_log(parameter))
    usable = [bound for bound in find_own_bounds(problem, parameter) if slope == 0 or not bound.is_strict]
    lowers, uppers = ([bound.value for bound in usable if bound.is_lower == side] for side in (True, False))
    if slope is None or not is_solved or any(f.has(parameter) for f in problem.find_singular_factors(problem.log)):
        return None
    if (slope <= 0 and not lowers) or (slope >= 0 and not uppers):
        if any(c.has(parameter) and not problem.is_open(c) for c in problem.constraints):
            return None
        raise make_no_maximum_error(problem, parameter, slope)
    is_integer = parameter in problem.integer_parameters
    minimum, maximum = (_select_extreme(problem, values, side) for values, side in ((lowers, 1), (uppers, -1)))
    if slope == 0:
        midpoint = (minimum + maximum) / 2
        estimator = sp.floor(midpoint + sp.S.Half) if is_integer else midpoint
        return SolverStage(StageKind.FLAT, parameter, estimator, flat_interval=(minimum, maximum))
    if is_integer and not (problem.support.is_discrete and (maximum if slope > 0 else minimum).is_Symbol):
        minimum, maximum = sp.ceiling(minimum), sp.floor(maximum)
    return (
        SolverStage(StageKind.INCREASING, parameter, maximum)
        if slope > 0
        else SolverStage(StageKind.DECREASING, parameter, minimum)
    )


def find_own_bounds(problem: LikelihoodProblem, parameter: sp.Symbol) -> list[SymbolBound]:
    """The bounds that the data and the constraints put on `parameter` alone."""
    others = {*problem.unknowns} - {parameter}
    conditions = [c for c in [*problem.sample_bounds, *problem.constraints] if not c.free_symbols & others]
    with problem.assume_ranges():
        return list(find_bounds(parameter, conditions))


def solve_joint_bounds(problem: LikelihoodProblem) -> list[SolverStage]:
    """Solve for two parameters that jointly bound the support, if the likelihood increases as it narrows."""
    pair = problem.support_parameters
    if (
        len(pair) != 2
        or len(problem.moving_support) != 2
        or not any(all(map(support_bound.has, pair)) for support_bound in problem.moving_support)
    ):
        return []
    margins = sp.Matrix([support_bound.gts - support_bound.lts for support_bound in problem.sample_bounds])
    slopes = margins.jacobian(pair)
    if slopes.has(*pair) or slopes.det() == 0:
        return []
    margin_slopes = sp.Matrix([[problem.differentiate_log(parameter) for parameter in pair]]) * slopes.inv()
    if any(problem.find_sign(margin_slope) != -1 for margin_slope in margin_slopes):
        return []
    solutions = -slopes.inv() * margins.xreplace(dict.fromkeys(pair, sp.S.Zero))
    return [
        SolverStage(StageKind.JOINT_BOUNDS, parameter, sp.together(value))
        for parameter, value in zip(pair, solutions, strict=True)
    ]


def _select_extreme(problem: LikelihoodProblem, values: list[sp.Expr], side: int) -> sp.Expr:
    """The maximum (`side` 1) or minimum (`side` -1) of `values`, without the dominated ones."""
    kept = [a for a in values if not any(a != b and problem.find_sign(side * (b - a)) == 1 for b in values)]
    return (sp.Max if side > 0 else sp.Min)(*kept)


def solve_median(problem: LikelihoodProblem, parameter: sp.Symbol) -> SolverStage | None:
    """A log-likelihood that decreases with Σ|xᵢ - `parameter`| is maximized at the sample median."""
    for absolute_value in problem.log.atoms(sp.Abs):
        if absolute_value.has(parameter):
            distance = sp.Dummy(positive=True)
            weight = problem.log.xreplace({absolute_value: distance}).diff(distance)
            offset = absolute_value.args[0] / absolute_value.args[0].diff(problem.variable) - problem.variable
            rest = sp.expand_mul(problem.log - weight * absolute_value)
            is_isolated = not rest.has(parameter) and not weight.has(distance, parameter, *problem.density.observed)
            if (
                is_isolated
                and sp.cancel(offset) == -parameter
                and problem.find_sign(weight) == -1
                and not problem.moving_support
            ):
                return SolverStage(StageKind.MEDIAN, parameter, problem.statistics.median)
            raise WorkingsError(
                f"The log-likelihood is not differentiable in {problem.density.format_expression(parameter)}, so its "
                "score does not locate the maximum. Only an absolute value of the form |x - θ| is supported."
            )
    return None
