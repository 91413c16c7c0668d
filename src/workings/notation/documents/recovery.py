"""Parse one row with error recovery, so that a parse error in one side does not affect the others."""

from workings.notation.reader.clauses import Clause, parse_clauses
from workings.notation.reader.items import NotationItem, NotationItemKind, make_error_item
from workings.notation.reader.lexer import tokens_to_items
from workings.notation.reader.parser import Parser
from workings.notation.reader.relations import parse_side
from workings.notation.reader.vocabulary import RELATION_SIGNS, SIGNS
from workings.notation.source import ReadingError
from workings.notation.tokens import TexToken, synthesize_tokens
from workings.syntax import Chain, ErrorNode, Link, Moment, Name, Node, Prime, Transpose

# The placeholder for the first side of a row that starts with a relation sign.
CONTINUED = ErrorNode("This row starts with a relation sign, but has no previous formula to continue.")
_OPERATIONS = (["+"], ["-"], ["*"], ["/"], [":"])


def parse_row(row: list[TexToken], matrices: set[str]) -> list[Clause]:
    """Return the clauses of `row`. If it defines E, P or V as a matrix, add that letter to `matrices`."""
    clauses = _parse_with_recovery(row, matrices)
    for clause in clauses:
        match clause.formula:
            case Chain(Name("E" | "P" | "V" as letter, (), "", False), (Link("=" | ":=" | "≡", value), *_)):
                nodes = list(value.walk_tree())
                is_matrix = any(isinstance(node, Transpose | Prime) for node in nodes)
                matrices.update(letter * (is_matrix and not any(isinstance(node, Moment) for node in nodes)))
    return clauses


def _parse_with_recovery(row: list[TexToken], matrices: set[str]) -> list[Clause]:
    row = _convert_operation_to_remark(row)
    try:
        items = tokens_to_items(row)
    except ReadingError:
        items = [item for piece in _split_sides(row) for item in _scan_items_or_error(piece)]
    for item in items:
        if item.sign == "&":
            item.set_text("gap")
    try:
        return parse_clauses(items, _parse_side_or_error, matrices)
    except ReadingError as error:
        signs = [item for item in items if item.kind is NotationItemKind.RELATION]
        links = tuple(Link(sign.text, ErrorNode(error.reason), position=sign.position) for sign in signs[:1])
        is_continuation = next(item for item in items if item.sign != "gap").kind is NotationItemKind.RELATION
        return [Clause(Chain(CONTINUED, links) if is_continuation else ErrorNode(error.reason), items[0].position)]


def _convert_operation_to_remark(row: list[TexToken]) -> list[TexToken]:
    r"""Convert a trailing operation on both sides, as in `2x = 4 \quad | :2` or `&& \div 2`, to a remark."""
    trailing_tokens = [token for token in row if not token.text.isspace()][-12:]
    texts = [token.text for token in trailing_tokens]
    for index in range(3, len(trailing_tokens)):
        sign, rest = SIGNS.get(texts[index]), [SIGNS.get(text, text) for text in texts[index + 1 :]]
        is_separated = texts[index - 2 : index] == ["&", "&"]
        is_bar = sign in ("|", "∣") and texts[index - 1] in ("&", r"\quad", r"\qquad") and rest[:1] in _OPERATIONS
        if (is_bar and "|" not in rest and ")" not in rest) or (
            is_separated and sign in ("*", "/") and "=" not in rest
        ):
            start = len(row) - row[::-1].index(trailing_tokens[index]) - 1
            return [
                *row[:start],
                *synthesize_tokens(r"\text{(", row[start].position),
                *row[start:],
                *synthesize_tokens(")}", row[-1].position),
            ]
    return row


def _parse_side_or_error(parser: Parser, items: list[NotationItem], owner: NotationItem, is_subject: bool) -> Node:
    if not items and not owner.text:
        return CONTINUED
    try:
        return parse_side(parser, items, owner, is_subject)
    except ReadingError as error:
        return ErrorNode(error.reason)


def _split_sides(row: list[TexToken]) -> list[list[TexToken]]:
    """Split `row` before and after each relation sign outside brackets."""
    pieces: list[list[TexToken]] = [[]]
    depth = 0
    for token in row:
        depth += (token.text in ("(", "[", "{", r"\{")) - (token.text in (")", "]", "}", r"\}"))
        if depth <= 0 and token.text in RELATION_SIGNS:
            pieces += [[token], []]
        else:
            pieces[-1].append(token)
    return pieces


def _scan_items_or_error(piece: list[TexToken]) -> list[NotationItem]:
    try:
        return tokens_to_items(piece)
    except ReadingError as error:
        return [make_error_item(error.reason, piece[0].position)]
