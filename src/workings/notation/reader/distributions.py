"""Grammar rules for named distributions and their quantiles."""

from workings.notation.reader import relations
from workings.notation.reader.items import NotationItem, NotationItemKind, concatenate_text, has_sign, split_items
from workings.notation.reader.parser import Parser
from workings.syntax import (
    DistributionNode,
    Node,
    Number,
    Quantile,
)
from workings.syntax.families import FAMILIES_BY_RESERVED_NAME, find_family


def parse_distribution_or_quantile(parser: Parser, item: NotationItem) -> Node | None:
    if item.text in ("z", "Z", "t", "F", "chi", "Gamma", "N") or item.text in FAMILIES_BY_RESERVED_NAME:
        return _parse_quantile(parser, item) or _parse_unambiguous_distribution(parser, item)
    return None


def _count_parameter_items(parser: Parser) -> int:
    """Count the next scripts and the bracket after them."""
    count = sum(
        parser.peek_item(offset).kind is NotationItemKind.SCRIPT
        for offset in range(2)
        if parser.peek_item().kind is NotationItemKind.SCRIPT
    )
    return count + (parser.peek_item(count).sign in ("()", "[]"))


def _parse_unambiguous_distribution(parser: Parser, item: NotationItem) -> Node | None:
    """Parse notation that is a distribution in any position: Binomial(n, p), 𝒩(0, 1), χ²₅."""
    item_count = _count_parameter_items(parser)
    pair = has_sign(parser.peek_item().children, ",") and parser.peek_item().sign == "()"
    if not (item.text in FAMILIES_BY_RESERVED_NAME or item.text == "chi" or (item.text in ("N", "Gamma") and pair)):
        return None
    following = parser.items[parser.index : parser.index + item_count]
    is_labelled = item.text == "chi" and any(
        element.sign == "_" and _is_label(element.children) for element in following
    )
    distribution = None if is_labelled else relations.parse_distribution(parser, [item, *following])
    parser.index += item_count if distribution else 0
    return distribution


def _is_label(items: list[NotationItem]) -> bool:
    return any(item.kind is NotationItemKind.TEXT or item.text == "alpha" for item in items) or (
        len(concatenate_text(items)) > 2 and concatenate_text(items).isalpha()
    )


def _parse_quantile(parser: Parser, item: NotationItem) -> Node | None:
    """Parse z_{0.975}, t_{0.975}(12) or t_{12, 0.975}. The alternative reading takes the level as an upper tail."""
    item_count = _count_parameter_items(parser)
    following = parser.items[parser.index : parser.index + item_count]
    subscript = next((element for element in following if element.sign == "_"), None)
    subscript_entries = split_items(subscript.children, (",", ";")) if subscript else []
    levels = [
        element
        for element in subscript_entries
        if any(entry.kind is NotationItemKind.NUMBER and "." in entry.text[:2] for entry in element)
    ]
    if subscript is None or len(levels) != 1 or not levels[0][0].text.lstrip("0").startswith((".", "1")):
        return None
    family = "N" if item.text in ("z", "Z") else find_family(item.text)
    assert family is not None
    parameters = tuple(
        parser.parse_items(element, subscript) for element in subscript_entries if element is not levels[0]
    )
    consumed = [
        element for element in following if element is subscript or (element.sign == "^" and family == "ChiSquared")
    ]
    if family != "N" and not parameters and following[-1].sign == "()":
        parameters = relations.parse_arguments(parser, following[-1])
        consumed.append(following[-1])
    if (family == "N") == bool(parameters) or any(a is not b for a, b in zip(consumed, following, strict=False)):
        return None
    parser.index += len(consumed)
    level = parser.parse_items(levels[0], subscript)
    if family in ("N", "t") and isinstance(level, Number) and 2 * level.value > 1:
        return Quantile(DistributionNode(family, parameters), level)
    complement = Number(1 - level.value, level.places) if isinstance(level, Number) else 1 - level
    return parser.make_ambiguous(
        Quantile(DistributionNode(family, parameters), level),
        Quantile(DistributionNode(family, parameters), complement),
    )
