"""The Normal family."""

import sympy as sp

from workings.exact import tails
from workings.exact.normal import Phi
from workings.probability.families.declared import POSITIVE, DeclaredVariable, Parameter, select_keyword
from workings.probability.families.density import Density
from workings.probability.families.gamma import ChiSquared
from workings.probability.families.registry import Parameterization
from workings.probability.model.conditions import compare_values, simplify_square_root, use_conditions
from workings.syntax import DistributionNode, Node, sympy_to_ast

# Above this z-score an area is a difference of upper tails, as the two values of Φ agree to hundreds of digits.
_FAR_TAIL_SCORE = sp.Integer(40)


class Normal(Density):
    """The Normal distribution. Pass exactly one of `sd=` and `var=`."""

    family = "N"
    parameterizations = (Parameterization(lambda mean, variance: Normal(mean, var=variance)),)
    has_quoted_moments = True
    mean = Parameter("mu")
    sd = Parameter("sigma", POSITIVE)
    var = Parameter("v", POSITIVE)

    def __init__(
        self, mean: object = 0, *unnamed: object, sd: object = None, var: object = None, name: str | None = None
    ) -> None:
        self.spread_keyword, spread_value = select_keyword("Normal", unnamed, sd=sd, var=var)
        super().__init__(name, mean=mean, **{self.spread_keyword: spread_value})
        with use_conditions(self.conditions):
            self.parameters = {
                "mean": self.mean,
                "sd": self.sd if var is None else simplify_square_root(self.parameters["var"]),
            }
        if not self.is_standard:
            self.symbol.name_request.excluded_letters = "Z"

    @property
    def canonical_parameters(self) -> tuple[sp.Expr, ...]:
        return self.mean, self.compute_variance()

    def make_distribution_node(self, decimals: bool) -> Node:
        squared = self.spread_keyword == "sd" and self.sd.is_Rational and self.sd != 1
        spread = sympy_to_ast(self.sd, decimals) ** 2 if squared else sympy_to_ast(self.compute_variance(), decimals)
        return DistributionNode("N", (sympy_to_ast(self.mean, decimals), spread))

    @property
    def is_standard(self) -> bool:
        return self.canonical_parameters == (0, 1)

    def compute_score(self, x: sp.Expr) -> sp.Expr:
        return x if x.is_infinite else (x - self.mean) / self.sd

    def density(self, x: sp.Expr) -> sp.Expr:
        return sp.exp(-((x - self.mean) ** 2) / (2 * self.sd**2)) / (self.sd * sp.sqrt(2 * sp.pi))

    def below(self, x: sp.Expr) -> sp.Expr:
        return Phi(self.compute_score(x))

    def compute_area(self, lower: sp.Expr, upper: sp.Expr) -> sp.Expr:
        score = self.compute_score(lower)
        if upper == sp.oo or (score.is_number and compare_values(score, _FAR_TAIL_SCORE) > 0):
            return Phi(-score) - Phi(-self.compute_score(upper))
        return self.below(upper) - self.below(lower)

    def quantile(self, p: sp.Expr) -> sp.Expr:
        return self.mean + self.sd * tails.compute_quantile("N", p)

    def moment(self, k: int) -> sp.Expr:
        even = range(0, k + 1, 2)
        return sp.Add(*(sp.binomial(k, j) * sp.factorial2(j - 1) * self.sd**j * self.mean ** (k - j) for j in even))

    def compute_variance(self) -> sp.Expr:
        return (self.sd**2).replace(
            lambda node: node.is_Pow and isinstance(node.base, sp.Abs), lambda node: node.base.args[0] ** node.exp
        )

    def mgf(self, t: sp.Expr) -> sp.Expr:
        return sp.exp(self.mean * t + self.sd**2 * t**2 / 2)

    def modes(self) -> list[sp.Expr]:
        return [self.mean]

    def affine(self, a: sp.Expr, b: sp.Expr) -> DeclaredVariable:
        return _make_normal(a + b * self.mean, b**2 * self.compute_variance())

    def plus(self, other: DeclaredVariable) -> DeclaredVariable | None:
        return (
            _make_normal(self.mean + other.mean, self.compute_variance() + other.compute_variance())
            if isinstance(other, Normal)
            else None
        )

    def repeated(self, n: sp.Expr) -> DeclaredVariable:
        return _make_normal(n * self.mean, n * self.compute_variance())

    def derive_square(self) -> DeclaredVariable | None:
        return ChiSquared(1).affine(sp.S.Zero, self.compute_variance()) if self.mean == 0 else None


def _make_normal(mean: sp.Expr, variance: sp.Expr) -> Normal:
    """Create a Normal that prints its variance as a square if its SD has at most two decimal places."""
    sd = simplify_square_root(variance)
    if sd.is_Rational and 100 % sd.q == 0:
        return Normal(sp.expand(mean), sd=sd)
    instance = Normal(sp.expand(mean), var=variance)
    instance.parameters["sd"] = sd
    return instance
