"""The moments that follow from a variable's distribution."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from workings import probability
from workings.regression.estimators.statements import DistributionStatement, make_statement_error
from workings.syntax import (
    Chain,
    DistributionNode,
    Moment,
    Name,
    Node,
    ast_to_sympy,
    equation,
    find_nodes,
    sympy_to_ast,
)

_FAMILIES: frozendict[tuple[str, int], Callable[..., Any]] = frozendict({
    ("Bernoulli", 1): probability.Bernoulli,
    ("Binomial", 2): probability.Binomial,
    ("ChiSquared", 1): probability.ChiSquared,
    ("Poisson", 1): probability.Poisson,
    ("Uniform", 2): probability.Uniform,
})  # fmt: skip


class FamilyVariable(NamedTuple):
    """A name with a variable of `workings.probability` that has its distribution."""

    name: Name
    variable: Any
    given: tuple[Node, ...] = ()

    def derive_mean_and_variance(self) -> list[Chain]:
        answers = {"E": probability.E(self.variable), "Var": probability.Var(self.variable)}
        return [self._make_equation(operator, self.name, answer.value) for operator, answer in answers.items()]

    def derive_higher_moments(self) -> list[Chain]:
        return [self._make_equation("E", self.name**k, probability.E(self.variable**k).value) for k in (3, 4)]

    def find_parameter_bounds(self) -> list[Chain]:
        return find_nodes(Chain, *map(sympy_to_ast, probability.E(self.variable).conditions))

    def _make_equation(self, operator: str, argument: Node, value: Any) -> Chain:
        return equation(Moment(operator, (argument,), self.given), sympy_to_ast(value))


class NormalVariable(NamedTuple):
    """A name that is Normal. Its parameters may be matrices or depend on the regressors."""

    name: Name
    mean: Node
    variance: Node
    given: tuple[Node, ...] = ()

    def derive_mean_and_variance(self) -> list[Chain]:
        values = {"E": self.mean, "Var": self.variance}
        return [equation(Moment(operator, (self.name,), self.given), value) for operator, value in values.items()]

    def derive_higher_moments(self) -> list[Chain]:
        deviation = self.name if self.mean == sympy_to_ast(0) else self.name - self.mean
        values = {3: sympy_to_ast(0), 4: 3 * self.variance**2}
        return [equation(Moment("E", (deviation**k,), self.given), value) for k, value in values.items()]

    def find_parameter_bounds(self) -> list[Chain]:
        return []


type DistributedVariable = FamilyVariable | NormalVariable


def resolve_distributions(distributions: Iterable[DistributionStatement]) -> list[DistributedVariable]:
    return list(map(_resolve_distribution, distributions))


def _resolve_distribution(distribution: DistributionStatement) -> DistributedVariable:
    name, given = distribution.name, distribution.given
    match distribution.distribution:
        case DistributionNode("N", (mean, variance)) if not find_nodes(Chain, mean, variance):
            return NormalVariable(name, mean, variance, given)
        case DistributionNode(family, parameters) if (family, len(parameters)) in _FAMILIES:
            # As a probability of success, π is a parameter and not the number.
            symbols: dict[Node, Any] = {Name("pi"): Name("pi").symbol} if family in ("Bernoulli", "Binomial") else {}
            values = (ast_to_sympy(parameter, symbols.get) for parameter in parameters)
            return FamilyVariable(name, _FAMILIES[family, len(parameters)](*values), given)
    raise make_statement_error(
        distribution.source,
        "Pass the distribution as a keyword, as in Model(Y=Exponential(rate=2)), or state its mean and variance.",
    )
