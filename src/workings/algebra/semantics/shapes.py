"""Infers the most general shapes of vectors and matrices by unifying their dimensions."""

from collections.abc import Callable, Iterable
from itertools import pairwise

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import UNIT_DIMENSION
from workings.algebra.normal.forms import Shape
from workings.syntax import (
    Add,
    Apply,
    Brackets,
    Call,
    Chain,
    Derivative,
    Div,
    Moment,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    Power,
    Prime,
    Sum,
    Transpose,
)

SCALAR = (UNIT_DIMENSION, UNIT_DIMENSION)


class ShapeMismatchError(UndecidedError):
    """Two shapes cannot be unified. The message names the operation."""


def is_identity(name: Node) -> bool:
    return isinstance(name, Name) and name.letter == "I" and not name.accent


def is_inverse(node: Node) -> bool:
    return isinstance(node, Power) and node.exponent in (Neg(Number(1)), Number(-1))


class ShapeInference:
    """A union-find structure over dimensions. `mismatches` records the equations that unify distinct dimensions."""

    def __init__(self, arrays: Iterable[Name], rows: Iterable[Name], pattern: Callable[[Name], Name]) -> None:
        """Of `arrays`, a capital is a matrix. Any other letter is a column, unless it is in `rows`."""
        self.pattern = pattern
        self.parents: dict[str, str] = {}
        self.shapes: dict[Name, Shape] = {
            name: (self.make_dimension(), self.make_dimension() if name.is_capital else UNIT_DIMENSION)
            for name in arrays
        }
        self.shapes |= {name: self.shapes[name][::-1] for name in rows}
        # Pairs of dimensions that must differ, and the error message for each pair of sides that cannot be unified.
        self.distinct_pairs = [shape for shape in self.shapes.values() if UNIT_DIMENSION in shape]
        self.mismatches: dict[tuple[Node, Node], str] = {}

    def make_dimension(self) -> str:
        dimension = f"?{len(self.parents)}"
        return self.parents.setdefault(dimension, dimension)

    def find_root(self, dimension: str) -> str:
        while (parent := self.parents.get(dimension, dimension)) != dimension:
            dimension = parent
        return dimension

    def get_name_shape(self, name: Name) -> Shape | None:
        shape = self.shapes.get(name)
        rooted = shape and (self.find_root(shape[0]), self.find_root(shape[1]))
        return None if rooted == SCALAR else rooted

    def declare_shape(self, name: Name, shape: Shape) -> None:
        self.try_unification(self.unify_shapes, self.shapes[name], shape, "it is declared with two shapes")

    def try_unification(self, unify: Callable[..., object], *arguments: object) -> str | None:
        """Call `unify` with `arguments`. On a mismatch, roll the dimensions back and return the error message."""
        before = dict(self.parents)
        try:
            unify(*arguments)
        except ShapeMismatchError as mismatch:
            self.parents = {dimension: before.get(dimension, dimension) for dimension in self.parents}
            return str(mismatch)
        return None

    def add_constraints(self, node: Node) -> None:
        """Unify the dimensions in `node`. An invalid side is reported only for the first link that contains it."""
        if not isinstance(node, Chain):
            self.try_unification(self.infer_shape, node)
        elif all(link.relation in ("=", ":=", "≡", "≝") for link in node.links):
            for left, right in pairwise(node.sides):
                has_earlier_mismatch = left is not node.first and self.try_unification(self.infer_shape, left)
                if not has_earlier_mismatch and (mismatch := self.try_unification(self.unify_sides, left, right)):
                    self.mismatches[left, right] = mismatch

    def unify_sides(self, left: Node, right: Node) -> None:
        first, second = self.infer_shape(left), self.infer_shape(right)
        if first and second:
            self.unify_shapes(first, second, "the two sides have different shapes")

    def unify_dimensions(self, first: str, second: str, message: str) -> None:
        first, second = sorted(
            (self.find_root(first), self.find_root(second)), key=lambda dimension: (dimension[0] == "?", dimension)
        )
        if first == second:
            return
        if second[0] != "?" or any(
            {self.find_root(a), self.find_root(b)} == {first, second} for a, b in self.distinct_pairs
        ):
            raise ShapeMismatchError(message)
        self.parents[second] = first

    def unify_shapes(self, first: Shape, second: Shape, message: str) -> None:
        self.unify_dimensions(first[0], second[0], message)
        self.unify_dimensions(first[1], second[1], message)

    def is_scalar(self, shape: Shape | None) -> bool:
        return shape is not None and self.find_root(shape[0]) == self.find_root(shape[1]) == UNIT_DIMENSION

    def infer_shape(self, node: Node) -> Shape | None:
        """Return the shape of `node`, or None if any shape is valid."""
        match node:
            case Name() if is_identity(node) and self.pattern(node) in self.shapes:
                size = node.subscripts[0] if node.subscripts else self.make_dimension()
                return size, size
            case Name():
                return self.shapes.get(self.pattern(node), SCALAR)
            case Number(value):
                return SCALAR if value else None
            case Brackets((body,)) | Neg(body) | Sum(body) | Div(body) | Moment("E", (body,)):
                return self.infer_shape(body)
            case Transpose(body) | Prime(body):
                shape = self.infer_shape(body)
                return shape and (shape[1], shape[0])
            case Add(terms):
                shapes = [shape for term in terms if (shape := self.infer_shape(term))]
                for shape in shapes[1:]:
                    self.unify_shapes(shapes[0], shape, "it adds terms of different shapes")
                return shapes[0] if shapes else None
            case Mul(factors):
                return self.infer_product_shape(factors)
            case Power(base):
                return self.require_square(base, "it takes an inverse or a power of a matrix that need not be square")
            case Apply("tr" | "det", (body,)):
                self.require_square(body, "it takes the trace or determinant of a matrix that need not be square")
                return SCALAR
            case Moment("Var" | "Cov", arguments):
                first, last = self.infer_shape(arguments[0]), self.infer_shape(arguments[-1])
                for shape in filter(None, (first, last)):
                    self.unify_dimensions(
                        shape[1], UNIT_DIMENSION, "it takes the variance of a matrix that is not a column vector"
                    )
                return first and last and (first[0], last[0])
        for child in node.iter_children():
            self.infer_shape(child)
        return None if isinstance(node, Call | Derivative) or not isinstance(node, Apply) else SCALAR

    def require_square(self, node: Node, message: str) -> Shape | None:
        shape = self.infer_shape(node)
        if shape:
            self.unify_dimensions(*shape, message)
        return shape

    def infer_product_shape(self, factors: tuple[Node, ...]) -> Shape | None:
        """Return the shape of a product. A row after a matrix starts a 1×1 subproduct, which a column completes."""
        shapes = [self.infer_shape(factor) for factor in factors]
        if None in shapes:
            return None
        pending: list[Shape] = []
        for shape in filter(None, shapes):
            if self.is_scalar(shape):
                continue
            if pending and (
                self.find_root(shape[0]) != UNIT_DIMENSION or self.find_root(pending[-1][1]) == UNIT_DIMENSION
            ):
                last = pending.pop()
                self.unify_dimensions(last[1], shape[0], "the factors of a product are not conformable")
                shape = (last[0], shape[1])
            pending += [] if self.is_scalar(shape) else [shape]
        for left, right in pairwise(pending):
            self.unify_dimensions(left[1], right[0], "the factors of a product are not conformable")
        return (pending[0][0], pending[-1][1]) if pending else SCALAR
