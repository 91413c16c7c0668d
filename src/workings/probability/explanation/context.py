"""The state of one working while it is generated: its names, its number format, and the statements made so far."""

from collections import Counter
from collections.abc import Callable, Iterable
from copy import copy
from typing import NamedTuple

import sympy as sp

from workings.probability.explanation.names import NameTable
from workings.probability.families.declared import DeclaredVariable
from workings.probability.families.sums import SampleSum
from workings.probability.model.conditions import use_conditions
from workings.probability.model.names import NameRequest
from workings.probability.model.symbols import (
    RandomSource,
    RandomSymbol,
    SamplePoint,
    find_random_symbols,
    find_sources,
    is_random,
    sort_by_declaration,
)
from workings.probability.model.variables import REVERSED_RELATIONS, Event, RandomVariable
from workings.probability.solver.records import Query
from workings.syntax import (
    Call,
    Chain,
    Indicator,
    LogicalOperation,
    Moment,
    Name,
    Node,
    Probability,
    RoundedNumber,
    concluded,
    get_factors,
    get_terms,
    make_relation,
    sympy_to_ast,
)

# A working omits a sum or a table with more terms than this.
MAX_WRITTEN_TERM_COUNT = 12
OPEN, CLOSED = (False, False), (True, True)


class SuppliedFact(NamedTuple):
    """`left` has the exact `value`, and was supplied as `right`. `query` is `left` as a solver query."""

    left: Node
    value: sp.Expr
    right: Node
    is_exact: bool
    query: Query | None


def collect_described_symbols(subjects: Iterable[RandomVariable | Event]) -> list[RandomSymbol]:
    """Return the symbols of `subjects`, those declared jointly with them, and those that define them."""
    collected: set[RandomSymbol] = set()
    pending = [symbol for variable in _list_variables(subjects) for symbol in variable.mentions]
    while pending:
        if isinstance(symbol := pending.pop(), RandomSymbol) and symbol not in collected:
            collected.add(symbol)
            pending += symbol.source.symbols if symbol.definition is None else symbol.definition.mentions
            pending += symbol.source.term.mentions if isinstance(symbol.source, SampleSum) else []
    return sort_by_declaration(collected)


def _list_variables(subjects: Iterable[RandomVariable | Event]) -> list[RandomVariable]:
    return [
        variable for subject in subjects for variable in (subject.sides if isinstance(subject, Event) else [subject])
    ]


class ExplanationContext:
    def __init__(
        self,
        subjects: Iterable[RandomVariable | Event],
        conditions: Iterable[sp.Basic] = (),
        points: Iterable[sp.Symbol] = (),
    ) -> None:
        """`points` are symbols that denote the value of a variable, and are therefore not parameters."""
        variables = _list_variables(subjects)
        self.symbols = collect_described_symbols(variables)
        self.sources = list(dict.fromkeys(symbol.source for symbol in self.symbols if symbol.definition is None))
        self.independent_sources = find_sources(*(variable.form for variable in variables))
        variables += [symbol.definition for symbol in self.symbols if isinstance(symbol.definition, RandomVariable)]
        self.decimals = any(variable.decimals for variable in variables) or any(
            source.decimals for source in self.sources
        )
        self.conditions = list(conditions)
        letters = {
            s for child in (*self.conditions, *(variable.form for variable in variables)) for s in child.free_symbols
        }
        letters |= {s for source in self.sources for s in source.get_parameter_symbols()}
        self.parameters = {s for s in letters if not isinstance(s, RandomSymbol)} - set(points)
        self.names = NameTable(self.symbols, map(Name.from_symbol, self.parameters))
        self.standard_normal = RandomSymbol.create_symbol(NameRequest(letters="ZWUV"))
        self.facts: list[SuppliedFact] = []
        self._visited_keys: set[object] = set()

    def visit_once(self, key: object) -> bool:
        """Mark `key` as visited, and return whether this is its first visit."""
        new = key not in self._visited_keys
        self._visited_keys.add(key)
        return new

    def copy_for_source(self, source: RandomSource) -> ExplanationContext:
        """Return a copy with the number format of `source`, so that its statement is the same in every working."""
        context = copy(self)
        context.decimals = source.decimals
        return context

    def make_number(self, value: sp.Expr | int) -> Node:
        decimals = self._uses_decimals(value)
        if isinstance(value, sp.Add) and value.free_symbols and not decimals and not is_random(value):
            (denominator, *others) = {term.as_coeff_Mul()[0].q for term in value.args}
            if denominator > 1 and not others and value.is_polynomial():
                return sympy_to_ast(value * denominator) / denominator
        return sympy_to_ast(value, decimals)

    def conclude_chain(self, chain: Chain, value: sp.Expr) -> Chain:
        if value.has(sp.CRootOf):
            return chain.with_link("≈", RoundedNumber(value))
        return concluded(chain, value, self._uses_decimals(value))

    def _uses_decimals(self, value: sp.Basic | int) -> bool:
        """Whether to print `value` in decimals. A root, a logarithm or π prevents that: √19/2, not 0.5√19."""
        if not self.decimals or isinstance(value, int):
            return False
        return not value.has(sp.pi, sp.log) and all(
            child.exp.is_Integer or not child.exp.is_number for child in value.atoms(sp.Pow)
        )

    def make_formula(self, expr: sp.Basic) -> Node:
        """Return the node of `expr` with the value name of each variable, as in a density."""
        return _replace_names(
            self.make_number(expr),
            find_random_symbols(expr),
            self.names.get_value_name,
        )

    def make_source_node(
        self, subject: RandomVariable | Event, get_replacement: Callable[[RandomSymbol], Node] | None = None
    ) -> Node:
        """Return the node of `subject` as the user typed it, with each symbol's name or else its `get_replacement`."""
        symbols = [
            s for variable in _list_variables([subject]) for s in variable.mentions if isinstance(s, RandomSymbol)
        ]
        return _replace_names(subject.node, symbols, get_replacement or self.names.get_name)

    def make_node_at(self, variable: RandomVariable, point: SamplePoint) -> Node:
        """Return the node of `variable` as the user typed it, with the values of `point` substituted."""
        if not variable.form.free_symbols <= set(point):
            return self.make_number(variable.form.xreplace(point))
        return self.make_source_node(
            variable, lambda symbol: self.make_number(point[symbol]) if symbol in point else self.names.get_name(symbol)
        )

    def make_label(self, query: Query) -> Node:
        given = () if query.given is None else (self.make_source_node(query.given),)
        arguments = tuple(map(self.make_source_node, query.variables))
        if query.event is None:
            return Moment(query.operator, arguments, given)
        event = self.make_source_node(query.event)
        return Moment("E", (arguments[0] * Indicator(event),), given) if arguments else Probability(event, given)

    def make_mass_node(
        self, symbols: Iterable[RandomSymbol], point: SamplePoint | None = None, given: Event | None = None
    ) -> Node:
        """Return the node P(X = x, Y = y), at `point` or with the value names."""
        equalities = [
            make_relation(
                self.names.get_name(s),
                "=",
                self.names.get_value_name(s) if point is None else self.make_number(point[s]),
            )
            for s in symbols
        ]
        conditions = () if given is None else (self.make_source_node(given),)
        return Probability(
            LogicalOperation("and", tuple(equalities)) if len(equalities) > 1 else equalities[0], conditions
        )

    def make_function_node(
        self, letter: str, symbols: Iterable[RandomSymbol], *at: Node, given: Event | None = None
    ) -> Node:
        """Return the node f_X(x) or F_X(x), with the arguments `at` or else the value names."""
        names = [self.names.get_name(symbol) for symbol in symbols]
        marks = (name.letter + "".join(name.subscripts) for name in names if not name.accent)
        conditions = () if given is None else (self.make_source_node(given),)
        return Call(
            Name(letter).with_subscripts(*marks), at or tuple(map(self.names.get_value_name, symbols)), conditions
        )

    def make_interval(
        self, middle: Node, lower: sp.Expr, upper: sp.Expr, closed: tuple[bool, bool] = CLOSED
    ) -> Chain | None:
        """Return lower ≤ middle ≤ upper without infinite bounds, or None if both are. An open bound has <."""
        first, second = ("≤" if end else "<" for end in closed)
        if lower == -sp.oo:
            return None if upper == sp.oo else make_relation(middle, second, self.make_formula(upper))
        if upper == sp.oo:
            return make_relation(middle, REVERSED_RELATIONS[first], self.make_formula(lower))
        return make_relation(self.make_formula(lower), first, middle).with_link(second, self.make_formula(upper))

    def instantiate_formula(
        self, distribution: DeclaredVariable, formula: Callable[[DeclaredVariable], sp.Expr], **others: Node
    ) -> Node:
        """Return a family's `formula` with the parameters of `distribution` substituted and not evaluated."""
        generic = distribution.make_generic()
        with use_conditions(()):
            node = sympy_to_ast(formula(generic))
        numerals = {
            Name.from_symbol(generic.parameters[key]): self.make_number(value)
            for key, value in distribution.parameters.items()
        }
        return node.substitute_nodes(numerals | {Name.from_symbol(key): other for key, other in others.items()})


def is_reordering(first: Node, second: Node) -> bool:
    """Whether two formulas differ at most in the order of their terms and factors."""
    shapes = [
        Counter(frozenset(Counter(get_factors(term)).items()) for term in get_terms(node)) for node in (first, second)
    ]
    return shapes[0] == shapes[1]


def _replace_names(
    node: Node, symbols: Iterable[RandomSymbol], get_replacement: Callable[[RandomSymbol], Node]
) -> Node:
    table = {Name.from_symbol(symbol): symbol for symbol in symbols}

    def replace_node(child: Node) -> Node:
        if isinstance(child, Name):
            return get_replacement(table[child]) if child in table else child
        return child.map_children(replace_node)

    return replace_node(node) if table else node
