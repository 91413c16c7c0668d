"""The approximations that a course makes: Normal, with or without a continuity correction, and Poisson."""

from functools import lru_cache

import sympy as sp

from workings.probability import Binomial, E, Normal, Poisson, Var
from workings.probability.families.sums import SampleSum
from workings.probability.model.symbols import RandomSource, find_random_symbols, split_linear_terms
from workings.probability.solver.lattices import Lattice, find_lattice

KINDS = {
    "normal": "the Normal approximation",
    "corrected": "the Normal approximation, corrected for continuity",
    "poisson": "the Poisson approximation",
}


@lru_cache(maxsize=64)
def stand_in(variable: sp.Expr, kind: str) -> sp.Expr:
    """The variable that approximates this one. A Normal stands for itself."""
    source = find_random_symbols(variable)[0].source
    if kind == "poisson":
        return Poisson(E(variable).value).form if isinstance(source, Binomial) else variable
    if isinstance(source, Normal):
        return variable
    normal = Normal(E(variable).value, var=Var(variable).value)
    vars(normal)["lattice"] = _find_original_lattice(variable, source)
    return normal.form


def _find_original_lattice(variable: sp.Expr, source: RandomSource) -> Lattice | None:
    """The lattice of `variable`. The term of a sample has already been replaced by its Normal approximation."""
    if isinstance(source, SampleSum) and (lattice := getattr(source.term.form.source, "lattice", None)):
        return Lattice(source.n * lattice.offset, lattice.step)
    return find_lattice(variable) or (None if source.continuous else Lattice(sp.S.Zero, sp.S.One))


def corrected(event: sp.Basic) -> sp.Basic:
    """X ≤ k as X ≤ k + h/2, and X = k as k ± h/2, where X stands in for a variable on a lattice with step h."""
    if not isinstance(event, sp.Rel):
        return event.func(*map(corrected, event.args))
    constant, terms = split_linear_terms(event.lhs - event.rhs)
    if len(terms) != 1 or not all(getattr(getattr(term, "source", None), "lattice", None) for term in terms):
        return event
    ((count, scale),) = terms.items()
    edge = -constant / scale
    offset, step = count.source.lattice
    if not ((edge - offset) / step).is_Integer:
        return event
    event = event.func(count, edge) if scale > 0 else event.func(edge, count).reversed
    if isinstance(event, sp.Eq):
        return (count >= edge - step / 2) & (count <= edge + step / 2)
    return event.func(count, edge + (step if isinstance(event, sp.Le | sp.Gt) else -step) / 2)
