"""The Gamma family, with the Exponential and χ² that belong to it."""

import sympy as sp

from workings.probability.calculus.integrals import DivergenceError, resolve_sign_as_negative
from workings.probability.families.declared import (
    POSITIVE,
    DeclaredVariable,
    Parameter,
    parse_nonrandom,
    select_keyword,
    validate_conditions,
)
from workings.probability.families.density import Density, TabulatedDensity
from workings.probability.families.registry import Parameterization
from workings.probability.model.conditions import find_sign
from workings.syntax.to_sympy import evaluate_function, evaluate_power


class Gamma(TabulatedDensity):
    """The waiting time for `shape` events at `rate`. `scale` is 1/rate."""

    family = "Gamma"
    parameterizations = (
        Parameterization(lambda shape, rate: Gamma(shape, rate=rate), cue_words=("rate",)),
        Parameterization(
            lambda shape, scale: Gamma(shape, scale=scale), "the Gamma's second parameter is its scale", ("scale",)
        ),
    )
    convention_group = "waiting time"
    convention = "is given by its shape and its rate"
    shape = Parameter("alpha", POSITIVE)
    rate = Parameter("lambda", POSITIVE)

    def __init__(
        self, shape: object, *unnamed: object, rate: object = None, scale: object = None, name: str | None = None
    ) -> None:
        super().__init__(name, shape=shape, rate=_parse_rate("Gamma", unnamed, rate=rate, scale=scale))

    def density(self, x: sp.Expr) -> sp.Expr:
        constant = evaluate_power(self.rate, self.shape) / evaluate_function("Gamma", self.shape)
        return constant * x ** (self.shape - 1) * sp.exp(-self.rate * x)

    def moment(self, k: int) -> sp.Expr:
        return sp.rf(self.shape, k) / self.rate**k

    def mgf(self, t: sp.Expr) -> sp.Expr:
        if resolve_sign_as_negative(t - self.rate) >= 0:
            raise DivergenceError
        return (self.rate / (self.rate - t)) ** self.shape

    def affine(self, a: sp.Expr, b: sp.Expr) -> DeclaredVariable | None:
        if a != 0 or find_sign(b) != 1:
            return None
        return self if b == 1 else self._make_family_member(self.shape, self.rate / b)

    def plus(self, other: DeclaredVariable) -> DeclaredVariable | None:
        return (
            self._make_family_member(self.shape + other.shape, self.rate)
            if isinstance(other, Gamma) and other.rate == self.rate
            else None
        )

    def repeated(self, n: sp.Expr) -> DeclaredVariable:
        return self._make_family_member(n * self.shape, self.rate)

    def _make_family_member(self, shape: sp.Expr, rate: sp.Expr) -> DeclaredVariable:
        if rate == sp.S.Half and (isinstance(self, ChiSquared) or (not shape.is_integer and shape.is_Rational)):
            return ChiSquared(2 * shape)
        return Exponential(rate=rate) if shape == 1 else Gamma(shape, rate=rate)


class Exponential(Gamma):
    """The waiting time for one event at `rate`. `mean` is 1/rate."""

    family = "Exponential"
    parameterizations = (
        Parameterization(lambda rate: Exponential(rate=rate), cue_words=("rate",)),
        Parameterization(lambda mean: Exponential(mean=mean), "the Exponential's parameter is its mean", ("scale",)),
    )
    convention = "is given by its rate"
    shape = sp.S.One

    def __init__(self, *unnamed: object, rate: object = None, mean: object = None, name: str | None = None) -> None:
        Density.__init__(self, name, rate=_parse_rate("Exponential", unnamed, rate=rate, mean=mean))

    def below(self, x: sp.Expr) -> sp.Expr:
        return 1 - sp.exp(-self.rate * x)

    compute_area = Density.compute_area

    def quantile(self, p: sp.Expr) -> sp.Expr:
        return sp.log(1 / (1 - p)) / self.rate

    def derive_minimum(self, other: DeclaredVariable) -> DeclaredVariable | None:
        return Exponential(rate=self.rate + other.rate) if isinstance(other, Exponential) else None


def _parse_rate(family: str, unnamed: tuple[object, ...], **choices: object) -> object:
    key, argument = select_keyword(family, unnamed, **choices)
    if key == "rate":
        return argument
    scale = parse_nonrandom(argument, f"The {key} of {family}")
    validate_conditions(
        POSITIVE.conditions(scale), lambda: f"The {key} of {family} must be positive, but it is {argument}."
    )
    return 1 / scale


class ChiSquared(Gamma):
    """The sum of the squares of `df` independent standard Normals."""

    family = "ChiSquared"
    convention = ""
    has_quoted_moments = True
    df = Parameter("k", POSITIVE)
    shape = property(lambda self: self.df / 2)
    rate = sp.S.Half

    def __init__(self, df: object, *, name: str | None = None) -> None:
        Density.__init__(self, name, df=df)

    def compute_variance(self) -> sp.Expr:
        return 2 * self.df
