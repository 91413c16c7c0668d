"""From a formula and data to the response and the columns of the design matrix, all exact."""

import operator
from functools import reduce
from typing import Any, NamedTuple

from workings.answer.steps import format_list
from workings.exact.columns import RationalColumn
from workings.inputs.cells import Category
from workings.inputs.frames import SourceFrame
from workings.inputs.labelled import get_numbers
from workings.inputs.sources import open_frame
from workings.regression.fitting.coding import TermCoding
from workings.regression.fitting.evaluator import FormulaEvaluator
from workings.regression.fitting.expressions import FormulaNode
from workings.regression.fitting.factors import conform_levels
from workings.regression.fitting.formulas import ModelFormula, expand_formula, get_variable_label, parse_sides
from workings.regression.fitting.model_frame import evaluate_model_frame
from workings.regression.fitting.new_data import evaluate_new_data
from workings.regression.fitting.signatures import list_column_names, resolve_names
from workings.regression.fitting.vectors import TRANSFORM_DIGITS, FormulaVector, make_factor


class PredictionRows(NamedTuple):
    """The `columns` and the `offset` of a design at new data, and the transforms that were `rounded` there."""

    columns: dict[str, RationalColumn]
    offset: RationalColumn | None
    rounded: list[str]


class Design(NamedTuple):
    """`columns` are those of X under the names of their coefficients: the intercept first, then in formula order.

    `offset` is the sum of the formula's offsets, if it has any. `training` evaluates on all rows of the data.
    """

    formula: ModelFormula
    response: RationalColumn
    response_name: str
    columns: dict[str, RationalColumn]
    offset: RationalColumn | None
    coding: TermCoding
    training: FormulaEvaluator

    @property
    def n(self) -> int:
        return len(self.response)

    @property
    def intercept(self) -> bool:
        return self.formula.intercept

    @property
    def dropped(self) -> int:
        """The number of rows with missing values."""
        return self.training.row_count - self.n

    @property
    def rounded(self) -> list[str]:
        """The transforms whose values were rounded."""
        return list(dict.fromkeys(self.training.rounded))

    def is_rounded(self, name: str) -> bool:
        """Whether the response or the column of this name holds a rounded transform."""
        return any(transform in name for transform in self.rounded)

    def list_coding_notes(self) -> list[str]:
        """The sentences that say which divisors were rounded, and which columns were left out."""
        notes = []
        if calls := list(dict.fromkeys(self.training.rounded_divisors)):
            notes.append(
                f"In {format_list(calls)}, each irrational divisor is rounded to {TRANSFORM_DIGITS} significant digits."
            )
        if names := self.coding.aliased_names:
            subject, pronoun = ("column {} is", "it") if len(names) == 1 else ("columns {} are", "them")
            notes.append(
                f"The {subject.format(format_list(names))} left out: for any data, "
                f"the other columns determine {pronoun}."
            )
        return notes

    def subtract_offset(self) -> Design:
        """The design of the least-squares fit, whose response is the formula's less the offset."""
        if self.offset is None:
            return self
        name = self.response_name if self.formula.response.kind in ("name", "call") else f"({self.response_name})"
        name = " - ".join([name, *map(get_variable_label, self.formula.offsets)])
        return self._replace(response=self.response - self.offset, response_name=name)

    def evaluate_at(self, data: Any) -> PredictionRows:
        """The same columns at a new point or at several."""
        variables, offsets = self.formula.variables, _list_offset_arguments(self.formula)
        values, evaluator = evaluate_new_data(data, [*variables.values(), *offsets], self.training)
        vectors = dict(zip(variables, values, strict=False))
        for key, node in variables.items():
            if key in self.coding.category_keys:
                vectors[key] = FormulaVector(conform_levels(vectors[key], self.coding.levels[key], node))
            else:
                vectors[key] = vectors[key]._replace(values=evaluator.convert_to_numbers(vectors[key], node))
        offset = _add_offsets(evaluator, values[len(variables) :], offsets)
        return PredictionRows(
            self.coding.build_columns(vectors, evaluator.ones), offset, list(dict.fromkeys(evaluator.rounded))
        )


def build_design(formula: str, data: Any, is_binary: bool = False) -> Design:
    """The design of an R formula on a dict, a frame or a file. If the response `is_binary`, it may be a category."""
    frame, response, right = _open_data(formula, data)
    model = expand_formula(response, right, frame.names)
    variables, offsets = model.variables, _list_offset_arguments(model)
    (outcome, *values), evaluator = evaluate_model_frame(frame, [response, *variables.values(), *offsets])
    if outcome.extra_columns:
        raise response.make_error("The response must be one column. Fit each of these columns in turn.")
    if is_binary and get_numbers(outcome.values) is None:
        response_column, response_name = _make_binary_response(outcome, response)
    else:
        response_column, response_name = evaluator.convert_to_numbers(outcome, response), get_variable_label(response)
    vectors = {
        key: FormulaVector(_drop_unused_levels(vector, node)) if isinstance(vector.values, Category) else vector
        for (key, node), vector in zip(variables.items(), values, strict=False)
    }
    coding = TermCoding(model, vectors)
    columns = coding.build_columns(vectors, evaluator.ones)
    offset = _add_offsets(evaluator, values[len(variables) :], offsets)
    return Design(model, response_column, response_name, columns, offset, coding, evaluator.training or evaluator)


def _open_data(formula: str, data: Any) -> tuple[SourceFrame, FormulaNode, FormulaNode]:
    """The data, and the two sides resolved against them. A name such as T is a column if the data have it."""
    sides = parse_sides(formula)
    response, right = resolved = [resolve_names(side, ()) for side in sides]
    frame = open_frame(data, list_column_names(resolved))
    if any(
        node.kind == "constant" and node.source_text in frame.names for side in resolved for node in side.walk_nodes()
    ):
        response, right = resolved = [resolve_names(side, frame.names) for side in sides]
        frame = open_frame(data, list_column_names(resolved))
    if not list_column_names([response]):
        raise response.make_error("The response uses no column of the data. Name one before the ~.")
    return frame, response, right


def _make_binary_response(vector: FormulaVector, response: FormulaNode) -> tuple[RationalColumn, str]:
    """0 for the first level and 1 for any other, as in R's glm, and a name that says so."""
    levels, codes = _drop_unused_levels(vector, response)
    if len(levels) == 2:
        return codes, f'I({response.source_text} == "{levels[1]}")'
    if not vector.is_factor:
        raise response.make_error(
            f"A binary response has two levels, and {get_variable_label(response)} has {len(levels):,}. "
            f'Name the one that counts as 1: I({response.source_text} == "{levels[-1]}").'
        )
    return codes.compute_signs(), f'I({response.source_text} != "{levels[0]}")'


def _drop_unused_levels(vector: FormulaVector, node: FormulaNode) -> Category:
    category = make_factor(vector, node)
    if len(category.levels) < 2:
        raise node.make_error(
            f"{get_variable_label(node)} is {category.levels[0]!r} in every row that is used. Leave it out."
        )
    return category


def _list_offset_arguments(formula: ModelFormula) -> list[FormulaNode]:
    return [call.operands[0] for call in formula.offsets]


def _add_offsets(
    evaluator: FormulaEvaluator, vectors: list[FormulaVector], nodes: list[FormulaNode]
) -> RationalColumn | None:
    for node, vector in zip(nodes, vectors, strict=True):
        if vector.extra_columns:
            raise node.make_error("An offset must be one column. Write offset(x).")
    return reduce(operator.add, map(evaluator.convert_to_numbers, vectors, nodes, strict=True)) if nodes else None
