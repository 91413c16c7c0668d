"""Convert Markdown tables and tabular environments to arrays, and merge tables that are printed in pieces."""

import re
from contextlib import suppress
from dataclasses import replace

from workings.notation.documents.plain_text import is_english
from workings.notation.reader.lexer import count_extra_columns, tokens_to_items
from workings.notation.source import ReadingError
from workings.notation.tokens import TexToken, TokenStream, get_environment_name, synthesize_tokens, tokens_to_text
from workings.syntax import Chain, TableNode, find_names

TABULARS = ("tabular", "tabularx", "longtable")

_MIN_SPLIT_ROW_COUNT = 8
_DOLLARS = ("$", r"\(", r"\)")
_RULES = (r"\hline", r"\midrule", r"\toprule", r"\bottomrule")


def is_delimiter_row(line: list[TexToken]) -> bool:
    """Return whether `line` is the delimiter row under the header of a Markdown table."""
    return bool(line) and line[0].text in "|-:" and bool(re.fullmatch(r"(?=.*\|)(?=.*-)[-|:\s]+", tokens_to_text(line)))


def markdown_to_array(lines: list[list[TexToken]]) -> list[TexToken]:
    header, *rows = (_split_markdown_cells(line) for line in (lines[0], *lines[2:]))
    if rows:
        rows[0][0].insert(0, TexToken(r"\hline", lines[1][0].position))
    return _build_array("c|" + "c" * (len(header) - 1), [header, *rows], lines[0][0].position)


def _split_markdown_cells(line: list[TexToken]) -> list[list[TexToken]]:
    cells: list[list[TexToken]] = [[]]
    in_mathematics, is_paired = False, sum(token.text in _DOLLARS for token in line) % 2 == 0
    for token in line:
        in_mathematics ^= token.text in _DOLLARS and is_paired
        if token.text == "|" and not in_mathematics:
            cells.append([])
        elif token.text != "**":
            cells[-1].append(TexToken("|", token.position) if token.text == r"\|" else token)
    last = len(cells) - (len(cells) > 2 and not tokens_to_text(cells[-1]).strip())
    return cells[line[0].text == "|" : last]


def tabular_to_array(begin: TexToken, tokens: list[TexToken]) -> list[TexToken]:
    stream = TokenStream(tokens)
    rows: list[list[list[TexToken]]] = [[[]]]
    columns = ""
    with suppress(ReadingError):
        stream.take_optional_argument()
        for _ in range(1 + (get_environment_name(begin.text) == "tabularx" or "*" in begin.text)):
            columns = tokens_to_text(stream.take_argument(begin))
        while stream:
            _add_tabular_token(stream.take_token(), stream, rows)
    return _build_array(columns, rows, begin.position)


def _add_tabular_token(token: TexToken, stream: TokenStream, rows: list[list[list[TexToken]]]) -> None:
    match token.text:
        case "&":
            rows[-1].append([])
        case "\\\\" | r"\tabularnewline":
            rows.append([[]])
            if stream.peek_text() == "[":
                stream.take_optional_argument()
        case r"\multicolumn" | r"\multirow":
            span, _, cell = (stream.take_argument(token) for _ in range(3))
            stream.push_tokens(
                cell + [TexToken("&", token.position)] * count_extra_columns(span) * (token.text == r"\multicolumn")
            )
        case r"\cline" | r"\cmidrule":
            if stream.peek_text() == "(":
                stream.take_until(")", stream.take_token())
            stream.take_argument(token)
        case _:
            rows[-1][-1].append(token)


def _build_array(columns: str, rows: list[list[list[TexToken]]], position: int) -> list[TexToken]:
    tokens = synthesize_tokens(rf"\begin{{array}}{{{columns}}}", position)
    for row in rows:
        for index, cell in enumerate(row):
            content = [token for token in cell if token.text not in _RULES]
            position = content[-1].position if content else position
            words = re.sub(r"\\[A-Za-z]+|[\\{}$]", "", tokens_to_text(content))
            tokens += synthesize_tokens("&" if index else "", position) + [
                token for token in cell if token.text in _RULES
            ]
            tokens += _extract_formula(content) or synthesize_tokens(rf"\text{{{words}}}", position)
        tokens += synthesize_tokens(r"\\ ", position)
    return tokens + synthesize_tokens(r"\end{array}", position)


def merge_tables(first: TableNode, second: TableNode) -> TableNode | None:
    """Merge `first` and `second` if they are pieces of one table that repeat its header row or column."""
    if len(first.rows) > 2 and (merged := _stack_tables(first, second)):
        return replace(merged, positions=first.positions + second.positions[1:])
    merged = _stack_tables(_transpose_table(first), _transpose_table(second))
    return merged and replace(_transpose_table(merged), positions=first.positions)


def _transpose_table(table: TableNode) -> TableNode:
    return TableNode(tuple(zip(*table.rows, strict=True)), table.column_rules, table.row_rules)


def _stack_tables(first: TableNode, second: TableNode) -> TableNode | None:
    """Append the rows of `second` if `first` is long enough to have been split, or has none of its labels."""
    labels, second_labels = ([row[0] for row in table.rows[1:]] for table in (first, second))
    is_split = len(labels) >= _MIN_SPLIT_ROW_COUNT or set(labels).isdisjoint(second_labels)
    if first.rows[0] != second.rows[0] or labels == second_labels or not is_split:
        return None
    rules = tuple(rule + len(labels) for rule in second.row_rules if rule > 1)
    return TableNode(first.rows + second.rows[1:], first.row_rules + rules, first.column_rules)


def find_arithmetic(table: TableNode) -> list[Chain]:
    """Return the numeric chains in the cells of `table`, such as 2 × 0.25 = 0.5."""
    return [cell for row in table.rows for cell in row if isinstance(cell, Chain) and not find_names(cell)]


def _extract_formula(cell: list[TexToken]) -> list[TexToken]:
    """Return the formula in `cell`, or [] if it has words other than a bracketed unit."""
    dollars = [index for index, token in enumerate(cell) if token.text in _DOLLARS]
    if len(dollars) == 2 and re.fullmatch(r"\s*(\([^()]*\)\s*)?", tokens_to_text(cell[dollars[1] + 1 :])):
        cell = cell[: dollars[1]]
    elif not dollars and len(cell) > 4 and re.fullmatch(r"\s*[A-Za-z] \([a-z]+\)\s*", tokens_to_text(cell)):
        cell = cell[: [token.text for token in cell].index("(")]
    outside = cell[: dollars[0]] + cell[dollars[-1] :] if dollars else cell
    if any(is_english(token.text) for token in outside):
        return []
    formula = [token for token in cell if token.text not in _DOLLARS]
    try:
        tokens_to_items(formula)
    except ReadingError:
        return []
    return formula
