"""Rendering of steps as HTML with MathML and SVG, which needs no script and no network."""

from collections.abc import Iterable
from html import escape

from workings.answer import mathml as formulas
from workings.answer.layout import LayoutBlock, lay_out_steps
from workings.answer.mathml import latex_to_mathml
from workings.answer.page import FONT_SCALES, Display, PageLayout
from workings.answer.steps import LatexSource, Step, get_prose_parts
from workings.answer.svg import render_figure_row
from workings.notation.latex import format_latex
from workings.notation.style import Style
from workings.syntax import Node

CSS = (
    formulas.CSS
    + """
.working .display { overflow: auto hidden; margin: 0.5em 0; padding: 0.15em 0; break-inside: avoid; }
.working .rows { display: grid; width: max-content; margin: auto; gap: 0.5em 0; align-items: baseline; }
.working .rows { justify-items: center; }
.working .rows.aligned { grid-template-columns: repeat(3, auto); justify-items: start; }
.working .rows.aligned > :nth-child(3n + 1) { justify-self: end; }
.working .rows.aligned > :nth-child(3n):not(:empty) { padding-left: 2em; opacity: 0.75; }
.working .rows.boxed { border: 1px solid; padding: 0.3em 0.45em; }
.working .figures { display: flex; flex-wrap: wrap; justify-content: center; align-items: end; }
.working .figures { margin: 0.7em 0; break-inside: avoid; }
.working .figures svg { max-width: 100%; height: auto; }
.working .figures .label { font-size: 14px; line-height: 24px; text-align: center; white-space: nowrap; }
.working p:has(+ .display, + .figures) { break-after: avoid; }
"""
)


def render_html(steps: Iterable[Step], page: PageLayout) -> str:
    return "\n".join(
        ['<div class="working">', *(_render_block(block, page) for block in lay_out_steps(steps, page)), "</div>"]
    )


def sentence_to_html(sentence: str, style: Style) -> str:
    def render_part(fragment: str | Node) -> str:
        if isinstance(fragment, Node):
            return latex_to_mathml(format_latex(fragment, style))
        return latex_to_mathml(fragment) if isinstance(fragment, LatexSource) else escape(fragment)

    return "".join(map(render_part, get_prose_parts(sentence)))


def _render_block(block: LayoutBlock, page: PageLayout) -> str:
    if isinstance(block, str):
        return f"<p>{sentence_to_html(block, page.style)}</p>"
    return render_figure_row(block, page.style) if isinstance(block, list) else _render_display(block)


def _render_display(display: Display) -> str:
    if display.is_aligned:
        cells = [cell for row in display.rows for cell in (row.left, "{}" + row.right, row.reason)]
    else:
        cells = [row.left for row in display.rows]
    grid = "".join(f"<div>{latex_to_mathml(cell, display=True) if cell else ''}</div>" for cell in cells)
    css_classes = "rows" + " aligned" * display.is_aligned + " boxed" * display.boxed
    size = "" if display.size == "normalsize" else f' style="font-size: {FONT_SCALES[display.size]:.0%}"'
    return f'<div class="display"{size}><div class="{css_classes}">{grid}</div></div>'
