"""Conversion of scalar formulas to and from SymPy, with sums, moments and inner products as opaque symbols."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import sympy as sp

from workings.regression.least_squares.arguments import INDEX_LETTERS, is_observed
from workings.syntax import (
    Add,
    Apply,
    Brackets,
    Integral,
    Moment,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Power,
    Sum,
    Transpose,
    ast_to_sympy,
    find_names,
    get_terms,
    make_sum,
    sympy_to_ast,
)


class ScalarConverter:
    """Maps each node that SymPy must not rewrite to a symbol, and restores the nodes in conventional order."""

    def __init__(
        self, positive: Iterable[Node] = (), unknowns: Iterable[Name] = (), random: Iterable[Name] = ()
    ) -> None:
        self.opaque_nodes: dict[sp.Symbol, Node] = {}
        self.positive = set(positive)
        self.unknowns = set(unknowns)
        self.random = set(random)

    def make_opaque_symbol(self, subtree: Node) -> sp.Symbol:
        matches = (symbol for symbol, opaque_node in self.opaque_nodes.items() if opaque_node == subtree)
        symbol = next(matches, sp.Symbol(f"part{len(self.opaque_nodes):04}"))
        self.opaque_nodes[symbol] = subtree
        return symbol

    def node_to_sympy(self, node: Node, is_opaque: Callable[[Node], bool] = lambda subtree: False) -> sp.Expr:
        """Convert `node`, with a symbol for each sum, moment, inner product and node that `is_opaque` selects."""

        def convert_special_node(subtree: Node) -> sp.Expr | None:
            if isinstance(subtree, Name) and subtree in self.unknowns:
                return subtree.symbol  # An unknown called e is not Euler's number.
            return self.make_opaque_symbol(subtree) if _is_opaque(subtree) or is_opaque(subtree) else None

        return ast_to_sympy(node, convert_special_node)

    def sympy_to_node(self, value: sp.Expr) -> Node:
        opaque_nodes = {
            Name.from_symbol(symbol): self.opaque_nodes[symbol]
            for symbol in value.free_symbols & self.opaque_nodes.keys()
        }
        return self._sort_operands(sympy_to_ast(value), opaque_nodes).substitute_nodes(opaque_nodes)

    def write_sum(self, values: Iterable[sp.Expr]) -> Node:
        """Return the formula that adds the nonzero `values` in their order."""
        return make_sum([term for value in values if value != 0 for term in get_terms(self.sympy_to_node(value))])

    def make_summation(self, summand: sp.Expr, summation: Sum) -> sp.Expr:
        """Return Σ `summand` over the range of `summation`, with the constant factors extracted."""
        constant, varying_factor = self.split_constant_factor(summand, summation)
        if varying_factor == 1 and summation.lower and summation.upper:
            return constant * (self.node_to_sympy(summation.upper) - self.node_to_sympy(summation.lower) + 1)
        return constant * self.make_opaque_symbol(replace(summation, body=self.sympy_to_node(varying_factor)))

    def split_constant_factor(self, product: sp.Expr, summation: Sum) -> tuple[sp.Expr, sp.Expr]:
        varying = [symbol for symbol in product.free_symbols if self.is_varying(symbol, summation)]
        return product.as_independent(*varying, as_Add=False) if varying else (product, sp.S.One)

    def is_varying(self, value: sp.Expr, summation: Sum) -> bool:
        parts = [self.opaque_nodes.get(symbol, Name.from_symbol(symbol)) for symbol in value.free_symbols]
        return any(
            is_observed(name, summation.index) for name in find_names(*(p for p in parts if not isinstance(p, Sum)))
        )

    def attach_signs(self, value: sp.Expr) -> sp.Expr:
        """Return `value` in symbols that carry their known signs, so that `.is_positive` can decide."""
        return value.xreplace({symbol: self._make_signed_symbol(symbol) for symbol in value.free_symbols})

    def _make_signed_symbol(self, symbol: sp.Symbol) -> sp.Expr:
        subtree = self.opaque_nodes.get(symbol, Name.from_symbol(symbol))
        match subtree:
            case _ if subtree in self.positive:
                return sp.Dummy(positive=True)
            case Sum(body) | Moment("E", (body,)):
                summand = self.attach_signs(self.node_to_sympy(body))
                if summand.is_positive:
                    return sp.Dummy(positive=True)
                return sp.Dummy(nonnegative=True) if summand.is_nonnegative else sp.Dummy(real=True)
            case Mul((Transpose(row), column)) if row == column:
                return sp.Dummy(nonnegative=True)
        return sp.Dummy(real=True, nonzero=True if subtree == Name("sigma") else None)

    def _sort_operands(self, node: Node, opaque_nodes: dict[Name, Node]) -> Node:
        """Sort factors: constants, unknowns, weights, observations, brackets, sums, random observations."""
        node = node.map_children(lambda subtree: self._sort_operands(subtree, opaque_nodes))
        if isinstance(node, Mul):
            return Mul(tuple(sorted(node.factors, key=lambda factor: self._rank_factor(factor, opaque_nodes))))
        if isinstance(node, Add) and not any(isinstance(term, Neg) for term in node.terms):
            # A penalty follows the sum that it is added to, and a parameter precedes its bias.
            if self.unknowns:
                return Add(tuple(sorted(node.terms, key=lambda term: opaque_nodes.keys().isdisjoint(find_names(term)))))
            return Add(
                tuple(sorted(node.terms, key=lambda term: len(list(term.substitute_nodes(opaque_nodes).walk_tree()))))
            )
        return node

    def _rank_factor(self, factor: Node, opaque_nodes: dict[Name, Node]) -> int:
        base = factor.base if isinstance(factor, Power) else factor
        if isinstance(base, Number):
            return 0
        if not isinstance(base, Name):
            return 6
        if base in opaque_nodes:
            return 7 if isinstance(opaque_nodes[base], Brackets) else 8
        if base in self.random and not base.accent:
            return 9
        if base in self.unknowns or base.accent:
            return 5 if base.accent == "bar" else 3
        is_variable = base.is_capital or not set(INDEX_LETTERS).isdisjoint(base.subscripts)
        return (1 if base in self.positive else 2) + 3 * is_variable


def is_inner_product(node: Node) -> bool:
    """Return whether `node` is a product such as x′y, without a numeric coefficient."""
    return isinstance(node, Mul) and isinstance(node.factors[0], Transpose) and isinstance(node.factors[-1], Name)


def _is_opaque(node: Node) -> bool:
    match node:
        case Sum() | Integral() | Moment() | Apply("norm" | "mean"):
            return True
        case Mul(factors):
            return any(isinstance(factor, Transpose) for factor in factors)
    return False
