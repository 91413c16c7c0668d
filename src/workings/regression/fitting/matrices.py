"""The steps that solve A b = c on data by the inverse of A."""

import math
from collections.abc import Callable, Iterator

import sympy as sp

from workings.answer import Prose, Step
from workings.exact.rationals import count_bits
from workings.inference.arithmetic import OPERAND_DIGITS
from workings.regression.fitting.number_format import (
    ExactValue,
    convert_to_sympy,
    has_rounded_number,
    make_rounded_chain,
    make_uniform_cells,
    select_printed_rows,
    value_to_node,
)
from workings.syntax import Apply, Chain, EllipsisNode, Matrix, Node, sympy_to_ast

# A matrix with more columns is shortened with dots.
MAX_PRINTED_MATRIX_COLUMNS = 7
# A determinant is factored out of an inverse of up to this size, while a row of the rest has up to this many bits.
MAX_COFACTOR_MATRIX_ROWS = 4
MAX_FACTORED_ROW_BITS = 110


def make_matrix_node(entry: Callable[[int, int], ExactValue], height: int, width: int, decimals: bool = True) -> Matrix:
    """The `height` × `width` matrix of `entry(i, j)`, abbreviated with dots if it is large."""
    columns = select_printed_rows(width, MAX_PRINTED_MATRIX_COLUMNS)
    rows = columns if height == width else select_printed_rows(height)
    values = {(i, j): convert_to_sympy(entry(i, j)) for i in rows for j in columns if i is not None and j is not None}
    cells = dict(zip(values, make_uniform_cells(list(values.values()), OPERAND_DIGITS, decimals), strict=True))
    return Matrix(
        tuple(tuple(EllipsisNode(i is None) if i is None or j is None else cells[i, j] for j in columns) for i in rows)
    )


def matrix_to_node(matrix: sp.MatrixBase, decimals: bool = True) -> Matrix:
    return make_matrix_node(lambda i, j: matrix[i, j], matrix.rows, matrix.cols, decimals)


def generate_inverse_steps(
    name: Node, matrix: sp.MatrixBase, inverse: sp.MatrixBase, supplied: bool = False
) -> Iterator[Step]:
    """The inverse of the matrix that earlier steps have stated as `name`. A `supplied` one is cited, not derived."""
    divisor = _choose_divisor(matrix, inverse)
    result = make_rounded_chain(name**-1, _factor_out_divisor(divisor, inverse))
    if supplied:
        yield Step(result, "We are given the inverse")
    elif divisor is not None and divisor == matrix.det():
        yield Step(_make_determinant_chain(name, matrix), "The determinant is not 0, so there is an inverse:")
        method = "Swap the diagonal entries, negate the others," if matrix.rows == 2 else "Transpose the cofactors"
        yield Step(result, f"{method} and divide by the determinant:")
    else:
        yield Step(result, Prose(t"Invert {name}:"))


def make_solution_chain(
    unknown: Node,
    formula: Node,
    matrix: sp.MatrixBase,
    inverse: sp.MatrixBase,
    right: sp.MatrixBase,
    result: sp.MatrixBase,
) -> Chain:
    """unknown = formula = inverse × right = result. `formula` is the symbolic A⁻¹c."""
    divisor = _choose_divisor(matrix, inverse)
    sides = (
        []
        if divisor is None
        else [_factor_out_divisor(divisor, inverse) * matrix_to_node(right), _factor_out_divisor(divisor, result)]
    )
    decimals = not all(entry.is_Integer for entry in (*matrix, *right))
    return make_rounded_chain(
        unknown, formula, *(side for side in sides if not has_rounded_number(side)), matrix_to_node(result, decimals)
    )


def _choose_divisor(matrix: sp.MatrixBase, inverse: sp.MatrixBase) -> sp.Expr | None:
    """The determinant, or else a common denominator, if factoring it out leaves short entries in `inverse`."""
    if not 1 < matrix.rows <= MAX_PRINTED_MATRIX_COLUMNS or has_rounded_number(matrix_to_node(matrix)):
        return None
    candidates = [matrix.det()] if matrix.rows <= MAX_COFACTOR_MATRIX_ROWS else []
    if all(entry.is_Rational for entry in inverse):
        candidates.append(sp.Integer(math.lcm(*(entry.q for entry in inverse))))
    for divisor in candidates:
        max_bits = max(map(count_bits, (inverse * divisor).atoms(sp.Rational)), default=0)
        if max_bits * matrix.rows <= MAX_FACTORED_ROW_BITS and not has_rounded_number(
            _factor_out_divisor(divisor, inverse)
        ):
            return divisor
    return None


def _factor_out_divisor(divisor: sp.Expr | None, matrix: sp.MatrixBase) -> Node:
    if divisor in (None, 1):
        return matrix_to_node(matrix)
    return sympy_to_ast(1) / value_to_node(divisor) * matrix_to_node(matrix * divisor)


def _make_determinant_chain(name: Node, matrix: sp.MatrixBase) -> Chain:
    a, b, c, d = map(value_to_node, matrix[:2, :2])
    return make_rounded_chain(Apply("det", (name,)), *[a * d - b * c] * (matrix.rows == 2), value_to_node(matrix.det()))
