"""Feasibility of linear inequalities, by Fourier–Motzkin elimination."""

from collections.abc import Iterable
from typing import NamedTuple

import sympy as sp

from workings.errors import LimitError
from workings.exact.balls import compute_sign
from workings.limits import MAX_FOURIER_MOTZKIN_ROW_COUNT


class _LinearInequality(NamedTuple):
    """Σ coefficient × monomial ≥ 0, or > 0 if `is_strict`. The constant term has the monomial 1."""

    coefficients: frozendict[sp.Expr, sp.Expr]
    is_strict: bool


def is_feasible(conditions: Iterable[tuple[sp.Expr, str]]) -> bool:
    """Return whether every (expression, operator) can hold against 0.

    Each monomial is an independent variable, and each ≠ is tested separately.
    """
    conditions = list(conditions)
    rows = {row for expression, operator in conditions for row in _make_rows(expression, operator)}
    return _has_solution(rows) and all(
        any(_has_solution(rows | set(_make_rows(expression, side))) for side in "<>")
        for expression, operator in conditions
        if operator == "≠"
    )


def split_monomials(expression: sp.Expr) -> dict[sp.Expr, sp.Expr]:
    """Return the numeric coefficient of each monomial of `expression`."""
    coefficients: dict[sp.Expr, sp.Expr] = {}
    for term in sp.Add.make_args(sp.expand(expression)):
        symbols = term.free_symbols
        coefficient, monomial = term.as_independent(*symbols, as_Add=False) if symbols else (term, sp.S.One)
        coefficients[monomial] = coefficients.get(monomial, 0) + coefficient
    return coefficients


def _make_rows(expression: sp.Expr, operator: str) -> list[_LinearInequality]:
    directions = {"=": (1, -1), "≠": (), ">": (1,), "≥": (1,), "<": (-1,), "≤": (-1,)}[operator]
    return [_normalize_row(split_monomials(direction * expression), operator in "<>") for direction in directions]


def _normalize_row(coefficients: dict[sp.Expr, sp.Expr], is_strict: bool) -> _LinearInequality:
    """Return the row without zero coefficients, scaled so that its positive multiples compare equal."""
    nonzero = {monomial: value for monomial, value in coefficients.items() if compute_sign(value)}
    scale = nonzero[min(nonzero, key=sp.default_sort_key)] if nonzero else sp.S.One
    scale *= compute_sign(scale)
    return _LinearInequality(frozendict({monomial: value / scale for monomial, value in nonzero.items()}), is_strict)


def _has_solution(rows: set[_LinearInequality]) -> bool:
    while variables := {monomial for row in rows for monomial in row.coefficients if monomial != 1}:
        partitions = {variable: _partition_rows(rows, variable) for variable in sorted(variables, key=str)}
        variable = min(partitions, key=lambda key: len(partitions[key][1]) * len(partitions[key][-1]))
        lower, upper, others = (partitions[variable][direction] for direction in (1, -1, 0))
        if len(others) + len(lower) * len(upper) > MAX_FOURIER_MOTZKIN_ROW_COUNT:
            raise LimitError(
                f"Testing the inequalities for consistency takes more than {MAX_FOURIER_MOTZKIN_ROW_COUNT:,} "
                "rows. State fewer."
            )
        rows = {*others, *(_combine_rows(first, second, variable) for first in lower for second in upper)}
    return all(compute_sign(row.coefficients.get(sp.S.One, sp.S.Zero)) >= row.is_strict for row in rows)


def _partition_rows(rows: set[_LinearInequality], variable: sp.Expr) -> dict[int, list[_LinearInequality]]:
    """Group `rows` by the sign of their coefficient of `variable`."""
    partition: dict[int, list[_LinearInequality]] = {-1: [], 0: [], 1: []}
    for row in rows:
        partition[compute_sign(row.coefficients.get(variable, sp.S.Zero))].append(row)
    return partition


def _combine_rows(lower: _LinearInequality, upper: _LinearInequality, variable: sp.Expr) -> _LinearInequality:
    """Return the positive combination of `lower` and `upper` in which `variable` cancels."""
    first, second = lower.coefficients, upper.coefficients
    combined = {
        monomial: second.get(monomial, 0) * first[variable] - first.get(monomial, 0) * second[variable]
        for monomial in {*first, *second} - {variable}
    }
    return _normalize_row(combined, lower.is_strict or upper.is_strict)
