"""Absolute convergence of a series, without which an expectation does not exist."""

import sympy as sp

from workings.probability.calculus.budget import try_within_budget
from workings.probability.calculus.integrals import DivergenceError, resolve_sign_as_negative
from workings.probability.model.conditions import find_sign


def require_convergent_ratio(ratio: sp.Expr) -> None:
    """Raise `DivergenceError` unless |ratio| < 1. For a symbolic `ratio`, that becomes a condition of the answer."""
    signed_factor = sp.Mul(*(factor for factor in sp.Mul.make_args(ratio) if not isinstance(factor, sp.exp)))
    side = find_sign(signed_factor)
    for direction in (1, -1) if side is None else (side,):
        if resolve_sign_as_negative(direction * ratio - 1) >= 0:
            raise DivergenceError("series")


def _find_ratio(factor: sp.Expr, index: sp.Symbol) -> sp.Expr | None:
    """`factor` at index + 1 divided by `factor` at index, if that is a rational function of `index`."""
    base, exponent = factor.as_base_exp()
    if base.has(index):
        return try_within_budget(lambda: sp.hypersimp(factor, index))
    return None if (slope := exponent.diff(index)).has(index) else base**slope


def require_absolute_convergence(term: sp.Expr, index: sp.Symbol) -> None:
    """Gauss's test on the sum of `term` to infinity. It decides only if consecutive terms have a rational ratio."""
    ratios = [_find_ratio(factor, index) for factor in sp.Mul.make_args(term)]
    if None in ratios:
        return
    numerator, denominator = (sp.Poly(expr, index) for expr in sp.Mul(*ratios).as_numer_denom())
    degree = numerator.degree()
    if degree > denominator.degree():
        raise DivergenceError("series")
    if degree < denominator.degree():
        return
    if (limit := sp.cancel(numerator.LC() / denominator.LC())) not in (1, -1):
        require_convergent_ratio(limit)
        return
    # The terms behave as index^exponent.
    exponent = degree and numerator.nth(degree - 1) / numerator.LC() - denominator.nth(degree - 1) / denominator.LC()
    if resolve_sign_as_negative(sp.cancel(exponent + sp.S.One)) >= 0:
        raise DivergenceError("series")
