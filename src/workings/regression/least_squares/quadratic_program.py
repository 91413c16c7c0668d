"""A quadratic objective under linear inequalities, and its exact solution by enumerating active sets."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cmp_to_key
from itertools import product

import sympy as sp
from sympy.polys.matrices import DomainMatrix

from workings.algebra.verify import NotProvedError
from workings.errors import LimitError, WorkingsError
from workings.exact.balls import compute_sign
from workings.limits import MAX_ACTIVE_SET_COUNT
from workings.regression.least_squares.feasibility import is_feasible
from workings.regression.least_squares.objective import make_no_minimum_error


@dataclass(frozen=True)
class QuadraticProgram:
    """Minimize x′ hessian x/2 + linear′x + constant, subject to normals x + offsets ≥ 0, or > 0 in `strict_rows`."""

    hessian: sp.Matrix
    linear: sp.Matrix
    constant: sp.Expr
    normals: sp.Matrix
    offsets: sp.Matrix
    strict_rows: frozenset[int]

    @property
    def is_numeric(self) -> bool:
        """Whether the minimizer depends on no symbol."""
        return not any(matrix.free_symbols for matrix in (self.hessian, self.linear, self.normals, self.offsets))

    def map_entries(self, convert: Callable[[sp.Expr], sp.Expr]) -> QuadraticProgram:
        hessian, linear, normals, offsets = (
            matrix.applyfunc(convert) for matrix in (self.hessian, self.linear, self.normals, self.offsets)
        )
        return QuadraticProgram(hessian, linear, convert(self.constant), normals, offsets, self.strict_rows)

    def evaluate_objective(self, point: sp.Matrix) -> sp.Expr:
        return (self.hessian * point / 2 + self.linear).dot(point) + self.constant

    def evaluate_gradient(self, point: sp.Matrix) -> sp.Matrix:
        return self.hessian * point + self.linear

    def evaluate_slacks(self, point: sp.Matrix) -> sp.Matrix:
        return self.normals * point + self.offsets


@dataclass(frozen=True)
class StationaryPoint:
    """A stationary point of the Lagrangian with the rows of `active_set` binding, in the form of Cramer's rule.

    `determinant` is positive if the objective is strictly convex on that face.
    """

    active_set: tuple[int, ...]
    point_numerators: sp.Matrix
    multiplier_numerators: sp.Matrix
    determinant: sp.Expr

    @property
    def point(self) -> sp.Matrix:
        return self.point_numerators / self.determinant

    @property
    def multipliers(self) -> sp.Matrix:
        return self.multiplier_numerators / self.determinant


@dataclass(frozen=True)
class ProgramOptimum:
    """The unique minimizer. For a nonconvex objective, `candidates` are the compared points in ascending order."""

    solution: StationaryPoint
    unconstrained: StationaryPoint | None = None
    candidates: tuple[sp.ImmutableMatrix, ...] = ()


def solve_program(program: QuadraticProgram) -> ProgramOptimum:
    """Return the unique minimizer of the numeric `program` with its strict inequalities relaxed, or raise an error."""
    variables = sp.Matrix(sp.symbols(f"x:{program.hessian.rows}"))
    slacks = enumerate(program.evaluate_slacks(variables))
    if not is_feasible((slack, ">" if index in program.strict_rows else "≥") for index, slack in slacks):
        raise make_infeasible_error()
    is_convex = is_positive_definite(program.hessian, allow_singular=True)
    optimum = _solve_convex(program) if is_convex else _solve_nonconvex(program)
    _validate_stationary(program, optimum.solution)
    return optimum


def make_infeasible_error() -> WorkingsError:
    return WorkingsError("The constraints are infeasible: no values of the unknowns satisfy them all. Correct one.")


def list_active_sets(program: QuadraticProgram, max_count: int) -> list[tuple[int, ...]]:
    """Return the sets of rows that may bind together, in ascending size. Parallel rows exclude each other."""
    groups: dict[tuple[sp.Expr, ...], list[int]] = {}
    for index, normal in enumerate(program.normals.tolist()):
        if pivot := next(filter(None, normal), None):
            groups.setdefault(tuple(sp.cancel(entry / pivot) for entry in normal), []).append(index)
    if math.prod(len(group) + 1 for group in groups.values()) > max_count:
        raise LimitError(f"The inequalities can bind in more than {max_count:,} combinations. State fewer.")
    choices = product(*([None, *group] for group in groups.values()))
    active_sets = (tuple(sorted(index for index in choice if index is not None)) for choice in choices)
    return sorted((rows for rows in active_sets if len(rows) <= program.hessian.rows), key=lambda x: (len(x), x))


def find_stationary_points(program: QuadraticProgram, max_count: int) -> Iterator[StationaryPoint]:
    """Yield a point for each active set whose Karush–Kuhn–Tucker equations have a unique solution."""
    size, row_count = program.hessian.rows, program.normals.rows
    blocks = sp.Matrix.vstack(
        sp.Matrix.hstack(program.hessian, -program.normals.T, -program.linear),
        sp.Matrix.hstack(program.normals, sp.zeros(row_count), -program.offsets),
    )
    augmented, to_sympy = _convert_to_ring(blocks)
    for active_set in list_active_sets(program, max_count):
        indices = [*range(size), *(size + index for index in active_set)]
        left, right = augmented.extract(indices, indices), augmented.extract(indices, [size + row_count])
        determinant = left.det()
        if not _is_zero(to_sympy(determinant)):
            solution, denominator = left.solve_den(right)
            numerators = [to_sympy(left.domain.exquo(x * determinant, denominator)) for x in solution.to_list_flat()]
            point, multipliers = sp.Matrix(numerators[:size]), sp.Matrix(len(active_set), 1, numerators[size:])
            yield StationaryPoint(active_set, point, multipliers, to_sympy(determinant))


def solve_linear_system(left: sp.Matrix, right: sp.Matrix) -> list[sp.Expr]:
    """Return the solution of `left` x = `right`, for a nonsingular `left`."""
    augmented, to_sympy = _convert_to_ring(left.row_join(right))
    numerators, denominator = augmented[:, :-1].solve_den(augmented[:, -1:])
    return [to_sympy(numerator) / to_sympy(denominator) for numerator in numerators.to_list_flat()]


def compute_determinant(matrix: sp.Matrix) -> sp.Expr:
    converted, to_sympy = _convert_to_ring(matrix)
    return to_sympy(converted.det())


def is_positive_definite(matrix: sp.Matrix, allow_singular: bool = False) -> bool:
    """Return whether the symmetric numeric `matrix` is positive definite, or semidefinite if `allow_singular`."""
    converted, to_sympy = _convert_to_ring(-matrix)
    # det(tI + A) has positive coefficients exactly if every eigenvalue of A is positive.
    return all(compute_sign(to_sympy(coefficient)) >= (not allow_singular) for coefficient in converted.charpoly())


def _convert_to_ring(matrix: sp.Matrix) -> tuple[DomainMatrix, Callable[[object], sp.Expr]]:
    """Return `matrix` with a generator for each entry that is not rational, and the inverse conversion."""
    generators: dict[sp.Expr, sp.Dummy] = {}

    def convert_entry(entry: sp.Expr) -> sp.Expr:
        coefficient, factor = entry.as_coeff_Mul()
        return entry if entry.is_Rational else coefficient * generators.setdefault(factor, sp.Dummy())

    converted = DomainMatrix.from_Matrix(matrix.applyfunc(convert_entry))
    entries = {generator: factor for factor, generator in generators.items()}
    return converted, lambda element: converted.domain.to_sympy(element).xreplace(entries)


def _is_zero(value: sp.Expr) -> bool:
    return sp.cancel(value) == 0 if value.free_symbols else compute_sign(value) == 0


def _is_feasible_point(program: QuadraticProgram, stationary: StationaryPoint) -> bool:
    slacks = program.evaluate_slacks(stationary.point)
    return all(index in stationary.active_set or compute_sign(slack) >= 0 for index, slack in enumerate(slacks))


def _solve_convex(program: QuadraticProgram) -> ProgramOptimum:
    unconstrained = None
    for stationary in find_stationary_points(program, MAX_ACTIVE_SET_COUNT):
        unconstrained = unconstrained if stationary.active_set else stationary
        if all(compute_sign(value) >= 0 for value in stationary.multipliers) and _is_feasible_point(
            program, stationary
        ):
            if unconstrained is None and _has_flat_direction(program, stationary):
                raise _make_tie_error()
            return ProgramOptimum(stationary, unconstrained)
    raise make_no_minimum_error("it decreases without bound, or is constant, along a line that the constraints allow")


def _has_flat_direction(program: QuadraticProgram, stationary: StationaryPoint) -> bool:
    """Return whether a convex objective keeps its minimum value in some feasible direction."""
    slacks = program.evaluate_slacks(stationary.point)
    binding = [program.normals[index, :] for index, slack in enumerate(slacks) if compute_sign(slack) == 0]
    zero_rows = program.hessian.col_join(program.linear.T)
    return bool(_find_cone_span(sp.Matrix.vstack(*binding, zero_rows, -zero_rows)))


def _find_cone_span(normals: sp.Matrix) -> list[sp.Matrix]:
    """Return a basis of the linear span of the directions d with `normals` d ≥ 0."""
    products = normals * sp.Matrix(sp.symbols(f"d:{normals.cols}"))
    cone = [(value, "≥") for value in products]
    equalities = [index for index, value in enumerate(products) if not is_feasible([*cone, (value, ">")])]
    return normals.extract(equalities, range(normals.cols)).nullspace(iszerofunc=_is_zero)


def _solve_nonconvex(program: QuadraticProgram) -> ProgramOptimum:
    """Return the lowest stationary point of any face. The objective must increase along every feasible ray."""
    if span := _find_cone_span(program.normals):
        basis = sp.Matrix.hstack(*span)
        if not is_positive_definite(basis.T * program.hessian * basis):
            raise WorkingsError(
                "The objective is not convex in directions that the constraints leave unbounded, so it may have no "
                "minimum. Give each unknown a lower and an upper bound."
            )
    candidates: dict[sp.ImmutableMatrix, StationaryPoint] = {}
    for stationary in find_stationary_points(program, MAX_ACTIVE_SET_COUNT):
        if _is_feasible_point(program, stationary):
            candidates.setdefault(stationary.point.as_immutable(), stationary)
    values = {point: program.evaluate_objective(point) - program.constant for point in candidates}
    best, *others = sorted(
        candidates, key=cmp_to_key(lambda first, second: compute_sign(values[first] - values[second]))
    )
    if others and compute_sign(values[others[0]] - values[best]) == 0:
        raise _make_tie_error()
    return ProgramOptimum(candidates[best], candidates=(best, *others))


def _make_tie_error() -> WorkingsError:
    return WorkingsError(
        "The objective has no unique minimum: it takes its lowest value at several points within or on the bounds. "
        "Add a constraint that selects one."
    )


def _validate_stationary(program: QuadraticProgram, stationary: StationaryPoint) -> None:
    """Test the invariant that the active rows bind and that the gradient is their combination by the multipliers."""
    normals = program.normals.extract(list(stationary.active_set), range(program.normals.cols))
    slacks = program.evaluate_slacks(stationary.point)
    residuals = program.evaluate_gradient(stationary.point) - normals.T * stationary.multipliers
    if any(value.is_Rational and value != 0 for value in (*residuals, *(slacks[i] for i in stationary.active_set))):
        raise NotProvedError("The solution fails the Karush–Kuhn–Tucker conditions, so it is withheld.")
