"""The state of a translation, which the rules for the individual operators share."""

from abc import ABC, abstractmethod

from workings.algebra.normal.atoms import VariableAtom, VariableKind
from workings.algebra.normal.forms import NormalForm
from workings.algebra.normal.matrices import require_scalar
from workings.algebra.semantics.definitions import DefinitionTable
from workings.algebra.semantics.indices import parse_subscripts
from workings.algebra.semantics.symbol_table import SymbolTable
from workings.syntax import Name, Node


class TranslationContext(ABC):
    def __init__(self, symbol_table: SymbolTable) -> None:
        self.symbol_table = symbol_table
        self.definitions = DefinitionTable()
        # Temporary bindings: a summation index, or an estimate that is substituted for its unknown.
        self.bound: dict[Name, NormalForm] = {}

    @abstractmethod
    def translate_node(self, node: Node) -> NormalForm:
        """Return the normal form of `node` under the current definitions and bindings."""

    def translate_scalar(self, node: Node) -> NormalForm:
        return require_scalar(self.translate_node(node))

    def translate_with_bindings(self, names: dict[Name, NormalForm], node: Node) -> NormalForm:
        outer, self.bound = self.bound, self.bound | names
        try:
            return self.translate_node(node)
        finally:
            self.bound = outer

    def make_variable(self, name: Name) -> VariableAtom:
        indices = [self.translate_node(index) for index in parse_subscripts(name, self.symbol_table.indices) if index]
        return VariableAtom(self.symbol_table.get_pattern(name), self.symbol_table.get_kind(name), *indices)

    def make_dummy_variable(self, name: Name) -> VariableAtom:
        """Return a variable of integration or summation for `name`, without assumptions."""
        variable = self.make_variable(name)
        return VariableAtom(variable.name, VariableKind(), *variable.parts)
