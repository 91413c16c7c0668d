"""The figure of a p-value: shaded tails under the density of the reference distribution."""

import math
from collections.abc import Callable

import sympy as sp

from workings.answer import Curve, Figure, ShadedArea, Stems, Step
from workings.answer.figures import FigurePoint
from workings.exact.decimals import round_decimal
from workings.exact.tails import compute_quantile
from workings.syntax import DistributionNode, Name, TextNode, ast_to_sympy

# The axis extends to include the observed value, by at most this factor of its default length.
MAX_AXIS_STRETCH_FACTOR = 25


def make_tails_figure(distribution: DistributionNode, name: Name, statistic: sp.Expr, relation: str) -> Step:
    """Plot the N(0, 1), t or F density, shaded beyond `statistic` on the sides that `relation` selects."""
    parameters = [ast_to_sympy(parameter) for parameter in distribution.parameters]
    density = _DENSITIES[distribution.family](*map(float, parameters))
    observed = float(round_decimal(statistic, 6))
    default_extent = (
        min(float(compute_quantile("F", sp.Rational(995, 1000), *parameters)), 8) if distribution.family == "F" else 4
    )
    right = min(max(default_extent, 1.25 * abs(observed)), MAX_AXIS_STRETCH_FACTOR * default_extent)
    left = default_extent / 100 if distribution.family == "F" else -right

    def sample_curve(start: float, stop: float, segment_count: int) -> tuple[FigurePoint, ...]:
        """Sample the density most densely near 0, where its curvature is largest."""
        low, high = math.asinh(start), math.asinh(stop)
        xs = [start, *(math.sinh(low + (high - low) * k / segment_count) for k in range(1, segment_count)), stop]
        return tuple((x, density(x)) for x in xs)

    tails = {
        "≠": [(left, -abs(observed)), (abs(observed), right)],
        ">": [(max(observed, left), right)],
        "<": [(left, min(observed, right))],
    }[relation]
    shades = [ShadedArea(sample_curve(start, stop, 30), highlighted=True) for start, stop in tails if start < stop]
    outline = sample_curve(left, right, 120)
    height = max(y for _, y in outline)
    cuts = tuple((x, max(density(x), height / 4)) for bounds in tails for x in bounds if left < x < right)
    marks = (*shades, Curve(outline), *([Stems(cuts, highlighted=True)] if cuts else []))
    description = (
        "The density of the reference distribution. The p-value is the shaded area beyond the observed value."
        if left < observed < right
        else "The density of the reference distribution. The observed value lies off the axis."
    )
    return Step(Figure(marks, name, TextNode("density"), description, distribution))


def _make_normal_density(mean: float, variance: float) -> Callable[[float], float]:
    return lambda x: math.exp(-((x - mean) ** 2) / (2 * variance)) / math.sqrt(2 * math.pi * variance)


def _make_t_density(df: float) -> Callable[[float], float]:
    return lambda x: math.exp(-(df + 1) / 2 * math.log1p(x * x / df) - _compute_log_beta(0.5, df / 2)) / math.sqrt(df)


def _make_f_density(m: float, n: float) -> Callable[[float], float]:
    scale = _compute_log_beta(m / 2, n / 2)
    return lambda x: math.exp(m / 2 * math.log(m * x / n) - (m + n) / 2 * math.log1p(m * x / n) - scale) / x


def _compute_log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


_DENSITIES: frozendict[str, Callable[..., Callable[[float], float]]] = frozendict(
    {
        "N": _make_normal_density,
        "t": _make_t_density,
        "F": _make_f_density,
    }
)
