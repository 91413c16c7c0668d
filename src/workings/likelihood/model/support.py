"""Inference of the support, by a numerical test of whether a formula sums or integrates to 1. It is no proof."""

import itertools
import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import sympy as sp
from flint import arb

from workings.errors import WorkingsError
from workings.likelihood.model.density import DensityModel
from workings.likelihood.model.ranges import find_bounds, find_finite_sets, make_interval_conditions, make_membership
from workings.likelihood.model.trial_points import ColumnEvaluator, Point, generate_points

TRIAL_POINT_COUNT = 3
MAX_SUPPORT_TERM_COUNT = 150
MAX_JOINT_OUTCOME_COUNT = 256
# The relative error of a total. A heavy-tailed series reaches it, and the quadrature of an absolute value 10 times it.
TOTAL_TOLERANCE = 0.004


class DensitySupport(NamedTuple):
    """`total` is the sum or integral of the formula if that is constant in the parameters, and None if unknown.

    A joint mass function totals 1 over the regressors too, and `joint_conditions` give their values.
    """

    conditions: list[sp.Basic]
    total: float | None
    is_inferred: bool = False
    joint_conditions: tuple[sp.Basic, ...] = ()

    @property
    def is_discrete(self) -> bool:
        return any(isinstance(condition, sp.Contains) for condition in self.conditions)


def infer_support(density: DensityModel, conditions: list[sp.Basic]) -> DensitySupport:
    """The support, restricted to integers if the formula totals 1 only over those.

    If none was given, it is the first standard support over which the formula totals 1, if there is one.
    """
    x, stated_support = density.variable, density.support or _find_case_support(density)
    tolerance = TOTAL_TOLERANCE * (10 if density.value.has(sp.Abs) else 1)

    def are_all_near(value: float, totals: list[float]) -> bool:
        return bool(totals) and all(abs(total - value) < tolerance * value for total in totals)

    if not stated_support:
        for standard_support in _list_standard_supports(x):
            if are_all_near(1, _compute_totals(density, standard_support, conditions)):
                return DensitySupport(standard_support, 1, is_inferred=True)
        return _find_joint_support(density, conditions) or DensitySupport([], None)
    interpretations = (
        [stated_support]
        if DensitySupport(stated_support, None).is_discrete
        else [stated_support, [make_membership(x, sp.Integers), *stated_support]]
    )
    interpretation_totals = []
    for interpretation in interpretations:
        interpretation_totals.append(totals := _compute_totals(density, interpretation, conditions))
        if are_all_near(1, totals):
            return DensitySupport(interpretation, 1)
    if joint_support := _find_joint_support(density, conditions):
        return joint_support
    for interpretation, totals in zip(interpretations, interpretation_totals, strict=True):
        if len(totals) > 1 and are_all_near(totals[0], totals):
            return DensitySupport(interpretation, totals[0])
    if not interpretation_totals[0] or any(
        are_all_near(1, [total]) or math.isnan(total) for total in itertools.chain(*interpretation_totals)
    ):
        return DensitySupport(stated_support, None)
    raise WorkingsError(
        "The formula is no density or mass function: its total over the support is not 1, and changes with the "
        "parameters. Check the support, and put in the normalising constant."
    )


def _find_case_support(density: DensityModel) -> list[sp.Basic]:
    """The finite support of a formula in which every case lists its values."""
    case_conditions = [condition for case in density.cases.values() for condition in case.conditions]
    sets = find_finite_sets(case_conditions)
    return [make_membership(density.variable, sp.Union(*sets))] if 0 < len(sets) == len(density.pieces) else []


def _list_standard_supports(x: sp.Symbol) -> list[list[sp.Basic]]:
    zero, one, integrality = sp.S.Zero, sp.S.One, make_membership(x, sp.Integers)
    ranges = [make_interval_conditions(lower, x, upper) for lower, upper in ((zero, sp.oo), (one, sp.oo), (zero, one))]
    return [
        [],
        *ranges,
        [integrality, *ranges[0]],
        [integrality, *ranges[1]],
        [make_membership(x, sp.FiniteSet(0, 1))],
        make_interval_conditions(-one, x, one),
    ]


def _find_joint_support(density: DensityModel, conditions: list[sp.Basic]) -> DensitySupport | None:
    """The support of a joint mass function of the observation and the regressors. Each is binary by default."""
    columns = [density.variable, *density.regressors]
    if not density.regressors or density.cases or (density.support and not find_finite_sets(density.support)):
        return None
    stated = [*density.support, *density.assumed]
    sets = [(find_finite_sets(c for c in stated if c.has(column)) or [sp.FiniteSet(0, 1)])[0] for column in columns]
    if math.prod(map(len, sets)) > MAX_JOINT_OUTCOME_COUNT:
        return None
    outcomes = list(itertools.product(*sets))
    trial_points = list(
        itertools.islice(generate_points([*density.constants, *density.unknowns], conditions), TRIAL_POINT_COUNT)
    )
    for point in trial_points:
        values = {c: [ColumnEvaluator(point)(row[index]) for row in outcomes] for index, c in enumerate(columns)}
        if (
            not abs(sum(ColumnEvaluator({**point, **values}).evaluate_column(density.value, len(outcomes))) - 1)
            < TOTAL_TOLERANCE
        ):
            return None
    own, *others = map(make_membership, columns, sets, strict=True)
    return DensitySupport([own], 1, not density.support, tuple(others)) if trial_points else None


def generate_trial_points(
    density: DensityModel, support: list[sp.Basic], conditions: list[sp.Basic]
) -> Iterator[Point]:
    integer_symbols = {*density.constants}
    if DensitySupport(support, None).is_discrete:
        integer_symbols.update(*(bound.value.free_symbols for bound in find_bounds(density.variable, support)))
    return generate_points([*density.constants, *density.regressors, *density.unknowns], conditions, integer_symbols)


def make_trial_point(density: DensityModel, support: DensitySupport, conditions: list[sp.Basic]) -> Point | None:
    """Values of every symbol but the observation that satisfy `conditions`."""
    return next(generate_trial_points(density, support.conditions, [*conditions, *support.joint_conditions]), None)


def make_grid(density: DensityModel, support: list[sp.Basic], point: Point) -> list[tuple[arb, float]]:
    """Nodes and weights that sum or integrate over the support at `point`."""
    evaluator, is_discrete = ColumnEvaluator(point), DensitySupport(support, None).is_discrete
    if sets := find_finite_sets(support):
        return [(evaluator(value), 1.0) for value in sets[0]]
    support_bounds = list(find_bounds(density.variable, support))
    lower = max(
        (_round_lower_bound(evaluator(e.value), e.is_strict, is_discrete) for e in support_bounds if e.is_lower),
        default=-math.inf,
    )
    upper = min(
        (-_round_lower_bound(evaluator(-e.value), e.is_strict, is_discrete) for e in support_bounds if not e.is_lower),
        default=math.inf,
    )
    return _make_integer_grid(lower, upper) if is_discrete else _make_quadrature_grid(lower, upper)


def evaluate_density(density: DensityModel, point: Point, nodes: list[arb]) -> list[arb]:
    """The formula at each of the `nodes` of the observation."""
    x = density.variable
    cases = {case: [arb(density.is_in_case(case, {x: _to_rational(node)})) for node in nodes] for case in density.cases}
    return ColumnEvaluator({**point, **cases, x: nodes}).evaluate_column(density.value, len(nodes))


def _to_rational(node: arb) -> sp.Rational:
    return sp.Rational(f"{float(node):.14g}")


def is_density_at(density: DensityModel, support: DensitySupport, point: Point) -> bool:
    """Whether at `point` the formula is nowhere negative on the grid, and has roughly its usual total."""
    grid = make_grid(density, support.conditions, point)
    if support.joint_conditions or not grid:
        return False
    if not evaluate_density(density, point, [grid[len(grid) // 2][0]])[0] >= 0:
        return False
    values = evaluate_density(density, point, [node for node, _ in grid])
    total = sum(weight * value for (_, weight), value in zip(grid, values, strict=True))
    return not any(value < 0 for value in values) and abs(total / (support.total or 1) - 1) < 0.3


def _compute_totals(density: DensityModel, support: list[sp.Basic], conditions: list[sp.Basic]) -> list[float]:
    """The sum or integral of the formula at `TRIAL_POINT_COUNT` values of its other symbols."""
    bound_count = len(list(find_bounds(density.variable, support)))
    if bound_count + sum(isinstance(c, sp.Contains) for c in support) < len(support):
        return []
    if density.cases and not DensitySupport(support, None).is_discrete:
        return []
    totals = []
    for point in itertools.islice(generate_trial_points(density, support, conditions), TRIAL_POINT_COUNT):
        grid = make_grid(density, support, point)
        values = evaluate_density(density, point, [node for node, _ in grid])
        total = sum(weight * value for (_, weight), value in zip(grid, values, strict=True))
        totals.append(float(total) if arb(total).rel_accuracy_bits() > 12 else math.nan)
    return totals


def _round_lower_bound(value: arb, is_strict: bool, is_discrete: bool) -> float:
    """The minimum value that the lower bound `value` allows."""
    if not is_discrete:
        return float(value)
    return math.floor(float(value)) + 1 if is_strict else math.ceil(float(value))


def _make_integer_grid(lower: float, upper: float) -> list[tuple[arb, float]]:
    first = int(lower if math.isfinite(lower) else min(upper, MAX_SUPPORT_TERM_COUNT // 2) - MAX_SUPPORT_TERM_COUNT)
    return [(arb(k), 1.0) for k in range(first, int(min(upper, first + MAX_SUPPORT_TERM_COUNT)) + 1)]


def _make_quadrature_grid(lower: float, upper: float) -> list[tuple[arb, float]]:
    """Nodes and weights of the double exponential rule, which handles poles at the endpoints and heavy tails."""
    if math.isinf(lower) and math.isinf(upper):
        return [(arb((u - 1 / u) / 2), weight * (1 + u**-2) / 2) for u, weight in _make_half_line_grid(1 / 24, 2.4)]
    if math.isinf(lower) or math.isinf(upper):
        start, side = (lower, 1) if math.isfinite(lower) else (upper, -1)
        return [
            (start + arb(side * u), weight) for u, weight in _make_half_line_grid(1 / 12, 3.6) if start + u != start
        ]
    width = max(upper - lower, 0)
    return [
        (lower + arb(width * u / (1 + u)), width * weight / (1 + u) ** 2)
        for u, weight in _make_half_line_grid(1 / 12, 3.6)
    ]


@cache
def _make_half_line_grid(step: float, half_width: float) -> list[tuple[float, float]]:
    grid = (k * step for k in range(-int(half_width / step), int(half_width / step) + 1))
    return [(u := math.exp(1.5 * math.sinh(t)), u * 1.5 * math.cosh(t) * step) for t in grid]
