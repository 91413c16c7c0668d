"""Constraints on a vector, solved numerically if the Lagrange formula needs an inverse that does not exist.

That happens if the constraints are linearly dependent, or if the objective is strictly convex only on the feasible set,
as for dummy variables whose coefficients must sum to zero.
"""

from collections.abc import Callable, Iterator

import sympy as sp

from workings.answer import Prose, Step
from workings.regression.fitting.matrices import matrix_to_node
from workings.regression.fitting.number_format import make_rounded_chain
from workings.regression.least_squares.derivation import (
    MinimizeDerivation,
    MultiplierStage,
    Precondition,
    RequiredProperty,
)
from workings.regression.least_squares.evaluation import explanation
from workings.regression.least_squares.evaluation.matrix_evaluator import MatrixEvaluator, value_to_matrix
from workings.regression.least_squares.evaluation.validation import validate_precondition
from workings.regression.least_squares.objective import make_no_minimum_error
from workings.regression.least_squares.quadratic_program import (
    is_positive_definite,
    make_infeasible_error,
    solve_linear_system,
)
from workings.syntax import Node


def solve_bordered(
    derivation: MinimizeDerivation, stage: MultiplierStage, sample: MatrixEvaluator
) -> Callable[[], Iterator[Step]] | None:
    """Store the estimate in `sample` and return a generator function for the steps, or None if the formula applies."""
    ((unknown, estimate),) = derivation.original.estimates.items()
    size = sample.get_row_count(unknown)

    def evaluate_coefficient(node: Node) -> sp.Matrix:
        value = sample.evaluate_node(node)
        return value if value.is_Matrix else value * sp.eye(size)

    def evaluate_column(node: Node, row_count: int) -> sp.Matrix:
        value = sample.evaluate_node(node)
        return sp.zeros(row_count, 1) if value == 0 else value_to_matrix(value)

    curvature, target = evaluate_coefficient(stage.curvature), evaluate_column(stage.target, size)
    normals = [evaluate_coefficient(coefficient) for coefficient, _ in stage.constraints]
    rights = [evaluate_column(right, rows.rows) for rows, (_, right) in zip(normals, stage.constraints, strict=True)]
    if curvature.shape != (size, size) or any(
        rows.cols != size or right.shape != (rows.rows, 1) for rows, right in zip(normals, rights, strict=True)
    ):
        raise sample.make_shape_error(derivation.defined.problem)
    augmented = sp.Matrix.vstack(*normals).row_join(sp.Matrix.vstack(*rights))
    if any(matrix.free_symbols for matrix in (curvature, augmented)) or not curvature.is_symmetric():
        return None
    independent_rows = list(augmented[:, :-1].T.rref()[1])
    if len(independent_rows) == augmented.rows and is_positive_definite(curvature):
        return None
    for name in derivation.symmetric:
        validate_precondition(sample, Precondition(name, RequiredProperty.SYMMETRIC))
    if augmented.rank() > len(independent_rows):
        raise make_infeasible_error()
    augmented = augmented.extract(independent_rows, range(augmented.cols))
    rows, right = augmented[:, :-1], augmented[:, -1]
    directions = sp.Matrix.hstack(sp.zeros(size, 0), *rows.nullspace())
    if directions.cols and not is_positive_definite(directions.T * curvature * directions):
        raise make_no_minimum_error(
            "with these data it is not strictly convex in the directions that the constraints allow"
        )
    left = curvature.row_join(-rows.T).col_join(rows.row_join(sp.zeros(rows.rows)))
    solution = sp.Matrix(solve_linear_system(left, target.col_join(right)))
    sample.values[estimate] = solution[:size, :]

    def explain_solution() -> Iterator[Step]:
        yield from explanation.explain_data(sample)
        reason = Prose(
            t"With these data the formula needs an inverse that does not exist, or {stage.curvature} is not "
            t"positive definite. The first-order condition and the independent constraints still determine "
            t"{estimate} and the multipliers:"
        )
        yield Step(
            make_rounded_chain(matrix_to_node(left) * matrix_to_node(solution), matrix_to_node(target.col_join(right))),
            reason,
        )
        conclusion = "The objective is strictly convex on the feasible set, so for the only minimum, take"
        yield Step(make_rounded_chain(estimate, matrix_to_node(solution[:size, :])), conclusion, boxed=True)

    return explain_solution
