r"""Grammar rules for numerals: 0.50, 1{,}000, 42.9%, 1.2e-3, 0.1\overline{6}."""

import re

import sympy as sp

from workings.limits import MAX_NUMERAL_DIGITS
from workings.notation.reader.items import NotationItem, NotationItemKind, concatenate_text
from workings.notation.reader.parser import Parser
from workings.notation.source import ReadingError
from workings.syntax import Div, Name, Node, Number, sympy_to_ast


def parse_number(parser: Parser, item: NotationItem) -> Node:
    if (item.font in ("bold", "blackboard") and item.text == "1") or _is_ones_vector(parser, item):
        ones = Name("1", bold=True)
        return parser.make_ambiguous(ones, sympy_to_ast(1)) if len(parser.items) == 1 else ones
    if item.text == "100" and parser.index > 1 and parser.peek_item(-2).sign == "*" and parser.peek_item().sign != "%":
        parser.context.is_scaled_to_percent = True
    digits, _, exponent = item.text.lower().partition("e")
    value = _parse_decimal(digits, item)
    if exponent:
        scientific = value * sympy_to_ast(10) ** int(exponent)
        is_euler = value.places is None and exponent[0] in "+-" and value.value != 1
        return parser.make_ambiguous(scientific, value * Name("e") + int(exponent)) if is_euler else scientific
    following = parser.peek_item()
    if value.places is not None and following.sign == "bar" and concatenate_text(following.children).isdigit():
        period = concatenate_text(parser.take_item().children)
        return Number(value.value + _parse_decimal(period, item).value / (10 ** len(period) - 1) / 10**value.places)
    if value.places and following.sign == "dots" and not parser.peek_item(1).starts_operand:
        parser.take_item()
        return parser.make_ambiguous(value, Number(value.value + sp.Rational(1, 10**value.places), value.places))
    return value


def _is_ones_vector(parser: Parser, item: NotationItem) -> bool:
    return (
        item.text == "1"
        and parser.peek_item().sign == "_"
        and parser.peek_item().children[0].kind is NotationItemKind.NAME
    )


def _parse_decimal(text: str, item: NotationItem) -> Number:
    if len(text) > MAX_NUMERAL_DIGITS:
        raise ReadingError(f"A number may have {MAX_NUMERAL_DIGITS:,} digits at most.", item.position)
    if not text.isdigit():
        text = re.sub(r"(?<=\d)(?<!^0)\{,\}(?=\d{3}(?!\d))|\\,", "", text).replace("{,}", ".")
    integer_part, point, decimals = text.partition(".")
    if not (integer_part + decimals).isdigit():
        raise ReadingError(f"Invalid number {text!r}.", item.position)
    return Number(sp.Rational(int(integer_part + decimals), 10 ** len(decimals)), len(decimals) if point else None)


def apply_percent(parser: Parser, node: Node) -> Node:
    proportion = Number(node.value / 100, (node.places or 0) + 2) if isinstance(node, Number) else node / 100
    return parser.make_ambiguous(proportion, node) if parser.context.is_scaled_to_percent else proportion


def is_mixed_number(integer_part: Node, fraction: Node) -> bool:
    """Return whether `integer_part` and `fraction` can form a mixed number, such as 2½."""
    match integer_part, fraction:
        case Number(_, None), Div(Number(numerator, None), Number(denominator, None)):
            return bool(numerator < denominator)
    return False
