"""Rendering of figures as SVG and PNG."""

import html
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

lazy from resvg_py import svg_to_bytes

from workings.answer.figures import (
    MAX_MARKED_STEM_COUNT,
    Axis,
    Bars,
    Curve,
    FigureData,
    FigureMark,
    FigurePoint,
    Points,
    Segments,
    ShadedArea,
    Stems,
    format_tick,
    lay_out_figure,
)
from workings.answer.mathml import latex_to_mathml
from workings.notation.latex import format_latex
from workings.notation.style import Style
from workings.notation.text import text
from workings.syntax import Node

BLUE, RED = "#2f55b5", "#c0392b"
_PIXEL_RATIO = 2
_FONTS = "DejaVu Sans, Arial, Liberation Sans, Noto Sans, sans-serif"
# In pixels: the margins around the plot area, for ticks and labels, and the height of the plot area.
_LEFT_MARGIN, _RIGHT_MARGIN, _TOP_MARGIN, _BOTTOM_MARGIN, _HEIGHT = 36, 14, 8, 48, 150
# By the number of figures in a row: each axis's width in pixels, and its maximum tick count.
_WIDTHS = frozendict({1: (320, 8), 2: (230, 6), 3: (130, 4)})


def render_figure_row(figures: Sequence[FigureData], style: Style) -> str:
    """Render `figures` as one centred row of inline SVG elements."""

    def render_label(formula: Node, width: int) -> str:
        label = f'<div class="label">{latex_to_mathml(format_latex(formula, style))}</div>'
        return f'<foreignObject width="{width}" height="24">{label}</foreignObject>'

    row = "".join(_render_figure(figure, *_WIDTHS[len(figures)], render_label)[0] for figure in figures)
    return f'<div class="figures">{row}</div>'


def render_png_bundle(figure: FigureData) -> tuple[dict[str, str], dict[str, object]]:
    """Return the MIME data and metadata of `figure` as a PNG image, with its labels in plain text."""

    def render_label(formula: Node, width: int) -> str:
        return f'<text x="{width / 2}" y="17" text-anchor="middle" font-size="14">{html.escape(text(formula))}</text>'

    source, width = _render_figure(figure, *_WIDTHS[1], render_label)
    document = source.replace("<svg", f'<svg xmlns="http://www.w3.org/2000/svg" font-family="{_FONTS}"', 1)
    image = svg_to_bytes(document, background="white", width=_PIXEL_RATIO * width)
    return {"image/png": b64encode(image).decode()}, {"image/png": {"width": width, "alt": figure.description}}


def _render_figure(
    figure: FigureData, width: int, max_tick_count: int, render_label: Callable[[Node, int], str]
) -> tuple[str, int]:
    marks, x, y = lay_out_figure(figure, max_tick_count)
    top = _TOP_MARGIN + 24 * bool(figure.title)
    left = _LEFT_MARGIN + 7 * max((len(format_tick(tick)) for tick in y.ticks), default=0)
    total_width, total_height = left + width + _RIGHT_MARGIN, top + _HEIGHT + _BOTTOM_MARGIN
    baseline = _HEIGHT * (1 - y.normalize_value(0))

    def render_transformed_label(formula: Node, transform: str, label_width: int) -> str:
        return f'<g transform="{transform}">{render_label(formula, label_width)}</g>'

    elements = [
        *(
            _render_mark(
                mark,
                [(width * x.normalize_value(a), _HEIGHT * (1 - y.normalize_value(b))) for a, b in mark.points],
                baseline,
            )
            for mark in marks
        ),
        *_render_axes(x, y, width),
        render_transformed_label(figure.x_label, f"translate(0 {_HEIGHT + 22})", width),
        render_transformed_label(figure.y_label, f"translate({-left} {_HEIGHT}) rotate(-90)", _HEIGHT),
        render_transformed_label(figure.title, f"translate(0 {-top})", width) if figure.title else "",
    ]
    return (
        f'<svg role="img" aria-label="{html.escape(figure.description)}" width="{total_width}" '
        f'viewBox="{-left} {-top} {total_width} {total_height}">{"".join(elements)}</svg>'
    ), total_width


def _render_axes(x: Axis, y: Axis, width: int) -> Iterator[str]:
    x_ticks = {width * x.normalize_value(tick): tick for tick in x.ticks}
    y_ticks = {_HEIGHT * (1 - y.normalize_value(tick)): tick for tick in y.ticks}
    ticks = [f"M{position:.1f} {_HEIGHT}v4" for position in x_ticks] + [f"M0 {position:.1f}h-4" for position in y_ticks]
    yield f'<path d="M0 0V{_HEIGHT}H{width}{"".join(ticks)}" fill="none" stroke="currentColor"/>'
    for position, tick in x_ticks.items():
        yield _render_tick_label(tick, position, _HEIGHT + 17, "middle")
    for position, tick in y_ticks.items():
        yield _render_tick_label(tick, -7, position + 4, "end")


def _render_tick_label(tick: float, x: float, y: float, anchor: str) -> str:
    label = format_tick(tick).replace("-", "−")
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-size="12" fill="currentColor">{label}</text>'


def _render_mark(mark: FigureMark, points: list[FigurePoint], baseline: float) -> str:
    """Render `mark` through `points`, which are in pixels. `baseline` is the pixel coordinate of y = 0."""
    colour = RED if mark.highlighted else BLUE
    positions = [f"{x:.1f} {y:.1f}" for x, y in points]
    is_sparse = len(points) <= MAX_MARKED_STEM_COUNT
    markers = _render_path(
        "".join(f"M{position}h0" for position in positions), colour, 6 if is_sparse else 3.5, 'stroke-linecap="round"'
    )
    match mark:
        case Points():
            return markers
        case Stems():
            return (
                _render_path("".join(f"M{position}V{baseline:.1f}" for position in positions), colour, 2)
                + markers * is_sparse
            )
        case Bars():
            bars = pairwise(points)
            outline = "".join(
                f"M{left:.1f} {baseline:.1f}V{y:.1f}H{right:.1f}V{baseline:.1f}" for (left, y), (right, _) in bars
            )
            return _render_path(outline, colour, 1, fill=colour)
        case Curve():
            return _render_path("M" + "L".join(positions), colour, 1.6)
        case ShadedArea():
            return _render_path(
                f"M{points[0][0]:.1f} {baseline:.1f}L{'L'.join(positions)}V{baseline:.1f}", "none", 0, fill=colour
            )
        case Segments():
            lines = "".join(f"M{start}L{end}" for start, end in zip(positions[::2], positions[1::2], strict=True))
            return _render_path(lines, RED, 1.2, 'stroke-dasharray="3 2"')
    raise TypeError(f"no SVG for {mark!r}")


def _render_path(outline: str, stroke: str, width: float, extra: str = "", fill: str = "none") -> str:
    return f'<path d="{outline}" stroke="{stroke}" stroke-width="{width}" fill="{fill}" fill-opacity="0.28" {extra}/>'
