"""What every estimate must satisfy, whichever method found it."""

import sympy as sp
from flint import arb

from workings.errors import WorkingsError
from workings.exact.balls import get_midpoint, sympy_to_ball
from workings.likelihood.model.observations import LikelihoodData
from workings.likelihood.model.support import evaluate_density, is_density_at, make_grid
from workings.likelihood.optimization.closed_form import is_violated
from workings.likelihood.optimization.objective import ROUNDING_TOLERANCE, LogLikelihood, ParameterValues, to_balls


def violates_limits(objective: LogLikelihood, values: ParameterValues) -> bool:
    return any(is_violated(objective.data, limit, values) for limit in objective.problem.limits)


def validate_estimates(data: LikelihoodData, values: ParameterValues) -> None:
    """Refuse `values` unless the formula is a density or a mass function there."""
    problem = data.problem
    if data.missing_constants:
        return
    for edge in problem.sample_bounds if problem.support.is_discrete else ():
        if not data.evaluate_exactly(edge.gts - edge.lts).xreplace(values).is_integer:
            raise WorkingsError(
                "At the maximum, the end of the support is not a whole number. Assume whole-number bounds, or that "
                "the parameter is an integer."
            )
    if problem.unresolved_factors and _is_no_density(data, values):
        raise WorkingsError(
            "The likelihood peaks where the formula is negative on part of its support or does not total 1, and the "
            "range over which it is a density has no closed form that was found. Give that range with assume=."
        )


def _is_no_density(data: LikelihoodData, values: ParameterValues) -> bool:
    """Tested on the quadrature grid, and at every extremum of a polynomial factor."""
    problem, density, x = data.problem, data.problem.density, data.problem.variable
    objective, point = LogLikelihood(data), to_balls(values | {c: data.known[c] for c in density.constants})
    tolerance = sympy_to_ball(ROUNDING_TOLERANCE)
    if any(value < -tolerance for f in problem.unresolved_factors for value in objective.evaluate_rows(f, point)):
        return True
    factors = [factor for factor in problem.unresolved_factors if factor.has(x)]
    columns = (objective.columns[regressor] for regressor in density.regressors)
    rows = list(zip(*columns, strict=True)) or [()]
    for row in rows if factors else ():
        at_row = point | dict(zip(density.regressors, row, strict=True))
        if not is_density_at(density, problem.support, at_row):
            return True
        nodes = [node for node, _ in make_grid(density, problem.support.conditions, at_row)]
        for factor in () if problem.support.is_discrete else factors:
            polynomial = factor.xreplace({symbol: get_midpoint(value) for symbol, value in at_row.items()}).as_poly(x)
            if polynomial is not None and polynomial.degree() > 1 and polynomial.domain in (sp.ZZ, sp.QQ):
                extrema = (arb(float(root)) for root in polynomial.diff(x).real_roots())
                nodes += [node for node in extrema if min(nodes) < node < max(nodes)]
        if any(value < -tolerance for value in evaluate_density(density, at_row, nodes)):
            return True
    return False
