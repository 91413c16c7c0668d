"""The working of a fit on one regressor: means, the table of deviations, slope and intercept."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import sympy as sp
from flint import fmpq

from workings.answer import Curve, Figure, Points, Prose, Segments, Step
from workings.exact.columns import RationalColumn
from workings.inference.arithmetic import append_computation, append_result
from workings.regression.fitting.number_format import (
    MAX_PRINTED_DATA_ROWS,
    convert_to_sympy,
    make_rounded_chain,
    value_to_node,
)
from workings.regression.fitting.solution import OlsSolution
from workings.regression.fitting.sums import (
    SAMPLE_SIZE,
    generate_mean_steps,
    generate_sum_steps,
    make_data_table,
    make_given_sums_step,
    make_mean_name,
    make_row_sum,
)
from workings.regression.fitting.working import SSR, SST, Y_I, BoundFormula, FitWorking, Y
from workings.syntax import Name, Node, equation, make_sum

X = Name("X")
X_I = X.with_subscripts("i")
X_BAR, Y_BAR = make_mean_name(X_I), make_mean_name(Y_I)
# A scatter plot has at most this many points, and shows residuals up to the second limit.
MAX_SCATTER_POINTS = 600
MAX_PLOTTED_RESIDUALS = 30
MAX_SCATTER_COORDINATE = 1e300


class ScalarWorking(FitWorking):
    """The values for the steps are computed on first use, since many fits never show a working."""

    def __init__(self, solution: OlsSolution) -> None:
        super().__init__(solution)
        self.slope = self.estimators[-1]
        x, y = (X_I - X_BAR, Y_I - Y_BAR) if self.design.intercept else (X_I, Y_I)
        self.xy, self.xx, self.yy = x * y, x**2, y**2

    @cached_property
    def data(self) -> dict[Name, RationalColumn]:
        return {X_I: list(self.design.columns.values())[-1], Y_I: self.design.response}

    @cached_property
    def means(self) -> dict[Name, sp.Expr]:
        """The means of the observed names. A model without an intercept uses none."""
        solution = self.solution
        if not self.design.intercept:
            return {}
        return {
            X_I: convert_to_sympy(solution.xx[0, 1] / solution.n),
            Y_I: convert_to_sympy(solution.xy[0] / solution.n),
        }

    @cached_property
    def constants(self) -> dict[Name, sp.Expr]:
        return {make_mean_name(name): mean for name, mean in self.means.items()}

    @cached_property
    def totals(self) -> dict[Node, sp.Expr]:
        """The sums of `xy` and `xx` over the rows."""
        solution, last = self.solution, self.solution.k - 1
        x_mean = solution.xx[0, 1] / solution.n if self.design.intercept else 0
        return {
            self.xy: convert_to_sympy(solution.xy[last] - x_mean * solution.xy[0]),
            self.xx: convert_to_sympy(solution.xx[last, last] - x_mean * solution.xx[0, last]),
        }

    @cached_property
    def bindings(self) -> dict[Node, sp.Expr]:
        bindings: dict[Node, sp.Expr] = {make_row_sum(summand): total for summand, total in self.totals.items()}
        bindings.update(
            [*self.values.items(), *self.constants.items(), (SAMPLE_SIZE, convert_to_sympy(self.solution.n))]
        )
        return bindings

    def _generate_raw_givens(self) -> Iterator[Step]:
        yield self._make_data_step()
        if (n := self.solution.n) > MAX_PRINTED_DATA_ROWS:
            plain: dict[Node, sp.Expr] = {name: mean * n for name, mean in self.means.items()}
            first, *rest = (
                make_given_sums_step(n, sums) for sums in (plain, self.totals, {self.yy: self.solution.sst}) if sums
            )
            yield first
            yield from (Step(step.statement) for step in rest)

    def _generate_raw_steps(self) -> Iterator[Step]:
        yield self._make_data_step()
        if self.means:
            yield from generate_mean_steps(self.data, self.means)
        yield from generate_sum_steps(self.data, self.totals, self.constants)
        slope = equation(self.slope, make_row_sum(self.xy) / make_row_sum(self.xx))
        reason = "The slope is" if self.means else "The line passes through the origin, so its slope is"
        yield Step(append_computation(slope, self.bindings, self.values[self.slope]), reason)
        if self.means:
            intercept = equation(self.estimators[0], Y_BAR - self.slope * X_BAR)
            reason = "The line passes through the point of means, so its intercept is"
            yield Step(append_computation(intercept, self.bindings, self.values[self.estimators[0]]), reason)
        yield self.make_fitted_line_step()
        figure = self._make_scatter_plot()
        if all(abs(x) + abs(y) < MAX_SCATTER_COORDINATE for mark in figure.marks for x, y in mark.points):
            yield Step(figure)

    def generate_sst_steps(self) -> Iterator[Step]:
        total = convert_to_sympy(self.solution.sst)
        if self.solution.n > MAX_PRINTED_DATA_ROWS:
            yield make_given_sums_step(self.solution.n, {self.yy: total})
            yield Step(
                append_result(equation(SST, make_row_sum(self.yy)), total), "The total sum of squares is", boxed=True
            )
        else:
            squares = make_sum([value_to_node(y - self.constants.get(Y_BAR, 0)) ** 2 for y in self.design.response])
            yield Step(
                append_result(make_rounded_chain(SST, make_row_sum(self.yy), squares), total),
                "The total sum of squares is",
                boxed=True,
            )

    def generate_ssr_shortcut_steps(self) -> Iterator[Step]:
        yield make_given_sums_step(self.solution.n, {self.yy: self.solution.sst})
        chain = equation(SSR, make_row_sum(self.yy) - self.slope * make_row_sum(self.xy))
        bindings = self.bindings | {make_row_sum(self.yy): convert_to_sympy(self.solution.sst)}
        reason = Prose(t"{SSR}, the sum of squared residuals, is what the line leaves of the total:")
        yield Step(append_computation(chain, bindings, convert_to_sympy(self.solution.ssr)), reason, boxed=True)

    def derive_variance_factor(self, weights: Sequence[fmpq]) -> tuple[list[Step], BoundFormula]:
        intercept_weight, slope_weight = weights if self.means else (0, weights[0])
        if intercept_weight == 0:
            return [], (value_to_node(slope_weight**2) / make_row_sum(self.xx), self.bindings)
        centre = X_BAR if intercept_weight == 1 else value_to_node(intercept_weight) * X_BAR
        distance = value_to_node(slope_weight) - centre if slope_weight else centre
        return [], (
            value_to_node(intercept_weight**2) / SAMPLE_SIZE + distance**2 / make_row_sum(self.xx),
            self.bindings,
        )

    def list_subtractions(self) -> list[tuple[fmpq, fmpq]]:
        solution = self.solution
        intercept = [(solution.xy[0] / solution.n, solution.coefficients[0])] * self.design.intercept
        return [(solution.sst, solution.ssr), *intercept]

    def _make_data_step(self) -> Step:
        return Step(make_data_table(self.data), self.make_introduction("The data are"))

    def _make_scatter_plot(self) -> Figure:
        stride = -(-self.solution.n // MAX_SCATTER_POINTS)
        xs, ys = ([float(value) for value in column.take(slice(None, None, stride))] for column in self.data.values())
        intercept, slope = [0.0, *map(float, self.values.values())][-2:]
        x_bounds = [min(xs), max(xs)] if self.means else [min(0, *xs), max(0, *xs)]
        points = tuple(zip(xs, ys, strict=True))
        marks = [Points(points), Curve(tuple((x, intercept + slope * x) for x in x_bounds), highlighted=True)]
        if len(points) > MAX_PLOTTED_RESIDUALS:
            sample = "The data" if stride == 1 else f"One row in {stride:,} of the data"
            return Figure(tuple(marks), X, Y, f"{sample}, and the fitted line")
        residuals = Segments(tuple(end for x, y in points for end in ((x, y), (x, intercept + slope * x))))
        return Figure((residuals, *marks), X, Y, "The data, the fitted line and the residuals")
