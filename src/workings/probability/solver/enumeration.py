"""Enumeration of the outcomes of discrete variables."""

import itertools
import math

import sympy as sp

from workings.errors import LimitError
from workings.limits import MAX_TABLE_OUTCOME_COUNT
from workings.probability.families.counts import Counting
from workings.probability.families.declared import DeclaredVariable
from workings.probability.model.pointwise import make_evaluator, sum_values
from workings.probability.model.symbols import RandomSource, SamplePoint, split_linear_terms
from workings.probability.model.variables import Comparison, Event
from workings.probability.solver.records import ByEnumeration

# Up to this many joint outcomes, enumeration is preferred to convolution, as for two dice.
MAX_DIRECTLY_ENUMERATED_OUTCOME_COUNT = 64

type OutcomeTable = dict[tuple[sp.Expr, ...], sp.Expr]


def count_outcomes(sources: list[RandomSource]) -> int | None:
    """Return the number of joint outcomes of `sources`, or None if it is infinite or symbolic."""
    sizes = [source.size for source in sources]
    return None if None in sizes else math.prod(filter(None, sizes))


def enumerate_outcomes(
    sources: list[RandomSource], event: Event | None, tables: list[OutcomeTable] | None = None
) -> ByEnumeration:
    """Enumerate the joint outcomes in which `event` occurs. `tables` overrides the outcomes of `sources`."""
    if (math.prod(map(len, tables)) if tables else count_outcomes(sources) or 0) > MAX_TABLE_OUTCOME_COUNT:
        raise LimitError(
            f"These variables have more than {MAX_TABLE_OUTCOME_COUNT:,} joint outcomes, too many to enumerate. "
            "Ask about their sum, or about fewer of them."
        )
    symbols = [symbol for source in sources for symbol in source.symbols]
    predicate = event.make_predicate() if event is not None else lambda point: True
    possible = [
        [row for row in table.items() if row[1] != 0] for table in tables or [s.get_outcomes() for s in sources]
    ]
    rows: list[tuple[SamplePoint, sp.Expr]] = []
    for choice in itertools.product(*possible):
        point = dict(zip(symbols, itertools.chain(*(values for values, _ in choice)), strict=True))
        if predicate(point):
            rows.append((point, choice[0][1] if len(choice) == 1 else math.prod(p for _, p in choice)))
    return ByEnumeration(symbols, rows)


def get_masses(distribution: DeclaredVariable) -> dict[sp.Expr, sp.Expr]:
    return {value: p for (value,), p in distribution.get_outcomes().items() if p != 0}


def average_function(function: sp.Expr, enumeration: ByEnumeration) -> sp.Expr:
    evaluate = make_evaluator(function)
    return sum_values(evaluate(point) * p for point, p in enumeration.rows)


def truncate_outcomes(sources: list[RandomSource], event: Event) -> list[OutcomeTable] | None:
    """Return the outcomes of each source that `event` allows, or None unless it bounds every infinite count."""
    upper_bounds: dict[RandomSource, sp.Expr] = {}
    for conjunct in event.flatten_operands("and"):
        if isinstance(conjunct, Comparison):
            sides = {"<": [1], "≤": [1], "=": [1, -1], ">": [-1], "≥": [-1], "≠": []}[conjunct.relation]
            for side in sides:
                upper_bounds |= _find_upper_bounds(side * conjunct.difference)
    tables = []
    for source in sources:
        if isinstance(source, Counting) and source.support[1] == sp.oo and source in upper_bounds:
            tables.append({(x,): source.mass(x) for x in source.list_values(source.support[0], upper_bounds[source])})
        elif source.size is None:
            return None
        else:
            tables.append(source.get_outcomes())
    return tables


def _find_upper_bounds(excess: sp.Expr) -> dict[RandomSource, sp.Expr]:
    """Return the largest value of each count at which `excess`, an increasing linear function, can be at most 0."""
    constant, terms = split_linear_terms(excess)
    if not all(term.is_Symbol and isinstance(term.source, Counting) and c.is_positive for term, c in terms.items()):
        return {}
    slack = -constant - sum(c * term.source.support[0] for term, c in terms.items())
    return {
        term.source: term.source.support[0] + sp.floor(slack / c) for term, c in terms.items() if (slack / c).is_number
    }
