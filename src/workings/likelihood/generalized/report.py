"""The numerical steps of a fit: the data, the Newton iterates, the table of estimates and the fitted curve."""

from collections.abc import Iterator, Sequence

import sympy as sp
from flint import arb

from workings.answer import Curve, Figure, Points, Prose, Step
from workings.answer.steps import format_list
from workings.exact.balls import get_midpoint
from workings.exact.tails import compute_tail
from workings.inference.arithmetic import OPERAND_DIGITS, adjust_operand_digits
from workings.likelihood.generalized.derivation import GlmDerivation
from workings.likelihood.generalized.links import INDEX
from workings.likelihood.generalized.newton import GlmMaximum
from workings.limits import MAX_Z_STATISTIC
from workings.regression.fitting.design import Design
from workings.regression.fitting.number_format import make_linear_sum, select_printed_rows, value_to_node
from workings.regression.fitting.vectors import TRANSFORM_DIGITS
from workings.syntax import (
    Apply,
    EllipsisNode,
    Name,
    Neg,
    Node,
    RoundedNumber,
    TableNode,
    TextNode,
    make_relation,
    sympy_to_ast,
)

MAX_GLM_TABLE_COLUMN_COUNT = 6
MAX_GLM_PLOTTED_POINT_COUNT = 200


class GlmReport:
    def __init__(self, derivation: GlmDerivation, design: Design, optimum: GlmMaximum) -> None:
        self.derivation, self.design, self.path = derivation, design, optimum.path
        self.coefficients, self.standard_errors = (
            list(map(get_midpoint, balls)) for balls in (optimum.coefficients, optimum.standard_errors)
        )
        self.regressors = [design.columns[name] for name in derivation.names]
        # The index is a combination of the regressors and then the offset, which has the weight 1.
        self.weights = [*self.coefficients, *[sp.S.One] * len(derivation.offsets)]
        self.letters = [*derivation.regressors, *derivation.offsets]

    def explain_givens(self) -> Iterator[Step]:
        yield from self.derivation.explain_symbols()
        yield from self._explain_data()

    def _explain_data(self) -> Iterator[Step]:
        if self.design.n <= MAX_GLM_TABLE_COLUMN_COUNT * 2 and len(self.regressors) <= MAX_GLM_TABLE_COLUMN_COUNT:
            columns = [*zip(self.derivation.observed, self.regressors, strict=True)]
            if self.design.offset is not None:
                columns += [(letter.with_subscripts("i"), self.design.offset) for letter in self.derivation.offsets]
            columns.append((Name("y", ("i",)), self.design.response))
            yield Step(
                TableNode(tuple((label, *map(value_to_node, column)) for label, column in columns), row_rules=())
            )

    def explain_estimates(self) -> Iterator[Step]:
        yield from (Step(step.statement, "The data are") for step in self._explain_data())
        if self.design.dropped:
            yield Step(f"Rows with a missing value are left out: {self.design.dropped:,} of them.")
        if self.design.rounded:
            yield Step(
                f"The values of {', '.join(self.design.rounded)} are rounded once, to {TRANSFORM_DIGITS} digits."
            )
        yield from map(Step, self.design.list_coding_notes())
        yield self._explain_iterates()
        reason = (
            "The standard errors are the square roots of the diagonal of minus the inverse Hessian at the maximum "
            "(the observed information). Each test is the large-sample one of a zero coefficient."
        )
        yield Step(self.make_table(), reason)
        yield from self._explain_fitted_curve()

    def make_table(self) -> TableNode:
        rows: list[tuple[Node | None, ...]] = [(None, *map(TextNode, ("estimate", "SE", "z", "p-value")))]
        for name, value, error in zip(self.design.columns, self.coefficients, self.standard_errors, strict=True):
            z = value / error
            p_value = RoundedNumber(2 * compute_tail("N", abs(z))) if abs(z) <= MAX_Z_STATISTIC else None
            rows.append((TextNode(name), *map(RoundedNumber, (value, error, z)), p_value))
        return TableNode(tuple(rows))

    def evaluate_at_row(self, formula: sp.Expr, row: Sequence[sp.Expr]) -> sp.Expr:
        """A formula in the index, at a row of regressors that ends with the offset, if there is one."""
        return formula.xreplace({INDEX: sp.Add(*map(sp.Mul, self.weights, row, strict=True))})

    def explain_predictions(self, rows: Sequence[Sequence[sp.Expr]]) -> Iterator[Step]:
        for row_index in select_printed_rows(len(rows)):
            yield from (
                [Step("The rows between go the same way.")]
                if row_index is None
                else self._explain_prediction(rows[row_index])
            )

    def _explain_prediction(self, row: Sequence[sp.Expr]) -> Iterator[Step]:
        derivation, values = self.derivation, list(map(value_to_node, row[self.design.intercept :]))
        terms = zip(self.coefficients, [None] * self.design.intercept + values, strict=False)
        index = make_linear_sum([*terms, *((offset, None) for offset in row[len(self.coefficients) :])], OPERAND_DIGITS)
        choices = [Prose(t"{value} for {letter}") for value, letter in zip(values, self.letters, strict=True)]
        reason: str = (
            Prose(t"Put {format_list(choices)} into the fitted curve:") if choices else "The fitted curve gives"
        )
        curve, odds = sympy_to_ast(derivation.inverse), sp.exp(INDEX)
        if derivation.model.is_binary and derivation.inverse.has(odds):
            value = RoundedNumber(self.evaluate_at_row(odds, row), OPERAND_DIGITS)
            yield Step(
                make_relation(adjust_operand_digits(Apply("exp", (index,)), value.value, OPERAND_DIGITS), "≈", value),
                reason,
            )
            curve, reason = (
                curve.substitute_nodes({sympy_to_ast(odds): value}),
                "Those are the odds, so the probability is",
            )
        mean = RoundedNumber(self.evaluate_at_row(derivation.inverse, row))
        yield Step(
            make_relation(
                adjust_operand_digits(curve.substitute_nodes({Name.from_symbol(INDEX): index}), mean.value), "≈", mean
            ),
            reason,
            boxed=True,
        )

    def _explain_iterates(self) -> Step:
        def make_row(first: Node, middle: Sequence[Node], last: Node) -> tuple[Node, ...]:
            return (
                first,
                *(
                    EllipsisNode() if j is None else middle[j]
                    for j in select_printed_rows(len(middle), MAX_GLM_TABLE_COLUMN_COUNT)
                ),
                last,
            )

        def write_cell(value: arb, standard_error: sp.Expr = sp.S.Zero) -> Node:
            return (
                RoundedNumber(get_midpoint(value), OPERAND_DIGITS)
                if abs(get_midpoint(value)) > standard_error / 10**12
                else sympy_to_ast(0)
            )

        rows = [make_row(TextNode("step"), self.derivation.coefficients, TextNode("log-likelihood"))]
        for row_index in select_printed_rows(len(self.path)):
            if row_index is None:
                rows.append((EllipsisNode(vertical=True),) * len(rows[0]))
            else:
                iterate = self.path[row_index]
                point = list(map(write_cell, iterate.point.entries(), self.standard_errors, strict=True))
                rows.append(make_row(sympy_to_ast(row_index), point, write_cell(iterate.approximation.value)))
        score, hessian = Name("g", bold=True), Name("H", bold=True)
        halving = " A step that would lower the likelihood is halved until it does not."
        reason = Prose(
            t"With the score {score} and the Hessian {hessian}, Newton's method adds "
            t"{Neg(hessian ** (-1) * score)} to the coefficients until they settle."
            t"{halving * any(iterate.is_damped for iterate in self.path)}"
        )
        return Step(TableNode(tuple(rows)), reason)

    def _explain_fitted_curve(self) -> Iterator[Step]:
        regressors = [None] * self.design.intercept + self.letters
        mean, index = (Name.from_symbol(symbol).with_accent("hat") for symbol in (self.derivation.model.mean, INDEX))
        curve, line = sympy_to_ast(self.derivation.inverse), make_linear_sum(zip(self.weights, regressors, strict=True))
        if len(regressors) <= 2:
            yield Step(
                make_relation(mean, "≈", curve.substitute_nodes({Name.from_symbol(INDEX): line})),
                "The fitted curve is",
                boxed=True,
            )
        else:
            yield Step(make_relation(index, "≈", line), "The fitted index and mean are")
            yield Step(make_relation(mean, "=", curve.substitute_nodes({Name.from_symbol(INDEX): index})), boxed=True)
        if len(self.regressors) == 1 and self.design.offset is None:
            yield Step(self._plot_fit())

    def _plot_fit(self) -> Figure:
        subsample = slice(None, None, -(-self.design.n // MAX_GLM_PLOTTED_POINT_COUNT))
        xs, ys = (list(map(float, column.take(subsample))) for column in (self.regressors[0], self.design.response))
        intercept, slope = map(float, [0, *self.coefficients][-2:])
        grid = [min(xs) + (max(xs) - min(xs)) * k / 60 for k in range(61)]
        means = (self.derivation.inverse.xreplace({INDEX: sp.Float(intercept + slope * x)}) for x in grid)
        curve = tuple(zip(grid, map(float, means), strict=True))
        marks = Points(tuple(zip(xs, ys, strict=True))), Curve(curve, highlighted=True)
        description = f"{'The' if len(xs) == self.design.n else 'Some of the'} data, and the fitted curve."
        return Figure(marks, TextNode(self.derivation.names[0]), TextNode(self.design.response_name), description)
