"""The entry point of the solver for probabilities and moments."""

from workings.probability.solver.conditioning import solve_conditional
from workings.probability.solver.definedness import validate_cancelled_operations
from workings.probability.solver.expectations import solve_probability
from workings.probability.solver.records import Query, QueryResult
from workings.probability.solver.variances import (
    solve_correlation,
    solve_covariance,
    solve_standard_deviation,
    solve_variance,
)

_SECOND_MOMENT_SOLVERS = frozendict(
    {
        "Var": solve_variance,
        "SD": solve_standard_deviation,
        "Cov": solve_covariance,
        "Corr": solve_correlation,
    }
)


def solve_query(query: Query) -> QueryResult:
    validate_cancelled_operations(query, solve_probability)
    if query.operator in _SECOND_MOMENT_SOLVERS:
        return _SECOND_MOMENT_SOLVERS[query.operator](*query.variables, query.given)  # type: ignore[operator]
    return solve_conditional(query)
