"""Statements that the words around them put forward as assumptions, or as theorems."""

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import find_stems
from workings.algebra.prover.facts import ContradictionError
from workings.checker.claims import EQUALS, Claim
from workings.checker.finding import Finding
from workings.checker.givens.sorts import is_parametric, is_quantity, letters_in
from workings.checker.knowledge import Equation
from workings.checker.scope import Scope
from workings.syntax import Moment


def cited(claim: Claim) -> Finding | None:
    return Finding("given", f"it cites a theorem: {claim.cues.theorem}") if claim.cues.theorem else None


def marked(claim: Claim, scope: Scope) -> Finding | None:
    if not (claim.cues.assumed or claim.relation in (":=", "≝") or _is_stipulated(claim, scope)):
        return None
    try:
        if claim.relation not in (*EQUALS, "≈"):
            raise UndecidedError("it is no equation")
        _assume(claim, scope)
    except ContradictionError:
        return Finding("unchecked", "it is assumed, but it contradicts what was given before")
    except UndecidedError:
        scope.distrust(claim.left, wholly=claim.relation in EQUALS)
    return Finding("given", "it is marked as an assumption")


def _is_stipulated(claim: Claim, scope: Scope) -> bool:
    """Whether "where ..." brings in a value, or "by assumption" something of which nothing is known yet."""
    if claim.cues.appealed and any(isinstance(part, Moment) for part in claim.left.walk_tree()):
        facts = scope.knowledge.facts
        return find_stems(scope.value(claim.left)).isdisjoint(facts.averaged | facts.dependence.stems)
    is_value = is_parametric(claim.right) and letters_in(claim.left).isdisjoint(letters_in(claim.right))
    return claim.cues.provided and not claim.place and is_value


def _assume(claim: Claim, scope: Scope) -> None:
    """An assumption replaces one that gave the same quantity another value."""
    knowledge, difference = scope.knowledge, scope.difference(claim)
    sought = [each for each in scope.optimum.constants_in(difference) if each.name.letter in scope.solved_later]
    knowledge.keep([each for each in knowledge.equations if not (each.difference - difference).number])
    knowledge.learn(Equation(difference, sought[0] if sought and not is_quantity(claim.left) else None))
    scope.optimum.fixed += sought
