"""Exact evaluation of a formula in vectors and matrices on data."""

from collections.abc import Collection, Mapping
from functools import reduce
from typing import Any, Protocol, runtime_checkable

import sympy as sp
from sympy.polys.matrices import DomainMatrix

from workings.algebra.semantics.shapes import is_identity, is_inverse
from workings.errors import WorkingsError
from workings.exact.columns import RationalColumn
from workings.notation.text import text
from workings.regression.least_squares.arguments import has_any_name
from workings.regression.least_squares.derivation import RequiredProperty
from workings.regression.least_squares.evaluation.rows import parse_observations
from workings.regression.least_squares.evaluation.sample_evaluator import SampleEvaluator
from workings.regression.least_squares.quadratic_program import is_positive_definite
from workings.regression.least_squares.shapes import is_ones
from workings.syntax import Add, Apply, Mul, Name, Node, Power, Transpose, find_names, make_product, sympy_to_ast


@runtime_checkable
class _SupportsToNumpy(Protocol):
    def to_numpy(self) -> Any: ...


@runtime_checkable
class _SupportsToList(Protocol):
    def tolist(self) -> Any: ...


class MatrixEvaluator(SampleEvaluator):
    """An evaluator in which an inner product is a scalar, and the identity is 1 until it is added to a matrix."""

    def __init__(self, formula: Node, inputs: Mapping[Name, object], matrices: Mapping[Name, sp.Basic]) -> None:
        super().__init__(formula, {name: value for name, value in inputs.items() if name not in matrices})
        self.input_names = list(inputs)
        self.matrices = {name: _parse_matrix(inputs[name], text(name)) for name in matrices if name in inputs}
        self.values.update(self.matrices.items())
        self.names = set(matrices)
        row_count = max((matrix.rows for matrix in self.matrices.values()), default=1)
        if Name("n") in find_names(formula) or any(map(is_ones, matrices)):
            self.values.setdefault(Name("n"), sp.Integer(row_count))
            self.input_names = list(dict.fromkeys([*inputs, Name("n")]))
        self.shapes = matrices
        self.sizes = {
            size: length
            for name, matrix in self.matrices.items()
            for size, length in zip(matrices[name].shape, matrix.shape, strict=True)
        }
        for name, symbol in matrices.items():
            if name in inputs and symbol.cols == 1 and self.matrices[name].cols != 1:
                raise WorkingsError(f"{text(name)} is one column, so it takes a list such as [2, 3, 5].")
            if name not in inputs and is_ones(name):
                self.values[name] = sp.Matrix.ones(self.sizes.get(symbol.rows, row_count), 1)

    def get_row_count(self, name: Name) -> int:
        """Return the number of rows that the data imply for the vector `name`."""
        size = self.shapes[name].rows
        if size not in self.sizes:
            raise WorkingsError(
                f"The data do not determine the length of {text(name)}. Give .at a list for each matrix and vector."
            )
        return int(self.sizes[size])

    def make_shape_error(self, node: Node) -> WorkingsError:
        shapes = ", ".join(f"{text(name)} is {m.rows}×{m.cols}" for name, m in self.matrices.items())
        return WorkingsError(f"The shapes do not fit in {text(node)}: {shapes}. Give a matrix as a list of rows.")

    def find_violation(self, subject: Node, required_property: RequiredProperty) -> str | None:
        """Return why the value of `subject` lacks `required_property`, or None if it has it or is symbolic."""
        matrix = value_to_matrix(self.evaluate_node(subject))
        if matrix.free_symbols:
            return None
        if not matrix.is_symmetric():
            return "the matrix given for it is not symmetric. Correct it"
        if required_property is RequiredProperty.SYMMETRIC:
            return None
        if required_property is RequiredProperty.POSITIVE_SEMIDEFINITE:
            is_semidefinite = (
                all(x >= 0 for x in matrix.diagonal()) if matrix.is_diagonal() else matrix.is_positive_semidefinite
            )
            return None if is_semidefinite else "the matrix given for it has a negative eigenvalue. Correct it"
        if DomainMatrix.from_Matrix(matrix).to_field().rank() < matrix.rows:
            return "with these data it is singular. Remove a linearly dependent column, or add rows"
        if required_property is RequiredProperty.INVERTIBLE or is_positive_definite(matrix):
            return None
        return "with these data it is not, so there is no minimum"

    def _evaluate_special_node(self, node: Node) -> sp.Expr | None:
        if is_identity(node):
            return sp.S.One
        if isinstance(node, Transpose) and isinstance(self.values.get(node.body), sp.Expr):
            return self._evaluate_operation(node)
        if node in self.values or not has_any_name(
            node, self.names | {n for n, v in self.values.items() if isinstance(n, Name) and v.is_Matrix}
        ):
            return super()._evaluate_special_node(node)
        try:
            value = self._evaluate_operation(node)
        except sp.ShapeError:
            raise self.make_shape_error(node) from None
        return None if value is None else self.values.setdefault(node, value)

    def _evaluate_operation(self, node: Node) -> Any:
        match node:
            case Name():
                raise WorkingsError(f"There are no data for {text(node)}. Give .at a list for it.")
            case Transpose(body):
                return value.T if (value := self.evaluate_node(body)).is_Matrix else value
            case Mul((first, *others)):
                # Multiplying from the right avoids an n×n intermediate before a vector, and reuses X′y.
                return _multiply_values(self.evaluate_node(first), self.evaluate_node(make_product(others)))
            case Add(terms):
                values = [self.evaluate_node(term) for term in terms]
                square = next((sp.Matrix.eye(value.rows) for value in values if value.is_Matrix), 1)
                return reduce(lambda a, b: a + b, (value if value.is_Matrix else value * square for value in values))
            case Power(Apply("norm", (body,)), exponent) if exponent == sympy_to_ast(2):
                return self.evaluate_node(Transpose(body) * body)
            case Apply("det" | "tr" | "rank" as function, (body,)):
                matrix = value_to_matrix(self.evaluate_node(body))
                return sp.S.One * ({"det": matrix.det, "tr": matrix.trace, "rank": matrix.rank}[function]())
            case Power(base) if is_inverse(node) and (value := self.evaluate_node(base)).is_Matrix:
                matrix = DomainMatrix.from_Matrix(value).to_field()
                if matrix.rank() < max(matrix.shape):
                    raise WorkingsError(f"{text(base)} has no inverse with these data. Correct them.")
                return matrix.inv().to_Matrix()
        return None


def _multiply_values(left: Any, right: Any) -> Any:
    product = left * right
    return product[0, 0] if product.is_Matrix and product.shape == (1, 1) else product


def value_to_matrix(value: Any) -> sp.Matrix:
    return value if value.is_Matrix else sp.Matrix([value])


def _parse_matrix(values: Any, name: str) -> sp.Matrix:
    values = values.to_numpy() if isinstance(values, _SupportsToNumpy) else values
    rows = values.tolist() if isinstance(values, _SupportsToList) else values
    if isinstance(rows, str | Mapping) or not isinstance(rows, Collection) or not rows:
        raise WorkingsError(f"{name} takes a list of rows, such as [[1, 1], [1, 2]], or a list for one column.")
    rows = [row if isinstance(row, Collection) and not isinstance(row, str) else [row] for row in rows]
    for row_number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]) or not len(row):
            raise WorkingsError(
                f"Row {row_number} of {name} has {len(row)} entries, and row 1 has {len(rows[0])}. Make them equal."
            )
    columns = [
        parse_observations(column, f"column {j} of {name}") for j, column in enumerate(zip(*rows, strict=True), 1)
    ]
    exact = [column for column in columns if isinstance(column, RationalColumn)]
    if len(exact) < len(columns):
        return sp.Matrix(list(map(list, columns))).T
    # A DomainMatrix avoids the cost of sympifying each entry.
    entries = [[sp.QQ.convert(column.scale) * value for value in column.integers.tolist()] for column in exact]
    return DomainMatrix(entries, (len(entries), len(rows)), sp.QQ).transpose().to_Matrix()
