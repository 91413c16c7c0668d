"""Grammar rules for chains of relations, their connectives, and the contents of brackets."""

from collections.abc import Callable
from dataclasses import replace

from workings.notation.reader.items import (
    NotationItem,
    NotationItemKind,
    concatenate_text,
    has_relation,
    has_sign,
    split_items,
)
from workings.notation.reader.parser import Parser
from workings.syntax import Brackets, Chain, DistributionNode, Link, LogicalOperation, Node, StatementList
from workings.syntax.families import find_family, get_family_names

# Parses one side of a chain: (parser, items, owner, is_subject).
type SideParser = Callable[[Parser, list[NotationItem], NotationItem, bool], Node]

_SET_OPERATORS = frozendict({"or": "∪", "and": "∩"})
_DISTRIBUTION_RELATIONS = ("~", "~iid", "~approx", "→d", "=d")


def parse_side(parser: Parser, items: list[NotationItem], owner: NotationItem, is_subject: bool) -> Node:
    """Parse an expression, a list such as X₁, …, Xₙ, or a conditional variable such as Y | X."""
    if (
        items
        and owner.sign in _DISTRIBUTION_RELATIONS
        and not is_subject
        and (distribution := parse_distribution(parser, items))
    ):
        return distribution
    if _find_condition_bar(items) is not None:
        return parse_bracket_contents(
            parser, replace(owner, kind=NotationItemKind.GROUP, text="()", arguments=(items,))
        )
    if has_sign(items, ","):
        return StatementList(
            tuple(parser.parse_items(element_items, owner) for element_items in split_items(items, (",",)))
        )
    return parser.parse_items(items, owner)


def parse_statement(
    parser: Parser, items: list[NotationItem], owner: NotationItem, side_parser: SideParser = parse_side
) -> Node:
    """Parse an expression, a chain, or several joined by connectives."""
    if not any(
        item.kind in (NotationItemKind.RELATION, NotationItemKind.SIGN, NotationItemKind.TEXT) for item in items
    ):
        return parser.parse_items(items, owner)
    items = [_word_to_connective(item) for item in items]
    for connective in ("iff", "implies", "or", "and"):
        item_groups = split_items(items, (connective,))
        # The set operator joins statements in X = 1 ∩ Y = 2, but operands in A ∩ B = ∅.
        if connective in _SET_OPERATORS and all(
            map(has_relation, events := split_items(items, (connective, _SET_OPERATORS[connective])))
        ):
            item_groups = events
        if len(item_groups) > 1:
            return LogicalOperation(
                connective,
                tuple(parse_statement(parser, element_items, owner, side_parser) for element_items in item_groups),
            )
    if items[0].sign == "not" and has_relation(items):
        return LogicalOperation("not", (parse_chain(parser, items[1:], owner, side_parser),))
    return parse_chain(parser, items, owner, side_parser)


def _word_to_connective(item: NotationItem) -> NotationItem:
    word = item.text.strip() if item.kind is NotationItemKind.TEXT else ""
    return replace(item, kind=NotationItemKind.SIGN, text=word) if word in ("and", "or") else item


def parse_chain(
    parser: Parser, items: list[NotationItem], owner: NotationItem, side_parser: SideParser, reason: str = ""
) -> Node:
    relation_indices = [index for index, item in enumerate(items) if item.kind is NotationItemKind.RELATION]
    if not relation_indices:
        return side_parser(parser, items, owner, False)
    first = side_parser(
        parser, items[: relation_indices[0]], replace(items[relation_indices[0]], text=""), len(relation_indices) == 1
    )
    links = []
    for link_index, (start, end) in enumerate(zip(relation_indices, [*relation_indices[1:], len(items)], strict=True)):
        sign = items[start]
        right = side_parser(
            parser, items[start + 1 : end], sign, link_index == 0 and len(relation_indices) == 2 and sign.text in "<≤>≥"
        )
        links.append(Link(sign.text, right, " ".join(filter(None, (sign.note, reason))), sign.position))
    return Chain(first, tuple(links))


def _find_condition_bar(items: list[NotationItem]) -> int | None:
    """Return the index of the bar or semicolon in `items` that introduces a condition, or None."""
    for index, item in enumerate(items):
        is_evaluation_bar = index + 1 < len(items) and items[index + 1].kind is NotationItemKind.SCRIPT
        if item.sign in ("|", ";") and not is_evaluation_bar:
            return index
    return None


def parse_bracket_contents(parser: Parser, bracket: NotationItem, side_parser: SideParser = parse_side) -> Brackets:
    items = [
        replace(item, kind=NotationItemKind.SIGN, text="|") if _is_condition_separator(item, bracket) else item
        for item in bracket.children
    ]
    bar = _find_condition_bar(items)
    item_groups = split_items(items[:bar], (",",)), [] if bar is None else split_items(items[bar + 1 :], (",", ";"))
    elements, given = (
        tuple(parse_statement(parser, element_items, bracket, side_parser) for element_items in groups)
        for groups in item_groups
    )
    return Brackets(elements, bracket.text if bracket.kind is NotationItemKind.GROUP and bracket.text else "()", given)


def _is_condition_separator(item: NotationItem, bracket: NotationItem) -> bool:
    return (item.sign == ":" and bracket.text == "{}") or (
        item.kind is NotationItemKind.TEXT and item.text == " given "
    )


def parse_arguments(parser: Parser, bracket: NotationItem) -> tuple[Node, ...]:
    brackets = parse_bracket_contents(parser, bracket)
    if brackets.given:
        raise parser.make_error("A condition is not allowed in these brackets.", bracket)
    return brackets.items


def merge_enumerations(item_groups: list[list[NotationItem]]) -> list[list[NotationItem]]:
    """Join comma-separated `item_groups` that form a list to their relation: `X₁, …, Xₙ ~ N`, `i = 1, …, n`."""
    statements: list[list[NotationItem]] = []
    pending: list[NotationItem] = []
    for index, element_items in enumerate(item_groups):
        comma = [NotationItem(NotationItemKind.SIGN, ",", element_items[0].position if element_items else 0)]
        if has_relation(element_items):
            statements.append(pending + element_items)
            pending = []
        elif (
            statements
            and not pending
            and _is_list_continuation(statements[-1], element_items, item_groups[index + 1 : index + 6])
        ):
            statements[-1] += comma + element_items
        else:
            pending += element_items + comma
    return statements + [pending[:-1]] * bool(pending)


def _is_list_continuation(
    earlier: list[NotationItem], element_items: list[NotationItem], later: list[list[NotationItem]]
) -> bool:
    is_value = bool(element_items) and (
        element_items[0].kind is not NotationItemKind.NAME or earlier[-1].sign == "dots"
    )
    return is_value or not any(map(has_relation, later))


def parse_distribution(parser: Parser, items: list[NotationItem]) -> DistributionNode | None:
    """Parse `items` where a distribution is expected, as N(0, 1), t_{n-2} or χ²(5), or return None."""
    head, *rest = items
    family = find_family(head.text.strip())
    if family == "ChiSquared":
        rest = [item for item in rest if not (item.sign == "^" and concatenate_text(item.children) == "2")]
    if family == "N" and len(rest) == 2 and rest[0].sign == "_":
        rest = rest[1:]
    if not family or head.sign or len(rest) != 1:
        return None
    if not rest[0].is_bracket and not (rest[0].sign == "_" and get_family_names(family).has_degrees_of_freedom):
        return None
    if len(rest[0].children) == 1 and rest[0].children[0].sign == "()":
        rest = rest[0].children
    brackets = parse_bracket_contents(parser, rest[0])
    if family == "Uniform" and brackets.shape == "{}":
        return None
    return DistributionNode(family, brackets.items + brackets.given)
