"""Comparisons, logical operators and ifelse(), in R's three-valued logic."""

from collections.abc import Callable, Sequence

from flint import fmpq

from workings.errors import LimitError, WorkingsError
from workings.exact.columns import RationalColumn
from workings.exact.rationals import flint_to_rational
from workings.inputs.cells import Category
from workings.inputs.collation import sort_labels
from workings.inputs.dates import count_epoch_days, is_date
from workings.inputs.frames import format_suggestion
from workings.inputs.labelled import find_level, get_numbers
from workings.limits import MAX_FORMULA_LIST_VALUES
from workings.regression.fitting.evaluator import FormulaEvaluator
from workings.regression.fitting.expressions import COMPARISONS, ORDER_COMPARISONS, FormulaNode
from workings.regression.fitting.vectors import (
    FormulaVector,
    find_nonzero_rows,
    make_labels,
    make_logical,
    map_column,
    merge_missing,
    recode_category,
    round_value,
)

# The signs of left - right for which each comparison holds.
_SIGNS = frozendict({"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1), "==": (0,), "!=": (-1, 1)})


def evaluate_comparison(evaluator: FormulaEvaluator, node: FormulaNode) -> FormulaVector:
    if node.operands[0].kind in COMPARISONS:
        raise node.make_error("Comparisons cannot be chained. Join them with &, as in I(0 < x & x < 5).")
    left, right = sorted(node.operands, key=_is_literal) if node.kind in ("==", "!=") else node.operands
    vectors, are_rounded = [], []
    for operand in left, right:
        rounded_count = len(evaluator.rounded)
        vectors.append(evaluator.evaluate_operand(operand))
        are_rounded.append(len(evaluator.rounded) > rounded_count)
    if node.kind in ORDER_COMPARISONS and "text" in (left.kind, right.kind):
        first, second = map(_convert_to_days, vectors, (left, right), strict=True)
        signs = (first - second).compute_signs()
    elif node.kind in ORDER_COMPARISONS or not _are_compared_as_labels(*vectors):
        # If one side is rounded, the other is rounded too, so that equal values such as 1/3 stay equal.
        columns = map(evaluator.convert_to_numbers, vectors, (left, right), strict=True)
        first, second = (
            map_column(column, lambda value: round_value(flint_to_rational(value)))
            if any(are_rounded) and not is_rounded
            else column
            for column, is_rounded in zip(columns, are_rounded, strict=True)
        )
        signs = (first - second).compute_signs()
    elif _is_literal(right):
        signs = -_match_literals(evaluator, node, left, vectors[0], [right]) + 1
    else:
        first_labels, second_labels = _unify_levels(list(map(make_labels, vectors, (left, right), strict=True)))
        signs = (first_labels.codes - second_labels.codes).compute_signs()
    return FormulaVector(make_logical(_select_values(signs, _SIGNS[node.kind].__contains__)), merge_missing(vectors))


def evaluate_membership(evaluator: FormulaEvaluator, node: FormulaNode) -> FormulaVector:
    """x %in% c(...), which is FALSE where x is missing, unless the list has NA."""
    left, elements = node.operands[0], list_elements(evaluator, node.operands[1])
    vector = evaluator.evaluate_operand(left)
    literals = [element for element in elements if (element.kind, element.word) != ("constant", "NA")]
    if _is_text(vector) or any(literal.kind == "text" for literal in literals):
        matches = _match_literals(evaluator, node, left, vector, literals)
    else:
        numbers = set(map(evaluator.evaluate_scalar, literals))
        matches = _select_values(evaluator.convert_to_numbers(vector, left), numbers.__contains__)
    is_missing = _make_missing_mask(evaluator, vector)
    return FormulaVector(make_logical(matches * (-is_missing + 1) + is_missing * (len(elements) - len(literals))))


def evaluate_not(evaluator: FormulaEvaluator, node: FormulaNode) -> FormulaVector:
    column, missing = evaluator.evaluate_numbers(node.operands[0])
    return FormulaVector(make_logical(make_logical(column) - 1), missing)


def evaluate_connective(evaluator: FormulaEvaluator, node: FormulaNode) -> FormulaVector:
    """a & b or a | b. A missing operand does not matter where the other decides the result."""
    columns, missing_sets = zip(*map(evaluator.evaluate_numbers, node.operands), strict=True)
    left, right = truths = list(map(make_logical, columns))
    if missing := frozenset().union(*missing_sets):
        for truth, own_missing in zip(truths, missing_sets, strict=True):
            missing -= find_nonzero_rows(truth - 1 if node.kind == "&" else truth) - own_missing
    return FormulaVector(make_logical(left * right if node.kind == "&" else left + right), missing)


def evaluate_as_logical(evaluator: FormulaEvaluator, call: FormulaNode) -> FormulaVector:
    column, missing = evaluator.evaluate_numbers(call.operands[0])
    return FormulaVector(make_logical(column), missing)


def evaluate_is_na(evaluator: FormulaEvaluator, call: FormulaNode) -> FormulaVector:
    return FormulaVector(make_logical(_make_missing_mask(evaluator, evaluator.evaluate_operand(call.operands[0]))))


def evaluate_ifelse(evaluator: FormulaEvaluator, call: FormulaNode) -> FormulaVector:
    """A branch need be defined only in the rows that select it, as log(x) in ifelse(x > 0, log(x), 0)."""
    condition, missing = evaluator.evaluate_numbers(call.operands[0])
    is_true = make_logical(condition)
    masks, nodes = (is_true, -is_true + 1), call.operands[1:]
    unselected_rows = [find_nonzero_rows(mask - 1) for mask in masks]
    branches = [
        evaluator.skip_rows(rows | missing).evaluate_operand(node)
        for node, rows in zip(nodes, unselected_rows, strict=True)
    ]
    missing = missing.union(*(branch.missing - rows for branch, rows in zip(branches, unselected_rows, strict=True)))
    if any(map(_is_text, branches)):
        yes, no = _unify_levels(list(map(make_labels, branches, nodes, strict=True)))
        return FormulaVector(Category(yes.levels, yes.codes * masks[0] + no.codes * masks[1]), missing)
    yes_column, no_column = map(evaluator.convert_to_numbers, branches, nodes, strict=True)
    column = yes_column * masks[0] + no_column * masks[1]
    return FormulaVector(make_logical(column) if all(branch.is_logical for branch in branches) else column, missing)


def list_elements(evaluator: FormulaEvaluator, node: FormulaNode) -> list[FormulaNode]:
    """The elements of c(...), of a range such as 1:3, or of a single value."""
    if node.kind == "group" or (node.kind, node.word) == ("call", "c"):
        elements: list[FormulaNode] = []
        for operand in node.operands:
            elements += list_elements(evaluator, operand)
            _validate_list_length(len(elements))
        return elements
    if node.kind != ":":
        return [node]
    first, last = map(evaluator.evaluate_scalar, node.operands)
    if first.q != 1 or last.q != 1:
        raise node.make_error("The ends of a range must be integers. List other values with c(...).")
    _validate_list_length(abs(last - first) + 1)
    step = 1 if first <= last else -1
    return [
        node._replace(kind="number", word=str(number), operands=())
        for number in range(int(first), int(last) + step, step)
    ]


def get_literal_label(literal: FormulaNode) -> str:
    """The label that a string, a number or a logical constant stands for."""
    if literal.kind == "negative" and literal.operands[0].kind == "number":
        return "-" + get_literal_label(literal.operands[0])
    if not _is_literal(literal):
        raise literal.make_error('A level must be a quoted label or a number here, such as "a" or 2.')
    return literal.word.removesuffix("L") if literal.kind == "number" else literal.word


def find_literal_level(literal: FormulaNode, levels: list[str]) -> int:
    """The index of the level that `literal` names."""
    label = get_literal_label(literal)
    if (index := find_level(levels, label)) is None:
        raise literal.make_error(f"No row has the level {label}. {format_suggestion(label, levels, 'levels')}")
    return index


def _match_literals(
    evaluator: FormulaEvaluator,
    node: FormulaNode,
    left: FormulaNode,
    vector: FormulaVector,
    literals: list[FormulaNode],
) -> RationalColumn:
    """1 where the label of `vector` is one of the `literals`. At least one has to be a level in the training data."""
    labels = list(map(get_literal_label, literals))

    def find_training_levels(training: FormulaEvaluator) -> list[str]:
        levels = make_labels(vector if training is evaluator else training.evaluate_operand(left), left).levels
        if literals and all(find_level(levels, label) is None for label in labels):
            find_literal_level(literals[0], levels)
        return levels

    training_levels = evaluator.compute_statistic(node, find_training_levels)
    category = make_labels(vector, left)
    levels = list(dict.fromkeys([*training_levels, *category.levels]))
    matched_indexes = {find_level(levels, label) for label in labels}
    return _select_values(category.codes, lambda code: levels.index(category.levels[int(code)]) in matched_indexes)


def _convert_to_days(vector: FormulaVector, node: FormulaNode) -> RationalColumn:
    """The days since 1970-01-01 of a column of dates, or of a quoted date."""
    levels, codes = make_labels(vector, node)
    if (label := next((level for level in levels if not is_date(level)), None)) is not None:
        raise node.make_error(
            f"This has the value {label!r}, which is not a date. Compare it with a number or a column."
        )
    try:
        return map_column(codes, lambda code: count_epoch_days(levels[int(code)]))
    except WorkingsError as error:
        raise node.make_error(str(error)) from None


def _select_values(column: RationalColumn, predicate: Callable[[fmpq], bool]) -> RationalColumn:
    return map_column(column, lambda value: int(predicate(value)))


def _make_missing_mask(evaluator: FormulaEvaluator, vector: FormulaVector) -> RationalColumn:
    if not vector.missing:
        return evaluator.ones * 0
    return RationalColumn.from_rationals([0, 1]).take(
        [int(row in vector.missing) for row in range(evaluator.row_count)]
    )


def _unify_levels(categories: Sequence[Category]) -> list[Category]:
    levels = sort_labels(level for category in categories for level in category.levels)
    indexes = {level: index for index, level in enumerate(levels)}
    return [recode_category(category, levels, list(map(indexes.get, category.levels))) for category in categories]


def _are_compared_as_labels(left: FormulaVector, right: FormulaVector) -> bool:
    """A category with value labels is compared by its codes with a number, and by its labels with any other."""
    return _is_text(left) or _is_text(right) or all(isinstance(vector.values, Category) for vector in (left, right))


def _is_text(vector: FormulaVector) -> bool:
    return get_numbers(vector.values) is None


def _is_literal(node: FormulaNode) -> bool:
    return node.kind in ("text", "number") or (node.kind == "constant" and node.word in ("TRUE", "FALSE"))


def _validate_list_length(length: int) -> None:
    if length > MAX_FORMULA_LIST_VALUES:
        raise LimitError(f"A list in a formula can have at most {MAX_FORMULA_LIST_VALUES:,} values. Use a comparison.")
