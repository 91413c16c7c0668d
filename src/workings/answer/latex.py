"""Rendering of steps as a LaTeX fragment, in plain amsmath and pgfplots."""

import re
from collections.abc import Iterable
from itertools import pairwise

from workings.answer.layout import LayoutBlock, lay_out_steps
from workings.answer.page import Display, PageLayout
from workings.answer.pgfplots import render_figure_row
from workings.answer.steps import Step, sentence_to_latex

# The default of amsmath's MaxMatrixCols counter.
_DEFAULT_MATRIX_COLUMN_COUNT = 10
# A display with more rows than this may break across pages.
MAX_UNBROKEN_ROW_COUNT = 4


def render_latex(steps: Iterable[Step], page: PageLayout) -> str:
    pairs = pairwise([None, *lay_out_steps(steps, page)])
    return "".join(
        _get_separator(previous, block) + _render_block(block, page) for previous, block in pairs if block is not None
    )


def _get_separator(previous: LayoutBlock | None, block: LayoutBlock) -> str:
    """Return the separator before `block`.

    A display continues the preceding paragraph, and no page break separates a figure from the sentence that introduces
    it.
    """
    if previous is None:
        return ""
    if isinstance(block, list) or (isinstance(block, Display) and block.size != "normalsize"):
        return "\n\\par" + "\\nopagebreak" * isinstance(previous, str) + "\n"
    return "\n\n" if isinstance(previous, str) and isinstance(block, str) else "\n"


def _render_block(block: LayoutBlock, page: PageLayout) -> str:
    if isinstance(block, str):
        return re.sub(r"^\[", "{[}", sentence_to_latex(block, page.style))
    if isinstance(block, list):
        return render_figure_row(block, page.style)
    source, settings = _render_display(block), ""
    if len(block.rows) > (1 if r"\begin{bmatrix}" in source else MAX_UNBROKEN_ROW_COUNT):
        settings += r"\allowdisplaybreaks"
    if block.size != "normalsize":
        settings += rf"\{block.size}\setlength{{\arraycolsep}}{{0.4em}}"
    if settings:
        source = f"{{{settings}\n{source}}}%"
    matrices = re.findall(r"\\begin\{bmatrix\}(.*?)\\(?:\\|end)", source, re.S)
    if (column_count := max((row.count("&") + 1 for row in matrices), default=0)) > _DEFAULT_MATRIX_COLUMN_COUNT:
        source = f"\\setcounter{{MaxMatrixCols}}{{{column_count}}}%\n{source}"
    return source


def _render_display(display: Display) -> str:
    if display.is_aligned:
        rows = [
            f"{row.left} &{row.right}".lstrip() + rf" &\qquad& {row.reason}" * bool(row.reason) for row in display.rows
        ]
        if any(row.reason for row in display.rows):
            return _render_environment("alignat*", rows, "{2}")
        if not display.boxed:
            return _render_environment("align*", rows)
        formula = _render_environment("aligned", rows)
    elif len(display.rows) > 1:
        return _render_environment("gather*", [row.left for row in display.rows])
    else:
        formula = display.rows[0].left
    return rf"\[ \boxed{{{formula}}} \]" if display.boxed else rf"\[ {formula} \]"


def _render_environment(name: str, rows: list[str], argument: str = "") -> str:
    body = " \\\\\n  ".join("{}" * row.startswith(("[", "*")) + row for row in rows)
    return f"\\begin{{{name}}}{argument}\n  {body}\n\\end{{{name}}}"
