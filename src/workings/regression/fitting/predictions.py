"""The fitted equation at new values of the regressors."""

from collections.abc import Iterator
from typing import Any

from workings.answer import Answer, Prose, Step
from workings.answer.steps import format_list
from workings.errors import WorkingsError
from workings.exact.columns import combine_columns
from workings.inference.arithmetic import append_result
from workings.inference.estimates import Estimate
from workings.regression.fitting.formulas import get_variable_label
from workings.regression.fitting.hypotheses import make_estimate
from workings.regression.fitting.number_format import (
    convert_to_sympy,
    make_rounded_chain,
    select_printed_rows,
    value_to_node,
)
from workings.regression.fitting.solution import compute_dot_product
from workings.regression.fitting.stages import FitStage, LinearEstimate, StageBuilder
from workings.regression.fitting.vectors import TRANSFORM_DIGITS
from workings.syntax import Name, Neg, make_sum


class Predictor:
    """`at` is a point, such as {"educ": 12}, or rows of data. A model with one column needs no name for it."""

    def __init__(self, stages: StageBuilder, at: Any) -> None:
        self.stages, self.solution = stages, stages.solution
        columns, self.offset, self.rounded = self.solution.design.evaluate_at(at)
        self.columns = list(columns.values())
        self.row_count = len(self.columns[0])
        # With an offset, Y is the response less the offset, so the response itself needs another letter.
        self.letter = "Y" if self.offset is None else "y"
        self.predicted = Name(self.letter, ("new",), "hat")

    def make_answer(self) -> Answer:
        if self.row_count == 1:
            return self.stages.make_answer(self._predict_row(0, self.predicted).stage)

        def generate_steps() -> Iterator[Step]:
            yield from self.stages.generate_opening_steps(self.stages.fit)
            for row in select_printed_rows(self.row_count):
                if row is None:
                    yield Step("The rows between go the same way.")
                else:
                    yield from self._predict_row(row, Name(self.letter, (f"new{row + 1}",), "hat")).stage.steps()

        values = combine_columns(self.columns, self.solution.coefficients)
        return Answer(list(values if self.offset is None else values + self.offset), generate_steps)

    def estimate_response(self, mean: bool) -> Estimate:
        """The estimate of the `mean` response at the point, or else of a new observation there."""
        if self.row_count > 1:
            raise WorkingsError(f"An interval is for one point, but at has {self.row_count:,} rows. Pass one row.")
        parameter = Name("mu" if mean else self.letter, ("new",))
        return make_estimate(
            self.stages, self._predict_row(0, self.predicted), robust=False, parameter=parameter, is_forecast=not mean
        )

    def _predict_row(self, row: int, name: Name) -> LinearEstimate:
        regressor_values = [column.scale * column.take([row]).integers.tolist()[0] for column in self.columns]
        offset = 0 if self.offset is None else self.offset[row]
        value = convert_to_sympy(compute_dot_product(regressor_values, self.solution.coefficients)) + offset

        def generate_steps() -> Iterator[Step]:
            if self.rounded:
                yield Step(
                    f"The value of {format_list(self.rounded)} is rounded to {TRANSFORM_DIGITS} significant digits."
                )
            terms, substitutions = [], []
            for b, x, letter in zip(
                self.solution.coefficients, regressor_values, self.stages.working.regressors, strict=True
            ):
                term = value_to_node(abs(b)) * value_to_node(x) if letter else value_to_node(abs(b))
                terms += [Neg(term) if b < 0 else term] * (b * x != 0)
                substitutions += [Prose(t"{value_to_node(x)} for {letter}")] if letter else []
            reason = (
                Prose(t"Put {format_list(substitutions)} into the fitted equation:")
                if substitutions
                else "The prediction is"
            )
            if self.offset is not None:
                terms += [Neg(value_to_node(-offset)) if offset < 0 else value_to_node(offset)] * (offset != 0)
                response = get_variable_label(self.solution.design.formula.response)
                reason = Prose(
                    t"To predict {response}, add the offset {value_to_node(offset)} to the fitted value. {reason}"
                )
            yield Step(append_result(make_rounded_chain(name, make_sum(terms)), value), reason, boxed=True)

        return LinearEstimate(name, regressor_values, FitStage(name, value, generate_steps, (self.stages.fit,)))
