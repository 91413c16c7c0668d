"""Derives the expected value and variance of a scalar estimator, for a symbolic sample size."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import combinations

import sympy as sp

from workings.algebra.normal.factoring import cancel_common_factors
from workings.answer import Prose
from workings.regression.estimators.decomposition import EstimatorDecomposer, FactorPair
from workings.regression.estimators.estimator import Estimator, MissingMomentError
from workings.regression.estimators.model_algebra import ModelAlgebra, make_shorthand
from workings.regression.estimators.moment_solving import find_means
from workings.regression.estimators.premises import Premises
from workings.regression.estimators.statements import rename_index
from workings.regression.least_squares.arguments import find_sums
from workings.regression.least_squares.scalar_simplifier import ScalarSimplifier
from workings.syntax import (
    Chain,
    Moment,
    Name,
    Node,
    Sum,
    equation,
    find_names,
    find_nodes,
    get_terms,
    make_relation,
    make_sum,
    strip_brackets,
    sympy_to_ast,
)

# A result with more unknown moments is rejected before it is factored, because factoring it is slow.
MAX_MISSING_MOMENT_COUNT = 4


class ScalarEstimator(Estimator):
    def __init__(self, premises: Premises, name: Node, formula: Node) -> None:
        super().__init__(premises, name, formula)
        self.shorthand = make_shorthand(self.algebra, [Name("n")], filter(premises.is_random, find_names(self.context)))
        self.decomposer = EstimatorDecomposer(premises, self.shorthand)
        self.textbook = ScalarSimplifier(self.algebra, self.shorthand)

    def simplify_formula(self, node: Node) -> Node:
        return self.textbook.simplify_node(node)

    def derive_expectation(self) -> Chain:
        for _, random_factor in self.terms:
            # A moment that is missing for one term may cancel in the result.
            with suppress(MissingMomentError):
                self._record_second_moment(random_factor)
        distributed = self.shorthand.write_sum(
            factor * self._distribute_moment(random_factor, "E") for factor, random_factor in self.terms
        )
        chain = equation(self.make_moment("E", self.name)).with_equality(distributed, "linearity")
        return self.record_step(self._evaluate_moments(chain), "The expected value is")

    def derive_variance(self) -> Chain:
        random = [(factor, random_factor) for factor, random_factor in self.terms if random_factor != 1]
        initial_chain = equation(self.make_moment("Var", self.name))
        distributed = self.shorthand.write_sum(
            factor**2 * self._distribute_moment(random_factor, "Var") for factor, random_factor in random
        )
        if all(
            self.decomposer.is_linear(random_factor) for _, random_factor in random
        ) and self.algebra.is_provably_equal(initial_chain.first, distributed):
            # The usual reason would read as a claim about the variables inside the terms as well.
            has_correlations = self.algebra.structure.covariance_rules or not self.algebra.structure.isolated
            reason = "the covariances between terms add up to 0" if has_correlations else "the terms are uncorrelated"
            chain = initial_chain.with_equality(distributed, reason)
        elif all(self.decomposer.is_linear(random_factor) for _, random_factor in random):
            reason = "with the covariances" if len(random) > 1 else "a fixed factor comes out squared"
            chain = initial_chain.with_equality(self._expand_variance(random), reason)
        else:
            chain = initial_chain.with_equality(
                self.make_moment("E", self.name**2) - self.make_moment("E", self.name) ** 2, "the shortcut"
            )
        return self.record_step(self._evaluate_moments(chain), "The variance is")

    def _expand_variance(self, terms: list[FactorPair]) -> Node:
        """Return the sum of the variances of the linear `terms` and of their nonzero covariances."""
        variances = [factor**2 * self._expand_factor_variance(random_factor) for factor, random_factor in terms]
        covariances = []
        for (first_factor, first), (second_factor, second) in combinations(terms, 2):
            covariance = self.make_moment(
                "Cov", self.shorthand.sympy_to_node(first), self.shorthand.sympy_to_node(second)
            )
            if self.algebra.compute_normal_form(covariance):
                covariances.append(2 * first_factor * second_factor * self.shorthand.make_opaque_symbol(covariance))
        return self.shorthand.write_sum([*variances, *covariances])

    def _expand_factor_variance(self, random_factor: sp.Expr) -> sp.Expr:
        """Return the variance of the linear `random_factor`. A sum of correlated observations gets its own step."""
        variance, diagonal = (
            self.make_moment("Var", self.shorthand.sympy_to_node(random_factor)),
            self._distribute_moment(random_factor, "Var"),
        )
        if self.algebra.is_provably_equal(variance, self.shorthand.sympy_to_node(diagonal)):
            return diagonal
        total = self.decomposer.get_sum(random_factor)
        if total and total.index and (total.lower, total.upper) == (sympy_to_ast(1), Name("n")):
            other = Name("i" if total.index.letter == "j" else "j")
            upper = None if self.algebra.symbol_table.get_sample_size(total.body) == total.upper else total.upper
            covariance = self.make_moment("Cov", total.body, rename_index(total.body, total.index.letter, other.letter))
            summands = [
                self.shorthand.sympy_to_node(diagonal),
                Sum(covariance, total.index, make_relation(total.index, "≠", other), upper),
            ]
            if not find_sums(total.body):
                chain = equation(variance, make_sum(summands), make_sum(list(map(self.simplify_formula, summands))))
                self.require_moments(chain.last)
                self.algebra.verify_statement(chain)
                self.record_step(chain, "Each pair of observations adds its covariance:")
        return self.shorthand.make_opaque_symbol(variance)

    @cached_property
    def terms(self) -> list[FactorPair]:
        """The estimator as pairs of a fixed and a random factor, first in the observations and then in the errors."""
        model_free_textbook = ScalarSimplifier(
            ModelAlgebra(self.premises, self.formula, with_model=False), self.shorthand
        )
        terms = self.decomposer.decompose_formula(self.formula, model_free_textbook)
        chain = self._append_decomposition(equation(self.name, self.formula), terms)
        if equations := {
            name: formula for name, formula in self.premises.equations.items() if name in chain.last.walk_tree()
        }:
            chain = chain.with_equality(chain.last.substitute_nodes(dict(equations)), "the model")
        if self.premises.equations or not all(map(self.algebra.has_observations, self.premises.find_sources())):
            terms = self.decomposer.decompose_formula(self.formula, self.textbook)
            chain = self._append_decomposition(chain, terms)
        self.algebra.verify_statement(chain)
        self.record_step(
            chain, "Separate what is random from what is fixed:" if chain.last != self.formula else "The estimator is"
        )
        return terms

    def _append_decomposition(self, chain: Chain, terms: list[FactorPair]) -> Chain:
        products = [factor * random_factor for factor, random_factor in terms]
        is_new = sp.expand(self.shorthand.node_to_sympy(chain.last) - sum(products)) != 0
        return chain.with_equality(self.shorthand.write_sum(products)) if is_new else chain

    def _distribute_moment(self, random_factor: sp.Expr, operator: str) -> sp.Expr:
        """Apply `operator`, E or Var, to `random_factor`, inside any sum and with the fixed factors extracted."""
        total = self.decomposer.get_sum(random_factor)
        factor, random = self.decomposer.split_product(
            self.shorthand.node_to_sympy(total.body) if total else random_factor
        )
        if random == 1:
            return random_factor
        moment = self.shorthand.make_opaque_symbol(
            self.make_moment(operator, strip_brackets(self.shorthand.sympy_to_node(random)))
        )
        summand = factor ** (2 if operator == "Var" else 1) * moment
        return (
            self.shorthand.make_opaque_symbol(replace(total, body=self.shorthand.sympy_to_node(summand)))
            if total
            else summand
        )

    def _record_second_moment(self, random_factor: sp.Expr) -> None:
        """Record E(A²) = Var(A) + E(A)², or its analogue for two factors, if `random_factor` has that form."""
        total = self.decomposer.get_sum(random_factor)
        _, random = self.decomposer.split_product(self.shorthand.node_to_sympy(total.body) if total else random_factor)
        powers = random.as_powers_dict()
        if sorted(powers.values(), key=str) not in ([2], [1, 1]) or not all(map(self.decomposer.is_linear, powers)):
            return
        factors = [self.shorthand.sympy_to_node(factor) for factor in powers]
        if len(factors) == 1:
            central_moment, means = self.make_moment("Var", *factors), self.make_moment("E", *factors) ** 2
            if factors[0] not in self.premises.find_sources():
                self.record_step(
                    ScalarEstimator(self.premises, factors[0], factors[0]).derive_variance(), "One of the parts has"
                )
        else:
            central_moment, means = (
                self.make_moment("Cov", *factors),
                self.make_moment("E", factors[0]) * self.make_moment("E", factors[1]),
            )
        chain = equation(self.make_moment("E", self.shorthand.sympy_to_node(random)), central_moment + means)
        self.record_step(self._evaluate_moments(chain), Prose(t"By the shortcut for {central_moment},"))

    def _evaluate_moments(self, chain: Chain) -> Chain:
        """Extend `chain` with the values of its moments, if that step is informative, then with its simplest form."""
        if (
            len(find_means(cancel_common_factors(self.algebra.compute_normal_form(chain.last))))
            > MAX_MISSING_MOMENT_COUNT
        ):
            self.require_moments(self.algebra.expand_formula(chain.last))
        values = {node: self.simplify_formula(node) for node in chain.last.walk_tree() if isinstance(node, Moment)}
        substituted = chain.last.substitute_nodes(values)
        simplified = self.simplify_formula(substituted)
        if sympy_to_ast(0) in values.values() or set(get_terms(substituted)) == set(get_terms(simplified)):
            return self.conclude_chain(chain)
        if not self.algebra.is_provably_equal(chain.last, substituted):
            # The value of a moment under a sum can depend on whether its index is that of a named observation.
            return self.conclude_chain(chain)
        if len(find_sums(simplified)) > len(find_sums(substituted)) > 0 and not find_nodes(Moment, substituted):
            self.algebra.verify_statement(chain := chain.with_equality(substituted))
            return chain
        return self.conclude_chain(chain.with_equality(substituted))
