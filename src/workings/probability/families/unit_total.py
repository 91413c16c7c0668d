"""Validation that the total probability of a declared distribution is 1."""

import sympy as sp

from workings.errors import WorkingsError
from workings.notation.text import text
from workings.probability.model.conditions import find_sign, use_conditions
from workings.syntax import Chain, concluded, sympy_to_ast

_ROUNDING_ERROR = sp.Rational(1, 10**12)


def require_unit_total(total_mass: sp.Expr, claim: str, remedy: str) -> None:
    with use_conditions(()):
        if total_mass == 1 or find_sign(total_mass - 1) == 0:
            return
    total_text = text(concluded(Chain(sympy_to_ast(total_mass, decimals=True)), total_mass, decimals=True))
    if total_mass.is_Rational and abs(total_mass - 1) < _ROUNDING_ERROR:
        remedy = "A computed float, such as 1 - 0.7, carries a rounding error. Type the decimal or use a Fraction."
    if total_mass.free_symbols:
        remedy = "To find the constant that makes it 1, use normalizing_constant."
    raise WorkingsError(f"{claim} {total_text}, not 1. {remedy}")
