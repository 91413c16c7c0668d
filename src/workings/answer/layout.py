"""Page layout of steps, as blocks that the LaTeX, HTML and notebook renderers share."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from math import ceil

from workings.answer.arrays import estimate_height, split_table, truncate_matrices
from workings.answer.chains import lay_out_chain, make_continuation_rows
from workings.answer.line_breaking import break_formula
from workings.answer.metrics import estimate_width
from workings.answer.page import FONT_SCALES, Display, DisplayRow, PageLayout
from workings.answer.steps import Figure, LatexSource, Paragraph, Prose, Step
from workings.notation.latex import format_latex
from workings.syntax import Chain, Node, QualifiedStatement, StatementList, TableNode

MAX_FIGURES_PER_ROW = 3

# A paragraph, a display, or a row of figures.
type LayoutBlock = str | Display | list[Figure]


def lay_out_steps(steps: Iterable[Step], page: PageLayout) -> Iterator[LayoutBlock]:
    """Yield the blocks of `steps`. Consecutive sentences merge into paragraphs, and consecutive figures into rows."""
    merged: list[LayoutBlock] = []
    for element in _iter_elements(steps, page):
        match merged[-1:], element:
            case [str() as paragraph], str() if not isinstance(element, Paragraph):
                merged[-1] = Prose(t"{paragraph} {element}")
            case [list() as figures], Figure():
                figures.append(element)
            case _:
                merged.append([element] if isinstance(element, Figure) else element)
    for block in merged:
        yield from _arrange_figures(block) if isinstance(block, list) else [block]


def _iter_elements(steps: Iterable[Step], page: PageLayout) -> Iterator[str | Display | Figure]:
    for step in steps:
        if step.reason:
            yield step.reason
        match step.statement:
            case LatexSource(formula):
                yield _fit_font_size(_lay_out_formula(formula, step.boxed, page), page)
            case Node() as statement:
                yield from _lay_out_statement(truncate_matrices(statement, page), step.boxed, page)
            case words_or_figure if words_or_figure:
                yield words_or_figure


def _arrange_figures(figures: list[Figure]) -> list[list[Figure]]:
    """Distribute `figures` evenly over the minimum number of rows."""
    row_count = ceil(len(figures) / MAX_FIGURES_PER_ROW)
    return [
        figures[row * len(figures) // row_count : (row + 1) * len(figures) // row_count] for row in range(row_count)
    ]


def _lay_out_statement(statement: Node, boxed: bool, page: PageLayout) -> Iterator[Display]:
    match statement:
        case TableNode():
            for subtable in split_table(statement, page):
                yield _fit_font_size(
                    Display((DisplayRow(format_latex(subtable, page.style)),), boxed), page, estimate_height(subtable)
                )
        case StatementList(items):
            yield from _lay_out_statement_list(items, boxed, page)
        case Chain(_, links) if links:
            yield _fit_font_size(lay_out_chain(statement, boxed, page), page, estimate_height(statement))
        case QualifiedStatement(Chain(_, links) as chain) if links:
            proviso = format_latex(statement, page.style).removeprefix(format_latex(chain, page.style))
            yield _fit_font_size(lay_out_chain(chain, boxed, page, proviso), page, estimate_height(statement))
        case _:
            yield _fit_font_size(
                _lay_out_formula(format_latex(statement, page.style), boxed, page), page, estimate_height(statement)
            )


def _lay_out_formula(formula: str, boxed: bool, page: PageLayout) -> Display:
    lines = break_formula(formula, page.width - 0.7 * boxed)
    return Display(tuple(make_continuation_rows(lines)) if len(lines) > 1 else (DisplayRow(lines[0]),), boxed)


def _lay_out_statement_list(items: tuple[Node, ...], boxed: bool, page: PageLayout) -> Iterator[Display]:
    """Pack `items` onto as few lines as possible. An item that needs several lines gets its own display."""
    displays = (display for item in items for display in _lay_out_statement(item, boxed, page))
    separator = r", \qquad " if any(isinstance(item, Chain) for item in items) else r",\ "
    for is_simple, run in groupby(
        displays, key=lambda display: not display.is_aligned and display.size == "normalsize"
    ):
        if is_simple:
            formulas = [
                rf"\boxed{{{display.rows[0].left}}}" if display.boxed else display.rows[0].left for display in run
            ]
            yield Display(tuple(map(DisplayRow, _pack_lines(formulas, separator, page.width))))
        else:
            yield from run


def _pack_lines(formulas: list[str], separator: str, max_width: float) -> Iterator[str]:
    line, *rest = formulas
    used_width = estimate_width(line)
    for formula in rest:
        used_width += estimate_width(separator + formula)
        if used_width + estimate_width(",") > max_width:
            yield line + ","
            line, used_width = formula, estimate_width(formula)
        else:
            line += separator + formula
    yield line


def _fit_font_size(display: Display, page: PageLayout, content_height: float = 0.0) -> Display:
    """Return `display` with the largest font size at which it fits `page`. `content_height` is in ems."""
    scale = min(page.width / max(display.width, 1.0), page.height / max(content_height, 1.0))
    return display._replace(
        size=next((size for size, font_scale in FONT_SCALES.items() if font_scale <= scale), "tiny")
    )
