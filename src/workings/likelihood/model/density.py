"""Parsing of the arguments of `mle`, and classification of each symbol in them."""

import copy
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import sympy as sp

from workings.errors import LimitError, WorkingsError
from workings.inputs.keys import parse_name
from workings.inputs.numbers import number
from workings.likelihood.model.input_forms import expand_beta, is_endpoint_pair, parse_power, split_support
from workings.likelihood.model.ranges import (
    is_inequality,
    is_satisfied,
    make_interval_conditions,
    make_membership,
    parse_conditions,
)
from workings.limits import MAX_DENSITY_NODE_COUNT, MAX_MLE_PARAMETER_COUNT
from workings.notation.text import text
from workings.probability.model.conditions import make_inequality
from workings.regression.least_squares.arguments import argument_to_list, parse_formula
from workings.syntax import Cases, Name, Node, Product, Sum, ast_to_sympy, sympy_to_ast

# The observation is the first of these letters that the support, or else the formula, has.
OBSERVATION_LETTERS = "yYxXkKtTzZwWuv"
OBSERVATION_INDICES = ("i", "j")
ACCENTS = ("", "hat", "tilde")


class EmptyParameterSpaceError(WorkingsError):
    """The conditions on the parameters and the constants contradict one another."""


class DensityCase(NamedTuple):
    event: Node
    conditions: list[sp.Basic]


class DensityPiece(NamedTuple):
    weight: sp.Expr
    formula: Node
    value: sp.Expr


class DensityModel:
    """A density or mass function of `variable`. Every symbol is real, and a parameter such as σ² is one symbol.

    `observed` are the symbols that change from one observation to the next: the variable, then any regressors.
    A formula by cases has several `pieces`, each weighted by one of the `cases`: a symbol that is 1 where it applies.
    """

    def __init__(
        self,
        formula: object,
        over: Any,
        support: Any,
        assume: Any,
        variable: object,
        constant_values: Mapping[Node, Node] = frozendict(),
    ) -> None:
        self.constant_values, self._context = dict(constant_values), (formula, over, support, assume, variable)
        self.power_nodes: dict[Node, Node] = {}
        self.symbol_values: dict[sp.Symbol, sp.Expr] = {}
        self.indexed_symbols: set[sp.Symbol] = set()
        self.powers: dict[sp.Symbol, sp.Expr] = {}
        self.given_symbols = formula.atoms(sp.Symbol) if isinstance(formula, sp.Basic) else set()
        self.cases: dict[sp.Symbol, DensityCase] = {}
        self.parameters = {key: self._declare_parameter(key) for key in argument_to_list(over)}
        self.unknowns = list(self.parameters.values())
        if not 0 < len(set(self.unknowns)) == len(self.unknowns) <= MAX_MLE_PARAMETER_COUNT:
            raise WorkingsError(
                rf'over takes 1 to {MAX_MLE_PARAMETER_COUNT} different parameters, such as over=r"\lambda".'
            )
        self.formula, ranges = split_support(expand_beta(self._parse_formula(formula)))
        self.pieces = [DensityPiece(weight, node, self._convert_node(node)) for weight, node in self._split_pieces()]
        self.value = sp.Add(*(weight * value for weight, _, value in self.pieces))
        self.variable, conditions = self._parse_conditions(ranges, support, assume, variable)
        self.support = [condition for condition in conditions if condition.has(self.variable)]
        self.assumed = [c for c in conditions if not c.has(self.variable)]
        symbols = self.value.free_symbols.union(*(condition.free_symbols for condition in self.support))
        bounding_symbols = [c.free_symbols for c in self.assumed if c.has(*self.unknowns)]
        others = sorted(symbols.union(*bounding_symbols) - {self.variable, *self.unknowns, *self.cases}, key=str)
        self.regressors = [symbol for symbol in others if self._is_regressor(symbol)]
        self.constants = [symbol for symbol in others if symbol not in self.regressors]
        self.observed = [self.variable, *self.regressors, *self.cases]
        for parameter in set(self.unknowns) - symbols:
            raise WorkingsError(
                f"{self.format_expression(parameter)} is in neither the formula nor the support. Correct over=."
            )
        self._validate_assumptions()

    def fix_parameter(
        self, parameter: sp.Symbol, value: sp.Expr, support: list[sp.Basic], conditions: list[sp.Basic]
    ) -> DensityModel:
        """The density on the face `parameter` = `value` of the parameter space that `conditions` describe."""

        def substitute_sides(condition: sp.Basic) -> sp.Basic:
            return condition.func(*(side.xreplace({parameter: value}) for side in condition.args), evaluate=False)

        face = copy.copy(self)
        face.parameters = {key: symbol for key, symbol in self.parameters.items() if symbol != parameter}
        face.unknowns = list(face.parameters.values())
        face.pieces = [piece._replace(value=piece.value.xreplace({parameter: value})) for piece in self.pieces]
        face.value = self.value.xreplace({parameter: value})
        face.support, face.assumed = list(map(substitute_sides, support)), list(map(substitute_sides, conditions))
        face._validate_assumptions()
        return face

    def _validate_assumptions(self) -> None:
        """Check and drop the conditions without symbols, and refuse those that nothing would use."""
        for condition in self.assumed:
            if not condition.free_symbols and not is_satisfied(condition, {}):
                raise EmptyParameterSpaceError(
                    "A condition of assume= or support= is false at these values of the constants. Give other values."
                )
            for symbol in sorted(condition.free_symbols - {*self.unknowns, *self.constants, *self.regressors}, key=str):
                raise WorkingsError(
                    f"{self.format_expression(symbol)} has a condition, but is in neither the formula nor the support. "
                    "Correct or remove that condition."
                )
            if condition.has(*self.regressors) and condition.has(*self.unknowns):
                raise WorkingsError("A condition cannot relate a parameter to a regressor. Bound each by numbers.")
        self.assumed = [condition for condition in self.assumed if condition.free_symbols]

    def get_assumed_constants(self) -> dict[Node, Node]:
        """The constants that an assumption such as k = 2 fixes."""
        memberships = (condition.args for condition in self.assumed if not is_inequality(condition))
        return {
            Name.from_symbol(subject): sympy_to_ast(members.args[0])
            for subject, members in memberships
            if subject in self.constants and members.is_FiniteSet and len(members) == 1 and not members.free_symbols
        }

    def format_expression(self, value: sp.Basic) -> str:
        return text(sympy_to_ast(value).substitute_nodes(self.power_nodes))

    def _parse_conditions(
        self, embedded_ranges: list[Node], support: Any, assume: Any, variable: object
    ) -> tuple[sp.Symbol, list[sp.Basic]]:
        """The symbol of the observation, and all conditions on it and on the other symbols."""
        endpoints = (
            support.args[:2] if isinstance(support, sp.Interval) else support if is_endpoint_pair(support) else ()
        )
        stated = [
            source
            for source in [*argument_to_list(None if endpoints else support), *argument_to_list(assume)]
            if source is not sp.true
        ]
        conditions = [
            c
            for node in (*embedded_ranges, *map(self._parse_formula, stated))
            for c in parse_conditions(node, self._convert_node)
        ]
        x = make_real_symbol(parse_name(variable)) if variable else self._infer_variable(conditions, bool(endpoints))
        if endpoints:
            lower, upper = (self._convert_node(self._parse_formula(endpoint)) for endpoint in endpoints)
            conditions += make_interval_conditions(lower, x, upper)
        return x, conditions + self._find_declared_conditions()

    def _declare_parameter(self, key: object) -> sp.Symbol:
        name, power = parse_power(key) or (parse_name(key), sp.S.One)
        symbol = make_real_symbol(name if power == 1 else replace(name, mark=str(power)))
        self.symbol_values[make_real_symbol(name)] = symbol ** (1 / power)
        if power != 1:
            self.powers[symbol] = make_real_symbol(name) ** power
            self.power_nodes |= {
                Name.from_symbol(symbol).with_accent(hat): name.with_accent(hat) ** sympy_to_ast(power)
                for hat in ACCENTS
            }
        return symbol

    def _parse_formula(self, source: object) -> Node:
        """Parse `source`, and strip the observation index from its names."""
        if not isinstance(source, str | sp.Basic | Node):
            source = (
                sp.Float(source) if isinstance(source, float) and math.isinf(source) else number(source, "A formula")
            )
        node = parse_formula(source, "A formula", self._context)
        subnodes = list(node.walk_tree())
        if len(subnodes) > MAX_DENSITY_NODE_COUNT:
            raise LimitError(
                f"A formula can have at most {MAX_DENSITY_NODE_COUNT} nodes, not {len(subnodes)}. Shorten it."
            )
        if any(isinstance(subnode, Sum | Product) for subnode in subnodes):
            raise WorkingsError("Give the density of one observation, without Σ or Π. The likelihood is built from it.")
        indexed = [
            subnode
            for subnode in subnodes
            if isinstance(subnode, Name) and set(subnode.subscripts) & set(OBSERVATION_INDICES)
        ]
        unindexed = {
            name: replace(name, subscripts=tuple(s for s in name.subscripts if s not in OBSERVATION_INDICES))
            for name in indexed
        }
        self.indexed_symbols.update(map(make_real_symbol, unindexed.values()))
        return node.substitute_nodes(unindexed | self.constant_values)

    def _convert_node(self, node: Node) -> sp.Expr:
        value = ast_to_sympy(node, self._resolve_name)
        if not isinstance(value, sp.Expr) or value.is_Matrix or value.has(sp.I, sp.zoo, sp.nan, sp.Piecewise):
            raise WorkingsError(f'{text(node)} is not a real formula. Give one such as "2 a x e^{{-a x^2}}".')
        return value

    def _resolve_name(self, node: Node) -> sp.Expr | None:
        """Map a name to a real symbol. e and π are constants unless they are parameters."""
        if not isinstance(node, Name):
            return None
        return self.symbol_values.get(
            make_real_symbol(node), None if node in (Name("e"), Name("pi")) else make_real_symbol(node)
        )

    def _split_pieces(self) -> list[tuple[sp.Expr, Node]]:
        cases = next((node for node in self.formula.walk_tree() if isinstance(node, Cases)), None)
        if cases is None:
            return [(sp.S.One, self.formula)]
        return [
            (self._declare_case(event), self.formula.substitute_nodes({cases: body})) for body, event in cases.branches
        ]

    def _declare_case(self, event: Node | None) -> sp.Expr:
        if event is None:
            return 1 - sp.Add(*self.cases)
        conditions = parse_conditions(event, self._convert_node)
        if any(len(condition.free_symbols) > 1 for condition in conditions):
            raise WorkingsError(
                f"The case {text(event)} must have numeric bounds. Only the support may contain other symbols."
            )
        symbol = sp.Symbol(f"case_{len(self.cases)}", real=True)
        self.cases[symbol] = DensityCase(event, conditions)
        return symbol

    def is_in_case(self, case: sp.Symbol, values: Mapping[sp.Symbol, sp.Expr]) -> bool:
        return all(is_satisfied(condition, values) for condition in self.cases[case].conditions)

    def _infer_variable(self, conditions: list[sp.Basic], has_endpoints: bool) -> sp.Symbol:
        in_cases = [condition for case in self.cases.values() for condition in case.conditions]
        in_ranges = set().union(*(condition.free_symbols for condition in conditions + in_cases)) - {*self.unknowns}
        in_formula = self.value.free_symbols - {*self.unknowns, *self.cases}
        default_symbols = [sp.Symbol(letter, real=True) for letter in OBSERVATION_LETTERS]
        preferred = [symbol for symbol in default_symbols[:4] if symbol in in_ranges | in_formula][:1]
        choices = (
            preferred
            or [symbol for pool in (in_ranges, in_formula) for symbol in default_symbols if symbol in pool][:1]
        )
        choices = choices or list(self.indexed_symbols) or list(in_ranges if len(in_ranges) == 1 else in_formula)
        if not choices and has_endpoints:
            return make_real_symbol(Name("x"))
        if not choices:
            raise WorkingsError(r'The formula has no observation in it. Give its range: support=r"0 \le x \le \theta".')
        if len(choices) > 1:
            names = ", ".join(sorted(map(self.format_expression, choices)))
            raise WorkingsError(f'The observation could be any of {names}. Name it, as in variable="r".')
        return choices[0]

    def _is_regressor(self, symbol: sp.Symbol) -> bool:
        return symbol in self.indexed_symbols or (
            self.variable.name in "yY" and Name.from_symbol(symbol).letter in "xX"
        )

    def _find_declared_conditions(self) -> list[sp.Basic]:
        symbols = sorted(self.given_symbols, key=str)
        conditions = []
        for symbol in symbols:
            value = self._convert_node(self._parse_formula(symbol))
            if symbol.is_nonnegative or symbol.is_nonpositive:
                conditions.append(
                    make_inequality(value if symbol.is_nonnegative else -value, 0, bool(symbol.is_nonzero))
                )
            if symbol.is_integer:
                conditions.append(make_membership(value, sp.Integers))
        return conditions


def make_real_symbol(name: Name) -> sp.Symbol:
    return sp.Symbol(name.symbol.name, real=True)
