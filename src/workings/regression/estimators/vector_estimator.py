"""Derives the expected value and variance of an estimator that is a matrix times a random vector."""

from functools import cached_property

from workings.errors import WorkingsError
from workings.notation.text import text
from workings.regression.estimators.estimator import Estimator
from workings.regression.estimators.premises import Premises
from workings.regression.least_squares.matrix_terms import MatrixExpander, MatrixTerm
from workings.regression.least_squares.shapes import make_matrix_symbols
from workings.syntax import Chain, Moment, Node, equation


class VectorEstimator(Estimator):
    def __init__(self, premises: Premises, name: Node, formula: Node) -> None:
        super().__init__(premises, name, formula)
        self.matrices = make_matrix_symbols(self.algebra.symbol_table, self.context)
        self.words = MatrixExpander(
            self.matrices, [x for x in self.matrices if self.algebra.symbol_table.get_kind(x).symmetric]
        )

    def simplify_formula(self, node: Node) -> Node:
        return self.algebra.expand_formula(node)

    def derive_expectation(self) -> Chain:
        fixed, (scalar, (*matrix, error)) = self.decomposition
        distributed = self.words.terms_to_node([*fixed, MatrixTerm(scalar, (*matrix, self.make_moment("E", error)))])
        chain = equation(self.make_moment("E", self.name)).with_equality(distributed, "linearity")
        return self.record_step(self.conclude_chain(chain), "The expected value is")

    def derive_variance(self) -> Chain:
        _, (scalar, (*matrix, error)) = self.decomposition
        error_variance = self.make_moment("Var", error)
        word = (*matrix, error_variance, *self.words.transpose_word(tuple(matrix)))
        chain = equation(self.make_moment("Var", self.name), self.words.terms_to_node([MatrixTerm(scalar**2, word)]))
        known = self.simplify_formula(error_variance)
        if not any(isinstance(node, Moment) for node in known.walk_tree()):
            middle = self.words.expand_node(known)
            terms = [
                MatrixTerm(scalar**2 * factor, (*matrix, *inner, *word[len(matrix) + 1 :])) for factor, inner in middle
            ]
            chain = chain.with_equality(self.words.terms_to_node(terms), "by assumption")
        reason = "A fixed term adds no variance, and a fixed matrix comes out on both sides:"
        return self.record_step(self.conclude_chain(chain), reason)

    @cached_property
    def decomposition(self) -> tuple[list[MatrixTerm], MatrixTerm]:
        """The estimator's fixed terms, and its one term that ends in the random vector."""
        modelled = self.formula.substitute_nodes(dict(self.premises.equations))
        expanded = self.words.expand_node(modelled)
        terms = self.words.expand_node(self.simplify_formula(modelled))
        random = [term for term in terms if any(map(self.premises.is_random, term.word))]
        if len(random) != 1 or any(map(self.premises.is_random, random[0].word[:-1])):
            raise WorkingsError(f"{text(self.formula)} must be linear in one random vector, as (X′X)⁻¹X′y is in y.")
        fixed = [term for term in terms if term not in random]
        chain = equation(self.name, self.formula).with_equality(modelled, "the model")
        chain = chain.with_equality(self.words.terms_to_node(expanded)).with_equality(
            self.words.terms_to_node([*fixed, *random])
        )
        self.algebra.verify_statement(chain)
        self.record_step(chain, "Write the estimator in terms of the error:")
        return fixed, random[0]
