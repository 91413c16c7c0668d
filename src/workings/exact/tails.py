"""Certified probabilities and quantiles of the t, χ², F, Gamma, Beta and standard Normal distributions.

`family` is named as in a `DistributionNode`, and the parameters follow the point: `compute_tail("t", x, df)`,
`compute_quantile("N", p)`, `compute_cdf("Gamma", x, shape, rate)`. A probability is always represented by the tail away
from the centre, or by 1 minus that tail. It therefore keeps its relative accuracy however small it is, and the two
tails sum to exactly 1.
"""

from enum import StrEnum
from functools import lru_cache

import sympy as sp
from flint import arb, ctx

from workings.exact.balls import PRECISION_LOCK, CertifiedFunction, compute_sign
from workings.exact.families import (
    BetaNumerics,
    ChiSquaredNumerics,
    FamilyNumerics,
    GammaNumerics,
    SnedecorFNumerics,
    StudentTNumerics,
)
from workings.exact.normal import Phi
from workings.exact.rationals import MAX_FACTORING_BITS, count_bits
from workings.exact.roots import find_root
from workings.limits import MAX_TAIL_PRECISION_BITS

# `doit`, and therefore `simplify`, expands to a closed form if no parameter exceeds this value.
MAX_CLOSED_FORM_PARAMETER = 400


class FunctionKind(StrEnum):
    CDF = "cdf"
    TAIL = "tail"
    QUANTILE = "quantile"


def compute_cdf(family: str, x: sp.Expr, *parameters: sp.Expr | int) -> sp.Expr:
    """Return P(X ≤ x)."""
    return _FUNCTION_CLASSES[family, FunctionKind.CDF](x, *parameters)


def compute_tail(family: str, x: sp.Expr, *parameters: sp.Expr | int) -> sp.Expr:
    """Return P(X > x)."""
    return Phi(-x) if family == "N" else _FUNCTION_CLASSES[family, FunctionKind.TAIL](x, *parameters)


def compute_quantile(family: str, p: sp.Expr, *parameters: sp.Expr | int) -> sp.Expr:
    """Return the x at which P(X ≤ x) = p."""
    return _FUNCTION_CLASSES[family, FunctionKind.QUANTILE](p, *parameters)


class CertifiedDistributionFunction(FamilyNumerics, CertifiedFunction):
    """A family's CDF, tail or quantile function. Its arguments are the point or probability, then the parameters."""

    kind: FunctionKind
    is_real = True


class _TailProbability(CertifiedDistributionFunction):
    is_nonnegative = True

    @classmethod
    def eval(cls, x: sp.Expr, *parameters: sp.Expr) -> sp.Expr | None:
        upper = cls._canonicalize_tail(x, *parameters)
        return upper if upper is None or cls.kind is FunctionKind.TAIL else 1 - upper

    @classmethod
    def _canonicalize_tail(cls, x: sp.Expr, *parameters: sp.Expr) -> sp.Expr | None:
        """Return P(X > x) in canonical form, or None if this function application is already canonical."""
        if isinstance(x, _Quantile) and (x.family, x.args[1:]) == (cls.family, parameters):
            return 1 - x.args[0]
        if x.is_infinite:
            return sp.S.Zero if x.is_extended_positive else sp.S.One
        if x.is_number and cls.support_minimum.is_finite and compute_sign(x - cls.support_minimum) <= 0:
            return sp.S.One
        if x.is_number and cls.support_maximum.is_finite and compute_sign(x - cls.support_maximum) >= 0:
            return sp.S.Zero
        if (closed_form := cls._find_small_closed_tail(cls.max_eager_parameter, x, *parameters)) is not None:
            return closed_form
        if not (offset := x - cls.get_centre(*parameters)).is_number:
            return None
        offset_sign = compute_sign(offset)
        if cls.support_minimum.is_infinite and offset_sign <= 0:
            return 1 - compute_tail(cls.family, -x, *parameters) if offset_sign else sp.S.Half
        if (offset_sign >= 0) == (cls.kind is FunctionKind.TAIL):
            return None
        return (
            compute_tail(cls.family, x, *parameters)
            if offset_sign >= 0
            else 1 - compute_cdf(cls.family, x, *parameters)
        )

    @classmethod
    def _find_small_closed_tail(cls, max_parameter: int, x: sp.Expr, *parameters: sp.Expr) -> sp.Expr | None:
        is_small = all(parameter.is_Rational and parameter <= max_parameter for parameter in parameters)
        if is_small and all(count_bits(rational) <= MAX_FACTORING_BITS // 4 for rational in x.atoms(sp.Rational)):
            return cls.find_closed_tail(x, *parameters)
        return None

    def doit(self, deep: bool = True, **hints: object) -> sp.Expr:
        upper = self._find_small_closed_tail(MAX_CLOSED_FORM_PARAMETER, *self.args) if deep else None
        return self if upper is None else upper if self.kind is FunctionKind.TAIL else 1 - upper

    @classmethod
    def compute_ball(cls, *arguments: arb) -> arb:
        with PRECISION_LOCK, ctx.workprec(min(ctx.prec, MAX_TAIL_PRECISION_BITS)):
            return cls.compute_tails(*arguments)[cls.kind is FunctionKind.TAIL]


class _Cdf(_TailProbability):
    kind = FunctionKind.CDF


class _Tail(_TailProbability):
    kind = FunctionKind.TAIL


class _Quantile(CertifiedDistributionFunction):
    kind = FunctionKind.QUANTILE

    @classmethod
    def eval(cls, p: sp.Expr, *parameters: sp.Expr) -> sp.Expr | None:
        if p in (0, 1):
            return cls.support_maximum if p else cls.support_minimum
        if cls.support_minimum.is_infinite and p.is_Rational and p <= sp.S.Half:
            return sp.S.Zero if p == sp.S.Half else -cls(1 - p, *parameters)
        return cls.find_closed_quantile(p, *parameters)

    @classmethod
    def compute_ball(cls, *arguments: arb) -> arb:
        encoded_arguments = tuple((argument.mid().man_exp(), argument.rad().man_exp()) for argument in arguments)
        return cls._solve_cached(min(ctx.prec, MAX_TAIL_PRECISION_BITS), encoded_arguments)

    @classmethod
    @lru_cache(maxsize=256)
    def _solve_cached(cls, precision: int, encoded_arguments: tuple[tuple[object, object], ...]) -> arb:
        """Solve for the quantile. It is cached because rounding requests one quantile several times.

        Balls are not hashable, so `encoded_arguments` holds the mantissa and exponent of each midpoint and radius.
        """
        p, *parameters = (arb(*argument) for argument in encoded_arguments)

        def compute_residual(u: arb) -> arb:
            """Return the log-odds of the CDF minus that of `p`. It is nearly linear in `u`, far into both tails."""
            lower, upper = cls.compute_tails(cls.map_to_support(u, *parameters), *parameters)
            return (lower * (1 - p) / (upper * p)).log()

        with PRECISION_LOCK, ctx.workprec(precision):
            return cls.map_to_support(find_root(compute_residual), *parameters)


class NormalQuantile(_Quantile):
    family = "N"
    support_minimum = -sp.oo

    @classmethod
    def eval(cls, p: sp.Expr, *parameters: sp.Expr) -> sp.Expr | None:
        return p.args[0] if isinstance(p, Phi) else super().eval(p)

    @classmethod
    def compute_ball(cls, *arguments: arb) -> arb:
        return arb(2).sqrt() * (2 * (1 - arguments[0])).erfcinv()


class TCdf(StudentTNumerics, _Cdf): ...


class TTail(StudentTNumerics, _Tail): ...


class TQuantile(StudentTNumerics, _Quantile): ...


class ChiSquaredCdf(ChiSquaredNumerics, _Cdf): ...


class ChiSquaredTail(ChiSquaredNumerics, _Tail): ...


class ChiSquaredQuantile(ChiSquaredNumerics, _Quantile): ...


class FCdf(SnedecorFNumerics, _Cdf): ...


class FTail(SnedecorFNumerics, _Tail): ...


class FQuantile(SnedecorFNumerics, _Quantile): ...


class GammaCdf(GammaNumerics, _Cdf): ...


class GammaTail(GammaNumerics, _Tail): ...


class GammaQuantile(GammaNumerics, _Quantile): ...


class BetaCdf(BetaNumerics, _Cdf): ...


class BetaTail(BetaNumerics, _Tail): ...


class BetaQuantile(BetaNumerics, _Quantile): ...


_FUNCTION_CLASSES: frozendict[tuple[str, FunctionKind], type[CertifiedFunction]] = frozendict(
    {
        (function.family, function.kind): function
        for kind in (_Cdf, _Tail, _Quantile)
        for function in kind.__subclasses__()
    }
    | {("N", FunctionKind.CDF): Phi}
)
