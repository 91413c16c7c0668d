"""Substitution of numbers into formulas: exact if the number is short, and otherwise rounded."""

from collections.abc import Mapping
from contextlib import suppress

import sympy as sp

from workings.answer import Step
from workings.errors import WorkingsError
from workings.exact.decimals import round_decimal
from workings.exact.rationals import count_bits, count_decimal_places
from workings.exact.tails import CertifiedDistributionFunction
from workings.inputs.numbers import number
from workings.notation.style import DEFAULT_STYLE
from workings.syntax import (
    Chain,
    Node,
    RoundedNumber,
    StatementList,
    ast_to_sympy,
    concluded,
    find_nodes,
    make_relation,
    sympy_to_ast,
)

# A value is substituted exactly if its bit length, decimal places and operation count are within these limits.
MAX_SHORT_BITS = 14
MAX_SHORT_DECIMAL_PLACES = 8
MAX_SHORT_OPERATION_COUNT = 8
# A rounded operand keeps at least two digits more than a result, so that the arithmetic can be redone by hand.
OPERAND_DIGITS = 6
MAX_OPERAND_DIGITS = 18


def is_short(value: sp.Expr) -> bool:
    if value.free_symbols:
        return True
    if count_decimal_places(value, MAX_SHORT_DECIMAL_PLACES) is not None:
        return count_bits(value) <= 4 * MAX_SHORT_BITS
    has_special_function = any(
        isinstance(node, CertifiedDistributionFunction) or not node.args for node in value.atoms(sp.Function)
    )
    if has_special_function or sp.count_ops(value) > MAX_SHORT_OPERATION_COUNT:
        return False
    return all(count_bits(node) <= MAX_SHORT_BITS for node in value.atoms(sp.Rational))


def make_operand(value: sp.Expr, decimals: bool = True) -> Node:
    return (
        sympy_to_ast(value, decimals and value.is_Rational) if is_short(value) else RoundedNumber(value, OPERAND_DIGITS)
    )


def append_result(chain: Chain, value: sp.Expr, decimals: bool = True) -> Chain:
    """Append the exact `value` to `chain` if it is short and no link is approximate, and then its decimal."""
    if is_short(value) and all(link.relation == "=" for link in chain.links):
        return concluded(chain, value, decimals and value.is_Rational)
    return chain.with_link("≈", RoundedNumber(value))


def append_computation(chain: Chain, values: Mapping[Node, sp.Expr], result: sp.Expr, decimals: bool = True) -> Chain:
    """Append to `chain` its last formula with `values` substituted, and then `result`."""
    numbers = chain.last.substitute_nodes({name: make_operand(value, decimals) for name, value in values.items()})
    if not any(isinstance(node, RoundedNumber) for node in numbers.walk_tree()):
        return append_result(chain.with_link("=", numbers), result, decimals)
    return append_result(chain.with_link("≈", adjust_operand_digits(numbers, result)), result, decimals)


def adjust_operand_digits(numbers: Node, result: sp.Expr, digits: int = DEFAULT_STYLE.digits) -> Node:
    """Return `numbers` with enough digits in each rounded operand to reproduce `result` to `digits` digits."""
    operands = find_nodes(RoundedNumber, numbers)
    for digit_count in range(OPERAND_DIGITS, MAX_OPERAND_DIGITS):
        printed: dict[Node, sp.Expr] = {node: number(round_decimal(node.value, digit_count)) for node in operands}
        with suppress(WorkingsError):
            if round_decimal(ast_to_sympy(numbers, printed.get), digits) == round_decimal(result, digits):
                return numbers.substitute_nodes({node: RoundedNumber(node.value, digit_count) for node in operands})
    return numbers


def make_given_step(quantities: Mapping[Node, sp.Expr], reason: str = "We are given") -> Step:
    values = ((name, make_operand(value)) for name, value in quantities.items())
    statements = (
        make_relation(name, "≈" if isinstance(value, RoundedNumber) else "=", value) for name, value in values
    )
    return Step(StatementList(tuple(statements)), reason)


def format_percentage(proportion: sp.Expr) -> str:
    """Format `proportion` as a percentage, to ten significant digits of its distance from the nearer of 0% and 100%."""
    extra_digits = max(0, -round_decimal(1 - proportion, 1).adjusted() - 1)
    mantissa, separator, exponent = f"{round_decimal(100 * proportion, 10 + extra_digits):g}".partition("e")
    return f"{mantissa.rstrip('0').removesuffix('.') if '.' in mantissa else mantissa}{separator}{exponent}%"
