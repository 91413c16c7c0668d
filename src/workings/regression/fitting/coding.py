"""The columns of each term of a formula, with categories and logicals coded as R's model.matrix codes them."""

import math
import operator
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import product

from workings.errors import WorkingsError
from workings.exact.columns import RationalColumn
from workings.inputs.cells import Category
from workings.regression.fitting.aliasing import Cell, find_aliased_cells
from workings.regression.fitting.expressions import FormulaNode
from workings.regression.fitting.formulas import ModelFormula, get_variable_label, validate_column_count
from workings.regression.fitting.names import NameComponent, make_coefficient_name
from workings.regression.fitting.vectors import FormulaVector

INTERCEPT = "Intercept"


class TermCoding:
    """Which columns the terms of `formula` have, given the `vectors` of its variables in the rows of the fit.

    `levels` has those of each category or logical, and `aliased_names` the columns that are left out as redundant.
    """

    def __init__(self, formula: ModelFormula, vectors: Mapping[str, FormulaVector]) -> None:
        self.levels = {key: vector.levels for key, vector in vectors.items() if vector.levels}
        self.category_keys = {key for key in self.levels if not vectors[key].is_logical}
        self._cells: dict[str, Cell] = {INTERCEPT: ()} if formula.intercept else {}
        self.aliased_names: list[str] = []
        index_ranges = self._choose_index_ranges(formula, vectors)
        r_cells = [cell for ranges in index_ranges.values() for cell in _list_cells(ranges, list(ranges))]
        level_counts = {key: len(levels) for key, levels in self.levels.items()}
        aliased_cells = set(map(frozenset, find_aliased_cells([*self._cells.values(), *r_cells], level_counts)))
        for term in formula.terms:
            ranges = index_ranges[frozenset(term)]
            for cell in _list_cells(ranges, list(term)):
                components = [_name_component(term[key], vectors[key], index, ranges[key]) for key, index in cell]
                name = make_coefficient_name(components, self.aliased_names)
                if frozenset(cell) in aliased_cells:
                    self.aliased_names.append(name)
                elif self._cells.setdefault(name, cell) != cell:
                    raise WorkingsError(f"Two coefficients would be named {name}. Rename that column.")

    def build_columns(self, vectors: Mapping[str, FormulaVector], ones: RationalColumn) -> dict[str, RationalColumn]:
        """The design matrix, for `vectors` whose categories have the `levels` of the fit."""
        columns = {key: _list_columns(vector, key in self.levels) for key, vector in vectors.items()}
        return {
            name: reduce(operator.mul, (columns[key][index] for key, index in cell)) if cell else ones
            for name, cell in self._cells.items()
        }

    def _choose_index_ranges(
        self, formula: ModelFormula, vectors: Mapping[str, FormulaVector]
    ) -> dict[frozenset[str], dict[str, range]]:
        """For each term in R's order, the indexes of the levels or columns that each of its variables contributes.

        A category drops its first level if the rest of the term lies within an earlier term. Without an intercept,
        the first category keeps it.
        """
        index_ranges: dict[frozenset[str], dict[str, range]] = {}
        needs_constant, column_count = not formula.intercept, int(formula.intercept)
        for term in formula.ordered_terms:
            ranges = {key: range(len(self.levels.get(key, ())) or vectors[key].column_count) for key in term}
            category_keys = [key for key in term if key in self.levels]
            for key in category_keys:
                rest = set(term) - {key}
                if not needs_constant and (not rest or any(rest <= earlier for earlier in index_ranges)):
                    ranges[key] = ranges[key][1:]
                needs_constant = False
            index_ranges[frozenset(term)] = ranges
            column_count += math.prod(map(len, ranges.values()))
            causes = (
                f"{get_variable_label(formula.variables[key])} is a category with {len(self.levels[key]):,} levels. "
                for key in category_keys
            )
            validate_column_count(column_count, "".join(causes) + "Use fewer terms.")
        return index_ranges


def _list_cells(ranges: Mapping[str, range], keys: Sequence[str]) -> Iterator[Cell]:
    """The cells of a term. The index of the first of `keys` varies fastest."""
    for indexes in product(*(ranges[key] for key in reversed(keys))):
        yield tuple(zip(keys, reversed(indexes), strict=True))


def _name_component(variable: FormulaNode, vector: FormulaVector, index: int, index_range: range) -> NameComponent:
    """A logical that contributes only its TRUE column has no suffix, since that column is its value."""
    if vector.levels:
        level = vector.levels[index]
        return NameComponent(variable, level, "" if vector.is_logical and len(index_range) == 1 else f"[{level}]")
    suffix = str(index + 1) if len(index_range) > 1 else ""
    return NameComponent(variable, suffix, suffix)


def _list_columns(vector: FormulaVector, has_levels: bool) -> Sequence[RationalColumn]:
    """The indicator of each level, or else the numeric columns."""
    if isinstance(vector.values, Category):
        codes, indexes = vector.values.codes.find_distinct()
        return [
            RationalColumn.from_rationals(int(code == level) for code in codes).take(indexes)
            for level in range(len(vector.levels))
        ]
    return [-vector.values + 1, vector.values] if has_levels else [vector.values, *vector.extra_columns]
