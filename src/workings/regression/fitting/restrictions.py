"""Coefficients by name, and linear combinations of them such as "educ - exper" or "x1 + 2*x2 = 1"."""

from collections.abc import Iterable
from functools import reduce
from typing import Any, NamedTuple

from flint import fmpq

from workings.answer.answer import format_summary
from workings.errors import WorkingsError
from workings.inputs.frames import format_suggestion
from workings.regression.fitting.expressions import FormulaNode, parse_expression
from workings.regression.fitting.names import find_coefficient_index, find_term_indexes, is_aliased
from workings.regression.fitting.vectors import parse_number
from workings.syntax import is_readable


class CoefficientDict(dict[str, Any]):
    """A dict that also finds a name as R, statsmodels or other spacing would spell it."""

    def __missing__(self, name: str) -> Any:
        names = list(self)
        if (index := find_coefficient_index(name, names)) is None:
            raise UnknownCoefficientError(_describe_unknown_coefficient(name, names))
        return self[names[index]]

    def __repr__(self) -> str:
        """An exact value that is too long to read is abbreviated."""
        values = (str(value) if is_readable(value) else format_summary(value) for value in self.values())
        return "{" + ", ".join(f"{name!r}: {value}" for name, value in zip(self, values, strict=True)) + "}"


class UnknownCoefficientError(WorkingsError, KeyError):
    __str__ = WorkingsError.__str__


class AffineCombination(NamedTuple):
    """weights · β + offset."""

    weights: list[fmpq]
    offset: fmpq

    def add_combination(self, other: AffineCombination) -> AffineCombination:
        return AffineCombination(
            [a + b for a, b in zip(self.weights, other.weights, strict=True)], self.offset + other.offset
        )

    def scale_by(self, factor: fmpq | int) -> AffineCombination:
        return AffineCombination([weight * factor for weight in self.weights], self.offset * factor)


def parse_weights(text: object, names: list[str]) -> list[fmpq]:
    """The weights of one coefficient, or of a combination without a constant."""
    if not isinstance(text, str):
        raise WorkingsError(_describe_unknown_coefficient(repr(text), names))
    if (index := find_coefficient_index(text, names)) is not None:
        return _make_unit_combination(index, names).weights
    root = parse_expression(text)
    weights, offset = _node_to_combination(root, names) if root.kind not in ("=", "==") else ([], 1)
    if offset or not any(weights):
        raise root.make_error('Name a coefficient or a combination, such as "a - b". A test takes its value as null=.')
    return weights


def parse_restrictions(texts: Iterable[object], names: list[str]) -> list[AffineCombination]:
    """The expression that each restriction sets to 0. A bare name is set to 0, and so is every level of a category."""
    restrictions = []
    for text in texts:
        if isinstance(text, list | tuple):
            restrictions += parse_restrictions(text, names)
        elif not isinstance(text, str):
            raise WorkingsError(f'A restriction is text, such as "x1 = 0" or "x1 = x2", but one is {text!r}.')
        elif (index := find_coefficient_index(text, names)) is not None:
            restrictions.append(_make_unit_combination(index, names))
        else:
            restrictions += [
                equation
                for node in parse_expression(text, allow_commas=True).operands
                for equation in _node_to_equations(node, names)
            ]
    return restrictions


def _node_to_equations(node: FormulaNode, names: list[str]) -> list[AffineCombination]:
    """The restrictions in `node`. A chain such as a = b = 0 gives two."""
    if node.kind == "group":
        return _node_to_equations(node.operands[0], names)
    sides = []
    while node.kind in ("=", "=="):
        node, last = node.operands
        sides.append(last)
    sides = [node, *reversed(sides)]
    levels = find_term_indexes(node.source_text, names)
    if levels and [side.source_text for side in sides[1:]] in ([], ["0"]):
        return [_make_unit_combination(index, names) for index in levels]
    *firsts, final = [_node_to_combination(side, names) for side in sides]
    return [first.add_combination(final.scale_by(-1)) for first in firsts] or [final]


def _node_to_combination(node: FormulaNode, names: list[str]) -> AffineCombination:
    if node.kind == "number":
        return AffineCombination([fmpq(0)] * len(names), parse_number(node))
    if (
        index := find_coefficient_index(node.word if node.kind in ("name", "text") else node.source_text, names)
    ) is not None:
        return _make_unit_combination(index, names)
    if node.kind in ("name", "text", "call", "level", ":"):
        raise node.make_error(_describe_unknown_coefficient(node.source_text, names))
    operands = [_node_to_combination(operand, names) for operand in node.operands]
    first, last = operands[0], operands[-1]
    match node.kind:
        case "group" | "negative" | "subtrahend":
            return first.scale_by(1 if node.kind == "group" else -1)
        case "+":
            return reduce(AffineCombination.add_combination, operands)
        case "*" if not any(first.weights):
            return last.scale_by(first.offset)
        case "*" | "/" if not any(last.weights) and (last.offset or node.kind == "*"):
            return first.scale_by(last.offset if node.kind == "*" else 1 / last.offset)
    raise node.make_error('Only sums of multiples of coefficients can be tested, such as "x1 + 2*x2 = 1".')


def _make_unit_combination(index: int, names: list[str]) -> AffineCombination:
    return AffineCombination([fmpq(int(other == index)) for other in range(len(names))], fmpq(0))


def _describe_unknown_coefficient(name: str, names: list[str]) -> str:
    if is_aliased(name, names):
        return (
            f"The column {name} was left out of the fit, because the other columns determine it, so it has no "
            "coefficient. Add the terms of lower order, as in f*g, or drop the intercept."
        )
    return f"The fit has no coefficient named {name}. {format_suggestion(str(name), names, 'coefficients')}"
