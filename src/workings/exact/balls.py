"""Ball arithmetic: Arb intervals that are guaranteed to contain the value of a SymPy expression."""

import math
import threading
from collections.abc import Callable, Iterator
from functools import reduce

import sympy as sp
from flint import acb, arb, ctx

from workings.errors import WorkingsError

# FLINT's precision is global to the process, so threads whose `ctx.workprec` blocks interleave restore each other's
# value. Write `with PRECISION_LOCK, ctx.workprec(bits)`. A context manager in Python cannot wrap the two: the call
# budget of the algebra can raise on entry to its `__exit__`, which would leave the lock held.
PRECISION_LOCK = threading.RLock()
# The number of precisions that `refine_ball` tries. Each is twice the previous one.
MAX_PRECISION_ATTEMPTS = 10


class CertifiedFunction(sp.Function):
    """A real function that SymPy lacks. A subclass implements `compute_ball`, from which `evalf` is derived."""

    @staticmethod
    def compute_ball(*arguments: arb) -> arb:
        raise NotImplementedError

    def _eval_evalf(self, prec: int) -> sp.Float | None:
        if self.free_symbols:
            return None
        for interval in refine_ball(self, prec + 20):
            if interval.rel_accuracy_bits() >= prec:
                break
        mantissa, exponent = interval.mid().man_exp()
        return sp.Integer(int(mantissa)) * sp.Float(2, precision=prec) ** int(exponent)


ARB_FUNCTIONS: frozendict[type, Callable[..., arb]] = frozendict(
    {
        type(sp.pi): arb.pi,
        type(sp.E): arb.const_e,
        sp.Add: lambda *terms: sum(terms, arb(0)),
        sp.Mul: lambda *factors: math.prod(factors),
        sp.Max: lambda *values: reduce(arb.max, values),
        sp.Min: lambda *values: reduce(arb.min, values),
        sp.Abs: abs,
        sp.exp: arb.exp,
        sp.log: arb.log,
        sp.sin: arb.sin,
        sp.cos: arb.cos,
        sp.tan: arb.tan,
        sp.asin: arb.asin,
        sp.acos: arb.acos,
        sp.atan: arb.atan,
        sp.sinh: arb.sinh,
        sp.cosh: arb.cosh,
        sp.tanh: arb.tanh,
        sp.erf: arb.erf,
        sp.erfc: arb.erfc,
        sp.gamma: arb.gamma,
        sp.factorial: lambda x: (x + 1).gamma(),
        sp.binomial: lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
        sp.polygamma: lambda order, x: acb(x).polygamma(order).real,
        sp.lowergamma: lambda shape, x: x.gamma_lower(shape),
        sp.uppergamma: lambda shape, x: x.gamma_upper(shape),
    }
)


def sympy_to_ball(value: sp.Expr) -> arb:
    """Return a ball that contains the real constant `value`, at FLINT's current precision."""
    if value.is_Rational:
        return arb(value.p) / arb(value.q)
    if value.is_Pow:
        base, exponent = value.args
        return math.prod([sympy_to_ball(base)] * 2) if exponent == 2 else sympy_to_ball(base) ** sympy_to_ball(exponent)
    if isinstance(value, CertifiedFunction):
        return value.compute_ball(*map(sympy_to_ball, value.args))
    if type(value) in ARB_FUNCTIONS:
        return ARB_FUNCTIONS[type(value)](*map(sympy_to_ball, value.args))
    return _evalf_to_ball(value)


def _evalf_to_ball(value: sp.Expr) -> arb:
    """Return a ball for a constant or function that `ARB_FUNCTIONS` lacks, relying on SymPy's strict `evalf`."""
    try:
        estimate = value.evalf(ctx.dps + 10, strict=True)
    except sp.PrecisionExhausted:
        return arb.nan()
    if not estimate.is_Float and estimate != 0:
        raise WorkingsError(f"{value} is not a finite real number, so it has no decimal.")
    return sympy_to_ball(sp.Rational(estimate)) * arb(1, arb(2) ** -ctx.prec)


def get_midpoint(interval: arb) -> sp.Rational:
    mantissa, exponent = interval.mid().man_exp()
    return int(mantissa) * sp.Integer(2) ** int(exponent)


def refine_ball(value: sp.Expr, precision: int = 64) -> Iterator[arb]:
    """Yield balls that contain `value`, starting at `precision` bits and doubling the precision each time."""
    for doubling in range(MAX_PRECISION_ATTEMPTS):
        with PRECISION_LOCK, ctx.workprec(precision << doubling):
            interval = sympy_to_ball(value)
        yield interval


def compute_sign(value: sp.Expr) -> int:
    """Return the sign of the real constant `value`: -1, 0 or 1."""
    if value.is_Rational:
        return (value.p > 0) - (value.p < 0)
    if value.has(sp.oo, -sp.oo, sp.zoo) and value.is_infinite:
        return 1 if value.is_extended_positive else -1
    for interval in refine_ball(value):
        if interval > 0 or interval < 0:
            return 1 if interval > 0 else -1
    if sp.simplify(value) == 0:
        return 0
    raise WorkingsError(f"Cannot determine the sign of {value}, which may be 0. Simplify the expression.")
