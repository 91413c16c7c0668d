"""Infers which names are vectors or matrices when they are not in bold."""

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum, auto
from itertools import pairwise
from typing import TypeGuard

from workings.algebra.normal.atoms import INDEX_PLACEHOLDER
from workings.algebra.semantics.shapes import is_identity, is_inverse
from workings.syntax import (
    Add,
    Apply,
    Brackets,
    Call,
    Chain,
    Div,
    Moment,
    Mul,
    Name,
    Neg,
    Node,
    Power,
    Prime,
    Probability,
    Sum,
    Transpose,
    find_names,
    get_factors,
    get_terms,
)

_ALWAYS_SCALAR = frozenset({"sigma", "lambda", "n", "N", "K", "T", "pi", "ell", "rho"})
# These letters are scalars when they precede another factor, unless they are also transposed.
_COEFFICIENTS = frozenset({"a", "c", "k", "alpha"})


class ShapeCategory(IntEnum):
    """The category of a sum is the minimum over its terms."""

    COLUMN = auto()
    ROW = auto()
    MATRIX = auto()
    SCALAR = auto()


class ArrayInference:
    """Collects in `array_names` the names that are used as vectors or matrices."""

    def __init__(
        self, formulas: list[Node], declared: Iterable[Name], functions: set[Name], pattern: Callable[[Name], Name]
    ) -> None:
        self.functions, self.pattern = functions, pattern
        node_lists = [list(_walk_outside_probabilities(formula)) for formula in formulas]
        bold = [pattern(name) for name in find_names(*formulas) if name.bold and name not in functions]
        self.array_names = dict.fromkeys([*map(pattern, declared), *bold])
        self.bold_letters = {name.letter for name in bold}
        neighbours = [pair for nodes in node_lists for node in nodes for pair in pairwise(get_factors(node))]
        self.coefficients = {
            first for first, _ in neighbours if isinstance(first, Name) and first.letter in _COEFFICIENTS
        }
        # In x_i β, with both names in bold, x_i is a row vector.
        self.rows = {pattern(x) for x, b in neighbours if _is_bold(x, "x", "z") and _is_bold(b, "beta", "b", "gamma")}
        count = -1
        while count < len(self.array_names):
            count = len(self.array_names)
            for nodes in node_lists:
                self.infer_from_nodes(nodes)

    def infer_from_nodes(self, nodes: list[Node]) -> None:
        matrix_operands = [body for node in nodes if (body := self.find_matrix_operand(node))]
        names = [node for node in nodes if isinstance(node, Name)]
        if not matrix_operands and not any(self.pattern(name) in self.array_names for name in names):
            return
        self.coefficients -= set(matrix_operands)
        self.array_names |= {
            self.pattern(operand): None
            for operand in matrix_operands
            if isinstance(operand, Name) and operand.is_capital
        }
        for name in filter(self.is_matrix_in_context, names):
            self.add_array(name)
        for body in matrix_operands:
            if self.classify_shape(body) == ShapeCategory.SCALAR:
                self.add_last_factors(body)
        for node in nodes:
            self.propagate_arrays(node)

    def is_matrix_in_context(self, name: Name) -> bool:
        """Return whether `name` is I, or a capital that is not an observation and has no bold counterpart."""
        observed = INDEX_PLACEHOLDER in self.pattern(name).subscripts
        return is_identity(name) or (name.is_capital and not observed and name.letter not in self.bold_letters)

    def find_matrix_operand(self, node: Node) -> Node | None:
        """Return the operand of `node` if `node` is matrix notation, such as a transpose, a trace or an inverse."""
        match node:
            case Transpose(body) | Apply("tr" | "det" | "rank" | "norm", (body, *_)):
                return body
            case Prime(body) if self.functions.isdisjoint(find_names(body)) and not _is_calculus(body):
                return body
            case Power(Brackets((Mul(factors),))) if is_inverse(node) and all(map(_may_be_matrix, factors)):
                return node.base
            case Mul((Power(Name("sigma")), Name("I" | "Omega") as matrix)):
                return matrix
            case Mul(factors):
                inverted = (factor.base for factor in factors if isinstance(factor, Power) and is_inverse(factor))
                return next(filter(_may_be_matrix, inverted), None)
        return None

    def add_array(self, name: Name) -> None:
        if name not in self.functions and name not in self.coefficients and name.letter not in _ALWAYS_SCALAR:
            self.array_names[self.pattern(name)] = None

    def add_last_factors(self, node: Node) -> None:
        """Mark the last name in each term of `node` as an array, given that `node` must be a vector."""
        for term in get_terms(node):
            match get_factors(term)[-1]:
                case Neg(body) | Brackets((body,)) | Div(body) | Moment("E" | "Var", (body,)) | Sum(body):
                    self.add_last_factors(body)
                case Name() as name if self.classify_shape(term) == ShapeCategory.SCALAR and not is_identity(name):
                    self.add_array(name)

    def propagate_arrays(self, node: Node) -> None:
        """Mark as vectors a last factor after a matrix or a row, and operands that are added or equated to a vector."""
        match node:
            case Mul((*others, before, last)) if (
                self.classify_shape(last) == ShapeCategory.SCALAR != self.classify_shape(before)
            ):
                if self.classify_shape(Mul((*others, before))) in (
                    ShapeCategory.MATRIX,
                    ShapeCategory.ROW,
                ) and last != Name("k"):
                    self.add_last_factors(last)
            case Add() | Chain():
                operands = node.terms if isinstance(node, Add) else node.sides
                # A capital on the left of an equation, such as R² or S, may be a scalar.
                informative_operands = (
                    operands[1:]
                    if isinstance(node, Chain)
                    and _may_be_matrix(node.first.base if isinstance(node.first, Power) else node.first)
                    else operands
                )
                for operand in (
                    operands
                    if any(
                        self.classify_shape(operand) in (ShapeCategory.COLUMN, ShapeCategory.MATRIX)
                        for operand in informative_operands
                    )
                    else ()
                ):
                    if not any(self.pattern(name) in self.array_names for name in find_names(operand)):
                        self.add_last_factors(operand)

    def classify_shape(self, node: Node) -> ShapeCategory:
        """Estimate the category of `node` from the arrays that are known so far."""
        match node:
            case Name() if self.pattern(node) in self.array_names:
                return (
                    ShapeCategory.MATRIX
                    if node.is_capital
                    else ShapeCategory.ROW
                    if self.pattern(node) in self.rows
                    else ShapeCategory.COLUMN
                )
            case Brackets((body,)) | Neg(body) | Sum(body) | Div(body) | Power(body) | Moment("E", (body,)):
                return self.classify_shape(body)
            case Moment("Var" | "Cov", (body, *_)):
                return (
                    ShapeCategory.SCALAR
                    if self.classify_shape(body) in (ShapeCategory.SCALAR, ShapeCategory.ROW)
                    else ShapeCategory.MATRIX
                )
            case Transpose(body) | Prime(body):
                category = self.classify_shape(body)
                transposes = {ShapeCategory.COLUMN: ShapeCategory.ROW, ShapeCategory.ROW: ShapeCategory.COLUMN}
                return transposes.get(category, category)
            case Add(terms):
                return min(map(self.classify_shape, terms))
            case Mul(factors):
                categories = [
                    category for category in map(self.classify_shape, factors) if category != ShapeCategory.SCALAR
                ]
                if not categories:
                    return ShapeCategory.SCALAR
                if categories[0] == ShapeCategory.ROW:
                    return ShapeCategory.SCALAR if categories[-1] == ShapeCategory.COLUMN else ShapeCategory.ROW
                return ShapeCategory.MATRIX if categories[-1] == ShapeCategory.ROW else categories[-1]
        return ShapeCategory.SCALAR


def _is_bold(node: Node, *letters: str) -> TypeGuard[Name]:
    return isinstance(node, Name) and node.bold and node.letter in letters


def _may_be_matrix(node: Node) -> bool:
    return isinstance(node, Name) and node.is_capital and node.letter not in _ALWAYS_SCALAR


def _is_calculus(node: Node) -> bool:
    """Return whether `node`, the operand of a prime, can only be a scalar function, such as x² or log p."""
    if any(name.is_capital or name.bold for name in find_names(node)):
        return False
    return any(
        isinstance(descendant, Apply | Div) or (isinstance(descendant, Power) and not is_inverse(descendant))
        for descendant in node.walk_tree()
    )


def _walk_outside_probabilities(node: Node) -> Iterator[Node]:
    if not isinstance(node, Probability):
        yield node
        for child in node.arguments if isinstance(node, Call) else node.iter_children():
            yield from _walk_outside_probabilities(child)
