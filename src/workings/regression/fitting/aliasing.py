"""The columns that R's coding makes redundant whatever the data are, such as the last cell of `y ~ f:g`."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod

from flint import fmpz_mat

# A column of a design: for each of its variables, the index of the level, or of the column of a numeric variable.
type Cell = tuple[tuple[str, int], ...]


def find_aliased_cells(cells: Sequence[Cell], level_counts: Mapping[str, int]) -> list[Cell]:
    """The `cells` that are linear combinations of earlier ones for any data. The empty cell is the intercept.

    The indicator of a first level is 1 minus those of the other levels. Products of the others and of numeric
    variables are independent for generic data, so the rank is that of the coordinates in this basis.
    """
    coordinates = [_expand_cell(cell, level_counts) for cell in cells]
    basis = {monomial for vector in coordinates for monomial in vector}
    if len(basis) == len(cells):  # Each term spans as many monomials as it has columns, so no two terms overlap.
        return []
    echelon_form, _, rank = fmpz_mat([[vector.get(monomial, 0) for vector in coordinates] for monomial in basis]).rref()
    pivots = {next(index for index in range(row, len(cells)) if echelon_form[row, index]) for row in range(rank)}
    return [cell for index, cell in enumerate(cells) if index not in pivots]


def _expand_cell(cell: Cell, level_counts: Mapping[str, int]) -> dict[Cell, int]:
    """The coefficient of each monomial in `cell`."""
    factors: list[list[tuple[Cell, int]]] = [
        [((), 1), *((((key, other),), -1) for other in range(1, level_counts[key]))]
        if key in level_counts and index == 0
        else [(((key, index),), 1)]
        for key, index in cell
    ]
    return {
        sum((monomial for monomial, _ in choice), ()): prod(sign for _, sign in choice) for choice in product(*factors)
    }
