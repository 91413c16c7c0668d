"""The reasons for which a statement is taken on trust. Each rule that accepts a statement also learns it."""

from contextlib import suppress

from workings.algebra.budget import UndecidedError
from workings.algebra.prover.facts import ContradictionError
from workings.checker.claims import Claim
from workings.checker.finding import Finding
from workings.checker.givens import assumptions, conditions, definitions, equations, substitutions, values
from workings.checker.givens.sorts import is_quantity
from workings.checker.knowledge import Equation
from workings.checker.scope import Scope

_RULES = (
    conditions.first_order,
    conditions.stated_slope,
    assumptions.marked,
    values.entries,
    values.stated,
    values.equal_moments,
    values.matrix_property,
    values.dimension,
    definitions.closing,
    equations.opening,
    substitutions.put_in,
    substitutions.spelled_out,
)


def introduced(claim: Claim, scope: Scope) -> Finding | None:
    """The finding for an equation that brings in a name, and so is not compared at all."""
    return conditions.problem(claim, scope) or definitions.opening(claim, scope)


def given(claim: Claim, scope: Scope, finding: Finding) -> Finding | None:
    """The reason, if there is one, to accept an equation that does not follow.

    A theorem excuses an approximation or what cannot be checked, and no equation that has a counterexample.
    """
    if claim.supposed:
        return Finding("unchecked", "it is one of several alternatives")
    cited = assumptions.cited(claim) if claim.relation == "≈" or finding.verdict == "unchecked" else None
    for rule in _RULES:
        try:
            if found := rule(claim, scope):
                return found
        except ContradictionError:
            return cited
        except UndecidedError:
            continue
    return cited


def learn(claim: Claim, scope: Scope) -> None:
    """Take in, as far as the algebra can, an equation about a stated distribution that has been accepted."""
    with suppress(UndecidedError):
        if is_quantity(claim.left) and not equations.opening(claim, scope):
            scope.knowledge.learn(Equation(scope.difference(claim)))
