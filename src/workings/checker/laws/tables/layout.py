"""A table by its headings, whether these stand along the top or down the side."""

from typing import NamedTuple

from workings.checker.laws.forms import has_dots, is_capital, is_numeric, outcome_of
from workings.notation.documents.records import DocumentStatement
from workings.notation.text import text
from workings.syntax import Brackets, EllipsisNode, Mul, Name, Node, TableNode, TextNode

_CHANCE_WORDS = ("prob", "pmf", "chance")
_MEAN_WORDS = ("mean", "average", "avg")
_TOTAL_WORDS = ("total", "sum", "σ", "∑")
EMPTY = TextNode("")


class Cell(NamedTuple):
    content: Node
    line: int


type Rows = list[list[Cell]]


class Column(NamedTuple):
    header: Node
    cells: list[Cell]
    # What stands below the cells, each with its label: "total" or "mean".
    footers: list[tuple[str, Cell]]

    @property
    def contents(self) -> tuple[Node, ...]:
        return tuple(cell.content for cell in self.cells)

    @property
    def is_filled(self) -> bool:
        return all(map(is_numeric, self.contents))

    @property
    def is_shortened(self) -> bool:
        return has_dots(self.contents)


def rows_of(table: TableNode, statement: DocumentStatement) -> Rows:
    lines = [statement.source.find_line_number(position) for position in table.positions]
    lines = lines if len(lines) == len(table.rows) else [statement.line] * len(table.rows)
    width = max(map(len, table.rows))
    rows = [(row + (None,) * (width - len(row)), line) for row, line in zip(table.rows, lines, strict=True) if any(row)]
    return [[Cell(content or EMPTY, line) for content in row] for row, line in rows]


def turned(rows: Rows) -> Rows:
    return [list(column) for column in zip(*rows, strict=True)]


def columns_of(rows: Rows) -> list[Column]:
    if not rows or len(rows[0]) < 2:
        return []
    is_turned = len(rows) == 1 or _headings(turned(rows)[0][1:]) > _headings(rows[0][1:])
    header, *body = turned(rows) if is_turned else rows
    footers: list[tuple[str, list[Cell]]] = []
    while len(body) > 1 and (label := _footer_label(body[-1][0].content, body[0][0].content)):
        footers.insert(0, (label, body.pop()))
    return [
        Column(cell.content, [row[place] for row in body], [(label, row[place]) for label, row in footers])
        for place, cell in enumerate(header)
    ]


def _headings(cells: list[Cell]) -> float:
    """How much the cells look like headings. Intervals and numbers do not, and a formula does more than a word."""

    def weight(content: Node) -> float:
        if content == EMPTY or is_numeric(content) or isinstance(content, Brackets | EllipsisNode):
            return 0
        is_outcome = isinstance(content, Mul) and all(map(is_capital, content.factors))
        return 2 if is_mass(content) else 0.5 if isinstance(content, TextNode) or is_outcome else 1

    return sum(weight(cell.content) for cell in cells) / len(cells)


def _footer_label(label: Node, first: Node) -> str:
    if mentions(label, _MEAN_WORDS):
        return "mean"
    return "total" if mentions(label, _TOTAL_WORDS) or label == EMPTY != first else ""


def mentions(heading: Node, words: tuple[str, ...]) -> bool:
    return any(word in text(heading).lower() for word in words)


def is_mass(heading: Node) -> bool:
    """Whether a heading is P(X = x), p(x), p or a word for probability."""
    if isinstance(heading, TextNode) or (isinstance(heading, Name) and len(heading.letter) > 3):
        return mentions(heading, _CHANCE_WORDS)
    if isinstance(heading, Name):
        return heading.letter in "pP" and not heading.accent and heading.subscripts != ("i",)
    return (outcome := outcome_of(heading)) is not None and all(isinstance(x, Name) for x in outcome.values())
