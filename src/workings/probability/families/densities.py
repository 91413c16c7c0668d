"""The Uniform, Beta, t, F and logistic families."""

import sympy as sp

from workings.probability.calculus.integrals import DivergenceError, resolve_sign_as_negative
from workings.probability.families.declared import POSITIVE, DeclaredVariable, Parameter
from workings.probability.families.density import Density, TabulatedDensity
from workings.probability.model.conditions import find_sign, make_inequality
from workings.syntax.to_sympy import evaluate_function


class Uniform(Density):
    """Constant density from a to b."""

    family = "Uniform"
    a = Parameter("a")
    b = Parameter("b")

    def __init__(self, a: object, b: object, *, name: str | None = None) -> None:
        super().__init__(name, a=a, b=b)
        self.add_conditions([make_inequality(self.b, self.a)], "b", "above a")

    @property
    def support(self) -> tuple[sp.Expr, sp.Expr]:
        return self.a, self.b

    def density(self, x: sp.Expr) -> sp.Expr:
        return 1 / (self.b - self.a)

    def below(self, x: sp.Expr) -> sp.Expr:
        return (x - self.a) / (self.b - self.a)

    def moment(self, k: int) -> sp.Expr:
        return sp.Add(*(self.a**j * self.b ** (k - j) for j in range(k + 1))) / (k + 1)

    def affine(self, a: sp.Expr, b: sp.Expr) -> DeclaredVariable | None:
        side = find_sign(b)
        return Uniform(*(a + b * end for end in self.support[::side])) if side else None


class Beta(TabulatedDensity):
    """Density proportional to x^(a - 1) (1 - x)^(b - 1) from 0 to 1."""

    family = "Beta"
    a = Parameter("a", POSITIVE)
    b = Parameter("b", POSITIVE)

    def __init__(self, a: object, b: object, *, name: str | None = None) -> None:
        super().__init__(name, a=a, b=b)

    @property
    def support(self) -> tuple[sp.Expr, sp.Expr]:
        return sp.S.Zero, sp.S.One

    def density(self, x: sp.Expr) -> sp.Expr:
        return x ** (self.a - 1) * (1 - x) ** (self.b - 1) / _compute_beta(self.a, self.b)

    def moment(self, k: int) -> sp.Expr:
        return sp.rf(self.a, k) / sp.rf(self.a + self.b, k)

    def affine(self, a: sp.Expr, b: sp.Expr) -> DeclaredVariable | None:
        return Beta(self.b, self.a) if (a, b) == (1, -1) else None


class StudentT(TabulatedDensity):
    """Student's t with `df` degrees of freedom."""

    family = "t"
    has_quoted_moments = True
    df = Parameter("nu", POSITIVE)

    def __init__(self, df: object, *, name: str | None = None) -> None:
        super().__init__(name, df=df)

    @property
    def support(self) -> tuple[sp.Expr, sp.Expr]:
        return -sp.oo, sp.oo

    def density(self, x: sp.Expr) -> sp.Expr:
        return (1 + x**2 / self.df) ** (-(self.df + 1) / 2) / (sp.sqrt(self.df) * _compute_beta(sp.S.Half, self.df / 2))

    def moment(self, k: int) -> sp.Expr:
        _require_df_above(k, self.df)
        return sp.S.Zero if k % 2 else sp.Mul(*(self.df * (j - 1) / (self.df - j) for j in range(2, k + 1, 2)))

    def compute_variance(self) -> sp.Expr:
        return self.moment(2)

    def mgf(self, t: sp.Expr) -> sp.Expr:
        raise DivergenceError

    def modes(self) -> list[sp.Expr]:
        return [sp.S.Zero]

    def derive_square(self) -> DeclaredVariable:
        return FDistribution(1, self.df)


class FDistribution(TabulatedDensity):
    """Snedecor's F, with the degrees of freedom of its numerator and of its denominator."""

    family = "F"
    has_quoted_moments = True
    df1 = Parameter("m", POSITIVE)
    df2 = Parameter("n", POSITIVE)

    def __init__(self, df1: object, df2: object, *, name: str | None = None) -> None:
        super().__init__(name, df1=df1, df2=df2)

    def density(self, x: sp.Expr) -> sp.Expr:
        a, b = self.df1 / 2, self.df2 / 2
        return (a / b) ** a * x ** (a - 1) * (1 + a * x / b) ** (-a - b) / _compute_beta(a, b)

    def moment(self, k: int) -> sp.Expr:
        _require_df_above(2 * k, self.df2)
        m, n = self.df1, self.df2
        return sp.Mul(*(n * (m + 2 * j) / (m * (n - 2 * j - 2)) for j in range(k)))

    def compute_variance(self) -> sp.Expr:
        _require_df_above(4, self.df2)
        m, n = self.df1, self.df2
        return 2 * n**2 * (m + n - 2) / (m * (n - 2) ** 2 * (n - 4))


class Logistic(Density):
    """The distribution whose CDF is the inverse logit of (x - location)/scale."""

    family = "Logistic"
    has_quoted_moments = True
    location = Parameter("mu")
    scale = Parameter("s", POSITIVE)

    def __init__(self, location: object = 0, scale: object = 1, *, name: str | None = None) -> None:
        super().__init__(name, location=location, scale=scale)

    def density(self, x: sp.Expr) -> sp.Expr:
        odds = sp.exp((x - self.location) / self.scale)
        return odds / (self.scale * (1 + odds) ** 2)

    def below(self, x: sp.Expr) -> sp.Expr:
        return 1 / (1 + sp.exp((self.location - x) / self.scale))

    def quantile(self, p: sp.Expr) -> sp.Expr:
        return self.location + self.scale * sp.log(p / (1 - p))

    def moment(self, k: int) -> sp.Expr:
        central = {j: abs((2**j - 2) * sp.bernoulli(j)) * (sp.pi * self.scale) ** j for j in range(0, k + 1, 2)}
        return sp.Add(*(sp.binomial(k, j) * central[j] * self.location ** (k - j) for j in central))

    def compute_variance(self) -> sp.Expr:
        return (sp.pi * self.scale) ** 2 / 3

    def mgf(self, t: sp.Expr) -> sp.Expr:
        if resolve_sign_as_negative(self.scale * t - 1) >= 0 or resolve_sign_as_negative(-self.scale * t - 1) >= 0:
            raise DivergenceError
        return sp.exp(self.location * t) * sp.pi * self.scale * t / sp.sin(sp.pi * self.scale * t)

    def modes(self) -> list[sp.Expr]:
        return [self.location]

    def affine(self, a: sp.Expr, b: sp.Expr) -> DeclaredVariable | None:
        side = find_sign(b)
        return Logistic(a + b * self.location, side * b * self.scale) if side else None


def _compute_beta(a: sp.Expr, b: sp.Expr) -> sp.Expr:
    return evaluate_function("Gamma", a) * evaluate_function("Gamma", b) / evaluate_function("Gamma", a + b)


def _require_df_above(threshold: int, df: sp.Expr) -> None:
    if resolve_sign_as_negative(threshold - df) >= 0:
        raise DivergenceError
