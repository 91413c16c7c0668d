"""The standard Normal's cumulative distribution function."""

import sympy as sp
from flint import arb

from workings.exact.balls import CertifiedFunction


class Phi(CertifiedFunction):
    """Φ(z) = P(Z ≤ z). Write an upper tail as Φ(-z), which keeps its relative accuracy however small it is."""

    is_real = True
    is_nonnegative = True

    @classmethod
    def eval(cls, z: sp.Expr) -> sp.Expr | None:
        return {sp.S.Zero: sp.S.Half, sp.oo: sp.S.One, -sp.oo: sp.S.Zero}.get(z)

    @staticmethod
    def compute_ball(*arguments: arb) -> arb:
        # Far in a tail, Arb's error bound for an inexact argument exceeds the value. erfc is monotone, so use the ends.
        scaled = -arguments[0] / arb(2).sqrt()
        if abs(scaled) > 1000:
            return scaled.lower().erfc().union(scaled.upper().erfc()) / 2
        return scaled.erfc() / 2

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.exp(-(self.args[0] ** 2) / 2) / sp.sqrt(2 * sp.pi)

    def _eval_rewrite_as_erf(self, z: sp.Expr, **hints: object) -> sp.Expr:
        return (1 + sp.erf(z / sp.sqrt(2))) / 2

    def doit(self, deep: bool = True, **hints: object) -> sp.Expr:
        """Rewrite as `erf`. `simplify` calls this on every subexpression, and so reduces Φ(z) + Φ(-z) to 1."""
        return self.rewrite(sp.erf) if deep else self
