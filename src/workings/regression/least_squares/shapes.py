"""Shape inference for the vectors and matrices of an objective."""

from collections.abc import Collection
from typing import cast

import sympy as sp

from workings.algebra.semantics.shapes import SCALAR, is_identity
from workings.algebra.semantics.symbol_table import Declarations, SymbolTable
from workings.errors import WorkingsError
from workings.notation.text import text
from workings.syntax import Chain, Name, Node, Transpose, equation, find_names

_REGRESSOR_NAMES = (Name("x"), Name("z"))


def infer_shapes(objective: Node, relations: Collection[Node]) -> SymbolTable:
    """Infer the most general shapes that make `objective` a scalar and the sides of each relation conformable."""
    vocabulary = SymbolTable([objective, *relations], Declarations())
    shapes = vocabulary.shapes
    mismatch = shapes.try_unification(
        lambda: shapes.unify_shapes(shapes.infer_shape(objective) or SCALAR, SCALAR, "it is a vector or a matrix")
    )
    if shapes.shapes and mismatch:
        raise WorkingsError(f"The objective must be one number, but {mismatch}. A sum of squares is (y - Xb)′(y - Xb).")
    for (left, right), reason in shapes.mismatches.items():
        raise WorkingsError(f"The shapes do not fit in {text(equation(left, right))}: {reason}. Correct it.")
    return vocabulary


def has_scalar_shape(vocabulary: SymbolTable, node: Node) -> bool:
    return vocabulary.shapes.is_scalar(vocabulary.shapes.infer_shape(node) or SCALAR)


def size_ones_vectors(objective: Node, relations: list[Chain]) -> list[Chain]:
    """Return `relations` with 1ₖ for a vector of ones that cannot have n rows, as in 1′b = 1."""

    def size_ones(relation: Chain) -> Chain:
        ones = [name for name in find_names(relation) if is_ones(name) and not name.subscripts]
        if not ones:
            return relation
        shapes = SymbolTable([objective, relation], Declarations()).shapes
        matrix_shapes = filter(None, map(shapes.get_name_shape, find_names(objective)))
        has_n_columns = any(columns == "n" != rows for rows, columns in matrix_shapes)
        if has_n_columns or shapes.mismatches or shapes.try_unification(shapes.infer_shape, objective):
            return cast(Chain, relation.substitute_nodes({name: name.with_subscripts("k") for name in ones}))
        return relation

    return list(map(size_ones, relations))


def make_matrix_symbols(vocabulary: SymbolTable, formula: Node) -> dict[Name, sp.Basic]:
    """Map each vector and matrix in `formula` to its SymPy symbol. The dimensions are named n, k, k_2 and so on."""
    shapes = {name: shape for name in find_names(formula) if (shape := vocabulary.get_kind(name).shape)}
    dimensions = dict.fromkeys(
        dimension for name, shape in shapes.items() for dimension in shape if dimension != "1" and not is_identity(name)
    )
    sizes = {"1": sp.S.One} | {
        dimension: sp.Symbol("nk"[j] if j < 2 else f"k_{j}") for j, dimension in enumerate(dimensions)
    }
    return {
        name: _make_matrix_symbol(name, *(sizes.get(dimension, sp.Symbol("n")) for dimension in shape))
        for name, shape in shapes.items()
    }


def move_scalars_first(objective: Node, unknowns: Collection[Name]) -> Node:
    """Rewrite (y - xb)′ as (y - bx)′, because shape inference takes the last factor of a term for its vector."""
    if not any(isinstance(node, Transpose) for node in objective.walk_tree()):
        return objective
    return objective.substitute_nodes({x * b: b * x for x in _REGRESSOR_NAMES for b in unknowns if not b.bold})


def is_ones(name: Name) -> bool:
    return name.letter in ("1", "iota")


def _make_matrix_symbol(name: Name, rows: sp.Expr, columns: sp.Expr) -> sp.Basic:
    if is_identity(name):
        return sp.Identity(rows)
    return sp.OneMatrix(rows, 1) if is_ones(name) else sp.MatrixSymbol(name.symbol.name, rows, columns)
