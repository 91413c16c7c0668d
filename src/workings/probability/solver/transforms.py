"""The density of a function of continuous variables: by the CDF method, as a marginal, or as a conditional."""

import itertools
from collections.abc import Iterable, Iterator
from functools import cmp_to_key

import sympy as sp

from workings.errors import LimitError, WorkingsError
from workings.limits import MAX_INTEGRAL_DIMENSION_COUNT
from workings.probability.calculus.integrals import integrate_definite, limits_to_conditions
from workings.probability.calculus.regions import Region, decompose_regions
from workings.probability.calculus.simplification import simplify_value
from workings.probability.families.density import Density, DensitySpan, make_interval_constraints
from workings.probability.families.formulas import Continuous
from workings.probability.families.tables import Discrete
from workings.probability.model.conditions import compare_values, extend_conditions, find_sign
from workings.probability.model.names import DERIVED_LETTERS, NameRequest
from workings.probability.model.pointwise import NONSMOOTH_FUNCTIONS
from workings.probability.model.symbols import RandomSymbol, find_sources, is_random
from workings.probability.model.variables import Event, RandomVariable
from workings.probability.solver.direct_methods import integrate_regions, sum_integrals
from workings.probability.solver.records import (
    ByCdf,
    ByConditionalDensity,
    ByExtremum,
    ByMarginalization,
    DistributionResult,
    QueryResult,
)


def derive_by_cdf(subject: RandomVariable, condition_result: QueryResult | None = None) -> DistributionResult:
    """Differentiate P(subject ≤ y), given the event whose probability is `condition_result`."""
    given, total = (condition_result.query.event, condition_result.value) if condition_result else (None, 1)
    sources = find_sources(subject.form, *([] if given is None else given.differences))
    symbols = [symbol for source in sources for symbol in source.symbols]
    if len(symbols) >= MAX_INTEGRAL_DIMENSION_COUNT + 1:
        raise LimitError(f"The CDF method can integrate over at most {MAX_INTEGRAL_DIMENSION_COUNT} variables.")
    densities = [source.get_pieces() for source in sources]
    if subject.expr.has(*NONSMOOTH_FUNCTIONS) and not all(
        is_random(r.function) for r in decompose_regions(symbols, densities, given, subject.expr)
    ):
        raise WorkingsError(
            "This expression has one value with positive probability, so it has no density. Ask P about it."
        )
    y = RandomSymbol.create_symbol(NameRequest(letters=DERIVED_LETTERS))
    event = RandomVariable(subject.expr) <= RandomVariable(y)
    subregions = decompose_regions([y, *symbols], densities, event if given is None else event & given)
    derived_ranges, spans = [], []
    for lower, upper, inner in _group_by_outermost(subregions):
        with extend_conditions(limits_to_conditions(((y, lower, upper),))):
            below, slope = _compute_cdf_and_density(sources[0] if len(symbols) == 1 else None, symbols, inner, y)
            if (slope := simplify_value(slope / total)) != 0:
                derived_ranges.append((lower, upper, inner, simplify_value(below / total)))
                spans.append((slope, lower, upper))
    distribution = _make_continuous(spans, y, [(below, lower, upper) for lower, upper, _, below in derived_ranges])
    return DistributionResult(
        subject, distribution, ByCdf(y, derived_ranges, [slope for slope, *_ in spans], condition_result), given
    )


def _compute_cdf_and_density(
    distribution: object, symbols: list[RandomSymbol], subregions: list[Region], y: RandomSymbol
) -> tuple[sp.Expr, sp.Expr]:
    """Return the integral over `subregions`, and its derivative with respect to `y`."""
    if not isinstance(distribution, Density):
        area = sum_integrals(integrate_regions(symbols, subregions))
        return area, area.diff(y)
    area = slope = sp.S.Zero
    for (limit,), _, density in subregions:
        x, lower, upper = limit
        closed_form = distribution.compute_area(lower, upper) if distribution.family else None
        area += integrate_definite(density, limit).value if closed_form is None else closed_form
        slope += sum(
            side * density.xreplace({x: end}) * end.diff(y) for side, end in ((1, upper), (-1, lower)) if end.has(y)
        )
    return area, slope


def _group_by_outermost(subregions: list[Region]) -> Iterator[tuple[sp.Expr, sp.Expr, list[Region]]]:
    """Yield each range of the outermost variable, with the regions of the other variables over it."""
    for (_, lower, upper), group in itertools.groupby(subregions, lambda region: region.limits[0]):
        yield lower, upper, [region._replace(limits=region.limits[1:]) for region in group]


def _make_continuous(spans: list[DensitySpan], letter: sp.Expr, cumulative: Iterable[DensitySpan] = ()) -> Continuous:
    merged_spans: list[DensitySpan] = []
    for body, lower, upper in spans:
        continues = (
            merged_spans
            and merged_spans[-1][0] == body
            and merged_spans[-1][2] == lower
            and body.xreplace({letter: lower}).is_finite
        )
        merged_spans.append((body, merged_spans.pop()[1] if continues else lower, upper))
    distribution = Continuous.from_spans(merged_spans, letter)
    distribution.cdf_spans = tuple(
        (below.xreplace({letter: distribution.symbol}), lower, upper) for below, lower, upper in cumulative
    )
    return distribution


def derive_marginal(subject: RandomVariable) -> DistributionResult:
    x = subject.expr
    (source,) = find_sources(x)
    others = [symbol for symbol in source.symbols if symbol != x]
    derived_ranges = []
    for lower, upper, inner in _group_by_outermost(decompose_regions([x, *others], [source.get_pieces()], None)):
        with extend_conditions(limits_to_conditions(((x, lower, upper),))):
            method = integrate_regions(others, inner)
            derived_ranges.append(((sum_integrals(method), lower, upper), method))
    return DistributionResult(
        subject, _make_continuous([span for span, _ in derived_ranges], x), ByMarginalization(derived_ranges)
    )


def derive_conditional_density(fixed: RandomSymbol, value: sp.Expr, given: Event) -> DistributionResult:
    """The density of the other variable of a joint density, given that `fixed` equals `value`."""
    if len(fixed.source.symbols) != 2:
        raise WorkingsError("A condition such as X == 2 on a joint density is supported for two variables only.")
    (y,) = (symbol for symbol in fixed.source.symbols if symbol != fixed)
    outer = derive_marginal(RandomVariable(fixed))
    assert isinstance(outer.distribution, Density)
    height = evaluate_density(outer.distribution, value, default_sign=1)
    if find_sign(height) == 0:
        raise WorkingsError("The condition has probability 0, and density 0 too. Choose a value inside the support.")
    at = {fixed: value}
    pieces = [
        (body.xreplace(at), tuple(side.xreplace(at) for side in sides)) for body, sides in fixed.source.get_pieces()
    ]
    closed = [(body, tuple(side for side in sides if side != 0)) for body, sides in pieces]
    subregions = decompose_regions([y], [closed], None)
    distribution = _make_continuous(
        [(simplify_value(region.density / height), *region.limits[0][1:]) for region in subregions], y
    )
    return DistributionResult(
        RandomVariable(y),
        distribution,
        ByConditionalDensity(outer, value, height, [region.density for region in subregions]),
        given,
    )


def evaluate_density(distribution: Density, x: sp.Expr, default_sign: int = 0) -> sp.Expr:
    """Evaluate the density at `x`. If `default_sign` is 1, assume that a symbolic `x` lies in a one-span support."""
    default_sign *= len(distribution.spans) == 1
    for body, lower, upper in distribution.spans:
        if compare_values(x, lower, default_sign) >= 0 and compare_values(upper, x, default_sign) >= 0:
            height = body.xreplace({distribution.symbol: x})
            if height.has(sp.zoo, sp.nan, sp.oo):
                raise WorkingsError(f"The density has no finite value at {x}. Choose a point inside the support.")
            return simplify_value(height)
    return sp.S.Zero


def compute_cdf_spans(distribution: Density) -> list[DensitySpan]:
    """Return the CDF on each span of the support."""
    if distribution.cdf_spans:
        return list(distribution.cdf_spans)
    x, spans, accumulated = distribution.symbol, [], sp.S.Zero
    t = RandomSymbol.create_symbol(NameRequest())
    for body, lower, upper in distribution.spans:
        with extend_conditions(limits_to_conditions(((x, lower, upper),))):
            below = distribution.below(x) if distribution.family else None
            if below is None:
                below = simplify_value(accumulated + integrate_definite(body.xreplace({x: t}), (t, lower, x)).value)
                accumulated += (
                    0 if upper == distribution.support[1] else integrate_definite(body, (x, lower, upper)).value
                )
        spans.append((below, lower, upper))
    return spans


def derive_extremum_distribution(
    subject: RandomVariable, components: list[DistributionResult]
) -> DistributionResult | None:
    """Use that a maximum of independent variables is below y if all are, and a minimum is above y if all are."""
    is_maximum = isinstance(subject.expr, sp.Max)
    if all(component.distribution.size for component in components):
        return DistributionResult(
            subject,
            _tabulate_extremum([component.distribution.get_outcomes() for component in components], is_maximum),
            ByExtremum(components, []),
        )
    distributions = [component.distribution for component in components if isinstance(component.distribution, Density)]
    if len(distributions) < len(components):
        return None
    y = RandomSymbol.create_symbol(NameRequest())
    sides = []
    for distribution in distributions:
        steps = extend_cdf(distribution, y)
        sides.append(
            [
                (below if is_maximum else 1 - below, make_interval_constraints(y, lower, upper))
                for below, lower, upper in steps
            ]
        )
    below = [
        (simplify_value(region.density if is_maximum else 1 - region.density), *region.limits[0][1:])
        for region in decompose_regions([y], sides, None)
    ]
    rising = [span for span in below if span[0].has(y)]
    distribution = _make_continuous(
        [(simplify_value(formula.diff(y)), lower, upper) for formula, lower, upper in rising], y, rising
    )
    return DistributionResult(subject, distribution, ByExtremum(components, list(distribution.cdf_spans)))


def extend_cdf(distribution: Density, y: RandomSymbol) -> list[DensitySpan]:
    """Return the CDF in `y` on the real line, including the intervals on which it is constant."""
    spans, level, start = [], sp.S.Zero, -sp.oo
    for below, lower, upper in compute_cdf_spans(distribution):
        spans += [(level, start, lower)] * (start != lower) + [(below.xreplace({distribution.symbol: y}), lower, upper)]
        level, start = (
            sp.S.One if upper == distribution.support[1] else below.xreplace({distribution.symbol: upper}),
            upper,
        )
    return spans + [(level, start, sp.oo)] * (start != sp.oo)


def _tabulate_extremum(tables: list[dict[tuple[sp.Expr, ...], sp.Expr]], is_maximum: bool) -> Discrete:
    values = sorted(
        {key for table in tables for key in table},
        key=lambda key: cmp_to_key(compare_values)(key[0]),
        reverse=not is_maximum,
    )
    running = [itertools.accumulate([table.get(value, sp.S.Zero) for value in values]) for table in tables]
    joint_cdf = [sp.S.Zero, *(sp.Mul(*cdf_values) for cdf_values in zip(*running, strict=True))]
    masses = (simplify_value(current - previous) for previous, current in itertools.pairwise(joint_cdf))
    return Discrete.from_rows((value, p) for (value,), p in zip(values, masses, strict=True) if p != 0)
