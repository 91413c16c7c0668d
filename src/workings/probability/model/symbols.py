"""The SymPy symbols that stand for random variables, and the sources of their randomness."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any, Protocol

import sympy as sp

from workings.probability.model.names import NameRequest

type SamplePoint = Mapping["RandomSymbol", sp.Expr]
# A formula for a density, and the expressions that are positive where it holds.
type DensityPiece = tuple[sp.Expr, tuple[sp.Expr, ...]]

_serials = itertools.count()


class RandomSource:
    """One or more variables that are declared together. Separate sources are independent."""

    symbols: tuple[RandomSymbol, ...]
    conditions: tuple[sp.Basic, ...] = ()
    decimals = False
    continuous = False
    # Whether `conditions` may admit parameter values at which the density or the mass is negative.
    has_unproved_sign = False

    @property
    def size(self) -> int | None:
        """The number of outcomes, or None if they cannot be enumerated."""
        return None

    def get_outcomes(self) -> dict[tuple[sp.Expr, ...], sp.Expr]:
        """The values of the symbols in each outcome, with its probability."""
        raise NotImplementedError

    def get_pieces(self) -> list[DensityPiece]:
        """Return the density of a continuous source."""
        raise NotImplementedError

    def get_parameter_symbols(self) -> set[sp.Symbol]:
        """Return the free symbols in the description of the distribution."""
        return set()

    def get_parent_sources(self) -> list[RandomSource]:
        """Return the sources in terms of which this one is defined."""
        return []

    def substitute_parameters(self, replacements: Mapping[sp.Expr, sp.Expr]) -> None:
        """Apply `replacements`, of parameters by values and of symbols by new symbols, to a fresh copy of a source."""
        self.symbols = tuple(replacements[symbol] for symbol in self.symbols)
        self.conditions = tuple(item for item in replace_symbols(self.conditions, replacements) if item.free_symbols)


def replace_symbols(structure: Any, replacements: Mapping[sp.Expr, sp.Expr]) -> Any:
    """Apply `replacements` to each expression in `structure`, a nest of lists and tuples."""
    if isinstance(structure, list | tuple):
        return getattr(structure, "_make", type(structure))(replace_symbols(item, replacements) for item in structure)
    return structure.xreplace(replacements)


class SymbolDefinition(Protocol):
    """The expression that a symbol names, as `RandomVariable` implements it."""

    @property
    def form(self) -> sp.Expr: ...

    @property
    def mentions(self) -> frozenset[sp.Symbol]: ...


class RandomSymbol(sp.Dummy):
    """The symbol of a variable of `source`, or the name of a `definition`. In a density it denotes the variable's
    value.

    Its SymPy name records the order of declaration, and sorts after any parameter. Each working chooses a display name.
    """

    source: RandomSource
    definition: SymbolDefinition | None
    name_request: NameRequest
    # The conditions on the parameters under which `definition` exists.
    conditions: tuple[sp.Basic, ...] = ()

    @classmethod
    def create_symbol(
        cls, name_request: NameRequest, source: RandomSource | None = None, definition: SymbolDefinition | None = None
    ) -> RandomSymbol:
        symbol = cls(f"zz{next(_serials):09}", real=True)
        symbol.name_request, symbol.source, symbol.definition = name_request, source, definition  # type: ignore[assignment]
        return symbol


class DerivedNameRequest(NameRequest):
    """A name derived from that of `original` by an `accent`: X̄ from X."""

    def __init__(self, original: RandomSymbol, accent: str) -> None:
        super().__init__()
        self.original, self.accent = original, accent


def sort_by_declaration(symbols: Iterable[RandomSymbol]) -> list[RandomSymbol]:
    return sorted(set(symbols), key=lambda symbol: symbol.name)


def find_random_symbols(*exprs: sp.Basic) -> list[RandomSymbol]:
    """The random symbols in the expressions, in their order of declaration."""
    return sort_by_declaration(
        symbol for expr in exprs for symbol in expr.free_symbols if isinstance(symbol, RandomSymbol)
    )


def is_random(expr: sp.Basic) -> bool:
    return any(isinstance(symbol, RandomSymbol) for symbol in expr.free_symbols)


def resolve_definitions(expr: sp.Expr) -> sp.Expr:
    """Expand the named expressions of `expr` until it contains only declared variables."""
    while forms := {s: s.definition.form for s in find_random_symbols(expr) if s.definition is not None}:
        expr = expr.xreplace(forms)
    return expr


def find_sources(*exprs: sp.Expr) -> list[RandomSource]:
    return list(dict.fromkeys(symbol.source for symbol in find_random_symbols(*map(resolve_definitions, exprs))))


def group_independent(exprs: Iterable[sp.Expr]) -> list[list[int]]:
    """Return the indices of `exprs`, grouped so that no two groups share a source."""
    groups: list[tuple[set[RandomSource], list[int]]] = []
    for index, expr in enumerate(exprs):
        sources, indices = set(find_sources(expr)), [index]
        for group in [group for group in groups if group[0] & sources]:
            groups.remove(group)
            sources, indices = sources | group[0], indices + group[1]
        groups.append((sources, sorted(indices)))
    return sorted(indices for _, indices in groups)


def are_independent(*exprs: sp.Expr) -> bool:
    """Whether no two of the expressions share a source."""
    sources = [source for expr in exprs for source in find_sources(expr)]
    return len(sources) == len(set(sources))


def split_linear_terms(expr: sp.Expr) -> tuple[sp.Expr, dict[sp.Expr, sp.Expr]]:
    """Split `expr` into a constant, and a map from its random terms to their coefficients."""
    if isinstance(expr, RandomSymbol):
        return sp.S.Zero, {expr: sp.S.One}
    constant, terms = sp.S.Zero, dict[sp.Expr, sp.Expr]()
    pending = [(sp.S.One, expr)]
    while pending:
        scale, node = pending.pop()
        if not is_random(node):
            constant += scale * node
        elif node.is_Add:
            pending += [(scale, term) for term in node.args]
        elif node.is_Mul and (fixed := [factor for factor in node.args if not is_random(factor)]):
            pending.append((scale * sp.Mul(*fixed), sp.Mul(*(factor for factor in node.args if factor not in fixed))))
        else:
            terms[node] = terms.get(node, 0) + scale
    ordered = sorted(terms, key=lambda term: (term.is_Symbol, [symbol.name for symbol in find_random_symbols(term)]))
    return constant, {term: terms[term] for term in ordered if terms[term] != 0}
