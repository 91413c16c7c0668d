"""The logit, probit and Poisson models: a response distribution, and a link from its mean to the index η."""

from collections.abc import Callable
from typing import Any, NamedTuple

import sympy as sp
from flint import arb

from workings.exact.normal import Phi

Y, INDEX = sp.symbols("y eta")
P, MU = sp.symbols("p mu")


class GlmFamily(NamedTuple):
    """`link` gives η from `mean`. If that has no closed form, `inverse` gives the mean from η instead.

    Each row adds G(η) to the log-likelihood, where a binary 0 changes the sign of η and a count adds yη as well.
    `evaluate_term` gives G and its first two derivatives, at a ball or at a power series.
    """

    name: str
    distribution_name: str
    mean: sp.Symbol
    mass: sp.Expr
    evaluate_term: Callable[[Any], tuple[Any, Any, Any]]
    link: sp.Expr | None = None
    inverse: sp.Expr | None = None

    @property
    def is_binary(self) -> bool:
        return self.distribution_name == "Bernoulli"


def _evaluate_logit_term(index: Any) -> tuple[Any, Any, Any]:
    odds = (-index).exp()
    slope = odds / (1 + odds)
    return -(1 + odds).log(), slope, -slope / (1 + odds)


def _evaluate_probit_term(index: Any) -> tuple[Any, Any, Any]:
    probability = (-index / arb(2).sqrt()).erfc() / 2
    slope = (-index * index / 2).exp() / (2 * arb.pi()).sqrt() / probability
    return probability.log(), slope, -slope * (slope + index)


def _evaluate_poisson_term(index: Any) -> tuple[Any, Any, Any]:
    return (-index.exp(),) * 3


_BERNOULLI = P**Y * (1 - P) ** (1 - Y)
_POISSON = MU**Y * sp.exp(-MU) / sp.factorial(Y)

LOGIT = GlmFamily("logit", "Bernoulli", P, _BERNOULLI, _evaluate_logit_term, link=sp.log(P / (1 - P)))
PROBIT = GlmFamily("probit", "Bernoulli", P, _BERNOULLI, _evaluate_probit_term, inverse=Phi(INDEX))
POISSON = GlmFamily("Poisson", "Poisson", MU, _POISSON, _evaluate_poisson_term, link=sp.log(MU))
