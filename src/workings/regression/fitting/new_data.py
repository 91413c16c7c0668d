"""Evaluates a formula's variables at the points of a prediction, with the types and constants of the training data."""

from collections.abc import Mapping
from typing import Any

from flint import fmpq

from workings.errors import WorkingsError
from workings.exact.columns import RationalColumn
from workings.inputs.cells import Category
from workings.inputs.frames import SourceFrame, format_suggestion, is_column
from workings.inputs.labelled import LabelledCategory, LabelledNumbers, find_level, get_numbers
from workings.inputs.sources import open_frame, point_to_columns
from workings.regression.fitting.evaluator import FormulaEvaluator
from workings.regression.fitting.expressions import FormulaNode
from workings.regression.fitting.formulas import get_variable_label
from workings.regression.fitting.functions import HANDLERS
from workings.regression.fitting.model_frame import find_required_names, list_code_names, make_vectors, read_columns
from workings.regression.fitting.signatures import list_column_names
from workings.regression.fitting.vectors import (
    FormulaVector,
    make_labels,
    make_logical,
    map_column,
    recode_category,
)


def evaluate_new_data(
    data: Any, nodes: list[FormulaNode], training: FormulaEvaluator
) -> tuple[list[FormulaVector], FormulaEvaluator]:
    """The values of `nodes` at a point or at several, with the constants of the `training` data."""
    names = list_column_names(nodes)
    frame = open_frame(point_to_columns(data, names))
    category_names = [name for name in names if isinstance(training.columns[name].values, Category)]
    parsed_columns, row_count = read_columns(frame, nodes, category_names) if names else ({}, _count_rows(data, frame))
    frame.validate_no_missing({name: parsed_columns[name] for node in nodes for name in find_required_names(node)})
    code_names = list_code_names(nodes)
    columns = {
        name: _conform_column(vector, training.columns[name], name, name in code_names)
        for name, vector in make_vectors(parsed_columns).items()
    }
    evaluator = FormulaEvaluator(columns, row_count, frame.describe_row, HANDLERS, training)
    vectors = list(map(evaluator.evaluate_term, nodes))
    for node, vector in zip(nodes, vectors, strict=True):
        if vector.missing:
            raise WorkingsError(
                f"{get_variable_label(node)} is missing in {frame.describe_row(min(vector.missing))}, "
                "so there is no prediction. Give values that are not missing, and that lie within its levels or breaks."
            )
    return vectors, evaluator


def _count_rows(data: Any, frame: SourceFrame) -> int:
    """The number of points, which is all that a model without regressors takes from the `data`."""
    columns = data.values() if isinstance(data, Mapping) else map(frame.get_column, range(len(frame.names)))
    return max([1, *(len(column) for column in columns if is_column(column))])


def _conform_column(new: FormulaVector, training: FormulaVector, name: str, needs_codes: bool) -> FormulaVector:
    """A column of new data with the type of its `training` column, so that 1 may stand for TRUE or for a label."""
    values = new.values
    if isinstance(training.values, LabelledNumbers | LabelledCategory):
        values = _attach_value_labels(new, training, name, needs_codes)
    elif isinstance(training.values, Category):
        labels = make_labels(new)
        values = labels._replace(levels=[_match_level(training.levels, level) for level in labels.levels])
    elif isinstance(values, Category):
        raise WorkingsError(f"{name} must hold numbers, as in the fit, but has the label {values.levels[0]!r}.")
    elif training.is_logical and set(values.find_distinct()[0]) <= {fmpq(0), fmpq(1)}:
        values = make_logical(values)
    else:
        values = RationalColumn(values.integers, values.scale)
    return FormulaVector(values, new.missing, is_factor=training.is_factor)


def _match_level(levels: list[str], label: str) -> str:
    return label if (index := find_level(levels, label)) is None else levels[index]


def _attach_value_labels(
    new: FormulaVector, training: FormulaVector, name: str, needs_codes: bool
) -> RationalColumn | Category:
    """The `new` values, each of them a label or a number, with the labels and the codes of the `training` column."""
    is_category = isinstance(training.values, Category)
    values_by_label = _list_value_labels(training)
    labels_by_number = {number: label for label, (number, _) in values_by_label.items()}
    has_distinct_codes = any(number != code for number, code in values_by_label.values())
    new_labels, new_numbers = make_labels(new), None if isinstance(new.values, Category) else new.values
    entries = dict.fromkeys(range(len(new_labels.levels)), (next(iter(values_by_label)), fmpq(0), fmpq(0)))
    for index, row in _find_level_rows(new_labels, new.missing).items():
        label = _match_level(list(values_by_label), new_labels.levels[index])
        if label not in values_by_label and new_numbers is not None:
            number = _get_number(new_numbers, row)
            label = labels_by_number.get(number, label)
        if label in values_by_label:
            entries[index] = (label, *values_by_label[label])
        elif new_numbers is None or (needs_codes and has_distinct_codes):
            raise WorkingsError(
                f"The fit saw no {name} of {label!r}. {format_suggestion(label, list(values_by_label), 'labels')}"
            )
        else:
            entries[index] = (label, number, number)
    numbers = map_column(new_labels.codes, lambda index: entries[int(index)][1])
    codes = map_column(new_labels.codes, lambda index: entries[int(index)][2])
    levels = list(dict.fromkeys(label for label, _, _ in entries.values()))
    labels = recode_category(new_labels, levels, [levels.index(label) for label, _, _ in entries.values()])
    if not is_category:
        return LabelledNumbers(numbers, codes, lambda: labels)
    category = LabelledCategory(*labels)
    category.stored_codes = codes
    return category


def _list_value_labels(training: FormulaVector) -> dict[str, tuple[fmpq, fmpq]]:
    """For each label in use, its number in arithmetic and its stored code."""
    labels, codes = make_labels(training), get_numbers(training.values)
    assert codes is not None
    numbers = training.values if isinstance(training.values, RationalColumn) else codes
    return {
        labels.levels[index]: (_get_number(numbers, row), _get_number(codes, row))
        for index, row in _find_level_rows(labels, training.missing).items()
    }


def _find_level_rows(category: Category, missing: frozenset[int]) -> dict[int, int]:
    """For the index of each level in use, a row that has it."""
    codes, indexes = category.codes.find_distinct()
    return {
        int(codes[index]): row
        for index, row in {index: row for row, index in enumerate(indexes) if row not in missing}.items()
    }


def _get_number(column: RationalColumn, row: int) -> fmpq:
    return column.take([row]).find_distinct()[0][0]
