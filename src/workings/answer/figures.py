"""The data of a figure, and the layout that all renderers share: downsampling, axis ranges and ticks.

Coordinates are floats, since they are used only for drawing.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from workings.syntax import Node

# TeX's memory holds only a few thousand points, and more than this are visually indistinguishable.
MAX_MARK_POINT_COUNT = 600
# Above this count, stems are drawn without markers.
MAX_MARKED_STEM_COUNT = 30

type FigurePoint = tuple[float, float]


@dataclass(frozen=True)
class FigureMark:
    """A data series. A `highlighted` series is drawn in the accent colour, as a test's tail area is."""

    points: tuple[FigurePoint, ...]
    highlighted: bool = False


class Points(FigureMark):
    """A scatter plot."""


class Stems(FigureMark):
    """A line from the axis up to each point, as in a PMF."""


class Bars(FigureMark):
    """Adjacent bars. Each point is a bar's left edge and height, and the last point gives only the right edge."""


class Curve(FigureMark):
    """A line through the points."""


class ShadedArea(FigureMark):
    """The area between the axis and a line through the points."""


class Segments(FigureMark):
    """A dashed line between each pair of points, such as residuals."""


@dataclass(frozen=True)
class FigureData:
    """The content of a figure, which the renderers read. `Figure` adds the notebook display."""

    marks: tuple[FigureMark, ...]
    x_label: Node
    y_label: Node
    description: str
    title: Node | None = None
    x_ticks: tuple[float, ...] = ()


class Axis(NamedTuple):
    low: float
    high: float
    ticks: tuple[float, ...]

    def normalize_value(self, value: float) -> float:
        """Return the position of `value` along the axis, from 0 to 1."""
        return (value - self.low) / (self.high - self.low)


def lay_out_figure(figure: FigureData, max_tick_count: int) -> tuple[list[FigureMark], Axis, Axis]:
    """Return the downsampled marks of `figure`, its x axis with about `max_tick_count` ticks, and its y axis."""
    marks = [sampled for mark in figure.marks if (sampled := _downsample_mark(mark)).points]
    xs = [x for mark in marks for x, _ in mark.points] + list(figure.x_ticks)
    ys = [y for mark in marks for _, y in (mark.points[:-1] if isinstance(mark, Bars) else mark.points)]
    is_scatter = any(isinstance(mark, Points) for mark in marks)
    starts_at_zero = any(isinstance(mark, Stems | Bars | ShadedArea) for mark in marks) or (
        not is_scatter and 0 <= min(ys, default=0) <= max(ys, default=0) / 2
    )
    x, y = _make_axis(xs, max_tick_count), _make_axis(ys + [0.0] * starts_at_zero, 5, starts_at_zero)
    ticks = figure.x_ticks or x.ticks
    character_count = sum(len(label) + 1 + 2 * ("e" in label) for label in map(format_tick, ticks))
    return marks, x._replace(ticks=ticks[:: math.ceil(character_count / (5 * max_tick_count)) or 1]), y


def format_tick(tick: float) -> str:
    """Format `tick` as plain text. A value with a long decimal, such as a test statistic, is rounded to 3 digits."""
    exact = f"{tick + 0.0:.10g}"
    return exact if len(exact) <= 9 else f"{tick:.3g}"


def _downsample_mark(mark: FigureMark) -> FigureMark:
    """Return `mark` without non-finite points, and evenly downsampled if it exceeds `MAX_MARK_POINT_COUNT`."""
    if isinstance(mark, Segments):
        pairs = list(zip(mark.points[::2], mark.points[1::2], strict=True))
        return replace(mark, points=sum(pairs[:: math.ceil(len(pairs) / MAX_MARK_POINT_COUNT) or 1], ()))
    stride = 1 if isinstance(mark, Bars) else math.ceil(len(mark.points) / MAX_MARK_POINT_COUNT) or 1
    points = (*mark.points[:-1:stride], *mark.points[-1:])
    return replace(mark, points=tuple(point for point in points if all(map(math.isfinite, point))))


def _make_axis(values: list[float], max_tick_count: int, starts_at_zero: bool = False) -> Axis:
    low, high = min(values, default=0.0), max(values, default=0.0)
    margin = 0.08 * (high - low) or max(abs(high) / 10, 1.0)
    low, high = low if starts_at_zero and low == 0 else low - margin, high + margin
    step = _round_step((high - low) / max_tick_count)
    if step < 1 and high - low > 1.5 and all(float(value).is_integer() for value in values):
        step = 1.0
    ticks = range(math.ceil(low / step), math.floor(high / step) + 1)
    return Axis(low, high, tuple(count * step for count in ticks))


def _round_step(min_step: float) -> float:
    unit = 10.0 ** math.floor(math.log10(min_step))
    return next(factor * unit for factor in (1, 2, 5, 10) if factor * unit >= min_step * 0.999)
