"""Exact arithmetic on columns."""

import operator
from collections.abc import Callable, Iterator, Mapping
from functools import reduce

from workings.errors import LimitError
from workings.exact.columns import RationalColumn
from workings.inputs.cells import find_rows
from workings.limits import MAX_COLUMN_VALUE_BITS, MAX_FORMULA_EXPONENT
from workings.regression.fitting.expressions import FormulaNode
from workings.regression.fitting.signatures import IRRATIONAL_FUNCTIONS
from workings.regression.fitting.vectors import parse_number, validate_size

# A quotient of columns stays exact while its common denominator, times the number of rows, has at most so many bits.
MAX_QUOTIENT_BITS = 50_000_000

_OPERATOR_KINDS = ("number", "group", "negative", "subtrahend", "+", "*", "/", "^")


class RoundingRequiredError(Exception):
    """The value cannot be kept as an exact rational."""


def is_arithmetic(node: FormulaNode) -> bool:
    return node.kind in _OPERATOR_KINDS or (node.kind == "call" and node.word in ("I", "abs", *IRRATIONAL_FUNCTIONS))


def find_operands(node: FormulaNode) -> Iterator[FormulaNode]:
    """The largest subexpressions of `node` that are not arithmetic, such as columns and comparisons."""
    if is_arithmetic(node):
        for operand in node.operands:
            yield from find_operands(operand)
    else:
        yield node


class ExactArithmetic:
    """Computes arithmetic expressions from the values of their `operands`, none of which is missing."""

    def __init__(
        self, operands: Mapping[FormulaNode, RationalColumn], ones: RationalColumn, describe_row: Callable[[int], str]
    ) -> None:
        self.operands, self.ones, self.describe_row = operands, ones, describe_row

    def compute_column(self, node: FormulaNode) -> RationalColumn:
        """The exact value of `node`. Raises RoundingRequiredError if it has to be rounded."""
        return validate_size(self._apply_operator(node), node.source_text)

    def _apply_operator(self, node: FormulaNode) -> RationalColumn:
        if not is_arithmetic(node):
            return self.operands[node]
        match node.word if node.kind == "call" else node.kind:
            case "number":
                return self.ones * parse_number(node)
            case "group" | "I":
                return self.compute_column(node.operands[0])
            case "negative" | "subtrahend":
                return -self.compute_column(node.operands[0])
            case "abs":
                column = self.compute_column(node.operands[0])
                return column * column.compute_signs()
            case "+" | "*":
                return reduce(
                    operator.add if node.kind == "+" else operator.mul, map(self.compute_column, node.operands)
                )
            case "/":
                return self.compute_column(node.operands[0]) * self._compute_reciprocal(node.operands[1])
            case "^":
                return self._compute_power(*node.operands)
        raise RoundingRequiredError

    def _compute_power(self, base: FormulaNode, exponent: FormulaNode) -> RationalColumn:
        values, _ = self.compute_column(exponent).find_distinct()
        if len(values) > 1 or values[0].q != 1:
            raise RoundingRequiredError
        if abs(values[0]) > MAX_FORMULA_EXPONENT:
            raise LimitError(f"The exponent {exponent.source_text} is beyond the limit of ±{MAX_FORMULA_EXPONENT}.")
        column = self.compute_column(base) if values[0] >= 0 else self._compute_reciprocal(base)
        power = abs(int(values[0].p))
        return validate_size(column, f"{base.source_text}^{exponent.source_text}", power) ** power

    def _compute_reciprocal(self, node: FormulaNode) -> RationalColumn:
        """The first rows are tried first, since they mostly show when the common denominator is too long."""
        column = self.compute_column(node)
        max_bits = min(MAX_COLUMN_VALUE_BITS // 4, max(64, MAX_QUOTIENT_BITS // len(column)))
        for rows in slice(1000), slice(None):
            values, indexes = column.take(rows).find_distinct()
            if 0 in values:
                row = self.describe_row(find_rows([value == 0 for value in values], indexes)[0])
                raise node.make_error(f"This is 0 in {row}, so nothing can be divided by it. Leave such rows out.")
            try:
                reciprocals = RationalColumn.from_rationals((1 / value for value in values), max_bits)
            except LimitError:
                raise RoundingRequiredError from None
        return reciprocals.take(indexes)
