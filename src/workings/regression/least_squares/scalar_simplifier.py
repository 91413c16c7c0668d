"""Simplification of a normal form with means, centred sums, variances and covariances, where they are shorter."""

from dataclasses import replace

import sympy as sp

from workings.algebra.verify import Algebra
from workings.regression.least_squares.arguments import is_observed
from workings.regression.least_squares.scalar_converter import ScalarConverter
from workings.regression.least_squares.sympy_export import get_mean_name
from workings.syntax import Brackets, Moment, Mul, Name, Node, Power, Sum, sympy_to_ast


class ScalarSimplifier:
    """Simplifies the normal forms of `algebra`, in the symbols of `converter`."""

    def __init__(self, algebra: Algebra, converter: ScalarConverter | None = None) -> None:
        self.algebra = algebra
        self.converter = converter or ScalarConverter([Name("n")])

    def normalize_node(self, node: Node) -> sp.Expr:
        value = self.algebra.formula_to_sympy(node)
        atoms = {symbol: self.algebra.atoms[symbol] for symbol in value.free_symbols & self.algebra.atoms.keys()}
        return value.xreplace(
            {symbol: self.converter.node_to_sympy(subtree) for symbol, subtree in sorted(atoms.items(), key=str)}
        )

    def simplify_node(self, node: Node) -> Node:
        """Return the shortest form of the scalar `node`."""
        return self.converter.sympy_to_node(self.find_shortest_form(self.normalize_node(node)))

    def find_shortest_form(self, value: sp.Expr) -> sp.Expr:
        return min(
            (arranged for form in self._list_forms(value) for arranged in self._list_arrangements(form)),
            key=self._compute_cost,
        )

    def find_shortest_factorization(self, value: sp.Expr) -> sp.Expr:
        return min(map(sp.factor, self._list_forms(value)), key=self._compute_cost)

    def _list_forms(self, value: sp.Expr) -> list[sp.Expr]:
        return [self.centre_moments(value), self.substitute_means(value), value]

    def _compute_cost(self, value: sp.Expr) -> tuple[int, int]:
        """Return a sort key in which a difference of sums in a denominator costs more than any number of operations."""
        divisors = (subtree.base for subtree in value.atoms(sp.Pow) if subtree.exp.is_negative)
        return sum(divisor.is_Add and divisor.has(*self.converter.opaque_nodes) for divisor in divisors), sp.count_ops(
            value
        )

    def substitute_means(self, value: sp.Expr) -> sp.Expr:
        """Return `value` with n X̄ for ΣX_i."""
        means = {}
        for symbol in value.free_symbols:
            match self.converter.opaque_nodes.get(symbol):
                case Sum(Name() as name) as summation if _is_datum(name, summation):
                    means[symbol] = self._get_sample_size(summation) * get_mean_name(name, summation).symbol
        return value.xreplace(means)

    def centre_moments(self, value: sp.Expr) -> sp.Expr:
        """Return `value` with each second moment of a sample or a population centred on the means."""
        centred_moments = {}
        for symbol in sorted(value.free_symbols & self.converter.opaque_nodes.keys(), key=str):
            match self.converter.opaque_nodes[symbol]:
                case Sum(body) as summation if (pair := _find_factor_pair(body)) and all(
                    _is_datum(x, summation) for x in pair
                ):
                    x, y = (get_mean_name(name, summation) for name in pair)
                    deviations = [Brackets((name - mean,)) for name, mean in zip(pair, (x, y), strict=True)]
                    centred_sum = replace(
                        summation, body=deviations[0] ** 2 if x == y else deviations[0] * deviations[1]
                    )
                    centred_moments[symbol] = (
                        self.converter.make_opaque_symbol(centred_sum)
                        + self._get_sample_size(summation) * x.symbol * y.symbol
                    )
                case Moment("E", (body,), conditions) if pair := _find_factor_pair(body):
                    central_moment = (
                        Moment("Var", pair[:1], conditions) if pair[0] == pair[1] else Moment("Cov", pair, conditions)
                    )
                    means = (self.normalize_node(Moment("E", (name,), conditions)) for name in pair)
                    centred_moments[symbol] = self.converter.make_opaque_symbol(central_moment) + sp.prod(means)
        return self.substitute_means(value.xreplace(centred_moments))

    def _get_sample_size(self, summation: Sum) -> sp.Expr:
        return self.converter.node_to_sympy(summation.upper or Name("n"))

    def _list_arrangements(self, value: sp.Expr) -> list[sp.Expr]:
        """Return `value` factored, and as a polynomial in the parameters with factored coefficients."""
        value = sp.cancel(value)
        parameters = sorted((s for s in value.free_symbols if self._is_parameter(s)), key=str)
        polynomial = value.as_poly(*parameters) if parameters else None
        if polynomial is None:
            return [sp.factor(value), sp.expand(value)]
        terms = (
            sp.Mul(sp.factor(coefficient), *(s**k for s, k in zip(parameters, powers, strict=True)))
            for powers, coefficient in polynomial.terms()
        )
        return [sp.Add(*terms), sp.factor(value)]

    def _is_parameter(self, symbol: sp.Symbol) -> bool:
        return (
            symbol not in self.converter.opaque_nodes
            and Name.from_symbol(symbol) not in self.converter.positive
            and not Name.from_symbol(symbol).accent
        )


def _is_datum(node: Node, summation: Sum) -> bool:
    return (
        isinstance(node, Name)
        and node != summation.index
        and is_observed(node, summation.index)
        and summation.lower == sympy_to_ast(1)
    )


def _find_factor_pair(node: Node) -> tuple[Name, Name] | None:
    """Return (X, Y) for XY, (X, X) for X², and otherwise None."""
    match node:
        case Power(Name() as x, exponent) if exponent == sympy_to_ast(2):
            return x, x
        case Mul((Name() as x, Name() as y)):
            return x, y
    return None
