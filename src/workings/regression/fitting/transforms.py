"""Irrational transforms of columns, such as log(x), correctly rounded once.

Each row is evaluated at increasing precision until its digits are certified: in intervals of hardware floats, then
in Arb balls, then in SymPy's exact values.
"""

import operator
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import reduce
from typing import Any

import sympy as sp
from flint import arb, ctx, fmpq

from workings.errors import LimitError
from workings.exact.balls import PRECISION_LOCK
from workings.exact.columns import RationalColumn
from workings.exact.decimals import round_decimal
from workings.exact.rationals import flint_to_rational
from workings.inputs.frames import MAX_LIST_PATH_ROWS
from workings.limits import MAX_TRANSFORM_DECIMAL_EXPONENT
from workings.regression.fitting.arithmetic import ExactArithmetic, RoundingRequiredError
from workings.regression.fitting.expressions import FormulaNode
from workings.regression.fitting.vectors import TRANSFORM_DIGITS
lazy from workings.exact.enclosures import Enclosure, round_column

_OPERATORS = frozendict({"+": operator.add, "*": operator.mul, "/": operator.truediv, "^": operator.pow})
_ROUNDING = Context(TRANSFORM_DIGITS, ROUND_HALF_UP)

# A function of the values of the rational operands, and of a callback that applies a named function to a value.
type CompiledTransform = Callable[[list[Any], Callable[[Any, str], Any]], Any]


class IrrationalTransform:
    """`node` as a function of its largest rational subexpressions, the `operands`, over any number type."""

    def __init__(self, node: FormulaNode, arithmetic: ExactArithmetic) -> None:
        self.node = node
        self.arithmetic = arithmetic
        self.operands: list[RationalColumn] = []
        self.evaluate = self._compile_node(node)

    def compute_rounded_column(self) -> RationalColumn:
        """The value in every row, to `TRANSFORM_DIGITS` significant digits."""
        length = len(self.arithmetic.ones)
        if length <= MAX_LIST_PATH_ROWS:
            return RationalColumn.from_rationals(
                fmpq(*value.as_integer_ratio()) for value in self._round_rows(list(range(length)))
            )

        def enclose_rows(rows: slice) -> Enclosure:
            return self.evaluate(
                [Enclosure.from_column(operand.take(rows)) for operand in self.operands], Enclosure.apply_function
            )

        return round_column(enclose_rows, length, TRANSFORM_DIGITS, self._round_rows)

    def _compile_node(self, node: FormulaNode) -> CompiledTransform:
        if node in self.arithmetic.operands or not any(inner.kind == "/" for inner in node.walk_nodes()):
            with suppress(RoundingRequiredError):
                return self._compile_operand(self.arithmetic.compute_column(node))
        if node.kind in _OPERATORS:
            operands = list(map(self._compile_node, node.operands))
            return lambda *arithmetic: reduce(_OPERATORS[node.kind], (operand(*arithmetic) for operand in operands))
        return self._compile_call(node.word or node.kind, self._compile_node(node.operands[0]))

    def _compile_call(self, name: str, argument: CompiledTransform) -> CompiledTransform:
        match name:
            case "group" | "I":
                return argument
            case "negative" | "subtrahend" | "abs":
                return lambda *arithmetic: (abs if name == "abs" else operator.neg)(argument(*arithmetic))
            case "log1p":
                one = self._compile_operand(self.arithmetic.ones)
                return self._compile_call("log", lambda *arithmetic: one(*arithmetic) + argument(*arithmetic))
            case "log10" | "log2":
                numerator = self._compile_call("log", argument)
                denominator = self._compile_call("log", self._compile_operand(self.arithmetic.ones * int(name[3:])))
                return lambda *arithmetic: numerator(*arithmetic) / denominator(*arithmetic)
        return lambda values, apply: apply(argument(values, apply), name)

    def _compile_operand(self, column: RationalColumn) -> CompiledTransform:
        index = len(self.operands)
        self.operands.append(column)
        return lambda values, apply: values[index]

    def _round_rows(self, rows: list[int]) -> Iterator[Decimal]:
        cache: dict[tuple[int, ...], Decimal] = {}
        inputs = zip(*(operand.take(rows).integers.tolist() for operand in self.operands), strict=True)
        for row, integers in zip(rows, inputs, strict=True):
            if integers not in cache:
                arguments = [operand.scale * integer for operand, integer in zip(self.operands, integers, strict=True)]
                cache[integers] = self._round_row(arguments, row)
            yield cache[integers]

    def _round_row(self, arguments: list[fmpq], row: int) -> Decimal:
        location = self.arithmetic.describe_row(row)
        with PRECISION_LOCK, ctx.workprec(256):
            ball = self.evaluate(list(map(arb, arguments)), lambda value, name: getattr(value, name)())
            if ball.mid().is_nan():
                raise self.node.make_error(
                    f"This is not defined in {location}. A logarithm needs a positive number, a root "
                    "one that is not negative, and a divisor one that is not 0. Leave such rows out."
                )
            size, largest = ball.abs_upper(), arb(10) ** MAX_TRANSFORM_DECIMAL_EXPONENT
            if not size < largest or 0 < size < 1 / largest:
                raise LimitError(
                    f"{self.node.source_text} is beyond 10^±{MAX_TRANSFORM_DECIMAL_EXPONENT} in {location}. "
                    "Rescale the column."
                )
            low, high = (_ROUNDING.divide(int(end.p), int(end.q)) for end in (ball.lower().fmpq(), ball.upper().fmpq()))
        if low == high:
            return low
        return round_decimal(
            self.evaluate(list(map(flint_to_rational, arguments)), lambda value, name: getattr(sp, name)(value)),
            TRANSFORM_DIGITS,
        )
