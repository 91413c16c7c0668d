"""The interface through which derivations simplify formulas and verify each step that they print."""

from collections.abc import Iterable
from itertools import pairwise

import sympy as sp

from workings.algebra.budget import limit_operations
from workings.algebra.normal.atoms import ExpectationAtom, find_variables
from workings.algebra.normal.forms import Atom, NormalForm
from workings.algebra.normal.sympy_conversion import form_to_sympy
from workings.algebra.prover.facts import FactSet
from workings.algebra.prover.independence import DependenceStructure
from workings.algebra.semantics.definition_statements import add_definition, find_defined_name
from workings.algebra.semantics.symbol_table import Declarations, SymbolTable
from workings.algebra.semantics.translator import Translator
from workings.algebra.to_ast import atom_to_ast, form_to_ast
from workings.errors import WorkingsError
from workings.limits import MAX_ALGEBRA_OPERATION_COUNT
from workings.syntax import Add, Chain, Name, Neg, Node, QualifiedStatement, StatementList, sympy_to_ast

# The operation limit of a derivation's step, as a multiple of the limit of a step that the checker verifies.
DERIVATION_BUDGET_FACTOR = 50


class NotProvedError(WorkingsError):
    """The algebra could not prove a step."""


class Algebra:
    """Simplifies and compares `formulas` under the definitions and facts in `given`.

    A fact is solved for one of `unknowns` if it contains one, and otherwise for a name with a hat.
    """

    def __init__(
        self,
        *formulas: Node,
        given: Iterable[Node] = (),
        iid: Iterable[Name] = (),
        independent: Iterable[Name] = (),
        unknowns: Iterable[Name] = (),
        **kinds: Iterable[Name],
    ) -> None:
        given = list(given)
        iid, independent = list(iid), list(independent)
        declared = Declarations(**{kind: list(names) for kind, names in kinds.items()})  # type: ignore[arg-type]
        declared.random += iid + independent
        self.symbol_table = SymbolTable([*given, *formulas], declared)
        self.translator = Translator(self.symbol_table)
        self.facts = FactSet(dependence=DependenceStructure().with_iid(iid).with_relation(independent, "independent"))
        self.unknowns = [self.translator.make_variable(name) for name in unknowns]
        self.atoms: dict[sp.Symbol, Node] = {}
        self._symbols: dict[Atom, sp.Symbol] = {}
        with limit_operations(DERIVATION_BUDGET_FACTOR * MAX_ALGEBRA_OPERATION_COUNT):
            for statement in given:
                for left, right in _extract_equations(self.symbol_table.resolve_names(statement)):
                    self._assume_equation(left, right)

    def _assume_equation(self, left: Node, right: Node) -> None:
        name = find_defined_name(left, right)
        if name and name.accent != "bar" and not self._is_defined(name):
            if isinstance(left, Name) and (self.facts.rules or self.facts.unsolved):
                self.facts = self.facts.with_equation(
                    self.translator.translate_node(left - right), [self.translator.make_variable(name)]
                )
            add_definition(self.translator, left, right)
            return
        difference = self.translator.translate_node(left - right)
        estimates = [
            variable
            for variable in find_variables(difference)
            if variable.name.accent == "hat" or variable.name.letter == "b"
        ]
        self.facts = self.facts.with_equation(
            difference,
            self.unknowns
            or [variable for variable in estimates if variable in _find_atoms_outside_moments(difference)],
        )

    def _is_defined(self, name: Name) -> bool:
        definitions = self.translator.definitions
        return name in definitions.functions or definitions.get_value(self.translator.make_variable(name)) is not None

    def compute_normal_form(self, node: Node) -> NormalForm:
        with limit_operations(DERIVATION_BUDGET_FACTOR * MAX_ALGEBRA_OPERATION_COUNT):
            return self.facts.reduce_form(self.translator.translate_node(self.symbol_table.resolve_names(node)))

    def is_provably_equal(self, left: Node, right: Node) -> bool:
        """Return whether `left` = `right` can be proved."""
        with limit_operations(DERIVATION_BUDGET_FACTOR * MAX_ALGEBRA_OPERATION_COUNT):
            return self.facts.proves_zero(
                self.translator.translate_node(self.symbol_table.resolve_names(Add((left, Neg(right)))))
            )

    def verify_statement(self, statement: Node) -> None:
        for step_number, (left, right) in enumerate(_extract_equations(statement), 1):
            if not self.is_provably_equal(left, right):
                raise NotProvedError(
                    f"Step {step_number} of a working could not be verified, so the working is withheld."
                )

    def expand_formula(self, node: Node) -> Node:
        """Return the normal form of `node` as a syntax tree."""
        return form_to_ast(self.compute_normal_form(node))

    def formula_to_sympy(self, node: Node) -> sp.Expr:
        """Return the normal form of the scalar `node` in SymPy. `atoms` maps each symbol that is not a plain name."""
        return form_to_sympy(self.compute_normal_form(node), self._get_symbol)

    def _get_symbol(self, atom: Atom) -> sp.Symbol:
        if atom not in self._symbols:
            node = atom_to_ast(atom)
            is_plain_name = isinstance(node, Name) and all(index.number is not None for index in atom.parts)
            symbol = node.symbol if isinstance(node, Name) else sp.Symbol(f"atom{len(self._symbols):04}")
            self._symbols[atom] = symbol
            self.atoms |= {} if is_plain_name else {symbol: node}
        return self._symbols[atom]

    def sympy_to_formula(self, value: sp.Expr) -> Node:
        """Convert `value`, an expression in the symbols of `formula_to_sympy`, to a syntax tree."""
        return sympy_to_ast(value).substitute_nodes(
            {Name.from_symbol(symbol): node for symbol, node in self.atoms.items()}
        )


def verify(statement: Node, given: Iterable[Node] = (), **kinds: Iterable[Name]) -> None:
    """Raise NotProvedError unless every equality in `statement` follows from `given`."""
    Algebra(statement, given=given, **kinds).verify_statement(statement)


def _find_atoms_outside_moments(form: NormalForm) -> set[Atom]:
    return {inner for atom in form.atoms if not isinstance(atom, ExpectationAtom) for inner in atom.nested_atoms}


def _extract_equations(statement: Node) -> list[tuple[Node, Node]]:
    match statement:
        case StatementList(items):
            return [equation for item in items for equation in _extract_equations(item)]
        case QualifiedStatement(inner):
            return _extract_equations(inner)
        case Chain(_, links):
            pairs = zip(pairwise(statement.sides), links, strict=True)
            return [pair for pair, link in pairs if link.relation in ("=", ":=", "≡", "≝")]
    return []
