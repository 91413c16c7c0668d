"""Grammar rules for Σ, Π, lim, max and argmin. Each body ends at the next top-level plus or minus."""

from workings.notation.reader import relations
from workings.notation.reader.items import (
    PLAIN_WORD,
    NotationItem,
    NotationItemKind,
    concatenate_text,
    has_relation,
    split_items,
)
from workings.notation.reader.parser import Parser
from workings.notation.reader.vocabulary import EXTREMES
from workings.syntax import (
    Add,
    Apply,
    Brackets,
    Chain,
    Infinity,
    Limit,
    Link,
    LogicalOperation,
    Name,
    Node,
    Number,
    Power,
    Product,
    Sum,
    find_names,
    get_factors,
    make_product,
)

type IndexRange = tuple[Name | None, Node | None, Node | None]
_CAPITALS = frozendict({"Sigma": "sum", "Pi": "prod"})


def parse_named_operator(parser: Parser, item: NotationItem) -> Node | None:
    if item.text in EXTREMES and parser.peek_after_scripts().starts_operand:
        return _parse_extremum(parser, item)
    if item.text == "lim":
        return _parse_limit(parser, item)
    if item.text in _CAPITALS and _is_operator_capital(parser, item):
        return parse_sum_or_product(parser, item)
    return None


def _is_operator_capital(parser: Parser, capital: NotationItem) -> bool:
    r"""Return whether \Sigma means \sum: it has limits, or precedes data and has no transpose nearby."""
    following = parser.peek_item()
    if capital.font or not parser.peek_after_scripts().starts_operand or following.sign == "^":
        return following.sign == "^" and parser.peek_item(1).sign == "_" and has_relation(parser.peek_item(1).children)
    if following.sign == "_":
        return has_relation(following.children) or following.children[0].text == "i"
    neighbours = parser.items[max(0, parser.index - 4) : parser.index + 4]
    if any(
        item.sign == "'" or (item.sign == "^" and concatenate_text(item.children) in ("'", "T", "⊤"))
        for item in neighbours
    ):
        return False
    operand = [following, parser.peek_item(1), *following.children]
    return any(
        item.text in ("x", "y", "X", "Y") or (item.sign == "_" and concatenate_text(item.children) in "ij")
        for item in operand
    )


def parse_sum_or_product(parser: Parser, item: NotationItem) -> Node:
    subscript, superscript = parser.take_scripts()
    ranges = _parse_index_ranges(
        parser, subscript, parser.parse_items(superscript.children, superscript) if superscript else None
    )
    index = ranges[-1][0]
    body = parser.parse_term(lambda parser: _is_at_separate_sum(parser, index))
    node_type = Sum if _CAPITALS.get(item.text, item.text) == "sum" else Product

    def apply_operator(body: Node) -> Node:
        for limits in reversed(ranges):
            body = node_type(body, *limits)
        return body

    # In plain text, sum(x)^2 may be the square of the sum.
    if item.note == PLAIN_WORD and isinstance(body, Power) and isinstance(body.base, Brackets):
        outside = Power(apply_operator(body.base), body.exponent)
        return (
            parser.make_ambiguous(apply_operator(body), outside)
            if isinstance(body.base.items[0], Add)
            else parser.make_ambiguous(outside, apply_operator(body))
        )
    # A trailing constant may be outside a product. For a sum, both readings have the same value.
    factors = get_factors(body)
    last = max(
        (factor_index for factor_index, factor in enumerate(factors) if _has_index(factor, index)), default=len(factors)
    )
    if node_type is Sum or last >= len(factors) - 1 or isinstance(factors[last + 1], Brackets):
        return apply_operator(body)
    return parser.make_ambiguous(
        apply_operator(body),
        make_product([apply_operator(make_product(list(factors[: last + 1]))), *factors[last + 1 :]]),
    )


def _has_index(factor: Node, index: Name | None) -> bool:
    letter = index.letter if index else "i"
    return any(letter in (name.letter, *name.subscripts) for name in find_names(factor))


def _is_at_separate_sum(parser: Parser, index: Name | None) -> bool:
    """Return whether the next sum is separate, as in Σx Σy or Σxy / Σx², and not nested with another `index`."""
    offset = parser.peek_item().sign in ("*", "/")
    if parser.peek_item(offset).sign not in ("sum", "prod") and parser.peek_item(offset).text not in _CAPITALS:
        return False
    subscript = next(
        (item.children for item in (parser.peek_item(offset + 1), parser.peek_item(offset + 2)) if item.sign == "_"),
        None,
    )
    if parser.peek_item(offset + 1).kind is not NotationItemKind.SCRIPT:
        subscript = None
    return parser.peek_item().sign == "/" or index is None or not subscript or subscript[0].text == index.letter


def _parse_index_ranges(parser: Parser, subscript: NotationItem | None, upper: Node | None) -> list[IndexRange]:
    """Return the index and limits of each sum in `subscript`. A condition is stored as the lower limit."""
    if subscript is None:
        return [(None, None, upper)]
    items = [item for item in subscript.children if item.sign != "for" and item.text.strip() != "all"]
    entries = [
        relations.parse_statement(parser, entry, subscript) for entry in split_items(items, (",", ":", "\\\\", "|"))
    ]
    *others, last = entries
    indices = [entry for entry in others if isinstance(entry, Name)]
    if len(indices) == len(others):
        match last:
            case Name():
                return [(index, None, upper) for index in (*indices, last)]
            case Chain(Name() as index, (Link("=", lower),)) if not index.subscripts:
                return [(name, lower, upper) for name in (*indices, index)]
            case Chain(lower, (Link("≤", Name() as index), Link("≤", last_value))) if not others:
                return [(index, lower, last_value)]
            case Chain(Name() as index, (Link("≥", Number() as lower),)) if not others:
                return [(index, lower, upper or Infinity())]
            case _ if not others and not isinstance(last, Chain):
                return [(None, last, upper)]
    first = next(iter(find_names(*entries)), None)
    conditions = tuple(entry for entry in entries if not isinstance(entry, Name))
    return [(first, conditions[0] if len(conditions) == 1 else LogicalOperation("and", conditions), upper)]


def _parse_extremum(parser: Parser, item: NotationItem) -> Node:
    """Parse max(a, b), or the extremum of a body over the variables in the subscript."""
    name = EXTREMES[item.text]
    subscript = parser.take_item() if parser.peek_item().sign == "_" else None
    if not subscript and name in ("max", "min") and parser.peek_item().is_bracket:
        return Apply(name, relations.parse_arguments(parser, parser.take_item()))
    variables = relations.parse_arguments(parser, subscript) if subscript else ()
    return Apply({"max": "maximum", "min": "minimum"}.get(name, name), (parser.parse_term(), *variables))


def _parse_limit(parser: Parser, item: NotationItem) -> Node:
    subscript, _ = parser.take_scripts()
    approach = (
        [
            child
            for child in subscript.children
            if child.sign != "^" or child.children[0].kind is not NotationItemKind.SIGN
        ]
        if subscript
        else []
    )
    match relations.parse_statement(parser, approach, item):
        case Chain(Name() as variable, (Link("→", target),)):
            return Limit(parser.parse_term(), variable, target)
    raise parser.make_error(r"A limit needs a subscript such as n \to \infty.", item)
