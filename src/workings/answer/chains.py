"""Layout of a chain of relations, with one link per row and the relation signs aligned."""

from collections.abc import Iterator
from typing import NamedTuple

from workings.answer.line_breaking import break_formula
from workings.answer.metrics import estimate_text_width, estimate_width
from workings.answer.page import REASON_GAP, Display, DisplayRow, PageLayout
from workings.answer.steps import sentence_to_latex
from workings.notation.latex import LatexPrinter
from workings.notation.printer import Printer
from workings.syntax import Chain, Div, Link, Node, Number, Power, RoundedNumber, sympy_to_ast

# A calculation stays on one line up to this many links and this fraction of the line width.
MAX_ONE_LINE_LINK_COUNT = 3
MAX_ONE_LINE_WIDTH_FRACTION = 0.85


class ChainLine(NamedTuple):
    relation: str
    formula: str
    reason: str

    def __str__(self) -> str:
        return f"{self.relation} {self.formula}"


def lay_out_chain(chain: Chain, boxed: bool, page: PageLayout, proviso: str = "") -> Display:
    """Lay out `chain`, followed by the LaTeX `proviso`.

    If `boxed` is true, the box encloses only the final value of a calculation, and the entirety of any other chain.
    """
    printer = LatexPrinter(page.style)
    first, lines = printer.print_node(chain.first), chain_to_lines(chain, printer)
    is_calculation = len(lines) > 1 and all(link.relation in ("=", "≈") for link in chain.links)
    if boxed and is_calculation and estimate_width(lines[-1].formula) < page.width / 2:
        lines[-1], boxed = lines[-1]._replace(formula=rf"\boxed{{{lines[-1].formula}}}"), False
    lines[-1] = lines[-1]._replace(formula=lines[-1].formula + proviso)
    single_line = " ".join([first, *map(str, lines)])
    max_width = page.width - 0.7 * boxed
    fits_one_line = (
        estimate_width(single_line) <= MAX_ONE_LINE_WIDTH_FRACTION * max_width and len(lines) <= MAX_ONE_LINE_LINK_COUNT
        if is_calculation
        else estimate_width(single_line) <= max_width
    )
    if fits_one_line and not any(line.reason for line in lines):
        return Display((DisplayRow(single_line),), boxed)
    lines = [line._replace(reason=sentence_to_latex(line.reason, page.style)) for line in lines]
    return Display(tuple(_align_rows(first, lines, max_width, allow_reason_column=not boxed)), boxed)


def make_continuation_rows(lines: list[str]) -> list[DisplayRow]:
    """Return the rows for the `lines` of one formula, with the continuation lines indented."""
    return [DisplayRow("", r"\qquad " * bool(index) + line) for index, line in enumerate(lines)]


def chain_to_lines(chain: Chain, printer: Printer) -> list[ChainLine]:
    """Return one line per link of `chain`. An exact value and its decimal share the last line."""
    links = printer.format_links(chain)
    lines = [ChainLine(printer.format_relation(link.relation), right, link.reason) for link, right in links]
    if len(links) > 1 and _is_decimal_of(links[-2][0].right, links[-1][0]):
        decimal = lines.pop()
        lines[-1] = lines[-1]._replace(formula=f"{lines[-1].formula} {decimal}")
    return lines


def _is_decimal_of(exact: Node, link: Link) -> bool:
    if link.reason or link.relation not in ("=", "≈") or not isinstance(link.right, Number | RoundedNumber):
        return False
    match exact:
        case Div(Number(_, None), Number(_, None) | Power(Number(_, None), Number(_, None))):
            return True
    return exact in (sympy_to_ast(link.right.value), sympy_to_ast(link.right.value, decimals=True))


def _align_rows(
    first: str, lines: list[ChainLine], max_width: float, allow_reason_column: bool
) -> Iterator[DisplayRow]:
    """Yield the aligned rows of a chain. A wide `first` side gets its own row, to leave more width for the links."""
    widest = max(estimate_width(str(line)) for line in lines)
    stands_alone = estimate_width(first) + widest > max_width and estimate_width(first) > (
        max_width / 5 if widest > max_width else 1.0
    )
    if stands_alone:
        yield from make_continuation_rows(break_formula(first, max_width))
    left, indent = ("", r"\quad ") if stands_alone else (first, "")
    max_width -= estimate_width(left + indent)
    used_width = max(estimate_width(first) * stands_alone, widest) + max(
        estimate_text_width(line.reason) for line in lines
    )
    in_column = allow_reason_column and used_width + REASON_GAP <= max_width
    for line in lines:
        start, *continuations = break_formula(line.formula, max_width - estimate_width(line.relation))
        rights = [f"{indent}{line.relation} {start}", *(rf"\qquad {continuation}" for continuation in continuations)]
        if line.reason and not in_column:
            rights[-1:] = _append_reason(rights[-1], line.reason, max_width)
        yield DisplayRow(left, rights[0], rf"\text{{{line.reason}}}" if line.reason and in_column else "")
        yield from (DisplayRow("", right) for right in rights[1:])
        left = ""


def _append_reason(row: str, reason: str, max_width: float) -> list[str]:
    """Append `reason` to `row` if both fit in `max_width`, and otherwise wrap it on the rows below."""
    if estimate_width(row) + REASON_GAP + estimate_text_width(f"({reason})") <= max_width:
        return [rf"{row} \qquad \text{{({reason})}}"]
    return [row, *(rf"\qquad \text{{{line}}}" for line in _wrap_text(f"({reason})", max_width - REASON_GAP))]


def _wrap_text(text: str, max_width: float) -> list[str]:
    """Wrap `text` to `max_width` ems, breaking only at spaces outside inline formulas and braces."""
    lines, word = [""], ""
    for fragment in text.split(" "):
        word += fragment + " "
        if word.replace(r"\$", "").count("$") % 2 == 0 and word.count("{") == word.count("}"):
            if lines[-1] and estimate_text_width(lines[-1] + word) > max_width:
                lines.append("")
            lines[-1], word = lines[-1] + word, ""
    return [line.strip() for line in [*lines[:-1], lines[-1] + word]]
