"""Optimisation problems, and derivatives that are set to zero."""

from contextlib import suppress

from workings.algebra.budget import UndecidedError
from workings.algebra.normal.atoms import UndefinedFunctionAtom, find_stems, find_variables
from workings.algebra.semantics.definition_statements import find_defined_name
from workings.checker.claims import Claim
from workings.checker.finding import Finding
from workings.checker.givens import definitions
from workings.checker.givens.sorts import is_literal
from workings.checker.knowledge import Setting, solution_of
from workings.checker.optimum import OBJECTIVES
from workings.checker.scope import Scope
from workings.notation.text import text
from workings.syntax import Apply, Call, Derivative, Name, Node, Number, Prime, find_names

_SET_TO_ZERO = Finding("given", "it sets the derivative to zero")


def problem(claim: Claim, scope: Scope) -> Finding | None:
    """b̂ = argmin S(b)."""
    if not scope.optimum.note_problem(claim.right):
        return None
    scope.optimum.name_solutions(claim, defining=False)
    return None if claim.place else Finding("given", "it states what is to be optimised")


def first_order(claim: Claim, scope: Scope) -> Finding | None:
    """The condition is on the true derivative, whatever the chain has made of it, or else on the one stated."""
    derivative = scope.optimum.zero_derivative(claim)
    if derivative is None or (unknown := scope.optimum.variable_of(derivative)) is None:
        return None
    slope = scope.value(derivative)
    if not slope or any(isinstance(atom, UndefinedFunctionAtom) for atom in slope.nested_atoms):
        slope = scope.value(scope.latest.get(derivative, claim.left))
    unknowns = {unknown, *scope.optimum.differentiated}
    if slope and find_stems(slope).isdisjoint(name.stem for each in unknowns for name in (each, solution_of(each))):
        return None
    scope.optimum.impose(unknown, slope)
    return _SET_TO_ZERO


def stated_slope(claim: Claim, scope: Scope) -> Finding | None:
    """∂ℓ/∂θ = ..., where ℓ itself is not shown."""
    if (
        claim.place
        or not isinstance(claim.left, Derivative | Call | Prime)
        or not scope.optimum.variable_of(claim.left)
    ):
        return None
    function = find_names(claim.left)[0]
    body = claim.left.body if isinstance(claim.left, Derivative) else claim.left
    if (
        function.letter not in OBJECTIVES
        or not isinstance(body, Name | Call | Prime | Apply)
        or function in scope.translator.definitions.functions
        or not scope.is_free(function)
    ):
        return None
    return Finding("given", f"it states the derivative of {text(function)}, which is not defined")


def unwritten(claim: Claim, scope: Scope) -> tuple[Finding, Setting] | None:
    """A claim about the solution rests on the first-order conditions, whether or not they were written."""
    optimum = scope.optimum
    if optimum.is_identity(claim):
        return None
    named = any(name in optimum.aliases for name in claim.names)
    if named and (beyond := _beyond_calculus(claim, scope)):
        return beyond, Setting(scope.knowledge.facts)
    with suppress(UndecidedError):
        difference = scope.difference(claim)
        begun = any(
            each in optimum.differentiated or each.name.letter in scope.solved_later
            for each in find_variables(difference)
        )
        sought = isinstance(claim.head, Name) or claim.cues.first_order or claim.right == Number(0) or begun
        if (named or (sought and not claim.place)) and optimum.impose_missing(difference):
            finding, setting = scope.decided(claim)
            return _SET_TO_ZERO if finding.holds and not named and not isinstance(
                claim.head, Name
            ) else finding, setting
    return None


def _beyond_calculus(claim: Claim, scope: Scope) -> Finding | None:
    """An optimum at an edge or a kink, which no condition gives, or a root that has no closed form."""
    name = None if claim.place else find_defined_name(claim.left, claim.right)
    if name is None or (unknown := scope.optimum.aliases.get(name)) is None:
        return None
    if not scope.optimum.has_root(unknown):
        scope.optimum.impose(unknown, unknown.form - scope.translator.translate_node(claim.right))
        if _is_order_statistic(claim.right):
            return Finding("given", "it states an optimum at an edge or a kink, where no derivative is zero")
        return Finding("unchecked", "the optimum is not where a derivative is zero, so it cannot be found")
    if is_literal(claim.right) and claim.relation == "≈" and scope.knowledge.solved().unsolved:
        definitions.enter(claim.left, claim.right, scope)
        return Finding("given", "it states a root of an equation that has no closed form")
    return None


def _is_order_statistic(node: Node) -> bool:
    ordered = any(name.accent == "tilde" or "(" in "".join(name.subscripts) for name in find_names(node))
    return ordered or any(
        isinstance(part, Apply) and part.function[:3] in ("max", "min", "med") for part in node.walk_tree()
    )
