"""Rendering of steps as notebook outputs: Markdown and LaTeX with `$` mathematics, and a PNG for each figure.

These are the types that every front end keeps. JupyterLab strips MathML and SVG from an untrusted notebook, nbconvert
does not load pgfplots, and Quarto drops HTML and raw LaTeX from its other formats.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from workings.answer.layout import lay_out_steps
from workings.answer.page import Display, PageLayout
from workings.answer.steps import LatexSource, Step, get_prose_parts
from workings.answer.svg import render_png_bundle
from workings.notation.escaping import escape_text
from workings.notation.latex import format_latex
from workings.syntax import Node

_PAGE = PageLayout()
_MATRIX = re.compile(r"\\begin\{bmatrix\}(.*?)\\end\{bmatrix\}")


class NotebookOutput(NamedTuple):
    """One notebook output: its representations and their metadata, by MIME type."""

    data: dict[str, str]
    metadata: dict[str, object]


def render_outputs(steps: Iterable[Step]) -> Iterator[NotebookOutput]:
    """Yield one output for each figure, and one for each run of text and mathematics between figures."""
    for is_figure_row, run in groupby(lay_out_steps(steps, _PAGE), key=lambda block: isinstance(block, list)):
        group = list(run)
        if is_figure_row:
            yield from (
                NotebookOutput(*render_png_bundle(figure)) for row in group if isinstance(row, list) for figure in row
            )
        else:
            text_blocks = [block for block in group if not isinstance(block, list)]
            markdown, source = (_render_text(text_blocks, escape) for escape in (_escape_markdown, escape_text))
            yield NotebookOutput({"text/markdown": markdown, "text/latex": source}, {})


def _render_text(text_blocks: list[str | Display], escape: Callable[[str], str]) -> str:
    def render_part(fragment: str | Node) -> str:
        if isinstance(fragment, Node):
            return f"${format_latex(fragment).strip()}$"
        return f"${fragment.strip()}$" if isinstance(fragment, LatexSource) else escape(fragment)

    paragraphs = (
        "".join(map(render_part, get_prose_parts(block))) if isinstance(block, str) else f"$${_render_display(block)}$$"
        for block in text_blocks
    )
    return "\n\n".join(paragraphs) + "\n"


def _render_display(display: Display) -> str:
    if display.is_aligned:
        environment = "aligned"
        rows = [f"{row.left} &{row.right}" + f" && {row.reason}" * bool(row.reason) for row in display.rows]
    else:
        environment, rows = "gathered", [row.left for row in display.rows]
    formula = r" \\ ".join("{}" * row.startswith(("[", "*")) + row for row in rows)
    if display.is_aligned or len(rows) > 1:
        formula = rf"\begin{{{environment}}}{formula}\end{{{environment}}}"
    formula = _MATRIX.sub(_render_as_array, formula.replace("\n", " "))
    return rf"\boxed{{{formula}}}" if display.boxed else formula


def _render_as_array(matrix: re.Match[str]) -> str:
    """Rewrite a `bmatrix` as an `array`, which allows more than 10 columns without a setting in the preamble."""
    column_count = matrix[1].partition(r"\\")[0].count("&") + 1
    return rf"\left[\begin{{array}}{{{'c' * column_count}}}{matrix[1]}\end{{array}}\right]"


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>#$&~|@^]", r"\\\g<0>", text)
