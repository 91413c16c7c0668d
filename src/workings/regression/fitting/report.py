"""The regression table."""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp
from flint import fmpq

from workings.answer import Answer, Prose, Step
from workings.answer.steps import format_list
from workings.errors import WorkingsError
from workings.exact.rationals import compute_square_root, count_decimal_places
from workings.exact.tails import FTail
from workings.notation.text import measure_width, text
from workings.regression.fitting.collinearity import find_suspected_dependency
from workings.regression.fitting.number_format import convert_to_sympy, make_rounded_chain
from workings.regression.fitting.stages import ADJUSTED_R2, R2
from workings.regression.fitting.vectors import TRANSFORM_DIGITS
from workings.regression.fitting.working import SSR, FitWorking
from workings.syntax import Name, Node, Number, RoundedNumber, TableNode, TextNode, equation, sympy_to_ast

TABLE_DIGITS = 6


class RegressionTable(Answer):
    """Each coefficient with its standard error and its two-sided t-test against 0, and the measures of fit."""

    _working: FitWorking
    _robust: bool

    def __init__(self, working: FitWorking, robust: bool) -> None:
        coefficients = dict(zip(working.solution.names, working.values.values(), strict=True))
        super().__init__(coefficients, self._generate_table_steps, _working=working, _robust=robust)

    def __repr__(self) -> str:
        design, rows = self._working.design, self._make_rows()
        cells = [[_format_cell(cell) for cell in row] for row in rows]
        widths = [max(map(measure_width, column)) for column in zip(*cells, strict=True)]
        lines = [
            name
            + " " * (widths[0] - measure_width(name))
            + "".join(cell.rjust(size + 3) for cell, size in zip(rest, widths[1:], strict=True))
            for name, *rest in cells
        ]
        measures = ",  ".join(self._list_fit_statistics())
        return "\n".join(
            [f"Least squares for {design.response_name}", *lines, measures, *generate_fit_notes(self._working)]
        )

    def _generate_table_steps(self) -> Iterator[Step]:
        yield Step(
            TableNode(tuple(self._make_rows())), f"Least squares for {self._working.design.response_name}, rounded:"
        )
        yield Step(Prose(t"Here {format_list(self._list_fit_statistics())}."))
        yield from map(Step, generate_fit_notes(self._working))

    def _make_rows(self) -> list[tuple[Node, ...]]:
        solution = self._working.solution
        estimates = list(self._value.values())
        columns: dict[str, list[Node]] = {
            "": list(map(TextNode, solution.names)),
            "estimate": _make_decimal_cells(estimates),
        }
        if solution.df:
            errors = solution.compute_standard_errors(self._robust)
            columns["robust SE" if self._robust else "std. error"] = _make_decimal_cells(errors)
            if not solution.is_perfect and 0 not in errors:
                columns["t ratio"], columns["p-value"] = self._make_test_columns()
        return [tuple(map(TextNode, columns)), *zip(*columns.values(), strict=True)]

    def _make_test_columns(self) -> tuple[list[Node], list[Node]]:
        """The square of a t ratio is rational, and is F with 1 and df degrees of freedom."""
        solution = self._working.solution
        pairs = zip(solution.coefficients, solution.compute_variances(self._robust), strict=True)
        squares = [convert_to_sympy(b**2 / variance) for b, variance in pairs]
        roots = zip(solution.coefficients, map(compute_square_root, squares), strict=True)
        ratios = [root if b > 0 else -root for b, root in roots]
        tails = [FTail(square, 1, solution.df, evaluate=not square) for square in squares]
        return _make_decimal_cells(ratios, 4), _make_decimal_cells(tails, 4)

    def _list_fit_statistics(self) -> list[Prose]:
        solution = self._working.solution
        uncentred = " (uncentred)" * (not solution.design.intercept)
        measures = [
            Prose(t"{equation(Name(name), sympy_to_ast(count))}")
            for name, count in (("n", solution.n), ("df", solution.df))
        ]
        measures.append(Prose(t"{_make_statistic_chain(SSR, solution.ssr)}"))
        with suppress(WorkingsError):
            measures.append(Prose(t"{_make_statistic_chain(R2, solution.r2)}{uncentred}"))
            measures.append(Prose(t"{_make_statistic_chain(ADJUSTED_R2, solution.adjusted_r2)}"))
        return measures


def generate_fit_notes(working: FitWorking) -> Iterator[str]:
    solution = working.solution
    yield from working.generate_notes()
    if not solution.df:
        yield "There are as many coefficients as rows, so there are no standard errors."
    elif solution.is_perfect:
        yield "The fit is perfect, so there are no tests."
    if dependency := find_suspected_dependency(solution.design, solution.xx):
        yield f"Beware: {dependency} to about {TRANSFORM_DIGITS} digits. If one was computed from the others, drop it."


def _make_decimal_cells(values: list[sp.Expr], digits: int = TABLE_DIGITS) -> list[Node]:
    """`values` as decimals: exact if they terminate within `digits` digits, and rounded otherwise."""
    decimal_counts = [count_decimal_places(value, digits) for value in values]
    return [
        Number(value, count or None)
        if count is not None and abs(value) * 10**count < 10**digits
        else RoundedNumber(value, digits)
        for value, count in zip(values, decimal_counts, strict=True)
    ]


def _make_statistic_chain(name: Node, value: fmpq) -> Node:
    return make_rounded_chain(name, *_make_decimal_cells([convert_to_sympy(value)]))


def _format_cell(cell: Node) -> str:
    return ("≈ " if isinstance(cell, RoundedNumber) else "") + text(cell)
