"""Copies of variables and events with values in place of their symbolic parameters."""

from collections.abc import Iterable, Mapping
from copy import copy

import sympy as sp

from workings.errors import WorkingsError
from workings.probability.model.conditions import find_sign
from workings.probability.model.symbols import DerivedNameRequest, RandomSource, RandomSymbol, replace_symbols
from workings.probability.model.variables import RELATION_SIGNS, Comparison, Event, RandomVariable, substitute_forms


class ParameterSubstitution:
    """Redeclares `symbols`, which are in their order of declaration, with `values` for their parameters."""

    def __init__(self, symbols: Iterable[RandomSymbol], values: Mapping[sp.Symbol, sp.Expr]) -> None:
        self._replacements = dict(values)
        for symbol in symbols:
            if isinstance(symbol.definition, RandomVariable):
                self._copy_symbol(symbol, definition=self.apply_to_variable(symbol.definition))
            elif symbol not in self._replacements:
                source = copy(symbol.source)
                for member in source.symbols:
                    self._copy_symbol(member, source=source)
                source.substitute_parameters(self._replacements)

    def apply_to_value(self, value: sp.Expr) -> sp.Expr:
        return replace_symbols(value, self._replacements)

    def apply_to_variable(self, variable: RandomVariable) -> RandomVariable:
        for operand, relation, description in variable.violations:
            if (value := self.apply_to_value(operand)).is_number and find_sign(value) in RELATION_SIGNS[relation]:
                raise WorkingsError(f"The expression {description}. Choose other values.")
        return substitute_forms(variable, self._replacements)

    def apply_to_event(self, event: Event | None) -> Event | None:
        if event is None:
            return None
        return event.map_comparisons(
            lambda c: Comparison(self.apply_to_variable(c.left), c.relation, self.apply_to_variable(c.right))
        )

    def _copy_symbol(
        self, symbol: RandomSymbol, source: RandomSource | None = None, definition: RandomVariable | None = None
    ) -> None:
        name_request = symbol.name_request
        if isinstance(name_request, DerivedNameRequest):
            name_request = DerivedNameRequest(self.apply_to_value(name_request.original), name_request.accent)
        self._replacements[symbol] = RandomSymbol.create_symbol(name_request, source, definition)
