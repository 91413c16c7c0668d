"""Grammar rules for E, Var, SD, Cov and Corr, in any font, with or without brackets."""

from workings.notation.reader import relations, scripts
from workings.notation.reader.items import NotationItem, NotationItemKind, concatenate_text, has_sign
from workings.notation.reader.parser import Parser
from workings.notation.reader.vocabulary import MOMENTS
from workings.syntax import (
    Add,
    Moment,
    Mul,
    Node,
    Power,
)
from workings.syntax.names import GREEK_LETTERS

# Before these, a plain E is more likely an event or a matrix, as in P(EF).
_EVENTS = frozenset({*"ABCDEFGH", "dots"})


def has_distribution_subscript(parser: Parser) -> bool:
    """Return whether the next subscript only selects a distribution, as in E_θ and P_{H_0}."""
    first = parser.peek_item().children[0].text if parser.peek_item().sign == "_" else ""
    return first in GREEK_LETTERS or first.isupper() or first == "p"


def parse_moment(parser: Parser, item: NotationItem) -> Node | None:
    if item.text not in MOMENTS and item.text != "rho":
        return None
    following = parser.peek_after_scripts()
    is_bracketed = following.is_bracket
    if parser.peek_item().sign == "_" and not (is_bracketed and has_distribution_subscript(parser)):
        return None
    if not (_is_bracketed_operator(parser, item, following) if is_bracketed else _is_bare_operator(item, following)):
        return None
    _, power = parser.take_scripts()
    name = MOMENTS.get(item.text, "Corr")
    moment = _parse_bracketed_moment(parser, name, item) if is_bracketed else _parse_bare_moment(parser, name)
    return scripts.apply_superscript(parser, moment, power.children, power) if power else moment


def _is_bracketed_operator(parser: Parser, item: NotationItem, bracket: NotationItem) -> bool:
    if item.text == "rho":
        return has_sign(bracket.children, ",")
    return item.text != "V" or (
        item.font != "bold" and parser.peek_item() is bracket and parser.peek_item(1).sign not in ("^", "'")
    )


def _is_bare_operator(item: NotationItem, following: NotationItem) -> bool:
    if not following.starts_operand or item.text == "rho" or MOMENTS[item.text] in ("Cov", "Corr"):
        return False
    if len(item.text) > 1 or item.font in ("blackboard", "upright"):
        return True
    is_random = following.text not in _EVENTS and following.kind is not NotationItemKind.NUMBER
    return item.text == "E" and not item.font and is_random


def _parse_bare_moment(parser: Parser, name: str) -> Node:
    """Parse an unbracketed argument, as in E X². In E XY, the alternative reading is E(X) Y."""
    body = parser.parse_term(lambda parser: parser.peek_item().sign in ("*", "/") or parser.peek_item().text in MOMENTS)
    if isinstance(body, Mul):
        return parser.make_ambiguous(Moment(name, (body,)), Mul((Moment(name, body.factors[:1]), *body.factors[1:])))
    return Moment(name, (body,))


def _parse_bracketed_moment(parser: Parser, name: str, item: NotationItem) -> Node:
    brackets = relations.parse_bracket_contents(parser, parser.take_item())
    arguments, given = brackets.items, brackets.given
    if name == "Cov" and len(arguments) == 1:
        name = "Var"
    if len(arguments) != (count := 2 if name in ("Cov", "Corr") else 1):
        raise parser.make_error(f"{name} takes {('one argument', 'two arguments')[count - 1]}.", item)
    moment = Moment(name, arguments, given)
    if name != "E" or given or not isinstance(arguments[0], Add):
        return moment
    # Many books write E(X - μ)² and E(X - μ)(Y - ν) for the expectation of the square and of the product.
    if parser.peek_item().sign == "^" and concatenate_text(parser.peek_item().children).isdigit():
        exponent = parser.parse_items(parser.peek_item().children, parser.take_item())
        return parser.make_ambiguous(Moment(name, (Power(brackets, exponent),)), Power(moment, exponent))
    if parser.peek_item().sign == "()" == brackets.shape and has_sign(parser.peek_item().children, "-"):
        second = parser.parse_factor()
        return parser.make_ambiguous(moment * second, Moment(name, (brackets * second,)))
    return moment
