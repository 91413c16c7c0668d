"""The contents of `using=`: earlier answers, and an inverse, which is verified before it is used."""

from collections.abc import Sequence
from typing import Any

import sympy as sp

from workings.answer import Answer
from workings.errors import WorkingsError
from workings.inputs.numbers import number
from workings.syntax import Chain, Node, ast_to_sympy
lazy from workings.notation.reader import read


def list_facts(using: object) -> Sequence[object]:
    """`using` as a list of facts. One fact, even a matrix as a list of rows, may stand alone."""
    if not isinstance(using, list | tuple):
        return [] if using is None else [using]
    is_matrix = using and all(_is_row(row) and not any(map(_is_row, row)) for row in using)
    return [using] if is_matrix else using


def find_supplied_matrices(using: object) -> list[object]:
    return [fact for fact in list_facts(using) if not isinstance(fact, Answer)]


def verify_inverse(fact: object, matrix: sp.MatrixBase, name: str) -> None:
    """Raise an error unless `fact` is the inverse of `matrix`, which is called `name`."""
    inverse = _parse_matrix(fact, name)
    if inverse.shape != matrix.shape:
        raise WorkingsError(
            f"The supplied inverse is {inverse.rows}×{inverse.cols}, but {name} is {matrix.rows}×{matrix.cols}."
        )
    for (i, j), entry in (inverse * matrix - sp.eye(matrix.rows)).expand().todok().items():
        raise WorkingsError(
            f"The supplied matrix is not the inverse of {name}: their product has {entry + int(i == j)} in row "
            f"{i + 1}, column {j + 1}, where the identity has {int(i == j)}. Correct it, or leave it out."
        )


def _is_row(item: object) -> bool:
    return isinstance(item, list | tuple)


def _parse_matrix(fact: Any, name: str) -> sp.Matrix:
    if isinstance(fact, str):
        fact = read(fact)
    if isinstance(fact, Node):
        fact = ast_to_sympy(fact.last if isinstance(fact, Chain) else fact)
    rows = fact.tolist() if hasattr(fact, "tolist") else fact
    if not (_is_row(rows) and rows and all(_is_row(row) and len(row) == len(rows[0]) for row in rows)):
        raise WorkingsError(f"using= takes earlier answers, or the inverse of {name} as a list of rows or in LaTeX.")
    return sp.Matrix([[number(entry, "An entry of the supplied inverse") for entry in row] for row in rows])
