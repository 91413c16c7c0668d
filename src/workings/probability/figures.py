"""Plots of distributions: a PMF or a density, with an optional shaded event."""

import math

import sympy as sp
from flint import ctx

from workings.answer import Curve, Figure, ShadedArea, Stems
from workings.answer.figures import FigureMark
from workings.errors import WorkingsError
from workings.exact.balls import PRECISION_LOCK, sympy_to_ball
from workings.notation.text import text
from workings.probability.calculus.regions import decompose_regions
from workings.probability.coordinates import validate_coordinates
from workings.probability.distributions import prepare_distribution
from workings.probability.families.counts import Counting
from workings.probability.families.declared import DeclaredVariable
from workings.probability.families.density import Density
from workings.probability.model.variables import Event, coerce_event
from workings.probability.solver.enumeration import get_masses
from workings.probability.solver.records import Query
from workings.probability.solver.rewriting import expand_definitions, rewrite_in_terms_of
from workings.probability.solver.variances import solve_mean, solve_standard_deviation

MAX_PLOT_STEM_COUNT = 120
_CURVE_POINT_COUNT = 96
# Enough for a power or a factorial at the largest coordinate to keep the digits of a float.
_PRECISION_BITS = 640


def plot(x: object, *, shade: object = None, given: object = None) -> Figure:
    """Plot the PMF or the density of `x`, highlighting the values in the event `shade`."""
    query_context, solution = prepare_distribution(x, given)
    distribution, context = solution.distribution, query_context.make_explanation_context()
    if context.parameters:
        raise WorkingsError("plot needs numeric values for the parameters of the distribution.")
    shaded_event = (
        None if shade is None else _rewrite_shaded_event(coerce_event(shade), solution.subject.expr, distribution)
    )
    letter, name = context.names.get_value_name(solution.subject.form), text(context.make_source_node(solution.subject))
    if isinstance(distribution, Density):
        height = context.make_function_node("f", [solution.subject.form], given=solution.given)
        return Figure(
            _draw_density(distribution, shaded_event),
            letter,
            height,
            f"The density of {name}" + ", with an area shaded" * (shaded_event is not None),
        )
    heights = _compute_stem_heights(distribution)
    if list(heights) != [0]:
        validate_coordinates(map(float, heights if len(heights) > 1 else [0, *heights]))
    predicate = (lambda point: False) if shaded_event is None else shaded_event.make_predicate()
    groups = [
        [(float(x), p) for x, p in heights.items() if predicate({distribution.symbol: x}) == flag]
        for flag in (False, True)
    ]
    marks = tuple(Stems(tuple(points), highlighted=bool(flag)) for flag, points in enumerate(groups) if points)
    ticks = tuple(map(float, heights)) if len(heights) <= 13 else ()
    return Figure(
        marks,
        letter,
        context.make_mass_node([solution.subject.form], given=solution.given),
        f"The PMF of {name}",
        x_ticks=ticks,
    )


def _rewrite_shaded_event(shade: Event, subject: sp.Expr, distribution: DeclaredVariable) -> Event:
    """Rewrite `shade` in terms of the plotted variable."""
    restated = rewrite_in_terms_of(expand_definitions(Query("P", event=shade)), subject, distribution.symbol)
    if (
        restated is None
        or restated.event is None
        or any(d.free_symbols - {distribution.symbol} for d in restated.event.differences)
    ):
        raise WorkingsError("shade= takes an event about the plotted variable, such as X.between(1, 2).")
    return restated.event


def _compute_stem_heights(distribution: DeclaredVariable) -> dict[sp.Expr, float]:
    if not isinstance(distribution, Counting) or (distribution.size or math.inf) <= MAX_PLOT_STEM_COUNT:
        return {x: float(p) for x, p in get_masses(distribution).items()}
    minimum, (lower, upper) = distribution.support[0], _find_plot_range(distribution)
    validate_coordinates([0, upper + 1])
    first, last = (int((end - minimum) / distribution.step) for end in (lower, upper))
    values = [
        minimum + k * distribution.step
        for k in range(first, last + 1, math.ceil((last - first + 1) / MAX_PLOT_STEM_COUNT))
    ]
    if not distribution.family:
        return {x: float(distribution.mass(x)) for x in values}
    return dict(
        zip(values, _evaluate_floats(distribution.mass(distribution.symbol), distribution.symbol, values), strict=True)
    )


def _find_plot_range(distribution: DeclaredVariable) -> tuple[float, float]:
    """Return an interval of the support that contains nearly all the probability."""
    minimum, maximum = map(float, distribution.support)
    if isinstance(distribution, Density) and math.isfinite(maximum - minimum):
        return minimum, maximum
    try:
        center, sd = (float(solve_mean(distribution).value), float(solve_standard_deviation(distribution).value))
    except WorkingsError:
        center, sd = min(max(0, minimum), maximum), 1.5
    radius = (4 if isinstance(distribution, Density) else 5) * sd
    return max(minimum, center - radius), min(maximum, center + radius)


def _draw_density(distribution: Density, shade: Event | None) -> tuple[FigureMark, ...]:
    start, end = _find_plot_range(distribution)
    validate_coordinates([start, end])
    margin = (end - start) / 10

    def sample_curve(body: sp.Expr, lower: sp.Expr, upper: sp.Expr) -> list[tuple[float, float]]:
        low, high = max(float(lower), start), min(float(upper), end)
        if low >= high:
            return []
        count = (
            math.ceil(_CURVE_POINT_COUNT * (high - low) / (end - start)) + 1
            if body.diff(distribution.symbol, 2) != 0
            else 1
        )
        xs = [low + (high - low) * k / count for k in range(count + 1)]
        points = zip(
            xs, _evaluate_floats(body, distribution.symbol, [sp.Rational(f"{x:.15g}") for x in xs]), strict=True
        )
        return [point for point in points if math.isfinite(point[1])]

    outline = [(start - margin, 0.0)] * distribution.support[0].is_finite
    for body, lower, upper in distribution.spans:
        axis_points = [
            [(float(x), 0.0)] * (x.is_finite and sum(x in span[1:] for span in distribution.spans) == 1)
            for x in (lower, upper)
        ]
        outline += [*axis_points[0], *sample_curve(body, lower, upper), *axis_points[1]]
    outline += [(end + margin, 0.0)] * distribution.support[1].is_finite
    shaded_regions = (
        [] if shade is None else decompose_regions([distribution.symbol], [distribution.get_pieces()], shade)
    )
    shaded = (sample_curve(region.density, *region.limits[0][1:]) for region in shaded_regions)
    return (*(ShadedArea(tuple(points), highlighted=True) for points in shaded if points), Curve(tuple(outline)))


def _evaluate_floats(formula: sp.Expr, x: sp.Symbol, values: list[sp.Expr]) -> list[float]:
    """Evaluate `formula` at each of `values` in Arb, since an exact value may have a million digits."""
    with sp.evaluate(False):
        unevaluated = [formula.xreplace({x: value}) for value in values]
    with PRECISION_LOCK, ctx.workprec(_PRECISION_BITS):
        return [float(sympy_to_ball(value)) for value in unevaluated]
