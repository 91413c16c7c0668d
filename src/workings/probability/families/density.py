"""The base classes of continuous families."""

import sympy as sp

from workings.exact import tails
from workings.probability.families.declared import DeclaredVariable
from workings.probability.model.symbols import DensityPiece

# A formula, with the lower and upper bounds of the interval on which it applies.
type DensitySpan = tuple[sp.Expr, sp.Expr, sp.Expr]


class Density(DeclaredVariable):
    """A continuous family on its `support`. A subclass must define `density`."""

    continuous = True
    # The CDF on each interval, if it was computed while deriving the density.
    cdf_spans: tuple[DensitySpan, ...] = ()

    def density(self, x: sp.Expr) -> sp.Expr:
        """f(x), for x in the support."""
        raise NotImplementedError

    def below(self, x: sp.Expr) -> sp.Expr | None:
        """P(X ≤ x), for x in the support."""
        return None

    def quantile(self, p: sp.Expr) -> sp.Expr | None:
        return None

    def compute_area(self, lower: sp.Expr, upper: sp.Expr) -> sp.Expr | None:
        """P(lower ≤ X ≤ upper), for bounds in the support."""
        cdf_at_bounds = dict(zip(self.support, (sp.S.Zero, sp.S.One), strict=True))
        start, end = (cdf_at_bounds[x] if x in cdf_at_bounds else self.below(x) for x in (lower, upper))
        return None if start is None or end is None else end - start

    @property
    def spans(self) -> list[DensitySpan]:
        return [(self.density(self.symbol), *self.support)]

    def find_closed_bounds(self, span: DensitySpan) -> tuple[bool, bool]:
        """Whether each bound of `span` is included: it is if the formula is finite there and no earlier span includes
        it.
        """
        body, lower, _ = span
        start, end = (
            not x.is_infinite and not body.xreplace({self.symbol: x}).has(sp.zoo, sp.nan, sp.oo) for x in span[1:]
        )
        return start and not any(lower == other[2] and self.find_closed_bounds(other)[1] for other in self.spans), end

    def get_pieces(self) -> list[DensityPiece]:
        return [(body, make_interval_constraints(self.symbol, lower, upper)) for body, lower, upper in self.spans]


def make_interval_constraints(x: sp.Expr, lower: sp.Expr, upper: sp.Expr) -> tuple[sp.Expr, ...]:
    """Return the expressions that are positive exactly for lower < x < upper."""
    return (x - lower,) * (lower != -sp.oo) + (upper - x,) * (upper != sp.oo)


class TabulatedDensity(Density):
    """A family whose probabilities and quantiles are computed by `exact.tails`."""

    @property
    def support(self) -> tuple[sp.Expr, sp.Expr]:
        return sp.S.Zero, sp.oo

    def below(self, x: sp.Expr) -> sp.Expr:
        return tails.compute_cdf(self.family, x, *self.canonical_parameters)

    def compute_area(self, lower: sp.Expr, upper: sp.Expr) -> sp.Expr | None:
        return (
            tails.compute_tail(self.family, lower, *self.canonical_parameters)
            if upper == sp.oo
            else super().compute_area(lower, upper)
        )

    def quantile(self, p: sp.Expr) -> sp.Expr:
        return tails.compute_quantile(self.family, p, *self.canonical_parameters)
