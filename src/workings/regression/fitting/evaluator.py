"""Evaluates the resolved expressions of a formula on the rows of a table, with R's rules for missing values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from flint import fmpq

from workings.exact.columns import RationalColumn
from workings.inputs.cells import Category, LogicalColumn
from workings.inputs.labelled import get_numbers
from workings.regression.fitting.arithmetic import ExactArithmetic, RoundingRequiredError, find_operands, is_arithmetic
from workings.regression.fitting.expressions import FormulaNode, normalize_source
from workings.regression.fitting.formulas import get_variable_label
from workings.regression.fitting.signatures import get_option, list_column_names
from workings.regression.fitting.vectors import FormulaVector, list_other_rows, merge_missing
lazy from workings.regression.fitting.transforms import IrrationalTransform

type Handler = Callable[[FormulaEvaluator, FormulaNode], FormulaVector]


@dataclass(frozen=True)
class FormulaEvaluator:
    """`handlers` has the implementation of each function and of each operator that is not arithmetic.

    `training` evaluates on all rows of the fit's data, where R finds constants such as the mean in scale(x). It is
    None in that evaluator itself. The result is not used in the `skipped_rows`, so it need not be defined there.
    `rounded` collects the expressions whose values were rounded, and `rounded_divisors` those whose divisor was.
    """

    columns: Mapping[str, FormulaVector]
    row_count: int
    describe_row: Callable[[int], str]
    handlers: Mapping[str, Handler]
    training: FormulaEvaluator | None = None
    skipped_rows: frozenset[int] = frozenset()
    rounded: list[str] = field(default_factory=list)
    rounded_divisors: list[str] = field(default_factory=list)
    statistics: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def ones(self) -> RationalColumn:
        if not self.columns:
            return RationalColumn.from_rationals([1] * self.row_count)
        values = next(iter(self.columns.values())).values
        return (values.codes if isinstance(values, Category) else values).make_constant(1)

    def evaluate_term(self, node: FormulaNode) -> FormulaVector:
        """The value of a variable of the formula, which unlike an operand may have several columns."""
        match node.word if node.kind == "call" else node.kind:
            case "name":
                return self.columns[node.word]
            case "I" | "group" if not _is_numeric_expression(node):
                return self.evaluate_term(node.operands[0])
            case "text":
                return FormulaVector(Category([node.word], self.ones * 0))
            case "constant":
                return self._evaluate_constant(node)
            case _ if is_arithmetic(node):
                return self._evaluate_arithmetic(node)
            case operation if operation in self.handlers:
                return self.handlers[operation](self, node)
            case "offset":
                raise node.make_error("An offset is a term of its own. Add it to the right side: y ~ x + offset(z).")
            case "c" | ":":
                raise node.make_error(
                    "A list of values can only follow %in%, or give the levels, labels or breaks of a category. "
                    "For a product in arithmetic, write a*b."
                )
        raise node.make_error("This has no meaning in arithmetic. Use + - * / ^ and comparisons such as == or >.")

    def evaluate_operand(self, node: FormulaNode) -> FormulaVector:
        vector = self.evaluate_term(node)
        if vector.extra_columns:
            raise node.make_error("This has several columns, so it can only be a term or a part of an interaction.")
        return vector

    def evaluate_numbers(self, node: FormulaNode) -> tuple[RationalColumn, frozenset[int]]:
        """The value of `node` as numbers, and its missing rows."""
        vector = self.evaluate_operand(node)
        return self.convert_to_numbers(vector, node), vector.missing

    def convert_to_numbers(self, vector: FormulaVector, node: FormulaNode) -> RationalColumn:
        """A logical is 1 or 0, and a category with value labels is its codes."""
        if isinstance(values := vector.values, RationalColumn):
            return RationalColumn(values.integers, values.scale)
        if (codes := get_numbers(values)) is not None:
            return codes
        if node.kind != "name":
            raise node.make_error(
                "This is a category, and numbers are needed here. For an interaction, write factor(a):b. For a "
                "response with two levels, use logistic_regression or compare it with one: I(a == 'yes')."
            )
        row = next(iter(list_other_rows(self.row_count, vector.missing)), 0)
        level = values.levels[int(values.codes[row])]
        raise node.make_error(
            f"{get_variable_label(node)} must hold numbers here, but it has the label {level!r} "
            f"in {self.describe_row(row)}. "
            f"For 1 where it has that label and 0 elsewhere, write I({node.source_text} == {level!r})."
        )

    def skip_rows(self, rows: frozenset[int]) -> FormulaEvaluator:
        return replace(self, training=self.training or self, skipped_rows=self.skipped_rows | rows)

    def compute_statistic[T](self, node: FormulaNode, compute: Callable[[FormulaEvaluator], T]) -> T:
        """The result of `compute` on the training data. It is cached under `node`, and predictions reuse it."""
        training, key = self.training or self, normalize_source(node)
        if key not in training.statistics:
            training.statistics[key] = compute(training)
        return training.statistics[key]

    def evaluate_scalar(self, node: FormulaNode) -> fmpq:
        """The value of an argument that is one number, such as 2 or mean(x)."""
        training = self.training or self
        if not list_column_names([node]):
            training = replace(training, columns={}, row_count=1)
        column, missing = training.evaluate_numbers(node)
        values, _ = column.find_distinct()
        if missing or len(values) > 1:
            raise node.make_error("This argument must be one number, the same for every row.")
        return values[0]

    def evaluate_flag(self, call: FormulaNode, name: str, default: bool) -> bool:
        return default if (option := get_option(call, name)) is None else self.evaluate_scalar(option) != 0

    def _evaluate_constant(self, node: FormulaNode) -> FormulaVector:
        if node.word == "Inf":
            raise node.make_error("Inf is supported only among the breaks of cut(). Write a finite number.")
        if node.word == "pi":
            raise node.make_error("The constant pi is not supported in a formula. Write 3.141592653589793.")
        missing = frozenset(range(self.row_count) if node.word == "NA" else ())
        return FormulaVector(LogicalColumn(self.ones.make_constant(int(node.word == "TRUE")).integers), missing)

    def _evaluate_arithmetic(self, node: FormulaNode) -> FormulaVector:
        """A missing or skipped row borrows the operands of a valid row, so that it raises no error of its own."""
        vectors = {operand: self.evaluate_operand(operand) for operand in dict.fromkeys(find_operands(node))}
        operands = {operand: self.convert_to_numbers(vector, operand) for operand, vector in vectors.items()}
        missing = merge_missing(vectors.values())
        arithmetic = ExactArithmetic(operands, self.ones, self.describe_row)
        if unused_rows := missing | self.skipped_rows:
            if not (valid_rows := list_other_rows(self.row_count, unused_rows)):
                return FormulaVector(self.ones, missing)
            rows = [valid_rows[0] if row in unused_rows else row for row in range(self.row_count)]
            operands = {operand: column.take(rows) for operand, column in operands.items()}
            arithmetic = ExactArithmetic(operands, self.ones, lambda row: self.describe_row(rows[row]))
        try:
            return FormulaVector(arithmetic.compute_column(node), missing)
        except RoundingRequiredError:
            self.rounded.append(node.source_text)
            return FormulaVector(IrrationalTransform(node, arithmetic).compute_rounded_column(), missing)


def _is_numeric_expression(node: FormulaNode) -> bool:
    """Whether `node` computes numbers. I() and parentheses keep the type of their operand."""
    while (node.kind == "group" and node.source_text.startswith("(")) or (node.kind, node.word) == ("call", "I"):
        node = node.operands[0]
    return is_arithmetic(node)
