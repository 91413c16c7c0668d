"""The minimizer of a quadratic under linear constraints, by exact brute force over the faces of a large box."""

import operator
from fractions import Fraction
from itertools import combinations

BOX_RADIUS = 10**12
COMPARISONS = {
    "=": operator.eq,
    r"\ne": operator.ne,
    "<": operator.lt,
    r"\le": operator.le,
    ">": operator.gt,
    r"\ge": operator.ge,
}


def make_unit_vector(size, index, length=1):
    return [Fraction(length * (position == index)) for position in range(size)]


def measure_affine(function, size):
    """The slopes of an affine function, and its value at the origin."""
    offset = function([Fraction(0)] * size)
    return [function(make_unit_vector(size, index)) - offset for index in range(size)], offset


def measure_quadratic(function, size):
    """The Hessian and the gradient at the origin, by finite differences, which are exact for a quadratic."""
    units = [make_unit_vector(size, index) for index in range(size)]
    origin = function([Fraction(0)] * size)
    hessian = [
        [function(list(map(operator.add, u, v, strict=True))) - function(u) - function(v) + origin for v in units]
        for u in units
    ]
    return hessian, [(function(u) - function([-x for x in u])) / 2 for u in units]


def solve_square_system(rows):
    """The solution of an augmented system by Gauss-Jordan elimination, or None if it is singular."""
    rows = [list(map(Fraction, row)) for row in rows]
    for column in range(len(rows)):
        pivot = next((index for index in range(column, len(rows)) if rows[index][column]), None)
        if pivot is None:
            return None
        rows[column], rows[pivot] = rows[pivot], rows[column]
        rows[column] = [x / rows[column][column] for x in rows[column]]
        for index, row in enumerate(rows):
            if index != column and row[column]:
                rows[index] = [x - row[column] * y for x, y in zip(row, rows[column], strict=True)]
    return [row[-1] for row in rows]


def is_strictly_convex(function, size):
    """Whether every pivot of the Hessian is positive."""
    rows, _ = measure_quadratic(function, size)
    while rows and rows[0][0] > 0:
        rows = [[x - row[0] * y / rows[0][0] for x, y in zip(row[1:], rows[0][1:], strict=True)] for row in rows[1:]]
    return not rows


def compute_dot_product(first, second):
    return sum(map(operator.mul, first, second, strict=True))


def find_minimizer(function, constraints, size):
    """The only minimizer, or None. A constraint is an affine function and how it compares with 0.

    On a polytope, the extreme minimizers of a quadratic are stationary points of faces, with nonsingular equations.
    One that touches the box means that the objective is unbounded, or constant along a ray.
    """
    hessian, gradient = measure_quadratic(function, size)
    planes = [(*measure_affine(side, size), relation) for side, relation in constraints if relation != r"\ne"]
    planes = [(slopes, offset, {"<": r"\le", ">": r"\ge"}.get(name, name)) for slopes, offset, name in planes]
    planes += [(make_unit_vector(size, i, sign), BOX_RADIUS, r"\ge") for i in range(size) for sign in (1, -1)]
    values = {}
    for face in (face for count in range(size + 1) for face in combinations(planes, count)):
        rows = [[*hessian[i], *(slopes[i] for slopes, _, _ in face), -gradient[i]] for i in range(size)]
        rows += [[*slopes, *[0] * len(face), -offset] for slopes, offset, _ in face]
        if solution := solve_square_system(rows):
            point = tuple(solution[:size])
            if all(
                COMPARISONS[name](compute_dot_product(slopes, point) + offset, 0) for slopes, offset, name in planes
            ):
                values[point] = function(point)
    minimizers = [point for point, value in values.items() if value == min(values.values())]
    minimizers = (
        [point for point in minimizers if all(COMPARISONS[name](side(point), 0) for side, name in constraints)]
        if len(minimizers) == 1
        else []
    )
    return minimizers[0] if minimizers and max(map(abs, minimizers[0])) < BOX_RADIUS else None
