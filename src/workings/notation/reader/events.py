"""Grammar rules for probabilities, indicators and events."""

from dataclasses import replace

from workings.notation.reader import moments, relations
from workings.notation.reader.items import NotationItem, NotationItemKind, concatenate_text, has_relation, has_sign
from workings.notation.reader.parser import Parser
from workings.notation.reader.vocabulary import PROBABILITIES
from workings.syntax import (
    Apply,
    Brackets,
    Chain,
    Indicator,
    LogicalOperation,
    Name,
    Node,
    Power,
    Prime,
    Probability,
    make_relation,
)


def parse_probability(parser: Parser, item: NotationItem) -> Node | None:
    """Parse P(A | B). Return None for P(1 - P) and P(y - Xb), where P is a scalar or a matrix."""
    is_labelled = parser.peek_item().sign == "_"
    bracket = parser.peek_item(is_labelled)
    if item.text not in PROBABILITIES or not bracket.is_bracket:
        return None
    has_event_sign = has_relation(bracket.children) or has_sign(bracket.children, "|", "∩", "∪")
    if is_labelled and not (
        has_relation(bracket.children)
        and (moments.has_distribution_subscript(parser) or concatenate_text(parser.peek_item().children) == "0")
    ):
        return None
    is_arithmetic = has_sign(bracket.children, "+", "-") and len(bracket.children) > 1
    if item.text == "P" and not has_event_sign and item.font != "blackboard" and (is_arithmetic or item.font == "bold"):
        return None
    parser.index += 1 + is_labelled
    brackets = relations.parse_bracket_contents(parser, bracket, side_parser=_parse_event_side)
    return Probability(_normalize_event(_conjoin_events(brackets.items)), tuple(map(_normalize_event, brackets.given)))


def _conjoin_events(events: tuple[Node, ...]) -> Node:
    return LogicalOperation("and", events) if len(events) > 1 else events[0]


def _parse_event_side(parser: Parser, items: list[NotationItem], owner: NotationItem, is_subject: bool) -> Node:
    """Parse a side of an event. The subject may be a distribution, as in P(|t₁₂| > 2), and a sign may be an outcome."""
    if len(items) == 1 and items[0].sign in ("+", "-"):
        return Name(items[0].text)
    is_absolute = len(items) == 1 and items[0].sign == "||"
    inner = items[0].children if is_absolute else items
    has_family_name = (
        len(inner) > 1 and inner[0].text in ("t", "F", "N", "Gamma") and concatenate_text(inner[1].children) != "0"
    )
    if (
        is_subject
        and has_family_name
        and (distribution := relations.parse_distribution(parser, inner))
        and len(distribution.parameters) == 1 + (distribution.family != "t")
    ):
        return Apply("abs", (distribution,)) if is_absolute else distribution
    return parser.parse_items(items, owner)


def _normalize_event(node: Node) -> Node:
    """Replace each notation for a complement in `node` by Logic("not")."""
    match node:
        case Brackets((inner,), _, ()):
            return _normalize_event(inner)
        case Brackets(items, "()", ()) if all(isinstance(item, Chain) for item in items):
            return LogicalOperation("and", items)
        case LogicalOperation(connective, operands):
            return LogicalOperation(connective, tuple(map(_normalize_event, operands)))
        case Power(inner, Name("c" | "C")) | Prime(inner) | Apply("mean", (inner,)):
            return LogicalOperation("not", (_normalize_event(inner),))
        case Name(accent="bar"):
            return LogicalOperation("not", (replace(node, accent=""),))
        case Name(mark=mark) if mark.lower() == "c":
            return LogicalOperation("not", (replace(node, mark=""),))
    return node


def parse_indicator(parser: Parser, item: NotationItem) -> Node | None:
    """Parse 1{x > 0}, I(x > 0), 1_{x > 0} or 1_{[0, θ]}(x), or return None."""
    following = parser.peek_item()
    if item.text not in ("1", "I") or not (following.sign == "_" or following.is_bracket):
        return None
    only_child = following.children[0] if len(following.children) == 1 else None
    container = only_child if only_child and only_child.kind is NotationItemKind.GROUP else following
    if has_relation(container.children):
        parser.take_item()
        return Indicator(_conjoin_events(relations.parse_arguments(parser, container)))
    if (
        following.sign == "_"
        and has_sign(container.children, ",")
        and container is only_child
        and parser.peek_item(1).sign == "()"
    ):
        parser.take_item()
        interval = relations.parse_bracket_contents(parser, container)
        return Indicator(
            make_relation(_conjoin_events(relations.parse_arguments(parser, parser.take_item())), "∈", interval)
        )
    return None
