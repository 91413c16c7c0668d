"""Chains, sums and table cells of numbers. `inference.arithmetic` decides whether each is exact or rounded."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import sympy as sp
from flint import fmpq

from workings.answer import Step
from workings.exact.rationals import count_bits, count_decimal_places, flint_to_rational
from workings.inference.arithmetic import MAX_SHORT_DECIMAL_PLACES, OPERAND_DIGITS, make_operand
from workings.syntax import Chain, Link, Neg, Node, Number, RoundedNumber, make_sum

# Up to this many rows are shown in full. A longer table shows the first three and the last.
MAX_PRINTED_DATA_ROWS = 12
# A fraction with a larger denominator is no easier to use than its decimal.
MAX_UNROUNDED_DENOMINATOR = 20
# Among rounded cells, a decimal is written in full up to this many bits, or about nine digits.
MAX_UNROUNDED_CELL_BITS = 30

type ExactValue = sp.Expr | fmpq | int


def convert_to_sympy(value: ExactValue) -> sp.Expr:
    return value if isinstance(value, sp.Basic) else flint_to_rational(value)


def value_to_node(value: ExactValue, decimals: bool = True) -> Node:
    return make_operand(convert_to_sympy(value), decimals)


def has_rounded_number(node: Node) -> bool:
    return any(isinstance(child, RoundedNumber) for child in node.walk_tree())


def make_rounded_chain(first: Node, *sides: Node) -> Chain:
    """first = second = third..., with ≈ on both sides of each side that contains a rounded number."""
    chain = Chain(first)
    for side in sides:
        if side != chain.last:
            chain = chain.with_link("≈" if has_rounded_number(side) or has_rounded_number(chain.last) else "=", side)
    return chain


def make_value_chain(name: Node, value: ExactValue) -> Chain:
    return make_rounded_chain(name, value_to_node(value))


def make_linear_sum(terms: Iterable[tuple[ExactValue, Node | None]], digits: int | None = None) -> Node:
    """The sum of weight × variable, without 1·x, 0·x or + -2. A variable of None is the constant."""
    summands = []
    for weight, variable in terms:
        magnitude = value_to_node(abs(weight))
        magnitude = RoundedNumber(magnitude.value, digits) if isinstance(magnitude, RoundedNumber) else magnitude
        term = magnitude if variable is None else variable if abs(weight) == 1 else magnitude * variable
        if weight != 0:
            summands.append(term if weight > 0 else Neg(term))
    return make_sum(summands)


def make_uniform_cells(values: Sequence[sp.Expr], digits: int | None, decimals: bool = True) -> list[Node]:
    """The cells of one table. Where one has to be rounded to `digits`, no other stays a fraction."""
    cells = [value_to_node(value, decimals) for value in values]
    if not any(map(has_rounded_number, cells)):
        return cells
    return [
        value_to_node(value) if value.free_symbols or _is_short_decimal(value) else RoundedNumber(value, digits)
        for value in values
    ]


def _is_short_decimal(value: sp.Expr) -> bool:
    return (
        count_decimal_places(value, MAX_SHORT_DECIMAL_PLACES) is not None
        and count_bits(value) <= MAX_UNROUNDED_CELL_BITS
    )


def set_operand_digits(step: Step, digits: int) -> Step:
    """`step` with its rounded operands to `digits`. A fraction beside them is rounded if its denominator is large."""

    def set_digits(node: Node, among_rounded: bool = False) -> Node:
        if isinstance(node, Link):
            return replace(node, right=set_digits(node.right, has_rounded_number(node.right)))
        if isinstance(node, RoundedNumber) and node.digits == OPERAND_DIGITS:
            return RoundedNumber(node.value, digits)
        if among_rounded and isinstance(node, Number) and not node.places and node.value.q > MAX_UNROUNDED_DENOMINATOR:
            return RoundedNumber(node.value, digits)
        return node.map_children(lambda child: set_digits(child, among_rounded))

    return replace(step, statement=set_digits(step.statement)) if isinstance(step.statement, Node) else step


def select_printed_rows(length: int, max_count: int = MAX_PRINTED_DATA_ROWS) -> Sequence[int | None]:
    """The rows to print, with None for the dots."""
    return range(length) if length <= max_count else [0, 1, 2, None, length - 1]
