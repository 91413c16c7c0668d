"""The evenly spaced values that a discrete variable can take."""

from functools import reduce
from typing import NamedTuple

import sympy as sp

from workings.probability.families.counts import Counting
from workings.probability.families.sums import SampleSum
from workings.probability.model.symbols import RandomSymbol, find_sources, group_independent, split_linear_terms
from workings.probability.model.variables import RandomVariable
from workings.probability.solver.distributions import derive_distribution
from workings.probability.solver.enumeration import count_outcomes, get_masses


class Lattice(NamedTuple):
    """The values offset + k·step for integers k. The `step` of a constant is 0."""

    offset: sp.Expr
    step: sp.Expr


def find_lattice(expr: sp.Expr) -> Lattice | None:
    """The coarsest lattice that holds every value of `expr`, or None if it has none with a numeric step."""
    constant, terms = split_linear_terms(expr)
    scaled_terms = [coefficient * term for term, coefficient in terms.items()]
    lattices = [Lattice(constant, sp.S.Zero)]
    for group in group_independent(terms):
        if (lattice := _find_summand_lattice(sp.Add(*(scaled_terms[index] for index in group)))) is None:
            return None
        lattices.append(lattice)
    return _make_lattice(sp.Add(*(lattice.offset for lattice in lattices)), [lattice.step for lattice in lattices])


def _find_summand_lattice(summand: sp.Expr) -> Lattice | None:
    (term, scale), *other_terms = split_linear_terms(summand)[1].items()
    source = term.source if isinstance(term, RandomSymbol) and not other_terms else None
    if isinstance(source, SampleSum):
        lattice = find_lattice(source.term.expr)
        return lattice and _make_lattice(scale * source.n * lattice.offset, [scale * lattice.step])
    if isinstance(source, Counting):
        return _make_lattice(sp.S.Zero, [scale])
    if not count_outcomes(find_sources(summand)):
        return None
    first, *others = get_masses(derive_distribution(RandomVariable(summand)).distribution)
    return _make_lattice(first, [value - first for value in others])


def _make_lattice(offset: sp.Expr, gaps: list[sp.Expr]) -> Lattice | None:
    """The lattice through `offset` whose step is the greatest common divisor of `gaps`, if they have one."""
    unit = next((abs(gap) for gap in gaps if gap != 0), sp.S.One)
    ratios = [sp.cancel(gap / unit) for gap in gaps]
    if not unit.is_number or not all(ratio.is_Rational for ratio in ratios):
        return None
    step = unit * reduce(sp.gcd, ratios, sp.S.Zero)
    return Lattice(offset % step if step != 0 and (offset / step).is_Rational else offset, step)
