"""Row-wise evaluation and summation of a SymPy formula. Polynomials use the integer kernel."""

import operator
from collections.abc import Iterable, Mapping, Sequence, Sized
from functools import reduce
from typing import Any

import sympy as sp
from flint import fmpq

from workings.errors import WorkingsError
from workings.exact.columns import RationalColumn, compute_cross_product
from workings.exact.rationals import flint_to_rational
from workings.inputs.frames import parse_sample
from workings.inputs.numbers import number

type ObservedValues = RationalColumn | Sequence[sp.Expr]

# An irrational or symbolic value with more operations than this is not expanded.
MAX_EXPANDED_OPERATION_COUNT = 400


def parse_observations(values: Any, name: str) -> ObservedValues:
    """Convert the user's `values` for `name` to an exact column."""
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise WorkingsError(f"{name} has a value for each observation, so it takes a list, such as [1, 2, 3].")
    values = values if isinstance(values, Sized) else list(values)
    if not len(values):
        raise WorkingsError(f"{name} has no values. Give at least one.")
    if isinstance(values, list | tuple | sp.MatrixBase) and any(isinstance(value, sp.Basic | str) for value in values):
        return [number(value, f"Value {row} of {name}", datum=True) for row, value in enumerate(values, 1)]
    return parse_sample(values, name)


def evaluate_by_rows(formula: sp.Expr, columns: Mapping[sp.Symbol, ObservedValues]) -> ObservedValues:
    """Evaluate `formula` at each row of `columns`. An undefined value is NaN, infinite or not real."""
    first = next(iter(columns.values()))
    if isinstance(first, RationalColumn) and all(
        _has_kernel(operand, columns) for operand in sp.preorder_traversal(formula)
    ):
        return first.make_constant(0) + _evaluate_by_columns(formula, columns)
    return [formula.xreplace(dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]


def sum_observations(values: ObservedValues) -> sp.Expr:
    if isinstance(values, RationalColumn):
        return flint_to_rational(compute_cross_product([values], [values.make_constant(1)])[0, 0])
    fractions = sum((fmpq(value.p, value.q) for value in values if value.is_Rational), fmpq(0))
    return expand_fraction(sp.Add(flint_to_rational(fractions), *(value for value in values if not value.is_Rational)))


def expand_fraction(value: sp.Expr) -> sp.Expr:
    """Return a short irrational or symbolic `value` as one fraction with expanded numerator and denominator."""
    if (
        value.is_Matrix
        or value.is_Rational
        or value.has(sp.Piecewise, sp.Max, sp.Min)
        or value.count_ops() > MAX_EXPANDED_OPERATION_COUNT
    ):
        return value
    numerator, denominator = sp.fraction(sp.together(value))
    return sp.expand(numerator, log=False) / sp.expand(denominator, log=False)


def _has_kernel(operand: sp.Expr, columns: Mapping[sp.Symbol, ObservedValues]) -> bool:
    if operand.is_Pow:
        return bool(operand.exp.is_Integer and operand.exp > 0)
    return isinstance(columns.get(operand), RationalColumn) or isinstance(
        operand, sp.Rational | sp.Add | sp.Mul | sp.Abs
    )


def _evaluate_by_columns(formula: sp.Expr, columns: Mapping[sp.Symbol, Any]) -> Any:
    if formula.is_Atom:
        return fmpq(formula.p, formula.q) if formula.is_Rational else columns[formula]
    if formula.is_Pow:
        return _evaluate_by_columns(formula.base, columns) ** int(formula.exp)
    operands = [
        _evaluate_by_columns(operand, columns)
        for operand in sorted(formula.args, key=lambda operand: operand.is_Rational)
    ]
    if isinstance(formula, sp.Abs):
        return operands[0] * operands[0].compute_signs()
    return reduce(operator.add if formula.is_Add else operator.mul, operands)
