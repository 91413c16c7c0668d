"""Rendering of steps as plain text."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from workings.answer.arrays import split_table, truncate_matrices
from workings.answer.chains import chain_to_lines
from workings.answer.page import PageLayout
from workings.answer.steps import Figure, Step
from workings.notation.text import TextPrinter, measure_width
from workings.syntax import Chain, ErrorNode, Link, Matrix, Node, StatementList, TableNode

MAX_LINE_WIDTH = 88
INDENT = "    "
RESULT_MARKER = "  ▸ "
# The page to which tables and matrices are fitted. It holds about as many columns as a terminal line.
_PAGE = PageLayout(width=MAX_LINE_WIDTH / 3, height=100)

# During layout, each matrix in a line is represented by a run of one Unicode private-use character.
_FIRST_PRIVATE = 0xE000
_MATRIX = re.compile("(([\ue000-\uf8ff])\\2*)")


class _TerminalPrinter(TextPrinter):
    """A text printer that renders a matrix on several lines."""

    def __init__(self) -> None:
        super().__init__()
        self.matrices: list[list[str]] = []

    def format_construct(self, node: Node) -> str:
        if not isinstance(node, Matrix) or len(node.rows) == 1:
            return super().format_construct(node)
        rows = self.format_table(TableNode(node.rows, (), ())).splitlines()
        brackets = ["⎡⎤", *["⎢⎥"] * (len(rows) - 2), "⎣⎦"]
        matrix = [bracket_pair[0] + row + bracket_pair[1] for bracket_pair, row in zip(brackets, rows, strict=True)]
        if matrix not in self.matrices:
            self.matrices.append(matrix)
        return chr(_FIRST_PRIVATE + self.matrices.index(matrix)) * measure_width(matrix[0])

    def expand_matrices(self, line: str, margin: str) -> Iterator[str]:
        """Yield the lines of `margin + line`, with each placeholder expanded to its matrix, vertically centred."""
        pieces = _MATRIX.split(margin + line)
        blocks = [[pieces[0]]]
        for placeholder, after in zip(pieces[2::3], pieces[3::3], strict=True):
            blocks += [self.matrices[ord(placeholder) - _FIRST_PRIVATE], [after]]
        line_count = max(map(len, blocks))
        for index in range(line_count):
            rows = ((block, index - (line_count - 1) // 2 + (len(block) - 1) // 2) for block in blocks)
            yield "".join(
                block[row] if 0 <= row < len(block) else " " * measure_width(block[0]) for block, row in rows
            ).rstrip()


def render_terminal(steps: Iterable[Step]) -> str:
    return "\n".join(line for step in steps for line in _render_step(step)).strip("\n")


def _render_step(step: Step) -> Iterator[str]:
    if step.reason:
        yield from ["", *textwrap.wrap(step.reason, MAX_LINE_WIDTH)]
    match step.statement:
        case str() as remark:
            yield from textwrap.wrap(remark, MAX_LINE_WIDTH)
        case Figure(description=description):
            yield from textwrap.wrap(
                f"[Figure: {description}]", MAX_LINE_WIDTH, initial_indent=INDENT, subsequent_indent=INDENT
            )
        case TableNode() as table:
            for subtable in split_table(table, _PAGE):
                yield textwrap.indent(TextPrinter().print_node(subtable), INDENT)
        case statement:
            printer = _TerminalPrinter()
            for line, is_last in _render_statement(truncate_matrices(statement, _PAGE), printer):
                yield from printer.expand_matrices(line, RESULT_MARKER if step.boxed and is_last else INDENT)


def _render_statement(statement: Node, printer: _TerminalPrinter) -> Iterator[tuple[str, bool]]:
    """Yield each line of `statement`, and whether the statement's last side starts on that line."""
    single_line = printer.print_node(statement)
    has_reasons = any(isinstance(node, Link | ErrorNode) and node.reason for node in statement.walk_tree())
    if measure_width(INDENT + single_line) <= MAX_LINE_WIDTH and not has_reasons:
        yield single_line, True
    elif isinstance(statement, StatementList) and any(isinstance(item, Chain) for item in statement.items):
        for item in statement.items:
            yield from _render_statement(item, printer)
    elif isinstance(statement, Chain) and statement.links:
        yield from _render_chain(statement, printer)
    else:
        yield from ((line, index == 0) for index, line in enumerate(_break_line(single_line, INDENT)))


def _render_chain(chain: Chain, printer: _TerminalPrinter) -> Iterator[tuple[str, bool]]:
    left, links = printer.print_node(chain.first), chain_to_lines(chain, printer)
    if measure_width(left) > MAX_LINE_WIDTH / 3:
        yield from ((line, False) for line in _break_line(left, INDENT))
        left = " "
    for count, link in enumerate(links, 1):
        reason = f"    ({link.reason})" if link.reason else ""
        lines = _break_line(f"{left} {link}", " " * measure_width(left) + INDENT)
        if measure_width(INDENT + lines[-1] + reason) > MAX_LINE_WIDTH:
            lines.append(" " * measure_width(left))
        lines[-1] += reason
        yield from ((line, index == 0 and count == len(links)) for index, line in enumerate(lines))
        left = " " * measure_width(left)


def _break_line(line: str, indent: str) -> list[str]:
    """Break `line` before a + or - or after a comma wherever it would exceed `MAX_LINE_WIDTH`."""
    first, *pieces = re.split(r"(?<=[^\s=])(?= [-+] )|(?<=,)(?= )", line)
    lines = [first]
    for piece in pieces:
        if measure_width(INDENT + lines[-1] + piece) > MAX_LINE_WIDTH:
            lines.append(indent + piece.lstrip())
        else:
            lines[-1] += piece
    return lines
