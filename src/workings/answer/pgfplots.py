"""Rendering of figures in pgfplots."""

import re
import textwrap
from collections.abc import Iterable, Sequence

from workings.answer.figures import (
    MAX_MARKED_STEM_COUNT,
    Axis,
    Bars,
    Curve,
    FigureData,
    FigureMark,
    Points,
    Segments,
    ShadedArea,
    Stems,
    format_tick,
    lay_out_figure,
)
from workings.notation.latex import format_latex
from workings.notation.style import Style

# By the number of figures in a row: each axis's fraction of the line width, and its maximum tick count.
_WIDTHS = frozendict({1: (0.5, 8), 2: (0.34, 6), 3: (0.2, 4)})
_OPTIONS = frozendict(
    {
        Points: "only marks, mark=*, mark size=1.6pt, {colour}",
        Stems: "ycomb, very thick, mark=*, mark size=1.6pt, {colour}",
        Bars: "ybar interval, draw={colour}, fill={colour}!25",
        Curve: "thick, {colour}",
        ShadedArea: "draw=none, fill={colour}!30",
        Segments: "densely dashed, red!70!black, unbounded coords=jump",
    }
)


def render_figure_row(figures: Sequence[FigureData], style: Style) -> str:
    """Render `figures` as one centred row."""
    row = "\\quad\n".join(_render_figure(figure, *_WIDTHS[len(figures)], style) for figure in figures)
    return f"{{\\par\\centering\\medskip\n{row}\n\\par\\medskip}}%"


def _render_figure(figure: FigureData, width_fraction: float, max_tick_count: int, style: Style) -> str:
    marks, x, y = lay_out_figure(figure, max_tick_count)
    height_cm = 3.6 if width_fraction > 0.3 else 2.8
    options = [
        rf"scale only axis, width={width_fraction}\linewidth, height={height_cm}cm, axis lines=left",
        r"axis on top, scaled ticks=false, tick align=outside, font=\footnotesize",
        *_format_axis_options("x", x, format_latex(figure.x_label, style)),
        *_format_axis_options("y", y, format_latex(figure.y_label, style)),
        "xlabel near ticks, ylabel near ticks",
        *([f"title={{${format_latex(figure.title, style)}$}}"] if figure.title else []),
    ]
    lines = [r"\begin{tikzpicture}[baseline]", r"\begin{axis}[", *(f"  {option}," for option in options), "]"]
    return "\n".join([*lines, *(_render_mark(mark, x, y) for mark in marks), r"\end{axis}", r"\end{tikzpicture}"])


def _format_axis_options(name: str, axis: Axis, label: str) -> Iterable[str]:
    low, high = _format_coordinate(axis.low, axis), _format_coordinate(axis.high, axis)
    yield f"{name}min={low}, {name}max={high}, {name}label={{${label}$}}"
    labels = (re.sub(r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", format_tick(tick)) for tick in axis.ticks)
    coordinates = ",".join(_format_coordinate(tick, axis) for tick in axis.ticks)
    yield f"{name}tick={{{coordinates}}}, {name}ticklabels={{{','.join(f'${label}$' for label in labels)}}}"


def _render_mark(mark: FigureMark, x: Axis, y: Axis) -> str:
    options = _OPTIONS[type(mark)].format(colour="red!70!black" if mark.highlighted else "blue!60!black")
    points = mark.points
    if isinstance(mark, ShadedArea):
        points = ((points[0][0], 0.0), *points, (points[-1][0], 0.0))
    if len(points) > MAX_MARKED_STEM_COUNT:
        options = options.replace("very thick, mark=*", "thick, mark=none").replace("1.6pt", "0.9pt")
    coordinates = [
        f"({_format_coordinate(x_value, x)},{_format_coordinate(y_value, y)})" for x_value, y_value in points
    ]
    if isinstance(mark, Segments):
        coordinates = [point + " (nan,nan)" * (index % 2) for index, point in enumerate(coordinates)]
    return textwrap.fill(
        rf"\addplot[{options}] coordinates {{{' '.join(coordinates)}}};",
        118,
        subsequent_indent="  ",
        break_on_hyphens=False,
    )


def _format_coordinate(value: float, axis: Axis) -> str:
    """Format a coordinate. TeX keeps only five digits, so on an axis far from 0 it is relative to `axis.low`."""
    span = axis.high - axis.low
    shifted = value - axis.low if abs(axis.low) > 100 * span else value
    return f"{shifted:.5g}" if abs(shifted) > 1e-5 * span else "0"
