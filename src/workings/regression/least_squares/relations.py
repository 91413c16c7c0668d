"""The statements of `assume`, split into relations between two formulas."""

import re
from collections.abc import Iterator
from itertools import pairwise, product

from workings.errors import WorkingsError
from workings.notation.text import text
from workings.regression.least_squares.arguments import (
    INDEX_LETTERS,
    argument_to_list,
    collect_words,
    parse_assumptions,
)
from workings.syntax import (
    Apply,
    Brackets,
    Chain,
    EllipsisNode,
    Infinity,
    LogicalOperation,
    Name,
    Neg,
    Node,
    Power,
    QualifiedStatement,
    StatementList,
    Transpose,
    find_names,
    make_relation,
    sympy_to_ast,
)

# The signs of left - right that each operator allows.
ALLOWED_SIGNS = frozendict(
    {
        operator: frozenset(signs)
        for operator, signs in {"=": [0], "≠": [-1, 1], "<": [-1], "≤": [-1, 0], ">": [1], "≥": [0, 1]}.items()
    }
)
REVERSED_OPERATORS = frozendict({"=": "=", "≠": "≠", "<": ">", "≤": "≥", ">": "<", "≥": "≤"})
_SYNONYMS = frozendict({":=": "=", "≡": "="})
_INTEGRALITY = re.compile(r"\b(?:integers?|whole|natural numbers?|binary|even|odd)\b", re.IGNORECASE)
_SAME_DIRECTION = ({"<"}, {"≤"}, {"<", "≤"}, {">"}, {"≥"}, {">", "≥"})


def parse_relations(assume: object, context: list[object]) -> tuple[Chain, ...]:
    """Parse `assume` into chains of one link, whose operator is a key of `ALLOWED_SIGNS`. Reject other statements."""
    relations: list[Chain] = []
    for item in argument_to_list(assume):
        statements = parse_assumptions(item, [assume, *context])
        if match := _INTEGRALITY.search(collect_words(StatementList(statements))):
            raise _make_set_constraint_error(f'"{match[0]}"')
        if isinstance(item, str) and "," in item and not re.search(r"\\(text|mbox|mathrm|forall)", item):
            statements = tuple(child for statement in statements for child in _split_at_commas(statement))
        _validate_unambiguous(statements)
        relations += [relation for statement in statements for relation in _split_statement(statement)]
    return tuple(dict.fromkeys(relations))


def get_operator(relation: Chain) -> str:
    return relation.links[0].relation


def subtract_sides(relation: Chain) -> Node:
    return relation.first if relation.last == sympy_to_ast(0) else relation.first - relation.last


def _split_at_commas(statement: Node) -> tuple[Node, ...]:
    """Return as statements the inequalities after a comma, which the parser takes for conditions."""
    return (statement.statement, *statement.conditions) if isinstance(statement, QualifiedStatement) else (statement,)


def _validate_unambiguous(statements: tuple[Node, ...]) -> None:
    """Reject 0 ≤ a, b ≤ 1, which may state two bounds or four."""
    for left, right in pairwise(statements):
        match left, right:
            case Chain(lower, (first_link,)), Chain(Name(), (second_link,)) if (
                not find_names(lower) and {first_link.relation, second_link.relation} in _SAME_DIRECTION
            ):
                raise WorkingsError(
                    f"{text(StatementList((left, right)))} is ambiguous: each bound may apply to one name or to both. "
                    'Write one statement for each name, as in assume=["0 <= a <= 1", "0 <= b <= 1"].'
                )


def _split_statement(statement: Node) -> Iterator[Chain]:
    match statement:
        case StatementList(children) | LogicalOperation("and", children):
            for child in children:
                yield from _split_statement(child)
        case QualifiedStatement(inner, conditions) if all(map(_is_index_range, conditions)):
            yield from _split_statement(inner)
        case Chain() if _is_index_range(statement):
            pass
        case Chain(_, links) if links:
            for left, link in zip(statement.sides, links, strict=False):
                for left_item, right_item in product(_get_items(left), _get_items(link.right)):
                    yield from _split_relation(left_item, _SYNONYMS.get(link.relation, link.relation), right_item)
        case _:
            raise _make_unsupported_error(statement)


def _is_index_range(node: Node) -> bool:
    """Return whether `node` is "for all i" or "i = 1, …, n", which an assumption about observations implies."""
    match node:
        case Name(letter, ()):
            return letter in INDEX_LETTERS
        case Chain(index, (link,)) if link.relation == "=" and _is_index_range(index):
            items = _get_items(link.right)
            return items[0] == sympy_to_ast(1) and EllipsisNode() in items and isinstance(items[-1], Name)
    return False


def _get_items(node: Node) -> tuple[Node, ...]:
    return node.items if isinstance(node, StatementList) else (node,)


def _split_relation(left: Node, operator: str, right: Node) -> Iterator[Chain]:
    match left, operator, right:
        case _, "∈", Brackets((lower, upper), "[]" | "[)" | "(]" | "()" as shape):
            yield from _split_relation(lower, "≤" if shape[0] == "[" else "<", left)
            yield from _split_relation(left, "≤" if shape[1] == "]" else "<", upper)
        case _, "∈", Name("Reals", ()) | Power(Name("Reals", ()), Name()):
            pass
        case _, "∈" | "∉", _:
            raise _make_set_constraint_error(text(make_relation(left, operator, right)))
        case _ if operator not in ALLOWED_SIGNS or EllipsisNode() in (left, right):
            raise _make_unsupported_error(make_relation(left, operator, right))
        case (_, ">" | "≥", Apply("abs") | Neg(Infinity())) | (Infinity(), ">" | "≥", _):
            yield from _split_relation(right, REVERSED_OPERATORS[operator], left)
        case Apply("abs", (body,)), "<" | "≤", _:
            yield from (make_relation(-right, operator, body), make_relation(body, operator, right))
        case _, "<" | "≤", _ if right == Infinity() or left == -Infinity():
            pass
        case Brackets((_, _, *_) as left_items, "()"), "=", Brackets(right_items, "()") if len(left_items) == len(
            right_items
        ):
            yield from (make_relation(item, "=", value) for item, value in zip(left_items, right_items, strict=True))
        case Apply("rank", (matrix,)), "=", Name():
            # Full column rank.
            yield make_relation(Apply("det", (Transpose(matrix) * matrix,)), ">", sympy_to_ast(0))
        case _ if Infinity() in (*left.walk_tree(), *right.walk_tree()):
            raise _make_unsupported_error(make_relation(left, operator, right))
        case _:
            yield make_relation(left, operator, right)


def _make_set_constraint_error(constraint: str) -> WorkingsError:
    return WorkingsError(
        f"minimize cannot use {constraint}: it takes no integer or set constraint. "
        "Write an interval or an inequality, or minimize once for each value."
    )


def _make_unsupported_error(statement: Node) -> WorkingsError:
    return WorkingsError(
        f"minimize cannot use the assumption {text(statement)}. State equations and inequalities that all hold, "
        'such as "a + b = 1", "w_i > 0" or "E(X) = 0".'
    )
