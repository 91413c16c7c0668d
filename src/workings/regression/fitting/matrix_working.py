"""The working of a fit in matrices: X′X, X′y, the inverse and their product."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property

import sympy as sp
from flint import fmpq

from workings.answer import Prose, Step
from workings.inference.arithmetic import append_computation, append_result
from workings.regression.fitting.matrices import (
    MAX_PRINTED_MATRIX_COLUMNS,
    generate_inverse_steps,
    make_matrix_node,
    make_solution_chain,
)
from workings.regression.fitting.number_format import (
    MAX_PRINTED_DATA_ROWS,
    convert_to_sympy,
    make_rounded_chain,
    make_value_chain,
    value_to_node,
)
from workings.regression.fitting.solution import OlsSolution, compute_dot_product
from workings.regression.fitting.sums import SAMPLE_SIZE
from workings.regression.fitting.working import SSR, SST, BoundFormula, FitWorking, Y
from workings.syntax import Matrix, Name, Node, StatementList, Transpose, equation, sympy_to_ast

DESIGN, RESPONSE, BETA = Name("X", bold=True), Name("y", bold=True), Name("beta", accent="hat", bold=True)
XX, XY, YY = Transpose(DESIGN) * DESIGN, Transpose(DESIGN) * RESPONSE, Transpose(RESPONSE) * RESPONSE


class MatrixWorking(FitWorking):
    def __init__(self, solution: OlsSolution, supplied: bool = False) -> None:
        """`supplied` says that the problem gives the inverse."""
        super().__init__(solution)
        self.supplied = supplied
        self.is_long = solution.n > MAX_PRINTED_DATA_ROWS or solution.k > MAX_PRINTED_MATRIX_COLUMNS

    @cached_property
    def xx(self) -> sp.Matrix:
        return make_gram_matrix(self.solution)

    @cached_property
    def inverse(self) -> sp.Matrix:
        return sp.Matrix([list(map(convert_to_sympy, row)) for row in self.solution.xx.inverse.tolist()])

    def _generate_raw_givens(self) -> Iterator[Step]:
        yield self._make_data_step()
        if self.is_long:
            yield from self._generate_product_steps()
            yield Step(make_value_chain(YY, self.solution.yy))
        if self.supplied:
            yield from self._generate_inverse_steps()

    def _generate_raw_steps(self) -> Iterator[Step]:
        yield self._make_data_step()
        yield from self._generate_product_steps()
        yield from self._generate_inverse_steps()
        if self.solution.k > MAX_PRINTED_MATRIX_COLUMNS:
            chain = make_rounded_chain(BETA, XX**-1 * XY, _make_column_node(self.solution.coefficients))
        else:
            xy, estimates = (
                sp.Matrix(list(map(convert_to_sympy, side))) for side in (self.solution.xy, self.values.values())
            )
            chain = make_solution_chain(BETA, XX**-1 * XY, self.xx, self.inverse, xy, estimates)
        yield Step(chain, "The coefficients are")
        yield self.make_fitted_line_step()

    def generate_sst_steps(self) -> Iterator[Step]:
        solution, mean = self.solution, Y.with_accent("bar")
        bindings: dict[Node, sp.Expr] = {YY: convert_to_sympy(solution.yy), SAMPLE_SIZE: convert_to_sympy(solution.n)}
        yield self._make_response_norm_step()
        if self.design.intercept:
            bindings[mean] = convert_to_sympy(solution.xy[0] / solution.n)
            chain = make_rounded_chain(mean, value_to_node(solution.xy[0]) / solution.n, value_to_node(bindings[mean]))
            size = equation(SAMPLE_SIZE, sympy_to_ast(solution.n))
            yield Step(chain, Prose(t"The first entry of {XY} is the total of the response, and {size}:"))
        chain = equation(SST, YY - SAMPLE_SIZE * mean**2 if self.design.intercept else YY)
        yield Step(
            append_computation(chain, bindings, convert_to_sympy(solution.sst)),
            "The total sum of squares is",
            boxed=True,
        )

    def generate_ssr_shortcut_steps(self) -> Iterator[Step]:
        solution = self.solution
        yield self._make_response_norm_step()
        numbers = value_to_node(solution.yy) - value_to_node(compute_dot_product(solution.coefficients, solution.xy))
        chain = append_result(
            make_rounded_chain(SSR, YY - Transpose(BETA) * XY, numbers), convert_to_sympy(solution.ssr)
        )
        yield Step(chain, Prose(t"By the normal equations, {SSR}, the sum of squared residuals, is"), boxed=True)

    def derive_variance_factor(self, weights: Sequence[fmpq]) -> tuple[list[Step], BoundFormula]:
        value = convert_to_sympy(self.solution.compute_unscaled_covariance([weights])[0, 0])
        if sorted(weights) == [0] * (len(weights) - 1) + [1]:
            index = list(weights).index(1)
            entry = Name("v", self.parameters[index].subscripts)
            reason = Prose(t"The diagonal entry of {XX ** (-1)} that belongs to {self.estimators[index]} is")
            return [Step(make_value_chain(entry, value), reason)], (entry, {entry: value})
        a, h = Name("a", bold=True), Name("h")
        steps = [
            Step(make_rounded_chain(a, _make_column_node(weights)), "The coefficients have the weights"),
            Step(make_rounded_chain(h, Transpose(a) * XX**-1 * a, value_to_node(value))),
        ]
        return steps, (h, {h: value})

    def list_subtractions(self) -> list[tuple[fmpq, fmpq]]:
        return [(self.solution.yy, self.solution.ssr)]

    def _make_data_step(self) -> Step:
        columns, response = list(self.design.columns.values()), self.design.response
        design = make_rounded_chain(
            DESIGN, make_matrix_node(lambda i, j: columns[j][i], self.solution.n, self.solution.k)
        )
        outcomes = make_rounded_chain(RESPONSE, make_matrix_node(lambda i, _: response[i], self.solution.n, 1))
        ones = ", with a column of ones for the intercept," * self.design.intercept
        return Step(StatementList((design, outcomes)), self.make_introduction(f"The data{ones} are"))

    def _generate_product_steps(self) -> Iterator[Step]:
        xx = make_rounded_chain(
            XX, make_matrix_node(lambda i, j: self.solution.xx[i, j], self.solution.k, self.solution.k)
        )
        xy = make_rounded_chain(XY, _make_column_node(self.solution.xy))
        if self.is_long:
            yield Step(
                xx, Prose(t"Over all {equation(SAMPLE_SIZE, sympy_to_ast(self.solution.n))} rows, the data give")
            )
            yield Step(xy)
        else:
            yield Step(StatementList((xx, xy)), "Each entry of the products is a sum over the rows:")

    def _generate_inverse_steps(self) -> Iterator[Step]:
        """For a large inverse, only the printed columns are computed."""
        if (k := self.solution.k) <= MAX_PRINTED_MATRIX_COLUMNS:
            yield from generate_inverse_steps(XX, self.xx, self.inverse, self.supplied)
        else:
            column = cache(lambda j: self.solution.xx.compute_inverse_columns([j])[0])
            yield Step(make_rounded_chain(XX**-1, make_matrix_node(lambda i, j: column(j)[i], k, k)), "Its inverse is")

    def _make_response_norm_step(self) -> Step:
        return Step(make_value_chain(YY, self.solution.yy), "The data give")


def make_gram_matrix(solution: OlsSolution) -> sp.Matrix:
    return sp.Matrix([[convert_to_sympy(solution.xx[i, j]) for j in range(solution.k)] for i in range(solution.k)])


def _make_column_node(values: Sequence[fmpq]) -> Matrix:
    return make_matrix_node(lambda i, _: values[i], len(values), 1)
