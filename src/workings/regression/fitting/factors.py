"""The functions that make a category, and those that turn one into numbers."""

import math
from bisect import bisect_left, bisect_right
from itertools import pairwise

from flint import fmpq

from workings.errors import WorkingsError
from workings.exact.rationals import flint_to_rational
from workings.inputs.cells import Category
from workings.inputs.frames import format_suggestion
from workings.inputs.labelled import find_level, get_numbers
from workings.regression.fitting.evaluator import FormulaEvaluator
from workings.regression.fitting.expressions import FormulaNode
from workings.regression.fitting.formulas import get_variable_label, validate_column_count
from workings.regression.fitting.logic import find_literal_level, get_literal_label, list_elements
from workings.regression.fitting.signatures import get_option
from workings.regression.fitting.statistics import get_observed_numbers
from workings.regression.fitting.vectors import (
    FormulaVector,
    find_nonzero_rows,
    make_factor,
    make_labels,
    map_column,
    recode_category,
)

# A break of cut() as (-1, 0) for -Inf, (0, value) or (1, 0) for Inf, so that breaks compare exactly.
type Break = tuple[int, fmpq]


def evaluate_factor(evaluator: FormulaEvaluator, call: FormulaNode) -> FormulaVector:
    """factor(), C() or relevel(). A value that `levels=` omits is missing. The reference level comes first."""
    argument = call.operands[0]
    vector = evaluator.evaluate_operand(argument)
    if len(call.operands) == 1:
        return FormulaVector(make_factor(vector, argument), vector.missing, is_factor=True)
    sources, labels, levels = evaluator.compute_statistic(call, lambda training: _choose_levels(training, call))
    category = make_labels(vector, argument)
    indexes = [find_level(sources, level) for level in category.levels]
    is_omitted = map_column(category.codes, lambda code: int(indexes[int(code)] is None))
    omitted_rows = find_nonzero_rows(is_omitted) if None in indexes else frozenset()
    if get_option(call, "levels") is None and (rows := omitted_rows - vector.missing - evaluator.skipped_rows):
        raise _make_unseen_level_error(category.levels[int(category.codes[min(rows)])], sources, argument)
    new_indexes = [None if index is None else levels.index(labels[index]) for index in indexes]
    return FormulaVector(recode_category(category, levels, new_indexes), vector.missing | omitted_rows, is_factor=True)


def evaluate_cut(evaluator: FormulaEvaluator, call: FormulaNode) -> FormulaVector:
    """The interval of each value. A value outside the breaks is missing."""
    column, missing = evaluator.evaluate_numbers(call.operands[0])
    breaks = evaluator.compute_statistic(call, lambda training: _compute_breaks(training, call))
    is_right_closed = evaluator.evaluate_flag(call, "right", True)
    includes_end = evaluator.evaluate_flag(call, "include.lowest", False)
    labels = _format_intervals(breaks, is_right_closed, includes_end)
    if (option := get_option(call, "labels")) is not None:
        labels = _list_labels(evaluator, option, len(labels))

    def find_interval(value: fmpq) -> int:
        index = (bisect_left if is_right_closed else bisect_right)(breaks, (0, value)) - 1
        if includes_end and (0, value) in (breaks[0], breaks[-1]):
            index = min(max(index, 0), len(labels) - 1)
        return index if index < len(labels) else -1

    intervals = map_column(column, find_interval)
    levels = list(dict.fromkeys(labels))
    codes = map_column(intervals, lambda index: levels.index(labels[int(index)]))
    return FormulaVector(
        Category(levels, codes), missing | find_nonzero_rows((intervals + 1).compute_signs() - 1), is_factor=True
    )


def evaluate_as_numeric(evaluator: FormulaEvaluator, call: FormulaNode) -> FormulaVector:
    """The stored codes of value labels, or the position of a factor's level from 1. as.integer() also truncates."""
    argument = call.operands[0]
    vector = evaluator.evaluate_operand(argument)
    if (column := get_numbers(vector.values)) is None:
        if not vector.is_factor:
            raise argument.make_error(
                f"This is text, which has no numeric value. For the position of each label in dictionary order, write "
                f"as.numeric(factor({argument.source_text}))."
            )
        levels = evaluator.compute_statistic(call, lambda training: training.evaluate_operand(argument).levels)
        column = (
            conform_levels(vector._replace(missing=vector.missing | evaluator.skipped_rows), levels, argument).codes + 1
        )
    return FormulaVector(map_column(column, int) if call.word == "as.integer" else column, vector.missing)


def conform_levels(vector: FormulaVector, levels: list[str], node: FormulaNode) -> Category:
    """The labels of `vector` as a category with the `levels` of the training data."""
    category = make_factor(vector, node)
    indexes = [find_level(levels, level) for level in category.levels]
    if None in indexes:
        raise _make_unseen_level_error(category.levels[indexes.index(None)], levels, node)
    return recode_category(category, levels, indexes) if indexes else Category(levels, category.codes * 0)


def _make_unseen_level_error(level: str, levels: list[str], node: FormulaNode) -> WorkingsError:
    return WorkingsError(
        f"The fit saw no {get_variable_label(node)} of {level!r}. {format_suggestion(level, levels, 'levels')}"
    )


def _choose_levels(training: FormulaEvaluator, call: FormulaNode) -> tuple[list[str], list[str], list[str]]:
    """The source levels that are kept, the label of each, and the levels of the result."""
    argument = call.operands[0]
    vector = training.evaluate_operand(argument)
    keeps_unused_levels = call.word == "relevel" and isinstance(vector.values, Category)
    sources = (make_labels if keeps_unused_levels else make_factor)(vector, argument).levels
    if (option := get_option(call, "levels")) is not None:
        elements = list_elements(training, option)
        validate_column_count(len(elements) - 1, "List fewer levels.")
        if len(elements) < 2:
            raise option.make_error(
                "levels= must list at least two levels in c(...). Name a reference level with ref=."
            )
        if all(find_level(sources, get_literal_label(element)) is None for element in elements):
            raise option.make_error("No row has any of these levels. Correct them.")
        sources = list(map(get_literal_label, elements))
        if len(set(sources)) < len(sources):
            raise option.make_error("A level is listed twice. Remove one.")
    option = get_option(call, "labels")
    labels = sources if option is None else _list_labels(training, option, len(sources))
    levels = list(dict.fromkeys(labels))
    if (reference := get_option(call, "ref")) is not None:
        is_position = keeps_unused_levels and reference.kind == "number"
        levels.insert(0, levels.pop(_find_reference(training, reference, levels, is_position)))
    return sources, labels, levels


def _find_reference(training: FormulaEvaluator, reference: FormulaNode, levels: list[str], is_position: bool) -> int:
    """As in R, a number in relevel() is a position from 1. One that cannot be a position is a label."""
    if is_position and (position := training.evaluate_scalar(reference)).q == 1 and 1 <= position <= len(levels):
        return int(position) - 1
    is_wrapped = (reference.kind, reference.word) == ("call", "Treatment")
    return find_literal_level(reference.operands[0] if is_wrapped else reference, levels)


def _list_labels(evaluator: FormulaEvaluator, option: FormulaNode, level_count: int) -> list[str]:
    labels = list(map(get_literal_label, list_elements(evaluator, option)))
    if len(labels) != level_count:
        raise option.make_error(f"There are {level_count} levels, so labels= must list {level_count} labels in c(...).")
    return labels


def _compute_breaks(training: FormulaEvaluator, call: FormulaNode) -> list[Break]:
    """The listed breaks in order, or those of equal intervals over the range, which R widens by 0.1% at each end."""
    option = call.operands[1]
    elements = list_elements(training, option)
    validate_column_count(len(elements) - 2, "List fewer breaks.")
    if len(elements) > 1:
        breaks = sorted(_evaluate_break(training, element) for element in elements)
        if len(set(breaks)) < len(breaks):
            raise option.make_error("A break is listed twice. Remove one.")
        return breaks
    count = training.evaluate_scalar(elements[0])
    values, _ = get_observed_numbers(training, call.operands[0]).find_distinct()
    if count.q != 1 or count < 2 or len(values) < 2:
        raise option.make_error(
            "cut() needs a list of breaks, or at least 2 intervals and a variable that is not constant."
        )
    validate_column_count(int(count) - 1, "Use fewer intervals.")
    width = values[-1] - values[0]
    inner_points = [values[0] + width * index / count for index in range(1, int(count))]
    return [(0, point) for point in (values[0] - width / 1000, *inner_points, values[-1] + width / 1000)]


def _evaluate_break(training: FormulaEvaluator, element: FormulaNode) -> Break:
    is_negative = element.kind == "negative"
    magnitude = element.operands[0] if is_negative else element
    if (magnitude.kind, magnitude.word) == ("constant", "Inf"):
        return -1 if is_negative else 1, fmpq(0)
    return 0, training.evaluate_scalar(element)


def _format_intervals(breaks: list[Break], is_right_closed: bool, includes_end: bool) -> list[str]:
    """R's labels, such as (0,5], with the fewest digits from 3 to 12 that tell the breaks apart."""
    points = [sign * math.inf if sign else float(flint_to_rational(value)) for sign, value in breaks]
    for digit_count in range(3, 13):
        texts = [f"{point:.{digit_count}g}".replace("inf", "Inf") for point in points]
        if len(set(texts)) == len(texts):
            break
    else:
        return [f"Range_{number}" for number in range(1, len(breaks))]
    labels = [f"({low},{high}]" if is_right_closed else f"[{low},{high})" for low, high in pairwise(texts)]
    if includes_end:
        index = 0 if is_right_closed else -1
        labels[index] = f"[{labels[index][1:-1]}]"
    return labels
