"""Observations, means, sums and order statistics of data."""

import re
from dataclasses import replace
from functools import cmp_to_key
from typing import TYPE_CHECKING

import sympy as sp

from workings.algebra.budget import UndecidedError
from workings.checker.laws.forms import INDICES, SIZE, key_of, outside_sums
from workings.checker.laws.ledger import Ledger
from workings.notation.text import text
from workings.probability.model.conditions import compare_values
from workings.syntax import Apply, Chain, Name, Node, Number, Product, Sum, find_names

if TYPE_CHECKING:
    from workings.checker.laws.valuing import Valuer


def rows_of(node: Node, ledger: Ledger) -> int | None:
    """How many rows the data in `node` have, if it has any that are taken row by row."""
    names = [part for part in ledger.unfolded(node) if isinstance(part, Name)]
    columns = {column for name in names for column in (name, *(each for each, _ in ledger.observed(name)))}
    sizes = {len(ledger.columns[column]) for column in columns if column in ledger.columns}
    if len(sizes) > 1:
        raise UndecidedError("its columns of data differ in length")
    return sizes.pop() if sizes else None


def is_over_data(node: Node, valuer: Valuer) -> bool:
    return any(valuer.ledger.is_data(part) for part in valuer.ledger.unfolded(node) if isinstance(part, Name))


def value(name: Name, valuer: Valuer) -> sp.Expr | None:
    """The value of n, of a mean, or of an observation of a column or of a quantity that is defined row by row."""
    ledger = valuer.ledger
    if name == SIZE and ledger.is_data(name) and ledger.size:
        return sp.Integer(ledger.size)
    if name.accent == "bar":
        return None if ledger.is_grouped else _mean(name, valuer)
    if name in ledger.columns and valuer.row is not None:
        return _cell(name, valuer.row, valuer)
    for column, subscript in ledger.observed(name):
        if column in ledger.columns and (rank := re.fullmatch(r"\((\w+)\)", subscript)):
            ordered = _sorted(_each(column, valuer))
            return ordered[_place(_row(rank[1], valuer), ordered, name)]
        row = _row(subscript, valuer)
        is_rowwise = column in ledger.columns or (ledger.is_rowwise(column) and subscript != "0")
        if (
            row is not None
            and is_rowwise
            and (column in ledger.columns or subscript in INDICES or name not in ledger.equal)
        ):
            return _cell(column, row, valuer)
    if valuer.row is not None and name not in ledger.equal and ledger.is_rowwise(name):
        return _cell(name, valuer.row, valuer)
    return None


def free_rows(node: Node, ledger: Ledger) -> int | None:
    """The number of rows, if `node` is about each observation and not about all of them together."""
    names = outside_sums(node)
    columns = [column for name in names for column, index in ledger.observed(name) if index in INDICES]
    rowwise = [column for column in columns if column in ledger.columns or ledger.is_rowwise(column)]
    return next(filter(None, (rows_of(column.with_subscripts("i"), ledger) for column in rowwise)), None)


def _row(subscript: str, valuer: Valuer) -> int | None:
    if subscript.isdigit():
        return int(subscript)
    if (place := valuer.bound.get(Name(subscript))) is not None:
        return int(place) if place.is_Integer else None
    return valuer.ledger.size if subscript == "n" else valuer.row if subscript in INDICES else None


def _place(row: int | None, column: list | tuple, name: Name) -> int:
    if row is None or not 1 <= row <= len(column):
        raise UndecidedError(f"the data have no observation {text(name)}")
    return row - 1


def _cell(column: Name, row: int, valuer: Valuer) -> sp.Expr | None:
    ledger = valuer.ledger
    with valuer.binding({Name(index): sp.Integer(row) for index in INDICES[:2]}, row):
        if column in ledger.columns:
            return valuer.value(
                ledger.columns[column][_place(row, ledger.columns[column], column.with_subscripts(row))]
            )
        return valuer.unfolded(column.with_subscripts(row), ledger.definitions_of(column))


def _each(node: Node, valuer: Valuer, index: Name | None = None) -> list[sp.Expr]:
    """The value of `node` in each row."""
    values = []
    for row in range(1, (rows_of(node, valuer.ledger) or 0) + 1):
        with valuer.binding({index: sp.Integer(row)} if index else {}, row):
            values.append(valuer.value(node))
    return values


def _mean(name: Name, valuer: Valuer) -> sp.Expr | None:
    column = replace(name, accent="", subscripts=tuple(each for each in name.subscripts if each != "n"))
    if values := _each(column, valuer):
        return sp.Add(*values) / len(values)
    total = key_of(Sum(column.with_subscripts("i")))
    if total in valuer.ledger.equal and name not in valuer.ledger.equal:
        return valuer.value(total) / valuer.value(SIZE)
    return None


def _sorted(values: list[sp.Expr]) -> list[sp.Expr]:
    return sorted(values, key=cmp_to_key(compare_values))


def terms(node: Sum | Product, valuer: Valuer) -> list[sp.Expr] | None:
    """The terms of a sum over all rows of the data. One with numbers for limits is an ordinary sum."""
    if isinstance(node.lower, Chain) or (node.index and node.index.letter not in INDICES) or valuer.space.is_open:
        return None
    is_count = isinstance(node.upper, Name) and node.upper not in valuer.ledger.equal and node.lower == Number(1)
    if node.upper is None or is_count:
        rowwise = any(name.accent != "bar" for name in find_names(node.body))
        return (rowwise and _each(node.body, valuer, node.index)) or None
    if node.index is None and valuer.value(node.upper) == rows_of(node.body, valuer.ledger):
        return _each(node.body, valuer)
    return None


def summary(node: Apply, valuer: Valuer) -> sp.Expr | None:
    """The mean, the median, the largest or the smallest of a column."""
    if len(node.arguments) > 1 and node.function in ("max", "min"):
        return None
    if not (values := _each(node.arguments[0], valuer)):
        raise UndecidedError(f"the text gives no data for {text(node)}")
    if node.function == "mean":
        return sp.Add(*values) / len(values)
    ordered = _sorted(values)
    if node.function == "median":
        return (ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2
    return ordered[-1 if node.function.startswith("max") else 0]
