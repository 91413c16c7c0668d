"""Reads the columns that a formula uses, and selects the rows in which none of its variables is missing."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from workings.errors import WorkingsError
from workings.exact.columns import RationalColumn
from workings.inputs.cells import Category, ParsedColumn
from workings.inputs.frames import SourceFrame, find_complete_rows
from workings.inputs.labelled import LabelledNumbers
from workings.regression.fitting.evaluator import FormulaEvaluator
from workings.regression.fitting.expressions import COMPARISONS, ORDER_COMPARISONS, FormulaNode
from workings.regression.fitting.formulas import get_variable_label
from workings.regression.fitting.functions import HANDLERS
from workings.regression.fitting.signatures import FACTOR_FUNCTIONS, SUMMARY_FUNCTIONS
from workings.regression.fitting.vectors import FormulaVector, list_other_rows, merge_missing

# These can have a value in a row where an operand is missing.
_NULL_TOLERANT_OPERATIONS = ("&", "|", "%in%", "ifelse", "is.na", "option", *SUMMARY_FUNCTIONS)


def evaluate_model_frame(frame: SourceFrame, roots: list[FormulaNode]) -> tuple[list[FormulaVector], FormulaEvaluator]:
    """The values of `roots` in the rows where none is missing, and the evaluator of those rows.

    Rows that lack a required column are dropped first, so that a logarithm need not be defined in them.
    """
    parsed_columns, row_count = read_columns(frame, roots)
    columns = make_vectors(parsed_columns)
    for name in list_code_names(roots):
        if isinstance(parsed_columns[name].values, Category) and _has_declared_levels(frame, name):
            columns[name] = columns[name]._replace(is_factor=True)
    training = FormulaEvaluator(columns, row_count, frame.describe_row, HANDLERS)
    required_names = {name for root in roots for name in find_required_names(root)}
    evaluator = training
    if (rows := find_complete_rows([parsed_columns[name] for name in required_names], row_count)) is not None:
        if not len(rows):
            name = max(sorted(required_names), key=lambda name: len(parsed_columns[name].missing))
            raise _make_no_rows_error(name, len(parsed_columns[name].missing), row_count)
        evaluator = _select_rows(training, rows, required_names)
    vectors = list(map(evaluator.evaluate_term, roots))
    if missing := merge_missing(vectors):
        if not (rows := list_other_rows(evaluator.row_count, missing)):
            root, vector = max(zip(roots, vectors, strict=True), key=lambda pair: len(pair[1].missing))
            raise _make_no_rows_error(get_variable_label(root), len(vector.missing), evaluator.row_count)
        return [vector.take(rows) for vector in vectors], _select_rows(evaluator, rows, ())
    return vectors, evaluator


def read_columns(
    frame: SourceFrame, roots: list[FormulaNode], label_names: Collection[str] = ()
) -> tuple[dict[str, ParsedColumn], int]:
    labels = {*label_names, *_list_arguments(roots, FACTOR_FUNCTIONS)}
    nodes = [node for root in roots for node in root.walk_nodes()]
    _validate_quoted_operands(nodes, frame.names)
    compared_names = _list_text_comparands(nodes)
    use_counts = Counter(node.word for node in nodes if node.kind == "name")
    other_uses = use_counts - Counter([*compared_names, *_list_arguments(roots, ("is.na",))])
    comparands = use_counts.keys() - other_uses.keys()
    parsed_columns, row_count = frame.read_columns(list(use_counts), labels, list_code_names(roots), comparands)
    # Numbers that are compared with quoted text need their spelling too, since "1.10" is not "1.1".
    for name in dict.fromkeys(compared_names):
        if type(numbers := parsed_columns[name].values) is RationalColumn:
            values, missing = frame.read_columns([name], [name])[0][name]
            parsed_columns[name] = ParsedColumn(_attach_labels(numbers, values), missing)
    return parsed_columns, row_count


def _attach_labels(numbers: RationalColumn, labels: RationalColumn | Category) -> RationalColumn:
    """`labels` is a plain category only for a column that `as.numeric()` made into `numbers`, such as dates."""
    return LabelledNumbers(numbers, numbers, lambda: labels) if isinstance(labels, Category) else labels


def _validate_quoted_operands(nodes: list[FormulaNode], column_names: Collection[str]) -> None:
    """In an order comparison, quoted text that is not a date has to name a column."""
    for operand in (operand for node in nodes if node.kind in ORDER_COMPARISONS for operand in node.operands):
        if operand.kind == "name" and operand.source_text[0] in "'\"" and operand.word not in column_names:
            raise operand.make_error(
                f"{operand.source_text} is neither a date nor a column name, and labels cannot be compared by order. "
                "Write a number without quotes, or list labels with %in% c(...)."
            )


def make_vectors(parsed_columns: dict[str, ParsedColumn]) -> dict[str, FormulaVector]:
    return {
        name: FormulaVector(values, frozenset(missing if isinstance(missing, list) else missing.tolist()))
        for name, (values, missing) in parsed_columns.items()
    }


def list_code_names(roots: list[FormulaNode]) -> list[str]:
    """The columns whose codes are asked for."""
    return _list_arguments(roots, ("as.numeric", "as.integer"))


def _list_arguments(roots: list[FormulaNode], functions: Collection[str]) -> list[str]:
    """The columns that are the first argument of one of the `functions`."""
    calls = (node for root in roots for node in root.walk_nodes() if node.kind == "call" and node.word in functions)
    return [call.operands[0].word for call in calls if call.operands[0].kind == "name"]


def _list_text_comparands(nodes: list[FormulaNode]) -> list[str]:
    """The columns that are compared with quoted text, once for each comparison among `nodes`."""
    return [
        operand.word
        for comparison in nodes
        if comparison.kind in (*COMPARISONS, "%in%") and any(map(_is_quoted_text, comparison.operands))
        for operand in comparison.operands
        if operand.kind == "name"
    ]


def _is_quoted_text(root: FormulaNode) -> bool:
    is_list = root.kind == "group" or (root.kind, root.word) == ("call", "c")
    return root.kind == "text" or (is_list and any(map(_is_quoted_text, root.operands)))


def _has_declared_levels(frame: SourceFrame, name: str) -> bool:
    """Whether a column is a pandas Categorical or a Polars Enum, which correspond to R's factors."""
    return hasattr(getattr(frame.get_column(frame.names.index(name)), "dtype", None), "categories")


def find_required_names(root: FormulaNode) -> Iterator[str]:
    """The columns that make `root` missing wherever they are missing."""
    if root.kind == "name":
        yield root.word
    operation = root.word if root.kind == "call" else root.kind
    if operation not in _NULL_TOLERANT_OPERATIONS:
        for operand in root.operands[: 1 if operation == "cut" else None]:
            yield from find_required_names(operand)


def _select_rows(evaluator: FormulaEvaluator, rows: Any, complete_names: Collection[str]) -> FormulaEvaluator:
    """The evaluator of these `rows`, in which none of the `complete_names` is missing."""
    columns = {
        name: (vector._replace(missing=frozenset()) if name in complete_names else vector).take(rows)
        for name, vector in evaluator.columns.items()
    }
    return replace(
        evaluator,
        columns=columns,
        row_count=len(rows),
        describe_row=lambda row: evaluator.describe_row(int(rows[row])),
        training=evaluator.training or evaluator,
    )


def _make_no_rows_error(name: str, missing_count: int, row_count: int) -> WorkingsError:
    return WorkingsError(
        f"Every row has a missing value: {name} lacks {missing_count:,} of {row_count:,}. Remove it from the formula."
    )
