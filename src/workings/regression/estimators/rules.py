"""The general rules for E, Var, Cov, SD and Corr, derived from their definitions for arbitrary variables."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import sympy as sp

from workings.algebra.verify import Algebra
from workings.regression.estimators.model_algebra import make_shorthand
from workings.syntax import (
    Apply,
    Brackets,
    Chain,
    LogicalOperation,
    Moment,
    Name,
    Neg,
    Node,
    Probability,
    StatementList,
    Sum,
    equation,
    find_names,
    find_nodes,
    get_terms,
    make_product,
    make_sum,
    strip_brackets,
    sympy_to_ast,
)

type LinearCombination = list[tuple[sp.Expr, Node | None]]


class MomentRules:
    """Derives the rules for moments, one textbook identity per step."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.shorthand = make_shorthand(algebra)

    def find_random_names(self, node: Node) -> list[Name]:
        """Return the random variables in `node`, excluding those inside a nested moment."""
        if isinstance(node, Moment):
            node = StatementList(node.arguments)
        outside = node.substitute_nodes(
            {descendant: sympy_to_ast(0) for descendant in node.walk_tree() if isinstance(descendant, Moment)}
        )
        return [name for name in find_names(outside) if self.algebra.symbol_table.is_random(name)]

    def derive_moment(self, moment: Moment) -> Chain:
        match moment.operator:
            case "E":
                return self.derive_expectation(moment)
            case "SD":
                variance = replace(moment, operator="Var")
                chain = equation(moment, Apply("sqrt", (variance,)), Apply("sqrt", (self.expand_bilinear(variance),)))
                return chain.with_equality(self.expand_standard_deviation(moment.arguments[0]))
            case "Corr":
                covariance = replace(moment, operator="Cov")
                x, y = moment.arguments
                chain = equation(moment, covariance / (Moment("SD", (x,)) * Moment("SD", (y,))))
                scaled = self.expand_bilinear(covariance) / (
                    self.expand_standard_deviation(x) * self.expand_standard_deviation(y)
                )
                return chain.with_equality(scaled, "a shift changes no spread")
        return self.derive_covariance(moment)

    def derive_expectation(self, moment: Moment) -> Chain:
        """Derive linearity from the sum over the support for one or two variables, and apply it otherwise."""
        terms = self.expand_linear(moment.arguments[0])
        result = self.combination_to_ast(terms, lambda random_factor: Moment("E", (random_factor,)))
        variables = self.find_random_names(moment)
        values = {x: replace(x, letter=x.letter.lower()) for x in variables}
        is_plain = all(random_factor is None or random_factor in variables for _, random_factor in terms) and not any(
            x.subscripts for x in variables
        )
        if not is_plain or len(variables) > 2 or set(values.values()) & set(find_names(moment)):
            chain = equation(moment).with_equality(Moment("E", (self.combination_to_ast(terms),)), "expand")
            return chain.with_equality(result, "linearity")

        def sum_over_support(body: Node | None, variables: list[Name]) -> Node:
            events = [equation(x, values[x]) for x in variables]
            probability = Probability(LogicalOperation("and", tuple(events)) if len(events) > 1 else events[0])
            total = probability if body is None else body.substitute_nodes(dict(values)) * probability
            for x in reversed(variables):
                total = Sum(total, values[x])
            return total

        chain = equation(moment).with_equality(sum_over_support(moment.arguments[0], variables), "definition")
        if len(terms) > 1 or terms[0][0] != 1:
            chain = chain.with_equality(
                self.combination_to_ast([(a, sum_over_support(x, variables)) for a, x in terms]), "split the sum"
            )
        if len(variables) > 1:
            marginal = [(a, None if x is None else sum_over_support(x, self.find_random_names(x))) for a, x in terms]
            chain = chain.with_equality(self.combination_to_ast(marginal), "sum out the other variable")
        has_constant = len(variables) == 1 and any(x is None for _, x in terms)
        return chain.with_equality(result, "the probabilities sum to 1" * has_constant) if result != moment else chain

    def derive_covariance(self, moment: Moment) -> Chain:
        """Derive the shortcut formula for plain variables, or the bilinear expansion for linear combinations."""
        x, y = moment.arguments[0], moment.arguments[-1]
        chain = equation(moment).with_equality(
            _make_product_expectation(*(z - Moment("E", (z,)) for z in (x, y))), "definition"
        )
        left, right = (
            [(a, random_factor) for a, random_factor in self.expand_linear(z) if random_factor] for z in (x, y)
        )
        if all(len(terms) == 1 and terms[0] == (1, z) for terms, z in ((left, x), (right, y))):
            return self.derive_shortcut(chain, x, y)
        centred = (self.combination_to_ast(terms, _make_deviation) for terms in (left, right))
        chain = chain.with_equality(
            _make_product_expectation(*map(strip_brackets, centred)), "linearity; constants cancel"
        )
        products = [
            (a, _make_product_expectation(*(strip_brackets(_make_deviation(z)) for z in pair)))
            for a, pair in self.multiply_combinations(x, y)
        ]
        chain = chain.with_equality(self.combination_to_ast(products), "multiply out; linearity")
        return chain.with_equality(self.expand_bilinear(moment), "definition")

    def derive_shortcut(self, chain: Chain, x: Node, y: Node) -> Chain:
        mean_x, mean_y = Moment("E", (x,)), Moment("E", (y,))
        if x == y:
            summands = [(1, x**2, None), (-2, x, mean_x), (1, None, mean_x**2)]
        else:
            summands = [(1, x * y, None), (-1, x, mean_y), (-1, y, mean_x), (1, None, mean_x * mean_y)]
        inside = [(sp.Integer(a), make_product([f for f in (random, fixed) if f])) for a, random, fixed in summands]
        outside = [
            (sp.Integer(a), make_product([f for f in (random and Moment("E", (random,)), fixed) if f]))
            for a, random, fixed in summands
        ]
        chain = chain.with_equality(Moment("E", (self.combination_to_ast(inside),)), "multiply out")
        chain = chain.with_equality(self.combination_to_ast(outside), "linearity; a mean is a constant")
        return chain.with_equality(outside[0][1] - outside[-1][1])

    def expand_bilinear(self, moment: Moment) -> Node:
        """Expand `moment`, a variance or covariance of linear combinations, into those of their terms."""
        pairs = self.multiply_combinations(moment.arguments[0], moment.arguments[-1])
        return self.combination_to_ast(
            [(a, Moment("Var", (x,)) if x == y else Moment("Cov", (x, y))) for a, (x, y) in pairs]
        )

    def expand_standard_deviation(self, variable: Node) -> Node:
        """Return the standard deviation of `variable`, with its shift removed and its scale extracted."""
        terms = [(a, random_factor) for a, random_factor in self.expand_linear(variable) if random_factor]
        if len(terms) != 1:
            return Apply("sqrt", (self.expand_bilinear(Moment("Var", (variable,))),))
        return self.combination_to_ast([(abs(terms[0][0]), Moment("SD", (terms[0][1],)))])

    def multiply_combinations(self, x: Node, y: Node) -> list[tuple[sp.Expr, tuple[Node, Node]]]:
        """Return the terms of the product of `x` and `y`, without their constants and with XY and YX combined."""
        products: dict[tuple[Node, Node], sp.Expr] = {}
        for a, first in self.expand_linear(x):
            for b, second in self.expand_linear(y):
                if first and second:
                    pair = (second, first) if (second, first) in products else (first, second)
                    products[pair] = products.get(pair, 0) + a * b
        return [(factor, pair) for pair, factor in products.items() if factor != 0]

    def expand_linear(self, node: Node) -> LinearCombination:
        """Expand `node`, in written order, into pairs of a coefficient and a random factor, which is None for 1."""
        variables = [name.symbol for name in self.find_random_names(StatementList((node,)))]
        factors: dict[sp.Expr, sp.Expr] = {}
        for written_term in get_terms(strip_brackets(node)):
            value = sp.expand(self.shorthand.node_to_sympy(written_term), log=False, power_exp=False)
            terms = [
                term.as_independent(*variables, as_Add=False) if variables else (term, sp.S.One)
                for term in value.as_ordered_terms()
            ]
            for factor, random_factor in sorted(
                terms, key=lambda term: -sp.count_ops(term[1]) - len(term[1].free_symbols)
            ):
                factors[random_factor] = factors.get(random_factor, 0) + factor
        return [
            (a, None if random_factor == 1 else self.shorthand.sympy_to_node(random_factor))
            for random_factor, a in factors.items()
            if a != 0
        ]

    def combination_to_ast(
        self,
        terms: Iterable[tuple[sp.Expr, Node | None]],
        transform: Callable[[Node], Node] = lambda random_factor: random_factor,
    ) -> Node:
        summands: list[Node] = []
        for factor, random_factor in terms:
            is_negative = factor.could_extract_minus_sign() and not factor.is_Add
            magnitude = self.shorthand.sympy_to_node(-factor if is_negative else factor)
            term = (
                magnitude
                if random_factor is None
                else transform(random_factor)
                if magnitude == sympy_to_ast(1)
                else magnitude * transform(random_factor)
            )
            summands += [Neg(term)] if is_negative else get_terms(term)
        return make_sum(summands)


def match_covariance_order(node: Node, reference: Node) -> Node:
    """Return `node` with the arguments of each covariance ordered as in `reference`."""
    covariances = [moment for moment in find_nodes(Moment, reference) if moment.operator == "Cov"]
    return node.substitute_nodes({replace(moment, arguments=moment.arguments[::-1]): moment for moment in covariances})


def _make_deviation(variable: Node) -> Node:
    return Brackets((variable - Moment("E", (variable,)),))


def _make_product_expectation(x: Node, y: Node) -> Node:
    first, second = Brackets((x,)), Brackets((y,))
    return Moment("E", (first**2 if x == y else first * second,))
