"""The items that a sheet's calls take, and their kinds."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set, ValuesView
from decimal import Decimal
from enum import Enum, auto
from numbers import Real
from typing import Any, Protocol, runtime_checkable

import sympy as sp

from workings.answer import Answer, Figure, Step
from workings.syntax import Node, TableNode

_NUMBER_TYPES = (Real, Decimal, sp.Number)
# A string with a formula in it, or with the punctuation of a sentence, is not a label in a sample.
_SENTENCE = re.compile(r"\$.*\$|\\[(\[]|^\S*\s.*[.?!:]\s*$", re.DOTALL)


@runtime_checkable
class HasGivens(Protocol):
    """An item that supplies the steps that show it in a statement, such as a random variable or a fit."""

    def make_given_steps(self) -> Iterable[Step]: ...


@runtime_checkable
class _DataFrame(Protocol):
    """A data frame of any library, such as pandas or Polars."""

    @property
    def columns(self) -> Iterable[object]: ...

    def __getitem__(self, name: object) -> Any: ...

    def __iter__(self) -> Iterator[object]: ...


class ItemKind(Enum):
    TEXT = auto()
    FIGURE = auto()
    # A random variable, a model, a sample or a table.
    DATA = auto()
    # A number or a formula, which may have been taken from an answer.
    VALUE = auto()
    # An answer that has data of its own, such as a fit or a histogram.
    DATA_ANSWER = auto()
    # Any other answer, or arithmetic on answers.
    ANSWER = auto()
    # A table or a step that holds the result of an answer.
    EMBEDDED_RESULT = auto()

    @property
    def is_answer(self) -> bool:
        return self in (ItemKind.ANSWER, ItemKind.DATA_ANSWER)


def classify_item(item: Any) -> ItemKind:
    match item:
        case str():
            return ItemKind.TEXT
        case Answer():
            return ItemKind.DATA_ANSWER if isinstance(item, HasGivens) else ItemKind.ANSWER
        case sp.Expr() if item.is_number:
            return ItemKind.ANSWER
        case Figure():
            return ItemKind.FIGURE
        case TableNode():
            return ItemKind.DATA
        case Step(boxed=True):
            return ItemKind.EMBEDDED_RESULT
        case Step() | Node() | sp.Basic() | sp.MatrixBase() | Real() | Decimal():
            return ItemKind.VALUE
    cell_types = set(map(type, _iterate_cells(item)))
    if any(issubclass(cell_type, Answer) for cell_type in cell_types):
        return ItemKind.EMBEDDED_RESULT
    return ItemKind.VALUE if any(issubclass(cell_type, sp.Basic) for cell_type in cell_types) else ItemKind.DATA


def is_numeric_data_answer(item: object) -> bool:
    """Whether `item` was computed from data, as a fit is. An estimator in symbols has a model instead."""
    if not isinstance(item, Answer) or classify_item(item) is not ItemKind.DATA_ANSWER:
        return False
    values = item.value.values() if isinstance(item.value, dict) else [item.value]
    return not any(isinstance(value, sp.Basic) and value.free_symbols for value in values)


def flatten_items(items: Iterable[object]) -> list[object]:
    """Expand each collection among `items`, recursively. A collection of numbers or labels is one item, a sample."""
    flat_items: list[object] = []
    for item in items:
        if isinstance(item, Iterator | Set | ValuesView):
            item = list(item)
        if isinstance(item, list | tuple) and not _is_sample(item):
            flat_items += flatten_items(item)
        else:
            flat_items.append(item)
    return flat_items


def flatten_solution(solution: object) -> list[object]:
    """Return the items of a `solution=` argument, in whose list every string is text."""
    if isinstance(solution, list | tuple) and any(isinstance(item, str) for item in solution):
        return flatten_items(solution)
    return flatten_items([solution])


def get_columns(item: Any) -> Mapping[object, Any] | None:
    """Return the columns of a dict or a data frame, or None for any other item."""
    if isinstance(item, Mapping):
        return item
    if isinstance(item, _DataFrame):
        return {name: item[name] for name in item.columns}
    return None


def _is_sample(values: list[object] | tuple[object, ...]) -> bool:
    if len(values) == 1 and isinstance(values[0], str):
        return False
    return bool(values) and all(
        not _SENTENCE.search(value) if isinstance(value, str) else isinstance(value, _NUMBER_TYPES) for value in values
    )


def _iterate_cells(item: object) -> Iterator[object]:
    columns = get_columns(item)
    for column in [item] if columns is None else columns.values():
        yield from column if isinstance(column, Iterable) and not isinstance(column, Iterator) else [column]
