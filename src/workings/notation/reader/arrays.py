"""Grammar rules for matrices, cases and tables."""

import re
from dataclasses import replace

from workings.notation.reader import relations
from workings.notation.reader.items import (
    NotationItem,
    NotationItemKind,
    concatenate_text,
    has_sign,
    items_to_remark,
    split_items,
)
from workings.notation.reader.parser import Parser
from workings.notation.source import ReadingError
from workings.syntax import (
    Apply,
    Cases,
    Chain,
    EllipsisNode,
    Link,
    Matrix,
    Name,
    Node,
    Probability,
    TableNode,
    TextNode,
    make_relation,
)

_OTHERWISE = re.compile(r"(otherwise|else(where)?|o[./]?w|(for )?all other.*)\W*", re.IGNORECASE)
_WITH_PROBABILITY = re.compile(r"with prob(ability|\.)?|w\. ?p\.?")
_PROBABILITY = Name("probability")
_CONDITION_WORDS = ("if", "for", "when", "where", "on")


def parse_environment(parser: Parser, item: NotationItem) -> Node:
    rows = split_items(item.children, ("\\\\",))
    rules = tuple(
        index
        for index, row in enumerate(rows[:-1] if not _split_cells(rows[-1]) else rows)
        if index and has_sign(row, "rule")
    )
    cells = [row_cells for row in rows if (row_cells := _split_cells(row))]
    if not cells:
        raise parser.make_error("This environment is empty.", item)
    if item.text == "cases":
        return Cases(tuple(_parse_branch(parser, row, item) for row in cells))
    if item.text == "array":
        positions = tuple(next((cell[-1] for cell in row if cell), item).position for row in cells)
        table = _build_table([[_parse_cell(parser, cell, item) for cell in row] for row in cells], rules, item.note)
        return replace(table, positions=positions)
    matrix = _parse_matrix(parser, cells, item)
    return Apply("det", (matrix,)) if item.text == "vmatrix" else matrix


def _split_cells(row: list[NotationItem]) -> list[list[NotationItem]]:
    items = [item for item in row if item.sign != "rule"]
    return split_items(items, ("&",)) if items else []


def _parse_matrix(parser: Parser, rows: list[list[list[NotationItem]]], owner: NotationItem) -> Matrix:
    is_elided = any(has_sign(cell, "dots", "vdots") for row in rows for cell in row)
    if len(set(map(len, rows))) > 1 and not is_elided:
        raise parser.make_error("The rows of this matrix differ in length.", owner)
    return Matrix(
        tuple(
            tuple(parser.parse_items(cell, owner) if cell or not is_elided else EllipsisNode() for cell in row)
            for row in rows
        )
    )


def _build_table(rows: list[list[Node | None]], row_rules: tuple[int, ...], columns: str) -> TableNode:
    """Pad `rows` to a table, with a rule at each inner bar of the specification `columns`, as in `c|cc`."""
    width = max(map(len, rows))
    kinds = re.sub(r"[@>]?\{[^{}]*\}|\s", "", columns)
    bars = {len(kinds[: bar.start()].replace("|", "")) for bar in re.finditer(r"\|", kinds)}
    padded = tuple((*row, *[None] * (width - len(row))) for row in rows)
    return TableNode(padded, row_rules, tuple(sorted(bar for bar in bars if 0 < bar < width)))


def _parse_cell(parser: Parser, items: list[NotationItem], owner: NotationItem) -> Node | None:
    """Parse `items` as a formula without its unit, falling back to Words."""
    if not items:
        return None
    if all(item.kind is NotationItemKind.TEXT for item in items):
        return TextNode(concatenate_text(items).strip())
    try:
        has_unit = items[-1].kind is NotationItemKind.TEXT and items[-1].text[0] in " ("
        return relations.parse_statement(parser, items[: -1 if has_unit else None], owner)
    except ReadingError:
        return TextNode(items_to_remark(items).strip())


def _parse_branch(parser: Parser, cells: list[list[NotationItem]], owner: NotationItem) -> tuple[Node, Node | None]:
    value, *rest = (_strip_punctuation(cell) for cell in cells)
    condition = [item for cell in rest for item in cell]
    if not rest:
        start = next(
            (
                index
                for index, item in enumerate(value)
                if item.sign in (",", "gap") or item.kind is NotationItemKind.TEXT
            ),
            None,
        )
        if start is None:
            raise parser.make_error("Each case needs a condition after its &.", owner)
        value, condition = value[:start], _strip_punctuation(value[start:])
    return parser.parse_items(value, owner), _parse_condition(parser, condition, owner)


def cases_to_table(statement: Node) -> Node:
    """Convert "X = 1 with probability p, 0 with probability 1 - p" to a Table. Return any other `statement` as is."""
    match statement:
        case Chain(Name() as variable, (Link("=" | ":=", Cases(branches)),)):
            probabilities = [
                condition.last
                for _, condition in branches
                if isinstance(condition, Chain) and condition.first == _PROBABILITY
            ]
            if len(probabilities) == len(branches):
                value = replace(variable, letter=variable.letter.swapcase() if len(variable.letter) == 1 else "x")
                heading = Probability(make_relation(variable, "=", value))
                return TableNode(((value, *(outcome for outcome, _ in branches)), (heading, *probabilities)))
    return statement


def _strip_punctuation(items: list[NotationItem]) -> list[NotationItem]:
    content_indices = [index for index, item in enumerate(items) if item.sign not in (",", ".", ";", ":", "gap")]
    return items[content_indices[0] : content_indices[-1] + 1] if content_indices else []


def _parse_condition(parser: Parser, items: list[NotationItem], owner: NotationItem) -> Node | None:
    if _OTHERWISE.fullmatch(concatenate_text(items).strip()):
        return None
    if len(items) > 1 and items[0].text.strip(" ,") in _CONDITION_WORDS:
        items = items[1:]
    if len(items) > 1 and _WITH_PROBABILITY.fullmatch(items[0].text.strip()):
        return make_relation(_PROBABILITY, "=", parser.parse_items(items[1:], owner))
    if items and items[0].kind is NotationItemKind.TEXT:
        return TextNode(items_to_remark(items).strip())
    conditions = relations.merge_enumerations(split_items(items, (",",)))
    joined = [
        item
        for condition in conditions
        for item in (replace(owner, kind=NotationItemKind.SIGN, text="and"), *condition)
    ]
    return relations.parse_statement(parser, joined[1:], owner)
