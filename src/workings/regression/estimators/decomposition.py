"""Decomposes an estimator into a sum of fixed factors times random factors, over which E and Var distribute."""

from dataclasses import replace

import sympy as sp

from workings.regression.estimators.premises import Premises
from workings.regression.estimators.statements import find_index_letters, find_lags
from workings.regression.least_squares.scalar_converter import ScalarConverter
from workings.regression.least_squares.scalar_simplifier import ScalarSimplifier
from workings.syntax import EllipsisNode, Node, Sum

type FactorPair = tuple[sp.Expr, sp.Expr]


class EstimatorDecomposer:
    def __init__(self, premises: Premises, shorthand: ScalarConverter) -> None:
        self.premises, self.shorthand = premises, shorthand

    def decompose_formula(self, formula: Node, textbook: ScalarSimplifier) -> list[FactorPair]:
        """Return pairs of a fixed and a random factor: the constant term, then the linear sums, then the rest."""
        value = textbook.normalize_node(formula)
        random = self.find_random_symbols(value)
        polynomial = value.as_poly(*random) if random else None
        if polynomial is None:
            return [self.split_product(textbook.find_shortest_form(value))]
        terms = [(factor, sp.prod(map(pow, random, powers, strict=True))) for powers, factor in polynomial.terms()]
        sums = [
            (a, random_factor)
            for a, random_factor in terms
            if self.get_sum(random_factor) and self.is_linear(random_factor)
        ]
        others = [
            self.split_product(textbook.substitute_means(a * random_factor))
            for a, random_factor in terms
            if (a, random_factor) not in sums
        ]
        others = [(textbook.find_shortest_form(a), random_factor) for a, random_factor in others]
        others.sort(key=lambda term: term[0].could_extract_minus_sign())
        return sorted([*self._merge_sums(textbook, sums), *others], key=lambda term: term[1] != 1)

    def split_product(self, product: sp.Expr) -> FactorPair:
        random = self.find_random_symbols(product)
        return tuple(product.as_independent(*random, as_Add=False)) if random else (product, sp.S.One)

    def get_sum(self, random_factor: sp.Expr) -> Sum | None:
        """Return the Sum that `random_factor` represents, or None."""
        node = self.shorthand.opaque_nodes.get(random_factor)
        return node if isinstance(node, Sum) else None

    def is_linear(self, random_factor: sp.Expr) -> bool:
        total = self.get_sum(random_factor)
        value = self.shorthand.node_to_sympy(total.body) if total else random_factor
        polynomial = value.as_poly(*self.find_random_symbols(value)) if self.find_random_symbols(value) else None
        return polynomial is not None and polynomial.total_degree() == 1

    def find_random_symbols(self, value: sp.Expr) -> list[sp.Symbol]:
        return sorted(
            (s for s in value.free_symbols if self.premises.is_random(self.shorthand.sympy_to_node(s))), key=str
        )

    def _merge_sums(self, textbook: ScalarSimplifier, sums: list[FactorPair]) -> list[FactorPair]:
        """Merge the `sums` that have the same range into one sum with a weight for each observation."""
        summands: dict[Sum, sp.Expr] = {}
        for factor, random_factor in sums:
            if total := self.get_sum(random_factor):
                template = replace(total, body=EllipsisNode())
                summands[template] = summands.get(template, 0) + factor * self.shorthand.node_to_sympy(total.body)
        return [
            self._make_sum(textbook.find_shortest_factorization(value), template)
            for template, value in summands.items()
        ]

    def _make_sum(self, summand: sp.Expr, template: Sum) -> FactorPair:
        if not find_lags(self.shorthand.sympy_to_node(summand)):
            return self.split_product(self.shorthand.make_summation(summand, template))
        observed = [
            symbol for symbol in summand.free_symbols if find_index_letters(self.shorthand.sympy_to_node(symbol))
        ]
        indices = [template.index.symbol] if template.index else []
        factor, body = summand.as_independent(*observed, *indices, as_Add=False)
        return factor, self.shorthand.make_opaque_symbol(replace(template, body=self.shorthand.sympy_to_node(body)))
