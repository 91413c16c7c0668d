"""The continuity correction, which replaces each lattice value by the interval of one step around it."""

import itertools

import sympy as sp

from workings.errors import WorkingsError
from workings.probability.calculus.regions import find_crossings
from workings.probability.model.symbols import RandomSymbol
from workings.probability.model.variables import Comparison, Event, RandomVariable, join_events, substitute_event
from workings.probability.solver.lattices import Lattice


def correct_comparison(
    comparison: Comparison, symbol: RandomSymbol, lattice: Lattice | None, normal: RandomVariable
) -> Event:
    """The event that `normal` is within half a step of a lattice value of `symbol` at which `comparison` holds."""
    if lattice is None or not lattice.offset.is_number or comparison.difference.free_symbols - {symbol}:
        raise WorkingsError(
            "A continuity correction needs a count, or another variable with evenly spaced numeric values, compared "
            "with numbers: S >= 60 or S.between(4, 9). Otherwise leave out correction=True."
        )
    offset, step = lattice
    positions = [(root - offset) / step for root in find_crossings([comparison.difference], symbol)]
    starts = sorted({index for position in positions for index in (sp.ceiling(position), sp.floor(position) + 1)})

    def holds_at(index: sp.Expr) -> bool:
        return substitute_event(comparison, {symbol: RandomVariable(offset + step * index)}).make_predicate()({})

    def make_bound(relation: str, index: sp.Expr) -> list[Event]:
        boundary = RandomVariable(offset + step * (index - sp.S.Half), decimals=True)
        return [Comparison(normal, relation, boundary)] if index.is_finite else []

    runs = zip([-sp.oo, *starts], [*starts, sp.oo], [starts[0] - 1 if starts else sp.S.Zero, *starts], strict=True)
    above, below = "><" if comparison.relation in "<>≠" else "≥≤"
    intervals = []
    for is_inside, group in itertools.groupby(runs, lambda run: holds_at(run[2])):
        if is_inside:
            firsts, stops, _ = zip(*group, strict=True)
            bounds = make_bound(above, firsts[0]) + make_bound(below, stops[-1])
            intervals.append(join_events("and", bounds) if bounds else Comparison(normal, "=", normal))
    return join_events("or", intervals) if intervals else Comparison(normal, "≠", normal)
