"""Numerical methods and closed forms for the distribution families whose tails have no closed form in general."""

import sympy as sp
from flint import arb, ctx

from workings.exact.balls import PRECISION_LOCK
from workings.exact.normal import Phi
from workings.exact.rationals import compute_square_root

# Up to this series length, a small upper tail is computed as 1 minus the lower tail.
MAX_CANCELLATION_TERM_COUNT = 1000


class FamilyNumerics:
    """The numerical methods of a continuous family. Parameters come last, in the order of its `DistributionNode`."""

    family: str
    support_minimum: sp.Expr = sp.S.Zero
    support_maximum: sp.Expr = sp.oo
    # A closed form is substituted on construction if no parameter exceeds this value.
    max_eager_parameter: int = 8

    @staticmethod
    def get_centre(*parameters: sp.Expr) -> sp.Expr:
        """Return a point near the median."""
        raise NotImplementedError

    @staticmethod
    def compute_tails(x: arb, *parameters: arb) -> tuple[arb, arb]:
        """Return P(X ≤ x) and P(X > x), each with full relative accuracy however small it is."""
        raise NotImplementedError

    @staticmethod
    def map_to_support(u: arb, *parameters: arb) -> arb:
        """Map `u` monotonically from the real line onto the support. `u` has roughly the scale of a z-score."""
        raise NotImplementedError

    @staticmethod
    def find_closed_tail(x: sp.Expr, *parameters: sp.Expr) -> sp.Expr | None:
        """Return P(X > x) in elementary functions and Φ, or None if there is no such formula."""
        return None

    @staticmethod
    def find_closed_quantile(p: sp.Expr, *parameters: sp.Expr) -> sp.Expr | None:
        return None


class StudentTNumerics(FamilyNumerics):
    family = "t"
    support_minimum = -sp.oo
    max_eager_parameter = 2

    @staticmethod
    def get_centre(*parameters: sp.Expr) -> sp.Expr:
        return sp.S.Zero

    @staticmethod
    def compute_tails(x: arb, *parameters: arb) -> tuple[arb, arb]:
        (df,) = parameters
        if x.contains(0):
            return (arb(0.5, x.abs_upper()),) * 2  # The density is below 1 everywhere.
        outer_tail = SnedecorFNumerics.compute_tails(x * x, arb(1), df)[1] / 2
        return (1 - outer_tail, outer_tail) if x > 0 else (outer_tail, 1 - outer_tail)

    @staticmethod
    def map_to_support(u: arb, *parameters: arb) -> arb:
        return u.sinh()

    @staticmethod
    def find_closed_tail(x: sp.Expr, *parameters: sp.Expr) -> sp.Expr | None:
        (df,) = parameters
        if df == 1:
            return sp.S.Half - sp.atan(x) / sp.pi
        if not df.is_even:
            return None
        return (
            sp.S.Half
            - x / compute_square_root(df + x**2) * _sum_binomial_series(sp.S.Half, df / (df + x**2), df / 2) / 2
        )


class GammaNumerics(FamilyNumerics):
    family = "Gamma"

    @staticmethod
    def get_centre(*parameters: sp.Expr) -> sp.Expr:
        shape, rate = parameters
        return shape / rate

    @staticmethod
    def compute_tails(x: arb, *parameters: arb) -> tuple[arb, arb]:
        shape, rate = parameters
        return _compute_gamma_tails(rate * x, shape)

    @staticmethod
    def map_to_support(u: arb, *parameters: arb) -> arb:
        shape, rate = parameters
        return shape / rate * (u / (shape + 1).sqrt()).exp()

    @staticmethod
    def find_closed_tail(x: sp.Expr, *parameters: sp.Expr) -> sp.Expr | None:
        shape, rate = parameters
        if shape == sp.S.Half:
            return 2 * Phi(-compute_square_root(2 * rate * x))
        if not shape.is_Integer:
            return None
        return sp.exp(-rate * x) * sp.Add(*((rate * x) ** k / sp.factorial(k) for k in range(shape)))

    @staticmethod
    def find_closed_quantile(p: sp.Expr, *parameters: sp.Expr) -> sp.Expr | None:
        shape, rate = parameters
        return -sp.log(1 - p) / rate if shape == 1 else None


class ChiSquaredNumerics(FamilyNumerics):
    """χ²(k) is Gamma(k/2, 1/2)."""

    family = "ChiSquared"
    max_eager_parameter = 2

    @staticmethod
    def get_centre(*parameters: sp.Expr) -> sp.Expr:
        return parameters[0]

    @staticmethod
    def compute_tails(x: arb, *parameters: arb) -> tuple[arb, arb]:
        return GammaNumerics.compute_tails(x, parameters[0] / 2, arb(0.5))

    @staticmethod
    def map_to_support(u: arb, *parameters: arb) -> arb:
        return GammaNumerics.map_to_support(u, parameters[0] / 2, arb(0.5))

    @staticmethod
    def find_closed_tail(x: sp.Expr, *parameters: sp.Expr) -> sp.Expr | None:
        return GammaNumerics.find_closed_tail(x, parameters[0] / 2, sp.S.Half)


class BetaNumerics(FamilyNumerics):
    family = "Beta"
    support_maximum = sp.S.One

    @staticmethod
    def get_centre(*parameters: sp.Expr) -> sp.Expr:
        a, b = parameters
        return a / (a + b)

    @staticmethod
    def compute_tails(x: arb, *parameters: arb) -> tuple[arb, arb]:
        return _compute_beta_tails(x, 1 - x, *parameters)

    @staticmethod
    def map_to_support(u: arb, *parameters: arb) -> arb:
        a, b = parameters
        return 1 / (1 + b / a / SnedecorFNumerics.map_to_support(u, 2 * a, 2 * b))

    @staticmethod
    def find_closed_tail(x: sp.Expr, *parameters: sp.Expr) -> sp.Expr | None:
        a, b = parameters
        if a.is_Integer:
            return (1 - x) ** b * _sum_binomial_series(b, x, a)
        return 1 - x**a * _sum_binomial_series(a, 1 - x, b) if b.is_Integer else None

    @staticmethod
    def find_closed_quantile(p: sp.Expr, *parameters: sp.Expr) -> sp.Expr | None:
        a, b = parameters
        if a == b and p == sp.S.Half:
            return p
        return p ** (1 / a) if b == 1 else 1 - (1 - p) ** (1 / b) if a == 1 else None


class SnedecorFNumerics(FamilyNumerics):
    """If X is F(m, n), then mX/(mX + n) is Beta(m/2, n/2)."""

    family = "F"
    max_eager_parameter = 2

    @staticmethod
    def get_centre(*parameters: sp.Expr) -> sp.Expr:
        return sp.S.One

    @staticmethod
    def compute_tails(x: arb, *parameters: arb) -> tuple[arb, arb]:
        m, n = parameters
        return _compute_beta_tails(m * x / (m * x + n), n / (m * x + n), m / 2, n / 2)

    @staticmethod
    def map_to_support(u: arb, *parameters: arb) -> arb:
        m, n = parameters
        return (u * (2 / (m + 2) + 2 / (n + 2)).sqrt()).exp()

    @staticmethod
    def find_closed_tail(x: sp.Expr, *parameters: sp.Expr) -> sp.Expr | None:
        m, n = parameters
        return BetaNumerics.find_closed_tail(m * x / (m * x + n), m / 2, n / 2)

    @staticmethod
    def find_closed_quantile(p: sp.Expr, *parameters: sp.Expr) -> sp.Expr | None:
        m, n = parameters
        return sp.S.One if m == n and p == sp.S.Half else None


def _sum_binomial_series(a: sp.Expr, x: sp.Expr, term_count: sp.Integer) -> sp.Expr:
    """Return the first `term_count` terms of the power series of (1 - x)^-a."""
    return sp.Add(*(sp.rf(a, k) / sp.factorial(k) * x**k for k in range(term_count)))


def _compute_beta_tails(x: arb, complement: arb, a: arb, b: arb) -> tuple[arb, arb]:
    """Return both tails of Beta(a, b) at `x`. `complement` is 1 - x, which the caller may know more accurately."""
    if x > complement:
        return _compute_beta_tails(complement, x, b, a)[::-1]
    if x * (b + 1) < complement * (a + 1):
        lower = x.beta_lower(a, b, regularized=True)
        return lower, 1 - lower
    if b * x < MAX_CANCELLATION_TERM_COUNT:
        # The upper tail is about exp(-bx). In Arb, subtracting at a higher precision is faster than computing it.
        with PRECISION_LOCK, ctx.workprec(ctx.prec + 3 * int(float(b * x)) + 32):
            upper = arb.union(*(1 - endpoint.beta_lower(a, b, regularized=True) for endpoint in (x.lower(), x.upper())))
    else:
        upper = complement.beta_lower(b, a, regularized=True)
    return 1 - upper, upper


def _compute_gamma_tails(x: arb, shape: arb) -> tuple[arb, arb]:
    """Return both tails of Gamma(shape, 1) at `x`."""
    if not x < (shape - 4 * shape.sqrt()).max(shape / 2):
        upper = x.gamma_upper(shape, regularized=True)
        return 1 - upper, upper
    # Far below the mean, Arb's `gamma_lower` loses all accuracy for a large shape, so sum its series here.
    total, term, k, negligible = arb(0), arb(1), shape, arb(2) ** -ctx.prec
    while term > negligible:
        total, k = total + term, k + 1
        term *= x / k
    total += arb(0).union(term / (1 - x / k))
    lower = total * (shape * x.log() - x - (shape + 1).lgamma()).exp()
    return lower, 1 - lower
