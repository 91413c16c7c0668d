"""The invariants that every result of this package must satisfy before it is returned."""

import sympy as sp
from flint import ctx

from workings.errors import WorkingsError
from workings.exact.balls import PRECISION_LOCK, sympy_to_ball

type ResultBounds = tuple[sp.Expr, sp.Expr]

UNBOUNDED: ResultBounds = (-sp.oo, sp.oo)
NONNEGATIVE: ResultBounds = (sp.S.Zero, sp.oo)
UNIT_INTERVAL: ResultBounds = (sp.S.Zero, sp.S.One)
OPERATOR_BOUNDS = frozendict(
    P=UNIT_INTERVAL, E=UNBOUNDED, Var=NONNEGATIVE, SD=NONNEGATIVE, Cov=UNBOUNDED, Corr=(sp.S.NegativeOne, sp.S.One)
)
_PRECISION_BITS = 64


def validate_result(value: object, bounds: ResultBounds) -> None:
    """Raise unless `value`, or each entry of a dict or list, is finite and real, and not provably outside `bounds`."""
    entries = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
    for entry in entries:
        if not isinstance(entry, sp.Basic):
            continue
        if not entry.is_Rational and is_undefined(entry):
            raise WorkingsError(
                "The result is not a finite real number. Check that the expression is defined for every value of its "
                "variables, and that the parameters are in their ranges."
            )
        if entry.is_number and (_is_below(entry, bounds[0]) or _is_below(bounds[1], entry)):
            raise WorkingsError(
                f"The result would lie outside [{bounds[0]}, {bounds[1]}], which is impossible. Check that the "
                "parameters are in their ranges, and that no probability or density is negative."
            )


def is_undefined(value: sp.Basic) -> bool:
    """Whether `value` has a part that is infinite, indeterminate or not real."""
    if value.has(sp.nan, sp.zoo, sp.I, sp.AccumBounds) or (value.has(sp.oo, -sp.oo) and not value.has(sp.Sum)):
        return True
    return any(power.base.is_Rational and power.base < 0 and power.exp.is_number for power in value.atoms(sp.Pow))


def _is_below(left: sp.Expr, right: sp.Expr) -> bool:
    """Whether left < right is certain. One interval of low precision decides, so that the check stays cheap."""
    if left.is_Rational and right.is_Rational:
        return bool(left.p * right.q < right.p * left.q)
    if left is sp.oo or right is -sp.oo or left.free_symbols or right.free_symbols:
        return False
    with PRECISION_LOCK, ctx.workprec(_PRECISION_BITS):
        return bool(sympy_to_ball(left) < sympy_to_ball(right))
