"""Expansion of matrix formulas into sums of noncommutative terms such as -2 b′X′y."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import sympy as sp

from workings.algebra.semantics.shapes import is_identity
from workings.errors import LimitError, WorkingsError
from workings.limits import MAX_MATRIX_TERM_COUNT
from workings.notation.text import text
from workings.regression.least_squares.arguments import has_any_name
from workings.syntax import (
    Add,
    Apply,
    Div,
    Matrix,
    Mul,
    Name,
    Neg,
    Node,
    Power,
    Transpose,
    ast_to_sympy,
    find_nodes,
    get_factors,
    make_product,
    make_sum,
    strip_brackets,
    sympy_to_ast,
)


class MatrixTerm(NamedTuple):
    """`scalar` times `word`, a product of matrices, transposes and inverses that excludes the identity."""

    scalar: sp.Expr
    word: tuple[Node, ...]


@dataclass(frozen=True)
class MatrixExpander:
    """Expands formulas in which the names in `matrices` do not commute. Those in `symmetric` equal their transpose."""

    matrices: Collection[Name]
    symmetric: Collection[Name] = ()

    def expand_node(self, node: Node) -> list[MatrixTerm]:
        node = strip_brackets(node)
        if isinstance(node, Matrix):
            raise WorkingsError(f"{text(node)} is written out in a formula. Name it, and give its entries to .at.")
        if not has_any_name(node, self.matrices) and not find_nodes(Matrix, node):
            return [MatrixTerm(ast_to_sympy(node), ())]
        match node:
            case Name():
                return [MatrixTerm(sp.S.One, () if is_identity(node) else (node,))]
            case Neg(body):
                return scale_terms(self.expand_node(body), sp.S.NegativeOne)
            case Add(terms):
                return [term for operand in terms for term in self.expand_node(operand)]
            case Mul(factors):
                return multiply_terms(*map(self.expand_node, factors))
            case Div(numerator, denominator) if not has_any_name(denominator, self.matrices):
                return scale_terms(self.expand_node(numerator), 1 / ast_to_sympy(denominator))
            case Transpose(body):
                return [MatrixTerm(scalar, self.transpose_word(word)) for scalar, word in self.expand_node(body)]
            case Power(Apply("norm", (body,)), exponent) if exponent == sympy_to_ast(2):
                return self.expand_node(Transpose(body) * body)
            case Power(base, exponent) if not has_any_name(exponent, self.matrices) and ast_to_sympy(exponent) in (
                -1,
                2,
            ):
                return (
                    self.expand_node(base * base)
                    if exponent == sympy_to_ast(2)
                    else [MatrixTerm(sp.S.One, (base**-1,))]
                )
        raise WorkingsError(
            f"{text(node)} cannot be expanded. A quadratic in matrices is made of sums, products, "
            "transposes, inverses and squared norms."
        )

    def transpose_word(self, word: tuple[Node, ...]) -> tuple[Node, ...]:
        return tuple(self._transpose_letter(letter) for letter in reversed(word))

    def _transpose_letter(self, letter: Node) -> Node:
        match letter:
            case Transpose(body):
                return body
            case Power(base) if set(self.expand_node(Transpose(base))) == set(self.expand_node(base)):
                return letter
        return letter if letter in self.symmetric else Transpose(letter)

    def terms_to_node(self, terms: Iterable[MatrixTerm]) -> Node:
        """Convert `terms` to a formula in their order, with the identity for an empty word."""
        bold = any(name.bold for name in self.matrices)
        operands = []
        for scalar, word in terms:
            magnitude = -scalar if scalar.could_extract_minus_sign() else scalar
            scalar_factors = () if magnitude == 1 else get_factors(sympy_to_ast(magnitude))
            operand = make_product([*scalar_factors, *(word or [Name("I", bold=bold)])])
            operands.append(operand if magnitude == scalar else Neg(operand))
        return make_sum(operands)


def scale_terms(terms: Iterable[MatrixTerm], factor: sp.Expr) -> list[MatrixTerm]:
    return [MatrixTerm(scalar * factor, word) for scalar, word in terms]


def multiply_terms(*factors: list[MatrixTerm]) -> list[MatrixTerm]:
    terms = [MatrixTerm(sp.S.One, ())]
    for factor in factors:
        if len(terms) * len(factor) > MAX_MATRIX_TERM_COUNT:
            raise LimitError(
                f"The expanded formula has more than {MAX_MATRIX_TERM_COUNT} terms. Define names for subexpressions."
            )
        terms = [MatrixTerm(a.scalar * b.scalar, a.word + b.word) for a in terms for b in factor]
    return terms


def collect_terms(terms: Iterable[MatrixTerm]) -> list[MatrixTerm]:
    """Add like terms, in the order of first occurrence, and remove zero terms."""
    scalars: dict[tuple[Node, ...], sp.Expr] = {}
    for scalar, word in terms:
        scalars[word] = scalars.get(word, 0) + scalar
    return [MatrixTerm(scalar, word) for word, scalar in scalars.items() if scalar != 0]
